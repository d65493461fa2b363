"""Draw and save the figures of a result."""

from pathlib import Path
from typing import TYPE_CHECKING

from infotalk.catalogue.measures import knowing_labels
from infotalk.report.contents import Record, present, section_of
from infotalk.report.faults import left_out_on_a_fault
from infotalk.report.plots import Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plots(step: str, tables: Tables) -> list[Plot]:
    return [plot for plot in section_of(step).plots if all(name in tables for name in plot.needs)]


def draw(plot: Plot, tables: Tables, details: Details) -> "Figure | None":
    from infotalk.report.style import finish_labels, new_figure, styled

    with styled(), knowing_labels(details):
        figure = new_figure()
        plot.draw(figure, tables, details)
        finish_labels(figure)
    return figure if figure.axes else None


def save_figures(tables: Tables, record: Record, folder: Path) -> None:
    """Write every figure as PNG and PDF."""
    for plot in (plot for step in present(record) for plot in plots(step, tables)):
        with left_out_on_a_fault(f"the figure {plot.name}"):
            if figure := draw(plot, tables, record["details"]):
                from infotalk.report.style import save

                folder.mkdir(exist_ok=True)
                save(figure, folder / plot.name)
