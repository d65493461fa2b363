"""Codes from wherever people keep them: tables with no text, tiers, and rows that `--unit` joins."""

import numpy as np
import pandas as pd
import pytest

import infotalk

# Bo's "mm" lies within Ann's first utterance.
SPEECH = {
    "Ann": [(0, 4, "what would you like to change"), (8, 10, "so it has been hard"), (10.5, 12, "and you kept on")],
    "Bo": [(1, 1.5, "mm"), (4.5, 7.5, "I want to walk more often"), (12.5, 15, "yes it really has")],
}


def sequences(source, **options):
    return infotalk.sequences(source, quiet=True, language="en", **options)


def codes_of(result, column):
    return result.utterances[column].fillna("").tolist()


def coded_table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"interview_id": np.arange(120) // 20, "speaker": np.resize(["A", "B"], 120)})
    return table.assign(
        move=rng.choice(["ask", "tell", "agree"], 120), start=2.0 * table.index, end=2.0 * table.index + 1
    )


@pytest.mark.parametrize("times", [[], ["start", "end"]])
@pytest.mark.parametrize("name", ["move", "annotation", "dialogue_act"])
def test_a_table_needs_no_text(tmp_path, name, times):
    table = coded_table()
    table[["interview_id", "speaker", "move", *times]].rename(columns={"move": name}).to_csv(
        tmp_path / "coded.csv", index=False
    )
    result = sequences(tmp_path / "coded.csv", **({} if name == "dialogue_act" else {"codes": name}))
    plain = pd.crosstab(table["move"], table.groupby("interview_id")["move"].shift(-1))
    counts = result.transitions.set_index(["first", "then"])["n"]
    assert "text" not in result.utterances and counts.to_dict() == plain.stack().to_dict()


def test_a_column_that_may_be_the_text_is_asked_about():
    table = coded_table().assign(remark=lambda rows: "heard on take " + rows.index.astype("str"))
    with pytest.raises(infotalk.InfotalkError, match="no text column"):
        sequences(table, codes="move")
    assert sequences(table, codes="move", columns={"text": ""}).transitions["n"].sum() == 114


def write_textgrid(path, tiers):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "0", "20", "<exists>", len(tiers)]
    for name, intervals in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', 0, 20, len(intervals)]
        lines += [f'{start}\n{end}\n"{text}"' for start, end, text in intervals]
    path.write_text("\n".join(map(str, lines)) + "\n")
    return path


def test_each_speakers_tier_of_codes_is_laid_on_their_utterances(tmp_path):
    of_ann = [(0.2, 2, "ask"), (2, 4.2, "open"), (7.9, 12.1, "reflect"), (17, 18, "ask")]
    tiers = SPEECH | {"Ann - MISC": of_ann, "MISC@Bo": [(4.4, 7.6, "+"), (12.4, 15, "-")]}
    result = sequences(write_textgrid(tmp_path / "talk.TextGrid", tiers), codes="MISC")
    assert codes_of(result, "MISC") == ["ask; open", "", "+", "reflect", "reflect", "-"]
    assert result.notes["why"].str.contains('1 of the labels in "Ann - MISC"').any()


def test_a_tier_of_codes_for_both_speakers_passes_over_an_aside(tmp_path):
    tiers = SPEECH | {"move": [(0, 4, "ask"), (4.4, 7.6, "tell")]}
    result = sequences(write_textgrid(tmp_path / "talk.TextGrid", tiers), codes="move")
    assert codes_of(result, "move") == ["ask", "", "tell", "", "", ""]


def test_a_dependent_tier_of_elan_codes_its_parent(tmp_path):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{k}" TIME_VALUE="{2000 * k}"/>' for k in range(3))
    tiers = "".join(
        f'<TIER TIER_ID="{name}" PARTICIPANT="{name}" LINGUISTIC_TYPE_REF="speech"><ANNOTATION>'
        f'<ALIGNABLE_ANNOTATION ANNOTATION_ID="a{k}" TIME_SLOT_REF1="t{k}" TIME_SLOT_REF2="t{k + 1}">'
        "<ANNOTATION_VALUE>we can walk there</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>"
        f'<TIER TIER_ID="move {k}" PARENT_REF="{name}" LINGUISTIC_TYPE_REF="code"><ANNOTATION>'
        f'<REF_ANNOTATION ANNOTATION_ID="c{k}" ANNOTATION_REF="a{k}">'
        f"<ANNOTATION_VALUE>{code}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>"
        for k, (name, code) in enumerate([("Ann", "offer"), ("Bo", "accept")])
    )
    path = tmp_path / "talk.eaf"
    path.write_text(f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{tiers}</ANNOTATION_DOCUMENT>")
    assert codes_of(sequences(path, codes="move"), "move") == ["offer", "accept"]


@pytest.mark.parametrize("name", ["spa", "%spa"])
def test_a_dependent_tier_of_chat_is_a_column(tmp_path, name):
    lines = ["@Begin", "@Participants:\tMOT Mother, CHI Child", "*MOT:\twhat is &*CHI:oh that ?", "%spa:\t$QN $ATT"]
    lines += ["*CHI:\ta dog .", "%com:\tpoints", "*CHI:\ta big dog .", "%spa:\t$SA", "@End"]
    (path := tmp_path / "talk.cha").write_text("\n".join(lines) + "\n")
    result = sequences(path, codes=name)
    assert codes_of(result, "spa") == ["$QN; $ATT", "", "", "$SA"] and "com" not in result.utterances


def test_a_turn_keeps_the_codes_of_all_its_rows_or_the_chain_stops():
    table = pd.DataFrame({"speaker": list("AAABBA"), "text": "go on", "move": [1, 2, 1, None, 3, None]})
    assert codes_of(sequences(table, codes="move", unit="turn"), "move") == ["1; 2", "3", ""]
    with pytest.raises(infotalk.InfotalkError, match="emptied"):
        sequences(infotalk.read(table, unit="turn", quiet=True), codes="move")
