"""Signs of a new topic that a corpus teaches, without labels. Each dialogue learns from the others alone.

There are two teachers. One is the `support` that the other signs give to a boundary at each utterance. The other is how
the dialogues open and close, since a topic tends to open and close as a dialogue does.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infotalk.analyses.topics.stream import Stream
from infotalk.analyses.topics.topic_evidence import Windows
from infotalk.stats.lines import centred, z_scores

_CUE_PRIORS = {"opening_words": 100, "first_word": 20, "closing_words": 100}  # uses that count as showing nothing
_EDGE_PRIOR, _MOVE_PRIOR = 2, 20
_CUE_SCALE, _EDGE_SCALE = 0.3, 2
_MOVES = ("first_speaker", "question", "question_before")
_OF_THE_UTTERANCE_BEFORE = ("closing_words", "last_words")


@dataclass(frozen=True)
class _Tally:
    """Some words of a part of the corpus, by their `places` in it, and a value that came with each."""

    places: np.ndarray
    values: np.ndarray


def _tallies(talk: Stream, own: np.ndarray, following: np.ndarray) -> Iterator[tuple[str, _Tally]]:
    """`own` is the support at each utterance, and `following` that at the next."""
    owner, every = talk.owners, np.arange(len(talk.words))
    yield "opening_words", _Tally(every, centred(own[owner], talk.dialogue[owner]))
    yield "first_word", _Tally(talk.first_words, own)
    yield "closing_words", _Tally(every, centred(following[owner], talk.dialogue[owner]))
    yield "greeting_words", _Tally(every, 1.0 * talk.opens[owner])
    yield "last_words", _Tally(every, 1.0 * np.roll(talk.opens, -1)[owner])


def _by_utterance(name: str, talk: Stream, total: np.ndarray, uses: np.ndarray, mean: float) -> np.ndarray:
    """A sign, from the `total` of the values that each word came with in its `uses` elsewhere."""
    if name in _CUE_PRIORS:
        cue = total / (uses + _CUE_PRIORS[name])
    else:
        cue = np.log((total + _EDGE_PRIOR) / (mean * uses + _EDGE_PRIOR))
    if name != "first_word":
        cue = np.add.reduceat(cue, talk.first_words) / np.sqrt(talk.n_words)
    sign = np.tanh(cue / _CUE_SCALE if name in _CUE_PRIORS else centred(cue, talk.dialogue) / _EDGE_SCALE)
    return Windows(talk).before(sign) if name in _OF_THE_UTTERANCE_BEFORE else sign


def cue_words(corpus: Stream, part_chains: list[np.ndarray], support: np.ndarray) -> pd.DataFrame:
    """How far each utterance's words open topics, and those of the one before close them."""
    own = z_scores(support, corpus.dialogue) * ~corpus.opens
    # Relative to utterances of the same length, so that a cue says more than length does.
    own, following = (centred(one, np.minimum(corpus.n_words, 10)) for one in (own, np.roll(own, -1)))
    parts, n_forms = list(corpus.parts()), len(corpus.forms)
    cuts = np.cumsum([len(talk.n_words) for talk in parts])[:-1]
    given = list(zip(parts, np.split(own, cuts), np.split(following, cuts), strict=True))
    totals, cues = defaultdict[str, np.ndarray](lambda: np.zeros((2, n_forms))), defaultdict(list)
    for talk, *supports in given:
        for name, tally in _tallies(talk, *supports):
            forms = talk.words[tally.places]
            totals[name] += np.bincount(forms, tally.values, n_forms), np.bincount(forms, minlength=n_forms)
    for (talk, *supports), chain in zip(given, part_chains, strict=True):
        for name, tally in _tallies(talk, *supports):
            here, (total, uses) = chain[tally.places], totals[name][:, talk.words[tally.places]]
            elsewhere = total - np.bincount(here, tally.values)[here], uses - np.bincount(here)[here]
            cues[name].append(_by_utterance(name, talk, *elsewhere, totals[name][0].sum() / totals[name][1].sum()))
    return pd.DataFrame({name: np.concatenate(pieces) for name, pieces in cues.items()}, dtype=np.float32)


def cue_moves(corpus: Stream, signs: pd.DataFrame, support: np.ndarray) -> pd.DataFrame:
    """Who speaks and who asks, each weighed by how far it marks the very utterance at which support peaks.

    A customer opens every topic of a service call, and friends take turns at it: only the corpus can tell which it is.
    """
    peaks, cues = Windows(corpus).above_neighbours(z_scores(support, corpus.dialogue)), {}
    for name in _MOVES:
        move = signs[name].to_numpy(float) * ~corpus.opens
        together, spread = np.bincount(corpus.dialogue, move * peaks), np.bincount(corpus.dialogue, move**2)
        slope = (together.sum() - together) / (spread.sum() - spread + _MOVE_PRIOR)
        cues[f"{name}_cue"] = move * np.tanh(slope / _CUE_SCALE)[corpus.dialogue]
    return pd.DataFrame(cues, dtype=np.float32)
