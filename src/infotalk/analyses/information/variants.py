"""The same steps, with the same options, on talk that has been cut or changed."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.columns import WORD_COLUMNS, adopt_scores
from infotalk.analyses.information.formulas import COLUMNS, renormalised
from infotalk.catalogue.commands import Given
from infotalk.corpus.words import word_pieces
from infotalk.engine import start
from infotalk.engine.run import Run
from infotalk.errors import ModelError, NotApplicableError
from infotalk.options.context import ContextOptions
from infotalk.store.tables import Table, changed


@dataclass(frozen=True)
class ControlScoring:
    """How a control's talk is scored, where that differs from the real talk. A variant is given one to `keep`."""

    context_only: bool = False  # the bits without context are known already
    balance: pd.Series | None = None  # groups of utterances that a cross-fitted n-gram learns equally much of


def variant(
    run: Run, utterances: pd.DataFrame, words: Table | None, purpose: str, *, scored: bool, options: Given | None = None
) -> Run:
    """A step's run on other rows, as `engine.start.variant` makes it. They keep their bits if `scored`."""
    unscored = (
        None if words is None else changed(words, partial(pd.DataFrame.drop, columns=WORD_COLUMNS, errors="ignore"))
    )
    other = start.variant(run, utterances, unscored, purpose=purpose, options=options)
    if scored and "information" in run.steps:
        scored_with, record = run.steps["information"]["options"], run.details.get("information")
        adopt_scores(other, renormalised(utterances[COLUMNS]), words, options=scored_with, record=record)
    return other


def scored_again(
    run: Run, utterances: pd.DataFrame, purpose: str, *, context_only: bool = False, **context: Any
) -> Run:
    """Other rows, scored by the result's own model with its own settings."""
    model = run.details["information"]["model"] if "information" in run.details else {}
    settings = {name: model.get(name) for name in ("join", "window", "min_context")} | context
    other = variant(run, utterances, word_pieces(utterances), purpose, scored=False, options={ContextOptions: settings})
    other.keep(ControlScoring(context_only=context_only))
    other.need("information", model=model.get("name"))
    return other


def control_bits(run: Run, utterances: pd.DataFrame, purpose: str) -> np.ndarray:
    """The bits in context of utterances that have been put in another order. NotApplicableError says why not."""
    if "information" not in run.details or "text" not in utterances:
        raise NotApplicableError(
            "its control has to be scored too: give the transcripts, or the folder that score wrote"
        )
    model = run.details["information"]["model"]
    if model.get("cross_fitted"):
        raise NotApplicableError(
            "its control has to be scored too, and cross-fitting keeps no model: use one from train"
        )
    utterances = utterances.assign(position=utterances.groupby("dialogue").cumcount() + 1).reset_index(drop=True)
    try:
        other = scored_again(run, utterances, purpose, context_only=True)
    except ModelError as error:
        raise NotApplicableError("its control has to be scored too, and the model cannot be loaded here") from error
    if other.details["information"]["model"]["revision"] != model["revision"]:
        raise NotApplicableError("its control has to be scored too, and the model has changed since: score again")
    return other.utterances["bits_context"].to_numpy(float)
