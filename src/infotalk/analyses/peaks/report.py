"""How many utterances stand out, whether they mark topics, and which words make them."""

from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.formulas import COLUMNS
from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.peaks.formulas import HIGH, NEIGHBOURS, OUTLIER_FACTOR, TOP_SHARE
from infotalk.analyses.topics.report import draw_matches, topic_sources
from infotalk.catalogue.measures import measure_label, measure_name
from infotalk.report.claims import claim_lines, claims_of, difference, pick
from infotalk.report.section import Facts, Lines, Plot, Section, dialogue_colours, role_colours
from infotalk.report.wording import counted, value_words
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST_WORDS = 10  # Shares of fewer words say nothing.
_FEWEST_FOR_CURVE = 50  # The histogram of a speaker with fewer utterances would be mostly noise.
# These limits keep the figures legible.
_MOST_UTTERANCES = 700
_MOST_IN_LEGEND = 6
_MOST_CURVES = 60
_DETECTORS = {
    "high": "values far above what is usual in their dialogue",
    "lof": "local outliers",
    "top": f"each dialogue's highest {TOP_SHARE:.0%}",
}
_RULES = {
    "high": f"values over {HIGH} SD high",
    "lof": f"high values with a local outlier factor above {OUTLIER_FACTOR} ({NEIGHBOURS} neighbours; "
    "Breunig et al., 2000)",
    "top": f"the highest {TOP_SHARE:.0%}",
}
_LEGEND = {"high": "far above the usual", "lof": "local outliers", "top": f"highest {TOP_SHARE:.0%}"}


def _allows_for_length(facts: Facts) -> bool:
    return facts.details["peaks"]["method"] == "high" and facts.details["peaks"]["value"] in COLUMNS


def _word_lines(words: pd.DataFrame, word: str) -> Lines:
    lines: Lines = [
        f"A peak's costliest {word} carries {words['share'].mean():.0%} of its bits, and "
        f"{(words['n_later'] == 0).mean():.0%} of such {word}s are not said again in the dialogue."
    ]
    if "pos" in words and words["pos"].notna().any():
        shares = words["pos"].value_counts(normalize=True).head(3)
        lines.append(f"Their main parts of speech are {', '.join(f'{pos} ({n:.0%})' for pos, n in shares.items())}.")
    return lines


def at_boundaries_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = pick(way, "more or less", higher="more", lower="less")
    claimed = f"peaks are {how} often near a change of topic than other utterances of their length"
    return claimed, f"the share within 2 utterances is {difference(row)}"


def findings(facts: Facts) -> Lines:
    record = facts.details["peaks"]
    is_peak = facts.tables["utterances"]["is_peak"].dropna().astype(bool)
    if is_peak.empty:
        return ["No dialogue has enough values that vary to look for peaks."]
    at_length = " and at their length" if _allows_for_length(facts) else ""
    lines: Lines = [
        f"{counted(is_peak.sum(), 'peak')} of {measure_name(record['value'])} in {counted(len(is_peak), 'utterance')} "
        f"({is_peak.mean():.1%}). They are {_DETECTORS[record['method']]}{at_length}."
    ]
    lines += claim_lines(claims_of(facts.tables, "peaks"), facts)
    if "peak_words" in facts.tables and len(facts.tables["peak_words"]) >= _FEWEST_WORDS:
        lines += _word_lines(facts.tables["peak_words"], word_noun(facts.tables, facts.details))
    return lines


def methods(facts: Facts) -> str:
    if not facts.has("utterances", "is_peak"):
        return ""
    record = facts.details["peaks"]
    scaling = ", after scaling among utterances of their length," if _allows_for_length(facts) else ""
    value = value_words(record["value"])
    text = f"Peaks were {_RULES[record['method']]}{scaling} in each dialogue's detrended {value}."
    if claims_of(facts.tables, "peaks")["p"].count():
        text += " Their nearness to a change of topic was set against that of other utterances of their length."
    return text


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


SECTION = Section(
    findings,
    methods,
    question="Which utterances stand out from those around them?",
    plots=(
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
    ),
    ours={"peak_boundaries": "method topics", "peak_words": "pos", "peak_repetition": "uses"},
)
