import numpy as np
import pandas as pd
import pytest
from scipy import stats

from infotalk.stats.compare import Rows, contrast, dependence

SIGNS = np.array([1, -1])


def links_of(people):
    return dependence(pd.Series(people.ravel(), np.arange(len(people)).repeat(2)), len(people))


def between_dialogues(values, cells, links):
    return contrast(Rows(values, cells, np.arange(len(cells)), np.full(len(cells), -1)), SIGNS, links)


def test_without_recurring_people_it_is_welch_between_dialogues_and_paired_within():
    rng, links = np.random.default_rng(0), links_of(np.arange(40).reshape(20, 2))
    values, cells = rng.normal(size=20), np.repeat([0, 1], [7, 13])
    effect, _ = between_dialogues(values, cells, links)
    assert effect.z == pytest.approx(stats.ttest_ind(values[:7], values[7:], equal_var=False).statistic)
    both = rng.normal(size=(20, 2))
    effect, df = contrast(Rows(both.ravel(), np.tile([0, 1], 20), np.arange(40) // 2, np.arange(40)), SIGNS, links)
    paired = stats.ttest_rel(*both.T)
    assert (effect.p, df, effect.low) == pytest.approx((paired.pvalue, 19, paired.confidence_interval().low))


def design(name, rng):
    """Each dialogue's two people, and its condition."""
    number = np.arange(48)

    def pairs(pool):
        return np.array([rng.choice(pool, 2, replace=False) for _ in number])

    return {
        "quads, between": (pairs(4) + 4 * (number // 6)[:, None], number // 6 % 2),
        "quads, within": (pairs(4) + 4 * (number // 6)[:, None], number % 2),
        "pool, between": (pairs(10) + 10 * (number % 2)[:, None], number % 2),
        "pool, within": (pairs(16), number % 2),
    }[name]


@pytest.mark.parametrize("name", ["quads, between", "quads, within", "pool, between", "pool, within"])
def test_p_is_uniform_when_people_recur_and_small_for_a_planted_difference(name):
    rng = np.random.default_rng(0)
    people, cells = design(name, rng)
    links = links_of(people)
    draws = [rng.normal(size=32)[people].sum(axis=1) + rng.normal(size=48) for _ in range(150)]
    p = np.array([between_dialogues(values, cells, links)[0].p for values in draws])
    assert np.mean(p < 0.05) < 0.09
    assert stats.kstest(p, "uniform").pvalue > 0.01
    assert np.mean([between_dialogues(values + 4 * cells, cells, links)[0].p < 0.05 for values in draws[:20]]) > 0.7
    if "between" in name:  # the trap is real: a plain t test falls into it
        assert np.mean([stats.ttest_ind(one[cells == 0], one[cells == 1]).pvalue < 0.05 for one in draws]) > 0.15


def test_one_doctor_for_each_condition_allows_no_test_but_one_for_all_does():
    values, cells, patients = np.random.default_rng(0).normal(size=20), np.arange(20) % 2, 2 + np.arange(20)
    assert np.isnan(between_dialogues(values, cells, links_of(np.column_stack([cells, patients])))[0].p)
    assert between_dialogues(values, cells, links_of(np.column_stack([0 * cells, patients])))[1] == pytest.approx(18)


def test_a_large_network_is_tested_without_the_model():
    rng = np.random.default_rng(0)
    cells = np.arange(600) % 2
    people = np.array([rng.choice(100, 2, replace=False) for _ in cells]) + 100 * cells[:, None]
    draws, links = (
        (rng.normal(size=200)[people].sum(axis=1) + rng.normal(size=600) for _ in range(150)),
        links_of(people),
    )
    assert stats.kstest([between_dialogues(values, cells, links)[0].p for values in draws], "uniform").pvalue > 0.01


@pytest.mark.parametrize("sizes", [(5, 55), (3, 3), (11, 20)])
def test_rare_events_do_not_make_groups_differ(sizes):
    rng, cells = np.random.default_rng(0), np.repeat([0, 1], sizes)
    links = links_of(np.arange(2 * len(cells)).reshape(-1, 2))
    draws = [rng.poisson(0.3, len(cells)) / rng.integers(35, 45, len(cells)) for _ in range(100)]
    p = np.array([between_dialogues(values, cells, links)[0].p for values in draws])
    assert np.mean(p < 0.05) <= 0.05 and np.isfinite(p).mean() > 0.7


def test_a_small_group_that_seems_steady_gets_students_test():
    values, cells = np.append([0, 0, 0.01, 0], np.linspace(0, 1, 20)), np.repeat([0, 1], [4, 20])
    effect, df = between_dialogues(values, cells, links_of(np.arange(48).reshape(24, 2)))
    assert (effect.p, df) == pytest.approx((stats.ttest_ind(values[:4], values[4:]).pvalue, 22))
