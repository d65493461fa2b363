"""The battery's case for what a comparison and an outcome cost the other sections, which share their correction."""

import numpy as np

import infotalk
from battery import talk
from battery.case import Case

QUICK = {"model": "ngram", "tagger": "none", "draws": 19, "quiet": True, "language": "en"}
ADDED_SECTIONS = ("comparisons", "prediction")
FUNCTION_WORDS = ["the", "a", "and", "but", "in", "of", "i", "you", "it", "that", "is", "have"]
FUNCTION_WORDS += ["very", "just", "all", "some"]
VOCABULARY = 300  # other words, numbered from the commonest


def with_modest_effects(rng, count=16, size=80, echoed=0.2, slope=0.2):
    """Invented talk in which replies echo, and a topic's initiator turns to commoner words and its responder to rarer.

    The effects are small enough to be missed at times, since a large one would be found under any correction.
    Each dialogue has a condition and an outcome, which have nothing to do with the talk.
    """
    table = talk.series(rng, count=count, size=size)
    rarity = np.where(table["opener"], -slope, slope) * np.log(table["into"])
    rarity = rarity.repeat(rng.integers(3, 12, len(table)))
    ranks = (VOCABULARY ** rng.random(len(rarity)) ** np.exp(-rarity)).astype(int)
    words = ("w" + ranks.astype(str)).mask(rng.random(len(ranks)) < 0.3, rng.choice(FUNCTION_WORDS, len(ranks)))
    outcome = rng.normal(size=count).repeat(size)
    table = table[["dialogue", "speaker", "topic"]].assign(text=words.groupby(level=0).agg(" ".join), outcome=outcome)
    return talk.conditions(talk.echoing(table, rng, echoed), rng)


def with_condition_and_outcome(table):
    return infotalk.analyze(table, by="condition", target="outcome", permutations=99, **QUICK)


PLANTS = (
    Case(
        "modest effects, beside a condition and an outcome",
        "order:coordination role_gap:h_alone_norm role_gap:h_context_norm",
        lambda rng: with_condition_and_outcome(with_modest_effects(rng)),
        slow=0.25,
        added_sections=ADDED_SECTIONS,
    ),
)
