"""What `compare` holds equal: amounts, covariates, sites, recurring people and habits of transcription."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from battery import compare_cases as cases
from paired import chat

import infotalk
from infotalk.analyses.compare.transcription import _levelled_text
from infotalk.errors import InfotalkError

BARE = {"tagger": "none", "draws": 0, "language": "en"}


def claim_on(result, measure):
    return result.claims.query("section == 'comparisons' and measure == @measure").iloc[0]


@pytest.fixture(scope="module")
def aged():
    rng = np.random.default_rng(0)
    rows = {"condition": ["x", "y"] * 15, "age": rng.normal(40, 9, 30), "ward": rng.choice(list("abc"), 30)}
    return cases.of_values(rows["age"] / 4 + (rows["ward"] == "a") + rng.normal(size=30), **rows)


def test_covariates_give_the_estimate_and_the_hc2_error_of_least_squares(aged):
    result = cases.compared(aged, covariates="Age,ward")
    fit = smf.ols("value ~ condition + age + ward", aged.drop_duplicates("dialogue")).fit(cov_type="HC2")
    assert result.comparisons[["estimate", "t"]].iloc[0].tolist() == pytest.approx(
        [-fit.params["condition[T.y]"], -fit.tvalues["condition[T.y]"]]
    )
    assert claim_on(result, "value")["estimate"] == pytest.approx(-fit.params["condition[T.y]"])
    assert "allowing for age and ward" in claim_on(result, "value")["sentence"]


def test_a_dialogue_without_its_covariate_is_left_out_and_named(aged):
    result = cases.compared(aged.assign(age=aged["age"].mask(aged["dialogue"] == 3)), covariates="age")
    assert claim_on(result, "value")["n"] == 29
    assert result.notes.query("why == 'a covariate of it is empty'")["where"].tolist() == ["3"]


def test_a_covariate_that_is_the_condition_over_again_leaves_no_test(aged):
    claim = claim_on(cases.compared(aged.assign(arm=aged["condition"] + "1"), covariates="arm"), "value")
    assert claim["verdict"] == "untested" and "differ wholly in a covariate" in claim["why"]


@pytest.mark.parametrize(("name", "message"), [("height", "no column with one value.*age"), ("code", "too many")])
def test_a_covariate_that_cannot_be_held_is_explained(aged, name, message):
    with pytest.raises(InfotalkError, match=message):
        cases.compared(aged.assign(code=[f"p{number}" for number in range(60)]), covariates=name)


@pytest.fixture(scope="module")
def by_site():
    site = np.arange(60) % 2
    is_x = np.arange(60) < np.where(site, 50, 10)
    values = 3 * site + np.random.default_rng(0).normal(size=60)
    return cases.compared(cases.of_values(values, condition=np.where(is_x, "x", "y"), site=site))


def test_an_unnamed_site_is_held_and_said_to_be(by_site):
    assert by_site.comparisons["p"].item() < 0.001 and claim_on(by_site, "value")["verdict"] == "unclear"
    assert "The condition groups also differ in site" in " ".join(by_site.findings())


def test_a_score_from_which_the_groups_were_made_is_no_site():
    rating = np.arange(60) % 6
    values = rating + np.random.default_rng(0).normal(size=60)
    table = cases.of_values(values, condition=np.where(rating > 2, "good", "poor"), rating=rating)
    assert claim_on(cases.compared(table), "value")[["verdict", "n"]].tolist() == ["found", 60]


def test_two_doctors_are_held_fixed_unless_each_has_a_condition_to_themselves():
    claim = claim_on(cases.few_doctors(np.random.default_rng(0), effect=2, uneven=True), "value")
    assert claim["holds_for"] == "these people" and claim["sentence"].startswith("With these doctors, value is higher")
    table = cases.of_values(np.arange(40) % 2 + np.linspace(0, 1, 40), condition=["x", "y"] * 20)
    table["participant"] = table["condition"].where(table["speaker"] == "doctor", table["dialogue"].astype(str))
    assert claim_on(cases.compared(table), "value")["verdict"] == "untested"


def test_a_measure_that_follows_one_roles_words_does_not_differ_at_equal_amounts():
    """Both conditions say as much in all. A gap follows the patient's words, which no stand-in can know."""
    rng = np.random.default_rng(0)
    rows = []
    for number in range(30):
        own = rng.integers(4, 10) + 4 * (number % 2)
        gap, ends = np.log(own) + rng.normal(0, 0.05), 0.0
        for speaker, n_words in [("doctor", 18 - own + rng.integers(3)), ("patient", own)] * 12:
            text, ends = " ".join(rng.choice(list("bcdfg"), n_words)), ends + gap + 1
            rows.append((number, "xy"[number % 2], speaker, text, ends - 1, ends))
    table = pd.DataFrame(rows, columns=["dialogue", "condition", "speaker", "text", "start", "end"])
    measures = "floor_transfer_offset_ab,talk_share_by_patient"
    result = infotalk.compare(infotalk.alignment(table, **BARE), by="condition", measures=measures, **BARE)
    assert result.comparisons["p"].max() < 0.001
    assert claim_on(result, "floor_transfer_offset_ab")["verdict"] != "found"
    words = table.assign(n=table["text"].str.count(" ") + 1).pivot_table("n", "dialogue", "speaker", aggfunc="sum")
    share = claim_on(result, "talk_share_by_patient")
    assert share["verdict"] == "found"
    assert share["observed"] == pytest.approx((words["patient"] / words.sum(axis=1))[::2].mean())


