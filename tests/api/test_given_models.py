"""Models in memory, against the same ones in a folder."""

import gc
import weakref
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import torch
from tiny import talk

import infotalk
from infotalk.errors import ModelError
from infotalk.models.neural.causal import causal_scorer, load_network
from infotalk.options.context import ContextOptions
from infotalk.options.running import DeviceOptions

BITS = ["bits_alone", "bits_context"]


def state(model, tokenizer):
    settings = model.training, model.config._attn_implementation, tokenizer("a <|endoftext|>").input_ids
    return *settings, str(model), [(one.requires_grad, one.dtype, one.sum().item()) for one in model.parameters()]


@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_it_gives_its_folders_numbers_and_is_left_as_it_was(tiny_model, family, tmp_path):
    folder, model, tokenizer = tiny_model(family)
    model, table = deepcopy(model).train(), talk()
    before = state(model, tokenizer)
    found = infotalk.score(table, model=(model, tokenizer))
    np.testing.assert_allclose(found.utterances[BITS], infotalk.score(table, model=folder).utterances[BITS], atol=1e-4)
    infotalk.train(talk(6), from_=(model, tokenizer), epochs=1, output=tmp_path)
    assert state(model, tokenizer) == before and "in memory" in found.signature


def test_further_training_is_seen_even_with_stored_chunks(tiny_model, tmp_path):
    _, first, tokenizer = tiny_model()
    model, twin, table = deepcopy(first), deepcopy(first), talk(4)
    before = infotalk.score(table, model=(model, tokenizer), output=tmp_path).utterances["bits_alone"]
    with torch.no_grad():
        model.transformer.h[0].mlp.c_fc.weight.mul_(2)
    np.testing.assert_allclose(infotalk.score(table, model=(twin, tokenizer)).utterances["bits_alone"], before)
    after = infotalk.score(table, model=(model, tokenizer), output=tmp_path).utterances["bits_alone"]
    assert not np.allclose(after, before)


def test_several_can_be_compared_and_a_masked_one_measures_gain(tiny_model):
    (folder, *gpt2), (_, *llama), (masked, *bert) = tiny_model(), tiny_model("llama"), tiny_model("bert")
    found = infotalk.perplexity(talk(), model=[tuple(gpt2), tuple(llama), folder]).perplexity["per_word"]
    assert found[0] == pytest.approx(found[2]) != found[1]
    gains = [infotalk.gain(talk(1, 4), model=one).tokens["ig"] for one in (tuple(bert), masked)]
    np.testing.assert_allclose(*gains, atol=1e-4)


def test_unload_frees_a_model(tiny_model):
    scorer = causal_scorer(tiny_model()[0], ContextOptions(), DeviceOptions())
    network = weakref.ref(load_network(scorer.source, "causal", scorer.hardware, 64)[0])
    gc.collect()
    assert network() is not None
    infotalk.unload()
    assert network() is None


class Constant:
    identity = {"name": "constant", "revision": 1}  # noqa: RUF012

    def __init__(self, bits=3.0, extra=0):
        self.bits, self.extra = bits, extra

    def score(self, utterances):
        counts = utterances["text"].str.split().str.len()
        return infotalk.Scores([self.bits] * (counts.sum() + self.extra), counts, [2.0] * counts.sum())


def test_a_scorer_of_ones_own_goes_through_analyze_and_its_report(tmp_path):
    result = infotalk.analyze(talk(4), model=Constant(), tagger="none", draws=0, output=tmp_path, no_figures=True)
    pd.testing.assert_series_equal(result.utterances["mi"], pd.Series([1.0] * 56, name="mi"))
    assert "constant (in memory" in (tmp_path / "report.html").read_text("utf-8")


def test_slips_are_named(tiny_model):
    _, model, tokenizer = tiny_model()
    slips = [
        (model, r"\(model, tokenizer\)"),
        ((model.transformer, tokenizer), "no output layer"),
        (Constant(extra=1), "one for each word"),
        (Constant(-1), "negative"),
        (Constant([1, [2]]), "one flat list"),
        (Constant, "is a class"),
    ]
    for given, message in slips:
        with pytest.raises(ModelError, match=message):
            infotalk.score(talk(), model=given)
