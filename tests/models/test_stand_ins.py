"""The stand-ins for a model's parts, in float32 and in bfloat16, against transformers' and torch's own."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers
from torch.nn import functional

from infotalk.models.neural import attention, blocks, devices, kernels, tiles
from infotalk.models.neural.network import Network
from infotalk.models.neural.packing import Request
from infotalk.options.running import DeviceOptions

needs_bfloat16 = pytest.mark.skipif(
    devices.quick_dtype(torch.device("cpu")) != torch.bfloat16, reason="this processor has no products in bfloat16"
)
BLOCKS = {blocks.Gated, blocks.RootMeanSquareNorm, blocks.RotaryAttention}
SIZES = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "pad_token_id": 0}
GATED = {"intermediate_size": 48, "num_key_value_heads": 2, "head_dim": 8}
YARN = {"rope_type": "yarn", "factor": 4.0}
FAMILIES = {
    "gpt2": ({}, set()),
    "gpt_neox": ({"intermediate_size": 48}, set()),
    "llama": (GATED | {"attention_bias": True, "mlp_bias": True}, BLOCKS),
    "mistral": (GATED | {"sliding_window": None, "rope_parameters": YARN}, BLOCKS),
    "qwen2": (GATED, BLOCKS),
    "qwen3": (GATED, BLOCKS - {blocks.RotaryAttention}),  # it normalises its queries and keys
    "gemma": (GATED, {blocks.Gated}),  # its norms add one to their weights
}
TOKENS = np.random.default_rng(0).integers(50, size=301)


def random_model(family):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **SIZES, **FAMILIES[family][0])
    model = transformers.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)
    for weight in model.parameters():
        weight.add_(torch.randn_like(weight), alpha=0.2)  # new biases are all 0, and new norms' weights all 1
    return model


def ready(model, precision="float32", **options):
    hardware = DeviceOptions(device="cpu", precision=precision)
    network = Network(lambda _: model, hardware, causal=True, longest=4096, **options)
    network.mark(np.zeros(0, bool))
    return network


def errors(model, precision, **options):
    """Each token's difference in bits from the model's own output. The model is left with its stand-ins."""
    tokens = torch.as_tensor(TOKENS)
    nats = functional.cross_entropy(model(tokens[None, :-1]).logits[0], tokens[1:], reduction="none")
    request = Request(TOKENS[:-1], np.arange(len(nats)))
    bits = ready(model, precision, **options).surprisals([request], TOKENS[1:], shared=0)[:, 0]
    return abs(bits - nats.numpy() / np.log(2))


@pytest.mark.parametrize("family", FAMILIES)
def test_blocks_stand_in_where_they_fit_and_keep_the_biases_norms_and_rotation(family):
    model = random_model(family)
    assert errors(model, "float32").max() < 1e-4
    assert BLOCKS & set(map(type, model.modules())) == FAMILIES[family][1]


@needs_bfloat16
@pytest.mark.parametrize("family", FAMILIES)
def test_under_fast_long_attention_is_in_bfloat16_and_the_bits_stay_near(family, monkeypatch):
    types = set()

    def attend(queries, *rest):
        types.add(queries.dtype)
        return tiles.attend_by_tiles(queries, *rest)

    monkeypatch.setattr(attention, "attend_by_tiles", attend)
    assert errors(random_model(family), "fast", talk=range(40)).mean() < 0.05
    assert types == {torch.bfloat16}


@needs_bfloat16
def test_products_are_centred_on_the_talk_as_far_as_the_model_has_its_tokens():
    model = random_model("llama")
    inputs = model.model.layers[0].input_layernorm(model.get_input_embeddings().weight[[4, 5]])
    ready(model, "fast", talk=[3, 4, 1000, 5])
    torch.testing.assert_close(model.model.layers[0].self_attn.projection.typical, inputs.mean(0))


def random_states(groups):
    """Queries, keys and values that span two tiles of keys."""
    torch.manual_seed(0)
    return [torch.randn(1, heads, 1900, 8) for heads in (2 * groups, 2, 2)]


def error_in_bfloat16(query, key, value, first=0):
    """Attention's error from position `first` on, as a share of its size."""
    module = SimpleNamespace(attention_dtype=torch.bfloat16, is_last_attention=True)
    attended = attention.attention(module, query, key, value)[0].transpose(1, 2)
    expected = functional.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
    return (attended - expected)[:, :, first:].norm() / expected[:, :, first:].norm()


@needs_bfloat16
@pytest.mark.parametrize(("groups", "first"), [(1, 0), (3, 300), (3, 1700)])
def test_attention_in_bfloat16_is_near_that_in_float32(groups, first, monkeypatch):
    monkeypatch.setattr(kernels.this_pass, "rows", torch.arange(first, 1900))
    assert 1e-4 < error_in_bfloat16(*random_states(groups), first) < 0.01


@needs_bfloat16
def test_attention_stays_in_float32_where_large_terms_cancel():
    query, key, value = random_states(3)
    query[..., :2] += 1000
    key[..., 1] = -key[..., 0]
    assert error_in_bfloat16(query, key, value) < 1e-3


@needs_bfloat16
def test_attention_stays_in_float32_where_scores_are_far_above_the_first_keys():
    query, key, value = random_states(1)
    query += 4
    key[:, :, 0] = -7
    assert error_in_bfloat16(query, key, value) < 1e-4


def test_a_long_sequence_counts_for_more_than_its_tokens_when_the_cores_are_shared():
    network = ready(random_model("llama"))
    short = [Request(TOKENS[start : start + 30], np.arange(30)) for start in range(30)]
    packs = network._packs([*short, Request(TOKENS, np.arange(301))], shared=0)
    assert [pack.tokens.shape for pack in packs] == [(30, 30), (1, 301)]
    packs = network._packs([*short, Request(np.tile(TOKENS, 2), np.arange(602))], shared=0)
    assert [pack.tokens.shape for pack in packs] == [(1, 602), (30, 30)]
