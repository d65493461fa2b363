"""One dialogue's recordings to its utterances: who speaks when, with no words."""

from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.corpus.audio import FRAME_RATE, STEP
from infotalk.corpus.audio.activity import own_speech, runs, separate_tracks, with_speech
from infotalk.corpus.audio.detector import speech_chances
from infotalk.corpus.audio.grouping import Take
from infotalk.corpus.audio.pieces import as_clips
from infotalk.corpus.audio.recordings import Recording
from infotalk.corpus.audio.sound import count_sound_tracks, declared_seconds, lost_stretches
from infotalk.corpus.audio.speech import speaking_frames
from infotalk.corpus.audio.tracks import Track, open_tracks
from infotalk.corpus.file_names import legible
from infotalk.errors import InputError, Note

_SLACK_SECONDS = 1.0
_LEAST_SHARE = 0.02  # of the talk, below which a track may have no speaker at all
_LEAST_HEARD = 0.5  # of the time that an RTTM file gives to speakers


class Heard(NamedTuple):
    """`utterances` has `speaker`, `start`, `end`, `audio_file`, `audio_channel` and `track`.

    `clips` is the sound that a recogniser should get: `track`, `first` and `last` frame (exclusive).
    `tracks` has, for each `track`, the `file` and `channel` (from 0) that it is, or those that are mixed in it.
    """

    utterances: pd.DataFrame
    clips: pd.DataFrame
    tracks: pd.DataFrame
    notes: pd.DataFrame


class _Sound(NamedTuple):
    """A take's tracks, their levels and chances of speech, and the separate voices among them."""

    tracks: list[Track]
    levels: np.ndarray
    chances: np.ndarray
    kept: np.ndarray
    losses: np.ndarray


def _open(take: Take) -> _Sound:
    tracks, levels = open_tracks([Recording(path, named.get("speaker")) for path, named in take.files.items()])
    chances = np.zeros_like(levels)
    for path in take.files:
        own = [number for number, track in enumerate(tracks) if track.recording.path == path]
        n_frames = tracks[own[0]].n_frames
        chances[own, :n_frames] = speech_chances(path, levels[own, :n_frames])
    # A speaker's own file may be stereo. Its loudest channel stands for it.
    usable, loudness = np.ones(len(tracks), bool), np.percentile(levels, 99, axis=1)
    for path in (path for path, named in take.files.items() if "speaker" in named):
        own = [number for number, track in enumerate(tracks) if track.recording.path == path]
        usable[own] = np.arange(len(own)) == loudness[own].argmax()
    tracks, levels, chances = [tracks[one] for one in np.flatnonzero(usable)], levels[usable], chances[usable]
    return _Sound(tracks, levels, chances, *separate_tracks(levels, chances))


def _place(track: Track) -> str:
    path = track.recording.path
    return str(path) if track.recording.speaker else f"{path}, channel {track.channel + 1}"


def _other_tracks(path: Path) -> list[str]:
    n_tracks = count_sound_tracks(path)
    why = f"only the first of its {n_tracks} sound tracks is read. If each is a speaker's, export each as a file"
    return [why] * (n_tracks > 1)


def _unheard(sound: _Sound) -> Iterator[Note]:
    lengths = {track.recording.path: track.n_frames * STEP for track in sound.tracks}
    for path, seconds in lengths.items():
        yield from (Note("recording", str(path), why) for why in _other_tracks(path))
        if lost := lost_stretches(path):
            (start, end), total = lost[0], sum(end - start for start, end in lost)
            why = f"{total:,.1f} s of it is damaged and counts as silence, first from {start:,.1f} to {end:,.1f} s"
            yield Note("recording", str(path), f"{why}. Copy it again")
        if (declared := declared_seconds(path)) > 1.01 * seconds + _SLACK_SECONDS:
            whole = f" of the {declared:,.0f} s that it should" if np.isfinite(declared) else ""
            yield Note("recording", str(path), f"it is cut off: it holds {seconds:,.0f} s{whole}. Copy it again")
        elif (missing := max(lengths.values()) - seconds) > _SLACK_SECONDS:
            why = f"it is {missing:,.0f} s shorter than another file of its dialogue. Check that they start together"
            yield Note("recording", str(path), why)


def _no_speech(take: Take) -> InputError:
    return InputError(f"{', '.join(map(str, take.files))}: no speech was found in it. Check that it is the right file")


def _refuse_to_guess(take: Take, sound: _Sound) -> None:
    """One voice track may hold anybody, unless a file's name says whose it is."""
    live, path = with_speech(sound.levels, sound.chances), next(iter(take.files))
    if len(sound.kept) > 1 or (len(live) == 1 and sound.tracks[live[0]].recording.speaker):
        return
    for why in _other_tracks(path):
        raise InputError(f"{path}: who speaks is not known, and {why}. If not, give {take.dialogue}.rttm beside it")
    if len(live) > 1:
        fault = f"its {'channels' if len(take.files) == 1 else 'files'} hold the same voices"
    else:
        fault = "it has one channel" if len(sound.tracks) == 1 else f"only channel {live[0] + 1} has speech"
    if (path.parent / f"{take.dialogue}.rttm").exists():
        fault += f", and {take.dialogue}.rttm gives no turns for it"
    pairing = f"If each speaker has a file: {take.mend}. " * (len(take.files) == 1)
    raise InputError(
        f"{', '.join(map(str, take.files))}: {fault}, so who speaks is not known. "
        f"If you have a transcript, sync gives it the times: infotalk sync TRANSCRIPT --audio {path.name}. "
        f"Else put an RTTM file beside it, as {take.dialogue}.rttm; pyannote.audio and NeMo write those. {pairing}"
        f"If {path.name} is one person talking alone: --name-pattern '{{speaker}}'"
    )


