"""The figures on codes."""

from itertools import cycle
from textwrap import shorten
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.codes.exchanges import STRETCH
from infotalk.analyses.codes.rates import N_PARTS
from infotalk.analyses.codes.spec import DELAY, INFORMATION, LENGTH, NEXT_CODE, NEXT_VALUE, THEN
from infotalk.catalogue.measures import in_result_noun
from infotalk.report.claim_figures import Panel, Scale, draw_claims, tested
from infotalk.report.plots import COLOURS, GREY, Plot, cut
from infotalk.report.wording import titled
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_PANELS, _MOST_IN_GRID, _MOST_LINES = 4, 13, 6  # More would not be legible.
_MARKERS = "os^Dv*"
# The usual colours and some of Paul Tol's, since a column can have more codes than a corpus has roles.
_CODE_COLOURS = (*COLOURS, "#882255", "#999933", "#332288", "#44AA99", "#8C510A", "#AA4499", GREY)
_NAME_WIDTH = 22  # letters
_REPLY_AXES = {
    LENGTH: "Difference in the reply's length, in words",
    INFORMATION: "Difference in the reply's information, in bits a word",
    DELAY: "Difference in the reply's delay, in seconds",
}


def _short(label: str) -> str:
    return cut(label, _NAME_WIDTH)


def _transitions(figure: "Figure", tables: Tables, details: Details) -> None:
    def name(row: Any) -> str:
        return f"{_short(row.level_a)} → {_short(row.level_b)}"

    axis = "Share of the replies beyond chance"
    groups = tested(tables, NEXT_CODE.name).groupby("by", sort=False)
    draw_claims(figure, [Panel(rows, name, axis, str(by).replace(THEN, " → "), Scale.POINTS) for by, rows in groups])


def _values(figure: "Figure", tables: Tables, details: Details) -> None:
    panels = [
        Panel(rows, lambda row: f"After {row.level_a}", in_result_noun(_REPLY_AXES[str(measure)]), str(by))
        for (by, measure), rows in tested(tables, NEXT_VALUE.name).groupby(["by", "measure"], sort=False)
    ]
    draw_claims(figure, panels)


def _grid(axes: "Axes", rows: pd.DataFrame, limit: float) -> Any:
    firsts, thens = (rows.groupby(side)["n"].sum().nlargest(_MOST_IN_GRID).index for side in ("first", "then"))
    cells = rows.set_index(["first", "then"])
    share, expected = (cells[name].unstack().loc[firsts, thens].to_numpy() for name in ("share", "expected"))
    excess = 100 * (share - expected)
    image = axes.imshow(excess, cmap="RdBu", vmin=-limit, vmax=limit, aspect="auto")
    for (row, column), observed in np.ndenumerate(share):
        colour = "white" if abs(excess[row, column]) > 0.6 * limit else "black"
        axes.text(column, row, f"{100 * observed:.0f}", ha="center", va="center", size="small", color=colour)
    n_replies = rows.groupby("first")["n"].sum()
    axes.set_yticks(range(len(firsts)), [f"{_short(label)} ({n_replies[label]:,})" for label in firsts])
    axes.set_xticks(range(len(thens)), list(map(_short, thens)), rotation=40, ha="right")
    columns = rows["by"].iloc[0].split(THEN)
    axes.set(ylabel=f"First: {_short(columns[0])}", xlabel=f"The partner's reply: {_short(columns[-1])}")
    return image


def _grids(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["transitions"]
    groups = sorted((rows for _, rows in table.groupby("by")), key=lambda rows: -rows["n"].sum())[:_MOST_PANELS]
    if not groups:
        return
    heights = [1.1 + 0.27 * min(rows["first"].nunique(), _MOST_IN_GRID) for rows in groups]
    panels = figure.subplots(len(groups), squeeze=False, height_ratios=heights)[:, 0]
    # The colours end at 20 points or more, so that noise stays pale.
    limit = 100 * np.fmax((table["share"] - table["expected"])[table["n"] >= STRETCH].abs().max(), 0.2)
    images = [_grid(axes, rows, limit) for axes, rows in zip(panels, groups, strict=True)]
    figure.colorbar(images[0], ax=panels, label="Observed less expected (points)")
    figure.set_figheight(0.5 + sum(heights))


def _course(figure: "Figure", tables: Tables, details: Details) -> None:
    rates = tables["code_rates"].dropna(subset="part")
    rates = rates[rates["role"].notna() | ~rates["role"].notna().groupby(rates["by"]).transform("any")]
    groups = list(rates.groupby(["by", "role"], sort=False, dropna=False))[:_MOST_PANELS]
    uses = [rows.groupby(["by", "level"])["n"].sum().loc[lambda n: n > 0].nlargest(_MOST_LINES) for _, rows in groups]
    # A code has one colour in every panel, and no other code has it. Each panel's commonest codes are served first.
    by_rank = [counts.index[rank] for rank in range(_MOST_LINES) for counts in uses if rank < len(counts)]
    colours = dict(zip(dict.fromkeys(by_rank), _CODE_COLOURS, strict=False))
    markers = dict(zip(colours, cycle(_MARKERS), strict=False))
    for number, (((by, role), rows), counts) in enumerate(zip(groups, uses, strict=True), 1):
        axes = figure.add_subplot(len(groups), 1, number)
        commonest = [label for _, label in counts.index if (by, label) in colours]
        for label in commonest:
            line = rows[rows["level"] == label]
            parts = line["part"].astype(int).to_numpy()
            axes.plot(parts, line["share"], color=colours[by, label], marker=markers[by, label], markersize=4)
        # Handles are given, since a legend leaves out a label that begins with an underscore.
        axes.legend(list(axes.lines), list(map(_short, commonest)), loc="center left", bbox_to_anchor=(1, 0.5))
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.set(
            title=shorten(by if pd.isna(role) else f"{by}, for {titled('role', role)}", 60),
            ylabel="Share of coded utterances",
        )
        axes.set(xticks=range(1, N_PARTS + 1), ylim=(0, None), xlabel="Fifth of the dialogue")
    figure.set_figheight(0.3 + 2.3 * len(groups))


PLOTS = (
    Plot(
        "transitions",
        "The figure shows how much more often a reply has the second code after the first than after other codes in "
        "like circumstances.",
        needs=("transitions", "claims"),
        draw=_transitions,
    ),
    Plot(
        "next_values",
        "The figure sets the replies to a code against the replies to other codes in like circumstances.",
        needs=("transitions", "claims"),
        draw=_values,
    ),
    Plot(
        "code_course",
        "The curves follow the commonest codes through the dialogues. They are plain counts, and were not tested.",
        needs=("code_rates",),
        draw=_course,
    ),
    Plot(
        "transition_grid",
        "Each row shows how the replies to one code divide among the commonest codes, in percent. The number of "
        "replies is in brackets. The colours have not been tested, and some of them will be chance.",
        needs=("transitions",),
        draw=_grids,
        is_folded=True,
    ),
)
