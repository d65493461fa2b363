"""Contextual information gain, from tokens up to speakers (Noble and Khan)."""

import numpy as np
import pandas as pd

_NO_SPREAD = 1e-4  # bits; below this, values differ by rounding alone


def adjust_gain(ig: pd.Series, token_index: pd.Series) -> pd.Series:
    """Gain as a z score among all tokens at its position, by the population SD; empty where that is 0.

    Above 0, the context helped more than usual. The paper's equation 4 has the opposite sign to its prose.
    """
    by_position = ig.groupby(token_index)
    spread = by_position.transform("std", ddof=0)
    return (ig - by_position.transform("mean")) / spread.where(spread > _NO_SPREAD)


def summarise_gain(tokens: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Mean gain over the tokens of each utterance, speaker or dialogue."""
    return tokens.groupby(keys, sort=False)[["ig", "ig_adjusted"]].mean().reset_index()


def gain_given(tokens: pd.DataFrame) -> pd.DataFrame:
    """For each speaker, the mean gain of the others' tokens that had one of their utterances as context."""
    replies = tokens[tokens["speaker"] != tokens["context_speaker"]]
    given = summarise_gain(replies.assign(speaker=replies["context_speaker"]), ["dialogue", "speaker"])
    return given.rename(columns={"ig": "ig_given", "ig_adjusted": "ig_adjusted_given"})


def draw_pseudo_contexts(
    dialogues: np.ndarray, lengths: np.ndarray, contexts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """For each utterance of `contexts`, one from another dialogue that is as near to its length as there is."""
    drawn = []
    for context in contexts:
        distance = np.where(dialogues == dialogues[context], np.inf, abs(lengths - lengths[context]))
        drawn.append(rng.choice(np.flatnonzero(distance == distance.min())))
    return np.array(drawn, int)


def draw_own_contexts(
    dialogues: np.ndarray, speakers: np.ndarray, lengths: np.ndarray, contexts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """For each of `contexts`, another utterance of its dialogue: near in length, and if it can be the same speaker's.

    It is never the target, and it is the context itself only if the dialogue has nothing else.
    """
    drawn = []
    for context in contexts:
        others = np.setdiff1d(
            np.arange(*np.searchsorted(dialogues, dialogues[context] + np.arange(2))), context + np.arange(2)
        )
        distance = abs(lengths[others] - lengths[context]) + 0.5 * (speakers[others] != speakers[context])
        drawn.append(rng.choice(others[distance == distance.min()]) if len(others) else context)
    return np.array(drawn, int)
