"""`infotalk.units_needed`: how large a new study must be."""

from bisect import bisect_left
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from infotalk.errors import OptionError
from infotalk.stats.claims import LEVEL, standard_error
from infotalk.stats.intervals import detectable_effect
from infotalk.stats.units import ENOUGH_UNITS, THESE_DIALOGUES

_MOST_UNITS = 10**9


def _as_row(claim: Any) -> pd.Series:
    if isinstance(claim, pd.DataFrame):
        if len(claim) != 1:
            raise OptionError(
                f"claim has {len(claim)} rows of claims, and a plan is for one. Choose it, as with .iloc[0]"
            )
        claim = claim.iloc[0]
    if hasattr(claim, "_asdict"):
        claim = claim._asdict()
    if not isinstance(claim, pd.Series | dict) or not {"estimate", "low", "high", "n"} <= set(claim.keys()):
        raise OptionError("claim takes a row of a result's claims, such as result.claims.iloc[0]")
    return pd.Series(claim).reindex(
        ["estimate", "low", "high", "n", "df", "threshold", "threshold_alone", "holds_for", "why"]
    )


def units_needed(claim: Any, effect: float, power: float = 0.8) -> int:
    """How many independent dialogues a new study needs in order to find an effect of a given size.

    The new study is assumed to be like the one that gave the claim. Its dialogues are as long and as varied, its groups
    are in the same proportions, and it has as many other tests to correct for. The claim's own estimate is not used,
    because an observed effect is a poor guide to the true one, especially if it was significant.

    Parameters
    ----------
    claim
        One row of a result's `claims`. Its verdict must not be `untested`.
    effect
        The smallest effect worth finding, in the units of the claim's `estimate`. Its sign does not matter.
    power
        The probability with which the study should find that effect.

    Returns
    -------
    int
        The number of independent units, which is at least five. They are the units that the claim's `n` counts:
        dialogues, or groups of dialogues that share people.

    Examples
    --------
    >>> import infotalk
    >>> claim = infotalk.turns("examples/talks").claims.query("claim == 'uptake'").iloc[0]
    >>> infotalk.units_needed(claim, effect=0.02) > infotalk.units_needed(claim, effect=0.04)
    True
    """
    row = _as_row(claim)
    if not isinstance(effect, Real) or not np.isfinite(effect) or effect == 0:
        raise OptionError(f"effect is {effect!r}; it takes a number other than 0, in the units of the claim's estimate")
    if not isinstance(power, Real) or not LEVEL < power < 1:
        raise OptionError(f"power is {power!r}; it takes a share above {LEVEL} and below 1, such as 0.8")
    if row[["low", "high"]].isna().any():
        reason = f": {row['why']}" if pd.notna(row["why"]) else ""
        raise OptionError(f"this claim has no interval to plan from{reason}")
    if pd.notna(row["holds_for"]) and row["holds_for"] == THESE_DIALOGUES:
        raise OptionError(
            "this claim was tested over stretches of a few conversations, which do not show how much conversations "
            f"differ. Plan from a pilot of {ENOUGH_UNITS} or more dialogues"
        )
    n = float(row["n"])
    df = float(row["df"]) if pd.notna(row["df"]) else n - 1
    threshold, threshold_alone = row[["threshold", "threshold_alone"]].astype(float).fillna(LEVEL)
    error = standard_error(row["estimate"], row["low"], row["high"], df)

    def is_enough(units: int) -> bool:
        # Other findings loosen the correction, and a study that is smaller than this one makes fewer of them.
        level = min(threshold, max(threshold * units / n, threshold_alone))
        scaled_df = df * (units - 1) / (n - 1)
        smallest = detectable_effect(error * np.sqrt(n / units), scaled_df, level=level, power=power)
        return bool(smallest <= abs(effect) * (1 + 1e-9))

    needed = bisect_left(range(_MOST_UNITS), True, lo=ENOUGH_UNITS, key=is_enough)
    if needed == _MOST_UNITS:
        raise OptionError(f"an effect of {effect} would take over a billion units. Is it in the units of the estimate?")
    return needed
