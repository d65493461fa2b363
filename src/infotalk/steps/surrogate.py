"""`infotalk.surrogate`: a corpus with nothing of some kind in it."""

from typing import Any

import numpy as np
import pandas as pd

from infotalk.errors import NotApplicableError, OptionError
from infotalk.measures.surrogates import KINDS
from infotalk.options.commands import COMMANDS
from infotalk.options.running import OutputOptions
from infotalk.pipeline.execute import execute


def make_surrogate(source: Any, kind: str, seed: int) -> pd.DataFrame:
    if kind not in KINDS:
        raise OptionError(f"kind is {kind!r}; it takes one of {', '.join(KINDS)}")
    rng, result = np.random.default_rng(OutputOptions(seed=seed).seed), execute(COMMANDS["read"], [source], {})
    table = result.utterances[result.run["details"]["corpus"]["columns"]["utterances"]]
    if kind == "words" and "text" not in table:
        raise NotApplicableError("kind 'words' needs text, and the input has none")
    most = table.groupby("dialogue")["speaker"].nunique().max()
    if kind == "partners" and table["dialogue"].nunique() < most:
        raise NotApplicableError(f"kind 'partners' needs as many dialogues as one has speakers: {most}")
    return KINDS[kind](table, rng)