def test_the_figure_draws_the_claims_own_estimates(by_site):
    claim, axes = claim_on(by_site, "value"), by_site.plot("comparisons").axes[0]
    assert claim["estimate"] != pytest.approx(by_site.comparisons["estimate"].item())
    sd = claim["negligible"] / 0.2
    assert axes.lines[1].get_xdata() * sd == pytest.approx([claim["low"], claim["estimate"], claim["high"]])


@pytest.mark.parametrize(
    ("habits", "levelled"),
    [
        (["fillers"], "Well, it's a bus-stop -- okay? mm. Summer"),
        (["punctuation"], "Well uh um it's a bus-stop OK Uh-huh Summer"),
        (["capitals"], "well, uh, um, it's a bus-stop -- ok? uh-huh. summer"),
    ],
)
def test_each_habit_is_taken_out_and_no_other(habits, levelled):
    typed = pd.Series(["Well, uh, um, it's a bus-stop -- OK? Uh-huh. Summer"], dtype="str")
    assert _levelled_text(typed, habits).item() == levelled


@pytest.fixture(scope="module")
def twins():
    """The same timed talk in both conditions, but for one word that keeps the dialogues from being copies."""
    table = chat(6, (50, 60)).assign(start=lambda rows: rows.index * 2.013, end=lambda rows: rows["start"] + 1.5)
    table["text"] = table["text"].str.capitalize() + np.where(table.index % 4, ".", "?")
    other = table.assign(dialogue=table["dialogue"] + "y", text=table["text"].str.replace(r"(\w+)", r"\1z", regex=True))
    return pd.concat([table.assign(condition="x"), other.assign(condition="y")], ignore_index=True)


def of_turns(table):
    measured = infotalk.turns(infotalk.alignment(table, **BARE), language="en")
    return infotalk.compare(measured, by="condition", measures="question_rate,floor_transfer_offset_ab,uptake", **BARE)


def test_what_only_one_groups_transcripts_show_is_untested_for_that_reason(twins):
    is_y = twins["condition"] == "y"
    result = of_turns(
        twins.assign(text=twins["text"].mask(is_y, twins["text"].str[:-1]), end=twins["end"] - 0.3 * is_y)
    )
    for measure in ("question_rate", "floor_transfer_offset_ab"):
        assert "transcripts differ in punctuation," in claim_on(result, measure)["why"]
    assert claim_on(result, "uptake")["p"] > 0.05


def test_times_that_are_rounded_in_one_group_are_not_compared(twins):
    times = twins[["start", "end"]]
    result = of_turns(twins.assign(**times.mask(twins["condition"] == "y", np.ceil(times), axis=0)))
    assert "how times are set" in claim_on(result, "floor_transfer_offset_ab")["why"]
    assert claim_on(result, "question_rate")["estimate"] == pytest.approx(0, abs=0.1)


def test_transcripts_of_one_hand_are_left_as_they_are(twins):
    assert of_turns(twins).run["details"]["comparisons"]["held"]["condition"]["habits"] == []
