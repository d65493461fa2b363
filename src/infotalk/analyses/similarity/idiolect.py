"""How far apart two speakers' wording is: keywords and part-of-speech bigrams (Chen et al.)."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infotalk.analyses.similarity.bigrams import bigram_counts
from infotalk.corpus.keywords import Groups
from infotalk.corpus.words import split_words, word_forms

# The paper's ten word classes, in universal tags. It has none for numerals and particles.
WORD_CLASSES = {
    "verb": "VERB",
    "noun": "NOUN PROPN",
    "adjective": "ADJ",
    "adverb": "ADV PART",
    "auxiliary": "AUX",
    "determiner": "DET NUM",
    "pronoun": "PRON",
    "preposition": "ADP",
    "conjunction": "CCONJ SCONJ",
    "interjection": "INTJ",
}
PAUSE = len(WORD_CLASSES)
_PAUSE_SECONDS = 0.2
_PAUSE_MARK = r"[,.;:?!…，。、；：？！؟،।][^\pL\pN]*$"
_BLOCK = 50_000  # utterances at a time


def keyword_counts(texts: pd.Series, owners: np.ndarray, n_owners: int, groups: Groups) -> np.ndarray:
    """Owners by groups: how often their texts have a keyword. One of several words lies within one text."""
    listed = {(number, keyword) for number, keywords in enumerate(groups.values()) for keyword in keywords}
    vocabulary = {word: code for code, word in enumerate({word for _, keyword in listed for word in keyword})}
    by_length = {
        length: pd.DataFrame(
            [(*map(vocabulary.get, keyword), number) for number, keyword in listed if len(keyword) == length],
            columns=[*range(length), "group"],
        )
        for length in {len(keyword) for _, keyword in listed}
    }
    counts = np.zeros((n_owners, len(groups)), int)
    for first in range(0, len(texts), _BLOCK):
        words, lengths = split_words(texts.iloc[first : first + _BLOCK])
        codes = pc.index_in(word_forms(words), pa.array(list(vocabulary))).fill_null(-1).to_numpy()
        known, ends = np.flatnonzero(codes >= 0), np.cumsum(lengths)
        rows = np.searchsorted(ends, known, side="right")
        for length, keywords in by_length.items():
            fits = known + length <= ends[rows]
            runs = pd.DataFrame(codes[known[fits, None] + np.arange(length)]).assign(owner=owners[first + rows[fits]])
            found = runs.merge(keywords)
            np.add.at(counts, (found["owner"].to_numpy(), found["group"].to_numpy()), 1)
    return counts


def keyword_distance(a: np.ndarray, b: np.ndarray) -> float:
    """Euclidean distance between relative frequencies; NaN if neither speaker uses any keyword."""
    return float(np.sqrt((a - b) @ (a - b))) if a.any() or b.any() else np.nan


def word_classes(tags: pd.Categorical) -> np.ndarray:
    """Universal tags as places in `WORD_CLASSES`; -1 for any other."""
    places = {tag: place for place, listed in enumerate(WORD_CLASSES.values()) for tag in listed.split()}
    return np.array([*(places.get(tag, -1) for tag in tags.categories), -1], np.int8)[tags.codes]


def pauses_after(words: pd.DataFrame) -> np.ndarray:
    """Whether a pause follows each word: over 200 ms where it and the next have times, else a comma or stop."""
    marked = words["word"].str.contains(_PAUSE_MARK).to_numpy(bool)
    if "start" not in words or "end" not in words:
        return marked
    gaps = (words["start"].shift(-1) - words["end"]).to_numpy(float, na_value=np.nan).round(6)
    return np.where(np.isnan(gaps), marked, gaps > _PAUSE_SECONDS)


def pos_counts(
    classes: np.ndarray, pauses: np.ndarray, lengths: np.ndarray, owners: np.ndarray, n_owners: int
) -> np.ndarray:
    """Each owner's bigrams of word classes, with a pause before and after each utterance.

    `classes` and `pauses` have an item a word; `lengths` and `owners` have one an utterance.
    """
    counts, edges = np.zeros((n_owners, PAUSE + 1, PAUSE + 1), int), np.append(0, np.cumsum(lengths))
    for first in range(0, len(lengths), _BLOCK):
        rows = np.arange(first, min(first + _BLOCK, len(lengths)))
        words, row = slice(edges[first], edges[rows[-1] + 1]), np.repeat(rows, lengths[rows])
        opens = np.flatnonzero(np.diff(row, prepend=-1))
        closes = np.flatnonzero(pauses[words] | (np.diff(row, append=-1) != 0))
        places, beside = np.append(closes + 1, opens), np.append(closes, opens)
        symbols, runs = np.insert(classes[words], places, PAUSE), np.insert(row, places, row[beside])
        counts += bigram_counts(symbols, runs, owners[runs], PAUSE + 1, n_owners)
    return counts
