"""The sound of video, m4a, MP3 and other containers, decoded by FFmpeg's libraries through PyAV."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from infotalk.corpus.audio.damage import UNSTAMPED, Damage, decoded, find_damage
from infotalk.errors import InputError, import_extra

_VIDEO = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".mpg")
# libsndfile reads MP3 too, but only as far as a length that it may have guessed.
SUFFIXES = (".mp3", ".m4a", ".aac", ".wma", ".amr", ".mka", *_VIDEO)
_RUN_UP_SECONDS = 1  # a decoder's first samples after a jump are not yet right
_JITTER_SECONDS = 0.03  # of time stamps, which some containers round
_LONGEST_GAP_SECONDS = 3600


class Media:
    """A container's first sound track, read as `soundfile` reads a file.

    Samples lie where their time stamps say, so a gap in the track, as a call's recording may have, is silence.
    So is the `damage` in a file that is only a row of frames.
    """

    def __init__(self, path: Path, container: Any, damage: tuple[Damage, ...] = ()) -> None:
        if not container.streams.audio:
            raise InputError(f"{path}: it has no sound track. Export it again, with its sound")
        self.name, self._container, self._stream = path, container, container.streams.audio[0]
        self.damage = damage
        self.samplerate, self.channels = self._stream.rate, self._stream.channels
        self._origin = max(container.start_time or 0, 0) / 1e6
        self.frames, self.n_tracks = int(self._declared_seconds() * self.samplerate), len(container.streams.audio)
        self._decode_from(0)

    def _declared_seconds(self) -> float:
        """The header's length. FFmpeg puts an estimate from the file's size in its place, which tells nothing."""
        container, stream = self._container, self._stream
        if container.format.name == "avi" and stream.frames < 2**30:
            return float(stream.frames * stream.time_base)
        if not stream.duration:
            return max((container.duration or 0) / 1e6 - self._origin, 0)
        seconds = float(stream.duration * stream.time_base)
        is_estimate = (
            container.format.name in UNSTAMPED and seconds * (stream.bit_rate or 0) / 8 < 1.01 * container.size
        )
        return 0 if is_estimate else seconds

    def _frames(self, at: int) -> Iterator[tuple[Any, float | None]]:
        """Each frame with its time. A jump may land within a frame, which is no damage."""
        places, shifts = [own.resumes_at for own in self.damage], [0, *(own.shift for own in self.damage)]
        for packet in self._container.demux(self._stream):
            frames = (
                decoded(packet, (self.samplerate, self.channels)) if self._skips_damage else self._whole(packet, at)
            )
            shift = shifts[-1 if packet.pos is None else bisect_right(places, packet.pos)]
            yield from ((frame, None if frame.time is None else frame.time + shift) for frame in frames or ())

    @property
    def _skips_damage(self) -> bool:
        return bool(self.damage) or self._container.format.name == "mp3"

    def _whole(self, packet: Any, at: int) -> list[Any]:
        try:
            return list(packet.decode())
        except import_extra("av", "audio").InvalidDataError:
            if at and (packet.pts or 0) * self._stream.time_base < self._origin + at / self.samplerate:
                return []
            raise

    def _decode_from(self, sample: int) -> None:
        self._at, self._held = sample, np.empty((0, self.channels), np.float32)
        self._blocks = self._decoded(sample)

    def _decoded(self, at: int) -> Iterator[np.ndarray]:
        """Blocks of samples that follow each other from sample `at`."""
        as_floats = import_extra("av", "audio").AudioResampler("flt", self._stream.layout, self.samplerate)
        slack = 0  # the first block is put in its exact place
        for frame, time in self._frames(at):
            due = at if time is None else round((time - self._origin) * self.samplerate)
            early, late = (at - due, due - at) if abs(due - at) > slack else (0, 0)
            if late > _LONGEST_GAP_SECONDS * self.samplerate:
                raise InputError(f"{self.name}: its time stamps jump by over an hour. Export it again")
            for begin in range(0, late, self.samplerate):
                yield np.zeros((min(self.samplerate, late - begin), self.channels), np.float32)
            for converted in as_floats.resample(frame):
                samples = converted.to_ndarray().reshape(-1, self.channels)[max(early, 0) :]
                at, early, late = at + max(late, 0) + len(samples), early - converted.samples, 0
                slack = round(_JITTER_SECONDS * self.samplerate) if len(samples) else 0
                yield samples

    def read(self, n_samples: int, **_: Any) -> np.ndarray:
        blocks, size = [self._held], len(self._held)
        while size < n_samples and (block := next(self._blocks, None)) is not None:
            blocks.append(block)
            size += len(block)
        samples, self._held = np.split(np.concatenate(blocks), [n_samples])
        self._at += len(samples)
        return samples

    def seek(self, sample: int) -> None:
        """Go forward to a sample: by reading on if it is near, or if damage has spoilt an AAC file's index."""
        near = 5 * _RUN_UP_SECONDS * self.samplerate
        if sample - self._at <= near or (self.damage and self._container.format.name == "aac"):
            for at in range(self._at, sample, near):
                self.read(min(near, sample - at))
            return
        seconds = self._origin + sample / self.samplerate - _RUN_UP_SECONDS
        seconds -= max((own.shift for own in self.damage if own.start < seconds), default=0)
        self._container.seek(int(max(seconds, 0) / self._stream.time_base), stream=self._stream)
        self._decode_from(sample)


@contextmanager
def _open_container(path: Path) -> Iterator[Any]:
    av = import_extra("av", "audio")
    # A playlist under a video's name must not make FFmpeg open other files or addresses.
    options = {"container_options": {"protocol_whitelist": "none"}, "metadata_errors": "ignore"}
    try:
        with path.open("rb") as file, av.open(file, "r", **options) as container:
            yield container
    except (av.FFmpegError, OSError, ValueError) as error:
        raise InputError(
            f"{path}: cannot be read as sound ({getattr(error, 'strerror', None) or error}). "
            "If it was cut off, copy it again; else export it as WAV or FLAC"
        ) from error


@lru_cache(maxsize=64)
def _damage(path: Path, _stamp: tuple[int, int]) -> tuple[Damage, ...]:
    with _open_container(path) as container:
        if container.format.name not in (*UNSTAMPED, "ogg"):
            return ()
        media = Media(path, container)
        return find_damage(path, container, media.frames / media.samplerate)


def damage_in(path: Path) -> tuple[Damage, ...]:
    """What cannot be decoded in an MP3, AAC, AMR or Ogg file. It is looked for once, unless the file changes."""
    status = path.stat() if path.exists() else None
    return _damage(path.absolute(), (status.st_size, status.st_mtime_ns)) if status else ()


@contextmanager
def open_media(path: Path) -> Iterator[Media]:
    with _open_container(path) as container:
        yield Media(path, container, damage_in(path))
