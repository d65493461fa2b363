"""The user's own measures of two speakers, each against the controls that fit it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from infotalk.analyses.pairs.spec import Controlled, ControlOptions
from infotalk.catalogue.declarations import CONTROL_TABLES, Analysis, Command, Step, lazily_from
from infotalk.options.declare import Kind, Options, option

lazy = lazily_from(__package__)


def _functions(value: Any) -> dict[str, Callable[..., Any]]:
    functions = dict(value)
    if not functions or not all(isinstance(name, str) and name and callable(functions[name]) for name in functions):
        raise ValueError(value)
    return functions


@dataclass(frozen=True)
class CoupleOptions(Options):
    """Your own measures"""

    measures: dict[str, Callable[..., Any]] | None = option(
        None,
        Kind("", "a dict from names to functions", _functions, annotation="Measures", python_only=True),
        "Your own measures, as a dict from names to functions. Each function takes two speakers' utterances, as two "
        "DataFrames, and returns a number.",
        recorded=False,
        elsewhere="couple",
    )


class CoupleRecord(Controlled):
    kinds: dict[str, str]  # by measure, what it was seen to follow
    of_model: list[str]  # those that read the language model's values
    values: str  # a hash of them, which changes with the functions


_COUPLE = Command(
    name="couple",
    summary="Test your own measures of two speakers against chance.",
    steps=("couple",),
    prints=("pairs",),
    python_only=True,
    main=("measures", "draws", "match"),
    tables={"pairs": "each measure for each pair of speakers", **CONTROL_TABLES},
    example="""
    >>> def gap(a, b):
    ...     return abs(a["n_words"].mean() - b["n_words"].mean())
    >>> result = infotalk.couple("examples/talks", measures={"gap": gap})
    >>> result.claims[["measure", "control"]].values.tolist()
    [['gap', 'pseudo']]
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="couple",
            title="Your own measures",
            function=lazy("step:add_own_measures"),
            kind="measure",
            section=lazy("report:SECTION"),
            options=(CoupleOptions, ControlOptions),
            needs=("pairs",),
            optional=True,
        ),
    ),
    commands=(_COUPLE,),
)
