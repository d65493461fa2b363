"""The user's own codes for utterances: how often each is used, and what follows what."""

from dataclasses import dataclass
from typing import Any, TypedDict

from infotalk.catalogue.declarations import PEOPLE, Analysis, LabelMeasure, Measure, Step, lazily_from
from infotalk.options.declare import Options, names, option

lazy = lazily_from(__package__)

DEFAULT_COLUMN = "act"


@dataclass(frozen=True)
class CodeOptions(Options):
    """Codes"""

    codes: tuple[str, ...] = option(
        (),
        names("COLS"),
        "The columns of your own labels for utterances, or none. The default is act, if it is there.",
    )


class CodesRecord(TypedDict):
    codebooks: list[dict[str, Any]]  # the fields of each column's `Codebook`
    label_measures: dict[str, LabelMeasure]


RATE = Measure("COL_LEVEL_rate", "the share of utterances whose COL is LEVEL", unit="share", family="codes")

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
    ),
    measures=(RATE,),
)
