"""The n-grams of a corpus's folds, which score its talk and, for a control, the same talk in other places."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.crossfit import Split, split_corpus
from infotalk.analyses.information.ngrams import mix_weight
from infotalk.analyses.information.spec import TrainingOptions
from infotalk.engine.run import Run
from infotalk.models.ngram.estimate import GramIndex, index_grams, kneser_ney
from infotalk.models.ngram.memory import Weights
from infotalk.models.ngram.mix import mix
from infotalk.models.ngram.scoring import NgramScorer, fit_memory
from infotalk.models.scorer import Scorer, Scores
from infotalk.models.training.folds import cross_fit, gather_folds
from infotalk.models.vocabulary import word_ids
from infotalk.options.context import ContextOptions
from infotalk.progress import progress


@dataclass(frozen=True)
class NgramFolds:
    """All that it takes to make each fold's model. The models are made when they are needed, as they may be large."""

    split: Split
    index: GramIndex
    training: list[np.ndarray]  # for each fold, the utterances that its model learns from
    base: NgramScorer | None  # that each is mixed with
    identity: dict[str, Any]

    @property
    def is_in_blocks(self) -> bool:
        """Whether the folds are blocks of a single dialogue."""
        return len(np.unique(self.split.hashes)) == 1

    def scorer_without(self, folds: Collection[int]) -> NgramScorer:
        """The model that has seen none of some folds, with the weights of the first of them."""
        model = kneser_ney(self.index, np.all([self.training[fold] for fold in folds], axis=0))
        if self.base:
            model = mix(model, self.base.model, self.identity["mix_weights"][min(folds)])
        weights = Weights(**self.identity["memory"][min(folds)])
        return NgramScorer(model, self.identity, weights=weights, context=self.identity["context"])

    def score_corpus(self, run: Run) -> Scorer:
        """Score the corpus itself. The run keeps the folds, for its controls."""
        run.keep(self)

        def score_fold(fold: int, rows: pd.DataFrame) -> Scores:
            scores = self.scorer_without([fold]).score(rows)
            advance(1)
            return scores

        with progress("training n-grams", len(self.training)) as advance:
            return cross_fit(self.split.spoken, self.split.folds, score_fold, self.identity)

    @cached_property
    def _scorers(self) -> list[NgramScorer]:
        """They are kept, since a control is scored many times over."""
        return [self.scorer_without([fold]) for fold in range(len(self.training))]

    @cached_property
    def _texts_by_fold(self) -> tuple[pd.Index, np.ndarray]:
        """The distinct texts, and whether each occurs in each fold. A last row, for any other text, is all False."""
        codes, texts = pd.factorize(self.split.spoken["text"])
        occurs = np.zeros((len(texts) + 1, len(self.training)), bool)
        occurs[codes, self.split.folds] = True
        return texts, occurs

    def _folds_of(self, utterances: pd.DataFrame) -> np.ndarray:
        """The fold that each utterance was taken from. A new or common text is taken to be of its dialogue's."""
        texts, occurs = self._texts_by_fold
        sources = occurs[texts.get_indexer(utterances["text"])]
        dialogues, names = pd.factorize(utterances["dialogue"])
        by_name = pd.Series(self.split.folds).groupby(self.split.spoken["dialogue"].array).first().reindex(names)
        by_texts = pd.DataFrame(sources).groupby(dialogues).sum().to_numpy().argmax(axis=1)
        home = np.where(by_name.isna(), by_texts, by_name).astype(int)[dialogues]
        is_from_elsewhere = sources.any(axis=1) & ~sources[np.arange(len(home)), home]
        return np.where(is_from_elsewhere, sources.argmax(axis=1), home)

    def score_moved(self, utterances: pd.DataFrame, context: int | str) -> Scorer:
        """Score utterances in new places, each with the model and the weights of the fold that it was taken from."""
        folds, dialogues = self._folds_of(utterances), pd.factorize(utterances["dialogue"])[0]

        def part(fold: int) -> tuple[np.ndarray, np.ndarray, Scores]:
            read = np.isin(dialogues, dialogues[folds == fold])
            return folds == fold, read, replace(self._scorers[fold], context=context).score(utterances[read])

        return gather_folds(utterances, map(part, np.unique(folds)), self.identity | {"context": context})


def ngram_folds(run: Run, spoken: pd.DataFrame, base: NgramScorer | None = None) -> NgramFolds:
    """Split a corpus, and fit each fold's weights on talk that is held out from its training data."""
    options, words = run.options(TrainingOptions), word_ids(spoken["text"])
    split, index = split_corpus(run, spoken, words), index_grams(words, options.order)
    training = [split.training(run, fold) for fold in range(split.folds.max() + 1)]
    mix_weights, memories = [], []
    for fold, used in enumerate(training):
        held = split.held_out(run, fold)
        if not (used & ~held).any():  # equal parts of two groups may leave nothing else to learn from
            held = np.zeros_like(held)
        trial = kneser_ney(index, used & ~held)
        if base:
            mix_weights.append(mix_weight(trial, base.model, spoken["text"][held], options.mix_weight))
            trial = mix(trial, base.model, mix_weights[-1])
        memories.append(fit_memory(trial, spoken[held])._asdict())
    if base:
        identity = split.identity(f"{base.identity['name']}+ngram", "ngram", base.identity["revision"])
        identity |= {"from": base.identity, "mix_weights": mix_weights}
    else:
        identity = split.identity("ngram", "ngram", None)
    identity |= {"order": options.order, "context": run.options(ContextOptions).context, "memory": memories}
    return NgramFolds(split=split, index=index, training=training, base=base, identity=identity)
