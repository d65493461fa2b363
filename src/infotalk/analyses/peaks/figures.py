"""The figures on peaks."""

from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from infotalk.analyses.peaks.formulas import TOP_SHARE
from infotalk.analyses.topics.figures import draw_matches, topic_sources
from infotalk.catalogue.measures import measure_label
from infotalk.report.plots import Plot, dialogue_colours, role_colours
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST_FOR_CURVE = 50  # The histogram of a speaker with fewer utterances would be mostly noise.
# These limits keep the figures legible.
_MOST_UTTERANCES = 700
_MOST_IN_LEGEND = 6
_MOST_CURVES = 60
_LEGEND = {"high": "far above the usual", "lof": "local outliers", "top": f"highest {TOP_SHARE:.0%}"}


def _example(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["utterances"]
    value = details["peaks"]["value"]
    judged = table[table["is_peak"].notna()]
    if judged.empty:
        return
    name = judged["dialogue"].iloc[judged["is_peak"].to_numpy(bool).argmax()]
    rows = table[table["dialogue"] == name].head(_MOST_UTTERANCES)
    sources = topic_sources(rows)
    peaks = rows[rows["is_peak"].fillna(False).astype(bool)]
    colours = dialogue_colours(table[table["dialogue"] == name], role_colours(table))
    panels = figure.subplots(max(len(sources), 1), sharex=True, squeeze=False)[:, 0]
    for axes in panels:
        for number, (speaker, colour) in enumerate(colours.items()):
            own = rows[rows["speaker"] == speaker].dropna(subset=value)
            label = f" {speaker}"[:20] if number < _MOST_IN_LEGEND else None
            axes.plot(own["position"], own[value], linewidth=0.6, label=label, color=colour)
        axes.plot(peaks["position"], peaks[value], "k.", label=" peak")
        axes.set_ylabel(fill(measure_label(value), 22))
    for axes, (source, column) in zip(panels, sources.items(), strict=False):
        starts = rows["position"][rows[column].eq(1).fillna(False)]
        axes.vlines(starts, 0, 1, colors="grey", linestyles="dashed", lw=0.7, transform=axes.get_xaxis_transform())
        axes.set_title(f"Dashed: {source} topic starts", loc="left", fontsize="medium")
    panels[-1].locator_params("x", integer=True)
    panels[-1].set_xlabel(f"Position in {name}"[:80])
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")


def _distribution(figure: "Figure", tables: Tables, details: Details) -> None:
    rows = tables["utterances"].dropna(subset="peak_z")
    if rows.empty:
        return
    z = rows["peak_z"].to_numpy(float)
    density, cumulative = figure.subplots(1, 2, sharex=True)
    edges = np.linspace(z.min(), z.max(), 31)
    middles = (edges[1:] + edges[:-1]) / 2
    speakers = sorted(rows.groupby(["dialogue", "speaker"]).indices.values(), key=len)[-_MOST_CURVES:]
    if shapes := [np.histogram(z[own], edges, density=True)[0] for own in speakers if len(own) >= _FEWEST_FOR_CURVE]:
        density.plot(middles, np.transpose(shapes), color="grey", alpha=0.25, linewidth=0.6)[0].set_label("a speaker")
    density.plot(middles, np.histogram(z, edges, density=True)[0], label="all")
    density.set_ylabel("Density")
    density.legend()
    shares = np.linspace(0, 1, 501)
    cumulative.plot(np.quantile(z, shares), shares)
    for share, style in ((0.9, "dotted"), (0.95, "dashdot"), (0.99, "dashed")):
        cumulative.axvline(np.quantile(z, share), color="grey", linestyle=style, linewidth=0.8, label=f"{share:.0%}")
    cumulative.set_ylabel("Share of utterances below")
    cumulative.legend(loc="lower right")
    figure.supxlabel(f"{measure_label(details['peaks']['value'])}, in SDs from its dialogue's trend", fontsize="medium")


def _boundaries(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["peak_boundaries"]
    names = table["method"].replace(_LEGEND) + ",\n" + table["topics"].replace("labels", "labelled") + " topics"
    draw_matches(figure, table, names)


PLOTS = (
    Plot(
        "peaks_example",
        "One dialogue's values, peaks and topic starts: the first that has a peak, if any has.",
        ("utterances",),
        _example,
    ),
    Plot(
        "peaks_distribution",
        "How far utterances lie from their dialogue's trend. Peaks come from the tail on the right.",
        ("utterances",),
        _distribution,
    ),
    Plot(
        "peak_boundaries",
        "How well three kinds of peak match topic boundaries, as F1. The black lines are what chance gives.",
        ("peak_boundaries",),
        _boundaries,
    ),
)
