"""Predicting an outcome from the talk, and the predictor that is saved for new dialogues."""

import math
from dataclasses import dataclass
from os.path import expanduser, isfile
from typing import Any, NotRequired

from infotalk.catalogue.declarations import (
    CLAIMS_TABLE,
    PEOPLE,
    Analysis,
    ClaimKind,
    Command,
    LabelMeasure,
    Step,
    lazily_from,
)
from infotalk.options.covariates import CovariateOptions
from infotalk.options.declare import TABLE, Kind, Options, names, option, text, whole
from infotalk.store.records import Identity, Signed

lazy = lazily_from(__package__)


def _amount(value: Any) -> str:
    amount = str(value).strip()
    if amount != "all":
        size = int(amount[:-1]) if amount.endswith("u") else float(amount.removesuffix("s"))
        if not 0 < size < math.inf:
            raise ValueError(value)
    return amount


def _amounts(value: Any) -> tuple[str, ...]:
    several = value if isinstance(value, list | tuple) else [value]
    return tuple(_amount(part) for item in several for part in str(item).split(","))


def _table_or_names(value: Any) -> Any:
    is_table = hasattr(value, "columns") or (not isinstance(value, list | tuple) and isfile(expanduser(value)))  # noqa: PTH111, PTH113
    return TABLE.parse(value) if is_table else names("").parse(value) or None


@dataclass(frozen=True)
class PredictOptions(Options):
    """Prediction"""

    outcomes: Any = option(
        None,
        TABLE,
        "A spreadsheet of outcomes. It has a row for each dialogue, for each speaker in each dialogue, or for each "
        "participant.",
    )
    target: str | None = option(
        None, text("COL"), "The column that holds the outcome, in the spreadsheet of outcomes or in the transcripts."
    )
    levels: tuple[str, ...] = option(
        (), names("LABELS"), "The outcome's labels in order from low to high, such as poor,fair,good."
    )
    group: str | None = option(
        None,
        text("COL"),
        "A column, such as team, that marks related dialogues. A dialogue's outcome is then predicted by a model that "
        "has seen none of its group.",
    )
    features: Any = option(
        None, TABLE, "A spreadsheet of your own measures to predict from, in place of the built-in ones."
    )
    add_features: Any = option(
        None,
        Kind("FILE|COLS", "a path, a DataFrame or names of columns", _table_or_names, annotation="Table | Names"),
        "Your own measures to predict from, as well as the built-in ones. Give a spreadsheet, or name columns of "
        "numbers in the transcripts.",
    )
    first: tuple[str, ...] = option(
        (),
        Kind(
            "N|Ns|Nu|all",
            "seconds (300s) or utterances (40u) above 0, or all; or several",
            _amounts,
            True,
            annotation="str | float | Sequence[str | float]",
        ),
        "Predict from only the beginning of each dialogue, such as the first 300 seconds (300s) or 40 utterances "
        "(40u). A bare number means seconds if the transcripts have times, and utterances if they do not. A list such "
        "as 4u,10u,all shows how early the outcome can be predicted. Dialogues that have ended by then are left out.",
    )
    predictor: str | None = option(
        None,
        text("DIR"),
        "Apply a predictor that an earlier run saved, instead of fitting one. If you also give outcomes, it is tested "
        "on them.",
    )
    permutations: int | None = option(
        None,
        whole(0),
        "How many times the outcomes are shuffled and the models fitted again, to give each model's p value. The "
        "default is 999, or fewer if there are over 2,000 outcomes.",
    )


class PredictionRecord(Signed):
    target: str
    unit: str
    labels: list[str] | None
    n: int
    ended: NotRequired[dict[str, int]]  # by opening, the rows with an outcome whose dialogue was over by then
    confounds: NotRequired[dict[str, str]]  # the columns that nobody named, each held as a "covariate" or a "group"
    # Of a fit:
    n_groups: NotRequired[int]
    n_measures: NotRequired[int]
    n_folds: NotRequired[int]
    covariates: NotRequired[dict[str, str]]
    first: NotRequired[tuple[float, str] | None]  # the longest opening
    model: NotRequired[Identity | None]
    label_measures: NotRequired[dict[str, LabelMeasure]]  # the rates of codes, as the longest opening has them
    # Of a saved predictor: its `n`, and by opening its `cross_validated` scores
    applied: NotRequired[dict[str, Any]]


# The negligible sizes of these two are shares of a rival's squared error.
PREDICTION = ClaimKind(
    "prediction",
    wording=lazy("report:prediction_wording"),
    control="mean",
    negligible=0.02,
    family="prediction",
    limits=(-math.inf, 1),
)
MEASURES_ADD = ClaimKind(
    "measures_add",
    wording=lazy("report:measures_add_wording"),
    control="words and length",
    negligible=0.02,
    family="prediction",
    limits=(-math.inf, 1),
)
# Its negligible size is a slope in SDs.
EFFECT = ClaimKind("effect", wording=lazy("report:effect_wording"), control="no slope", negligible=0.1)


_PREDICT = Command(
    name="predict",
    summary="Test how well the talk predicts an outcome, such as task success, in unseen dialogues.",
    steps=("prediction",),
    prints=("performance", "predictions"),  # a saved predictor has no performance without outcomes
    read=lazy("step:read_corpus_or_features"),
    main=("outcomes", "target", "group", "covariates", "add_features", "couple", "first", "predictor", "output"),
    tables={
        "performance": "how well each model predicts dialogues that it has not seen",
        "predictions": "those predictions",
        "effects": "how each measure goes with the outcome",
        "drivers": "the words and measures that weigh most in the predictor",
        **CLAIMS_TABLE,
    },
    example="""
    >>> result = infotalk.predict(
    ...     "examples/talks", outcomes="examples/outcomes.csv", tagger="none", draws=0, permutations=0
    ... )
    >>> result.predictions["dialogue"].nunique()
    12
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="prediction",
            title="Prediction",
            function=lazy("step:add_prediction"),
            kind="conclusion",
            section=lazy("report:SECTION"),
            options=(PredictOptions, CovariateOptions),
            reads=PEOPLE,
            tables=("performance", "predictions", "effects", "features", "drivers"),
            claims=(PREDICTION, MEASURES_ADD, EFFECT),
            optional=True,
            hint="it needs the outcomes of ten or more dialogues: --outcomes FILE --target COL",
            check=lazy("step:check_before_work"),
        ),
    ),
    commands=(_PREDICT,),
)
