"""Convergence, early changes and the amount of context, on values with known answers; and what is shown beside them."""

import re

import numpy as np
import pandas as pd
import pytest
from battery import talk

import infotalk
from infotalk.analyses.trends.courses import Pool, Slopes
from infotalk.analyses.trends.formulas import Course
from infotalk.stats.units import Units


def claims_of(table):
    return infotalk.trends(table, quiet=True).claims.drop_duplicates("claim").set_index("claim")


def with_lead(at_second, at_last, dialogues=12):
    """Topics of 16 utterances, in which the initiator's lead in the log of the value is linear in log position."""
    rows = np.arange(dialogues * 320)
    place = rows % 16 + 1
    lead = at_second + (at_last - at_second) * np.log(place / 2) / np.log(8)
    noise = np.random.default_rng(0).normal(0, 0.05, len(rows))
    columns = {"dialogue": rows // 320, "speaker": np.array(["A", "B"])[rows % 2], "topic": rows // 16}
    return pd.DataFrame(columns).assign(value=np.exp(noise + np.where(place % 2, 0.5, -0.5) * lead))


@pytest.mark.parametrize(
    ("early", "late", "words"),
    [
        (0.4, 0.1, "narrows as the topic goes on, by .* the opener starts higher"),
        (-0.4, -0.1, "narrows as the topic goes on, by .* the opener starts lower"),
        (0.1, -0.4, "widens as the topic goes on, by .* the opener ends lower"),
    ],
)
def test_convergence_is_the_gap_early_less_the_gap_late(early, late, words):
    claim = claims_of(with_lead(early, late)).loc["convergence"]
    assert claim[["observed", "expected"]].tolist() == pytest.approx([early, late], abs=0.02)
    assert claim["estimate"] == pytest.approx(abs(claim["observed"]) - abs(claim["expected"]))
    assert claim["verdict"] == "found" and re.search(f"the others {words}", claim["sentence"])


@pytest.mark.parametrize(("early", "late"), [(0.3, 0.3), (0.3, -0.3)])
def test_a_gap_that_stays_or_changes_sides_does_not_close(early, late):
    assert claims_of(with_lead(early, late)).loc["convergence", "verdict"] != "found"


def test_one_conversation_has_claims_within_topics_and_none_over_the_dialogue():
    claims = claims_of(with_lead(0.4, 0.1, dialogues=1))
    assert claims.loc["convergence", ["verdict", "holds_for"]].tolist() == ["found", "these dialogues"]
    assert set(claims.loc[["dialogue_trend", "early_change"], "verdict"]) == {"untested"}


@pytest.mark.parametrize(
    ("effect", "kind"),
    [
        (lambda rows: np.minimum(rows["place"] / 80, 1), "early_change"),
        (lambda rows: 0.4 * np.log(rows["place"]), "dialogue_trend"),
        (lambda rows: -2.0 * (rows["place"] <= 20), None),
    ],
)
def test_an_early_change_a_trend_and_greetings_are_told_apart(effect, kind):
    claims = claims_of(talk.series(np.random.default_rng(0), effect, count=40, size=240))
    verdicts = claims.loc[["early_change", "dialogue_trend"], "verdict"]
    assert list(verdicts.index[verdicts == "found"]) == ([kind] if kind else [])


def test_the_growth_of_context_makes_no_slope_within_topics():
    """The value falls steeply until a model's window is full, and topics are labelled only while it does."""
    rng = np.random.default_rng(0)
    dialogue, place = np.divmod(np.arange(6000), 300)
    context = np.log1p(6.0 * place)
    value = -np.minimum(context, np.log(700)) + rng.normal(0, 0.01, len(place))
    position = np.where(place < 90, place % 15 + 1.0, np.nan)
    course = Course(value, dialogue, np.zeros_like(place), topic_position=position, initiator=np.ones(len(place)))
    pool = Pool.of(Units.of(pd.RangeIndex(20)), pd.Series(dialogue))
    plain, held = (
        Slopes(course, pool, opening=0.1, context=amount).within_topics(pool)["topic_trend",][0].mean()
        for amount in (None, context)
    )
    assert plain < -0.03 and abs(held) < 0.003


@pytest.fixture(scope="module")
def after_a_script():
    """The first topic is long and costly, which turns the paper's slope upward, although the value falls in topics."""
    table = talk.series(np.random.default_rng(0), size=240)
    table["topic"] = np.where(table["place"] <= 20, -1, table["place"] // 5)
    into = table.groupby(["dialogue", "topic"]).cumcount() + 1
    value = table["value"] * np.where(table["topic"] < 0, 4, into**-0.05)
    return infotalk.trends(table.assign(value=value), quiet=True)


def test_a_table_that_points_the_other_way_is_explained(after_a_script):
    fit = after_a_script.trends.query("model == 'topic' and term == 'log_position'").iloc[0]
    claim = after_a_script.claims.set_index("claim").loc[fit["claim"]]
    assert fit["estimate"] > 0 > fit["claim_estimate"] == claim["estimate"]
    assert f"{fit['estimate']:+.3f} within a topic" in " ".join(after_a_script.findings())


@pytest.mark.parametrize("listeners", [["B"], ["B", "C"]])
@pytest.mark.parametrize("drift", [0, 0.6])
def test_lines_that_are_broken_at_a_backchannel_neither_make_evenness_nor_hide_it(listeners, drift):
    rng, rows = np.random.default_rng(0), []
    for dialogue in range(20):
        for level in talk.drifting(100, 0.9, rng):
            rows.append((dialogue, "A", "one two three four", rng.normal() + drift * level))
            if rng.random() < 0.2:
                rows += [(dialogue, listener, "uh-huh", rng.normal(-2)) for listener in listeners]
                rows.append((dialogue, "A", "five six seven eight", rng.normal(4)))
            rows += [(dialogue, other, "and so on too", rng.normal() + drift * level) for other in listeners]
    table = pd.DataFrame(rows, columns=["dialogue", "speaker", "text", "value"]).assign(topic="all")
    claim = infotalk.trends(table, value="value", language="en", quiet=True).claims.set_index("claim").loc["evenness"]
    assert claim["high"] < -0.1 if drift else abs(claim["estimate"]) < 0.08  # about three SEs


@pytest.mark.parametrize(
    ("dialogues", "units"), [(1, "5 stretches of the talk"), (8, "3 dialogues of different people")]
)
def test_too_few_topics_are_named_as_the_obstacle(dialogues, units):
    table = with_lead(0.4, 0.1, dialogues).assign(topic=lambda rows: (rows.index >= 160) & (rows["dialogue"] == 0))
    assert f"fewer than {units} have a change of topic" in claims_of(table).loc["topic_trend", "sentence"]
