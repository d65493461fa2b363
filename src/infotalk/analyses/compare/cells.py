"""A measure's values in each group that is contrasted. A group has at most one value from a dialogue."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.compare.designs import LEVELS, Design, LabelPairs, home_of, labels_of
from infotalk.analyses.compare.held import at_level, log_amounts
from infotalk.stats.amounts import covariate_columns
from infotalk.stats.compare import Rows
from infotalk.stats.lines import centred
from infotalk.store.tables import KEYS

Key = tuple[str, ...]  # a label from each column that is contrasted
Cells = dict[Key, pd.Series]  # The values are indexed by the numbers of the dialogue and of the person.

SIGNS = np.array([1, -1, -1, 1])  # A mean takes the first of these, a difference two, and an interaction all four.
_ROUNDING = 1e-12


class GroupedMeasure(NamedTuple):
    """A measure's cells, with the table that they come from and the role whose own values they are.

    The `covariates` and the logs of the `amounts` of talk are indexed as the cells are.
    """

    name: str
    level: str
    role: str | None
    cells: Cells
    covariates: dict[Key, pd.DataFrame]
    amounts: dict[Key, pd.DataFrame]


def grouped(tables: Mapping[str, pd.DataFrame], design: Design, measures: Iterable[str]) -> Iterator[GroupedMeasure]:
    """Each measure that the design's columns can part. With a role, a measure that speakers have is that role's own."""
    homes = {column: home_of(tables, column) or "dialogues" for column in design.by}
    usable = LEVELS[max(map(LEVELS.index, homes.values())) :]
    preferred = [level for level in usable if level != "dialogues"] if design.role else []
    sources = {name: home_of(tables, name, [*preferred, *usable]) for name in measures}
    for level in usable:
        if not (names := [name for name, source in sources.items() if source == level]):
            continue
        table = tables[level][tables[level]["dialogue"].isin(design.units.dialogues)]
        role = None if level == "dialogues" else design.role
        if role:
            table = table[table["role"].astype("str") == role]
        keys = [_row_labels(table, tables[home], home=home, column=column) for column, home in homes.items()]
        keys.append(design.units.dialogues.get_indexer(table["dialogue"]))
        people = pd.Series(-1, table.index)
        if "participant" in table and (role or "dialogues" not in usable):
            people = pd.Series(pd.factorize(table["participant"])[0], table.index)
        talk = log_amounts(tables, of_whole_dialogues="dialogues" in usable and not role)
        columns = {
            "values": table[names].astype(float).where(np.isfinite),
            "covariates": at_level(covariate_columns(design.covariates), table, level),
            "amounts": at_level(talk, table, level),
        }
        if level == "utterances" and "n_words" in table:
            columns["amounts"].insert(0, "length", np.log1p(table["n_words"].astype(float)))
        means = _by_labels(pd.concat(columns, axis=1), keys=keys, people=people)
        values, covariates, amounts = (
            {labels: part.loc[:, part.columns.get_level_values(0) == kind] for labels, part in means.items()}
            for kind in columns
        )
        for labels, part in values.items():
            values[labels] = part.droplevel(0, axis=1)[covariates[labels].notna().all(axis=1)]
        for name in names:
            cells = {labels: part[name].dropna() for labels, part in values.items() if part[name].count()}
            yield GroupedMeasure(name, level, role=role, cells=cells, covariates=covariates, amounts=amounts)


def _by_labels(columns: pd.DataFrame, *, keys: list[pd.Series], people: pd.Series) -> dict[Key, pd.DataFrame]:
    """For each combination of labels, each dialogue's means. The last of the `keys` is the dialogue's number."""
    # A value is a person's own only if all the rows behind it are theirs.
    lowest, highest = people.groupby(keys).min(), people.groupby(keys).max()
    means = columns.groupby(keys).mean().set_index(lowest.where(lowest == highest, -1), append=True)
    label_levels = list(range(len(keys) - 1))
    by_labels = means.groupby([means.index.get_level_values(number) for number in label_levels])
    return {labels: part.droplevel(label_levels) for labels, part in by_labels}


def _row_labels(table: pd.DataFrame, source: pd.DataFrame, *, home: str, column: str) -> pd.Series:
    """For each row of a table, its label in a column of `source`, which is the table named `home`."""
    labels = source[KEYS[home]].assign(label=labels_of(source[column]))
    return table[KEYS[home]].merge(labels, "left")["label"].set_axis(table.index)


def label_columns(pairs: LabelPairs) -> dict[str, str]:
    """A contrast's labels, under the names that they have in `comparisons` and `claims`."""
    return dict(zip(("level_a", "level_b", "within_a", "within_b"), sum(pairs, ()), strict=False))


def varies(parts: Iterable[pd.Series]) -> bool:
    """Whether values differ by more than rounding. The mean of a dialogue's shares of talk does not."""
    values = np.concatenate([np.empty(0), *parts])
    return bool(len(values) and np.ptp(values) > _ROUNDING * np.abs(values).max())


def rows_of(parts: list[pd.Series]) -> Rows:
    cell = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    dialogue, person = (np.concatenate([part.index.get_level_values(level) for part in parts]) for level in range(2))
    return Rows(value=np.concatenate([part.to_numpy() for part in parts]), cell=cell, dialogue=dialogue, person=person)


def within_sd(rows: Rows) -> float:
    residuals = centred(rows.value, rows.cell)
    df = len(rows.value) - rows.cell.max() - 1
    return float(np.sqrt(residuals @ residuals / df)) if df > 0 else np.nan
