"""Contextual information gain, from tokens up to speakers, and switches of language (Noble and Khan).

Intervals and tests take dialogues as their units, since a dialogue's tokens are not independent.
"""

from itertools import product

import numpy as np
import pandas as pd

from infotalk.stats.intervals import mean_effect, ratio_interval

AMBIGUOUS = "[&+]"  # CHAT writes eng&spa for undetermined and eng+spa for mixed.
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


def gain_by_switch(tokens: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Mean adjusted gain by switch in the context and switch at the token (Noble and Khan, tables 2 and 3)."""
    tokens = tokens.dropna(subset="ig_adjusted")
    places = np.where(tokens["token_index"] == 1, "first", "later")
    rows = []
    for place, in_context, at_token in product(("first", "later"), (False, True), (False, True)):
        cell = tokens[
            (places == place) & (tokens["switch_in_context"] == in_context) & (tokens["is_switch"] == at_token)
        ]
        interval = ratio_interval(cell["ig_adjusted"], 1, cell["dialogue"], rng)
        rows.append((place, in_context, at_token, cell["ig_adjusted"].mean(), len(cell), *interval))
    columns = ["tokens", "switch_in_context", "switch_at_token", "ig_adjusted", "n", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def pseudo_control(sample: pd.DataFrame) -> pd.DataFrame:
    """Compare real with pseudo contexts, by a paired t test on dialogues' means of `ig` and `ig_pseudo`."""
    means = sample.groupby("dialogue")[["ig", "ig_pseudo"]].mean()
    real, pseudo = means["ig"], means["ig_pseudo"]
    row = {"observed": real.mean(), "control_mean": pseudo.mean(), "difference": (real - pseudo).mean()}
    row |= mean_effect((real - pseudo).to_numpy()).test | {"r": np.nan}
    if min(sample["ig"].std(), sample["ig_pseudo"].std()) > 0:
        row["r"] = sample["ig"].corr(sample["ig_pseudo"])
    counts = {"n_tokens": len(sample), "n_dialogues": len(means)}
    return pd.DataFrame([{"measure": "ig", "control": "pseudo", **row, **counts}])


def is_undetermined(tags: pd.Series) -> pd.Series:
    return tags.str.contains(AMBIGUOUS, na=True) | (tags == "")


def _resolve_languages(words: pd.DataFrame, undetermined: str) -> pd.Series:
    """Each word's language under a reading of undetermined and mixed tags: `previous`, `own` or `first`."""
    tags = words["language"].mask(words["language"] == "")
    if undetermined == "previous":
        tags = tags.mask(is_undetermined(tags))
    elif undetermined == "first":
        tags = tags.str.replace(f"{AMBIGUOUS}.*", "", regex=True)
    return tags.groupby(words["dialogue"], sort=False).ffill()


def find_switches(words: pd.DataFrame, undetermined: str) -> np.ndarray:
    """Whether each word's language differs from that of the word before it in the dialogue."""
    languages = _resolve_languages(words, undetermined)
    before = languages.groupby(words["dialogue"], sort=False).shift()
    return (before.notna() & (languages != before)).to_numpy()


def utterance_switches(words: pd.DataFrame) -> pd.DataFrame:
    """For each utterance with words: whether it opens with a switch, has one within, or follows one that has."""
    first = words["word_index"] == 1
    marked = words.assign(switch_between=words["is_switch"] & first, switch_within=words["is_switch"] & ~first)
    table = marked.groupby(["dialogue", "position"], sort=False)[["switch_between", "switch_within"]].any()
    table["switch_in_context"] = table["switch_within"].groupby("dialogue", sort=False).shift()
    return table.astype("boolean").reset_index()


def switch_counts(utterances: pd.DataFrame) -> pd.DataFrame:
    """Pairs of adjacent utterances by where they switch (Noble and Khan, table 1)."""
    pairs = utterances.dropna(subset="switch_in_context")
    context, target, between = pairs["switch_in_context"], pairs["switch_within"], pairs["switch_between"]
    kinds = {"context": context, "target": target, "both": context & target, "between": between}
    counts = {name: flags.sum() for name, flags in {**kinds, "any": context | target | between}.items()}
    return pd.DataFrame({"switch": [*counts, "all pairs"], "n_pairs": [*counts.values(), len(pairs)]})


def language_shares(words: pd.DataFrame) -> pd.DataFrame:
    """Each speaker's words by language tag, as written."""
    groups = words.groupby(["dialogue", "speaker", "language"], sort=False, dropna=False)
    table = groups.size().reset_index(name="n_words")
    return table.assign(share=table["n_words"] / table.groupby(["dialogue", "speaker"])["n_words"].transform("sum"))


def switch_rates(words: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The share of words that are switches, and the share whose language is undetermined or mixed."""
    shares = words.assign(switch_rate=words["is_switch"], undetermined_share=is_undetermined(words["language"]))
    return shares.groupby(keys, sort=False)[["switch_rate", "undetermined_share"]].mean().reset_index()
