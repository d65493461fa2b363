"""The user's own codes for utterances: how often each is used, and what follows what."""

from dataclasses import dataclass
from typing import Any, TypedDict

from infotalk.catalogue.declarations import (
    CLAIMS_TABLE,
    PEOPLE,
    Analysis,
    ClaimKind,
    Command,
    LabelMeasure,
    Measure,
    Step,
    lazily_from,
)
from infotalk.options.declare import Options, names, option

lazy = lazily_from(__package__)

DEFAULT_COLUMN = "act"
THEN = " -> "  # in `by`, between the column of the first utterance's code and that of the reply's, if they differ
LENGTH, INFORMATION, DELAY = "n_words", "h_alone", "floor_transfer_offset"  # the values of a reply that are tested


@dataclass(frozen=True)
class CodeOptions(Options):
    """Codes"""

    codes: tuple[str, ...] = option(
        (),
        names("COLS"),
        "The columns or tiers that hold your own labels for utterances, or none to use no labels. The default is the "
        "column act, if there is one.",
    )

    @property
    def columns(self) -> tuple[str, ...]:
        return () if self.codes == ("none",) else self.codes


class CodesRecord(TypedDict):
    codebooks: list[dict[str, Any]]  # the fields of each column's `Codebook`
    label_measures: dict[str, LabelMeasure]


class SequencesRecord(TypedDict):
    n_rare: dict[str, int]  # by column, how many labels are pooled


RATE = Measure("COL_LEVEL_rate", 'the share of utterances whose COL is "LEVEL"', unit="share", family="codes")

# The negligible size of the first is a share of the replies, and that of the second is in SDs of their value.
NEXT_CODE = ClaimKind(
    "next_code", wording=lazy("report:code_wording"), control="other codes", negligible=0.02, family="codes"
)
NEXT_VALUE = ClaimKind(
    "next_value", wording=lazy("report:value_wording"), control="other codes", negligible=0.1, family="codes"
)

_SEQUENCES = Command(
    name="sequences",
    summary="For each of your own codes, describe the replies that follow: their codes, length and delay.",
    steps=("sequences",),
    prints=("transitions",),
    main=("codes", "model"),
    tables={
        "transitions": "how often each code follows each other, and how often that is expected",
        "code_rates": "each code's share, by role and by fifth of the dialogue",
        **CLAIMS_TABLE,
    },
    example="""
    >>> talk = pd.DataFrame({"speaker": ["A", "B"] * 2, "text": ["Tea?", "Yes."] * 2, "act": ["ask", "tell"] * 2})
    >>> infotalk.sequences(talk).transitions.query("n > 0")[["first", "then", "n"]].values.tolist()
    [['ask', 'tell', 2], ['tell', 'ask', 1]]
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="codes",
            title="Codes",
            function=lazy("step:add_codes"),
            kind="measure",
            options=(CodeOptions,),
            needs=("turns",),
            reads=(*PEOPLE, DEFAULT_COLUMN),
            tables=("code_rates",),
            check=lazy("step:named_columns"),
        ),
        Step(
            name="sequences",
            title="What follows what",
            function=lazy("sequences:add_sequences"),
            kind="analysis",
            section=lazy("report:SECTION"),
            needs=("codes", "information"),
            reads=PEOPLE,
            tables=("transitions",),
            claims=(NEXT_CODE, NEXT_VALUE),
            check=lazy("step:named_columns"),
            hint="it needs a column of your own labels for utterances: --codes COL",
        ),
    ),
    commands=(_SEQUENCES,),
    measures=(RATE,),
)
