"""The `compare` step."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.compare.cells import Cells, GroupedMeasure, grouped, label_columns, rows_of, varies
from infotalk.analyses.compare.claims import contrast_claims
from infotalk.analyses.compare.contrasts import Comparison
from infotalk.analyses.compare.designs import LEVELS, Design, designs_of, home_of
from infotalk.analyses.compare.held import talk_shares, with_talk_shares
from infotalk.analyses.compare.spec import CompareOptions, CompareRecord, HeldRecord
from infotalk.analyses.compare.transcription import HABITS
from infotalk.analyses.compare.variance import seats_of, split, variance_table
from infotalk.analyses.information.spec import ValueOptions
from infotalk.catalogue.measures import label_measures
from infotalk.engine.measuring import default_measures, ensure_measures
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError, Note, OptionError
from infotalk.options.covariates import CovariateOptions
from infotalk.stats.compare import contrast
from infotalk.stats.multiple import q_values
from infotalk.stats.screening import screened_labels

_COLUMNS = ["measure", "contrast", "estimate", "low", "high", "p", "q", "t", "df", "sd", "n_dialogues", "by"]
_COLUMNS += ["level_a", "level_b", "mean_a", "mean_b", "within_a", "within_b", "unit", "family", "role"]
_MEANS = ["measure", "by", "level", "mean", "low", "high", "n_dialogues", "role"]
_UNTESTED = "its values do not vary, or too few independent dialogues or people are in a group"


def add_comparisons(run: Run) -> CompareRecord:
    """Contrast measures between the levels of each `--by` column, and test each two columns' interaction."""
    options = run.options(CompareOptions)
    if not options.by:
        raise NotApplicableError("name the columns whose values are to be contrasted: --by condition,role")
    designs = list(designs_of(run))
    if "participant" in options.by:
        seats_of(run)  # Its error should not come only after all is measured.
    measures = _measures(run, options)
    if not options.measures and all(design.role for design in designs):  # A direction is one speaker's own value.
        measures = {name: family for name, family in measures.items() if not name.endswith(("_ab", "_ba"))}
    contrasts: list[dict[str, Any]] = []
    means: list[dict[str, Any]] = []
    tables = with_talk_shares(run.tables)
    for design in designs:
        parted = {measure.name: measure for measure in grouped(tables, design, measures)}
        why = f"it belongs to a whole dialogue or speaker, within which {' or '.join(design.by)} changes"
        run.note(Note("a contrast", name, why) for name in measures if name not in parted and options.measures)
        for name, measure in parted.items():
            if options.measures or varies(measure.cells.values()):
                about = {"measure": name, "by": design.name, "unit": measure.level, "role": measure.role}
                contrasts += [about | row | {"family": measures[name]} for row in _contrasts(design, measure)]
                means += [about | row for row in _means(design, measure.cells)]
    table = pd.DataFrame(contrasts).reindex(columns=_COLUMNS).astype({"role": "str"})
    untested = table[table["p"].isna()]
    run.note(Note("a test", f"{row.measure}, {row.contrast}", _UNTESTED) for row in untested.itertuples())
    run.put("comparisons", table.assign(q=table.groupby("by")["p"].transform(q_values)))
    run.put("group_means", pd.DataFrame(means).reindex(columns=_MEANS).astype({"role": "str"}))
    if "participant" in options.by:
        run.put("variance", variance_table(split(run, tables, measures)))
    claims = contrast_claims(run, designs, measures)
    run.claim(claims if options.measures else screened_labels(claims, label_measures(run.details)))
    return {
        "participants": "participant" in run.utterances and bool(run.utterances["participant"].notna().any()),
        "people": [design.by[0] for design in designs if design.of_people],
        "held": {design.name: _held(design) for design in designs},
    }


def _held(design: Design) -> HeldRecord:
    return {
        "covariates": list(design.covariates),
        "crossed": [other.name for other in design.confounders if not other.is_nested],
        "nested": [other.name for other in design.confounders if other.is_nested],
        "habits": [habit for habit in HABITS if habit in design.habits],
    }


def _measures(run: Run, options: CompareOptions) -> dict[str, str]:
    """The columns to contrast, with their families. They are computed if the input does not bring them."""
    shares = list(talk_shares(run.tables))
    is_lacking = any(home_of(run.tables, name) is None and name not in shares for name in options.measures)
    ensure_measures(run, add=is_lacking or not options.measures, named=options.measures)
    families = {name: family for unit in LEVELS for name, family in run.measures.get(unit, {}).items()}
    numeric = [name for unit in LEVELS for name in run.tables[unit].select_dtypes(["number", "bool"])] + shares
    families |= dict.fromkeys(shares, "length")
    for name in options.measures:
        if name not in numeric:
            raise OptionError(
                f"--measures names {name!r}, which is no column of numbers. There are: {', '.join(families)}"
            )
    own = [name for name in [run.options(ValueOptions).value or "value"] if name in numeric]
    ours = [name for unit in LEVELS for name in default_measures(run, unit) if name in numeric]
    if shares:  # They say what the shares of a first and a second speaker would.
        ours = shares + [name for name in ours if name not in ("talk_share_ab", "talk_share_ba")]
    held = {*options.by, *run.options(CovariateOptions).covariates}
    return {name: families.get(name, "input") for name in options.measures or own + ours if name not in held}


def _columns(comparison: Comparison) -> dict[str, Any]:
    test = comparison.plain_test()
    row = {"estimate": test.effect.difference, **test.effect.test, "t": test.effect.z, "df": test.df, "sd": test.sd}
    return row | {"n_dialogues": len(np.unique(comparison.rows.dialogue))}


def _contrasts(design: Design, measure: GroupedMeasure) -> Iterator[dict[str, Any]]:
    """A measure's rows of `comparisons`.

    A contrast is one level minus another, and an interaction is how that changes between a second column's levels.
    The overall test gives the share of the variance that lies between the levels.
    """
    cells = measure.cells
    if not design.contrasts and len(cells) > 1:
        yield _columns(Comparison(design, measure, list(cells))) | {"contrast": f"{design.by[0]}: overall"}
    for pairs in design.contrasts:
        if any(key not in cells for key in product(*pairs)):
            continue
        parts = [cells[key] for key in product(*pairs)]
        names = [f"{column}: {a} - {b}" for column, (a, b) in zip(design.by, pairs, strict=True)]
        row = _columns(Comparison(design, measure, list(product(*pairs)))) | label_columns(pairs)
        if len(pairs) == 1:
            yield row | {"contrast": names[0], "mean_a": parts[0].mean(), "mean_b": parts[1].mean()}
        else:
            yield row | {"contrast": f"({names[0]}) × ({names[1]})"}


def _means(design: Design, cells: Cells) -> Iterator[dict[str, Any]]:
    """A measure's rows of `group_means`. An interaction has none."""
    if len(design.by) == 1:
        for (label,), values in cells.items():
            effect, _ = contrast(rows_of([values]), np.ones(1), (design.units.given_them or design.units).links)
            yield {"level": label, "mean": effect.difference, **effect.test, "n_dialogues": len(values)}
