"""Scripts, data sets and carelessly typed transcripts, all invented, are read as a person would read them."""

import json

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


@pytest.mark.parametrize("opener", ["Sure", "Actually", "Of course", "Honestly"])
def test_a_word_that_opens_a_sentence_is_no_speaker(tmp_path, opener):
    result = read(tmp_path, "t.txt", f"{LINES}{opener}: the beans.\n{LINES}")
    assert rows(result) == [*SAID[:3], ("MARA", f"Good idea. {opener}: the beans."), *SAID]


def test_an_opening_word_is_no_speaker_for_coming_twice(tmp_path):
    assert set(read(tmp_path, "t.txt", f"{LINES}Sure: beans.\n" * 2).utterances["speaker"]) == {"IVO", "MARA"}


@pytest.mark.parametrize(
    ("lines", "last"),
    [
        ("IVO: And one\nthing: beans.", ("IVO", "And one thing: beans.")),
        ("IVO: Beans.\nneighbour: Hello.", ("neighbour", "Hello.")),
        ("MARA: I asked\nIVO Lind.", ("MARA", "I asked IVO Lind.")),
        ("IVO (junior): Me too.\n" * 3, ("IVO (junior)", "Me too.")),
    ],
)
def test_a_name_is_told_from_a_sentence_that_was_wrapped(tmp_path, lines, last):
    assert rows(read(tmp_path, "t.txt", f"{LINES}{lines}\n{LINES}"))[-5] == last


def test_prose_about_acronyms_is_no_talk(tmp_path):
    with pytest.raises(InputError, match="no names or times"):
        read(tmp_path, "t.txt", "NASA sowed beans.\nESA sowed peas.\n" * 3)


def test_numbered_lines_with_names_are_no_exchanges(tmp_path):
    said = [(f"{who.title()} Lind", text) for who, text in SAID[:3]]
    assert (
        rows(read(tmp_path, "t.txt", "".join(f"{n} {who}\t{text}\n" for n, (who, text) in enumerate(said, 1)))) == said
    )


def test_what_stands_below_a_scene_heading_is_no_speech(tmp_path):
    assert rows(read(tmp_path, "t.txt", f"INT. SHED - DAY\nRain falls.\n{LINES}" * 2)) == SAID * 2


def test_a_screenplay_with_neither_margins_nor_blank_lines_stops_the_run(tmp_path):
    path = write(tmp_path, {"t.txt": "INT. SHED - DAY\n" + LINES.replace(": ", "\n")}) / "t.txt"
    with pytest.raises(InputError, match="action cannot be told"):
        infotalk.read(path)
    assert rows(as_advised(path)) == SAID


def test_a_person_whose_name_opens_sentences_is_known_by_speaking_often(tmp_path):
    assert set(read(tmp_path, "t.txt", LINES.replace("IVO", "So") * 3).utterances["speaker"]) == {"So", "MARA"}


@pytest.mark.parametrize("form", ["{} {}\n", "{}. {}\n\n", "[00:00:01] {} {}\n"])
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
        read(tmp_path, "t.txt", "Ann: go on Bo: why\nBo: not now Ann: why not\n" * 6)


def test_a_forgotten_line_break_joins_no_turns(tmp_path):
    assert rows(read(tmp_path, "t.txt", LINES + LINES.replace("\n", " "))) == SAID * 2


def test_a_label_with_only_a_time_is_nobody(tmp_path):
    assert rows(read(tmp_path, "t.txt", f"{LINES}Break: [00:11:43]\n{LINES}")) == SAID * 2


def test_a_name_in_capitals_above_its_speech_counts_even_once(tmp_path):
    said = [*SAID, ("THE DOG", "Woof."), *SAID]
    assert rows(read(tmp_path, "t.txt", "".join(f"{who}\n{text}\n" for who, text in said))) == said


def test_a_screenplays_title_page_has_no_speaker(tmp_path):
    speeches = "".join(f"{who}\n{text}\n\n" for who, text in SAID)
    content = f"Title: Beans\nNotes:\n\tFINAL DRAFT\n\twith the lost scenes\n\nINT. SHED - DAY\n\n{speeches}"
    assert rows(read(tmp_path, "t.fountain", content)) == SAID


