"""Gaussian mixtures of a speaker's units, and the likelihood ratio between two speakers (Chen et al.)."""

from typing import NamedTuple

import numpy as np

N_COMPONENTS = 5
_PRIOR_UNITS = 5.0
_BLOCK_UNITS, _MOST_UNITS = 20, 2048
_LEAST_VARIANCE = 1e-4
_TOLERANCE, _MOST_STEPS = 1e-3, 100


class Mixture(NamedTuple):
    """Components' weights, and their means and variances as components by features."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray


def _joint(units: np.ndarray, mixture: Mixture) -> np.ndarray:
    """ln p(component, unit), as components by units."""
    weights, means, variances = mixture
    constant = np.log(weights) - 0.5 * (np.log(2 * np.pi * variances) + means**2 / variances).sum(axis=1)
    return constant[:, None] + (means / variances) @ units.T - (0.5 / variances) @ (units**2).T


def _log_sum(joint: np.ndarray) -> np.ndarray:
    top = joint.max(axis=0)
    return top + np.log(np.exp(joint - top).sum(axis=0))


def log_likelihood(units: np.ndarray, mixture: Mixture) -> float:
    """The units' mean log density, in bits."""
    return float(_log_sum(_joint(units, mixture)).mean() / np.log(2))


def fit_mixture(units: np.ndarray, n_components: int = N_COMPONENTS, prior: float = _PRIOR_UNITS) -> Mixture:
    """A diagonal mixture, by expectation maximisation from equal groups in order of spread.

    Each component's variances count `prior` units at the speaker's overall variance. Without that, a
    component shrinks onto a few units, and held-out likelihoods are ruled by whichever lie far from it.
    """
    overall = np.maximum(units.var(axis=0), _LEAST_VARIANCE)
    spread = ((units - units.mean(axis=0)) ** 2 / overall).sum(axis=1)
    groups = np.argsort(np.argsort(spread)) * n_components // len(units)
    shares, before = (groups == np.arange(n_components)[:, None]).astype(float), -np.inf
    for _ in range(_MOST_STEPS):
        sizes = shares.sum(axis=1, keepdims=True) + 1e-10
        means = shares @ units / sizes
        scatter = shares @ units**2 - sizes * means**2
        mixture = Mixture(sizes[:, 0] / sizes.sum(), means, (scatter + prior * overall) / (sizes + prior))
        joint = _joint(units, mixture)
        totals = _log_sum(joint)
        if abs(totals.mean() - before) < _TOLERANCE:
            break
        shares, before = np.exp(joint - totals), totals.mean()
    return mixture


def likelihood_ratio(a: np.ndarray, b: np.ndarray, model_a: Mixture, model_b: Mixture) -> float:
    """L(a | A) - L(a | B) + L(b | B) - L(b | A) in bits a unit: how much better each model fits its own speaker."""
    return (log_likelihood(a, model_a) - log_likelihood(a, model_b)) + (
        log_likelihood(b, model_b) - log_likelihood(b, model_a)
    )


class Voice:
    """A speaker's units in two folds, and the mixtures trained on them so far.

    The folds take turns in blocks of several seconds, because neighbouring units are alike and would
    let a model see the units that it is judged on.
    """

    def __init__(self, units: np.ndarray) -> None:
        n_blocks = 2 * max(2, len(units) // (2 * _BLOCK_UNITS))
        odd = (np.arange(len(units)) * n_blocks // len(units)) % 2 == 1
        self.folds = [_thinned(units[chosen], _MOST_UNITS) for chosen in (~odd, odd)]
        self.size = min(map(len, self.folds))
        self._models: dict[int, list[Mixture]] = {}

    def models(self, size: int) -> list[Mixture]:
        """For each fold, a mixture trained on `size` units of the other."""
        if size not in self._models:
            self._models[size] = [fit_mixture(_thinned(fold, size)) for fold in reversed(self.folds)]
        return self._models[size]


def _thinned(units: np.ndarray, size: int) -> np.ndarray:
    return units[np.arange(size) * len(units) // size] if size < len(units) else units


def prosody_llr(a: Voice, b: Voice) -> float:
    """The likelihood ratio of held-out units, under mixtures trained on equally many.

    That number is the most that both have, rounded down to a power of the square root of two, so that
    a speaker who is compared with many partners needs few models.
    """
    size = round(2 ** (np.floor(2 * np.log2(min(a.size, b.size))) / 2))
    return float(np.mean(list(map(likelihood_ratio, a.folds, b.folds, a.models(size), b.models(size)))))
