"""How far a test reaches, the correction over sections, and the effect that could be detected."""

import numpy as np
import pandas as pd
import pytest
from battery import option_cases
from scipy import stats
from statsmodels.stats.power import TTestPower

import infotalk
from infotalk.catalogue.declarations import ClaimKind
from infotalk.stats.claims import Claim, claims_table, judged
from infotalk.stats.multiple import thresholds, weighted_q_values
from infotalk.stats.obstacles import NO_SPREAD
from infotalk.stats.units import Units, weakest

KIND = ClaimKind("invented", wording=None, control="chance", negligible=0.1)


def mean_of(values):
    return Units.of(pd.RangeIndex(len(values))).mean(pd.Series(values, dtype=float))


def p_and_shares(rng):
    sizes = rng.integers(1, 30, rng.integers(1, 6))
    return rng.random(sizes.sum()) ** rng.choice([1, 8], sizes.sum()), np.repeat(1 / (len(sizes) * sizes), sizes)


def found_by_stepping_down(p, shares, level):
    for n_found in range(len(p), -1, -1):
        passing = [value < level and value < level * share * n_found for value, share in zip(p, shares, strict=True)]
        if sum(passing) >= n_found:
            return passing


@pytest.mark.parametrize("seed", range(10))
def test_weighted_q_is_that_of_the_procedure(seed):
    p, shares = p_and_shares(np.random.default_rng(seed))
    q = weighted_q_values(p, shares)
    for level in (0.01, 0.05, 0.3):
        assert (q < level).tolist() == found_by_stepping_down(p, shares, level)
    assert (q >= p).all()
    assert weighted_q_values(p, np.full(len(p), 1 / len(p))) == pytest.approx(stats.false_discovery_control(p))


def test_weighted_q_is_that_of_weighted_p_where_no_weight_is_heavy():
    p, weights = np.array([0.001, 0.004, 0.002, 0.3, 0.5, 0.6]), np.array([1.5, 1.5, 0.75, 0.75, 0.75, 0.75])
    assert weighted_q_values(p, weights / 6) == pytest.approx(stats.false_discovery_control(p / weights))


@pytest.mark.parametrize("seed", range(5))
def test_a_threshold_is_where_the_verdict_turns(seed):
    p, shares = p_and_shares(np.random.default_rng(seed))
    for number, threshold in list(enumerate(thresholds(p, shares, 0.05)))[::4]:
        for factor in (0.999, 1.001):
            moved = np.where(np.arange(len(p)) == number, threshold * factor, p)
            assert (weighted_q_values(moved, shares)[number] < 0.05) == (factor < 1)


def test_a_crowded_section_does_not_drown_another():
    noise = stats.zscore(np.arange(20.0))
    crowd = claims_table([Claim(KIND, "m", mean_of(noise))] * 200, "crowd")
    table = judged(
        pd.concat([claims_table([Claim(KIND, "m", mean_of(noise + 0.85))], "own"), crowd], ignore_index=True)
    )
    assert table["verdict"][0] == "found" and table["q"][0] == pytest.approx(21 * table["p"][0])


@pytest.mark.parametrize("seed", range(10))
def test_without_a_crowded_section_q_is_that_of_benjamini_and_hochberg(seed):
    sections = np.repeat(["a", "b", "c"], [1, 5, 20])
    claims = pd.DataFrame({"section": sections, "p": np.random.default_rng(seed).random(26) ** 4, "n": 16})
    assert judged(claims)["q"].to_numpy() == pytest.approx(stats.false_discovery_control(claims["p"]))


@pytest.mark.parametrize("seed", range(10))
def test_an_added_section_costs_the_others_no_more_than_twenty_tests(seed):
    rng = np.random.default_rng(seed)
    sections = np.repeat(["a", "b", "c", "d", "e", "added", "also added"], [1, 3, 5, 5, 22, 70, 140])
    claims = pd.DataFrame({"section": sections, "p": rng.random(len(sections)), "n": 16})
    own = claims[:36].assign(p=claims["p"] ** 8)
    with_added = judged(pd.concat([own, claims[36:]]))
    assert (with_added["q"][:36] <= judged(own)["q"] * (34 + 2 * 20) / 34 * (1 + 1e-9)).all()


@pytest.mark.parametrize("n, n_claims", [(4, 1), (10, 5), (60, 40)])
def test_the_detectable_effect_has_80_percent_power(n, n_claims):
    values = 3 * stats.zscore(np.arange(float(n)), ddof=1)
    row = judged(claims_table([Claim(KIND, "m", mean_of(values))] * n_claims, "section")).iloc[0]
    assert TTestPower().power(row["detectable"] / 3, n, 0.05 / n_claims) == pytest.approx(0.8, abs=0.002)


