"""Cross-fitting: each utterance is scored by a model that was trained without its dialogue."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import ranges
from infotalk.models.scorer import Scores

_PER_WORD = ("bits_alone", "bits_context", "bits_context_corrected")


def _places(codes: np.ndarray) -> np.ndarray:
    """Each row's number within its dialogue."""
    return np.arange(len(codes)) - np.searchsorted(codes, codes)


def assign_folds(dialogues: pd.Series, hashes: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Each utterance's fold, from 0; fewer folds are used if the corpus cannot fill them.

    Dialogues are dealt out by their `hashes`, so copies share a fold, and neither names nor order matter.
    A single dialogue is cut into consecutive blocks.
    """
    codes = pd.factorize(dialogues)[0]
    distinct, numbers = np.unique(hashes, return_inverse=True)
    folds = min(folds, len(codes))
    if len(distinct) > 1:
        return (rng.permutation(len(distinct)) % folds)[numbers][codes]
    sizes = np.bincount(codes)
    return _places(codes) * min(folds, sizes.min()) // sizes[codes]


def hold_out(dialogues: pd.Series, hashes: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Mark a share of the dialogues, or the end of a single one. None is marked if there is one utterance."""
    ranks = assign_folds(dialogues, hashes, len(dialogues), rng)
    held = max(1, round(share * (ranks.max() + 1)))
    return ranks >= max(1, ranks.max() + 1 - held)


@dataclass(frozen=True)
class CrossFitted:
    """The scores that the folds' models gave a corpus. They are kept, as the models may be too large to keep."""

    scores: Scores
    first_rows: pd.Series  # by dialogue
    word_offsets: np.ndarray
    identity: dict[str, Any]
    chunk_words: int = 1_000_000

    def score(self, utterances: pd.DataFrame) -> Scores:
        codes, names = pd.factorize(utterances["dialogue"])
        rows = self.first_rows.loc[names].to_numpy()[codes] + _places(codes)
        words = ranges(self.word_offsets[rows], self.word_offsets[rows + 1] - self.word_offsets[rows])
        return Scores(
            **{name: one[words if name in _PER_WORD else rows] for name, one in computed(self.scores).items()}
        )


def computed(scores: Scores) -> dict[str, np.ndarray]:
    return {name: values for name, values in vars(scores).items() if values is not None}


def gather_folds(
    utterances: pd.DataFrame, parts: Iterable[tuple[np.ndarray, np.ndarray, Scores]], identity: dict[str, Any]
) -> CrossFitted:
    """Join each fold's part: a mark on its own rows, a mark on those that its model read, and their scores."""
    counts, (codes, names) = utterances["n_words"].to_numpy(), pd.factorize(utterances["dialogue"])
    merged: dict[str, np.ndarray] = {}
    for own, read, scores in parts:
        own_words, own_read_words = np.repeat(own, counts), np.repeat(own[read], counts[read])
        for name, values in computed(scores).items():
            target, source = (own_words, own_read_words) if name in _PER_WORD else (own, own[read])
            merged.setdefault(name, np.zeros(len(target), values.dtype))[target] = values[source]
    first_rows = pd.Series(np.flatnonzero(_places(codes) == 0), names)
    return CrossFitted(Scores(**merged), first_rows, np.append(0, np.cumsum(counts)), identity)


def cross_fit(
    utterances: pd.DataFrame,
    folds: np.ndarray,
    score_fold: Callable[[int, pd.DataFrame], Scores],
    identity: dict[str, Any],
) -> CrossFitted:
    """Gather `score_fold(fold, rows)`, which trains without the fold and scores the rows, for each fold in turn.

    The rows are the fold's own and, where a dialogue is cut into blocks, those before them, as their context.
    """
    codes = pd.factorize(utterances["dialogue"])[0]

    def part(fold: int) -> tuple[np.ndarray, np.ndarray, Scores]:
        read = np.isin(codes, codes[folds == fold]) & (folds <= fold)
        return folds == fold, read, score_fold(fold, utterances[read])

    return gather_folds(utterances, map(part, range(folds.max() + 1)), identity)
