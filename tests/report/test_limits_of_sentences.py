"""Sentences stay within what is possible, and within what the corpus can show."""

import numpy as np
import pandas as pd
import pytest
from route_talk import route_talk

import infotalk
from infotalk.analyses.compare.spec import BETWEEN_PEOPLE
from infotalk.analyses.corpus import report as corpus_report
from infotalk.report.section import Facts
from infotalk.stats import intervals, units
from infotalk.stats.claims import Claim, claims_table

QUICK = {"model": "ngram", "tagger": "none", "draws": 19, "quiet": True}
FRENCH = ["alors tu prends la première rue à gauche après la boulangerie", "d'accord et ensuite je vais tout droit"]


@pytest.fixture(scope="module")
def clinic():
    """Eighteen invented dialogues, in each of which one of three doctors gives the directions."""
    talk = route_talk(dialogues=18)
    number = pd.Series(pd.factorize(talk["dialogue"])[0])
    doctor = "doctor " + (number % 3).astype(str)
    outcome = np.random.default_rng(0).normal(size=18)[number]
    return talk.assign(doctor=doctor, participant=doctor.where(talk["speaker"] == "giver", talk["dialogue"]), y=outcome)


def test_the_interval_of_a_share_ends_at_nothing_and_at_all():
    widened = units.Tested(intervals.Effect(0.13, low=-0.07, high=1.38, p=0.4), n=18)
    (row,) = claims_table([Claim(BETWEEN_PEOPLE, "n_words", widened)], "comparisons").itertuples()
    assert (row.low, row.estimate, row.high) == (0, 0.13, 1)


def test_no_sentence_speaks_of_more_than_all_of_the_variance(clinic):
    claims = infotalk.compare(clinic, by="doctor", **QUICK).claims.query("claim == 'people' and verdict == 'unclear'")
    shares = claims["sentence"].str.extractall(r"(-?\d+)%")[0].astype(int)
    assert shares.between(0, 100).all()
    is_blind = claims["detectable"] >= 1
    assert is_blind.any() and claims["sentence"][is_blind].str.contains("the largest possible").all()


@pytest.mark.slow
def test_three_doctors_do_not_stand_for_new_people_or_set_the_usual_n(clinic):
    result = infotalk.analyze(clinic, target="y", permutations=19, **QUICK)
    (claim,) = result.claims.query("claim == 'prediction'").itertuples()
    assert claim.holds_for == "these people" and "each of the 3 groups is held out" in claim.sentence
    assert result.claims.dropna(subset="p")["n"].mode().tolist() == [3]
    lines = corpus_report.findings(Facts("corpus", result.tables, result.run))
    assert "n = 3" not in " ".join(line.text for line in lines)


@pytest.mark.parametrize("command", ["train", "perplexity"])
def test_a_model_of_chinese_counts_characters(command, cli, tmp_path):
    rng, rows = np.random.default_rng(0), pd.RangeIndex(4 * 30)
    text = ["".join(rng.choice(list("我你他们好是的不在有这个人来去说"), 6)) for _ in rows]
    pd.DataFrame({"dialogue": rows // 30, "speaker": rows % 2, "text": text}).to_csv(tmp_path / "zh.csv", index=False)
    status, _, told = cli(command, tmp_path / "zh.csv", "-o", tmp_path / "out")
    sentences = " ".join(line for line in told.splitlines() if "erplexity " in line or "Trained" in line)
    assert status == 0 and "720 characters" in sentences and "word" not in sentences


def test_a_foreign_dialogue_among_english_ones_is_named():
    french = pd.DataFrame({"dialogue": "odd", "speaker": ["A", "B"] * 5, "text": FRENCH * 5})
    result = infotalk.score(pd.concat([route_talk().drop(columns="position"), french]), quiet=True)
    assert result.notes.query("what == 'scoring with gpt2'")["where"].tolist() == ["odd"]
