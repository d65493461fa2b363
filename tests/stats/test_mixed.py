import warnings

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from infotalk.stats.intervals import t_effect
from infotalk.stats.mixed import fit_mixed


def simulate(rng, groups=20, rows=40, slope_sd=0.1):
    owner, x = np.repeat(np.arange(groups), rows), np.tile(np.log(np.arange(1, rows + 1)), groups)
    y = rng.normal(0, 0.3, groups)[owner] + rng.normal(0, slope_sd, groups)[owner] * x + rng.normal(0, 0.4, len(x))
    return y, np.column_stack([np.ones(len(x)), x]), owner


def test_a_balanced_design_is_a_t_test_of_the_groups_own_slopes():
    y, x, owner = simulate(np.random.default_rng(0), slope_sd=0.3)
    fit, slopes = fit_mixed(y, x, owner), np.polyfit(x[:40, 1], y.reshape(20, 40).T, 1)[0]
    assert not fit.singular
    assert [fit.estimate[1], fit.se[1], fit.df[1]] == pytest.approx([slopes.mean(), stats.sem(slopes), 19], rel=1e-4)


def test_four_unbalanced_terms_agree_with_statsmodels():
    rng = np.random.default_rng(1)
    owner = np.sort(rng.integers(25, size=900))
    x = np.column_stack([np.ones(900), rng.normal(size=(900, 3))])
    y = (x * rng.normal(0.2, 0.7, (25, 4))[owner]).sum(axis=1) + rng.normal(size=900)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = sm.MixedLM(y, x, owner, x).fit()
    fit = fit_mixed(y, x, owner)
    assert fit.estimate == pytest.approx(expected.fe_params, abs=1e-4)
    assert fit.se == pytest.approx(expected.bse_fe, rel=0.01)


@pytest.mark.parametrize("slope_sd", [0, 0.1])
def test_about_one_fit_in_twenty_is_significant_without_a_trend(slope_sd):
    rng = np.random.default_rng(2)
    fits = [fit_mixed(*simulate(rng, slope_sd=slope_sd)) for _ in range(300)]
    assert 0.015 < np.mean([t_effect(fit.estimate, fit.se, fit.df).p[1] < 0.05 for fit in fits]) < 0.085


@given(st.integers(0, 100), st.integers(-8, 8))
def test_the_unit_and_origin_of_the_values_do_not_matter(seed, power):
    y, x, owner = simulate(np.random.default_rng(seed), groups=6)
    plain, scaled = fit_mixed(y, x, owner), fit_mixed((y + 100) * 10.0**power, x, owner * 3)
    assert scaled.estimate[1] / 10.0**power == pytest.approx(plain.estimate[1], abs=1e-7)
    assert scaled.df == pytest.approx(plain.df, rel=1e-3)


def test_one_group_is_fitted_by_least_squares():
    y, x, owner = simulate(np.random.default_rng(3), groups=1)
    fit, expected = fit_mixed(y, x, owner), stats.linregress(x[:, 1], y)
    assert fit.singular is None
    assert [fit.estimate[1], fit.se[1], fit.df[1]] == pytest.approx([expected.slope, expected.stderr, 38])


def test_what_cannot_be_identified_has_no_fit():
    y, x, owner = simulate(np.random.default_rng(4))
    assert fit_mixed(np.full(len(y), 0.1), x, owner) is None
    assert fit_mixed(2 * x[:, 1], x, owner) is None
    assert fit_mixed(y, np.ones_like(x), owner) is None
    assert fit_mixed(y[:3], x[:3], owner[:3]) is None
    assert fit_mixed(y, x, np.arange(len(y))) is None
