"""Sound files, read a block at a time, so that memory does not grow with their length."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from infotalk.corpus.audio import FRAME_RATE, media
from infotalk.corpus.audio.damage import stretches_lost
from infotalk.errors import InputError, import_extra

_OGG = (".ogg", ".opus")
SUFFIXES = (".wav", ".flac", *_OGG, ".aif", ".aiff", ".sph", *media.SUFFIXES)
SPEECH_RATE = 16_000  # samples a second, as speech detectors and recognisers take them
_SILENCE = 1e-10  # the power that digital silence is given: -100 dB of full scale
_BLOCK_SECONDS = 10
_LOWEST_RATE = 2000
_OGG_PAGE = 2**20  # the most samples that a page of Vorbis holds
_SHORT_CHUNK = re.compile(r"^ *(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)  # in libsndfile's log
_SHORT_PAGE = "lacks an end-of-stream bit.\nOgg: Junk after the last page"
_UNKNOWN_SIZE = 2**31 - 2**16  # from here up, a size is what a program writes that cannot go back to the header


@contextmanager
def _open_sound(path: Path) -> Iterator[Any]:
    soundfile = import_extra("soundfile", "audio")
    try:
        with soundfile.SoundFile(os.fsencode(path) if os.name == "posix" else path) as file:
            yield file
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"{path}: cannot be read as sound ({error.error_string.rstrip('.')}). "
            "If it was cut off, copy it again; else export it as WAV or FLAC"
        ) from error


def lost_stretches(path: Path) -> list[tuple[float, float]]:
    """The starts and ends, in seconds, of what cannot be decoded and is read as silence."""
    return stretches_lost(media.damage_in(path)) if path.suffix.lower() in (*_OGG, *media.SUFFIXES) else []


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    # libsndfile would close up a hole in an Ogg file.
    is_media = path.suffix.lower() in media.SUFFIXES or lost_stretches(path)
    with (media.open_media if is_media else _open_sound)(path) as file:
        if file.samplerate < _LOWEST_RATE:
            raise InputError(f"{path}: {file.samplerate} samples a second cannot hold speech. Export it again")
        yield file


def _read(file: Any, n_samples: int) -> np.ndarray:
    samples = file.read(n_samples, dtype="float32", always_2d=True)
    if not np.isfinite(samples).all():
        raise InputError(f"{file.name}: some samples are not numbers. Export it again")
    return samples


def _move(file: Any, *, now: int, to: int) -> None:
    """Go forward to a sample.

    A GSM file can only be read on. In Ogg, libsndfile's seek is exact only in a fresh file and before its last page.
    """
    if isinstance(file, media.Media) or (file.seekable() and file.format != "OGG"):
        file.seek(to)
        return
    if now == 0 and file.seekable():
        now = file.seek(max(0, min(to, file.frames - _OGG_PAGE)))
    for at in range(now, to, _OGG_PAGE):
        _read(file, min(_OGG_PAGE, to - at))


def count_channels(path: Path) -> int:
    with _opened(path) as file:
        return int(file.channels)


def count_sound_tracks(path: Path) -> int:
    with _opened(path) as file:
        return file.n_tracks if isinstance(file, media.Media) else 1


def frame_power(path: Path) -> np.ndarray:
    """Each channel's power in each whole frame, as channels by frames; full scale is 1."""
    with _opened(path) as file:
        edges = np.arange(_BLOCK_SECONDS * FRAME_RATE + 1) * file.samplerate // FRAME_RATE
        blocks = [np.empty((file.channels, 0), np.float32)]
        while len(samples := _read(file, edges[-1])) >= edges[1]:
            whole = edges[edges <= len(samples)]
            channels = np.ascontiguousarray(samples[: whole[-1]].T)
            channels -= channels.mean(axis=1, keepdims=True)  # a constant offset is not sound
            sums = np.add.reduceat(np.square(channels, out=channels), whole[:-1], axis=1)
            blocks.append((sums / np.diff(whole)).astype(np.float32))
    return np.concatenate(blocks, axis=1) + _SILENCE


def frame_samples(path: Path, channel: int, frames: np.ndarray) -> tuple[np.ndarray, int]:
    """One channel's samples in some ascending frames, end to end, and the sampling rate."""
    firsts = np.flatnonzero(np.diff(frames, prepend=-2) > 1)
    with _opened(path) as file:
        # Edges are rounded from the start each time, so that a rate such as 22,050 Hz does not drift.
        edges = np.append(firsts, len(frames)) * file.samplerate // FRAME_RATE
        joined, now = np.zeros(edges[-1]), 0
        for first, begin, end in zip(frames[firsts], edges[:-1], edges[1:], strict=True):
            sample = int(first) * file.samplerate // FRAME_RATE
            _move(file, now=now, to=sample)
            samples = _read(file, end - begin)[:, channel]
            now = max(now, sample) + len(samples)
            joined[begin : begin + len(samples)] = samples
        return joined, file.samplerate


def at_speech_rate(samples: np.ndarray, rate: int) -> np.ndarray:
    """Samples, along the first axis, at `SPEECH_RATE`."""
    from scipy.signal import resample_poly

    return resample_poly(samples, SPEECH_RATE, rate).astype(np.float32)


def speech_blocks(path: Path, seconds: int) -> Iterator[np.ndarray]:
    """The whole file at `SPEECH_RATE`, in blocks of channels by samples."""
    with _opened(path) as file:
        while len(samples := _read(file, seconds * file.samplerate)):
            yield at_speech_rate(samples - samples.mean(axis=0), file.samplerate).T


def declared_seconds(path: Path) -> float:
    """How long a file's header says that it is; 0 if it does not say.

    A file that was cut off holds less. It is infinite for one that breaks off and does not say.
    """
    with _opened(path) as file:
        seconds = file.frames / file.samplerate if file.frames < 2**62 else 0.0
        log = "" if isinstance(file, media.Media) else file.extra_info
        if sizes := _SHORT_CHUNK.search(log):
            declared, found = map(int, sizes.groups())
            return seconds * declared / max(found, 1) if declared < _UNKNOWN_SIZE else 0.0
        return np.inf if _SHORT_PAGE in log else seconds
