"""The default topic segmenter: lexical cohesion, turn shape, pauses, and cue words found in the corpus itself."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d

from infotalk.measures.dynamics.stream import Stream
from infotalk.measures.dynamics.texttiling import strongest_apart
from infotalk.measures.dynamics.topic_evidence import Windows, chains, cue_candidates, lexical, turn_shape
from infotalk.measures.lines import centred, z_scores

# Log odds for a unit of each sign. studies/segmenter.py fits them, on AMI and the Map Task.
WEIGHTS = {
    "links_cut": -1.61,
    "near_edge": 0.4,
    "new_words": 0.34,
    "new_words_before": -0.26,
    "length": 0.59,
    "length_after": 0.21,
    "length_before": -0.23,
    "alternation": 0.36,
    "floor_change": 0.16,
    "pause": 0.22,
    "pause_before": 0.02,
    "opening_words": 2.39,
    "first_word": 0.85,
    "closing_words": 0.41,
}
# Cue words are learned from the signs that an utterance's own length and wording barely touch.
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
_CUE_PRIORS = {"opening_words": 100, "first_word": 20, "closing_words": 100}  # uses that count as showing nothing
_CUE_SCALE = 0.3
_CAUTION = 0.7  # how far the signs that depend on the kind of talk are trusted: all but the links cut
_NEARBY = np.array([0.85, 0.9, 1, 0.9, 0.85])
_SHORTEST_TOPIC, _LONGEST_MEAN_TOPIC = 5, 50
_LEAST_EXPECTED, _LEAST_OF_AVERAGE, _LEAST_OF_RIVAL, _RIVAL_REACH = 0.2, 0.9, 0.4, 8


def _weigh(signs: pd.DataFrame, weights: Mapping[str, float]) -> np.ndarray:
    return sum((weight * signs[name].to_numpy() for name, weight in weights.items()), np.zeros(len(signs)))


def _cues(corpus: Stream, part_chains: list[np.ndarray], support: np.ndarray) -> pd.DataFrame:
    """How much support for a boundary each utterance's words come with in the other dialogues."""
    own = z_scores(support, corpus.dialogue) * ~corpus.opens
    # Relative to utterances of the same length, so that a cue says more than length does.
    own, following = (centred(one, np.minimum(corpus.n_words, 10)) for one in (own, np.roll(own, -1)))
    parts, n_forms = list(corpus.parts()), corpus.words.max() + 1
    cuts = np.cumsum([len(talk.n_words) for talk in parts])[:-1]
    given = list(zip(parts, np.split(own, cuts), np.split(following, cuts), strict=True))
    totals, cues = {name: np.zeros((2, n_forms)) for name in _CUE_PRIORS}, defaultdict(list)
    for talk, *supports in given:
        for name, (places, values) in cue_candidates(talk, *supports).items():
            forms = talk.words[places]
            totals[name] += np.bincount(forms, values, n_forms), np.bincount(forms, minlength=n_forms)
    for (talk, *supports), chain in zip(given, part_chains, strict=True):
        for name, (places, values) in cue_candidates(talk, *supports).items():
            here, (total, uses) = chain[places], totals[name][:, talk.words[places]]
            cue = (total - np.bincount(here, values)[here]) / (uses - np.bincount(here)[here] + _CUE_PRIORS[name])
            if name != "first_word":
                cue = np.add.reduceat(cue, talk.first_words) / np.sqrt(talk.n_words)
            cues[name].append(np.tanh(cue / _CUE_SCALE))
    table = pd.DataFrame({name: np.concatenate(pieces) for name, pieces in cues.items()})
    return table.assign(closing_words=table["closing_words"].shift(fill_value=0))


def evidence(corpus: Stream) -> pd.DataFrame:
    """Every sign of a new topic, for each utterance. No label is used."""
    rates, part_chains, parts = np.bincount(corpus.words) / len(corpus.words), [], []
    for talk in corpus.parts():
        links, windows = chains(talk), Windows(talk)
        part_chains.append(links.chain)
        parts.append(pd.DataFrame(lexical(talk, links, rates, windows) | turn_shape(talk, windows), dtype=np.float32))
    signs = pd.concat(parts, ignore_index=True)
    return signs.join(_cues(corpus, part_chains, _weigh(signs, _TEACHERS)))


def choose_starts(talk: Stream, signs: pd.DataFrame, weights: Mapping[str, float]) -> np.ndarray:
    """Start a topic wherever enough boundaries are expected within two utterances.

    A dialogue of n utterances is taken to hold about 0.8 √n boundaries, which the signs' odds share out.
    Where a few places take most of them, few are chosen.
    """
    trusted = {name: weight if name == "links_cut" else _CAUTION * weight for name, weight in weights.items()}
    sizes, odds = np.bincount(talk.dialogue), np.exp(_weigh(signs, trusted)) * ~talk.opens
    amounts = np.maximum(0.8 * np.sqrt(sizes), sizes / _LONGEST_MEAN_TOPIC)
    places = np.arange(len(odds)) + talk.dialogue * 2 * _RIVAL_REACH  # dialogues are set apart
    expected = np.zeros(places[-1] + len(_NEARBY))
    expected[places] = odds * (amounts / np.maximum(np.bincount(talk.dialogue, odds), 1e-300))[talk.dialogue]
    nearby = np.convolve(expected, _NEARBY, "same")
    nearby, rival = nearby[places], maximum_filter1d(nearby, 2 * _RIVAL_REACH + 1, mode="constant")[places]
    least = np.maximum(_LEAST_EXPECTED, _LEAST_OF_AVERAGE * _NEARBY.sum() * amounts / sizes)[talk.dialogue]
    likely, starts = (nearby > np.maximum(least, _LEAST_OF_RIVAL * rival)) & ~talk.opens, talk.opens
    starts[np.searchsorted(places, strongest_apart(places[likely], nearby[likely], _SHORTEST_TOPIC))] = True
    return starts


def cohesion(corpus: Stream) -> np.ndarray:
    """Whether each utterance starts a topic."""
    return choose_starts(corpus, evidence(corpus), WEIGHTS)
