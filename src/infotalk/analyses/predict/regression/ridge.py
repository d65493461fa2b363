"""Ridge regression that tunes itself in closed form, for many outcomes at once.

The model is y = mean + f + group effect + noise, where f is a Gaussian process whose kernel is a weighted sum
of linear kernels, one for each block of features (Rasmussen and Williams 2006, ch. 2 and 5). No setting is picked:
predictions are averaged over all of them, weighted by the restricted likelihood of the training rows. The
eigenvectors do not depend on the outcome, so one more shuffled outcome costs one more column in a product.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.special import ndtr, ndtri
from scipy.stats import rankdata

from infotalk.stats.folds import group_sums

Mix = Mapping[str, float]  # the share of the signal that each block carries
Blocks = Mapping[str, np.ndarray]
CONSTANT = "constant"

_SIGNALS = 2.0 ** np.arange(-6, 11)  # variance of f, over that of the noise
_PRIOR = np.log(2) * _SIGNALS / (1 + _SIGNALS) ** 2  # makes every share of variance explained equally likely
_GROUP_EFFECTS = (0.0, 0.25, 2.0)  # variance of the group effect, over that of the noise
_QUANTILES = 32
_MANY_ROWS = 300  # above which products are taken in single precision, at twice the speed


def _decorrelate(values: np.ndarray, groups: np.ndarray, ratio: float) -> tuple[np.ndarray, np.ndarray]:
    """Columns without their mean and with independent noise, under a group effect; and those means."""
    if not ratio:
        return values - (mean := values.mean(axis=0)), mean
    sizes = np.bincount(groups)[:, None]
    kept = 1 / np.sqrt(1 + ratio * sizes)
    sums = group_sums(values, groups)
    mean = (kept**2 * sums).sum(axis=0) / (kept**2 * sizes).sum()
    return values - ((1 - kept) * sums / sizes + kept * mean)[groups], mean


class _Fit(NamedTuple):
    """One mix under one group effect: each outcome's log likelihood, and two views of the fitted function."""

    mix: Mix
    log_likelihood: np.ndarray
    predictions: Callable[[], np.ndarray]  # of the rows outside the training set
    weights: Callable[[], dict[str, np.ndarray]]  # of each block's features, and of the constant


class _Decorrelated:
    """The outcomes and the blocks under one group effect, with the products that mixes share."""

    def __init__(self, blocks: Blocks, y: np.ndarray, train: np.ndarray, groups: np.ndarray, ratio: float) -> None:
        kind: Any = np.float32 if len(y) > _MANY_ROWS else np.float64
        sizes = np.bincount(groups)
        z, self.y_mean = _decorrelate(y, groups, ratio)
        self.length = np.sqrt(np.square(z).sum(axis=0)) + 1e-100
        self.z = z = (z / self.length).astype(kind)
        self.log_det = np.log1p(ratio * sizes).sum() + np.log((sizes / (1 + ratio * sizes)).sum() / len(y))
        old, new, self.means = {}, {}, {}
        for name, block in blocks.items():
            centred, self.means[name] = _decorrelate(block[train], groups, ratio)
            old[name], new[name] = centred.astype(kind), (block[~train] - self.means[name]).astype(kind)
        self.old, self.new = old, new
        self.kernel = cache(lambda name: np.vstack([old[name], new[name]]) @ old[name].T)
        self.products, self.along = cache(lambda a, b: old[a].T @ old[b]), cache(lambda name: old[name].T @ z)

    def fit(self, mix: Mix) -> _Fit:
        """The kernel's eigenvectors come from the rows' inner products or from the features', whichever are fewer."""
        z, widths = self.z, [self.old[name].shape[1] for name in mix]
        by_features = sum(widths) < len(z)
        if by_features:
            scale = np.repeat(np.sqrt(list(mix.values())), widths).astype(z.dtype)
            products = np.block([[self.products(a, b) for b in mix] for a in mix]) * np.outer(scale, scale)
            values, vectors = eigh(products, driver="evd", check_finite=False)
            vectors *= scale[:, None]
            rotated = vectors.T @ np.vstack([self.along(name) for name in mix])
            others = np.hstack([self.new[name] for name in mix])
        else:
            kernel: Any = sum(share * self.kernel(name) for name, share in mix.items())
            values, vectors = eigh(kernel[: len(z)], driver="evd", check_finite=False)
            rotated, others = vectors.T @ z, kernel[len(z) :]
        values = values.clip(0)
        signal = np.outer(_SIGNALS, values)
        gains = (_SIGNALS[:, None] / (1 + signal)).astype(z.dtype)
        left = np.maximum(1 - ((gains if by_features else gains * values) @ rotated**2).astype(float), 1e-9)
        logs = -0.5 * (self.log_det + np.log1p(signal).sum(axis=1)[:, None] + (len(z) - 1) * np.log(left))
        chances = _PRIOR[:, None] * np.exp(logs - logs.max(axis=0))
        shares = (chances / chances.sum(axis=0)).round(20).astype(z.dtype)  # denormal numbers are very slow
        shrunk = gains.T @ shares * rotated

        def weights() -> dict[str, np.ndarray]:
            solved = vectors @ shrunk * self.length
            if by_features:
                found = dict(zip(mix, np.split(solved, np.cumsum(widths)[:-1]), strict=True))
            else:
                found = {name: share * self.old[name].T @ solved for name, share in mix.items()}
            return found | {CONSTANT: self.y_mean - sum(self.means[name] @ one for name, one in found.items())}

        log_likelihood = logs.max(axis=0) + np.log(chances.sum(axis=0)) - (len(z) - 1) * np.log(self.length)
        return _Fit(mix, log_likelihood, lambda: self.y_mean + others @ vectors @ shrunk * self.length, weights)


