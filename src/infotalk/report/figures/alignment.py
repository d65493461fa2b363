"""Figures of alignment."""

from typing import TYPE_CHECKING

from infotalk.report.figures.controls import draw_differences
from infotalk.report.findings.alignment import LABELS
from infotalk.report.sections import Details, Plot
from infotalk.report.style import GREY
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STEPS = 20


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_differences(figure, tables, {name: label for name, label in LABELS.items() if name[-3:] not in ("_ab", "_ba")})


def _repetition(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["utterances"].filter(regex="^(dialogue|length_cumulative|lexrep_.*count)$").dropna()
    lengths = table.groupby("dialogue")["length_cumulative"]
    words = lengths.diff().fillna(table["length_cumulative"])
    step = ((table["length_cumulative"] - words / 2) / lengths.transform("max") * _STEPS).astype(int)
    axes = figure.add_subplot()
    for source, label in (("", "by anyone"), ("_self", "by the same speaker"), ("_partner", "by a partner")):
        rates = table[f"lexrep{source}_count"].groupby(step).sum() / words.groupby(step).sum()
        axes.plot((rates.index + 0.5) / _STEPS, rates.astype(float), label=label)
    axes.set(xlabel="Share of the dialogue's words gone by", ylabel="Share of words used before", ylim=(0, 1))
    axes.legend(loc="lower right")


def _offsets(figure: "Figure", tables: Tables, details: Details) -> None:
    if "floor_transfer_offset" not in tables["utterances"]:
        return
    offsets = tables["utterances"]["floor_transfer_offset"].dropna()
    if len(offsets):
        axes = figure.add_subplot()
        axes.hist(offsets, bins=50, range=(offsets.quantile(0.005) - 0.05, offsets.quantile(0.995) + 0.05))
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set(xlabel="Floor-transfer offset (s): overlap to the left of 0, gap to the right", ylabel="Transfers")


PLOTS = (
    Plot("alignment_controls", "How far each alignment measure is from its chance controls.", ("controls",), _controls),
    Plot("repetition", "Repetition of words over the course of the dialogues.", ("utterances",), _repetition),
    Plot("floor_transfers", "The timing of changes of speaker (the middle 99%).", ("utterances",), _offsets),
)
