"""Whether a series is stationary, and whether it is white noise. The tests follow R's tseries and Box.test."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

# Percentiles for a regression with constant and trend, by sample size (Fuller 1976, tables 8.5.1 and 8.5.2).
_SIZES = (25, 50, 100, 250, 500, 100_000)
_LEVELS = (0.01, 0.025, 0.05, 0.10, 0.90, 0.95, 0.975, 0.99)
_T_RATIO = (
    (-4.38, -3.95, -3.60, -3.24, -1.14, -0.80, -0.50, -0.15),
    (-4.15, -3.80, -3.50, -3.18, -1.19, -0.87, -0.58, -0.24),
    (-4.04, -3.73, -3.45, -3.15, -1.22, -0.90, -0.62, -0.28),
    (-3.99, -3.69, -3.43, -3.13, -1.23, -0.92, -0.64, -0.31),
    (-3.98, -3.68, -3.42, -3.13, -1.24, -0.93, -0.65, -0.32),
    (-3.96, -3.66, -3.41, -3.12, -1.25, -0.94, -0.66, -0.33),
)
_COEFFICIENT = (
    (-22.5, -19.9, -17.9, -15.6, -3.66, -2.51, -1.53, -0.43),
    (-25.7, -22.4, -19.8, -16.8, -3.71, -2.60, -1.66, -0.65),
    (-27.4, -23.6, -20.7, -17.5, -3.74, -2.62, -1.73, -0.75),
    (-28.4, -24.4, -21.3, -18.0, -3.75, -2.64, -1.78, -0.82),
    (-28.9, -24.8, -21.5, -18.1, -3.76, -2.65, -1.78, -0.84),
    (-29.5, -25.1, -21.8, -18.3, -3.77, -2.66, -1.79, -0.87),
)


class SeriesTest(NamedTuple):
    """A test's result. A p from a table stops at the table's ends."""

    statistic: float
    lags: int
    p: float


def _tabled_p(statistic: float, n: int, table: tuple[tuple[float, ...], ...]) -> float:
    return float(np.interp(statistic, [np.interp(n, _SIZES, level) for level in zip(*table, strict=True)], _LEVELS))


def _long_run_variance(residuals: np.ndarray, lags: int) -> float:
    """Newey and West's estimate, with Bartlett weights."""
    covariances = sum((1 - lag / (lags + 1)) * (residuals[lag:] @ residuals[:-lag]) for lag in range(1, lags + 1))
    return float(residuals @ residuals + 2 * covariances) / len(residuals)


def _unit_root_fit(series: np.ndarray, lags: int) -> tuple[float, float, np.ndarray]:
    """Regress each step on the level before it, a line and earlier steps.

    Returns the level's coefficient, the sum of squares of the level that the rest leaves unexplained, and
    the residuals; NaN if the fit is degenerate.
    """
    scaled = (series - series.mean()) / series.std()
    steps = sliding_window_view(np.diff(scaled), lags + 1)
    others = np.column_stack([np.vander(np.linspace(-1, 1, len(steps)), 2), steps[:, :-1]])
    both = np.column_stack([scaled[lags:-1], steps[:, -1]])
    level, step = (both - others @ np.linalg.lstsq(others, both)[0]).T
    spread = level @ level if level @ level > 1e-16 else np.nan
    coefficient = level @ step / spread
    residuals = step - coefficient * level
    return coefficient, spread, residuals if residuals @ residuals > 1e-16 else residuals * np.nan


def augmented_dickey_fuller(series: np.ndarray) -> SeriesTest:
    """With constant and trend. A small p speaks against a unit root, and so for stationarity."""
    lags = int((len(series) - 1) ** (1 / 3))
    coefficient, spread, residuals = _unit_root_fit(series, lags)
    t = coefficient / np.sqrt(residuals @ residuals / (len(residuals) - lags - 3) / spread)
    return SeriesTest(t, lags, _tabled_p(t, len(series) - 1, _T_RATIO))


def phillips_perron(series: np.ndarray) -> SeriesTest:
    """Z(alpha), with constant and trend. A small p speaks for stationarity."""
    n = len(series) - 1
    lags = int(4 * (n / 100) ** 0.25)
    coefficient, spread, residuals = _unit_root_fit(series, 0)
    excess = _long_run_variance(residuals, lags) - residuals @ residuals / n
    z = n * coefficient - n**4 / (2 * (n**2 - 1) * spread) * excess
    return SeriesTest(z, lags, _tabled_p(z, n, _COEFFICIENT))


def kpss(series: np.ndarray) -> SeriesTest:
    """Kwiatkowski, Phillips, Schmidt and Shin's test. A small p speaks against a stationary level."""
    n, centred = len(series), series - series.mean()
    lags = int(4 * (n / 100) ** 0.25)
    statistic = (np.cumsum(centred) ** 2).sum() / n**2 / _long_run_variance(centred, lags)
    return SeriesTest(statistic, lags, np.interp(statistic, (0.347, 0.463, 0.574, 0.739), (0.10, 0.05, 0.025, 0.01)))


def ljung_box(series: np.ndarray, lags: int = 1) -> SeriesTest:
    """A small p speaks against white noise."""
    n, centred = len(series), series - series.mean()
    terms = ((centred[lag:] @ centred[:-lag] / (centred @ centred)) ** 2 / (n - lag) for lag in range(1, lags + 1))
    statistic = n * (n + 2) * sum(terms)
    return SeriesTest(statistic, lags, special.chdtrc(lags, statistic))


# Each test, with its verdict when p is below .05 and when it is not.
TESTS: dict[str, tuple[Callable[[np.ndarray], SeriesTest], str, str]] = {
    "adf": (augmented_dickey_fuller, "stationary", "unit root not rejected"),
    "kpss": (kpss, "not stationary", "stationary"),
    "pp": (phillips_perron, "stationary", "unit root not rejected"),
    "ljung_box_lag1": (ljung_box, "autocorrelated", "white noise not rejected"),
}


def series_tests(series: np.ndarray) -> list[tuple[str, float, int, float, str | None]]:
    """Each test's name, statistic, lags, p and verdict, for a series that varies."""
    rows = []
    for name, (test, rejected, kept) in TESTS.items():
        result = test(series)
        rows.append((name, *result, None if np.isnan(result.p) else rejected if result.p < 0.05 else kept))
    return rows
