"""What a topic segmenter may see of a corpus: words, speakers, timing and meaning, but no information values."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infotalk.corpus.arrays import firsts_of, opens_run, ranges
from infotalk.corpus.words import split_words, word_forms

_PART_WORDS = 100_000  # so that working arrays stay small, however large the corpus
_QUESTION_MARK = "[?？؟\u037e]"  # Latin, full-width, Arabic, Greek


@dataclass(frozen=True)
class Stream:
    """Utterances that have words, as arrays of codes. Each dialogue's rows are together and in order."""

    dialogue: np.ndarray
    speaker: np.ndarray
    pause: np.ndarray  # seconds since anyone last spoke; NaN where unknown
    asks: np.ndarray  # whether it is a question; `encode_stream` goes by question marks alone
    meaning: np.ndarray  # its row in `vectors`
    n_words: np.ndarray
    words: np.ndarray  # all utterances' word forms, in order
    forms: pa.Array = field(repr=False)  # the text of each code in `words`
    vectors: np.ndarray | None = None  # a sentence embedding for each distinct text, if an encoder gave them

    @property
    def first_words(self) -> np.ndarray:
        """Where each utterance starts in `words`."""
        return firsts_of(self.n_words)

    @property
    def owners(self) -> np.ndarray:
        """The utterance of each of `words`."""
        return np.repeat(np.arange(len(self.n_words)), self.n_words)

    @property
    def opens(self) -> np.ndarray:
        """Whether each utterance is the first of its dialogue."""
        return opens_run(self.dialogue)

    def _with(self, rows: np.ndarray | slice, words: np.ndarray) -> "Stream":
        by_row = ("dialogue", "speaker", "pause", "asks", "meaning", "n_words")
        return replace(self, words=words, **{name: getattr(self, name)[rows] for name in by_row})

    def take(self, rows: np.ndarray) -> "Stream":
        """These utterances in this order, each with its words and the pause before it."""
        return self._with(rows, self.words[ranges(self.first_words[rows], self.n_words[rows])])

    def parts(self) -> Iterator["Stream"]:
        """The talk in runs of whole dialogues, each with its dialogues numbered from 0."""
        edges, firsts = np.append(self.first_words, len(self.words)), np.flatnonzero(self.opens)
        part_starts = firsts[opens_run(edges[firsts] // _PART_WORDS)]
        for start, end in pairwise([*part_starts, len(self.dialogue)]):
            part = self._with(slice(start, end), self.words[edges[start] : edges[end]])
            yield replace(part, dialogue=part.dialogue - part.dialogue[0])


def _pauses(utterances: pd.DataFrame, dialogues: np.ndarray) -> np.ndarray:
    """The seconds from the latest end of any earlier utterance to each one's start."""
    if not {"start", "end"} <= set(utterances):
        return np.full(len(utterances), np.nan)
    latest = utterances["end"].groupby(dialogues).cummax().groupby(dialogues).shift()
    return (utterances["start"] - latest).to_numpy(float, na_value=np.nan)


def encode_stream(utterances: pd.DataFrame) -> tuple[Stream, np.ndarray]:
    """The talk in an utterance table, and which of the table's rows it holds."""
    words, counts = split_words(utterances["text"])
    dialogues = pd.factorize(utterances["dialogue"])[0]
    written = words.dictionary_encode()
    forms = word_forms(written.dictionary).dictionary_encode()
    spoken = np.flatnonzero(counts)
    talk = Stream(
        dialogue=pd.factorize(dialogues[spoken])[0],
        speaker=pd.factorize(utterances["speaker"])[0][spoken],
        pause=_pauses(utterances, dialogues)[spoken],
        asks=utterances["text"].str.contains(_QUESTION_MARK, na=False).to_numpy(bool)[spoken],
        meaning=np.zeros(len(spoken), int),
        n_words=counts[spoken],
        words=pc.take(forms.indices, written.indices).to_numpy(),
        forms=forms.dictionary,
    )
    return talk, spoken
