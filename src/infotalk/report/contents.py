"""The sections that a result has, by the table of steps, and their sentences and figures."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from infotalk.options.steps import STEPS, of_kind
from infotalk.report.claims import sentence
from infotalk.report.section import Facts, Plot, Section
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Record = Mapping[str, Any]


def section_of(step: str) -> Section:
    section: Section = import_module(STEPS[step].section or "", "infotalk.report.sections").SECTION
    return section


def every_section() -> list[Section]:
    return [section_of(name) for name, step in STEPS.items() if step.section]


def present(record: Record) -> list[str]:
    """The steps that have something to tell. Scores that came without their record have not."""
    steps = {name for name, done in record["steps"].items() if done["told"] or name == "corpus"}
    steps -= {"information"} - set(record["details"])
    return [
        name
        for name in of_kind("support", "measure", "analysis", "conclusion")
        if name in steps and STEPS[name].section
    ]


def findings(step: str, tables: Tables, record: Record) -> list[str]:
    return section_of(step).findings(Facts(step, tables, record))


def claim_sentence(row: Any) -> str:
    return sentence(row, section_of(row.section).claims)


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
