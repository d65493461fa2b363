"""`--first`: a run that knows nothing but each dialogue's opening."""

from functools import partial

import pandas as pd

from infotalk.errors import Note, OptionError
from infotalk.pipeline.run import Run
from infotalk.steps.variants import variant
from infotalk.store.tables import changed


def opening_size(utterances: pd.DataFrame, first: str) -> tuple[float, str]:
    """The amount and unit that a value of `--first` means for this corpus."""
    size, timed = float(first.rstrip("su")), "start" in utterances and utterances["start"].notna().any()
    if first.endswith("u") or not (timed or first.endswith("s") or size % 1):
        return size, "utterance"
    untimed = utterances.groupby("dialogue")["start"].count().eq(0).sum() if timed else utterances["dialogue"].nunique()
    if untimed:
        raise OptionError(
            f"--first {first} is in seconds, and {untimed:,} of the dialogues have no times. For utterances, add u"
        )
    return size, "second"


def in_opening(utterances: pd.DataFrame, size: float, unit: str) -> pd.Series:
    """The utterances before the first one that is not over by then. Time runs from a dialogue's first start."""
    dialogues = utterances["dialogue"]
    if unit == "utterance":
        return dialogues.groupby(dialogues).cumcount() < size
    over = utterances.filter(["start", "end"]).max(axis=1) - utterances["start"].groupby(dialogues).transform("min")
    # An utterance without times is known to be early enough only if a later one is.
    return (over.groupby(dialogues).bfill() <= size).groupby(dialogues).cummin()


def _until(last: pd.Series, words: pd.DataFrame) -> pd.DataFrame:
    return words[words["position"] <= last.reindex(words["dialogue"]).to_numpy()].reset_index(drop=True)


def opening_run(run: Run, size: float, unit: str) -> Run:
    """A run of its own over the openings, with none of the measures of the whole dialogues."""
    table = run.utterances[in_opening(run.utterances, size, unit)].reset_index(drop=True)
    if table.empty:
        raise OptionError(f"--first: no utterance is over within {size:g} seconds. Give more")
    dialogues = run.tables["dialogues"]["dialogue"]
    lost = dialogues[~dialogues.isin(table["dialogue"])]
    run.note(Note("prediction", name, "it has no utterance within --first") for name in lost)
    last = table.groupby("dialogue")["position"].max()
    words = changed(run.tables.held["words"], partial(_until, last)) if "words" in run.tables else None
    # An utterance's bits depend on nothing after it. But this n-gram learnt from whole dialogues, and is quick to redo.
    scored = "information" not in run.details or run.details["information"]["model"]["name"] != "ngram"
    if run.job.holds("information"):
        run.need("information")
    return variant(run, table, words, "the openings", scored=scored)
