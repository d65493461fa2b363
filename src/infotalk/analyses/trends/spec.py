"""The course of information over a dialogue and its topics, and how evenly it comes."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NotRequired

from infotalk.analyses.information.spec import Analysed, ValueOptions
from infotalk.analyses.topics.spec import TOPIC_STEPS
from infotalk.catalogue.declarations import (
    CLAIMS_TABLE,
    NEEDS_VALUES,
    PEOPLE,
    Analysis,
    ClaimKind,
    Command,
    Measure,
    Step,
    lazily_from,
)
from infotalk.options.declare import FLAG, Kind, Options, names, option, whole

lazy = lazily_from(__package__)

# These take the place of a kind's own control, on automatic topics and for a value in context.
SEGMENTED = "segmented shuffle"
RESCORED = "rescored shuffle"
BEGUN_ELSEWHERE = "begun elsewhere"
SAME_CONTEXT = "as much context"
# For each of the paper's models in the table `trends`, the claim that tests its slope.
CLAIM_OF_MODEL = {
    "dialogue": "dialogue_trend",
    "dialogue_alone": "dialogue_trend",
    "topic": "topic_trend",
    "topic_later": "topic_trend",
    "initiator": "initiator_trend",
    "responder": "responder_trend",
    "interaction": "role_gap",
}


def _lengths(value: Any) -> tuple[int, ...]:
    if isinstance(value, str):
        value = value.split(",")
    items = [value] if isinstance(value, int) else value
    return tuple(sorted({int(whole(0).parse(item)) for item in items}))


@dataclass(frozen=True)
class TrendOptions(Options):
    """Trends"""

    auto_topics: bool = option(
        False, FLAG, "Measure trends within automatic topics, even if the transcripts have topic labels."
    )
    by: tuple[str, ...] = option(
        (),
        names("COLS"),
        "Test whether information differs between the labels in these columns, such as dialogue acts.",
        elsewhere="by_label",
    )
    rescore: int | str | None = option(
        None,
        whole(0, "all"),
        "A trend in context is tested against dialogues that are reordered and scored again. This sets about how many "
        "words are scored again for each such control. The default is all with an n-gram, and otherwise as many as "
        "the confidence intervals need.",
    )
    context_lengths: tuple[int, ...] = option(
        (),
        Kind("N,N", "whole numbers from 0, separated by commas", _lengths),
        "Also score each utterance after only this many earlier ones, such as 0,1,2,4,7, and correlate those scores "
        "with the scores in full context.",
    )


class TrendsRecord(Analysed):
    topics: str | None
    contextual: bool
    n_rescored: NotRequired[dict[str, int]]  # for each control, the dialogues that were scored again


# A claim's label gives only its scale and the source of its topics.
_kind = partial(ClaimKind, is_named_by_label=False)


def _slope(name: str, wording: str) -> ClaimKind:
    """A kind of claim about a slope, whose negligible size is in SDs of the value."""
    return _kind(name, wording=lazy(wording), control="no change", negligible=0.02, family="trend")


# Its negligible size is a share of the squared steps in shuffled order.
EVENNESS = _kind(
    "evenness", wording=lazy("report:evenness_wording"), control="shuffle", negligible=0.02, family="uniformity"
)


def _level(name: str, wording: str) -> ClaimKind:
    """A kind of claim about a difference in level, whose negligible size is in SDs of the value."""
    return _kind(name, wording=lazy(wording), control="no change", negligible=0.1, family="trend")


CONVERGENCE = _level("convergence", "report:convergence_wording")
_CLAIMS = (
    _slope("dialogue_trend", "report:trend_wording"),
    _level("early_change", "report:early_change_wording"),
    _slope("topic_trend", "report:trend_wording"),
    _slope("initiator_trend", "report:trend_wording"),
    _slope("responder_trend", "report:trend_wording"),
    _slope("role_trend", "report:trend_wording"),
    _slope("role_gap", "report:role_gap_wording"),
    _slope("role_trend_gap", "report:role_trend_gap_wording"),
    CONVERGENCE,
    EVENNESS,
    # Its negligible size is in SDs of the value.
    _kind("label", wording=lazy("report:label_wording"), control="no change", negligible=0.1, family="trend"),
)

_SQUARED = "the value's unit squared"
_MEASURES = (
    Measure("bits_per_second", "the bits a second", unit="bits a second", family="rate"),
    Measure(
        "position_slope", "the slope of information over the dialogue", unit="slope on log position", family="trend"
    ),
    Measure("surprisal_variance", "the variance of surprisal", unit="bits squared", family="uniformity"),
    Measure("surprisal_step", "the mean squared step of surprisal", unit="bits squared", family="uniformity"),
    Measure("surprisal_max", "the maximum of surprisal", unit="bits", family="uniformity"),
    Measure("value_variance", "the variance of utterances' values", unit=_SQUARED, family="uniformity"),
    Measure("value_step", "the mean squared step of utterances' values", unit=_SQUARED, family="uniformity"),
    Measure("value_max", "the maximum of utterances' values", unit="the value's unit", family="uniformity"),
)

_TRENDS = Command(
    name="trends",
    summary="Say who talks most, and test whether information rises or falls over dialogues and topics.",
    steps=("flow", "roles", "trends"),
    prints=("trends",),
    main=("model", "value", "by"),
    tables={"trends": "the slopes in Maës et al.'s models, beside those of the tested claims", **CLAIMS_TABLE},
    example="""
    >>> result = infotalk.trends("examples/talks", model="ngram")
    >>> "dialogue_trend" in result.claims["claim"].tolist()
    True
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="flow",
            title="Evenness and rate",
            function=lazy("flow:add_flow"),
            kind="measure",
            options=(ValueOptions,),
            needs=("information",),
            reads=("value",),
        ),
        Step(
            name="trends",
            title="Trends",
            function=lazy("step:add_trends"),
            kind="analysis",
            section=lazy("report:SECTION"),
            options=(TrendOptions,),
            needs=("flow", *TOPIC_STEPS),
            reads=PEOPLE,
            tables=("trends", "topic_curve", "uniformity", "by_label", "context_lengths"),
            claims=_CLAIMS,
            hint=NEEDS_VALUES,
        ),
    ),
    commands=(_TRENDS,),
    measures=_MEASURES,
)
