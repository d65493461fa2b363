"""The `compare` step."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from infotalk.errors import NotApplicableError, Note, OptionError
from infotalk.options.coupling import CompareOptions
from infotalk.options.score import ValueOptions
from infotalk.pipeline.run import Run
from infotalk.stats.compare import Dependence, Rows, contrast, dependence
from infotalk.stats.multiple import q_values
from infotalk.steps.conclusions.measuring import ensure_measures
from infotalk.store.records import Comparisons
from infotalk.store.tables import KEYS

MOST_LEVELS, _MOST_INTERACTIONS = 15, 36
_UNITS = ("dialogues", "speakers", "utterances")  # from coarse to fine
_COLUMNS = ["measure", "contrast", "estimate", "low", "high", "p", "q", "t", "df", "sd", "n_dialogues", "by"]
_COLUMNS += ["level_a", "level_b", "mean_a", "mean_b", "within_a", "within_b", "unit", "family"]
_UNTESTED = "its values do not vary, or too few independent dialogues or people are in a group"


def add_comparisons(run: Run) -> Comparisons:
    """Contrast measures between the levels of each `--by` column, and test each two columns' interaction."""
    options = run.options(CompareOptions)
    if not options.by:
        raise NotApplicableError("name the columns whose values are to be contrasted: --by condition,role")
    levels = {name: _levels(run, name) for name in options.by}
    measures, order = _measures(run, options), pd.Index(run.tables["dialogues"]["dialogue"])
    speakers = run.tables["speakers"]
    people = speakers.get("participant", pd.Series(np.nan, speakers.index))
    links = dependence(people.set_axis(order.get_indexer(speakers["dialogue"])), len(order))
    rows, means = [], []
    for by in [*((name,) for name in levels), *combinations(levels, 2)]:
        contrasts = list(product(*(combinations(levels[name], 2) for name in by)))
        if len(by) > 1 and len(contrasts) > _MOST_INTERACTIONS:
            run.note([Note("interaction", " and ".join(by), f"it has more than {_MOST_INTERACTIONS} contrasts")])
            continue
        for about, cells in _cells(run, by, measures, order, named=bool(options.measures)):
            rows += [about | row for pairs in contrasts if (row := _contrast(by, pairs, cells, links))]
            means += [about | _mean(key[0], values, links) for key, values in cells.items() if len(by) == 1]
    table = pd.DataFrame(rows).reindex(columns=_COLUMNS)
    run.note(
        Note("a test", f"{row.measure}, {row.contrast}", _UNTESTED) for row in table[table["p"].isna()].itertuples()
    )
    run.put("comparisons", table.assign(q=table.groupby("by")["p"].transform(q_values)))
    columns = ["measure", "by", "level", "mean", "low", "high", "n_dialogues"]
    run.put("group_means", pd.DataFrame(means).reindex(columns=columns))
    return {"participants": bool(people.notna().any())}


def _unit(run: Run, name: str, coarsest: int = 0) -> int | None:
    """The coarsest table that has a column."""
    return next((number for number in range(coarsest, len(_UNITS)) if name in run.tables[_UNITS[number]]), None)


def _labels(column: pd.Series) -> pd.Series:
    return column.convert_dtypes().astype("str")  # 1, not 1.0


def _levels(run: Run, name: str) -> list[str]:
    if (unit := _unit(run, name)) is None:
        known = [one for one in run.utterances if 1 < run.utterances[one].nunique() <= MOST_LEVELS]
        raise OptionError(
            f"--by names {name!r}, which is no column; --metadata adds some. There are: {', '.join(known)}"
        )
    found = run.tables[_UNITS[unit]][name].dropna().drop_duplicates()
    if not 1 < len(found) <= MOST_LEVELS:
        raise OptionError(
            f"--by names {name!r}, but a contrast needs from 2 to {MOST_LEVELS} values and it has {len(found):,}"
            + (". Group them in a column of your own, or use predict" if len(found) > 1 else "")
        )
    return list(_labels(found.sort_values()))


