"""Causal attention over a long sequence, a tile of scores at a time, in oneDNN's products.

torch's own kernel does not use those, and is slower. Scores are taken relative to that of the first
key, which every query sees, and not to their maximum. So the weights need one pass, and tiles simply add up.
"""

import math

import torch

from infotalk.models.neural.devices import onednn_product

# A tile of scores stays in the processor's cache, and tiles have few shapes, for each of which oneDNN compiles code.
_TILE_ROWS, _TILE_KEYS = 256, 1536

# A score that was rounded to bfloat16 would be too coarse to exponentiate, and oneDNN's products cannot end in an
# exponential. They can end in a sigmoid, which equals the exponential far below zero, so scores are moved there.
_FAR_BELOW_ZERO = torch.full((_TILE_KEYS,), -70.0, dtype=torch.float32, device="cpu")
# The largest sum of a query's weights. Above it float32 might overflow, and the sigmoid would fall short of the
# exponential by more than bfloat16 rounds.
_LARGEST_SUM = {torch.float32: 2.0**100, torch.bfloat16: 2.0**-9}

# Rounding to bfloat16 moves a score by about 0.002 of its terms' size. This limit keeps that near a tenth of a nat.
_LARGEST_TERMS = 64
_SAMPLING = 16  # the size is judged at one position in so many


def operands(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, *, scale: float, dtype: torch.dtype
) -> list[torch.Tensor]:
    """All heads' queries, keys and values, with each head in one piece of memory, and the keys moved and scaled.

    They are in `dtype`, unless its rounding would upset the scores, as in a layer with very large biases.
    """
    key = key - key[..., :1, :]
    if dtype != torch.float32 and scale * _size_of_terms(query, key) > _LARGEST_TERMS:
        dtype = torch.float32
    key.mul_(scale / math.log(2) if dtype == torch.float32 else scale)
    return [states.to(dtype, memory_format=torch.contiguous_format).contiguous() for states in (query, key, value)]


def _size_of_terms(query: torch.Tensor, key: torch.Tensor) -> float:
    """The typical root sum of squares of the terms of a query times a key, in the head where that is largest."""
    query_squares, key_squares = (states[:, :, ::_SAMPLING].square().mean(2) for states in (query, key))
    terms = query_squares.unflatten(1, (key.shape[1], -1)) * key_squares[:, :, None]
    return float(terms.sum(-1).max().sqrt())


def attend_by_tiles(queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, first: int) -> torch.Tensor | None:
    """Attend to one head of the `operands`' keys and values, (position, size), with its group of queries.

    The queries and the result are (head, position, size), and the result begins at position `first` or a little before.
    It is None if a score is so far above the first key's that its weight cannot be held.
    """
    groups, length, _ = queries.shape
    step = _TILE_ROWS if groups == 1 else _TILE_ROWS // 2
    begin = first - first % step

    for low in range(0, length, _TILE_KEYS):
        tile_totals, tile_sums = [], []
        for start in range(max(low, begin), length, step):
            end = min(start + step, length)
            high = min(low + _TILE_KEYS, end)
            weights = _weights(queries[:, start:end], keys[low:high])
            if high == end:
                weights.tril_(start - low)
            tile_sums.append(weights.sum(2, keepdim=True))
            tile_totals.append(onednn_product(weights, values[low:high].T))
        if low == 0:
            totals, sums = torch.cat(tile_totals, 1).float(), torch.cat(tile_sums, 1).float()
        else:
            totals[:, max(low - begin, 0) :] += torch.cat(tile_totals, 1)
            sums[:, max(low - begin, 0) :] += torch.cat(tile_sums, 1)
    return totals.div_(sums) if sums.max() < _LARGEST_SUM[keys.dtype] else None


def _weights(queries: torch.Tensor, keys: torch.Tensor) -> torch.Tensor:
    """Unnormalised weights. Scores are in bits in float32, where powers of two are the quickest, and else in nats."""
    if keys.dtype == torch.float32:
        return onednn_product(queries, keys).exp2_()
    return onednn_product(queries, keys, _FAR_BELOW_ZERO[: len(keys)], ("sigmoid", ""))
