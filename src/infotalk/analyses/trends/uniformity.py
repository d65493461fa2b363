"""How evenly information is spread, and how fast it comes."""

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import opens_run
from infotalk.stats.lines import centred

_BLOCK = 100_000


def moments(values: np.ndarray, groups: np.ndarray) -> pd.DataFrame:
    """For each run of one group, indexed by it: the sums that `uniformity` is made from."""
    starts = opens_run(groups)
    runs, firsts = np.cumsum(starts) - 1, np.flatnonzero(starts)
    n, squares = np.bincount(runs), np.bincount(runs, centred(values, runs) ** 2)
    sums = {
        "n": n,
        "mean": np.bincount(runs, values) / n,
        "squares": squares,
        "max": np.maximum.reduceat(values, firsts),
        "n_steps": n - 1,
        "steps": np.bincount(runs, np.where(starts, 0, np.diff(values, prepend=0) ** 2)),
        # Over all orders of a run, its n - 1 squared steps add up on average to exactly this.
        "steps_shuffled": 2 * squares,
    }
    return pd.DataFrame(sums, groups[firsts])


def word_moments(bits: np.ndarray, n_words: np.ndarray) -> pd.DataFrame:
    """The moments of the words' bits in each utterance that has words, indexed by its row number."""
    edges, blocks = np.append(0, np.cumsum(n_words)), []
    for start in range(0, len(n_words), _BLOCK):
        rows = np.arange(start, min(start + _BLOCK, len(n_words)))
        blocks.append(moments(bits[edges[start] : edges[rows[-1] + 1]], np.repeat(rows, n_words[rows])))
    return pd.concat(blocks)


def pool(sums: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
    """The moments of several runs together. Steps stay within their runs, and so does the shuffling."""
    total = (sums["n"] * sums["mean"]).groupby(groups).transform("sum") / sums["n"].groupby(groups).transform("sum")
    sums = sums.assign(squares=sums["squares"] + sums["n"] * (sums["mean"] - total) ** 2, mean=total)
    return sums.groupby(groups).agg(dict.fromkeys(sums, "sum") | {"max": "max", "mean": "first"})


def uniformity(sums: pd.DataFrame) -> pd.DataFrame:
    """Variance, mean squared step and maximum, and the step that a shuffled order gives on average."""
    n_steps = sums["n_steps"].where(sums["n_steps"] > 0)
    return pd.DataFrame(
        {
            "variance": sums["squares"] / sums["n"].where(sums["n"] > 1),
            "step": sums["steps"] / n_steps,
            "step_shuffled": sums["steps_shuffled"] / n_steps,
            "max": sums["max"],
        }
    )


def information_rate(bits: np.ndarray, seconds: np.ndarray, groups: np.ndarray) -> pd.DataFrame:
    """Each group's bits per second of speech, over the utterances that have both bits and a length in time."""
    known = np.isfinite(bits) & (seconds > 0)
    totals = pd.DataFrame({"bits": bits[known], "seconds": seconds[known]}).groupby(groups[known]).sum()
    return (totals["bits"] / totals["seconds"]).to_frame("bits_per_second")
