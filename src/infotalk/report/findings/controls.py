"""Sentences on any pair measure, from its rows of the `controls` table."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from infotalk.corpus.transcript import UNKNOWN
from infotalk.report.wording import counted, interval, p_value
from infotalk.store.tables import Tables

# A difference below this share of the dialogues' standard deviation is too small to matter (Cohen's "small").
NEGLIGIBLE = 0.2
_MEDIUM = 0.5  # "about the same" also needs an interval that stays within this
TRACKS = 0.8  # the correlation from which a control "gives much the same values"
_UNDER = {"shuffle": "after shuffling", "pseudo": "with strangers as partners", "length": "on plain word counts"}
_ASKS = {"shuffle": "the order of the talk", "pseudo": "the partner", "length": "the model"}


def _format(row: Mapping[str, Any]) -> str:
    size = max(abs(row["observed_mean"]), abs(row["control_mean"]))
    return ",.0f" if size >= 100 else ".2f" if size >= 2 else ".3f" if size >= 0.1 else ".4f"


def verdict(row: Mapping[str, Any]) -> str:
    """`same`, `higher` or `lower` for the real value beside its control; `unclear` if the test cannot tell."""
    spread, furthest = row["observed_sd"], max(abs(row["low"]), abs(row["high"]))
    is_small = abs(row["difference"]) < NEGLIGIBLE * spread and not furthest > _MEDIUM * spread
    if is_small or abs(row["difference"]) <= 1e-10 * abs(row["observed_mean"]):
        return "same"
    if not row["q"] < 0.05:
        return "unclear"
    return "higher" if row["difference"] > 0 else "lower"


def control_sentence(row: Mapping[str, Any], label: str | None = None) -> str:
    """A row of `controls` in plain words: the size of the difference first, then the correlation and the test."""
    label, control, spec = label or row["label"], row["control"], _format(row)
    means = f"{row['observed_mean']:z{spec}} against {row['control_mean']:z{spec}}"
    tracked = "" if pd.isna(row["r"]) else f"r = {row['r']:.2f} across pairs"
    if control == "length":
        ending = ", so it mostly reflects how long the utterances are" if row["r"] >= TRACKS else ""
        told = f"{label} is {row['control_mean']:{spec}} {_UNDER[control]}, beside {row['observed_mean']:{spec}}"
        return told + (f" ({tracked})" if tracked else "") + ending + "."
    size = f"difference {row['difference']:+z{spec}}"
    size += "" if pd.isna(row["low"]) else f", {interval(row['low'], row['high'], 'z' + spec)}"
    test = "too few dialogues for a test" if pd.isna(row["q"]) else p_value(row["q"], "q")
    figures = "; ".join(part for part in (size, tracked, test) if part)
    found = verdict(row)
    if found == "same":
        ending = f", so it says little about {_ASKS[control]}" if row["r"] >= TRACKS else ""
        return f"{label} is about the same {_UNDER[control]}: {means} ({figures}){ending}."
    if found == "unclear":
        return f"{label} cannot be told from its value {_UNDER[control]}: {means} ({figures})."
    ending = ", though not consistently across dialogues" if row["low"] < 0 < row["high"] else ""
    return f"{label} is {found} than {_UNDER[control]}: {means} ({figures}){ending}."


def measure_rows(tables: Tables, measure: str) -> list[dict[str, Any]]:
    """A measure's rows of `controls`."""
    table = tables["controls"]
    return table[table["measure"] == measure].to_dict("records")


def measure_findings(tables: Tables, measure: str, label: str, controls: Iterable[str] = _UNDER) -> list[str]:
    """Sentences on a column of `pairs`: one for each of these controls, or else for another that it has.

    Without controls there is its mean alone, and if it is empty there is nothing.
    """
    if rows := measure_rows(tables, measure):
        return [control_sentence(row, label) for row in [row for row in rows if row["control"] in controls] or rows[:1]]
    values = tables["pairs"].get(measure, pd.Series(dtype=float)).dropna()
    if values.empty:
        return []
    return [f"{label} is {np.mean(values):.3g} on average over {counted(len(values), 'pair')}, with no chance control."]


def no_pairs(tables: Tables, what: str, why: str = "there is too little talk, or its values do not vary") -> str:
    """Why a section has no values."""
    if tables["pairs"].empty:
        advice = " Name their column: --columns speaker=COL." * bool((tables["speakers"]["speaker"] == UNKNOWN).any())
        return f"{what} needs two speakers, and no dialogue has more than one.{advice}"
    return f"{what} is empty for every pair of speakers: {why}. The notes have the details."
