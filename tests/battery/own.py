"""Measures as a user would write them, one of each form, for the battery's cases of `couple`."""

from itertools import pairwise

import numpy as np
import pandas as pd

import infotalk


def shared_words(a, b):
    of_a, of_b = (set(" ".join(one["text"].tolist()).lower().split()) for one in (a, b))
    return len(of_a & of_b) / len(of_a | of_b)


def echoed_words(a, b):
    """The words that an utterance shares with the one before it, on average."""
    said = sorted(one for rows in (a, b) for one in zip(rows["position"].tolist(), rows["text"].tolist(), strict=True))
    words = [set(text.split()) for _, text in said]
    return np.mean([len(one & other) for one, other in pairwise(words)])


def length_gap(a, b):
    return abs(np.log(a["n_words"].to_numpy().mean() / b["n_words"].to_numpy().mean()))


OF_WORDS = {"shared_words": shared_words, "echoed_words": echoed_words}


def coupled(table: pd.DataFrame, measures=OF_WORDS):
    return infotalk.couple(table, measures=measures, draws=19, quiet=True)
