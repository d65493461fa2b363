"""The figures on alignment."""

from typing import TYPE_CHECKING

import pandas as pd

from infotalk.analyses.alignment.table import MEASURES
from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.pairs.figures import pair_panel
from infotalk.report.claim_figures import draw_claims
from infotalk.report.plots import GREY, Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STEPS = 20  # the figure of repetition cuts each dialogue into so many parts


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_claims(figure, [pair_panel(tables, [name for measure in MEASURES for name in measure.columns])])


def _repetition(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["utterances"].filter(regex="^(dialogue|length_cumulative|lexrep_.*count)$").dropna()
    lengths = table.groupby("dialogue")["length_cumulative"]
    words = lengths.diff().fillna(table["length_cumulative"])
    step = ((table["length_cumulative"] - words / 2) / lengths.transform("max") * _STEPS).astype(int)
    axes = figure.add_subplot()
    for source, label in (("", "by anyone"), ("_self", "by the same speaker"), ("_partner", "by a partner")):
        rates = table[f"lexrep{source}_count"].groupby(step).sum() / words.groupby(step).sum()
        axes.plot((rates.index + 0.5) / _STEPS, rates.astype(float), label=label)
    noun = word_noun(tables, details)
    axes.set(xlabel=f"Share of the dialogue's {noun}s gone by", ylabel=f"Share of {noun}s used before", ylim=(0, 1))
    axes.legend(loc="lower right")


def _offsets(figure: "Figure", tables: Tables, details: Details) -> None:
    offsets = tables["utterances"].get("floor_transfer_offset", pd.Series(dtype=float)).dropna()
    if len(offsets):
        axes = figure.add_subplot()
        axes.hist(offsets, bins=50, range=(offsets.quantile(0.005) - 0.05, offsets.quantile(0.995) + 0.05))
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set(xlabel="Floor-transfer offset (s): overlap to the left of 0, gap to the right", ylabel="Transfers")


PLOTS = (
    Plot(
        "alignment_controls",
        "The figure shows how far each measure of alignment lies above what chance would give.",
        needs=("claims",),
        draw=_controls,
    ),
    Plot(
        "repetition",
        "The lines show how much of what is said has been said before in the dialogue. That share rises in any talk.",
        needs=("utterances",),
        draw=_repetition,
        is_uncontrolled=True,
    ),
    Plot(
        "floor_transfers",
        "The bars count changes of speaker by the time between them. The most extreme 1% are left out.",
        needs=("utterances",),
        draw=_offsets,
        is_folded=True,
    ),
)
