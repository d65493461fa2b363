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
_MOST_SPEAKERS = 4


def findings(facts: Facts) -> Lines:
    lines = distance_findings(facts, facts.details["voices"], (MIXTURES, DYNAMICS))
    lines = lines or [no_pairs(facts.tables, "Similarity in voice", "it needs more recorded speech")]
    return lines + _recordings(facts.tables["channels"])


def _recordings(channels: pd.DataFrame) -> Lines:
    if channels.empty:
        return ["No recording could be measured; the notes say why."]
    ways = ", ".join(f"{n:,} {_HOW[how]}" for how, n in channels["chosen_by"].value_counts().items())
    measured, left_out = channels[["seconds_measured", "seconds_left_out"]].sum()
    margin = channels.loc[channels["chosen_by"] == "energy", "margin_db"].min()
    return [
        f"In {counted(channels['dialogue'].nunique(), 'recorded dialogue')}, {measured:,.0f} s of speech gave "
        f"{counted(channels['n_syllables'].sum(), 'syllable')}; {left_out:,.0f} s was left out as overlap or bleed.",
        Line(
            f"Speakers were matched with channels: {ways}"
            + ("" if pd.isna(margin) else f" (the narrowest margin is {margin:.0f} dB)")
            + ". The channels table says whose is whose.",
            is_aside=True,
        ),
    ]


def methods(facts: Facts) -> str:
    distances = {"prosody_llr": "Gaussian mixtures of syllables' prosody", "prosody_kl2": "prosodic bigrams"}
    praat = facts.details["voices"]["praat"]
    return (
        f"Pitch and intensity came from {f'Praat {praat} (Boersma, 2001)' if praat else 'openSMILE'}, "
        "syllable-like units from "
        "intensity peaks (de Jong & Wempe, 2009), and entrainment at turn changes followed Levitan and "
        "Hirschberg (2011). "
    ) * facts.has("channels", "n_syllables") + measured(
        facts, "Voices were compared, after Chen et al. (2015), by", distances
    )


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
    measures = (MIXTURES, DYNAMICS, ENTRAINMENT)
    draw_differences(figure, tables, {name: label for one in measures for name, label in one.labels.items()})


SECTION = Section(
    findings,
    methods,
    "Are partners more alike in voice than strangers are?",
    plots=(
        Plot(
            "syllables",
            "Pitch and intensity (dots), the syllable-like units (bands) and each unit's fitted curves.",
            ("contours", "syllables"),
            _syllables,
        ),
        Plot(
            "voice_controls",
            "Each measure less its chance control. Likeness puts a distance left of 0, and the other measures right.",
            ("controls",),
            _controls,
        ),
    ),
    ours={"channels": "chosen_by"},
)
