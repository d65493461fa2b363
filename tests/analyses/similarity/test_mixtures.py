import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from infotalk.analyses.similarity.mixtures import (
    Mixture,
    Voice,
    fit_mixture,
    likelihood_ratio,
    log_likelihood,
    prosody_llr,
)


def test_likelihood_ratio_worked_by_hand():
    # Under N(0, 1) and N(2, 1), ln p(x | A) - ln p(x | B) is 2 - 2x: on average 1 for a, and -4 for b.
    model_a, model_b = (Mixture(np.ones(1), np.full((1, 1), mean), np.ones((1, 1))) for mean in (0.0, 2.0))
    a, b = np.array([[0.0], [1.0]]), np.array([[3.0]])
    assert likelihood_ratio(a, b, model_a, model_b) == pytest.approx(5 / np.log(2))


def test_likelihood_matches_scipy():
    units = np.random.default_rng(0).normal(60, 3, (200, 13))
    mixture = fit_mixture(units)
    density = sum(w * multivariate_normal(m, np.diag(v)).pdf(units) for w, m, v in zip(*mixture, strict=True))
    assert log_likelihood(units, mixture) == pytest.approx(np.log2(density).mean())


def test_a_known_mixture_is_found():
    rng = np.random.default_rng(0)
    centres, weights = rng.normal(0, 3, (5, 13)), np.array([0.1, 0.15, 0.2, 0.25, 0.3])
    units = centres[rng.choice(5, 4000, p=weights)] + rng.normal(size=(4000, 13))
    truth = log_likelihood(units[2000:], Mixture(weights, centres, np.ones((5, 13))))
    assert log_likelihood(units[2000:], fit_mixture(units[:2000])) == pytest.approx(truth, abs=0.3)


@settings(max_examples=10)
@given(st.integers(50, 300), st.integers(50, 300))
def test_llr_is_symmetric(n_a, n_b):
    rng = np.random.default_rng([n_a, n_b])
    a, b = rng.normal(0, 1, (n_a, 13)), rng.normal(1, 2, (n_b, 13))
    assert prosody_llr(Voice(a), Voice(b)) == prosody_llr(Voice(b), Voice(a)) > 0


def test_llr_is_the_divergence_and_has_no_bias_from_unequal_amounts():
    rng = np.random.default_rng(0)
    same = [prosody_llr(Voice(rng.normal(size=(60, 13))), Voice(rng.normal(size=(900, 13)))) for _ in range(30)]
    assert abs(np.mean(same)) < 3 * np.std(same) / np.sqrt(30)
    a, b = rng.normal(size=(2, 4000, 13))
    b[:, 0] += 2  # KL2 between unit normals two apart is 4 nats
    assert prosody_llr(Voice(a), Voice(b)) == pytest.approx(4 / np.log(2), rel=0.1)


def test_constant_features_stay_finite():
    assert np.isfinite(prosody_llr(Voice(np.full((50, 13), 70.0)), Voice(np.zeros((50, 13)))))
