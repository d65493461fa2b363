"""Counts of words, word pairs and runs of letters, for models that predict from what is said."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise, repeat

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from infotalk.corpus.words import split_words, word_forms

KINDS = ("words", "pairs", "letters")
_LETTERS = 4


def forms_of(texts: pd.Series) -> list[list[str]]:
    """Each text's words, as they are counted."""
    words, counts = split_words(texts)
    encoded = word_forms(words).dictionary_encode()
    forms = map(encoded.dictionary.to_pylist().__getitem__, encoded.indices.to_numpy().tolist())
    return [list(islice(forms, count)) for count in counts.tolist()]


@lru_cache(maxsize=2**14)
def _runs(form: str) -> tuple[str, ...]:
    """A word's runs of letters, with its edges as spaces. They join a word's inflections and misspellings."""
    return tuple(f" {form} "[start : start + _LETTERS] for start in range(max(len(form) + 3 - _LETTERS, 1)))


def terms_of(forms: Sequence[str], kind: str) -> Iterable[str]:
    """An utterance's terms of one kind.

    Its start and end count as words in pairs, so "right" as a reply differs from "right" as a direction.
    """
    if kind == "pairs":
        return map(" ".join, pairwise(["", *forms, ""])) if forms else ()
    return chain.from_iterable(map(_runs, forms)) if kind == "letters" else forms


class Vocabulary:
    """The terms of each kind. Counts have a column for each, and a last one for all terms that are not among them."""

    def __init__(self, terms: Mapping[str, Iterable[str]]) -> None:
        self.columns = {kind: {term: k for k, term in enumerate(dict.fromkeys(terms[kind]))} for kind in KINDS}

    @classmethod
    def of(cls, utterances: Sequence[Sequence[str]]) -> "Vocabulary":
        words = list(dict.fromkeys(chain.from_iterable(utterances)))
        pairs = chain.from_iterable(terms_of(forms, "pairs") for forms in utterances)
        return cls({"words": words, "pairs": pairs, "letters": terms_of(words, "letters")})

    def width(self, kind: str) -> int:
        return len(self.columns[kind]) + 1

    def encode(self, forms: Sequence[str], kind: str) -> Iterator[int]:
        """The column of each of an utterance's terms."""
        columns = self.columns[kind]
        return map(columns.get, terms_of(forms, kind), repeat(len(columns)))

    def count(self, utterances: Sequence[Sequence[str]], rows: np.ndarray, n_rows: int, kind: str) -> csr_array:
        """How often each term occurs in the utterances of each row."""
        columns, ends = array("i"), [0]
        for forms in utterances:
            columns.extend(self.encode(forms, kind))
            ends.append(len(columns))
        places = np.repeat(rows.astype(np.int32), np.diff(ends)), np.asarray(columns)
        return csr_array((np.ones(len(columns), np.float32), places), shape=(n_rows, self.width(kind)))
