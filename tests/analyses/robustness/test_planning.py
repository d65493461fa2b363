"""Planning a new study from a claim."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower

import infotalk
from infotalk.catalogue.declarations import ClaimKind
from infotalk.errors import OptionError
from infotalk.stats.claims import Claim, claims_table, judged
from infotalk.stats.units import Units

KIND = ClaimKind("invented", wording=None, control="chance", negligible=0.1)


def claims_of(*samples):
    tests = [Units.of(pd.RangeIndex(len(sample))).mean(pd.Series(sample)) for sample in samples]
    return judged(claims_table([Claim(KIND, "m", test) for test in tests], "section"))


def sample(mean, n=30, sd=2.0):
    return mean + sd * stats.zscore(np.arange(n, dtype=float), ddof=1)


@pytest.mark.parametrize(("effect", "power"), [(1.0, 0.8), (0.3, 0.9), (-0.1, 0.6)])
def test_the_plan_is_that_of_statsmodels_whatever_was_observed(effect, power):
    expected = np.ceil(TTestPower().solve_power(abs(effect) / 2, alpha=0.05, power=power))
    assert [infotalk.units_needed(claims_of(sample(mean)), effect, power) for mean in (0, 5)] == [expected] * 2


def test_the_detectable_effect_needs_the_units_that_there_are():
    for row in claims_of(sample(0.1), sample(3, n=12), sample(-0.4, n=50)).itertuples():
        assert infotalk.units_needed(row, row.detectable) == row.n


def test_more_tests_in_the_run_take_more_units():
    alone, among_many = claims_of(sample(0)), claims_of(*[sample(0)] * 20)
    assert infotalk.units_needed(alone, 1) < infotalk.units_needed(among_many.iloc[0], 1)


def test_a_small_study_does_not_count_on_the_other_findings_of_a_large_one():
    all_found, none_found = (claims_of(*[sample(mean, n=2000)] * 20).iloc[0] for mean in (1, 0))
    assert all_found["threshold"] > none_found["threshold"]
    assert infotalk.units_needed(all_found, 2) == infotalk.units_needed(none_found, 2)


@pytest.mark.parametrize(
    ("claim", "effect", "power", "message"),
    [
        (claims_of(sample(0), sample(1)), 1, 0.8, "2 rows"),
        ("uptake", 1, 0.8, "a row of a result's claims"),
        (claims_of(sample(0, n=2)), 1, 0.8, "no interval"),
        (claims_of(sample(0)).assign(holds_for="these dialogues"), 1, 0.8, "stretches"),
        (claims_of(sample(0)), 0, 0.8, "other than 0"),
        (claims_of(sample(0)), 1, 80, "such as 0.8"),
        (claims_of(sample(0)), 1e-9, 0.8, "over a billion"),
    ],
)
def test_what_cannot_be_planned_is_refused(claim, effect, power, message):
    with pytest.raises(OptionError, match=message):
        infotalk.units_needed(claim, effect, power)
