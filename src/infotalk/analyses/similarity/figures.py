"""The figures on similarity."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.figures import pair_panel
from infotalk.analyses.similarity.distances import DYNAMICS, KEYWORDS, MIXTURES, POS
from infotalk.analyses.similarity.entrainment import ENTRAINMENT
from infotalk.analyses.similarity.syllables import INTENSITY, PITCH, fitted_curve
from infotalk.corpus.audio import STEP
from infotalk.report.claim_figures import draw_claims
from infotalk.report.plots import COLOURS, GREY, Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_claims(figure, [pair_panel(tables, KEYWORDS.columns + POS.columns)])


PLOTS = (
    Plot(
        "similarity_controls",
        "The figure sets the distance between partners against that between strangers. To the left of 0, partners "
        "are more alike.",
        needs=("claims",),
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
    draw_claims(figure, [pair_panel(tables, [name for measure in measures for name in measure.columns])])


VOICE_PLOTS = (
    Plot(
        "syllables",
        "The dots are pitch and intensity in an excerpt. Each shaded stretch is a syllable-like unit, with the "
        "curves that were fitted to it.",
        needs=("contours", "syllables"),
        draw=_syllables,
    ),
    Plot(
        "voice_controls",
        "The figure sets each measure of the voices against chance. If the voices are alike, a distance lies to the "
        "left of 0, and any other measure to the right.",
        needs=("claims",),
        draw=_voice_controls,
    ),
)
