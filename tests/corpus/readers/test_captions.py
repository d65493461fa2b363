"""Captions, speech recognisers' output, and plain transcripts."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transcripts import WHISPER, docx, notes, paragraph, read, rows, vtt

from infotalk.errors import InputError

COLONS = ["Speaker One: the plan is this: go at 10:30", "Dr. B (she/her): one question: where?", "Speaker One: left"]
SAID = [
    ("Speaker One", "the plan is this: go at 10:30"),
    ("Dr. B (she/her)", "one question: where?"),
    ("Speaker One", "left"),
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("zoom.vtt", vtt(*COLONS)),
        ("t.srt", vtt(*COLONS).removeprefix("WEBVTT\n\n").replace(".000", ",000").replace(".900", ",900")),
        ("t.txt", "\n".join(COLONS)),
        ("t.docx", docx("".join(paragraph(line[:5], line[5:]) for line in COLONS))),
    ],
    ids=["vtt", "srt", "txt", "docx"],
)
def test_a_name_is_told_from_a_colon_in_the_text(tmp_path, name, content):
    assert rows(read(tmp_path, name, content)) == SAID


def test_teams_voices_entities_and_two_voices_in_a_cue(tmp_path):
    cues = ["<v Speaker A>Note: salt &amp; <i>pepper</i>\nplease</v>", "<v.loud B>no</v>\n<v Speaker A>1 &lt; 2"]
    result = read(tmp_path, "t.vtt", vtt(*cues) + "\nNOTE not speech\n")
    assert rows(result) == [("Speaker A", "Note: salt & pepper please"), ("B", "no"), ("Speaker A", "1 < 2")]
    assert rows(result, "start", "end", "is_cue")[1:] == [(2, 2.9, True)] * 2


def test_captions_with_no_speakers_are_one_unknown_speaker(tmp_path):
    result = read(tmp_path, "t.vtt", vtt("Remember: turn left", "the thing is: it's far", "- is it?\n- yes", "12"))
    assert set(result.utterances["speaker"]) == {"unknown"}
    assert list(result.utterances["text"]) == ["Remember: turn left", "the thing is: it's far", "is it?", "yes", "12"]
    assert "count as one speaker" in notes(result)


def test_a_cue_without_a_name_is_the_last_speakers_only_if_names_mark_changes(tmp_path):
    assert rows(read(tmp_path, "t.vtt", vtt("A: go", "left", "B: ok")))[1] == ("A", "left")
    assert rows(read(tmp_path, "t.vtt", vtt("A: go", "A: on", "left", "B: ok")))[2] == ("unknown", "left")


def test_rolling_captions_say_each_line_once(tmp_path):
    cues = [" \ngo<00:00:01.500><c> left</c>", "go left\n ", "go left\nthen<00:00:03.500><c> right</c>"]
    assert list(read(tmp_path, "t.vtt", vtt(*cues)).utterances["text"]) == ["go left", "then right"]


def test_a_broken_timing_line_is_not_read_as_speech(tmp_path):
    with pytest.raises(InputError, match="line 8: not a cue's times"):
        read(tmp_path, "t.vtt", vtt("go", "left").replace("02.000 -->", "02.000 ->"))


def test_whisper_segments_are_cues_with_word_times(tmp_path):
    result = read(tmp_path, "call.wav.json", json.dumps(WHISPER))
    assert rows(result, "dialogue", "speaker", "text", "is_cue")[0] == ("call", "S0", "Est-ce 20 oui", True)
    assert rows(result, "start", "end", table="words") == [(0.5, 0.9), (None, None), (2.5, 3), (None, None)]
    assert result.run["details"]["corpus"]["language"] == "fr"


@pytest.mark.parametrize(
    ("content", "start"),
    [
        ("Pilot\nDate: May\n\nA: go left, and\nthe thing is: stop\n\nB: ok", None),
        ("01  A:  go left, and\n02      the thing is: stop\n03      (0.5)\n04  B:  ok", None),
        ("[00:00:02] A: go left, and the thing is: stop\n[00:01:15] B: ok", 75),
        ("A  0:02\ngo left, and the thing is: stop\n\nB  1:15\nok", 75),
        ("A (00:02): go left, and the thing is: stop\nB (01:15): ok", 75),
    ],
)
def test_layouts_of_plain_transcripts(tmp_path, content, start):
    result = read(tmp_path, "t.txt", content)
    assert rows(result) == [("A", "go left, and the thing is: stop"), ("B", "ok")]
    assert (result.utterances["start"][1] if "start" in result.utterances else None) == start


def test_word_tables_and_tracked_changes(tmp_path):
    cells = [("Time", "Speaker", "Text"), ("0:01", "A", "go left"), ("0:02", "B", "ok")]
    table = "".join("<w:tr>" + "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) + "</w:tr>" for row in cells)
    changed = "<w:p><w:r><w:t>A: now</w:t></w:r><w:del><w:r><w:delText> then</w:delText></w:r></w:del></w:p>"
    result = read(tmp_path, "t.docx", docx(f"<w:tbl>{table}</w:tbl>{changed}"))
    assert rows(result) == [("A", "go left"), ("B", "ok"), ("A", "now")]


@given(
    st.lists(
        st.sampled_from(["pia marsh", "Pim van der Plank", "+44 7700 900123", "@kit | shed", "Lou [UoL]"]), max_size=4
    )
)
@settings(max_examples=15)
def test_any_name_counts_where_every_cue_has_one(tmp_path_factory, guests):
    names = ["Ana", "Bo"] * 4 + guests
    result = read(tmp_path_factory.mktemp("zoom"), "t.vtt", vtt(*(f"{name}: go on" for name in names), "left"))
    assert list(result.utterances["speaker"]) == [*names, "unknown"]


def test_people_who_repeat_each_other_are_no_rolling_captions(tmp_path):
    assert len(read(tmp_path, "t.vtt", vtt("okay", "okay", "okay", "go\nleft")).utterances) == 4
