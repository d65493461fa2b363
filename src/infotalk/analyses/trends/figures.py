"""The figures on trends."""

from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.analyses.topics.episodes import OPENING, ROLES
from infotalk.analyses.trends.formulas import main_terms
from infotalk.catalogue.measures import measure_label
from infotalk.report.claim_figures import Panel, above_claims, draw_claims, tested
from infotalk.report.plots import COLOURS, GREY, Plot, draw_band, explain
from infotalk.report.wording import value_words
from infotalk.stats.dialogue_means import over_dialogues
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_BINS = 40  # More points would not be legible.
_MODELS = {
    "dialogue": "over the dialogue",
    "dialogue_alone": "over the dialogue without context",
    "topic": "within a topic",
    "topic_later": "within topics after the first",
    "initiator": "for a topic's initiator",
    "responder": "for its responders",
    "interaction": "for the initiator less the responders",
}
_SLOPES = {
    "dialogue_trend": "Over a dialogue",
    "role_trend": "Over a dialogue: {role}",
    "role_trend_gap": "Over a dialogue: {role} less the others",
    "topic_trend": "Within a topic",
    "initiator_trend": "Within a topic: the initiator",
    "responder_trend": "Within a topic: the responders",
    "role_gap": "Within a topic: initiator less responders",
}
_CHANGES = {"early_change": "Early change that levels off", "convergence": "Narrowing of the gap within a topic"}
_ROLE_COLOURS = dict(zip(ROLES, COLOURS[2:], strict=False))  # The first two colours are the speakers'.


def _value_words(tables: Tables) -> str:
    return "the log of the value" if (tables["trends"]["scale"] == "log").all() else "the value"


def _panel(claims: pd.DataFrame, names: dict[str, str], *, axis: str, title: str = "") -> Panel:
    rows = claims[claims["claim"].isin(names)]
    rows = rows.iloc[np.argsort(rows["claim"].map(list(names).index), kind="stable")]
    return Panel(rows, lambda row: names[row.claim].format(role=row.level_a), axis, title)


def _slopes(figure: "Figure", tables: Tables, details: Details) -> None:
    value, panels = _value_words(tables), []
    for measure, claims in tested(tables, *_SLOPES, *_CHANGES).groupby("measure", sort=False):
        title = measure_label(str(measure))
        panels.append(_panel(claims, _SLOPES, axis=f"Slope of {value} on log position", title=title))
        panels.append(_panel(claims, _CHANGES, axis=f"Change in {value}", title=title))
    draw_claims(figure, panels)


def _papers_slopes(figure: "Figure", tables: Tables, details: Details) -> None:
    rows = main_terms(tables["trends"]).dropna(subset="se").set_index("model")
    rows = rows.loc[[model for model in _MODELS if model in rows.index]]
    if rows.empty:
        return
    axes, places = figure.subplots(), np.arange(len(rows))
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.hlines(places, rows["low"], rows["high"], color=GREY)
    axes.plot(rows["estimate"], places, "D", color=GREY, markersize=4)
    if rows["shuffled"].notna().any():
        axes.plot(rows["shuffled"], places, "kx")
        explain(axes, "A cross is the same slope in shuffled talk.")
    axes.set_yticks(places, [_MODELS[model] for model in rows.index])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    scale = "log " if rows["scale"].iloc[0] == "log" else ""
    axes.set_xlabel(f"Slope of {scale}{value_words(details['trends']['value'])} on log position")
    axes.set_title("Maës et al.'s models", size="medium")
    figure.set_figheight(0.9 + 0.25 * len(rows))


