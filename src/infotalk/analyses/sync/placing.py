"""The times of typed words on one track, from their matches among the recognised words.

The work is done on a clock that runs only while there is speech, so no word is ever put into a silence.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

from infotalk.analyses.sync.matching import Matches

_LETTERS_A_DIGIT = 4
_LETTERS_A_WORD = 2  # added to each word's own, since short words take longer than their letters suggest
_LEAST_MATCHED = 0.25  # of a line's letters; a line with fewer has only the matches that any two sentences have
_SHORT_LINE = 3  # words; a recogniser may get all of so few wrong
_FASTEST, _SLOWEST = 0.35, 2.5  # the time that words may take, as a multiple of the usual
_LONGEST_WORD = 2.0  # the same for one word that was recognised
_SPARE_SECONDS = 0.5  # of speech beyond the slowest, as in a drawn-out word or an untyped "um"
_FEW_WORDS = 3  # so many, missed in a line that was said, are squeezed in where there is no time for them
_SHORTEST_SECONDS = 0.04
_TAIL_SECONDS = 0.4  # Whisper ends a word early before punctuation, by up to this
_SNAP_SECONDS = 0.35  # how far Whisper may put the edge of a word from the pause where it is
_LINE_END_SECONDS = 0.25  # by so much, the end of a line may be further from a pause than another edge, and be chosen


class SpeechClock:
    """Seconds of speech so far, given the `start` and `end` of each stretch of it."""

    def __init__(self, stretches: np.ndarray) -> None:
        self._starts, self._ends = stretches.T
        self.pauses = np.append(0, np.cumsum(self._ends - self._starts))  # the last is the end of all speech

    def read(self, seconds: np.ndarray) -> np.ndarray:
        stretch = (np.searchsorted(self._starts, seconds, "right") - 1).clip(0)
        within = (seconds - self._starts[stretch]).clip(0, (self._ends - self._starts)[stretch])
        return self.pauses[stretch] + within

    def in_recording(self, times: np.ndarray) -> np.ndarray:
        """Starts and ends in seconds of the recording. At a pause, a start is after it and an end before it."""
        nudged = times + np.array([1e-6, -1e-6])
        stretch = (np.searchsorted(self.pauses, nudged) - 1).clip(0, len(self._starts) - 1)
        return self._starts[stretch] + times - self.pauses[stretch]


def _sizes(spellings: pd.Series) -> np.ndarray:
    """How long each word takes to say, in letters."""
    digits = spellings.str.count(r"\d")
    return (spellings.str.len() + (_LETTERS_A_DIGIT - 1) * digits + _LETTERS_A_WORD).to_numpy(float)


def _heard_times(heard: pd.DataFrame, clock: SpeechClock) -> np.ndarray:
    starts = np.maximum.accumulate(clock.read(heard["start"].to_numpy()))
    following = np.append(starts[1:], clock.pauses[-1])
    ends = clock.read(heard["end"].to_numpy()).clip(starts, following)
    return np.column_stack([starts, ends])


def _without_lead(times: np.ndarray, usual: np.ndarray, pauses: np.ndarray) -> np.ndarray:
    """Whisper starts a word where the one before it ends, and so gives it any sound between them that it did not write.

    A word that is far too long therefore keeps only its end, unless it opens a stretch, as a drawn-out "um" does.
    """
    starts, ends = times.T
    opens_stretch = starts - pauses[np.searchsorted(pauses, starts + _SHORTEST_SECONDS) - 1] < _SHORTEST_SECONDS
    has_lead = (ends - starts > _LONGEST_WORD * usual) & ~opens_stretch
    return np.column_stack([np.where(has_lead, ends - usual, starts), ends])


def _with_tails(times: np.ndarray, pauses: np.ndarray) -> np.ndarray:
    """Let each word last until the next word or pause, if that comes soon."""
    starts, ends = times.T
    next_pause = pauses[np.searchsorted(pauses, ends - _SHORTEST_SECONDS).clip(max=len(pauses) - 1)]
    following = np.minimum(np.append(starts[1:], np.inf), np.maximum(next_pause, ends))
    return np.column_stack([starts, np.where(following - ends <= _TAIL_SECONDS, following, ends)])


def _spread(seconds: np.ndarray, start: float, end: float) -> np.ndarray:
    edges = start + np.append(0, np.cumsum(seconds)) / (seconds.sum() or 1) * (end - start)
    return np.column_stack([edges[:-1], edges[1:]])


def _between_matches(
    seconds: np.ndarray, lines: np.ndarray, *, neighbours: tuple[int, int], span: tuple[float, float], n_heard: int
) -> np.ndarray:
    """The times of the unmatched words between two matches, which usually take these `seconds`.

    `neighbours` are the lines of the two matches, and `n_heard` words were recognised in the `span` between them.
    The rest of a neighbour's line was surely said. A whole line is taken as said only if the span has about the
    time for it, and the recogniser did not hear another sentence there.
    """
    (start, end), times = span, np.full((len(seconds), 2), np.nan)
    is_tail = lines == neighbours[0]
    is_head = (lines == neighbours[1]) & ~is_tail
    is_rest = is_tail | is_head
    is_short = np.bincount(lines - lines[0])[lines - lines[0]] <= _SHORT_LINE
    is_uncontested = (is_short & (np.count_nonzero(~is_rest) <= 2 * _SHORT_LINE)) | (n_heard <= is_rest.sum())
    for is_said in (is_rest | is_uncontested, is_rest):
        usual = seconds[is_said].sum()
        if usual and _FASTEST * usual <= end - start <= _SLOWEST * usual + _SPARE_SECONDS:
            times[is_said] = _spread(seconds[is_said], start, end)
            return times
    if end - start > seconds[is_rest].sum():  # there is untyped talk, so the words keep to their own lines
        times[is_tail] = _spread(seconds[is_tail], start, start + seconds[is_tail].sum())
        times[is_head] = _spread(seconds[is_head], end - seconds[is_head].sum(), end)
    elif is_rest.sum() <= _FEW_WORDS:
        times[is_rest] = _spread(seconds[is_rest], start, end)
    return times


def _snapped(times: np.ndarray, lines: np.ndarray, pauses: np.ndarray) -> np.ndarray:
    """Move the nearest break between two words to each pause, and for choice the end of a line."""
    ends, starts = np.append(-np.inf, times[:, 1]), np.append(times[:, 0], np.inf)  # before and after each break
    bonus = (np.diff(lines, prepend=-1, append=-1) != 0) * _LINE_END_SECONDS
    moved = np.full((len(ends), 2), np.nan)
    first_free = 0
    for pause, next_pause in pairwise([*pauses, np.inf]):
        first = max(int(np.searchsorted(starts, pause - _SNAP_SECONDS)), first_free)
        near = np.arange(first, np.searchsorted(ends, pause + _SNAP_SECONDS))
        if not len(near):
            continue
        chosen = near[np.argmin(np.maximum(ends[near] - pause, pause - starts[near]).clip(0) - bonus[near])]
        first_free = chosen
        if pause - ends[chosen] <= _SNAP_SECONDS and np.isnan(moved[chosen, 0]):
            moved[chosen, 0] = pause
        # A break may hold an untyped "okay", with a pause at each end.
        holds_talk = ends[chosen] < (pause + next_pause) / 2 < starts[chosen]
        if starts[chosen] - pause <= _SNAP_SECONDS and not holds_talk:
            moved[chosen, 1], first_free = pause, chosen + 1
    pinned = pd.Series(moved.ravel()[1:-1])
    # The words that lay between a break and its pause are pushed aside.
    edges = pinned.fillna(pd.Series(times.ravel())).clip(pinned.ffill(), pinned.bfill())
    return edges.to_numpy().reshape(-1, 2)


def _with_length(times: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Give a word that has no time a moment of its line's: from the words after it, or else from those before."""
    times = times.copy()
    for words in np.split(np.arange(len(lines)), np.flatnonzero(np.diff(lines)) + 1):
        start, end = times[words[0], 0], times[words[-1], 1]
        if end - start < _SHORTEST_SECONDS:
            times[words] = np.nan
            continue
        least = min(_SHORTEST_SECONDS, (end - start) / len(words)) * ((np.arange(2 * len(words)) + 1) // 2)
        slack = np.maximum.accumulate(times[words].ravel() - least).clip(max=end - least[-1])
        times[words] = (slack + least).reshape(-1, 2)
    return times


def place(typed: pd.DataFrame, heard: pd.DataFrame, matches: Matches, stretches: np.ndarray) -> np.ndarray:
    """The start and end of each typed word, in seconds, or NaN if it was not found.

    `typed` has `spelling` and `line`, `heard` has `start` and `end`, and `stretches` are those of the track's speech.
    """
    lines, sizes = pd.factorize(typed["line"])[0], _sizes(typed["spelling"])
    times = np.full((len(typed), 2), np.nan)
    shares = (
        np.bincount(lines[matches.typed], sizes[matches.typed], len(typed))[lines] / np.bincount(lines, sizes)[lines]
    )
    words, partners = (places[shares[matches.typed] >= _LEAST_MATCHED] for places in matches)
    if not len(words):
        return times
    clock = SpeechClock(stretches)
    times[words] = _heard_times(heard, clock)[partners]
    usual = sizes * np.diff(times[words]).sum() / sizes[words].sum()
    times[words] = _without_lead(times[words], usual[words], clock.pauses)
    fences = zip([-1, *words, len(typed)], [-1, *partners, len(heard)], strict=True)
    for (before, heard_before), (after, heard_after) in pairwise(fences):
        if after - before > 1:
            is_first, is_last = before < 0, after == len(typed)
            times[before + 1 : after] = _between_matches(
                usual[before + 1 : after],
                lines[before + 1 : after],
                neighbours=(-1 if is_first else lines[before], -1 if is_last else lines[after]),
                span=(0 if is_first else times[before, 1], clock.pauses[-1] if is_last else times[after, 0]),
                n_heard=heard_after - heard_before - 1,
            )
    is_placed = ~np.isnan(times[:, 0])
    snapped = _with_tails(_snapped(times[is_placed], lines[is_placed], clock.pauses), clock.pauses)
    times[is_placed] = clock.in_recording(_with_length(snapped, lines[is_placed]))
    return times.round(3)
