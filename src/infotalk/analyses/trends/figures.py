"""The figures on trends."""

from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.topics.episodes import OPENING
from infotalk.analyses.trends.formulas import main_terms
from infotalk.catalogue.measures import measure_label
from infotalk.report.claims import claims_of
from infotalk.report.plots import COLOURS, Plot
from infotalk.report.wording import value_words
from infotalk.stats.dialogue_means import over_dialogues
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# These limits keep the figures legible.
_MOST_BINS = 40
_MOST_LABELS = 20
_MODELS = {
    "dialogue": "over the dialogue",
    "dialogue_alone": "over the dialogue without context",
    "topic": "within a topic",
    "topic_later": "within topics after the first",
    "initiator": "for a topic's opener",
    "responder": "for those who respond",
    "interaction": "for the opener less the others",
}
# Under the label of each panel's axis, the claims that it draws.
_PANELS = {
    "Slope of {value} on log position": {
        "dialogue_trend": "over a dialogue",
        "role_trend": "over a dialogue: {role}",
        "role_trend_gap": "over a dialogue: {role} less the others",
        "topic_trend": "within a topic",
        "initiator_trend": "within a topic: its opener",
        "responder_trend": "within a topic: the others",
        "role_gap": "within a topic: its opener less the others",
    },
    "Change in {value}": {
        "early_change": "early change that levels off",
        "convergence": "narrowing of the gap within a topic",
    },
}


def _band(axes: "Axes", x: pd.Series, rows: pd.DataFrame, *, label: str | None = None) -> str:
    (line,) = axes.plot(x, rows["mean"], marker=".", label=label)
    axes.fill_between(x, rows["low"], rows["high"], color=line.get_color(), alpha=0.2, linewidth=0)
    return str(line.get_color())


def _intervals(axes: "Axes", rows: pd.DataFrame, *, middle: str, names: list[str]) -> None:
    places = np.arange(len(rows))
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.hlines(places, rows["low"], rows["high"])
    axes.plot(rows[middle], places, "o")
    axes.set_yticks(places, names)
    axes.set_ylim(len(rows) - 0.5, -0.5)


def _papers_slopes(figure: "Figure", tables: Tables, details: Details) -> None:
    rows = main_terms(tables["trends"]).dropna(subset="se").set_index("model")
    rows = rows.loc[[model for model in _MODELS if model in rows.index]]
    if rows.empty:
        return
    axes = figure.subplots()
    _intervals(axes, rows, middle="estimate", names=[_MODELS[model] for model in rows.index])
    if rows["shuffled"].notna().any():
        axes.plot(rows["shuffled"], np.arange(len(rows)), "x", label="shuffled talk")
        figure.legend(loc="outside upper right")
    scale = "log " if rows["scale"].iloc[0] == "log" else ""
    axes.set_title("Maës et al.'s models, openings included. No claim was tested.", loc="left", fontsize="medium")
    axes.set_xlabel(f"Slope of {scale}{value_words(details['trends']['value'])} on log position")


def _claimed(axes: "Axes", claims: pd.DataFrame, names: dict[str, str], measures: list[str]) -> None:
    """A line for each claim that is named, with a dot and an interval for each measure. A found claim's dot is full."""
    claims = claims.iloc[np.argsort(claims["claim"].map(list(names).index), kind="stable")]
    places, lines = pd.factorize(np.array([names[row.claim].format(role=row.level_a) for row in claims.itertuples()]))
    axes.axvline(0, color="grey", linewidth=0.8)
    for number, (measure, colour) in enumerate(zip(measures, COLOURS, strict=False)):
        is_own = (claims["measure"] == measure).to_numpy()
        rows, heights = claims[is_own], places[is_own] + 0.3 * (number - (len(measures) - 1) / 2)
        axes.hlines(heights, rows["low"], rows["high"], color=colour, label=measure_label(measure))
        faces = np.where(rows["verdict"] == "found", colour, "white")
        axes.scatter(rows["estimate"], heights, s=25, facecolors=faces, edgecolors=colour, zorder=3)
    axes.set_yticks(range(len(lines)), [line[:50] for line in lines])
    axes.set_ylim(len(lines) - 0.5, -0.5)


def _slopes(figure: "Figure", tables: Tables, details: Details) -> None:
    claims = claims_of(tables, "trends").dropna(subset="p").sort_index()
    panels = [(claims[claims["claim"].isin(names)], names, label) for label, names in _PANELS.items()]
    panels = [panel for panel in panels if len(panel[0])]
    if not panels:
        _papers_slopes(figure, tables, details)
        return
    heights = [len(rows.drop_duplicates(["claim", "level_a"])) for rows, _, _ in panels]
    grid = figure.subplots(len(panels), height_ratios=heights, squeeze=False)[:, 0]
    value = "the log of the value" if (tables["trends"]["scale"] == "log").all() else "the value"
    for axes, (rows, names, label) in zip(grid, panels, strict=True):
        _claimed(axes, rows, names, measures=list(claims["measure"].unique()))
        axes.set_xlabel(label.format(value=value))
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper right")
    figure.set_figheight(0.6 + 0.6 * len(panels) + 0.33 * sum(heights))


