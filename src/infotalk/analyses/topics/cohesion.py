"""The default topic segmenter: a logistic regression on cohesion, turn shape, pauses, cues and, if given, meaning."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd
from scipy.special import expit

from infotalk.analyses.topics.stream import Stream
from infotalk.analyses.topics.topic_cues import cue_moves, cue_words
from infotalk.analyses.topics.topic_evidence import Windows, chains, lexical, spokenness, turn_shape
from infotalk.analyses.topics.topic_meaning import cue_meanings, meaning_shifts
from infotalk.stats.lines import z_scores

WEIGHTS_FILE = files(__package__) / "cohesion_weights.csv"  # studies/segmenter.py writes it

# Cues are learned from the signs that an utterance's own length and wording barely touch.
_TEACHERS = {
    "links_cut": -2.0,
    "near_edge": 0.7,
    "new_words": 0.4,
    "new_words_before": -0.2,
    "length_after": 0.3,
    "length_before": -0.25,
    "pause": 0.4,
    "pause_before": 0.3,
}
_MEANING_TEACHERS = {"relative_cosine_2": -0.7, "relative_cosine_4": -0.7}
_ENOUGH_TO_TEACH = 1000  # utterances in other dialogues
_BRIEF = 30  # utterances
_NEARBY = np.array([0.85, 0.9, 1, 0.9, 0.85])
_REACH, _STANDS_ALONE, _LEAST_POOLING, _NEGLIGIBLE, _SUREST = 3, 0.3, 0.5, 0.02, 0.99


@cache
def built_in_weights(with_meaning: bool) -> pd.DataFrame:
    """Log odds for a unit of each sign, in `written` and in `spoken` talk."""
    with WEIGHTS_FILE.open() as file:
        table = pd.read_csv(file, index_col="sign")
    return table.loc[table["with_meaning"] == with_meaning, ["written", "spoken"]]


def _weigh(signs: pd.DataFrame, weights: Mapping[str, float] | pd.Series) -> np.ndarray:
    return sum((weight * signs[name].to_numpy() for name, weight in weights.items()), np.zeros(len(signs)))


def evidence(corpus: Stream) -> pd.DataFrame:
    """Every sign of a new topic, for each utterance. No label is used."""
    rates, part_chains, parts = np.bincount(corpus.words) / len(corpus.words), [], []
    for talk in corpus.parts():
        links, windows = chains(talk), Windows(talk)
        part_chains.append(links.chain)
        own = lexical(talk, links, rates, windows) | turn_shape(talk, windows)
        if corpus.vectors is not None:
            own |= meaning_shifts(talk, corpus.vectors, windows)
        parts.append(pd.DataFrame(own, dtype=np.float32))
    signs = pd.concat(parts, ignore_index=True)
    support = _weigh(signs, _TEACHERS)
    cues = [cue_words(corpus, part_chains, support), cue_moves(corpus, signs, support)]
    if corpus.vectors is not None:
        support = z_scores(support, corpus.dialogue) + _weigh(signs, _MEANING_TEACHERS)
        cues.append(cue_meanings(corpus, corpus.vectors, support))
    # A small corpus teaches few cues, and their silence then says nothing against a boundary.
    sizes = np.bincount(corpus.dialogue)[corpus.dialogue]
    untaught = _ENOUGH_TO_TEACH / (_ENOUGH_TO_TEACH + len(signs) - sizes)
    brevity = (1 - spokenness(corpus)) * _BRIEF / (_BRIEF + sizes)  # a brief written exchange has brief topics
    return pd.concat([signs, *cues], axis=1).assign(untaught=untaught, brevity=brevity, constant=1).astype(np.float32)


def log_odds(talk: Stream, signs: pd.DataFrame, weights: pd.DataFrame | None = None) -> np.ndarray:
    """That a topic starts at each very utterance. A dialogue's weights lie between those of written and spoken talk."""
    weights, spoken = built_in_weights(talk.vectors is not None) if weights is None else weights, spokenness(talk)
    return (1 - spoken) * _weigh(signs, weights["written"]) + spoken * _weigh(signs, weights["spoken"])


def boundary_probabilities(talk: Stream, odds: np.ndarray) -> np.ndarray:
    """At each possible boundary, the chance that a topic starts at it or close by. 0 at all other utterances.

    A change of topic is often spread over a few utterances, none of them likely by itself. So, from the likeliest
    place down, each takes over the chances of its neighbours, but for those that could well start a topic of their own.
    Where every row is a whole turn, neighbours are further apart, and count for less.
    """
    places = np.arange(len(odds)) + (2 * talk.dialogue + 1) * _REACH  # dialogues are set apart
    own = expit(odds) * ~talk.opens
    chances, is_free = np.zeros(places[-1] + _REACH + 1), np.zeros(places[-1] + _REACH + 1, bool)
    chances[places], is_free[places] = own, ~talk.opens
    nearby = np.convolve(chances, _NEARBY, "same")
    order = np.argsort(-np.where(chances > _STANDS_ALONE, 1 + chances, nearby), kind="stable")
    left, free, gathered = chances.tolist(), is_free.tolist(), np.zeros(len(chances))
    for place in order[nearby[order] > _NEGLIGIBLE].tolist():
        if free[place]:
            total = 0.0
            for other in range(place - _REACH, place + _REACH + 1):
                if free[other] and (abs(other - place) <= 1 or left[other] <= _STANDS_ALONE):
                    total, free[other] = total + left[other], False
            gathered[place] = total
    gathered, pooling = gathered[places], np.maximum(spokenness(talk), _LEAST_POOLING)
    return np.where(gathered > 0, np.minimum(own + pooling * (gathered - own), _SUREST), 0)


def cohesion(corpus: Stream) -> np.ndarray:
    """The probability of a boundary at each utterance, with the built-in weights."""
    return boundary_probabilities(corpus, log_odds(corpus, evidence(corpus)))
