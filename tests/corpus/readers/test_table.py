"""Tables as people and programs save them."""

import json

import numpy as np
import pandas as pd
import pytest
from transcripts import json_lines, notes, read, rows, write, xlsx

import infotalk
from infotalk.corpus.readers.spreadsheet import read_spreadsheet
from infotalk.errors import InputError, OptionError

CLEAN = "speaker,start,end,text,score\nA,0.5,1.25,été à Noël,1.5\nB,75.2,76.0,ça va,2.25\n"
EXPECTED = [("A", 0.5, 1.25, "été à Noël", 1.5), ("B", 75.2, 76.0, "ça va", 2.25)]
LOCAL = CLEAN.replace(",", ";").replace(".", ",")
TYPED = [["Pilot study"], [], ["Speaker ", "start", "end", "text", "score"], *map(list, EXPECTED)]
RECORDS = [dict(zip(["speaker", "start", "end", "text", "score"], row, strict=True)) for row in EXPECTED]
SAVED = {
    "semicolons and decimal commas.csv": LOCAL,
    "separator line.csv": "sep=;\n" + LOCAL,
    "title rows.csv": "Pilot study,,,,\nDialogue,1,,,\n\n" + CLEAN,
    "blank rows.csv": CLEAN.replace("\n", "\n\n,,,,\n"),
    "total.csv": CLEAN + "Total,,,,3.75\n",
    "header again.csv": CLEAN.replace("B,", "speaker,start,end,text,score\nB,"),
    "spaced header.csv": CLEAN.replace("speaker", "Speaker ").replace("text", " TEXT"),
    "spaces after commas.csv": CLEAN.replace(",", ", ").replace("ça va", '"ça va"'),
    "empty last column.csv": CLEAN.replace("\n", ",\n"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "unicode text.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "synonyms.tsv": CLEAN.replace(",", "\t").replace("speaker\tstart\tend\ttext", "Who\tOnset\tStop\tUtterance"),
    "minutes.csv": CLEAN.replace("75.2", "1:15.2"),
    "clock.csv": CLEAN.replace("75.2", '"00:01:15,200"'),
    "milliseconds.csv": "speaker,start_ms,End (ms),text,score\nA,500,1250,été à Noël,1.5\nB,75200,76000,ça va,2.25\n",
    "workbook.xlsx": xlsx(About=[["made up"]], Talk=TYPED),
    "list.json": json.dumps(RECORDS),
    "nested.json": json.dumps({"utterances": RECORDS}),
    "lines.jsonl": json_lines(*RECORDS),
    "table.parquet": pd.DataFrame(RECORDS).to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_clean_result(tmp_path, name):
    result = read(tmp_path, name, SAVED[name])
    assert list(result.utterances) == ["dialogue", "position", "speaker", "text", "start", "end", "score"]
    assert rows(result, "speaker", "start", "end", "text", "score") == EXPECTED
    assert set(result.utterances["dialogue"]) == {name.split(".")[0]}


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_text_that_looks_missing_or_numeric_stays_text(tmp_path, name):
    table = [("01", "NA"), ("1", "None"), ("01", "null"), ("1", "1.50")]
    content = [("speaker", "text"), *table]
    content = xlsx(S=content) if name == "t.xlsx" else "".join(f"{a},{b}\n" for a, b in content)
    assert rows(read(tmp_path, name, content)) == table


def test_a_quotation_mark_in_a_tsv_swallows_nothing(tmp_path):
    result = read(tmp_path, "t.tsv", 'speaker\ttext\nA\t"go left\nB\tokay"\nA\t"say ""when"""\n')
    assert rows(result) == [("A", '"go left'), ("B", 'okay"'), ("A", 'say "when"')]


def test_a_quoted_cell_may_have_a_line_break(tmp_path):
    assert rows(read(tmp_path, "t.csv", 'speaker,text\r\nA,"go\r\nleft"\r\nB,ok\r\n')) == [
        ("A", "go left"),
        ("B", "ok"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('speaker,text\nA,"go left\nB,okay\n', "line 2: a quotation mark"),
        ("speaker,text\nA,go\nB,well, okay\n", "line 3: 3 cells under a header of 2"),
        ("who,said,t0\nA,go left,1\nB,okay,2\n", 'no text column among "who", "said", "t0". .*columns=..text.: .said'),
        ("speaker,utterance,content\nA,go,go\n", '"utterance", "content" could each be the text'),
        ("speaker,text,text\nA,go,go\n", 'two columns are named "text"'),
        ("speaker,text,start\nA,go,1\nB,ok,soon\n", 'row 3: "soon" in "start"'),
        ('speaker,text,start\nA,go,"1,234"\n', '"1,234" in "start" is not clearly a time'),
        ("dialogue,speaker,text\nd,A,go\n,B,ok\n", 'row 3: "dialogue" is empty'),
        ("speaker,value\nA,1\nA,two\n", 'row 3: the value "two"'),
        ("speaker,text\n", "no rows"),
    ],
)
def test_what_cannot_be_read_for_sure_gets_a_message(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "t.csv", content)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("привет как дела", "cp1251"),
        ("dziękuję bardzo za pomoc, łatwo poszło", "cp1250"),
        ("però è così per José £5", "cp1252"),
        ("今日はいい天気ですね", "cp932"),
        ("20° at the café ♥", "utf-8"),
    ],
)
def test_common_encodings_are_detected(tmp_path, text, encoding):
    assert rows(read(tmp_path, "t.tsv", f"speaker\ttext\nA\t{text}\n".encode(encoding))) == [("A", text)]


