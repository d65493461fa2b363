"""Ordinary files lose no rows and raise no false doubts, and a doubt always has a way on."""

import time

import pandas as pd
import pytest
from transcripts import advice, as_advised, notes, read, rows, write

import infotalk
from infotalk.corpus.readers.line_patterns import line_pattern
from infotalk.errors import InputError, OptionError

TALK = "Ana: shall we plant\nBo: yes please\nAna: by the fence\nBo: good idea\n"
HEADING = "These are the notes of a long morning on the allotment.\n" * 12


def table(count=24, speakers="AB", **columns):
    columns = {"speaker": lambda n: speakers[n % len(speakers)], "text": lambda n: f"plant bean {n}"} | columns
    return pd.DataFrame({name: list(map(cell, range(count))) for name, cell in columns.items()})


def offered(source):
    with pytest.raises(InputError) as error:
        infotalk.read(source)
    return advice(error.value)


ORDINARY = {
    "a word twice in a turn": table(speakers="A", turn=lambda n: max(n, 1), text=lambda n: f"yeah {max(n, 1)}"),
    "coders who split the work": table(
        coder=lambda n: "xy"[n // 12], text=lambda n: f"tell me more about bean {n}" if n % 12 else "so what did you do"
    ),
    "kinds of people": table(speakers="ABCD", group=lambda n: ["patient", "staff"][n % 2]),
    "sides of a debate": table(speakers="ABCD", session=lambda n: "s1", team=lambda n: ["pro", "con"][n % 2]),
    "a parliament": table(450, [f"Member {n}" for n in range(150)], dialogue=lambda n: "sitting"),
    "stimuli": table(stimulus_id=lambda n: n // 6),
    "grammar": table(person=lambda n: ["first", "second", "third"][n % 3]),
    "a translated monologue": table(translation=lambda n: f"plante le haricot {n}").drop(columns="speaker"),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_table_is_one_whole_dialogue(name):
    utterances = infotalk.read(ORDINARY[name]).utterances
    assert list(utterances["text"]) == list(ORDINARY[name]["text"])
    assert utterances["dialogue"].nunique() == 1


def test_a_second_coder_of_a_sample_adds_no_rows():
    first = table(coder=lambda n: "x", text=lambda n: f"tell me more about bean {n}")
    assert len(infotalk.read(pd.concat([first, first[:4].assign(coder="y")])).utterances) == len(first)


def test_named_groups_that_follow_each_other_are_kept_apart():
    groups = table(speaker=lambda n: f"p{n // 12}{n % 2}", group=lambda n: ["red", "blue"][n // 12])
    assert set(as_advised(groups).dialogues["dialogue"]) == {"red", "blue"}


def test_both_columns_are_offered_where_they_disagree_on_who_speaks():
    rivals = table(player_id=lambda n: f"p{n // 2 % 2}")
    speakers = [set(infotalk.read(rivals, **options).utterances["speaker"]) for options in offered(rivals)]
    assert speakers == [{"p0", "p1"}, {"A", "B"}]


def test_a_wrapped_sentence_that_ends_in_a_number_is_speech(tmp_path):
    content = "".join(f"{TALK}Ana: we sowed them\nin {year}\n" for year in (1990, 1995, 2001))
    assert rows(read(tmp_path, "t.txt", content))[4] == ("Ana", "we sowed them in 1990")


def test_lines_that_seem_to_count_can_be_kept(tmp_path):
    path = write(tmp_path, {"t.txt": "".join(f"{TALK}Ana: Which?\nBed {n}\n" for n in range(3))}) / "t.txt"
    assert rows(infotalk.read(path, **offered(path)[-1]))[4] == ("Ana", "Which? Bed 0")


def test_advice_makes_no_speakers_of_a_title_page(tmp_path):
    write(tmp_path, {"a.txt": f"Date: 2 May\nShed: north\n{HEADING}{TALK}"})
    assert [who for who, _ in rows(as_advised(tmp_path / "a.txt"))] == ["Ana", "Bo"] * 2
    write(tmp_path, {"b.txt": HEADING + "[Ana] one thing: beans\n[Bo] yes please\n" + "[Ana] go on\n[Bo] fine\n" * 3})
    assert rows(as_advised(tmp_path / "b.txt"))[:2] == [("Ana", "one thing: beans"), ("Bo", "yes please")]


def test_a_unit_of_time_holds_for_plain_numbers_in_text_and_not_for_clocks(tmp_path):
    content = "".join(f"{'AB'[n % 2]} [{2000 * n}.00 - {2000 * n + 900}.00]: go on then\n" for n in range(6))
    assert rows(as_advised(write(tmp_path, {"t.txt": content}) / "t.txt"), "start", "end")[1] == (2, 2.9)
    options = {"line_pattern": "{start}|{speaker}|{text}", "time_unit": "ms"}
    assert rows(read(tmp_path, "c.txt", "0:00:01|A|go on\n0:00:04|B|yes\n", **options), "start") == [(1,), (4,)]


def test_stage_directions_do_not_hide_the_speakers_of_a_table_without_a_header(tmp_path):
    content = "".join(f"pilot,Ana,plant bean {n},\npilot,,,Exit\npilot,Bo,by fence {n},\n" for n in range(5))
    assert rows(read(tmp_path, "t.csv", content))[0] == ("Ana", "plant bean 0")


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{Speaker}: {text}", "Write {speaker}"),
        ("{time} {speaker}: {text}", "Write {start}"),
        ("{speaker}{text}", "what separates them"),
        ("no fields", "distinct fields"),
    ],
)
def test_a_faulty_pattern_is_refused_whatever_the_files_are(pattern, message):
    with pytest.raises(OptionError, match=message):
        infotalk.read(table(), line_pattern=pattern)


def test_lines_to_skip_that_are_nowhere_get_a_note(tmp_path):
    assert "fits no line" in notes(read(tmp_path, "t.txt", TALK + "Page 1\n", skip_lines=r"^Page \d+$"))


def test_many_wildcards_are_quick_on_a_long_line(tmp_path):
    line, before = "Ana: " + "go on " * 60, time.process_time()
    assert not line_pattern("{act} {topic} {speaker} * * | {text}").fullmatch(line)
    assert len(read(tmp_path, "t.txt", f"{line}\n{TALK}a b c d e x\n", skip_lines="* * * * * x").utterances) == 5
    assert time.process_time() - before < 5
