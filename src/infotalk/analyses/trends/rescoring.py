"""How much of the talk is shuffled and scored again, as the control of a value in context."""

from infotalk.analyses.trends.spec import TrendOptions
from infotalk.engine.run import Run

_WORDS_FOR_A_NETWORK = 3000  # All of the talk would take a neural model as long again as the scoring did.


def words_to_rescore(run: Run) -> int | str:
    """The number of words that `--rescore` asks for, or "all", which is the default for an n-gram."""
    asked = run.options(TrendOptions).rescore
    if asked is not None:
        return asked
    is_ngram = "information" in run.details and run.details["information"]["model"]["kind"] == "ngram"
    return "all" if is_ngram else _WORDS_FOR_A_NETWORK


def rescores_all(run: Run) -> bool:
    """Whether the control is all of the talk, and not a sample of it."""
    words = words_to_rescore(run)
    return words == "all" or ("n_words" in run.utterances and bool(run.utterances["n_words"].sum() <= words))
