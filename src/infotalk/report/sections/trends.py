"""Whether information rises or falls over dialogues and topics, and how evenly it is spread."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.report.section import Facts, Plot, Section
from infotalk.report.wording import counted, interval, p_value, value_name, value_words
from infotalk.stats.dialogue_means import over_dialogues
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# By model, the one that shows what is left of it once the build-up of context is taken out.
_CONTROLS = {
    "dialogue": ("dialogue_alone", "Context building up can lower it by itself; without context, it"),
    "topic": ("topic_later", "Without each dialogue's first topic, in which context builds up, it"),
}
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


def slopes(trends: pd.DataFrame) -> pd.DataFrame:
    """By model, the row that answers its question, if it could be fitted."""
    asked = np.where(trends["model"] == "interaction", "initiator:log_position", "log_position")
    return trends[trends["term"] == asked].dropna(subset="p").set_index("model")


def _size(row: pd.Series, name: str = "slope") -> str:
    control = f"; shuffled talk gives {row['shuffled']:+.3f}, and against that" if pd.notna(row["shuffled"]) else ","
    return f"{name} {row['estimate']:+.3f}, {interval(row['low'], row['high'], '.3f')}{control} {p_value(row['p'])}"


def _course(row: pd.Series) -> str:
    if pd.notna(row["shuffled"]):
        side = "above" if row["estimate"] > row["shuffled"] else "below"
        verdict = f"has a slope {side} that of shuffled talk" if row["p"] < 0.05 else "moves as in shuffled talk"
    elif row["p"] < 0.05:
        change = np.log(2) * row["estimate"]
        amount = f"{abs(np.expm1(change)):.1%}" if row["scale"] == "log" else f"{abs(change):.3g}"
        verdict = f"{'rises' if change > 0 else 'falls'} by {amount} each time the position doubles"
    else:
        verdict = "shows no clear trend"
    return f"{verdict} ({_size(row)})"


def _roles(trends: pd.DataFrame, row: pd.Series) -> str:
    """Roles converge if the gap between them is smaller ten utterances into a topic than at its second."""
    terms = trends[trends["model"] == "interaction"].set_index("term")
    gap, slope = (terms["estimate"] - terms["shuffled"].fillna(0))[["initiator", "initiator:log_position"]]
    early, late = gap + slope * np.log([2, 10])
    course = "they cross" if early * late < 0 else "they converge" if abs(late) < abs(early) else "they diverge"
    verdict = f"differ, and {course}" if row["p"] < 0.05 else "do not clearly differ: no evidence that they converge"
    return (
        f"After a topic's first utterance, the two roles' slopes {verdict} ({_size(row, 'initiator less responder')})."
    )


def _models(trends: pd.DataFrame, value: str, source: str | None) -> list[str]:
    fitted, topic = slopes(trends), "a labelled topic" if source == "labels" else "an automatic topic"
    subjects = {"dialogue": f"Over a dialogue, {value}", "topic": f"Within {topic}, {value}"}
    if trends["n"][trends["model"] == "responder"].any():
        subjects["initiator"] = "For the speaker who opens a topic, it"
        subjects["responder"] = "For those who respond, it"
    lines = []
    for model in filter(fitted.index.__contains__, subjects):
        said = [(model, subjects[model]), _CONTROLS.get(model, ("", ""))]
        lines.append(" ".join(f"{start} {_course(fitted.loc[one])}." for one, start in said if one in fitted.index))
    if "interaction" in fitted.index:
        lines.append(_roles(trends, fitted.loc["interaction"]))
    if (fitted["fit"] == "least squares").any():
        lines.append("With so few dialogues, these slopes describe them alone, and their intervals may be too narrow.")
    return lines or [f"No trend in {value} could be fitted: there are too few values, or they do not vary."]


def _uniformity(table: pd.DataFrame) -> list[str]:
    lines = []
    for row in table.dropna(subset="p").itertuples():
        verdict = "about as even as" if row.p >= 0.05 else "more even than" if row.ratio < 1 else "less even than"
        lines.append(
            f"Between neighbouring {row.level}, information is {verdict} in shuffled order: squared steps are "
            f"{row.ratio:.2f} times as large ({interval(row.low, row.high)})."
        )
    return lines


def _labels(table: pd.DataFrame, value: str) -> list[str]:
    lines = []
    for name, rows in table.dropna(subset="q").groupby("by", sort=False):
        clear = rows[rows["q"] < 0.05].sort_values("difference")
        ends = [
            f"{row.label} ({row.difference:+.3g}, {interval(row.low, row.high, '.3g')})"
            for row in clear.iloc[np.unique([0, len(clear) - 1])[: len(clear)]].itertuples()
        ]
        lines.append(
            f"By {name}, {value} differs from the rest of the dialogue for {len(clear):,} of "
            f"{counted(len(rows), 'label')} (q < .05){': ' if ends else ''}{' up to '.join(ends)}."
        )
    return lines


def findings(facts: Facts) -> list[str]:
    about, dialogues = facts.details["trends"], facts.tables["dialogues"]
    lines = _models(facts.tables["trends"], value_name(about["value"]), about["topics"])
    if about["contextual"] and facts.tables["trends"]["shuffled"].notna().any():
        lines.append(
            "Shuffled talk's values in context are predicted, not scored, so those p values are approximate; "
            "--value h_alone_norm needs no such step."
        )
    lines += _uniformity(facts.tables["uniformity"])
    if "bits_per_second" in dialogues and (rates := dialogues["bits_per_second"].dropna()).size:
        spread = f" ({rates.min():.1f} to {rates.max():.1f} by dialogue)" if len(rates) > 1 else ""
        lines.append(f"Speech carries {rates.mean():.1f} bits a second{spread}.")
    if "by_label" in facts.tables:
        lines += _labels(facts.tables["by_label"], value_name(about["value"]))
    if "context_lengths" in facts.tables:
        steps = ", ".join(f"{row.r:.2f} with {row.context}" for row in facts.tables["context_lengths"].itertuples())
        lines.append(f"Information correlates with its full-context value by {steps} earlier utterances.")
    return lines


def methods(facts: Facts) -> str:
    fitted = facts.tables["trends"].dropna(subset="fit")
    if fitted.empty:
        return ""
    within = {"labels": " and in the labelled topic", "automatic": " and in the automatic topic"}
    source = facts.details["trends"]["topics"] if (fitted["model"] == "topic").any() else None
    ways = {
        "mixed": "linear mixed models with a random intercept and slope by dialogue (REML, Satterthwaite's degrees "
        "of freedom)",
        "least squares": "least squares where there were too few dialogues for random effects",
    }
    shuffled = " Slopes on automatic topics were tested against those of shuffled, re-segmented dialogues."
    return (
        f"Following Maës et al. (2022), we regressed {'the log of ' * (fitted['scale'].iloc[0] == 'log')}"
        f"{value_words(facts.details['trends']['value'])} on log position in the "
        f"dialogue{within.get(source or '', '')}, by "
        f"{', or by '.join(ways[fit] for fit in fitted['fit'].unique())}.{shuffled * (source == 'automatic')}"
    )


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


SECTION = Section(
    findings,
    methods,
    question="Does information rise or fall as a dialogue or a topic goes on?",
    plots=(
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
    ),
    terms=(
        ("slope", r"slope [+-]", "The change in the value, usually logged, for each unit of log position."),
        ("surprisal_, value_", r"surprisal_|value_", "How uneven information is over words, or over utterances."),
    ),
    ours={
        "trends": "model term fit value scale topics",
        "topic_curve": "role",
        "uniformity": "level",
        "by_label": "by",
    },
)
