"""A speaker's habits, as rates of keywords and as bigram models, and the distances between two (Chen et al.)."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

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
_PAUSE_SECONDS = 0.2  # A shorter silence may be no more than the closure of a stop.
_PAUSE_MARK = r"[,.;:?!…，。、；：？！؟،।][^\pL\pN]*$"
_BLOCK = 50_000  # Utterances are counted this many at a time, to bound the memory.


def bigram_counts(
    symbols: np.ndarray, runs: np.ndarray, owners: np.ndarray, n_symbols: int, n_owners: int
) -> np.ndarray:
    """How often one symbol follows another within a run, as owners by first symbol by second. -1 is no symbol."""
    inside = (runs[1:] == runs[:-1]) & (owners[1:] == owners[:-1]) & (symbols[1:] >= 0) & (symbols[:-1] >= 0)
    cells = (owners[1:].astype(np.int64) * n_symbols + symbols[:-1]) * n_symbols + symbols[1:]
    return np.bincount(cells[inside], minlength=n_owners * n_symbols**2).reshape(n_owners, n_symbols, n_symbols)


def conditionals(counts: np.ndarray) -> np.ndarray:
    """P(second | first), with a half added to each count."""
    return (counts + 0.5) / (counts + 0.5).sum(axis=-1, keepdims=True)


def kl2(p: np.ndarray, q: np.ndarray) -> float:
    """Symmetric Kullback-Leibler divergence in bits, summed over all probabilities (Chen et al., eq. 2)."""
    return float(((p - q) * (np.log2(p) - np.log2(q))).sum())


def keyword_counts(texts: pd.Series, owners: np.ndarray, n_owners: int, groups: Groups) -> np.ndarray:
    """How often the texts have a keyword, as owners by groups. A keyword of several words must lie within one text."""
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
        known = np.flatnonzero(codes >= 0)
        ends = np.cumsum(lengths)
        rows = np.searchsorted(ends, known, side="right")
        for length, keywords in by_length.items():
            fits = known + length <= ends[rows]
            runs = pd.DataFrame(codes[known[fits, None] + np.arange(length)]).assign(owner=owners[first + rows[fits]])
            matches = runs.merge(keywords)
            np.add.at(counts, (matches["owner"].to_numpy(), matches["group"].to_numpy()), 1)
    return counts


def keyword_distance(a: np.ndarray, b: np.ndarray) -> float:
    """The Euclidean distance between relative frequencies. It is NaN if neither speaker uses any keyword."""
    return float(np.sqrt((a - b) @ (a - b))) if a.any() or b.any() else np.nan


def word_classes(tags: pd.Categorical) -> np.ndarray:
    """Universal tags as places in `WORD_CLASSES`. Any other tag is -1."""
    places = {tag: place for place, listed in enumerate(WORD_CLASSES.values()) for tag in listed.split()}
    return np.array([*(places.get(tag, -1) for tag in tags.categories), -1], np.int8)[tags.codes]


def pauses_after(words: pd.DataFrame) -> np.ndarray:
    """Whether a pause follows each word. Where it or the next word has no times, a comma or a stop marks one."""
    marked = words["word"].str.contains(_PAUSE_MARK).to_numpy(bool)
    if "start" not in words or "end" not in words:
        return marked
    gaps = (words["start"].shift(-1) - words["end"]).to_numpy(float, na_value=np.nan).round(6)
    return np.where(np.isnan(gaps), marked, gaps > _PAUSE_SECONDS)


def pos_counts(
    classes: np.ndarray, pauses: np.ndarray, lengths: np.ndarray, owners: np.ndarray, n_owners: int
) -> np.ndarray:
    """Each owner's bigrams of word classes, with a pause before and after each utterance.

    `classes` and `pauses` have an item for each word, and `lengths` and `owners` have one for each utterance.
    """
    counts = np.zeros((n_owners, PAUSE + 1, PAUSE + 1), int)
    edges = np.append(0, np.cumsum(lengths))
    for first in range(0, len(lengths), _BLOCK):
        rows = np.arange(first, min(first + _BLOCK, len(lengths)))
        words = slice(edges[first], edges[rows[-1] + 1])
        row = np.repeat(rows, lengths[rows])
        opens = np.flatnonzero(np.diff(row, prepend=-1))
        closes = np.flatnonzero(pauses[words] | (np.diff(row, append=-1) != 0))
        places, beside = np.append(closes + 1, opens), np.append(closes, opens)
        symbols, runs = np.insert(classes[words], places, PAUSE), np.insert(row, places, row[beside])
        counts += bigram_counts(symbols, runs, owners[runs], n_symbols=PAUSE + 1, n_owners=n_owners)
    return counts
