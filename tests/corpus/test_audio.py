from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from infotalk.corpus.audio.opensmile import read_frame_table
from infotalk.corpus.audio.recordings import match_recordings
from infotalk.corpus.audio.sound import frame_power, frame_samples
from infotalk.corpus.audio.speech import speaking_frames, speech_spans
from infotalk.errors import InputError

SPEAKERS = {"d1": ["A", "B"], "d10": ["A", "B"], "d1_2": ["A", "B"], "pilot/d1": ["A", "B"], "été": ["A", "B"]}


def matched(folder, names, speakers=SPEAKERS):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("name;frameTime\n" if "frames" in name else "speaker,text\n")
    found, notes = match_recordings([str(folder)], speakers)
    files = [(name, one.path.relative_to(folder).as_posix(), one.speaker) for name in found for one in found[name]]
    return files, len(notes)


@pytest.mark.parametrize(
    ("name", "dialogue", "speaker"),
    [
        ("d1.wav", "d1", None),
        ("d10.FLAC", "d10", None),
        ("d1_2.mp3", "d1_2", None),
        ("d1_2-b.wav", "d1_2", "B"),
        ("d1.mix.wav", "d1", None),
        ("B_d1.wav", "d1", "B"),
        ("d10/A.wav", "d10", "A"),
        ("pilot/d1.wav", "pilot/d1", None),
        ("pilot/d1_A.wav", "pilot/d1", "A"),
        ("d10/d1_A.wav", "d1", "A"),
        ("frames/d1.A.csv", "d1", "A"),
    ],
)
def test_a_file_is_matched_by_name(tmp_path, name, dialogue, speaker):
    assert matched(tmp_path, [name]) == ([(dialogue, name, speaker)], 0)


def test_case_counts_only_where_it_tells_names_apart(tmp_path):
    speakers = {name: ["A", "B"] for name in ("Pair1", "pair2", "x", "X", "y", "ab", "AB")}
    files, n_unused = matched(tmp_path, ["PAIR1_a.WAV", "Pair2.wav", "X.wav", "y.wav", "Y.flac", "Ab.wav"], speakers)
    expected = [("Pair1", "PAIR1_a.WAV", "A"), ("pair2", "Pair2.wav", None), ("X", "X.wav", None), ("y", "y.wav", None)]
    assert (files, n_unused) == (expected, 2)


def test_decomposed_accents_match(tmp_path):
    assert matched(tmp_path, ["e\u0301te\u0301.wav"])[0][0][0] == "été"


def test_files_a_speaker_go_before_a_mix_and_transcripts_are_ignored(tmp_path):
    names = ["d1.wav", "d1_A.wav", "d1_B.wav", "d1.csv", "._d1.wav", "d100.wav", "frames/d1_A.csv"]
    assert matched(tmp_path, names) == ([("d1", "d1_A.wav", "A"), ("d1", "d1_B.wav", "B")], 3)


@pytest.mark.parametrize(
    ("names", "message"),
    [(["d1.wav", "d1.mp3"], "both match"), (["x.wav"], "named after a dialogue"), (["d1.ds2"], "ffmpeg")],
)
def test_what_cannot_be_matched_is_explained(tmp_path, names, message):
    with pytest.raises(InputError, match=message):
        matched(tmp_path, names)


def test_one_dialogue_takes_a_file_of_any_name(tmp_path):
    (tmp_path / "take3.wav").touch()
    assert list(match_recordings([str(tmp_path / "take3.wav")], {"d1": ["A"]})[0]) == ["d1"]


@pytest.mark.parametrize("rate", [8000, 11025, 22050])
def test_frames_do_not_drift(tmp_path, rate):
    sound = np.zeros((25 * rate, 2))
    sound[24 * rate : round(24.5 * rate), 1] = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(round(0.5 * rate)) / rate)
    soundfile.write(tmp_path / "x.wav", sound + 0.1, rate)
    power = frame_power(tmp_path / "x.wav")
    assert power.shape == (2, 2500)
    assert list(np.flatnonzero(power[1] > 0.1)) == list(range(2400, 2450))
    assert power[0].max() < 1e-6
    samples, _ = frame_samples(tmp_path / "x.wav", 1, np.r_[np.arange(1, 2000, 2), 2400:2410])
    assert np.argmax(samples > 0.11) == pytest.approx(10 * rate, abs=2)


