"""`turns`, on invented talk whose answers are known."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import infotalk
from infotalk.errors import InfotalkError

EXAMPLES = Path(__file__).parents[3] / "examples"
KINDS = {"b": "is_backchannel", "q": "is_question", "r": "is_repair", "i": "is_interruption"}
# Each line: the speaker, the marks that it should get, and the words.
TALKS = {
    "en": """A - Okay.|A - We went past the old mill.|B b Mm-hmmm.|A - Then we saw the viaduct.|B qr The what?
        A - The viaduct.|B b Oh, really?|A q Do you know it,|B - Yeah.|A - It is huge.|A - Yeah.|B qr Sorry?
        A - I said it is huge.|B q You know what?|A q Okay?|B - Sorry.""",
    "fr": "A - On est passés devant le moulin.|B b Ah ouais, d'accord.|A - Et le viaduc.|B qr Le quoi ?"
    "|A q Tu le connais ?|B - Oui.|A q Tu vas où ?",
    "es": "A - Pasamos por el molino.|B b Ajá, claro.|A - Y el viaducto.|B qr ¿Cómo?|A q ¿Por qué?|B - Sí.",
    "de": "A - Wir sind an der Mühle vorbei.|B b Ach so, ja.|A - Und am Viadukt.|B qr Wie bitte?|A q Kennst du ihn?"
    "|B - Ja.|A q Brauchst du was?",
    "da": "A - Vi gik forbi møllen.|B b Nå, ja.|A - Og viadukten.|B qr Hvad siger du?|A q Kender du den?|B - Ja.",
}


def talk(script, **columns):
    lines = [line.strip().split(" ", 2) for line in script.replace("\n", "|").split("|")]
    return pd.DataFrame(lines, columns=["speaker", "wanted", "text"]).assign(**{"dialogue": "d"} | columns)


def turns(table, **options):
    return infotalk.turns(table, **{"quiet": True, "language": "en", "no_figures": True} | options)


def letters(result):
    marks = result.utterances[list(KINDS.values())].fillna(False).to_numpy(bool)
    return ["".join(np.array(list(KINDS))[row]) or "-" for row in marks]


def timed():
    """B cuts in; A only anticipates B's end; B's long "mm" is feedback; the last two start together."""
    script = (
        "A - go left at the mill.|B i no the mill is gone.|A - then go right.|B b mm.|A - and stop.|B - i did stop."
    )
    return talk(script, start=[0, 1.7, 3.8, 5, 7, 7.1], end=[2.2, 4, 6, 6.5, 8, 9])


@pytest.mark.parametrize("language", TALKS)
def test_the_marks_in_each_language(language):
    table = talk(TALKS[language])
    assert letters(turns(table, language=language)) == table["wanted"].tolist()


def test_what_cannot_be_told_is_empty_and_noted():
    result = turns(talk("A - do you have a mill|B - yeah|A - go round it|B b right|A - and the stile|B r what"))
    assert letters(result) == result.utterances["wanted"].tolist()
    assert result.utterances[["is_question", "is_interruption"]].isna().all(axis=None)
    assert result.speakers[["question_rate", "interruption_rate", "overlap_rate"]].isna().all(axis=None)
    assert {"is_question", "is_interruption"} <= set(result.notes["what"]) and "events" not in result.tables

    italian = turns(talk("A - Vai al mulino.|B q Quale mulino?|A - Ok."), language="it").utterances
    assert italian["is_backchannel"].isna().all() and italian["is_question"].tolist() == [False, True, False]


def test_full_stops_without_any_question_mark_give_no_question_rate():
    result = turns(talk("A - Do you have a mill.|B - Yeah.|A - Is what I said.|B - Right."))
    assert result.speakers["question_rate"].isna().all() and "is_question" in set(result.notes["what"])


def test_a_right_that_only_opens_the_next_instruction_is_no_backchannel():
    table = talk("A - go left|B b okay|A - right|A - go up|B b right|B - i am at the mill|A b okay|B b right")
    assert letters(turns(table)) == table["wanted"].tolist()


def test_a_dialogue_without_punctuation_or_partner_stays_empty_beside_others():
    others = [talk("A - go left|B b right", dialogue="bare"), talk("A - I went.|A - Yeah.", dialogue="alone")]
    rates = turns(pd.concat([talk(TALKS["en"]), *others])).dialogues.set_index("dialogue")
    assert rates["question_rate"].isna().to_dict() == {"d": False, "bare": True, "alone": False}
    assert rates["backchannel_rate"].fillna(-1).to_dict() == {"d": 2 / 16, "bare": 0.5, "alone": -1}


def test_interruptions_gaps_and_overlaps_by_role():
    result = turns(timed().assign(role=["doctor", "patient"] * 3))
    assert letters(result) == result.utterances["wanted"].tolist()
    roles = result.turn_taking.set_index("role")
    assert roles.loc["doctor", ["n_transfers", "overlap_rate", "gap_seconds"]].tolist() == [2, 0.5, 0.5]
    assert roles.loc["patient", ["n_transfers", "overlap_rate", "overlap_seconds"]].tolist() == [3, 1, 0.9]
    assert any("patient's 3 utterances" in line and "100% of turns" in line for line in result.findings())


@pytest.mark.parametrize(("step", "seconds", "has_gaps"), [(1, 0.5, True), (1, 1, False), (0, 0, False)])
def test_times_that_never_overlap_show_no_interruptions_and_those_that_abut_no_gaps(step, seconds, has_gaps):
    start = step * np.arange(120.0)
    result = turns(talk("|".join(["A - go on.|B - i am."] * 60), start=start, end=start + seconds))
    assert result.speakers[["interruption_rate", "overlap_rate"]].isna().all(axis=None)
    assert result.speakers["gap_seconds"].notna().all() == has_gaps


def test_a_link_asks_nothing_and_a_share_names_its_base():
    result = turns(talk("A - See https://example.org/a?b=1 now.|B q Is www.example.org?|A - ...|A - Fine."))
    assert letters(result) == result.utterances["wanted"].tolist()
    assert "questions 33% (1 of 3)" in " ".join(result.findings())


def test_a_recording_without_a_transcript_gets_timing_alone(tmp_path):
    result = turns(timed().drop(columns="text").assign(value=1.0), output=tmp_path, no_figures=False)
    assert letters(result) == ["-", "i", "-", "i", "-", "-"]
    assert result.utterances[["is_backchannel", "is_question", "is_repair", "uptake"]].isna().all(axis=None)
    assert result.speakers["overlap_rate"].tolist() == [0.5, 1] and result.uptake.empty
    assert infotalk.load(tmp_path).events["trial_type"].tolist()[:2] == ["talk", "interruption"]


def test_so_does_one_among_transcribed_ones():
    rates = turns(pd.concat([timed(), timed().assign(dialogue="e", text="")])).dialogues
    assert rates["interruption_rate"].tolist() == [1 / 6, 2 / 6]
    assert rates[["backchannel_rate", "uptake"]].count().tolist() == [1, 1]
    assert rates["question_rate"].isna().all()  # the transcript has no question mark


def test_the_users_labels_take_over(tmp_path):
    table = talk("A - Go left.|B - Right.|A - And up.|B - Up.", act=["s", "s", None, "ack"], is_repair=[0, 1, 0, None])
    first = turns(table, acts={"backchannel": "ack"}, output=tmp_path)
    for result in (first, turns(tmp_path, acts="backchannel=ack")):
        assert result.utterances["is_backchannel"].tolist() == [False, False, pd.NA, True]
        assert result.utterances["is_repair"].tolist() == [False, True, False, pd.NA]
        assert result.uptake["n_replies"].tolist() == [1, 1]


def test_the_users_words_replace_only_their_groups(tmp_path):
    (path := tmp_path / "words.txt").write_text("backchannel: eh già, certo\n", "utf-8")
    table = talk("A - Go left.|B b Eh già.|A - And up.|B - Yeah.|A - Stop.|B qr Pardon?")
    assert letters(turns(table, turn_words=path)) == table["wanted"].tolist()
    path.write_text("feedback: mm\n", "utf-8")
    with pytest.raises(InfotalkError, match="'feedback' is no group of words"):
        turns(table, turn_words=path)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"acts": "backchannel=b"}, "a column of dialogue acts.*Name it"),
        ({"act": "s"}, {"acts": "nod=b"}, "the kind 'nod'"),
        ({"act": "s"}, {"acts": "repair=br"}, "no utterance has the act"),
        ({"is_question": "maybe"}, {}, "is_question has 'maybe'"),
        ({"speaker": "A"}, {}, "two speakers"),
    ],
)
def test_errors_name_the_mend(columns, options, message):
    with pytest.raises(InfotalkError, match=message):
        turns(talk("A - Go.|B - No.", **columns), **options)


def test_a_teams_one_unclear_pair_is_not_told_in_place_of_those_that_were_found():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"dialogue": np.arange(600) // 60, "speaker": list("ABC") * 200})
    table["text"] = [" ".join(rng.integers(900, size=8).astype(str)) for _ in range(600)]
    table["text"] += (" " + table["text"].shift(fill_value="")).where(table["speaker"] != "A", "")
    result = turns(table)
    assert (result.claims.query("claim == 'uptake'")["verdict"] == "found").tolist() == [True, False, True, True]
    assert not any("replies by A" in line for line in result.findings())


def test_a_backchannel_does_not_hide_whose_turn_is_answered():
    result = turns(talk("Ana - red kite.|Cy b Mm.|Ana - blue heron.|Cy b Yeah.|Bo - a heron, blue, and a red kite."))
    assert result.uptake[["speaker", "source", "n_replies", "uptake"]].to_numpy().tolist() == [["Bo", "Ana", 1, 1]]
    assert result.utterances["uptake"].fillna(-1).tolist() == [-1, 0, -1, 0, 1]
    assert result.speakers["uptake"].fillna(-1).tolist() == [-1, -1, 1]


def test_the_findings_name_who_takes_up_whom_and_no_text_hides_them(tmp_path):
    """Bo repeats a word of Ana's; nobody else repeats anything."""
    lines = [f"Ana - w{n}a w{n}b.|Bo - w{n}a w{n}c.|Cyrus - w{n}d w{n}e." for n in range(8)]
    table = talk("|".join(lines)).drop(columns="wanted")
    assert any("highest where Bo answers Ana" in line for line in turns(table).findings())
    infotalk.analyze(
        table, model="ngram", tagger="none", draws=0, no_text=True, no_figures=True, output=tmp_path, quiet=True
    )
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "highest where speaker 2 answers speaker 1" in page and "Cyrus" not in page


