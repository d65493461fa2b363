"""`infotalk.surrogate`: a corpus with nothing of some kind in it."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from infotalk.catalogue.registry import COMMANDS
from infotalk.engine.api import naming_keywords
from infotalk.engine.execute import execute
from infotalk.errors import NotApplicableError, OptionError
from infotalk.options.running import OutputOptions
from infotalk.stats.surrogates import KINDS
from infotalk.types import Source


@naming_keywords()
def surrogate(
    source: Source | Sequence[Source], kind: Literal["words", "order", "partners", "everything"], seed: int = 0
) -> pd.DataFrame:
    """Scramble a corpus so that it lacks one kind of effect. If an analysis still finds it, that is a false alarm.

    Parameters
    ----------
    source
        Files, a folder, a DataFrame or a result. Computed columns are left out.
    kind
        `words` moves every word to a random place, and keeps the speakers, the turns and their lengths.
        `order` shuffles each speaker's utterances among the places where that speaker spoke.
        `partners` keeps each speaker's talk whole, gives them partners from other dialogues, and drops the times.
        `everything` moves every utterance to a random place in the corpus.
    seed
        The same seed gives the same table.

    Returns
    -------
    DataFrame
        A table of utterances, which you can pass to any command's function.

    Examples
    --------
    >>> import infotalk
    >>> infotalk.surrogate("examples/talks", "order")["dialogue"].nunique()
    12
    """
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