def _fits(blocks: Blocks, mixes: Sequence[Mix], y: np.ndarray, train: np.ndarray, groups: np.ndarray) -> Iterator[_Fit]:
    groups = np.unique(groups, return_inverse=True)[1]
    sizes, used = np.bincount(groups), {name: blocks[name] for mix in mixes for name in mix}
    for ratio in _GROUP_EFFECTS if sizes.max() > 1 and len(sizes) > 1 else [0.0]:
        yield from map(_Decorrelated(used, y, train, groups, ratio).fit, mixes)


class _Average:
    """A mean of fits, weighted by their likelihood, that is kept up as they come."""

    def __init__(self) -> None:
        self.evidence: Any = -np.inf
        self.count = 0
        self.values: dict[str, Any] = {}

    def add(self, log_likelihood: np.ndarray, values: Mapping[str, np.ndarray]) -> None:
        self.evidence, self.count = np.logaddexp(self.evidence, log_likelihood), self.count + 1
        share = np.exp(log_likelihood - self.evidence)
        for name in {**self.values, **values}:
            before = self.values.get(name, 0)
            self.values[name] = before + share * (values.get(name, 0) - before)

    def error(self, n_rows: int) -> np.ndarray:
        """A likelihood is a product of one-step-ahead densities, so it gives the typical error on a new row."""
        freedom = max(n_rows - 1, 1)
        return np.exp((np.log(self.count) - self.evidence) / freedom) / np.sqrt(freedom)


def _expected_outcome(mean: np.ndarray, sd: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """From a normal score and its error to the expected value on the sorted outcomes' scale (a Gaussian copula)."""
    edges = np.linspace(0, len(ordered), min(len(ordered), _QUANTILES) + 1).round().astype(int)
    steps = np.add.reduceat(ordered, edges[:-1]) / np.diff(edges)[:, None]
    expected, rises = np.zeros_like(mean) + steps[0], np.diff(steps, axis=0)
    rising = rises.any(axis=1)
    for threshold, rise in zip(ndtri(edges[1:-1] / len(ordered))[rising], rises[rising], strict=True):
        expected += rise * ndtr((mean - threshold) / sd)
    return expected


def on_two_scales(y: np.ndarray) -> np.ndarray:
    """The outcomes' columns, and then their normal scores.

    A fit to the first serves the distances that R² is judged by; one to the second is not thrown by skew or a ceiling.
    """
    return np.hstack([y, ndtri((rankdata(y, axis=0) - 0.5) / len(y))])


def from_two_scales(plain: np.ndarray, ranked: np.ndarray, error: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """The mean of the two fits, within the outcomes seen. `error` is that of the fit to the normal scores."""
    return (plain.clip(ordered[0], ordered[-1]) + _expected_outcome(ranked, error, ordered)) / 2


def ridge_predictions(
    blocks: Blocks, models: Sequence[tuple[Sequence[Mix], slice]], y: np.ndarray, train: np.ndarray, groups: np.ndarray
) -> list[np.ndarray]:
    """For each model, which is some mixes and its columns of `y`, the predictions of the rows outside `train`.

    `blocks` has all rows; `y` and `groups` have the training rows alone. A mix that models share is fitted once.
    """
    distinct = list({tuple(mix.items()): mix for mixes, _ in models for mix in mixes}.values())
    averages, ordered = [_Average() for _ in models], np.sort(y, axis=0)
    for fit in _fits(blocks, distinct, on_two_scales(y), train, groups):
        predicted, logs = fit.predictions().reshape(-1, 2, y.shape[1]), fit.log_likelihood.reshape(2, -1)
        for (mixes, columns), average in zip(models, averages, strict=True):
            for _ in range(mixes.count(fit.mix)):
                average.add(logs[:, columns], {"both": predicted[..., columns]})
    return [
        from_two_scales(one.values["both"][:, 0], one.values["both"][:, 1], one.error(len(y))[1], ordered[:, columns])
        for (_, columns), one in zip(models, averages, strict=True)
    ]


def ridge_weights(
    blocks: Blocks, mixes: Sequence[Mix], y: np.ndarray, train: np.ndarray, groups: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The same model as weights, by block and for the `CONSTANT`, with a column an outcome; and each one's error."""
    average = _Average()
    for fit in _fits(blocks, mixes, y, train, groups):
        average.add(fit.log_likelihood, fit.weights())
    return average.values, average.error(len(y))
