"""Draw and save the figures of a result."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from infotalk.catalogue.measures import knowing_labels
from infotalk.report.contents import Record, present, section_of
from infotalk.report.faults import left_out_on_a_fault
from infotalk.report.plots import COLOURS, Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CAPTIONS = "captions.txt"
UNCONTROLLED = "Uncontrolled: this is not a test, and the findings do not rest on it"
UNTESTED = "This figure draws tests, and this result has none of them."


class SavedFigure(NamedTuple):
    """A figure as the page needs it. The caption tells what was drawn for this result."""

    name: str
    caption: str
    is_folded: bool
    png: Path


def plots(step: str, tables: Tables) -> list[Plot]:
    known = {*tables, "claims"}  # A result without that table is one in which nothing was tested.
    return [plot for plot in section_of(step).plots if known.issuperset(plot.needs) and plot.applies(tables)]


def draw(plot: Plot, tables: Tables, details: Details) -> "Figure | None":
    """The figure, whose label is its whole caption, or None if there is nothing to show."""
    from infotalk.report.style import finish_labels, new_figure, styled

    with styled(), knowing_labels(details):
        figure = new_figure()
        figure.set_label(plot.caption)
        plot.draw(figure, tables, details)
        if plot.is_uncontrolled:
            figure.suptitle(UNCONTROLLED, x=0.01, ha="left", size="medium", color=COLOURS[1])
            figure.set_figheight(figure.get_figheight() + 0.25)
        finish_labels(figure)
    return figure if figure.axes else None


def untested_notice() -> "Figure":
    """What a program gets that asks by name for a figure of claims, if none of them was tested."""
    from infotalk.report.style import new_figure

    figure = new_figure()
    figure.set(figheight=0.6, label=UNTESTED)
    figure.text(0.5, 0.5, UNTESTED, ha="center", va="center", size=9)
    return figure


def save_figures(tables: Tables, record: Record, folder: Path) -> dict[str, list[SavedFigure]]:
    """Write every figure as PNG and PDF, and one file of their captions.

    Returns the figures of each section, in the order in which to show them.
    """
    saved: dict[str, list[SavedFigure]] = {step: [] for step in present(record)}
    for step, figures in saved.items():
        for plot in plots(step, tables):
            with left_out_on_a_fault(f"the figure {plot.name}"):
                if figure := draw(plot, tables, record["details"]):
                    from infotalk.report.style import save

                    folder.mkdir(exist_ok=True)
                    save(figure, folder / plot.name)
                    is_folded = plot.is_folded or plot.is_uncontrolled
                    png = folder / f"{plot.name}.png"
                    figures.append(SavedFigure(plot.name, str(figure.get_label()), is_folded, png))
    if captions := [f"{figure.name}: {figure.caption}\n" for figures in saved.values() for figure in figures]:
        (folder / CAPTIONS).write_text("\n".join(captions), encoding="utf-8", errors="replace", newline="\n")
    return saved
