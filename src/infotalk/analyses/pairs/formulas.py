"""What a measure between two speakers is, and who is paired with whom.

To add a measure, declare it as a `Measure` in your spec.py, write one function, and hand its `PairMeasure` to
`pairs.step.add_pair_measures`. Pairs, controls, seeding, q values, the values of dialogues and speakers, and the notes
on what is empty all come from there. A function is of one of two kinds.

A measure of a *sequence* is `function(data, talk)`. `talk` holds versions of one pair's talk, as row
numbers into the step's units (utterances, turns ...), and `data` is whatever the step made of those
units. It returns, by column, a value for each version:

    def mean_gap(values, talk):
        return {"gap": np.abs(values[talk.a].mean(axis=1) - values[talk.b].mean(axis=1))}

    PairMeasure(mean_gap, ("gap",), controls=("pseudo",))

A measure of *profiles* (`profiles=True`) is `function(a, b)`. `data` maps (dialogue, speaker) to any
summary of that speaker, which may pool a participant's dialogues; a speaker who is not in it gets
empty values. It returns a number by column. Only `pseudo` applies, and nothing is cut.

NaN is "not computed". Columns `x_ab` and `x_ba` are directed: what a does towards b, and b towards a.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.catalogue.declarations import Measure
from infotalk.catalogue.measures import measure_of, measure_words
from infotalk.store.tables import SPEAKER

MOST_SPEAKERS = 20  # of a dialogue: pairs grow with the square of it
FEWEST_REPLIES = 5  # for a measure of replies to have a value
_CELLS_IN_CACHE = 40_000  # about so many numbers stay in the processor's cache
WAYS = ("_ab", "_ba")  # the endings of a directed measure's two columns


class Talk(NamedTuple):
    """Versions of a pair's talk: the real one, shuffles of it, or a's with strangers in b's place.

    `a` and `b` have a row for each version, which holds row numbers into the units, in the order spoken. `slots_a`
    and `slots_b` are the real pair's row numbers, and so say where in the dialogue each column stands.

    If `paced`, the first row of `b` is the real partner and the others are whole strangers, filled out with -1. Their
    words are to be said at the times of the real partner's.
    """

    a: np.ndarray
    b: np.ndarray
    slots_a: np.ndarray
    slots_b: np.ndarray
    paced: bool = False

    @classmethod
    def real(cls, a: np.ndarray, b: np.ndarray) -> "Talk":
        """The real talk alone, from each speaker's row numbers."""
        return cls(a=a[None], b=b[None], slots_a=a, slots_b=b)

    @classmethod
    def of(cls, from_b: np.ndarray) -> "Talk":
        """The real talk alone, of units that are marked as b's or not."""
        return cls.real(np.flatnonzero(~from_b), np.flatnonzero(from_b))

    def with_partners(self, partners: np.ndarray) -> "Talk":
        """A version for each row of `partners`, in which those units take b's places and a's talk is as it was."""
        return self._replace(a=np.tile(self.slots_a, (len(partners), 1)), b=partners)

    def swapped(self) -> "Talk":
        return Talk(a=self.b, b=self.a, slots_a=self.slots_b, slots_b=self.slots_a)

    def replies(self, lag: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Prompts and replies: a's units that come straight after one of b's, and b's `lag`-th last before each."""
        before = np.searchsorted(self.slots_b, self.slots_a)
        replying = np.flatnonzero((before >= lag) & (self.slots_b[before - 1] == self.slots_a - 1))
        return self.b[:, before[replying] - lag], self.a[:, replying]


@dataclass(frozen=True)
class PairMeasure:
    """A function, the columns that it gives, and those of the controls in `controls.py` that make sense for it."""

    function: Callable[[Any, Any], Mapping[str, Any]]
    columns: tuple[str, ...]
    controls: tuple[str, ...] = ("shuffle", "pseudo")
    minimum: int = 1  # the units that each speaker needs
    why_empty: str = "there is too little talk of the kind that it needs"  # the note for a NaN from the function
    most_draws: int | None = None  # for a slow measure
    profiles: bool = False
    claimed: tuple[str, ...] | None = None  # the columns of which a claim is made; by default all but the two ways
    paced: bool = False  # it takes its strangers in a paced `Talk`
    of_replies: bool = False  # it is one `directed` mean over replies, and so can be tested within a dialogue
    own: Measure | None = None  # for a user's own measure, which no spec.py declares

    @property
    def family(self) -> str:
        declared = self.own or measure_of(self.columns[0])
        if declared is None or declared.family is None:
            raise KeyError(f"no analysis declares the measure {self.columns[0]} with a family")
        return declared.family

    def label(self, column: str) -> str:
        return pair_label(column, self.own.words if self.own else None)


def pair_label(column: str, words: str | None = None) -> str:
    """A measure's words at the start of a sentence. The user's own measures go by their names."""
    words = words or measure_words(column) or f"the measure {column}"
    return words[0].upper() + words[1:]


def directed(name: str) -> tuple[str, ...]:
    """A directed measure's columns. Its function gives the two ways, and their mean is added."""
    return name, f"{name}_ab", f"{name}_ba"


def both_ways(name: str, function: Callable[[Talk], Any], talk: Talk) -> dict[str, Any]:
    """A directed measure's two columns, from a function of what a does towards b."""
    return {f"{name}_ab": function(talk), f"{name}_ba": function(talk.swapped())}


def ratio(numerator: Any, denominator: Any) -> np.ndarray:
    """A quotient that is NaN where the denominator is 0."""
    return np.asarray(numerator / np.where(denominator == 0, np.nan, denominator))


def speaker_rows(speakers: pd.DataFrame, units: pd.DataFrame) -> list[np.ndarray]:
    """For each speaker, the row numbers of their units."""
    rows = units.groupby(SPEAKER, sort=False).indices
    return [rows.get(key, np.empty(0, int)) for key in zip(speakers["dialogue"], speakers["speaker"], strict=True)]


def exchanges(turns: pd.DataFrame, lag: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The row numbers of prompts and replies over the corpus: what `Talk.replies` gives for every real pair."""
    rows = pd.Series(np.arange(len(turns)))
    prompts = rows.groupby(turns.groupby(SPEAKER, sort=False).ngroup().to_numpy()).shift(lag - 1).shift().to_numpy()
    replies = np.flatnonzero((np.diff(pd.factorize(turns["dialogue"])[0], prepend=-1) == 0) & ~np.isnan(prompts))
    return prompts[replies].astype(int), replies


def pair_speakers(speakers: pd.DataFrame) -> pd.DataFrame:
    """Every two speakers of a dialogue, ordered by role and then by name.

    `speakers` has `dialogue`, `speaker`, `role` and `talk`; `a` and `b` are row numbers in it. Only a
    dialogue's `MOST_SPEAKERS` most talkative are paired.
    """
    table = speakers.reset_index(drop=True).assign(order=pd.factorize(speakers["dialogue"])[0])
    rank = table.groupby("order")["talk"].rank(method="first", ascending=False)
    table = table[rank <= MOST_SPEAKERS].sort_values(["order", "role", "speaker"])
    teams = np.split(table.index.to_numpy(), np.flatnonzero(np.diff(table["order"])) + 1)
    a, b = np.array([pair for team in teams for pair in combinations(team, 2)], int).reshape(-1, 2).T
    names = speakers["speaker"].array
    talk = speakers["talk"].to_numpy()
    columns = {"dialogue": speakers["dialogue"].array[a], "speaker_a": names[a], "speaker_b": names[b]}
    return pd.DataFrame({**columns, "a": a, "b": b, "talk": talk[a] + talk[b]})


def weighted_means(values: pd.DataFrame, weights: pd.Series, by: list[pd.Series]) -> pd.DataFrame:
    """Each column's weighted mean in each group, over the rows that have a value."""
    totals = values.mul(weights, axis=0).groupby(by, sort=False).sum(min_count=1)
    return totals / values.notna().mul(weights, axis=0).groupby(by, sort=False).sum()


def participation_equality(speakers: pd.DataFrame) -> pd.Series:
    """By dialogue, the entropy of the speakers' shares of talk over its maximum: 1 if all talk as much."""
    dialogues = speakers.groupby("dialogue", sort=False)["talk"]
    share = speakers["talk"] / dialogues.transform("sum")
    entropy = (-share * np.log(share.where(share > 0))).groupby(speakers["dialogue"], sort=False).sum(min_count=1)
    return entropy / np.log(dialogues.size().where(dialogues.size() > 1))


def batches(count: int, width: int) -> Iterator[slice]:
    """Slices of `count` versions of `width` numbers each, small enough to be worked on quickly."""
    step = max(_CELLS_IN_CACHE // max(width, 1), 1)
    return (slice(start, min(start + step, count)) for start in range(0, count, step))
