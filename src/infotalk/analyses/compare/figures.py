"""The figures on compare."""

from collections.abc import Callable
from textwrap import fill, shorten
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.compare.spec import VARIANCE
from infotalk.catalogue.declarations import SMALL
from infotalk.catalogue.measures import measure_label, measure_name
from infotalk.report.claims import claims_of, difference
from infotalk.report.plots import COLOURS, GREY, Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS, _LINES = 4, 10  # A figure with more would not fit on a page.


def _strongest(tables: Tables) -> pd.DataFrame:
    """The claims that were tested: first those that were `found`, with amounts last among them."""
    rows = claims_of(tables, "comparisons").dropna(subset="p")
    rows = rows.assign(found=rows["verdict"] == "found", amount=rows["family"] == "amount")
    return rows.sort_values(["found", "amount", "p"], ascending=[False, True, True])


def _whose(row: Any, named: Callable[[str], str] = measure_name) -> str:
    """The measure, with the role whose own values were taken. Older results have no column of roles."""
    role = getattr(row, "role", None)
    return named(row.measure) + ("" if pd.isna(role) else f" in the role {role}")


def _contrast_title(row: Any) -> str:
    title = f"{row.by}: {row.level_a} minus {row.level_b}"
    return title if pd.isna(row.within_a) else f"{title}, in {row.within_a} minus in {row.within_b}"


def _contrasts(figure: "Figure", tables: Tables, details: Details) -> None:
    claims = _strongest(tables)
    if claims.empty:
        return
    claims = claims[claims["level_a"].notna() & (claims["negligible"] > 0)]
    titles = pd.Series([_contrast_title(row) for row in claims.itertuples()], claims.index, dtype="str")
    shown = [(title, rows.head(_LINES)) for title, rows in claims.groupby(titles, sort=False)][:_PANELS]
    if not shown:
        return
    heights = [len(rows) + 1 for _, rows in shown]
    panels = figure.subplots(len(shown), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, rows) in zip(panels, shown, strict=True):
        places, sd = np.arange(len(rows)), rows["negligible"] / SMALL
        colours = np.where(rows["found"], COLOURS[0], GREY)
        axes.hlines(places, rows["low"] / sd, rows["high"] / sd, colors=colours)
        axes.scatter(rows["estimate"] / sd, places, s=14, c=colours)
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_yticks(places, [fill(_whose(row, measure_label)[:90], 48) for row in rows.itertuples()], fontsize=8)
        axes.set(ylim=(len(rows) - 0.5, -0.5), title=shorten(title, 60))
        figures = [difference(row._replace(expected=np.nan), "").replace(", 95% CI", ",") for row in rows.itertuples()]
        beside = axes.secondary_yaxis("right")
        beside.set_yticks(places, figures, fontsize=8)
        beside.tick_params(length=0)
        beside.spines["right"].set_visible(False)
    figure.supxlabel("Difference in SDs within groups, with its 95% CI (blue: found)", fontsize="medium")
    figure.set_figheight(0.6 + 0.5 * len(shown) + 0.27 * sum(heights))


def _means(figure: "Figure", tables: Tables, details: Details) -> None:
    means = tables["group_means"]
    # The measures of the strongest claims come first. A measure that has no test still has its means.
    best = pd.concat([_strongest(tables), means])[["by", "measure"]].drop_duplicates()
    best = best.merge(means[["by", "measure"]].drop_duplicates())
    if best.empty:
        return
    columns = list(best.groupby("by", sort=False))[:_PANELS]
    width = min(3, max((len(rows) for _, rows in columns), default=0))
    for line, (by, rows) in enumerate(columns):
        for place, measure in enumerate(rows["measure"].head(width), 1):
            groups = means[(means["by"] == by) & (means["measure"] == measure)]
            places = np.arange(len(groups))
            axes = figure.add_subplot(len(columns), width, line * width + place)
            axes.vlines(places, groups["low"], groups["high"])
            axes.plot(places, groups["mean"], "o")
            axes.set_xticks(places, groups["level"].str[:20], rotation=90 if len(groups) > 3 else 0)
            label = _whose(next(groups.itertuples()), measure_label)
            axes.set(xlim=(-0.5, len(groups) - 0.5), xlabel=by[:30], ylabel=fill(label[:90], 30))
    figure.set_figheight(0.4 + 2.4 * len(columns))


def _variance_bars(figure: "Figure", tables: Tables, details: Details) -> None:
    table = _strongest(tables).loc[lambda rows: rows["claim"] == VARIANCE.name]
    if table.empty:
        return
    table = table.assign(name=[_whose(row, measure_label)[:80] for row in table.itertuples()])
    names = list(table.groupby("name")["low"].sum().nlargest(_LINES).index)
    parts = table["label"].replace("person", "speaker")
    axes = figure.subplots()
    for number, part in enumerate(("speaker", "partner", "pair")):
        if len(rows := table[table["name"].isin(names) & (parts == part)]):
            places = rows["name"].map(names.index).to_numpy(float) + 0.22 * (number - 1)
            axes.hlines(places, rows["low"], rows["high"], color=COLOURS[number])
            axes.plot(rows["estimate"], places, "os^"[number], markersize=4, color=COLOURS[number], label=part)
    axes.set_yticks(range(len(names)), names)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Share of the variance (95% CI)")
    axes.xaxis.set_major_formatter("{x:.0%}")
    figure.legend(loc="outside upper right", ncols=3)
    figure.set_figheight(1.1 + 0.36 * len(names))


PLOTS = (
    Plot(
        "comparisons",
        "The surest differences beyond their controls. On the right, each is given in its measure's own unit.",
        needs=("comparisons", "claims"),
        draw=_contrasts,
    ),
    Plot(
        "group_means",
        "Plain group means, before any control, of the measures that differ most surely, with 95% intervals.",
        needs=("group_means",),
        draw=_means,
    ),
    Plot(
        "variance",
        "The parts of the variance, beyond the controls, for the measures that go most surely with people.",
        needs=("variance",),
        draw=_variance_bars,
    ),
)
