"""From a column as people typed it to its labels, and to a name for each label's rate."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd

# What spreadsheets and R write in an empty cell. Lower-case `na` is not among them, since it is a Switchboard tag.
_UNCODED = frozenset(["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>"])
_FILLERS = frozenset(["-", "--", "---", "–", "—", "."])  # what people type there, unless signs are their labels
_WHOLE_NUMBER = re.compile(r"^([-+]?\d+)\.0+$")
# The first marks always stand between labels. The others are also found within one, as in `yes/no question`.
_BETWEEN_LABELS, _MAYBE_BETWEEN_LABELS = re.compile(r"[;|]"), re.compile(r"[,+/&]")
# A label is rare if it is under both limits: most dialogues then lack it, and the corpus has too few for a test.
_RARE_SHARE, _RARE_COUNT = 0.01, 100
MOST_LABELS = 30  # Each label is a column of `speakers` and `dialogues`, and a line of a figure.
_POOL = "other"
_SIGNS = {"+": "plus", "-": "minus"}


def _folded(label: str) -> str:
    return unicodedata.normalize("NFC", label.casefold())


def _tidy(text: str) -> str:
    return _WHOLE_NUMBER.sub(r"\1", " ".join(text.split()))


def distinct_cells(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's place among the column's distinct cells, or -1, and those cells as text."""
    row_cell, cells = pd.factorize(column)
    return row_cell, list(pd.Series(cells).convert_dtypes().astype("str"))


def _pieces(cell: str) -> list[str]:
    pieces = map(_tidy, _BETWEEN_LABELS.split(cell))
    return [piece for piece in pieces if piece not in _UNCODED]


def _standing_alone(cells: Iterable[str]) -> set[str]:
    """The labels that a column surely has, in lower case. A dash is one only beside another sign, such as a plus."""
    pieces = {_folded(piece) for cell in cells for piece in _pieces(cell)}
    has_signs = any(not _plainly(piece) for piece in pieces - _FILLERS)
    return pieces if has_signs else pieces - _FILLERS


def labels_in(cell: str, known: Collection[str]) -> list[str]:
    """A cell's labels as they are typed. `ask, joke` is two if both are `known`, which are in lower case."""
    labels = []
    for piece in _pieces(cell):
        parts = [_tidy(part) for part in _MAYBE_BETWEEN_LABELS.split(piece)]
        labels += parts if all(_folded(part) in known for part in parts) else [piece]
    return [label for label in labels if label not in _FILLERS or label in known]


def _spellings(row_cell: np.ndarray, labels_by_cell: list[list[str]]) -> pd.DataFrame:
    uses = Counter[str]()
    for labels, n_rows in zip(labels_by_cell, np.bincount(row_cell[row_cell >= 0]).tolist(), strict=True):
        uses.update(dict.fromkeys(labels, n_rows))
    counts = pd.Series(uses, dtype=int).sort_index().sort_values(ascending=False, kind="stable")
    table = pd.DataFrame({"label": counts.index, "n": counts.to_numpy()}, counts.index)
    return table.assign(label=table.groupby(table["label"].map(_folded))["label"].transform("first"))


def spellings(column: pd.Series) -> pd.DataFrame:
    """By each way in which a label is typed: the `label`, which is its commonest spelling, and its `n` uses."""
    row_cell, cells = distinct_cells(column)
    known = _standing_alone(cells)
    return _spellings(row_cell, [labels_in(cell, known) for cell in cells])


def labels_of(column: pd.Series) -> pd.Series:
    """Each row's whole cell as one label. Cells that differ only in case or spacing have the same."""
    row_cell, cells = distinct_cells(column)
    known = _standing_alone(cells)
    wholes = [[_tidy(cell)] if labels_in(cell, known) else [] for cell in cells]
    commonest = _spellings(row_cell, wholes)["label"].to_dict()
    labels = pd.array([commonest[whole[0]] if whole else None for whole in wholes], "str")
    return pd.Series(labels.take(row_cell, allow_fill=True), column.index)


def _is_sign(character: str) -> bool:
    """Vowel signs and accents, which `\\w` leaves out, are parts of words."""
    return not (character.isalnum() or character in "_ " or unicodedata.category(character).startswith("M"))


def _plainly(text: str) -> str:
    return "_".join("".join(" " if _is_sign(character) else character for character in text).split()).strip("_")


def _spelled_out(label: str) -> str:
    """`change+` is `change_plus`, and `%` is `percent_sign`."""

    def name_of(sign: str) -> str:
        return f" {_SIGNS.get(sign) or unicodedata.name(sign, 'sign').lower()} "

    return _plainly("".join(name_of(character) if _is_sign(character) else character for character in label))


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


class Coding(NamedTuple):
    """Which labels each row has. An utterance may have several, so the rows point to sets of labels."""

    numbers: np.ndarray  # each row's set, or -1 if it is not coded
    sets: np.ndarray  # set × label: whether the set has the label

    def counts(self, rows: np.ndarray) -> tuple[np.ndarray, int]:
        """Of some rows, how many have each label, and how many are coded."""
        numbers = self.numbers[rows]
        n_by_set = np.bincount(numbers[numbers >= 0], minlength=len(self.sets))
        return n_by_set @ self.sets, int(n_by_set.sum())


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
        uses = spellings(column).groupby("label")["n"].sum().sort_values(ascending=False, kind="stable")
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

    @property
    def known(self) -> set[str]:
        """Every label that was seen, in lower case."""
        return set(map(_folded, [*self.rates, *self.rare]))

    def coding(self, column: pd.Series) -> Coding:
        """Each row's labels. In other talk, a label that is new counts as a rare one, or without a pool as none."""
        row_cell, cells = distinct_cells(column)
        known, places = self.known, {_folded(label): place for place, label in enumerate(self.rates)}
        elsewhere = len(places) - bool(self.rare)
        of_cells = [
            frozenset(places.get(_folded(label), elsewhere) for label in labels_in(cell, known)) for cell in cells
        ]
        numbers = {own: number for number, own in enumerate(dict.fromkeys(filter(None, of_cells)))}
        sets = np.array([[place in own for place in range(len(places))] for own in numbers], bool)
        row_set = np.array([*(numbers.get(own, -1) for own in of_cells), -1])[row_cell]
        return Coding(row_set, sets.reshape(len(numbers), len(places)))

    def marks(self, column: pd.Series) -> pd.DataFrame:
        """Under the name of each label's rate: 1 for a row with that label, 0 for another coded row, else empty."""
        coding = self.coding(column)
        marks = np.vstack([coding.sets, np.full(len(self.rates), np.nan, np.float32)])[coding.numbers]
        return pd.DataFrame(marks, column.index, list(self.rates.values()))
