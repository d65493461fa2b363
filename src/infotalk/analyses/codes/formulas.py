"""What follows a label, with other things held: a linear regression within strata.

By the theorem of Frisch, Waugh and Lovell, a label's coefficient is the slope between what the held terms leave of the
label and what they leave of the outcome. So one fit serves every label and every outcome.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import solve

_RIDGE = 1e-8  # The held terms are collinear. This picks one solution, and changes no residual that matters.
_FADING = 40  # utterances. Drift is allowed for if it takes so long to fade, or longer.
_MEAN_DISTANCE = 2 / np.sqrt(3)  # between two of some evenly spread places, in their SDs


def indicators(numbers: np.ndarray, width: int | None = None) -> sparse.csr_array:
    """A column of 0 and 1 for each number from 0 up. A row whose number is negative has no 1."""
    rows = np.flatnonzero(numbers >= 0)
    shape = len(numbers), numbers.max(initial=-1) + 1 if width is None else width
    return sparse.csr_array((np.ones(len(rows)), (rows, numbers[rows])), shape=shape)


def group_numbers(*keys: np.ndarray) -> np.ndarray:
    """A number for each combination of some keys, or -1 where one of them is empty."""
    table = pd.DataFrame(dict(enumerate(keys)))
    return table.groupby(list(table), sort=False).ngroup().fillna(-1).to_numpy(int)


def held_terms(
    roles: np.ndarray, *, categories: Sequence[np.ndarray], lines: Sequence[np.ndarray], fewest: int
) -> sparse.csr_array:
    """For each role apart: a term for each category that the `fewest` rows have, and a slope for each line."""
    terms = []
    for values in categories:
        of_values = indicators(group_numbers(roles, values))
        terms.append(of_values[:, np.flatnonzero(of_values.sum(axis=0) >= fewest)])
    of_roles = indicators(group_numbers(roles))
    for values in lines:
        terms += [of_roles * np.nan_to_num(values)[:, None], of_roles * np.isnan(values)[:, None]]
    return sparse.hstack(terms, "csr")


def residuals(values: np.ndarray, *, strata: np.ndarray, terms: sparse.csr_array) -> np.ndarray:
    """What least squares leaves of each column of `values`, given some terms and a constant for each stratum."""
    members = indicators(strata)
    averaging = sparse.diags_array(1 / members.sum(axis=0).clip(1)) @ members.T
    in_strata = terms.T @ members
    gram = (terms.T @ terms - in_strata @ (averaging @ terms)).toarray()
    ridge = np.diag(_RIDGE * (terms * terms).sum(axis=0).clip(1))
    weights = solve(gram + ridge, terms.T @ values - in_strata @ (averaging @ values), assume_a="pos")
    left = values - terms @ weights
    left -= (averaging @ left)[strata]
    return left


def _group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    members = indicators(groups)
    return (members.T @ values / members.sum(axis=0).clip(1)[:, None])[groups]


def slow_parts(values: np.ndarray, *, strata: np.ndarray, roles: np.ndarray) -> np.ndarray:
    """How far each row's stratum lies from its role's mean, without what comes of one row persisting into the next."""
    means = _group_means(values, strata)
    within = values - means
    last_rows = pd.Series(np.arange(len(strata))).groupby(strata).shift(fill_value=-1).to_numpy()
    products = np.einsum("ij,ij->j", within[last_rows >= 0], within[last_rows[last_rows >= 0]])
    squares = np.einsum("ij,ij->j", within, within)
    persistence = (products / np.where(squares > 0, squares, 1)).clip(0)
    return (means - _group_means(values, group_numbers(roles))) * (1 - persistence)


def drift_shares(places: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """How much of the covariance of `slow_parts` slow drift can leave within each row's stratum.

    A reply is one utterance from its label, and the regression sets it against the others of its stratum. Drift that
    both speakers share ties it more closely to the label than those, by as much as fades over their further distance.
    """
    spread = pd.Series(places).groupby(strata).transform("std", ddof=0).to_numpy()
    return (_MEAN_DISTANCE * spread - 1).clip(0) / _FADING


class Slopes(NamedTuple):
    """The sums, in each unit, whose ratio over all units is a label's coefficient for an outcome."""

    products: np.ndarray  # unit × label × outcome
    products_beyond_drift: np.ndarray  # the same, less an allowance for drift that both speakers share
    squares: np.ndarray  # unit × label
    unexplained: np.ndarray  # the mean square of what the held terms leave of each outcome

    @property
    def coefficients(self) -> np.ndarray:
        """By label and outcome: how much higher the outcome is after that label than after the others."""
        spread = self.squares.sum(axis=0)
        return self.products.sum(axis=0) / np.where(spread > 0, spread, np.nan)[:, None]


def held_slopes(
    labels: np.ndarray,
    outcomes: np.ndarray,
    *,
    strata: np.ndarray,
    terms: sparse.csr_array,
    units: np.ndarray,
    roles: np.ndarray,
    places: np.ndarray,
) -> Slopes:
    """Regress each column of `outcomes` on each column of `labels` in turn, beside the terms and the strata.

    `roles` are those of the replies, and `places` numbers them among all utterances.
    """
    left = residuals(np.hstack([labels, outcomes]), strata=strata, terms=terms)
    # The ridge leaves a trace of what the terms explain wholly, and that trace would get a slope.
    left[np.abs(left) < np.sqrt(_RIDGE)] = 0
    of_labels, of_outcomes = np.hsplit(left, [labels.shape[1]])
    rows_of_units = np.split(np.argsort(units, kind="stable"), np.bincount(units).cumsum()[:-1])

    def products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.array([first[rows].T @ second[rows] for rows in rows_of_units])

    slow_labels, slow_outcomes = (slow_parts(values, strata=strata, roles=roles) for values in (labels, outcomes))
    held = products(of_labels, of_outcomes)
    return Slopes(
        products=held,
        products_beyond_drift=held - products(slow_labels * drift_shares(places, strata)[:, None], slow_outcomes),
        squares=indicators(units).T @ of_labels**2,
        unexplained=(of_outcomes**2).mean(axis=0),
    )
