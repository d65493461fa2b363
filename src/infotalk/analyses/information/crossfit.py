"""Models that are trained on the corpus that they score, a fold at a time."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.controls import ControlScoring
from infotalk.analyses.information.spec import TrainingOptions
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError
from infotalk.models.training.fingerprints import dialogue_hashes
from infotalk.models.training.folds import assign_folds, hold_out
from infotalk.models.vocabulary import WordIds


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
