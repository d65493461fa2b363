"""Utterances that a table has several times, once for each person who coded them."""

import re

import numpy as np
import pandas as pd

from infotalk.corpus.readers.columns import plain_name

_ROW_ID = re.compile(
    r"id|uid|position|(utt|utterance|message|msg|turn|line|segment|sentence|row|unit)(_?(id|idx|index|num|number|no))?"
)
_CODER = re.compile(r"(coder|annotator|rater|labell?er|judge)(_?(id|name|code))?")
_LONG = 5  # words, which nobody repeats exactly by chance
_NEARLY_ALL = 0.9  # of a coder's rows in a dialogue


def _by_id(table: pd.DataFrame, name: str, said: list[str]) -> pd.Series | None:
    """A number for each utterance, if a column gives each its own id and some ids come again."""
    keys = [key for key in ("dialogue", name) if key in table]
    if table[name].hasnans or not (again := table.duplicated(keys)).any():
        return None
    utterances = table.groupby([name, *said], sort=False, dropna=False).ngroup()
    # An id that stands for several texts numbers turns or trials, in which "yes" may well come twice.
    n_texts = len(table.drop_duplicates([*keys, "text"]))
    is_repeat = utterances.duplicated()
    return utterances if n_texts - (~again).sum() <= is_repeat.sum() / 10 else None


def _by_coder(table: pd.DataFrame, name: str, said: list[str]) -> pd.Series:
    """The same without ids: one coder's third "yes" in a dialogue is the other coder's third."""
    nth = table.groupby([name, *said], sort=False, dropna=False).cumcount()
    utterances = table.groupby([nth, *said], sort=False, dropna=False).ngroup()
    # Coders who split the work share a row only by chance. A second coder shares nearly all of theirs.
    dialogues = table["dialogue"] if "dialogue" in table else np.zeros(len(table))
    shared = utterances.duplicated(keep=False).groupby([dialogues, table[name]]).transform("mean")
    is_coded_twice = (shared > _NEARLY_ALL).groupby(utterances).transform("any")
    return utterances.where(is_coded_twice, -1 - np.arange(len(table)))


def _are_copies(texts: pd.Series, utterances: pd.Series | None) -> bool:
    """Whether the rows that come again are too many or too long to be a "yes" that was said twice."""
    if utterances is None:
        return False
    repeats = texts[utterances.duplicated()]
    return 3 * len(repeats) > len(texts) or bool((repeats.str.count(" ") >= _LONG - 1).any())


def counted_once(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series | None]:
    """The table with one row an utterance, and the texts that went. A column is empty where the coders differ."""
    ids = [name for name in table if _ROW_ID.fullmatch(plain_name(name))]
    coders = [name for name in table if _CODER.fullmatch(plain_name(name))]
    said = [name for name in ("dialogue", "speaker", "text", "start") if name in table]
    numberings = [_by_id(table, name, said) for name in ids] + [_by_coder(table, name, said) for name in coders]
    utterances = next((numbers for numbers in numberings if _are_copies(table["text"], numbers)), None)
    if utterances is None:
        return table, None
    is_first = ~utterances.duplicated().to_numpy()
    once = table[is_first].reset_index(drop=True)
    for name in (name for name in table if name not in said):
        differs = np.asarray(table[name].groupby(utterances).transform("nunique") > 1)[is_first]
        column = table[name].groupby(utterances).transform("first")[is_first].reset_index(drop=True)
        once[name] = (column.astype("boolean") if column.dtype == bool and differs.any() else column).mask(differs)
    return once, table["text"][~is_first]
