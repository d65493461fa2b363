"""A faster stand-in for a transformer's attention, in memory linear in the length. The model's own code calls it."""

from itertools import product
from typing import Any

import torch
from torch.nn import functional

from infotalk.models.neural.devices import has_onednn
from infotalk.models.neural.kernels import this_pass
from infotalk.models.neural.tiles import attend_by_tiles, operands

ATTENTION = "infotalk"
_SHORT = 192  # positions: up to here, one call of torch's kernel is quicker than a call for each head and tile


def attention(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, attention_mask: Any = None, **options: Any
) -> tuple[torch.Tensor, None]:
    """Attention for transformers' `AttentionInterface`: (batch, head, position, size) in, position first out."""
    if attention_mask is not None or any(
        options.get(name) is not None for name in ("softcap", "s_aux", "position_bias")
    ):
        raise NotImplementedError("this model's attention has terms of its own")
    if this_pass.watcher:
        this_pass.watcher(module)
    scale = options.get("scaling") or query.shape[-1] ** -0.5
    causal = getattr(module, "is_causal", True) if options.get("is_causal") is None else options["is_causal"]
    if this_pass.attend:
        return this_pass.attend(query, key, value, scale), None
    rows = this_pass.rows if getattr(module, "is_last_attention", False) else None
    dtype = getattr(module, "attention_dtype", torch.float32)
    return in_sequence(query, key, value, scale, causal=causal, rows=rows, dtype=dtype), None


def in_sequence(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    scale: float,
    *,
    causal: bool = True,
    rows: torch.Tensor | None = None,
    dtype: torch.dtype = torch.float32,
) -> torch.Tensor:
    """Attention within each sequence. Positions before the first of `rows` may be left out.

    A long sequence on a CPU is taken in tiles, whose products may be in `dtype`. All else is in float32.
    """
    batch, heads, length, _ = query.shape
    if not (causal and length > _SHORT and has_onednn(query.device)):
        return _torchs(query, key, value, is_causal=causal, scale=scale).transpose(1, 2).contiguous()
    first = 0 if rows is None else int((rows % length).min())
    out, groups = query.new_empty(batch, length, heads, value.shape[-1]), heads // key.shape[1]
    out[:, :first] = 0
    queries, keys, values = operands(query, key, value, scale=scale, dtype=dtype)
    for row, head in product(range(batch), range(key.shape[1])):
        group = slice(head * groups, (head + 1) * groups)
        attended = attend_by_tiles(queries[row, group], keys[row, head], values[row, head], first)
        if attended is None:
            originals = query[None, row, group], key[None, None, row, head], value[None, None, row, head]
            attended = _torchs(*originals, is_causal=True, scale=scale)[0]
        out[row, first:, group] = attended[:, first - length :].transpose(0, 1)
    return out


def _torchs(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, **options: Any) -> torch.Tensor:
    groups = query.shape[1] // key.shape[1]
    if groups > 1 and not query.is_cpu:  # CUDA's kernel for float32 takes no groups, and the next holds all scores
        key, value = key.repeat_interleave(groups, 1), value.repeat_interleave(groups, 1)
    return functional.scaled_dot_product_attention(query, key, value, enable_gqa=query.is_cpu, **options)


def masked(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float, mask: torch.Tensor
) -> torch.Tensor:
    """Attention under a mask to add. The heads of a group go as further rows, and share their keys."""
    groups = query.shape[1] // key.shape[1]
    query = query.unflatten(1, (-1, groups)).flatten(2, 3)
    out = functional.scaled_dot_product_attention(query, key, value, mask.repeat(1, 1, groups, 1), scale=scale)
    return out.unflatten(2, (groups, -1)).flatten(1, 2).transpose(1, 2)


def in_tree(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float, keys: torch.Tensor, mask: torch.Tensor
) -> torch.Tensor:
    """Each block of nodes attends to its own `keys`."""
    query = query[0].unflatten(1, (len(keys), -1)).transpose(0, 1)
    key, value = (
        states[0].transpose(0, 1).index_select(0, keys.flatten()).unflatten(0, keys.shape).transpose(1, 2)
        for states in (key, value)
    )
    return masked(query, key, value, scale, mask).flatten(0, 1)[None]