def test_encoding_can_be_named(tmp_path):
    assert rows(read(tmp_path, "t.csv", "speaker,text\nA,привет\n".encode("cp1251"), encoding="cp1251")) == [
        ("A", "привет")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_an_accent_late_in_a_large_file_is_read_right(tmp_path, encoding):
    content = "speaker,text\n" + "A,go left here\n" * 30_000 + "B,très bien, café\n".replace(", ", " ")
    assert rows(read(tmp_path, "t.csv", content.encode(encoding)))[-1] == ("B", "très bien café")


def test_our_names_beat_synonyms_and_columns_beats_both(tmp_path):
    content = "file,dialogue,who,speaker,content,text\nf,d,w,s,c,t\n"
    assert rows(read(tmp_path, "t.csv", content), "dialogue", "speaker", "text", "file") == [("d", "s", "t", "f")]
    result = read(tmp_path, "t.csv", content, columns="dialogue=file,text=content")
    assert rows(result, "dialogue", "text", "text_original") == [("f", "c", "t")]
    with pytest.raises(OptionError, match="'text': 'contnt'"):
        read(tmp_path, "t.csv", content, columns="text=contnt")


def test_a_column_can_be_declared_not_ours(tmp_path):
    result = read(tmp_path, "t.csv", "speaker,text,start\nA,go,Monday\n", columns="start=")
    assert rows(result, "start_original") == [("Monday",)]


def test_participant_is_the_speaker_only_where_there_is_no_other(tmp_path):
    both = read(tmp_path, "t.csv", "participant,who,text\np7,A,go\n")
    alone = read(tmp_path, "t.csv", "participant,text\np7,go\n")
    assert rows(both, "speaker", "participant") + rows(alone, "speaker", "participant") == [("A", "p7"), ("p7", "p7")]


def test_rows_are_put_in_order_of_start_unless_they_are_numbered(tmp_path):
    content = "dialogue,speaker,start,text,n\nx,A,0,a,1\ny,A,5,d,1\nx,A,2,c,2\nx,B,1,b,3\n"
    assert rows(read(tmp_path, "t.csv", content), "position", "text") == [(1, "a"), (2, "b"), (3, "c"), (1, "d")]
    assert "".join(read(tmp_path, "t.csv", content, columns="position=n").utterances["text"]) == "acbd"


def test_a_table_of_values_needs_no_text(tmp_path):
    result = read(tmp_path, "t.csv", "dialogue,speaker,value\n1,A,0.1234567890123456789\n1,B,NA\n")
    assert rows(result, "dialogue", "value") == [("1", 0.12345678901234568), ("1", None)]
    assert "words" not in result.tables


def test_a_row_a_word_gives_ipus_or_the_tables_own_utterances(tmp_path):
    content = (
        "speaker,word,start,end,conf,turn\nA,go,0,1,.5,1\nB,mm,0.5,0.7,.6,2\nA,left,1.2,2,.7,1\nA,now,2.3,3,.8,1\n"
    )
    result = read(tmp_path, "t.csv", content.replace("turn", "n"))
    assert rows(result, "text", "start", "end") == [("go left", 0, 2), ("mm", 0.5, 0.7), ("now", 2.3, 3)]
    assert rows(result, "word", "start", "conf", table="words")[:3] == [
        ("go", 0, 0.5),
        ("left", 1.2, 0.7),
        ("mm", 0.5, 0.6),
    ]
    assert rows(read(tmp_path, "t.csv", content)) == [("A", "go left now"), ("B", "mm")]


def test_a_word_column_beside_text_is_the_users_own(tmp_path):
    result = read(tmp_path, "t.csv", "speaker,text,word\nA,it barks,dog\nB,a seal,dog\n")
    assert rows(result, "text", "word") == [("it barks", "dog"), ("a seal", "dog")]


def test_each_sheet_may_be_a_dialogue(tmp_path):
    book = xlsx(one=[["speaker", "text"], [1, "go"]], two=[["speaker", "text"], [2, 3]], key=[["codes"]])
    result = read(tmp_path, "t.xlsx", book)
    assert rows(result, "dialogue", "speaker", "text") == [("one", "1", "go"), ("two", "2", "3")]
    assert 'not "key"' in notes(result)


def test_a_dataframe_is_read_and_left_as_it_was():
    frame = pd.DataFrame(
        {"Conversation": [7.0, 7.0], "who": pd.Categorical([1, 2]), "text": ["go [laughs]", None], "x": [np.pi, 1]},
        index=[5, 5],
    )
    before = frame.copy()
    result = infotalk.read(frame)
    assert rows(result, "dialogue", "speaker", "text", "x") == [("7", "1", "go", np.pi), ("7", "2", "", 1)]
    pd.testing.assert_frame_equal(frame, before)


def test_a_spreadsheet_has_numbers_as_numbers_and_the_rest_as_text(tmp_path):
    content = (
        "dialogue;code;count;score;large;done;long\n"
        "1;01;3;0,1;1.234,5;TRUE;12345678901234567890\n"
        "2;10;4;NA;7,5;FALSE;12345678901234567891\n"
    )
    table = read_spreadsheet(write(tmp_path, {"t.csv": content}) / "t.csv")
    assert table.iloc[0].tolist() == ["1", "01", 3, 0.1, 1234.5, True, "12345678901234567890"]
    assert np.isnan(table["score"][1])
    assert [dtype.kind for dtype in table.dtypes] == list("OOiffbO")


def test_a_name_typed_in_two_ways_in_one_dialogue_is_one_speaker(tmp_path):
    result = read(tmp_path, "t.csv", "dialogue,speaker,text\n1,Ana,a\n1,ANA,b\n1,Ana,c\n2,ana,d\n2,a,e\n2,A,f\n")
    assert list(result.utterances["speaker"]) == ["Ana", "Ana", "Ana", "ana", "a", "A"]


def test_a_power_or_a_fraction_is_not_read_as_more_digits(tmp_path):
    table = read_spreadsheet(write(tmp_path, {"t.csv": "dialogue,dose\n1,10²\n2,10³\n"}) / "t.csv")
    assert table["dose"].tolist() == ["10²", "10³"]


def test_an_offset_beside_a_duration_is_no_end(tmp_path):
    content = "speaker,text,start_ms,offset_ms,duration_ms\nA,go on,1000,3000,500\nB,all right,2000,2000,750\n"
    assert rows(read(tmp_path, "t.csv", content), "start", "end") == [(1, 1.5), (2, 2.75)]
