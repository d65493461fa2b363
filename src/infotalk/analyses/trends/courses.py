"""What a value does over dialogues and topics, as a number for each dialogue that a claim can be tested on.

Each is a slope within dialogues, pooled over them. Openings and closes, which are often scripted, are set aside.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from infotalk.analyses.topics.episodes import LONG_OPENING, OPENING, in_the_body
from infotalk.analyses.trends.formulas import Course
from infotalk.corpus.arrays import opens_run, run_first
from infotalk.stats.lines import centred, fit_lines
from infotalk.stats.units import Units

Key = tuple[str, ...]  # a kind of claim, and for a label or a role its column and its value
_OF_TOPICS = ("topic_trend", "initiator_trend", "responder_trend", "role_gap")
_BENDS = 0.2  # two-sided; a mistake here only costs some power


class Slopes:
    """A course's effects. `names` has the dialogue of each of its codes."""

    def __init__(self, course: Course, names: pd.Index, units: Units, opening: float = OPENING) -> None:
        self.course, self.names, self.units = course, names, units
        self.known = np.isfinite(course.value)
        self.body = self.known & in_the_body(course.dialogue, opening)
        self.position = np.log(np.arange(len(course.value)) - run_first(opens_run(course.dialogue)) + 1)
        # Speakers differ in level, so who speaks when would otherwise pass for a trend.
        self.speaker = pd.factorize(course.dialogue * (course.speaker.max() + 1) + course.speaker)[0]
        self.level = np.full(len(course.value), np.nan)  # what is left beside each dialogue's own trend
        self.level[self.body] = fit_lines(*(one[self.body] for one in (self.position, course.value, course.dialogue)))[
            1
        ]

    def _pooled(self, totals: np.ndarray, sizes: np.ndarray, dialogues: np.ndarray) -> pd.Series:
        sums = (pd.Series(np.bincount(dialogues, one, len(self.names)), self.names) for one in (totals, sizes))
        return self.units.shares(*sums)

    def _slope(self, y: np.ndarray, x: np.ndarray, rows: np.ndarray, groups: np.ndarray) -> pd.Series:
        x = centred(x[rows], groups[rows])
        return self._pooled(x * y[rows], x * x, self.course.dialogue[rows])

    def over_dialogues(self) -> list[pd.Series]:
        """With the opening and without it: a trend must show in both."""
        return [self._slope(self.course.value, self.position, rows, self.speaker) for rows in (self.known, self.body)]

    def by_role(self, roles: Mapping[str, np.ndarray]) -> Iterator[tuple[Key, list[pd.Series]]]:
        """The same for each role's rows, and how that differs from the slope of everybody else."""

        def slopes(own: np.ndarray) -> list[pd.Series]:
            return [
                self._slope(self.course.value, self.position, rows & own, self.speaker)
                for rows in (self.known, self.body)
            ]

        for number, (role, has) in enumerate(roles.items()):
            own = slopes(has)
            yield ("role_trend", "role", role), own
            if len(roles) > 2 or not number:  # of two, one says all
                yield ("role_trend_gap", "role", role), [a - b for a, b in zip(own, slopes(~has), strict=True)]

    def opening(self) -> float:
        """The share of a dialogue to set aside: a third, if the slope flattens after that as no steady trend would."""
        late = self.known & in_the_body(self.course.dialogue, LONG_OPENING)
        body, rest = (self._slope(self.course.value, self.position, rows, self.speaker) for rows in (self.body, late))
        bend = self.units.mean(body - rest).effect
        return LONG_OPENING if bend.p < _BENDS and bend.difference * body.mean() > 0 else OPENING

    def within_topics(self) -> dict[Key, list[pd.Series]]:
        """Slopes within one speaker's part of one topic, so that neither speakers' nor topics' levels make one."""
        course, starts = self.course, self.course.topic_position == 1
        later = self.body & np.isfinite(course.topic_position)
        later &= pd.Series(starts).groupby(course.dialogue).cumsum().to_numpy() > 1
        episodes = np.cumsum(starts | opens_run(course.dialogue))
        parts, x = (
            pd.factorize(episodes * (course.speaker.max() + 1) + course.speaker)[0],
            np.log(course.topic_position),
        )
        opener, others = later & (course.initiator == 1), later & (course.initiator == 0)
        # A topic's first utterance is always the initiator's, so it would pass for a difference between the roles.
        rows = (later, opener, others, opener & ~starts)
        everyone, initiator, responder, after = (self._slope(self.level, x, one, parts) for one in rows)
        slopes = (everyone, initiator, responder, after - responder)
        return {(kind,): [slope] for kind, slope in zip(_OF_TOPICS, slopes, strict=True)}

    def evenness(self) -> pd.Series:
        """By what share squared steps between neighbours exceed their mean over all orders of each speaker's values."""
        speaker, dialogue = self.speaker[self.body], self.course.dialogue[self.body]
        y, n = centred(self.course.value[self.body], speaker), np.bincount(speaker)[speaker]
        variance, is_step = np.bincount(speaker, y**2)[speaker] / n, np.diff(dialogue) == 0
        # Two of one speaker's values are drawn without replacement.
        chance = (variance[1:] + variance[:-1]) * np.where(np.diff(speaker) == 0, n[1:] / (n[1:] - 1).clip(1), 1)
        return self._pooled(*(one[is_step] for one in (np.diff(y) ** 2 - chance, chance, dialogue[1:])))

    def by_label(self, labels: Mapping[Key, np.ndarray]) -> Iterator[tuple[Key, list[pd.Series]]]:
        """Each label's utterances (1) against the other labelled ones (0) of the same dialogue."""
        for key, has in labels.items():
            yield key, [self._slope(self.level, has, self.body & np.isfinite(has), self.course.dialogue)]

    def effects(self, labels: Mapping[Key, np.ndarray], roles: Mapping[str, np.ndarray]) -> dict[Key, list[pd.Series]]:
        """For each claim, the effects that must all hold."""
        if not self.body.any():
            return {("dialogue_trend",): [pd.Series(dtype=float)]}
        topics = self.within_topics() if np.isfinite(self.course.topic_position).any() else {}
        return {
            ("dialogue_trend",): self.over_dialogues(),
            **dict(self.by_role(roles)),
            **topics,
            ("evenness",): [self.evenness()],
            **dict(self.by_label(labels)),
        }
