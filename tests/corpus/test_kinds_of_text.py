"""Scripts, data sets and carelessly typed transcripts, all invented, are read as a person would read them."""

import pandas as pd
import pytest
from transcripts import as_advised, notes, read, rows, textgrid, write

import infotalk
from infotalk.errors import InputError

SAID = [("IVO", "Shall we plant?"), ("MARA", "Yes, please."), ("IVO", "By the fence."), ("MARA", "Good idea.")]
LINES = "".join(f"{who}: {text}\n" for who, text in SAID)


def talk(speakers, count=12, **columns):
    table = {"speaker": [speakers[n % len(speakers)] for n in range(count)], "text": [f"go {n}" for n in range(count)]}
    return pd.DataFrame(table | columns)


@pytest.mark.parametrize("spellings", [("JK", "jk", "JK."), ("JK", "J.K."), ("P1", "p1"), ("Q", "Q."), ("Ana", "ANA.")])
def test_initials_in_several_spellings_are_one_person(spellings):
    speakers = infotalk.read(talk([spellings[0], "LM", *spellings], 20)).utterances["speaker"]
    assert set(speakers) == {spellings[0], "LM"}


@pytest.mark.parametrize("opener", ["Sure", "Actually", "Of course", "thing", "Honestly"])
def test_a_word_that_opens_a_sentence_is_no_speaker(tmp_path, opener):
    result = read(tmp_path, "t.txt", f"{LINES}{opener}: the beans.\n{LINES}")
    assert rows(result) == [*SAID[:3], ("MARA", f"Good idea. {opener}: the beans."), *SAID]


def test_a_person_whose_name_opens_sentences_is_known_by_speaking_often(tmp_path):
    assert set(read(tmp_path, "t.txt", LINES.replace("IVO", "So") * 3).utterances["speaker"]) == {"So", "MARA"}


@pytest.mark.parametrize("form", ["{} {}\n", "{}. {}\n\n"])
def test_a_name_in_capitals_needs_no_colon(tmp_path, form):
    said = [*SAID, ("IVO", "OK then."), *SAID]
    assert rows(read(tmp_path, "t.txt", "".join(form.format(*turn) for turn in said))) == said


def test_a_known_name_begins_a_turn_without_its_colon_or_with_an_aside(tmp_path):
    content = f"{LINES}IVO Then peas.\nMARA (from the shed): No.\nIVO said so too.\n"
    assert rows(read(tmp_path, "t.txt", content))[4:] == [("IVO", "Then peas."), ("MARA", "No. IVO said so too.")]


@pytest.mark.parametrize("direction", ["[Shouts]", "(yelling)", "[Ivo screams]", "[shouts at Mara]", "(angrily)"])
def test_a_direction_is_no_speech(tmp_path, direction):
    assert rows(read(tmp_path, "t.txt", LINES.replace("By", f"{direction} By"))) == SAID


@pytest.mark.parametrize(
    "heading", ["INT. SHED - DAY", "12 EXT. FENCE", "[Scene: The shed, at dawn.]", "(They dig for a while.)", "ACT II"]
)
def test_a_line_between_a_scripts_turns_is_left_out(tmp_path, heading):
    result = read(tmp_path, "t.txt", f"{heading}\n{LINES}" * 3)
    assert rows(result) == SAID * 3
    assert "in scene headings and stage directions" in notes(result)


def test_an_interviewer_is_no_scene(tmp_path):
    content = "INT Shall we plant?\nRES Yes, please.\nINT By the fence.\nRES Good idea.\n"
    assert list(read(tmp_path, "t.txt", content).utterances["speaker"]) == ["INT", "RES"] * 2


@pytest.mark.parametrize(("name", "speech", "gap"), [(0, 0, "\n"), (25, 10, "\n"), (25, 10, "")])
def test_a_screenplay_gives_its_speeches_and_not_its_action(tmp_path, name, speech, gap):
    speeches = "".join(
        f"{' ' * name}{who} (V.O.)\n{' ' * speech}(to the dog)\n{' ' * speech}{text}\n{gap}Rain falls.\n{gap}"
        for who, text in SAID
    )
    content = f"FADE IN:\n\nINT. SHED - DAY\n\nA LOUD BANG\n\nIVO, 60, digs.\n\n{speeches}CUT TO:\n\nEXT. FENCE\n"
    assert rows(read(tmp_path, "t.txt", content)) == SAID


