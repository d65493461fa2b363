"""Signs of a new topic that a corpus teaches, without labels.

The teacher is the `support` that the direct signs give to a boundary at each utterance, and the dialogues' own first
utterances, since a topic tends to open as a dialogue does.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from infotalk.analyses.topics.signs import Windows, chains
from infotalk.analyses.topics.stream import Stream
from infotalk.stats.lines import centred, z_scores

_OPENING_SUPPORT = 2.0  # SDs: what a dialogue's first utterance counts as
_LONG_UTTERANCE = 10  # words
# So many imagined uses, which show nothing, keep a rare word or move from counting as a cue.
_WORD_PRIOR, _FIRST_WORD_PRIOR, _MOVE_PRIOR = 100, 20, 20
_OPENING_PRIOR = 2  # imagined uses in a dialogue's first utterance, and as many expected ones
_CLEAR_CUE = 0.3  # SDs of support
_CLEAR_OPENING = 2.0  # a log ratio of uses
# Until a corpus shows otherwise, a question is a cue, and to follow one is a cue against.
_EXPECTED_SLOPES = {"first_speaker": 0.0, "question": _CLEAR_CUE, "after_question": -_CLEAR_CUE}


def moves(corpus: Stream) -> dict[str, np.ndarray]:
    """Who speaks and who asks, as differences from what is usual in the dialogue."""
    windows = Windows(corpus)
    happens = {
        "first_speaker": corpus.speaker == corpus.speaker[windows.first],
        "question": corpus.asks,
        "after_question": windows.before(corpus.asks),
    }
    return {name: centred(move.astype(float), corpus.dialogue) for name, move in happens.items()}


def _move_cue(corpus: Stream, peaks: np.ndarray) -> np.ndarray:
    """The moves, each weighed by how far it marks the very utterance at which support peaks.

    A customer opens every topic of a service call, and friends take turns at it: only the corpus can tell which it is.
    """
    cue = np.zeros(len(peaks))
    for name, everywhere in moves(corpus).items():
        move = np.where(corpus.opens, 0, everywhere)
        slope = (move @ peaks + _MOVE_PRIOR * _EXPECTED_SLOPES[name]) / (move @ move + _MOVE_PRIOR)
        cue += move * np.tanh(slope / _CLEAR_CUE)
    return cue


def _tallies(talk: Stream, support: np.ndarray) -> dict[str, np.ndarray]:
    """What each word of a part of the corpus adds to the counts that are kept for its form."""
    owners, is_first = talk.owners, np.zeros(len(talk.words))
    is_first[talk.first_words] = 1
    return {
        "uses": np.ones(len(owners)),
        "support": support[owners],
        "first_uses": is_first,
        "first_support": is_first * support[owners],
        "opening_uses": talk.opens[owners].astype(float),
    }


def _counts_elsewhere(corpus: Stream, support: np.ndarray) -> Iterator[tuple[Stream, dict[str, np.ndarray]]]:
    """Each part of the corpus, with its words' counts in the other dialogues. No dialogue teaches itself."""
    parts = list(corpus.parts())
    supports = np.split(support, np.cumsum([len(talk.n_words) for talk in parts])[:-1])
    totals: dict[str, np.ndarray] = {}
    for talk, own in zip(parts, supports, strict=True):
        for name, values in _tallies(talk, own).items():
            totals[name] = totals.get(name, 0) + np.bincount(talk.words, values, len(corpus.forms))
    for talk, own in zip(parts, supports, strict=True):
        chain, tallies = chains(talk).chain, _tallies(talk, own)
        yield talk, {name: totals[name][talk.words] - np.bincount(chain, tallies[name])[chain] for name in tallies}


def _word_cues(corpus: Stream, support: np.ndarray) -> pd.DataFrame:
    """How far an utterance's words go with support in the other dialogues, and how far they open those dialogues."""
    opening_share = corpus.n_words[corpus.opens].sum() / len(corpus.words)
    parts = []
    for talk, counts in _counts_elsewhere(corpus, support):
        firsts, scale = talk.first_words, np.sqrt(talk.n_words)
        any_word = np.add.reduceat(counts["support"] / (counts["uses"] + _WORD_PRIOR), firsts) / scale
        first_word = counts["first_support"][firsts] / (counts["first_uses"][firsts] + _FIRST_WORD_PRIOR)
        ratio = (counts["opening_uses"] + _OPENING_PRIOR) / (opening_share * counts["uses"] + _OPENING_PRIOR)
        columns = {
            "cue_words": (np.tanh(any_word / _CLEAR_CUE) + np.tanh(first_word / _CLEAR_CUE)) / 2,
            "opens_dialogues": np.tanh(np.add.reduceat(np.log(ratio), firsts) / scale / _CLEAR_OPENING),
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def taught_signs(corpus: Stream, support: np.ndarray) -> pd.DataFrame:
    """The words and the moves with which topics start in this corpus."""
    support = z_scores(np.where(corpus.opens, 0, support), corpus.dialogue)
    peaks = Windows(corpus).above_neighbours(support)
    target = centred(np.where(corpus.opens, _OPENING_SUPPORT, (support + peaks) / 2), corpus.dialogue)
    # It is taken beside utterances of the same length, so that a cue word says more than length does.
    target = centred(target, np.minimum(corpus.n_words, _LONG_UTTERANCE))
    return _word_cues(corpus, target).assign(cue_moves=_move_cue(corpus, peaks))
