"""The report's first screen and the terminal's summary: questions with answers, in one order."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from route_talk import route_talk

import infotalk
from infotalk.catalogue.registry import COMMANDS
from infotalk.cli.show import show
from infotalk.engine.writing import skipped_notes
from infotalk.report import contents
from infotalk.report.answers import answer
from infotalk.report.overview import overview
from infotalk.report.section import Facts, Question
from infotalk.report.sizes import difference

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"
TALKS = EXAMPLES / "talks"
QUICK = {"model": "ngram", "tagger": "none", "draws": 9, "no_figures": True, "quiet": True}
STANDARD = ["help to predict", "fall as a topic", "converge", "rhythms coupled", "more alike"]


def overview_of(result):
    findings = contents.findings(result.tables, result.run)
    return overview(result.tables, result.run, findings, skipped=skipped_notes(result.run))


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("overview")
    result = infotalk.analyze(TALKS, output=folder, metadata=EXAMPLES / "conditions.csv", by="condition", **QUICK)
    return result, (folder / "report.html").read_text("utf-8")


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]+>", "", markup))


def test_what_was_asked_comes_first_and_every_standard_question_is_answered(analysed):
    summary = overview_of(analysed[0])
    assert [given.question for given in summary.asked] == ["Does the talk differ by condition?"]
    standard = " ".join(given.question for given in summary.standing)
    assert all(words in standard for words in STANDARD)
    assert "replies reuse the words just heard" in summary.usual


def test_the_page_and_the_terminal_tell_the_same_in_the_same_order(analysed, capsys):
    result, page = analysed
    summary = overview_of(result)
    answers = [words for given in summary.asked + summary.standing for words in (given.question, given.line.text)]
    lines = [*summary.lead, *answers, *(other.text for other in summary.others), summary.usual]
    show(result, COMMANDS["analyze"], None, quiet=False)
    terminal = capsys.readouterr().err
    for told in (text_of(page.partition('<section id="findings">')[0]), terminal):
        places = [told.index(line) for line in lines]
        assert places == sorted(places)
    assert sum(len(line) // 120 + 1 for line in terminal.splitlines()) <= 30


def test_every_finding_is_on_the_page_with_its_mark_and_nothing_else_has_one(analysed):
    result, page = analysed
    findings = page.partition('<section id="findings">')[2]
    marked = [text_of(line) for line in re.findall(r'<b class="mark">found</b> (.*?)</li>', findings)]
    found = result.claims["sentence"][result.claims["verdict"] == "found"]
    assert len(found) > 5 and sorted(marked) == sorted(found)
    assert all(sentence in text_of(findings) for sentence in result.claims["sentence"])


def test_an_answer_leads_to_the_section_that_has_its_claim(analysed):
    result = analysed[0]
    (alike,) = (given for given in overview_of(result).standing if "more alike" in given.question)
    shared_words = result.claims.query("measure == 'lexrep_partner_rate' and claim == 'partner'")
    given = answer(Question(alike.question, shared_words), Facts("similarity", result.tables, result.run))
    assert given.step == "alignment" and alike.step == result.claims["section"][alike.line.claim]


def test_a_measure_of_one_role_is_set_off_by_two_commas(analysed):
    sentences = analysed[0].claims["sentence"]
    of_roles = sentences[sentences.str.contains(r", for the role \w+,? is ")]
    assert len(of_roles) and of_roles.str.contains(r", for the role \w+, is ").all()


def test_the_interval_of_a_finding_is_not_rounded_to_zero(analysed):
    row = next(analysed[0].claims.itertuples())
    row = row._replace(verdict="found", estimate=0.024, low=0.003, high=0.12, observed=np.nan)
    assert difference(row) == "difference +0.024, 95% CI 0.003 to 0.120"


def test_the_corpus_line_says_if_only_some_dialogues_have_topics():
    rows = pd.RangeIndex(4 * 10)
    table = pd.DataFrame({"dialogue": rows // 10, "speaker": rows % 2, "text": [f"word{row}" for row in rows]})
    result = infotalk.read(table.assign(topic=pd.Series(["weather"] * 10 + ["work"] * 10)), quiet=True)
    assert "Only 2 dialogues have topics." in result.findings()[0]


def test_a_report_on_chinese_counts_characters_in_every_claim_and_term(tmp_path):
    rng, rows = np.random.default_rng(0), pd.RangeIndex(8 * 30)
    text = ["".join(rng.choice(list("我你他们好是的不在有这个人来去说"), rng.integers(3, 9))) for _ in rows]
    table = pd.DataFrame({"dialogue": rows // 30, "speaker": rows % 2, "text": text, "room": rows // 30 % 2})
    table = table.assign(act=rng.choice(["ask", "tell"], len(rows)))
    result = infotalk.analyze(table, by="room", language="zh", output=tmp_path, **QUICK)
    tested = " ".join(result.claims.dropna(subset="p")["sentence"])
    meanings = " ".join(re.findall(r'data-meaning="(.*?)"', (tmp_path / "report.html").read_text("utf-8")))
    assert "the number of characters in a dialogue" in tested and "bits a character" in meanings
    assert re.findall(r".{30}(?<!function )\bwords?\b", f"{tested} {meanings}") == []


def test_diagnostics_are_folded(analysed):
    findings = analysed[1].partition('<section id="findings">')[2]
    assert "tokens are unknown" in text_of(findings)
    assert "tokens are unknown" not in text_of(re.sub(r"<details>.*?</details>", "", findings, flags=re.DOTALL))


def test_the_numbers_in_a_bracket_subtract(analysed):
    number = r"([-+]?[\d,.]+)%?"
    brackets = analysed[0].claims["sentence"].str.extract(rf"{number} against {number}; [a-z ]+ {number}").dropna()
    observed, expected, estimate = (brackets[place].str.replace(",", "").astype(float) for place in range(3))
    assert len(brackets) > 20 and np.allclose(observed - expected, estimate)


@pytest.mark.parametrize(
    ("claims", "way", "reply", "words"),
    [
        ([("found", 0.2)], 1, "Yes", "take up more"),
        ([("found", -0.2)], 1, "No", "take up less"),
        ([("found", -0.2)], 0, "Yes", "take up less"),
        ([("found", 0.2), ("found", -0.2)], 1, "It depends", "take up more"),
        ([("found", 0.002)], 1, "Yes, but barely", "by 0.20 percentage points"),
        ([("absent", 0.002)], 1, "No", "rules out any difference of more than 0.30 percentage points"),
        ([("absent", 0.002), ("unclear", 0.2)], 1, "Can't tell", "up to 40 percentage points could have been missed"),
        ([("unclear", 0.2), ("found", 0.2)], 1, "Yes", "take up more"),
        ([("untested", 0.2)], 1, "Not tested", "It takes more talk."),
    ],
)
def test_an_answer_follows_from_the_verdicts_and_signs_of_its_claims(analysed, claims, way, reply, words):
    result = analysed[0]
    uptake = result.claims.query("claim == 'uptake'").iloc[[0] * len(claims)].reset_index(drop=True)
    verdicts, estimates = (np.array(column) for column in zip(*claims, strict=True))
    rows = uptake.assign(verdict=verdicts, estimate=estimates, low=estimates - 0.001, high=estimates + 0.001)
    rows = rows.assign(negligible=0.005, detectable=0.4, why="it takes more talk")
    given = answer(Question("Is it so?", rows, way=way), Facts("turns", result.tables, result.run))
    assert given.reply == reply and words in given.line.text


def test_one_conversation_is_described_and_told_each_obstacle_once():
    summary = overview_of(infotalk.analyze(TALKS / "bakery.csv", **QUICK))
    lead = " ".join(summary.lead)
    assert re.search(r"Here \w+ has \d+% of the words", lead) and re.search(r"The conversation has \d+ topics", lead)
    obstacles = [given.line.text for given in summary.standing if given.reply == "Not tested"]
    assert obstacles and len(set(obstacles)) == len(obstacles)
    assert "peak" in lead


def test_one_long_conversation_is_asked_what_it_can_answer_and_a_corpus_is_not(analysed):
    talk = route_talk(dialogues=1, utterances=300)
    talk["text"] = talk["text"].mask(talk["speaker"] == "follower", "so I " + talk["text"].shift())
    (given,) = (given for given in overview_of(infotalk.turns(talk, quiet=True)).standing if given.step == "turns")
    assert given.reply == "Yes" and "take up" in given.question and "stretches of talk" in given.line.text
    assert "turns" not in [given.step for given in overview_of(analysed[0]).standing]


def test_with_one_topic_a_dialogue_the_obstacle_is_not_the_number_of_dialogues():
    rng, rows = np.random.default_rng(0), pd.RangeIndex(12 * 30)
    table = pd.DataFrame({"dialogue": rows // 30, "speaker": rows % 2, "topic": "one", "value": rng.random(len(rows))})
    why = infotalk.trends(table, quiet=True).claims.set_index("claim")["why"]["topic_trend"]
    assert "topic" in why and "it takes 3 or more dialogues" not in why


def test_a_command_on_a_result_tells_only_what_it_added(analysed, capsys):
    show(infotalk.peaks(analysed[0], tagger="none", quiet=True), COMMANDS["peaks"], None, quiet=False)
    told = capsys.readouterr().err
    assert "peak" in told and "the role giver" not in told and "strangers" not in told


def test_the_summary_tells_doubts_about_the_input_before_the_findings(cli, tmp_path):
    (tmp_path / "broken.csv").write_text("no,such\n1,2\n")
    quick = ["--model", "ngram", "--tagger", "none", "--draws", "0", "--skip-bad"]
    status, _, told = cli("analyze", TALKS / "bakery.csv", tmp_path / "broken.csv", *quick)
    assert status == 0 and told.index("broken.csv") < told.index("Not tested")


def test_an_outcome_is_answered_for_the_whole_talk_and_the_methods_have_every_test(tmp_path):
    rng, rows = np.random.default_rng(0), pd.RangeIndex(24 * 30)
    table = pd.DataFrame({"dialogue": rows // 30, "speaker": rows % 2, "value": rng.normal(size=len(rows))})
    table = table.assign(act=rng.choice(["ask", "tell"], len(rows)), score=rng.normal(size=24).repeat(30))
    quick = {"draws": 0, "permutations": 9, "no_figures": True, "quiet": True}
    result = infotalk.analyze(table, target="score", first="20u,all", by_label="act", output=tmp_path, **quick)
    (given,) = (given for given in overview_of(result).asked if given.step == "prediction")
    assert given.reply == "Can't tell" and "With 24 dialogues" in given.line.text and "30 outcomes" in given.line.text
    (question,) = contents.section_of("prediction").questions(Facts("prediction", result.tables, result.run))
    assert "from the whole talk" in question.claims["sentence"].item()
    methods = (tmp_path / "report.html").read_text("utf-8").partition('id="methods-text"')[2]
    assert [words for words in ("Evenness", "Each label", "the first 20 utterances") if words not in methods] == []
    assert ("called negligible" in methods) == (result.claims["verdict"] == "absent").any()
