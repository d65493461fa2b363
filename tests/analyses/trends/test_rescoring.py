"""How much talk is scored again as a control, and what the report says of that."""

from unittest import mock

import pytest
from battery.cache_model import CacheModel
from route_talk import route_talk

import infotalk
from infotalk.analyses.information import step
from infotalk.analyses.trends.report import methods
from infotalk.report.section import Facts

QUICK = {"quiet": True, "no_figures": True, "language": "en"}
TALK = route_talk(dialogues=12, utterances=80)


def trend_in_context(result):
    return result.claims.query("claim == 'dialogue_trend' and measure == 'h_context_norm'").iloc[0]


@pytest.fixture(scope="module")
def scored():
    return infotalk.score(TALK, model="ngram", **QUICK)


def test_an_ngram_rescores_all_of_the_talk_by_default(scored):
    result = infotalk.trends(scored, **QUICK)
    default = trend_in_context(result)
    whole = trend_in_context(infotalk.trends(scored, rescore="all", **QUICK))
    assert default["n"] == TALK["dialogue"].nunique() and default["estimate"] == whole["estimate"]
    assert "on a sample" not in " ".join(result.findings())
    assert "set against all of the talk, shuffled" in methods(Facts("trends", result.tables, result.run))


@pytest.mark.parametrize(("words", "is_sample"), [(3000, True), (10**7, False)])
def test_only_a_part_of_the_talk_is_called_a_sample(scored, words, is_sample):
    claim = trend_in_context(infotalk.trends(scored, rescore=words, **QUICK))
    assert ("on a sample" in claim["sentence"]) == is_sample == (claim["n"] < TALK["dialogue"].nunique())


def test_any_other_model_rescores_a_sample_by_default():
    with mock.patch.object(step, "choose_scorer", lambda *_, **__: CacheModel()):
        claim = trend_in_context(infotalk.trends(TALK, model="cache", **QUICK))
    assert "on a sample" in claim["sentence"] and claim["n"] < TALK["dialogue"].nunique()
