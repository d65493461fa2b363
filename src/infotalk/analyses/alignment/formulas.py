"""Repetition, the cosine between turns, and cross-recurrence.

Repetition follows Reitter and Moore (2007). An item is repeated if an earlier utterance of the dialogue has it.
LEXREP counts words, CHARREP their characters, and SYNREP syntactic rules.

The cosine between a turn and the one that it answers follows Duran, Paxton and Fusaroli (2019), whose tool is ALIGN.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import entr

from infotalk.analyses.alignment.items import Items, loose_tokens_of, shared_ngrams, tokens_of
from infotalk.analyses.pairs.formulas import FEWEST_REPLIES, Talk, batches, both_ways, ratio

SOURCES = ("", "_self", "_partner")
_LONGEST_LINE = 100  # in the entropy of cross-recurrence, lines of this many words or more are one class


class Repeatable(NamedTuple):
    """Items, and for each measure of them what a code counts for."""

    items: Items
    weights: dict[str, np.ndarray]


def _first_use(keys: np.ndarray, units: np.ndarray) -> np.ndarray:
    codes = pd.factorize(keys)[0]  # numbered in order of first appearance
    return units[np.diff(np.maximum.accumulate(codes), prepend=-1) > 0][codes]


def repetition_counts(kind: Repeatable, dialogues: np.ndarray, speakers: np.ndarray) -> pd.DataFrame:
    """For each utterance, its `_total`, and the `_count` of it used before: by anyone, oneself, or another."""
    units = kind.items.owners()
    codes = kind.items.codes
    in_dialogue = pd.factorize(dialogues[units] * (int(codes.max(initial=0)) + 1) + codes)[0]
    first = _first_use(in_dialogue, units)
    own = _first_use(in_dialogue * (speakers.max() + 1) + speakers[units], units)
    # Whoever did not introduce an item has it from a partner; whoever did, once a second speaker has used it.
    taken_up = speakers[units] != speakers[first]
    second = np.full(len(codes), len(speakers))
    np.minimum.at(second, in_dialogue[taken_up], units[taken_up])
    counted = {
        "total": np.ones(len(codes), bool),
        "count": first < units,
        "self_count": own < units,
        "partner_count": taken_up | (second[in_dialogue] < units),
    }
    columns = {
        f"{name}_{ending}": np.bincount(units, weights[codes] * is_counted, len(speakers))
        for name, weights in kind.weights.items()
        for ending, is_counted in counted.items()
    }
    return pd.DataFrame(columns).astype(int)


def with_rates(counts: pd.DataFrame) -> pd.DataFrame:
    """Counts of repetition, of utterances or summed, with each as a share of its total."""
    names = [column.removesuffix("_total") for column in counts if column.endswith("_total")]
    rates = {
        f"{name}{source}_rate": ratio(counts[f"{name}{source}_count"], counts[f"{name}_total"])
        for name in names
        for source in SOURCES
    }
    return counts.assign(**rates)


def partner_repetition(kind: Repeatable, talk: Talk) -> dict[str, np.ndarray]:
    """The share of each speaker's items that the other had used before."""
    tokens = loose_tokens_of(kind.items, talk)
    repeated = np.zeros(len(tokens.code), bool)
    if shared := next(shared_ngrams(tokens), None):
        repeated[shared.starts] = shared.heard_before(tokens.slot)
    columns: dict[str, np.ndarray] = {}
    for name, weights in kind.weights.items():
        rates = ratio(tokens.totals(weights[tokens.code] * repeated), tokens.totals(weights[tokens.code]))
        columns |= {f"{name}_partner_rate_ab": rates[0], f"{name}_partner_rate_ba": rates[1]}
    return columns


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
    return Vectors(name, rows, known=turns.counts > 0, lag=lag)


def cosines(vectors: Vectors, prompts: np.ndarray, replies: np.ndarray) -> np.ndarray:
    """The cosine of each prompt and reply, in their shape; NaN if either has no vector."""
    values = np.empty(prompts.size)
    width = 1 if sparse.issparse(vectors.rows) else 50  # dense rows take more memory, so their batches are smaller
    for batch in batches(len(values), width):
        values[batch] = (vectors.rows[prompts.flat[batch]] * vectors.rows[replies.flat[batch]]).sum(axis=1)
    return np.where(vectors.known[prompts] & vectors.known[replies], values.reshape(prompts.shape), np.nan)


def mean_cosine(vectors: Vectors, talk: Talk) -> dict[str, np.ndarray]:
    """The mean over a's replies to b, and over b's to a."""

    def one_way(talk: Talk) -> np.ndarray:
        values = cosines(vectors, *talk.replies(vectors.lag))
        count = np.count_nonzero(~np.isnan(values), axis=1)
        return ratio(np.nansum(values, axis=1), np.where(count >= FEWEST_REPLIES, count, 0))

    return both_ways(vectors.name, one_way, talk)


def cross_recurrence(words: Items, talk: Talk) -> dict[str, np.ndarray]:
    """Recurrence rate, determinism, mean line length and line entropy (bits), for lines of two points or more.

    The plot (Dale and Spivey 2006; Coco and Dale 2014) has a point wherever a's i-th word is b's j-th. It is never
    built: the pairs of equal n-grams are the diagonal stretches of n points, and a line of n or more points has just
    one more of those than of n + 1.
    """
    tokens = tokens_of(words, talk)
    stretches = np.zeros((_LONGEST_LINE + 1, tokens.versions))
    for row, shared in zip(stretches, shared_ngrams(tokens, across_units=True), strict=False):
        of_a = shared.side == 0
        row[:] = np.bincount(tokens.stream[shared.starts[of_a]], shared.counts[shared.grams[of_a], 1], len(row))
    at_least = (stretches[:-1] - stretches[1:])[1:]
    lines = at_least[0]
    points_in_lines = stretches[1] + lines
    return {
        "recurrence_rate": stretches[0] / tokens.totals().prod(axis=0),
        "determinism": ratio(points_in_lines, stretches[0]),
        "mean_line": ratio(points_in_lines, lines),
        "line_entropy": entr(ratio(-np.diff(at_least, axis=0, append=0), lines)).sum(axis=0) / np.log(2),
    }
