"""Sets of dialogues that were written down alike.

One transcriber writes "um" and another "erm"; one keeps fillers, capitals or commas and another drops them. Both
speakers of a dialogue then share those words, whatever they did. No list could name them all, so they are known by
their pattern. A *marker* is a common word that many dialogues lack altogether, and that either runs all through the
others, on both sides, or has a rival that takes its place. A speaker's own habit is on one side, and a subject comes
and goes. A site, a language or one of two tasks can leave the same pattern, and a control does well to keep those too.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import bdtrc, ndtr

from infotalk.corpus.words import count_words, split_words, word_forms

_CANDIDATES = 300  # the commonest words, both as they are written and as they are compared
_BLOCK = 20_000  # utterances at a time, and in the sample from which the candidates are taken
_LEAST_SHARE, _FEWEST_USERS = 1 / 5, 3  # dialogues with a marker; a word in fewer belongs to their subject
_RIVALS_COVER = 3 / 4  # of the dialogues have one of two rivals, which two subjects of several do not reach
_RIVALS_MEET = 0.05  # of the dialogues that chance would give both, since transcribers slip
_RIVALS_P = 0.002  # of their meeting so seldom; only a few words get so far as to be tried
_LEAST_EXCESS = 3  # times as many dialogues lack a marker as chance explains
_CONSTANT = 3 / 4  # of the dialogues that use a word have it all through, if a trace of it is to be a slip
_MARKER_P = 1e-4  # small, since some hundreds of words are tried
_SPLIT_P = 0.01  # within a set, where only the markers are tried
_SMALLEST_SET = 3  # dialogues; fewer would have no strangers to speak of, and cannot make a finding
_ROUNDS = 3  # of sorting dialogues by all markers at once; it hardly changes after the second
# A dialogue's four quarters are bits: 1 and 2 for the halves of its main speaker, and 4 and 8 for those of the others.
_QUARTERS = (1, 2, 4, 8)
_SIDES, _HALVES, _ALL_THROUGH = (0b0011, 0b1100), (0b0101, 0b1010), 0b1111


def _versions(texts: pd.Series) -> tuple[list[pa.Array], np.ndarray]:
    words, counts = split_words(texts)
    return [word_forms(words), words], counts


def _quarters(utterances: pd.DataFrame, dialogues: np.ndarray, n_words: np.ndarray) -> np.ndarray:
    """Each utterance's bit."""
    speakers = pd.Series(pd.factorize(utterances["speaker"])[0])
    counts = pd.Series(n_words)
    most_talk = counts.groupby([dialogues, speakers]).transform("sum").groupby(dialogues).transform("idxmax")
    is_other = speakers.to_numpy() != speakers.to_numpy()[most_talk]
    is_late = 2 * counts.groupby(dialogues).cumsum() - counts > counts.groupby(dialogues).transform("sum")
    return (1 << (2 * is_other + is_late.to_numpy())).astype(np.uint8)


