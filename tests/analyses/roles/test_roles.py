"""Who carries the talk: the course by role and tenth, dominance, and slopes by role."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from battery import talk
from paired import chat, script
from scipy import stats

import infotalk
from infotalk.analyses.roles.formulas import lasting_lead, parts_in_tenths
from infotalk.report import contents, drawing

TALKS = Path(__file__).parents[3] / "examples" / "talks"


@pytest.fixture(scope="module")
def scored():
    """The words of each dialogue come to a multiple of ten, so that a word lies in one tenth."""
    table = chat(6, (30, 40))
    spare = -table["text"].str.split().str.len().groupby(table["dialogue"]).transform("sum") % 10
    is_last = ~table["dialogue"].duplicated(keep="last")
    return infotalk.trends(table.assign(text=table["text"] + (spare * is_last).map(" so".__mul__)), model="ngram")


def test_the_course_is_that_of_the_words_counted_one_by_one(scored):
    words = scored.words.merge(scored.utterances[["dialogue", "position", "role", "h_context"]])
    places = words.groupby("dialogue")
    words["tenth"] = places.cumcount() * 10 // places["position"].transform("size") + 1
    course = scored.course.query("role == 'A'").set_index("tenth")
    for column, weights in (("share_of_words", pd.Series(1, words.index)), ("share_of_bits", words["h_context"])):
        parts = [
            one.groupby([words["dialogue"], words["tenth"]]).sum()
            for one in (weights * (words["role"] == "A"), weights)
        ]
        shares = (parts[0] / parts[1]).unstack()
        low = stats.ttest_1samp(shares, 0).confidence_interval().low
        assert course[column].tolist() == pytest.approx(shares.mean().tolist())
        ours, is_even = course[f"{column}_low"].to_numpy(), shares.skew().abs().to_numpy() < 0.845  # its SE, for six
        assert is_even.sum() > 3 and ours[is_even] == pytest.approx(low.clip(0)[is_even])
        assert (ours <= low.clip(0) + 1e-12).all()  # skew only widens an interval


@pytest.mark.parametrize("seed", range(5))
def test_an_utterance_is_shared_out_whole_and_the_tenths_are_equal(seed):
    rng = np.random.default_rng(seed)
    dialogues, words = np.sort(rng.integers(4, size=60)), rng.geometric(0.1, 60) * (rng.random(60) < 0.9)
    parts = np.array(list(parts_in_tenths(dialogues, words)))
    assert parts.sum(axis=0) == pytest.approx(1)
    for part in parts:
        assert np.bincount(dialogues, part * words) == pytest.approx(np.bincount(dialogues, words) / 10, abs=0.01)


def test_a_lead_counts_only_if_it_lasts():
    speakers, dialogues = np.tile([0, 1], 8), np.repeat([0, 1], 8)
    words = np.array([3, 1] * 4 + [3, 1] * 2 + [1, 3] * 2)
    assert lasting_lead(dialogues, speakers, words).to_numpy().tolist() == [[0.75, 0.5], [0.25, 0.5]]


def test_one_meeting_names_its_speakers():
    table = script(*["Chair: " + "word " * 43, "Ann: yes it is so", "Bo: no not so"] * 10, value=np.arange(30.0) + 1)
    result = infotalk.trends(table, value="value")
    assert "Here Chair has 86% of the words; the other words go to Ann (8.0%) and Bo (6.0%)" in result.findings()[1]
    assert f"is {stats.entropy([43, 4, 3], base=3):.2f}" in " ".join(result.findings())
    assert result.dialogues.loc[0, ["top_speaker", "top_share"]].tolist() == ["Chair", 0.86]
    assert set(result.course["role"]) == {"Chair", "Ann", "Bo"} and result.course["share_of_words_low"].isna().all()
    assert result.course["share_of_bits"].isna().all() and len(result.plot("course").axes) == 2


def test_without_roles_each_dialogue_has_its_own_speakers():
    table = chat(3, speakers="ABC")
    result = infotalk.trends(table.assign(speaker=table["speaker"] + table["dialogue"]), model="ngram")
    sums = result.course.groupby(["dialogue", "tenth"])[["share_of_words", "share_of_bits"]].sum()
    assert sums.to_numpy() == pytest.approx(np.ones((30, 2)))
    assert result.claims.query("section == 'roles'")["claim"].tolist() == ["dominance"]
    top = result.dialogues.loc[result.dialogues["top_share"].idxmax()]
    assert f'speaker "{top["top_speaker"]}" in the dialogue "{top["dialogue"]}"' in " ".join(result.findings())
    assert len(result.plot("course_by_speaker").axes) == 3


def test_dominance_is_found_where_two_labels_have_equal_shares():
    """A says three quarters of the words in half of the dialogues, and B in the others."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"dialogue": np.repeat(np.arange(12), 40), "speaker": ["A", "B"] * 240})
    is_talkative = table.index % 2 == table["dialogue"] % 2
    texts = [" ".join(rng.choice(list("abcdefgh"), n)) for n in rng.poisson(np.where(is_talkative, 30, 10))]
    table = table.assign(text=texts, role=table["speaker"], value=rng.lognormal(size=len(table)))
    claims = infotalk.trends(table, value="value").claims.set_index("claim")
    assert claims.loc["share", "verdict"] != "found" and claims.loc["dominance", "verdict"] == "found"
    assert claims.loc["dominance", "observed"] == pytest.approx(0.75, abs=0.02)


