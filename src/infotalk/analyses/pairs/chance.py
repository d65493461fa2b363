"""The tests of observed values against their controls."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import splu

from infotalk.stats.intervals import ROUNDING

_RIDGE = 1e-11  # the levels of pairs and partners are fixed only up to a constant, which this trace settles
_LEAST_INFORMATION = 1e-6  # with less, a partner's own level cannot be told from the effect
_FIT_ERROR = 1e-8  # relative to the values, this is what the ridge and rounding leave of a perfect fit


def against_draws(observed: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The rows mean, z and two-sided p = (1 + b) / (1 + B), for each column of `draws`. NaN is no draw.

    Distances are taken from the mean of the draws and the observed value together. That treats them all
    alike, so p is exact.
    """
    valid = ~np.isnan(draws)
    count = np.where(valid.any(axis=0) & ~np.isnan(observed), valid.sum(axis=0), np.nan)
    gaps = np.where(valid, draws - observed, 0)
    mean = gaps.sum(axis=0) / count
    tolerance = ROUNDING * np.abs(observed)
    spread = np.sqrt((valid * (gaps - mean) ** 2).sum(axis=0) / np.maximum(count - 1, 1))
    centre = mean * count / (count + 1)
    extreme = (valid & (np.abs(gaps - centre) >= np.abs(centre) - tolerance)).sum(axis=0)
    z = -mean / np.where(spread > tolerance, spread, np.nan)
    return np.array([observed + mean, z, (1 + extreme) / (1 + count)])


def partner_effect(values: np.ndarray, pairings: pd.DataFrame, held: np.ndarray) -> pd.Series:
    """How much higher values are with the real partner than with strangers.

    For each value, `pairings` has its `pair`, `partner`, `dialogue` and `weight`, and whether it `is_real`.
    `held` has a column for each other way in which real partners are more, or less, alike than strangers.

    A stranger serves many pairs, and some people score high with anybody. Drawing strangers independently
    would count those differences as chance, though they cancel over the corpus, and the test would be far
    too timid. So this fits value = pair + partner + slopes × held + effect × real.

    Returns a value for each dialogue: their mean is the effect, and their spread gives its error.
    """
    pair, partner = (np.unique(pairings[name], return_inverse=True)[1] for name in ("pair", "partner"))
    weights = pairings["weight"].to_numpy()
    n_pairs = pair.max() + 1
    columns = np.concatenate([pair, n_pairs + partner])
    design = sparse.csr_array((np.ones(len(columns)), (np.tile(np.arange(len(values)), 2), columns)))
    weighted = design.T.multiply(weights).tocsr()
    solver = splu((weighted @ design + _RIDGE * sparse.eye_array(design.shape[1])).tocsc(), "MMD_AT_PLUS_A", 0)
    terms = np.column_stack([pairings["is_real"], values - values.mean(), held])
    terms = terms - design @ solver.solve(weighted @ terms)
    freedom = len(values) - design.shape[1]
    for column in range(2, terms.shape[1]):
        gap = terms[:, column]
        if (spread := weights @ gap**2) >= _LEAST_INFORMATION:
            terms = terms - np.outer(gap, (weights * gap) @ terms / spread)
            freedom -= 1
    x, y = terms[:, :2].T
    information = weights @ x**2
    if information < _LEAST_INFORMATION or freedom <= 0:
        return pd.Series(dtype=float)
    effect = weights @ (x * y) / information
    scores = pd.Series(weights * x * (y - effect * x)).groupby(pairings["dialogue"].to_numpy()).sum()
    if np.ptp(y) <= _FIT_ERROR * np.abs(values).max():
        return pd.Series(effect, scores.index)
    return effect + scores * len(scores) / information * np.sqrt((len(values) - n_pairs) / freedom)


def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's r; NaN for fewer than three values, or for values that do not vary."""
    if len(x) < 3 or any(np.ptp(values) <= ROUNDING * np.abs(values).max() for values in (x, y)):
        return np.nan
    return float(np.corrcoef(x, y)[0, 1])
