"""Token sequences packed for a network: in batches by length, or as prefix trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from infotalk.corpus.arrays import firsts_of, ranges

BLOCK = 32  # nodes of a tree that attend together


class Request(NamedTuple):
    """A sequence to run, and the places in it whose outputs are wanted."""

    tokens: np.ndarray
    places: np.ndarray
    segments: np.ndarray | None = None


class Tree(NamedTuple):
    """For each block of nodes, the nodes that it may attend to, and which of them each one does."""

    depths: np.ndarray
    keys: np.ndarray  # (blocks, keys)
    visible: np.ndarray  # (blocks, BLOCK, keys)


@dataclass(frozen=True)
class Pack:
    """One pass of the network. Answer `slots[i]` is the output at `rows[take[i]]` of the flattened tokens."""

    tokens: np.ndarray
    rows: np.ndarray
    take: np.ndarray
    slots: np.ndarray
    segments: np.ndarray | None = None
    tree: Tree | None = None


def _slots(requests: Sequence[Request]) -> tuple[np.ndarray, np.ndarray]:
    counts = np.array([len(request.places) for request in requests], int)
    return firsts_of(counts), counts


def batches(requests: Sequence[Request], budget: int, *, pad: bool) -> Iterator[Pack]:
    """Batches of about `budget` tokens, longest first, with each distinct sequence once.

    With `pad`, shorter sequences are filled up on the right, which a causal model never sees.
    """
    starts, counts = _slots(requests)
    copies: dict[tuple[bytes, bytes], list[int]] = {}
    for number, (tokens, _, segments) in enumerate(requests):
        copies.setdefault((tokens.tobytes(), b"" if segments is None else segments.tobytes()), []).append(number)
    groups = sorted(copies.values(), key=lambda group: -len(requests[group[0]].tokens))
    lengths = np.array([len(requests[group[0]].tokens) for group in groups])
    first = 0
    while first < len(groups):
        width = lengths[first]
        alike = lengths[first : first + max(budget // width, 1)] >= (0.8 * width if pad else width)
        batch = groups[first : first + alike.sum()]
        first += len(batch)
        grid = np.zeros((len(batch), width), np.int64)
        for row, group in zip(grid, batch, strict=True):
            row[: len(requests[group[0]].tokens)] = requests[group[0]].tokens
        places = [requests[number].places + row * width for row, group in enumerate(batch) for number in group]
        rows, take = np.unique(np.concatenate(places), return_inverse=True)
        numbers = np.concatenate(batch)
        kinds = [kind for group in batch if (kind := requests[group[0]].segments) is not None]
        yield Pack(grid, rows, take, ranges(starts[numbers], counts[numbers]), np.stack(kinds) if kinds else None)


def segments(pack: Pack, size: int) -> Iterator[Pack]:
    """A batch cut into runs of `size` columns, each with the answers that lie in it."""
    sequences, columns = np.divmod(pack.rows[pack.take], pack.tokens.shape[1])
    for first in range(0, pack.tokens.shape[1], size):
        tokens, own = pack.tokens[:, first : first + size], columns // size == first // size
        rows, take = np.unique(sequences[own] * tokens.shape[1] + columns[own] - first, return_inverse=True)
        yield Pack(tokens, rows, take, pack.slots[own])


def trees(requests: Sequence[Request], budget: int) -> Iterator[Pack]:
    """Prefix trees of about `budget` nodes, in which a shared opening is run once."""
    starts, counts = _slots(requests)
    sequences = [request.tokens.tolist() for request in requests]
    order = sorted(range(len(requests)), key=sequences.__getitem__)
    first = 0
    while first < len(order):
        tokens: list[int] = []
        depths: list[int] = []
        path: list[int] = []
        wanted: list[int] = []
        last = first
        for index in range(first, len(order)):
            sequence, shared = sequences[order[index]], 0
            while shared < min(len(path), len(sequence)) and tokens[path[shared]] == sequence[shared]:
                shared += 1
            if tokens and shared < len(sequence) and len(tokens) + len(sequence) - shared > budget:
                break
            path[shared:] = range(len(tokens), len(tokens) + len(sequence) - shared)
            tokens += sequence[shared:]
            depths += range(shared, len(sequence))
            wanted += [path[place] for place in requests[order[index]].places.tolist()]
            last = index + 1
        numbers, first, filler = order[first:last], last, [0] * (-len(tokens) % BLOCK)
        rows, take = np.unique(wanted, return_inverse=True)
        slots = ranges(starts[numbers], counts[numbers])
        yield Pack(np.array([tokens + filler]), rows, take, slots, tree=_tree(np.array(depths + filler)))


def _tree(depths: np.ndarray) -> Tree:
    """Nodes are in depth-first order, so a block needs only its own nodes and its first node's ancestors."""
    nodes = np.arange(len(depths)).reshape(-1, BLOCK)
    above = depths[nodes[:, 0]]
    ancestors = np.zeros((len(nodes), above.max()), np.int64)
    path = np.zeros(depths.max() + 1, np.int64)
    for number, block in enumerate(nodes):
        ancestors[number] = path[: above.max()]
        np.maximum.at(path, depths[block], block)
    keys = np.hstack([ancestors, nodes])
    levels = np.hstack([np.broadcast_to(np.arange(above.max()), ancestors.shape), depths[nodes]])
    # A node is an ancestor of each later one until the tree comes back up to its level.
    places, columns = np.arange(BLOCK)[:, None], np.arange(-above.max(), BLOCK)
    closed = (depths[nodes][:, :, None] <= levels[:, None, :]) & (places > columns)
    visible = ~np.logical_or.accumulate(closed, axis=1) & (places >= columns)
    return Tree(depths, keys, visible)
