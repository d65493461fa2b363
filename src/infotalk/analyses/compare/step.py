"""The `compare` step."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.compare.cells import Cells, cells_of, home_of, role_in, rows_of, varies, within_sd
from infotalk.analyses.compare.claims import contrast_claims
from infotalk.analyses.compare.designs import Design, designs_of
from infotalk.analyses.compare.people import between_cells
from infotalk.analyses.compare.spec import CompareOptions, Comparisons
from infotalk.analyses.compare.stand_ins import LEVELS
from infotalk.analyses.compare.variance import seats_of, split, variance_table
from infotalk.analyses.information.spec import ValueOptions
from infotalk.engine.measuring import ensure_measures
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError, Note, OptionError
from infotalk.stats.compare import Dependence, contrast
from infotalk.stats.multiple import q_values

_COLUMNS = ["measure", "contrast", "estimate", "low", "high", "p", "q", "t", "df", "sd", "n_dialogues", "by"]
_COLUMNS += ["level_a", "level_b", "mean_a", "mean_b", "within_a", "within_b", "unit", "family", "role"]
_MEANS = ["measure", "by", "level", "mean", "low", "high", "n_dialogues", "role"]
_UNTESTED = "its values do not vary, or too few independent dialogues or people are in a group"


def add_comparisons(run: Run) -> Comparisons:
    """Contrast measures between the levels of each `--by` column, and test each two columns' interaction."""
    options = run.options(CompareOptions)
    if not options.by:
        raise NotApplicableError("name the columns whose values are to be contrasted: --by condition,role")
    designs, is_split = list(designs_of(run)), "participant" in options.by
    if is_split:
        seats_of(run)  # its error should not come only after all is measured
    measures, rows, means = _measures(run, options), [], []
    if not options.measures and all(design.role for design in designs):  # a direction is one speaker's own value
        measures = {name: family for name, family in measures.items() if not name.endswith(("_ab", "_ba"))}
    for design in designs:
        by, links = design.by, design.units.links
        found = cells_of(run.tables, by, measures, design.units.dialogues, design.role)
        why = f"it belongs to a whole dialogue or speaker, within which {' or '.join(by)} changes"
        run.note(Note("a contrast", name, why) for name in measures if name not in found and options.measures)
        for name, (level, cells) in found.items():
            if not options.measures and not varies(cells):
                continue
            about: dict[str, Any] = {"measure": name, "by": " × ".join(by), "unit": level, "family": measures[name]}
            about |= {"role": role_in(level, design.role)}
            rows += [about | row for pairs in design.contrasts if (row := _contrast(by, pairs, cells, links))]
            rows += [about | _overall(design, cells)] if len(cells) > 1 and not design.contrasts else []
            means += [about | _mean(key[0], values, links) for key, values in cells.items() if len(by) == 1]
    table = pd.DataFrame(rows).reindex(columns=_COLUMNS).astype({"role": "str"})
    run.note(
        Note("a test", f"{row.measure}, {row.contrast}", _UNTESTED) for row in table[table["p"].isna()].itertuples()
    )
    run.put("comparisons", table.assign(q=table.groupby("by")["p"].transform(q_values)))
    run.put("group_means", pd.DataFrame(means).reindex(columns=_MEANS).astype({"role": "str"}))
    if is_split:
        run.put("variance", variance_table(split(run, run.tables, measures)))
    run.claim(contrast_claims(run, designs, measures))
    return {
        "participants": "participant" in run.utterances and bool(run.utterances["participant"].notna().any()),
        "people": [design.by[0] for design in designs if design.of_people],
    }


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


def _overall(design: Design, cells: Cells) -> dict[str, Any]:
    """The share of the variance that lies between a column's levels."""
    rows = rows_of(list(cells.values()))
    effect = between_cells(rows, design.units).effect
    about = {"contrast": f"{design.by[0]}: overall", "n_dialogues": len(np.unique(rows.dialogue))}
    return about | {"estimate": effect.difference, **effect.test}


def _mean(level: str, values: pd.Series, links: Dependence) -> dict[str, Any]:
    test = _test([values], [1], links)
    return test | {"level": level, "mean": test["estimate"]}
