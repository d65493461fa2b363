"""Regressions of an outcome on one measure at a time, with errors that allow for groups."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.special import betainc

from infotalk.stats.folds import group_sums
from infotalk.stats.intervals import t_effect
from infotalk.stats.multiple import q_values

MIN_GROUPS = 3
# If what is held explains more of a measure's variance than this, the slope rests on the little that is left of it.
MOST_EXPLAINED = 0.99
_TINY = 1e-9


def _basis(held: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span the constant and `held`, whose own may be sums of each other."""
    columns = np.column_stack([np.ones(len(held)), held])
    lengths = np.linalg.norm(columns, axis=0)
    return orth(columns / np.where(lengths > 0, lengths, 1), _TINY)


def _slopes(x: np.ndarray, y: np.ndarray, basis: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The least-squares slope on each column of `x` beside the `basis`, its jackknife error, and its ordinary p."""
    # Without group g, the sums of products lose its rows, and the fit on the basis moves by a term in these inverses.
    inverses = np.linalg.pinv(
        np.eye(basis.shape[1]) - np.stack([group_sums(basis * vector[:, None], groups) for vector in basis.T], axis=1),
        hermitian=True,
        rtol=_TINY,
    )
    residual_y = y - basis @ (basis.T @ y)
    results, freedom = np.full((3, x.shape[1]), np.nan), len(y) - basis.shape[1] - 1
    for number, column in enumerate(x.T):
        column = column - column.mean()
        residual = column - basis @ (basis.T @ column)
        both = np.column_stack([residual, residual_y])
        products = residual @ both
        along_x, along_y = (group_sums(basis * vector[:, None], groups) for vector in both.T)
        moved = np.einsum("gi,gij->gj", along_x, inverses)
        without = products - group_sums(both * residual[:, None], groups)
        without -= np.column_stack([(moved * along_x).sum(axis=1), (moved * along_y).sum(axis=1)])
        if np.ptp(column) > 0 and without[:, 0].min() > _TINY * (column @ column):
            slope = products[1] / products[0]
            spread = np.square(without[:, 1] / without[:, 0] - slope).mean() * (len(without) - 1)
            unexplained = np.square(residual_y - slope * residual).sum() / max(residual_y @ residual_y, 1e-300)
            results[:, number] = slope, np.sqrt(spread), betainc(freedom / 2, 0.5, min(unexplained, 1))
    return results


def _known_together(values: np.ndarray, held: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each set of rows that have `held` and some columns of `values`, with the numbers of those columns."""
    known = np.isfinite(values) & np.isfinite(held).all(axis=1)[:, None]
    patterns = pd.Series([np.packbits(column).tobytes() for column in known.T], dtype=object)
    for columns in patterns.groupby(patterns).indices.values():
        yield known[:, columns[0]], np.asarray(columns)


def _has_room(n_rows: int, basis: np.ndarray) -> bool:
    """Whether rows are left for a slope and its error, once the basis is fitted."""
    return bool(n_rows > basis.shape[1] + 2)


def determined_by(held: np.ndarray, measures: pd.DataFrame) -> list[str]:
    """The measures that vary, but hardly at all once the columns of `held` are kept constant."""
    values = measures.to_numpy(float, na_value=np.nan)
    is_determined = np.zeros(values.shape[1], bool)
    for rows, columns in _known_together(values, held):
        if rows.any() and _has_room(rows.sum(), basis := _basis(held[rows])):
            x = values[rows][:, columns]
            left = x - basis @ (basis.T @ x)
            is_determined[columns] = (np.ptp(x, axis=0) > 0) & (left.var(axis=0) < (1 - MOST_EXPLAINED) * x.var(axis=0))
    return list(measures.columns[is_determined])


def effects(measures: pd.DataFrame, y: np.ndarray, held: np.ndarray, groups: np.ndarray) -> pd.DataFrame:
    """The outcome's slope on each measure, with the columns of `held` kept constant, over the rows that have them.

    The error is the cluster jackknife's (CR3), and t has G − 1 degrees of freedom. `beta` is the slope in SDs of
    both. A measure gets empty values if, beside `held`, it does not vary in at least two groups.
    """
    values = measures.to_numpy(float, na_value=np.nan)
    slope, se, plain, scale, n_groups = np.full((5, values.shape[1]), np.nan)
    n_rows = np.zeros(values.shape[1], int)
    for rows, columns in _known_together(values, held):
        n_rows[columns] = rows.sum()
        x, used = values[rows][:, columns], pd.factorize(groups[rows])[0]
        n_groups[columns] = used.max(initial=-1) + 1
        if n_groups[columns[0]] < MIN_GROUPS or np.ptp(y[rows]) == 0:
            continue
        basis = _basis(held[rows])
        if _has_room(len(x), basis):
            slope[columns], se[columns], plain[columns] = _slopes(x, y[rows], basis, used)
            scale[columns] = x.std(axis=0) / y[rows].std()
    df = np.where(np.isnan(slope), np.nan, n_groups - 1)
    _, low, high, _, p = t_effect(slope, se, df)
    estimates = {"estimate": slope, "se": se, "low": low, "high": high}
    betas = {"beta": slope * scale, "beta_low": low * scale, "beta_high": high * scale}
    return pd.DataFrame({**estimates, **betas, "n": n_rows, "df": df, "p": p, "p_plain": plain}, index=measures.columns)


def cautious_q(slopes: pd.DataFrame) -> np.ndarray:
    """q from the larger of each effect's two p.

    A robust error is now and then far too small by chance, and a search of many measures finds just those.
    """
    return q_values(np.maximum(slopes["p"], slopes["p_plain"]))
