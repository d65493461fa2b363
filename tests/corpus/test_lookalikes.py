"""Ordinary input that only resembles what a guess looks for is read as it stands."""

import json

import pandas as pd
import pytest
from transcripts import read, rows, textgrid, vtt

import infotalk

TEXTS = ["shall we plant", "yes please", "by the fence", "good idea", "and peas", "not now", "all right", "see you"]
SAID = [(["Ana", "Bo"][n % 2], text) for n, text in enumerate(TEXTS)]
LINES = "".join(f"{who}: {text}\n" for who, text in SAID)


@pytest.mark.parametrize(
    "texts",
    [
        ["tea / coffee?", "my # is 555", "1 + 1 -- sure <3 > 2"],
        ["so x= 3 and y=4", "P(H) = 0.5, 50% sure @bo", "X is ... big"],
        ["see http://a.b/c?d=e (really)", "note:this is 20° and f(h) :)", "the .h file has y="],
        ["we bought (wedding rings)", "I like *onion rings*", "(Sunday Open)", "(not closing)"],
    ],
)
def test_typed_text_is_no_notation(texts):
    assert list(infotalk.read(pd.DataFrame({"speaker": "A", "text": texts})).utterances["text"]) == texts


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("date", ["2020-03-02 10:00", "2020-03-01 10:00"] * 4),
        ("date", [f"1/{n // 4 + 2}/2020 10:0{n}" for n in range(8)]),
        ("time", [2500 * n for n in range(8)]),
        ("time", [f"10:{2 * n:02}" for n in range(8)]),
        ("episode", [1, 1, 1, 1, 2, 2, 2, 2]),
        ("fin", ["no"] * 8),
    ],
)
def test_a_column_with_a_vague_name_stays_the_users(name, cells):
    result = infotalk.read(pd.DataFrame(SAID, columns=["speaker", "text"]).assign(**{name: cells}))
    assert rows(result) == SAID
    assert list(result.utterances[name]) == cells
    assert result.utterances["dialogue"].nunique() == 1


@pytest.mark.parametrize("column", [{"id": range(3)}, {"name": "a story"}])
def test_an_id_or_a_name_that_takes_no_turns_is_no_speaker(column):
    assert set(infotalk.read(pd.DataFrame({"text": TEXTS[:3], **column})).utterances["speaker"]) == {"unknown"}


@pytest.mark.parametrize(
    "columns",
    [
        {"speaker": ["F001", "M001", "F002", "M002"]},
        {"speaker": ["Teacher_1", "Student_1", "Student_2", "Student_3"]},
        {"speaker": [f"P{n}" for n in range(14)], "dialogue": [n // 2 for n in range(14)]},
        {"role": ["developer", "assistant", "manager", "developer"]},
    ],
)
def test_speakers_stay_who_they_are(columns):
    table = infotalk.read(pd.DataFrame(columns).assign(text="go on")).utterances
    assert list(table["speaker"]) == next(iter(columns.values()))


def test_one_step_back_in_time_is_not_newest_first():
    table = pd.DataFrame({"speaker": list("AABB"), "text": list("cdab"), "start": [5, 5, 0, 0]})
    assert list(infotalk.read(table).utterances["text"]) == list("abcd")


@pytest.mark.parametrize("mark", ".,")
def test_times_with_three_decimals_beside_whole_ones_are_no_thousands(tmp_path, mark):
    content = "speaker;text;start;end\nA;go on;0;1.250\nB;all right;1.250;3\n".replace(".", mark)
    assert rows(read(tmp_path, "t.csv", content), "start", "end") == [(0, 1.25), (1.25, 3)]


@pytest.mark.parametrize(
    "said",
    [
        [("Ana", "we have started transcription"), ("Bo", "good")],
        [("Ana", "what did you think"), ("Bo", "Loved “Dune”"), ("Ana", 'Replying to "why" is hard')],
        [("Ana", "the\nMeeting ended after 3 hours"), ("Bo", "dear me")],
        [*SAID, ("Bo", "yes\nand one more thing: the fence")],
        [*SAID, ("Bo", "yes\n\nI thought so\n\nmy answer: the fence"), *SAID],
    ],
)
def test_speech_is_neither_a_programs_notice_nor_a_name(tmp_path, said):
    result = read(tmp_path, "t.txt", "".join(f"{who}: {text}\n\n" for who, text in said))
    assert rows(result) == [(who, " ".join(text.split())) for who, text in said]


@pytest.mark.parametrize("form", ["---\n{}---\n{}", "{}------------\n{}"])
def test_talk_above_a_ruled_line_is_no_heading(tmp_path, form):
    assert len(rows(read(tmp_path, "t.txt", form.format("Ana: hello\nBo: hi\n", "Cy: next\nDi: yes\n")))) == 4


def test_a_speaker_with_one_untimed_turn_keeps_it(tmp_path):
    content = "[00:01] Ana: hi\n[00:03] Bo: hello\nCy: me too\n[00:09] Ana: good\n"
    assert rows(read(tmp_path, "t.txt", content))[2] == ("Cy", "me too")


@pytest.mark.parametrize("name", ["it support", "this is Cy", "Jae you", "Present"])
def test_where_every_cue_has_a_label_any_is_a_name(tmp_path, name):
    assert rows(read(tmp_path, "t.vtt", vtt(*LINES.splitlines(), f"{name}: hello")))[-1] == (name, "hello")


def test_a_users_own_type_marks_no_notice(tmp_path):
    content = json.dumps([{"speaker": who, "text": text, "type": "service"} for who, text in SAID])
    assert rows(read(tmp_path, "t.json", content)) == SAID


def test_a_tier_named_as_a_talkers_is_no_tier_of_codes(tmp_path):
    talker = [(2 * n, 2 * n + 1, text) for n, text in enumerate(TEXTS)]
    listener = [(2 * n + 1, 2 * n + 1.5, "joo") for n in range(8)]
    result = read(tmp_path, "t.TextGrid", textgrid(("A", talker), ("B", listener)))
    assert list(result.utterances["speaker"]) == ["A", "B"] * 8