@pytest.mark.parametrize(
    "form",
    [
        "1 your persona: i like beans.\n2 {}\t{}\t\tno way|go on\n3 {}\t{}\t\tnever|go on\n",
        "text:your persona: i like beans.\\n{}\tlabels:{}\ntext:{}\tlabels:{}\tepisode_done:True\n",
    ],
)
def test_a_line_of_parlai_is_a_turn_and_its_reply(tmp_path, form):
    content = "".join(form.format(*(f"{text} {n}" for _, text in SAID)) for n in (1, 2))
    expected = [(str(n), "AB"[at % 2], f"{text} {n}") for n in (1, 2) for at, (_, text) in enumerate(SAID)]
    assert rows(read(tmp_path, "t.txt", content), "dialogue", "speaker", "text") == expected


def test_all_files_are_read_from_one_kind_of_tier(tmp_path):
    def grid(turns, phrases):
        levels = {"turns": turns, "phrases": phrases}
        return textgrid(*((f"A-{level}", [(n, n + 1, t) for n, t in enumerate(own)]) for level, own in levels.items()))

    long = grid(["the floor"] * 3, ["go on", "by the fence", "good idea"])
    files = {"a.TextGrid": long, "b.TextGrid": long, "c.TextGrid": grid(["the floor"], ["and peas"])}
    assert rows(infotalk.read(write(tmp_path, files)))[-1] == ("A", "and peas")


def test_a_pattern_reads_the_cells_of_a_table_that_has_speakers():
    table = talk("AB", 4, text=[f"({code}) go on" for code in ("ask", "tell") * 2])
    result = infotalk.read(table, line_pattern="({code}) {text}")
    assert rows(result, "speaker", "code", "text")[1] == ("B", "tell", "go on")


@pytest.mark.parametrize("options", [{"line_pattern": "{speaker}~{text}"}, {"turn_separator": "~"}])
def test_a_stated_layout_that_a_table_does_not_have_gets_a_note(options):
    result = infotalk.read(talk("AB"), **options)
    assert "is read as usual" in notes(result)
    assert rows(result) == rows(infotalk.read(talk("AB")))


PEOPLE = {
    "initials": talk(["NA", "JK"]),
    "a nickname": talk(["nan", "bob"]),
    "birthdays": talk(["1990-03-04", "1988-11-20"]),
    "titles": talk(["The Secretary of State for Health", "The Leader of the House", "The Minister for the Arts"], 4),
    "sorted by gender": talk("AB" * 3 + "CD" * 3, gender=["f"] * 6 + ["m"] * 6),
}


@pytest.mark.parametrize("name", PEOPLE)
def test_unusual_people_raise_no_doubt(tmp_path, name):
    result = read(tmp_path, "t.csv", PEOPLE[name].to_csv(index=False))
    assert list(result.utterances["speaker"]) == list(PEOPLE[name]["speaker"])


def test_a_name_that_is_often_quoted_hides_no_turn(tmp_path):
    assert len(rows(read(tmp_path, "t.txt", "Ann: Go on.\nBo: I told Ann: not now.\n" * 6))) == 12
    with pytest.raises(InputError, match="names stand inside the text"):
        read(tmp_path, "t.txt", "Ann: Go on.\nBo: Not now. Ann: Why not?\n" * 6)


@pytest.mark.parametrize("form", ["[{who}] {text}", "[00:00:{n}0] {who}: {text}", "{who}  0:{n}0\n{text}"])
def test_any_layout_can_be_vouched_for_below_a_long_preamble(tmp_path, form):
    lines = "".join(form.format(who=who, text=text, n=n) + "\n" for n, (who, text) in enumerate(SAID))
    write(tmp_path, {"t.txt": "These are the notes of a long morning on the allotment. " * 12 + "\n" + lines})
    assert rows(as_advised(tmp_path / "t.txt")) == SAID


def test_a_preamble_may_be_nearly_as_long_as_a_talk_of_many_turns(tmp_path):
    result = read(tmp_path, "t.txt", "These are the notes of a long morning on the allotment.\n" * 10 + LINES * 12)
    assert rows(result) == SAID * 12
