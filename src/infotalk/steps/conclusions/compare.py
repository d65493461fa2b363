"""The `compare` step."""

from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from infotalk.errors import NotApplicableError, Note, OptionError
from infotalk.options.coupling import CompareOptions
from infotalk.options.score import ValueOptions
from infotalk.pipeline.run import Run
from infotalk.stats.compare import Dependence, contrast
from infotalk.stats.multiple import q_values
from infotalk.steps.conclusions.cells import Cells, cells_of, home_of, labels_of, rows_of, within_sd
from infotalk.steps.conclusions.contrast_claims import contrast_claims
from infotalk.steps.conclusions.measuring import ensure_measures
from infotalk.steps.conclusions.stand_ins import LEVELS
from infotalk.steps.units import independent_units
from infotalk.store.records import Comparisons

MOST_LEVELS, _MOST_INTERACTIONS = 15, 36
_COLUMNS = ["measure", "contrast", "estimate", "low", "high", "p", "q", "t", "df", "sd", "n_dialogues", "by"]
_COLUMNS += ["level_a", "level_b", "mean_a", "mean_b", "within_a", "within_b", "unit", "family"]
_UNTESTED = "its values do not vary, or too few independent dialogues or people are in a group"


def add_comparisons(run: Run) -> Comparisons:
    """Contrast measures between the levels of each `--by` column, and test each two columns' interaction."""
    options = run.options(CompareOptions)
    if not options.by:
        raise NotApplicableError("name the columns whose values are to be contrasted: --by condition,role")
    levels = {name: _levels(run, name) for name in options.by}
    measures, units = _measures(run, options), independent_units(run)
    links, rows, means, designs = units.links, [], [], {}
    for by in [*((name,) for name in levels), *combinations(levels, 2)]:
        contrasts = list(product(*(combinations(levels[name], 2) for name in by)))
        if len(by) > 1 and len(contrasts) > _MOST_INTERACTIONS:
            run.note([Note("interaction", " and ".join(by), f"it has more than {_MOST_INTERACTIONS} contrasts")])
            continue
        designs[by] = contrasts
        found = cells_of(run.tables, by, measures, units.dialogues)
        why = f"it belongs to a whole dialogue or speaker, within which {' or '.join(by)} changes"
        run.note(Note("a contrast", name, why) for name in measures if name not in found and options.measures)
        for name, (level, cells) in found.items():
            if not options.measures and pd.concat([pd.Series(dtype=float), *cells.values()]).nunique() < 2:
                continue
            about = {"measure": name, "by": " × ".join(by), "unit": level, "family": measures[name]}
            rows += [about | row for pairs in contrasts if (row := _contrast(by, pairs, cells, links))]
            means += [about | _mean(key[0], values, links) for key, values in cells.items() if len(by) == 1]
    table = pd.DataFrame(rows).reindex(columns=_COLUMNS)
    run.note(
        Note("a test", f"{row.measure}, {row.contrast}", _UNTESTED) for row in table[table["p"].isna()].itertuples()
    )
    run.put("comparisons", table.assign(q=table.groupby("by")["p"].transform(q_values)))
    columns = ["measure", "by", "level", "mean", "low", "high", "n_dialogues"]
    run.put("group_means", pd.DataFrame(means).reindex(columns=columns))
    run.claim(contrast_claims(run, designs, measures, units))
    return {"participants": "participant" in run.utterances and bool(run.utterances["participant"].notna().any())}


def _levels(run: Run, name: str) -> list[str]:
    if (unit := home_of(run.tables, name)) is None:
        known = [one for one in run.utterances if 1 < run.utterances[one].nunique() <= MOST_LEVELS]
        raise OptionError(
            f"--by names {name!r}, which is no column; --metadata adds some. There are: {', '.join(known)}"
        )
    found = run.tables[LEVELS[unit]][name].dropna().drop_duplicates()
    if not 1 < len(found) <= MOST_LEVELS:
        raise OptionError(
            f"--by names {name!r}, but a contrast needs from 2 to {MOST_LEVELS} values and it has {len(found):,}"
            + (". Group them in a column of your own, or use predict" if len(found) > 1 else "")
        )
    return list(labels_of(found.sort_values()))


def _measures(run: Run, options: CompareOptions) -> dict[str, str]:
    """The columns to contrast, with their families. They are computed if the input does not bring them."""
    brought = any(family != "length" for family in run.measures.get("dialogues", {}).values())
    ensure_measures(
        run,
        add=any(home_of(run.tables, name) is None for name in options.measures) or not (options.measures or brought),
    )
    families = {name: family for unit in LEVELS for name, family in run.measures.get(unit, {}).items()}
    numeric = [name for unit in LEVELS for name in run.tables[unit].select_dtypes(["number", "bool"])]
    for name in options.measures:
        if name not in numeric:
            raise OptionError(
                f"--measures names {name!r}, which is no column of numbers. There are: {', '.join(families)}"
            )
    own = [name for name in [run.options(ValueOptions).value or "value"] if name in numeric]
    chosen = options.measures or [*own, *(name for name in families if name in numeric)]
    return {name: families.get(name, "input") for name in chosen if name not in options.by}


def _test(parts: list[pd.Series], signs: list[int], links: Dependence) -> dict[str, Any]:
    rows = rows_of(parts)
    (estimate, low, high, t, p), df = contrast(rows, np.array(signs), links)
    test = {"estimate": estimate, "low": low, "high": high, "t": t, "p": p, "df": df}
    return test | {"sd": within_sd(rows), "n_dialogues": len(np.unique(rows.dialogue))}


def _contrast(
    by: tuple[str, ...], pairs: tuple[tuple[str, str], ...], cells: Cells, links: Dependence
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
