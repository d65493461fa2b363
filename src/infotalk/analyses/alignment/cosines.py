"""The cosine between a turn and the one that it answers (Duran, Paxton and Fusaroli 2019; their tool is ALIGN)."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from infotalk.analyses.alignment.items import Items
from infotalk.analyses.pairs.formulas import FEWEST_REPLIES, Talk, batches, both_ways, ratio


class Vectors(NamedTuple):
    """A measure's name, a row of length 1 for each turn (sparse or dense), which turns have one, and the lag."""

    name: str
    rows: Any
    known: np.ndarray
    lag: int


def count_vectors(name: str, turns: Items, lag: int) -> Vectors:
    """How often each turn has each item."""
    shape = (len(turns.counts), turns.codes.max(initial=0) + 1)
    rows = sparse.csr_array((np.ones(len(turns.codes)), (turns.owners(), turns.codes)), shape)
    rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
    return Vectors(name, rows, turns.counts > 0, lag)


def cosines(vectors: Vectors, prompts: np.ndarray, replies: np.ndarray) -> np.ndarray:
    """The cosine of each prompt and reply, in their shape; NaN if either has no vector."""
    values, one, other = np.empty(prompts.size), prompts.ravel(), replies.ravel()
    for part in batches(len(values), 1 if sparse.issparse(vectors.rows) else 50):
        values[part] = (vectors.rows[one[part]] * vectors.rows[other[part]]).sum(axis=1)
    return np.where(vectors.known[prompts] & vectors.known[replies], values.reshape(prompts.shape), np.nan)


def mean_cosine(vectors: Vectors, talk: Talk) -> dict[str, np.ndarray]:
    """The mean over a's replies to b, and over b's to a."""

    def one_way(talk: Talk) -> np.ndarray:
        values = cosines(vectors, *talk.replies(vectors.lag))
        count = np.count_nonzero(~np.isnan(values), axis=1)
        return ratio(np.nansum(values, axis=1), count * (count >= FEWEST_REPLIES))

    return both_ways(vectors.name, one_way, talk)
