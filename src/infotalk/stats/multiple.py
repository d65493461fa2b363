"""Correction for many tests."""

import numpy as np
from numpy.typing import ArrayLike


def q_values(p: ArrayLike) -> np.ndarray:
    """Benjamini-Hochberg q for each p. An empty p stays empty and does not count as a test."""
    values = np.asarray(p, float)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))][::-1]
    q = np.full(len(values), np.nan)
    q[order] = np.minimum.accumulate(values[order] * len(order) / np.arange(len(order), 0, -1))
    return q


def _allowance(shares: np.ndarray, n_found: np.ndarray | int) -> np.ndarray:
    """The part of the level that each test may use, if so many are found. It is never more than the whole."""
    return np.minimum(shares * n_found, 1)


def weighted_q_values(p: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The q of Benjamini and Hochberg's procedure with weights (Genovese, Roeder and Wasserman 2006).

    `shares` add up to 1. Unlike theirs, no q is below its p, so that a heavy weight cannot make a finding of a test
    that fails by itself. That limit is part of the procedure, which therefore still bounds the false discovery rate.
    """
    q = np.ones(len(p))
    for n_found in range(1, len(p) + 1):
        levels = p / _allowance(shares, n_found)
        level_for_so_many = np.partition(levels, n_found - 1)[n_found - 1]
        q = np.minimum(q, np.maximum(levels, level_for_so_many))
    return q


def thresholds(p: np.ndarray, shares: np.ndarray, level: float) -> np.ndarray:
    """For each test, the p below which its weighted q is below `level`, while the other tests stay as they are."""
    most_found = np.ones(len(p), int)
    for n_found in range(1, len(p) + 1):
        passes = p < level * _allowance(shares, n_found)
        most_found[passes.sum() - passes >= n_found - 1] = n_found
    return level * _allowance(shares, most_found)
