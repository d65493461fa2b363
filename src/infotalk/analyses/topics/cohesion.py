"""The default topic segmenter. It weighs a few signs, and needs no labels."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from infotalk.analyses.topics.cues import taught_signs
from infotalk.analyses.topics.signs import NEARBY, Windows, direct_signs, usual_topic_length
from infotalk.analyses.topics.stream import Stream
from infotalk.corpus.arrays import opens_run

# The log odds for a unit of each sign. `python studies/segmenter.py fit` prints both tables.
WEIGHTS = {
    "links_cut": -1.8,
    "words_taken_up": 0.29,
    "pause": 0.3,
    "alternation": 0.34,
    "holds_floor": 0.39,
    "cue_words": 1.59,
    "opens_dialogues": 1.38,
    "cue_moves": 1.16,
}
WEIGHTS_WITH_MEANING = {
    "links_cut": -1.14,
    "words_taken_up": 0.28,
    "meaning_kept": -0.55,
    "meaning_leads": 0.09,
    "pause": 0.29,
    "alternation": 0.34,
    "holds_floor": 0.4,
    "cue_words": 1.28,
    "opens_dialogues": 1.32,
    "cue_moves": 1.09,
}

# Cues are learned from the signs that an utterance's own wording and speaker barely touch.
_TEACHERS = {"links_cut": -1.5, "words_taken_up": 0.3, "pause": 0.4, "meaning_kept": -1.0, "meaning_leads": 0.4}
_USUAL_LEVEL = -0.7  # the log odds that bring signs of the usual strength to the usual number of topics
_FEWEST_ROWS = 4  # a shorter dialogue has no room for two topics
_ANSWER_ROWS = 3  # after its question, within which an answer comes
_LIKE_AN_OPENING = 0.2  # of `opens_dialogues`
_KEPT_BY_ANSWER = 0.1  # of its chance, so that labels can still teach that answers start topics
# A boundary gathers the chances of this share of a topic's length. Any stretch holds about that much chance, so the
# share must stay well below the default threshold, or talk with no sign of a change would be divided.
_POOLED = 1 / 7
_LONGEST_REACH = 3  # utterances
_NEGLIGIBLE, _SUREST = 0.005, 0.99


def _weigh(signs: pd.DataFrame, weights: Mapping[str, float]) -> np.ndarray:
    return signs.to_numpy() @ np.array([weights.get(name, 0) for name in signs])


def evidence(corpus: Stream) -> pd.DataFrame:
    """Every sign of a new topic, for each utterance. No label is used."""
    direct = direct_signs(corpus)
    return direct.join(taught_signs(corpus, _weigh(direct, _TEACHERS)))


def _chances(corpus: Stream, scores: np.ndarray) -> np.ndarray:
    """Scores as probabilities, about as many in all as dialogues of these lengths have changes of topic.

    Stronger signs mean more topics, but also a kind of talk in which the signs vary more. So the level is set halfway
    between a fixed one and the one that would give exactly the usual number.
    """
    inner = ~corpus.opens & (np.bincount(corpus.dialogue) >= _FEWEST_ROWS)[corpus.dialogue]
    if not inner.any():
        return np.zeros(len(scores))
    rate = 1 / usual_topic_length(corpus)[corpus.dialogue]
    odds = np.log(rate) + scores - scores[inner].mean()
    inner_odds, usual_number = odds[inner], rate[inner].sum()
    exact_level = brentq(lambda level: expit(inner_odds + level).sum() - usual_number, -30, 30, xtol=1e-6)
    return np.where(inner, expit(odds + (exact_level + _USUAL_LEVEL) / 2), 0)


def questions_answered(talk: Stream) -> np.ndarray:
    """For an utterance that begins the reply to a question and asks nothing itself, that question's row; else -1."""
    rows = np.arange(len(talk.asks))
    turn = np.cumsum(opens_run(talk.speaker) | talk.opens)
    question = np.maximum.accumulate(np.where(talk.asks, rows, -1))
    is_asked = (question >= 0) & (talk.dialogue[question] == talk.dialogue)
    return np.where(is_asked & (turn == turn[question] + 1) & (rows - question <= _ANSWER_ROWS), question, -1)


def _moved_to_questions(talk: Stream, chances: np.ndarray, signs: pd.DataFrame) -> np.ndarray:
    """A topic starts with the question that raises it, though its new words often come only with the answer.

    A reply that reads like the opening of a dialogue raises a topic itself, as "I need a taxi" does after "Anything
    else?".
    """
    question = questions_answered(talk)
    answers = np.flatnonzero((question >= 0) & (signs["opens_dialogues"].to_numpy() < _LIKE_AN_OPENING))
    no_start = 1 - chances
    np.multiply.at(no_start, question[answers], 1 - chances[answers])
    no_start[answers] = 1 - _KEPT_BY_ANSWER * chances[answers]
    return 1 - no_start


def log_odds(corpus: Stream, signs: pd.DataFrame, weights: Mapping[str, float] | None = None) -> np.ndarray:
    """The log odds that a topic starts at each very utterance, by default with the built-in weights."""
    if weights is None:
        weights = WEIGHTS if corpus.vectors is None else WEIGHTS_WITH_MEANING
    chances = _moved_to_questions(corpus, _chances(corpus, _weigh(signs, weights)), signs)
    return logit(np.clip(chances, 1e-6, 1 - 1e-6))


def boundary_probabilities(talk: Stream, odds: np.ndarray) -> np.ndarray:
    """At each possible boundary, the chance that a topic starts at it or close by. It is 0 at all other utterances.

    From the likeliest utterance down, each rules out its neighbours. Where topics are long, a change is spread over
    several utterances, none of them likely by itself, so the one that is kept also gathers its neighbours' chances.
    """
    chances = np.where(talk.opens, 0, expit(odds))
    length = (np.bincount(talk.dialogue) / np.maximum(np.bincount(talk.dialogue, chances), 1))[talk.dialogue]
    reach = np.minimum(NEARBY * length, _LONGEST_REACH).astype(int)
    windows = Windows(talk)
    low = np.maximum(windows.rows - reach, windows.first).tolist()
    high = np.minimum(windows.rows + reach + 1, windows.end).tolist()

    unclaimed, gathered = chances.tolist(), np.zeros(len(chances))
    likeliest_first = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances > _NEGLIGIBLE)]
    for row in likeliest_first.tolist():
        if unclaimed[row]:
            gathered[row] = sum(unclaimed[low[row] : high[row]])
            unclaimed[low[row] : high[row]] = [0.0] * (high[row] - low[row])
    share = np.clip((_POOLED * length - 1) / np.maximum(2 * reach, 1), 0, 1)
    return np.where(gathered > 0, np.minimum(chances + share * (gathered - chances), _SUREST), 0)


def cohesion(corpus: Stream) -> np.ndarray:
    """The probability of a boundary at each utterance, with the built-in weights."""
    return boundary_probabilities(corpus, log_odds(corpus, evidence(corpus)))
