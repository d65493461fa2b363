"""The engine against one forward pass an utterance."""

import json
import os

import naive
import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from naive import assert_naive
from tiny import make_model, make_tokenizer, talk

import infotalk
from infotalk.errors import ModelError
from infotalk.models.neural import attention, devices, kernels, loading, network
from infotalk.models.neural.loading import find_model
from infotalk.models.saved import MANIFEST, write_manifest
from infotalk.models.training.fingerprints import fingerprint
from infotalk.models.vocabulary import word_ids

BITS = ["bits_alone", "bits_context"]


@pytest.fixture(params=["AVX512", "AVX2"])
def either_library(request, monkeypatch):
    """oneDNN, and then torch's default, whichever this processor would get."""
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: request.param)


def said(*texts):
    return pd.DataFrame({"dialogue": "d", "speaker": "A", "text": texts})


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


def shortcuts(folder, **options):
    details = infotalk.score(said("okay"), model=folder, **options).run["details"]
    return set(details["information"]["shortcuts"]) - {"onednn", "products_16_bit"}


@pytest.mark.parametrize(
    ("family", "plan"),
    [
        *((family, {"attention", "layers", "head"}) for family in ("gpt2", "llama", "gpt_neox", "opt", "mixtral")),
        ("bloom", {"segments", "layers", "head"}),
        ("mistral", {"segments", "layers", "head"}),
        ("gemma2", {"segments", "layers"}),
        ("mamba", set()),
    ],
)
def test_each_family_gets_the_quickest_plan_that_is_right(tiny_model, family, plan, monkeypatch):
    monkeypatch.setattr(network, "_SEGMENT", 100)
    folder, model, tokenizer = tiny_model(family)
    table = talk(1, 12 if family == "mamba" else 50)
    scored = assert_naive(folder, model, tokenizer, table, window=384)
    assert scored["context_tokens"].max() > (50 if family == "mamba" else 300)
    assert shortcuts(folder, window=384) == plan


@pytest.mark.parametrize(("precision", "cap"), [("float32", 30.0), ("fast", 10.0)])
def test_a_soft_cap_that_shows_little_on_the_probe_is_kept(tmp_path, precision, cap):
    make_model(tmp_path, "gemma2", final_logit_softcapping=cap)
    assert "head" not in shortcuts(tmp_path, precision=precision)


def test_by_default_a_long_dialogue_is_read_whole_and_once(tmp_path, monkeypatch):
    model, tokenizer = make_model(tmp_path, "llama", max_position_embeddings=4096)
    features, lengths = network.Network._features, []
    monkeypatch.setattr(network.Network, "_features", lambda *a: lengths.append(a[1].tokens.shape[1]) or features(*a))
    scored = infotalk.score(talk(1, 240), model=tmp_path).utterances
    expected = list(naive.rescore(model, tokenizer, scored, every=-40))
    np.testing.assert_allclose(scored[BITS][::-40], expected, atol=1e-3)
    assert scored["context_tokens"].is_monotonic_increasing
    assert [one for one in lengths if one > 1024] == [scored["n_tokens"].sum() + len(scored)]


@pytest.mark.parametrize(("groups", "spread"), [(1, 1), (3, 1), (3, 30)])
def test_long_attention_is_torchs_own_even_with_scores_that_would_overflow(groups, spread, either_library):
    torch.manual_seed(0)
    query, key, value = (torch.randn(2, heads, 1900, 8) for heads in (2 * groups, 2, 2))
    found, _ = attention.attention(None, query * spread, key, value)
    expected = torch.nn.functional.scaled_dot_product_attention(
        query * spread, key, value, is_causal=True, enable_gqa=True
    )
    torch.testing.assert_close(found, expected.transpose(1, 2), atol=1e-4, rtol=0)


def test_a_dialogue_that_is_most_of_the_work_gets_all_cores(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 4)
    for costs, rounds in [([90, *[5] * 8], [1, 8]), ([40, 40, *[5] * 8], [2, 8]), ([20] * 5, [5])]:
        assert [len(one) for one in devices.by_size(costs, costs, torch.device("cpu"))] == rounds


