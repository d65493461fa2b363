"""The figures on robustness."""

import textwrap
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.report.claim_figures import add_verdict_legend, draw_estimate
from infotalk.report.plots import Plot, explain
from infotalk.report.wording import capitalised
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_DRAWN = 8
_LABEL_WIDTH = 36  # characters


def _tested_by_several(table: pd.DataFrame) -> list[pd.DataFrame]:
    tested = table[(table["n_tested"] > 1) & (table["verdict"] != "untested")]
    return [rows for _, rows in tested.groupby("number")]


def _is_untouched(rows: pd.DataFrame) -> bool:
    """Whether the results only repeat one test, as two models do for a claim that uses no model."""
    return bool(np.allclose(rows[["estimate", "p"]], rows[["estimate", "p"]].iloc[0], rtol=1e-9, atol=0))


def _compared(table: pd.DataFrame) -> list[pd.DataFrame]:
    """The tested rows of each claim that the results test in different ways. Claims whose verdict flips come first."""
    claims = [rows for rows in _tested_by_several(table) if not _is_untouched(rows)]
    return sorted(claims, key=lambda rows: (not _is_found(rows).any(), _is_found(rows).all()))


def _is_found(rows: pd.DataFrame) -> pd.Series:
    return rows["verdict"] == "found"


def _draw_intervals(axes: "Axes", rows: pd.DataFrame, labels: list[str]) -> None:
    """Estimates in one unit. Zero is in the middle of every such axis, so that signs can be read down the figure."""
    for place, row in enumerate(rows.itertuples()):
        draw_estimate(axes, row, place)
    reach = 1.08 * rows[["estimate", "low", "high"]].abs().max(axis=None) or 1
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set(xlim=(-reach, reach), ylim=(len(rows) - 0.4, -0.6))
    axes.set_yticks(range(len(rows)), labels)
    axes.tick_params(labelsize=7.5)


def _names(results: pd.DataFrame, *, is_hidden: bool) -> dict[str, str]:
    """The results' labels: their settings if those are short and tell them apart, and otherwise their folders."""
    if is_hidden:
        labels = [f"result {number + 1}" for number in range(len(results))]
    elif results["differs"].is_unique and results["differs"].str.len().max() <= _LABEL_WIDTH:
        labels = results["differs"].tolist()
    else:
        labels = results["result"].str[-_LABEL_WIDTH:].tolist()
    return dict(zip(results["result"], labels, strict=True))


def _draw(figure: "Figure", tables: Tables, details: Details) -> None:
    table, is_hidden = tables["robustness"], details["robustness"]["hides_names"]
    results = table.drop_duplicates("result")
    names = _names(results, is_hidden=is_hidden)
    claims = _compared(table) or _tested_by_several(table)
    panels = [part for rows in claims[:_MOST_DRAWN] for _, part in rows.groupby("scale")]
    if not panels:
        return
    heights = [0.17 * len(rows) + 0.06 for rows in panels]
    figure.set_size_inches(7, 0.3 + sum(heights) + 0.55 * len(panels))
    titled = None
    for axes, rows in zip(figure.subplots(len(panels), squeeze=False, height_ratios=heights).flat, panels, strict=True):
        _draw_intervals(axes, rows, [names[result] for result in rows["result"]])
        first = rows.iloc[0]
        if first["number"] != titled:
            titled, words = first["number"], first["claim"] if is_hidden else capitalised(first["question"])
            axes.set_title(textwrap.fill(f"{titled}. {words}", 72), loc="left", fontsize=8.5)
    add_verdict_legend(figure)
    if any(rows["low"].notna().any() for rows in panels):
        explain(figure, "The lines are 95% intervals.")


PLOTS = (
    Plot(
        "robustness",
        "Each mark is one result's estimate of a claim. Estimates in different units have axes of their own.",
        ("robustness",),
        _draw,
    ),
)