def _uses(texts: pd.Series, dialogues: np.ndarray, quarters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each dialogue and common word, the quarters that have it; and each word's number of uses."""
    sample, _ = _versions(texts.iloc[:: len(texts) // _BLOCK + 1])
    forms, written = (pd.Series(words, dtype="str").value_counts().index[:_CANDIDATES] for words in sample)
    # A word that is written just as it is compared is not tried twice.
    candidates = [pa.array(words, pa.large_string()) for words in (forms, written.difference(forms))]
    where = np.zeros((dialogues.max() + 1, sum(map(len, candidates))), np.uint8)
    totals = np.zeros(where.shape[1])
    for start in range(0, len(texts), _BLOCK):
        versions, counts = _versions(texts.iloc[start : start + _BLOCK])
        rows = start + np.repeat(np.arange(len(counts)), counts)
        for words, listed, first in zip(versions, candidates, (0, len(forms)), strict=True):
            codes = pc.index_in(words, listed).fill_null(-1).to_numpy()
            owners, columns = rows[codes >= 0], first + codes[codes >= 0]
            np.bitwise_or.at(where, (dialogues[owners], columns), quarters[owners])
            totals += np.bincount(columns, minlength=len(totals))
    return where, totals


def _missed_twice(where: np.ndarray, parts: tuple[int, int]) -> np.ndarray:
    """For each word, the chance that neither of two parts has it, from how often one has it without the other."""
    first, second = ((where & part) > 0 for part in parts)
    both = (first & second).sum(axis=0)
    return np.prod([1 - (both + 0.5) / (part.sum(axis=0) + 1) for part in (first, second)], axis=0)


def _lack_p(has: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """For each word, the p of so many dialogues lacking it; 1 unless they are far more than `chance` explains."""
    n_lacking, expected = (~has).sum(axis=0), chance.sum(axis=0)
    p = bdtrc(n_lacking - 1, len(has), expected / len(has))
    return np.where(has.any(axis=0) & (n_lacking >= _LEAST_EXCESS * expected), p, 1)


def _have_rivals(has: np.ndarray) -> np.ndarray:
    """For each word, whether most dialogues have either it or some other of these words, and hardly any has both."""
    n, users = len(has), has.sum(axis=0)
    together = has.T.astype(np.float32) @ has.astype(np.float32)
    total = users[:, None] + users
    expected = np.outer(users, users) / n
    # This is Pearson's test of the 2 × 2 table, on one side.
    z = (together - expected) / np.sqrt(expected * np.outer(n - users, n - users) / n / (n - 1))
    apart = (together <= _RIVALS_MEET * expected) & (ndtr(z) < _RIVALS_P)
    return (apart & (total >= _RIVALS_COVER * n)).any(axis=1)


def _without_slips(where: np.ndarray) -> np.ndarray:
    """A word that mostly runs all through a dialogue counts as lacking where only one quarter has it."""
    is_slip = np.isin(where, _QUARTERS)
    is_constant = (where == _ALL_THROUGH).sum(axis=0) >= _CONSTANT * ((where > 0) & ~is_slip).sum(axis=0)
    return np.where(is_slip & is_constant & (where == _ALL_THROUGH).any(axis=0), 0, where)


def _markers(where: np.ndarray, totals: np.ndarray, n_words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each dialogue and marker: whether it has it, and the chance of lacking it under a convention that has it."""
    where = _without_slips(where)
    is_common = np.count_nonzero(where, axis=0) >= max(_LEAST_SHARE * len(where), _FEWEST_USERS)
    where, totals = where[:, is_common], totals[is_common]
    has = where > 0
    # A short dialogue lacks most words. The rate is halved, since words come in bursts.
    too_short = np.exp(-np.outer(n_words, totals / (n_words @ has) / 2), dtype=np.float32)
    chance = np.maximum(too_short, np.maximum(_missed_twice(where, _SIDES), _missed_twice(where, _HALVES)))
    is_lacked = _lack_p(has, chance) < _MARKER_P
    where, has, chance = where[:, is_lacked], has[:, is_lacked], chance[:, is_lacked]
    runs_through = (where == _ALL_THROUGH).sum(axis=0) >= np.maximum(has.sum(axis=0) / 2, _FEWEST_USERS)
    is_marker = runs_through | _have_rivals(has)
    return has[:, is_marker], chance[:, is_marker]


def _in_two(has: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Part dialogues by their clearest marker. One may lack that by chance, so then all of the markers have a say."""
    p = _lack_p(has, chance)
    if p.min(initial=1) >= _SPLIT_P:
        return np.zeros(len(has), bool)
    side = has[:, p.argmin()]
    for _ in range(_ROUNDS):
        inside, outside = ((has[rows].sum(axis=0) + 0.5) / (rows.sum() + 1) for rows in (side, ~side))
        moved = np.where(has, np.log(inside / outside), np.log((1 - inside) / (1 - outside))).sum(axis=1) > 0
        if moved.all() or not moved.any():
            break
        side = moved
    return side


def _sets(has: np.ndarray, chance: np.ndarray) -> Iterator[np.ndarray]:
    waiting = [np.arange(len(has))]
    while waiting:
        rows = waiting.pop()
        side = _in_two(has[rows], chance[rows])
        if min(side.sum(), (~side).sum()) >= _SMALLEST_SET:
            waiting += [rows[side], rows[~side]]
        else:
            yield rows


def convention_sets(utterances: pd.DataFrame) -> pd.Series:
    """By dialogue, a number that those share which were written down alike. In most corpora it is 0 for all."""
    dialogues, names = pd.factorize(utterances["dialogue"])
    numbers = np.zeros(len(names), int)
    if "text" in utterances and len(names) >= 2 * _SMALLEST_SET:
        n_words = count_words(utterances["text"])
        where, totals = _uses(utterances["text"], dialogues, _quarters(utterances, dialogues, n_words))
        for number, rows in enumerate(_sets(*_markers(where, totals, np.bincount(dialogues, n_words)))):
            numbers[rows] = number
    return pd.Series(pd.factorize(numbers)[0], names)
