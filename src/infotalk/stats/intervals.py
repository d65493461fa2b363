"""The t interval and the bootstrap over clusters, which every test that needs one uses."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import nctdtrinc, stdtr, stdtrit

ROUNDING = 1e-10
_PLAINLY_SKEWED = 1  # standard error; below this a small sample's skew is mostly noise, and would only cost power
FEWEST_RESAMPLED = 5  # clusters; with fewer, resampling them says nothing of the spread


class Effect(NamedTuple):
    """An estimate with its 95% interval and its test against 0: numbers, or arrays of them."""

    difference: Any = np.nan
    low: Any = np.nan
    high: Any = np.nan
    z: Any = np.nan
    p: Any = np.nan

    @property
    def test(self) -> dict[str, Any]:
        return {"low": self.low, "high": self.high, "p": self.p}


def t_effect(difference: Any, se: Any, df: Any) -> Effect:
    """An estimate's interval and two-sided t test; neither if there is no spread to judge it by."""
    se = np.where((df > 0) & (se > ROUNDING * np.abs(difference)), se, np.nan)[()]
    margin = stdtrit(df, 0.975) * se
    t = difference / se
    return Effect(difference, low=difference - margin, high=difference + margin, z=t, p=2 * stdtr(df, -np.abs(t)))


def mean_effect(values: np.ndarray) -> Effect:
    """The mean of independent values, tested against 0."""
    if len(values) < 2:
        return Effect(values.mean()) if len(values) else Effect()
    return t_effect(values.mean(), values.std(ddof=1) / np.sqrt(len(values)), len(values) - 1)


def skew_of_mean(values: np.ndarray) -> float:
    """The skewness of the mean of such values. It is 0 unless theirs is more than normal values usually show."""
    n = len(values)
    if n < 3 or np.ptp(values) <= ROUNDING * np.abs(values).max():
        return 0.0
    skew = (((values - values.mean()) / values.std(ddof=1)) ** 3).sum() * n / ((n - 1) * (n - 2))
    error = np.sqrt(6 * n * (n - 1) / ((n - 2) * (n + 1) * (n + 3)))
    return float(skew / np.sqrt(n)) if abs(skew) > _PLAINLY_SKEWED * error else 0.0


def allowing_for_skew(effect: Effect, skew: float, df: float) -> Effect:
    """A mean's t test and interval, widened to take in those of Hall's (1992) transformation.

    A sample that happens to lack the long tail has both a shifted mean and a small spread, which misleads a t test.
    """
    if not skew or not abs(effect.z) > 0:
        return effect
    transformed = ((1 + skew * effect.z / 3) ** 3 - 1) / skew + skew / 6
    limits = stdtrit(df, np.array([0.975, 0.025]))
    low, high = effect.difference * (1 - 3 / skew * (np.cbrt(1 + skew * (limits - skew / 6)) - 1) / effect.z)
    p = 2 * stdtr(df, -abs(transformed))
    return effect._replace(low=min(low, effect.low), high=max(high, effect.high), p=max(p, effect.p))


def detectable_effect(se: Any, df: Any, *, level: Any, power: float = 0.8) -> Any:
    """The true effect that a two-sided t test at some `level` finds in that share of studies."""
    return se * nctdtrinc(df, 1 - power, -stdtrit(df, level / 2))


def resamples(n_clusters: int, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """How often each cluster is drawn, for each resample. There are none of too few clusters."""
    for _ in range(count if n_clusters >= FEWEST_RESAMPLED else 0):
        yield rng.multinomial(n_clusters, np.full(n_clusters, 1 / n_clusters))


def ratio_interval(
    values: pd.Series, sizes: Any, clusters: pd.Series, rng: np.random.Generator, count: int = 2000
) -> np.ndarray:
    """The 95% percentile interval of the values' total over the sizes', resampling whole clusters."""
    sums = pd.DataFrame({"values": values, "sizes": sizes}).groupby(clusters).sum().to_numpy(float)
    ratios = [np.divide(*(drawn @ sums)) for drawn in resamples(len(sums), count, rng)]
    return np.quantile(ratios or [np.nan], [0.025, 0.975])
