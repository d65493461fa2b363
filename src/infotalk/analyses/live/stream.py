"""Scoring a dialogue while it runs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.default_model import DEFAULT_MODEL
from infotalk.analyses.information.formulas import COLUMNS, unit_counts
from infotalk.analyses.information.scorers import open_scorer
from infotalk.analyses.information.spec import ModelOptions
from infotalk.catalogue.registry import COMMANDS, STEPS
from infotalk.corpus.words import count_words
from infotalk.engine.objects import with_named_models
from infotalk.engine.start import run_without_corpus
from infotalk.errors import OptionError
from infotalk.models.neural.causal import CausalScorer
from infotalk.models.scorer import Scorer


class ScoreStream:
    """One dialogue's scores, an utterance at a time. Streams on the same model share its weights."""

    def __init__(self, scorer: Scorer, per: str = "word") -> None:
        self.identity, self.per, self._score = scorer.identity, per, scorer.score
        self.keeps_context = isinstance(scorer, CausalScorer)
        if isinstance(scorer, CausalScorer):
            from infotalk.models.neural.growing import Follower  # loads torch

            self._score = Follower(scorer).score

    def add(self, speaker: str, text: str) -> dict[str, Any]:
        """The next utterance's columns of `score`. None is "not computed": the norms need a whole corpus."""
        row = pd.DataFrame({"dialogue": "", "position": 1, "speaker": speaker, "text": [text]})
        found: dict[str, Any] = dict.fromkeys(COLUMNS) | {"n_words": int(count_words(row["text"])[0])}
        if not found["n_words"]:
            return found
        scores = vars(self._score(row))
        if not self.keeps_context:  # a scorer of the caller's has seen this utterance alone
            scores = scores | dict.fromkeys(["bits_context", "context_tokens"])
        found |= {name: np.sum(scores[name]).item() for name in COLUMNS if scores.get(name) is not None}
        length = unit_counts(row.assign(n_words=found["n_words"], n_tokens=found["n_tokens"]), self.per).item()
        found["h_alone"] = found["bits_alone"] / length
        if found["bits_context"] is not None:
            found["h_context"] = found["bits_context"] / length
            found["mi"] = found["h_alone"] - found["h_context"]
        return found


def open_stream(options: Mapping[str, Any]) -> ScoreStream:
    """A stream for `score`'s keywords."""
    command = COMMANDS["score"]
    options, _models = with_named_models(command, options)
    run = run_without_corpus(command, STEPS["information"], options)
    chosen = run.options(ModelOptions)
    if chosen.finetune or chosen.model in ("ngram", "gru"):
        raise OptionError(
            f"{'--finetune' if chosen.finetune else f'--model {chosen.model}'} trains on a whole corpus, and a running "
            "conversation has none. Train a model on earlier talk (infotalk train), and give its folder as --model"
        )
    return ScoreStream(open_scorer(run, chosen.model or DEFAULT_MODEL), chosen.per)