def _measures(run: Run, options: CompareOptions) -> dict[str, str]:
    """The columns to contrast, with their families. They are computed if the input does not bring them."""
    brought = any(family != "length" for family in run.measures.get("dialogues", {}).values())
    ensure_measures(
        run, add=any(_unit(run, name) is None for name in options.measures) or not (options.measures or brought)
    )
    families = {name: family for unit in _UNITS for name, family in run.measures.get(unit, {}).items()}
    numeric = [name for unit in _UNITS for name in run.tables[unit].select_dtypes(["number", "bool"])]
    for name in options.measures:
        if name not in numeric:
            raise OptionError(
                f"--measures names {name!r}, which is no column of numbers. There are: {', '.join(families)}"
            )
    own = [name for name in [run.options(ValueOptions).value or "value"] if name in numeric]
    chosen = options.measures or [*own, *(name for name in families if name in numeric)]
    return {name: families.get(name, "input") for name in chosen if name not in options.by}


def _cells(
    run: Run, by: tuple[str, ...], measures: dict[str, str], order: pd.Index, *, named: bool
) -> Iterator[tuple[dict[str, Any], dict[tuple[str, ...], pd.Series]]]:
    """For each measure, and each combination of levels, its mean in each dialogue, by dialogue and person."""
    homes = [_UNITS[_unit(run, name) or 0] for name in by]
    finest = max(map(_UNITS.index, homes))
    units = {name: _unit(run, name, finest) for name in measures}
    why = f"it belongs to a whole dialogue or speaker, within which {' or '.join(by)} changes"
    run.note(Note("a contrast", name, why) for name, unit in units.items() if unit is None and named)
    for number, unit in enumerate(_UNITS):
        table, names = run.tables[unit], [name for name in measures if units[name] == number]
        if not names:
            continue
        keys = []
        for name, home in zip(by, homes, strict=True):
            labels = run.tables[home][KEYS[home]].assign(label=_labels(run.tables[home][name]))
            keys.append(table[KEYS[home]].merge(labels, "left")["label"].set_axis(table.index))
        values = table[names].astype(float)
        groups = [*keys, order.get_indexer(table["dialogue"])]
        means = values.where(np.isfinite(values)).groupby(groups).mean()
        persons = pd.Series(
            pd.factorize(table["participant"])[0] if finest and "participant" in table else -1, table.index
        )
        persons = persons.groupby(groups).agg(["min", "max"])
        means = means.set_index(persons["min"].where(persons["min"] == persons["max"], -1), append=True)
        cell = list(range(len(by)))
        cells = {key: part.droplevel(cell) for key, part in means.groupby([*map(means.index.get_level_values, cell)])}
        for name in names:
            if named or means[name].nunique() > 1:
                about = {"measure": name, "by": " × ".join(by), "unit": unit, "family": measures[name]}
                yield about, {key: part[name].dropna() for key, part in cells.items() if part[name].count()}


def _test(parts: list[pd.Series], signs: list[int], links: Dependence) -> dict[str, Any]:
    values, cells = pd.concat(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    dialogues, persons = (values.index.get_level_values(level).to_numpy() for level in range(2))
    (estimate, low, high, t, p), df = contrast(
        Rows(values.to_numpy(), cells, dialogues, persons), np.array(signs), links
    )
    within = sum(np.var(part.to_numpy()) * len(part) for part in parts)
    sd = np.sqrt(within / (len(values) - len(parts))) if len(values) > len(parts) else np.nan
    test = {"estimate": estimate, "low": low, "high": high, "t": t, "p": p, "df": df}
    return test | {"sd": sd, "n_dialogues": len(np.unique(dialogues))}


def _contrast(
    by: tuple[str, ...], pairs: tuple[tuple[str, str], ...], cells: dict[tuple[str, ...], pd.Series], links: Dependence
) -> dict[str, Any] | None:
    """One column's first level minus its second; for two columns, how that changes between the other's levels."""
    if any(key not in cells for key in product(*pairs)):
        return None
    parts = [cells[key] for key in product(*pairs)]
    names = [f"{name}: {a} - {b}" for name, (a, b) in zip(by, pairs, strict=True)]
    row: dict[str, Any] = {"level_a": pairs[0][0], "level_b": pairs[0][1]}
    if len(by) == 1:
        return (
            row
            | {"contrast": names[0], "mean_a": parts[0].mean(), "mean_b": parts[1].mean()}
            | _test(parts, [1, -1], links)
        )
    row |= {"contrast": f"({names[0]}) × ({names[1]})", "within_a": pairs[1][0], "within_b": pairs[1][1]}
    return row | _test(parts, [1, -1, -1, 1], links)


def _mean(level: str, values: pd.Series, links: Dependence) -> dict[str, Any]:
    test = _test([values], [1], links)
    return test | {"level": level, "mean": test["estimate"]}
