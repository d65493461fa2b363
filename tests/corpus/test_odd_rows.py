"""Invented tables with rows that are no talk, or with text that a comma has cut."""

import pytest
from transcripts import TALK, advice, as_advised, notes, read, rows, talk_lines, write, xlsx

from infotalk.errors import InputError

TIMED, UNTIMED = '{who},{start},{end},"{text}"', '{who},"{text}"'


ABOVE_THE_TALK = {
    "units": ("speaker,start,end,text\nname,s,s,words\n", TIMED),
    "units without text": ("speaker,start,end,text\n-,(s),(s),\n", TIMED),
    "descriptions": ("speaker,text\nWho is talking,What they said\n", UNTIMED),
    "two more headers": ('speaker,text\nWho spoke?,What was said?\n"{""Id"":1}","{""Id"":2}"\n', UNTIMED),
    "a title as full as the header": ("Session,12,Speaker,Ana\n\nspeaker,start,end,text\n", TIMED),
    "a title above unknown names": ("Garden,,,\nCoder:,AB,Date:,2024-01-02\n,,,\nwer,von,bis,gesagt\n", TIMED),
    "two titles": ("Session,12\nSpeaker,Ana and Bo\n\nPerson,Said\n", UNTIMED),
}


@pytest.mark.parametrize("name", ABOVE_THE_TALK)
def test_rows_above_the_talk_stop_the_run_and_the_advice_leaves_them_out(tmp_path, name):
    top, form = ABOVE_THE_TALK[name]
    with pytest.raises(InputError, match="skip_lines"):
        read(tmp_path, "talk.csv", top + talk_lines(form))
    result = as_advised(tmp_path / "talk.csv")
    assert rows(result) == TALK
    assert "in lines that you skipped" in notes(result)


def test_a_workbook_with_a_title_can_be_read_as_advised(tmp_path):
    table = [["Coder", "AB", "Date", "2 Jan"], [], ["Time", "Pupil", "What was said"]]
    table += [[f"00:{1 + 3 * at:02}", *turn] for at, turn in enumerate(TALK)]
    result = as_advised(write(tmp_path, {"talk.xlsx": xlsx(talk=table)}) / "talk.xlsx")
    assert rows(result) == TALK
    assert rows(result, "start")[1] == (4,)


def test_an_odd_first_row_can_be_vouched_for(tmp_path):
    text = "speaker,text\nman at the gate,Good morning\n" + talk_lines(UNTIMED)
    with pytest.raises(InputError) as stop:
        read(tmp_path, "talk.csv", text)
    result = read(tmp_path, "talk.csv", text, **advice(stop.value)[1])
    assert rows(result) == [("man at the gate", "Good morning"), *TALK]


@pytest.mark.parametrize(
    "first", ["Host,Welcome all,NA", "Host,Welcome all,", "Host,Welcome all,n/a", "User,Welcome all,0"]
)
def test_somebody_may_speak_only_in_the_first_row(tmp_path, first):
    result = read(tmp_path, "talk.csv", f"speaker,text,gap\n{first}\n" + talk_lines(UNTIMED + ",{end}"))
    assert rows(result)[1:] == TALK


def test_skipped_rows_may_be_many_and_have_line_breaks_in_them(tmp_path):
    text = "# gain: 3\n" * 40 + "speaker,text\n" + talk_lines(UNTIMED) + '"Note","the tape\nends here"\n'
    assert rows(read(tmp_path, "talk.csv", text, skip_lines=["#*", "Note,*"])) == TALK


def test_a_heading_or_a_footer_is_no_speaker(tmp_path):
    result = read(
        tmp_path, "talk.csv", "Garden study\nspeaker,text\nPart 1,\n" + talk_lines(UNTIMED) + "\nMade by Scribe\n"
    )
    assert rows(result) == TALK
    assert "2 left out, in which nobody speaks" in notes(result)
    assert "2 in headings" in notes(result)


@pytest.mark.parametrize("name", ["talk.md", "talk.txt"])
def test_a_table_in_markdown(tmp_path, name):
    text = "| Speaker | Time | Text |\n|---|---|---|\n" + talk_lines("| {who} | 00:{start:02} | {text} |")
    result = read(tmp_path, name, text)
    assert rows(result) == TALK
    assert rows(result, "start")[1] == (4,)


@pytest.mark.parametrize("header", ["speaker,text,comment\n", "speaker,text,\n", ""])
def test_text_that_runs_on_into_the_next_column_stops_the_run(tmp_path, header):
    with pytest.raises(InputError, match='a comma cuts the text in two, after "Yes"'):
        read(tmp_path, "talk.csv", header + talk_lines("{who},{text}"))
    assert rows(read(tmp_path, "talk.csv", header + talk_lines(UNTIMED))) == TALK


def test_a_space_after_every_comma_cuts_nothing(tmp_path):
    text = "text, speaker, comment\nShall we dig, Ana,\nYes by the shed, Bo, laughs\nGood, Ana,\n"
    assert rows(read(tmp_path, "talk.csv", text), "text") == [("Shall we dig",), ("Yes by the shed",), ("Good",)]


def test_a_date_beside_a_time_of_day(tmp_path):
    newest_first = "".join(reversed(talk_lines("2024-01-0{day},10:{start:02}," + UNTIMED).splitlines(keepends=True)))
    result = read(tmp_path, "talk.csv", "date,time,sender,message\n" + newest_first)
    assert rows(result) == TALK
    assert result.utterances["start"].diff().iloc[1] == 24 * 3600 + 180


def test_a_date_for_each_session_does_not_make_its_times_hours(tmp_path):
    sessions = (talk_lines(f"{n},2024-01-0{n},0{3 - n}:{{start:02}},{UNTIMED}") for n in (1, 2))
    result = read(tmp_path, "talk.csv", "session,date,time,speaker,text\n" + "".join(sessions))
    assert "start" not in result.utterances
    assert "may give the start, and went unused" in notes(result)


def test_times_under_unknown_names_are_not_dropped_in_silence(tmp_path):
    result = read(tmp_path, "talk.csv", "speaker,von,bis,text\n" + talk_lines(TIMED))
    assert '"von" may give the start' in notes(result)
