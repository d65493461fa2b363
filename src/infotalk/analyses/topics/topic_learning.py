"""Learning where topics start from labelled dialogues.

A logistic regression corrects the built-in log odds, so a few labels move them a little and many labels move them far.
Besides the signs, it sees the words and the meaning of the utterances on each side of a boundary.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from infotalk.analyses.topics.cohesion import boundary_probabilities, evidence, log_odds
from infotalk.analyses.topics.stream import Stream

FEWEST_BOUNDARIES = 10
# The prior SD of each kind of correction, in log odds.
_LEVEL, _TRUST, _SIGNS, _WORDS, _MEANING = 3.0, 0.3, 0.2, 0.7, 0.7
_MOST_OF_A_CLASS = 4000  # rows to learn from
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class _Features:
    """What the regression sees of a corpus."""

    talk: Stream
    odds: np.ndarray
    signs: np.ndarray
    words: sparse.csr_array

    @classmethod
    def of(cls, talk: Stream, signs: pd.DataFrame) -> "_Features":
        odds, size = log_odds(talk, signs), len(talk.forms)
        scaled = [np.full(len(odds), _LEVEL), _TRUST * (odds - odds.mean()), _SIGNS * (signs - signs.mean())]
        shape, weights = (len(odds), size), 1 / np.sqrt(talk.n_words)[talk.owners]
        bags = sparse.csr_array((weights, (talk.owners, talk.words)), shape)
        firsts = sparse.csr_array(
            (np.full(len(odds), 0.5), (np.arange(len(odds)), talk.words[talk.first_words])), shape
        )
        words = _WORDS * sparse.hstack([bags, firsts, bags[np.arange(len(odds)) - 1]], format="csr")
        return cls(talk, odds, np.column_stack(scaled).astype(np.float32), words.astype(np.float32))

    def dense(self, rows: np.ndarray) -> np.ndarray:
        vectors, meaning = self.talk.vectors, self.talk.meaning
        sides = [] if vectors is None else [_MEANING * vectors[meaning[side]] for side in (rows, rows - 1)]
        return np.hstack([self.signs[rows], *sides])

    def corrected(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        of_dense, of_words = np.split(weights, [-self.words.shape[1]])
        parts = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
        return self.odds[rows] + np.concatenate(
            [self.dense(some) @ of_dense + self.words[some] @ of_words for some in parts]
        )


def _sample(rows: np.ndarray, true: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced boundaries and other rows, each with the number of rows that it stands for."""
    classes = [rows[true[rows]], rows[~true[rows]]]
    kept = [one[np.linspace(0, len(one) - 1, min(len(one), _MOST_OF_A_CLASS)).astype(int)] for one in classes]
    stands_for = [len(one) / max(len(some), 1) for one, some in zip(classes, kept, strict=True)]
    return np.concatenate(kept), np.repeat(stands_for, [len(some) for some in kept])


def _fit(features: _Features, rows: np.ndarray, true: np.ndarray) -> np.ndarray:
    """The most probable corrections."""
    width = features.dense(rows[:0]).shape[1]
    weights = np.zeros(width + features.words.shape[1], np.float32)
    rows, counts = _sample(rows, true)
    used = np.unique(features.words[rows].indices)
    dense, words, y, offset = features.dense(rows), features.words[rows][:, used], true[rows], features.odds[rows]

    def cost(trial: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + dense @ trial[:width].astype(np.float32) + words @ trial[width:]
        errors = (counts * (expit(odds) - y)).astype(np.float32)
        slope = np.concatenate([errors @ dense, words.T @ errors])
        return counts @ (np.logaddexp(0, odds) - y * odds) + trial @ trial / 2, slope + trial

    best = minimize(cost, np.zeros(width + len(used)), jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x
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


def learn(talk: Stream, signs: pd.DataFrame, true: np.ndarray, known: np.ndarray, folds: np.ndarray) -> Learned:
    """`true` marks the utterances that start a labelled topic, among those that are `known`.

    `folds` has a number from 0 for each dialogue. The dialogues without labels share a fold, and so learn from all.
    """
    features = _Features.of(talk, signs)
    others = (np.flatnonzero(known & (folds[talk.dialogue] != fold)) for fold in range(folds.max() + 1))
    return Learned(folds, [_fit(features, rows, true) for rows in others])
