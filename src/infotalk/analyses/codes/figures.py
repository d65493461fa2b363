"""The figures on codes."""

from textwrap import shorten
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.codes.exchanges import STRETCH
from infotalk.analyses.codes.rates import N_PARTS
from infotalk.analyses.codes.spec import DELAY, INFORMATION, LENGTH, NEXT_CODE, NEXT_VALUE, THEN
from infotalk.report.claims import claims_of
from infotalk.report.plots import COLOURS, GREY, Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_PANELS, _MOST_IN_GRID, _MOST_LINES = 4, 13, 6  # More would not be legible.
_MARKERS = "os^Dv*"
# For each value of a reply: its name, its words for higher and for lower, and its unit.
_VALUES = {
    LENGTH: ("length", "longer", "shorter", "words"),
    INFORMATION: ("information", "more surprising", "less surprising", "bits a word"),
    DELAY: ("delay", "later", "sooner", "seconds"),
}


def _claims(tables: Tables, kind: str) -> pd.DataFrame:
    """A kind's claims in the order in which they were made, which has the strongest of each column first."""
    return claims_of(tables, "sequences").loc[lambda rows: rows["claim"] == kind].sort_index()


def _short(label: str, width: int = 22) -> str:
    return label if len(label) <= width else label[: width - 1] + "…"


def _against_expected(axes: "Axes", rows: pd.DataFrame, names: list[str]) -> None:
    """Each claim's observed and expected value. The interval is the difference's, drawn about the observed value."""
    places = np.arange(len(rows))
    colours = [COLOURS[0] if verdict == "found" else GREY for verdict in rows["verdict"]]
    base = rows["observed"] - rows["estimate"]
    axes.hlines(places, rows["expected"], rows["observed"], colors="#cccccc", linestyles="dotted")
    axes.hlines(places, base + rows["low"], base + rows["high"], colors=colours)
    axes.scatter(rows["observed"], places, c=colours, s=22, zorder=3, label="observed, with the difference's 95% CI")
    axes.scatter(rows["expected"], places, c="white", edgecolors="black", s=22, zorder=3, label="expected")
    axes.set_yticks(places, names)
    axes.set_ylim(len(rows) - 0.5, -0.5)


def _claim_panels(figure: "Figure", claims: pd.DataFrame, keys: list[str]) -> list[tuple["Axes", pd.DataFrame]]:
    """A panel for each set of tested claims, those with a finding first."""
    groups = [rows for _, rows in claims.dropna(subset="p").groupby(keys, sort=False)]
    groups = sorted(groups, key=lambda rows: not (rows["verdict"] == "found").any())[:_MOST_PANELS]
    if not groups:
        return []
    heights = [len(rows) + 1 for rows in groups]
    figure.set_figheight(0.5 + 0.75 * len(groups) + 0.2 * sum(heights))
    return list(zip(figure.subplots(len(groups), squeeze=False, height_ratios=heights)[:, 0], groups, strict=True))


def _add_legend(figure: "Figure") -> None:
    if figure.axes:
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)


def _transitions(figure: "Figure", tables: Tables, details: Details) -> None:
    for axes, rows in _claim_panels(figure, _claims(tables, NEXT_CODE.name), ["by"]):
        _against_expected(axes, rows, [f"{_short(row.level_a)} → {_short(row.level_b)}" for row in rows.itertuples()])
        axes.xaxis.set_major_formatter("{x:.0%}")
        axes.set_xlim(*np.clip(axes.get_xlim(), -0.02, 1.02))  # A linear fit's interval can run past any share.
        axes.set(title=shorten(rows["by"].iloc[0], 60), xlabel="Share of the replies to the first code")
    _add_legend(figure)


def _values(figure: "Figure", tables: Tables, details: Details) -> None:
    for axes, rows in _claim_panels(figure, _claims(tables, NEXT_VALUE.name), ["by", "measure"]):
        _against_expected(axes, rows, [f"after {_short(label)}" for label in rows["level_a"]])
        name, _, _, unit = _VALUES[rows["measure"].iloc[0]]
        axes.set(title=shorten(rows["by"].iloc[0], 60), xlabel=f"The reply's {name} ({unit})")
    _add_legend(figure)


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
    looks: dict[str, int] = {}  # A label looks the same in every panel.
    for number, ((by, role), rows) in enumerate(groups, 1):
        axes = figure.add_subplot(len(groups), 1, number)
        uses = rows.groupby("level")["n"].sum()
        commonest = uses[uses > 0].nlargest(_MOST_LINES).index
        for label in commonest:
            line, look = rows[rows["level"] == label], looks.setdefault(label, len(looks))
            colour, marker = COLOURS[look % len(COLOURS)], _MARKERS[look % len(_MARKERS)]
            axes.plot(line["part"].astype(int).to_numpy(), line["share"], color=colour, marker=marker, markersize=4)
        # Handles are given, since a legend leaves out a label that begins with an underscore.
        axes.legend(list(axes.lines), list(map(_short, commonest)), loc="center left", bbox_to_anchor=(1, 0.5))
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.set(
            title=shorten(by if pd.isna(role) else f"{by}, for the role {role}".replace("role role", "role"), 60),
            ylabel="Share of coded utterances",
        )
        axes.set(xticks=range(1, N_PARTS + 1), ylim=(0, None), xlabel="Fifth of the dialogue")
    figure.set_figheight(0.3 + 2.3 * len(groups))


PLOTS = (
    Plot(
        "transitions",
        "How often one code follows another, against how often it follows other codes in like circumstances. "
        "Blue marks what was found.",
        needs=("transitions", "claims"),
        draw=_transitions,
    ),
    Plot(
        "transition_grid",
        "The percentage of the replies to each code that have each code, for the commonest codes. "
        "The number of replies is in brackets.",
        needs=("transitions",),
        draw=_grids,
    ),
    Plot(
        "next_values",
        "The mean reply after a code, against that after other codes in like circumstances. Blue marks what was found.",
        needs=("transitions", "claims"),
        draw=_values,
    ),
    Plot(
        "code_course",
        "The commonest codes over the course of the dialogues. These shares are counts, and no claim is made.",
        needs=("code_rates",),
        draw=_course,
    ),
)
