"""Repetition of words and syntactic rules (after Reitter and Moore 2007).

An item is repeated if an earlier utterance of the dialogue has it. LEXREP counts words, CHARREP their
characters, and SYNREP rules.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.alignment.items import Items, shared_ngrams, tokens_of
from infotalk.analyses.pairs.formulas import Talk, ratio

SOURCES = ("", "_self", "_partner")


class Repeatable(NamedTuple):
    """Items, and for each measure of them what a code counts for."""

    items: Items
    weights: dict[str, np.ndarray]


def _first_use(keys: np.ndarray, units: np.ndarray) -> np.ndarray:
    codes = pd.factorize(keys)[0]  # numbered in order of first appearance
    return units[np.diff(np.maximum.accumulate(codes), prepend=-1) > 0][codes]


def repetition_counts(kind: Repeatable, dialogues: np.ndarray, speakers: np.ndarray) -> pd.DataFrame:
    """For each utterance, its `_total`, and the `_count` of it used before: by anyone, oneself, or another."""
    units, codes = kind.items.owners(), kind.items.codes
    in_dialogue = pd.factorize(dialogues[units] * (int(codes.max(initial=0)) + 1) + codes)[0]
    first = _first_use(in_dialogue, units)
    own = _first_use(in_dialogue * (speakers.max() + 1) + speakers[units], units)
    # Whoever did not introduce an item has it from a partner; whoever did, once a second speaker has used it.
    taken_up = speakers[units] != speakers[first]
    second = np.full(len(codes), len(speakers))
    np.minimum.at(second, in_dialogue[taken_up], units[taken_up])
    repeated = dict(zip(SOURCES, (first < units, own < units, taken_up | (second[in_dialogue] < units)), strict=True))
    columns: dict[str, np.ndarray] = {}
    for name, weights in kind.weights.items():
        parts = {"_total": np.ones(len(codes), bool)} | {f"{source}_count": one for source, one in repeated.items()}
        columns |= {name + end: np.bincount(units, weights[codes] * one, len(speakers)) for end, one in parts.items()}
    return pd.DataFrame(columns).astype(int)


def with_rates(counts: pd.DataFrame) -> pd.DataFrame:
    """Counts of repetition, of utterances or summed, with each as a share of its total."""
    names = [column.removesuffix("_total") for column in counts if column.endswith("_total")]
    rates = {
        f"{name}{source}_rate": ratio(counts[f"{name}{source}_count"], counts[f"{name}_total"])
        for name in names
        for source in SOURCES
    }
    return counts.assign(**rates)


def partner_repetition(kind: Repeatable, talk: Talk) -> dict[str, np.ndarray]:
    """The share of each speaker's items that the other had used before."""
    tokens = tokens_of(kind.items, talk)
    repeated = np.zeros(len(tokens.code), bool)
    if shared := next(shared_ngrams(tokens), None):
        repeated[shared.starts] = shared.heard_before(tokens.slot)
    columns: dict[str, np.ndarray] = {}
    for name, weights in kind.weights.items():
        rates = ratio(tokens.totals(weights[tokens.code] * repeated), tokens.totals(weights[tokens.code]))
        columns |= {f"{name}_partner_rate_ab": rates[0], f"{name}_partner_rate_ba": rates[1]}
    return columns
