"""Sentence embeddings against the encoder's own states, pooled here as Sentence Transformers documents it."""

import json

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import save_file
from tiny import make_model

from infotalk.errors import ModelError
from infotalk.models.neural.embedder import embed
from infotalk.models.neural.loading import find_model
from infotalk.options.running import DeviceOptions

TEXTS = pd.Series(["okay", "Go Left past the old mill", "then stop at a bridge " * 9])
MEAN = {"pooling_mode_mean_tokens": True}


def write(folder, files, modules=("Transformer", "Pooling")):
    listed = [{"path": kind, "type": f"sentence_transformers.models.{kind}"} for kind in modules]
    for name, content in (files | {"modules.json": listed}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))


def assert_embedded(folder, model, tokenizer, pool, texts=TEXTS, most=512):
    vectors, rows = embed(TEXTS, find_model(str(folder)), DeviceOptions(precision="float32"), lambda done: None)
    for text, row in zip(texts, rows, strict=True):
        tokens = torch.tensor([tokenizer(text, truncation=True, max_length=most)["input_ids"]])
        with torch.no_grad():
            expected = pool(model.base_model(input_ids=tokens).last_hidden_state[0]).numpy()
        assert vectors[row] == pytest.approx(expected / np.linalg.norm(expected), abs=1e-4)


@pytest.mark.parametrize(
    ("family", "config", "pool"),
    [
        ("bert", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda states: states[0]),
        ("llama", {"pooling_mode_lasttoken": True}, lambda states: states[-1]),
        ("llama", {"pooling_mode": "weightedmean"}, lambda states: torch.arange(1.0, len(states) + 1) @ states),
        (
            "bert",
            {"pooling_mode": ["mean_sqrt_len_tokens", "max"]},
            lambda states: torch.cat([states.sum(0) / len(states) ** 0.5, states.amax(0)]),
        ),
    ],
)
def test_states_are_pooled_as_the_model_says(tmp_path, family, config, pool):
    made = make_model(tmp_path, family)
    write(tmp_path, {"Pooling/config.json": config})
    assert_embedded(tmp_path, *made, pool)


def test_dense_layers_the_length_the_case_and_the_prompt_are_heeded(tmp_path):
    made, dense = make_model(tmp_path, "bert"), torch.nn.Linear(32, 5)
    files = {
        "Pooling/config.json": MEAN,
        "Dense/config.json": {"in_features": 32, "out_features": 5, "activation_function": "torch.nn.Tanh"},
        "sentence_bert_config.json": {"max_seq_length": 12, "do_lower_case": True},
        "config_sentence_transformers.json": {"prompts": {"query": "yes "}, "default_prompt_name": "query"},
    }
    write(tmp_path, files, ("Transformer", "Pooling", "Dense", "Normalize"))
    before = find_model(str(tmp_path)).revision
    save_file(dense.state_dict(prefix="linear."), tmp_path / "Dense" / "model.safetensors")
    assert find_model(str(tmp_path)).revision != before
    assert_embedded(tmp_path, *made, lambda states: dense(states.mean(0)).tanh(), "yes " + TEXTS.str.lower(), most=12)


@pytest.mark.parametrize(
    ("modules", "message"),
    [
        (("Transformer", "Pooling", "LSTM"), "LSTM, which infotalk cannot run"),
        (("Transformer", "CNN", "Pooling"), "CNN.* which infotalk cannot run"),
        (("Transformer", "Pooling", "Dense"), "lacks Dense/config.json"),
    ],
)
def test_a_module_that_cannot_be_run_is_refused_and_not_skipped(tmp_path, modules, message):
    made = make_model(tmp_path, "bert")
    write(tmp_path, {"Pooling/config.json": MEAN}, modules)
    with pytest.raises(ModelError, match=message):
        assert_embedded(tmp_path, *made, None)
