"""Recognised words put into the utterances that were heard."""

import numpy as np
import pandas as pd

from infotalk.corpus.audio.pieces import best_overlap
from infotalk.corpus.transcript import Transcript
from infotalk.corpus.units import merge_runs

_WORDS_AT_ONCE = 500
_HUM = r"[¿¡]?(?:(?:[aeouäö]*[hm]+|huh|aha|aj[aá]|[эаух]*м+|ага|угу|э+|[嗯呃啊哦うんあえー])[-,.?!…、。，]*)+"


def _holders(spans: pd.DataFrame, utterances: pd.DataFrame) -> np.ndarray:
    """The utterance that holds most of each span, among those of its track."""
    rows = np.zeros(len(spans), int)
    for track, places in spans.groupby("track").indices.items():
        own = utterances[utterances["track"] == track]
        for some in np.array_split(places, -(-len(places) // _WORDS_AT_ONCE)):
            times = (table[name].to_numpy() for table in (spans.iloc[some], own) for name in ("start", "end"))
            rows[some] = own.index[best_overlap(*times)]
    return rows


def _owners(words: pd.DataFrame, utterances: pd.DataFrame) -> np.ndarray:
    """Each word's utterance. Where two overlap on a shared channel, a word goes with the rest of its sentence."""
    ends_sentence = words["word"].str.contains("[.?!。？！]$")
    sentences = words.groupby([words["track"], ends_sentence.cumsum() - ends_sentence])
    whole = words.assign(start=sentences["start"].transform("min"), end=sentences["end"].transform("max"))
    of_sentence, middles = _holders(whole, utterances), (words["start"] + words["end"]).to_numpy() / 2
    low, high = (utterances[name].to_numpy()[of_sentence] for name in ("start", "end"))
    return np.where((low <= middles) & (middles <= high), of_sentence, _holders(words, utterances))


def _languages(words: pd.DataFrame, utterances: pd.DataFrame) -> pd.Series:
    """The language of most of each utterance's words. A hum belongs to none, so it has that of the talk before it."""
    heard_in = words.groupby("row")["language"].agg(lambda own: own.mode().iloc[0])
    is_hum = words["word"].str.lower().str.fullmatch(_HUM).groupby(words["row"]).all()
    return heard_in.mask(is_hum).ffill().bfill().fillna(heard_in).reindex(utterances.index).astype("str")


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
    utterances["language"] = _languages(words, utterances)
    languages = utterances["language"].value_counts().index.tolist()
    return Transcript(utterances, words[["word", "start", "end", "row"]], languages=languages, is_clean=True)
