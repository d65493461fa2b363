"""Figures of contrasts between conditions or roles."""

from textwrap import shorten
from typing import TYPE_CHECKING

import numpy as np

from infotalk.report.findings.comparisons import strongest
from infotalk.report.sections import Details, Plot
from infotalk.report.style import COLOURS, GREY
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS, _LINES = 4, 10


def _contrasts(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["comparisons"]
    if not (table["sd"] > 0).any():
        return
    groups = list(table[table["sd"] > 0].groupby("contrast", sort=False))
    groups = sorted(groups, key=lambda group: not (group[1]["q"] < 0.05).any())[:_PANELS]
    shown = [strongest(rows).head(_LINES) for _, rows in groups]
    heights = [len(rows) + 1 for rows in shown]
    panels = figure.subplots(len(shown), squeeze=False, height_ratios=heights)[:, 0]
    for axes, rows in zip(panels, shown, strict=True):
        places, colours = np.arange(len(rows)), np.where(rows["q"] < 0.05, COLOURS[0], GREY)
        axes.hlines(places, rows["low"] / rows["sd"], rows["high"] / rows["sd"], colors=colours)
        axes.scatter(rows["estimate"] / rows["sd"], places, s=14, c=colours)
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_yticks(places, rows["measure"].str[:40])
        axes.set(ylim=(len(rows) - 0.5, -0.5), title=shorten(rows["contrast"].iloc[0], 70))
    panels[-1].set_xlabel("Difference (SDs within groups, 95% CI; blue: q < .05)")
    figure.set_figheight(0.6 + 0.5 * len(shown) + 0.17 * sum(heights))


def _means(figure: "Figure", tables: Tables, details: Details) -> None:
    means = tables["group_means"]
    if means.empty or tables["comparisons"].empty:
        return
    best = strongest(tables["comparisons"].dropna(subset="mean_a")).drop_duplicates(["by", "measure"])
    columns = list(best.groupby("by", sort=False))[:_PANELS]
    width = min(3, max((len(rows) for _, rows in columns), default=0))
    for line, (by, rows) in enumerate(columns):
        for place, measure in enumerate(rows["measure"].head(width), 1):
            own = means[(means["by"] == by) & (means["measure"] == measure)]
            axes, places = figure.add_subplot(len(columns), width, line * width + place), np.arange(len(own))
            axes.vlines(places, own["low"], own["high"])
            axes.plot(places, own["mean"], "o")
            axes.set_xticks(places, own["level"].str[:20], rotation=90 if len(own) > 3 else 0)
            axes.set(xlim=(-0.5, len(own) - 0.5), xlabel=by[:30], ylabel=measure[:35])
    figure.set_figheight(0.4 + 2.4 * len(columns))


PLOTS = (
    Plot("comparisons", "The clearest differences in each contrast.", ("comparisons",), _contrasts),
    Plot("group_means", "Group means of the measures that differ most, with 95% intervals.", ("group_means",), _means),
)
