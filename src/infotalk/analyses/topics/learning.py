"""Learning where topics start from labelled dialogues.

A logistic regression corrects the built-in log odds, so a few labels move them a little and many labels move them far.
Besides the signs, it sees the moves, the words and the meaning of the utterances on each side of a boundary.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from infotalk.analyses.topics.cohesion import boundary_probabilities, evidence, log_odds
from infotalk.analyses.topics.cues import moves
from infotalk.analyses.topics.signs import Windows
from infotalk.analyses.topics.stream import Stream
from infotalk.corpus.arrays import opens_run
from infotalk.stats.lines import z_scores

FEWEST_BOUNDARIES = 10
# The prior SD, in log odds, of each kind of correction.
_LEVEL_SD = 3.0  # to the number of topics
_TRUST_SD = 0.2  # to the built-in log odds as a whole
_SIGN_SD = 0.3
_MOVE_SD = 0.7
_WORD_SD = 0.7
_FIRST_WORD_SD = 0.35
_MEANING_SD = 0.7
_MOST_OF_A_CLASS = 4000  # rows to learn from
_ROWS_AT_ONCE = 20_000


def _word_features(talk: Stream) -> sparse.csr_array:
    """An utterance's words, its first word, and the words of the utterance before."""
    rows, shape = np.arange(len(talk.n_words)), (len(talk.n_words), len(talk.forms))
    bags = sparse.csr_array((_WORD_SD / np.sqrt(talk.n_words)[talk.owners], (talk.owners, talk.words)), shape)
    firsts = sparse.csr_array((np.full(len(rows), _FIRST_WORD_SD), (rows, talk.words[talk.first_words])), shape)
    return sparse.hstack([bags, firsts, bags[rows - 1]], format="csr").astype(np.float32)


@dataclass(frozen=True)
class _Features:
    """What the regression sees of a corpus. Each feature is scaled by its prior SD, so that all weights have SD 1."""

    talk: Stream
    odds: np.ndarray
    signs: np.ndarray
    words: sparse.csr_array

    @classmethod
    def of(cls, talk: Stream, signs: pd.DataFrame) -> "_Features":
        odds, windows = log_odds(talk, signs), Windows(talk)
        length = z_scores(np.log(talk.n_words), talk.dialogue)
        shape = [length, windows.before(length), windows.mean(length, 0, 8), windows.mean(length, -10, -1)]
        edges = [windows.rows == windows.first + 1, windows.rows == windows.end - 1]
        columns = [
            np.full(len(odds), _LEVEL_SD),
            _TRUST_SD * (odds - odds[~talk.opens].mean()),
            _SIGN_SD * np.column_stack([signs - signs.mean(), *shape]),
            _MOVE_SD * np.column_stack([*moves(talk).values(), opens_run(talk.speaker), *edges]),
        ]
        return cls(talk=talk, odds=odds, signs=np.column_stack(columns).astype(np.float32), words=_word_features(talk))

    def dense(self, rows: np.ndarray) -> np.ndarray:
        """The features but for the words. Embeddings are large, so they are taken only for the rows in hand."""
        vectors, meaning = self.talk.vectors, self.talk.meaning
        if vectors is None:
            return self.signs[rows]
        return np.hstack([self.signs[rows], *(_MEANING_SD * vectors[meaning[side]] for side in (rows, rows - 1))])

    def corrected(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The log odds of these rows, with the corrections that `weights` make."""
        of_dense, of_words = np.split(weights, [-self.words.shape[1]])
        batches = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
        corrections = [self.dense(batch) @ of_dense + self.words[batch] @ of_words for batch in batches]
        return self.odds[rows] + np.concatenate(corrections)


def _sample(rows: np.ndarray, true: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced boundaries and other rows, each with the number of rows that it stands for."""
    samples, stands_for = [], []
    for members in (rows[true[rows]], rows[~true[rows]]):
        size = min(len(members), _MOST_OF_A_CLASS)
        samples.append(members[np.linspace(0, len(members) - 1, size).astype(int)])
        stands_for.append(np.full(size, len(members) / max(size, 1)))
    return np.concatenate(samples), np.concatenate(stands_for)


def _fit(features: _Features, rows: np.ndarray, true: np.ndarray) -> np.ndarray:
    """The most probable corrections, given the labels of these rows."""
    rows, counts = _sample(rows, true)
    used = np.unique(features.words[rows].indices)
    dense, words = features.dense(rows), features.words[rows][:, used]
    starts, built_in, width = true[rows], features.odds[rows], dense.shape[1]

    def cost(trial: np.ndarray) -> tuple[float, np.ndarray]:
        odds = built_in + dense @ trial[:width].astype(np.float32) + words @ trial[width:]
        errors = (counts * (expit(odds) - starts)).astype(np.float32)
        slope = np.concatenate([errors @ dense, words.T @ errors])
        return counts @ (np.logaddexp(0, odds) - starts * odds) + trial @ trial / 2, slope + trial

    best = minimize(cost, np.zeros(width + len(used)), jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x
    weights = np.zeros(width + features.words.shape[1], np.float32)
    weights[:width], weights[width + used] = best[:width], best[width:]
    return weights


@dataclass(frozen=True)
class Learned:
    """A segmenter for one corpus, in any order of its dialogues' utterances.

    `folds` gives each dialogue its row of `weights`, which were learned from the labels of the other folds.
    """

    folds: np.ndarray
    weights: list[np.ndarray]

    def probabilities(self, talk: Stream, signs: pd.DataFrame) -> np.ndarray:
        features, odds = _Features.of(talk, signs), np.zeros(len(signs))
        for fold, weights in enumerate(self.weights):
            rows = np.flatnonzero(self.folds[talk.dialogue] == fold)
            odds[rows] = features.corrected(rows, weights)
        return boundary_probabilities(talk, odds)

    def __call__(self, talk: Stream) -> np.ndarray:
        return self.probabilities(talk, evidence(talk))


def learn(talk: Stream, signs: pd.DataFrame, *, true: np.ndarray, known: np.ndarray, folds: np.ndarray) -> Learned:
    """Learn from the utterances that are `known`, among which `true` marks those that start a labelled topic.

    `folds` has a number from 0 for each dialogue. The dialogues without labels share a fold, and so learn from all.
    """
    features, weights = _Features.of(talk, signs), []
    for fold in range(folds.max() + 1):
        teaching = np.flatnonzero(known & (folds[talk.dialogue] != fold))
        weights.append(_fit(features, teaching, true))
    return Learned(folds, weights)
