"""A faster stand-in for a transformer's attention, in memory linear in the length. The model's own code calls it."""

import math
from typing import Any

import torch
from torch.nn import functional

from infotalk.models.neural.devices import has_onednn, onednn_product
from infotalk.models.neural.kernels import this_pass

ATTENTION = "infotalk"
# A tile of scores stays in the processor's cache, and tiles have few shapes, for each of which oneDNN compiles code.
_TILE_ROWS, _TILE_KEYS = 192, 1536
_LARGEST_SUM = 2.0**100  # of unnormalised weights: their products with values are then far from overflow too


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
    return in_sequence(query, key, value, scale, causal, rows), None


def in_sequence(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    scale: float,
    causal: bool = True,
    rows: torch.Tensor | None = None,
) -> torch.Tensor:
    """Attention within each sequence. Positions before the first of `rows` may be left out."""
    if causal and query.shape[2] > _TILE_ROWS and has_onednn(query.device):
        first = 0 if rows is None else int((rows % query.shape[2]).min())
        if (out := _causal_by_tiles(query, key, value, scale, first)) is not None:
            return out
    return _torchs(query, key, value, is_causal=causal, scale=scale).transpose(1, 2).contiguous()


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
    key, value = (one[0].transpose(0, 1)[keys].transpose(1, 2) for one in (key, value))
    return masked(query, key, value, scale, mask).flatten(0, 1)[None]


def _causal_by_tiles(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float, first: int
) -> torch.Tensor | None:
    """Causal attention from position `first` on, in oneDNN's products, which torch's own kernel does not use.

    Scores are taken relative to the first key's, which every query sees, and not to their maximum. So the weights
    need one pass, tiles simply add up, and no sum is below 1. Should one grow too large, the result is None.
    """
    batch, heads, length, _ = query.shape
    shared, groups = key.shape[1], heads // key.shape[1]
    out = query.new_zeros(batch, length, shared, groups, value.shape[-1])
    for row in range(batch):
        for head in range(shared):
            queries = query[row, head * groups : (head + 1) * groups].transpose(0, 1).contiguous()
            keys = (key[row, head] - key[row, head, 0]).mul_(scale / math.log(2)).contiguous()
            sums = _add_tiles(queries, keys, value[row, head].contiguous(), first, out[row, :, head])
            if not sums.max() < _LARGEST_SUM:
                return None
    return out.flatten(2, 3)


def _add_tiles(
    queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, first: int, out: torch.Tensor
) -> torch.Tensor:
    """Fill `out` for one head of keys and its group of queries, (position, head, size). Returns the weights' sums."""
    length, groups, _ = queries.shape
    step = _TILE_ROWS if groups == 1 else _TILE_ROWS // 2
    future = torch.full((step, step), -torch.inf).triu(1)[:, None]
    sums, begin = queries.new_zeros(length, groups, 1), first - first % step

    for low in range(0, length, _TILE_KEYS):
        for start in range(max(low, begin), length, step):
            end = min(start + step, length)
            high = min(low + _TILE_KEYS, end)
            weights = onednn_product(queries[start:end], keys[low:high])
            if high == end:
                weights[..., start - end :].add_(future[: end - start, :, : end - start])
            sums[start:end].add_(weights.exp2_().sum(2, keepdim=True))
            out[start:end].add_(onednn_product(weights, values[low:high].T))
    out[begin:].div_(sums[begin:])
    return sums