def test_a_file_that_is_not_sound(tmp_path):
    (tmp_path / "x.wav").write_text("not sound")
    with pytest.raises(InputError, match=r"x\.wav: cannot be read as sound"):
        frame_power(tmp_path / "x.wav")


@pytest.mark.parametrize(
    "text",
    [
        "name;frameTime;pcm_RMSenergy_sma;F0semitoneFrom27.5Hz_sma3nz\n'x';0;0.1;0\n'x';0.04;0.01;36\n",
        "file,start,F0final_sma,pcm_RMSenergy_sma\nx,0 days 00:00:00,0,0.1\nx,0 days 00:00:00.040000,220,0.01\n",
    ],
)
def test_frame_tables_become_hertz_and_decibels(tmp_path, text):
    (tmp_path / "x.csv").write_text(text)
    table = read_frame_table(tmp_path / "x.csv")
    np.testing.assert_allclose(table.pitch, [np.nan, np.nan, 220, 220, 220])
    np.testing.assert_allclose(table.intensity, [-20, -25, -30, -35, -40])
    assert table.step == 0.04


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("frameTime;Loudness_sma3\n0;1\n", "no pitch column"),
        ("frameTime;F0_sma;Loudness_sma3\n", "must rise"),
        ("frameTime;F0_sma;Loudness_sma3\n0;0;1\n0.01;0;1\n0;0;1\n", "must rise"),
        ("frameTime;F0_sma;Loudness_sma3\n0;0;1\n0.01;;1\n", "line 3"),
        ("frameTime;F0_sma;Loudness_sma3\n0;high;1\n", "not a table of numbers"),
    ],
)
def test_bad_frame_tables(tmp_path, text, message):
    (tmp_path / "x.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_frame_table(tmp_path / "x.csv")


def test_word_times_are_used_where_an_utterance_has_them_all():
    utterances = pd.DataFrame(
        {"position": [1, 2, 3, 4], "text": ["a b", "c d", "", "e"], "start": [0, 4, 7, None], "end": [3, 6, 8, None]}
    ).assign(dialogue="d", speaker="A")
    words = pd.DataFrame({"dialogue": "d", "position": [1, 1, 2, 2], "start": [0, 2, 4, None], "end": [1, 3, 5, None]})
    spans = speech_spans(utterances, [words])
    assert spans[["start", "end", "n_words"]].to_numpy().tolist() == [[0, 1, 1], [2, 3, 1], [4, 6, 2], [7, 8, 0]]


@given(st.lists(st.tuples(st.integers(-20, 220), st.integers(1, 40)), max_size=8))
def test_speaking_frames_match_a_loop(spans):
    frames = sorted({k for start, length in spans for k in range(start, start + length) if 0 <= k < 200})
    bridged = {k for a, b in pairwise(frames) if b - a <= 11 for k in range(a, b)}
    table = pd.DataFrame([(a / 100, (a + n) / 100) for a, n in spans], columns=["start", "end"], dtype=float)
    assert set(np.flatnonzero(speaking_frames(table, 200))) == bridged | set(frames)


@pytest.mark.parametrize("first", [0, 7000])
def test_stretches_of_an_ogg_file_are_those_of_the_whole_decoded(tmp_path, first):
    time = np.arange(16_000 * 80) / 16_000
    with soundfile.SoundFile(tmp_path / "t.ogg", "w", 16_000, 1) as file:
        for second in (0.3 * np.sin(2 * np.pi * (200 + 2 * time) * time)).reshape(80, -1):
            file.write(second)
    frames = np.concatenate([np.arange(start, start + 20) for start in range(first + 5, 7980, 97)])
    whole = soundfile.read(tmp_path / "t.ogg", dtype="float32")[0].reshape(-1, 160)
    np.testing.assert_allclose(frame_samples(tmp_path / "t.ogg", 0, frames)[0], whole[frames].ravel(), atol=1e-6)
