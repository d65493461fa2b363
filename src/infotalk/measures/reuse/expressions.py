"""Shared expressions (Dubuisson Duplessis, Clavel and Landragin 2017; their tool is dialign).

An expression is a run of words within an utterance that both speakers use, that has a letter in it,
and that at least once stands *free*: inside no longer such run. It is *established* once both have used it.
"""

from typing import NamedTuple

import numpy as np

from infotalk.measures.pairs import Talk, ratio
from infotalk.measures.reuse.items import Items, shared_ngrams, tokens_of


class Wording(NamedTuple):
    """Utterances' words, and whether each code's word has a letter."""

    words: Items
    has_letter: np.ndarray


def shared_expressions(wording: Wording, talk: Talk) -> dict[str, np.ndarray]:
    """Expressions per word (variety), and the share of words in free, established ones (repetition, reuse)."""
    tokens = tokens_of(wording.words, talk)
    place = np.arange(len(tokens.code))
    # Of the longest shared run that starts at each word: where it ends, which it is, and if it is established.
    end, identity, established, known = place.copy(), np.zeros_like(place), np.zeros(len(place), bool), 0
    for n, shared in enumerate(shared_ngrams(tokens), 1):
        end[shared.starts], identity[shared.starts] = shared.starts + n, known + shared.grams
        established[shared.starts] = shared.heard_before(tokens.slot)
        known += len(shared.counts)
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
