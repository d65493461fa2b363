"""The tiers of an annotation file that `--codes` names, as columns beside its utterances."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from infotalk.corpus.files import File
from infotalk.corpus.readers.columns import plain_name
from infotalk.corpus.readers.tier_choice import Interval, Tier
from infotalk.corpus.transcript import BETWEEN_CODES


def _has_part(tier_name: str, part: str) -> bool:
    return f"_{plain_name(part)}_" in f"_{plain_name(tier_name)}_"


def is_named(tier: Tier, column: str) -> bool:
    """`move` names the tiers `move`, `move@Ann` and `B - move`."""
    return _has_part(tier.name, column)


def _owner(tier: Tier, speakers: Collection[str]) -> str | None:
    """The speaker whom the file or the tier's name gives, if there is one."""
    if tier.speaker in speakers:
        return tier.speaker
    return max((speaker for speaker in speakers if _has_part(tier.name, speaker)), key=len, default=None)


def _coded_rows(utterances: pd.DataFrame, intervals: list[Interval], *, are_of_one: bool) -> Iterator[pd.Index]:
    """For each interval, the utterances that share half of its time or of their own.

    Unless they `are_of_one` speaker, only the best fit counts, since a listener's aside may lie within the interval.
    """
    timed = utterances.dropna(subset=["start", "end"]).sort_values("start")
    starts, ends = timed["start"].to_numpy(), timed["end"].to_numpy()
    latest_ends = np.maximum.accumulate(ends)
    for interval in intervals:
        near = np.arange(latest_ends.searchsorted(interval.start), starts.searchsorted(interval.end, "right"))
        shared = np.minimum(ends[near], interval.end) - np.maximum(starts[near], interval.start)
        lengths = ends[near] - starts[near]
        is_covered = 2 * shared >= np.minimum(lengths, interval.end - interval.start)
        best_first = near[is_covered][np.argsort((lengths - 2 * shared)[is_covered], kind="stable")]
        yield timed.index[best_first if are_of_one else best_first[:1]]


def code_column(file: File, utterances: pd.DataFrame, tiers: list[Tier]) -> pd.Series:
    """Each utterance's labels in some tiers."""
    labels: dict[int, list[str]] = {}
    for tier in tiers:
        owner = _owner(tier, list(utterances["speaker"].unique()))
        own = utterances if owner is None else utterances[utterances["speaker"] == owner]
        intervals = [interval for interval in tier.intervals if interval.text.strip()]
        coded = list(_coded_rows(own, intervals, are_of_one=owner is not None))
        for interval, rows in zip(intervals, coded, strict=True):
            for row in rows:
                labels.setdefault(row, []).append(interval.text.strip())
        if n_stray := sum(rows.empty for rows in coded):
            file.note("codes", f'left out, since no utterance is there: {n_stray:,} of the labels in "{tier.name}"')
    cells = {row: BETWEEN_CODES.join(dict.fromkeys(own)) for row, own in labels.items()}
    return pd.Series(cells, utterances.index, "str")
