"""What a source says about its words (times, language, part of speech), matched to the words of the text."""

from collections.abc import Iterator
from difflib import SequenceMatcher

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from infotalk.corpus.arrays import firsts_of, ranges
from infotalk.corpus.words import split_words, word_forms, word_pieces
from infotalk.store.tables import Pieces

_WHERE_KNOWN = ("start", "end", "language", "pos")
_LONGEST_MATCHED = 2000  # words; matching texts that differ takes time that grows faster than their length


def _pairs(ours: list[str], theirs: list[str]) -> Iterator[tuple[int, int]]:
    for _, start, end, other_start, other_end in SequenceMatcher(None, ours, theirs).get_opcodes():
        if end - start == other_end - other_start:  # the same words, or as many spelt in another way
            yield from zip(range(start, end), range(other_start, other_end), strict=True)


def match_words(texts: pd.Series, given: pd.DataFrame) -> pd.DataFrame:
    """A row for each word of the texts, with the columns of the given word that it is, or empty if none is.

    `given["row"]` refers to the texts' index. A given word may hold several words, or none.
    """
    rows = texts.index.get_indexer(given["row"])
    order = np.argsort(rows, kind="stable")[np.count_nonzero(rows < 0) :]
    theirs, held = split_words(given["word"].iloc[order])
    source = np.repeat(order, held)
    ours, counts = split_words(texts)
    their_counts = np.bincount(rows[source], minlength=len(texts))
    starts, their_starts = firsts_of(counts), firsts_of(their_counts)
    ours, theirs = word_forms(ours), word_forms(theirs)

    found = np.full(len(ours), -1)
    even = counts == their_counts
    here, there = ranges(starts[even], counts[even]), ranges(their_starts[even], counts[even])
    same = pc.equal(ours.take(here), theirs.take(there)).to_numpy(zero_copy_only=False)
    found[here[same]] = source[there[same]]
    for row in np.unique(np.repeat(np.arange(len(texts)), counts)[found < 0]):
        if their_counts[row] and max(counts[row], their_counts[row]) <= _LONGEST_MATCHED:
            at, their_at = starts[row], their_starts[row]
            found[at : at + counts[row]] = -1
            lists = ours.slice(at, counts[row]).to_pylist(), theirs.slice(their_at, their_counts[row]).to_pylist()
            for our_word, their_word in _pairs(*lists):
                found[at + our_word] = source[their_at + their_word]
    details = given.drop(columns=["row", "word"]).reset_index(drop=True).reindex(found).reset_index(drop=True)
    return details.drop(columns=[name for name in _WHERE_KNOWN if name in details and details[name].isna().all()])


def detailed_pieces(utterances: pd.DataFrame, details: pd.DataFrame | None) -> Pieces:
    """The `words` table, with the matched columns if there are any."""

    def pieces() -> Iterator[pd.DataFrame]:
        at = 0
        for piece in word_pieces(utterances)():
            yield piece if details is None else piece.join(details.iloc[at : at + len(piece)].reset_index(drop=True))
            at += len(piece)

    return pieces
