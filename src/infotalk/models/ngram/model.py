"""A back-off n-gram model as sorted arrays."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infotalk.models.vocabulary import ngram_forms, written_words

SPECIAL = pa.array(["<unk>", "<s>", "</s>"], pa.large_string())
UNKNOWN, START, END = range(3)
NEVER = -99.0  # the ARPA format's log10 of 0
BITS_PER_LOG10 = -np.log2(10)
_NONE, _SEVERAL = -1, -2
_BLOCK = 32_000  # words at a time, so that the arrays stay in the processor's cache


@dataclass(frozen=True)
class Level:
    """The n-grams of one length, with log10 probabilities and log10 back-off weights.

    An n-gram's key is (the row of its first n − 1 words in the level below) × (vocabulary size) + its last
    word. Keys ascend. A word's key, and so its row, is its number in the vocabulary.
    """

    keys: np.ndarray
    probabilities: np.ndarray
    backoffs: np.ndarray

    @cached_property
    def _tables(self) -> list[np.ndarray]:
        """Hash tables of rows. Keys that share a slot mark it `_SEVERAL`, and go into the next table."""
        tables: list[np.ndarray] = []
        rows = np.arange(len(self.keys))
        while len(rows):
            table = np.full(max(4 << len(rows).bit_length(), 1 << 16), _NONE, np.int32)
            slots = _slots(self.keys[rows], len(table), len(tables))
            table[slots] = rows
            table[slots[table[slots] != rows]] = _SEVERAL
            tables.append(table)
            rows = rows[table[slots] == _SEVERAL]
        return tables

    def find(self, wanted: np.ndarray) -> np.ndarray:
        """The row of each wanted key, or −1."""
        first, *others = self._tables
        rows = first.take(_slots(wanted, len(first), 0)).astype(np.int64)
        pending = np.flatnonzero(rows == _SEVERAL)
        for depth, table in enumerate(others, 1):
            rows[pending] = found = table.take(_slots(wanted[pending], len(table), depth))
            pending = pending[found == _SEVERAL]
        return np.where(self.keys.take(rows, mode="clip") == wanted, rows, _NONE)


def _slots(keys: np.ndarray, size: int, depth: int) -> np.ndarray:
    """Multiply-shift hashing into `size` slots, a power of 2, with another odd multiplier at each depth."""
    slots = keys.view(np.uint64) * np.uint64(pow(0x9E3779B97F4A7C15, depth + 1, 2**64))
    slots >>= np.uint64(65 - size.bit_length())
    return slots.view(np.int64)


def framed(ids: np.ndarray, counts: np.ndarray, *, ends: bool) -> np.ndarray:
    """Utterances' words in one stream, each utterance after `<s>` and, with `ends`, before `</s>`."""
    lengths = counts + 1 + ends
    stops = np.cumsum(lengths)
    stream = np.zeros(lengths.sum(), np.int32)
    stream[stops - lengths] = START
    if ends:
        stream[stops - 1] = END
    stream[stream == 0] = ids
    return stream


@dataclass(frozen=True)
class Ngram:
    """A vocabulary that opens with `SPECIAL`, and a level for each length from 1 up, none of them empty."""

    vocabulary: pa.Array
    levels: tuple[Level, ...]

    def log10(self, stream: np.ndarray, first: np.ndarray) -> np.ndarray:
        """log10 p of each word after those before it, back to the last that is marked `first`."""
        result = np.empty(len(stream))
        for start in range(0, len(stream), _BLOCK):
            block = slice(max(start - len(self.levels), 0), start + _BLOCK)
            result[start : block.stop] = self._back_off(stream[block], first[block])[start - block.start :]
        return result

    def _back_off(self, stream: np.ndarray, first: np.ndarray) -> np.ndarray:
        """p(w | h) is the listed value if h w is listed, else backoff(h) × p(w | h without its first word)."""
        rows = stream.astype(np.int64)  # of the n-gram of the length so far that ends at each place
        result, starts = self.levels[0].probabilities.take(rows).astype(float), np.flatnonzero(first)
        for below, level in pairwise(self.levels):
            histories = np.roll(rows, 1)
            histories[starts] = _NONE
            result += below.backoffs.take(histories) * (histories >= 0)
            rows = level.find(histories * len(self.vocabulary) + stream)
            result = np.where(rows >= 0, level.probabilities.take(rows), result)
        return result

    def keys(self, grams: np.ndarray) -> np.ndarray:
        """The keys of n-grams given as rows of words; negative where the model does not list the history."""
        keys = grams[:, 0].astype(np.int64)
        for level, words in zip(self.levels, grams.T[1:], strict=False):
            keys = level.find(keys) * len(self.vocabulary) + words
        return keys

    def grams(self, length: int) -> np.ndarray:
        """The words of every n-gram of one length, a row each."""
        rows, columns = np.arange(len(self.levels[length - 1].keys)), []
        for level in reversed(self.levels[:length]):
            rows, words = np.divmod(level.keys[rows], len(self.vocabulary))
            columns.append(words)
        return np.column_stack(columns[::-1])

    @cached_property
    def is_upper_case(self) -> bool:
        words = self.vocabulary[len(SPECIAL) :]
        return 2 * pc.utf8_is_upper(words).true_count > len(words)

    def encode(self, texts: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Each word's number, and the number of words in each text."""
        numbers, counts = self.encode_openly(texts)
        return np.where(numbers < len(self.vocabulary), numbers, UNKNOWN), counts

    def encode_openly(self, texts: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """The same, but each form that the model lacks has a number of its own, beyond the vocabulary's.

        A word is looked up as written, as other toolkits' models may list it so, and then by its form.
        """
        written, places, counts = written_words(texts)
        forms = pc.utf8_upper(ngram_forms(written)) if self.is_upper_case else ngram_forms(written)
        both = pc.index_in(pa.concat_arrays([written, forms]), self.vocabulary[len(SPECIAL) :])
        listed = pc.add(pc.coalesce(both[: len(written)], both[len(written) :]), len(SPECIAL))
        numbers = pc.coalesce(listed, pc.add(forms.dictionary_encode().indices, len(self.vocabulary)))
        return numbers.to_numpy().take(places), counts
