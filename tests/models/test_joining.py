"""Each kind of tokenizer, against its own encoding of the joined text."""

import json
import shutil
from functools import cache

import naive
import numpy as np
import pandas as pd
import pytest
import tokenizers
import transformers
from naive import assert_naive
from tiny import family_tokenizer, make_model, make_tokenizer, punctuated, talk

import infotalk
from infotalk.models.saved import MANIFEST

TALK = punctuated(talk(1, 10))
# Learnt from running talk, their vocabularies have: `.\n`; a mark on the first word alone, and tokens of several
# words; trimmed spans; a space put first; the end token put first; newlines made spaces; newlines dropped.
FAMILIES = ["Qwen2", "Llama", "GPTNeoX", "Blenderbot", "XGLM", "Camembert", "Bert"]


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    @cache
    def make(family):
        folder, tokenizer = tmp_path_factory.mktemp(family), family_tokenizer(f"{family}Tokenizer")
        tokenizer.eos_token = tokenizer.eos_token or tokenizer.sep_token
        model, _ = make_model(folder, "llama", tokenizer, vocab_size=len(tokenizer))
        return str(folder), model, transformers.AutoTokenizer.from_pretrained(folder)

    return make


@pytest.mark.parametrize("family", FAMILIES)
def test_the_model_reads_what_its_tokenizer_makes_of_the_joined_text(toy, family):
    for join in ("newline", "space", "speaker", "eos"):
        assert_naive(*toy(family), TALK, join=join, keep_markup=True)
    assert_naive(*toy(family), TALK, context=1, keep_markup=True)
    assert_naive(*toy(family), TALK, window=48, min_context=10, keep_markup=True)


@pytest.mark.parametrize("join", ["newline", "space"])
def test_a_token_that_would_reach_into_later_talk_changes_nothing_before_it(toy, join):
    folder, options = toy("Llama")[0], {"join": join, "window": 32, "keep_markup": True}
    whole = infotalk.score(TALK, model=folder, **options).utterances
    for length in (3, 6, 7, 8):
        opening = infotalk.score(TALK[:length], model=folder, **options).utterances
        np.testing.assert_allclose(opening["bits_context"], whole["bits_context"][:length], atol=1e-3)


def test_a_window_that_begins_at_an_utterance_is_a_text_of_its_own(toy):
    scored = infotalk.score(TALK, model=toy("Blenderbot")[0], window=32, min_context=0, keep_markup=True).utterances
    openers = scored[scored["context_tokens"] == 0]
    assert len(openers) > 1
    np.testing.assert_allclose(openers["bits_context"], openers["bits_alone"], atol=1e-3)


def test_a_token_that_holds_the_newline_has_paid_for_the_words_end(toy):
    folder, model, tokenizer = toy("Qwen2")
    assert tokenizer.tokenize("go.\n") == ["go", ".Ċ"]
    word = infotalk.score(pd.DataFrame({"dialogue": "d", "speaker": "A", "text": ["go."]}), model=folder).words.iloc[0]
    start = naive.start_of(tokenizer)
    ends = [one for one in range(len(tokenizer)) if tokenizer.decode([one])[:1].isspace() or one in start]
    opens_a_word = 1 - sum(2 ** -naive.bits(model, start, [one]) for one in ends)
    assert word["bits_context"] == pytest.approx(naive.bits(model, start, naive.encode(tokenizer, "go.\n")), abs=1e-3)
    assert word["bits_context_corrected"] == pytest.approx(word["bits_context"] + np.log2(opens_a_word), abs=1e-3)


def test_a_character_outside_the_vocabulary_is_unknown_and_shifts_no_later_token(toy):
    plain, odd = (
        infotalk.score(TALK.assign(text=[first, *TALK["text"][1:]]), model=toy("Llama")[0]).utterances
        for first in ("go left.", "go 你好 left.")
    )
    assert odd["n_tokens"][0] > plain["n_tokens"][0]
    assert odd["n_tokens"][1:].tolist() == plain["n_tokens"][1:].tolist()


