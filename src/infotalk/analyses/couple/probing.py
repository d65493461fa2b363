"""A user's function of two speakers' utterances, as a pair measure with the controls that fit its form."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.formulas import PairMeasure, Talk
from infotalk.catalogue.declarations import Measure
from infotalk.errors import OptionError
from infotalk.stats.controls import shuffled_within

Form = Literal["order", "order of lengths", "speakers", "amounts", "one speaker"]
PairRows = tuple[np.ndarray, np.ndarray]

# These belong to a place in the dialogue. All else goes with what is said, as does its duration.
_OF_PLACES = ("dialogue", "position", "speaker", "start", "topic", "topic_position", "topic_role")
_PROBES = 3  # each kind of change is tried so often on a pair, since a random one may happen to change nothing


def _versions(table: pd.DataFrame, rows: np.ndarray, slots: np.ndarray) -> Iterator[pd.DataFrame]:
    """A speaker's utterances in each version: those of a line of `rows`, said at the places of `slots`."""
    size = len(slots)
    index = np.tile(np.arange(size), len(rows))
    moved = table.take(rows.ravel()).set_axis(index)
    places = table.filter(_OF_PLACES).take(np.tile(slots, len(rows))).set_axis(index)
    if "start" in moved and "end" in moved:
        places["end"] = moved["end"] + (places["start"] - moved["start"])
    moved = moved.assign(**{name: column.array for name, column in places.items()})
    return (moved.iloc[first : first + size].reset_index(drop=True) for first in range(0, len(moved), size))


@dataclass(frozen=True)
class OwnMeasure:
    """`table` has the utterances. `twins` has for each a row from anywhere, of the same role and number of words."""

    name: str
    function: Callable[[pd.DataFrame, pd.DataFrame], Any]
    table: pd.DataFrame
    twins: np.ndarray

    def _number(self, a: pd.DataFrame, b: pd.DataFrame) -> float:
        columns = list(a)
        try:
            value = self.function(a, b)
        except Exception as error:
            error.add_note(f"Raised by your measure {self.name!r}, whose tables have: {', '.join(columns)}.")
            raise
        if value is None or value is pd.NA:
            return np.nan
        if not isinstance(value, Real | np.bool_):
            raise OptionError(
                f"your measure {self.name!r} returned a {type(value).__name__}. It must return one number"
            )
        return float(value) if np.isfinite(float(value)) else np.nan

    def values(self, talk: Talk) -> np.ndarray:
        sides = _versions(self.table, talk.a, talk.slots_a), _versions(self.table, talk.b, talk.slots_b)
        return np.array(list(map(self._number, *sides)))

    def beyond_amounts(self, talk: Talk) -> np.ndarray:
        """The real pair's value, and strangers' values as they would be with the real partner's lengths.

        What lengths alone do to the measure is seen on the twins, which have those lengths and nothing else.
        """
        values = self.values(talk)
        if len(values) == 1 and np.array_equal(talk.b[0], talk.slots_b):
            return values
        a, b = np.vstack([talk.slots_a, talk.a]), np.vstack([talk.slots_b, talk.b])
        of_twins = self.values(talk._replace(a=self.twins[a], b=self.twins[b]))
        return values + np.nan_to_num(of_twins[0] - of_twins[1:])

    def _changes(self, pairs: list[PairRows], change: Callable[[np.ndarray, np.ndarray], PairRows]) -> bool:
        """Whether any of these pairs' values changes with its rows."""
        for a, b in pairs:
            rows_a, rows_b = map(np.stack, zip((a, b), *(change(a, b) for _ in range(_PROBES)), strict=True))
            values = self.values(Talk(a=rows_a, b=rows_b, slots_a=a, slots_b=b))
            if not np.allclose(values, values[0], rtol=1e-9, atol=1e-12, equal_nan=True):
                return True
        return False

    def form(self, pairs: list[PairRows], rng: np.random.Generator) -> Form:
        """What the measure follows, found by changing one thing at a time in some pairs' talk."""
        size = len(self.table)
        by_a = self._changes(pairs, lambda a, b: (rng.integers(size, size=len(a)), b))
        if not (by_a and self._changes(pairs, lambda a, b: (a, rng.integers(size, size=len(b))))):
            return "one speaker"
        by_order = self._changes(pairs, lambda a, b: (rng.permutation(a), rng.permutation(b)))
        if not by_order:
            return "speakers" if self._changes(pairs, lambda a, b: (self.twins[a], self.twins[b])) else "amounts"
        lengths = self.table["n_words"].fillna(0).to_numpy(float)
        beyond_lengths = self._changes(
            pairs, lambda a, b: (a[shuffled_within(lengths[a], rng)], b[shuffled_within(lengths[b], rng)])
        )
        return "order" if beyond_lengths else "order of lengths"

    def _differs_on(self, table: pd.DataFrame, pairs: list[PairRows]) -> bool:
        other = replace(self, table=table)
        talks = [Talk.real(a, b) for a, b in pairs]
        return not all(np.allclose(self.values(talk), other.values(talk), equal_nan=True) for talk in talks)

    def check_repeatable(self, pairs: list[PairRows]) -> None:
        """Every probe would take noise for an effect of what it changed."""
        if self._differs_on(self.table, pairs):
            raise OptionError(
                f"your measure {self.name!r} gave two values for the same talk. If it draws at random, set the seed "
                "inside the function"
            )

    def follows_gaps(self, pairs: list[PairRows]) -> bool:
        """Whether the measure sets starts against ends, as pauses and overlaps do. A speech rate needs no starts."""
        table = self.table
        if not {"start", "end"} <= set(table):
            return False
        start = table["start"]
        duration = table["end"] - start
        spread = table.assign(start=2 * start, end=2 * start + duration)
        return self._differs_on(spread, pairs) and self._differs_on(table.assign(end=start + 2 * duration), pairs)

    def reads(self, column: str, pairs: list[PairRows]) -> bool:
        """Whether the measure fails, or gives other values, without a column."""
        try:
            return self._differs_on(self.table.drop(columns=column), pairs)
        except (LookupError, AttributeError, NameError, ValueError):
            return True

    def as_pair_measure(self, form: Form, family: str) -> PairMeasure:
        values = self.beyond_amounts if form == "speakers" else self.values
        # These controls keep whatever works through lengths, so "no effect" can only be said of the rest.
        beyond = " (allowing for utterances' lengths)" if form in ("speakers", "order") else ""
        return PairMeasure(
            lambda _, talk: {self.name: values(talk)},
            (self.name,),
            own=Measure(self.name, f"the measure {self.name}{beyond}", unit="unknown", family=family),
            controls=("shuffle", "pseudo") if form in ("order", "order of lengths") else ("pseudo",),
            why_empty="its function returned no finite number",
        )
