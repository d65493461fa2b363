from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse import csr_array
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from infotalk.analyses.predict.regression.performance import cross_validate, pooled_r2, within_fold_auc
from infotalk.analyses.predict.regression.predictors import ONE_TASK, Fold, Predictors, models, predict_fold
from infotalk.stats.controls import shuffled_outcomes

N, GROUPS = 40, np.repeat(np.arange(5), 8)
NO_SHUFFLES = np.empty((N, 0), int)


def invented(rng, columns=("pso", "pos_kl2", "other"), text=True):
    counts = csr_array(rng.poisson(0.7, size=(N, 60)))
    names = ["words", "words by speaker", "pairs by speaker", "letters by speaker"] if text else []
    measures = pd.DataFrame(rng.normal(size=(N, len(columns))), columns=columns)
    families, length = dict.fromkeys(columns, "some"), rng.integers(50, 500, N)
    return Predictors(measures, families, length, measures[[]], dict.fromkeys(names, counts), GROUPS)


def only(data, *names):
    return [model for model in models(data) if model.kind == "baseline" or model.name in names]


def test_scores_match_scikit_learns_with_and_without_weights():
    rng = np.random.default_rng(0)
    y, predicted, weights = np.arange(N) % 2, rng.integers(5, size=N) / 4, rng.integers(1, 4, size=(3, N))
    assert pooled_r2(y, predicted, weights) == pytest.approx([r2_score(y, predicted, sample_weight=w) for w in weights])
    theirs = [roc_auc_score(y, predicted, sample_weight=w) for w in weights]
    assert within_fold_auc(y, predicted, np.zeros(N), weights) == pytest.approx(theirs)
    by_fold = [roc_auc_score(y[k == GROUPS], predicted[k == GROUPS]) for k in range(5)]
    assert within_fold_auc(y, predicted, GROUPS, np.ones((1, N))) == pytest.approx(np.mean(by_fold))


def test_least_squares_matches_scikit_learn():
    rng = np.random.default_rng(0)
    data, y = invented(rng, text=False), rng.normal(size=N)
    ours = cross_validate(data, only(data, "chen"), y, GROUPS, NO_SHUFFLES)[0]["chen"]
    x = data.measures[["pos_kl2"]]
    assert ours.tolist() == pytest.approx(
        cross_val_predict(LinearRegression(), x, y, groups=GROUPS, cv=LeaveOneGroupOut())
    )


def test_no_model_learns_from_the_held_out_fold():
    """Neither its outcomes, nor its other rows' measures and words, may move a prediction."""
    rng = np.random.default_rng(1)
    data = replace(invented(rng), covariates=pd.DataFrame({"age": rng.normal(size=N)}))
    y, held = rng.normal(size=N), GROUPS == 0
    others = (held & (np.arange(N) > 0))[:, None]
    changed = replace(
        data,
        measures=data.measures + 100 * others,
        length=data.length + 1000 * others[:, 0],
        covariates=data.covariates + 100 * others,
        terms={name: csr_array(one.toarray() + 9 * others) for name, one in data.terms.items()},
    )
    before = cross_validate(data, models(data), y, held, NO_SHUFFLES)[0]
    after = cross_validate(changed, models(changed), y + 50 * held, held, NO_SHUFFLES)[0]
    assert len(before.columns) == 9
    assert after.iloc[0].tolist() == pytest.approx(before.iloc[0].tolist())
    assert (after.iloc[-1] - before.iloc[-1]).abs().min() > 10


def test_noise_that_would_win_a_search_over_all_rows_predicts_nothing():
    rng = np.random.default_rng(2)
    data, y = invented(rng, [f"x{k}" for k in range(1000)], text=False), rng.normal(size=N)
    picked = data.measures[data.measures.corrwith(pd.Series(y)).abs().nlargest(8).index]
    assert r2_score(y, cross_val_predict(LinearRegression(), picked, y, groups=GROUPS, cv=LeaveOneGroupOut())) > 0.4
    assert r2_score(y, cross_validate(data, only(data, "default"), y, GROUPS, NO_SHUFFLES)[0]["default"]) < 0.1


@pytest.mark.parametrize("with_covariate", [False, True])
def test_p_is_uniform_when_the_talk_adds_nothing(with_covariate):
    """Outcome and measures both differ between groups, and both follow the covariate."""
    rng, found, scores = np.random.default_rng(3), [], []
    for _ in range(60):
        data, age = invented(rng, ["x"], text=False), rng.normal(size=N) * with_covariate
        data.measures["x"] += rng.normal(size=5)[GROUPS] + age
        data = replace(data, length=None, covariates=pd.DataFrame({"age": age} if with_covariate else {}, range(N)))
        y = rng.normal(size=N) + rng.normal(size=5)[GROUPS] + age
        predicted, tests = cross_validate(
            data, only(data, "default"), y, GROUPS % 2, shuffled_outcomes(y, [GROUPS], 39, rng)
        )
        found.append(tests.loc["default", "p"])
        scores.append(r2_score(y, predicted["default"]) - r2_score(y, predicted.get("covariates", predicted["mean"])))
    assert stats.kstest(found, "uniform").pvalue > 0.01
    assert np.mean(np.less_equal(found, 0.05)) < 0.13
    assert np.mean(scores) < 0.02


def test_the_default_finds_a_measure_or_a_word_but_not_the_map_tasks_keywords():
    rng = np.random.default_rng(4)
    data = invented(rng)
    y = data.measures["other"].to_numpy() + rng.normal(scale=0.3, size=N)
    counts = data.terms["words"].toarray()
    counts[:, :6] = 3 * (y > 0)[:, None]
    spoken = replace(invented(rng), terms=dict.fromkeys(data.terms, csr_array(counts)))
    hidden = replace(data, families=data.families | {"other": ONE_TASK})
    for one, low, high in ((data, 0.7, 1), (spoken, 0.3, 1), (hidden, -1, 0.1)):
        predicted, tests = cross_validate(one, only(one, "default"), y, GROUPS, shuffled_outcomes(y, [GROUPS], 19, rng))
        assert low < r2_score(y, predicted["default"]) < high
        assert low < 0 or tests.loc["default"].tolist() == [0.05, 19]


def test_whole_number_codes_are_categories():
    data = replace(invented(np.random.default_rng(0), text=False), covariates=pd.DataFrame({"map": np.arange(N) % 4}))
    y, train = np.array([0.0, 9, 1, 5])[np.arange(N) % 4], GROUPS > 0
    (predicted,) = predict_fold(Fold(data, train), [(only(data)[-1], slice(1))], y[train, None])
    assert predicted[:, 0] == pytest.approx(y[~train], abs=0.3)
