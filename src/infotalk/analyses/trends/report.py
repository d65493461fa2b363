"""Whether information rises or falls over dialogues and topics, and how evenly it is spread."""

from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.topics.episodes import OPENING
from infotalk.analyses.trends.formulas import main_terms
from infotalk.analyses.trends.spec import BEGUN_ELSEWHERE, CLAIM_OF_MODEL, RESCORED, SAME_CONTEXT, SEGMENTED
from infotalk.catalogue.measures import measure_label, measure_name
from infotalk.report.claims import claim_lines, claims_of, compared, difference, pick
from infotalk.report.section import COLOURS, Facts, Line, Lines, Plot, Section
from infotalk.report.wording import listed, value_words
from infotalk.stats.claims import LEVEL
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
_BEYOND = {
    SEGMENTED: ", beyond shuffled talk",
    RESCORED: ", beyond shuffled talk that is scored again",
    BEGUN_ELSEWHERE: ", allowing for the growth of context",
    SAME_CONTEXT: ", allowing for the amount of context",
}
_MAIN_CLAIMS = ("dialogue_trend", "topic_trend", "initiator_trend", "responder_trend", "convergence")
_FITS = {
    "mixed": "linear mixed models with a random intercept and slope by dialogue (REML, Satterthwaite's degrees "
    "of freedom)",
    "least squares": "least squares where there were too few dialogues for random effects",
}
_TESTS = {
    "early_change": " An early change was the difference between the first third (less the first tenth) and the rest, "
    "which also had to exceed what the later slope would give.",
    "role_trend_gap": " Each role's slope was also set against that of the other speakers.",
    "role_gap": " The slope of the speaker who opened a topic was set against that of the others.",
    "convergence": " Convergence was the size of the fitted gap between them at a topic's second utterance, less its "
    "size at the last.",
    "evenness": " Evenness was the squared steps between neighbouring utterances, relative to their mean over all "
    "orders of each speaker's values, without listeners' brief interjections and the line after each.",
    "label": " Each label's utterances were set against the other labelled ones of their dialogue.",
}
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


def _amount(change: float, row: Any, facts: Facts) -> str:
    return f"{abs(np.expm1(change)):.1%}" if _is_logged(row, facts) else f"{abs(change):.3g}"


def trend_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    doubling = f"by {_amount(np.log(2) * row.estimate, row, facts)} each time the position doubles"
    course = pick(way, "has a trend", higher=f"rises {doubling}", lower=f"falls {doubling}")
    where = _WHERE[row.claim].format(topic=_a_topic(facts), role=row.level_a)
    return f"{measure_name(row.measure)} {course} {where}{_BEYOND.get(row.control, '')}", difference(row, "slope")


def early_change_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    amount = _amount(row.estimate, row, facts)
    course = pick(way, "changes", higher=f"rises by {amount}", lower=f"falls by {amount}")
    claimed = (
        f"{measure_name(row.measure)} {course} over a dialogue's first third, greetings aside, and then levels off"
    )
    noun = "log ratio" if _is_logged(row, facts) else "difference"
    return claimed + _BEYOND.get(row.control, ""), difference(row, f"in the weaker test, {noun}")


def convergence_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    course = pick(way, "narrows or widens", higher="narrows", lower="widens")
    gap = f"the gap in {measure_name(row.measure)} between the speaker who opens {_a_topic(facts)} and the others"
    claimed = f"{gap} {course} as it goes on{_BEYOND.get(row.control, '')}"
    if pd.isna(row.observed):
        return claimed, difference(row)
    if way:  # The side is known only at the end where the gap is wider.
        is_higher = (row.observed if way > 0 else row.expected) > 0
        claimed += f", and the opener {'starts' if way > 0 else 'ends'} {'higher' if is_higher else 'lower'}"
    ends = f"the opener less the others{' in logs' if _is_logged(row, facts) else ''}, early against late"
    return claimed, f"{ends}, is {difference(row, 'narrowing')}"


def role_gap_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = pick(way, "has another slope", higher="has a more upward slope", lower="has a more downward slope")
    measure = measure_name(row.measure)
    claimed = f"as {_a_topic(facts)} goes on, {measure} {how} for the speaker who opened it than for others"
    return claimed + _BEYOND.get(row.control, ""), difference(row, "difference in slopes")


def role_trend_gap_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    slope = f"the slope of {measure_name(row.measure)} over a dialogue"
    claimed = f"for the role {row.level_a}, {slope} {compared(way)} for the other speakers"
    return claimed + _BEYOND.get(row.control, ""), difference(row, "difference in slopes")


