"""Recognised words put into the utterances that were heard."""

import numpy as np
import pandas as pd

from infotalk.corpus.audio.pieces import best_overlap
from infotalk.corpus.transcript import Transcript
from infotalk.corpus.units import merge_runs

_WORDS_AT_ONCE = 500


def _owners(words: pd.DataFrame, utterances: pd.DataFrame) -> np.ndarray:
    """Each word's utterance, among those of its track. In overlap on a shared channel, the one that began first."""
    rows = np.zeros(len(words), int)
    for track, places in words.groupby("track").indices.items():
        own = utterances[utterances["track"] == track]
        for some in np.array_split(places, -(-len(places) // _WORDS_AT_ONCE)):
            times = (table[name].to_numpy() for table in (words.iloc[some], own) for name in ("start", "end"))
            rows[some] = own.index[best_overlap(*times)]
    return rows


def with_words(utterances: pd.DataFrame, words: pd.DataFrame) -> Transcript:
    """The utterances with their text, and the words with times inside them.

    The utterances' times come from the sound, and stay. One in which no word was recognised keeps its row.
    """
    words = words.assign(row=_owners(words, utterances)).sort_values("row", kind="stable", ignore_index=True)
    low, high = (utterances[name].to_numpy()[words["row"]] for name in ("start", "end"))
    begins, closes = np.diff(words["row"], prepend=-1) != 0, np.diff(words["row"], append=-1) != 0
    starts = np.where(begins, low, words["start"].clip(low, high).groupby(words["row"]).cummax()).round(3)
    # An utterance has no long pause in it, so a word lasts until the next.
    words = words.assign(start=starts, end=np.where(closes, high, np.roll(starts, -1)))
    texts = merge_runs(words[["word", "row"]].rename(columns={"word": "text"}), begins)[0].set_index("row")["text"]
    utterances = utterances.assign(text=texts.reindex(utterances.index, fill_value="").astype("str"))
    return Transcript(utterances, words[["word", "start", "end", "row"]], is_clean=True)
