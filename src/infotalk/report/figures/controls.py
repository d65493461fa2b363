"""Drawing any pair measure beside its chance controls."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from infotalk.report.style import COLOURS, GREY
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NAMES = {"shuffle": "after shuffling", "pseudo": "with strangers", "length": "on word counts"}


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
