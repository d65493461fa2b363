"""Labels typed in several ways, such as `phone `, `Phone` and `phone.`, as one."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

import pandas as pd

_SHORTEST = 3  # characters; `a` and `A`, or `Aa` and `AA`, may well be two things


def _key(label: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", label).split())
    return plain.casefold().removesuffix(".") if len(plain) >= _SHORTEST else plain


def spelt_alike(labels: Iterable[str]) -> list[list[str]]:
    """The groups of distinct labels that differ only in case, spacing, the form of letters or a final full stop."""
    groups = defaultdict(list)
    for label in labels:
        groups[_key(label)].append(label)
    return [group for group in groups.values() if group[1:]]


def in_one_spelling(labels: pd.Series) -> pd.Series:
    """Each label in the commonest of its spellings."""
    if not (groups := spelt_alike(labels.dropna().unique().tolist())):
        return labels
    counts = Counter(labels.tolist())
    usual = {label: max(group, key=counts.__getitem__) for group in groups for label in group}
    return labels.map(usual).fillna(labels).astype("str")
