"""Claims as figures. Every estimate and interval that stands beside a claim's sentence is drawn here."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from textwrap import fill
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.catalogue.declarations import SMALL
from infotalk.report.claims import difference
from infotalk.report.plots import COLOURS, GREY, cut, explain
from infotalk.stats.claims import claims_table
from infotalk.stats.screening import WHOLE_COLUMN
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure

_MOST_PANELS, _MOST_ROWS = 4, 12  # A figure with more would not fit on a page.
# Picked from many for their low p, claims that were not found look like findings, so only a few are drawn.
_MOST_PICKED = 3
_NAME_WIDTH = 42  # letters in a line beside the axis
_ROW_HEIGHT, _AXIS_HEIGHT, _TITLE_HEIGHT, _LEGEND_HEIGHT = 0.28, 0.55, 0.22, 0.3  # inches
# Each verdict has its own mark as well as its own colour, so that print in grey tells them apart.
_LOOKS: dict[str, dict[str, Any]] = {
    "found": {"label": "found", "color": COLOURS[0], "marker": "o"},
    "unclear": {"label": "can't tell", "color": GREY, "marker": "o", "markerfacecolor": "white"},
    "absent": {"label": "too small to matter", "color": "black", "marker": "s"},
}


class Scale(Enum):
    OWN = auto()  # the unit of the claims table
    POINTS = auto()  # percentage points, for a difference of shares
    SDS = auto()  # for measures of different units, whose negligible size is `SMALL` standard deviations


class Panel(NamedTuple):
    """Claims that can share an axis, in the order in which to draw them. `name` labels a row of `claims`."""

    claims: pd.DataFrame
    name: Callable[[Any], str]
    axis: str
    title: str = ""
    scale: Scale = Scale.OWN


def tested(tables: Tables, *kinds: str) -> pd.DataFrame:
    """The claims of these kinds that have a test. One that has none is never drawn."""
    claims = tables["claims"] if "claims" in tables else claims_table([], "")
    return claims[claims["claim"].isin(kinds) & claims["p"].notna()]


def draw_estimate(axes: "Axes", row: Any, place: int, *, per: float = 1, gid: str | None = None) -> None:
    """Draw an estimate and its interval, in the look of its verdict. One unit of the axis is `per` of theirs."""
    marks = np.array([row.low, row.estimate, row.high]) / per
    axes.plot(marks, [place] * 3, markevery=[1], markersize=5, gid=gid, **_LOOKS[row.verdict])


def add_verdict_legend(figure: "Figure | SubFigure") -> None:
    drawn = {line.get_label(): line for axes in figure.axes for line in axes.lines}
    handles = [drawn[look["label"]] for look in _LOOKS.values() if look["label"] in drawn]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), fontsize=8)


def _fitting(panels: Sequence[Panel]) -> list[Panel]:
    """The panels and claims that there is room for. Findings are kept first, and then those of lowest p."""
    kept = []
    for panel in panels:
        claims = panel.claims[panel.claims["negligible"] > 0] if panel.scale is Scale.SDS else panel.claims
        if len(claims) > _MOST_ROWS:
            is_found = claims["verdict"] == "found"
            surest = claims["p"].mask(is_found, -1).nsmallest(min(is_found.sum() + _MOST_PICKED, _MOST_ROWS))
            claims = claims[claims.index.isin(surest.index)]
        if len(claims):
            kept.append(panel._replace(claims=claims))
    if len(kept) > _MOST_PANELS:
        kept.sort(key=lambda panel: not (panel.claims["verdict"] == "found").any())
    return kept[:_MOST_PANELS]


def _height(panels: Sequence[Panel]) -> float:
    heights = (_AXIS_HEIGHT + _TITLE_HEIGHT * bool(panel.title) + _ROW_HEIGHT * len(panel.claims) for panel in panels)
    return _LEGEND_HEIGHT + sum(heights)


def _draw_panel(axes: "Axes", panel: Panel) -> None:
    claims = panel.claims.assign(expected=np.nan)  # The numbers beside a line are those of the effect alone.
    if panel.scale is Scale.POINTS:
        claims[["estimate", "low", "high"]] *= 100
    axes.axvline(0, color=GREY, linewidth=0.8)
    rows: list[Any] = list(claims.itertuples())
    for place, row in enumerate(rows):
        per = row.negligible / SMALL if panel.scale is Scale.SDS else 1
        draw_estimate(axes, row, place, per=per, gid=f"claim {row.Index}")
        numbers = difference(row, "").strip()
        axes.annotate(numbers, (1, place), (8, 0), axes.get_yaxis_transform(), "offset points", va="center", size=7.5)
    names = [fill(cut(panel.name(row), 2 * _NAME_WIDTH - 6), _NAME_WIDTH) for row in rows]
    axes.set_yticks(range(len(rows)), names, size=8, linespacing=1)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_xlabel(panel.axis + ", in percentage points" * (panel.scale is Scale.POINTS), size=8)
    axes.set_title(cut(panel.title, 70), size="medium")
    axes.locator_params("x", nbins=4)
    axes.tick_params(labelsize=8)


def _draw_panels(figure: "Figure | SubFigure", panels: Sequence[Panel], *, n_tested: int) -> None:
    heights = [len(panel.claims) for panel in panels]
    for axes, panel in zip(
        figure.subplots(len(panels), squeeze=False, height_ratios=heights).flat, panels, strict=True
    ):
        _draw_panel(axes, panel)
    add_verdict_legend(figure)
    drawn = pd.concat([panel.claims for panel in panels])
    if drawn["low"].notna().any():
        explain(figure, "Each test's estimate is marked on a line, which is its 95% interval.")
    else:
        explain(figure, "Each mark is a test's estimate.")
    if ((drawn["verdict"] == "unclear") & (drawn["low"] * drawn["high"] > 0)).any():
        explain(figure, "A line that misses 0 is not always a finding, because the verdicts allow for the many tests.")
    if any(panel.scale is Scale.SDS for panel in panels):
        explain(figure, "The numbers on the right are in each measure's own unit.")
    if (drawn["label"] == WHOLE_COLUMN).any():
        explain(figure, "Where none of a column's labels stands out, the one that comes nearest is drawn.")
    if len(drawn) < n_tested:
        explain(figure, f"These are {len(drawn)} of the {n_tested:,} tests, with findings chosen first.")


def draw_claims(figure: "Figure", panels: Sequence[Panel]) -> None:
    """Fill a figure with claims. It stays empty if the panels have none."""
    if shown := _fitting(panels):
        figure.set_figheight(_height(shown))
        _draw_panels(figure, shown, n_tested=sum(len(panel.claims) for panel in panels))


def above_claims(figure: "Figure", panels: Sequence[Panel], *, height: float) -> "Figure | SubFigure":
    """Room of some `height` for plain values, with the tests that bear on them drawn beneath."""
    if not (shown := _fitting(panels)):
        figure.set_figheight(height + _TITLE_HEIGHT)
        figure.suptitle("Plain values, with no test", x=0.01, ha="left", size="medium")
        return figure
    heights = [height + _TITLE_HEIGHT, _height(shown) + _TITLE_HEIGHT]
    figure.set_figheight(sum(heights))
    above, below = figure.subfigures(2, height_ratios=heights, squeeze=False).flat
    above.suptitle("Plain values, before any control", x=0.01, ha="left", size="medium")
    below.suptitle("The tests, with their controls", x=0.01, ha="left", size="medium")
    explain(figure, "The tests beneath have controls that the plain values lack, so the two can differ.")
    _draw_panels(below, shown, n_tested=sum(len(panel.claims) for panel in panels))
    room: SubFigure = above
    return room
