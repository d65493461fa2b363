"""Whether information rises or falls over dialogues and topics, and how evenly it is spread."""

import numpy as np
import pandas as pd

from infotalk.report.sections import Details
from infotalk.report.wording import counted, interval, p_value
from infotalk.store.tables import Tables

# By model, the one that shows what is left of it once the build-up of context is taken out.
_CONTROLS = {
    "dialogue": ("dialogue_alone", "Context building up can lower it by itself; without context, it"),
    "topic": ("topic_later", "Without each dialogue's first topic, in which context builds up, it"),
}


def value_name(column: str) -> str:
    """A column as a sentence names it."""
    return f"information ({column})" if column.startswith(("h_alone", "h_context")) else column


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


def findings(tables: Tables, details: Details) -> list[str]:
    about, dialogues = details["trends"], tables["dialogues"]
    lines = _models(tables["trends"], value_name(about["value"]), about["topics"])
    if about["contextual"] and tables["trends"]["shuffled"].notna().any():
        lines.append(
            "Shuffled talk's values in context are predicted, not scored, so those p values are approximate; "
            "--value h_alone_norm needs no such step."
        )
    lines += _uniformity(tables["uniformity"])
    if "bits_per_second" in dialogues and (rates := dialogues["bits_per_second"].dropna()).size:
        spread = f" ({rates.min():.1f} to {rates.max():.1f} by dialogue)" if len(rates) > 1 else ""
        lines.append(f"Speech carries {rates.mean():.1f} bits a second{spread}.")
    if "by_label" in tables:
        lines += _labels(tables["by_label"], value_name(about["value"]))
    if "context_lengths" in tables:
        steps = ", ".join(f"{row.r:.2f} with {row.context}" for row in tables["context_lengths"].itertuples())
        lines.append(f"Information correlates with its full-context value by {steps} earlier utterances.")
    return lines
