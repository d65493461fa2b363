"""Centring, scaling and a least-squares line, within each of many groups at once."""

import numpy as np


def centred(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each value less the mean of its group."""
    return values - np.bincount(groups, values)[groups] / np.bincount(groups)[groups]


def z_scores(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The same in units of the group's standard deviation; 0 in a group that does not vary."""
    deviations = centred(values, groups)
    spread = np.sqrt(np.bincount(groups, deviations**2)[groups] / np.bincount(groups)[groups])
    return deviations / np.where(spread > 1e-12 * np.abs(values).max(initial=0), spread, np.inf)


def fit_lines(x: np.ndarray, y: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each group's slope, NaN where `x` does not vary, and each row's residual."""
    x, y = centred(x, groups), centred(y, groups)
    spread = np.bincount(groups, x * x)
    slopes = np.bincount(groups, x * y) / np.where(spread > 1e-12, spread, np.nan)
    return slopes, y - np.nan_to_num(slopes)[groups] * x
