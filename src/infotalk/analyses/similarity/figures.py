"""The figures on similarity."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.figures import draw_differences
from infotalk.analyses.similarity.distances import DYNAMICS, KEYWORDS, MIXTURES, POS
from infotalk.analyses.similarity.entrainment import ENTRAINMENT
from infotalk.analyses.similarity.syllables import INTENSITY, PITCH, fitted_curve
from infotalk.corpus.audio import STEP
from infotalk.report.plots import COLOURS, GREY, Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_differences(figure, tables, KEYWORDS.columns + POS.columns)


PLOTS = (
    Plot(
        "similarity_controls",
        "The distance between partners less that between strangers. Left of 0, partners are more alike.",
        needs=("controls",),
        draw=_controls,
    ),
)

_MOST_SPEAKERS = 4  # A figure with more would not fit on a page.


def _contour(axes: "Axes", values: pd.Series, shapes: pd.DataFrame) -> None:
    """Draw values over their index of times, and the curve of each unit's start, end and coefficients."""
    axes.plot(values.index, values, ".", color=GREY, markersize=1.5)
    for number, (start, end, *coefficients) in enumerate(shapes.to_numpy()):
        axes.axvspan(start, end, color=COLOURS[number % 2], alpha=0.12, linewidth=0)
        axes.plot(*fitted_curve(np.array(coefficients), start, end), color=COLOURS[number % 2], linewidth=1)
    axes.set_xlim(values.index.min() - STEP, values.index.max() + STEP)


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
        _contour(above, frames["pitch"].set_axis(times), shown[["start", "end", *PITCH]])
        _contour(below, frames["intensity"].set_axis(times), shown[["start", "end", *INTENSITY]])
        above.set_title(f"{dialogue}, speaker {speaker}", loc="left")
        above.set(ylabel="Pitch\n(st re 100 Hz)", xticklabels=[])
        below.set(ylabel="Intensity\n(dB)")
    rows[-1, -1].set_xlabel("Seconds")


def _voice_controls(figure: "Figure", tables: Tables, details: Details) -> None:
    measures = (MIXTURES, DYNAMICS, ENTRAINMENT)
    draw_differences(figure, tables, [name for measure in measures for name in measure.columns])


VOICE_PLOTS = (
    Plot(
        "syllables",
        "Pitch and intensity (dots), the syllable-like units (bands) and each unit's fitted curves.",
        needs=("contours", "syllables"),
        draw=_syllables,
    ),
    Plot(
        "voice_controls",
        "Each measure less its chance control. Likeness puts a distance left of 0, and the other measures right.",
        needs=("controls",),
        draw=_voice_controls,
    ),
)
