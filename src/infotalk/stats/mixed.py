"""A linear mixed model in which every coefficient also varies by group, as lme4 and lmerTest fit it.

y = X (beta + b_group) + e, with b ~ N(0, sigma² L L') and e ~ N(0, sigma²). The REML criterion depends on
the data only through each group's cross-products of [X y], so after one pass over the rows the cost
of a fit does not grow with their number.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from infotalk.stats.lines import centred

FEWEST_GROUPS = 3
_SINGULAR, _STEP = 1e-4, 1e-5


@dataclass(frozen=True)
class Fit:
    """A value for each coefficient. `singular` is None where there are no random effects."""

    estimate: np.ndarray
    se: np.ndarray
    df: np.ndarray
    singular: bool | None


class _Solution(NamedTuple):
    deviance: float  # -2 times the restricted log-likelihood, but for a constant
    gradient: np.ndarray  # by the elements of L, then by log sigma²
    beta: np.ndarray
    covariance: np.ndarray
    variance: float


def _solve(products: np.ndarray, free: int, factor: np.ndarray, variance: float | None = None) -> _Solution:
    """The model at one value of L, with sigma² as given or else at its best."""
    p = len(factor)
    projected = factor.T @ products[:, :p]
    inner = np.eye(p) + projected[:, :, :p] @ factor
    # Each group's [X y]' V⁻¹ [X y], by Woodbury's identity.
    whitened = products - projected.transpose(0, 2, 1) @ np.linalg.solve(inner, projected)
    total, by_x = whitened.sum(axis=0), whitened[:, :p, :p]
    inverse = np.linalg.inv(total[:p, :p])
    beta = inverse @ total[:p, p]
    squares = max(total[p, p] - total[:p, p] @ beta, 1e-12)
    variance = variance or squares / free
    log_determinants = np.linalg.slogdet(inner)[1].sum() - np.linalg.slogdet(inverse)[1]
    residuals = whitened[:, :p, p] - by_x @ beta
    by_covariance = total[:p, :p] - (by_x @ inverse @ by_x).sum(axis=0) - residuals.T @ residuals / variance
    return _Solution(
        log_determinants + free * np.log(variance) + squares / variance,
        np.append(2 * by_covariance @ factor, free - squares / variance),
        beta,
        variance * inverse,
        variance,
    )


def _best_factor(products: np.ndarray, free: int) -> np.ndarray:
    """L is a full square matrix: unlike a triangular one, it has no edge for the search to stop on."""
    p = products.shape[1] - 1

    def objective(elements: np.ndarray) -> tuple[float, np.ndarray]:
        solution = _solve(products, free, elements.reshape(p, p))
        return solution.deviance, solution.gradient[:-1]

    # A random effect as large as a group's own sampling error is the natural unit to search in.
    unit = np.sqrt(len(products) / free)
    options = {"gtol": 1e-6 * len(products) / unit, "hess_inv0": np.eye(p * p) * unit**2 / len(products)}
    return minimize(objective, np.eye(p).ravel() * unit, jac=True, method="BFGS", options=options).x.reshape(p, p)


def _satterthwaite(products: np.ndarray, free: int, factor: np.ndarray, back: np.ndarray) -> np.ndarray:
    """2 v² / Var(v) for each coefficient's variance v, with Var(v) by the delta method."""
    best = _solve(products, free, factor)

    def slopes(step: np.ndarray) -> np.ndarray:
        moved = factor + step[:-1].reshape(factor.shape)
        solution = _solve(products, free, moved, best.variance * np.exp(step[-1]))
        return np.append(solution.gradient, np.diag(back @ solution.covariance @ back.T))

    size = factor.size + 1
    changes = np.array([slopes(step) - slopes(-step) for step in np.eye(size) * _STEP]) / (2 * _STEP)
    hessian, by_parameter = changes[:, :size], changes[:, size:]
    # Rotating L changes nothing, so some directions are flat; they carry no uncertainty.
    curvature, directions = np.linalg.eigh((hessian + hessian.T) / 2)
    curved = curvature > 1e-9 * curvature.max()
    uncertainty = 2 * ((directions.T @ by_parameter)[curved] ** 2 / curvature[curved, None]).sum(axis=0)
    return np.minimum(2 * np.diag(back @ best.covariance @ back.T) ** 2 / uncertainty, free)


def _least_squares(y: np.ndarray, x: np.ndarray, groups: np.ndarray) -> Fit | None:
    """An intercept for each group, whose mean is reported, and common slopes."""
    contrasts = (groups[:, None] == np.arange(1, groups.max() + 1)) * 1.0 - (groups[:, None] == 0)
    design = np.hstack([x, contrasts])
    beta, squares, *_ = np.linalg.lstsq(design, y)
    if not len(squares):
        return None
    free, p = len(y) - design.shape[1], x.shape[1]
    se = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * squares[0] / free)
    return Fit(beta[:p], se[:p], np.full(p, float(free)), None)


def fit_mixed(y: np.ndarray, x: np.ndarray, groups: np.ndarray, *, with_df: bool = True) -> Fit | None:
    """Fit by REML, with Satterthwaite's degrees of freedom. The first column of `x` is all ones.

    With fewer than three groups there is no spread to estimate, and the fit is by least squares.
    None means that the rows cannot identify the model, or that nothing is left to vary around it.
    """
    n, p = x.shape
    if n <= p + 1:
        return None
    columns = np.vstack([x.T, y - y.mean()])
    overall = columns @ columns.T / n
    scale = np.sqrt(np.diag(overall))
    if np.ptp(y) == 0 or scale.min() == 0 or np.linalg.eigvalsh(overall / np.outer(scale, scale))[0] < 1e-10:
        return None
    groups = (np.cumsum(np.bincount(groups) > 0) - 1)[groups]
    if np.abs(centred(y, groups)).max() <= 1e-12 * np.abs(y).max():
        return None
    if groups.max() + 1 < FEWEST_GROUPS:
        return _least_squares(y, x, groups)
    if n <= p * (groups.max() + 1):
        return None
    # Orthonormal predictors and a response of unit variance make one set of tolerances fit all data.
    transform = np.zeros((p + 1, p + 1))
    transform[:p, :p], transform[p, p] = np.linalg.inv(np.linalg.cholesky(overall[:p, :p])), 1 / scale[p]
    columns = transform @ columns
    products = np.empty((groups.max() + 1, p + 1, p + 1))
    for i, j in zip(*np.triu_indices(p + 1), strict=True):
        products[:, i, j] = products[:, j, i] = np.bincount(groups, columns[i] * columns[j])
    factor, back = _best_factor(products, n - p), transform[:p, :p].T * scale[p]
    best = _solve(products, n - p, factor)
    return Fit(
        estimate=back @ best.beta + np.eye(p)[0] * y.mean(),
        se=np.sqrt(np.diag(back @ best.covariance @ back.T)),
        df=_satterthwaite(products, n - p, factor, back) if with_df else np.full(p, np.nan),
        singular=bool(np.linalg.svd(factor, compute_uv=False).min() < _SINGULAR),
    )
