"""The figures on topics."""

from typing import TYPE_CHECKING

from infotalk.analyses.topics.spec import BOUNDARIES
from infotalk.report.claim_figures import Panel, draw_claims, tested
from infotalk.report.plots import Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _agreement(figure: "Figure", tables: Tables, details: Details) -> None:
    claims = tested(tables, BOUNDARIES.name)
    draw_claims(figure, [Panel(claims, lambda row: "Agreement with the labels", "Agreement (F1) less chance")])


PLOTS = (
    Plot(
        "boundaries",
        "The figure shows how much better than chance the automatic changes of topic match the labelled ones.",
        ("claims",),
        _agreement,
    ),
)
