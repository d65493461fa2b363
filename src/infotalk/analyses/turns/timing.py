"""Floor-transfer offsets and overlap (de Ruiter, Mitterer and Enfield 2006; Heldner and Edlund 2010), in seconds."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.formulas import FEWEST_REPLIES, Talk
from infotalk.corpus.arrays import opens_run

DEEP_OVERLAP = 0.5  # a shorter one only anticipates the end, by a syllable or two
JOINT_START = 0.2  # two who start within this time cannot have heard each other
NO_OVERLAP = "the times never show two speakers at once"
_NEVER_BY_CHANCE = 100  # if none of so many changes of speaker is in overlap, the transcripts cannot show overlap


class Timing(NamedTuple):
    """For each utterance: its times, its speaker's code, and if it takes the floor its offset and from whom.

    `holder` is the row of the utterance that had the floor, or -1 where none is taken. `hides_overlap` is true of
    a corpus whose way of timing cannot show overlap, so that having none says nothing about its speakers.
    """

    start: np.ndarray
    end: np.ndarray
    speaker: np.ndarray
    offset: np.ndarray
    taken_from: np.ndarray
    holder: np.ndarray
    hides_overlap: bool


def speech_timing(rows: pd.DataFrame, dialogues: np.ndarray, speakers: np.ndarray) -> Timing:
    """The floor transfers among utterances. The times of caption cues are not the speech's, and count as missing."""
    times = rows.reindex(columns=["start", "end"]).astype(float)
    if "is_cue" in rows:
        times = times.mask(rows["is_cue"].isin([True]), axis=0)
    start, end = times.to_numpy().T
    timing = find_transfers(start, end, dialogues=dialogues, speakers=speakers)
    # `sync` marks the lines that it timed on a shared channel, where it can only put one after the other.
    is_in_sequence = "in_sequence" in rows and rows["in_sequence"].isin([True]).any()
    return timing._replace(hides_overlap=True) if is_in_sequence else timing


def find_transfers(start: np.ndarray, end: np.ndarray, dialogues: np.ndarray, speakers: np.ndarray) -> Timing:
    """An utterance takes the floor if it outlasts all that began before it, and another speaker held it.

    So feedback that lies wholly within a partner's utterance is no transfer. Nor is one measured across an
    utterance that has no times.
    """
    timed = ~np.isnan(start + end)
    table = pd.DataFrame({"stretch": np.cumsum((np.diff(dialogues, prepend=-1) != 0) | ~timed)})
    table = table.assign(start=start, end=end, speaker=speakers, row=table.index)[timed]
    table = table.sort_values(["stretch", "start"])
    latest = table.groupby("stretch")["end"].cummax().groupby(table["stretch"]).shift()
    holders = table[~(table["end"] <= latest)]
    before = holders.groupby("stretch")[["end", "speaker", "row"]].shift()
    offsets = (holders["start"] - before["end"]).where(holders["speaker"] != before["speaker"])
    all_rows = range(len(start))
    n_changes = np.count_nonzero(timed & opens_run(speakers) & ~opens_run(dialogues))
    return Timing(
        start=start,
        end=end,
        speaker=speakers,
        offset=offsets.reindex(all_rows).to_numpy(float),
        taken_from=before["speaker"].reindex(all_rows).to_numpy(float),
        holder=before["row"].where(offsets.notna(), -1).reindex(all_rows, fill_value=-1).to_numpy(int),
        hides_overlap=bool(n_changes >= _NEVER_BY_CHANCE and not (offsets.round(6) < 0).any()),
    )


def cuts_in(timing: Timing) -> np.ndarray:
    """Whether each utterance takes the floor from a partner who is under way, and well short of their end."""
    # Rounded, so that 1.7 - 2.2 is half a second.
    overlap, head_start = np.round([-timing.offset, timing.start - timing.start[timing.holder]], 6)
    return (overlap >= DEEP_OVERLAP) & (head_start >= JOINT_START)


def _seconds_spoken(timing: Timing, rows: np.ndarray) -> float:
    """The time in which any of these utterances goes on."""
    rows = rows[~np.isnan(timing.start[rows] + timing.end[rows])]
    rows = rows[np.argsort(timing.start[rows])]
    latest = np.maximum.accumulate(timing.end[rows])
    return float((latest - np.maximum(timing.start[rows], np.append(-np.inf, latest[:-1]))).sum())


def turn_taking(timing: Timing, talk: Talk) -> dict[str, float]:
    """Each way, the median offset and the share of transfers in overlap; and the share of speech time with both."""
    a, b = talk.a[0], talk.b[0]
    values = {}
    for way, own, partner in (("ab", a, b), ("ba", b, a)):
        offsets = timing.offset[own[timing.taken_from[own] == timing.speaker[partner[0]]]]
        enough = len(offsets) >= FEWEST_REPLIES
        values[f"floor_transfer_offset_{way}"] = float(np.median(offsets)) if enough else np.nan
        values[f"overlapping_transfers_{way}"] = (offsets < 0).mean() if enough and not timing.hides_overlap else np.nan
    of_a, of_b, of_either = (_seconds_spoken(timing, rows) for rows in (a, b, np.append(a, b)))
    if timing.hides_overlap or not (of_a and of_b):
        return values | {"overlap": np.nan}
    return values | {"overlap": max(round((of_a + of_b - of_either) / of_either, 12), 0)}
