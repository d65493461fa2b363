"""The table of sections. A section's sentences and figures are made from the result tables alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# By section, what its step recorded in `run.json`.
Details = Mapping[str, Mapping[str, Any]]

# Each name is a module of `findings` and, if it has figures, of `figures`.
TITLES = {
    "corpus": "The corpus",
    "training": "Training",
    "perplexity": "Perplexity",
    "information": "Information",
    "topics": "Topics",
    "trends": "Trends",
    "peaks": "Peaks",
    "spectra": "Spectra",
    "alignment": "Alignment",
    "similarity": "Similarity",
    "languages": "Languages",
    "gain": "Information gain",
    "comparisons": "Comparisons",
    "prediction": "Prediction",
}


@dataclass(frozen=True)
class Plot:
    """A figure: its file's name, its caption, the tables that it needs, and how to draw it.

    `draw` gets an empty figure, and leaves it empty if there is nothing to show.
    """

    name: str
    caption: str
    needs: tuple[str, ...]
    draw: Callable[["Figure", Tables, Details], None]


def present(details: Details) -> list[str]:
    return [name for name in TITLES if name in details]


def findings(section: str, tables: Tables, details: Details) -> list[str]:
    """A section's results in plain sentences, the main one first."""
    return list(import_module(f"infotalk.report.findings.{section}").findings(tables, details))


def plots(section: str, tables: Tables) -> list[Plot]:
    module = f"infotalk.report.figures.{section}"
    declared = import_module(module).PLOTS if section in TITLES and find_spec(module) else ()
    return [plot for plot in declared if all(name in tables for name in plot.needs)]


def draw(plot: Plot, tables: Tables, details: Details) -> "Figure | None":
    from infotalk.report.style import new_figure, styled

    with styled():
        figure = new_figure()
        plot.draw(figure, tables, details)
    return figure if figure.axes else None


def save_figures(tables: Tables, details: Details, folder: Path) -> None:
    """Write every figure as PNG and PDF."""
    for plot in (plot for section in present(details) for plot in plots(section, tables)):
        if figure := draw(plot, tables, details):
            from infotalk.report.style import save

            folder.mkdir(exist_ok=True)
            save(figure, folder / plot.name)
