"""Chen et al.'s four distances, as pair measures of speakers' profiles."""

from collections.abc import Callable
from functools import partial
from typing import Any

from infotalk.analyses.pairs.formulas import PairMeasure
from infotalk.analyses.similarity.bigrams import kl2
from infotalk.analyses.similarity.idiolect import keyword_distance
from infotalk.analyses.similarity.mixtures import prosody_llr

# The least of a speaker that is modelled: half of it trains five components with five units each.
LEAST = 50
_TOO_LITTLE = f"too little speech: a speaker has fewer than {LEAST}"


def _named(name: str, distance: Callable[[Any, Any], float], a: Any, b: Any) -> dict[str, float]:
    return {name: distance(a, b)}


def _measure(name: str, label: str, distance: Callable[[Any, Any], float], why: str) -> PairMeasure:
    return PairMeasure(partial(_named, name, distance), {name: label}, ("pseudo",), why_empty=why, profiles=True)


KEYWORDS = _measure(
    "keyword_distance", "The distance in keywords", keyword_distance, f"neither uses a keyword, or {_TOO_LITTLE} words"
)
POS = _measure("pos_kl2", "The distance in part-of-speech bigrams", kl2, f"{_TOO_LITTLE} bigrams of parts of speech")
DYNAMICS = _measure(
    "prosody_kl2", "The distance in prosodic bigrams", kl2, f"{_TOO_LITTLE} measured pairs of syllables"
)
MIXTURES = _measure(
    "prosody_llr", "The distance in syllables' prosody", prosody_llr, f"{_TOO_LITTLE} measured syllables"
)
DISTANCES = (KEYWORDS, POS, MIXTURES, DYNAMICS)