@pytest.mark.parametrize(("sender", "to"), [("De", "a"), ("De", "à"), ("Von", "an"), ("From", "to")])
def test_zooms_chat_is_read_in_other_languages(tmp_path, sender, to):
    whom = ["", f"  {to}  Cy(privado)"]
    lines = (f"09:0{n}:00\t {sender}  {who}{whom[n // 2]} : {text}\n" for n, (who, text) in enumerate(SAID))
    assert rows(read(tmp_path, "t.txt", "".join(lines))) == SAID


def test_brackets_are_directions_in_a_script_and_speech_in_a_chat():
    script = ["(to Mara) Dig here.", "Why? (Ivo points at it.)", "(In the shed, later) Done.", "Good. (walks off)"]
    assert rows(infotalk.read(talk("AB", 4, text=script)), "text") == [
        ("Dig here.",),
        ("Why?",),
        ("Done.",),
        ("Good.",),
    ]
    chat = ["dig here (if you can)", "why (Ivo wants to know)", "for beans (the red ones)", "ok (thanks to you)"]
    assert list(infotalk.read(talk("AB", 4, text=chat)).utterances["text"]) == chat


def test_episodes_without_times_are_kept_apart():
    result = as_advised(talk("AB", 24, season=[1] * 12 + [2] * 12, episode=([1] * 6 + [2] * 6) * 2))
    assert list(result.dialogues["dialogue"]) == ["1/1", "1/2", "2/1", "2/2"]


def test_a_doubt_of_the_speakers_does_not_hide_the_advice_on_dialogues(tmp_path):
    path = write(tmp_path, {"t.csv": talk(["NA", "p1"], pair=[1] * 6 + [2] * 6).to_csv(index=False)}) / "t.csv"
    with pytest.raises(InputError, match='If each "pair" is a dialogue'):
        infotalk.read(path)


def test_speakers_that_python_wrote_as_lists_are_names():
    table = talk(["['Ivo']", '["O\'Holt"]', "['Ivo', 'Mara']"], 6)
    assert list(infotalk.read(table).utterances["speaker"]) == ["Ivo", "O'Holt", "Ivo, Mara"] * 2


def test_a_user_who_repeats_themselves_is_still_no_list_of_names():
    asked = [f"my order number is bean {n // 3}" for n in range(15)]
    table = pd.DataFrame({"User": asked, "AI": [f"it is on its way {n}" for n in range(15)]})
    assert rows(as_advised(table))[:2] == [("User", asked[0]), ("AI", "it is on its way 0")]


def test_a_table_that_pandas_wrote_by_columns_is_read(tmp_path):
    table = pd.DataFrame({"speaker_id": [1, 2] * 2, "turn": [text.split(" ", 1) for _, text in SAID]})
    result = as_advised(write(tmp_path, {"t.json": table.to_json()}) / "t.json")
    assert list(result.utterances["text"]) == [text for _, text in SAID]


@pytest.mark.parametrize("form", [list, ": ".join])
def test_a_short_dialogue_in_json_is_not_lost(tmp_path, form):
    talks = [{"raw": list(map(form, turns))} for turns in (SAID, [("IVO", "Hi.")])]
    assert rows(read(tmp_path, "t.json", json.dumps(talks))) == [*SAID, ("IVO", "Hi.")]


@pytest.mark.parametrize("form", ["[{who}] {text}", "[00:00:{n}0] {who}: {text}", "{who}  0:{n}0\n{text}"])
def test_any_layout_can_be_vouched_for_below_a_long_preamble(tmp_path, form):
    lines = "".join(form.format(who=who, text=text, n=n) + "\n" for n, (who, text) in enumerate(SAID))
    write(tmp_path, {"t.txt": "These are the notes of a long morning on the allotment. " * 12 + "\n" + lines})
    assert rows(as_advised(tmp_path / "t.txt")) == SAID


def test_a_preamble_may_be_nearly_as_long_as_a_talk_of_many_turns(tmp_path):
    result = read(tmp_path, "t.txt", "These are the notes of a long morning on the allotment.\n" * 10 + LINES * 12)
    assert rows(result) == SAID * 12
