"""Recordings as people have them, through the public API."""

import json

import numpy as np
import pandas as pd
import parselmouth
import pytest
import soundfile
from synthetic_speech import RATE, dialogue

import infotalk
from infotalk.analyses.similarity.mixtures import Voice, prosody_llr
from infotalk.analyses.similarity.syllables import FEATURES

TRANSCRIPT, SOUND = dialogue(n_turns=8)
PITCH = pytest.approx({"A": 12 * np.log2(1.1), "B": 12 * np.log2(2.2)}, abs=0.3)


def analyse(folder, files, transcript=TRANSCRIPT, rate=RATE, **options):
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    for name, sound in files.items():
        soundfile.write(folder / "audio" / name, sound, rate)
    options = {"draws": 0, "tagger": "none", "quiet": True, "no_figures": True, **options}
    return infotalk.similarity(transcript, audio=folder / "audio", **options)


def pitches(result):
    return result.syllables.groupby("speaker")["pitch_0"].mean().to_dict()


def noted(result, text):
    return result.notes["why"].str.contains(text, regex=False).any()


@pytest.mark.parametrize(("name", "rate"), [("d1.wav", 8000), ("d1.flac", 22050), ("d1.mp3", 44100)])
def test_formats_and_rates(tmp_path, name, rate):
    result = analyse(tmp_path, {name: dialogue(n_turns=8, rate=rate)[1]}, rate=rate)
    assert pitches(result) == PITCH
    assert list(result.syllables.groupby("position").size()) == [5] * 8
    expected = TRANSCRIPT["start"].to_numpy()[:, None] + 0.2 * np.arange(5)
    np.testing.assert_allclose(result.syllables.sort_values("start")["start"], expected.ravel(), atol=0.021)
    assert list(result.channels["pitch_floor"]) == pytest.approx([0.75 * 110, 0.75 * 220], rel=0.04)
    assert str(tmp_path / "audio" / name) in result.run["inputs"]


@pytest.mark.parametrize(
    ("files", "chosen", "remark"),
    [
        ({"d1.wav": SOUND[:, ::-1] * [0.05, 1]}, "energy", None),
        ({"d1.wav": np.c_[np.zeros(len(SOUND)), SOUND]}, "energy", None),
        ({"d1.wav": SOUND.sum(axis=1)}, "only channel", None),
        ({"d1_A.wav": SOUND[:, [0, 0]], "d1_B.flac": SOUND[:-300, 1]}, "energy", None),
        ({"d1_mic1.wav": SOUND[:, 1], "d1_mic2.wav": SOUND[:, 0]}, "energy", None),
        ({"d1_A.wav": SOUND[:, 1], "d1_B.wav": SOUND[:, 0]}, "energy", "holds another's voice"),
        ({"d1_A.wav": SOUND.sum(axis=1), "d1_B.wav": SOUND.sum(axis=1)}, "name", "does not bear out"),
    ],
)
def test_layouts(tmp_path, files, chosen, remark):
    result = analyse(tmp_path, files)
    assert pitches(result) == PITCH
    assert list(result.channels["n_syllables"]) == [20, 20]
    assert set(result.channels["chosen_by"]) == {chosen}
    assert noted(result, remark) if remark else "recording" not in set(result.notes["what"])


def test_a_speaker_without_a_file_is_not_measured_on_the_partners(tmp_path):
    result = analyse(tmp_path, {"d1_A.wav": SOUND[:, 0] + 0.1 * SOUND[:, 1]})
    assert set(result.syllables["speaker"]) == {"A"}
    assert noted(result, "no file has this speaker's name")


@pytest.mark.parametrize(
    "sound",
    [SOUND.sum(axis=1)[:, None] * [1, 0.5], SOUND.sum(axis=1)[:, None] * [1, 0], np.roll(SOUND, 5600, axis=0)],
    ids=["one mix twice", "a dead channel", "times that do not fit"],
)
def test_unclear_channels_are_an_error(tmp_path, sound):
    with pytest.raises(infotalk.InfotalkError, match=r"d1\.wav: cannot tell whose.*channels.*d1:A.*1.*d1:B.*2"):
        analyse(tmp_path, {"d1.wav": sound})


def test_unclear_channels_can_be_named_or_skipped(tmp_path):
    files = {"d1.wav": SOUND.sum(axis=1)[:, None] * [0, 1]}
    named = analyse(tmp_path, files, channels="all=1,d1:all=right")
    assert pitches(named) == PITCH
    assert named.channels[["channel", "chosen_by", "shared"]].to_numpy().tolist() == [[2, "given", True]] * 2
    skipped = analyse(tmp_path, files, skip_bad=True)
    assert skipped.syllables.empty
    assert noted(skipped, "cannot tell whose")


