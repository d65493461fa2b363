"""An allowance for slow drift that both speakers share, which makes a code seem to follow itself.

If the speakers drift together, a label goes with the partner's replies less and less as those lie further off. Near and
far replies show how much less for each utterance. The regression sets a reply, one utterance from the label, against
the others of its stratum, so drift adds that rate times their further distance. `pairs` numbers who replies to whom.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

# Steps among one speaker's replies to another. Nearer ones are left out, since a true effect lingers in them.
_NEAR, _FAR = range(3, 7), range(7, 19)
_MEAN_DISTANCE = 2 / np.sqrt(3)  # between two of some evenly spread places, in their SDs
_LEVELLING_OFF = (
    2  # Drift is steepest close by, so the rate further off understates it. Too much errs on the safe side.
)


def _running_sums(values: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros_like(values[:1]), values]).cumsum(axis=0)


class _Around(NamedTuple):
    """The rows of each row's pair that lie some steps before or after it. Both fields are 0 where there are none."""

    means: sparse.csr_array  # It turns `_running_sums` into those rows' means.
    distance: np.ndarray  # their mean distance, in utterances

    @classmethod
    def of(cls, steps: range, *, pairs: np.ndarray, places: np.ndarray) -> "_Around":
        """`pairs` is sorted."""
        n = len(pairs)
        edges = np.arange(n)[:, None] + [1 - steps.stop, 1 - steps.start, steps.start, steps.stop]
        edges = edges.clip(pairs.searchsorted(pairs)[:, None], pairs.searchsorted(pairs, "right")[:, None])
        both, after_less_before = np.array([-1, 1, -1, 1]), np.array([1, -1, -1, 1])
        n_rows = (edges @ both).clip(1)
        distance = (_running_sums(places)[edges] - places[:, None] * edges) @ after_less_before / n_rows
        weights = (both / n_rows[:, None]).ravel()
        return cls(sparse.csr_array((weights, edges.ravel(), len(both) * np.arange(n + 1)), (n, n + 1)), distance)


def drift_shares(outcomes: np.ndarray, *, pairs: np.ndarray, places: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """For each reply, values whose product with its label's `surprises` is what drift may add to a slope's numerator."""
    order = np.argsort(pairs, kind="stable")
    near, far = (_Around.of(steps, pairs=pairs[order], places=places[order]) for steps in (_NEAR, _FAR))
    spread = pd.Series(places).groupby(strata).transform("std", ddof=0).to_numpy()[order]
    further = (_MEAN_DISTANCE * spread - 1).clip(0)
    apart = np.maximum(far.distance - near.distance, further)  # The rate is not carried beyond where it is seen.
    weights = np.where(far.distance > 0, _LEVELLING_OFF * further / apart.clip(1), 0)
    contrasts = sparse.diags_array(weights) @ (near.means - far.means)
    return contrasts[np.argsort(order)] @ _running_sums(surprises(outcomes, pairs)[order])


def surprises(values: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """What a pair's mean and last row leave of each column, since a code that only persists is no drift."""
    rows = np.arange(len(pairs))
    sums = sparse.csr_array((np.ones(len(pairs)), (pairs, rows))) @ values
    centred = values - (sums / np.bincount(pairs).clip(1)[:, None])[pairs]
    last_rows = pd.Series(rows).groupby(pairs).shift(fill_value=-1).to_numpy()
    last = centred[last_rows]
    last[last_rows < 0] = 0
    products, squares = np.einsum("ij,ij->j", centred, last), np.einsum("ij,ij->j", last, last)
    last *= products / np.where(squares > 0, squares, 1)
    return centred - last
