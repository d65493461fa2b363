"""The same steps, with the same options, on talk that has been cut or changed."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.columns import WORD_COLUMNS, adopt_scores
from infotalk.analyses.information.controls import ControlScoring
from infotalk.analyses.information.formulas import COLUMNS, renormalised
from infotalk.analyses.information.ngram_folds import NgramFolds, ngram_folds
from infotalk.analyses.information.ngrams import open_ngram
from infotalk.analyses.information.spec import ModelOptions
from infotalk.analyses.information.step import spoken_utterances
from infotalk.catalogue.commands import Given
from infotalk.catalogue.registry import COMMANDS, STEPS
from infotalk.corpus.words import count_words, word_pieces
from infotalk.engine import start
from infotalk.engine.run import Run
from infotalk.errors import ModelError, NotApplicableError
from infotalk.models.ngram.scoring import NgramScorer
from infotalk.models.saved import locate
from infotalk.options.context import ContextOptions
from infotalk.store.records import Identity
from infotalk.store.tables import Table, changed

_UNSCORABLE = "its control has to be scored too"
_CHANGED = f"{_UNSCORABLE}, and the model has changed since: score again"
_UNLOADABLE = f"{_UNSCORABLE}, and the model cannot be loaded here"
_NGRAM_OPTIONS = ("model", "context", "order", "mix_weight", "held_out", "folds", "seed")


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


def _scoring_model(run: Run) -> Identity:
    if "information" not in run.details or "text" not in run.utterances:
        raise NotApplicableError(f"{_UNSCORABLE}: give the transcripts, or the folder that score wrote")
    return run.details["information"]["model"]


def _as_when_scored(run: Run) -> Run:
    """A run with the options that the result's n-gram had, whatever this call names."""
    recorded = run.steps["information"]["options"]
    options = {name: recorded[name] for name in _NGRAM_OPTIONS if recorded.get(name) is not None}
    return start.run_without_corpus(COMMANDS["score"], STEPS["information"], options)


def _named_ngram(then: Run) -> NgramScorer:
    try:
        source = locate(str(then.options(ModelOptions).model))
        if source.kind != "ngram":  # a name that is no longer a folder is taken for a hub model's
            raise NotApplicableError(_UNLOADABLE)
        return open_ngram(then, source)
    except ModelError as error:
        raise NotApplicableError(_UNLOADABLE) from error


def ngram_again(run: Run) -> NgramScorer:
    """The trained n-gram that scored the result. NotApplicableError says why it cannot be had."""
    model, scorer = _scoring_model(run), _named_ngram(_as_when_scored(run))
    if any(scorer.identity[key] != model.get(key) for key in ("revision", "memory")):
        raise NotApplicableError(_CHANGED)
    return scorer


def folds_again(run: Run) -> NgramFolds:
    """The cross-fitted n-grams that scored the result. They are made again if an earlier call scored it."""
    model = _scoring_model(run)

    def rebuild() -> NgramFolds:
        then = _as_when_scored(run)
        folds = ngram_folds(then, spoken_utterances(run), _named_ngram(then) if "from" in model else None)
        # The recorded weights stand, since another machine's fit may differ in the last digits.
        return replace(folds, identity=folds.identity | {"memory": model.get("memory")})

    folds = run.kept(NgramFolds, rebuild)
    if folds.identity["revision"] != model["revision"]:
        raise NotApplicableError(f"{_UNSCORABLE}, and the model was trained on other talk than this: score again")
    return folds


def _has_ngram_folds(model: Identity) -> bool:
    return bool(model.get("cross_fitted")) and "memory" in model


def scored_again(
    run: Run, utterances: pd.DataFrame, purpose: str, *, context_only: bool = False, **context: Any
) -> Run:
    """Other rows, scored by the result's own model with its own settings.

    Under a cross-fitted n-gram, each utterance keeps the model and the weights of its fold, wherever it now stands.
    A single dialogue is cross-fitted anew: its folds are blocks, which must move with the talk for a fair control.
    """
    model = run.details["information"]["model"] if "information" in run.details else {}
    settings = {name: model.get(name) for name in ("join", "window", "min_context")} | context
    real_folds = None
    if _has_ngram_folds(model) and not (folds := folds_again(run)).is_in_blocks:
        real_folds = folds.score_moved
    other = variant(run, utterances, word_pieces(utterances), purpose, scored=False, options={ContextOptions: settings})
    other.keep(ControlScoring(context_only=context_only, real_folds=real_folds))
    other.need("information", model=model.get("name"))
    return other


def _is_one_dialogue_reordered(real: pd.DataFrame, moved: pd.DataFrame) -> bool:
    is_one = real["dialogue"].nunique() == moved["dialogue"].nunique() == 1
    real_texts, texts = (sorted(table["text"][count_words(table["text"]) > 0]) for table in (real, moved))
    return is_one and real_texts == texts


def control_bits(run: Run, utterances: pd.DataFrame, purpose: str) -> np.ndarray:
    """The bits in context of utterances that have been put in another order. NotApplicableError says why not."""
    model = _scoring_model(run)
    if model.get("cross_fitted") and not _has_ngram_folds(model):
        raise NotApplicableError(f"{_UNSCORABLE}, and cross-fitting keeps no model: use one from train")
    is_trained_anew = _has_ngram_folds(model) and folds_again(run).is_in_blocks
    if is_trained_anew and not _is_one_dialogue_reordered(run.utterances, utterances):
        raise NotApplicableError(f"{_UNSCORABLE}, which takes all of a dialogue that the model learns from")
    utterances = utterances.assign(position=utterances.groupby("dialogue").cumcount() + 1).reset_index(drop=True)
    try:
        other = scored_again(run, utterances, purpose, context_only=True)
    except ModelError as error:
        raise NotApplicableError(_UNLOADABLE) from error
    if not is_trained_anew and other.details["information"]["model"]["revision"] != model["revision"]:
        raise NotApplicableError(_CHANGED)
    return other.utterances["bits_context"].to_numpy(float)
