"""The column that a step analyses: the user's own, or one of ours."""

from collections.abc import Sequence

import numpy as np

from infotalk.analyses.information.formulas import COLUMNS
from infotalk.analyses.information.spec import ValueOptions
from infotalk.engine.run import Run
from infotalk.errors import NeedsTextError, OptionError

_ON_ITS_OWN = ("n_words", "n_tokens", "bits_alone", "h_alone", "h_alone_norm", "floor_transfer_offset")
_IN_CONTEXT = ("bits_context", "h_context", "h_context_norm", "mi")


def is_contextual(run: Run, column: str) -> bool:
    return column in _IN_CONTEXT and run.maker(column) is not None


def follows_order(run: Run, column: str) -> bool:
    """Whether an utterance's value would change if it were said elsewhere, so that moving it makes no control."""
    return column not in _ON_ITS_OWN and run.maker(column) is not None


def utterance_lengths(run: Run, column: str) -> np.ndarray | None:
    """The lengths that a value of the model's depends on. Other values are taken as they are."""
    is_scored = run.maker(column) == "information" and column != "n_words"
    return run.utterances["n_words"].to_numpy(int) if is_scored else None


def value_column(run: Run, preferred: Sequence[str]) -> str:
    """The column to analyse: `--value`, or the first preferred one that has values, scoring if need be.

    A table with no text and a column named `value` needs no `--value`.
    """
    named = run.options(ValueOptions).value
    named = named and run.name_now(named)
    run.settle(ValueOptions(named))
    is_ours = named is None or (named in COLUMNS and named not in run.utterances)
    if "information" in run.steps or (is_ours and "text" in run.utterances):
        run.need("information")
    if named and (step := run.maker(named)):
        run.need(step)
    table = run.utterances
    usable = [name for name in table.select_dtypes("number") if table[name].notna().any()]
    for name in [named] if named else [*preferred, "value"]:
        if name in usable:
            return name
    choices = ", ".join(name for name in usable if name != "position")
    if named:
        raise OptionError(f"--value is {named!r}, which is no column of numbers. Name one with --value: {choices}")
    raise NeedsTextError(f"the input has no text or scores. Name a column of numbers with --value: {choices}")


def numbers(run: Run, column: str) -> np.ndarray:
    """A column of `utterances` as floats, with NaN for whatever is not a finite number."""
    values = run.utterances[column].to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)
