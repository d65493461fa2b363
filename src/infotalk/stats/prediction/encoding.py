"""Predictors as numbers for a model.

Each function learns from the training rows alone (a mask), and encodes all rows.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array
from scipy.special import ndtri

MAX_RANK = 300  # a text is cut to this many principal components, so that time grows linearly with the rows
_MAX_CODES = 20


def standardised(values: np.ndarray, train: np.ndarray) -> np.ndarray:
    """The columns that vary, as z scores. A missing value is the mean."""
    known = np.ma.masked_invalid(values[train])
    varies = np.ma.filled(known.max(axis=0) > known.min(axis=0), False)
    known = known[:, varies]
    return np.nan_to_num((values[:, varies] - known.mean(axis=0).data) / known.std(axis=0).data)


def normal_scores(values: np.ndarray, train: np.ndarray) -> np.ndarray:
    """The same from ranks, so that neither skew nor an outlier matters."""
    scores = np.full(values.shape, np.nan)
    for column, target in zip(values.T, scores.T, strict=True):
        known = ~np.isnan(column)
        levels, counts = np.unique(column[train & known], return_counts=True)
        if len(levels):
            target[known] = np.interp(column[known], levels, ndtri((counts.cumsum() - counts / 2) / counts.sum()))
    return standardised(scores, train)


def unit_variance(features: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Features centred, and scaled together so that their variances add up to 1."""
    centred = features - features[train].mean(axis=0)
    total = np.square(centred[train]).sum() / train.sum()
    return centred / np.sqrt(total) if total > 1e-12 else centred[:, :0]


def _components(matrix: csr_array | np.ndarray, train: np.ndarray) -> np.ndarray:
    """Few dense columns with the same inner products between any row and the training rows."""
    if min(train.sum(), matrix.shape[1]) > MAX_RANK:
        from sklearn.utils.extmath import randomized_svd

        return (
            matrix
            @ randomized_svd(matrix[train], MAX_RANK, n_iter=1, power_iteration_normalizer="none", random_state=0)[2].T
        )
    if matrix.shape[1] <= MAX_RANK:
        return matrix @ np.eye(matrix.shape[1])
    products = (matrix @ matrix[train].T) @ np.eye(train.sum())
    values, vectors = np.linalg.eigh(products[train])
    kept = values > 1e-9 * values[-1]
    return products @ (vectors[:, kept] / np.sqrt(values[kept]))


def tf_idf(counts: csr_array, train: np.ndarray) -> np.ndarray:
    """(1 + ln count) × smoothed inverse document frequency, rows of length 1, for terms in two training rows."""
    rows_with = np.bincount(counts[train].indices, minlength=counts.shape[1])
    weights = counts[:, rows_with >= 2].astype(float)
    idf = 1 + np.log((1 + train.sum()) / (1 + rows_with[rows_with >= 2]))
    weights.data = (1 + np.log(weights.data)) * idf[weights.indices]
    lengths = np.sqrt(weights.power(2).sum(axis=1))
    return _components(diags_array(1 / np.maximum(lengths, 1)) @ weights, train)


def common_rates(counts: csr_array, train: np.ndarray) -> np.ndarray:
    """Root frequencies, as z scores, of the terms in half of the training rows: style more than subject."""
    rows_with = np.bincount(counts[train].indices, minlength=counts.shape[1])
    rates = counts[:, rows_with >= train.sum() / 2].toarray() / np.maximum(counts.sum(axis=1), 1)[:, None]
    return _components(standardised(np.sqrt(rates, dtype=float), train), train)


def is_categorical(column: pd.Series) -> bool:
    """Labels, or a few whole numbers that each recur: those may be codes, and categories can follow a line too."""
    if column.dtype.kind not in "iuf":
        return True
    return bool((column % 1 == 0).all() and column.nunique() <= min(_MAX_CODES, len(column) / 5))


def indicators(column: pd.Series) -> np.ndarray:
    """A column of 0 and 1 for each distinct value."""
    return pd.get_dummies(column.to_numpy()).to_numpy(float)


def design(covariates: pd.DataFrame) -> np.ndarray:
    """Covariates for least squares, without the constant."""
    parts = [
        indicators(column)[:, 1:] if is_categorical(column) else column.to_numpy(float)[:, None]
        for _, column in covariates.items()
    ]
    return np.hstack([np.empty((len(covariates), 0)), *parts])
