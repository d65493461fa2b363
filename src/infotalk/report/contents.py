"""The sections that a result has, and their sentences and figures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from infotalk.catalogue.measures import knowing_labels
from infotalk.catalogue.registry import CORPUS, STEPS, of_kind
from infotalk.report.faults import left_out_on_a_fault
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
    sections = {}
    for step in present(record):
        lines: Sequence[str | Line] = ["This section could not be worded. Its tables have the results."]
        with left_out_on_a_fault(f"the wording of {step}"), knowing_labels(record["details"]):
            lines = section_of(step).findings(Facts(step, tables, record))
        sections[step] = [line if isinstance(line, Line) else Line(line) for line in lines]
        if (release := record["steps"][step]["release"]) != record["version"]:
            sections[step].append(Line(f"{STEPS[step].title}: this was computed by infotalk {release}, and not again."))
    return sections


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
