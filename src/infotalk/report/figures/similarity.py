"""Figures of speaker similarity."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.corpus.audio import STEP
from infotalk.measures.entrainment import ENTRAINMENT
from infotalk.measures.similarity import DISTANCES
from infotalk.measures.syllables import INTENSITY, PITCH, fitted_curve
from infotalk.report.figures.controls import draw_differences
from infotalk.report.sections import Details, Plot
from infotalk.report.style import COLOURS, GREY
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_SPEAKERS = 4


def _contour(axes: "Axes", times: pd.Series, values: pd.Series, units: pd.DataFrame, columns: list[str]) -> None:
    axes.plot(times, values, ".", color=GREY, markersize=1.5)
    for number, (start, end, *coefficients) in enumerate(units[["start", "end", *columns]].to_numpy()):
        axes.axvspan(start, end, color=COLOURS[number % 2], alpha=0.12, linewidth=0)
        axes.plot(*fitted_curve(np.array(coefficients), start, end), color=COLOURS[number % 2], linewidth=1)
    axes.set_xlim(times.min() - STEP, times.max() + STEP)


def _syllables(figure: "Figure", tables: Tables, details: Details) -> None:
    contours = tables["contours"]
    if tables["syllables"].empty:
        return
    dialogue = contours["dialogue"].iloc[0]
    units = tables["syllables"][tables["syllables"]["dialogue"] == dialogue]
    speakers = list(contours[contours["dialogue"] == dialogue].groupby("speaker", sort=False))[:_MOST_SPEAKERS]
    figure.set_size_inches(7, 2.6 * len(speakers))
    rows = figure.subplots(2 * len(speakers), squeeze=False).reshape(-1, 2)
    for (speaker, frames), (above, below) in zip(speakers, rows, strict=True):
        times = frames["time"]
        shown = units[(units["speaker"] == speaker) & (units["end"] > times.min()) & (units["start"] < times.max())]
        _contour(above, times, frames["pitch"], shown, PITCH)
        _contour(below, times, frames["intensity"], shown, INTENSITY)
        above.set_title(f"{dialogue}, speaker {speaker}", loc="left")
        above.set(ylabel="Pitch\n(st re 100 Hz)", xticklabels=[])
        below.set(ylabel="Intensity\n(dB)")
    rows[-1, -1].set_xlabel("Seconds")


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    measures = (*DISTANCES, ENTRAINMENT)
    draw_differences(figure, tables, {name: label for one in measures for name, label in one.labels.items()})


PLOTS = (
    Plot(
        "syllables",
        "Pitch and intensity (dots), the syllable-like units (bands) and each unit's fitted curves.",
        ("contours", "syllables"),
        _syllables,
    ),
    Plot(
        "similarity_controls",
        "Each measure beside its chance controls. Likeness makes a distance lower, and the other measures higher.",
        ("controls",),
        _controls,
    ),
)
