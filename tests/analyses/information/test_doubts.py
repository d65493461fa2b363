"""What is said of a model that gains nothing from context."""

from dataclasses import replace
from unittest import mock

import pytest
from battery.cache_model import CacheModel
from route_talk import route_talk

import infotalk
from infotalk.analyses.information import step
from infotalk.analyses.information.report import questions
from infotalk.report.answers import answer
from infotalk.report.claims import finding, statistics
from infotalk.report.section import Facts


class DistractedModel(CacheModel):
    def score(self, utterances):
        scores = super().score(utterances)
        return replace(scores, bits_context=scores.bits_alone + scores.bits_context / 10)


def test_mi_supports_no_claim_if_the_context_saves_nothing():
    talk = route_talk(dialogues=8, utterances=40).assign(topic=lambda rows: rows.groupby("dialogue").cumcount() // 8)
    with mock.patch.object(step, "choose_scorer", lambda *_, **__: DistractedModel()):
        scored = infotalk.score(talk, model="distracted", language="en")
        of_mi, of_bits = (infotalk.trends(scored, value=value).claims for value in ("mi", "h_context"))
    assert "gains nothing from context" in " ".join(scored.findings())
    found = next(scored.claims.assign(verdict="found").itertuples())
    assert "no better with context than without" in finding(found, Facts("information", scored.tables, scored.run))
    assert of_mi.query("section == 'trends'")["why"].str.contains("gains nothing").all()
    assert of_bits.query("section == 'trends'")["p"].notna().all()


@pytest.mark.parametrize("verdict", ["found", "absent"])
def test_a_model_that_gains_nothing_cannot_tell_whether_the_context_helps(verdict):
    with mock.patch.object(step, "choose_scorer", lambda *_, **__: DistractedModel()):
        scored = infotalk.score(route_talk(dialogues=8, utterances=40), model="distracted", language="en")
    claims = scored.claims.assign(verdict=verdict, observed=0.04, expected=0.01, estimate=0.03, low=0.02, high=0.04)
    facts = Facts("information", scored.tables, scored.run)
    given = answer(replace(questions(facts)[0], claims=claims, further=claims), facts)
    assert given.reply == "Can't tell" and "--model" in given.line.text
    assert len(given.further) == (verdict == "found")
    assert "against" not in statistics(next(claims.itertuples()), facts)  # which would say that bits were saved