def test_without_an_unknown_token_such_a_character_is_left_out_and_shifts_none(tmp_path):
    backend = tokenizers.Tokenizer(tokenizers.models.BPE({"</s>": 0, "a": 1, "b": 2}, []))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="</s>")
    model, _ = make_model(tmp_path, tokenizer=tokenizer)
    table = pd.DataFrame({"dialogue": "d", "speaker": "A", "text": ["aéa", "b", "aba"]})
    scored = infotalk.score(table, model=tmp_path).utterances
    assert scored["n_tokens"].tolist() == [2, 1, 3]
    assert scored["bits_context"].sum() == pytest.approx(naive.bits(model, [0], [1, 1, 2, 1, 2, 1]), abs=1e-3)


def test_a_start_of_several_tokens_is_kept_whole(tmp_path):
    tokenizer = make_tokenizer(template=("[SEP] <s> $A", "[SEP] <s> $A $B"))
    assert naive.start_of(tokenizer) == [3, 2]
    assert_naive(str(tmp_path), *make_model(tmp_path, tokenizer=tokenizer, max_position_embeddings=64), talk(1))


def test_the_end_tokens_name_in_a_transcript_is_text_when_it_is_the_join_too(tiny_model):
    folder, _, tokenizer = tiny_model()
    table = pd.DataFrame({"dialogue": "d", "speaker": "A", "text": ["go <|endoftext|> on", "yes"]})
    scored = infotalk.score(table, model=folder, join="eos", keep_markup=True).utterances
    assert scored["context_tokens"][1] == len(naive.encode(tokenizer, table["text"][0])) + 1


@pytest.mark.parametrize("family", ["Qwen2", "Blenderbot"])
def test_gain_reads_its_two_utterances_as_one_text(toy, family):
    folder, model, tokenizer = toy(family)
    table = pd.DataFrame({"dialogue": "d", "speaker": ["A", "B"], "text": ["go left.", "okay then stop"]})
    expected = list(naive.causal_gain(model, tokenizer, *table["text"]))
    np.testing.assert_allclose(infotalk.gain(table, model=folder).tokens["ig"], expected, atol=1e-3)


def test_a_model_that_was_trained_on_utterances_tokenised_apart_still_gets_them(toy, tmp_path):
    base, trained = toy("XGLM")[0], tmp_path / "trained"
    infotalk.train(talk(3, 4, seed=1), from_=base, epochs=1, output=trained, no_figures=True)
    model, tokenizer = (
        auto.from_pretrained(trained) for auto in (transformers.AutoModelForCausalLM, transformers.AutoTokenizer)
    )
    assert_naive(trained, model, tokenizer, TALK[:3], keep_markup=True)
    earlier = shutil.copytree(trained, tmp_path / "earlier")
    manifest = json.loads((earlier / MANIFEST).read_text())
    del manifest["tokens"]
    (earlier / MANIFEST).write_text(json.dumps(manifest))
    first, second = (naive.encode(tokenizer, text) for text in TALK["text"][:2])
    history = [tokenizer.bos_token_id, *first, *naive.encode(tokenizer, "a\n")[len(naive.encode(tokenizer, "a")) :]]
    scored = infotalk.score(TALK[:2], model=earlier, keep_markup=True).utterances
    assert scored["bits_context"][1] == pytest.approx(naive.bits(model, history, second), abs=1e-3)


@pytest.mark.parametrize("case", ["newline-qwen", "newline-llama2", "start-xglm"])
def test_toys_that_learnt_independent_lines_gain_nothing_from_context(shared, case):
    folder = shared / "cases/models" / case
    scored = infotalk.score(folder / "talk.csv", model=folder / "model").utterances
    assert scored["bits_context"].between(5.5, 8).all()
    assert scored["mi"].abs().max() < 0.2
