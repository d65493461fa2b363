"""Who is in the corpus and how much they say: the first columns of `speakers` and `dialogues`."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from infotalk.corpus.words import count_words

# These describe an utterance even where they happen not to vary.
_OF_UTTERANCES = (
    "position",
    "text",
    "raw_text",
    "start",
    "end",
    "topic_role",
    "topic_position",
    "act",
    "is_cue",
    "in_sequence",
)
_OF_SPEAKERS = ("speaker", "participant", "role")


def _is_constant(column: pd.Series, first_of_group: np.ndarray) -> bool:
    for size in (1000, len(column)):  # most columns that vary do so early
        rows, firsts = column.iloc[:size], column.iloc[first_of_group[:size]].set_axis(column.index[:size])
        if not rows.equals(firsts):
            return False
    return bool(column.notna().any())


def constant_columns(table: pd.DataFrame, keys: list[str], leave_out: Iterable[str] = ()) -> pd.DataFrame:
    """A row a group, in order of appearance: its keys, and the columns that never vary within a group."""
    groups = table.groupby(keys, sort=False).ngroup().to_numpy()
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))
    skipped = {*keys, *leave_out, *_OF_UTTERANCES, *(() if "speaker" in keys else _OF_SPEAKERS)}
    kept = [name for name in table if name not in skipped and _is_constant(table[name], firsts[groups])]
    return table[[*keys, *kept]].iloc[firsts].reset_index(drop=True)


def amount_columns(utterances: pd.DataFrame, keys: list[str]) -> list[str]:
    """The amounts of talk that these utterances allow, for a speaker or for a dialogue."""
    known = {
        "n_speakers": "speaker" not in keys,
        "n_utterances": True,
        "n_words": "text" in utterances,
        "seconds": "start" in utterances and "end" in utterances,
    }
    return [name for name, is_known in known.items() if is_known]


def amounts_of_talk(utterances: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """How much each speaker says, and how much is said in each dialogue.

    A speaker's `seconds` add up their timed utterances; a dialogue's run from its first start to its last end.
    """
    keys, names = ["dialogue", "speaker"], amount_columns(utterances, ["dialogue"])
    rows = utterances[keys].assign(n_utterances=1)
    if "n_words" in names:
        rows["n_words"] = count_words(utterances["text"])
    if "seconds" in names:
        rows["seconds"] = utterances["end"] - utterances["start"]
    speakers = rows.groupby(keys, sort=False).sum(min_count=1).reset_index()
    dialogues = speakers.drop(columns="speaker").assign(n_speakers=1).groupby("dialogue", sort=False).sum()
    if "seconds" in names:
        times = utterances.groupby("dialogue", sort=False)
        dialogues["seconds"] = times["end"].max() - times["start"].min()
    return speakers, dialogues[names].reset_index()
