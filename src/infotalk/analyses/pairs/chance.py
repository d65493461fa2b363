"""Who may stand in for a speaker, and the tests of observed values against their controls."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import splu

from infotalk.stats.intervals import ROUNDING

_SIMILAR = 2  # lengths within this factor are similar
_ENOUGH_STRANGERS = 19  # the fewest with which p can reach .05
_RIDGE = 1e-11  # the levels of pairs and partners are fixed only up to a constant, which this trace settles
_LEAST_INFORMATION = 1e-6  # with less, a partner's own level cannot be told from the effect
_FIT_ERROR = 1e-8  # relative to the values, this is what the ridge and rounding leave of a perfect fit


@dataclass(frozen=True)
class Cast:
    """Integer codes, one for each speaker of each dialogue. Speakers of one `kind` can replace each other."""

    dialogue: np.ndarray
    person: np.ndarray
    kind: np.ndarray


def find_strangers(
    cast: Cast, lengths: np.ndarray, pairs: np.ndarray, limit: int, rng: np.random.Generator, *, cut: bool
) -> Iterator[np.ndarray]:
    """For each pair (a, b), up to `limit` distinct speakers to put in b's place, the best first.

    They are second speakers of other dialogues, of b's kind, neither a nor b in person, and the nearest
    to b in length. If they will be `cut` to b's length, those who are at least as long come first.
    """
    seconds = rng.permutation(np.unique(pairs[:, 1]))  # ties in length fall at random
    pool = seconds[np.lexsort((lengths[seconds], cast.kind[seconds]))]
    place = np.zeros(len(lengths), int)
    place[pool] = np.arange(len(pool))
    kinds = cast.kind[pool]
    by_person = np.bincount(cast.person[pool], minlength=len(lengths))
    by_dialogue = np.bincount(cast.dialogue[pool], minlength=len(lengths))
    for a, b in pairs:
        first, last = np.searchsorted(kinds, [cast.kind[b], cast.kind[b] + 1])
        reach = limit + by_person[cast.person[a]] + by_person[cast.person[b]] + by_dialogue[cast.dialogue[b]]
        near = pool[max(place[b] - reach, first) : min(place[b] + reach + 1, last)]
        people = cast.person[near]
        near = near[(cast.dialogue[near] != cast.dialogue[b]) & (people != cast.person[a]) & (people != cast.person[b])]
        relative = lengths[near] / lengths[b]
        similar = (relative >= (1 if cut else 1 / _SIMILAR)) & (relative <= _SIMILAR)
        order = np.lexsort((np.abs(place[near] - place[b]), np.abs(np.log(relative)), cut & (relative < 1)))
        if cut:
            order = order[relative[order] >= 1 / _SIMILAR]
        yield near[order[: min(max(np.count_nonzero(similar), _ENOUGH_STRANGERS), limit)]]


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


def partner_effect(values: np.ndarray, pairings: pd.DataFrame) -> pd.Series:
    """How much higher values are with the real partner than with strangers.

    For each value, `pairings` has its `pair`, `partner`, `dialogue` and `weight`, and whether it `is_real`.

    A stranger serves many pairs, and some people score high with anybody. Drawing strangers independently
    would count those differences as chance, though they cancel over the corpus, and the test would be far
    too timid. So this fits value = pair + partner + effect × real.

    Returns a value for each dialogue: their mean is the effect, and their spread gives its error.
    """
    pair, partner = (np.unique(pairings[name], return_inverse=True)[1] for name in ("pair", "partner"))
    weights = pairings["weight"].to_numpy()
    n_pairs = pair.max() + 1
    columns = np.concatenate([pair, n_pairs + partner])
    design = sparse.csr_array((np.ones(len(columns)), (np.tile(np.arange(len(values)), 2), columns)))
    weighted = design.T.multiply(weights).tocsr()
    solver = splu((weighted @ design + _RIDGE * sparse.eye_array(design.shape[1])).tocsc(), "MMD_AT_PLUS_A", 0)
    both = np.column_stack([pairings["is_real"], values - values.mean()])
    x, y = (both - design @ solver.solve(weighted @ both)).T
    information = weights @ x**2
    freedom = len(values) - design.shape[1]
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
