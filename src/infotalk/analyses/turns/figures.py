"""The figures on turns."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from infotalk.analyses.pairs.formulas import FEWEST_REPLIES
from infotalk.analyses.turns.spec import ROLE_TURNS, UPTAKE
from infotalk.catalogue.measures import measure_label
from infotalk.report.claim_figures import Panel, Scale, draw_claims, tested
from infotalk.report.plots import GREY, Plot, cut, speaker_colours
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMED = 6  # More roles or speakers than this could not be told apart.


def _parties(tables: Tables) -> tuple[str, pd.DataFrame] | None:
    """The column by which sentences name people (`role`, or `speaker` in a lone dialogue), and the busiest's rows."""
    if "turn_taking" in tables and len(tables["turn_taking"]) > 1:
        by, table = "role", tables["turn_taking"]
    elif len(tables["dialogues"]) == 1:
        by, table = "speaker", tables["speakers"]
    else:
        return None
    return by, table.nlargest(_MOST_NAMED, "n_utterances").set_index(by)


def _replies(row: Any) -> str:
    return "All replies" if pd.isna(row.level_a) else f"Replies by {row.level_a} to {row.level_b}"


def _rate(row: Any) -> str:
    return f"{measure_label(row.measure)}: {row.level_a} less {'the others' if pd.isna(row.level_b) else row.level_b}"


def _claims(figure: "Figure", tables: Tables, details: Details) -> None:
    uptake = Panel(tested(tables, UPTAKE.name), _replies, "Uptake beyond chance")
    rates = Panel(tested(tables, ROLE_TURNS.name), _rate, "Difference between roles", scale=Scale.POINTS)
    draw_claims(figure, [uptake, rates])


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
        axes.legend(curves.values(), [cut(name, 22) for name in curves], loc="lower right")


PLOTS = (
    Plot(
        "turn_taking",
        "The figure shows how much more replies take up the turn before them than chance would give, and any "
        "differences between roles that were tested.",
        ("claims",),
        _claims,
    ),
    Plot(
        "gaps_and_overlaps",
        "A curve shows how many turns have started by each moment after the partner stops. The further left it "
        "lies, the quicker the replies are.",
        ("utterances",),
        _offsets,
    ),
)
