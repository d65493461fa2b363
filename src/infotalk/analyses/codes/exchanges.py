"""An exchange is an utterance and the reply that follows it at once. This lists them, with all that a test holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from infotalk.analyses.codes.formulas import Slopes, group_numbers, held_slopes, held_terms
from infotalk.analyses.codes.rates import progress_in

STRETCH = 30  # utterances. Replies are compared within one, so that slow changes of phase cannot pass for an effect.
_FEWEST_ALIKE = 6  # A value that fewer replies share gets no term of its own, which would use up most of them.
_SCRIPTED = 200  # utterances from the start, and a tenth as many from the end, in which each place may have a term
# Dialogues are cut into equal stages. A larger corpus shows what happens within one, so it gets more of them.
_FEWEST_STAGES, _MOST_STAGES, _UTTERANCES_A_STAGE = 20, 240, 200


def length_terms(lengths: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The categories and lines that hold a length: its own value if that is common, its class, and its log."""
    log_length = np.log1p(lengths)
    return [lengths.round(1), np.floor(2 * log_length)], [log_length]


@dataclass(frozen=True)
class Exchanges:
    """Each array has a value for each utterance. `unit` is its unit of the tests, or -1 if it is in a copy."""

    dialogue: np.ndarray
    speaker: np.ndarray  # never the same in two dialogues
    role: np.ndarray
    unit: np.ndarray
    length: np.ndarray
    codes: Sequence[np.ndarray]  # for each column, the number of the utterance's set of labels, or -1

    @cached_property
    def replies(self) -> np.ndarray:
        """The rows that follow another speaker's. The row before each is its first utterance."""
        is_reply = (np.diff(self.dialogue) == 0) & (np.diff(self.speaker) != 0) & (self.unit[1:] >= 0)
        return np.flatnonzero(is_reply) + 1

    def own_previous(self, values: np.ndarray) -> np.ndarray:
        """For each utterance, the last value that its speaker had before it."""
        return pd.Series(values).groupby(self.speaker).ffill().groupby(self.speaker).shift().to_numpy(float)

    @cached_property
    def _previous_codes(self) -> list[np.ndarray]:
        return [self.own_previous(np.where(numbers < 0, np.nan, numbers)) for numbers in self.codes]

    @cached_property
    def _stretch(self) -> np.ndarray:
        units = pd.Series(self.unit)
        n_stretches = (units.groupby(units).transform("size") / STRETCH).round().clip(lower=1)
        return group_numbers(self.unit, np.floor(progress_in(units) * n_stretches.to_numpy()))

    @cached_property
    def _place_terms(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Where the dialogues follow a script or have stages, those are what other dialogues show at the same place."""
        dialogues = pd.Series(self.dialogue)
        from_start, from_end = (dialogues.groupby(dialogues).cumcount(way).to_numpy() for way in (True, False))
        progress = progress_in(dialogues)
        n_stages = np.clip(len(dialogues) // _UTTERANCES_A_STAGE, _FEWEST_STAGES, _MOST_STAGES)
        categories = [
            from_start.clip(max=_SCRIPTED),
            from_end.clip(max=_SCRIPTED // 10),
            np.floor(progress * n_stages),
        ]
        return categories, [np.log1p(from_start), progress]

    def slopes(
        self,
        replies: np.ndarray,
        *,
        labels: np.ndarray,
        outcomes: np.ndarray,
        categories: Sequence[np.ndarray] = (),
        lines: Sequence[np.ndarray] = (),
    ) -> Slopes:
        """How some replies' `outcomes` differ with the `labels` of the utterances before them.

        Held are the two speakers and the stretch of their talk; and for each role, the place in the dialogue, the first
        utterance's length, both speakers' previous codes, and any further `categories` and `lines` of the replies.
        """
        firsts = replies - 1
        place_categories, place_lines = self._place_terms
        length_categories, length_lines = length_terms(self.length[firsts])
        previous = [codes[rows] for codes in self._previous_codes for rows in (replies, firsts)]
        terms = held_terms(
            self.role[replies],
            categories=[*(values[replies] for values in place_categories), *length_categories, *previous, *categories],
            lines=[*(values[replies] for values in place_lines), *length_lines, *lines],
            fewest=_FEWEST_ALIKE,
        )
        strata = group_numbers(self._stretch[replies], self.speaker[firsts], self.speaker[replies])
        units, roles = self.unit[replies], self.role[replies]
        return held_slopes(labels, outcomes, strata=strata, terms=terms, units=units, roles=roles, places=replies)
