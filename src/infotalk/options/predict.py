"""Predicting an outcome."""

import math
from dataclasses import dataclass
from typing import Any

from infotalk.options.declare import TABLE, Kind, Options, names, option, text, whole


def _amount(value: Any) -> str:
    amount = str(value).strip()
    size = int(amount[:-1]) if amount.endswith("u") else float(amount.removesuffix("s"))
    if not 0 < size < math.inf:
        raise ValueError(value)
    return amount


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
    first: str | None = option(
        None,
        Kind("N|Ns|Nu", "seconds (300s) or utterances (40u), above 0", _amount),
        "Use only each dialogue's opening: 300s is seconds, 40u is utterances. A bare number is seconds if the "
        "transcripts have times, and else utterances.",
    )
    permutations: int = option(999, whole(0), "Shuffles of the outcome, each with a full refit, for the models' p.")
