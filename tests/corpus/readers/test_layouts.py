"""One invented talk, laid out as programs and people lay it out."""

import json

import pytest
from transcripts import docx, json_lines, notes, paragraph, read, rows, write, xlsx

import infotalk
from infotalk.errors import InputError

TALK = [
    ("Ana", "Shall we plant the beans?", 1),
    ("Bo", "Only if it stays dry.", 4),
    ("Ana", "It has, for an hour.", 7),
    ("Bo", "Then fetch the spade.", 10),
]
SAID = [(who, text) for who, text, _ in TALK]
EPOCH = 1_577_836_800  # the first of January 2020


def lines(form, head="", foot=""):
    fields = (
        {"who": who, "text": text, "s": s, "e": s + 2, "t": f"00:00:{s:02}", "u": f"00:00:{s + 2:02}", "n": n}
        for n, (who, text, s) in enumerate(TALK)
    )
    return head + "".join(form.format(**one) + "\n" for one in fields) + foot


def each(make):
    return [make(who, text, start) for who, text, start in TALK]


def words(make):
    return [make(who, word, s + n / 4, s + (n + 1) / 4) for who, text, s in TALK for n, word in enumerate(text.split())]


def word_table(rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return docx("<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>")


UNTIMED = {
    "tabs.txt": lines("{who}\t{text}"),
    "dashes.txt": lines("{who} - {text}"),
    "tight.txt": lines("{who}:{text}"),
    "brackets.txt": lines("[{who}] {text}"),
    "name above.txt": lines("{who}\n{text}\n"),
    "name and colon above.txt": lines("{who}:\n{text}\n"),
    "counted.txt": lines("{who}.{n}: {text}"),
    "bold.md": lines("**{who}:** {text}\n", "# Garden club\n\n"),
    "headings.md": lines("### {who}\n\n{text}\n", "# Garden club\n\n"),
    "fields.txt": lines("{who}: {text}", "Coder: xy\nRecorded on: Monday\n==========\n", "END OF INTERVIEW\n"),
    "meet.txt": lines("{who}: {text}", "Club\n00:00:00\n", "00:05:00\nMeeting ended after 00:05:10\nA disclaimer."),
    "form.txt": lines("{who}: {text}", "Venue: the shed\nDate: 2 May\nCoder ID: 7\n\n"),
    "pipes.txt": lines("{who}|{text}|sd"),
    "no header.csv": lines('{n},{who},"{text}"'),
    "no header.xlsx": xlsx(S=[[f"{who}:", text] for who, text in SAID]),
    "labels in the text.csv": lines('{n},"{who}: {text}"', "n,text\n"),
    "one cell.csv": 'text\n"' + lines("{who}: {text}") + '"',
    "value.tsv": lines("{who}\t{text}", "speaker\tvalue\n"),
    "other language.csv": lines("{who};{text}", "Locuteur;Texte\n"),
    "replies.csv": "id,reply_to,speaker,text\n"
    + "".join(reversed(lines('1{n},1{n}-,{who},"{text}"').splitlines(True)))
    .replace("13-", "12")
    .replace("12-", "11")
    .replace("11-", "10"),
    "keyed.json": json.dumps({"t1": {"content": each(lambda who, text, _: {"agent": who, "message": text})}}),
    "columns.json": json.dumps(
        {"turns": {"speaker": [who for who, _ in SAID], "utterance": [text for _, text in SAID]}}
    ),
    "lists.json": json.dumps([{"about": {"a": "a wet spring"}, "raw": each(lambda who, text, _: [who, text, None])}]),
    "strings.json": json.dumps({"dialog": [f"{who}: {text}" for who, text in SAID]}),
    "parts.jsonl": json_lines(
        {"messages": each(lambda who, text, _: {"role": who, "content": [{"type": "image"}, {"text": text}]})}
    ),
    "tree.json": json.dumps(
        {
            "mapping": {"root": {"message": None, "children": []}}
            | dict(
                each(
                    lambda who, text, s: (f"m{s}", {"message": {"author": {"role": who}, "content": {"parts": [text]}}})
                )
            )
        }
    ),
    "parallel.jsonl": json_lines({"messages": [text for _, text in SAID], "speakers": [who for who, _ in SAID]}),
    "lists of names.json": json.dumps({"TURNS": each(lambda who, text, _: {"NAMES": [who], "UTTERANCES": [text]})}),
    "json as text.txt": json.dumps(each(lambda who, text, _: {"speaker": who, "text": text})),
    "an ending of its own.log": lines("{who}: {text}"),
    "turns on one line.csv": 'text\n"' + " ".join(f"{who}: {text}" for who, text in SAID) + '"',
    "minutes.md": lines("## Item\n\n- [slides](x)\n\n{who}: {text}\n### Result\n* Agreed").replace("\nBo", "\n. Bo"),
    "capitals.txt": lines("{who}: {text}\nREPORT ON THE POND").removesuffix("REPORT ON THE POND\n"),
    "labelled strings.json": json.dumps([[f"{who}: {text}" for who, text in SAID], [{"x": "Ana", "y": "Bo"}]]),
    "gemini.json": json.dumps({"contents": each(lambda who, text, _: {"role": who, "parts": [{"text": text}]})}),
    "sentences.json": json.dumps(each(lambda who, text, _: {"speaker": who, "sentences": [{"text": text}]})),
}
TIMED = {
    "otter.txt": lines("{who}  0:{s:02}\n{text}\n", foot="Transcribed by https://otter.ai\n"),
    "rev.txt": lines("{who} ({t}):\n{text}\n"),
    "name and span.txt": lines("{who} [{t} - {u}]: {text}"),
    "name and seconds.txt": lines("{who} [{s}.0-{e}.0]: {text}"),
    "time after the colon.txt": lines("{who}: [{t}] {text}"),
    "time above.txt": lines("[{t}]\n{who}: {text}\n"),
    "name below.txt": lines("{t} --> {u}\n{who}\n{text}\n"),
    "word.txt": lines("{t} {who}\n{text}", "Audio file\ntalk.m4a\nTranscript\n"),
    "zoom captions.txt": lines("[{who}] {t}\n{text}\n"),
    "zoom chat.txt": lines(
        "{t} From {who} to Everyone:\n\t{text}", foot='00:00:12 From Bo to Everyone:\n\tReacted to "Th..." with 👍'
    ),
    "irc.txt": lines("[{t}] <{who}> {text}\n=== kit has joined #beans"),
    "fisher.txt": lines("{s}.00 {e}.00 {who}: {text}\n"),
    "captions.txt": lines("{n}\n{t},000 --> {u},000\n{who}: {text}\n"),
    "elan export.txt": lines("{who}\t\t{t}.000\t{s}.0\t{u}.000\t{e}.0\t{text}"),
    "milliseconds.csv": lines('{who},{s}000,{e}000,"{text}"', "speaker,start,end,text\n"),
    "table.docx": word_table([("Time", "Name", "Text"), *each(lambda who, text, s: (f"0:{s:02}", who, text))]),
    "bare table.docx": word_table(each(lambda who, text, s: (f"0:{s:02}", who, text))),
    "amazon.json": json.dumps(
        {
            "results": {
                "items": words(
                    lambda who, word, s, e: {
                        "start_time": str(s),
                        "end_time": str(e),
                        "speaker_label": who,
                        "alternatives": [{"content": word}],
                    }
                )
            }
        }
    ),
    "azure.json": json.dumps(
        {
            "recognizedPhrases": each(
                lambda who, text, s: {
                    "speaker": who,
                    "offsetInTicks": s * 1e7,
                    "durationInTicks": 2e7,
                    "nBest": [{"display": text}],
                }
            )
        }
    ),
    "google.json": json.dumps(
        {
            "results": [
                {"alternatives": [{"transcript": "all of it", "words": words(lambda who, word, s, e: {"word": word})}]},
                {
                    "alternatives": [
                        {
                            "words": words(
                                lambda who, word, s, e: {
                                    "word": word,
                                    "startTime": f"{s}s",
                                    "endTime": f"{e}s",
                                    "speakerTag": who,
                                }
                            )
                        }
                    ]
                },
            ]
        }
    ),
    "rev.json": json.dumps(
        {
            "monologues": each(
                lambda who, text, s: {
                    "speaker": who,
                    "elements": [{"value": text[:-1], "ts": s, "end_ts": s + 2}, {"value": text[-1]}, {"value": " "}],
                }
            )
        }
    ),
    "whisperx.json": json.dumps(
        {
            "segments": [
                {
                    "speaker": "Bo",
                    "text": "all of it",
                    "words": words(lambda who, word, s, e: {"word": word, "start": s, "end": e, "speaker": who}),
                }
            ]
        }
    ),
    "segments.json": json.dumps(
        {"segments": each(lambda who, text, s: {"who": who, "text": text, "start": s * 1000, "end": s * 1000 + 2000})}
    ),
    "speechmatics.json": json.dumps(
        {
            "results": words(
                lambda who, word, s, e: {
                    "start_time": s,
                    "end_time": e,
                    "alternatives": [{"content": word, "speaker": who}],
                }
            )
        }
    ),
    "elevenlabs.json": json.dumps(
        {
            "language_probability": 0.9,
            "words": [
                {"text": "(footsteps)", "start": 0.5, "end": 1, "type": "audio_event", "speaker_id": "Ana"},
                {"text": " ", "start": 1, "end": 1, "type": "spacing", "speaker_id": "Ana"},
                *words(lambda who, word, s, e: {"text": word, "start": s, "end": e, "speaker_id": who}),
            ],
        }
    ),
    "speaker above the list.json": json.dumps(
        {
            "sections": each(
                lambda who, text, s: {"turns": [{"speaker": {"name": who}, "blocks": [{"text": text, "start": s}]}]}
            )
        }
    ),
    "nvivo.csv": lines('{t} - {u},{who},"{text}"', "Timespan,Speaker,Content\n"),
    "any name for a clock.csv": lines('{who},0:{s:02},"{text}"', "speaker,minute,text\n"),
    "time of day.csv": lines('{who},12:00:{s:02} AM,"{text}"', "speaker,time,text\n"),
    "two times.txt": lines("{t}\t{u}\t{who}:\t{text}"),
    "deep.json": json.dumps(
        {"a": {"b": {"turns": each(lambda who, text, s: {"speaker": {"name": who}, "text": text, "start": s})}}}
    ),
}
DATED = {
    "android.txt": lines("01.01.20, {t} - {who}: {text}", "01.01.20, 00:00 - Bo added Ana\n"),
    "iphone.txt": lines(
        "[1/1/20, 12:00:{s:02}\u202fAM] {who}: {text}", foot="\u200e[1/1/20, 12:01:00\u202fAM] Bo: \u200eimage omitted"
    ),
    "french.txt": lines("01/01/2020 à {t} - {who}: {text}"),
    "finnish.txt": lines("1.1.2020 klo 0.00.{s:02} - {who}: {text}"),
    "german.txt": lines("01.01.20, 12:00:{s:02} nachts - {who}: {text}"),
    "chinese.txt": lines("2020/1/1 上午12:00:{s:02} - {who}: {text}"),
    "time first.txt": lines("[12:00:{s:02} AM, 1/1/2020] {who}: {text}"),
    "subject.txt": lines("1/1/20, {t} - {who}: {text}") + '1/1/20, 00:01 - Bo changed the subject to "To do: beans"',
    "slack.json": json.dumps(
        each(
            lambda who, text, s: {
                "type": "message",
                "user": who,
                "ts": f"{EPOCH + s}.000000",
                "text": text.replace("spade", "<https://example.org|spade>").replace(",", "&#44;"),
            }
        )
    ),
    "line.txt": lines("{t}\t{who}\t{text}", "Wed, 1/1/2020\n", "00:01\tBo\t[Sticker]\n"),
    "line in japan.txt": lines("{t}\t{who}\t{text}", "[LINE] Boとのトーク履歴\n\n2020/01/01(水)\n"),
    "kakaotalk.txt": lines("2020년 1월 1일 오전 12:00:{s:02}, {who} : {text}", "2020년 1월 1일 오전 12:00\n"),
    "kakaotalk on a computer.txt": lines(
        "[{who}] [오전 12:00:{s:02}] {text}", "------- 2020년 1월 1일 수요일 -------\n"
    ),
    "month by name.txt": lines("[Jan 1, 2020 {t}] {who}: {text}"),
    "notices.txt": lines(
        "[01.01.20, {t}] {who}: {text} \u200e<Diese Nachricht wurde bearbeitet.>",
        "[01.01.20, 00:00:00] Beet: \u200eBo hat die Gruppe erstellt.\n",
        "\u200e[01.01.20, 00:01:00] Bo: \u200eBild weggelassen",
    ),
    "otree.csv": lines(
        's1,1,{who},1-garden-1,Player,"{text}",15778368{s:02}',
        "session_code,id_in_session,participant_code,channel,nickname,body,timestamp\n",
    ),
    "discord.txt": lines("[01/01/2020 {t}] {who}\n{text}\n"),
    "dates.csv": lines('1/1/2020 {t},{who},"{text}"', "Date,From,Body\n"),
    "newest first.json": json.dumps(
        {
            "messages": each(
                lambda who, text, s: {"sender_name": who, "timestamp_ms": (EPOCH + s) * 1000, "content": text}
            )[::-1]
        }
    ),
    "telegram.json": json.dumps(
        {
            "name": "Club",
            "messages": [
                {"type": "service", "actor": "Bo", "text": ""},
                {"file": "beans.png", "text": None},
                *each(
                    lambda who, text, s: {
                        "id": s,
                        "date": f"2020-01-01T00:00:{s:02}",
                        "from": who,
                        "text": [text[:3], {"type": "bold", "text": text[3:]}],
                        "text_entities": [{"text": text}],
                    }
                ),
            ],
        }
    ),
}


@pytest.mark.parametrize("name", [*UNTIMED, *TIMED, *DATED])
def test_every_layout_gives_the_same_talk(tmp_path, name):
    result = read(tmp_path, name, (UNTIMED | TIMED | DATED)[name])
    assert rows(result) == SAID
    starts = [] if name in UNTIMED else [start + EPOCH * (name in DATED) for *_, start in TALK]
    assert list(result.utterances.get("start", [])) == starts
    assert result.utterances["dialogue"].nunique() == 1


def dated(*dates, form="{}, 09:00 - {}: go on\n"):
    return "".join(form.format(date, "AB"[n % 2]) for n, date in enumerate(dates))


@pytest.mark.parametrize(
    ("dates", "days"),
    [
        (["1/2/20", "1/2/20"], 0),
        (["1/2/20", "1/13/20"], 11),
        (["1.2.20", "1.3.20"], 29),
        (["20/03/04", "20/03/05", "20/03/09"], 5),
        (["Sun, 3/4/2018", "Tue, 3/6/2018"], 2),
        (["1/2/20", "2/1/20", "3/1/20"], 59),
    ],
)
def test_day_and_month_are_told_apart_where_the_file_shows_how(tmp_path, dates, days):
    starts = read(tmp_path, "t.txt", dated(*dates)).utterances["start"]
    assert starts.iloc[-1] - starts.iloc[0] == days * 86400


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", dated("1/2/20", "1/3/20")),
        ("t.csv", "start,speaker,text\n" + dated("1/2/20", "1/3/20", form="{} 09:00,{},go on\n")),
        ("t.csv", "date,speaker,text\n" + dated("1/3/20", "1/2/20", form="{} 09:00,{},go on\n")),
    ],
)
def test_dates_with_two_readings_get_a_message(tmp_path, name, content):
    with pytest.raises(InputError, match=r"day or the month first.*columns={'start': '', 'end': ''}"):
        read(tmp_path, name, content)
    table = read(tmp_path, name, content, columns="start=,end=").utterances
    assert list(table["speaker"]) == ["A", "B"]
    assert "start" not in table


