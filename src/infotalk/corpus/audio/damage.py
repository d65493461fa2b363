"""The stretches of a compressed file that cannot be decoded, and how much time they held.

MP3, AAC and AMR files have no time stamps: FFmpeg counts their frames. So sound that is lost would make all that
follows early, and its length is worked out here from the number of its bytes.
"""

from typing import Any, NamedTuple

import numpy as np

from infotalk.errors import import_extra

UNSTAMPED = ("mp3", "aac", "amr")
_SHORTEST_SECONDS = 0.1  # less is a tag's padding, or the frame after a tag
_TAGS = (b"TAG", b"APETAGEX", b"LYRICSBEGIN")
_ID3_HEADER = 10  # bytes


class Damage(NamedTuple):
    """`seconds` of sound were lost from `start` on. From byte `resumes_at`, the time stamps are `shift` too early."""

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


def _tag_size(data: bytes) -> int:
    """How many of some bytes are a tag. Files that were joined end to end have them in the middle."""
    if (at := data.find(b"ID3", 0, 256)) >= 0 and len(header := data[at : at + _ID3_HEADER]) == _ID3_HEADER:
        return at + _ID3_HEADER + sum(byte << 7 * place for place, byte in enumerate(reversed(header[6:])))
    return len(data) if data.startswith(_TAGS) else 0


def _whole_packets(container: Any, stream: Any) -> np.ndarray:
    """A row for each packet that can be decoded: its first byte, size, time, length, and the bytes lost before it."""
    form, rows, whole_until = (stream.rate, stream.channels), [], None
    for packet in container.demux(stream):
        if packet.pos is None or packet.pts is None:
            continue
        data = bytes(packet)
        if decoded(packet, form) is None:
            if whole_until is not None and (size := _tag_size(data)):
                whole_until += size
            continue
        size = len(data.lstrip(b"\0"))  # the decoder passes over zeros without a word
        first = packet.pos + len(data) - size
        lost = 0 if whole_until is None else max(first - whole_until, 0)
        rows.append((packet.pos, size, packet.pts * stream.time_base, packet.duration * stream.time_base, lost))
        whole_until = first + size
    return np.array(rows, float).reshape(-1, 5)


def find_damage(container: Any, declared_seconds: float) -> tuple[Damage, ...]:
    """Go through a container's first sound track. `declared_seconds` is 0 if its header does not say."""
    places, sizes, times, lengths, lost_bytes = _whole_packets(container, container.streams.audio[0]).T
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