def _claimed_slope(
    axes: "Axes", tables: Tables, claim: str, *, value: str, curve: pd.Series, shift: int = 0, **style: Any
) -> None:
    """Draw a claim's slope, and the two ends of its interval, through the middle of some means.

    The `curve` has them by position, which is drawn less `shift`.
    """
    rows = claims_of(tables, "trends").dropna(subset="p").query("claim == @claim and measure == @value")
    if rows.empty or len(curve) < 2:
        return
    log_position = np.log(curve.index.to_numpy(float))
    changes = np.outer(rows.iloc[0][["estimate", "low", "high"]].to_numpy(float), log_position - log_position.mean())
    is_logged = tables["trends"]["scale"].iloc[0] == "log"
    line, *ends = curve.mean() * np.exp(changes) if is_logged else curve.mean() + changes
    axes.plot(curve.index - shift, line, "--", **style)
    axes.plot(curve.index - shift, np.transpose(ends), color=style["color"], linewidth=0.5)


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
        _band(axes, curve["position"], curve, label="plain mean, with no control")
        axes.axvspan(0, OPENING * reach, color="grey", alpha=0.15, linewidth=0, label="a typical opening")
        body = curve.set_index("position")["mean"].loc[lambda means: means.index > OPENING * reach]
        _claimed_slope(
            axes, tables, "dialogue_trend", value=value, curve=body, color="black", label="the claim's slope"
        )
        figure.legend(loc="outside upper right", ncols=3)
        axes.locator_params("x", integer=True)
        axes.set(xlabel="Position in the dialogue", ylabel=fill(measure_label(value), 32))


def _around_starts(figure: "Figure", tables: Tables, details: Details) -> None:
    if tables["topic_curve"].empty:
        return
    axes = figure.subplots()
    axes.axvline(0, color="grey", linewidth=0.8)
    for role, rows in tables["topic_curve"].groupby("role"):
        colour = _band(axes, rows["offset"], rows, label=f"{role}, plain mean")
        means = rows["mean"].set_axis(rows["offset"] + 1).loc[lambda means: means.index > 0]
        style = {"color": colour, "label": f"{role}, the claim's slope"}
        _claimed_slope(axes, tables, f"{role}_trend", value=details["trends"]["value"], curve=means, shift=1, **style)
        if rows["shuffled"].notna().any():
            axes.plot(rows["offset"], rows["shuffled"], ":", color=colour, label=f"{role}, shuffled talk")
    axes.locator_params("x", integer=True)
    axes.set_xlabel("Utterances from the start of a new topic")
    axes.set_ylabel(fill(measure_label(details["trends"]["value"]), 32))
    figure.legend(loc="outside upper right", ncols=2)


def _by_label(figure: "Figure", tables: Tables, details: Details) -> None:
    rows = tables["by_label"].dropna(subset="difference").nlargest(_MOST_LABELS, "n").sort_values(["by", "difference"])
    if len(rows):
        axes = figure.subplots()
        _intervals(axes, rows, middle="difference", names=[f"{row.by}: {row.label}"[:40] for row in rows.itertuples()])
        axes.set_xlabel(f"{measure_label(details['trends']['value'])},\nless that of the rest of the dialogue")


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
        "How fast the value rises or falls with position: the claims' estimates, with 95% intervals. A full dot is "
        "a claim that was found. If no claim could be tested, the figure shows the paper's models, and says so.",
        ("trends",),
        _slopes,
    ),
    Plot(
        "trend_dialogue",
        "The mean value by position, as far as half of the dialogues go, with its 95% interval. The dashed line is "
        "the slope of the claim, and the thin ones are its interval. The claim allows for the opening and for the "
        "growth of context, and the plain means do not.",
        ("utterances",),
        _over_dialogue,
    ),
    Plot(
        "topic_curve",
        "The mean value around topic starts, with 95% intervals. The initiator is the speaker who opens the topic. "
        "Dashed lines are the slopes of the claims, which have controls that the plain means lack, and thin lines "
        "are their intervals.",
        ("topic_curve",),
        _around_starts,
    ),
    Plot("by_label", "Information under the commonest labels, with 95% intervals.", ("by_label",), _by_label),
    Plot("context_lengths", "How closely a short context matches the full one.", ("context_lengths",), _context),
)
