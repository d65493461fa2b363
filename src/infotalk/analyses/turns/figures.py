"""The figures on turns."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.formulas import FEWEST_REPLIES
from infotalk.report.plots import GREY, Plot, speaker_colours
from infotalk.store.records import Details
from infotalk.store.tables import SPEAKER, Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SIDES = ["speaker", "source"]
_MOST_NAMED = 6  # More roles or speakers than this would bury the findings under their rates.
_MOST_DRAWN = 10  # The cells of a larger matrix have no room for their numbers.
_LONGEST_NAME = 22  # letters that fit beside an axis


def _parties(tables: Tables) -> tuple[str, pd.DataFrame] | None:
    """The column by which sentences name people (`role`, or `speaker` in a lone dialogue), and the busiest's rows."""
    if "turn_taking" in tables and len(tables["turn_taking"]) > 1:
        by, table = "role", tables["turn_taking"]
    elif len(tables["dialogues"]) == 1:
        by, table = "speaker", tables["speakers"]
    else:
        return None
    return by, table.nlargest(_MOST_NAMED, "n_utterances").set_index(by)


def _matrix(tables: Tables) -> tuple[str | None, pd.DataFrame]:
    """The dialogue that is shown, or None for roles over all of them; and each `speaker`'s mean for each `source`."""
    uptake = tables["uptake"].dropna(subset="beyond_chance")
    name = None
    if (parties := _parties(tables)) and parties[0] == "role":
        role_of = tables["speakers"].set_index(SPEAKER)["role"]
        uptake = uptake.assign(**{side: uptake.join(role_of, on=["dialogue", side])["role"] for side in _SIDES})
    elif len(uptake):
        name = uptake.groupby("dialogue", sort=False)["n_replies"].sum().idxmax()
        uptake = uptake[uptake["dialogue"] == name]
    totals = uptake.assign(total=uptake["beyond_chance"] * uptake["n_replies"]).groupby(_SIDES)
    sums = totals[["n_replies", "total"]].sum()
    sums = sums[sums["n_replies"] >= FEWEST_REPLIES]
    return name, sums.assign(beyond_chance=sums["total"] / sums["n_replies"]).reset_index()


def _names(labels: pd.Index) -> list[str]:
    return [name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…" for name in map(str, labels)]


def _uptake_matrix(figure: "Figure", tables: Tables, details: Details) -> None:
    name, cells = _matrix(tables)
    if not len(cells):
        return
    talk = cells.melt("n_replies", _SIDES).groupby("value")["n_replies"].sum()
    names = talk.nlargest(_MOST_DRAWN).index.sort_values()
    matrix = cells.pivot(index="speaker", columns="source", values="beyond_chance").reindex(names, columns=names)
    axes = figure.add_subplot()
    limit = max(0.01, cells["beyond_chance"].abs().max())
    image = axes.imshow(matrix, cmap="RdBu", vmin=-limit, vmax=limit, aspect="auto")
    for (row, column), value in np.ndenumerate(matrix.to_numpy()):
        if not np.isnan(value):
            colour = "white" if abs(value) > 0.6 * limit else "black"
            axes.text(column, row, f"{value:z.3f}", ha="center", va="center", color=colour, size=8)
    axes.set_xticks(range(len(names)), _names(names), rotation=20, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), _names(names))
    axes.set(xlabel="Whose turn is answered", ylabel="Who replies", title=(name or "")[:60])
    figure.colorbar(image, label="Uptake beyond chance")


def _offsets(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["utterances"]
    offsets = table["gap_seconds"].fillna(-table["overlap_seconds"]).dropna()
    if len(offsets) < FEWEST_REPLIES:
        return
    by_party = {"all": offsets}
    if parties := _parties(tables):
        by, rows = parties
        by_party = {name: offsets[table[by] == name] for name in rows.index}
    colours = speaker_colours(by_party)
    axes = figure.add_subplot()
    curves = {name: axes.ecdf(own, color=colours[name]) for name, own in by_party.items() if len(own)}
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set(
        xlim=(min(offsets.quantile(0.01), 0) - 0.1, max(offsets.quantile(0.97), 0) + 0.1),
        xlabel="Seconds since the partner stopped: overlap to the left of 0, gap to the right",
        ylabel="Share of turns that have started",
    )
    if parties:
        axes.legend(curves.values(), _names(pd.Index(curves)), loc="lower right")


PLOTS = (
    Plot(
        "uptake_matrix",
        "Who takes up whom, beyond their other turns of like length: by role, or in the dialogue with the most "
        f"replies. A cell of under {FEWEST_REPLIES} replies is blank.",
        ("uptake",),
        _uptake_matrix,
    ),
    Plot(
        "gaps_and_overlaps",
        "How many turns have started by each moment after the partner stops. A curve further left is quicker.",
        ("utterances",),
        _offsets,
    ),
)
