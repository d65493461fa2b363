"""The slope of one value on another, among rows that are alike in all else."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from infotalk.stats.lines import centred
from infotalk.stats.units import Tested, Units


def partial_slope(
    rows: pd.DataFrame, x: str, y: str, *, alike: Sequence[str], held: Sequence[str], units: Units
) -> tuple[Tested, float]:
    """The change in `y` for a unit of `x`, tested over dialogues; and that slope's size if one SD moved `y` by one SD.

    Rows are compared only with those of their dialogue that share the columns `alike`, and the columns `held` are
    regressed out of both values. If `x` is True or False, the slope is a difference, and the size is `y`'s SD.
    """
    rows = rows[np.isfinite(rows[[x, y, *held]].to_numpy(float, na_value=np.nan)).all(axis=1)]
    together = rows.groupby(["dialogue", *alike], sort=False, dropna=False)
    varies = (together[x].transform("max") != together[x].transform("min")).to_numpy(bool)
    if not varies.any():
        return Tested(), np.nan
    rows, groups = rows[varies], pd.factorize(together.ngroup()[varies])[0]
    values, others = (
        np.column_stack([centred(rows[name].to_numpy(float), groups) for name in names]) for names in ([x, y], held)
    )
    left_x, left_y = (values - others @ np.linalg.lstsq(others, values)[0]).T
    sums = pd.DataFrame({"xy": left_x * left_y, "xx": left_x**2}).groupby(rows["dialogue"].array).sum()
    spread = 1 if rows[x].dtype.kind == "b" else left_x.std()
    return units.mean(units.shares(sums["xy"], sums["xx"])), left_y.std() / spread if spread else np.nan
