"""From a model's held-out predictions to a 95% interval for a new one, or to a probability for two values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, stdtrit

_TAIL = 0.025


@dataclass(frozen=True)
class Calibration:
    """`line` is the intercept and slope of the log odds. Else an interval reaches `margins` out, within `bounds`."""

    line: tuple[float, float] | None = None
    margins: tuple[float, float] | None = None
    bounds: tuple[float | None, float | None] = (None, None)

    def __call__(self, predicted: Any) -> dict[str, Any]:
        if self.line:
            predicted = expit(self.line[0] + self.line[1] * predicted)
        low, high = (np.clip(predicted + margin, *self.bounds) for margin in self.margins or (np.nan, np.nan))
        return {"predicted": predicted, "predicted_low": low, "predicted_high": high}


def _platt(y: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    """Logistic regression with Platt's (1999) softened targets, so that few rows never give certainty.

    The slope is not let below 0: a model that is worse than chance knows nothing, and gets the base rate.
    """
    ones, zeros = y.sum(), len(y) - y.sum()
    targets = np.where(y == 1, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    x = np.column_stack([np.ones(len(y)), predicted])

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds = x @ line
        return np.logaddexp(0, odds).sum() - targets @ odds, x.T @ (expit(odds) - targets)

    intercept, slope = minimize(loss, np.zeros(2), jac=True, bounds=[(None, None), (0, None)], tol=1e-12).x
    return float(intercept), float(slope)


def _margins(errors: np.ndarray) -> tuple[float, float]:
    """The conformal quantiles of each tail (Lei et al. 2018). Under 39 rows there are none, and t stands in."""
    rank, ordered = int(_TAIL * (len(errors) + 1)), np.sort(errors)
    if rank:
        return float(min(ordered[rank - 1], 0)), float(max(ordered[-rank], 0))
    margin = stdtrit(len(errors) - 1, 1 - _TAIL) * np.sqrt(np.mean(errors**2))
    return float(min(-margin, ordered[0])), float(max(margin, ordered[-1]))


def calibrate(y: np.ndarray, predicted: np.ndarray) -> Calibration:
    """An interval stops at a floor or ceiling on which outcomes pile up, and at 0 if none lies below."""
    if set(y) == {0, 1}:
        return Calibration(line=_platt(y, predicted))
    floor, ceiling = (float(end) if (y == end).sum() >= max(3, 0.05 * len(y)) else None for end in (y.min(), y.max()))
    return Calibration(
        margins=_margins(y - predicted), bounds=(0.0 if floor is None and y.min() >= 0 else floor, ceiling)
    )