def test_overrides_win(tmp_path):
    result = analyse(tmp_path, {"d1.wav": SOUND}, channels={"A": 2}, pitch_range="B=90-180")
    assert list(result.channels["channel"]) == [2, 1]
    assert list(result.channels.loc[1, ["pitch_floor", "pitch_ceiling"]]) == [90, 180]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"channels": "A=3"}, "the last is 2"),
        ({"channels": "A=0"}, "a number from 1"),
        ({"channels": "C=1"}, "names 'C'"),
        ({"pitch_range": "A=300-75"}, "LOW-HIGH"),
        ({"excerpt": "d2=1"}, "a recorded dialogue"),
        ({"transcript": TRANSCRIPT.drop(columns="end")}, "name its columns"),
    ],
)
def test_bad_options(tmp_path, options, message):
    with pytest.raises(infotalk.InfotalkError, match=message):
        analyse(tmp_path, {"d1.wav": SOUND}, **options)


def test_a_file_without_samples(tmp_path):
    with pytest.raises(infotalk.InfotalkError, match="holds no sound"):
        analyse(tmp_path, {"d1.wav": SOUND[:0]})


def test_bleed_is_not_measured(tmp_path):
    # Each utterance's times take in half of the partner's next, which comes through late and 12 dB down.
    loose = TRANSCRIPT.assign(end=TRANSCRIPT["end"] + np.r_[[0.9] * 7, 0])
    result = analyse(tmp_path, {"d1.wav": SOUND + 0.25 * np.roll(SOUND[:, ::-1], 40, axis=0)}, loose)
    assert pitches(result) == PITCH
    assert list(result.channels["n_syllables"]) == [20, 20]


def test_overlap_is_left_out_on_a_shared_channel_only(tmp_path):
    early = TRANSCRIPT[["start", "end"]].sub(0.8 * (TRANSCRIPT["speaker"] == "B"), axis=0)
    transcript, sound = TRANSCRIPT.assign(**early), np.c_[SOUND[:, 0], np.roll(SOUND[:, 1], -round(0.8 * RATE))]
    apart = analyse(tmp_path, {"d1.wav": sound}, transcript)
    shared = analyse(tmp_path, {"d1.wav": sound.sum(axis=1)}, transcript)
    assert list(apart.channels["n_syllables"]) == [20, 20]
    assert list(shared.channels["n_syllables"]) == [12, 12]
    assert list(shared.channels["seconds_left_out"]) == pytest.approx([1.6, 1.6])


@pytest.mark.parametrize(
    "sound",
    [SOUND[3600:3840, 0], SOUND[:, 0] * 0, np.random.default_rng(0).normal(0, 0.1, len(SOUND))],
    ids=["30 ms", "digital silence", "unvoiced"],
)
def test_no_speech_gives_empty_values_with_the_reason(tmp_path, sound):
    transcript = TRANSCRIPT.assign(start=TRANSCRIPT["start"] - 0.4)
    result = analyse(tmp_path, {"d1.wav": sound}, transcript, output=tmp_path / "out", draws=5)
    assert result.pairs[["prosody_llr", "prosody_kl2", "pitch_synchrony"]].isna().all(axis=None)
    assert noted(result, "too little speech")
    assert not any(np.isinf(table.select_dtypes("number")).any(axis=None) for table in result.tables.values())
    assert "Similarity in voice is empty for every pair" in " ".join(result.findings())


def test_contours_are_those_of_praat_on_the_whole_recording(tmp_path, monkeypatch):
    monkeypatch.setattr("infotalk.analyses.similarity.voices._BLOCK_FRAMES", 70)
    result = analyse(tmp_path, {"d1.wav": SOUND}, pitch_range="A=80-300", excerpt="d1=2.5")
    ours = result.contours.query("speaker == 'A'").dropna()
    sound = parselmouth.Sound(SOUND[:, 0], RATE)
    pitch, intensity = sound.to_pitch_ac(0.01, 80, pitch_ceiling=300), sound.to_intensity(100, 0.01)
    assert len(ours) > 140
    assert ours["time"].between(2.5, 6.5).all()
    hertz = [pitch.get_value_at_time(time) for time in ours["time"]]
    assert np.isclose(100 * 2 ** (ours["pitch"] / 12), hertz, rtol=0.001).mean() > 0.97
    np.testing.assert_allclose(ours["intensity"], [intensity.get_value(time) for time in ours["time"]], atol=0.5)


