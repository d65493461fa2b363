"""From one dialogue's recordings to its speakers' contours and syllables. This work is mapped over chunks."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.similarity.syllables import FEATURES, semitones, syllable_table
from infotalk.corpus.audio import FRAME_RATE, STEP
from infotalk.corpus.audio.channels import CLEAR_DB, own_frames
from infotalk.corpus.audio.recordings import Recording
from infotalk.corpus.audio.sound import frame_samples
from infotalk.corpus.audio.speech import speaking_frames
from infotalk.corpus.audio.tracks import Track, open_tracks, place_speakers
from infotalk.corpus.file_names import legible
from infotalk.engine.chunks import Frames
from infotalk.errors import InputError, Note, import_extra

_ANY_VOICE_HZ = (60.0, 600.0)
_LOWEST_FLOOR_HZ = 50.0
_INTENSITY_FLOOR_HZ = 100.0  # Praat's window is then 32 ms in effect.
_PADDING_SECONDS = 0.1  # Silence goes on each side, since Praat refuses a sound shorter than its window.
_CONTEXT_FRAMES = 4  # Half of Praat's longest window is read on each side of a stretch.
_VOICED_SHARE = 0.4  # It is under a half, so a frame halfway to one of Praat's voiced frames is voiced in any rounding.
_BLOCK_FRAMES = 60 * FRAME_RATE  # Sound is read a minute at a time, to bound the memory.
_SURVEY_SECONDS, _SURVEY_STEP = 30, 0.04  # A coarse sample is enough to find a speaker's range.
_LEAST_VOICED = 10  # The quartiles of fewer frames are no guide to that range.
_EXCERPT_FRAMES = 4 * FRAME_RATE
_COARSE_STEP = 0.02  # Frames that are more seconds apart miss short syllables.
_OVERRUN_SECONDS = 1.0  # A transcript may run on this long after its recording, since its times are rough.
_KEYS = {"dialogue": "str", "speaker": "str"}
_TABLES: dict[str, dict[str, str]] = {
    "syllables": _KEYS | {"position": "int64", "ipu": "int64"} | dict.fromkeys(["start", "end", *FEATURES], "float64"),
    "channels": _KEYS
    | {"file": "str", "channel": "int64", "chosen_by": "str", "shared": "bool", "n_syllables": "int64"}
    | dict.fromkeys(["margin_db", "pitch_floor", "pitch_ceiling", "seconds_measured", "seconds_left_out"], "float64"),
    "contours": _KEYS | dict.fromkeys(["time", "pitch", "intensity"], "float64"),
    "notes": dict.fromkeys(Note._fields, "str"),
}


def _sound(samples: np.ndarray, rate: int) -> Any:
    padding = round(_PADDING_SECONDS * rate)
    return import_extra("parselmouth", "audio").Sound(np.pad(samples, padding), rate, -padding / rate)


def _samples_around(track: Track, frames: np.ndarray) -> tuple[np.ndarray, int, np.ndarray]:
    """The sound of some frames with a little on each side, its rate, and which of its frames those are."""
    reach = np.arange(-_CONTEXT_FRAMES, _CONTEXT_FRAMES + 1)
    widened = np.unique(np.clip(frames[:, None] + reach, 0, track.n_frames - 1))
    return *frame_samples(track.recording.path, track.channel, widened), np.isin(widened, frames)


def _pitch_range(track: Track, frames: np.ndarray) -> tuple[float, float]:
    """A speaker's pitch floor and ceiling in Hz, from a first pass over whole seconds spread over the speech.

    They are 0.75 times the first quartile and 2.5 times the third (Hirst 2011).
    """
    seconds = np.arange(len(frames)) // FRAME_RATE
    chosen = np.linspace(0, seconds[-1], _SURVEY_SECONDS).round()
    samples, rate, own = _samples_around(track, frames[np.isin(seconds, chosen)])
    pitch = _sound(samples, rate).to_pitch_ac(_SURVEY_STEP, _ANY_VOICE_HZ[0], pitch_ceiling=_ANY_VOICE_HZ[1])
    hertz = pitch.selected_array["frequency"]
    hertz = hertz[(hertz > 0) & own[np.clip((pitch.xs() / STEP).astype(int), 0, len(own) - 1)]]
    if len(hertz) < _LEAST_VOICED:
        return _ANY_VOICE_HZ
    low, high = np.percentile(hertz, [25, 75])
    return float(max(round(0.75 * low), _LOWEST_FLOOR_HZ)), float(round(2.5 * high))


def _contours(samples: np.ndarray, rate: int, *, floor: float, ceiling: float) -> tuple[np.ndarray, np.ndarray]:
    """Pitch in Hz (NaN where unvoiced) and intensity in dB at the middle of each frame.

    Praat puts the two on different grids, so they are aligned by time.
    """
    sound = _sound(samples, rate)
    times = (np.arange(round(len(samples) / rate / STEP)) + 0.5) * STEP
    pitch = sound.to_pitch_ac(STEP, floor, pitch_ceiling=ceiling)
    voiced = np.interp(times, pitch.xs(), pitch.selected_array["frequency"] > 0)
    hertz = np.interp(times, pitch.xs(), pitch.selected_array["frequency"]) / np.maximum(voiced, _VOICED_SHARE)
    level = sound.to_intensity(_INTENSITY_FLOOR_HZ, STEP)
    return np.where(voiced > _VOICED_SHARE, hertz, np.nan), np.interp(times, level.xs(), level.values[0])


def _own_contours(track: Track, own: np.ndarray, given: Any) -> tuple[np.ndarray, np.ndarray, tuple[float, float]]:
    """Pitch and intensity in a speaker's own frames, NaN elsewhere, and the pitch range that was used."""
    frames = np.flatnonzero(own)
    pitch, intensity = np.full((2, len(own)), np.nan)
    if track.table:
        pitch[frames], intensity[frames] = track.table.pitch[frames], track.table.intensity[frames]
    if track.table or not len(frames):
        return pitch, intensity, (np.nan, np.nan)
    floor, ceiling = given or _pitch_range(track, frames)
    for block in np.array_split(frames, -(-len(frames) // _BLOCK_FRAMES)):
        samples, rate, wanted = _samples_around(track, block)
        hertz, decibels = _contours(samples, rate, floor=floor, ceiling=ceiling)
        pitch[block], intensity[block] = hertz[wanted], decibels[wanted]
    return pitch, intensity, (floor, ceiling)


def _positions(units: pd.DataFrame, spans: pd.DataFrame) -> np.ndarray:
    """The utterance that each unit's middle falls in."""
    spans = spans.sort_values("start")
    latest = np.searchsorted(spans["start"], (units["start"] + units["end"]) / 2, side="right") - 1
    return spans["position"].to_numpy()[np.maximum(latest, 0)]


def _excerpt(pitch: np.ndarray, intensity: np.ndarray, units: pd.DataFrame, *, start: float | None) -> pd.DataFrame:
    """Four seconds of the contours, from `start` or where the units lie thickest."""
    if start is None:
        onsets = units["start"].to_numpy()
        following = np.searchsorted(onsets, onsets + _EXCERPT_FRAMES * STEP) - np.arange(len(onsets))
        start = onsets[np.argmax(following)] - 0.1 if len(onsets) else 0
    first = max(min(round(start / STEP), len(pitch) - _EXCERPT_FRAMES), 0)
    frames = np.arange(first, min(first + _EXCERPT_FRAMES, len(pitch)))
    times = ((frames + 0.5) * STEP).round(3)
    return pd.DataFrame({"time": times, "pitch": semitones(pitch[frames]), "intensity": intensity[frames]})


def _doubts(spans: pd.DataFrame, track: Track, *, lift: float, margin: float, n_units: int) -> Iterator[str]:
    """Signs that a speaker's track is not all that it should be."""
    if spans["end"].max() > track.n_frames * STEP + _OVERRUN_SECONDS:
        yield "the transcript runs on after the recording ends; that speech is not measured"
    if lift < CLEAR_DB / 2:
        yield "the recording is hardly louder in this speaker's words than in pauses; check that the times fit it"
    if n_units < spans["n_words"].sum() / 2:
        yield "fewer than half as many syllables were found as there are words; check the figure of syllables"
    if margin < CLEAR_DB:
        yield "the files' energy does not bear out their names; check that the times fit them"
    if track.recording.speaker not in (None, spans["speaker"].iloc[0]):
        yield "the file with this speaker's name holds another's voice; the one that holds theirs was used"
    if track.table and track.table.step > _COARSE_STEP:
        yield (
            f"frames {track.table.step * 1000:.0f} ms apart miss short syllables, and their curves are mostly "
            "interpolation; export them every 10 ms"
        )


def _lift(level: np.ndarray, own: np.ndarray, pauses: np.ndarray) -> float:
    """By how many dB a speaker's words exceed the dialogue's pauses. It is NaN if either is under a second."""
    enough = min(own.sum(), pauses.sum()) >= FRAME_RATE
    return float(level[own].mean() - level[pauses].mean()) if enough else np.nan


def join_tables(parts: Iterable[Frames]) -> dict[str, pd.DataFrame]:
    """Each table's rows from all the parts, with its columns even if there are none."""
    parts = list(parts)
    tables = {}
    for name, types in _TABLES.items():
        if pieces := [part[name] for part in parts if name in part]:
            tables[name] = pd.concat(pieces, ignore_index=True)[list(types)]
        else:
            tables[name] = pd.DataFrame(columns=list(types)).astype(types)
    return tables


def _note(where: str, why: str) -> Frames:
    return {"notes": pd.DataFrame([Note("recording", where, why)])}


def _analyse(dialogue: str, spans: pd.DataFrame, job: dict[str, Any]) -> Iterator[Frames]:
    """Parts of the tables, speaker by speaker."""
    tracks, levels = open_tracks([Recording(Path(path), speaker) for path, speaker, _ in job["files"]])
    heard = {name: speaking_frames(own, levels.shape[1]) for name, own in spans.groupby("speaker", sort=False)}
    worded = dict(iter(spans[spans["n_words"] > 0].groupby("speaker", sort=False)))
    words = {name: speaking_frames(own, levels.shape[1]) for name, own in worded.items()}
    speakers = [name for name in words if words[name].any()]
    if not speakers:
        yield _note(dialogue, "none of the transcript's words falls within it")
        return
    in_words = np.array([words[name] for name in speakers])
    placed = place_speakers(dialogue, speakers, given=job["channels"], tracks=tracks, levels=levels, speaking=in_words)
    others = [name for name in heard if name not in speakers and heard[name].any()]
    speaking = np.array([heard[name] for name in speakers + others])
    clean = own_frames(levels, speaking, np.append(placed.tracks, np.full(len(others), -1)))
    for number, speaker in enumerate(speakers):
        where = f"{dialogue}, {speaker}"
        if placed.tracks[number] < 0:
            yield _note(where, "no file has this speaker's name")
            continue
        track = tracks[placed.tracks[number]]
        own = clean[number] & words[speaker] & (np.arange(levels.shape[1]) < track.n_frames)
        pitch, intensity, (floor, ceiling) = _own_contours(track, own, job["pitch_range"].get(speaker))
        units = syllable_table(pitch, intensity)
        lift = _lift(levels[placed.tracks[number]], words[speaker], speaking.sum(axis=0) == 0)
        for why in _doubts(worded[speaker], track, lift=lift, margin=placed.margins[number], n_units=len(units)):
            yield _note(where, why)
        channel = {
            "file": legible(track.recording.path.name),
            "channel": track.channel + 1,
            "chosen_by": placed.how[number],
            "margin_db": placed.margins[number],
            "shared": (placed.tracks == placed.tracks[number]).sum() > 1,
            "pitch_floor": floor,
            "pitch_ceiling": ceiling,
            "seconds_measured": own.sum() / FRAME_RATE,
            "seconds_left_out": (words[speaker] & ~own).sum() / FRAME_RATE,
            "n_syllables": len(units),
        }
        keys = {"dialogue": dialogue, "speaker": speaker}
        yield {
            "syllables": units.assign(**keys, position=_positions(units, worded[speaker])),
            "channels": pd.DataFrame([keys | channel]),
            "contours": _excerpt(pitch, intensity, units, start=job["excerpt"]).assign(**keys),
        }


def analyse_chunk(skip_bad: bool, spans: pd.DataFrame) -> Frames:
    """The tables of one dialogue, from its timed spans. Their `job` column says, in JSON, what to read and how."""
    dialogue = spans["dialogue"].iloc[0]
    try:
        return join_tables(_analyse(dialogue, spans, json.loads(spans["job"].iloc[0])))
    except InputError as error:
        if not skip_bad:
            raise InputError(f"{error}. --skip-bad goes on without this dialogue's recording") from error
        return join_tables([_note(dialogue, legible(error))])
