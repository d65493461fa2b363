"""Ridge regression that tunes itself in closed form, for many outcomes at once.

The model is y = mean + f + group effect + noise, where f is a Gaussian process whose kernel is a weighted sum
of linear kernels, one for each block of features (Rasmussen and Williams 2006, ch. 2 and 5). No setting is picked:
predictions are averaged over all of them, weighted by the restricted likelihood of the training rows. The
eigenvectors do not depend on the outcome, so one more shuffled outcome costs one more column in a product.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import rankdata

from infotalk.stats.folds import group_sums

Mix = Mapping[str, float]  # the share of the signal that each block carries

_SIGNALS = 2.0 ** np.arange(-6, 11)  # variance of f, over that of the noise
_PRIOR = np.log(2) * _SIGNALS / (1 + _SIGNALS) ** 2  # makes every share of variance explained equally likely
_GROUP_EFFECTS = (0.0, 0.25, 2.0)  # variance of the group effect, over that of the noise
_QUANTILES = 32


def _decorrelate(values: np.ndarray, groups: np.ndarray, ratio: float) -> tuple[np.ndarray, np.ndarray]:
    """Columns without their mean and with independent noise, under a group effect; and those means."""
    sizes = np.bincount(groups)[:, None]
    kept = 1 / np.sqrt(1 + ratio * sizes)
    sums = group_sums(values, groups)
    mean = (kept**2 * sums).sum(axis=0) / (kept**2 * sizes).sum()
    return values - ((1 - kept) * sums / sizes + kept * mean)[groups], mean


def _rotations(
    old: Mapping[str, np.ndarray], new: Mapping[str, np.ndarray], mixes: Sequence[Mix], z: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
    """Each mix's kernel eigenvalues; the outcomes and the new rows along its eigenvectors; and the outcomes' scale.

    They come from the rows' inner products or from the features', whichever are fewer.
    """
    kernel = cache(lambda name: np.vstack([old[name], new[name]]) @ old[name].T)
    products, along = cache(lambda a, b: old[a].T @ old[b]), cache(lambda name: old[name].T @ z)
    for mix in mixes:
        scale = np.repeat(np.sqrt(list(mix.values())), [old[name].shape[1] for name in mix])
        if len(scale) < len(z):
            values, vectors = np.linalg.eigh(
                np.block([[products(a, b) for b in mix] for a in mix]) * np.outer(scale, scale)
            )
            vectors *= scale[:, None]
            rotated = vectors.T @ np.vstack([along(name) for name in mix])
            yield values.clip(0), rotated, np.hstack([new[name] for name in mix]) @ vectors, np.ones(len(scale))
        else:
            mixed = np.sum([share * kernel(name) for name, share in mix.items()], axis=0)
            values, vectors = np.linalg.eigh(mixed[: len(z)])
            yield values.clip(0), vectors.T @ z, mixed[len(z) :] @ vectors, values.clip(0)


def _fits(
    blocks: Mapping[str, np.ndarray], mixes: Sequence[Mix], y: np.ndarray, train: np.ndarray, groups: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each group effect and mix: each outcome's log likelihood, and its predictions for the other rows."""
    sizes = np.bincount(groups)
    for ratio in _GROUP_EFFECTS if sizes.max() > 1 and len(sizes) > 1 else [0.0]:
        (z, y_mean), old, new = _decorrelate(y, groups, ratio), {}, {}
        for name, block in blocks.items():
            old[name], mean = _decorrelate(block[train], groups, ratio)
            new[name] = block[~train] - mean
        total = np.square(z).sum(axis=0) + 1e-200
        log_det = np.log1p(ratio * sizes).sum() + np.log((sizes / (1 + ratio * sizes)).sum() / len(y))
        for values, rotated, projected, scale in _rotations(old, new, mixes, z):
            signal = np.outer(_SIGNALS, values)
            gains = _SIGNALS[:, None] / (1 + signal)
            left = np.maximum(total - (gains * scale) @ rotated**2, 1e-9 * total)
            logs = -0.5 * (log_det + np.log1p(signal).sum(axis=1)[:, None] + (len(y) - 1) * np.log(left))
            weights = _PRIOR[:, None] * np.exp(logs - logs.max(axis=0))
            predicted = y_mean + projected @ (gains.T @ (weights / weights.sum(axis=0)) * rotated)
            yield logs.max(axis=0) + np.log(weights.sum(axis=0)), predicted


def averaged_ridge(
    blocks: Mapping[str, np.ndarray], mixes: Sequence[Mix], y: np.ndarray, train: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Predictions for the rows outside `train`, a column for each of `y`, and each column's SD of error.

    `blocks` has all rows; `y` and `groups` have the training rows alone.
    """
    evidence, average, count = np.full(y.shape[1], -np.inf), np.zeros(((~train).sum(), y.shape[1])), 0
    for log_likelihood, predicted in _fits(blocks, mixes, y, train, np.unique(groups, return_inverse=True)[1]):
        evidence = np.logaddexp(evidence, log_likelihood)
        average += np.exp(log_likelihood - evidence) * (predicted - average)
        count += 1
    # A likelihood is a product of one-step-ahead densities, so it gives the typical error on a new row.
    freedom = max(len(y) - 1, 1)
    return average, np.exp((np.log(count) - evidence) / freedom) / np.sqrt(freedom)


def _expected_outcome(mean: np.ndarray, sd: np.ndarray, y: np.ndarray) -> np.ndarray:
    """From a normal score and its error to the expected value on the scale of `y` (a Gaussian copula)."""
    edges = np.linspace(0, len(y), min(len(y), _QUANTILES) + 1).round().astype(int)
    steps = np.add.reduceat(np.sort(y, axis=0), edges[:-1]) / np.diff(edges)[:, None]
    expected = np.zeros_like(mean) + steps[0]
    for threshold, rise in zip(ndtri(edges[1:-1] / len(y)), np.diff(steps, axis=0), strict=True):
        expected += rise * ndtr((mean - threshold) / sd)
    return expected


def two_scale_ridge(
    blocks: Mapping[str, np.ndarray], mixes: Sequence[Mix], y: np.ndarray, train: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """The mean of `averaged_ridge` on the outcome as it is and on its normal scores, within the outcomes seen.

    The first fits the distances that R² is judged by; the second is not thrown by skew or a ceiling.
    """
    scores = ndtri((rankdata(y, axis=0) - 0.5) / len(y))
    mean, sd = averaged_ridge(blocks, mixes, np.hstack([y, scores]), train, groups)
    plain, ranked = np.hsplit(mean, 2)
    return (plain.clip(y.min(axis=0), y.max(axis=0)) + _expected_outcome(ranked, np.split(sd, 2)[1], y)) / 2
