"""Words, tags or rules as integer codes, utterance by utterance, and the sequences that two speakers share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.formulas import Talk
from infotalk.corpus.arrays import firsts_of, ranges
from infotalk.corpus.words import split_words, word_forms


@dataclass(frozen=True)
class Items:
    """All units' codes in order, and the number in each unit."""

    codes: np.ndarray
    counts: np.ndarray

    @cached_property
    def starts(self) -> np.ndarray:
        return firsts_of(self.counts)

    @cached_property
    def by_place(self) -> list["Items"]:
        """The units' first items, their second ones, and all the others."""
        place = self.places().clip(max=2)
        return [self.where(place == number) for number in range(3)]

    def places(self) -> np.ndarray:
        """Each item's place in its unit, from 0."""
        return np.arange(len(self.codes)) - np.repeat(self.starts, self.counts)

    def owners(self) -> np.ndarray:
        """Each item's unit."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def where(self, kept: np.ndarray) -> "Items":
        return Items(self.codes[kept], np.bincount(self.owners()[kept], minlength=len(self.counts)))

    def grouped(self, groups: np.ndarray) -> "Items":
        """The same items in larger units, such as turns; `groups` numbers each unit's, from 0 and in order."""
        return Items(self.codes, np.bincount(groups, self.counts).astype(int))

    def fingerprints(self) -> np.ndarray:
        """A number for each unit, which is the same for units of the same items. No unit may be empty."""
        return np.add.reduceat(pd.util.hash_array(self.codes.astype(np.int64) << 32 | self.places()), self.starts)

    def ngrams(self, n: int) -> "Items":
        """The n-gram that ends at each item, filled out with a mark for the unit's start."""
        place, codes = self.places(), self.codes
        for back in range(1, n):
            earlier = np.where(place >= back, np.roll(self.codes, back) + 1, 0)
            codes = pd.factorize(codes.astype(np.int64) * (earlier.max(initial=0) + 1) + earlier)[0]
        return Items(codes, self.counts)


def word_items(texts: pd.Series) -> tuple[Items, pd.Series]:
    """Each text's word forms as codes, and the form that each code stands for."""
    words, counts = split_words(texts)
    forms = word_forms(words).dictionary_encode()
    return Items(forms.indices.to_numpy(), counts), pd.Series(forms.dictionary, dtype="str")


class PairTokens(NamedTuple):
    """Every item of every version of a pair's talk: first all of a's, version by version, then all of b's.

    A `stream` is one speaker in one version: number v for a, and `versions` + v for b.
    """

    code: np.ndarray
    stream: np.ndarray
    slot: np.ndarray
    unit: np.ndarray
    versions: int

    def totals(self, weights: np.ndarray | None = None) -> np.ndarray:
        """The tokens' number, or the sum of their weights: a row for a and one for b, and a column a version."""
        return np.bincount(self.stream, weights, 2 * self.versions).reshape(2, -1)


def tokens_of(items: Items, talk: Talk) -> PairTokens:
    versions = len(talk.a)
    rows = np.concatenate([talk.a.ravel(), talk.b.ravel()])
    of_a, of_b = items.counts[talk.a], np.where(talk.b < 0, 0, items.counts[talk.b])
    if talk.paced:  # every version of b stops after as many items
        of_b = np.diff(of_b.cumsum(axis=1).clip(max=of_b.sum(axis=1).min()), prepend=0)
        slots_b = np.tile(talk.slots_b.repeat(of_b[0, : len(talk.slots_b)]), versions)
    else:
        slots_b = np.tile(talk.slots_b, versions).repeat(of_b.ravel())
    counts = np.concatenate([of_a.ravel(), of_b.ravel()])
    return PairTokens(
        code=items.codes[ranges(items.starts[rows], counts)],
        stream=np.arange(2 * versions).repeat(np.concatenate([of_a.sum(axis=1), of_b.sum(axis=1)])),
        slot=np.concatenate([np.tile(talk.slots_a, versions).repeat(of_a.ravel()), slots_b]),
        unit=np.arange(len(rows)).repeat(counts),
        versions=versions,
    )


def loose_tokens_of(items: Items, talk: Talk) -> PairTokens:
    """The tokens for a measure that ignores their order within a unit.

    Utterances begin with words and rules of their own. So a paced stranger's first and second items are said when the
    real partner's are, or the stranger would be heard in mid-sentence whenever the partner was starting one.
    """
    if not talk.paced:
        return tokens_of(items, talk)
    parts = [tokens_of(part, talk)[:-1] for part in items.by_place]
    code, stream, slot, unit = map(np.concatenate, zip(*parts, strict=True))
    return PairTokens(code=code, stream=stream, slot=slot, unit=unit, versions=len(talk.a))


class SharedGrams(NamedTuple):
    """Where n-grams that both speakers use begin, each one's code, and the speaker (1 for b) who says it there."""

    starts: np.ndarray
    grams: np.ndarray
    side: np.ndarray
    counts: np.ndarray  # by code: a's uses, and b's

    def heard_before(self, slots: np.ndarray) -> np.ndarray:
        """Whether the other speaker has used each one earlier."""
        slots = slots[self.starts]
        first = np.full(self.counts.size, np.iinfo(int).max)
        np.minimum.at(first, 2 * self.grams + self.side, slots)
        return first[2 * self.grams + 1 - self.side] < slots


def shared_ngrams(tokens: PairTokens, *, across_units: bool = False) -> Iterator[SharedGrams]:
    """The n-grams that both speakers of a version use, for n = 1, 2 ... while there are any.

    Only a shared n-gram can grow into a longer one, so each round has less to look at, and memory is linear.
    """
    joined = np.diff(tokens.stream if across_units else tokens.unit, append=-1) == 0
    starts = np.arange(len(joined))
    sides, grams = np.divmod(tokens.stream, tokens.versions)  # a gram begins as its version, which keeps those apart
    size = int(tokens.code.max(initial=0)) + 1
    ahead = 0
    while len(starts):
        grams, distinct = pd.factorize(grams * size + tokens.code[starts + ahead])
        counts = np.bincount(2 * grams + sides[starts], minlength=2 * len(distinct)).reshape(-1, 2)
        both = ((counts[:, 0] > 0) & (counts[:, 1] > 0))[grams]
        starts, grams = starts[both], grams[both]
        if len(starts):
            yield SharedGrams(starts=starts, grams=grams, side=sides[starts], counts=counts)
        longer = joined[starts + ahead]
        starts, grams = starts[longer], grams[longer]
        ahead += 1