@pytest.mark.parametrize(
    "doctors, reach, n",
    [
        (np.arange(40) % 2, "these people", 40),
        (np.arange(40) % 4, "these people", 40),
        (np.arange(40) == 0, "these people", 40),
        (np.arange(40) % 8, "new people", 8),
        (np.arange(12) % 4, "new people", 4),
    ],
)
def test_a_few_people_are_held_fixed(doctors, reach, n):
    values = pd.Series(stats.zscore(np.arange(len(doctors))))
    test = Units.of(values.index, pd.Series(doctors).astype("str")).mean(values)
    assert (test.holds_for, test.n) == (reach, n)
    assert weakest(mean_of([1, -1, 0.0]), test).holds_for == reach


def test_patients_who_return_still_count_once_beside_fixed_doctors():
    visits = pd.RangeIndex(40)
    people = pd.concat([pd.Series(visits // 20).astype("str") + " dr", pd.Series(visits // 2).astype("str")])
    test = Units.of(visits, people).mean(pd.Series(np.sin(visits)))
    assert (test.holds_for, test.n) == ("these people", 20)


@pytest.mark.parametrize(
    "sizes, reach, n",
    [
        ([600], "these dialogues", 12),
        ([65], "these dialogues", 6),
        ([300, 100, 200], "these dialogues", 12),
        ([15, 15, 15], "new people", 3),
        ([100] * 5, "new people", 5),
    ],
)
def test_a_few_dialogues_are_cut_into_stretches(sizes, reach, n):
    dialogue = pd.Series(np.repeat(np.arange(len(sizes)), sizes)).astype("str")
    units, unit = Units.of(pd.Index(dialogue.unique())).in_stretches(dialogue)
    test = units.mean(pd.Series(np.sin(dialogue.index)).groupby(unit).mean())
    assert (test.holds_for, test.n) == (reach, n)
    assert (dialogue.groupby(unit).nunique() == 1).all() and (unit != unit.shift()).sum() == n


def test_a_short_dialogue_says_that_it_is_short():
    units, unit = Units.of(pd.Index(["d"])).in_stretches(pd.Series(["d"] * 35))
    test = units.mean(pd.Series(np.arange(35.0)).groupby(unit).mean())
    row = judged(claims_table([Claim(KIND, "m", test)], "section")).iloc[0]
    assert (
        row["verdict"] == "untested" and "it takes longer or more dialogues" in row["why"] and pd.isna(row["holds_for"])
    )


@pytest.mark.parametrize(
    "draw, n",
    [
        (lambda rng, n: rng.exponential(size=n) - 1, 12),
        (lambda rng, n: rng.lognormal(size=n) - np.exp(0.5), 30),
        (lambda rng, n: (rng.random(n) < 0.3) * (rng.exponential(size=n) - 1), 20),
    ],
    ids=["skewed", "very skewed", "mostly zero"],
)
def test_lopsided_values_give_fewer_false_findings_than_under_a_t_test(draw, n):
    rng, units = np.random.default_rng(0), Units.of(pd.RangeIndex(n))
    samples = np.array([draw(rng, n) for _ in range(1000)])
    low, high, p = pd.DataFrame([units.mean(pd.Series(sample)).effect.test for sample in samples]).dropna().T.to_numpy()
    assert ((p < 0.05) == ((low > 0) | (high < 0))).all()
    by_t_test = stats.ttest_1samp(samples[samples.any(axis=1)], 0, axis=1).pvalue
    assert (p < 0.05).sum() <= 0.08 * len(samples)  # the battery's limit
    assert (p < 0.05).sum() < 0.8 * (by_t_test < 0.05).sum()


def test_two_values_among_zeros_get_no_interval():
    test = mean_of([0.01, 0.02, *[0] * 30])
    row = judged(claims_table([Claim(KIND, "m", test)], "section")).iloc[0]
    assert (row["verdict"], row["why"]) == ("untested", NO_SPREAD)


def test_a_rare_event_that_never_came_is_no_finding():
    rng, units = np.random.default_rng(0), Units.of(pd.RangeIndex(10))
    versions = pd.DataFrame(rng.poisson(0.1, (10, 100)).astype(float))
    assert units.mean(-versions.mean(axis=1)).effect.p < 0.001
    assert units.beyond(pd.Series(np.zeros(10)), versions).effect.p > 0.2


@pytest.mark.slow
def test_a_condition_and_an_outcome_change_no_p_of_the_other_sections():
    """The battery's case judges a run again without the added sections, which is fair only if no other p changes."""
    table = option_cases.with_modest_effects(np.random.default_rng(0))
    plain = infotalk.analyze(table, **option_cases.QUICK).claims
    claims = option_cases.with_condition_and_outcome(table).claims
    others = claims[~claims["section"].isin(option_cases.ADDED_SECTIONS)].reset_index(drop=True)
    assert claims["p"].count() > 3 * others["p"].count()
    pd.testing.assert_frame_equal(judged(others)[["p", "q", "verdict"]], plain[["p", "q", "verdict"]])
