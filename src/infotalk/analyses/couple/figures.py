"""The figures on couple."""

from typing import TYPE_CHECKING

from infotalk.analyses.pairs.figures import pair_panel
from infotalk.report.claim_figures import draw_claims
from infotalk.report.plots import Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_claims(figure, [pair_panel(tables, list(details["couple"]["kinds"]))])


PLOTS = (
    Plot(
        "couple_controls",
        "The figure shows how far each of your measures lies from what chance would give.",
        needs=("claims",),
        draw=_controls,
    ),
)
