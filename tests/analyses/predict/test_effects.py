import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS

import infotalk
from infotalk.analyses.predict.regression.effects import cautious_q, determined_by, effects


def slope(x, y, held):
    return np.linalg.lstsq(np.column_stack([x, np.ones(len(x)), held]), y)[0][0]


@pytest.mark.parametrize("seed", range(4))
def test_it_matches_refitting_without_each_group(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(9, size=70)
    # The last two columns are the same, and belong to one group alone.
    held = np.column_stack([1e6 + rng.normal(size=70), groups == 0, groups == 0])
    x = pd.DataFrame(rng.lognormal(size=(70, 3))).mask(rng.random((70, 3)) < [0, 0.2, 0.2])
    y = rng.normal(size=70) + x[0].to_numpy()
    for name, row in effects(x, y, held, groups).iterrows():
        column, plain = x[name].to_numpy(), held - held.mean(axis=0)
        known = ~np.isnan(column)
        whole = slope(column[known], y[known], plain[known])
        without = [known & (groups != group) for group in np.unique(groups[known])]
        moves = np.array([slope(column[rows], y[rows], plain[rows]) - whole for rows in without])
        se = np.sqrt((len(moves) - 1) * np.mean(moves**2))
        assert row[["estimate", "se", "df", "n"]].tolist() == pytest.approx([whole, se, len(moves) - 1, known.sum()])
        assert row["p"] == pytest.approx(2 * stats.t.sf(abs(whole / se), len(moves) - 1))
        ordinary = OLS(y[known], np.column_stack([column, np.ones(70), plain[:, :2]])[known]).fit()
        assert row["p_plain"] == pytest.approx(ordinary.pvalues[0])
        assert row["beta"] == pytest.approx(whole * column[known].std() / y[known].std())


def test_a_true_null_is_rejected_one_time_in_twenty_where_plain_errors_fail():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(16), 8)
    ours, plain = [], []
    for _ in range(40):
        y, *x = rng.normal(size=(26, 16))[:, groups] + rng.normal(size=(26, 128))
        ours += effects(pd.DataFrame(np.transpose(x)), y, np.empty((128, 0)), groups)["p"].tolist()
        plain += stats.pearsonr(x, y[None], axis=1).pvalue.tolist()
    assert 0.03 < np.mean(np.less(ours, 0.05)) < 0.075
    assert np.mean(np.less(plain, 0.05)) > 0.15


def test_a_search_of_skewed_measures_rarely_finds_anything_in_noise():
    rng, found = np.random.default_rng(0), []
    for _ in range(40):
        x, y = pd.DataFrame(rng.lognormal(size=(30, 60))), rng.exponential(size=30)
        found.append(cautious_q(effects(x, y, np.empty((30, 0)), np.arange(30))).min() < 0.05)
    assert np.mean(found) <= 0.1


def test_what_cannot_be_estimated_is_empty():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(10), 3)
    held, fine = rng.normal(size=(2, 30))
    columns = {"constant": 0.1, "missing": np.nan, "held": 2 * held, "one group": groups == 4}
    x = pd.DataFrame(columns | {"two groups": np.where(groups < 2, fine, np.nan), "fine": fine})
    found = effects(x, rng.normal(size=30), held[:, None], groups)
    assert found.drop(columns="n").notna().any(axis=1).tolist() == [False] * 5 + [True]
    assert determined_by(held[:, None], x) == ["held"]


def test_a_measure_that_a_covariate_all_but_determines_gets_no_slope_and_no_test():
    age, noise, other = np.random.default_rng(0).normal(size=(3, 40))
    keys = pd.DataFrame({"dialogue": [f"d{number}" for number in range(40)]})
    features = keys.assign(echo=age + 0.02 * noise, related=age + 0.3 * other)
    outcomes = keys.assign(score=age + other + noise / 2, age=age)
    result = infotalk.predict(features, outcomes=outcomes, target="score", covariates="age", permutations=9, quiet=True)
    claims = result.claims.query("claim == 'effect'").set_index("measure")
    assert claims["verdict"].to_dict() == {"echo": "untested", "related": "found"}
    assert "explains over 99%" in claims["sentence"]["echo"]
    slopes = result.effects.query("measure == 'echo'").set_index("model")["beta"]
    assert np.isnan(slopes["adjusted"]) and 0 < slopes["alone"] < 1
