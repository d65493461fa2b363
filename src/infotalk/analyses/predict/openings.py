"""`--first`: a run that knows nothing but each dialogue's opening."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from infotalk.analyses.information.variants import variant
from infotalk.catalogue.commands import Given
from infotalk.engine.run import Run
from infotalk.errors import Note, OptionError
from infotalk.store.tables import changed


class Opening(NamedTuple):
    """An opening is a number of a dialogue's first utterances or seconds."""

    size: float
    unit: str

    @property
    def name(self) -> str:
        return "all" if self == WHOLE else f"{self.size:g}{self.unit[0]}"


WHOLE = Opening(math.inf, "utterance")


def require_times(utterances: pd.DataFrame, what: str, mend: str) -> None:
    starts = utterances.reindex(columns=["start"])["start"]
    if untimed := starts.groupby(utterances["dialogue"]).count().eq(0).sum():
        raise OptionError(f"{what} is in seconds, and {untimed:,} of the dialogues have no times. {mend}")


def _opening(utterances: pd.DataFrame, first: str) -> Opening:
    if first == "all":
        return WHOLE
    size = float(first.rstrip("su"))
    timed = "start" in utterances and utterances["start"].notna().any()
    if first.endswith("u") or not (timed or first.endswith("s") or size % 1):
        return Opening(size, "utterance")
    require_times(utterances, f"--first {first}", "For utterances, add u")
    return Opening(size, "second")


def openings(utterances: pd.DataFrame, firsts: Sequence[str]) -> list[Opening]:
    """Work out what the values of `--first` mean for this corpus, and list the shortest first."""
    asked = sorted({_opening(utterances, first) for first in firsts})
    if len({opening.unit for opening in asked if opening != WHOLE}) > 1:
        raise OptionError(f"--first {','.join(firsts)} has both seconds and utterances. Give all in one of them")
    return asked


def _over(utterances: pd.DataFrame) -> pd.Series:
    """Return the time at which each utterance is over, counted from its dialogue's first start."""
    times = utterances.reindex(columns=["start", "end"]).astype(float)
    return times.max(axis=1) - times["start"].groupby(utterances["dialogue"]).transform("min")


def extents(utterances: pd.DataFrame) -> pd.DataFrame:
    """Each dialogue's length, in a column for each unit of an opening."""
    return _over(utterances).groupby(utterances["dialogue"]).agg(utterance="size", second="max")


def in_opening(utterances: pd.DataFrame, size: float, unit: str) -> pd.Series:
    """Mark the utterances that come before the first one that is not over within the opening."""
    dialogues = utterances["dialogue"]
    if unit == "utterance":
        return dialogues.groupby(dialogues).cumcount() < size
    # An utterance without times is known to be early enough only if a later one is.
    return (_over(utterances).groupby(dialogues).bfill() <= size).groupby(dialogues).cummin()


def ended_within(utterances: pd.DataFrame, opening: Opening) -> pd.Index:
    """The dialogues of which nothing comes after the opening. Their "opening" has their end, which tells too much."""
    is_over = in_opening(utterances, *opening).groupby(utterances["dialogue"]).all() & (opening != WHOLE)
    return is_over.index[is_over]


def _until(last: pd.Series, words: pd.DataFrame) -> pd.DataFrame:
    return words[words["position"] <= last.reindex(words["dialogue"]).to_numpy()].reset_index(drop=True)


def opening_run(run: Run, opening: Opening, options: Given | None = None) -> Run:
    """Make a run of its own over the openings, with none of the measures of the whole dialogues."""
    if opening == WHOLE:
        return run
    table = run.utterances[in_opening(run.utterances, *opening)].reset_index(drop=True)
    if table.empty:
        raise OptionError(f"--first: no utterance is over within {opening.size:g} seconds. Give more")
    dialogues = run.tables["dialogues"]["dialogue"]
    lost = dialogues[~dialogues.isin(table["dialogue"])]
    run.note(Note("prediction", name, f"it has no utterance within --first {opening.name}") for name in lost)
    last = table.groupby("dialogue")["position"].max()
    words = changed(run.tables.held["words"], partial(_until, last)) if "words" in run.tables else None
    # An utterance's bits depend on nothing after it. But this n-gram learnt from whole dialogues, and is quick to redo.
    scored = "information" not in run.details or run.details["information"]["model"]["name"] != "ngram"
    if run.holds("information"):
        run.need("information")
    return variant(run, table, words, purpose=f"the first {opening.name}", scored=scored, options=options)
