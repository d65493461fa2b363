"""Models that are trained on the corpus that they score, a fold at a time."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.ngrams import mix_weight
from infotalk.analyses.information.spec import TrainingOptions
from infotalk.analyses.information.variants import ControlScoring
from infotalk.engine.progress import progress
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError
from infotalk.models.ngram.estimate import index_grams, kneser_ney
from infotalk.models.ngram.mix import mix
from infotalk.models.ngram.model import Ngram, NgramScorer
from infotalk.models.scorer import Scorer, Scores
from infotalk.models.training.fingerprints import dialogue_hashes
from infotalk.models.training.folds import assign_folds, cross_fit, hold_out
from infotalk.models.vocabulary import WordIds, word_ids


@dataclass(frozen=True)
class Split:
    """A corpus, and the fold of each of its utterances."""

    spoken: pd.DataFrame
    hashes: np.ndarray
    folds: np.ndarray

    def held_out(self, run: Run, fold: int) -> np.ndarray:
        """The part of a fold's training data that tunes its model. The fold itself plays no part in that."""
        used, held = self.folds != fold, np.zeros(len(self.folds), bool)
        codes = pd.factorize(self.spoken["dialogue"])[0][used]
        share = run.options(TrainingOptions).held_out
        held[used] = hold_out(pd.Series(codes), self.hashes[np.unique(codes)], share, run.rng("held out"))
        return held

    def training(self, run: Run, fold: int) -> np.ndarray:
        """A fold's training data: all the rest or, for a fair contrast, equally many words of each group."""
        used = self.folds != fold
        balance = run.kept(ControlScoring, ControlScoring).balance
        if balance is None:
            return used
        rows = self.spoken.assign(group=balance)[used]
        # Whole dialogues are left out, since a few words of many dialogues teach more than all the words of a few.
        dialogue_ranks = run.rng(f"balance {fold}").permutation(len(self.hashes))
        ranks = dialogue_ranks[pd.factorize(self.spoken["dialogue"])[0]]
        words = rows.iloc[np.argsort(ranks[used], kind="stable")].groupby("group")["n_words"]
        is_within_share = words.cumsum() <= words.sum().min()
        return is_within_share.reindex(self.spoken.index, fill_value=False).to_numpy()

    def identity(self, name: str, kind: str, base: Any) -> dict[str, Any]:
        """The revision is a hash of the training words, the folds and `base`, which stands for all else."""
        parts = (self.hashes, self.spoken["n_words"].to_numpy(), self.folds)
        digest = hashlib.sha256(b"".join(part.astype("<u8").tobytes() for part in parts) + str(base).encode())
        identity = {"name": name, "kind": kind, "revision": digest.hexdigest()}
        return identity | {"cross_fitted": True, "folds": int(self.folds.max()) + 1}


def split_corpus(run: Run, spoken: pd.DataFrame, words: WordIds) -> Split:
    hashes = dialogue_hashes(spoken, words)
    folds = assign_folds(spoken["dialogue"], hashes, run.options(TrainingOptions).folds, run.rng("folds"))
    if not folds.any():
        raise NotApplicableError(
            "one utterance is too little to train on and to score. Give more talk, or a trained model: --model MODEL"
        )
    return Split(spoken.assign(n_words=words.counts), hashes, folds)


def cross_fitted_ngram(run: Run, spoken: pd.DataFrame, base: NgramScorer | None = None) -> Scorer:
    """N-grams of the corpus itself, each mixed with `base` if there is one."""
    options, words = run.options(TrainingOptions), word_ids(spoken["text"])
    split, index = split_corpus(run, spoken, words), index_grams(words, options.order)
    folds = range(split.folds.max() + 1)

    def fitted_weight(fold: int, base: Ngram) -> float:
        held = split.held_out(run, fold)
        trial = kneser_ney(index, (split.folds != fold) & ~held)
        return mix_weight(trial, base, spoken["text"][held], options.mix_weight)

    def score_fold(fold: int, rows: pd.DataFrame) -> Scores:
        model = kneser_ney(index, split.training(run, fold))
        model = mix(model, base.model, identity["mix_weights"][fold]) if base else model
        advance(1)
        return NgramScorer(model, identity).score(rows)

    if base:
        identity = split.identity(f"{base.identity['name']}+ngram", "ngram", base.identity["revision"])
        identity |= {"from": base.identity, "mix_weights": [fitted_weight(fold, base.model) for fold in folds]}
    else:
        identity = split.identity("ngram", "ngram", None)
    with progress(run, "training n-grams", len(folds)) as advance:
        return cross_fit(split.spoken, split.folds, score_fold, identity | {"order": options.order})
