"""The same steps, with the same options, on talk that has been cut or changed."""

from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from infotalk.corpus.words import word_pieces
from infotalk.errors import ModelError, NotApplicableError
from infotalk.measures.information import COLUMNS, renormalised
from infotalk.options.score import ContextOptions
from infotalk.options.steps import STEPS
from infotalk.pipeline.run import Run
from infotalk.steps.reading import enter_corpus, enter_scores
from infotalk.steps.scoring.columns import WORD_COLUMNS
from infotalk.store.tables import Table, changed


def variant(run: Run, utterances: pd.DataFrame, words: Table | None, purpose: str, *, scored: bool) -> Run:
    """A step's run on other rows, whose results stay out of the real ones. They keep their bits if `scored`."""
    job, ledger = run.job.beside(purpose), run.job.ledger
    about = deepcopy(run.details["corpus"])
    unscored = (
        words if words is None else changed(words, partial(pd.DataFrame.drop, columns=WORD_COLUMNS, errors="ignore"))
    )
    enter_corpus(Run(job, STEPS["corpus"]), utterances.filter(about["columns"]["utterances"]), unscored, about)
    if scored and "information" in ledger.steps:
        options = ledger.steps["information"]["options"]
        enter_scores(job, renormalised(utterances[COLUMNS]), words, options, ledger.records.get("information"))
    return Run(job, run.step)


def scored_again(
    run: Run, utterances: pd.DataFrame, purpose: str, *, context_only: bool = False, **context: Any
) -> Run:
    """Other rows, scored by the result's own model with its own settings."""
    model = run.details["information"]["model"] if "information" in run.details else {}
    other = variant(run, utterances, word_pieces(utterances), purpose, scored=False)
    other.job.given[ContextOptions] = {name: model.get(name) for name in ("join", "window", "min_context")} | context
    other.job.context_only = context_only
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
