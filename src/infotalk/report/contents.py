"""The sections that a result has, and their sentences and figures."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from infotalk.catalogue.registry import CORPUS, STEPS, of_kind
from infotalk.report.section import Facts, Line, Plot, Section
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Record = Mapping[str, Any]


def section_of(step: str) -> Section:
    declared = STEPS[step].section
    if declared is None:
        raise KeyError(f"the step {step} has no section")
    section: Section = declared.load()
    return section


def every_section() -> list[Section]:
    return [section_of(name) for name, step in STEPS.items() if step.section]


def present(record: Record) -> list[str]:
    """The steps that have something to tell. One whose values came with the input, without its record, has not."""
    told = {name for name, done in record["steps"].items() if done["told"] or name == CORPUS}
    return [
        name
        for name in of_kind("support", "measure", "analysis", "conclusion")
        if name in told and STEPS[name].section and name in record["details"]
    ]


def findings(tables: Tables, record: Record) -> dict[str, list[Line]]:
    """The lines of each section that is present."""
    sections = {step: section_of(step).findings(Facts(step, tables, record)) for step in present(record)}
    return {
        step: [line if isinstance(line, Line) else Line(line) for line in lines] for step, lines in sections.items()
    }


def plots(step: str, tables: Tables) -> list[Plot]:
    return [plot for plot in section_of(step).plots if all(name in tables for name in plot.needs)]


def draw(plot: Plot, tables: Tables, details: Details) -> "Figure | None":
    from infotalk.report.style import new_figure, styled

    with styled():
        figure = new_figure()
        plot.draw(figure, tables, details)
    for axes in figure.axes:
        axes.xaxis.label.set_wrap(True)  # long tick labels can push it over the edge
    return figure if figure.axes else None


def save_figures(tables: Tables, record: Record, folder: Path) -> None:
    """Write every figure as PNG and PDF."""
    for plot in (plot for step in present(record) for plot in plots(step, tables)):
        if figure := draw(plot, tables, record["details"]):
            from infotalk.report.style import save

            folder.mkdir(exist_ok=True)
            save(figure, folder / plot.name)
