"""Each file is accounted for, the user can state any layout, and a study's files are read in one way."""

import json
import os
import random
import sys

import pandas as pd
import pytest
from transcripts import as_advised, json_lines, notes, read, rows, textgrid, vtt, write

import infotalk
from infotalk.corpus.file_names import on_disk
from infotalk.errors import InputError, OptionError

SAID = [("Ana", "shall we plant"), ("Bo", "yes please"), ("Ana", "by the fence"), ("Bo", "good idea")]
LINES = "".join(f"{who}: {text}\n" for who, text in SAID)


def test_the_account_counts_what_was_left_out_and_puts_no_words_in_the_record(tmp_path):
    result = read(tmp_path, "t.txt", f"Allotment society\n\n{LINES}Page 1 of 9\n", skip_lines="Page * of *")
    assert rows(result) == SAID
    assert "62% of its words became speech. Left out: 4 in lines that you skipped; 2 before" in notes(result)
    assert result.run["details"]["corpus"]["words_left_out"] == {"skipped": 4, "heading": 2}
    assert "Reading left out 6 further words" in str(result.findings())
    assert "Allotment" not in json.dumps(result.run)


def test_a_file_that_is_used_whole_has_no_account_among_the_notes(tmp_path):
    result = read(tmp_path, "t.txt", LINES)
    assert result.notes.empty
    assert result.run["details"]["corpus"]["words_left_out"] == {}


def test_a_large_loss_stops_the_run_until_the_layout_is_stated(tmp_path):
    path = write(tmp_path, {"t.txt": "Cy said that the beans were late this year\n" * 20 + LINES}) / "t.txt"
    with pytest.raises(InputError, match="only 5% of its words would be speech"):
        infotalk.read(path)
    assert rows(as_advised(path)) == SAID


@pytest.mark.parametrize(("heading", "n_dialogues"), [("--- Conversation {} ---", 3), ("Page {} of 3", 1)])
def test_lines_that_count_dialogues_or_pages_are_no_speech(tmp_path, heading, n_dialogues):
    path = write(tmp_path, {"t.txt": "".join(f"{heading.format(n)}\n{LINES}" for n in range(3))}) / "t.txt"
    with pytest.raises(InputError, match="would be read as speech"):
        infotalk.read(path)
    assert rows(result := as_advised(path)) == SAID * 3
    assert result.utterances["dialogue"].nunique() == n_dialogues


def test_a_list_named_dialogue_is_the_text_beside_its_speakers(tmp_path):
    talks = [{"dialogue": [f"{text} {n}" for _, text in SAID], "speakers": ["Ana", "Bo"] * 2} for n in range(2)]
    for options in ({}, {"columns": "text=dialogue"}):
        result = read(tmp_path, "t.jsonl", json_lines(*talks), **options)
        assert rows(result, "dialogue", "speaker", "text")[-1] == ("2", "Bo", "good idea 1")


@pytest.mark.parametrize(
    ("header", "row", "names"),
    [
        ("group_id,speaker,text", lambda n: f"{n % 2},p{n % 4},go {n}", ["0", "1"]),
        (
            "session,group,speaker,text",
            lambda n: f"s{n // 12},{n % 2},p{n % 4},go {n}",
            ["s0/0", "s0/1", "s1/0", "s1/1"],
        ),
    ],
)
def test_groups_that_talk_at_the_same_time_are_kept_apart(tmp_path, header, row, names):
    path = write(tmp_path, {"t.csv": "\n".join([header, *map(row, range(24))])}) / "t.csv"
    with pytest.raises(InputError, match="seems to hold several"):
        infotalk.read(path)
    assert list(as_advised(path).dialogues["dialogue"]) == names


