"""Whether information rises or falls over dialogues and topics, and how evenly it is spread."""

from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.trends.figures import PLOTS
from infotalk.analyses.trends.formulas import main_terms
from infotalk.analyses.trends.spec import BEGUN_ELSEWHERE, CLAIM_OF_MODEL, RESCORED, SAME_CONTEXT, SEGMENTED
from infotalk.catalogue.measures import measure_name
from infotalk.report.claims import claim_lines, claims_of, compared, difference, pick
from infotalk.report.section import Facts, Line, Lines, Section
from infotalk.report.wording import listed, value_words
from infotalk.stats.claims import LEVEL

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


SECTION = Section(
    findings,
    methods,
    question="Does information rise or fall as a dialogue or a topic goes on?",
    plots=PLOTS,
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