def test_a_role_that_is_seldom_there_is_not_said_to_carry_the_talk():
    rows = [
        (d, who, f"w{d} " * n)
        for d in range(10)
        for who, n in [("doctor", 6), ("patient", 4), ("son", 30 * (d < 2))]
        if n
    ]
    table = pd.DataFrame(rows * 4, columns=["dialogue", "speaker", "text"]).sort_values("dialogue", kind="stable")
    said = infotalk.trends(table.assign(role=table["speaker"], value=1.0 + table.index % 7), value="value").findings()[
        1
    ]
    assert "doctor has 51% of the words; the other words go to patient (34%) and son (75% in the 2 dialogues" in said


def test_a_role_with_many_speakers_is_set_against_their_number():
    table = chat(4, speakers="tabc").assign(value=lambda rows: 1.0 + rows.index % 5)
    table["role"] = np.where(table["speaker"] == "t", "teacher", "pupil")
    row = infotalk.trends(table, value="value").claims.query("claim == 'share'").iloc[0]
    assert (row["level_a"], row["expected"]) == ("pupil", pytest.approx(0.75))


def test_slopes_that_cancel_when_pooled_are_found_by_role():
    slopes = {"A": 0.5, "B": -0.5}
    table = talk.series(np.random.default_rng(0), lambda rows: rows["speaker"].map(slopes) * np.log(rows["place"]))
    claims = infotalk.trends(table).claims.fillna({"level_a": ""}).set_index(["claim", "level_a"])
    assert claims.loc["role_trend", "estimate"].to_dict() == pytest.approx({"A": 0.15, "B": -0.15}, abs=0.04)
    assert claims.loc["role_trend_gap", "verdict"].tolist() == ["found"]
    assert claims.loc[("dialogue_trend", ""), "verdict"] != "found"


def test_a_model_that_lacks_many_of_the_words_supports_no_claim():
    result = infotalk.trends(TALKS, model="ngram")
    assert result.run["details"]["information"]["oov_rate"] > 0.2
    of_values, of_words = (result.claims.query(f"section == '{name}'") for name in ("trends", "roles"))
    assert set(of_values["verdict"]) == {"untested"} and of_values["why"].str.contains("does not know").all()
    assert of_words["p"].notna().all()