def test_advice_does_not_join_the_episodes_of_two_seasons():
    table = pd.DataFrame(
        [(n // 2000, n // 1000 % 2, n % 1000, "AB"[n % 2], f"go {n}") for n in range(4000)],
        columns=["season", "episode", "line_number", "speaker", "text"],
    )
    assert list(as_advised(table).dialogues["dialogue"]) == ["0/0", "0/1", "1/0", "1/1"]


def test_two_lists_of_turns_stop_the_run(tmp_path):
    turns = [{"speaker": who, "text": text} for who, text in SAID]
    path = write(tmp_path, {"t.json": json.dumps({"title": "beans", "first": turns, "second": turns[::-1]})}) / "t.json"
    with pytest.raises(InputError, match='"first", "second" could each be the turns'):
        infotalk.read(path)
    assert rows(infotalk.read(path, columns="text=second.text")) == SAID[::-1]


def test_a_message_that_opens_with_a_name_hides_no_turn(tmp_path):
    content = "".join(f"[12:{n:02}] <{'ab'[n % 2]}> {'ba'[n % 2]}: try {n}\n" for n in range(12))
    assert rows(read(tmp_path, "t.txt", content))[0] == ("a", "b: try 0")


def test_times_that_go_unused_are_named():
    table = pd.DataFrame(SAID, columns=["speaker", "text"]).assign(clock=["9:15", "9:02", "9:40", "9:11"])
    assert '"clock" may give the start' in notes(infotalk.read(table))


def test_a_clock_keeps_its_times_over_a_step_back_and_over_midnight(tmp_path):
    def starts(*times):
        content = "speaker,text,time\n" + "".join(f"{'AB'[n % 2]},go {n},{time}\n" for n, time in enumerate(times))
        return list(read(tmp_path, "t.csv", content).utterances["start"])

    assert starts("0:00:04", "0:00:09", "0:00:08", "0:00:15", "0:00:20") == [4, 9, 8, 15, 20]
    assert starts("23:59:50", "23:59:55", "23:59:58", "00:00:03", "00:00:07")[2:] == [86398, 86403, 86407]


@pytest.mark.parametrize("columns", [["utterance_id", "code"], ["coder", "code"], ["id", "rater_id", "code"]])
@pytest.mark.parametrize("in_blocks", [False, True])
def test_rows_that_are_repeated_for_each_coder_count_once(columns, in_blocks):
    talk = [*SAID, ("Bo", "good idea")]
    coded = [
        {"speaker": who, "text": text, "utterance_id": n, "id": n, "coder": coder, "rater_id": coder}
        | {"code": "ask" if n or coder == "x" else "tell"}
        for n, (who, text) in enumerate(talk)
        for coder in "xy"
    ]
    table = pd.DataFrame(sorted(coded, key=lambda row: row["coder"]) if in_blocks else coded)
    result = infotalk.read(table[["speaker", "text", *columns]])
    assert rows(result) == talk
    assert rows(result, "code") == [(None,), *[("ask",)] * 4]
    assert "50% of its words" in notes(result)


def test_a_word_said_twice_in_one_turn_is_no_repeated_row():
    table = pd.DataFrame({"turn": [1, 1, 1, 2], "speaker": list("AAAB"), "text": ["yes", "yes", "go on", "good"]})
    assert len(infotalk.read(table).utterances) == 4


def test_patterns_give_times_headings_and_columns_of_their_own(tmp_path):
    content = "== north ==\n7|ask|Ana>shall we plant\nthe beans\n9|tell|Bo>yes\n== south ==\n2|ask|Cy>and peas\n"
    result = read(tmp_path, "t.dat", content, line_pattern=["== {dialogue} ==", "{start}|{act}|{speaker}>{text}"])
    assert rows(result, "dialogue", "start", "act", "speaker", "text") == [
        ("north", 7, "ask", "Ana", "shall we plant the beans"),
        ("north", 9, "tell", "Bo", "yes"),
        ("south", 2, "ask", "Cy", "and peas"),
    ]


def test_a_day_above_the_lines_dates_their_times(tmp_path):
    content = "day 2020-01-01\n23:00 Ana/good night\nday 2020-01-02\n07:30 Bo/good morning\n"
    starts = read(tmp_path, "t.txt", content, line_pattern=["day {day}", "{start} {speaker}/{text}"]).utterances[
        "start"
    ]
    assert starts.diff().iloc[1] == 8.5 * 3600


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "".join(f"{who}~{text}\n" for who, text in SAID)),
        ("t.csv", "text\n" + "".join(f"{who}~{text}\n" for who, text in SAID)),
        ("t.vtt", vtt(*(f"{who}~{text}" for who, text in SAID))),
    ],
)
def test_one_pattern_serves_lines_cells_and_captions(tmp_path, name, content):
    assert rows(read(tmp_path, name, content, line_pattern="{speaker}~{text}")) == SAID


@pytest.mark.parametrize("name", ["t.txt", "t.jsonl"])
def test_a_separator_cuts_a_line_or_a_cell_into_a_dialogue(tmp_path, name):
    talks = [" ## ".join(f"{who}: {text}" for who, text in SAID), "hello there ## good day"]
    content = "\n".join(talks) if name == "t.txt" else json_lines(*({"text": talk} for talk in talks))
    result = read(tmp_path, name, content, turn_separator="##")
    assert rows(result) == [*SAID, ("A", "hello there"), ("B", "good day")]
    assert list(result.utterances["dialogue"]) == list("111122")


def test_columns_that_are_speakers_are_read_in_the_order_given():
    table = pd.DataFrame(
        {"bot_text": ["yes please", None], "user_text": ["shall we plant", "by the fence"], "n": [1, 2]}
    )
    result = infotalk.read(table, columns={"text": ["user_text", "bot_text"]})
    assert rows(result, "speaker", "text", "n") == [
        ("user", "shall we plant", 1),
        ("bot", "yes please", 1),
        ("user", "by the fence", 2),
    ]


@pytest.mark.parametrize("pattern", ["no fields", "{text} {text}", "{position} {text}"])
def test_a_pattern_needs_distinct_fields(tmp_path, pattern):
    with pytest.raises(OptionError, match="distinct fields"):
        read(tmp_path, "t.txt", LINES, line_pattern=pattern)


