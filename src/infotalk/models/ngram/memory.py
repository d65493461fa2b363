"""An n-gram's memory of the dialogue: caches of the words and the pairs of words in the earlier utterances.

p(w) = λ₀ p_ngram(w) + Σ λᵢ (countᵢ(w) + kᵢ p_ngram(w)) / (totalᵢ + kᵢ)

Each cache is a distribution that starts as the n-gram's, and moves toward what was heard as its total grows. An
utterance's own words are in no cache until it is over, so all that the memory saves is due to the talk before it.
A token is a word or an utterance's end: the n-gram predicts ends too, and a cache without them would gain for free.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import firsts_of, run_first

# These settings were chosen on Paco-Cheese, where halving or doubling any of them changes less than 0.01 bits a word.
SPAN = 2048  # the tokens that are remembered; it bounds the cost of an utterance in a running dialogue
HALF_LIVES = (20, 1000)  # in tokens, of the recent and the lasting cache
PRIOR_TOKENS = np.array([10.0, 200.0, 1.0])  # k: how much each cache must hold before it counts half

# The lasting cache is all that a word has which was heard but is not in the n-gram, so it may never be switched off.
_LEAST_LASTING = 0.01
_PRIOR_WORDS = 50  # the usual weights count as this many held-out words, which steadies a fit on a few lines
_BLOCK = 16_000  # tokens at a time, so that the arrays stay in the processor's cache
_MOST_ROUNDS, _SETTLED = 500, 1e-6


class Weights(NamedTuple):
    """The shares of the n-gram and of the three caches, which sum to 1."""

    ngram: float
    recent: float
    lasting: float
    pairs: float


USUAL_WEIGHTS = Weights(0.7, 0.07, 0.03, 0.2)  # for a model that brings none: a round figure of Paco-Cheese's


@dataclass(frozen=True)
class Reach:
    """For each utterance, the tokens from `start` up to `stop` that it is read after. They are of one dialogue."""

    start: np.ndarray
    stop: np.ndarray


@dataclass(frozen=True)
class Recalled:
    """For each token, its count in each cache (a row each), each cache's total, and whether it is remembered at all."""

    counts: np.ndarray
    totals: np.ndarray
    is_remembered: np.ndarray


def reach_before(lengths: np.ndarray, opens: np.ndarray, context: int | str) -> Reach:
    """The dialogue before each utterance, or its last `context` utterances. `opens` marks each dialogue's first."""
    stop, first = firsts_of(lengths), run_first(opens)
    if isinstance(context, int):
        first = np.maximum(first, np.arange(len(first)) - context)
    return Reach(np.maximum(stop[first], stop - SPAN), stop)


class _Occurrences:
    """A stream's items in order of kind and then of place, and the run of its own kind that each has within reach."""

    def __init__(self, kinds: np.ndarray, start: np.ndarray, stop: np.ndarray) -> None:
        bits = len(kinds).bit_length()
        keys = np.sort((kinds.astype(np.int64) << bits) | np.arange(len(kinds)))
        self.places = keys & ((1 << bits) - 1)
        self.bases = keys - self.places
        self.start, self.stop = start[self.places], stop[self.places]
        self.first, self.after = (np.searchsorted(keys, self.bases + edge) for edge in (self.start, self.stop))

    def _in_stream_order(self, values: np.ndarray) -> np.ndarray:
        ordered = np.empty_like(values)
        ordered[self.places] = values
        return ordered

    def counts(self) -> np.ndarray:
        return self._in_stream_order(self.after - self.first)

    def faded_counts(self, dialogues: np.ndarray, half_life: float) -> np.ndarray:
        """Counts in which the last token within reach weighs 1, and one that is `half_life` before it a half."""
        places, dialogues = self.places, dialogues[self.places]
        continues = np.append(False, (np.diff(self.bases) == 0) & (np.diff(dialogues) == 0))
        kept = continues * np.exp2(-np.abs(np.diff(places, prepend=0)) / half_life)
        sums = _running_sums(kept)
        rows = np.flatnonzero(self.after > self.first)
        first, last, now = self.first[rows], self.after[rows] - 1, self.stop[rows] - 1
        forgotten = (sums[first] - 1) * np.exp2((places[first] - now) / half_life)
        counts = np.zeros(len(places))
        counts[rows] = sums[last] * np.exp2((places[last] - now) / half_life) - forgotten
        return self._in_stream_order(counts)


