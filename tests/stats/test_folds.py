import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from infotalk.stats.controls import shuffled_outcomes
from infotalk.stats.folds import group_folds, linked_groups, stratified_folds

GROUPS = st.lists(st.integers(0, 40), min_size=2, max_size=90).map(lambda one: pd.factorize(np.array(one))[0])


def test_a_chain_of_people_and_teams_is_one_group():
    people = pd.Series(list("abbccdef"), [0, 0, 1, 1, 2, 2, 3, 4])
    teams = pd.Series([None, None, "a", "a", None, None])
    assert linked_groups([people, teams], 6).tolist() == [0, 0, 0, 0, 1, 2]


@given(GROUPS)
def test_no_group_is_split_and_no_fold_is_empty(groups):
    folds = group_folds(groups, np.random.default_rng(0))
    assert pd.Series(folds).groupby(groups).nunique().max() == 1
    assert np.bincount(folds).all()
    assert folds.max() + 1 == (groups.max() + 1 if groups.max() < 20 else 10)


def test_every_stratified_fold_has_both_classes():
    groups, classes = np.arange(60) // 2, (np.arange(60) % 10 == 0).astype(float)
    folds = stratified_folds(groups, classes, np.random.default_rng(0))
    assert np.bincount(folds, classes).tolist() == [1] * 6
    assert np.bincount(folds).tolist() == [10] * 6
    assert (folds[::2] == folds[1::2]).all()


@given(GROUPS)
def test_a_shuffle_keeps_each_groups_outcomes_together(groups):
    for order in shuffled_outcomes(np.arange(len(groups)), [groups], 3, np.random.default_rng(0)).T:
        assert sorted(order) == list(range(len(groups)))
        assert pd.Series(groups[order]).groupby(groups).nunique().max() == 1


def test_shuffles_are_uniform_and_keep_partners_together():
    rows = np.arange(12)
    orders = shuffled_outcomes(rows, [rows // 4, rows // 2], 2400, np.random.default_rng(0))
    assert (orders[0] // 2 == orders[1] // 2).all()
    assert np.bincount(orders[0]).min() > 150


def test_an_outcome_of_the_group_moves_between_groups_of_any_size():
    groups = np.repeat(np.arange(4), [1, 2, 3, 4])
    shuffled = groups[shuffled_outcomes(groups, [groups], 50, np.random.default_rng(0))]
    assert set(shuffled[0]) == {0, 1, 2, 3}
    assert (shuffled[-1] == shuffled[-4]).all()
