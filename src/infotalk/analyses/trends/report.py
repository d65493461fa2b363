"""Whether information rises or falls over dialogues and topics, and how evenly it is spread."""

from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.trends.figures import PLOTS
from infotalk.analyses.trends.formulas import main_terms
from infotalk.analyses.trends.spec import BEGUN_ELSEWHERE, CLAIM_OF_MODEL, RESCORED, SAME_CONTEXT, SEGMENTED
from infotalk.catalogue.measures import in_result_noun, measure_name, measure_of
from infotalk.report.claims import Worded, claim_lines, claims_of, compared, either
from infotalk.report.section import Facts, Line, Lines, Question, Section
from infotalk.report.sizes import Amount, difference, in_percent, in_unit, roundly
from infotalk.report.wording import listed, titled, value_words
from infotalk.stats.claims import LEVEL

_WHOSE = {
    "role_trend": ", for {role}",
    "initiator_trend": ", for the speaker who opened it",
    "responder_trend": ", for those who did not open it",
}
_OVER_DIALOGUES = ("dialogue_trend", "role_trend", "role_trend_gap")

_MAIN_CLAIMS = ("dialogue_trend", "topic_trend", "initiator_trend", "responder_trend", "convergence")
_FITS = {
    "mixed": "linear mixed models with a random intercept and slope by dialogue (REML, Satterthwaite's degrees "
    "of freedom)",
    "least squares": "least squares where there were too few dialogues for random effects",
}
_TESTS = {
    "early_change": " An early change was the difference between the first third (less the first tenth) and the rest, "
    "which also had to exceed what the later slope would give; we report the weaker test.",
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
    return "a topic" if _topic_kind(facts) == "labelled" else "an automatically found topic"


def _value(row: Any) -> str:
    """Every test here allows for an utterance's length, so a sentence need not say that its value does too."""
    is_normalised = row.measure in ("h_alone_norm", "h_context_norm")
    return measure_name(row.measure.removesuffix("_norm") if is_normalised else row.measure)


def _is_information(column: str) -> bool:
    measure = measure_of(column)
    return measure is not None and measure.family == "information" and not measure.is_amount


def _amount(row: Any, facts: Facts) -> Amount:
    """A change in the value: in percent if its log was taken, and otherwise in its own unit."""
    if _is_logged(row, facts):
        return lambda change: f"{roundly(100 * np.expm1(change))}%"
    measure = measure_of(row.measure)
    return in_unit(in_result_noun(measure.unit) if measure and measure.unit != "ratio" else "")


def _per_doubling(row: Any, facts: Facts) -> Amount:
    """A slope on log position, as the change from any utterance to the one that is twice as far in."""
    amount, span = _amount(row, facts), "dialogue" if row.claim in _OVER_DIALOGUES else "topic"
    return lambda slope: f"{amount(np.log(2) * slope)} between an utterance and one twice as far into the {span}"


def _log_ratio(row: Any, facts: Facts) -> str:
    return difference(row, "log ratio" if _is_logged(row, facts) else "difference")


def trend_wording(row: Any, way: int, facts: Facts) -> Worded:
    span = "a dialogue" if row.claim in _OVER_DIALOGUES else _a_topic(facts)
    whose = _WHOSE.get(row.claim, "").format(role=titled("role", row.level_a))
    claimed = f"{_value(row)} {either(way, 'rises', 'falls')} as {span} goes on{whose}"
    return Worded(claimed, difference(row, "slope"), _per_doubling(row, facts), change="change")


def early_change_wording(row: Any, way: int, facts: Facts) -> Worded:
    claimed = f"{_value(row)} {either(way, 'rises', 'falls')} over a dialogue's first third, and then levels off"
    amount = _amount(row, facts)
    return Worded(
        claimed, _log_ratio(row, facts), amount, change="change", size=f"; the change is {amount(row.estimate)}"
    )


def convergence_wording(row: Any, way: int, facts: Facts) -> Worded:
    gap = f"the gap in {_value(row)} between the speaker who opens {_a_topic(facts)} and the others"
    claimed = f"{gap} {either(way, 'narrows', 'widens')} as the topic goes on"
    typical = f" of a typical utterance's {'information' if _is_information(row.measure) else 'value'}"
    amount = in_percent(ending=typical) if _is_logged(row, facts) else _amount(row, facts)
    if pd.isna(row.observed):
        return Worded(claimed, difference(row, "narrowing"), amount, change="narrowing")
    size = f", by {amount(row.estimate)}"
    if way:  # The side is known only at the end where the gap is wider.
        is_higher = (row.observed if way > 0 else row.expected) > 0
        size += f"; the opener {'starts' if way > 0 else 'ends'} {'higher' if is_higher else 'lower'}"
    gaps = row._replace(observed=abs(row.observed), expected=abs(row.expected))
    figures = f"the speakers' gap, early and late: {difference(gaps, 'narrowing')}"
    return Worded(claimed, figures, amount, change="narrowing", size=size)


def role_gap_wording(row: Any, way: int, facts: Facts) -> Worded:
    how = either(way, "upward", "downward")
    claimed = f"{_value(row)} trends more {how} over {_a_topic(facts)} for its opener than for the others"
    return Worded(claimed, difference(row, "difference in slopes"), _per_doubling(row, facts))


def role_trend_gap_wording(row: Any, way: int, facts: Facts) -> Worded:
    how = either(way, "upward", "downward")
    role = titled("role", row.level_a)
    claimed = f"{_value(row)} trends more {how} over a dialogue for {role} than for the others"
    return Worded(claimed, difference(row, "difference in slopes"), _per_doubling(row, facts))


def evenness_wording(row: Any, way: int, facts: Facts) -> Worded:
    claimed = f"{_value(row)} jumps {either(way)} from one utterance to the next than it would in a shuffled order"
    return Worded(claimed, difference(row, "relative change in squared steps"), in_percent())


def label_wording(row: Any, way: int, facts: Facts) -> Worded:
    claimed = f'{_value(row)} {compared(way)} usual for its dialogue in utterances whose {row.by} is "{row.level_a}"'
    return Worded(claimed, _log_ratio(row, facts), _amount(row, facts))


def questions(facts: Facts) -> list[Question]:
    rows = claims_of(facts.tables, "trends").sort_index()  # The value in context comes before its twin without.
    value = facts.details.get("trends", {}).get("value") or "h_context"
    noun = "information" if _is_information(value) else measure_name(value)
    no_topics = "it takes topics: give text, or a column of labels with --columns topic=COL"
    falls, converges = (rows[rows["claim"] == kind] for kind in ("topic_trend", "convergence"))
    by_label = []
    for by, labelled in rows[rows["claim"] == "label"].sort_values("p").groupby("by"):
        by_label.append(Question(f"Does {noun} differ by {by}?", labelled, is_asked=True, further=labelled))
    return [
        *by_label,
        Question(f"Does {noun} fall as a topic goes on?", falls, way=-1, lacking=no_topics),
        Question(f"Do the speakers converge in {noun} within a topic?", converges, way=1, lacking=no_topics),
    ]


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
    sentence = (
        f"The table trends has other slopes than these: {slopes}. They are from Maës et al.'s models, which keep "
        "the openings and lack these tests' controls."
    )
    return [Line(sentence, is_aside=True)]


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
    questions=questions,
    plots=PLOTS,
    terms=(
        ("slope", r"slope [+-]", "How much one thing changes with another; in a trend, log value with log position."),
    ),
    ours={
        "trends": "model term fit value scale topics claim",
        "topic_curve": "role",
        "uniformity": "level",
        "by_label": "by",
    },
)
