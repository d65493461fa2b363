"""Whether information rises or falls over dialogues and topics, and how evenly it is spread."""

from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.trends.spec import RESCORED, SEGMENTED
from infotalk.catalogue.measures import measure_label, measure_name
from infotalk.report.claims import claim_lines, claims_of, compared, difference, pick
from infotalk.report.section import Facts, Line, Lines, Plot, Section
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
_WHERE = {
    "dialogue_trend": "over a dialogue",
    "role_trend": "over a dialogue for the role {role}",
    "topic_trend": "within {topic}",
    "initiator_trend": "within {topic}, for the speaker who opens it",
    "responder_trend": "within {topic}, for those who respond",
}
_BEYOND = {SEGMENTED: ", beyond shuffled talk", RESCORED: ", beyond shuffled talk that is scored again"}
_FITS = {
    "mixed": "linear mixed models with a random intercept and slope by dialogue (REML, Satterthwaite's degrees "
    "of freedom)",
    "least squares": "least squares where there were too few dialogues for random effects",
}
_TESTS = {
    "role_trend_gap": " Each role's slope was also set against that of the other speakers.",
    "role_gap": " The slope of the speaker who opened a topic was set against that of the others.",
    "evenness": " Evenness was the squared steps between neighbouring utterances, relative to their mean over all "
    "orders of each speaker's values.",
    "label": " Each label's utterances were set against the other labelled ones of their dialogue.",
}
_MODELS = {
    "dialogue": "in the dialogue",
    "dialogue_alone": "in the dialogue, without context",
    "topic": "in the topic",
    "topic_later": "in topics after the first",
    "initiator": "in the topic: its opener",
    "responder": "in the topic: the others",
    "interaction": "the opener less the others",
}


def _is_logged(row: Any, facts: Facts) -> bool:
    """Whether a claim's measure was taken as its log. It is the analysed value, or that value without context."""
    fits = facts.tables["trends"]
    own = fits[fits["value"] == row.measure]
    # A report without text may give the analysed value an alias in `claims`. That value's fit is the first.
    return bool((own if len(own) else fits)["scale"].iloc[0] == "log")


def _topic_kind(facts: Facts) -> str:
    return "labelled" if facts.details["trends"]["topics"] == "labels" else "automatic"


def _a_topic(facts: Facts) -> str:
    return "a labelled topic" if _topic_kind(facts) == "labelled" else "an automatic topic"


def _is_sampled(facts: Facts) -> bool:
    return not facts.details["trends"].get("rescored_all")


def _size(row: Any, facts: Facts, noun: str) -> str:
    size = difference(row, noun)
    return f"on a sample, {size}" if row.control == RESCORED and _is_sampled(facts) else size


def trend_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    change = np.log(2) * row.estimate
    amount = f"{abs(np.expm1(change)):.1%}" if _is_logged(row, facts) else f"{abs(change):.3g}"
    doubling = f"by {amount} each time the position doubles"
    course = pick(way, "has a trend", higher=f"rises {doubling}", lower=f"falls {doubling}")
    where = _WHERE[row.claim].format(topic=_a_topic(facts), role=row.level_a)
    return f"{measure_name(row.measure)} {course} {where}{_BEYOND.get(row.control, '')}", _size(row, facts, "slope")


def role_gap_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = pick(way, "has another slope", higher="has a more upward slope", lower="has a more downward slope")
    measure = measure_name(row.measure)
    claimed = f"as {_a_topic(facts)} goes on, {measure} {how} for the speaker who opened it than for others"
    return claimed + _BEYOND.get(row.control, ""), _size(row, facts, "difference in slopes")


def role_trend_gap_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    slope = f"the slope of {measure_name(row.measure)} over a dialogue"
    claimed = f"for the role {row.level_a}, {slope} {compared(way)} for the other speakers"
    return claimed + _BEYOND.get(row.control, ""), _size(row, facts, "difference in slopes")


def evenness_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = compared(way, "less even", "more even")
    claimed = f"{measure_name(row.measure)} {how} in shuffled order from one utterance to the next"
    return claimed, _size(row, facts, "relative change in squared steps")


def label_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    measure = measure_name(row.measure)
    claimed = f"where {row.by} is {row.level_a}, {measure} {compared(way)} in the rest of the dialogue"
    noun = "log ratio" if _is_logged(row, facts) else "difference"
    return claimed + _BEYOND.get(row.control, ""), _size(row, facts, noun)


def findings(facts: Facts) -> Lines:
    rows = claims_of(facts.tables, "trends")
    is_found = rows["verdict"] == "found"
    is_main = rows["claim"].isin(["dialogue_trend", "topic_trend"]) | is_found
    lines = claim_lines(pd.concat([rows[is_main], rows[~is_main]]), facts, n_others=(is_main & ~is_found).sum())
    is_open = (rows["control"] == RESCORED) & (rows["verdict"] == "unclear")
    if _is_sampled(facts) and is_open.any() and rows["n"][is_open].max() < rows["n"].max():
        advice = "The value in context was tested on a sample. For a surer test: --rescore all"
        lines.append(Line(advice, is_aside=True))
    if facts.has("dialogues", "bits_per_second"):
        rates = facts.tables["dialogues"]["bits_per_second"].dropna()
        spread = f" ({rates.min():.1f} to {rates.max():.1f} by dialogue)" if len(rates) > 1 else ""
        lines.append(f"Speech carries {rates.mean():.1f} bits a second{spread}.")
    if "context_lengths" in facts.tables:
        steps = ", ".join(f"{row.r:.2f} with {row.context}" for row in facts.tables["context_lengths"].itertuples())
        sentence = f"Information correlates with its full-context value by {steps} earlier utterances."
        lines.append(Line(sentence, is_aside=True))
    return lines


