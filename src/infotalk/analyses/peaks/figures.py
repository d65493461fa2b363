"""The figures on peaks."""

from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from infotalk.analyses.peaks.spec import PEAKS_AT_BOUNDARIES
from infotalk.catalogue.measures import measure_label
from infotalk.report.claim_figures import Panel, Scale, draw_claims, tested
from infotalk.report.plots import Plot, cut, dialogue_colours, dialogue_title, explain, role_colours
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST_FOR_CURVE = 50  # The histogram of a speaker with fewer utterances would be mostly noise.
# These limits keep the figures legible.
_MOST_UTTERANCES = 2000
_MOST_IN_LEGEND = 6
_MOST_CURVES = 60
_TOPIC_POSITIONS = {"labelled": "topic_position", "automatic": "topic_auto_position"}


def _example(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["utterances"]
    value = details["peaks"]["value"]
    judged = table[table["is_peak"].notna()]
    if judged.empty:
        return
    name = judged["dialogue"].iloc[judged["is_peak"].to_numpy(bool).argmax()]
    rows = table[table["dialogue"] == name].head(_MOST_UTTERANCES)
    peaks = rows[rows["is_peak"].fillna(False).astype(bool)]
    colours = dialogue_colours(table[table["dialogue"] == name], role_colours(table))
    axes = figure.subplots()
    # The dots are not joined, since a line would run on through a speaker's silence.
    for number, (speaker, colour) in enumerate(colours.items()):
        own = rows[rows["speaker"] == speaker].dropna(subset=value)
        label = f" {cut(speaker, 20)}" if number < _MOST_IN_LEGEND else None
        axes.plot(own["position"], own[value], ".", markersize=4 if len(rows) > 200 else 7, label=label, color=colour)
    if len(peaks):
        axes.plot(peaks["position"], peaks[value], "ko", fillstyle="none", markersize=8, label=" peak")
        explain(axes, "A ring marks a peak. Peaks are judged against what is usual, so they need not be the highest.")
    for source, column in _TOPIC_POSITIONS.items():
        if column in rows and rows[column].count():
            starts = rows["position"][rows[column].eq(1).fillna(False)]
            axes.vlines(starts, 0, 1, colors="grey", linestyles="dashed", lw=0.7, transform=axes.get_xaxis_transform())
            explain(axes, f"The dashed lines mark where {source} topics start.")
            break
    if len(judged["dialogue"].unique()) > 1:
        explain(axes, "This is the first dialogue that has a peak." if len(peaks) else "This is only an example.")
    if len(rows) == _MOST_UTTERANCES:
        explain(axes, f"Only the first {_MOST_UTTERANCES:,} utterances are drawn.")
    axes.locator_params("x", integer=True)
    axes.set(xlabel="Utterances from the start", ylabel=fill(measure_label(value), 30))
    axes.set_title(dialogue_title(name, 60), size="medium")
    figure.legend(loc="outside right upper")
    figure.set_figheight(3)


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
    density.plot(middles, np.histogram(z, edges, density=True)[0], label="all speakers")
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
    claims, axis = tested(tables, PEAKS_AT_BOUNDARIES.name), "Peaks less other utterances"
    draw_claims(figure, [Panel(claims, lambda row: "Share near a change of topic", axis, scale=Scale.POINTS)])


PLOTS = (
    Plot("peaks_example", "Each dot is the value of one utterance.", ("utterances",), _example),
    Plot(
        "peak_boundaries",
        "The figure shows whether peaks lie near a change of topic more often than other utterances of their length.",
        ("claims",),
        _boundaries,
    ),
    Plot(
        "peaks_distribution",
        "The curves show how far utterances lie from their dialogue's trend. Any peaks are in the tail on the right.",
        ("utterances",),
        _distribution,
        is_folded=True,
    ),
)
