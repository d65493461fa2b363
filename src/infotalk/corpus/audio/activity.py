"""Who speaks when, from the levels of tracks and a detector's probabilities of speech.

The detector says what is speech, but hears a neighbour's voice as well as the wearer's, and is loose at both ends.
The levels say whose speech it is, and where exactly it starts and stops. Both are tracks by frames.
"""

from itertools import permutations

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from infotalk.corpus.audio import FRAME_RATE
from infotalk.corpus.audio.channels import CLEAR_DB, above_bleed, bleed_loss
from infotalk.corpus.units import IPU_PAUSE

LIKELY = 0.5  # the detector's own threshold
_POSSIBLE = 0.35  # and its own threshold for speech that goes on
_LAG, _REACH = 5, 30  # frames: how late the detector is, and how far beyond it a loud sound may still be the voice
_SHORTEST = 10  # frames of sound in a stretch of speech
_SEPARATE_DB = 10.0  # the least loss, there and back, between the microphones of two people
_VOICE_DB, _FAINTEST_WORD_DB, _SPEECH_RANGE_DB = 15.0, 25.0, 35.0  # below loud speech
_ABOVE_NOISE_DB = 10.0
_NOISE_FRAMES = 10 * FRAME_RATE
_ECHO_FRAMES, _ECHO_DB_A_FRAME = 30, 1.0  # a room's echo dies away by 60 dB in 0.6 s
_BLOCK = 25  # frames, about a syllable
_ROUNDS = 5
_PHRASE = 101  # frames: longer than a fricative, which a filter can favour, and than an echo's delay


def runs(frames: np.ndarray) -> np.ndarray:
    """The first frame, and the frame after the last, of each run of true frames: a row a run."""
    return np.flatnonzero(np.diff(frames, prepend=False, append=False)).reshape(-1, 2)


def _syllables(levels: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The levels of the louder blocks of speech, and on which tracks each is speech. Blocks even out echoes."""
    whole = levels.shape[1] // _BLOCK * _BLOCK
    power, chance = (
        one[:, :whole].reshape(len(one), -1, _BLOCK).mean(axis=2) for one in (10 ** (levels / 10), chances)
    )
    blocks, is_speech = 10 * np.log10(power), chance > LIKELY
    for level, own in zip(blocks, is_speech, strict=True):
        own &= level >= (np.percentile(level[own], 25) if own.any() else np.inf)
    return blocks[:, is_speech.any(axis=0)], is_speech[:, is_speech.any(axis=0)]


def _losses(blocks: np.ndarray, is_speech: np.ndarray) -> np.ndarray:
    """By how many dB each track's own voice (a row) is weaker on each other track (a column).

    A voice reaches the microphones in fixed proportions. So the blocks are clustered by their differences in
    level, starting for each track from those in which it leads most. The microphones' gains cancel out.
    """
    tracks, shapes = range(len(blocks)), blocks - blocks.mean(axis=0)
    leads = np.array([blocks[one] - np.delete(blocks, one, axis=0).max(axis=0) for one in tracks])
    alone = seeds = is_speech & (leads >= np.nanpercentile(np.where(is_speech, leads, np.nan), 98, 1, keepdims=True))
    for _ in range(_ROUNDS):
        centres = np.array([np.median(shapes[:, own], axis=1) for own in alone])
        nearest = np.argmin([np.abs(shapes - centre[:, None]).sum(axis=0) for centre in centres], axis=0)
        alone = seeds | (is_speech & (nearest == np.array(tracks)[:, None]))
    return np.array([[bleed_loss(blocks, alone[one], one, other) for other in tracks] for one in tracks])


def with_speech(levels: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The tracks in which anybody's speech is heard."""
    return np.flatnonzero(_syllables(levels, chances)[1].any(axis=1))


def separate_tracks(levels: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tracks that each have a voice of their own, and the losses between them.

    Left out are those without speech, and those that only repeat others: a copy, a mix, an unworn microphone.
    A filtered or echoed copy leads for a moment now and then, so tracks must differ in their loudest of each second.
    """
    blocks, is_speech = _syllables(levels, chances)
    phrases, has_speech = _syllables(maximum_filter1d(levels, _PHRASE), chances)
    kept = np.flatnonzero(is_speech.any(axis=1))
    while len(kept) > 1:
        separations = _losses(phrases[kept], has_speech[kept])
        separations = separations + separations.T
        closest = np.where(np.eye(len(kept), dtype=bool), np.inf, separations).min(axis=1)
        if closest.min() >= _SEPARATE_DB:
            return kept, _losses(blocks[kept], is_speech[kept])
        # Of two tracks with one voice, the better shuts the other voices out more, or else is the louder.
        twins = np.flatnonzero(closest == closest.min())[::-1]
        loudness = blocks[kept[twins]].mean(axis=1).round()
        kept = np.delete(kept, twins[np.lexsort([loudness, separations[twins].sum(axis=1).round()])[0]])
    return kept, np.zeros((len(kept), len(kept)))


def _with_echo(level: np.ndarray) -> np.ndarray:
    """A level that dies away no faster than an echo. A far microphone has more echo than direct sound."""
    held = level.copy()
    for lag in range(1, _ECHO_FRAMES):
        np.maximum(held[lag:], level[:-lag] - lag * _ECHO_DB_A_FRAME, out=held[lag:])
    return held


def _audible(level: np.ndarray, loud: float) -> np.ndarray:
    """Frames above the noise of their time, and no fainter than the weakest sounds of speech."""
    noise = minimum_filter1d(level, _NOISE_FRAMES)
    margin = np.clip((loud - noise) / 3, CLEAR_DB / 2, _ABOVE_NOISE_DB)
    return level > np.maximum(noise + margin, loud - _SPEECH_RANGE_DB)


def _stretches(level: np.ndarray, chance: np.ndarray, own: np.ndarray) -> np.ndarray:
    speech = own & (chance > LIKELY)
    if not speech.any():
        return np.empty((0, 2), int)
    loud = np.percentile(level[speech], 95)
    at_speech, near_speech = (maximum_filter1d(chance, 2 * frames + 1) > _POSSIBLE for frames in (_LAG, _REACH))
    # Breaths lie next to speech too, but are fainter than a voice.
    sounding = own & _audible(level, loud) & (at_speech | (near_speech & (level > loud - _VOICE_DB)))
    joined = sounding.copy()
    for end, start in runs(sounding).ravel()[1:-1].reshape(-1, 2):
        joined[end:start] = start - end <= IPU_PAUSE * FRAME_RATE
    found = runs(joined)
    is_speech = [
        sounding[start:end].sum() >= _SHORTEST
        and chance[start : end + _SHORTEST].max() > LIKELY
        and level[start:end].max() > loud - _FAINTEST_WORD_DB
        for start, end in found
    ]
    return found[np.array(is_speech, bool)]


def own_speech(levels: np.ndarray, chances: np.ndarray, losses: np.ndarray) -> list[np.ndarray]:
    """For each of some separate tracks, the `runs` of its own speech between pauses of over 200 ms."""
    own, echoing = np.ones(levels.shape, bool), [_with_echo(level) for level in levels]
    for mine, theirs in permutations(range(len(levels)), 2):
        loss = losses[theirs, mine]
        own[mine] &= above_bleed(levels[mine], echoing[theirs], loss, loss + losses[mine, theirs])
    return [_stretches(*track) for track in zip(levels, chances, own, strict=True)]
