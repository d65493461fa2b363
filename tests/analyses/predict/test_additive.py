from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from infotalk.analyses.predict.regression import encoding
from infotalk.analyses.predict.regression.additive import fit_additive, rows_of
from infotalk.analyses.predict.regression.calibration import calibrate
from infotalk.analyses.predict.regression.predictors import VIEWS, Fold, Predictors, models, predict_fold


@pytest.mark.parametrize(("n_terms", "rank"), [(20, 300), (400, 300), (400, 12)])
def test_the_weights_predict_as_the_ridge_does(n_terms, rank, monkeypatch):
    monkeypatch.setattr(encoding, "MAX_RANK", rank)
    rng, train = np.random.default_rng(0), np.arange(50) < 40
    counts = {view.terms: csr_array(rng.poisson(rng.random(n_terms), (50, n_terms)) * 1.0) for view in VIEWS.values()}
    measures = pd.DataFrame(rng.normal(size=(50, 4)), columns=list("abcd")).mask(rng.random((50, 4)) < 0.1).assign(d=1)
    covariates = pd.DataFrame({"map": np.arange(50) % 3, "age": rng.normal(size=50), "room": np.resize(["x", "y"], 50)})
    families = {"a": "length", "b": "other", "c": "other", "d": "constant"}
    data = Predictors(measures, families, None, covariates, counts, np.arange(50) // 5)
    y = np.exp(measures["a"].fillna(0) + covariates["map"] / 2 + counts["words"].toarray()[:, 0]).to_numpy()[train]
    for one in (data, replace(data, covariates=covariates[[]], groups=np.arange(50))):
        fold = Fold(one, train)
        (expected,) = predict_fold(fold, [(models(one)[-1], slice(1))], y[:, None])
        assert fit_additive(fold, y).predict(rows_of(fold, ~train)) == pytest.approx(expected[:, 0], rel=1e-5)


@pytest.mark.parametrize("n", [15, 40, 120])
def test_intervals_cover_skewed_outcomes(n):
    rng, covered = np.random.default_rng(n), []
    for _ in range(200):
        predicted = rng.uniform(5, 9, n + 50)
        y = predicted + rng.gamma(3, size=n + 50) - 3
        found = calibrate(y[:n], predicted[:n])(predicted[n:])
        covered.append(np.mean((found["predicted_low"] <= y[n:]) & (y[n:] <= found["predicted_high"])))
    assert 0.935 < np.mean(covered) < 0.97


def test_probabilities_are_calibrated_and_a_useless_model_gives_the_base_rate():
    rng = np.random.default_rng(0)
    odds = rng.normal(size=20_000)
    chance = 1 / (1 + np.exp(-odds))
    y = (rng.random(len(odds)) < chance) * 1.0
    assert calibrate(y, 0.5 + odds / 10)(0.5 + odds / 10)["predicted"] == pytest.approx(chance, abs=0.02)
    assert calibrate(y, -odds)(odds)["predicted"] == pytest.approx(y.mean(), abs=1e-3)
    assert calibrate(np.arange(10.0) % 2, np.arange(10.0) % 2)(np.ones(1))["predicted"] == pytest.approx(6 / 7, 1e-3)
