"""Signs of a new topic in sentence embeddings."""

from itertools import pairwise

import numpy as np
import pandas as pd

from infotalk.analyses.topics.stream import Stream
from infotalk.analyses.topics.topic_evidence import Windows, z_in_dialogue
from infotalk.stats.lines import centred, z_scores

_FULL_WORDS = 12  # a shorter utterance says less of the subject, and counts for less
_WIDTHS = (1, 2, 4, 8, 16)
_RIDGE = 10
# What the regression is to find, and the size of prediction that counts as a clear sign of it.
_CUE_SCALES = {"greeting_meaning": 0.15, "last_meaning": 0.15, "opening_meaning": 0.5, "closing_meaning": 0.5}
_OF_THE_UTTERANCE_BEFORE = ("last_meaning", "closing_meaning")


def _weights(n_words: np.ndarray) -> np.ndarray:
    return (np.minimum(n_words, _FULL_WORDS) / _FULL_WORDS).astype(np.float32)


def without_common_part(vectors: np.ndarray, meaning: np.ndarray, n_words: np.ndarray) -> np.ndarray:
    """Embeddings less the corpus's mean, at length 1. Cosines then have one scale, whatever the encoder."""
    uses = np.bincount(meaning, _weights(n_words), len(vectors))
    apart = vectors - (uses / uses.sum()).astype(np.float32) @ vectors
    apart /= np.maximum(np.sqrt(_dot(apart, apart)), 1e-3)[:, None]
    return apart


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", a, b)


def _block_products(talk: Stream, vectors: np.ndarray, windows: Windows) -> dict[int, np.ndarray]:
    """By width, the dot products among the sums of the blocks before and after: a·b, a·a and b·b."""
    weights = _weights(talk.n_words)
    own = vectors[talk.meaning] * weights[:, None]
    before, after, products = np.roll(own, 1, axis=0) * ~talk.opens[:, None], own, {}
    for width in _WIDTHS:
        products[width] = np.array([_dot(before, after), _dot(before, before), _dot(after, after)], float)
        # A block twice as wide is this one and the next beyond it.
        earlier, later = windows.rows - width > windows.first, windows.rows + width < windows.end
        before[width:] += before[:-width] * earlier[width:, None]
        after[:-width] += after[width:] * later[:-width, None]
    return products


def meaning_shifts(talk: Stream, vectors: np.ndarray, windows: Windows) -> dict[str, np.ndarray]:
    """How alike the blocks of 1 to 16 utterances on each side are.

    `cosine` is absolute, so talk on one subject has little to show in it. `relative_cosine` is beside the rest of the
    dialogue, and `cosine_dip` beside the utterances around.
    """
    cosines = {}
    for width, (across, before, after) in _block_products(talk, vectors, windows).items():
        cosine = across / np.sqrt(before * after + 1e-6)
        usual = np.bincount(talk.dialogue, cosine) / np.maximum(np.bincount(talk.dialogue) - 1, 1)
        cosines[width] = np.where(talk.opens, usual[talk.dialogue], cosine)
    dip = centred(cosines[4], talk.dialogue)
    return {
        **{f"cosine_{width}": cosines[width] for width in (2, 4, 8, 16)},
        **{f"relative_cosine_{width}": z_in_dialogue(cosines[width], talk) for width in (1, 2, 4, 16)},
        "cosine_dip": dip - windows.mean(dip, -2, 2),
    }


def _dialogue_rows(corpus: Stream) -> list[slice]:
    return [slice(*edges) for edges in pairwise([*np.flatnonzero(corpus.opens), len(corpus.dialogue)])]


def cue_meanings(corpus: Stream, vectors: np.ndarray, support: np.ndarray) -> pd.DataFrame:
    """The like of cue words, for meanings: a ridge regression on embeddings, without the dialogue's own targets."""
    windows = Windows(corpus)
    peaks = windows.above_neighbours(z_scores(support, corpus.dialogue))
    wanted = (1.0 * corpus.opens, 1.0 * np.roll(corpus.opens, -1), peaks, np.roll(peaks, -1))
    targets = np.column_stack([centred(one, corpus.dialogue) for one in wanted]).astype(np.float32)
    spread, moments = _RIDGE * np.eye(vectors.shape[1]), np.zeros((vectors.shape[1], len(wanted)), np.float32)
    for talk in corpus.parts():
        own = vectors[talk.meaning]
        spread += own.T @ own
    inverse, dialogues = np.linalg.inv(spread).astype(np.float32), _dialogue_rows(corpus)
    for rows in dialogues:
        moments += vectors[corpus.meaning[rows]].T @ targets[rows]
    predicted = np.empty_like(targets)
    for rows in dialogues:
        own = vectors[corpus.meaning[rows]]
        predicted[rows] = own @ (inverse @ (moments - own.T @ targets[rows]))
    cues = {}
    for (name, scale), values in zip(_CUE_SCALES.items(), predicted.T, strict=True):
        sign = np.tanh(centred(values, corpus.dialogue) / scale)
        cues[name] = windows.before(sign) if name in _OF_THE_UTTERANCE_BEFORE else sign
    return pd.DataFrame(cues, dtype=np.float32)
