"""Switches of language, from each word's language tag."""

import numpy as np
import pandas as pd

_AMBIGUOUS = "[&+]"  # CHAT writes eng&spa for undetermined and eng+spa for mixed


def is_undetermined(tags: pd.Series) -> pd.Series:
    return tags.str.contains(_AMBIGUOUS, na=True) | (tags == "")


def resolve_languages(words: pd.DataFrame, undetermined: str) -> pd.Series:
    """Each word's language under a reading of undetermined and mixed tags: `previous`, `own` or `first`."""
    tags = words["language"].mask(words["language"] == "")
    if undetermined == "previous":
        tags = tags.mask(is_undetermined(tags))
    elif undetermined == "first":
        tags = tags.str.replace(f"{_AMBIGUOUS}.*", "", regex=True)
    return tags.groupby(words["dialogue"], sort=False).ffill()


def find_switches(words: pd.DataFrame, undetermined: str) -> np.ndarray:
    """Whether each word's language differs from that of the word before it in the dialogue."""
    languages = resolve_languages(words, undetermined)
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
    table = (
        words.groupby(["dialogue", "speaker", "language"], sort=False, dropna=False).size().reset_index(name="n_words")
    )
    return table.assign(share=table["n_words"] / table.groupby(["dialogue", "speaker"])["n_words"].transform("sum"))


def switch_rates(words: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The share of words that are switches, and the share whose language is undetermined or mixed."""
    shares = words.assign(switch_rate=words["is_switch"], undetermined_share=is_undetermined(words["language"]))
    return shares.groupby(keys, sort=False)[["switch_rate", "undetermined_share"]].mean().reset_index()
