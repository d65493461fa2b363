"""From a column as people typed it to its labels, and to a name for each label's rate."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd

# What spreadsheets and R write in an empty cell. Lower-case `na` is not among them, since it is a Switchboard tag.
_UNCODED = frozenset(["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>"])
# A label is rare if it is under both limits: most dialogues then lack it, and the corpus has too few for a test.
_RARE_SHARE, _RARE_COUNT = 0.01, 100
MOST_LABELS = 30  # Each label is a column of `speakers` and `dialogues`, and a line of a figure.
_POOL = "other"
_SIGNS = {"+": "plus", "-": "minus"}


def _folded(label: str) -> str:
    return unicodedata.normalize("NFC", label.casefold())


def typed_labels(column: pd.Series) -> pd.Series:
    """Each cell as text without stray spaces. It is empty where the row is not coded."""
    row_cell, cells = pd.factorize(column)
    texts = (" ".join(cell.split()) for cell in pd.Series(cells).convert_dtypes().astype("str"))  # 1, not 1.0
    labels = pd.array([None if text in _UNCODED else text for text in texts], "str")
    return pd.Series(labels.take(row_cell, allow_fill=True), column.index)


def spellings(typed: pd.Series) -> pd.DataFrame:
    """By each way in which a label is typed: the `label`, which is its commonest spelling, and its `n` uses."""
    counts = typed.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    table = pd.DataFrame({"label": counts.index, "n": counts.to_numpy()}, counts.index)
    return table.assign(label=table.groupby(table["label"].map(_folded))["label"].transform("first"))


def labels_of(column: pd.Series) -> pd.Series:
    """Each row's label. Cells that differ only in case or spacing have the same."""
    typed = typed_labels(column)
    return typed.map(spellings(typed)["label"]).astype("str")


def _plainly(text: str) -> str:
    return re.sub(r"\W+", "_", text).strip("_")


def _spelled_out(label: str) -> str:
    """`change+` is `change_plus`, and `%` is `percent_sign`."""

    def name_of(sign: re.Match[str]) -> str:
        return f" {_SIGNS.get(sign[0]) or unicodedata.name(sign[0], 'sign').lower()} "

    return _plainly(re.sub(r"[^\w ]", name_of, label))


def rate_names(column: str, labels: Iterable[str], taken: Container[str]) -> dict[str, str]:
    """By label, its `COL_LEVEL_rate`. Signs are spelled out where only they tell labels apart, then numbers added."""
    plain = {label: _plainly(_folded(label)) for label in labels}
    n_alike = Counter(plain.values())
    names: dict[str, str] = {}
    for label in sorted(plain):  # so that no name depends on which label is commoner
        level = plain[label] if plain[label] and n_alike[plain[label]] == 1 else _spelled_out(_folded(label))
        stem = f"{_plainly(column) or 'code'}_{level or 'label'}"
        candidates = (f"{stem}_rate" if number == 1 else f"{stem}_{number}_rate" for number in count(1))
        names[label] = next(name for name in candidates if name not in taken and name not in names.values())
    return {label: names[label] for label in plain}


@dataclass(frozen=True)
class Codebook:
    """A column's labels, the commonest first, each with the name of its rate.

    If there are `rare` labels, the last label is the one under which they are pooled.
    """

    column: str
    rates: dict[str, str]
    rare: list[str]

    @classmethod
    def of(cls, column: pd.Series, taken: Container[str] = ()) -> "Codebook":
        """Learn a column's labels. No rate gets a name that is `taken`."""
        uses = spellings(typed_labels(column)).groupby("label")["n"].sum().sort_values(ascending=False, kind="stable")
        is_rare = (uses < min(_RARE_SHARE * uses.sum(), _RARE_COUNT)) | (np.arange(len(uses)) >= MOST_LABELS)
        rare = list(uses.index[is_rare]) if is_rare.sum() > 1 else []  # To pool one label would only rename it.
        labels = list(uses.index.drop(rare))
        if rare:
            pool = _POOL
            while pool in map(_folded, labels):
                pool += " rare"
            labels.append(pool)
        return cls(str(column.name), rate_names(str(column.name), labels, taken), rare)

    @property
    def labels(self) -> list[str]:
        return list(self.rates)

    def numbers(self, column: pd.Series) -> np.ndarray:
        """Each row's place among the labels, or -1 if it is not coded.

        In other talk, a label that is new counts as a rare one. Without a pool its place is one past the last.
        """
        row_cell, cells = pd.factorize(typed_labels(column))
        places = {_folded(label): place for place, label in enumerate(self.rates)}
        elsewhere = len(places) - bool(self.rare)
        return np.array([*(places.get(_folded(cell), elsewhere) for cell in cells), -1])[row_cell]

    def marks(self, column: pd.Series) -> pd.DataFrame:
        """Under the name of each label's rate: 1 for a row with that label, 0 for another label, and else empty."""
        numbers = self.numbers(column)[:, None]
        marks = np.where(numbers < 0, np.float32("nan"), numbers == np.arange(len(self.rates)))
        return pd.DataFrame(marks, column.index, list(self.rates.values()))
