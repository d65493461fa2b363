"""Which typed word is which recognised word.

This is a global alignment of two sequences (Needleman and Wunsch 1970) in which a gap costs so much a word, but
never more than a flat price. So talk that was not typed, and lines that were not said, are jumped over whatever
their length. Scores are integers, so that the way back can be found by comparing them.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_SAME, _DIFFERENT, _SKIPPED = 100, -30, -40  # for two words side by side, and for a word with no partner
# Each end of a jump. One between lines costs as much as a word gains, so a lone "okay" amid untyped talk is no match.
_JUMP_BETWEEN_LINES, _JUMP_WITHIN_LINE = -50, -150
_ALIKE = 0.5  # the share of letter pairs that two spellings of one word have in common
_BLOCK = 256  # rows of scores that are held at once
_NEVER = -(2**30)


class Matches(NamedTuple):
    """The places of the typed words and of the recognised words that are the same, both ascending."""

    typed: np.ndarray
    heard: np.ndarray


def spelling(word: str) -> str:
    """A word's letters and digits, without case or accents."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", word.casefold()) if letter.isalnum())


def spelled_parts(word: str) -> list[str]:
    """A word's spelling with each digit apart, since one text may have "3 1 8" where the other has "318"."""
    return re.findall(r"\d|\D+", spelling(word)) or [""]


def _letter_pairs(word: str) -> set[str]:
    padded = f" {word} "
    return {padded[at : at + 2] for at in range(len(padded) - 1)}


class _Likeness:
    """The score of a typed word beside each recognised word, by Dice's coefficient of their letter pairs."""

    def __init__(self, heard: Sequence[str]) -> None:
        vocabulary, self._codes = np.unique(np.array(heard, object), return_inverse=True)
        pairs = [_letter_pairs(word) for word in vocabulary]
        self._sizes = np.array([len(own) for own in pairs])
        holders: dict[str, list[int]] = {}
        for code, own in enumerate(pairs):
            for pair in own:
                holders.setdefault(pair, []).append(code)
        self._holders = {pair: np.array(codes) for pair, codes in holders.items()}

    def scores(self, word: str) -> np.ndarray:
        pairs, shared = _letter_pairs(word), np.zeros(len(self._sizes))
        for pair in pairs & self._holders.keys():
            shared[self._holders[pair]] += 1
        dice = 2 * shared / (self._sizes + len(pairs))
        return np.where(dice >= _ALIKE, _SAME * dice, _DIFFERENT * (1 - dice)).astype(np.int32)[self._codes]


class _Row(NamedTuple):
    """For some typed words, by the number of recognised words: the best score, and the best while in a jump."""

    best: np.ndarray
    jumping: np.ndarray


class _Table:
    """The scores of all beginnings of the two texts, a row at a time. Row i has used i typed words."""

    def __init__(self, typed: Sequence[str], lines: np.ndarray, heard: Sequence[str], reach: np.ndarray | None) -> None:
        self._typed, self._likeness, self._reach = typed, _Likeness(heard), reach
        self.jump = np.where(np.diff(lines, prepend=-1, append=-1) != 0, _JUMP_BETWEEN_LINES, _JUMP_WITHIN_LINE)
        self.skips = np.arange(len(heard) + 1, dtype=np.int32) * _SKIPPED

    def pair_scores(self, word: int) -> np.ndarray:
        scores = self._likeness.scores(self._typed[word])
        if self._reach is not None:
            first, last = self._reach[word]
            scores[:first] = scores[last:] = _DIFFERENT
        return scores

    def first_row(self) -> _Row:
        return _Row(np.maximum(self.skips, 2 * _JUMP_BETWEEN_LINES), np.full_like(self.skips, _NEVER))

    def next_row(self, above: _Row, word: int) -> _Row:
        jump = int(self.jump[word + 1])
        jumping = np.maximum(above.jumping, above.best + int(self.jump[word]))
        best = np.maximum(above.best + _SKIPPED, jumping + jump)
        np.maximum(best[1:], above.best[:-1] + self.pair_scores(word), out=best[1:])
        by_skipping = np.maximum.accumulate(best - self.skips) + self.skips
        return _Row(np.maximum(by_skipping, np.maximum.accumulate(best) + 2 * jump), jumping)

    def rows(self, first: _Row, words: range) -> list[_Row]:
        rows = [first]
        for word in words:
            rows.append(self.next_row(rows[-1], word))
        return rows


def match(typed: Sequence[str], lines: np.ndarray, heard: Sequence[str], reach: np.ndarray | None = None) -> Matches:
    """Match two lists of spellings. `lines` numbers each typed word's line.

    `reach` has, for each typed word, the first recognised word that it may be, and the one after the last.
    Only every 256th row is kept, and the others are worked out again on the way back, so hours take little memory.
    """
    if not len(typed) or not len(heard):
        return Matches(np.empty(0, int), np.empty(0, int))
    table = _Table(typed, lines, heard, reach)
    blocks = [range(first, min(first + _BLOCK, len(typed))) for first in range(0, len(typed), _BLOCK)]
    first_rows = [table.first_row()]
    for words in blocks[:-1]:
        first_rows.append(table.rows(first_rows[-1], words)[-1])

    pairs, column, is_jumping = [], len(heard), False
    for words, first_row in zip(reversed(blocks), reversed(first_rows), strict=True):
        rows = table.rows(first_row, words)
        for word in reversed(words):
            row, above = rows[word - words.start + 1], rows[word - words.start]
            jump, scores = table.jump[word + 1], table.pair_scores(word)
            while not is_jumping:
                score = row.best[column]
                if column and score == above.best[column - 1] + scores[column - 1]:
                    column -= 1
                    if scores[column] > 0:
                        pairs.append((word, column))
                    break
                if score == above.best[column] + _SKIPPED:
                    break
                if score == row.jumping[column] + jump:
                    is_jumping = True
                elif score == row.best[column - 1] + _SKIPPED:
                    column -= 1
                else:
                    column = int(np.flatnonzero(row.best[:column] + 2 * jump == score)[-1])
            if is_jumping:
                is_jumping = row.jumping[column] != above.best[column] + table.jump[word]
    return Matches(*np.array(pairs[::-1], int).reshape(-1, 2).T)


def in_phrases(matches: Matches, *, of_characters: bool = False) -> np.ndarray:
    """Whether each match is one of three that follow each other in both texts. Chance seldom makes those.

    In a phrase `of_characters`, the texts may differ in one between two matches: one may be in traditional Chinese
    and the other in simplified, which write about a third of their characters differently.
    """
    steps = np.diff(matches.typed)
    follows = (steps == np.diff(matches.heard)) & (steps <= (2 if of_characters else 1))
    is_in_phrase = np.zeros(len(matches.typed), bool)
    for offset in range(3):
        is_in_phrase[np.flatnonzero(follows[:-1] & follows[1:]) + offset] = True
    return is_in_phrase