def test_information_is_tested_only_where_it_is_there_or_asked_for():
    bare = turns(EXAMPLES / "talks")
    assert "information" not in bare.run["steps"] and "events" not in set(bare.claims["section"])
    asked = turns(EXAMPLES / "talks", model="ngram").claims.query("section == 'events'")
    given = turns(infotalk.score(EXAMPLES / "talks", model="ngram", quiet=True)).claims.query("section == 'events'")
    assert len(asked) == 4 and asked["sentence"].tolist() == given["sentence"].tolist()


def test_events_are_written_as_bids_has_them(cli, tmp_path):
    timed().assign(speaker=["=A", "B"] * 3).to_csv(path := tmp_path / "talk.csv", index=False)
    out = tmp_path / "out"
    assert cli("turns", path, "-o", out, "--export", "bids", "--no-figures")[0] == 0
    lines = (out / "bids/d_events.tsv").read_text("utf-8").splitlines()
    assert lines[0].split("\t")[:3] == ["onset", "duration", "trial_type"]
    assert lines[1] == "0.0\t2.2\ttalk\t'=A\t1\t5\tn/a\tn/a" and lines[2].startswith("1.7\t2.3\tinterruption\tB")
    assert set(json.loads((out / "bids/events.json").read_text("utf-8"))) == set(lines[0].split("\t")[2:])
    status, _, error = cli("read", path, "-o", tmp_path / "other", "--export", "bids")
    assert status == 2 and "Give it to turns" in error


