import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from infotalk.analyses.predict.regression import encoding, ridge
from infotalk.analyses.predict.regression.predictors import VIEWS


def naive(blocks, mixes, y, train, groups):
    """Each setting's generalised least squares and restricted likelihood, from the whole covariance matrix."""
    logs, predictions, one = [], [], np.ones(len(y))
    for ratio in ridge._GROUP_EFFECTS:
        for mix in mixes:
            kernel = sum(share * blocks[name] @ blocks[name].T for name, share in mix.items())
            for signal, prior in zip(ridge._SIGNALS, ridge._PRIOR, strict=True):
                covariance = signal * kernel[train][:, train] + ratio * (groups[:, None] == groups) + np.eye(len(y))
                inverse = np.linalg.inv(covariance)
                mean = one @ inverse @ y / (one @ inverse @ one)
                fit = (len(y) - 1) * np.log((y - mean) @ inverse @ (y - mean))
                logs.append(np.log(prior) - (np.linalg.slogdet(covariance)[1] + np.log(inverse.sum()) + fit) / 2)
                predictions.append(mean + signal * kernel[~train][:, train] @ inverse @ (y - mean))
    return np.average(predictions, axis=0, weights=np.exp(logs - np.max(logs)))


@pytest.mark.parametrize("width", [3, 40])
def test_it_matches_the_textbook_formula_with_few_and_many_features(width):
    rng, train = np.random.default_rng(width), np.arange(30) < 24
    blocks = {name: rng.normal(size=(30, width)) / np.sqrt(width) for name in "ab"}
    groups, mixes = rng.integers(3, 9, size=24), [{"a": 1}, {"a": 0.3, "b": 0.7}]
    y = 50 + blocks["a"][train, :2] * 4 + rng.normal(size=(24, 2)) + groups[:, None] % 2
    weights = ridge.ridge_weights(blocks, mixes, y, train, groups)[0]
    predicted = weights[ridge.CONSTANT] + sum(blocks[name][~train] @ weights[name] for name in blocks)
    for ours, one in zip(predicted.T, y.T, strict=True):
        assert ours == pytest.approx(naive(blocks, mixes, one, train, groups))


def test_normal_scores_come_back_as_the_expected_value():
    y = np.random.default_rng(0).lognormal(sigma=0.5, size=(20_000, 1))
    expected = ridge._expected_outcome(np.array([[0.0], [0.7]]), np.array([0.6]), np.sort(y, axis=0))
    assert expected[:, 0] == pytest.approx(np.exp(0.5 * np.array([0, 0.7]) + (0.5 * 0.6) ** 2 / 2), rel=0.02)


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_the_outcomes_unit_does_not_matter(unit):
    rng, train = np.random.default_rng(0), np.arange(30) < 24
    x = rng.normal(size=(30, 2))
    y = x[train, :1] + rng.normal(size=(24, 1))
    plain, scaled = (
        ridge.ridge_predictions({"x": x}, [([{"x": 1}], slice(1))], one, train, np.arange(24))[0]
        for one in (y, y * unit)
    )
    assert scaled / unit == pytest.approx(plain)


def test_models_that_share_mixes_and_single_precision_change_nothing(monkeypatch):
    rng, train = np.random.default_rng(0), np.arange(60) < 50
    blocks, groups = {"a": rng.normal(size=(60, 3)), "b": rng.normal(size=(60, 70)) / 8}, np.arange(50) // 2
    y = 1e6 + blocks["a"][train] + rng.normal(size=(50, 3))
    models = [([{"a": 1}], slice(0, 2)), ([{"b": 1}, {"a": 1}, {"a": 0.5, "b": 0.5}], slice(1, 3))]
    apart = [ridge.ridge_predictions(blocks, [(one, slice(2))], y[:, own], train, groups)[0] for one, own in models]
    monkeypatch.setattr(ridge, "_MANY_ROWS", 0)
    assert np.array(ridge.ridge_predictions(blocks, models, y, train, groups)) == pytest.approx(
        np.array(apart), abs=1e-3, rel=0
    )


def tf_idf(counts, train):
    return encoding.encode_view(VIEWS["words"], csr_array(counts), train).features


@pytest.mark.parametrize("n_terms", [50, 900])
def test_tf_idf_has_scikit_learns_inner_products(n_terms):
    counts, train = np.random.default_rng(0).poisson(0.2, size=(30, n_terms)), np.arange(30) < 24
    kept = counts[:, (counts[train] > 0).sum(axis=0) >= 2]
    theirs = TfidfTransformer(sublinear_tf=True).fit(kept[train]).transform(kept).toarray()
    ours, theirs = tf_idf(counts, train), encoding.unit_variance(theirs, train)[0]
    assert ours @ ours[train].T == pytest.approx(theirs @ theirs[train].T)


def test_a_large_text_keeps_its_main_direction(monkeypatch):
    monkeypatch.setattr(encoding, "MAX_RANK", 5)
    topic = np.arange(60) % 2
    counts = np.random.default_rng(0).poisson(0.1 + 2 * (np.arange(40) % 2 == topic[:, None]))
    features = tf_idf(counts, np.arange(60) < 50)
    assert features.shape == (60, 5)
    assert abs(np.corrcoef(features[50:, 1], topic[50:])[0, 1]) > 0.95
