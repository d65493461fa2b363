"""A line that is unlike the talk around it stops the run, and the advice leads to either reading. All is invented."""

import pandas as pd
import pytest
from transcripts import advice, as_advised, json_lines, notes, read, rows, write

import infotalk
from infotalk.errors import InputError

SAID = [("Ivo", "Shall we plant?"), ("Mara", "Yes, please."), ("Ivo", "By the fence."), ("Mara", "Good idea.")] * 2
TALK = "".join(f"{who}: {text}\n" for who, text in SAID)
# Each text has the talk twice, and what is no part of it.
DOUBTFUL = {
    "a task above the talk": f"Problem: Three beds need twelve beans.\nHow many go in each?\n{TALK}{TALK}",
    "a label below the talk": f"{TALK}{TALK}Summary: They agreed.\nNothing was sown.\n",
    "a label that never has a sentence": f"{TALK}Presenter: Tess Orme\n{TALK}",
    "a heading": f"{TALK}The second bed\n{TALK}",
    "a footer in the middle of sentences": "".join(
        f"{turn}\nGarden archive, sheet 1\n" for turn in TALK.splitlines() * 2
    ),
    "directions without brackets": f"{TALK}Ivo fetches the spade.\nShe slowly opens the gate.\n{TALK}",
    "paragraphs below the last turn": f"{TALK}{TALK}This is a true record.\nIt was typed in May.\n",
}


def offered(path):
    with pytest.raises(InputError) as error:
        infotalk.read(path)
    return advice(error.value)


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_doubtful_line_can_be_left_out_or_kept(tmp_path, name):
    path = write(tmp_path, {"t.txt": DOUBTFUL[name]}) / "t.txt"
    without, *_, whole = offered(path)
    assert rows(infotalk.read(path, **without)) == SAID * 2
    kept = " ".join(f"{who}: {text}" for who, text in rows(infotalk.read(path, **whole)))
    assert kept == " ".join(DOUBTFUL[name].split())


def test_many_directions_go_with_one_option(tmp_path):
    directions = [f"Ivo sows bed {name}.\nRain falls on {name}.\n" for name in "abcdefghijklmn"]
    assert rows(as_advised(write(tmp_path, {"t.txt": TALK + TALK.join(directions)}) / "t.txt")) == SAID * 14


def test_answers_without_a_name_are_not_the_interviewers(tmp_path):
    path = write(tmp_path, {"t.txt": TALK.replace("Mara: ", "")}) / "t.txt"
    assert rows(as_advised(path)) == [(who.replace("Mara", "unknown"), text) for who, text in SAID]


@pytest.mark.parametrize(
    "content",
    [
        f"Moderator: Welcome.\n{TALK}",
        f"{TALK}Tess: Sorry I am late.\n{TALK}",
        f"{TALK}Ivo: Well.\n\nIt rained all May.\n\nSo we waited.\n{TALK}",
        TALK.replace("Yes, please.", "yes please").replace("Good idea.", "good idea"),
        TALK.replace("Yes, please.", "YES PLEASE").replace("Good idea.", "GOOD IDEA"),
        f"{TALK}Tess: I would rather wait until the frost is over and the soil has dried out\n{TALK}",
    ],
)
def test_ordinary_talk_raises_no_doubt(tmp_path, content):
    assert len(rows(read(tmp_path, "t.txt", content))) == content.count(": ")


@pytest.mark.parametrize(
    ("form", "is_timed"),
    [("May 2 09:00:0{n} <{who}> {text}", True), ("{n}#{who}# {text}", False), ("{who} ~ 0:0{n} ~ {text}", True)],
)
def test_an_unknown_layout_is_worked_out_from_the_lines(tmp_path, form, is_timed):
    content = "".join(form.format(n=n, who=who, text=text) + "\n" for n, (who, text) in enumerate(SAID))
    result = as_advised(write(tmp_path, {"t.txt": content}) / "t.txt")
    assert (rows(result), "start" in result.utterances) == (SAID, is_timed)


@pytest.mark.parametrize("mark", [" ", "    ", ". ", "\t"])
def test_questions_and_answers_stand_beside_names_with_colons(tmp_path, mark):
    said = [("Q", "Did you dig?"), ("A", "Yes, sir. A spade was there."), ("THE COURT", "Go on.")] * 2
    said += [("Q", "How deep?"), ("A", "12 inches."), ("Q", "Sure?"), ("A", "That's right.")]
    lines = "".join(f"{who}{mark if len(who) == 1 else ': '}{text}\n" for who, text in said)
    assert rows(read(tmp_path, "t.txt", "BY MR. LIND:\n" + lines.replace(" A spade", "\nA spade"))) == said


def test_a_name_may_end_in_a_full_stop(tmp_path):
    said = [({"Ivo": "Mr. Lind", "Mara": "Senator Holt"}[who], text) for who, text in SAID]
    assert rows(read(tmp_path, "t.txt", "".join(f"  {who}. {text}\n" for who, text in said))) == said


