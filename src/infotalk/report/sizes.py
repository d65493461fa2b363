"""The size of an effect: roundly in the reader's unit, and exactly with its interval."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from infotalk.catalogue.measures import measure_of
from infotalk.report.wording import interval

Amount = Callable[[float], str]  # from an effect in the units of a claim's estimate to its size, without a sign

_MOST_PLACES = 6
_SPARE_PLACES = 2  # that may be added so that three rounded numbers still subtract


def roundly(value: float) -> str:
    """Two significant digits of a number's size, or all the whole ones: `0.0023`, `4.8`, `1,204`."""
    size = abs(value)
    if size == 0 or size >= 10 or not np.isfinite(size):
        return f"{size:,.0f}"
    return f"{size:.{1 - int(np.floor(np.log10(float(f'{size:.2g}'))))}f}"


def in_unit(unit: str, factor: float = 1) -> Amount:
    return lambda effect: f"{roundly(factor * effect)} {unit}".strip()


def in_percent(of: float = 1, ending: str = "") -> Amount:
    """An effect as a share of some level, such as the one that chance gives."""
    return lambda effect: f"{roundly(100 * effect / of)}%{ending}"


in_points = in_unit("percentage points", 100)


def is_told_in_points(column: str) -> bool:
    """Whether a difference in this measure is said in percentage points."""
    measure = measure_of(column)
    return measure is not None and measure.unit in ("share", "difference in probability")


def _fewest_places(row: Any) -> int:
    """As many decimal places as the interval needs. That of a finding must not seem to reach 0 if it does not."""
    width = np.nan_to_num(row.high - row.low) or abs(row.estimate) or 1
    places = int(np.clip(1 - np.floor(np.log10(width)), 0, _MOST_PLACES))
    if row.verdict == "found" and row.low * row.high > 0:
        while places < _MOST_PLACES and round(min(abs(row.low), abs(row.high)), places) == 0:
            places += 1
    return places


def _places_that_subtract(row: Any) -> int | None:
    """The fewest decimal places at which the rounded levels give the rounded difference, if a few more will do."""
    fewest = _fewest_places(row)
    for places in range(fewest, fewest + _SPARE_PLACES + 1):
        observed, expected, estimate = (float(f"{x:.{places}f}") for x in (row.observed, row.expected, row.estimate))
        if abs(observed - expected - estimate) < 10.0**-places / 2:
            return places
    return None


def levels_subtract(row: Any) -> bool:
    """Whether a claim's estimate is simply its observed level less the expected one, with no adjustment."""
    return bool(np.isclose(row.observed - row.expected, row.estimate, rtol=1e-6, atol=1e-12))


def difference(row: Any, noun: str = "difference", *, unit: str = "") -> str:
    """`0.33 against 0.24; difference +0.09, 95% CI 0.06 to 0.12`. The two levels are given only if they subtract."""
    places = _places_that_subtract(row) if levels_subtract(row) else None
    spec = f"z,.{_fewest_places(row) if places is None else places}f"
    levels = "" if places is None else f"{row.observed:{spec}}{unit} against {row.expected:{spec}}{unit}; "
    bounds = "" if pd.isna(row.low) else f", {interval(row.low, row.high, spec)}"
    return f"{levels}{noun} {row.estimate:+{spec}}{' points' if unit == '%' else ''}{bounds}"


def scaled(row: Any, factor: float) -> Any:
    """A claim's row with its estimate, interval and levels in a smaller unit."""
    names = ("estimate", "low", "high", "observed", "expected")
    return row._replace(**{name: factor * getattr(row, name) for name in names})


def difference_of_shares(row: Any, noun: str = "difference") -> str:
    """`33.0% against 24.1%; difference +8.9 points, 95% CI 6.0 to 12.1`."""
    return difference(scaled(row, 100), noun, unit="%")
