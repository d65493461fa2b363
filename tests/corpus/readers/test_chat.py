"""CHAT."""

import pytest
from transcripts import chat, notes, read, rows

from infotalk.errors import InputError

LINES = {
    "<I want> [/] I want it .": "I want I want it.",
    "&-um (be)cause &+fr free ?": "um because fr free?",
    "&=laughs xxx yes , www (.) 0is ok [= fine] [*] (1.5) !": "yes, ok!",
    "+< ice+cream in New_York +...": "ice cream in New York...",
    'gonna [: going to] say +"/.': "gonna say.",
    "no [x 3] doggie@c b@l +//?": "no no no doggie b?",
    "⌈°we::ll°⌉ ((door slams)) ↑n̲o̲ ∙hhh": "well no",
    "⌈2 yester>day< ⌉2 ΫsleepyΫ funἩny Ἡρα .": "yesterday sleepy funny Ἡρα.",
    "xxx .": "",
    "0 [=! nods] .": "",
}


def test_spoken_words_stay_and_codes_go(tmp_path):
    result = read(tmp_path, "t.cha", chat(*(f"*A:\t{line}" for line in LINES)))
    assert dict(rows(result, "raw_text", "text")) == LINES


def test_each_word_has_its_language(tmp_path):
    lines = [
        "*A:\tthe casa@s:spa mesa@s Miami@s:eng&spa faxear@s:eng+spa <muy bien> [@s:spa] .",
        "*B:\t[- spa] el house@s .",
    ]
    result = read(tmp_path, "t.cha", chat(*lines))
    assert list(result.words["language"]) == ["eng", "spa", "spa", "eng&spa", "eng+spa", "spa", "spa", "spa", "eng"]
    assert list(result.utterances["language"]) == ["eng", "spa"]
    assert result.run["details"]["corpus"]["language"] is None
    assert read(tmp_path, "t.cha", chat("*A:\toui .", languages="fra")).run["details"]["corpus"]["language"] == "fra"


def test_parts_of_speech_come_from_mor_where_it_fits(tmp_path):
    lines = [
        "*A:\t&-um I [/] I wanna [: want to] go , it's Red_Rock .",
        "%mor:\tpro:sub|I v|want inf|to v|go cm|cm\n\tpro:per|it~cop|be&3S n:prop|Red_Rock .",
        "*B:\tnot now .",
        "%mor:\tadv|now .",
        "*A:\tnot running .",
        "%mor:\tpart|not verb|run-Part-Pres .",
    ]
    result = read(tmp_path, "t.cha", chat(*lines))
    tags = ["INTJ", "PRON", "PRON", "VERB", "VERB", "PRON", "PROPN", "PROPN", None, None, "PART", "VERB"]
    assert [tag for (tag,) in rows(result, "pos", table="words")] == tags
    assert "left empty for 1 of 3" in notes(result)


def test_times_span_the_bullets_of_speech_and_the_order_is_the_files(tmp_path):
    lines = ["*A:\tgo •1000_1500• left . •1600_2250•\n\t(0.5) •2250_2750•", "*B:\t+< ok . •900_1200•", "*A:\tthen ."]
    result = read(tmp_path, "t.cha", chat(*lines))
    assert rows(result, "text", "start", "end") == [("go left.", 1, 2.25), ("ok.", 0.9, 1.2), ("then.", None, None)]


def test_word_times_come_from_wor(tmp_path):
    lines = ["*A:\t&-um go left now . •0_900•", "%wor:\tgo •100_300• left now •600_900• ."]
    result = read(tmp_path, "t.cha", chat(*lines))
    assert rows(result, "start", "end", table="words") == [(None, None), (0.1, 0.3), (None, None), (0.6, 0.9)]


def test_gems_are_topics_and_roles_count_if_they_differ(tmp_path):
    lines = ["*A:\thi .", "@Bg:\tmap", "*B:\tleft .", "@Eg:\tmap", "*A:\tso .", "@G:\tfarewell", "*B:\tbye ."]
    result = read(tmp_path, "t.cex", chat("@Participants:\tA Ana Teacher, B Student", *lines))
    assert rows(result, "role", "topic") == [
        ("Teacher", None),
        ("Student", "map"),
        ("Teacher", None),
        ("Student", "farewell"),
    ]
    assert "role" not in read(tmp_path, "t.cha", chat("@Participants:\tA Adult, B Adult", *lines)).utterances


def test_an_interposed_word_is_its_own_speakers(tmp_path):
    assert rows(read(tmp_path, "t.cha", chat("*A:\tgo &*B:mhm left ."))) == [("A", "go left."), ("B", "mhm")]


def test_keep_markup_scores_the_line_as_written(tmp_path):
    result = read(tmp_path, "t.cha", chat("*A:\tla casa@s [/] ."), keep_markup=True)
    assert rows(result, "text") == [("la casa@s [/] .",)]
    assert list(result.words["language"]) == ["eng", "spa"]


@pytest.mark.parametrize("line", ["left .", "*B okay ."])
def test_a_stray_line_is_not_lost_in_silence(tmp_path, line):
    with pytest.raises(InputError, match="line 5: not CHAT"):
        read(tmp_path, "t.cha", chat("*A:\tgo", line))
