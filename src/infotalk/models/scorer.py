"""The interface behind which every kind of language model scores text."""

from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, Protocol

import numpy as np
import pandas as pd


class Shortcuts(Flag):
    """The ways in which a neural model is run other than by its own code alone, in float32."""

    ATTENTION = auto()  # ours, which also reads prefix trees
    SEGMENTS = auto()  # its own attention, on a long window a part at a time
    LAYERS = auto()
    HEAD = auto()
    ONEDNN = auto()
    PRODUCTS_16_BIT = auto()
    WEIGHTS_16_BIT = auto()


def shortcut_names(flags: pd.Series) -> list[str]:
    """The shortcuts that any of some utterances were scored with."""
    used = Shortcuts(int(np.bitwise_or.reduce(flags.dropna().to_numpy(int))))
    return [str(one.name).lower() for one in used]


@dataclass(frozen=True)
class Scores:
    """Bits for each word that `infotalk.measures.split_words` finds, in order, and token counts for each utterance.

    What a model does not compute is None. An utterance's bits are the sum of its words'.
    """

    bits_alone: np.ndarray
    n_tokens: np.ndarray
    bits_context: np.ndarray | None = None
    bits_context_corrected: np.ndarray | None = None
    context_tokens: np.ndarray | None = None
    n_unknown: np.ndarray | None = None  # tokens outside the model's vocabulary
    # Values of `Shortcuts`. They are no part of the identity: only the process that loads a model can know them.
    shortcuts: np.ndarray | None = None


class Scorer(Protocol):
    """A model with its settings. It pickles; one with large weights loads them once a process, when used."""

    @property
    def identity(self) -> dict[str, Any]:
        """`name`, `kind`, `revision`, and every setting that changes a number, as JSON values."""

    @property
    def chunk_words(self) -> int:
        """How many words make a chunk of work: some seconds' worth."""

    def score(self, utterances: pd.DataFrame) -> Scores:
        """Score whole dialogues (`dialogue`, `position`, `speaker`, `text`) whose rows all have words."""
