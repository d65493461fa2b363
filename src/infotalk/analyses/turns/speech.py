"""The utterances in which something is said, which both steps of `turns` go by."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from infotalk.analyses.turns.timing import Timing, find_transfers
from infotalk.store.tables import SPEAKER


@dataclass(frozen=True)
class Speech:
    """`rows` keep their index in `utterances`. The arrays have a value for each of them."""

    rows: pd.DataFrame
    dialogue: np.ndarray
    speaker: np.ndarray

    @classmethod
    def of(cls, utterances: pd.DataFrame, n_words: np.ndarray) -> "Speech":
        """An utterance without words is a laugh or a noise, unless its whole dialogue has no transcript."""
        dialogue = pd.factorize(utterances["dialogue"])[0]
        is_speech = (n_words > 0) | (np.bincount(dialogue, n_words)[dialogue] == 0)
        rows = utterances[is_speech].assign(n_words=n_words[is_speech])
        return cls(rows, dialogue[is_speech], rows.groupby(SPEAKER, sort=False, dropna=False).ngroup().to_numpy())

    @cached_property
    def has_partner(self) -> np.ndarray:
        return pd.Series(self.speaker).groupby(self.dialogue).transform("nunique").to_numpy() > 1

    @cached_property
    def timing(self) -> Timing:
        """The times of caption cues are not those of the speech, and count as missing."""
        times = self.rows.reindex(columns=["start", "end"]).astype(float)
        if "is_cue" in self.rows:
            times = times.mask(self.rows["is_cue"].isin([True]), axis=0)
        return find_transfers(times["start"].to_numpy(), times["end"].to_numpy(), self.dialogue, self.speaker)
