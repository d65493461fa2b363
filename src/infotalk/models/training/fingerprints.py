"""Hashes by which a model knows the dialogues that it was trained on, whatever their names."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infotalk.models.vocabulary import WordIds

_RUN, _ONE_IN, _ENOUGH_RUNS = 8, 16, 3
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def _hashes(items: list[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(hashlib.blake2b(item, digest_size=8).digest() for item in items), "<u8")


def _word_hashes(words: WordIds) -> np.ndarray:
    return _hashes([form.encode() for form in words.forms.to_pylist()])[words.ids]


def dialogue_hashes(utterances: pd.DataFrame, words: WordIds) -> np.ndarray:
    """A hash of each dialogue's word forms, in order. Names, speakers and punctuation play no part."""
    starts = np.flatnonzero(np.diff(pd.factorize(utterances["dialogue"])[0])) + 1
    return _hashes([part.tobytes() for part in np.split(_word_hashes(words), np.cumsum(words.counts)[starts - 1])])


def _sampled_runs(utterances: pd.DataFrame, words: WordIds) -> tuple[np.ndarray, np.ndarray]:
    """Hashes of runs of one speaker's words, and the dialogue of each. The hash decides which are sampled."""
    voices = utterances.groupby(["dialogue", "speaker"], sort=False, dropna=False).ngroup().to_numpy(np.int32)
    dialogues = np.zeros(voices.max() + 1, int)
    dialogues[voices] = pd.factorize(utterances["dialogue"])[0]
    voices = np.repeat(voices, words.counts)
    order = np.argsort(voices, kind="stable")
    voices, hashes = voices[order], _word_hashes(words)[order]
    runs = np.zeros(max(len(hashes) - _RUN + 1, 0), np.uint64)
    for offset in range(_RUN):
        runs += hashes[offset : offset + len(runs)]
        runs *= _MULTIPLIER
    sampled = np.flatnonzero((runs < 2**64 // _ONE_IN) & (voices[: len(runs)] == voices[_RUN - 1 :]))
    return runs[sampled], dialogues[voices[sampled]]


@dataclass(frozen=True)
class Seen:
    """The hashes of a model's training dialogues, and of a sample of their runs of words."""

    dialogues: np.ndarray
    runs: np.ndarray

    def __or__(self, other: "Seen") -> "Seen":
        return Seen(np.union1d(self.dialogues, other.dialogues), np.union1d(self.runs, other.runs))


def fingerprint(utterances: pd.DataFrame, words: WordIds) -> Seen:
    """What a model that is trained on these utterances remembers of them."""
    return Seen(np.unique(dialogue_hashes(utterances, words)), np.unique(_sampled_runs(utterances, words)[0]))


def recognise(seen: Seen, utterances: pd.DataFrame, words: WordIds) -> np.ndarray:
    """Whether each dialogue was seen: all of its words, or most of its sampled runs.

    The runs give away an excerpt, a corrected transcript, or the same talk cut into other units.
    """
    whole = np.isin(dialogue_hashes(utterances, words), seen.dialogues)
    runs, dialogues = _sampled_runs(utterances, words)
    distinct = pd.DataFrame({"run": runs, "dialogue": dialogues}).drop_duplicates()
    matches = np.bincount(distinct["dialogue"], distinct["run"].isin(seen.runs), len(whole))
    return whole | ((matches >= _ENOUGH_RUNS) & (2 * matches > np.bincount(distinct["dialogue"], None, len(whole))))