def test_like_tables_get_the_same_columns(tmp_path):
    header = "name,body,time\n"
    files = {
        "long.csv": header + "".join(f"{who},{text} {n},0:00:{3 * n:02}\n" for n, (who, text) in enumerate(SAID * 2)),
        "short.csv": header + "Cy,hi,0:00:01\n",
    }
    assert rows(infotalk.read(write(tmp_path, files)), "speaker", "text", "start")[-1] == ("Cy", "hi", 1)


def test_like_logs_get_the_same_clock_and_the_same_order_of_dates(tmp_path):
    files = {
        "clock/long.txt": "".join(f"[12:{18 + n // 4}] {who}: {text}\n" for n, (who, text) in enumerate(SAID * 2)),
        "clock/short.txt": "[12:30] Cy: hello\n[12:31] Di: good day\n",
        "dates/a.txt": "1/2/20, 09:00 - Ana: go on\n1/3/20, 09:00 - Bo: all right\n",
        "dates/b.txt": "1/12/20, 09:00 - Cy: hello\n1/13/20, 09:00 - Di: good day\n",
    }
    write(tmp_path, files)
    assert infotalk.read(tmp_path / "clock").utterances["start"].diff().iloc[-1] == 60
    assert infotalk.read(tmp_path / "dates").utterances["start"].diff().iloc[1] == 24 * 3600


def test_all_speakers_are_read_from_one_kind_of_tier(tmp_path):
    def tiers(who, at):
        texts = [text for name, text in SAID if name == who]
        said = [(at + 4 * n, at + 4 * n + 1, text) for n, text in enumerate(texts)]
        return [(f"{who}-turns", [(start, end, who) for start, end, _ in said]), (f"{who}-utts", said)]

    content = textgrid(*tiers("Ana", 0), *tiers("Bo", 2)[::-1], ("Part", [(0, 9, "planting")]))
    assert rows(read(tmp_path, "t.TextGrid", content)) == SAID


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take only Unicode names")
def test_file_names_in_latin_1_keep_their_letters(tmp_path, cli):
    files = {os.fsdecode(name.encode("latin-1")): LINES for name in ("été/café.txt", "été/cafè.txt", "été/mémo.pdf")}
    assert cli("read", write(tmp_path / "talks", files), "-o", tmp_path / "out")[0] == 0
    result = infotalk.load(tmp_path / "out")
    assert set(result.utterances["dialogue"]) == {"café", "cafè"}
    assert "mémo.pdf" in notes(result)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take only Unicode names")
def test_a_recording_named_in_latin_1_is_heard_and_found_again(tmp_path, shared):
    pytest.importorskip("soundfile")
    mono = {f"été/thé.{kind}": (shared / f"data/audio/mono/sample.{kind}").read_bytes() for kind in ("wav", "rttm")}
    files = {os.fsdecode(name.encode("latin-1")): data for name, data in (mono | {"été/cassé.wav": b"RIFF"}).items()}
    result = infotalk.read(write(tmp_path / "talks", files), skip_bad=True, output=tmp_path / "out", quiet=True)
    assert set(result.utterances["dialogue"]) == {"thé"}
    assert "cassé.wav" in notes(result)
    assert on_disk(result.utterances["audio_file"][0]).read_bytes() == mono["été/thé.wav"]


NAMES = [("Ana", "Bo"), ("P1", "P2"), ("Dr. Lind", "Mara Holt"), ("하늘", "바다"), ("doctor", "patient"), ("1", "2")]
VOCABULARY = ["yes", "no", "the", "beans", "stop", "text", "speaker", "10:30", "3", "été", "it's", "note:", "NA", "I"]
FORMS = {
    "t.txt": ("", "{who}: {text}"),
    "timed.txt": ("", "[00:{minute:02}:07] {who}: {text}"),
    "chat.txt": ("", "13/01/2024, 09:{minute:02} - {who}: {text}"),
    "line.txt": ("Sun, 3/4/2018\n", "09:{minute:02}\t{who}\t{text}"),
    "t.csv": ("speaker,text\n", "{who},{text}"),
    "vague.csv": ("round,playerId,sent_at,message\n", "1,{who},2024-01-13 09:{minute:02}:00,{text}"),
    "t.jsonl": ("", '{{"from": "{who}", "content": "{text}"}}'),
    "t.srt": ("", "{minute}\n00:00:{minute:02},000 --> 00:00:{minute:02},900\n{who}: {text}\n"),
}


@pytest.mark.parametrize("name", FORMS)
def test_other_contents_in_the_same_layout_are_read_in_the_same_way(tmp_path, name):
    header, form = FORMS[name]
    for seed in range(12):
        rng = random.Random(seed)
        names, longest = rng.choice(NAMES), rng.choice([1, 3, 9])
        order = [*names, *names, *rng.choices(names, k=rng.randrange(40))]
        talk = [(who, " ".join(rng.choices(VOCABULARY, k=rng.randint(1, longest)))) for who in order]
        lines = (form.format(who=who, text=text, minute=n) + "\n" for n, (who, text) in enumerate(talk))
        result = read(tmp_path, name, header + "".join(lines))
        assert rows(result) == talk, seed
        assert ("start" in result.utterances) == ("minute" in form)
