"""Whose voice each track holds, and which of its frames are that voice alone.

A track is one channel of one file. `power` is tracks by frames, and `speaking` is speakers by frames:
true where the transcript has that speaker's words.
"""

import numpy as np

CLEAR_DB = 6.0  # the least difference that tells two tracks, or speech and background, apart
_BLEED_MARGIN_DB = 10.0
_SMOOTHING_FRAMES = 5  # sound takes time to cross a room, so tracks are compared over 50 ms


def decibels(power: np.ndarray) -> np.ndarray:
    """Each track's smoothed level."""
    padded = np.pad(power, [(0, 0), (_SMOOTHING_FRAMES // 2,) * 2], mode="edge")
    shifts = (padded[:, shift : shift + power.shape[1]] for shift in range(_SMOOTHING_FRAMES))
    return 10 * np.log10(sum(shifts) / _SMOOTHING_FRAMES)


def _alone(speaking: np.ndarray) -> np.ndarray:
    """Where each speaker talks alone; for one who never does, wherever they talk."""
    alone = speaking & (speaking.sum(axis=0) == 1)
    return np.where(alone.any(axis=1, keepdims=True), alone, speaking)


def assign_tracks(levels: np.ndarray, speaking: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A track for each speaker, and by how many dB that beats the best assignment that moves them.

    Levels are taken relative to each track's mean, so a microphone's gain does not matter. The margin
    is 0 for a dead track, and for all if the transcript's times do not fit. There must be at least two
    tracks, and as many as speakers.
    """
    from scipy.optimize import linear_sum_assignment

    during = np.array([levels[:, frames].mean(axis=1, dtype=float) for frames in _alone(speaking)])
    lift = during - levels.mean(axis=1)
    speakers, tracks = linear_sum_assignment(lift, maximize=True)
    margins = np.zeros(len(speakers))
    for speaker, track in zip(speakers, tracks, strict=True):
        if _is_live(levels[track], speaking[speaker]):
            without = lift.copy()
            without[speaker, track] = -np.inf
            margins[speaker] = (
                lift[speakers, tracks].sum() - without[linear_sum_assignment(without, maximize=True)].sum()
            )
    return tracks, margins * _times_fit(levels[tracks], speaking)


def _times_fit(levels: np.ndarray, speaking: np.ndarray) -> bool:
    """Whether a track leads the others most in its own speaker's words, well above chance.

    Means alone can be fooled: a transcript that is off by about a turn gives a clear, swapped assignment.
    """
    talk = speaking.sum(axis=0) == 1
    if len(speaking) < 2 or not talk.any():
        return True
    hits = chance = total = 0.0
    for number, own in enumerate(speaking[:, talk]):
        lead = levels[number, talk] - np.delete(levels, number, axis=0)[:, talk].max(axis=0)
        strongest = np.argsort(-lead)[: own.sum() // 4]
        hits, chance, total = hits + own[strongest].sum(), chance + own.mean() * len(strongest), total + len(strongest)
    return hits >= (chance + total) / 2


def _is_live(level: np.ndarray, frames: np.ndarray) -> bool:
    return bool(np.percentile(level[frames], 75) - np.percentile(level, 2) >= CLEAR_DB)


def bleed_loss(levels: np.ndarray, alone: np.ndarray, source: int, other: int) -> float:
    """By how many dB a voice is weaker on another track than on its own, in the frames where it is `alone`."""
    loud = levels[source, alone] >= np.median(levels[source, alone])
    return float(np.median((levels[source, alone] - levels[other, alone])[loud]))


def above_bleed(mine: np.ndarray, theirs: np.ndarray, loss: float, separation: float) -> np.ndarray:
    """Where a track is clearly louder than another's voice would make it. `separation` is the loss both ways."""
    return mine > theirs - loss + min(_BLEED_MARGIN_DB, separation / 2)


def own_frames(levels: np.ndarray, speaking: np.ndarray, tracks: np.ndarray) -> np.ndarray:
    """`speaking` without the frames in which a speaker's track may hold somebody else.

    Where two speakers share a track, or their tracks hardly differ, that is all of their overlap.
    Otherwise it is the frames that stand less than 10 dB above the other's expected bleed, which is
    measured where the other talks alone. A track of -1 is a speaker without one.
    """
    own, alone = speaking & (tracks >= 0)[:, None], _alone(speaking)
    for speaker in np.flatnonzero(tracks >= 0):
        for other in np.delete(np.arange(len(tracks)), speaker):
            mine, theirs = tracks[speaker], tracks[other]
            loss = bleed_loss(levels, alone[other], theirs, mine)
            separation = loss + bleed_loss(levels, alone[speaker], mine, theirs)
            if tracks[other] < 0 or separation < CLEAR_DB:
                own[speaker] &= ~speaking[other]
            else:
                own[speaker] &= above_bleed(levels[mine], levels[theirs], loss, separation)
    return own
