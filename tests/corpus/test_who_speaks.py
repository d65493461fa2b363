"""Invented exports in which a speaker's name or time stands where it could be missed."""

import json

import pytest
from transcripts import TALK, as_advised, notes, read, rows, talk_lines, vtt, write

from infotalk.errors import InputError

TURNS = [(who, text, 1 + 3 * at) for at, (who, text) in enumerate(TALK)]
TEXTS = {
    "Zoom's chat with dates": (talk_lines("2024-01-02 10:00:{start:02} From {who} to Everyone:\n\t{text}\n"), 3),
    "Slack, copied": (talk_lines("{who}\n  10:{start:02} AM\n{text}\n"), 180),
    "Discord, copied": (talk_lines("{who} — Today at 10:{start:02} AM\n{text}"), 180),
    "Discord, exported": (talk_lines("[1/13/2024 10:{start:02} AM] {who}\n{text}\n") + "Exported 6 message(s)\n", 180),
    "Meet's chat": (talk_lines("00:00:{start:02}.000,00:00:{end:02}.000\n{who}: {text}\n"), 3),
}


@pytest.mark.parametrize("name", TEXTS)
def test_chat_logs(tmp_path, name):
    text, gap = TEXTS[name]
    result = as_advised(write(tmp_path, {"chat.txt": text}) / "chat.txt")
    assert rows(result) == TALK
    assert set(result.utterances["start"].diff().dropna()) == {gap}


def test_a_line_of_a_message_may_begin_with_a_time(tmp_path):
    text = talk_lines("10:00:{start:02} From {who} to Everyone:\n\t{text}") + "\t10:30 is fine\n"
    assert rows(read(tmp_path, "chat.txt", text)) == [*TALK[:-1], ("Bo", "It goes behind the shed. 10:30 is fine")]


def test_numbered_questions_and_answers(tmp_path):
    text = "".join(f"Q{n}: Where is bed {n}?\nA{n}: By the gate.\n" for n in range(1, 9))
    result = as_advised(write(tmp_path, {"talk.txt": text}) / "talk.txt")
    assert rows(result)[2:4] == [("Q", "Where is bed 2?"), ("A", "By the gate.")]


def test_a_stated_time_includes_its_half_of_the_day(tmp_path):
    text = talk_lines("1:{start:02} PM {who} > {text}")
    result = read(tmp_path, "chat.txt", text, line_pattern="{start} {speaker} > {text}")
    assert rows(result, "speaker", "start")[0] == ("Ana", 13 * 3600 + 60)


def test_a_semicolon_in_place_of_a_colon(tmp_path):
    assert rows(read(tmp_path, "talk.txt", talk_lines("{who}: {text}").replace("Bo: Good", "Bo; Good"))) == TALK


def test_chevrons_change_the_speaker_wherever_they_stand(tmp_path):
    cues = [
        ">> ANA: We plant",
        "the beans.",
        ">> BO: Yes. &gt;&gt; ANA: Good.",
        ">> BO: Now?",
        ">> Hello.",
        ">>> News.",
    ]
    assert rows(read(tmp_path, "talk.vtt", vtt(*cues))) == [
        *[("ANA", "We plant"), ("ANA", "the beans."), ("BO", "Yes."), ("ANA", "Good."), ("BO", "Now?")],
        *[("unknown", "Hello."), ("unknown", "News.")],
    ]
    text = talk_lines(">> {who}: {text}") + ">> May I ask?\n>> Ana: Go on.\n"
    assert rows(read(tmp_path, "talk.txt", text)) == [*TALK, ("unknown", "May I ask?"), ("Ana", "Go on.")]


def pieces(text):
    return [piece for word in text.split() for piece in (f" {word[:3]}", word[3:]) if piece]


JSON = {
    "a sender inside an object": [{"from": {"user": {"displayName": who}}, "body": {"content": t}} for who, t in TALK],
    "words under a participant": [
        {"participant": {"name": who}, "words": [{"text": word} for word in text.split()]} for who, text in TALK
    ],
    "speakers beside chunks": {
        "speakers": [{"speaker": who, "timestamp": [at, at + 2], "text": text} for who, text, at in TURNS],
        "chunks": [{"timestamp": [at, at + 2], "text": text} for _, text, at in TURNS],
    },
    "pieces of words": {
        "tokens": [
            {"text": piece, "speaker": who, "start_ms": 1000 * at + 100 * n, "end_ms": 1000 * at + 100 * n + 100}
            for who, text, at in TURNS
            for n, piece in enumerate(pieces(text))
        ]
    },
}


@pytest.mark.parametrize("name", JSON)
def test_json(tmp_path, name):
    result = as_advised(write(tmp_path, {"talk.json": json.dumps(JSON[name])}) / "talk.json")
    assert rows(result) == TALK
    assert result.utterances["dialogue"].nunique() == 1


def test_a_recogniser_s_speakers_are_not_lost_in_silence(tmp_path):
    data = {
        "results": [{"alternatives": [{"transcript": text}]} for _, text in TALK],
        "speaker_labels": [{"speaker": 0}],
    }
    with pytest.raises(InputError, match="it names speakers, but not where"):
        read(tmp_path, "talk.json", json.dumps(data))
    assert rows(as_advised(tmp_path / "talk.json")) == [("unknown", text) for _, text in TALK]


def test_tei_with_an_interjection_clock_times_and_a_paragraph_of_nobody_s(tmp_path):
    body = '<u who="#a" start="00:01:02">So <u who="#b">mhm</u> we dig</u><p>The tape ends.</p>'
    result = read(tmp_path, "talk.xml", f"<TEI><text><body>{body}</body></text></TEI>")
    assert rows(result, "speaker", "text", "start") == [("a", "So we dig", 62), ("b", "mhm", None)]
    assert "3 that are given to no speaker" in notes(result)
