"""Dialogues that are in a corpus twice, under two names."""

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import ranges, run_starts
from infotalk.corpus.words import split_words, word_forms

_RUN, _FEWEST_RUNS, _MOST = 5, 10, 0.5
_GLANCE, _FEWEST_ROWS, _SUSPECT, _MOST_WHOLE = 15_000, 2, 0.1, 100_000
_MIX = np.uint64(0x9E3779B97F4A7C15)


def _overlaps(utterances: pd.DataFrame, owner: np.ndarray) -> pd.DataFrame:
    """The runs of words that a `later` dialogue shares with the `first` to have them, as a share of each one's."""
    if "text" in utterances:
        words, counts = split_words(utterances["text"])
        items, owner = word_forms(words).dictionary_encode().indices.to_numpy().astype(np.uint64), owner.repeat(counts)
    else:
        items = pd.util.hash_pandas_object(utterances, index=False).to_numpy()
    hashes = np.zeros(max(len(items) - _RUN + 1, 0), np.uint64)
    for ahead in range(_RUN):
        hashes = hashes * _MIX + items[ahead : ahead + len(hashes)]
    runs = pd.DataFrame({"run": hashes, "later": owner[_RUN - 1 :]})[owner[_RUN - 1 :] == owner[: len(hashes)]]
    totals, runs = np.bincount(runs["later"]), runs.drop_duplicates()
    runs["first"] = runs.groupby("run")["later"].transform("first")
    shared = runs[runs["first"] < runs["later"]].groupby(["later", "first"]).size().reset_index(name="n")
    shared = shared[shared["n"] >= _FEWEST_RUNS]
    return shared.assign(**{f"of_{side}": shared["n"] / totals[shared[side]] for side in ("later", "first")})


def _glance(starts: np.ndarray, sizes: np.ndarray, places: tuple[float, ...]) -> np.ndarray:
    """The numbers of some rows around each of the `places`, which are shares of a dialogue."""
    kept = sizes.clip(max=max(_GLANCE // (len(places) * len(starts)), _FEWEST_ROWS))
    return np.unique([ranges(starts + ((sizes - kept) * place).astype(int), kept) for place in places])


def find_copies(utterances: pd.DataFrame) -> pd.Series:
    """For each dialogue that repeats another or a part of one, that one's name.

    A copy has most of its runs of five words in the original, so corrections, punctuation and other breaks between
    utterances do not hide it. Without text, the utterances' numbers are compared.
    """
    starts = run_starts(utterances["dialogue"])
    names, sizes = utterances["dialogue"].array[starts], np.diff(starts, append=len(utterances))
    content = utterances[["text"]] if "text" in utterances else utterances.select_dtypes("float")
    if content.empty or len(starts) < 2:
        return pd.Series([], dtype="str")

    def compared(rows: np.ndarray) -> pd.DataFrame:
        return _overlaps(content.iloc[rows], np.searchsorted(starts, rows, "right") - 1)

    # A glance at each start, middle and end says which dialogues to compare whole.
    pairs = compared(rows := _glance(starts, sizes, (0, 0.5, 1)))
    which = np.unique(pairs.loc[pairs[["of_later", "of_first"]].max(axis=1) > _SUSPECT, ["later", "first"]])
    if len(which) and len(rows) < len(content):
        suspects = starts[which], sizes[which]
        are_few = sizes[which].sum() <= _MOST_WHOLE  # else look again, away from any scripted opening and close
        pairs = compared(ranges(*suspects) if are_few else _glance(*suspects, (0.3, 0.5, 0.7)))
    again, part = pairs[pairs["of_later"] > _MOST], pairs[(pairs["of_later"] <= _MOST) & (pairs["of_first"] > _MOST)]
    originals = dict(zip(part["first"], part["later"], strict=True)) | dict(again[["later", "first"]].to_numpy())
    return pd.Series(names[list(originals.values())], names[list(originals)], dtype="str")
