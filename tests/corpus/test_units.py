"""IPUs and turns."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcripts import rows

import infotalk
from infotalk.errors import OptionError


def table(*spoken):
    return pd.DataFrame(spoken, columns=["speaker", "text", "start", "end"][: len(spoken[0])])


def naive_units(words, unit):
    ipus = []
    for speaker in "AB":
        for who, word, start, end in (word for word in words if word[0] == speaker):
            if ipus and ipus[-1][0] == who and start - ipus[-1][3] <= 20:
                ipus[-1] = (who, f"{ipus[-1][1]} {word}", ipus[-1][2], end)
            else:
                ipus.append((who, word, start, end))
    units = []
    for who, text, start, end in sorted(ipus, key=lambda ipu: ipu[2]):
        if unit == "turn" and units and units[-1][0] == who and start - units[-1][3] < 100:
            units[-1] = (who, f"{units[-1][1]} {text}", units[-1][2], end)
        else:
            units.append((who, text, start, end))
    return [(who, text, start / 100, end / 100) for who, text, start, end in units]


@given(
    st.lists(st.tuples(st.sampled_from("AB"), st.sampled_from([0, 10, 20, 30, 90, 100, 150])), min_size=1, max_size=20),
    st.sampled_from(["ipu", "turn"]),
)
def test_units_from_word_times_are_those_of_a_plain_loop(pauses, unit):
    clocks, words = {"A": 0, "B": 5}, []  # hundredths of a second; the speakers never start together
    for number, (speaker, pause) in enumerate(pauses):
        words.append((speaker, f"w{number}", clocks[speaker] + pause, clocks[speaker] + pause + 30))
        clocks[speaker] += pause + 30
    frame = pd.DataFrame(words, columns=["speaker", "word", "start", "end"])
    # One long utterance a speaker, so that units must be cut out of it.
    frame = frame.assign(start=frame["start"] / 100, end=frame["end"] / 100, segment=0)
    result = infotalk.read(frame, unit=unit)
    assert rows(result, "speaker", "text", "start", "end") == naive_units(words, unit)
    assert dict(rows(result, "word", "start", table="words")) == dict(zip(frame["word"], frame["start"], strict=True))


def test_utterances_merge_and_their_columns_stay_where_they_agree():
    spoken = table(("A", "go", 0, 1.1), ("B", "[laughs]", 1.1, 1.2), ("A", "left", 1.3, 2), ("A", "now", 2.5, 3))
    spoken = spoken.assign(act=["a", "x", "a", "b"], topic=["t", "t", "u", "u"])
    assert rows(infotalk.read(spoken, unit="ipu"), "text", "end", "act") == [
        ("go left", 2, "a"),
        ("", 1.2, "x"),
        ("now", 3, "b"),
    ]
    assert rows(infotalk.read(spoken, unit="turn"), "text", "act", "topic")[0] == ("go left now", "a; b", "t")


def test_without_times_a_turn_is_a_run_and_there_are_no_ipus():
    spoken = table(("A", "go"), ("A", "left"), ("INV", "and?"), ("A", "stop"))
    assert rows(infotalk.read(spoken, unit="turn")) == [("A", "go left"), ("INV", "and?"), ("A", "stop")]
    assert rows(infotalk.read(spoken, unit="turn", exclude="speaker=INV")) == [("A", "go left"), ("A", "stop")]
    with pytest.raises(OptionError, match="needs start and end times"):
        infotalk.read(spoken, unit="ipu")


def test_words_of_a_script_without_spaces_are_joined_without_them():
    result = infotalk.read(pd.DataFrame({"speaker": "A", "word": ["你好", "吗", "OK", "go"], "pos": list("abcd")}))
    assert rows(result, "text") == [("你好吗 OK go",)]
    assert list(result.words["pos"]) == list("aabcd")
