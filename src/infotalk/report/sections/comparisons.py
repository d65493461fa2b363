"""Which measures differ between conditions or roles."""

from textwrap import shorten
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.report.section import COLOURS, GREY, Facts, Plot, Section
from infotalk.report.wording import counted, interval, listed, p_value
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TOLD = 3  # contrasts, for each column or interaction
_AMOUNTS = "^bits_(?:alone|context)$|_(?:count|tokens|shuffled)$"  # these grow with the talk, or are controls
_PANELS, _LINES = 4, 10


def strongest(comparisons: pd.DataFrame) -> pd.DataFrame:
    """The contrasts in order of p, with those that only say how much was said last among the clear ones."""
    amounts = (comparisons["family"] == "length") | comparisons["measure"].str.contains(_AMOUNTS)
    ranks = comparisons.assign(unclear=~(comparisons["q"] < 0.05), amounts=amounts)
    return ranks.sort_values(["unclear", "amounts", "p"])


def _sentence(row: Any) -> str:
    test = "no test is possible" if pd.isna(row.p) else f"{interval(row.low, row.high, '.3g')}; {p_value(row.q, 'q')}"
    figures = f"{row.estimate:+.3g}, {test}; {counted(row.n_dialogues, 'dialogue')}"
    if pd.isna(row.mean_a):
        return (
            f"the gap in {row.measure} ({row.level_a} minus {row.level_b}) is "
            f"{'higher' if row.estimate > 0 else 'lower'} for {row.within_a} than for {row.within_b} (by {figures})"
        )
    means = f"{row.mean_a:.4g} for {row.level_a} and {row.mean_b:.4g} for {row.level_b}"
    return f"{row.measure} is {means} (difference {figures})"


def findings(facts: Facts) -> list[str]:
    table = facts.tables["comparisons"]
    if table.empty:
        return ["No measure has values in two of the groups, so nothing could be contrasted."]
    lines = []
    for by, rows in table.groupby("by", sort=False):
        best, tested = strongest(rows), counted(rows["p"].count(), "contrast")
        if clear := (rows["q"] < 0.05).sum():
            lines.append(f"By {by}, there is a clear difference (q < .05) in {clear:,} of {tested}.")
            lines += [f"By {by}, {_sentence(row)}." for row in best.head(min(clear, _TOLD)).itertuples()]
        else:
            nearest = _sentence(next(rows.sort_values("p").itertuples()))
            opening = f"no difference is beyond chance in {tested}. The nearest"
            lines.append(
                f"By {by}, {opening if rows['p'].count() else 'nothing can be tested. For example'}: {nearest}."
            )
    if facts.details["comparisons"]["participants"]:
        return [*lines, "The intervals allow for people who are in several dialogues."]
    return [*lines, "Each dialogue is taken to have its own people. If some recur, name them in a participant column."]


def methods(facts: Facts) -> str:
    columns = list(facts.tables["comparisons"]["by"].unique()) or [""]
    people = " and allowing for participants who recur" * facts.details["comparisons"]["participants"]
    return (
        f"Measures were contrasted by {listed(columns)}, with dialogues as the units{people}, and "
        "corrected for the false discovery rate (Benjamini & Hochberg, 1995)."
    ) * facts.has("comparisons", "p")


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


SECTION = Section(
    findings,
    methods,
    question="Do the measures differ between conditions or roles?",
    plots=(
        Plot("comparisons", "The clearest differences in each contrast.", ("comparisons",), _contrasts),
        Plot(
            "group_means", "Group means of the measures that differ most, with 95% intervals.", ("group_means",), _means
        ),
    ),
    terms=(("Other names", r"By \S+, .*[a-z]_[a-z]|SD more of", "Columns of the tables. docs/measures defines each."),),
    ours={"comparisons": "measure by unit family", "group_means": "measure by"},
)
