"""What a value does over dialogues and topics, as a number for each dialogue that a claim can be tested on.

Each effect is a slope within dialogues, pooled over them. Openings and closes are often scripted, and are set aside.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.topics.episodes import LONG_OPENING, OPENING, in_the_body
from infotalk.analyses.trends.formulas import Course
from infotalk.corpus.arrays import opens_run, run_first
from infotalk.stats.controls import may_be_interjected
from infotalk.stats.lines import centred, fit_lines
from infotalk.stats.units import Units

Key = tuple[str, ...]  # a kind of claim, followed by the column and the value of its label or role, if it has one
Effects = dict[Key, list[pd.Series]]  # for each claim, the effects that must all hold, each with a value by dialogue

WITHIN_TOPICS = ("topic_trend", "initiator_trend", "responder_trend", "role_gap", "convergence")

_BEND_LEVEL = 0.2  # This two-sided test is lenient, because a longer opening than is needed only costs some power.
_MOST_KNOTS = 6  # of the curve in the amount of context
_ROWS_A_KNOT = 200  # With fewer, the curve would begin to follow single topics.


def no_effects() -> Effects:
    """The main claim without any values, so that it is listed as untested."""
    return {("dialogue_trend",): [pd.Series(dtype=float)]}


def at_a_cut(course: Course, n_words: np.ndarray) -> np.ndarray:
    """Which rows are a few words from a listener, or the line with which the speaker goes on after them.

    Many transcripts break a line wherever the listener says "uh-huh". That is cheap, and what resumes in mid-sentence
    is costly, so the two would make any talk look uneven.
    """
    speaker = course.speakers_within(course.dialogue)
    is_cut = np.zeros(len(speaker), bool)
    is_brief = may_be_interjected(n_words)
    for n_lines in (1, 2):  # Two listeners may answer, or one twice.
        before = np.arange(max(len(speaker) - n_lines - 1, 0))
        between = before[:, None] + 1 + np.arange(n_lines)
        are_interjected = (is_brief[between] & (speaker[between] != speaker[before, None])).all(axis=1)
        interrupted = before[are_interjected & (speaker[before] == speaker[before + n_lines + 1])]
        is_cut[interrupted[:, None] + 1 + np.arange(n_lines + 1)] = True
    return is_cut


def _beyond_curve(residuals: np.ndarray, amounts: np.ndarray, *, x: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """What is left of the `residuals` of each group's line in `x`, once a curve in `amounts` is fitted to them all."""
    n_knots = min(len(amounts) // _ROWS_A_KNOT, _MOST_KNOTS)
    knots = np.quantile(amounts, np.arange(n_knots + 1) / (n_knots + 1))
    curve = np.column_stack([fit_lines(x, (amounts - knot).clip(0), groups)[1] for knot in knots])
    return residuals - curve @ np.linalg.lstsq(curve, residuals, rcond=None)[0]


class Pool(NamedTuple):
    """The units that an effect is tested over: for each place in the talk its unit's code, and the codes' names."""

    units: Units
    codes: np.ndarray
    names: pd.Index

    @classmethod
    def of(cls, units: Units, names: pd.Series) -> "Pool":
        return cls(units, *pd.factorize(names, use_na_sentinel=False))

    def ratio(self, totals: np.ndarray, sizes: np.ndarray, rows: np.ndarray) -> pd.Series:
        """The sum of some rows' `totals` over that of their `sizes`, as a value for each unit."""
        codes = self.codes[rows]
        sums = (pd.Series(np.bincount(codes, terms, len(self.names)), self.names) for terms in (totals, sizes))
        return self.units.shares(*sums)

    def slope(self, y: np.ndarray, x: np.ndarray, *, rows: np.ndarray, groups: np.ndarray) -> pd.Series:
        x = centred(x[rows], groups[rows])
        return self.ratio(x * y[rows], x * x, rows)


class Slopes:
    """The effects in one course of values.

    `context` is the log of the amount of talk before each row, for a value that changes as that builds up.
    """

    def __init__(self, course: Course, dialogues: Pool, *, opening: float, context: np.ndarray | None = None) -> None:
        self.course, self.dialogues, self.context = course, dialogues, context
        self.known = np.isfinite(course.value)
        self.body = self.known & in_the_body(course.dialogue, opening)
        self.log_position = np.log(np.arange(len(course.value)) - run_first(opens_run(course.dialogue)) + 1)
        # Speakers differ in level, so who speaks when would otherwise pass for a trend.
        self.speaker = course.speakers_within(course.dialogue)

    @cached_property
    def detrended(self) -> np.ndarray:
        """The body's values, less their dialogue's own trend and what the amount of context accounts for."""
        log_position, dialogues = self.log_position[self.body], self.course.dialogue[self.body]
        residuals = fit_lines(log_position, self.course.value[self.body], dialogues)[1]
        if self.context is not None:
            residuals = _beyond_curve(residuals, self.context[self.body], x=log_position, groups=dialogues)
        detrended = np.full(len(self.body), np.nan)
        detrended[self.body] = residuals
        return detrended

    def _position_slope(self, rows: np.ndarray) -> pd.Series:
        return self.dialogues.slope(self.course.value, self.log_position, rows=rows, groups=self.speaker)

    def _trend(self, among: np.ndarray | bool = True) -> list[pd.Series]:
        """The slope on position with the opening and without it, since a trend must show in both."""
        return [self._position_slope(self.known & among), self._position_slope(self.body & among)]

    def opening(self) -> float:
        """The share of a dialogue to set aside: a third, if the slope flattens after that as no steady trend would."""
        whole_body = self._position_slope(self.body)
        late = self._position_slope(self.known & in_the_body(self.course.dialogue, LONG_OPENING))
        bend = self.dialogues.units.mean(whole_body - late).effect
        return LONG_OPENING if bend.p < _BEND_LEVEL and bend.difference * whole_body.mean() > 0 else OPENING

    def _early_change(self) -> list[pd.Series]:
        """The later values less those of the first third, and the part of that which the later slope does not explain.

        The first tenth is left out, so that greetings alone make no change.
        """
        rows = self.known & in_the_body(self.course.dialogue, OPENING)
        is_late = in_the_body(self.course.dialogue, LONG_OPENING)
        change, distance = (
            self.dialogues.slope(y, is_late.astype(float), rows=rows, groups=self.speaker)
            for y in (self.course.value, self.log_position)
        )
        return [change, change - distance.mean() * self._position_slope(rows & is_late)]

    def evenness(self, is_cut: np.ndarray) -> pd.Series:
        """By what share squared steps between neighbours exceed their mean over all orders of each speaker's values.

        No step leads into, out of or across a row that `is_cut`.
        """
        rows = np.flatnonzero(self.body & ~is_cut)
        speaker = self.speaker[rows]
        y = centred(self.course.value[rows], speaker)
        is_step = (np.diff(self.course.dialogue[rows]) == 0) & (np.diff(np.cumsum(is_cut)[rows]) == 0)
        if not is_step.any():
            return pd.Series(dtype=float)
        # A line that was cut short has only one step, and may vary more than the others, so rows count by their steps.
        n_steps = np.append(is_step, 0) + np.append(0, is_step)
        variance = (np.bincount(speaker, n_steps * y**2) / np.bincount(speaker, n_steps).clip(1))[speaker]
        # Two of one speaker's values are drawn without replacement.
        n = np.bincount(speaker)[speaker]
        chance = (variance[1:] + variance[:-1]) * np.where(np.diff(speaker) == 0, n[1:] / (n[1:] - 1).clip(1), 1)
        return self.dialogues.ratio((np.diff(y) ** 2 - chance)[is_step], chance[is_step], rows[1:][is_step])

    def over_dialogues(self, roles: Mapping[str, np.ndarray]) -> Effects:
        """The effects that run through a whole dialogue. A role's array marks its utterances."""
        if not self.body.any():
            return no_effects()
        effects: Effects = {("dialogue_trend",): self._trend(), ("early_change",): self._early_change()}
        for number, (role, has_role) in enumerate(roles.items()):
            effects["role_trend", "role", role] = own = self._trend(has_role)
            if len(roles) > 2 or number == 0:  # With two roles, the second gap only mirrors the first.
                others = self._trend(~has_role)
                effects["role_trend_gap", "role", role] = [a - b for a, b in zip(own, others, strict=True)]
        return effects

    def _gap_at_the_ends(
        self, rows: np.ndarray, topics: np.ndarray, *, lead: pd.Series, slope: pd.Series
    ) -> list[pd.Series]:
        """The initiator's lead at a topic's second utterance and at its last: their difference, and their sum.

        It changes by `slope` with log position, and is `lead` at the mean log position of the `rows`.
        """
        log_position = pd.Series(np.log(self.course.topic_position[rows]))
        middle, last = log_position.mean(), log_position.groupby(topics[rows]).transform("max").mean()
        early, late = (lead + slope * (place - middle) for place in (np.log(2), last))
        return [early - late, early + late]

    def within_topics(self, pool: Pool) -> Effects:
        """Slopes within one speaker's part of one topic, so that neither speakers' nor topics' levels make one.

        They are local, so the `pool` may be of stretches. A topic then belongs whole to the one in which it begins.
        """
        course = self.course
        if not self.body.any() or not np.isfinite(course.topic_position).any():
            return {}
        starts = course.topic_position == 1
        later = self.body & np.isfinite(course.topic_position) & course.after_first_topic()
        edges = starts | opens_run(course.dialogue)
        topics, pool = np.cumsum(edges), pool._replace(codes=pool.codes[run_first(edges)])
        parts = course.speakers_within(topics)
        log_position = np.log(course.topic_position)

        def slope(rows: np.ndarray) -> pd.Series:
            return pool.slope(self.detrended, log_position, rows=rows, groups=parts)

        initiators, responders = later & (course.initiator == 1), later & (course.initiator == 0)
        responders_slope = slope(responders)
        # A topic's first utterance is always the initiator's, so it would pass for a difference between the roles.
        gap = slope(initiators & ~starts) - responders_slope
        both = (initiators | responders) & ~starts
        lead = pool.slope(self.detrended, course.initiator, rows=both, groups=topics)
        return {
            ("topic_trend",): [slope(later)],
            ("initiator_trend",): [slope(initiators)],
            ("responder_trend",): [responders_slope],
            ("role_gap",): [gap],
            ("convergence",): self._gap_at_the_ends(both, topics, lead=lead, slope=gap),
        }

    def by_label(self, labels: Mapping[Key, np.ndarray]) -> Effects:
        """A label's array is 1 for its utterances, 0 for other labelled ones, and else NaN."""
        effects: Effects = {}
        for key, has_label in labels.items() if self.body.any() else ():
            labelled = self.body & np.isfinite(has_label)
            effects[key] = [self.dialogues.slope(self.detrended, has_label, rows=labelled, groups=self.course.dialogue)]
        return effects
