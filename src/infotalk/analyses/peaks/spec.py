"""The utterances that stand out, and the words behind them."""

from dataclasses import dataclass

from infotalk.analyses.information.spec import Analysed, ValueOptions
from infotalk.analyses.tags.spec import TagOptions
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
from infotalk.options.declare import Options, one_of, option

lazy = lazily_from(__package__)

METHODS = ("high", "lof", "top")


@dataclass(frozen=True)
class PeakOptions(Options):
    """Peaks"""

    peak_method: str = option(
        "high",
        one_of(*METHODS),
        "Which utterances count as peaks: those far above their dialogue's trend, allowing for their length (high), "
        "local outliers (lof), or each dialogue's highest 2% (top).",
    )


class PeaksRecord(Analysed):
    method: str


# Its negligible size is a share of the peaks.
PEAKS_AT_BOUNDARIES = ClaimKind(
    "peaks_at_boundaries",
    wording=lazy("report:at_boundaries_wording"),
    control="same length",
    negligible=0.03,
    family="peaks",
)

_PEAKS = Command(
    name="peaks",
    summary="Find the utterances with unusually high information, and their most surprising words.",
    steps=("peak_marks", "peaks"),
    prints=("utterances",),
    main=("model", "value", "peak_method"),
    tables={
        "utterances": "one row per utterance, with the peaks marked in is_peak",
        "peak_words": "the most surprising word of each peak",
        **CLAIMS_TABLE,
    },
    example="""
    >>> utterances = infotalk.peaks("examples/talks", model="ngram", tagger="none").utterances
    >>> "is_peak" in utterances
    True
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="peak_marks",
            title="Marking peaks",
            function=lazy("step:mark_peaks"),
            kind="measure",
            options=(ValueOptions, PeakOptions),
            needs=("information",),
            reads=("value",),
        ),
        Step(
            name="peaks",
            title="Peaks",
            function=lazy("step:add_peaks"),
            kind="analysis",
            section=lazy("report:SECTION"),
            options=(TagOptions,),
            needs=("peak_marks", *TOPIC_STEPS, "tags"),
            reads=PEOPLE,
            tables=("peak_boundaries", "peak_words"),
            rare_tables=("peak_repetition",),  # only in stored results: no fair control for its change is known
            claims=(PEAKS_AT_BOUNDARIES,),
            hint=NEEDS_VALUES,
        ),
    ),
    commands=(_PEAKS,),
    measures=(Measure("peak_rate", "the share of peaks", unit="share", family="peaks"),),
)