@pytest.mark.parametrize(("first", "later"), [("Ivo Lind", "IL"), ("IVO LIND, HOST", "LIND")])
def test_a_person_may_be_named_in_full_only_at_first(tmp_path, first, later):
    content = TALK.replace("Ivo", later).replace(later, first, 1)
    assert rows(read(tmp_path, "t.txt", content)) == [(who.replace("Ivo", later), text) for who, text in SAID]


def test_a_listeners_word_in_brackets_is_a_turn_of_its_own(tmp_path):
    result = read(tmp_path, "t.txt", TALK.replace("By the", "By (Mara: mhm) the", 1))
    assert rows(result) == [*SAID[:3], ("Mara", "mhm"), *SAID[3:]]


def test_a_line_that_introduces_a_speaker_is_no_speech(tmp_path):
    assert rows(read(tmp_path, "t.txt", f"{TALK}Presenter: Mara Holt (Mara)\n{TALK}")) == SAID * 2


def test_page_numbers_are_no_speech(tmp_path):
    assert rows(read(tmp_path, "t.txt", "".join(f"{TALK}{page}\n" for page in range(7, 10)))) == SAID * 3


def test_a_title_page_may_use_the_speakers_labels(tmp_path):
    content = f"Oral History: Life on the Allotment\nIvo: Ivo Lind\nMara: Mara Holt\nDate: 2 May\n{TALK}"
    assert rows(read(tmp_path, "t.txt", content)) == SAID


def test_a_role_with_a_word_before_it_is_another_person(tmp_path):
    content = "Mara: Hello.\n" + TALK.replace("Ivo", "Man").replace("Man", "Young Man", 1)
    assert set(read(tmp_path, "t.txt", content).utterances["speaker"]) == {"Young Man", "Man", "Mara"}


def test_a_text_may_have_lost_its_line_breaks(tmp_path):
    assert rows(read(tmp_path, "t.txt", "Taped in May " + TALK.replace("\n", " "))) == SAID


def test_most_people_in_a_crowded_chat_write_only_once(tmp_path):
    names = ["ivo", "mara", "tess", "ivo", "bo", "cy", "dee"]
    content = "".join(f"[2020-10-30 20:25:1{n}] <{name}> good evening\n" for n, name in enumerate(names))
    assert rows(read(tmp_path, "t.txt", content)) == [(name, "good evening") for name in names]


def test_a_text_without_names_can_be_read_line_by_line(tmp_path):
    path = write(tmp_path, {"t.txt": "".join(f"{text}\n" for _, text in SAID)}) / "t.txt"
    assert rows(as_advised(path)) == [("unknown", text) for _, text in SAID]


def test_names_with_an_office_may_stand_above_their_speech(tmp_path):
    said = [("Chair", "Welcome."), ("Ivo Lind", "Beans are up."), ("Mara Holt", "So is rent."), ("Tess", "Oh.")]
    content = "".join(f"{who}{'--Head of Beds' * (who != 'Chair')}\n\n{text}\n\n" for who, text in said)
    assert rows(as_advised(write(tmp_path, {"t.txt": f"Spring Meeting\n\n{content}"}) / "t.txt")) == said


def test_no_speech_goes_on_into_the_next_scene(tmp_path):
    scene = TALK.replace(": ", "\n")
    path = write(tmp_path, {"t.txt": f"ACT I\n{scene}ACT II\nThunder. Rain on the shed.\n{scene}"}) / "t.txt"
    assert rows(infotalk.read(path, **offered(path)[0])) == SAID * 2


def test_a_loss_is_counted_in_characters_where_words_have_no_spaces(tmp_path):
    assert "Left out: 9 before" in notes(read(tmp_path, "t.txt", f"今日は豆を植えます。\n{TALK}"))
    with pytest.raises(InputError, match="180 stand before the first speaker"):
        read(tmp_path, "t.txt", "今日は豆を植えます。" * 20 + f"\n{TALK}")


def test_rows_of_single_words_without_pauses_are_no_utterances(tmp_path):
    said = ["shall we plant the beans by our fence", "or would you rather dig"]
    chunks = [
        {"words": [{"text": word, "start": at + n / 4, "end": at + (n + 1) / 4} for n, word in enumerate(text.split())]}
        for at, text in zip((0, 9), said, strict=True)
    ]
    path = write(tmp_path, {"t.jsonl": json_lines(*chunks)}) / "t.jsonl"
    assert rows(as_advised(path), "dialogue", "text") == [("t", text) for text in said]
    assert len(infotalk.read(path, **offered(path)[-1]).utterances) == 13


def test_spans_of_time_are_no_speakers():
    spans = [f"00:00:0{n},200 --> 00:00:0{n},900" for n in range(len(SAID))]
    with pytest.raises(InputError, match="dates or times in their names"):
        infotalk.read(pd.DataFrame({"speaker": spans, "text": [text for _, text in SAID]}))


def test_a_study_of_scripts_loses_its_directions_in_every_dialogue():
    texts = ["(to Mara) Dig.", "(walks off) No.", "(Walks up to him) Yes.", "(dreamy look) Good."]
    table = pd.DataFrame({"dialogue": [1, 1, 2, 2], "speaker": ["Ivo", "Mara"] * 2, "text": texts})
    assert list(infotalk.read(table).utterances["text"]) == ["Dig.", "No.", "Yes.", "Good."]
