"""Peaks in one dialogue and in the distribution of values (Maës et al. 2022, figures 1, 6 and 7)."""

from typing import TYPE_CHECKING

import numpy as np

from infotalk.report.figures.topics import draw_matches, topic_sources
from infotalk.report.sections import Details, Plot
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHOWN, _SPEAKERS, _CURVES, _FEWEST = 700, 6, 60, 50


def _example(figure: "Figure", tables: Tables, details: Details) -> None:
    table, value = tables["utterances"], details["peaks"]["value"]
    judged = table[table["is_peak"].notna()]
    if judged.empty:
        return
    name = judged["dialogue"].iloc[0]
    rows = table[table["dialogue"] == name].head(_SHOWN)
    sources, peaks = topic_sources(rows), rows[rows["is_peak"].fillna(False).astype(bool)]
    panels = figure.subplots(max(len(sources), 1), sharex=True, squeeze=False)[:, 0]
    for axes in panels:
        for number, (speaker, own) in enumerate(rows.dropna(subset=value).groupby("speaker", sort=False)):
            label = f" {speaker}"[:20] if number < _SPEAKERS else None
            axes.plot(own["position"], own[value], linewidth=0.6, label=label)
        axes.plot(peaks["position"], peaks[value], "k.", label=" peak")
        axes.set_ylabel(value)
    for axes, (source, column) in zip(panels, sources.items(), strict=False):
        starts = rows["position"][rows[column].eq(1).fillna(False)]
        axes.vlines(starts, 0, 1, "grey", "dashed", linewidth=0.7, transform=axes.get_xaxis_transform())
        axes.set_title(f"Dashed: {source} topic starts", loc="left", fontsize="medium")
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
    speakers = sorted(rows.groupby(["dialogue", "speaker"]).indices.values(), key=len)[-_CURVES:]
    if shapes := [np.histogram(z[own], edges, density=True)[0] for own in speakers if len(own) >= _FEWEST]:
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
    figure.supxlabel(f"{details['peaks']['value']}, detrended and scaled", fontsize="medium")


def _boundaries(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["peak_boundaries"]
    draw_matches(figure, table, table["method"] + " against " + table["topics"])


PLOTS = (
    Plot("peaks_example", "The first dialogue's information, peaks and topic starts.", ("utterances",), _example),
    Plot("peaks_distribution", "The values in which peaks are looked for.", ("utterances",), _distribution),
    Plot("peak_boundaries", "Peaks as predictions of topic boundaries.", ("peak_boundaries",), _boundaries),
)
