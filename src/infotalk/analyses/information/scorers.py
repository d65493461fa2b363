"""From `--model` to the scorer that it names."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from infotalk.analyses.information.crossfit import cross_fitted_ngram
from infotalk.analyses.information.ngrams import open_ngram
from infotalk.analyses.information.variants import ControlScoring
from infotalk.engine.run import Run
from infotalk.errors import ModelError, Note, OptionError
from infotalk.models.given import GivenScorer, find_given
from infotalk.models.saved import MANIFEST, Source, locate
from infotalk.models.scorer import Scorer
from infotalk.models.training.fingerprints import recognise
from infotalk.models.vocabulary import word_ids
from infotalk.options.context import ContextOptions
from infotalk.options.running import DeviceOptions

_MOST_NAMED = 5  # dialogues, in an error


def seen_dialogues(source: Source, spoken: pd.DataFrame) -> np.ndarray:
    """The names of the dialogues that a model remembers being trained on."""
    names = np.asarray(spoken["dialogue"].unique())
    return names[recognise(source.seen, spoken, word_ids(spoken["text"]))] if source.seen else names[:0]


def _refuse_seen_talk(run: Run, source: Source, spoken: pd.DataFrame) -> None:
    seen = seen_dialogues(source, spoken)
    if len(seen) and not run.options(ContextOptions).allow_seen:
        listed = ", ".join(map(repr, seen[:_MOST_NAMED]))
        if len(seen) > _MOST_NAMED:
            listed += " ..."
        raise ModelError(
            f"{source.name} was trained on {len(seen):,} of these dialogues ({listed}), so it would give them too few "
            "bits. Leave them out (--exclude dialogue=NAME), cross-fit (--model ngram, or --finetune on a model that "
            "has not seen them), or accept that with --allow-seen"
        )
    run.note(Note("information", name, f"{source.name} was trained on it, so its bits are too few") for name in seen)


def _saved_network(run: Run, source: Source) -> Scorer:
    from infotalk.models.neural.causal import causal_scorer

    context = run.options(ContextOptions)
    join = context.join or source.join
    if source.join not in (None, join):
        run.note([Note("information", source.name, f"it was trained with --join {source.join}, and is given {join}")])
    scorer = causal_scorer(source.name, replace(context, join=join), run.options(DeviceOptions))
    scorer = replace(scorer, both=not run.kept(ControlScoring, ControlScoring).context_only)
    if source.kind == "gru":
        from infotalk.models.neural.gru import GruScorer

        return GruScorer(**vars(scorer))
    return scorer


def open_scorer(run: Run, model: str) -> Scorer:
    """The scorer of a model that is trained already."""
    if isinstance(given := find_given(model), GivenScorer):
        return given
    source = locate(model)
    return open_ngram(run, source) if source.kind == "ngram" else _saved_network(run, source)


def choose_scorer(run: Run, model: str, spoken: pd.DataFrame, *, finetune: bool = False) -> Scorer:
    """The scorer for these utterances, which are all of the corpus's that have words.

    `ngram` and `gru` are trained on the corpus itself, with or without `finetune`.
    """
    if model in ("ngram", "gru") and Path(model, MANIFEST).exists():
        raise OptionError(
            f"--model {model} trains on the corpus itself, but a model folder here has that name too. "
            f"Write ./{model} for the folder, or rename it"
        )
    if model == "ngram":
        return cross_fitted_ngram(run, spoken)
    source = None if model == "gru" else locate(model)
    if source:
        _refuse_seen_talk(run, source, spoken)
    if finetune and source and source.kind == "ngram":
        return cross_fitted_ngram(run, spoken, open_ngram(run, source))
    if finetune or source is None:
        from infotalk.analyses.information.finetune import cross_fitted_network

        return cross_fitted_network(run, spoken, source)
    return open_scorer(run, model)
