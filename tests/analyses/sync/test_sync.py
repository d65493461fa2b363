"""`sync`, from files to results."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from spoken import detector, recogniser  # noqa: F401 (fixtures)
from synthetic_speech import RATE, dialogue

import infotalk
from infotalk.errors import InfotalkError

TIMED, SOUND = dialogue(n_turns=24)
TYPED = TIMED[["dialogue", "speaker"]].assign(text=["Low.", "High?"] * 12)
LINES = "".join(f"{row.speaker}: {row.text}\n" for row in TYPED.itertuples())
TIMES = ["start", "end"]
with_recogniser = pytest.mark.usefixtures("recogniser")


def write(folder, files):
    (folder := folder / "in").mkdir()
    for name, content in files.items():
        (folder / name).write_text(content) if isinstance(content, str) else soundfile.write(
            folder / name, content, RATE
        )
    return folder


def whys(result):
    return " ".join(result.notes["why"])


@with_recogniser
@pytest.mark.parametrize(
    ("files", "is_shared"),
    [
        ({"d1.wav": SOUND.sum(axis=1)}, True),
        ({"d1.wav": np.c_[SOUND.sum(axis=1), SOUND.sum(axis=1)]}, True),
        ({"d1.wav": SOUND[:, ::-1]}, False),
        ({"d1_A.wav": SOUND[:, 0], "d1_B.wav": SOUND[:, 1]}, False),
    ],
    ids=["mono", "mono twice", "stereo", "a file each"],
)
def test_a_typed_transcript_goes_on_to_timing_and_prosody(tmp_path, files, is_shared):
    result = infotalk.sync(write(tmp_path, {"d1.txt": LINES, **files}), output=tmp_path / "timed")
    assert result.utterances[list(TYPED)].equals(TYPED) and "skipped" not in set(result.notes["what"])
    for table in (result.utterances, result.words):
        assert table[TIMES].to_numpy() == pytest.approx(TIMED[TIMES].to_numpy(), abs=0.06)
    pitch = infotalk.similarity(tmp_path / "timed", draws=0, tagger="none").syllables.groupby("speaker")["pitch_0"]
    assert list(100 * 2 ** (pitch.median() / 12)) == pytest.approx([110, 220], rel=0.05)
    turns = infotalk.turns(infotalk.read(tmp_path / "timed", unit="turn"))
    assert turns.utterances["gap_seconds"].count() == 23 and "times:pitch/words" in turns.run["signature"]
    assert turns.speakers.reindex(columns=["overlap_rate"])["overlap_rate"].isna().all() == is_shared


@with_recogniser
def test_two_commands_give_a_report_and_textgrids(tmp_path, cli):
    folder = write(tmp_path, {"talk.txt": LINES + "A: This line was never said at all.\n", "z9.wav": SOUND.sum(axis=1)})
    timed, out = tmp_path / "timed", tmp_path / "out"
    status, _, said = cli(
        "sync", folder / "talk.txt", "--audio", folder / "z9.wav", "--export", "textgrid", "-o", timed
    )
    assert status == 0 and "1 utterance could not be placed" in " ".join(said.split())
    assert "7 of its 31 words were not found" in whys(infotalk.load(timed))
    assert len(infotalk.read(timed / "textgrids/talk.TextGrid").utterances) == 24
    result = infotalk.analyze(timed, model="ngram", tagger="none", draws=0, no_figures=True, output=out)
    assert "We timed the transcripts automatically" in (out / "report.html").read_text("utf-8")
    assert result.pairs["floor_transfer_offset"].notna().all() and result.pairs["pitch_proximity"].notna().all()
    assert result.pairs.filter(like="overlap").isna().all(axis=None)


@with_recogniser
def test_rough_times_are_replaced_and_a_dialogue_with_no_recording_keeps_its_own(tmp_path):
    rough = TYPED.assign(start=np.arange(24) * 3.0, end=np.arange(1, 25) * 3.0, is_cue=True)
    table = pd.concat([rough, rough.assign(dialogue="d2", text="Other words.")], ignore_index=True)
    result = infotalk.sync(table, audio=write(tmp_path, {"d1.wav": SOUND}))
    expected = pd.concat([TIMED, rough])[TIMES].to_numpy()
    assert result.utterances[TIMES].to_numpy() == pytest.approx(expected, abs=0.06)
    assert list(result.utterances["is_cue"]) == [False] * 24 + [True] * 24 and "left as it was" in whys(result)


@with_recogniser
def test_the_wrong_recording_is_refused(tmp_path):
    other = LINES.replace("Low", "Good morning").replace("High", "How are you")
    folder = write(tmp_path, {"d1.txt": LINES, "d1.wav": SOUND, "d2.txt": other, "d2.wav": SOUND})
    with pytest.raises(InfotalkError, match=r"d2\.wav: it does not seem to be the recording of d2"):
        infotalk.sync(folder)
    rows = infotalk.sync(folder, skip_bad=True).utterances
    assert list(rows["start"].notna()) == [True] * 24 + [False] * 24


@with_recogniser
def test_a_recording_may_be_given_beside_its_transcript_and_a_laugh_stays_untimed(tmp_path):
    folder = write(tmp_path, {"talk.txt": LINES + "A: [laughs]\n", "z9.wav": SOUND})
    result = infotalk.sync([folder / "talk.txt", folder / "z9.wav"], output=tmp_path / "timed")
    assert result.words[TIMES].to_numpy() == pytest.approx(TIMED[TIMES].to_numpy(), abs=0.06)
    assert "no word to listen for in 1 of" in whys(result) and "skipped" not in set(result.notes["what"])
    with pytest.raises(InfotalkError, match="needs the recording"):
        infotalk.sync(tmp_path / "timed")
    with pytest.raises(InfotalkError, match="Give transcripts, or a folder"):
        infotalk.sync(folder / "z9.wav")


def test_what_is_missing_is_named(tmp_path):
    folder = write(tmp_path, {"d1.txt": LINES, "d1.wav": SOUND})
    with pytest.raises(InfotalkError, match="needs the recording"):
        infotalk.sync(folder / "d1.txt")
    (tmp_path / "d1.rttm").write_text("SPEAKER d1 1 0.4 1 <NA> <NA> A <NA> <NA>\n")
    with pytest.raises(InfotalkError, match="use transcribe"):
        infotalk.sync(tmp_path / "d1.rttm", audio=folder)
    with pytest.raises(InfotalkError, match=r"infotalk\.sync\("):
        infotalk.similarity(folder / "d1.txt", audio=folder, tagger="none")
    assert "sync" in whys(infotalk.read(folder))


@pytest.mark.slow
def test_a_real_call_on_one_channel_is_timed_as_its_two_channels_show(shared, tmp_path):
    path = shared / "data/audio/spokenwoz/MUL1423.wav"
    sound, rate = soundfile.read(path, stop=47 * 8000)
    soundfile.write(tmp_path / "call.wav", sound.mean(axis=1), rate)
    theirs = infotalk.read(pd.read_json(path.with_suffix(".json")).query("end < 47"), unit="turn").utterances
    options = {"audio": tmp_path / "call.wav", "output": tmp_path / "timed"}
    ours = infotalk.sync(theirs[["speaker", "text"]], **options).utterances
    onsets = infotalk.read(path).utterances.groupby("speaker")["start"]
    errors = [(onsets.get_group(row.speaker) - row.start).abs().min() for row in ours.itertuples()]
    # Some lines rightly start after their channel's onset, since the corpus left out an "um" there.
    assert np.median(errors) < 0.1 and ((ours["start"] - theirs["start"]).abs() < 1).mean() > 0.8
    other = infotalk.read(pd.read_json(path.with_name("SNG0072.json")), unit="turn").utterances
    with pytest.raises(InfotalkError, match="does not seem to be"):
        infotalk.sync(other[["speaker", "text"]], **options)
