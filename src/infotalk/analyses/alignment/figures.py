"""The figures on alignment."""

from typing import TYPE_CHECKING

import pandas as pd

from infotalk.analyses.alignment.table import MEASURES
from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.pairs.figures import draw_differences
from infotalk.analyses.pairs.formulas import WAYS
from infotalk.report.plots import GREY, Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STEPS = 20  # the figure of repetition cuts each dialogue into so many parts


def _transfer_offsets(tables: Tables) -> pd.Series:
    return tables["utterances"].get("floor_transfer_offset", pd.Series(dtype=float)).dropna()


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    columns = [name for measure in MEASURES for name in measure.columns if not name.endswith(WAYS)]
    draw_differences(figure, tables, columns)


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
    offsets = _transfer_offsets(tables)
    if len(offsets):
        axes = figure.add_subplot()
        axes.hist(offsets, bins=50, range=(offsets.quantile(0.005) - 0.05, offsets.quantile(0.995) + 0.05))
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set(xlabel="Floor-transfer offset (s): overlap to the left of 0, gap to the right", ylabel="Transfers")


PLOTS = (
    Plot(
        "alignment_controls",
        "How far each measure lies above its value after shuffling and with strangers. 0 is no difference. "
        "The intervals are not corrected for many tests, so one that leaves out 0 need not be a finding.",
        needs=("controls",),
        draw=_controls,
    ),
    Plot(
        "repetition",
        "The share of words already used in the dialogue. It rises in any talk, as more has been said.",
        needs=("utterances",),
        draw=_repetition,
    ),
    Plot(
        "floor_transfers",
        "The timing of changes of speaker (the middle 99%).",
        needs=("utterances",),
        draw=_offsets,
    ),
)
