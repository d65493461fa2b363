"""The stretches of a compressed file that cannot be decoded, and how much time they held.

MP3, AAC and AMR files have no time stamps: FFmpeg counts their frames. So sound that is lost would make all that
follows early, and its length is worked out here from the number of its bytes.
"""

from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from infotalk.errors import import_extra

UNSTAMPED = ("mp3", "aac", "amr")
_SHORTEST_SECONDS = 0.1  # less is a tag's padding, or the frame after a tag
_ID3_HEADER, _ID3V1 = 10, 128  # bytes


class Damage(NamedTuple):
    """`seconds` of sound were lost from `start` on. From packet `resumes_at`, time stamps are `shift` too early."""

    start: float
    seconds: float
    resumes_at: int
    shift: float


def decoded(packet: Any, form: tuple[int, int]) -> list[Any] | None:
    """A packet's frames, or None if it is damaged. Noise may pass for a frame of another rate or number of channels."""
    try:
        frames = packet.decode()
    except import_extra("av", "audio").FFmpegError:
        return None
    return list(frames) if all((frame.rate, frame.layout.nb_channels) == form for frame in frames) else None


def _past_tags(content: mmap, at: int) -> int:
    """The first byte, from some place on, that is no tag's. Files that were joined have tags in the middle."""
    while (header := content[at : at + _ID3_HEADER]).startswith((b"TAG", b"ID3")):
        size = sum(byte << 7 * place for place, byte in enumerate(reversed(header[6:])))
        at += _ID3V1 if header.startswith(b"TAG") else _ID3_HEADER + size
    return at


def _whole_packets(container: Any, content: mmap) -> np.ndarray:
    """A row for each packet that can be decoded: its place, size, time, length, and the bytes lost before it.

    A packet is looked for in the file's `content`, since FFmpeg does not count all of the bytes that it skips.
    """
    rows: list[tuple[float, ...]] = []
    stream, whole_until = container.streams.audio[0], 0
    form, is_unstamped = (stream.rate, stream.channels), container.format.name in UNSTAMPED
    for packet in container.demux(stream):
        if packet.pos is None or packet.pts is None or decoded(packet, form) is None:
            continue
        data = bytes(packet).lstrip(b"\0")  # the decoder passes over zeros without a word
        first = max(content.find(data, whole_until), whole_until) if is_unstamped else whole_until
        lost = max(first - _past_tags(content, whole_until), 0) if rows and first > whole_until else 0
        rows.append((packet.pos, len(data), packet.pts * stream.time_base, packet.duration * stream.time_base, lost))
        whole_until = first + len(data)
    return np.array(rows, float).reshape(-1, 5)


def find_damage(path: Path, container: Any, declared_seconds: float) -> tuple[Damage, ...]:
    """Go through a file's first sound track. `declared_seconds` is 0 if its header does not say."""
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        places, sizes, times, lengths, lost_bytes = _whole_packets(container, content).T
    if not lengths.any():
        return ()
    lost = counted = np.append(0, np.diff(times) - lengths[:-1])
    if container.format.name in UNSTAMPED and lost_bytes.any():
        lost = lost_bytes * lengths.sum() / sizes.sum()
        # The header knows better if the bit rate varies, or if the bytes were put in and replaced no sound.
        share = max(declared_seconds - lengths.sum(), 0) / lost.sum()
        if declared_seconds and share < (2 if np.ptp(np.percentile(sizes, [10, 90])) > 1 else 0.5):
            lost = lost * share
    shifts = np.cumsum(lost - counted)
    starts = times - times[0] + shifts - lost
    rows = np.flatnonzero((lost >= _SHORTEST_SECONDS) | (np.abs(lost - counted) > 1e-3))
    return tuple(Damage(starts[row], lost[row], int(places[row]), shifts[row]) for row in rows)


def stretches_lost(damage: tuple[Damage, ...]) -> list[tuple[float, float]]:
    """The start and end of each stretch that is long enough to tell the user of."""
    return [(own.start, own.start + own.seconds) for own in damage if own.seconds >= _SHORTEST_SECONDS]
