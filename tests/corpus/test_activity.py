"""Who speaks when, from levels; and the sound of video files."""

import numpy as np
import pytest
import soundfile
from scipy.signal import butter, fftconvolve, lfilter, resample_poly
from spoken import chances, with_bleed, write_media
from synthetic_speech import RATE, dialogue, voice

from infotalk.corpus.audio.activity import own_speech, separate_tracks
from infotalk.corpus.audio.channels import decibels
from infotalk.corpus.audio.sound import declared_seconds, frame_power, frame_samples, lost_stretches
from infotalk.errors import InputError

TRANSCRIPT, SOUND = dialogue(n_turns=12)


def heard(sound):
    """The tracks that have a voice of their own, each with its stretches in seconds."""
    levels = decibels((sound.T.reshape(sound.shape[1], -1, RATE // 100) ** 2).mean(axis=2) + 1e-10)
    kept, losses = separate_tracks(levels, chances(levels))
    speech = own_speech(levels[kept], chances(levels)[kept], losses)
    return {track: stretches / 100 for track, stretches in zip(kept.tolist(), speech, strict=True)}


def times(speaker):
    return TRANSCRIPT.loc[TRANSCRIPT["speaker"] == speaker, ["start", "end"]].to_numpy()


@pytest.mark.parametrize("gains", [(1, 1), (1, 0.05), (0.05, 1)])
@pytest.mark.parametrize("loss", [80, 20, 9])
def test_each_track_gives_its_own_turns_whatever_the_bleed_and_the_gains(loss, gains):
    found = heard(with_bleed(SOUND, loss) * gains)
    assert found[0] == pytest.approx(times("A"), abs=0.06)
    assert found[1] == pytest.approx(times("B"), abs=0.06)


def test_a_backchannel_within_the_other_speakers_turn_keeps_its_time():
    sound = SOUND.copy()
    sound[round(0.8 * RATE) :][: round(0.2 * RATE), 1] += voice(220, 0.15, 1, np.random.default_rng(1))
    found = heard(with_bleed(sound, 18))
    assert found[1][0] == pytest.approx([0.8, 1.0], abs=0.06)
    assert found[0] == pytest.approx(times("A"), abs=0.06)


@pytest.mark.parametrize("extra", [SOUND.sum(axis=1), 0.2 * SOUND.sum(axis=1), 0 * SOUND[:, 0]])
def test_a_mix_an_unworn_microphone_or_a_dead_track_is_no_speaker(extra):
    assert list(heard(np.c_[extra, SOUND])) == [1, 2]


@pytest.mark.parametrize("gain", [1, -1, 0.1])
def test_one_sound_on_two_tracks_is_one_track(gain):
    assert list(heard(SOUND.sum(axis=1, keepdims=True) * [1, gain])) == [0]


@pytest.mark.parametrize("change", ["low and high", "echo", "slap", "delay"])
def test_real_voices_filtered_or_echoed_on_a_second_track_are_one_track(shared, change):
    call, rate = soundfile.read(shared / "data/audio/spokenwoz/SNG0072.wav", stop=40 * 8000)
    mixed, rng = resample_poly(call.sum(axis=1), RATE, rate), np.random.default_rng(0)
    room = rng.normal(size=RATE) * 10 ** (-2 * np.arange(RATE) / RATE)
    tracks = {
        "low and high": [lfilter(*butter(4, 800, kind, fs=RATE), mixed) for kind in ("low", "high")],
        "echo": [mixed, fftconvolve(mixed, room / np.linalg.norm(room))[: len(mixed)]],
        "slap": [mixed, mixed + 0.6 * np.roll(mixed, RATE // 4)],
        "delay": [mixed, np.roll(mixed, RATE // 3)],
    }[change]
    assert len(heard(np.transpose(tracks) + rng.normal(0, 1e-4, (len(mixed), 2)))) == 1


@pytest.mark.parametrize(
    ("name", "codec", "picture"),
    [
        ("x.m4a", "aac", False),
        ("x.mp3", "mp3", False),
        ("x.mp4", "aac", True),
        ("x.webm", "libopus", False),
    ],
)
def test_video_and_m4a_have_their_sound_at_the_right_times(tmp_path, name, codec, picture):
    write_media(tmp_path / name, SOUND, codec, picture=picture)
    soundfile.write(tmp_path / "x.wav", SOUND, RATE)
    exact = frame_power(tmp_path / "x.wav")
    coded = frame_power(tmp_path / name)[:, : exact.shape[1]]
    assert np.corrcoef(coded.ravel(), exact.ravel())[0, 1] > 0.98
    frames = np.r_[50:120, 1450:1520]  # the second stretch is reached by a jump
    samples, rate = frame_samples(tmp_path / name, 0, frames)
    assert (samples.reshape(-1, rate // 100) ** 2).mean(axis=1) == pytest.approx(coded[0, frames], rel=0.3, abs=1e-4)


def test_a_gap_in_a_sound_track_moves_nothing_after_it(tmp_path):
    write_media(tmp_path / "x.mkv", SOUND, "flac", gap=(3, 6))
    power = frame_power(tmp_path / "x.mkv")
    assert power[:, 400:550].max() < 1e-8
    assert power[0, 885:975].min() > 1e-5 > power[0, 985:1150].max()


def test_a_video_with_no_sound_says_so(tmp_path):
    write_media(tmp_path / "x.mp4", None, picture=True)
    with pytest.raises(InputError, match="no sound track"):
        frame_power(tmp_path / "x.mp4")


@pytest.mark.parametrize("name", ["x.wav", "x.aiff", "x.mp3", "x.mkv", "x.avi"])
def test_a_cut_off_file_still_says_how_long_it_was(tmp_path, name):
    path = tmp_path / name
    write_media(path, SOUND, "mp3") if path.suffix in (".mkv", ".avi") else soundfile.write(path, SOUND, RATE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert declared_seconds(path) == pytest.approx(len(SOUND) / RATE, rel=0.02)
    assert frame_power(path).shape[1] / 100 == pytest.approx(len(SOUND) / RATE / 2, rel=0.1)


def test_an_ogg_file_that_breaks_off_is_known_to_be_longer(tmp_path):
    soundfile.write(path := tmp_path / "x.ogg", SOUND, RATE)
    assert declared_seconds(path) == pytest.approx(len(SOUND) / RATE)
    path.write_bytes(path.read_bytes()[:-5000])
    assert declared_seconds(path) == np.inf


def test_mp3_files_put_end_to_end_are_read_to_the_end(tmp_path):
    write_media(path := tmp_path / "x.mp3", SOUND, "mp3")
    path.write_bytes(2 * path.read_bytes())
    assert frame_power(path).shape[1] / 100 == pytest.approx(2 * len(SOUND) / RATE, rel=0.02)
    assert not lost_stretches(path)


def test_a_length_that_is_only_estimated_is_not_declared(tmp_path):
    write_media(path := tmp_path / "x.aac", SOUND)
    assert declared_seconds(path) == 0


def test_a_jump_may_land_within_a_frame(tmp_path):
    write_media(path := tmp_path / "x.mpg", SOUND, "mp2")
    samples, rate = frame_samples(path, 0, frames := np.r_[1450:1520])
    power = (samples.reshape(-1, rate // 100) ** 2).mean(axis=1)
    assert power == pytest.approx(frame_power(path)[0, frames], rel=0.3, abs=1e-4)


@pytest.mark.parametrize("filling", ["noise", "zeros"])
@pytest.mark.parametrize("kind", ["constant.mp3", "variable.mp3", "x.aac", "x.ogg"])
def test_damaged_bytes_are_silence_and_move_nothing_after_them(tmp_path, kind, filling):
    path = tmp_path / kind
    if kind in ("variable.mp3", "x.ogg"):
        soundfile.write(path, SOUND, RATE)
    else:
        write_media(path, SOUND, path.suffix[1:])
    whole, data = frame_power(path)[0], bytearray(path.read_bytes())
    assert not lost_stretches(path)
    size = len(data) // 6
    data[2 * size : 3 * size] = np.random.default_rng(0).bytes(size) if filling == "noise" else bytes(size)
    (path := tmp_path / f"damaged{path.suffix}").write_bytes(data)
    power, lost = frame_power(path)[0], lost_stretches(path)
    last_ends = [np.flatnonzero(own > 1e-4)[-1] / 100 for own in (whole, power)]
    assert last_ends[1] == pytest.approx(last_ends[0], abs=0.3 if kind == "x.aac" else 0.1)  # AAC declares no length
    assert 4 < lost[0][0] < 6.5 and 8 < lost[-1][1] < 12  # Ogg loses whole pages, which hold two seconds
    samples, rate = frame_samples(path, 0, frames := np.r_[1450:1520])
    assert (samples.reshape(-1, rate // 100) ** 2).mean(axis=1) == pytest.approx(power[frames], rel=0.3, abs=1e-4)


def test_a_file_that_cannot_seek_is_read_on(tmp_path):
    soundfile.write(path := tmp_path / "x.wav", SOUND[:, 0], RATE, "GSM610")
    whole, frames = soundfile.read(path, 17 * RATE)[0].reshape(-1, RATE // 100), np.r_[50:120, 1450:1520]
    assert frame_samples(path, 0, frames)[0] == pytest.approx(whole[frames].ravel())
