"""What a prediction has to beat: each role's talk, unused columns and the end of a call; also on new rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sales import QUICK, calls
from sklearn.metrics import r2_score
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

import infotalk
from infotalk.analyses.predict.regression import confounds
from infotalk.analyses.predict.regression.performance import resampled_rows, scores
from infotalk.errors import InfotalkError

FORMAT_1 = Path(__file__).parents[2] / "stored_predictors" / "1"
TEAMS = QUICK | {"target": "score", "group": "team", "no_figures": True}


def prediction(result):
    return result.claims.query("claim == 'prediction'").iloc[-1]


def by_customers_words(seed, n):
    """Calls whose outcome follows how much the customer says. The agent says as much less."""
    talk, outcomes = calls(n, seed, turns=8)
    extra = np.random.default_rng(seed).integers(0, 12, n)
    of_rows = extra[pd.factorize(talk["dialogue"])[0]]
    talk["text"] += [" so" * count for count in np.where(talk["speaker"] == "customer", of_rows, 12 - of_rows)]
    words = (
        talk.query("speaker == 'customer'").groupby("dialogue")["text"].agg(lambda texts: len(" ".join(texts).split()))
    )
    return talk, outcomes.assign(score=words.to_numpy() + 5 * np.sin(np.arange(n)), team=np.arange(n) % 3)


def test_the_baseline_has_each_roles_words_and_is_saved(tmp_path):
    talk, outcomes = by_customers_words(0, 36)
    fitted = infotalk.predict(talk, outcomes=outcomes, output=tmp_path, **TEAMS).performance.set_index("model")["r2"]
    assert fitted["amounts"] > 0.6 > fitted["length"]
    talk, outcomes = by_customers_words(1, 40)
    tested = infotalk.predict(talk, outcomes=outcomes.drop(columns="team"), predictor=tmp_path, quiet=True)
    rows, r2 = tested.predictions, tested.performance.set_index("model")["r2"]
    assert r2["amounts"] == pytest.approx(r2_score(rows["observed"], rows["predicted_amounts"]))
    assert min(r2["amounts"], r2["predictor"]) > 0.6
    claim = prediction(tested)
    assert claim["estimate"] == pytest.approx(1 - (1 - r2["predictor"]) / (1 - r2["amounts"]))
    assert (claim["control"], claim["verdict"]) == ("length", "unclear")


def test_a_predictor_of_format_1_is_scored_but_claims_nothing():
    talk, outcomes = calls(32, seed=7)
    result = infotalk.predict(talk.assign(shop="a"), outcomes=outcomes, predictor=FORMAT_1, quiet=True)
    assert result.performance["model"].tolist() == ["mean", "predictor"]
    assert prediction(result)["verdict"] == "untested" and "fit it anew" in prediction(result)["sentence"]


@pytest.mark.parametrize(("n_events", "shift", "auc"), [(10, 0, 0.5), (10, 1.8124, 0.9)])
def test_the_aucs_interval_holds_from_ten_events_and_there_is_none_below(n_events, shift, auc):
    rng, rows = np.random.default_rng(0), np.arange(60)
    y = (rows < n_events) * 1.0
    weights = resampled_rows(y, rows, rng)
    runs = pd.DataFrame(scores(y, rng.normal(shift * y), rows, 0 * rows, weights, auc=True) for _ in range(200))
    assert ((runs["auc_low"] < auc) & (auc < runs["auc_high"])).mean() >= 0.93
    assert len(resampled_rows((rows < 9) * 1.0, rows, rng)) == 1
    assert len(resampled_rows((rows < 9) * rows, rows, rng)) == 1  # a sum that is mostly 0
    assert len(resampled_rows((rows < 20) * 1.0, rows // 4, rng)) == 1  # twenty events, in five groups


def test_dialogues_that_end_within_the_opening_are_counted_and_not_scored(tmp_path):
    talk, outcomes = calls(20)
    lengths = pd.Series([4, 6, 6, 7, 8, *[12] * 15], outcomes["dialogue"])
    talk = talk[talk.groupby("dialogue").cumcount() < talk["dialogue"].map(lengths)]
    outcomes["team"] = np.arange(20) % 2
    result = infotalk.predict(talk, outcomes=outcomes, first="6u,8u", output=tmp_path, **TEAMS)
    assert result.performance.query("model == 'default'")["n"].tolist() == [17, 15]
    assert result.predictions.query("first == '6u'")["dialogue"].tolist() == outcomes["dialogue"][3:].tolist()
    told = "3 had ended within the first 6 utterances and 5 had ended within the first 8"
    assert told in " ".join(result.findings())
    tested = infotalk.predict(talk, outcomes=outcomes, predictor=tmp_path, first="6u,8u", allow_seen=True, quiet=True)
    assert tested.performance.query("model == 'predictor'")["n"].tolist() == [17, 15]
    assert told in " ".join(tested.findings()) and tested.predictions["in_test"].sum() == 32
    with pytest.raises(InfotalkError, match="20 of the 20 dialogues is over by then"):
        infotalk.predict(talk, outcomes=outcomes, first="12u", **TEAMS)


def test_the_test_of_a_column_is_that_of_statsmodels():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"y": rng.normal(size=40), "age": rng.normal(size=40), "site": np.arange(40) % 7})
    y, age, site = rows[["y"]].to_numpy(), rows[["age", "age"]].to_numpy(), rows["site"].to_numpy()
    expected = anova_lm(ols("y ~ age", rows).fit(), ols("y ~ age + C(site)", rows).fit())["Pr(>F)"][1]
    assert confounds._p_of_gain(confounds._fit(y, age), confounds._fit(y, age, site)) == pytest.approx([expected])


def from_features(x, **outcomes):
    table = pd.DataFrame(x).add_prefix("x").assign(dialogue=np.arange(len(x)))
    outcomes = table[["dialogue"]].assign(**outcomes)
    return infotalk.predict(table, outcomes=outcomes, target="y", permutations=99, quiet=True)


@pytest.mark.parametrize("labels", [list("NESW"), [1, 2, 3, 4], ["N", "E", "S", None]])
def test_an_unused_site_is_held_and_the_claim_that_it_explains_is_withheld(labels):
    rng, site = np.random.default_rng(0), np.arange(80) % 4
    x = rng.normal(size=(80, 4)) + site[:, None]
    y = 1.5 * site + rng.normal(size=80)
    assert set(from_features(x, y=y).claims["verdict"]) == {"found"}
    result = from_features(x, y=y, site=[labels[number] for number in site])
    assert "found" not in set(result.claims["verdict"])
    assert "same site" in prediction(result)["sentence"] and "covariates" in prediction(result)["why"]
    expected = ols("y ~ x + C(site)", pd.DataFrame({"y": y, "x": x[:, 0], "site": site})).fit().params["x"]
    assert result.effects.query("measure == 'x0' and model == 'adjusted'")["estimate"].item() == pytest.approx(expected)


def test_a_real_effect_is_still_claimed_beside_two_confounds_but_two_sites_together_are_not_one():
    rng, rows = np.random.default_rng(0), np.arange(90)
    site, wave = rows % 3, rows // 3 % 2
    x = rng.normal(size=(90, 5)) + np.column_stack([2 * site, 3 * wave, np.zeros((90, 3))])
    y = site + 2 * wave + rng.normal(size=90) / 2
    columns = {"site": np.array(list("NES"))[site], "wave": np.array(["early", "late"])[wave]}
    assert prediction(from_features(x, y=y, **columns))["verdict"] == "untested"
    claim = prediction(from_features(x, y=y + x[:, 4], **columns))
    assert claim["verdict"] == "found" and "same site and wave" in claim["sentence"]


def test_what_follows_from_the_outcome_or_sums_it_up_is_not_held():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100, 3))
    given = (2 * x[:, 0] + rng.normal(size=100)).round().clip(0)
    for outcomes in (
        {"y": given > 0, "sum": given, "thanked": (given > 0) ^ (rng.random(100) < 0.1)},
        {"y": given + rng.normal(size=100) / 4, "other": given + rng.normal(size=100), "site": np.arange(100) % 3},
    ):
        result = from_features(x, **outcomes)
        assert result.run["details"]["prediction"]["confounds"] == {}
        assert result.claims.query("verdict == 'found'")["measure"].tolist() == ["y", "x0"]


def test_too_many_rows_or_shuffles_are_refused_before_any_scoring(monkeypatch):
    monkeypatch.setattr("infotalk.analyses.predict.step.ensure_measures", pytest.fail)
    talk, outcomes = calls(12)
    with pytest.raises(InfotalkError, match="above the limit"):
        infotalk.predict(talk, outcomes=outcomes, **QUICK | {"permutations": 10**6})
    monkeypatch.setattr("infotalk.analyses.predict.outcomes.MAX_ROWS", 11)
    with pytest.raises(InfotalkError, match="above the limit of 11"):
        infotalk.predict(talk, outcomes=outcomes, **QUICK)


def test_recurring_names_are_held_out_together_and_known_again_in_one_new_call(tmp_path):
    def named(talk, pair):
        return talk.assign(speaker=np.where(talk["speaker"] == "agent", "Ana", "Ben") + np.array(list("qrst"))[pair])

    talk, outcomes = calls(12, turns=6)
    talk = named(talk, pd.factorize(talk["dialogue"])[0] % 3)
    result = infotalk.predict(talk, outcomes=outcomes, output=tmp_path, no_figures=True, **QUICK)
    assert result.predictions["fold"].tolist() == [1, 2, 3] * 4 and prediction(result)["n"] == 3
    for pair, is_known in ((0, True), (3, False)):
        flag = infotalk.predict(named(calls(1, 1, 6)[0], pair), predictor=tmp_path, quiet=True).predictions["flag"]
        assert ("these people" in str(flag[0])) == is_known