def evenness_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = compared(way, "less even", "more even")
    claimed = f"{measure_name(row.measure)} {how} in shuffled order from one utterance to the next"
    return claimed, difference(row, "relative change in squared steps")


def label_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    measure = measure_name(row.measure)
    claimed = f"where {row.by} is {row.level_a}, {measure} {compared(way)} in the rest of the dialogue"
    noun = "log ratio" if _is_logged(row, facts) else "difference"
    return claimed + _BEYOND.get(row.control, ""), difference(row, noun)


def _against_the_table(facts: Facts, claims: pd.DataFrame) -> Lines:
    """What a reader of the table `trends` needs to know if a slope there seems to contradict its claim."""
    if claims.empty:
        return []
    fits = main_terms(facts.tables["trends"]).assign(claim=lambda rows: rows["model"].map(CLAIM_OF_MODEL))
    fits = fits[(fits["p"] < LEVEL) & (fits["model"] != "topic_later")]
    fits = fits[["claim", "model"]].assign(measure=fits["value"], slope=fits["estimate"])
    pairs = fits.merge(claims.dropna(subset="p"), on=["claim", "measure"])
    opposed = pairs[(pairs["slope"] * pairs["estimate"] < 0) | ~pairs["slope"].between(pairs["low"], pairs["high"])]
    if opposed.empty:
        return []
    slopes = listed([f"{row.slope:+.3f} {_MODELS[row.model]}" for row in opposed.itertuples()])
    return [
        f"The table trends has other slopes than these: {slopes}. They are from Maës et al.'s models, which keep "
        "the openings and lack these tests' controls."
    ]


def findings(facts: Facts) -> Lines:
    rows = claims_of(facts.tables, "trends")
    is_found = rows["verdict"] == "found"
    is_twin = rows["measure"].isin(facts.tables["trends"].query("model == 'dialogue_alone'")["value"])
    # The twin without context answers a main question only where the value itself could not be tested.
    is_answered = rows["claim"].isin(rows["claim"][~is_twin & rows["p"].notna()])
    is_main = (rows["claim"].isin(_MAIN_CLAIMS) & ~(is_twin & is_answered)) | is_found
    lines = claim_lines(pd.concat([rows[is_main], rows[~is_main]]), facts, n_others=(is_main & ~is_found).sum())
    lines += _against_the_table(facts, rows)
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
    tested = claims_of(facts.tables, "trends").dropna(subset="p")
    if tested.empty:
        return text
    text += (
        " The tests were of slopes within dialogues, or within one speaker's part of a topic, with each dialogue's "
        "opening (the first tenth, or the first third if the slope flattened later) and close set aside, and "
        "with a model's values taken less their mean at that length."
    )
    text += "".join(sentence for kind, sentence in _TESTS.items() if kind in set(tested["claim"]))
    if SEGMENTED in set(tested["control"]):
        text += " Slopes on automatic topics were set against shuffled, re-segmented dialogues."
    if SAME_CONTEXT in set(tested["control"]):
        text += " Within topics, a value in context was taken less a curve in the log of the amount of earlier talk."
    if BEGUN_ELSEWHERE in set(tested["control"]):
        talk = _rescored(facts, BEGUN_ELSEWHERE, "begun at a random utterance, continued round from the end,")
        text += f" Changes over the dialogue in context were set against {talk}."
    if RESCORED in set(tested["control"]):
        text += f" Other effects that context can make were set against {_rescored(facts, RESCORED, 'shuffled')}."
    return text


def _rescored(facts: Facts, control: str, how: str) -> str:
    counts, n_dialogues = facts.details["trends"].get("n_rescored"), len(facts.tables["dialogues"])
    if not isinstance(counts, dict):
        return f"talk that was {how} and scored again"
    if counts[control] == n_dialogues:
        return f"all of the talk, {how} and scored again"
    return (
        f"{counts[control]:,} of the {n_dialogues:,} dialogues, {how} and scored again; the real effects were those of "
        "all the talk, and the intervals include the error of both"
    )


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


SECTION = Section(
    findings,
    methods,
    question="Does information rise or fall as a dialogue or a topic goes on?",
    plots=(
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
    ),
    terms=(
        ("slope", r"slope [+-]", "How much one thing changes with another; in a trend, log value with log position."),
        ("surprisal_, value_", r"surprisal_|value_", "How uneven information is within utterances, or between them."),
    ),
    ours={
        "trends": "model term fit value scale topics claim",
        "topic_curve": "role",
        "uniformity": "level",
        "by_label": "by",
    },
)
