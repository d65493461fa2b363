"""Columns that nobody named, such as a site, by which both the talk and the outcome differ.

A consequence of the outcome, or a second outcome, goes with both as well. But talk that tells of the outcome goes on
doing so among rows that are alike in such a column. A column is a confound only if some of the talk follows it at equal
outcomes, and does not follow the outcome within its values.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.special import fdtrc

from infotalk.analyses.predict.regression.effects import effects
from infotalk.analyses.predict.regression.encoding import MAX_CODES, design, normal_scores
from infotalk.stats.claims import LEVEL
from infotalk.stats.folds import group_sums, linked_groups

_DECISIVE = 20  # the talk's p for the column must be this many times smaller than its p for the outcome
_LINE_DOUBT = 100  # talk that rises evenly with a column of numbers needs this much more, since that may be a rating
_FOLLOWS_OUTCOME = 0.01  # talk with a smaller p than this within the column's values is no sign of a confound
_FEWEST_TEAMS = 8  # fewer labels, each with a single outcome, are other words for the outcome
_TINY = 1e-9


@dataclass(frozen=True)
class Confounds:
    """By name, each row's value as a code from 0. A column of few values is a covariate, and one of many a group."""

    codes: dict[str, np.ndarray] = field(default_factory=dict)
    of_numbers: tuple[str, ...] = ()

    def one_by_one(self) -> list["Confounds"]:
        """The columns of names together, and each column of numbers by itself.

        Numbers may be a rating, or a step on the way to the outcome, and several of those would leave nothing to test.
        """
        of_names = [name for name in self.codes if name not in self.of_numbers]
        sets = filter(None, [of_names, *([name] for name in self.of_numbers)])
        return [Confounds({name: self.codes[name] for name in names}) for names in sets]

    @property
    def treatments(self) -> dict[str, str]:
        return {name: "covariate" if codes.max() < MAX_CODES else "group" for name, codes in self.codes.items()}

    def covariates(self, n_rows: int) -> pd.DataFrame:
        few = {name: self.codes[name].astype(str) for name, how in self.treatments.items() if how == "covariate"}
        return pd.DataFrame(few, range(n_rows))

    def linked(self, groups: np.ndarray) -> np.ndarray:
        """The rows' groups, joined by those that are groups."""
        many = [self.codes[name] for name, how in self.treatments.items() if how == "group"]
        return linked_groups([pd.Series(codes) for codes in (groups, *many)], len(groups))

    def account_for(self, predicted: np.ndarray, y: np.ndarray, *, held: np.ndarray, groups: np.ndarray) -> bool:
        """Whether a prediction is not shown to go with the outcome among rows that are alike in these columns."""
        beside = np.column_stack([held, design(self.covariates(len(y)))])
        for codes in self.codes.values():
            x, outcome, others = (_within(values, codes) for values in (predicted[:, None], y[:, None], beside))
            plain = _p_of_gain(_fit(x, beside, codes), _fit(x, np.column_stack([beside, y]), codes))[0]
            slope = effects(pd.DataFrame(x), y=outcome[:, 0], held=others, groups=groups).iloc[0]
            if not (slope["estimate"] > 0 and slope["p"] < LEVEL and plain < LEVEL):
                return True
        return False


class _Fit(NamedTuple):
    """The squared error that least squares leaves of each column, and its degrees of freedom."""

    errors: np.ndarray
    freedom: int


