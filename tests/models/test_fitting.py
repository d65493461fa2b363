"""The loss against the model's own, the training windows, early stopping and resuming."""

import math

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from tiny import family_tokenizer, punctuated, spelt_out, talk

from infotalk.errors import ModelError
from infotalk.models.neural.joining import Joiner
from infotalk.models.neural.tokens import Vocabulary
from infotalk.models.training import fitting
from infotalk.models.training.fitting import Recipe, fit
from infotalk.models.training.learner import cut_windows
from infotalk.models.training.loss import loss_parts, mean_bits

CPU = torch.device("cpu")


def tiny():
    torch.manual_seed(0)
    config = transformers.GPT2Config(
        vocab_size=30, n_positions=600, n_embd=16, n_layer=1, n_head=2, bos_token_id=0, eos_token_id=0
    )
    return transformers.GPT2LMHeadModel(config).eval()


def counting(step, n=12):
    return [(start + step * np.arange(6 + start % 3)) % 30 for start in range(n)]


def test_loss_and_gradient_are_those_of_unpadded_windows():
    windows = [np.random.default_rng(size).integers(30, size=size) for size in (400, 2, 17, 90, 5)]
    plain, ours = tiny(), tiny()
    nats = [
        torch.nn.functional.cross_entropy(plain(ids[None, :-1]).logits[0], ids[1:], reduction="none")
        for ids in map(torch.as_tensor, windows)
    ]
    expected = torch.cat(nats).mean()
    expected.backward()
    for part in loss_parts(ours, windows, "float32"):
        part.backward()
    assert mean_bits(ours, windows) == pytest.approx(expected.item() / math.log(2), abs=1e-5)
    assert mean_bits(ours, windows, "fast") == pytest.approx(expected.item() / math.log(2), abs=0.02)
    for one, other in zip(plain.parameters(), ours.parameters(), strict=True):
        torch.testing.assert_close(one.grad, other.grad)


@given(st.lists(st.integers(1, 30), min_size=1, max_size=12), st.integers(4, 20))
def test_windows_hold_each_token_once_and_keep_short_utterances_whole(lengths, size):
    dialogue = spelt_out(lengths, "newline")
    stream, windows = dialogue.read(0, len(lengths) - 1), list(cut_windows(dialogue, [-1], size))
    assert all(1 < len(window) <= size and window[0] == -1 for window in windows)
    assert np.concatenate([window[1:] for window in windows]).tolist() == stream.tokens.tolist()
    cuts = np.cumsum([len(window) - 1 for window in windows])
    spans = list(zip(stream.starts, stream.ends, strict=True))
    assert not any(a < cut <= b for cut in cuts for a, b in spans if b + 1 - a < size)


def test_the_utterances_that_open_windows_are_of_ordinary_length():
    lengths = np.random.default_rng(0).choice([1, 19], 20_000)
    sizes = [len(window) - 1 for window in cut_windows(spelt_out(lengths, "newline"), [-1], 256)]
    openers = np.searchsorted(np.cumsum(lengths + 1), np.cumsum(sizes)[:-1], "right")
    assert lengths[openers].mean() == pytest.approx(lengths.mean(), rel=0.1)


@pytest.mark.parametrize("family", ["Qwen2Tokenizer", "LlamaTokenizer"])
def test_a_window_has_the_tokens_of_its_own_text(family):
    tokenizer, table = family_tokenizer(family), punctuated(talk(1, 16))
    halves = ["".join(f"{text}\n" for text in table["text"][at : at + 8]) for at in (0, 8)]
    expected = [[-1, *ids] for ids in tokenizer(halves, add_special_tokens=False).input_ids]
    (dialogue,) = Joiner(Vocabulary(tokenizer, len(tokenizer)), "newline").dialogues(table)
    assert [window.tolist() for window in cut_windows(dialogue, [-1], max(map(len, expected)) + 2)] == expected


def test_stops_early_and_keeps_the_best_weights():
    model, held_out = tiny(), counting(-1)
    state = fit(model, counting(1), held_out, Recipe(30, 0.02, 4, 8), CPU)
    assert len(state.held_out) == state.best_epoch + 3 < 30
    assert mean_bits(model, held_out) == pytest.approx(min(state.held_out))


@pytest.mark.parametrize("stop", [1, 3, 5, 12])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch, stop):
    monkeypatch.setattr(fitting, "_CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(fitting, "_CHECKPOINT_SECONDS_A_WEIGHT", -1)
    job, path, steps = (counting(1), counting(1, 4), Recipe(4, 0.01, 4, 8), CPU), tmp_path / "checkpoint", []
    path.write_bytes(b"left by a power cut")

    def interrupt(state):
        if state.step == stop:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(tiny(), *job, path, interrupt)
    resumed, unbroken = tiny(), tiny()
    state = fit(resumed, *job, path, lambda state: steps.append(state.step))
    assert steps == list(range(stop, 13))
    assert state == fit(unbroken, *job) and state.held_out[-1] < state.held_out[0]
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_a_loss_that_is_no_number_is_an_error():
    model = tiny()
    model.lm_head.weight.data[0] = math.nan
    with pytest.raises(ModelError, match="--learning-rate"):
        fit(model, counting(1), counting(1), Recipe(1, 0.01, 4, 8), CPU)