def _over_dialogue(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["utterances"]
    value = details["trends"]["value"]
    reach = table.groupby("dialogue")["position"].max().median()
    table = table[table["position"] <= reach]
    width = np.ceil(reach / _MOST_BINS)
    middle = (table["position"] - 1) // width * width + (width + 1) / 2
    rows = table[["dialogue"]].assign(position=middle, value=table[value].where(np.isfinite(table[value])))
    curve = over_dialogues(rows.astype({"value": float}), ["position"]).reset_index()
    if len(curve) > 1:
        axes = figure.subplots()
        axes.plot(curve["position"], curve["mean"], marker=".", color=COLOURS[0])
        draw_band(axes, curve["position"], curve, colour=COLOURS[0])
        axes.axvspan(0, OPENING * reach, color=GREY, alpha=0.15, linewidth=0)
        if table["dialogue"].nunique() > 1:
            explain(axes, "The curve goes as far as half of the dialogues do.")
        axes.locator_params("x", integer=True)
        axes.set(xlabel="Position in the dialogue", ylabel=fill(measure_label(value), 32))


def _around_starts(figure: "Figure", tables: Tables, details: Details) -> None:
    if tables["topic_curve"].empty:
        return
    value = details["trends"]["value"]
    claims = tested(tables, "initiator_trend", "responder_trend").loc[lambda rows: rows["measure"] == value]
    slopes = _panel(claims, _SLOPES, axis=f"Slope of {_value_words(tables)} on log position")
    axes = above_claims(figure, [slopes], height=2.8).subplots()
    axes.axvline(0, color=GREY, linewidth=0.8)
    # The old topic and the new one have lines of their own, so that no slope is drawn across the change.
    curve = tables["topic_curve"]
    for (role, is_new), rows in curve.groupby(["role", curve["offset"] >= 0]):
        colour = _ROLE_COLOURS[role]
        axes.plot(rows["offset"], rows["mean"], marker=".", color=colour, label=role if is_new else None)
        draw_band(axes, rows["offset"], rows, colour=colour)
        if rows["shuffled"].notna().any():
            axes.plot(rows["offset"], rows["shuffled"], ":", color=colour)
            explain(axes, "The dotted lines come from shuffled talk.")
    if details["trends"].get("topics") == "automatic":
        explain(axes, "The topics were found automatically.")
    axes.locator_params("x", integer=True)
    axes.set(xlabel="Utterances from the start of a new topic", ylabel=fill(measure_label(value), 28))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _by_label(figure: "Figure", tables: Tables, details: Details) -> None:
    axis = f"Difference in {_value_words(tables)}"
    panels = [
        Panel(rows.sort_values("estimate"), lambda row: f"{row.by}: {row.level_a}", axis, measure_label(str(measure)))
        for measure, rows in tested(tables, "label").groupby("measure", sort=False)
    ]
    draw_claims(figure, panels)


def _context(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["context_lengths"]
    axes = figure.subplots()
    axes.plot(table["context"], table["r"], marker="o", label="in context")
    axes.plot(table["context"], table["r_norm"], marker="o", label="in context, length-normalised")
    axes.locator_params("x", integer=True)
    axes.set(xlabel="Earlier utterances given as context", ylabel="Correlation with the full context")
    axes.legend()


PLOTS = (
    Plot(
        "trend_slopes",
        "The figure shows how fast the value rises or falls as the talk goes on. A slope to the left of 0 is a fall.",
        ("trends", "claims"),
        _slopes,
    ),
    Plot(
        "topic_curve",
        "The curves show the mean value before and after a change of topic. The initiator is the speaker who opens "
        "the new topic, and the others are responders.",
        ("topic_curve", "trends"),
        _around_starts,
    ),
    Plot(
        "by_label",
        "The figure sets the utterances that have a label against the other labelled ones of their dialogue.",
        ("by_label", "claims"),
        _by_label,
    ),
    Plot(
        "trend_dialogue",
        "The curve shows the mean value from the start of a dialogue. The grey stretch is a typical opening, which "
        "no test of a trend uses.",
        ("utterances",),
        _over_dialogue,
        is_uncontrolled=True,
    ),
    Plot(
        "paper_slopes",
        "These are the slopes of Maës et al.'s models, with their 95% intervals. The models keep each dialogue's "
        "opening and do not allow for the growth of context, so their slopes can differ from a fair test's.",
        ("trends",),
        _papers_slopes,
        is_uncontrolled=True,
    ),
    Plot(
        "context_lengths",
        "The curves show how closely the values with a short context match those with the full one.",
        ("context_lengths",),
        _context,
    ),
)
