"""Coordination in function words (Danescu-Niculescu-Mizil, Lee, Pang and Kleinberg 2012)."""

import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.alignment.items import Items
from infotalk.analyses.pairs.formulas import FEWEST_REPLIES, Talk, both_ways, exchanges, ratio

MIN_PROMPTS = 3  # with a category, for it to count; as in ConvoKit
_LISTS = files(__package__) / "function_words"


def built_in_lists() -> dict[str, str]:
    """The lists of function words, by language."""
    return {file.name.removesuffix(".txt"): file.read_text("utf-8") for file in _LISTS.iterdir()}


def _readings(form: str) -> set[str]:
    """What a word can match: itself, its parts between hyphens, and what comes before an apostrophe (it's, l'eau)."""
    parts = re.split(r"[-,.;:/]+", form)
    return {form, *parts, *(part.partition("'")[0] for part in parts)}


def markers(turns: Items, forms: pd.Series, categories: Mapping[str, Sequence[str]]) -> np.ndarray:
    """Turns by categories: whether the turn has a word of the category."""
    numbers: dict[str, list[int]] = {}
    for number, words in enumerate(categories.values()):
        for word in words:
            numbers.setdefault(word, []).append(number)
    member = np.zeros((len(categories), len(forms)), bool)
    for code, form in enumerate(forms.tolist()):
        for reading in (form,) if form.isalnum() else _readings(form):
            if reading in numbers:
                member[numbers[reading], code] = True
    return np.column_stack([np.logical_or.reduceat(row[turns.codes], turns.starts) for row in member])


def coordination(echoed: np.ndarray, prompted: np.ndarray, replied: np.ndarray, n_replies: Any) -> np.ndarray:
    """P(reply has m | prompt has m) − P(reply has m), from the counts of exchanges in which both, and each, has m."""
    return ratio(echoed, np.where(prompted >= MIN_PROMPTS, prompted, 0)) - ratio(replied, n_replies)


def mean_coordination(marked: np.ndarray, talk: Talk) -> dict[str, np.ndarray]:
    """Each way, the mean over the categories that count."""

    def one_way(talk: Talk) -> np.ndarray:
        prompts, replies = (marked.take(rows.T, axis=0) for rows in talk.replies())
        echoed, prompted, replied = (one.sum(axis=0) for one in (prompts & replies, prompts, replies))
        scores = coordination(echoed, prompted, replied, len(replies))
        return ratio(
            np.nansum(scores, axis=1),
            np.count_nonzero(prompted >= MIN_PROMPTS, axis=1) * (len(replies) >= FEWEST_REPLIES),
        )

    return both_ways("coordination", one_way, talk)


def coordination_table(marked: np.ndarray, turns: pd.DataFrame, categories: Sequence[str]) -> pd.DataFrame:
    """Each speaker's coordination towards each partner whom they answer, category by category."""
    prompts, replies = exchanges(turns)
    who = turns.iloc[replies].assign(partner=turns["speaker"].array[prompts])
    groups, has = who.groupby(list(who), sort=False), (marked[prompts], marked[replies])
    codes, sizes = groups.ngroup().to_numpy(), groups.size().reset_index(name="n_replies")
    echoed, prompted, replied = (
        np.column_stack([np.bincount(codes[column], minlength=len(sizes)) for column in one.T])
        for one in (has[0] & has[1], *has)
    )
    scores = coordination(echoed, prompted, replied, sizes[["n_replies"]].to_numpy())
    table = sizes.take(np.repeat(sizes.index, len(categories))).reset_index(drop=True)
    table.insert(3, "category", np.tile(categories, len(sizes)))
    return table.assign(n_prompts=prompted.ravel(), coordination=scores.ravel())
