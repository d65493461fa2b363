"""Information over dialogues, around topic starts and by context (Maës et al. 2022, figures 2, 3 and 5)."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.report.findings.trends import slopes
from infotalk.report.sections import Details, Plot
from infotalk.stats.dialogue_means import over_dialogues
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BINS, _LABELS = 40, 20
_MODELS = {
    "dialogue": "in the dialogue",
    "dialogue_alone": "in the dialogue, without context",
    "topic": "in the topic",
    "topic_later": "in the topic, but for the first",
    "initiator": "in the topic: initiator",
    "responder": "in the topic: responders",
    "interaction": "initiator less responders",
}


def _band(axes: "Axes", x: pd.Series, rows: pd.DataFrame, label: str | None = None) -> str:
    (line,) = axes.plot(x, rows["mean"], marker=".", label=label)
    axes.fill_between(x, rows["low"], rows["high"], color=line.get_color(), alpha=0.2, linewidth=0)
    return str(line.get_color())


def _intervals(axes: "Axes", names: list[str], middle: pd.Series, rows: pd.DataFrame) -> None:
    places = np.arange(len(rows))
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.hlines(places, rows["low"], rows["high"])
    axes.plot(middle, places, "o")
    axes.set_yticks(places, names)
    axes.set_ylim(len(rows) - 0.5, -0.5)


def _slopes(figure: "Figure", tables: Tables, details: Details) -> None:
    rows = slopes(tables["trends"])
    rows = rows.loc[[model for model in _MODELS if model in rows.index]]
    if rows.empty:
        return
    axes = figure.subplots()
    _intervals(axes, [_MODELS[model] for model in rows.index], rows["estimate"], rows)
    if rows["shuffled"].notna().any():
        axes.plot(rows["shuffled"], np.arange(len(rows)), "x", label="shuffled talk")
        figure.legend(loc="outside upper right")
    scale = "log " if rows["scale"].iloc[0] == "log" else ""
    axes.set_xlabel(f"Slope of {scale}{details['trends']['value']} on log position")


def _over_dialogue(figure: "Figure", tables: Tables, details: Details) -> None:
    table, value = tables["utterances"], details["trends"]["value"]
    reach = table.groupby("dialogue")["position"].max().median()
    table, width = table[table["position"] <= reach], np.ceil(reach / _BINS)
    middle = (table["position"] - 1) // width * width + (width + 1) / 2
    rows = table[["dialogue"]].assign(position=middle, value=table[value].where(np.isfinite(table[value])))
    curve = over_dialogues(rows.astype({"value": float}), ["position"]).reset_index()
    if len(curve) > 1:
        axes = figure.subplots()
        _band(axes, curve["position"], curve)
        axes.set(xlabel="Position in the dialogue", ylabel=value)


def _around_starts(figure: "Figure", tables: Tables, details: Details) -> None:
    if tables["topic_curve"].empty:
        return
    axes = figure.subplots()
    axes.axvline(0, color="grey", linewidth=0.8)
    for role, rows in tables["topic_curve"].groupby("role"):
        colour = _band(axes, rows["offset"], rows, str(role))
        if rows["shuffled"].notna().any():
            axes.plot(rows["offset"], rows["shuffled"], ":", color=colour, label=f"{role}, shuffled talk")
    axes.locator_params("x", integer=True)
    axes.set(xlabel="Utterances from the start of a new topic", ylabel=details["trends"]["value"])
    axes.legend()


def _by_label(figure: "Figure", tables: Tables, details: Details) -> None:
    rows = tables["by_label"].dropna(subset="difference").nlargest(_LABELS, "n").sort_values(["by", "difference"])
    if len(rows):
        axes = figure.subplots()
        _intervals(axes, [f"{row.by}: {row.label}"[:40] for row in rows.itertuples()], rows["difference"], rows)
        axes.set_xlabel(f"{details['trends']['value']}, less that of the rest of the dialogue")


def _context(figure: "Figure", tables: Tables, details: Details) -> None:
    table, axes = tables["context_lengths"], figure.subplots()
    axes.plot(table["context"], table["r"], marker="o", label="h_context")
    axes.plot(table["context"], table["r_norm"], marker="o", label="h_context_norm")
    axes.locator_params("x", integer=True)
    axes.set(xlabel="Earlier utterances given as context", ylabel="Correlation with the full context")
    axes.legend()


PLOTS = (
    Plot("trend_slopes", "Each model's slope on position, with its 95% interval.", ("trends",), _slopes),
    Plot(
        "trend_dialogue",
        "Mean information at each position that half of the dialogues reach, with its 95% interval.",
        ("utterances",),
        _over_dialogue,
    ),
    Plot(
        "topic_curve",
        "Mean information around topic starts, by role in the new topic, with 95% intervals.",
        ("topic_curve",),
        _around_starts,
    ),
    Plot("by_label", "Information under the commonest labels, with 95% intervals.", ("by_label",), _by_label),
    Plot("context_lengths", "How closely a short context matches the full one.", ("context_lengths",), _context),
)