@pytest.mark.slow
def test_the_marks_agree_with_switchboards_labels(shared):
    marked = turns(shared / "data/switchboard/val.csv").utterances
    true, found = marked["act"].isin(["b", "bk", "bh"]), marked["is_backchannel"].fillna(False)
    assert 2 * (true & found).sum() / (true.sum() + found.sum()) > 0.85


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        (None, ["我们走过老磨坊", "嗯", "然后看到了高架桥"]),
        (None, ["เราเดินผ่านโรงสี", "ครับ", "อะไรนะ"]),
        ("it", ["siamo passati dal mulino", "si", "e poi il viadotto"]),
    ],
)
def test_talk_in_which_nothing_can_be_marked_still_gets_its_result(language, lines, tmp_path):
    table = pd.DataFrame({"speaker": ["A", "B"] * 6, "text": lines * 4})
    result = turns(table, language=language, output=tmp_path / "result")
    findings = " ".join(result.findings())
    assert "Questions could not be marked" in findings and "As shares of the utterances" not in findings
    assert infotalk.load(tmp_path / "result").utterances["uptake"].count() == 11


def test_pairs_that_take_up_equally_are_not_ranked():
    table = pd.DataFrame({"speaker": ["A", "B"] * 10, "text": ["to the mill.", "over a bridge."] * 10})
    result = turns(table)
    assert result.uptake["beyond_chance"].tolist() == [0, 0] and "is highest" not in " ".join(result.findings())
