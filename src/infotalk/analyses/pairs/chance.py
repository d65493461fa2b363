"""Tests of observed values against their controls, for one pair and for the corpus."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import splu

from infotalk.stats.intervals import ROUNDING


def against_draws(observed: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The rows mean, z and two-sided p = (1 + b) / (1 + B), for each column of `draws`. NaN is no draw.

    Distances are taken from the mean of the draws and the observed value together. That treats them all
    alike, so p is exact.
    """
    valid = ~np.isnan(draws)
    count = np.where(valid.any(axis=0) & ~np.isnan(observed), valid.sum(axis=0), np.nan)
    gaps = np.where(valid, draws - observed, 0)
    mean, tolerance = gaps.sum(axis=0) / count, ROUNDING * np.abs(observed)
    spread = np.sqrt((valid * (gaps - mean) ** 2).sum(axis=0) / np.maximum(count - 1, 1))
    centre = mean * count / (count + 1)
    extreme = (valid & (np.abs(gaps - centre) >= np.abs(centre) - tolerance)).sum(axis=0)
    return np.array(
        [observed + mean, -mean / np.where(spread > tolerance, spread, np.nan), (1 + extreme) / (1 + count)]
    )


def partner_effect(
    values: np.ndarray,
    pair: np.ndarray,
    partner: np.ndarray,
    real: np.ndarray,
    weights: np.ndarray,
    dialogue: np.ndarray,
) -> pd.Series:
    """How much higher values are with the real partner than with strangers. Each array has an entry a pairing.

    A stranger serves many pairs, and some people score high with anybody. Drawing strangers independently
    would count those differences as chance, though they cancel over the corpus, and the test would be far
    too timid. So this fits value = pair + partner + effect × real.

    Returns a value for each `dialogue`: their mean is the effect, and their spread gives its error.
    """
    pair, partner = (np.unique(codes, return_inverse=True)[1] for codes in (pair, partner))
    cells, rows = np.arange(len(values)), pair.max() + 1
    columns = np.concatenate([pair, rows + partner])
    design = sparse.csr_array((np.ones(len(columns)), (np.tile(cells, 2), columns)))
    weighted = design.T.multiply(weights).tocsr()
    # The pairs' and partners' levels are fixed only up to a constant, which a trace of ridge settles.
    solver = splu((weighted @ design + 1e-11 * sparse.eye_array(design.shape[1])).tocsc(), "MMD_AT_PLUS_A", 0)
    both = np.column_stack([real, values - values.mean()])
    x, y = (both - design @ solver.solve(weighted @ both)).T
    information, spare = weights @ x**2, len(values) - design.shape[1]
    if information < 1e-6 or spare <= 0:  # so few pairings that a partner's own level cannot be told from the effect
        return pd.Series(dtype=float)
    effect = weights @ (x * y) / information
    scores = pd.Series(weights * x * (y - effect * x)).groupby(dialogue).sum()
    varies = np.ptp(y) > 1e-8 * np.abs(values).max()
    return effect + varies * scores * len(scores) / information * np.sqrt((len(values) - rows) / spare)


def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's r; NaN for fewer than three values, or for values that do not vary."""
    if len(x) < 3 or any(np.ptp(one) <= ROUNDING * np.abs(one).max() for one in (x, y)):
        return np.nan
    return float(np.corrcoef(x, y)[0, 1])
