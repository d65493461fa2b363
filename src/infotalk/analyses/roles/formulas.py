"""Who holds how much of the talk, and when."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import opens_run, run_first

TENTHS = 10
_INSTANT = 1e-4  # words; an utterance without any still has a place


def parts_in_tenths(dialogues: np.ndarray, words: np.ndarray) -> Iterator[np.ndarray]:
    """For each tenth of a dialogue's words, the part of each utterance that lies in it.

    Tenths of its utterances would not do: where two people alternate, some tenths would hold one turn more of either.
    """
    sizes = np.maximum(words, _INSTANT)
    ends = pd.Series(sizes).groupby(dialogues).cumsum().to_numpy()
    tenth = np.bincount(dialogues, sizes)[dialogues] / TENTHS
    for number in range(TENTHS):
        inside = np.minimum(ends, (number + 1) * tenth) - np.maximum(ends - sizes, number * tenth)
        yield inside.clip(0) / sizes


def by_tenth(dialogues: np.ndarray, words: np.ndarray, groups: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Each group's total of the utterances' `amounts`: a row a group, and a column a tenth. NaN adds nothing."""
    known = np.nan_to_num(amounts)
    return np.column_stack([np.bincount(groups, known * part) for part in parts_in_tenths(dialogues, words)])


def turns_before(dialogues: np.ndarray, speakers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each utterance, the number of turns in its dialogue before its own, and after it."""
    opens = opens_run(dialogues)
    turn = np.cumsum(opens | opens_run(speakers))
    before = turn - turn[run_first(opens)]
    return before, pd.Series(before).groupby(dialogues).transform("max").to_numpy() - before


def lasting_lead(dialogues: np.ndarray, speakers: np.ndarray, words: np.ndarray) -> pd.DataFrame:
    """By dialogue: the `share` of words in one half of whoever says most in the other, and the `equal` share.

    Somebody always says most, so the largest share is no evidence of dominance; a lead that lasts is. Each half has
    a whole number of turns for each speaker, or taking turns in a fixed order would favour some of them.
    """
    before, after = turns_before(dialogues, speakers)
    n_speakers = pd.Series(speakers).groupby(dialogues).transform("nunique").to_numpy()
    half = (before + after + 1) // (2 * n_speakers) * n_speakers
    halves = pd.DataFrame({"first": words * (before < half), "second": words * (after < half)})
    totals = halves.groupby([dialogues, speakers]).sum()
    by_dialogue = totals.groupby(level=0)
    shares, leads = totals / by_dialogue.transform("sum"), totals == by_dialogue.transform("max")
    kept = [shares[other][leads[one]].groupby(level=0).mean() for one, other in (halves, list(halves)[::-1])]
    found = pd.DataFrame({"share": (kept[0] + kept[1]) / 2, "equal": 1 / by_dialogue.size()})
    return found[found["equal"] < 1].dropna()
