"""How information flows and how people coordinate in conversation.

Each command is a function of the same name. It takes paths, DataFrames or an earlier result, and the
command's options as keywords, and returns a result whose attributes are tables.

>>> import infotalk
>>> result = infotalk.score("examples/talks", model="ngram")
>>> result.utterances[["speaker", "text", "h_alone"]]  # doctest: +SKIP
"""

from typing import TYPE_CHECKING, Any

from infotalk.errors import InfotalkError
from infotalk.options.commands import COMMANDS
from infotalk.pipeline.api import as_function, load
from infotalk.version import __version__

if TYPE_CHECKING:
    import pandas as pd

analyze = as_function(COMMANDS["analyze"])
read = as_function(COMMANDS["read"])
score = as_function(COMMANDS["score"])
train = as_function(COMMANDS["train"])
perplexity = as_function(COMMANDS["perplexity"])
topics = as_function(COMMANDS["topics"])
trends = as_function(COMMANDS["trends"])
peaks = as_function(COMMANDS["peaks"])
spectra = as_function(COMMANDS["spectra"])
alignment = as_function(COMMANDS["alignment"])
gain = as_function(COMMANDS["gain"])
similarity = as_function(COMMANDS["similarity"])
compare = as_function(COMMANDS["compare"])
predict = as_function(COMMANDS["predict"])


def surrogate(source: Any, kind: str, seed: int = 0) -> "pd.DataFrame":
    """The corpus with one thing destroyed, to see what an analysis finds where there is nothing.

    Parameters
    ----------
    source
        Files, a folder, a DataFrame or a result. Computed columns are left out.
    kind
        `words`: every word goes anywhere; speakers, turns and lengths stay.
        `order`: each speaker's utterances are shuffled among their own places.
        `partners`: each speaker's talk stays whole, among speakers from other dialogues; times are dropped.
        `everything`: every utterance goes anywhere in the corpus.
    seed
        The same seed gives the same table.

    Returns
    -------
    A table of utterances, which every command takes.
    """
    from infotalk.steps.surrogate import make_surrogate

    return make_surrogate(source, kind, seed)


__all__ = ["InfotalkError", "__version__", "load", "surrogate"]
__all__.extend(COMMANDS)
