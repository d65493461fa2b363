"""The control of a value in context: reordered dialogues that are scored again, and how many of them it takes.

The real effect is always that of all the talk. Only the control may come from some of the dialogues.
"""

from collections.abc import Callable
from math import ceil

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from infotalk.analyses.information.values import numbers
from infotalk.analyses.information.variants import control_bits
from infotalk.analyses.trends.courses import Effects
from infotalk.analyses.trends.reordering import Order
from infotalk.analyses.trends.spec import TrendOptions
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import NotApplicableError

_FEWEST_DIALOGUES = 8  # Fewer would say too little of the control's own error.
_FIRST_SHARE = 0.2  # of the dialogues, which are scored to learn that error
# An interval may be this much wider than if every dialogue were scored again. It never takes over 76% of them.
_WIDENING = 1.15
_NEEDS_TEXT = "its control has to be scored too: give the transcripts, or the folder that score wrote"
_NOT_WANTED = "its control has to be scored too, which --rescore 0 rules out"


def less_control(real: pd.Series, control: pd.Series) -> pd.Series:
    """A value for each dialogue, whose mean is the real effect less a control that only some of the dialogues have.

    These are the jackknife's pseudo-values, so their spread carries the error of both. The control's part is widened,
    since its error is judged from fewer dialogues than the test's degrees of freedom say.
    """
    real = real.dropna()
    control = control.reindex(real.index)
    n, m = len(real), control.count()
    if m == n or m < 2:
        return real - (control if m == n else np.nan)
    widening = np.sqrt(m * (n - 1) / (n * (m - 1))) * stdtrit(m - 1, 0.975) / stdtrit(n - 1, 0.975)
    return real - control.mean() - widening * n / m * (control - control.mean()).fillna(0)


def _share_needed(real: pd.Series, control: pd.Series) -> float:
    """The share of the dialogues with which the control keeps the interval within `_WIDENING`."""
    if control.count() < min(real.count(), _FEWEST_DIALOGUES / 2):
        return 1.0  # The effect is of a rare role, or of topics that few dialogues have.
    allowed = _WIDENING**2 * (real.var() + control.var()) - real.var()
    return float(control.var() / allowed) if allowed > 0 else 0.0


def _change_in_bits(run: Run, order: Order, dialogues: pd.Index) -> np.ndarray:
    """For the utterances of some dialogues, their bits in another order over their real bits. The others get NaN."""
    table = run.utterances
    moved = order.rows[table["dialogue"].isin(dialogues).to_numpy()]
    ratio = np.full(len(table), np.nan)
    ratio[moved] = control_bits(run, table.iloc[moved], "a shuffle") / numbers(run, "bits_context")[moved]
    return ratio


def _first_count(run: Run, dialogues: pd.Index) -> tuple[int, bool]:
    """How many dialogues are scored first, and whether more may follow."""
    asked = run.options(TrendOptions).rescore
    if asked == 0:
        raise NotApplicableError(_NOT_WANTED)
    if "text" not in run.utterances:
        raise NotApplicableError(_NEEDS_TEXT)
    is_ngram = "information" in run.details and run.details["information"]["model"]["kind"] == "ngram"
    if asked == "all" or (asked is None and is_ngram):
        return len(dialogues), False
    if asked is None:
        return max(ceil(_FIRST_SHARE * len(dialogues)), _FEWEST_DIALOGUES), True
    words = run.utterances.groupby("dialogue")["n_words"].sum()[dialogues]
    return max(int((words.cumsum() <= int(asked)).sum()), _FEWEST_DIALOGUES), False


def rescore(
    run: Run, order: Order, *, real: Effects, control_of: Callable[[np.ndarray], Effects]
) -> tuple[np.ndarray, int]:
    """Score reordered dialogues until the control is sure enough. Return the ratios of bits, and the dialogues' number.

    `control_of` gives the control's effects from such ratios. The first dialogues show its error, and so how many more
    are needed (Stein 1945). The effects' sizes play no part in that.
    """
    dialogues = independent_units(run).dialogues
    dialogues = dialogues[run.rng("rescored dialogues").permutation(len(dialogues))]
    count, may_grow = _first_count(run, dialogues)
    ratio = _change_in_bits(run, order, dialogues[:count])
    if may_grow and count < len(dialogues):
        control = control_of(ratio)
        shares = [
            _share_needed(*pair) for key in real.keys() & control for pair in zip(real[key], control[key], strict=True)
        ]
        needed = ceil(max(shares, default=0) * len(dialogues))
        if needed > count:
            ratio, count = np.fmax(ratio, _change_in_bits(run, order, dialogues[count:needed])), needed
    return ratio, min(count, len(dialogues))