def _means(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return group_sums(values, codes) / np.bincount(codes)[:, None]


def _within(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Columns less their mean for each code. One that the codes settle is exactly 0."""
    left = values - _means(values, codes)[codes]
    return left * (np.linalg.norm(left, axis=0) > _TINY * np.linalg.norm(values, axis=0))


def _fit(values: np.ndarray, held: np.ndarray, codes: np.ndarray | None = None) -> _Fit:
    """Regress on `held` and on a mean for each code, without a column for each."""
    codes = np.zeros(len(values), int) if codes is None else codes
    values, held = _within(values, codes), _within(held, codes)
    lengths = np.linalg.norm(held, axis=0)
    basis = orth(held[:, lengths > 0] / lengths[lengths > 0], _TINY) if lengths.any() else held[:, :0]
    errors = np.square(values - basis @ (basis.T @ values)).sum(axis=0)
    return _Fit(errors, len(values) - codes.max() - 1 - basis.shape[1])


def _p_of_gain(without: _Fit, full: _Fit) -> np.ndarray:
    """The F test of what the full model adds. It is 1 where nothing was added, or nothing is left to test by."""
    added = without.freedom - full.freedom
    if min(added, full.freedom) < 1:
        return np.ones(len(full.errors))
    gain = (without.errors - full.errors).clip(0) / added
    return fdtrc(added, full.freedom, gain / np.maximum(full.errors / full.freedom, _TINY))


def _recodes_outcome(column: pd.Series, codes: np.ndarray, y: np.ndarray) -> bool:
    """Whether the outcome is a summary of the column, as giving or not is of the sum given."""
    if _within(y[:, None], codes).any():
        return False
    if codes.max() + 1 < _FEWEST_TEAMS:
        return True
    in_order = pd.Series(y).groupby(column.to_numpy()).first()
    return column.dtype.kind in "iuf" and (in_order.is_monotonic_increasing or in_order.is_monotonic_decreasing)


def _is_confound(column: pd.Series, y: np.ndarray, *, talk: np.ndarray, held: np.ndarray, n_tried: np.ndarray) -> bool:
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    if not _p_of_gain(_fit(y, held), _fit(y, held, codes))[0] < LEVEL:
        return False
    with_outcome = np.column_stack([held, y, normal_scores(y, np.ones(len(y), bool))])
    full = _fit(talk, with_outcome, codes)
    of_column, of_outcome = _p_of_gain(_fit(talk, with_outcome), full), _p_of_gain(_fit(talk, held, codes), full)
    if column.dtype.kind in "iuf" and column.nunique() > 2:
        line = column.astype(float).fillna(column.mean()).to_numpy()
        off_the_line = _p_of_gain(_fit(talk, np.column_stack([with_outcome, line])), full)
        of_column = np.minimum(off_the_line, _LINE_DOUBT * of_column)
    return bool(((of_outcome > _FOLLOWS_OUTCOME) & (_DECISIVE * n_tried * of_column < of_outcome)).any())


def find_confounds(
    unused: pd.DataFrame,
    y: np.ndarray,
    *,
    predicted: np.ndarray,
    talk: np.ndarray,
    held: np.ndarray,
    groups: np.ndarray,
) -> Confounds:
    """Find the `unused` columns that confound the outcome with its prediction, or with some column of `talk`.

    The prediction and the column that goes most with the outcome are what would be claimed, so each counts by itself.
    The other columns are corrected for their number. A column that is the same within each group is judged by groups.
    """
    if unused.empty:
        return Confounds()
    outcome, every_row = y[:, None], np.ones(len(y), bool)
    talk = normal_scores(talk, every_row)
    n_tried = np.full(talk.shape[1], talk.shape[1])
    n_tried[_p_of_gain(_fit(talk, held), _fit(talk, np.column_stack([held, y]))).argsort()[:1]] = 1
    talk, n_tried = np.column_stack([predicted / y.std(), talk]), np.append(1, n_tried)
    confounds = {}
    for name, column in unused.items():
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        is_within_groups = not _within(
            groups[:, None].astype(float), codes
        ).any()  # The folds keep it together already.
        if is_within_groups or _recodes_outcome(column, codes, y):
            continue
        is_of_groups = not _within(codes[:, None].astype(float), groups).any()
        units = groups if is_of_groups else np.arange(len(y))
        of_units = column.iloc[np.unique(units, return_index=True)[1]]
        scaled = _means(outcome / y.std(), units)
        if _is_confound(of_units, scaled, talk=_means(talk, units), held=_means(held, units), n_tried=n_tried):
            confounds[str(name)] = codes
    return Confounds(confounds, tuple(name for name in confounds if unused[name].dtype.kind in "iuf"))
