"""What a value does over dialogues and topics, as a number for each dialogue that a claim can be tested on.

Each effect is a slope within dialogues, pooled over them. Openings and closes are often scripted, and are set aside.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from infotalk.analyses.topics.episodes import LONG_OPENING, OPENING, in_the_body
from infotalk.analyses.trends.formulas import Course
from infotalk.corpus.arrays import opens_run, run_first
from infotalk.stats.lines import centred, fit_lines
from infotalk.stats.units import Units

Key = tuple[str, ...]  # a kind of claim, followed by the column and the value of its label or role, if it has one
Effects = dict[Key, list[pd.Series]]  # for each claim, the effects that must all hold, each with a value by dialogue

_BEND_LEVEL = 0.2  # This two-sided test is lenient, because a longer opening than is needed only costs some power.


def no_effects() -> Effects:
    """The main claim without any values, so that it is listed as untested."""
    return {("dialogue_trend",): [pd.Series(dtype=float)]}


class Slopes:
    """The effects in one course of values. `names` has the dialogue's name for each of the course's dialogue codes."""

    def __init__(self, course: Course, names: pd.Index, *, units: Units, opening: float) -> None:
        self.course, self.names, self.units = course, names, units
        self.known = np.isfinite(course.value)
        self.body = body = self.known & in_the_body(course.dialogue, opening)
        self.log_position = np.log(np.arange(len(course.value)) - run_first(opens_run(course.dialogue)) + 1)
        # Speakers differ in level, so who speaks when would otherwise pass for a trend.
        self.speaker = course.speakers_within(course.dialogue)
        self.detrended = np.full(len(course.value), np.nan)
        self.detrended[body] = fit_lines(self.log_position[body], course.value[body], course.dialogue[body])[1]

    def _pooled(self, totals: np.ndarray, sizes: np.ndarray, dialogues: np.ndarray) -> pd.Series:
        sums = (pd.Series(np.bincount(dialogues, terms, len(self.names)), self.names) for terms in (totals, sizes))
        return self.units.shares(*sums)

    def _slope(self, y: np.ndarray, x: np.ndarray, *, rows: np.ndarray, groups: np.ndarray) -> pd.Series:
        x = centred(x[rows], groups[rows])
        return self._pooled(x * y[rows], x * x, self.course.dialogue[rows])

    def _position_slope(self, rows: np.ndarray) -> pd.Series:
        return self._slope(self.course.value, self.log_position, rows=rows, groups=self.speaker)

    def over_dialogues(self, among: np.ndarray | bool = True) -> list[pd.Series]:
        """The slope on position with the opening and without it, since a trend must show in both."""
        return [self._position_slope(self.known & among), self._position_slope(self.body & among)]

    def opening(self) -> float:
        """The share of a dialogue to set aside: a third, if the slope flattens after that as no steady trend would."""
        whole_body = self._position_slope(self.body)
        late = self._position_slope(self.known & in_the_body(self.course.dialogue, LONG_OPENING))
        bend = self.units.mean(whole_body - late).effect
        return LONG_OPENING if bend.p < _BEND_LEVEL and bend.difference * whole_body.mean() > 0 else OPENING

    def within_topics(self) -> Effects:
        """Slopes within one speaker's part of one topic, so that neither speakers' nor topics' levels make one."""
        course = self.course
        starts = course.topic_position == 1
        later = self.body & np.isfinite(course.topic_position) & course.after_first_topic()
        parts = course.speakers_within(np.cumsum(starts | opens_run(course.dialogue)))
        log_position = np.log(course.topic_position)

        def slope(rows: np.ndarray) -> pd.Series:
            return self._slope(self.detrended, log_position, rows=rows, groups=parts)

        initiators = later & (course.initiator == 1)
        responders_slope = slope(later & (course.initiator == 0))
        return {
            ("topic_trend",): [slope(later)],
            ("initiator_trend",): [slope(initiators)],
            ("responder_trend",): [responders_slope],
            # A topic's first utterance is always the initiator's, so it would pass for a difference between the roles.
            ("role_gap",): [slope(initiators & ~starts) - responders_slope],
        }

    def evenness(self) -> pd.Series:
        """By what share squared steps between neighbours exceed their mean over all orders of each speaker's values."""
        speaker, dialogue = self.speaker[self.body], self.course.dialogue[self.body]
        y = centred(self.course.value[self.body], speaker)
        n = np.bincount(speaker)[speaker]
        variance = np.bincount(speaker, y**2)[speaker] / n
        # Two of one speaker's values are drawn without replacement.
        chance = (variance[1:] + variance[:-1]) * np.where(np.diff(speaker) == 0, n[1:] / (n[1:] - 1).clip(1), 1)
        is_step = np.diff(dialogue) == 0
        return self._pooled((np.diff(y) ** 2 - chance)[is_step], chance[is_step], dialogue[1:][is_step])

    def effects(self, labels: Mapping[Key, np.ndarray], roles: Mapping[str, np.ndarray]) -> Effects:
        """Every claim's effects. A label's array is 1 for its utterances, 0 for other labelled ones, and else NaN."""
        if not self.body.any():
            return no_effects()
        effects: Effects = {("dialogue_trend",): self.over_dialogues()}
        for number, (role, has_role) in enumerate(roles.items()):
            effects["role_trend", "role", role] = own = self.over_dialogues(has_role)
            if len(roles) > 2 or number == 0:  # With two roles, the second gap only mirrors the first.
                others = self.over_dialogues(~has_role)
                effects["role_trend_gap", "role", role] = [a - b for a, b in zip(own, others, strict=True)]
        if np.isfinite(self.course.topic_position).any():
            effects |= self.within_topics()
        effects["evenness",] = [self.evenness()]
        for key, has_label in labels.items():
            labelled = self.body & np.isfinite(has_label)
            effects[key] = [self._slope(self.detrended, has_label, rows=labelled, groups=self.course.dialogue)]
        return effects
