"""The figures on couple."""

from typing import TYPE_CHECKING

from infotalk.analyses.pairs.figures import draw_differences
from infotalk.report.plots import Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_differences(figure, tables, list(details["couple"]["kinds"]))


PLOTS = (Plot("couple_controls", "Each of your measures beside its controls.", needs=("controls",), draw=_controls),)
