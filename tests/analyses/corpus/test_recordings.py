"""Recordings as a corpus, with and without transcribing them."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from spoken import Recogniser, detector, recogniser, with_bleed, write_media  # noqa: F401 (fixtures)
from synthetic_speech import RATE, dialogue, voice

import infotalk
from infotalk.analyses.corpus import transcribe
from infotalk.errors import InfotalkError

TRANSCRIPT, SOUND = dialogue(n_turns=12)
MONO = SOUND.sum(axis=1)
RTTM = "".join(
    f"SPEAKER waveform 1 {row.start} 1 <NA> <NA> {row.speaker} <NA> <NA>\n" for row in TRANSCRIPT.itertuples()
)
PAIRED = {"name_pattern": "{dialogue}_{speaker}"}
with_detector, with_recogniser = pytest.mark.usefixtures("detector"), pytest.mark.usefixtures("recogniser")


def write(folder, files):
    for name, content in files.items():
        (path := folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content) if isinstance(content, str) else soundfile.write(path, content, RATE)
    return folder / "in"


def whys(result):
    return " ".join(result.notes["why"])


@with_recogniser
@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"d1.wav": with_bleed(SOUND, 30)}, {}),
        ({"d1_A.wav": SOUND[:, [0, 0]], "d1_B.flac": SOUND[:, 1]}, PAIRED),
        ({"d1/A.wav": SOUND[:, 0], "d1/B.wav": SOUND[:, 1]}, {"name_pattern": "{dialogue}/{speaker}"}),
        ({"A/d1.wav": SOUND[:, 0], "B/d1.wav": SOUND[:, 1]}, {"name_pattern": "{speaker}/{dialogue}"}),
        ({"d1.wav": MONO, "d1.rttm": RTTM}, {}),
        ({"d1.wav": np.c_[MONO, MONO], "all.rttm": RTTM.replace("waveform", "d1") + RTTM}, {}),
        ({"d1.wav": SOUND, "d1.rttm": RTTM}, {}),
    ],
    ids=["stereo", "a file each", "a folder a dialogue", "a folder a speaker", "RTTM", "one RTTM for all", "both"],
)
def test_every_layout_gives_the_turns_the_words_and_the_voices(tmp_path, files, options):
    result = infotalk.transcribe(write(tmp_path, files), **options)
    rows = result.utterances
    assert rows[["dialogue", "speaker"]].equals(TRANSCRIPT[["dialogue", "speaker"]])
    assert rows[["start", "end"]].to_numpy() == pytest.approx(TRANSCRIPT[["start", "end"]].to_numpy(), abs=0.06)
    assert list(rows["text"]) == ["low", "high"] * 6
    assert result.words[["start", "end"]].equals(rows[["start", "end"]])
    pitch = infotalk.similarity(result, draws=0).syllables.groupby("speaker")["pitch_0"].median()
    assert list(100 * 2 ** (pitch / 12)) == pytest.approx([110, 220], rel=0.05)


@with_detector
def test_sound_alone_gives_timing_and_prosody_and_nothing_of_words(tmp_path):
    folder = write(tmp_path, {"d1.wav": dialogue()[1], "outcomes.csv": "dialogue,score\nd1,1\n"})
    result = infotalk.analyze(folder, draws=5, no_figures=True, output=tmp_path / "out")
    assert result.pairs["pitch_proximity"].iloc[0] == pytest.approx(-12, abs=1)
    assert "text" not in result.utterances and "n_words" not in result.speakers and "words" not in result.tables
    assert (
        "--transcribe" in whys(result)
        and "--value" not in whys(result)
        and "automatic" not in " ".join(result.findings())
    )
    assert "syllables" not in infotalk.analyze(folder, draws=5, no_audio=True).tables
    shutil.move(folder, tmp_path / "moved")
    with pytest.raises(InfotalkError, match="audio="):
        infotalk.similarity(tmp_path / "out")
    assert len(infotalk.similarity(tmp_path / "out", audio=tmp_path / "moved", draws=0).syllables) == 120


@with_detector
@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"d1.wav": MONO}, {}, "one channel.*sync.*d1.rttm; pyannote"),
        ({"d1.wav": np.c_[MONO, MONO]}, {}, "channels hold the same voices.*d1.rttm"),
        ({"d1.wav": np.c_[0 * MONO, MONO]}, {}, "only channel 2 has speech"),
        ({"d1-A.wav": SOUND[:, 0], "d1-B.wav": SOUND[:, 1]}, {}, "'{dialogue}-{speaker}'"),
        ({"d1_A.wav": MONO, "d1_B.wav": MONO}, PAIRED, "files hold the same voices"),
        ({"d1-1.wav": SOUND, "d1-2.wav": SOUND}, {"name_pattern": "{dialogue}-{part}"}, "join them first"),
        ({"d1.wav": 0 * SOUND}, {}, "no speech"),
        ({"d1.wav": SOUND[:100]}, {}, "no speech"),
        ({"d1.wav": SOUND[:0]}, {}, "no sound"),
        ({"d1.m4a": "not sound"}, {}, "cannot be read as sound"),
        ({"d1.wav": MONO, "d1.rttm": "SPEAKER d1 1 90 5 <NA> <NA> A\n"}, {}, "belong together"),
        ({"d1.wav": MONO, "d1.rttm": "SPEAKER d1 1 0 1\n"}, {}, "line 1: not RTTM"),
        ({"d1.wav": SOUND, "d1.rttm": RTTM.replace(" ", ",")}, {}, "line 1: not RTTM"),
        ({"d1.wav": MONO, "d1.rttm": RTTM.replace(" B ", " <NA> ")}, {}, "line 2: not RTTM"),
        ({"d1.wav": MONO, "d1.rttm": 2 * RTTM}, {}, "own turns overlap"),
        ({"d1.wav": MONO, "d1.rttm": ""}, {}, "d1.rttm gives no turns"),
    ],
)
def test_speakers_are_never_guessed(tmp_path, files, options, message):
    with pytest.raises(InfotalkError, match=message):
        infotalk.read(write(tmp_path, files), **options)


@with_detector
def test_bad_recordings_are_all_named_or_else_noted(tmp_path):
    folder = write(tmp_path, {"a/d1.wav": SOUND, "b/d1.wav": SOUND[:, ::-1], "mono.wav": MONO, "quiet.wav": 0 * SOUND})
    cut = folder / "b/d1.wav"
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    with pytest.raises(InfotalkError, match=r"(?s)mono\.wav.*quiet\.wav.*skip_bad"):
        infotalk.read(folder)
    result = infotalk.read(folder, skip_bad=True)
    assert list(result.dialogues["dialogue"]) == ["a/d1", "b/d1"] and (result.notes["what"] == "bad file").sum() == 2
    assert "cut off: it holds 9 s of the 17 s" in whys(result)


@with_detector
def test_a_silent_speakers_file_and_a_second_format_are_noted(tmp_path):
    folder = write(tmp_path, {"d1_A.wav": SOUND[:, 0], "d1_B.wav": 0 * MONO})
    write_media(folder / "d1_A.mp4", SOUND)
    result = infotalk.read(folder, **PAIRED)
    assert set(result.utterances["speaker"]) == {"A"}
    assert "no speech was found" in whys(result) and "d1_A.wav, which is used" in whys(result)


def test_an_rttm_file_alone_is_a_corpus_of_times(tmp_path):
    rows = infotalk.read(write(tmp_path, {"d1.rttm": RTTM})).utterances
    assert rows[["start", "end"]].to_numpy() == pytest.approx(TRANSCRIPT[["start", "end"]].to_numpy())


@pytest.mark.parametrize("scores", ["", " <NA>", " 0.9", " <NA> <NA>", " 1 <NA>"])
def test_names_in_an_rttm_file_may_have_spaces(tmp_path, scores):
    lines = ["SPEAKER Interview 3 1 5 2 <NA> <NA> Speaker 1 <NA> <NA>\n"]
    lines += [f"SPEAKER Interview 3 1 10 2 <NA> <NA> Ana Diaz{scores}\n"]
    rows = infotalk.read(write(tmp_path, {"d1.rttm": ";; a comment\n" + "".join(lines)})).utterances
    assert rows[["speaker", "start", "end"]].to_numpy().tolist() == [["Speaker 1", 5, 7], ["Ana Diaz", 10, 12]]


@with_detector
def test_a_bad_rttm_file_can_be_skipped(tmp_path):
    folder = write(tmp_path, {"d1.wav": MONO, "d1.rttm": RTTM, "d2.wav": MONO, "d2.rttm": "start,end\n"})
    result = infotalk.read(folder, skip_bad=True)
    assert list(result.dialogues["dialogue"]) == ["d1"] and "not RTTM" in whys(result)


@with_detector
def test_sound_tracks_that_are_not_read_are_named(tmp_path):
    write_media(path := tmp_path / "d1.mkv", SOUND, "flac", n_tracks=2)
    assert "first of its 2 sound tracks" in whys(infotalk.read(path))
    write_media(path, np.c_[MONO, MONO], "flac", n_tracks=2)
    with pytest.raises(InfotalkError, match="first of its 2 sound tracks"):
        infotalk.read(path)


def test_a_speaker_with_no_word_at_all_is_noted(tmp_path, recogniser, monkeypatch):  # noqa: F811
    words = recogniser._words
    monkeypatch.setattr(recogniser, "_words", lambda piece: words(piece).query("word == 'low'"))
    assert "no word was recognised from B" in whys(infotalk.transcribe(write(tmp_path, {"d1.wav": SOUND})))


def test_a_column_of_ours_in_a_users_table_does_not_make_it_a_recording(tmp_path):
    table = TRANSCRIPT.assign(audio_file=str(write(tmp_path, {"d1.wav": SOUND}) / "d1.wav"), audio_channel=1)
    assert "syllables" not in infotalk.similarity(table, draws=0).tables


@with_recogniser
def test_what_cannot_be_transcribed_says_so(tmp_path):
    folder = write(tmp_path, {"d1.wav": SOUND})
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(folder / "d1.wav", "d1.wav")
    TRANSCRIPT.to_csv(tmp_path / "d1.csv")
    for source, message in [(tmp_path / "all.zip", "unpack"), (tmp_path / "d1.csv", "no recordings")]:
        with pytest.raises(InfotalkError, match=message):
            infotalk.transcribe(source)
    with pytest.raises(InfotalkError, match="Add transcribe=True"):
        infotalk.analyze(folder, speech_model="openai/whisper-tiny")


def test_only_speech_is_transcribed_and_only_once(tmp_path, recogniser):  # noqa: F811
    folder = write(tmp_path, {"d1.wav": np.r_[SOUND, np.tile(SOUND[: RATE // 4], (240, 1))], "d2.wav": SOUND[:, ::-1]})
    first = infotalk.transcribe(folder, output=tmp_path / "out")
    assert recogniser.seconds == pytest.approx(2 * 12 * 1.5, rel=0.05)
    recogniser.seconds = 0
    soundfile.write(folder / "d2.wav", SOUND, RATE)
    again = infotalk.transcribe(folder, output=tmp_path / "out")
    assert recogniser.seconds == pytest.approx(12 * 1.5, rel=0.05)
    assert [one.utterances["speaker"].iloc[12] for one in (first, again)] == ["B", "A"]


@with_recogniser
def test_every_later_result_says_that_its_text_is_automatic(tmp_path):
    folder = write(tmp_path, {"d1.wav": SOUND, "d2.wav": dialogue(seed=1)[1], "d1.csv": TRANSCRIPT.to_csv()})
    out = tmp_path / "out"
    infotalk.analyze(folder, transcribe=True, model="ngram", draws=5, no_figures=True, no_audio=True, output=out)
    assert "transcribed automatically with pitch/words" in (out / "report.html").read_text("utf-8")
    for later in (infotalk.read(out), infotalk.read(out, exclude={"dialogue": "d1"}, unit="turn")):
        assert "The text is automatic, by pitch/words" in later.findings()[0]
        assert "text:pitch/words@aaaaaaaaaa" in later.run["signature"]


@with_recogniser
def test_a_backchannel_with_no_word_keeps_its_time_through_a_textgrid(tmp_path):
    sound = SOUND.copy()
    sound[round(0.8 * RATE) :][: round(0.2 * RATE), 1] += voice(220, 0.3, 1, np.random.default_rng(1))
    result = infotalk.transcribe(write(tmp_path, {"d1.wav": sound}), output=tmp_path / "out", export="textgrid")
    assert result.utterances.loc[1, ["speaker", "text"]].tolist() == ["B", ""] and "no word recognised" in whys(result)
    grid = tmp_path / "out/textgrids/d1.TextGrid"
    names = ["speaker", "start", "end", "text"]
    assert infotalk.read(grid).utterances[names].equals(result.utterances[names])
    grid.write_text(grid.read_text().replace("[unintelligible]", "mm-hmm"))
    assert infotalk.read(grid).utterances["text"][1] == "mm-hmm"


def test_the_real_detector_finds_the_example_calls_sentences_where_they_were_put():
    turns = infotalk.read(Path(__file__).parents[3] / "examples/recordings").utterances.drop(index=1)
    assert list(turns["speaker"]) == list("ABABA")
    assert list(turns["start"]) == pytest.approx([0.5, 4.43, 5.33, 7.56, 9.51], abs=0.04)
    assert list(turns["end"])[1:] == pytest.approx([4.93, 7.36, 9.21, 10.58], abs=0.04)


def test_the_real_detector_takes_neither_music_nor_noise_for_speech(tmp_path):
    rng, times = np.random.default_rng(0), np.arange(10 * RATE) / RATE
    phase = 2 * np.pi * np.cumsum(220 * 2 ** (rng.integers(0, 12, 30)[(3 * times).astype(int)] / 12)) / RATE
    tune = 0.1 * sum(np.sin(k * phase) / k for k in range(1, 7)) * np.exp(-4 * (times % (1 / 3)))
    with pytest.raises(InfotalkError, match="no speech"):
        infotalk.read(write(tmp_path, {"d1.wav": np.c_[tune, rng.normal(0, 0.05, len(times))]}))


@pytest.mark.slow
def test_the_detector_gives_what_its_makers_code_gives(shared, tmp_path):
    from infotalk.corpus.audio.detector import speech_chances

    path = shared / "data/audio/mono/sample.wav"
    theirs = (  # in another process, since the import takes torch's threads away
        "import sys, silero_vad, soundfile; x = soundfile.read(sys.argv[1], dtype='float32')[0];"
        "print(silero_vad.load_silero_vad(sequence=True).audio_forward(x - x.mean()).tolist())"
    )
    expected = json.loads(subprocess.run([sys.executable, "-c", theirs, path], capture_output=True, check=True).stdout)
    ours = speech_chances(path, np.full((1, 3000), -15.0))[0]
    assert ours == pytest.approx(np.array(expected)[((np.arange(3000) + 0.5) / 3.2).astype(int)], abs=0.03)


@pytest.mark.slow
def test_real_speech_with_bleed_is_found_where_its_transcript_has_it(shared):
    from infotalk.corpus.audio.speech import speaking_frames

    folder, pattern = shared / "data/audio/games_es", "{dialogue}-{speaker}"
    results = [infotalk.read(sorted(folder.glob(kind)), name_pattern=pattern) for kind in ("*.wav", "*.words")]
    for speaker in "AB":
        ours, theirs = (speaking_frames(one.utterances[one.utterances["speaker"] == speaker], 5800) for one in results)
        assert (ours & theirs).sum() / (ours | theirs).sum() > 0.75  # B has .78: one backchannel is lost in overlap


@pytest.mark.slow
def test_a_real_call_is_transcribed_from_a_video_with_its_fillers(shared, tmp_path, cli):
    sound, rate = soundfile.read(shared / "data/audio/spokenwoz/MUL1423.wav", stop=27 * 8000)
    write_media(tmp_path / "call.mp4", sound, rate=rate, picture=True)
    status, _, said = cli("transcribe", tmp_path / "call.mp4", "--model", "openai/whisper-tiny", "-o", tmp_path / "out")
    assert status == 0 and "The text is automatic, by openai/whisper-tiny" in said
    result = infotalk.load(tmp_path / "out")
    words = result.words.merge(result.utterances[["position", "speaker"]])
    words = words.set_index(words["word"].str.lower().str.strip(".,?"))
    theirs = pd.read_json(shared / "data/audio/spokenwoz/MUL1423.json").drop_duplicates("word").set_index("word")
    for word in ("assistance", "ahead", "cambridge", "weekend"):
        assert words.loc[word, "speaker"] == theirs.loc[word, "speaker"]
        assert words.loc[word, "start"] == pytest.approx(theirs.loc[word, "start"], abs=1)
    assert {"um", "uh"} & set(words.index) and result.run["details"]["corpus"]["language"] == "en"
    unknown_language = ["--model", "openai/whisper-tiny", "--language", "xx"]
    for options, message in [(unknown_language, "Whisper's languages"), (["--model", "gpt2"], "no Whisper")]:
        status, _, said = cli("transcribe", tmp_path / "call.mp4", *options)
        assert status == 2 and message in said


def test_damaged_and_unusual_files_keep_their_times(shared):
    exports = shared / "cases/exports"
    damaged = infotalk.read(exports / "damaged_stretch.mp3")
    assert list(damaged.utterances[["start", "end"]].iloc[-1]) == pytest.approx([30.5, 35.2], abs=0.1)
    assert "is damaged and counts as silence, first from 12." in whys(damaged)
    assert infotalk.read(exports / "id3v1.mp3").utterances["speaker"].nunique() == 2
    assert infotalk.similarity(exports / "gsm", draws=0).syllables["speaker"].nunique() == 2


@pytest.mark.slow
def test_a_speaker_who_changes_language_is_not_translated(shared):
    path = shared / "cases/exports/speaker_switches_language.flac"
    result = infotalk.transcribe(path, model="openai/whisper-base")
    rows = result.utterances
    is_spanish = (rows["speaker"] == "A") & (rows["start"] > 14)
    assert list(rows["language"]) == list(np.where(is_spanish, "es", "en"))
    assert "habitación" in " ".join(rows["text"]) and "hotel" in " ".join(rows["text"][~is_spanish])


def test_a_list_of_languages_is_chosen_among_and_is_not_the_corpus_language(tmp_path, monkeypatch, detector):  # noqa: F811
    asked = []
    monkeypatch.setattr(transcribe, "find_whisper", lambda name: None)
    monkeypatch.setattr(transcribe, "Whisper", lambda *_, languages, prompt: asked.append(languages) or Recogniser())
    result = infotalk.transcribe(write(tmp_path, {"d1.wav": SOUND}), language="spa, English,pt-BR")
    assert asked == [("es", "en", "pt")] and result.run["details"]["corpus"]["language"] == "en"


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["no settings", "a teacher's heads"])
def test_a_whisper_folder_with_faulty_settings_is_mended(tmp_path, monkeypatch, fault):
    import huggingface_hub
    from transformers import AutoTokenizer, WhisperForConditionalGeneration

    monkeypatch.setattr(huggingface_hub, "cached_assets_path", lambda *_: tmp_path)
    model, folder = WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny"), tmp_path / "model"
    model.generation_config.alignment_heads = [[5, 3], [5, 9], [8, 0]]
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained("openai/whisper-tiny").save_pretrained(folder)
    if fault == "no settings":
        (folder / "generation_config.json").unlink()
    result = infotalk.transcribe(Path(__file__).parents[3] / "examples/recordings", model=str(folder))
    assert len(result.words) > 15 and set(result.utterances["language"].dropna()) == {"en"}
