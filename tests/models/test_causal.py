"""The engine against one forward pass an utterance."""

import os

import naive
import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from tiny import make_model, make_tokenizer, talk

import infotalk
from infotalk.errors import ModelError
from infotalk.models.neural import network
from infotalk.models.neural.causal import load_network
from infotalk.models.neural.loading import find_model
from infotalk.options.running import DeviceOptions

BITS = ["bits_alone", "bits_context"]


def said(*texts):
    return pd.DataFrame({"dialogue": "d", "speaker": "A", "text": texts})


def assert_naive(folder, model, tokenizer, table, tolerance=1e-3, **options):
    scored = infotalk.score(table, model=folder, **options).utterances
    expected = naive.rescore(model, tokenizer, scored, options.get("join", "newline"), options.get("context", "all"))
    np.testing.assert_allclose(scored[BITS], list(expected), atol=tolerance, rtol=0)
    return scored


@pytest.mark.parametrize("family", ["gpt2", "llama", "gpt_neox"])
@pytest.mark.parametrize(
    "options",
    [
        *({"join": join, "window": 64} for join in ("newline", "space", "speaker", "eos")),
        {"context": 0},
        {"context": 2, "join": "speaker"},
        {"context": 5, "window": 64},
        {"min_context": "max", "window": 64},
        {"min_context": 0, "window": 64},
    ],
    ids=str,
)
def test_every_setting_matches_the_naive_loop(tiny_model, family, options):
    assert_naive(*tiny_model(family), talk(), **options)


@pytest.mark.parametrize(
    ("family", "plan"),
    [
        *((family, {"attention", "layers", "head"}) for family in ("gpt2", "llama", "gpt_neox", "opt")),
        ("bloom", {"layers", "head"}),
        ("mistral", {"layers", "head"}),
        ("gemma2", {"layers"}),
        ("mamba", set()),
    ],
)
def test_each_family_gets_the_quickest_plan_that_is_right(tiny_model, family, plan):
    folder, model, tokenizer = tiny_model(family)
    table = talk(1, 12 if family == "mamba" else 70)
    scored = assert_naive(folder, model, tokenizer, table, window=384)
    assert scored["context_tokens"].max() > (50 if family == "mamba" else 300)
    assert load_network(find_model(folder), "causal", DeviceOptions(), 384)[0].plan == plan


def test_without_onednn_the_numbers_are_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    assert_naive(str(tmp_path), *make_model(tmp_path, "llama"), talk(1, 50))


def test_an_utterance_longer_than_the_window_has_each_token_scored_once(tiny_model):
    folder, model, tokenizer = tiny_model()
    text = ("go " * 1500).strip()
    result = infotalk.score(said("okay", text, "yes"), model=folder, window=512)
    ids = naive.encode(tokenizer, text)
    expected = naive.bits(model, [0], ids[:511])
    expected += sum(naive.bits(model, [0, *ids[at - 384 : at]], ids[at : at + 127]) for at in range(511, len(ids), 127))
    assert result.utterances["n_tokens"][1] == len(ids)
    assert result.utterances["bits_alone"][1] == pytest.approx(expected, abs=0.02)
    assert len(result.words) == 1502
    assert (result.words[BITS] > 0).all(axis=None)


def test_other_utterances_and_dialogues_change_nothing(tiny_model):
    folder, table = tiny_model()[0], talk(3, 30)
    whole = infotalk.score(table, model=folder, window=64).utterances
    part = infotalk.score(table[30:47], model=folder, window=64).utterances
    np.testing.assert_allclose(part[BITS], whole[BITS][30:47], atol=1e-3)
    assert part["context_tokens"].tolist() == whole["context_tokens"][30:47].tolist()


def test_a_wordless_utterance_keeps_its_row_and_is_no_context(tiny_model):
    folder = tiny_model()[0]
    with_gap = infotalk.score(said("go left", "...", "okay"), model=folder).utterances
    without = infotalk.score(said("go left", "okay"), model=folder).utterances
    assert with_gap.loc[1, ["n_tokens", *BITS, "h_alone", "mi", "h_alone_norm"]].isna().all()
    np.testing.assert_allclose(with_gap.loc[[0, 2], BITS], without[BITS])


