"""`--metadata`, `--exclude`, and the tables of speakers and dialogues."""

import pandas as pd
import pytest
from transcripts import notes, rows, write

import infotalk
from infotalk.corpus.readers.spreadsheet import read_spreadsheet
from infotalk.errors import InputError, OptionError

TALKS = pd.DataFrame(
    [
        ("1", "A", "go left", 0, 1, 1),
        ("1", "B", "okay", 1.5, 2, 1),
        ("1", "A", "now", 3, 5, 2),
        ("2", "A", "stop", 10, 11, 1),
        ("2", "B", "why not", 11, 14, 1),
    ],
    columns=["dialogue", "speaker", "text", "start", "end", "round"],
)


def test_tables_of_dialogues_speakers_and_people_are_joined_in_any_order(tmp_path):
    files = {
        "people.csv": "Participant;age\np1;30,5\np2;41\n",
        "who.csv": "dialogue,speaker,participant\n1,A,p1\n1,B,p2\n2,A,p2\n2,B,p1\n",
        "conditions.csv": "Conversation,condition\n1,phone\n3,video\n",
    }
    result = infotalk.read(TALKS, metadata=[write(tmp_path, files) / name for name in files])
    assert rows(result, "role", "participant", "age", "condition", table="speakers") == [
        ("A", "p1", 30.5, "phone"),
        ("B", "p2", 41, "phone"),
        ("A", "p2", 41, None),
        ("B", "p1", 30.5, None),
    ]
    assert not {"age", "round", "role"} & set(result.dialogues)
    assert 'no row for "2"' in notes(result)
    assert 'not in the transcripts: "3"' in notes(result)


def test_amounts_of_talk():
    result = infotalk.read(TALKS)
    amounts = ("n_utterances", "n_words", "seconds")
    assert rows(result, *amounts, table="speakers") == [(2, 3, 3), (1, 1, 0.5), (1, 1, 1), (1, 2, 3)]
    assert rows(result, *amounts, "n_speakers", table="dialogues") == [(3, 4, 5, 2), (2, 3, 4, 2)]
    assert result.run["measures"]["speakers"] == dict.fromkeys(amounts, "length")


def test_labels_are_roles_only_if_they_recur():
    assert "role" not in infotalk.read(TALKS.assign(speaker=list("ABACD"))).utterances
    assert "role" not in infotalk.read(TALKS.drop(columns="speaker")).utterances


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"dialogue": ["1", "1"], "x": [1, 2]}, 'row 2: "1" has an earlier row with other values'),
        ({"dialogue": ["01"], "x": [1]}, 'It has "01", and the transcripts have "1", "2"'),
        ({"id": ["1"], "x": [1]}, "no dialogue, speaker or participant column"),
    ],
)
def test_metadata_that_cannot_be_joined_gets_a_message(metadata, message):
    with pytest.raises(InputError, match=message):
        infotalk.read(TALKS, metadata=pd.DataFrame(metadata))


def test_exclude_drops_rows_by_any_column_and_renumbers():
    conditions = pd.DataFrame({"dialogue": [1, 2], "pilot": [False, True]})
    result = infotalk.read(TALKS, metadata=conditions, exclude=["speaker=B,b", "pilot=true"])
    assert rows(result, "position", "text") == [(1, "go left"), (2, "now")]
    assert list(result.words["position"]) == [1, 1, 2]
    assert 'speaker=b | no row has that value; there are "A", "B"' in notes(result)
    assert len(infotalk.read(TALKS, exclude={"round": 2}).utterances) == 4
    for wrong, message in {"speker=A": 'no column "speker"', "speaker=A,B": "leaves no utterances"}.items():
        with pytest.raises(OptionError, match=message):
            infotalk.read(TALKS, exclude=wrong)


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("dialogue;x;y\n1;1.234;0,5\n2;950;1\n", [1234, 950]),
        ("dialogue;x\n1;1.200\n2;950\n", [1200, 950]),
        ("dialogue;x\n1;1,200\n2;3\n", [1.2, 3]),
        ("dialogue;x;y\n1;1.200;0.5\n2;950;1\n", [1.2, 950]),
        ("dialogue;x\n1;1.200\n2;950,5\n", [1200, 950.5]),
        ("dialogue\tx\ty\n1\t1,234\t0,5\n2\t950\t1\n", [1.234, 950]),
        ('dialogue,x\n1,"1,200"\n2,950\n', [1200, 950]),
        ("dialogue,x\n1,1.200\n2,950\n", [1.2, 950]),
        ("dialogue,x\n1,1.5\n2,1.50\n", [1.5, 1.5]),
        ("dialogue,x\n1,1.1\n2,1.10\n", ["1.1", "1.10"]),
        ("dialogue,x\n1,phone \n2,Phone\n", ["phone", "phone"]),
        ("dialogue,x\n,(s)\n1,(2.5)\n2,３\nTotal,0.5\n", [-2.5, 3]),
        ("Key,Scores,\ndialogue,x,y\n1,2,3\n2,4,5\n", [2, 4]),
        ("dialogue,x\n1,a\n2,A\n", ["a", "A"]),
    ],
)
def test_a_sheet_is_read_as_it_was_meant(tmp_path, content, values):
    path = write(tmp_path, {"sheet.csv": content}) / "sheet.csv"
    assert list(infotalk.read(TALKS, metadata=path).dialogues["x"]) == list(read_spreadsheet(path)["x"]) == values


@pytest.mark.parametrize(("number", "beside"), [("1.234", 950), ("1.250", 2)])
def test_a_number_with_two_readings_gets_a_message(tmp_path, number, beside):
    with pytest.raises(InputError, match=f'row 2: "{number}" in "x" may have decimals or thousands'):
        read_spreadsheet(write(tmp_path, {"sheet.csv": f"dialogue;x\n1;{number}\n2;{beside}\n"}) / "sheet.csv")


def test_items_one_and_ten_are_excluded_apart(tmp_path):
    path = write(tmp_path, {"sheet.csv": "dialogue,item\n1,1.1\n2,1.10\n"}) / "sheet.csv"
    assert list(infotalk.read(TALKS, metadata=path, exclude="item=1.10").dialogues["dialogue"]) == ["1"]


def test_a_speaker_column_that_also_gives_the_roles_is_still_the_key():
    talk = pd.DataFrame({"dialogue": "d", "speaker": ["g", "f"], "text": ["go left", "okay"]})
    people = pd.DataFrame({"dialogue": "d", "speaker": ["f", "g"], "participant": ["p2", "p1"]})
    read = infotalk.read(talk, metadata=people, columns="role=speaker", quiet=True).utterances
    assert read[["role", "participant"]].to_numpy().tolist() == [["g", "p1"], ["f", "p2"]]
