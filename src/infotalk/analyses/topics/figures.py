"""The figures on topics."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.report.plots import Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SOURCES = {"labelled": "topic_position", "automatic": "topic_auto_position"}
_SEGMENTERS = {"learned": "learned from the labels", "cohesion": "without learning", "texttiling": "TextTiling"}


def topic_sources(utterances: pd.DataFrame) -> dict[str, str]:
    """The kinds of topics that the table has, with the column of positions of each."""
    return {name: column for name, column in SOURCES.items() if column in utterances and utterances[column].count()}


def draw_matches(figure: "Figure", matches: pd.DataFrame, names: pd.Series) -> None:
    """Bars of F1 at each tolerance for each of `names`, with chance marked across them."""
    groups = list(matches.dropna(subset="f1").groupby(names, sort=False))
    if not groups:
        return
    axes, width = figure.subplots(), 0.8 / len(groups)
    for number, (name, rows) in enumerate(groups):
        x = rows["tolerance"] + (number - (len(groups) - 1) / 2) * width
        axes.bar(x, rows["f1"], width * 0.9, label=name)
        label = "" if number else "chance"
        axes.hlines(rows["f1_chance"], x - width * 0.45, x + width * 0.45, colors="black", label=label)
    tolerances = matches["tolerance"].unique()
    axes.set_xticks(tolerances, [f"±{tolerance}" for tolerance in tolerances])
    axes.set(xlabel="Tolerance, in utterances", ylabel="Agreement (F1)")
    figure.legend(loc="outside right upper")


def _draw_counts(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["utterances"]
    sources = topic_sources(table)
    # Both lines are drawn from the same dialogues: those with labels, if any have them.
    table = table[table.groupby("dialogue")[next(iter(sources.values()))].transform("count") > 0]
    reached = np.bincount(table["position"].to_numpy(int))
    positions = np.flatnonzero(reached >= reached.max() / 2)
    axes = figure.subplots()
    for name, column in sources.items():
        begun = np.bincount(table["position"].to_numpy(int), table[column].eq(1).fillna(False).to_numpy(float))
        axes.plot(positions, np.cumsum(begun[positions] / reached[positions]), label=name)
    axes.set(xlabel="Position in the dialogue", ylabel="Topics begun, on average", ylim=(0, None))
    axes.locator_params("x", integer=True)
    axes.legend()


def _draw_boundaries(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_matches(figure, tables["boundaries"], tables["boundaries"]["method"].replace(_SEGMENTERS))


PLOTS = (
    Plot(
        "topic_counts",
        "How many topics have begun by each utterance, as far as half of the dialogues go.",
        ("utterances",),
        _draw_counts,
    ),
    Plot(
        "boundaries",
        "How well automatic boundaries match the labelled ones, as F1. The black lines are what chance gives.",
        ("boundaries",),
        _draw_boundaries,
    ),
)
