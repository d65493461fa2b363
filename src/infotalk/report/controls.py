"""Sentences and figures on any pair measure, from its rows of the `controls` table."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.corpus.transcript import UNKNOWN
from infotalk.report.section import COLOURS, GREY, Facts
from infotalk.report.wording import counted, interval, listed, p_value
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure
# A difference below this share of the dialogues' standard deviation is too small to matter (Cohen's "small").
NEGLIGIBLE = 0.2
_MEDIUM = 0.5  # "about the same" also needs an interval that stays within this
TRACKS = 0.8  # the correlation from which a control "gives much the same values"
_UNDER = {"shuffle": "after shuffling", "pseudo": "with strangers as partners", "length": "on plain word counts"}
_ASKS = {"shuffle": "the order of the talk", "pseudo": "the partner", "length": "the model"}
_CONTROLS = {
    "shuffle": "after shuffling each speaker's order (up to {draws} draws)",
    "pseudo": "with partners from other dialogues{matched} (up to {draws})",
    "length": "on word counts in place of information",
}
_NAMES = {"shuffle": "after shuffling", "pseudo": "with strangers", "length": "on word counts"}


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
    return [
        f"{label or measure} is {np.mean(values):.3g} on average over {counted(len(values), 'pair')}, with no "
        "chance control."
    ]


def no_pairs(tables: Tables, what: str, why: str = "there is too little talk, or its values do not vary") -> str:
    """Why a section has no values."""
    if tables["pairs"].empty:
        advice = " Name their column: --columns speaker=COL." * bool((tables["speakers"]["speaker"] == UNKNOWN).any())
        return f"{what} needs two speakers, and no dialogue has more than one.{advice}"
    return f"{what} is empty for every pair of speakers: {why}. The notes have the details."


def measured(facts: Facts, opening: str, measures: Mapping[str, str]) -> str:
    """A sentence that lists those of the measures that `pairs` has values of."""
    names = [name for column, name in measures.items() if facts.has("pairs", column)]
    return f"{opening} {listed(names)}." if names else ""


def control_methods(facts: Facts) -> str:
    if not facts.has("controls", "control_mean"):
        return ""
    known = {
        "draws": facts.record["settings"]["draws"],
        "matched": " of the same kind" * bool(facts.record["settings"]["match"]),
    }
    used = [
        told.format(**known) for name, told in _CONTROLS.items() if name in set(facts.tables["controls"]["control"])
    ]
    corrected = (
        " Differences were tested for the whole corpus, and corrected for the false discovery rate within each "
        "family of measures (q; Benjamini & Hochberg, 1995)."
    )
    return f"As chance controls, pair measures were computed again {listed(used)}, where each applies." + (
        corrected * facts.has("controls", "q")
    )


def draw_pairs(figure: "Figure", tables: Tables, measure: str, label: str) -> None:
    """A panel a control: each pair's real value against its value under the control."""
    pairs, rows = tables["pairs"], tables["controls"][tables["controls"]["measure"] == measure]
    for number, row in enumerate(rows.itertuples(), 1):
        axes = figure.add_subplot(1, len(rows), number)
        chance = pairs[f"{measure}_length" if row.control == "length" else f"{measure}_{row.control}_mean"]
        axes.scatter(chance, pairs[measure], s=9, alpha=0.6, linewidths=0, rasterized=len(pairs) > 2000)
        limits = (min(*axes.get_xlim(), *axes.get_ylim()), max(*axes.get_xlim(), *axes.get_ylim()))
        axes.plot(limits, limits, color=GREY, linewidth=0.8)
        axes.set(xlim=limits, ylim=limits, aspect="equal", xlabel=f"{label} {_NAMES[row.control]}")
        axes.set(ylabel=label if number == 1 else "", title="" if np.isnan(row.r) else f"r = {row.r:.2f}")
    figure.set_figheight(2.7 if len(rows) > 2 else 3.4)


def draw_differences(figure: "Figure", tables: Tables, labels: Mapping[str, str]) -> None:
    """A line a measure: real minus control, with its interval, in standard deviations of the dialogues."""
    table = tables["controls"]
    table = table[table["measure"].isin(labels) & (table["control"] != "length") & (table["observed_sd"] > 0)]
    names = [name for name in labels if name in set(table["measure"])]
    if not names:
        return
    axes = figure.add_subplot()
    for number, (control, rows) in enumerate(table.groupby("control")):
        middle, low, high = (rows[name] / rows["observed_sd"] for name in ("difference", "low", "high"))
        places = rows["measure"].map(names.index).to_numpy() + 0.25 * number - 0.125
        axes.hlines(places, low, high, color=COLOURS[number])
        axes.plot(middle, places, "os"[number], markersize=4, color=COLOURS[number], label=_NAMES[control])
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_yticks(range(len(names)), [labels[name] for name in names])
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Real minus control (SDs of dialogues, 95% CI)")
    figure.legend(loc="outside upper right", ncols=2)
    figure.set_figheight(1.2 + 0.27 * len(names))
