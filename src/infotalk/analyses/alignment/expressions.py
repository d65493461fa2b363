"""Shared expressions (Dubuisson Duplessis, Clavel and Landragin 2017; their tool is dialign).

An expression is a run of words within an utterance that both speakers use, that has a letter in it,
and that at least once stands *free*: inside no longer such run. It is *established* once both have used it.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.alignment.items import Items, Tokens, shared_ngrams, tokens_of
from infotalk.analyses.alignment.long_runs import longest_shared
from infotalk.analyses.pairs.formulas import Talk, ratio

_SHORT = 24  # words: runs grow a word a round, for all at once, until they are this long


class Wording(NamedTuple):
    """Utterances' words, and whether each code's word has a letter."""

    words: Items
    has_letter: np.ndarray

    @classmethod
    def of(cls, words: Items, forms: pd.Series) -> "Wording":
        return cls(words, forms.str.contains(r"\pL").to_numpy(bool))


def _longest_runs(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of the longest shared run that starts at each word: where it ends, which it is, and if it is established."""
    place = np.arange(len(tokens.code))
    end, identity, established, known = place.copy(), np.zeros_like(place), np.zeros(len(place), bool), 0
    for n, shared in enumerate(islice(shared_ngrams(tokens), _SHORT), 1):
        end[shared.starts], identity[shared.starts] = shared.starts + n, known + shared.grams
        established[shared.starts] = shared.heard_before(tokens.slot)
        known += len(shared.counts)
    is_long = end - place == _SHORT
    if not is_long.any():
        return end, identity, established
    in_long_unit = np.flatnonzero(np.isin(tokens.unit, tokens.unit[is_long]))
    versions, sides = tokens.stream[in_long_unit] % tokens.versions, tokens.from_b.astype(int)
    for version in np.unique(versions):
        rows = in_long_unit[versions == version]
        found = longest_shared(tokens.code[rows], tokens.unit[rows], sides[rows], tokens.slot[rows])
        (lengths, runs, heard), starts = (one[is_long[rows]] for one in found), rows[is_long[rows]]
        end[starts], identity[starts], established[starts] = starts + lengths, known + runs, heard
        known += runs.max() + 1
    return end, identity, established


def shared_expressions(wording: Wording, talk: Talk) -> dict[str, np.ndarray]:
    """Expressions per word (variety), and the share of words in free, established ones (repetition, reuse)."""
    tokens = tokens_of(wording.words, talk)
    place = np.arange(len(tokens.code))
    end, identity, established = _longest_runs(tokens)
    letters = np.append(0, np.cumsum(wording.has_letter[tokens.code]))
    free = (np.diff(end, prepend=0) > 0) & (letters[end] > letters[:-1])
    covered = tokens.totals(np.maximum.accumulate(np.where(free & established, end, 0)) > place)
    streams = tokens.stream[free][np.unique(identity[free], return_index=True)[1]]
    words = tokens.totals()
    return {
        "expression_variety": np.bincount(streams % tokens.versions, minlength=tokens.versions) / words.sum(axis=0),
        "expression_repetition": covered.sum(axis=0) / words.sum(axis=0),
        "expression_reuse_ab": ratio(covered[0], words[0]),
        "expression_reuse_ba": ratio(covered[1], words[1]),
    }