def methods(facts: Facts) -> str:
    fitted = facts.tables["trends"].dropna(subset="fit")
    if fitted.empty:
        return ""
    value = value_words(facts.details["trends"]["value"])
    if fitted["scale"].iloc[0] == "log":
        value = f"the log of {value}"
    in_topic = f" and in the {_topic_kind(facts)} topic" if (fitted["model"] == "topic").any() else ""
    fits = ", or by ".join(_FITS[fit] for fit in fitted["fit"].unique())
    text = f"Following Maës et al. (2022), we regressed {value} on log position in the dialogue{in_topic}, by {fits}."
    if not facts.has("claims", "p"):
        return text
    text += (
        " The tests were of slopes within dialogues, or within one speaker's part of a topic, with each dialogue's "
        "opening (the first tenth, or the first third if the slope flattened later) and last twentieth set aside, and "
        "with a model's values taken less their mean at that length."
    )
    tested = claims_of(facts.tables, "trends").dropna(subset="p")
    text += "".join(sentence for kind, sentence in _TESTS.items() if kind in set(tested["claim"]))
    if SEGMENTED in set(tested["control"]):
        text += " Slopes on automatic topics were set against shuffled, re-segmented dialogues."
    if RESCORED in set(tested["control"]):
        rescored = "a sample that was" if _is_sampled(facts) else "all of the talk,"
        text += f" Values in context were set against {rescored} shuffled and scored again."
    return text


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


def _slopes(figure: "Figure", tables: Tables, details: Details) -> None:
    trends = tables["trends"]
    main_term = np.where(trends["model"] == "interaction", "initiator:log_position", "log_position")
    rows = trends[trends["term"] == main_term].dropna(subset="se").set_index("model")
    rows = rows.loc[[model for model in _MODELS if model in rows.index]]
    if rows.empty:
        return
    axes = figure.subplots()
    _intervals(axes, rows, middle="estimate", names=[_MODELS[model] for model in rows.index])
    if rows["shuffled"].notna().any():
        axes.plot(rows["shuffled"], np.arange(len(rows)), "x", label="shuffled talk")
        figure.legend(loc="outside upper right")
    scale = "log " if rows["scale"].iloc[0] == "log" else ""
    axes.set_xlabel(f"Slope of {scale}{value_words(details['trends']['value'])} on log position")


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
        _band(axes, curve["position"], curve)
        axes.locator_params("x", integer=True)
        axes.set(xlabel="Position in the dialogue", ylabel=fill(measure_label(value), 32))


def _around_starts(figure: "Figure", tables: Tables, details: Details) -> None:
    if tables["topic_curve"].empty:
        return
    axes = figure.subplots()
    axes.axvline(0, color="grey", linewidth=0.8)
    for role, rows in tables["topic_curve"].groupby("role"):
        colour = _band(axes, rows["offset"], rows, label=str(role))
        if rows["shuffled"].notna().any():
            axes.plot(rows["offset"], rows["shuffled"], ":", color=colour, label=f"{role}, shuffled talk")
    axes.locator_params("x", integer=True)
    axes.set_xlabel("Utterances from the start of a new topic")
    axes.set_ylabel(fill(measure_label(details["trends"]["value"]), 32))
    axes.legend()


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


SECTION = Section(
    findings,
    methods,
    question="Does information rise or fall as a dialogue or a topic goes on?",
    plots=(
        Plot(
            "trend_slopes",
            "How fast the value rises or falls with position, in Maës et al.'s models, with 95% intervals. The dots "
            "include the openings and have no control taken off, so they may show a trend that the claims do not.",
            ("trends",),
            _slopes,
        ),
        Plot(
            "trend_dialogue",
            "The mean value by position, as far as half of the dialogues go, with its 95% interval.",
            ("utterances",),
            _over_dialogue,
        ),
        Plot(
            "topic_curve",
            "The mean value around topic starts, with 95% intervals. The initiator is the speaker who opens the topic.",
            ("topic_curve",),
            _around_starts,
        ),
        Plot("by_label", "Information under the commonest labels, with 95% intervals.", ("by_label",), _by_label),
        Plot("context_lengths", "How closely a short context matches the full one.", ("context_lengths",), _context),
    ),
    terms=(
        ("slope", r"slope [+-]", "How much one thing changes with another; in a trend, log value with log position."),
        ("surprisal_, value_", r"surprisal_|value_", "How uneven information is over words, or over utterances."),
    ),
    ours={
        "trends": "model term fit value scale topics",
        "topic_curve": "role",
        "uniformity": "level",
        "by_label": "by",
    },
)
