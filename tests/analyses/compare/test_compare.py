import re

import numpy as np
import pandas as pd
import pytest
from paired import chat, series
from scipy import stats

import infotalk
from infotalk.errors import InfotalkError


@pytest.fixture(scope="module")
def study():
    """B's values are higher, and in the far condition higher still."""
    table = series(12)
    far, second = table["dialogue"].str[1:].astype(int) % 2, table["speaker"] == "B"
    return table.assign(condition=np.where(far, "far", "near"), value=table["value"] + second * (1 + 2 * far))


def test_conditions_roles_and_their_interaction_have_dialogues_as_units(study):
    found = infotalk.compare(study, by="condition,role", measures="value").comparisons.set_index("by")
    means = study.pivot_table("value", ["condition", "dialogue"], "speaker")
    gaps = means["A"] - means["B"]
    assert found.loc["role", "contrast"] == "role: A - B"
    assert found.loc["role", "p"] == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)
    assert found.loc["condition × role", "p"] == pytest.approx(stats.ttest_ind(gaps["far"], gaps["near"]).pvalue)
    overall = means.mean(axis=1)
    assert found.loc["condition", "estimate"] == pytest.approx(overall["far"].mean() - overall["near"].mean())


def test_recurring_participants_cost_degrees_of_freedom(study):
    people = (study["dialogue"].str[1:].astype(int) % 6).astype(str) + study["speaker"]
    found = infotalk.compare(study.assign(participant=people), by="condition", measures="value").comparisons
    assert found["df"].tolist() == pytest.approx([4])


def test_a_label_of_utterances_is_contrasted_within_dialogues(study):
    table = study.assign(act=np.where(study.index % 3, "tell", "ask"))
    means = table.pivot_table("value", "dialogue", "act")
    found = infotalk.compare(table, by="act", measures="value").comparisons
    assert found["p"].tolist() == pytest.approx([stats.ttest_rel(means["ask"], means["tell"]).pvalue])


def test_an_earlier_result_and_a_spreadsheet_give_sentences_and_figures(study, cli, tmp_path):
    infotalk.spectra(study.drop(columns="condition"), draws=0, output=tmp_path / "spectra", no_figures=True)
    study[["dialogue", "condition"]].drop_duplicates().to_csv(tmp_path / "conditions.csv", index=False)
    options = ["--metadata", tmp_path / "conditions.csv", "--by", "condition", "-o", tmp_path / "out"]
    status, _, summary = cli("compare", tmp_path / "spectra", *options)
    assert status == 0
    assert re.search('value is (higher|lower) where condition is "far" than where it is "near"', summary)
    assert {"pso", "rp_max"} <= set(pd.read_csv(tmp_path / "out/comparisons.csv")["measure"])
    assert {"comparisons.png", "group_means.png"} <= {path.name for path in (tmp_path / "out/figures").iterdir()}


def test_plain_transcripts_of_teams_are_measured_first():
    quiet, echoing = chat(4, (60, 70), speakers="ABC"), chat(4, (60, 70), seed=1, echo=0.6, speakers="ABC")
    table = pd.concat([quiet.assign(echo=0), echoing.assign(echo=1, dialogue="e" + echoing["dialogue"])])
    found = infotalk.compare(table, by="echo", tagger="none", language="en", draws=0).comparisons.set_index("measure")
    assert found.loc["lexical_cosine", "high"] < 0
    assert found.loc["lexical_cosine", "contrast"] == "echo: 0 - 1"
    assert {"h_alone", "pso", "participation_equality"} <= set(found.index)


def test_one_dialogue_a_group_has_a_difference_and_no_test(study):
    result = infotalk.compare(study[study["dialogue"].isin(["d0", "d1"])], by="condition", measures="value")
    assert result.comparisons[["estimate", "p"]].isna().iloc[0].tolist() == [False, True]
    assert result.notes["why"].str.contains("too few").any()
    assert result.findings()[-2].startswith("Not tested")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "by='condition,role'"),
        ({"by": "group"}, "no column.*condition"),
        ({"by": "value"}, "from 2 to 15"),
        ({"by": "role", "measures": "condition"}, "no column of numbers"),
    ],
)
def test_bad_options_are_explained(study, options, message):
    with pytest.raises(InfotalkError, match=message):
        infotalk.compare(study, **options)