def test_a_date_in_an_unknown_form_is_no_part_of_a_name(tmp_path):
    with pytest.raises(InputError, match="dates or times in their names"):
        read(tmp_path, "t.txt", lines("1.1.2020 kell 9.0{n} - Ana: {text}"))


def test_speechmatics_punctuation_joins_its_word_and_its_unknown_speaker_is_ours(tmp_path):
    said = [("Hola", "UU"), (".", "UU"), ("¿", "S1"), ("Qué", "S1"), ("?", "S1")]
    results = [
        {"start_time": n / 4, "end_time": (n + 1) / 4, "alternatives": [{"content": word, "speaker": who}]}
        for n, (word, who) in enumerate(said)
    ]
    assert rows(read(tmp_path, "t.json", json.dumps({"results": results}))) == [("unknown", "Hola."), ("S1", "¿Qué?")]


@pytest.mark.parametrize("form", ["[00:0{n}] Ana: go on", "Ana: [00:0{n}] go on", "Ana (00:0{n}): go on"])
def test_a_speaker_whose_turns_have_no_times_keeps_them(tmp_path, form):
    content = "".join(form.format(n=n) + "\n" + "Bo: yes\n" * (n % 2) for n in range(4))
    assert list(read(tmp_path, "t.txt", content).utterances["speaker"]) == ["Ana", "Ana", "Bo"] * 2