ODD = {
    "a wordless dialogue": lambda table: table.assign(text=table["text"].mask(table["dialogue"] == "d0", "...")),
    "a silent role": lambda table: table.assign(text=table["text"].mask(table["speaker"] == "B", "...")),
    "two turns each": lambda table: table.assign(speaker=np.where(table.groupby("dialogue").cumcount() < 5, "A", "B")),
    "some roles unknown": lambda table: table.assign(role=table["speaker"].mask(table["speaker"] == "C")),
    "one role known": lambda table: table.assign(role=table["speaker"].where(table["speaker"] == "C")),
    "a role for a whole dialogue": lambda table: table.assign(role=table["dialogue"]),
    "roles that change hands": lambda table: table.assign(role=np.where(table.index % 7 < 3, "x", "y")),
    "twelve roles": lambda table: table.assign(speaker=(table.index % 12).astype(str)),
    "a monologue among them": lambda table: table.assign(speaker=table["speaker"].mask(table["dialogue"] == "d0", "A")),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", ODD)
def test_odd_casts_give_true_sentences(case):
    table = ODD[case](chat(4, (20, 30), speakers="ABC").assign(value=lambda rows: 1.0 + rows.index % 5, topic="all"))
    result = infotalk.trends(table, value="value")
    assert "nan" not in " ".join([*result.findings(), *result.claims["sentence"]])
    assert result.course["share_of_words"].dropna().between(0, 1 + 1e-9).all()
    for plot in drawing.plots("roles", result.tables):
        drawing.draw(plot, result.tables, result.run["details"])


@pytest.mark.parametrize(("case", "words"), [("one role known", "not averaged by role"), ("a silent role", "at 100%.")])
def test_what_is_lacking_or_flat_is_said_to_be(case, words):
    table = ODD[case](chat(4, (20, 30), speakers="CB").assign(value=lambda rows: 1.0 + rows.index % 5))
    assert words in " ".join(infotalk.trends(table, value="value").findings())


@pytest.mark.parametrize(
    ("roles", "words"),
    [
        ({}, "The dialogues that have roles have no words"),
        ({"A": "host"}, "the other words go to speakers without a role."),
        ({"A": "host", "B": "guest"}, "the other words go to guest (25%)."),
    ],
)
def test_roles_that_come_only_in_wordless_dialogues_have_no_share(roles, words):
    spoken = script(*["A: to the mill", "B: yes"] * 10)
    wordless = [spoken.assign(dialogue=name, text="...", role=spoken["speaker"]) for name in "xy"]
    table = pd.concat([spoken.assign(dialogue="d", role=spoken["speaker"].map(roles)), *wordless], ignore_index=True)
    findings = " ".join(infotalk.trends(table.assign(value=1.0 + table.index % 7), value="value").findings())
    assert words in findings and "nan%" not in findings


def test_talk_without_spaces_is_shared_out_in_characters():
    rng = np.random.default_rng(0)
    table = chat(6, (60, 70), speakers="CB")
    lengths = rng.integers(2, 12, len(table))
    table["text"] = ["".join(rng.choice(list("我你他好的是不了在有人这"), length)) for length in lengths]
    result = infotalk.peaks(infotalk.trends(table, model="ngram"), peak_method="top", tagger="none")
    sections = contents.findings(result.tables, result.run)
    told = [line.text for name in ("roles", "trends", "peaks") for line in sections[name]]
    told += [
        axes.get_title() + axes.get_xlabel() for name in ("course", "dominance") for axes in result.plot(name).axes
    ]
    assert "of the characters" in told[0] and "costliest character" in " ".join(told)
    assert "word" not in " ".join([*told, *result.claims["sentence"]])


def test_the_stated_shares_differ_by_the_estimate():
    talks = Path(__file__).parents[3] / "examples" / "talks"
    claims = infotalk.trends(talks, value="start", quiet=True).claims.query("section == 'roles'")
    assert (claims["claim"] == "share_change").sum() == 3
    assert (claims["observed"] - claims["expected"]).tolist() == pytest.approx(claims["estimate"].tolist())
