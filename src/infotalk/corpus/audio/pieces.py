"""Speech packed into the 30 s pieces that Whisper reads, and the way back from a piece's times to the recording's.

A clip is a stretch of one track's speech with a little sound on each side. A piece is some clips of one track, in
order, with a short silence between them. All times here are frames.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.corpus.audio import FRAME_RATE
from infotalk.corpus.audio.sound import SPEECH_RATE, at_speech_rate, frame_samples
from infotalk.corpus.file_names import on_disk

PIECE = 29 * FRAME_RATE
_MARGIN = 15  # of sound on each side of speech, for its faintest consonants
_GAP = 20
_SAMPLES = SPEECH_RATE // FRAME_RATE


class Piece(NamedTuple):
    """A piece's sound, and a row for each clip: its `spans` in those samples, and its `times` in the recording."""

    samples: np.ndarray
    spans: np.ndarray
    times: np.ndarray


def as_clips(stretches: np.ndarray, level: np.ndarray) -> pd.DataFrame:
    """Stretches of speech as clips that fit a piece. One that is too long is cut where it is quietest."""
    firsts, lasts = (stretches[:, 0] - _MARGIN).clip(0), (stretches[:, 1] + _MARGIN).clip(max=len(level))
    firsts[1:] = np.where(firsts[1:] < lasts[:-1], (stretches[1:, 0] + stretches[:-1, 1]) // 2, firsts[1:])
    lasts[:-1] = np.minimum(lasts[:-1], firsts[1:])
    clips = []
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        while last - first > PIECE:
            cut = first + PIECE // 2 + int(level[first + PIECE // 2 : first + PIECE].argmin())
            clips.append((first, cut))
            first = cut
        clips.append((first, last))
    return pd.DataFrame(clips, columns=["first", "last"], dtype=int)


def pack(clips: pd.DataFrame) -> pd.DataFrame:
    """One track's clips with their `piece`, and where in it each is `at`.

    A piece ends at the longest pause of its last quarter, since a word is best recognised within its sentence.
    """
    firsts, lasts = clips["first"].to_numpy(), clips["last"].to_numpy()
    pauses = np.append(firsts[1:] - lasts[:-1], np.inf)
    sizes = lasts - firsts + np.where(pauses > 0, _GAP, 0)
    ats = np.cumsum(sizes) - sizes
    pieces, begin = np.zeros(len(clips), int), 0
    while begin < len(clips):
        filled = (ats + lasts - firsts)[begin:] - ats[begin]
        most = int(np.searchsorted(filled, PIECE, "right"))
        fewest = min(int(np.searchsorted(filled, 0.75 * PIECE)), most - 1)
        end = begin + most - int(pauses[begin + fewest : begin + most][::-1].argmax())
        pieces[begin:end], begin = begin, end
    return clips.assign(piece=pd.factorize(pieces)[0], at=ats - ats[pieces])


def piece_samples(clips: pd.DataFrame, sources: list[tuple[str, int]]) -> np.ndarray:
    """A piece's sound, from the files and channels that are its track."""
    spans = clips[["first", "last", "at"]].to_numpy()
    frames = np.concatenate([np.arange(first, last) for first, last, _ in spans])
    places = np.concatenate([np.arange(at, at + last - first) for first, last, at in spans])
    piece = np.zeros((places[-1] + 1, _SAMPLES), np.float32)
    for file, channel in sources:
        samples = at_speech_rate(*frame_samples(on_disk(file), channel, frames))
        piece[places] += np.pad(samples - samples.mean(), (0, _SAMPLES))[: len(frames) * _SAMPLES].reshape(-1, _SAMPLES)
    return piece.ravel() * (0.5 / max(np.abs(piece).max(), 1e-4))


def read_piece(clips: pd.DataFrame, sources: list[tuple[str, int]]) -> Piece:
    times = clips[["first", "last"]].to_numpy()
    spans = (times - times[:, [0]] + clips[["at"]].to_numpy()) * _SAMPLES
    return Piece(piece_samples(clips, sources), spans, times)


def best_overlap(starts: np.ndarray, ends: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """For each of some spans, the other span that covers most of it, or else the nearest. A tie goes to the first."""
    shared = np.minimum(ends[:, None], lasts) - np.maximum(starts[:, None], firsts)
    return shared.round(6).argmax(axis=1)


def in_recording(words: pd.DataFrame, clips: pd.DataFrame) -> pd.DataFrame:
    """Words that are timed in seconds of a piece, timed in seconds of the recording. Each stays within one clip."""
    at, first, last = (clips[name].to_numpy() / FRAME_RATE for name in ("at", "first", "last"))
    starts, ends = words["start"].to_numpy(), words["end"].to_numpy()
    clip = best_overlap(starts, ends, at, at + last - first)
    # Clips with no silence between them are one stretch of the recording, and a word may lie across them.
    stretch = np.cumsum(np.append(True, first[1:] > last[:-1]))
    low, high = (
        first[np.searchsorted(stretch, stretch)][clip],
        last[np.searchsorted(stretch, stretch, "right") - 1][clip],
    )
    shift = (first - at)[clip]
    return words.assign(start=(starts + shift).clip(low, high), end=(ends + shift).clip(low, high))
