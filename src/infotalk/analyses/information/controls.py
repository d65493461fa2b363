"""What the scoring step is told when the talk is a control's."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from infotalk.models.scorer import Scorer


@dataclass(frozen=True)
class ControlScoring:
    """How a control's talk is scored, where that differs from the real talk. A variant is given one to `keep`."""

    context_only: bool = False  # the bits without context are known already
    balance: pd.Series | None = None  # groups of utterances that a cross-fitted n-gram learns equally much of
    # The real talk's cross-fitted n-grams, which take the utterances and `--context`. Nothing is then trained.
    real_folds: Callable[[pd.DataFrame, int | str], Scorer] | None = None
