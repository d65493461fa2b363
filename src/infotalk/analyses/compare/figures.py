"""The figures on compare."""

from collections.abc import Callable
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.compare.spec import AMOUNT, BETWEEN_PEOPLE, CONTRAST, VARIANCE
from infotalk.catalogue.measures import measure_label
from infotalk.report.claim_figures import Panel, Scale, draw_claims, tested
from infotalk.report.plots import GREY, Plot, explain
from infotalk.report.sizes import is_told_in_points
from infotalk.report.wording import titled
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_COLUMNS, _MOST_MEASURES = 4, 3  # A figure of means with more would not fit on a page.
_PARTS = {"speaker": "the speaker", "person": "the speaker", "partner": "the partner", "pair": "the pair"}


def _strongest(tables: Tables) -> pd.DataFrame:
    """The claims that were tested: first those that were found, with amounts last among them."""
    rows = tested(tables, AMOUNT.name, CONTRAST.name, BETWEEN_PEOPLE.name, VARIANCE.name)
    return rows.iloc[np.lexsort([rows["p"], rows["family"] == "amount", rows["verdict"] != "found"])]


def measure_and_role(row: Any, named: Callable[[str], str] = measure_label) -> str:
    """The measure, with the role whose own values were taken. Older results have no column of roles."""
    role = getattr(row, "role", None)
    return named(row.measure) + ("" if pd.isna(role) else f" in {titled('role', role)}")


def _is_share(row: Any) -> bool:
    return is_told_in_points(row.measure)


def _contrast_title(row: Any) -> str:
    title = f"{row.by}: {row.level_a} minus {row.level_b}"
    return title if pd.isna(row.within_a) else f"{title}, in {row.within_a} minus in {row.within_b}"


def _contrasts(figure: "Figure", tables: Tables, details: Details) -> None:
    claims = _strongest(tables).dropna(subset="level_a")
    titles = pd.Series([_contrast_title(row) for row in claims.itertuples()], claims.index, dtype="str")
    axis = "Difference, in standard deviations"
    groups = claims.groupby(titles, sort=False)
    draw_claims(
        figure, [Panel(rows, measure_and_role, axis, str(title), Scale.SDS, _is_share) for title, rows in groups]
    )


def _means(figure: "Figure", tables: Tables, details: Details) -> None:
    means = tables["group_means"]
    # The measures of the strongest claims come first. A measure that has no test still has its means.
    best = pd.concat([_strongest(tables), means])[["by", "measure"]].drop_duplicates()
    best = best.merge(means[["by", "measure"]].drop_duplicates())
    if best.empty:
        return
    columns = list(best.groupby("by", sort=False))[:_MOST_COLUMNS]
    width = min(_MOST_MEASURES, max((len(rows) for _, rows in columns), default=0))
    for line, (by, rows) in enumerate(columns):
        for place, measure in enumerate(rows["measure"].head(width), 1):
            groups = means[(means["by"] == by) & (means["measure"] == measure)]
            places = np.arange(len(groups))
            axes = figure.add_subplot(len(columns), width, line * width + place)
            axes.vlines(places, groups["low"], groups["high"], color=GREY)
            if groups["low"].notna().any():
                explain(axes, "The lines are 95% intervals.")
            axes.plot(places, groups["mean"], "D", color=GREY, markersize=4)
            axes.set_xticks(places, groups["level"].str[:20], rotation=90 if len(groups) > 3 else 0)
            label = measure_and_role(next(groups.itertuples()))
            axes.set(xlim=(-0.5, len(groups) - 0.5), xlabel=by[:30], ylabel=fill(label[:90], 30))
    figure.set_figheight(0.4 + 2.4 * len(columns))


def _variance(figure: "Figure", tables: Tables, details: Details) -> None:
    claims = tested(tables, VARIANCE.name)
    panels = [
        Panel(rows, measure_and_role, "Share of the variance", f"The part that goes with {part}", Scale.POINTS)
        for part, rows in claims.groupby(claims["label"].map(_PARTS), sort=False)
    ]
    draw_claims(figure, panels)


PLOTS = (
    Plot(
        "comparisons",
        "The figure shows how far the groups differ, beyond each measure's control.",
        needs=("comparisons", "claims"),
        draw=_contrasts,
    ),
    Plot(
        "group_means",
        "These are the groups' plain means, for the measures that differ most surely. The tests allow for the "
        "amount of talk, so their differences can be smaller, larger or reversed.",
        needs=("group_means",),
        draw=_means,
        is_uncontrolled=True,
    ),
    Plot(
        "variance",
        "The figure shows how much of each measure's variance goes with the people who talk.",
        needs=("variance", "claims"),
        draw=_variance,
    ),
)
