"""The times of typed words on one track, from their matches among the recognised words.

The work is done on a clock that runs only while there is speech, so no word is ever put into a silence.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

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
_LONG_PAUSE_SECONDS = 0.5  # shorter ones are as usual within a line as between two
_STRAY_SECONDS = 2.0  # somebody who has just cut in seldom falls silent for so long after one word
_SHORTEST_SECONDS = 0.04
_TAIL_SECONDS = 0.4  # Whisper ends a word early before punctuation, by up to this
_SNAP_SECONDS = 0.35  # how far Whisper may put the edge of a word from the pause where it is
_LINE_END_SECONDS = 0.25  # by so much, the end of a line may be further from a pause than another edge, and be chosen


class SpeechClock:
    """Seconds of speech so far, given the `start` and `end` of each stretch of it."""

    def __init__(self, stretches: np.ndarray) -> None:
        self._starts, self._ends = stretches.T
        self.pauses = np.append(0, np.cumsum(self._ends - self._starts))  # the last is the end of all speech
        self.pause_seconds = np.concatenate([[0], self._starts[1:] - self._ends[:-1], [0]])

    def read(self, seconds: np.ndarray) -> np.ndarray:
        stretch = (np.searchsorted(self._starts, seconds, "right") - 1).clip(0)
        within = (seconds - self._starts[stretch]).clip(0, (self._ends - self._starts)[stretch])
        return self.pauses[stretch] + within

    def long_pauses(self, start: float, end: float) -> np.ndarray:
        """Those between two readings, the longest first."""
        within = np.arange(np.searchsorted(self.pauses, start, "right"), np.searchsorted(self.pauses, end))
        within = within[self.pause_seconds[within] >= _LONG_PAUSE_SECONDS]
        return self.pauses[within[np.argsort(-self.pause_seconds[within])]]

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


class _Unmatched(NamedTuple):
    """Typed words that follow each other and have no match, and the speech from `start` to `end` that is left for them.

    They usually take these `seconds`. Those at the tail or the head of a line that has a match were surely said.
    """

    seconds: np.ndarray
    lines: np.ndarray
    is_digit: np.ndarray
    is_tail: np.ndarray
    is_head: np.ndarray
    start: float
    end: float

    def part(self, words: slice, start: float, end: float) -> "_Unmatched":
        of_words = (self.seconds, self.lines, self.is_digit, self.is_tail, self.is_head)
        return _Unmatched._make([*(values[words] for values in of_words), start, end])


def _cut_at_pause(run: _Unmatched, clock: SpeechClock) -> tuple[_Unmatched, _Unmatched] | None:
    """A run cut between two lines, at the longest pause that leaves the words on each side time enough.

    Else the "ah" that opens a line could be put on the end of the line before, many seconds ahead of its own.
    """
    if not (run.is_tail | run.is_head).any() or (run.is_tail & run.is_head).any():
        return None
    breaks = np.flatnonzero([not run.is_tail[0], *np.diff(run.lines), not run.is_head[-1]])
    before = np.append(0, np.cumsum(run.seconds))[breaks]
    after = np.append(np.cumsum(run.seconds[::-1])[::-1], 0)[breaks]
    for pause in clock.long_pauses(run.start, run.end):
        has_time = (_FASTEST * before <= pause - run.start) & (_FASTEST * after <= run.end - pause)
        if has_time.any():
            misfits = np.abs(pause - run.start - before) + np.abs(run.end - pause - after)
            at = breaks[has_time][misfits[has_time].argmin()]
            return run.part(slice(at), run.start, pause), run.part(slice(at, None), pause, run.end)
    return None


def _cut_at_pauses(run: _Unmatched, clock: SpeechClock) -> Iterator[_Unmatched]:
    waiting = [run]
    while waiting:
        run = waiting.pop()
        if sides := _cut_at_pause(run, clock):
            waiting += reversed(sides)
        elif len(run.seconds):
            yield run


def _between_matches(run: _Unmatched, others: np.ndarray) -> np.ndarray:
    """The times of a run's words. `others` has the times of the recognised words that are no typed word.

    A whole line is taken as said only if there is about the time for it, and the recogniser did not hear another
    sentence there.
    """
    seconds, lines, is_digit, is_tail, is_head, start, end = run
    times = np.full((len(seconds), 2), np.nan)
    is_rest, is_head = is_tail | is_head, is_head & ~is_tail
    n_others = np.searchsorted(others, end) - np.searchsorted(others, start)
    is_short = np.bincount(lines - lines[0])[lines - lines[0]] <= _SHORT_LINE
    is_uncontested = is_short & (np.count_nonzero(~is_rest) <= 2 * _SHORT_LINE)
    is_uncontested |= n_others <= np.count_nonzero(is_rest | is_digit)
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


def _without_strays(times: np.ndarray, lines: np.ndarray, clock: SpeechClock, *, is_matched: np.ndarray) -> np.ndarray:
    """Whisper hears the speech without its silences, and may put a line's first word on the end of the stretch before.

    Such a word goes to the rest of its line, unless it has a stretch to itself. An unmatched one needs less silence.
    """
    times = times.copy()
    for word in np.flatnonzero((np.diff(lines, prepend=-1) != 0) & (np.diff(lines, append=-1) == 0)):
        start, end = times[word]
        following = min(np.searchsorted(clock.pauses, start + 1e-6), len(clock.pauses) - 1)
        opening, pause = clock.pauses[following - 1 : following + 1]
        least_seconds = _STRAY_SECONDS if is_matched[word] else _LONG_PAUSE_SECONDS
        is_cut_off = clock.pause_seconds[following] >= least_seconds and pause <= times[word + 1, 0]
        if is_cut_off and start - opening > _SNAP_SECONDS:
            times[word] = pause, max(pause, end)
    return times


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

    `typed` has `spelling` and `line`, and `heard` has `spelling`, `start` and `end`. `stretches` are those of speech.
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
    heard_times = _heard_times(heard, clock)
    times[words] = heard_times[partners]
    usual = sizes * np.diff(times[words]).sum() / sizes[words].sum()
    times[words] = _without_lead(times[words], usual[words], clock.pauses)
    # One text may spell out a number that the other has in digits, so digits do not show that another thing was said.
    is_other = ~heard["spelling"].str.isdigit().to_numpy(bool)
    is_other[matches.heard] = False
    others, is_digit = heard_times[is_other].mean(axis=1), typed["spelling"].str.isdigit().to_numpy(bool)
    for before, after in pairwise([-1, *words, len(typed)]):
        if after - before > 1:
            between, is_first, is_last = slice(before + 1, after), before < 0, after == len(typed)
            run = _Unmatched(
                seconds=usual[between],
                lines=lines[between],
                is_digit=is_digit[between],
                is_tail=lines[between] == (-1 if is_first else lines[before]),
                is_head=lines[between] == (-1 if is_last else lines[after]),
                start=0 if is_first else times[before, 1],
                end=clock.pauses[-1] if is_last else times[after, 0],
            )
            times[between] = np.concatenate([_between_matches(part, others) for part in _cut_at_pauses(run, clock)])
    is_placed = ~np.isnan(times[:, 0])
    placed, lines = times[is_placed], lines[is_placed]
    is_matched = np.isin(np.flatnonzero(is_placed), words)
    placed = _without_strays(_snapped(placed, lines, clock.pauses), lines, clock, is_matched=is_matched)
    times[is_placed] = clock.in_recording(_with_length(_with_tails(placed, clock.pauses), lines))
    return times.round(3)
