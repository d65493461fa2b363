"""Topics as a dialogue goes on (Maës et al. 2022, figure 4), and boundaries against chance."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.report.sections import Details, Plot
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SOURCES = {"labelled": "topic_position", "automatic": "topic_auto_position"}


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
        label = "" if number else "as many at random"
        axes.hlines(rows["f1_chance"], x - width * 0.45, x + width * 0.45, "black", label=label)
    tolerances = matches["tolerance"].unique()
    axes.set_xticks(tolerances, [f"±{tolerance}" for tolerance in tolerances])
    axes.set(xlabel="Tolerance, in utterances", ylabel="F1")
    figure.legend(loc="outside right upper")


def _counts(figure: "Figure", tables: Tables, details: Details) -> None:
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
    axes.legend()


def _boundaries(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_matches(figure, tables["boundaries"], tables["boundaries"]["method"])


PLOTS = (
    Plot("topic_counts", "Topics begun by each position that half of the dialogues reach.", ("utterances",), _counts),
    Plot("boundaries", "Automatic topic boundaries against the labelled ones.", ("boundaries",), _boundaries),
)
