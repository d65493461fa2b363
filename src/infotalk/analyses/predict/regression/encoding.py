"""Predictors as numbers for a model.

Each function learns from the training rows alone (a mask), and encodes all rows.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import ndtri

from infotalk.stats.amounts import covariate_columns

MAX_RANK = 300  # a text is cut to this many principal components, so that time grows linearly with the rows
MAX_CODES = 20  # a column with more distinct whole numbers is no set of categories
_DENSE = 1 / 16  # the share of rows from which a term counts as frequent

Weigh = Callable[[csr_array, np.ndarray], np.ndarray]


def varying(values: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Which columns have more than one value in the training rows."""
    known = values[train]
    return np.fmax.reduce(known, initial=-np.inf) > np.fmin.reduce(known, initial=np.inf)


def standardised(values: np.ndarray, train: np.ndarray) -> np.ndarray:
    """The columns that vary, as z scores. A missing value is the mean."""
    values = np.where(np.isfinite(values), values, np.nan)
    values = values[:, varying(values, train)]
    return np.nan_to_num((values - np.nanmean(values[train], axis=0)) / np.nanstd(values[train], axis=0))


def normal_scores(values: np.ndarray, train: np.ndarray) -> np.ndarray:
    """The same from ranks, so that neither skew nor an outlier matters."""
    scores = np.full(values.shape, np.nan)
    for column, target in zip(values.T, scores.T, strict=True):
        known = ~np.isnan(column)
        levels, counts = np.unique(column[train & known], return_counts=True)
        if len(levels):
            target[known] = np.interp(column[known], levels, ndtri((counts.cumsum() - counts / 2) / counts.sum()))
    return standardised(scores, train)


def unit_variance(features: np.ndarray, train: np.ndarray) -> tuple[np.ndarray, float]:
    """Features centred, and scaled together so that their variances add up to 1; and the factor that does it."""
    centred = features - features[train].mean(axis=0)
    total = np.square(centred[train]).sum() / train.sum()
    return (centred * total**-0.5, total**-0.5) if total > 1e-12 else (centred[:, :0], 0.0)


def _inner_products(matrix: csr_array | np.ndarray, train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function that multiplies by the products of all rows with the training rows, without forming those.

    The frequent terms hold most entries, and go many times faster as a dense matrix.
    """
    sparse = csr_array(matrix, dtype=np.float32)
    is_dense = np.bincount(sparse.indices, minlength=sparse.shape[1]) > _DENSE * sparse.shape[0]
    parts = [(part, part[train].T) for part in (sparse[:, is_dense].toarray(), sparse[:, ~is_dense].tocsc())]
    return lambda values: np.sum([part @ (own @ values.astype(np.float32)) for part, own in parts], 0, float)


def _components(matrix: csr_array | np.ndarray, train: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Few dense columns with the same inner products between any row and the training rows.

    Each lies along a sum of training rows; those sums' weights are returned too. With many rows, the columns are the
    main ones within a random subspace that one power iteration has turned towards them (Halko et al. 2011).
    """
    if train.sum() <= MAX_RANK:
        basis = np.eye(train.sum())
        products = (matrix @ matrix[train].T) @ basis
    else:
        multiply = _inner_products(matrix, train)
        start = np.random.RandomState(0).normal(size=(train.sum(), MAX_RANK + 10))
        basis = np.linalg.qr(multiply(start)[train]).Q
        products = multiply(basis)
    values, vectors = np.linalg.eigh(basis.T @ products[train])
    kept = values > (1e-9 if train.sum() <= MAX_RANK else 1e-6) * values[-1]
    rotation = vectors[:, kept] / np.sqrt(values[kept])
    if kept.sum() > MAX_RANK:
        columns = products[train] @ rotation
        rotation = rotation @ np.linalg.eigh(columns.T @ columns)[1][:, ::-1][:, :MAX_RANK]
    return products @ rotation, basis @ rotation


def main_components(centred: np.ndarray, count: int) -> np.ndarray:
    """The rows' values along the few directions in which they differ most."""
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, -count:]