def _running_sums(kept: np.ndarray) -> np.ndarray:
    """s[i] = 1 + kept[i] × s[i − 1], in rounds that each double how far back a sum reaches. kept[0] is 0."""
    sums, kept, step = np.ones(len(kept)), kept.copy(), 1
    rows = np.flatnonzero(kept)
    while len(rows):
        share, earlier = kept[rows], rows - step
        sums[rows] += share * sums[earlier]
        kept[rows] = share = share * kept[earlier]
        rows, step = rows[share > 0], 2 * step
    return sums


def _recall_block(tokens: np.ndarray, lengths: np.ndarray, opens: np.ndarray, reach: Reach) -> Recalled:
    start, stop = np.repeat(reach.start, lengths), np.repeat(reach.stop, lengths)
    dialogues = np.repeat(np.cumsum(opens), lengths)
    words = _Occurrences(tokens, start, stop)
    counts = [words.faded_counts(dialogues, half_life) for half_life in HALF_LIVES]
    totals = [
        np.repeat((1 - 0.5 ** ((reach.stop - reach.start) / half_life)) / (1 - 0.5 ** (1 / half_life)), lengths)
        for half_life in HALF_LIVES
    ]
    previous = np.roll(tokens, 1).astype(np.int64)  # an utterance's first word follows an end
    pairs = pd.factorize(previous * (tokens.max() + 1) + tokens)[0]
    counts.append(_Occurrences(pairs, start, stop).counts())
    totals.append(_Occurrences(previous, start, stop).counts())
    return Recalled(np.array(counts), np.array(totals), words.counts() > 0)


def recall(tokens: np.ndarray, lengths: np.ndarray, opens: np.ndarray, reach: Reach) -> Iterator[Recalled]:
    """What the caches hold for each token of a stream, in which every utterance closes with the same end token.

    It comes in blocks, which are cut between dialogues wherever no utterance reaches across.
    """
    firsts = firsts_of(lengths)
    reached_from_before = np.append(0, np.maximum.accumulate(reach.stop)[:-1])
    reached_from_after = np.minimum.accumulate(reach.start[::-1])[::-1]
    cuts = np.flatnonzero(opens & (reached_from_before <= firsts) & (reached_from_after >= firsts))
    cuts = cuts[np.unique(firsts[cuts] // _BLOCK, return_index=True)[1]]
    for first, stop in pairwise([*cuts, len(lengths)]):
        rows, offset = slice(first, stop), firsts[first]
        within = Reach(reach.start[rows] - offset, reach.stop[rows] - offset)
        yield _recall_block(tokens[offset : offset + lengths[rows].sum()], lengths[rows], opens[rows], within)


def recall_next(tokens: np.ndarray, heard: np.ndarray, before_heard: int) -> Recalled:
    """The same for one utterance after the tokens in reach, which followed `before_heard`. It needs no sorting."""
    is_same = tokens[:, None] == heard
    follows_same = np.roll(tokens, 1)[:, None] == np.append(before_heard, heard)[:-1]
    fading = np.exp2(-np.arange(len(heard))[::-1] / np.array(HALF_LIVES)[:, None])
    return Recalled(
        counts=np.vstack([fading @ is_same.T, (is_same & follows_same).sum(axis=1)]),
        totals=np.vstack([np.outer(fading.sum(axis=1), np.ones(len(tokens))), follows_same.sum(axis=1)]),
        is_remembered=is_same.any(axis=1),
    )


def components(alone: np.ndarray, is_unknown: np.ndarray, recalled: Recalled) -> np.ndarray:
    """Each token's probability under the n-gram, which is `alone`, and under each cache: a row each, as in `Weights`.

    A word that the n-gram lacks is a word of its own while it is remembered. The n-gram's probability of an unknown
    word then stays with all the others, so that the sum is 1 and one unknown word does not make the next one cheap.
    """
    base = np.where(is_unknown & recalled.is_remembered, 0, alone)
    prior = PRIOR_TOKENS[:, None]
    return np.vstack([base, (recalled.counts + prior * base) / (recalled.totals + prior)])


def best_weights(held_out: np.ndarray) -> Weights:
    """The weights under which held-out tokens, given as their `components`, are most likely, by EM."""
    weights = usual = np.array(USUAL_WEIGHTS)
    for _ in range(_MOST_ROUNDS):
        explained = weights * (held_out @ (1 / (weights @ held_out))) + _PRIOR_WORDS * usual
        before, weights = weights, explained / explained.sum()
        if np.abs(weights - before).max() < _SETTLED:
            break
    lacking = max(_LEAST_LASTING - Weights(*weights).lasting, 0)
    weights = (weights + lacking * np.array(Weights(0, 0, 1, 0))) / (1 + lacking)
    return Weights(*weights.tolist())
