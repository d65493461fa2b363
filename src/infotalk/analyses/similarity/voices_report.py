"""How alike partners are in voice, and whether they entrain at turn changes."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.report import draw_differences, measured, no_pairs
from infotalk.analyses.similarity.distances import DYNAMICS, MIXTURES
from infotalk.analyses.similarity.entrainment import ENTRAINMENT
from infotalk.analyses.similarity.report import distance_findings
from infotalk.analyses.similarity.syllables import INTENSITY, PITCH, fitted_curve
from infotalk.corpus.audio import STEP
from infotalk.report.section import COLOURS, GREY, Facts, Line, Lines, Plot, Section
from infotalk.report.wording import counted
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_HOW = {"energy": "by energy", "name": "by file name", "given": "as given", "only channel": "as the only one"}
_HOW["speech"] = "where their speech was found"
_MOST_SPEAKERS = 4  # A figure with more would not fit on a page.


def findings(facts: Facts) -> Lines:
    lines = distance_findings(facts, facts.details["voices"], (MIXTURES, DYNAMICS))
    lines = lines or [no_pairs(facts.tables, "Similarity in voice", "it needs more recorded speech")]
    return lines + _recordings(facts.tables["channels"])


def _recordings(channels: pd.DataFrame) -> Lines:
    if channels.empty:
        return ["No recording could be measured; the notes say why."]
    ways = ", ".join(f"{n:,} {_HOW[how]}" for how, n in channels["chosen_by"].value_counts().items())
    seconds, left_out = channels[["seconds_measured", "seconds_left_out"]].sum()
    margin = channels.loc[channels["chosen_by"] == "energy", "margin_db"].min()
    narrowest = "" if pd.isna(margin) else f" (the narrowest margin is {margin:.0f} dB)"
    matching = f"Speakers were matched with channels: {ways}{narrowest}. The channels table says whose is whose."
    return [
        f"In {counted(channels['dialogue'].nunique(), 'recorded dialogue')}, {seconds:,.0f} s of speech gave "
        f"{counted(channels['n_syllables'].sum(), 'syllable')}; {left_out:,.0f} s was left out as overlap or bleed.",
        Line(matching, is_aside=True),
    ]


def methods(facts: Facts) -> str:
    distances = {"prosody_llr": "Gaussian mixtures of syllables' prosody", "prosody_kl2": "prosodic bigrams"}
    comparison = measured(facts, "Voices were compared, after Chen et al. (2015), by", distances)
    if not facts.has("channels", "n_syllables"):
        return comparison
    version = facts.details["voices"]["praat"]
    source = f"Praat {version} (Boersma, 2001)" if version else "openSMILE"
    return (
        f"Pitch and intensity came from {source}, syllable-like units from intensity peaks (de Jong & Wempe, 2009), "
        f"and entrainment at turn changes followed Levitan and Hirschberg (2011). {comparison}"
    )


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


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    measures = (MIXTURES, DYNAMICS, ENTRAINMENT)
    draw_differences(figure, tables, [name for measure in measures for name in measure.columns])


SECTION = Section(
    findings,
    methods,
    question="Are partners more alike in voice than strangers are?",
    plots=(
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
            draw=_controls,
        ),
    ),
    ours={"channels": "chosen_by"},
)
