"""Predicting an outcome."""

import math
from dataclasses import dataclass
from os.path import expanduser, isfile
from typing import Any

from infotalk.options.declare import TABLE, Kind, Options, names, option, text, whole


def _amount(value: Any) -> str:
    amount = str(value).strip()
    if amount != "all":
        size = int(amount[:-1]) if amount.endswith("u") else float(amount.removesuffix("s"))
        if not 0 < size < math.inf:
            raise ValueError(value)
    return amount


def _amounts(value: Any) -> tuple[str, ...]:
    several = value if isinstance(value, list | tuple) else [value]
    return tuple(_amount(part) for one in several for part in str(one).split(","))


def _table_or_names(value: Any) -> Any:
    is_table = hasattr(value, "columns") or (not isinstance(value, list | tuple) and isfile(expanduser(value)))  # noqa: PTH111, PTH113
    return TABLE.parse(value) if is_table else names("").parse(value) or None


@dataclass(frozen=True)
class PredictOptions(Options):
    """Prediction"""

    outcomes: Any = option(
        None, TABLE, "A spreadsheet of outcomes, keyed by dialogue, by dialogue and speaker, or by participant."
    )
    target: str | None = option(None, text("COL"), "The outcome's column, in --outcomes or in the corpus.")
    levels: tuple[str, ...] = option((), names("LABELS"), "The outcome's labels from low to high: poor,fair,good.")
    group: str | None = option(
        None, text("COL"), "Dialogues that share this column's value are held out together, such as a team's."
    )
    covariates: tuple[str, ...] = option((), names("COLS"), "What is known beside the talk, such as the condition.")
    features: Any = option(None, TABLE, "A spreadsheet of your own measures, in place of the built-in ones.")
    add_features: Any = option(
        None,
        Kind("FILE|COLS", "a path, a DataFrame or names of columns", _table_or_names, annotation="Table | Names"),
        "Your own measures beside the built-in ones: a spreadsheet, or columns of numbers in the corpus.",
    )
    first: tuple[str, ...] = option(
        (),
        Kind(
            "N|Ns|Nu|all",
            "seconds (300s) or utterances (40u) above 0, or all; or several",
            _amounts,
            True,
            "str | float | Sequence[str | float]",
        ),
        "Use only each dialogue's opening: 300s is seconds, 40u is utterances. A bare number is seconds if the "
        "transcripts have times, and else utterances. A list, as 4u,10u,all, shows how early the outcome is known.",
    )
    predictor: str | None = option(
        None, text("DIR"), "Apply the predictor that an earlier run saved in its folder. With --outcomes, test it."
    )
    permutations: int = option(999, whole(0), "Shuffles of the outcome, each with a full refit, for the models' p.")
