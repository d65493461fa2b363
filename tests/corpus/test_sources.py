"""Folders, zips, file names, bad files and limits."""

import io
import json

import pytest
from transcripts import chat, eaf, notes, read, rows, textgrid, vtt, write, zipped

import infotalk
from infotalk.corpus import limits
from infotalk.errors import InputError, OptionError

TALK = "speaker,text\nA,go\nB,okay\n"
MIXED = {"talk10.csv": TALK, "talk2.cha": chat("*A:\tgo ."), "in/cues.vtt": vtt("A: go"), "talk2.wav": b"RIFF\0"}
MIXED |= {"outcomes.csv": "dialogue,score\ntalk2,1\n", "README.txt": "Note: invented", ".hidden.csv": b"\0"}
CHANNELS = {
    "day_1_doctor.TextGrid": textgrid(("Speaker", [(0, 1, "how are you"), (3, 4, "I see")])),
    "day_1_patient.TextGrid": textgrid(("Speaker", [(1.5, 2.5, "not well")])),
}


@pytest.mark.parametrize("where", ["folder", "zip", "zip in a folder"])
def test_formats_mix_and_other_files_are_skipped_with_a_note(tmp_path, where):
    write(tmp_path, MIXED if where == "folder" else {"all.zip": zipped(MIXED)})
    result = infotalk.read(tmp_path / "all.zip" if where == "zip" else tmp_path)
    assert list(result.dialogues["dialogue"]) == ["cues", "talk2", "talk10"]
    assert list(result.utterances["is_cue"]) == [True, False, False, False]
    skipped = result.notes[result.notes["what"] == "skipped"]
    assert [name.replace("\\", "/").rpartition("/")[2] for name in skipped["where"]] == [
        "README.txt",
        "outcomes.csv",
        "talk2.wav",
    ]


def test_files_of_one_name_are_two_dialogues_and_one_file_twice_is_one(tmp_path):
    write(tmp_path, {"a/talk.csv": TALK, "b/talk.csv": TALK, "b/call.csv": TALK, "b/call.vtt": vtt("go")})
    result = infotalk.read(tmp_path, tmp_path / "a/talk.csv")
    assert list(result.dialogues["dialogue"]) == ["a/talk", "call.csv", "call.vtt", "b/talk"]


def test_tables_that_number_their_dialogues_alike_are_kept_apart(tmp_path):
    content = "dialogue,speaker,text\n1,A,go\n1,B,okay\n"
    result = infotalk.read(write(tmp_path, {"main.csv": content, "pilot.csv": content + "2,A,stop\n"}))
    assert list(result.dialogues["dialogue"]) == ["main/1", "pilot/1", "2"]


def test_a_file_a_speaker_is_paired_by_pattern_and_never_merged_into_one_speaker(tmp_path):
    write(tmp_path, CHANNELS)
    result = infotalk.read(tmp_path, name_pattern="{dialogue}_{speaker}")
    assert rows(result, "dialogue", "speaker") == [("day_1", "doctor"), ("day_1", "patient"), ("day_1", "doctor")]
    with pytest.raises(InputError, match=r"name_pattern=.\{dialogue\}_\{speaker\}"):
        infotalk.read(tmp_path)
    with pytest.raises(InputError, match="two have the same one"):
        infotalk.read(tmp_path, name_pattern="{dialogue}_*")
    with pytest.raises(OptionError, match="fits no file"):
        infotalk.read(tmp_path, name_pattern="{dialogue}+{speaker}")
    assert len(infotalk.read(tmp_path, name_pattern="{dialogue}").dialogues) == 2


def test_monologues_are_not_taken_for_one_dialogue(tmp_path):
    write(tmp_path, {"story_a.vtt": vtt("once", "upon"), "story_b.vtt": vtt("long", "ago")})
    assert len(infotalk.read(tmp_path).dialogues) == 2


def test_a_pattern_joins_the_parts_of_a_dialogue_and_gives_columns(tmp_path):
    timed = "speaker,start,text\nA,0,{}\nB,1,okay\n"
    write(tmp_path, {"phone/d1-2.csv": timed.format("stop"), "phone/d1-1.csv": timed.format("go")})
    result = infotalk.read(tmp_path, name_pattern="{condition}/{dialogue}-{part}")
    assert list(result.utterances["text"]) == ["go", "okay", "stop", "okay"]
    assert rows(result, "dialogue", "condition", table="dialogues") == [("d1", "phone")]


def test_every_bad_file_is_named_and_skip_bad_records_them(tmp_path):
    write(
        tmp_path, {"a.csv": TALK, "b.eaf": "<cut", "c.json": "[{", "d.zip": "PK", "e.csv": "who,said\nA,go on\nA,stop"}
    )
    with pytest.raises(InputError, match=r"(?s)4 files.*b\.eaf.*c\.json.*d\.zip.*e\.csv.*skip_bad"):
        infotalk.read(tmp_path)
    result = infotalk.read(tmp_path, skip_bad=True)
    assert list(result.dialogues["dialogue"]) == ["a"]
    assert notes(result).count("bad file") == 4


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.csv", "no such file"),
        ("empty", "no transcripts"),
        ("t.csv", "no text column"),
        ("t.pdf", "save it as docx"),
        ("t.wav", "cannot be read as sound"),
    ],
)
def test_a_missing_file_or_column_or_an_empty_corpus_gets_one_message(tmp_path, cli, name, message):
    write(tmp_path, {"empty/.keep": "", "t.csv": "who,said\nA,go\n", "t.wav": "RIFF", "t.pdf": "A: go"})
    status, out, err = cli("read", tmp_path / name)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert name in err


def far_cell():
    import xlsxwriter

    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD9000", "stray")
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.zip", lambda: zipped({"t.csv": bytes(limits.SMALL_BYTES + 1)}), "expands to"),
        ("t.docx", lambda: zipped({"word/document.xml": bytes(limits.SMALL_BYTES + 1)}), "expands to"),
        ("t.xlsx", far_cell, "limit of 50,000,000 cells"),
        ("t.csv", lambda: "speaker,text\nA," + "go " * 200_000, "limit is 500,000"),
        ("t.json", lambda: "[" * 100_000, "nested deeper"),
        ("t.json", lambda: json.dumps([{"text": json.loads("[" * 70 + "]" * 70)}]), "nested deeper"),
        ("t.eaf", lambda: "<a>" * 100 + "</a>" * 100, "nested deeper"),
        ("t.eaf", lambda: '<!DOCTYPE a [<!ENTITY x "go">]>' + eaf([]), "entities, which are not expanded"),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content())


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(InputError, match="the limit for a file is 10"):
        read(tmp_path, "t.csv", TALK)
