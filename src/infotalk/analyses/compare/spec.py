"""Contrasts of any measure between conditions, roles or people."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from infotalk.analyses.information.spec import ValueOptions
from infotalk.catalogue.declarations import CLAIMS_TABLE, PEOPLE, SMALL, Analysis, ClaimKind, Command, Step, lazily_from
from infotalk.options.covariates import CovariateOptions
from infotalk.options.declare import Options, names, option, text

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class CompareOptions(Options):
    """Comparisons"""

    by: tuple[str, ...] = option(
        (), names("COLS"), "The columns that define the groups to compare, such as condition,role."
    )
    measures: tuple[str, ...] = option(
        (), names("COLS"), "The measures to compare. Any column of numbers will do. The default is every measure."
    )
    of_role: str | None = option(
        None,
        text("ROLE"),
        "Compare only the values of the speakers in this role. This happens by itself when the groups come from a "
        "column that is named after a role, such as doctor.",
    )


class HeldRecord(TypedDict):
    """What the claims of one `--by` column, or of two, hold equal beside the amount of talk."""

    covariates: list[str]
    crossed: list[str]  # the unnamed columns within whose labels a difference must also hold
    nested: list[str]  # those whose labels may be the units
    habits: list[str]  # of transcription, which were levelled


class CompareRecord(TypedDict):
    held: NotRequired[dict[str, HeldRecord]]  # by the claims' `by`
    participants: bool
    people: NotRequired[list[str]]  # the --by columns that name people


# The negligible sizes of these two are in SDs of the measure within the groups.
AMOUNT = ClaimKind(
    "amount", wording=lazy("report:contrast_wording"), control="the other group", negligible=SMALL, family="amount"
)
CONTRAST = ClaimKind("contrast", wording=lazy("report:contrast_wording"), control="the other group", negligible=SMALL)
# The negligible sizes of these two are shares of the variance.
BETWEEN_PEOPLE = ClaimKind(
    "people", wording=lazy("report:people_wording"), control="the other group", negligible=0.05, limits=(0, 1)
)
VARIANCE = ClaimKind(
    "variance", wording=lazy("report:variance_wording"), control="other people", negligible=0.05, limits=(0, 1)
)


_COMPARE = Command(
    name="compare",
    summary="Test whether measures differ between conditions, roles or other groups.",
    steps=("comparisons",),
    prints=("comparisons",),
    main=("by", "metadata", "measures", "covariates", "couple", "model"),
    tables={
        "comparisons": "each measure's contrast between the groups",
        "group_means": "each group's mean",
        **CLAIMS_TABLE,
    },
    example="""
    >>> result = infotalk.compare(
    ...     "examples/talks", metadata="examples/conditions.csv", by="condition", measures="h_alone", draws=0
    ... )
    >>> "h_alone" in result.comparisons["measure"].tolist()
    True
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="comparisons",
            title="Comparisons",
            function=lazy("step:add_comparisons"),
            kind="conclusion",
            section=lazy("report:SECTION"),
            options=(CompareOptions, CovariateOptions, ValueOptions),
            reads=PEOPLE,
            tables=("comparisons", "group_means", "variance"),
            claims=(AMOUNT, CONTRAST, BETWEEN_PEOPLE, VARIANCE),
            optional=True,
            hint="it needs groups to contrast: --by role, or --metadata FILE --by COL",
        ),
    ),
    commands=(_COMPARE,),
)
