"""The figures on pairs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from infotalk.analyses.information.word_noun import with_word_noun
from infotalk.analyses.pairs.formulas import pair_label
from infotalk.analyses.pairs.tables import control_column
from infotalk.catalogue.measures import measure_label, measure_words
from infotalk.report.plots import COLOURS, GREY
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NAMES = {"shuffle": "after shuffling", "pseudo": "with strangers", "length": "on word counts"}
_MOST_VECTOR_POINTS = 2000  # more would make a figure's file large and slow to open


def draw_pairs(figure: "Figure", tables: Tables, measure: str, label: str) -> None:
    """Draw a panel for each control, with each pair's real value against its value under the control."""
    pairs = tables["pairs"]
    rows = tables["controls"][tables["controls"]["measure"] == measure]
    for number, row in enumerate(rows.itertuples(), 1):
        axes = figure.add_subplot(1, len(rows), number)
        chance = pairs[control_column(measure, row.control)]
        axes.scatter(chance, pairs[measure], s=9, alpha=0.6, linewidths=0, rasterized=len(pairs) > _MOST_VECTOR_POINTS)
        limits = (min(*axes.get_xlim(), *axes.get_ylim()), max(*axes.get_xlim(), *axes.get_ylim()))
        axes.plot(limits, limits, color=GREY, linewidth=0.8)
        axes.set(xlim=limits, ylim=limits, aspect="equal", xlabel=f"{label} {_NAMES[row.control]}")
        axes.set(ylabel=label if number == 1 else "", title="" if np.isnan(row.r) else f"r = {row.r:.2f}")
    figure.set_figheight(2.7 if len(rows) > 2 else 3.4)


def draw_differences(figure: "Figure", tables: Tables, columns: Sequence[str]) -> None:
    """Draw each measure's difference from its controls, with its interval, in standard deviations of the dialogues."""
    table = tables["controls"]
    table = table[table["measure"].isin(columns) & (table["control"] != "length") & (table["observed_sd"] > 0)]
    names = [name for name in columns if name in set(table["measure"])]
    if not names:
        return
    axes = figure.add_subplot()
    for number, (control, rows) in enumerate(table.groupby("control")):
        middle, low, high = (rows[name] / rows["observed_sd"] for name in ("difference", "low", "high"))
        places = rows["measure"].map(names.index).to_numpy() + 0.25 * number - 0.125
        axes.hlines(places, low, high, color=COLOURS[number])
        axes.plot(middle, places, "os"[number], markersize=4, color=COLOURS[number], label=_NAMES[control])
    axes.axvline(0, color=GREY, linewidth=0.8)
    labels = [measure_label(name) if measure_words(name) else pair_label(name) for name in names]
    axes.set_yticks(range(len(names)), [with_word_noun(label, tables, {}) for label in labels])
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Real minus control (SDs of dialogues, 95% CI)")
    figure.legend(loc="outside upper right", ncols=2)
    figure.set_figheight(1.2 + 0.27 * len(names))
