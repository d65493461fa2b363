"""Effects in context are those of all the talk. Only their control is a sample, whose error they carry."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from battery.cache_model import CacheModel
from battery.trend_cases import changing_subjects
from route_talk import route_talk
from scipy import stats

import infotalk
from infotalk.analyses.information import step
from infotalk.analyses.trends import rescoring
from infotalk.analyses.trends.report import methods
from infotalk.analyses.trends.spec import BEGUN_ELSEWHERE, RESCORED
from infotalk.report.section import Facts
from infotalk.stats.intervals import mean_effect

QUICK = {"quiet": True, "no_figures": True, "language": "en"}
N_DIALOGUES = 30
TALK = route_talk(dialogues=N_DIALOGUES, utterances=60).assign(topic=lambda rows: np.arange(len(rows)) // 10)


def in_context(result):
    claims = result.claims.query("section == 'trends' and measure == 'h_context_norm'")
    return claims.drop_duplicates("claim").set_index("claim")


def methods_of(result):
    return methods(Facts("trends", result.tables, result.run))


def under_a_network(**options):
    with mock.patch.object(step, "choose_scorer", lambda *_, **__: CacheModel()):
        return infotalk.trends(TALK, model="cache", **QUICK | options)


@pytest.fixture(scope="module")
def default():
    return under_a_network()


def test_an_ngram_rescores_all_of_the_talk_by_default():
    result = infotalk.trends(TALK, model="ngram", **QUICK)
    assert result.run["details"]["trends"]["n_rescored"] == dict.fromkeys([BEGUN_ELSEWHERE, RESCORED], N_DIALOGUES)
    assert "set against all of the talk, shuffled" in methods_of(result)


def test_a_network_rescores_a_part_and_tests_all_of_the_talk(default):
    n_rescored = default.run["details"]["trends"]["n_rescored"]
    assert set(in_context(default)["n"]) == {N_DIALOGUES}
    for control, how in ((BEGUN_ELSEWHERE, "begun at"), (RESCORED, "shuffled")):
        assert 8 <= n_rescored[control] <= 0.8 * N_DIALOGUES
        assert f"{n_rescored[control]} of the {N_DIALOGUES} dialogues, {how}" in methods_of(default)
    assert not in_context(default)["sentence"].str.contains("sample").any()


def test_the_default_is_nearly_as_sure_as_rescoring_everything():
    """A claim shows the weaker of two tests, whose widths differ. One seed may show another test under each setting."""

    def width(**options):
        claim = in_context(under_a_network(**options)).loc["dialogue_trend"]
        return claim["high"] - claim["low"]

    assert np.median([width(seed=seed) / width(seed=seed, rescore="all") for seed in range(3)]) < 1.25


def test_talk_that_keeps_to_its_subjects_has_no_trend_in_context():
    claims = in_context(changing_subjects(np.random.default_rng(0), count=150))
    assert abs(claims.loc["dialogue_trend", "estimate"]) < 0.003


def test_a_shuffle_keeps_scripts_out_of_the_body():
    with mock.patch.object(rescoring, "control_bits", wraps=rescoring.control_bits) as scoring:
        infotalk.trends(TALK, model="ngram", **QUICK)
    shuffled = scoring.call_args.args[1]
    was, now = shuffled["position"].to_numpy(), shuffled.groupby("dialogue").cumcount().to_numpy() + 1
    edges = [6, 20, 54]  # of the opening, the first third and the close, in 60 utterances
    assert (was != now).mean() > 0.8 and (np.searchsorted(edges, was) == np.searchsorted(edges, now)).all()


def test_labelled_topics_need_no_rescoring(default):
    with mock.patch.object(rescoring, "control_bits", side_effect=AssertionError):
        claims = in_context(under_a_network(rescore=0))
    assert claims.loc["dialogue_trend", "verdict"] == "untested"
    within = ["topic_trend", "role_gap", "convergence"]
    assert claims.loc[within, "p"].tolist() == in_context(default).loc[within, "p"].tolist()


def test_a_sampled_control_has_the_error_of_a_difference_of_two_means():
    rng = np.random.default_rng(0)
    real, control = pd.Series(rng.normal(1, 1, 4000)), pd.Series(rng.normal(0, 2, 500))
    ours = mean_effect(rescoring.less_control(real, control).to_numpy())
    assert ours.difference == pytest.approx(real.mean() - control.mean())
    assert ours.z == pytest.approx(stats.ttest_ind(real, control, equal_var=False).statistic, rel=0.03)


def test_intervals_hold_where_a_small_control_brings_most_of_the_error():
    rng = np.random.default_rng(0)
    pairs = ((pd.Series(rng.normal(size=200)), pd.Series(rng.normal(0, 3, 8))) for _ in range(400))
    p = np.array([mean_effect(rescoring.less_control(*pair).to_numpy()).p for pair in pairs])
    assert 0.02 < (p < 0.05).mean() < 0.08
