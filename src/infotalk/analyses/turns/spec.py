"""Turn-taking: backchannels, questions, repairs, interruptions and uptake, and the information around them."""

from dataclasses import dataclass
from typing import TypedDict

from infotalk.catalogue.declarations import (
    CLAIMS_TABLE,
    PEOPLE,
    SMALL,
    Analysis,
    ClaimKind,
    Command,
    Measure,
    Step,
    lazily_from,
)
from infotalk.options.declare import Options, assignments, option, text

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class TurnOptions(Options):
    """Turn-taking"""

    acts: tuple[tuple[str, str], ...] = option(
        (),
        assignments("KIND=LABEL"),
        "Which labels in your act column mark each kind of event, as in backchannel=b,bk,question=qy. The other kinds "
        "are repair and interruption. Your labels replace the automatic detection.",
    )
    turn_words: str | None = option(
        None,
        text("FILE"),
        "A file of your own cue words, which replace the built-in ones. It has a line for each group, such as "
        "'backchannel: mm, ja'.",
    )


class TurnsRecord(TypedDict):
    word_lists: list[str]  # the languages whose lists were used
    own_words: bool
    labelled: list[str]  # the marks that are the user's own
    left_out: dict[str, str]  # for each mark that is empty throughout, the reason
    skips_scripts: bool  # in the claim of uptake; earlier releases did not


class EventsRecord(TypedDict):
    value: str | None  # the column of information; None if the talk is not scored


def _event(name: str, wording: str) -> ClaimKind:
    """A kind of claim about information around events. Its negligible size is in SDs, or is a correlation."""
    return ClaimKind(name, wording=lazy(wording), control="like utterances", negligible=0.1, family="information")


STRANGERS = "strangers"  # the second control of uptake: replies at the same point of other dialogues
NEARBY = "nearby turns"  # what takes its place where there are too few dialogues
UPTAKE = ClaimKind(
    "uptake",
    wording=lazy("report:uptake_wording"),
    control="like turns",
    negligible=0.005,
    needs="enough replies",
    family="turns",
)
# Its negligible size is in SDs of the speakers' rates.
ROLE_TURNS = ClaimKind(
    "role_turns", wording=lazy("report:role_wording"), control="the other roles", negligible=SMALL, family="amount"
)
BEFORE_EVENT = _event("before_event", "events_report:before_wording")
DURATION = _event("duration", "events_report:duration_wording")
REPLY_DELAY = _event("reply_delay", "events_report:delay_wording")
WINSORISED = 0.01  # of the offsets in each tail, so that a lapse of a minute does not outweigh hundreds of replies

_MEASURES = (
    Measure("backchannel_rate", "the share of backchannels", unit="share", family="turns"),
    Measure("question_rate", "the share of questions", unit="share", family="turns"),
    Measure("repair_rate", "the share of requests for repair", unit="share", family="turns"),
    Measure("interruption_rate", "the share of interruptions", unit="share", family="turns"),
    Measure("uptake", "uptake", unit="share", family="turns"),
    Measure("overlap_rate", "the share of turns begun in overlap", unit="share", family=None),
    Measure("gap_seconds", "the gap before a turn", unit="seconds", family=None),
    Measure("overlap_seconds", "the overlap at a turn's start", unit="seconds", family=None),
)

_TURNS = Command(
    name="turns",
    summary="Mark backchannels, questions, repairs and interruptions, and measure how much replies repeat.",
    steps=("turns", "events"),
    prints=("utterances",),
    main=("acts", "turn_words", "language", "model", "export"),
    tables={
        "utterances": "is_backchannel, is_question, is_repair, is_interruption and uptake",
        "speakers": "each speaker's rates of these events",
        "uptake": "how much each speaker repeats each other speaker, beyond chance",
        **CLAIMS_TABLE,
    },
    example="""
    >>> talk = pd.DataFrame({"speaker": ["A", "B", "A", "B"], "text": ["Go on.", "Mm.", "To the mill.", "Sorry?"]})
    >>> infotalk.turns(talk).utterances["is_repair"].tolist()
    [False, False, False, True]
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="turns",
            title="Turn-taking",
            function=lazy("step:add_turns"),
            kind="measure",
            section=lazy("report:SECTION"),
            options=(TurnOptions,),
            reads=(*PEOPLE, "language", "act", "is_backchannel", "is_question", "is_repair", "is_interruption"),
            tables=("uptake", "turn_taking"),
            claims=(UPTAKE, ROLE_TURNS),
            hint="it needs two speakers, and text or start and end times",
        ),
        Step(
            name="events",
            title="Information and turn-taking",
            function=lazy("events:add_events"),
            kind="analysis",
            section=lazy("events_report:SECTION"),
            needs=("turns", "information"),
            reads=PEOPLE,
            tables=("events",),
            claims=(BEFORE_EVENT, DURATION, REPLY_DELAY),
            hint="it needs two speakers, and text or times",
        ),
    ),
    commands=(_TURNS,),
    measures=_MEASURES,
)
