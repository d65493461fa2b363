"""Shared expressions (Dubuisson Duplessis, Clavel and Landragin 2017; their tool is dialign).

An expression is a run of words within an utterance that both speakers use, that has a letter in it,
and that at least once stands *free*: inside no longer such run. It is *established* once both have used it.
"""

from itertools import islice
from math import inf
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.alignment.items import Items, PairTokens, shared_ngrams, tokens_of
from infotalk.analyses.pairs.formulas import Talk, ratio

_SHORT = 24  # up to this many words, it is quickest to grow all runs at once, by a word in each round


class Wording(NamedTuple):
    """Utterances' words, and whether each code's word has a letter."""

    words: Items
    has_letter: np.ndarray

    @classmethod
    def of(cls, words: Items, forms: pd.Series) -> "Wording":
        return cls(words, forms.str.contains(r"\pL").to_numpy(bool))


def _longest_runs(tokens: PairTokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of the longest shared run that starts at each word: where it ends, which it is, and if it is established."""
    place = np.arange(len(tokens.code))
    end = place.copy()
    identity = np.zeros_like(place)
    established = np.zeros(len(place), bool)
    n_known = 0
    for n, shared in enumerate(islice(shared_ngrams(tokens), _SHORT), 1):
        end[shared.starts] = shared.starts + n
        identity[shared.starts] = n_known + shared.grams
        established[shared.starts] = shared.heard_before(tokens.slot)
        n_known += len(shared.counts)
    is_long = end - place == _SHORT
    if not is_long.any():
        return end, identity, established
    in_long_unit = np.flatnonzero(np.isin(tokens.unit, tokens.unit[is_long]))
    versions = tokens.stream[in_long_unit] % tokens.versions
    for version in np.unique(versions):
        rows = in_long_unit[versions == version]
        lengths, runs, heard = (column[is_long[rows]] for column in _longest_shared(tokens, rows))
        starts = rows[is_long[rows]]
        end[starts] = starts + lengths
        identity[starts] = n_known + runs
        established[starts] = heard
        n_known += runs.max() + 1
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


def _suffix_automaton(symbols: list[int]) -> tuple[list[int], list[int], list[int]]:
    """Blumer et al. (1985): each state's greatest length and its suffix link, and the state after each symbol."""
    lengths, links, reached = [0], [-1], [0]
    moves: list[dict[int, int]] = [{}]

    def add_state(length: int, link: int, onward: dict[int, int]) -> int:
        lengths.append(length)
        links.append(link)
        moves.append(onward)
        return len(lengths) - 1

    for symbol in symbols:
        state = reached[-1]
        new = add_state(lengths[state] + 1, 0, {})
        reached.append(new)
        while state >= 0 and symbol not in moves[state]:
            moves[state][symbol] = new
            state = links[state]
        if state < 0:
            continue
        links[new] = known = moves[state][symbol]
        if lengths[known] > lengths[state] + 1:
            links[known] = links[new] = split = add_state(lengths[state] + 1, links[known], dict(moves[known]))
            while state >= 0 and moves[state].get(symbol) == known:
                moves[state][symbol] = split
                state = links[state]
    return lengths, links, reached[1:]


def _longest_shared(tokens: PairTokens, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The longest shared run from each of one version's `rows`, in time linear in the words, however they repeat.

    Returns its length, a number that equal runs share, and whether the other speaker has said it in an earlier slot.
    """
    sides = (tokens.stream[rows] >= tokens.versions).astype(int)
    slots = tokens.slot[rows]
    # Read backwards, a state's runs all start at the same words. A mark of its own closes each unit.
    ends = np.flatnonzero(np.diff(tokens.unit[rows])) + 1
    text = np.insert(tokens.code[rows], ends, -ends)
    lengths, links, reached = _suffix_automaton(text[::-1].tolist())
    states = np.array(reached[::-1])[text >= 0]
    first_slots = np.full((len(lengths), 2), inf)
    first_slots[states, sides] = slots
    first_a, first_b = first_slots.T.tolist()
    by_length = np.argsort(lengths)[1:].tolist()
    for state in reversed(by_length):
        shorter = links[state]
        first_a[shorter] = min(first_a[shorter], first_a[state])
        first_b[shorter] = min(first_b[shorter], first_b[state])
    shared = list(range(len(lengths)))
    for state in by_length:
        if inf in (first_a[state], first_b[state]):
            shared[state] = shared[links[state]]
    runs = np.array(shared)[states]
    return np.array(lengths)[runs], runs, np.array([first_b, first_a])[sides, runs] < slots
