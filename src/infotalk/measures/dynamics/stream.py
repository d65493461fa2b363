"""What a topic segmenter may see of a corpus: words, speakers and timing, but no information values."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from infotalk.corpus.arrays import firsts_of, opens_run, ranges
from infotalk.corpus.words import split_words, word_forms

_PART_WORDS = 100_000  # so that working arrays stay small, however large the corpus


@dataclass(frozen=True)
class Stream:
    """Utterances that have words, as arrays of codes. Each dialogue's rows are together and in order."""

    dialogue: np.ndarray
    speaker: np.ndarray
    pause: np.ndarray  # seconds since anyone last spoke; NaN where unknown
    n_words: np.ndarray
    words: np.ndarray  # all utterances' word forms, in order

    @property
    def first_words(self) -> np.ndarray:
        """Where each utterance starts in `words`."""
        return firsts_of(self.n_words)

    @property
    def opens(self) -> np.ndarray:
        """Whether each utterance is the first of its dialogue."""
        return opens_run(self.dialogue)

    def take(self, rows: np.ndarray) -> "Stream":
        """These utterances in this order, each with its words and the pause before it."""
        words = self.words[ranges(self.first_words[rows], self.n_words[rows])]
        return Stream(self.dialogue[rows], self.speaker[rows], self.pause[rows], self.n_words[rows], words)

    def parts(self) -> Iterator["Stream"]:
        """The talk in runs of whole dialogues, each with its dialogues numbered from 0."""
        edges, firsts = np.append(self.first_words, len(self.words)), np.flatnonzero(self.opens)
        for start, end in pairwise([*firsts[opens_run(edges[firsts] // _PART_WORDS)], len(self.dialogue)]):
            rows, words = slice(start, end), self.words[edges[start] : edges[end]]
            dialogue = self.dialogue[rows] - self.dialogue[start]
            yield Stream(dialogue, self.speaker[rows], self.pause[rows], self.n_words[rows], words)


def _pauses(utterances: pd.DataFrame, dialogues: np.ndarray) -> np.ndarray:
    if not {"start", "end"} <= set(utterances):
        return np.full(len(utterances), np.nan)
    latest = utterances["end"].groupby(dialogues).cummax().groupby(dialogues).shift()
    return (utterances["start"] - latest).to_numpy(float, na_value=np.nan)


def encode_stream(utterances: pd.DataFrame) -> tuple[Stream, np.ndarray]:
    """The talk in an utterance table, and which of the table's rows it holds."""
    words, counts = split_words(utterances["text"])
    dialogues = pd.factorize(utterances["dialogue"])[0]
    written = words.dictionary_encode()
    forms = word_forms(written.dictionary).dictionary_encode().indices
    spoken = np.flatnonzero(counts)
    talk = Stream(
        dialogue=pd.factorize(dialogues[spoken])[0],
        speaker=pd.factorize(utterances["speaker"])[0][spoken],
        pause=_pauses(utterances, dialogues)[spoken],
        n_words=counts[spoken],
        words=pc.take(forms, written.indices).to_numpy(),
    )
    return talk, spoken