def _left_out(sound: _Sound) -> Iterator[Note]:
    live = with_speech(sound.levels, sound.chances)
    for number in np.setdiff1d(np.arange(len(sound.tracks)), sound.kept):
        why = "it has only voices that other tracks have" if number in live else "no speech was found in it"
        yield Note("recording", _place(sound.tracks[number]), f"{why}, so it gives no speaker")


def _letter(number: int) -> str:
    return ascii_uppercase[number] if number < len(ascii_uppercase) else str(number + 1)


def _source(track: Track) -> dict[str, object]:
    return {"audio_file": legible(track.recording.path.absolute()), "audio_channel": track.channel + 1}


def _by_track(take: Take, sound: _Sound) -> tuple[pd.DataFrame, pd.DataFrame, list[Note]]:
    """Each separate track is a speaker, named by its file or lettered by its channel."""
    if not take.is_typed:
        _refuse_to_guess(take, sound)
    utterances, clips, notes = [], [], list(_left_out(sound))
    speech = own_speech(sound.levels[sound.kept], sound.chances[sound.kept], sound.losses)
    all_talk = sum(np.diff(stretches).sum() for stretches in speech)
    for number, stretches in zip(sound.kept.tolist(), speech, strict=True):
        track = sound.tracks[number]
        columns = {"speaker": _letter(number), **take.files[track.recording.path], **_source(track), "track": number}
        utterances.append(pd.DataFrame(stretches / FRAME_RATE, columns=["start", "end"]).assign(**columns))
        clips.append(as_clips(stretches, sound.levels[number, : track.n_frames]).assign(track=number))
        if np.diff(stretches).sum() < _LEAST_SHARE * all_talk:
            why = "it has hardly any speech. If its speaker is on another's track, give a diarizer's RTTM file"
            notes.append(Note("recording", _place(track), why))
    return pd.concat(utterances), pd.concat(clips), [] if take.is_typed else notes


def _cut_at_turns(stretches: np.ndarray, turns: pd.DataFrame) -> np.ndarray:
    """Stretches of a shared track, cut where somebody begins, since each speaker may use another language."""
    begins = np.unique((turns["start"] * FRAME_RATE).round().astype(int))
    is_inside = np.searchsorted(stretches.ravel(), begins) % 2 == 1
    cuts = np.setdiff1d(begins[is_inside], stretches)
    return np.sort(np.concatenate([stretches.ravel(), cuts, cuts])).reshape(-1, 2)


def _by_rttm(take: Take, turns: pd.DataFrame, sound: _Sound) -> tuple[pd.DataFrame, pd.DataFrame, list[Note]]:
    """The RTTM's turns, as far as the recording goes. Its separate tracks, if it has several, are heard mixed."""
    track, n_frames, notes = sound.tracks[sound.kept[0]], sound.levels.shape[1], []
    level, chance = sound.levels[sound.kept].max(axis=0), sound.chances[sound.kept].max(axis=0)
    speech = own_speech(level[None], chance[None], np.zeros((1, 1)))[0]
    if turns["end"].max() > n_frames * STEP + _SLACK_SECONDS:
        notes.append(Note("recording", str(track.recording.path), "its RTTM runs on after it ends; that is left out"))
    turns = turns.assign(end=turns["end"].clip(upper=n_frames * STEP)).query("start < end")
    given = speaking_frames(turns, n_frames)
    heard = speaking_frames(pd.DataFrame(speech / FRAME_RATE, columns=["start", "end"]), n_frames)
    if (given & heard).sum() <= _LEAST_HEARD * given.sum():
        raise InputError(
            f"{track.recording.path}: most of the time that its RTTM file gives to speakers has no speech. "
            "Check that the two belong together"
        )
    if (spare := (heard & ~given).sum()) > 0.1 * heard.sum():
        why = f"its RTTM gives {spare * STEP:,.0f} s of its speech to nobody; that is left out"
        notes.append(Note("recording", str(track.recording.path), why))
    source = _source(track) | ({"audio_channel": np.nan} if len(sound.kept) > 1 else {})
    fields = {key: value for key, value in take.files[track.recording.path].items() if key != "speaker"}
    utterances = turns[["speaker", "start", "end"]].assign(**fields, **source, track=-1)
    return utterances, as_clips(_cut_at_turns(runs(given & heard), turns), level).assign(track=-1), notes


def listen(take: Take) -> Heard:
    """Who speaks when in a take. Speakers are never guessed: they come from separate tracks or from an RTTM file."""
    sound = _open(take)
    if not len(sound.kept):
        raise _no_speech(take)
    utterances, clips, notes = _by_track(take, sound) if take.turns is None else _by_rttm(take, take.turns, sound)
    if utterances.empty:
        raise _no_speech(take)
    tracks = pd.DataFrame(
        [
            (number if take.turns is None else -1, legible(track.recording.path.absolute()), track.channel)
            for number, track in enumerate(sound.tracks)
            if number in sound.kept
        ],
        columns=["track", "file", "channel"],
    )
    utterances = utterances.drop(columns="dialogue", errors="ignore").astype({"audio_channel": "Int64"})
    return Heard(
        utterances.sort_values("start", kind="stable", ignore_index=True),
        clips.reset_index(drop=True),
        tracks,
        pd.DataFrame(
            [list(map(legible, note)) for note in (*_unheard(sound), *notes)], columns=Note._fields, dtype="str"
        ),
    )