def test_a_changed_recording_is_analysed_again(tmp_path, capfd):
    transcript = pd.concat([TRANSCRIPT, TRANSCRIPT.assign(dialogue="d2")])
    first = analyse(tmp_path, {"d1.wav": SOUND, "d2.wav": SOUND}, transcript, output=tmp_path / "out")
    again = analyse(tmp_path, {"d2.wav": SOUND[:, ::-1]}, transcript, output=tmp_path / "out", quiet=False)
    assert "reusing 1 of 2" in capfd.readouterr().err
    assert list(again.channels["channel"]) == [1, 2, 2, 1]
    pd.testing.assert_frame_equal(again.syllables, first.syllables)


def test_frame_tables_give_what_the_sound_gives(tmp_path):
    heard = analyse(tmp_path, {"d1.wav": SOUND})
    for number, speaker in enumerate("AB"):
        sound, times = parselmouth.Sound(SOUND[:, number], RATE), np.arange(1150) / 100
        pitch, intensity = sound.to_pitch(), sound.to_intensity(100, 0.01)
        hertz = np.nan_to_num([pitch.get_value_at_time(time + 0.005) for time in times])
        energy = 10 ** (np.interp(times + 0.005, intensity.xs(), intensity.values[0]) / 20)
        table = pd.DataFrame({"frameTime": times, "F0final_sma": hertz, "pcm_RMSenergy_sma": energy})
        table.to_csv(tmp_path / f"d1.{speaker}.csv", sep=";", index=False)
    read = infotalk.similarity(TRANSCRIPT, audio=list(tmp_path.glob("*.csv")), tagger="none", draws=0)
    assert len(read.syllables) == 40
    assert ((read.syllables[FEATURES] - heard.syllables[FEATURES]).abs().median() < 0.02).all()


def test_the_figure_shows_every_unit_of_the_excerpt(tmp_path):
    figure = analyse(tmp_path, {"d1.wav": SOUND}, excerpt="d1=0.1").plot("syllables")
    assert [len(axes.patches) for axes in figure.axes] == [10, 10, 5, 5]
    assert [len(axes.lines) for axes in figure.axes] == [11, 11, 6, 6]


def test_swapping_real_channels_changes_nothing(tmp_path, shared):
    folder = shared / "data/audio/spokenwoz"
    words = pd.DataFrame(json.loads((folder / "SNG0480.json").read_text()))
    sound, rate = soundfile.read(folder / "SNG0480.wav", dtype="int16")
    straight, swapped = (
        analyse(tmp_path, {"d1.wav": one}, words.assign(dialogue="d1"), rate) for one in (sound, sound[:, ::-1])
    )
    assert (list(straight.channels["channel"]), list(swapped.channels["channel"])) == ([1, 2], [2, 1])
    assert straight.pairs[["prosody_llr", "prosody_kl2", "pitch_synchrony"]].notna().all(axis=None)
    pd.testing.assert_frame_equal(straight.syllables, swapped.syllables)
    pd.testing.assert_frame_equal(straight.pairs, swapped.pairs)


@pytest.fixture(scope="module")
def spokenwoz(shared):
    folder = shared / "data/audio/spokenwoz"
    return infotalk.similarity(folder, audio=folder, tagger="none", draws=0, quiet=True)


def test_real_units_are_about_as_many_as_the_syllables_said(spokenwoz):
    # A syllable is taken to be a run of vowel letters, but for a silent final e.
    text = spokenwoz.utterances["text"].str.replace(r"([aeiouy][^aeiouy ]+)e\b", r"\1", regex=True)
    said = text.str.count("[aeiouy]+").groupby(spokenwoz.utterances["dialogue"]).sum()
    assert (spokenwoz.syllables.groupby("dialogue").size() / said).between(0.8, 1.2).all()


def test_most_real_speakers_are_closer_to_themselves_than_to_others(spokenwoz):
    speakers = spokenwoz.syllables.groupby(["dialogue", "speaker"])
    firsts, seconds = zip(
        *(map(Voice, np.array_split(own[FEATURES].to_numpy(), 2)) for _, own in speakers), strict=True
    )
    distances = np.array([[prosody_llr(first, second) for second in seconds] for first in firsts])
    assert (distances.argmin(axis=1) == np.arange(8)).mean() > 0.5


def test_real_frame_tables(shared):
    folder = shared / "data/maptask"
    moves = sorted(folder.glob("nxt/moves/q1ec1.*"))
    result = infotalk.similarity(moves, audio=folder / "gemaps", tagger="none", draws=0, quiet=True)
    assert set(result.channels["file"].str[6] == result.channels["speaker"]) == {True}
    assert set(result.channels["chosen_by"]) == {"energy"}
    assert result.pairs["pitch_synchrony"].notna().all()
    assert noted(result, "fewer than half as many syllables")
    assert noted(result, "frames 50 ms apart")
