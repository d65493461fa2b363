"""A measure's values in each group that is contrasted: at most one for a dialogue."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from infotalk.analyses.compare.stand_ins import LEVELS
from infotalk.stats.compare import Rows
from infotalk.stats.lines import centred
from infotalk.store.tables import KEYS

Cells = dict[tuple[str, ...], pd.Series]  # by combination of labels: values, by dialogue's number and person


def home_of(tables: Mapping[str, pd.DataFrame], name: str, coarsest: int = 0) -> int | None:
    """The coarsest table that has a column."""
    return next((number for number in range(coarsest, len(LEVELS)) if name in tables[LEVELS[number]]), None)


def labels_of(column: pd.Series) -> pd.Series:
    return column.convert_dtypes().astype("str")  # 1, not 1.0


def cells_of(
    tables: Mapping[str, pd.DataFrame],
    by: tuple[str, ...],
    measures: Iterable[str],
    dialogues: pd.Index,
    role: str | None = None,
) -> dict[str, tuple[str, Cells]]:
    """For each measure that the columns `by` can part: the table that it comes from, and its cells.

    With a `role`, a measure that speakers have is that role's own.
    """
    homes = [LEVELS[home_of(tables, name) or 0] for name in by]
    finest = max(map(LEVELS.index, homes))
    levels = {
        name: home_of(tables, name, max(finest, bool(role))) or home_of(tables, name, finest) for name in measures
    }
    found = {}
    for number, level in enumerate(LEVELS):
        if not (names := [name for name, home in levels.items() if home == number]):
            continue
        table, keys = tables[level][tables[level]["dialogue"].isin(dialogues)], []
        is_own = bool(role and number)
        table = table[table["role"].astype("str") == role] if is_own else table
        for name, home in zip(by, homes, strict=True):
            labels = tables[home][KEYS[home]].assign(label=labels_of(tables[home][name]))
            keys.append(table[KEYS[home]].merge(labels, "left")["label"].set_axis(table.index))
        values, groups = table[names].astype(float), [*keys, dialogues.get_indexer(table["dialogue"])]
        means = values.where(np.isfinite(values)).groupby(groups).mean()
        persons = pd.Series(
            pd.factorize(table["participant"])[0] if (finest or is_own) and "participant" in table else -1, table.index
        )
        persons = persons.groupby(groups).agg(["min", "max"])
        means = means.set_index(persons["min"].where(persons["min"] == persons["max"], -1), append=True)
        cell = list(range(len(by)))
        cells = {key: part.droplevel(cell) for key, part in means.groupby([*map(means.index.get_level_values, cell)])}
        for name in names:
            found[name] = level, {key: part[name].dropna() for key, part in cells.items() if part[name].count()}
    return found


def role_in(level: str, role: str | None) -> str | None:
    """Whose values those of a table are. A dialogue's belong to no role."""
    return None if level == LEVELS[0] else role


def varies(cells: Cells) -> bool:
    """Whether values differ by more than rounding. The mean of a dialogue's shares of talk does not."""
    values = np.concatenate([np.empty(0), *cells.values()])
    return bool(len(values) and np.ptp(values) > 1e-12 * np.abs(values).max())


def rows_of(parts: list[pd.Series]) -> Rows:
    values = np.concatenate([part.to_numpy() for part in parts])
    dialogues, persons = (np.concatenate([part.index.get_level_values(level) for part in parts]) for level in range(2))
    return Rows(values, np.repeat(np.arange(len(parts)), [len(part) for part in parts]), dialogues, persons)


def within_sd(rows: Rows) -> float:
    left, spare = centred(rows.value, rows.cell), len(rows.value) - rows.cell.max() - 1
    return float(np.sqrt(left @ left / spare)) if spare > 0 else np.nan
