"""Floor-transfer offsets and overlap (de Ruiter, Mitterer and Enfield 2006; Heldner and Edlund 2010), in seconds."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.formulas import FEWEST_REPLIES, Talk, both_ways

DEEP_OVERLAP = 0.5  # a shorter one only anticipates the end, by a syllable or two
JOINT_START = 0.2  # two who start within this time cannot have heard each other


class Timing(NamedTuple):
    """For each utterance: its times, its speaker's code, and if it takes the floor its offset and from whom.

    `holder` is the row of the utterance that had the floor, or -1 where none is taken.
    """

    start: np.ndarray
    end: np.ndarray
    speaker: np.ndarray
    offset: np.ndarray
    taken_from: np.ndarray
    holder: np.ndarray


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
    offset, taken_from = (one.reindex(range(len(start))).to_numpy(float) for one in (offsets, before["speaker"]))
    holder = before["row"].where(offsets.notna(), -1).reindex(range(len(start)), fill_value=-1).to_numpy(int)
    return Timing(start, end, speakers, offset, taken_from, holder)


def cuts_in(timing: Timing) -> np.ndarray:
    """Whether each utterance takes the floor from a partner who is under way, and well short of their end."""
    # Rounded, so that 1.7 - 2.2 is half a second.
    overlap, head_start = np.round([-timing.offset, timing.start - timing.start[timing.holder]], 6)
    return (overlap >= DEEP_OVERLAP) & (head_start >= JOINT_START)


def _seconds_spoken(timing: Timing, rows: np.ndarray) -> float:
    """The time in which any of these utterances goes on."""
    rows = rows[~np.isnan(timing.start[rows] + timing.end[rows])]
    rows = rows[np.argsort(timing.start[rows])]
    start, latest = timing.start[rows], np.maximum.accumulate(timing.end[rows])
    return float((latest - np.maximum(start, np.append(-np.inf, latest[:-1]))).sum())


def turn_taking(timing: Timing, talk: Talk) -> dict[str, float]:
    """Each way, the median offset and the share of transfers in overlap; and the share of speech time with both."""

    def offsets(talk: Talk) -> np.ndarray:
        own = talk.a[0]
        return timing.offset[own[timing.taken_from[own] == timing.speaker[talk.b[0, 0]]]]

    found = both_ways("", offsets, talk)
    a, b, either = (_seconds_spoken(timing, rows) for rows in (talk.a[0], talk.b[0], np.append(talk.a, talk.b)))
    return {
        **{
            f"floor_transfer_offset{way}": float(np.median(one)) if len(one) >= FEWEST_REPLIES else np.nan
            for way, one in found.items()
        },
        **{
            f"overlapping_transfers{way}": (one < 0).mean() if len(one) >= FEWEST_REPLIES else np.nan
            for way, one in found.items()
        },
        "overlap": max(round((a + b - either) / either, 12), 0) if a and b else np.nan,
    }