def row_numbers(counts: csr_array) -> np.ndarray:
    """The row of each entry."""
    return np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))


def tf_idf(counts: csr_array, scales: np.ndarray) -> np.ndarray:
    """Each entry as (1 + ln count) × its term's scale, in rows of length 1."""
    values, rows = (1 + np.log(counts.data, dtype=float)) * scales[counts.indices], row_numbers(counts)
    return values / np.sqrt(np.bincount(rows, values**2)).clip(1)[rows]


def inverse_frequencies(counts: csr_array) -> np.ndarray:
    """The smoothed inverse document frequency of the terms in two rows, and 0 for the others."""
    rows_with = np.bincount(counts.indices, minlength=counts.shape[1])
    return (1 + np.log((1 + counts.shape[0]) / (1 + rows_with))) * (rows_with >= 2)


def root_rates(counts: csr_array, scales: np.ndarray) -> np.ndarray:
    """Each entry as the root of its share of the row × its term's scale."""
    rows = row_numbers(counts)
    return np.sqrt(counts.data / np.bincount(rows, counts.data)[rows]) * scales[counts.indices]


def inverse_spreads(counts: csr_array) -> np.ndarray:
    """1 / SD of the root rates of the terms in half of the rows, which tell more of style than of subject; else 0."""
    common = np.bincount(counts.indices, minlength=counts.shape[1]) >= counts.shape[0] / 2
    spreads = np.zeros(counts.shape[1])
    spreads[common] = weighed(counts, root_rates, common)[:, common].toarray().std(axis=0)
    return np.divide(1, spreads, np.zeros_like(spreads), where=spreads > 1e-12)


def weighed(counts: csr_array, weigh: Weigh, scales: np.ndarray) -> csr_array:
    return csr_array((weigh(counts, scales), counts.indices, counts.indptr), counts.shape)


class View(NamedTuple):
    """A way to see the text: the counts that it starts from, how training rows scale each term, and its entries."""

    terms: str
    scales: Callable[[csr_array], np.ndarray]
    weigh: Weigh


class EncodedView(NamedTuple):
    """A view's `features`, with a total variance of 1, and the way back from their weights to the terms'."""

    features: np.ndarray
    scales: np.ndarray
    term_weights: Callable[[np.ndarray], np.ndarray]


def encode_view(view: View, counts: csr_array, train: np.ndarray) -> EncodedView:
    scales = view.scales(counts[train])
    matrix = weighed(counts, view.weigh, scales)[:, scales > 0]
    if view.weigh is root_rates:  # nearly all are there, and far from 0
        matrix = matrix.toarray() - matrix[train].mean(axis=0)
    is_narrow = matrix.shape[1] <= MAX_RANK
    columns, sums = (matrix @ np.eye(matrix.shape[1]), None) if is_narrow else _components(matrix, train)
    features, factor = unit_variance(columns, train)

    def term_weights(weights: np.ndarray) -> np.ndarray:
        by_term = np.zeros((len(scales), weights.shape[1]))
        if factor:
            by_term[scales > 0] = factor * (weights if sums is None else matrix[train].T @ (sums @ weights))
        return by_term

    return EncodedView(features, scales, term_weights)


def is_categorical(column: pd.Series) -> bool:
    """Labels, or a few whole numbers that each recur: those may be codes, and categories can follow a line too."""
    if column.dtype.kind not in "iuf":
        return True
    return bool((column % 1 == 0).all() and column.nunique() <= min(MAX_CODES, len(column) / 5))


def indicators(column: pd.Series) -> np.ndarray:
    """A column of 0 and 1 for each distinct value."""
    return pd.get_dummies(column.to_numpy()).to_numpy(float)


def design(covariates: pd.DataFrame) -> np.ndarray:
    """Covariates for least squares, without the constant."""
    labels = {name: column.astype("str") for name, column in covariates.items() if is_categorical(column)}
    return covariate_columns(covariates.assign(**labels)).to_numpy(float)