def test_logs_notes_and_sheets_in_a_folder_are_no_talk(tmp_path):
    files = {
        "talk.txt": lines("{who}: {text}"),
        "log.txt": lines("2020-01-01 {t} INFO: {text}"),
        "pitch.txt": lines("{s}.0 {e}.0 120.5"),
        "notes.md": "# Plan\n\nAim: beans\n\nOwner: Ana\n",
        "outcomes.csv": "dialogue,score\nfirst talk,1\nsecond talk,2\n",
        "settings.json": json.dumps({"steps": [{"text": "dig the bed"}]}),
    }
    assert rows(infotalk.read(write(tmp_path, files))) == SAID


def test_a_chat_logs_times_are_hours_and_minutes(tmp_path):
    content = "".join(f"[12:{18 + n // 4}] <{who}> {text}\n" for n, (who, text) in enumerate(SAID * 2))
    assert read(tmp_path, "t.txt", content).utterances["start"].iloc[-1] == (12 * 60 + 19) * 60


def test_dotted_paths_choose_the_list_and_its_columns(tmp_path):
    turns = each(lambda who, text, _: {"by": {"label": who}, "said": {"plain": text, "loud": text.upper()}})
    content = json.dumps({"drafts": [{"speaker": "X", "text": "not this"}], "final": {"items": turns}})
    assert rows(read(tmp_path, "t.json", content, columns="text=final.items.said.plain,speaker=by.label")) == SAID


def test_dialogues_in_json_are_named_by_their_ids_and_keep_their_values(tmp_path):
    turns = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "content": "Hello"},
    ]
    result = read(tmp_path, "t.json", json.dumps({name: {"score": len(name), "log": turns} for name in ("a", "bb")}))
    assert rows(result, "dialogue", "speaker", "score") == [
        ("a", "user", 1),
        ("a", "assistant", 1),
        ("bb", "user", 2),
        ("bb", "assistant", 2),
    ]
    assert '"system" are left out' in notes(result)


def test_a_column_named_time_is_no_start_unless_it_runs_on(tmp_path):
    result = read(tmp_path, "t.csv", "speaker,text,time\nA,go,3.5\nB,ok,0.4\nA,now,2.0\nB,yes,0.3\n")
    late = read(tmp_path, "t.csv", "speaker,text,time\n" + "".join(f"A,{n},{(14 + n) % 24}:00:00\n" for n in range(12)))
    assert list(late.utterances["text"]) == list(map(str, range(12)))
    assert rows(result, "text", "time") == [("go", 3.5), ("ok", 0.4), ("now", 2.0), ("yes", 0.3)]