def test_special_tokens_in_a_transcript_are_text(tiny_model):
    scored = assert_naive(*tiny_model(), said("say <|endoftext|> now", "<s> [MASK]"), keep_markup=True)
    assert scored["n_tokens"][0] > 10


@pytest.mark.parametrize(
    ("roles", "start"),
    [
        ({"template": ("<s> $A", "<s> $A $B"), "bos_token": "<s>"}, "<s>"),
        ({"bos_token": None}, "<|endoftext|>"),
        ({"bos_token": "<beyond the embeddings>"}, "<|endoftext|>"),
        ({"bos_token": None, "eos_token": None}, "Ċ"),
    ],
)
def test_there_is_exactly_one_valid_start_token(tmp_path, roles, start):
    model, tokenizer = make_model(tmp_path, tokenizer=make_tokenizer(**roles))
    expected = naive.bits(model, [tokenizer.convert_tokens_to_ids(start)], naive.encode(tokenizer, "okay"))
    found = infotalk.score(said("okay"), model=tmp_path).utterances
    assert found.loc[0, BITS].tolist() == pytest.approx([expected, expected], abs=1e-3)


@pytest.mark.parametrize("style", ["bytes", "pieces"])
def test_word_bits_are_those_of_the_words_own_tokens(tmp_path, style):
    model, tokenizer = make_model(tmp_path, tokenizer=make_tokenizer(style))
    words = ["- okay ,", "café 😀", "(left)", "zzz"]
    result = infotalk.score(said(" ".join(words), "cafe\u0301 你好"), model=tmp_path, keep_markup=True)
    totals = [naive.bits(model, [0], naive.encode(tokenizer, " ".join(words[:n]))) for n in range(1, 5)]
    assert result.words["word"][:4].tolist() == words
    np.testing.assert_allclose(result.words["bits_alone"][:4], np.diff([0, *totals]), atol=1e-3)
    np.testing.assert_allclose(result.words.groupby("position")[BITS].sum(), result.utterances[BITS])
    assert result.utterances["n_words"].tolist() == [4, 3]
    assert (result.words[BITS] > 0).all(axis=None)


def test_corrected_bits_include_the_end_of_the_word(tiny_model):
    folder, model, tokenizer = tiny_model()
    ends = [one for one in range(tokenizer.vocab_size) if tokenizer.decode([one])[:1].isspace() or one == 0]

    def boundary(text):
        with torch.no_grad():
            return (
                model(torch.tensor([[0, *naive.encode(tokenizer, text)]])).logits[0, -1].softmax(0)[ends].sum().item()
            )

    words = infotalk.score(said("yes", "go left"), model=folder).words[1:]
    ratios = [boundary("yes\ngo") / (1 - boundary("yes\n")), boundary("yes\ngo left") / boundary("yes\ngo")]
    np.testing.assert_allclose(words["bits_context_corrected"], words["bits_context"] - np.log2(ratios), atol=1e-3)


def test_a_checkpoint_in_16_bits_is_computed_in_float32(tmp_path):
    assert_naive(str(tmp_path), *make_model(tmp_path, dtype=torch.bfloat16), talk(1))


def test_running_out_of_memory_shrinks_the_batch(tmp_path, monkeypatch):
    model, tokenizer = make_model(tmp_path, "opt")
    features, refused = network.Network._features, []

    def small_card(self, pack):
        if pack.tokens.size > 130:
            refused.append(pack)
            raise torch.OutOfMemoryError("out of memory")
        return features(self, pack)

    monkeypatch.setattr(network.Network, "_features", small_card)
    assert_naive(str(tmp_path), model, tokenizer, talk(2, 30), window=64)
    assert refused


@pytest.mark.parametrize(("name", "tolerance"), [("gpt2", 0.01), ("EleutherAI/pythia-70m", 0.05)])
def test_pretrained_models_on_real_talk(shared, name, tolerance):
    try:
        find_model(name)
    except ModelError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))
    table = infotalk.read(shared / "data/maptask/transcripts/q1ec1.txt").utterances[:12]
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    exact = assert_naive(name, model, transformers.AutoTokenizer.from_pretrained(name), table, tolerance, window=96)
    fast = infotalk.score(table, model=name, window=96, precision="fast").utterances
    assert (fast["bits_context"] - exact["bits_context"]).abs().sum() / exact["n_words"].sum() < 0.05
