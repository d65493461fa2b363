"""One dialogue's typed words timed by what was heard on its tracks."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.sync.matching import Matches, in_phrases, match, spelled_parts
from infotalk.analyses.sync.placing import place
from infotalk.corpus.words import has_characters_for_words

MIXED = -1  # the track of a speaker who is heard on several
_ON_OWN_TRACK = 0.75  # of a speaker's matched phrases
_ORDER_SECONDS = 1.0  # a typist may put a line before another that began so much earlier


class Timed(NamedTuple):
    """`times` has the start and end of each typed word, or NaN, and `tracks` has each speaker's track.

    `fit` is the share of the words that are in phrases which both texts have, of whichever text is the shorter.
    """

    times: np.ndarray
    tracks: dict[str, int]
    fit: float


def _match(typed: pd.DataFrame, heard: pd.DataFrame, reach: np.ndarray | None = None) -> Matches:
    return match(typed["spelling"].tolist(), typed["line"].to_numpy(), heard["spelling"].tolist(), reach=reach)


def _speakers_tracks(typed: pd.DataFrame, heard: pd.DataFrame) -> dict[str, int]:
    """Each speaker's track, by where their words were heard. If anybody's are on several, all are `MIXED`."""
    speakers, tracks = typed["speaker"].unique().tolist(), sorted(heard["track"].unique().tolist())
    if len(tracks) == 1:
        return dict.fromkeys(speakers, tracks[0])
    matches = [
        [_match(typed[typed["speaker"] == speaker], heard[heard["track"] == track]) for track in tracks]
        for speaker in speakers
    ]
    n_in_phrases = np.array([[in_phrases(own).sum() for own in row] for row in matches])
    if (n_in_phrases.max(axis=1) < _ON_OWN_TRACK * n_in_phrases.sum(axis=1)).any():
        return dict.fromkeys(speakers, MIXED)
    # A listener may say only "yes" and "mm". The share of a track's words that are theirs then tells.
    shares = np.array([[len(own.typed) for own in row] for row in matches]) / heard.groupby("track").size().to_numpy()
    chosen = np.where(n_in_phrases.any(axis=1), n_in_phrases.argmax(axis=1), shares.argmax(axis=1))
    return {speaker: tracks[number] for speaker, number in zip(speakers, chosen, strict=True)}


def _stretches(speech: pd.DataFrame) -> np.ndarray:
    """The starts and ends of the times at which anybody speaks."""
    speech = speech.sort_values("start")
    starts, ends = speech["start"].to_numpy(), speech["end"].cummax().to_numpy()
    is_first = np.append(True, starts[1:] > ends[:-1])
    return np.column_stack([starts[is_first], ends[np.roll(is_first, -1)]])


def _windows(lines: pd.Series, phrase_starts: pd.Series) -> np.ndarray:
    """The earliest and latest time of each word. A line with no matched phrase lies between those that have one.

    On its own track, an "okay" could be any of the speaker's, and it is the partner's lines that say which.
    """
    by_line = phrase_starts.groupby(lines).agg(["min", "max"])
    earliest = by_line["min"].ffill().fillna(-np.inf) - _ORDER_SECONDS
    latest = by_line["max"].bfill().fillna(np.inf) + _ORDER_SECONDS
    is_free = by_line["min"].notna()
    return np.column_stack([earliest.mask(is_free, -np.inf)[lines], latest.mask(is_free, np.inf)[lines]])


def _in_parts(words: pd.DataFrame) -> pd.DataFrame:
    """A row for each part of a word, with its `spelling` and the word's `number`. A word's parts share its time."""
    parts = words.assign(spelling=words["word"].map(spelled_parts), number=np.arange(len(words)))
    parts = parts.explode("spelling", ignore_index=True)
    if "start" not in parts:
        return parts
    of_word = parts.groupby("number")
    seconds = (parts["end"] - parts["start"]) / of_word["number"].transform("size")
    starts = parts["start"] + of_word.cumcount() * seconds
    return parts.assign(start=starts, end=starts + seconds)


def time_words(typed: pd.DataFrame, heard: pd.DataFrame, speech: pd.DataFrame) -> Timed:
    """Time the `typed` words, which have `word`, `line` and `speaker`.

    The `heard` words have `word`, `start`, `end` and `track`, in the order of time on each track. `speech` has the
    `start`, `end` and `track` of each stretch of it.
    """
    if typed.empty or heard.empty:
        return Timed(np.full((len(typed), 2), np.nan), {}, 0.0)
    n_words, of_characters = min(len(typed), len(heard)), has_characters_for_words(typed["word"])
    typed, heard = _in_parts(typed), _in_parts(heard)
    times = np.full((len(typed), 2), np.nan)
    tracks = _speakers_tracks(typed, heard)
    if MIXED in tracks.values():
        heard, speech = heard.sort_values("start", kind="stable").assign(track=MIXED), speech.assign(track=MIXED)
    sides = {track: (own, heard[heard["track"] == track]) for track, own in typed.groupby(typed["speaker"].map(tracks))}
    matches = {track: _match(*texts) for track, texts in sides.items()}
    phrase_starts = pd.Series(np.nan, typed.index)
    for track, (own, on_track) in sides.items():
        words, partners = (places[in_phrases(matches[track], of_characters=of_characters)] for places in matches[track])
        phrase_starts[own.index[words]] = on_track["start"].to_numpy()[partners]
    windows = _windows(typed["line"], phrase_starts)
    for track, (own, on_track) in sides.items():
        if len(sides) > 1:
            reach = np.searchsorted(on_track["start"].cummax(), windows[own.index])
            matches[track] = _match(own, on_track, reach)
        times[own.index] = place(own, on_track, matches[track], stretches=_stretches(speech[speech["track"] == track]))
    line_starts = pd.Series(times[:, 0]).groupby(typed["line"]).transform("min").to_numpy()
    times[(line_starts < windows[:, 0]) | (line_starts > windows[:, 1])] = np.nan
    of_words = pd.DataFrame(times).groupby(typed["number"]).agg({0: "min", 1: "max"})
    n_in_phrases = phrase_starts.notna().groupby(typed["number"]).mean().sum()
    return Timed(of_words.to_numpy(), tracks, n_in_phrases / n_words)