@pytest.mark.parametrize(
    ("family", "dtype"),
    [("gpt2", torch.float32), ("llama", torch.bfloat16), ("gemma2", torch.float16), ("mixtral", torch.bfloat16)],
)
def test_under_fast_a_large_model_is_held_in_16_bits(tmp_path, monkeypatch, family, dtype, either_library):
    monkeypatch.setattr(loading, "_SMALL", 0)
    monkeypatch.setattr(kernels, "_WIDENED", 512)
    model, tokenizer = make_model(tmp_path, family, dtype=dtype)
    exact = devices.quick_dtype(torch.device("cpu")) == torch.float32
    assert_naive(str(tmp_path), model, tokenizer, talk(1, 6), 0.1 if exact else 1, precision="fast", device="cpu")
    assert "weights_16_bit" in shortcuts(tmp_path, precision="fast", device="cpu")
    assert "weights_16_bit" not in shortcuts(tmp_path)


def test_without_torchs_private_calls_the_numbers_are_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    monkeypatch.setattr(torch.ops, "mkldnn", object())
    monkeypatch.setattr(devices, "_onednn_works", devices._onednn_works.__wrapped__)
    for name in ("get_capabilities", "_is_avx512_bf16_supported"):
        monkeypatch.delattr(torch.cpu, name, raising=False)
    assert_naive(str(tmp_path), *make_model(tmp_path, "llama"), talk(1, 30), precision="fast", device="cpu")
    assert shortcuts(tmp_path, precision="fast", device="cpu") == {"attention", "layers", "head"}


@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_with_onednn_and_without_the_numbers_are_the_same(tmp_path, family, either_library):
    assert_naive(str(tmp_path), *make_model(tmp_path, family), talk(1, 30))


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
        ({"template": ("[SEP] $A", "[SEP] $A $B"), "bos_token": "<s>"}, "[SEP]"),
        ({"bos_token": None}, "<|endoftext|>"),
        ({"bos_token": "<beyond the embeddings>"}, "<|endoftext|>"),
        ({"bos_token": None, "eos_token": None}, "Ċ"),
        # A chat's turn marker is no start, whether it is named as the start or as the end. A prepended token is one.
        ({"bos_token": "<s>", "chat_template": "<s>user"}, "<|endoftext|>"),
        ({"bos_token": None, "eos_token": "[SEP]", "chat_template": "user[SEP]"}, "<|endoftext|>"),
        ({"bos_token": "<s>", "chat_template": "{{ bos_token }}user[SEP]"}, "<s>"),
        ({"template": ("<s> $A", "<s> $A $B"), "bos_token": "<s>", "chat_template": "<s>user"}, "<s>"),
    ],
)
def test_there_is_exactly_one_valid_start_token(tmp_path, roles, start):
    model, tokenizer = make_model(tmp_path, tokenizer=make_tokenizer(**roles))
    expected = naive.bits(model, [tokenizer.convert_tokens_to_ids(start)], naive.encode(tokenizer, "okay"))
    found = infotalk.score(said("okay"), model=tmp_path).utterances
    assert found.loc[0, BITS].tolist() == pytest.approx([expected, expected], abs=1e-3)


def test_a_chat_model_that_was_trained_after_its_turn_marker_keeps_that_start(tmp_path):
    model, tokenizer = make_model(tmp_path, tokenizer=make_tokenizer(bos_token="<s>", chat_template="<s>user"))
    write_manifest(tmp_path, "causal", "newline", fingerprint(talk(), word_ids(talk()["text"])), {})
    earlier = json.loads((tmp_path / MANIFEST).read_text())
    del earlier["start"]
    (tmp_path / MANIFEST).write_text(json.dumps(earlier))
    expected = naive.bits(model, [tokenizer.bos_token_id], naive.encode(tokenizer, "okay"))
    assert infotalk.score(said("okay"), model=tmp_path).utterances["bits_alone"][0] == pytest.approx(expected, abs=1e-3)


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


@pytest.mark.parametrize("error", [torch.OutOfMemoryError("CUDA"), RuntimeError("Invalid buffer size: 9.75 GB")])
def test_running_out_of_memory_shrinks_the_batch(tmp_path, monkeypatch, error):
    model, tokenizer = make_model(tmp_path, "opt")
    features, refused = network.Network._features, []

    def small_card(self, pack):
        if pack.tokens.size > 130:
            refused.append(pack)
            raise error
        return features(self, pack)

    monkeypatch.setattr(network.Network, "_features", small_card)
    assert_naive(str(tmp_path), model, tokenizer, talk(2, 30), window=64)
    assert refused


@pytest.mark.parametrize(("name", "tolerance"), [("gpt2", 0.01), ("EleutherAI/pythia-70m", 0.05)])
@pytest.mark.slow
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
