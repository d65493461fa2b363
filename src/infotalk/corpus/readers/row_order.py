"""Rows that are not stored in the order of talk: newest first, or linked by what each replies to."""

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import run_codes
from infotalk.corpus.readers.cells import as_labels
from infotalk.corpus.readers.columns import first_column

_IDS = ("id", "utterance_id", "message_id")
_PARENTS = ("reply_to", "reply_to_id", "in_reply_to", "parent_id")


def _replies_last(ids: list[str], parents: list[str]) -> list[int]:
    """The rows in their own order, but each after the one that it replies to."""
    places = {row_id: place for place, row_id in enumerate(ids) if isinstance(row_id, str)}
    order: list[int] = []
    placed = [False] * len(ids)
    for row in range(len(ids)):
        chain, at = [], row
        while at >= 0 and not placed[at]:
            placed[at] = True
            chain.append(at)
            at = places.get(parents[at], -1)
        order += reversed(chain)
    return order


def _is_newest_first(table: pd.DataFrame) -> bool:
    steps = np.diff(table["start"].to_numpy())
    if not (steps < 0).any():
        return False
    within = np.diff(run_codes(table["dialogue"])) == 0 if "dialogue" in table else np.ones(len(steps), bool)
    # One step back in a dialogue is a row out of place, or the next speaker's rows.
    n_dialogues = 1 + np.count_nonzero(~within)
    return bool(np.count_nonzero(steps[within] < 0) > n_dialogues and not (steps[within] > 0).any())


def in_order_of_talk(table: pd.DataFrame) -> pd.DataFrame:
    """The rows so that sorting them by time, if they have any, leaves those of one moment in the right order."""
    if "position" in table:
        return table
    if "start" in table and _is_newest_first(table):
        dialogues = run_codes(table["dialogue"]) if "dialogue" in table else np.zeros(len(table))
        return table.iloc[np.lexsort([-np.arange(len(table)), dialogues])].reset_index(drop=True)
    names = table.columns.tolist()
    parent = first_column(names, _PARENTS)
    if not parent or not (own := first_column(names, _IDS)) or not table[own].is_unique:
        return table
    order = _replies_last(as_labels(table[own]).tolist(), as_labels(table[parent]).tolist())
    return table.iloc[order].reset_index(drop=True)
