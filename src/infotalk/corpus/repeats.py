"""Dialogues that are in a corpus twice, under two names."""

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import ranges, run_starts

_MIDDLE = 40  # utterances of each dialogue that are compared: away from any scripted opening and close
_FEWEST_RUNS = 3
_MIX = np.uint64(0x9E3779B97F4A7C15)


def find_copies(utterances: pd.DataFrame) -> pd.Series:
    """For each dialogue that repeats an earlier one, that one's name.

    A copy shares most of its runs of three utterances with the original, so a few corrections do not hide it.
    Without text, the utterances' numbers are compared.
    """
    starts = run_starts(utterances["dialogue"])
    names, sizes = utterances["dialogue"].array[starts], np.diff(starts, append=len(utterances))
    kept = sizes.clip(max=_MIDDLE)
    rows, owner = ranges(starts + (sizes - kept) // 2, kept), np.repeat(np.arange(len(starts)), kept)
    if "text" in utterances:
        content = pd.DataFrame({"text": pd.factorize(utterances["text"].iloc[rows].str.lower())[0]})
    else:
        content = utterances.iloc[rows].select_dtypes("float")
    if content.empty or len(starts) < 2:
        return pd.Series([], dtype="str")
    said = pd.util.hash_pandas_object(content, index=False).to_numpy()
    hashes = (said[:-2] * _MIX + said[1:-1]) * _MIX + said[2:]
    runs = pd.DataFrame({"run": hashes, "owner": owner[2:]})[owner[2:] == owner[:-2]].drop_duplicates()
    runs["first"] = runs.groupby("run")["owner"].transform("first")
    shared = runs[runs["first"] < runs["owner"]].groupby(["owner", "first"]).size().reset_index(name="n")
    totals = np.bincount(runs["owner"], minlength=len(starts))
    copies = shared[(shared["n"] >= _FEWEST_RUNS) & (2 * shared["n"] > totals[shared["owner"]])]
    return pd.Series(names[copies["first"].to_numpy()], names[copies["owner"].to_numpy()], dtype="str")
