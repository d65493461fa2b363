"""The claims about trends: each slope beyond length and the opening, and beyond what reordered talk gives."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from infotalk.analyses.codes.by_label import label_indicators
from infotalk.analyses.information.formulas import beyond_length
from infotalk.analyses.information.values import follows_order, is_contextual, numbers, utterance_lengths
from infotalk.analyses.roles.step import claimed_roles
from infotalk.analyses.topics.episodes import OPENING
from infotalk.analyses.trends.courses import WITHIN_TOPICS, Effects, Key, Pool, Slopes, at_a_cut, no_effects
from infotalk.analyses.trends.formulas import response
from infotalk.analyses.trends.reordering import Order, order_begun_elsewhere, shuffled_orders
from infotalk.analyses.trends.rescoring import less_control, rescore
from infotalk.analyses.trends.spec import (
    BEGUN_ELSEWHERE,
    CONVERGENCE,
    EVENNESS,
    RESCORED,
    SAME_CONTEXT,
    SEGMENTED,
    TrendOptions,
)
from infotalk.catalogue.registry import CLAIM_KINDS
from infotalk.corpus.words import count_words
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units, units_within_dialogues
from infotalk.errors import NotApplicableError
from infotalk.stats.claims import Claim
from infotalk.stats.units import Tested, weakest

_BUILDS_UP = "this value changes with the order of the talk, and only a language model's is computed again on a shuffle"


def _signed(test: Tested, factor: float) -> Tested:
    """The same test, of the effect times a factor."""
    effect = test.effect
    low, high = sorted([factor * effect.low, factor * effect.high])
    scaled = effect._replace(difference=factor * effect.difference, low=low, high=high, z=np.sign(factor) * effect.z)
    return test._replace(effect=scaled, sd=abs(factor) * test.sd)


def _closing(claim: Claim, difference: Tested, total: Tested) -> Claim:
    """The claim that a gap is smaller late than early, from the tests of the two gaps' difference and of their sum.

    Their sizes are equal if either is 0, so both must be found: a gap that only changes sides has not closed. The
    claim's two values are the initiator's lead, with its sign.
    """
    early, late = ((total.effect.difference + sign * difference.effect.difference) / 2 for sign in (1, -1))
    weaker = max(difference, total, key=lambda test: np.nan_to_num(test.effect.p, nan=2))
    if weaker.effect.difference != 0:
        weaker = _signed(weaker, (abs(early) - abs(late)) / weaker.effect.difference)
    return claim._replace(test=weaker, observed=early, expected=late)


@dataclass(frozen=True)
class _Study:
    """What all the claims of a run share. `shuffles` are orders in which automatic topics were found again."""

    run: Run
    real: Order
    shuffles: Sequence[Order]
    dialogues: Pool
    stretches: Pool  # These are the dialogues too, unless there are few of them.
    labels: Mapping[Key, np.ndarray]
    roles: Mapping[str, np.ndarray]
    is_cut: np.ndarray
    opening: float = OPENING
    holds_context: bool = False

    def slopes(self, order: Order, values: np.ndarray) -> Slopes:
        context = None
        if self.holds_context:
            words = pd.Series(np.nan_to_num(numbers(self.run, "n_words"))[order.rows])
            context = np.log1p(words.groupby(order.course.dialogue).cumsum() - words).to_numpy()
        return Slopes(order.of(values), self.dialogues, opening=self.opening, context=context)

    def over_dialogues(self, order: Order, values: np.ndarray) -> Effects:
        """The effects that the growth of context can make. An utterance takes its role along."""
        roles = {role: has_role[order.rows] for role, has_role in self.roles.items()}
        return self.slopes(order, values).over_dialogues(roles)

    def needing_a_shuffle(self, order: Order, values: np.ndarray) -> Effects:
        """The local effects that a model's use of context, or the segmenter, can make."""
        slopes = self.slopes(order, values)
        effects: Effects = {("evenness",): [slopes.evenness(self.is_cut[order.rows])]} if slopes.body.any() else {}
        return effects | (slopes.within_topics(self.stretches) if self.shuffles else {})

    def needing_no_shuffle(self, values: np.ndarray) -> Effects:
        slopes = self.slopes(self.real, values)
        return ({} if self.shuffles else slopes.within_topics(self.stretches)) | slopes.by_label(self.labels)

    def segmented(self, values: np.ndarray) -> list[Effects]:
        """Automatic boundaries fall on particular utterances, which makes a slope out of noise: these slopes."""
        return [self.slopes(order, values).within_topics(self.stretches) for order in self.shuffles]

    def values(self, column: str) -> tuple[np.ndarray, str]:
        """The values as they are tested, less their mean at each length, and the scale that they are on."""
        y, scale = response(numbers(self.run, column))
        return beyond_length(y, utterance_lengths(self.run, column)), scale

    def claims(
        self, column: str, effects: Effects, *, control: str | None = None, versions: Sequence[Effects] = ()
    ) -> Iterator[Claim]:
        """A claim for each effect, less its mean in those shuffled `versions` of the talk that have the effect."""
        y, scale = self.values(column)
        for key, real in effects.items():
            name, *level = key
            shuffled = [version[key] for version in versions if key in version]
            chance = [pd.concat(parts, axis=1) for parts in zip(*shuffled, strict=True)]
            units = (self.stretches if name in WITHIN_TOPICS else self.dialogues).units
            tests = map(units.beyond, real, chance) if shuffled else map(units.mean, real)
            claim = Claim(
                kind=CLAIM_KINDS[name],
                measure=column,
                control=control or (SEGMENTED if shuffled else None),
                scale=1 if name == EVENNESS.name else np.nanstd(y),
                label=f"{scale}, {self.real.source}",  # This is only for people who read the table.
                levels=dict(zip(("by", "level_a"), level, strict=False)),
            )
            if name in WITHIN_TOPICS:
                claim = claim._replace(needs="a change of topic with talk after it")
            yield _closing(claim, *tests) if name == CONVERGENCE.name else claim._replace(test=weakest(*tests))

    def untested(self, column: str, why: str) -> list[Claim]:
        return [claim._replace(why=why) for claim in self.claims(column, no_effects(), control=BEGUN_ELSEWHERE)]


def _rescored_values(study: _Study, column: str, bits_ratio: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values as they are tested, once their bits have changed by a ratio, and what the real ones foretell of them.

    The foretold part belongs to the utterance, wherever it stands. What a new order does to it is known without
    scoring, so only the rest brings error into the control.
    """
    run = study.run
    y, scale = study.values(column)
    before = numbers(run, column)
    after = before + numbers(run, "h_context") * (1 - bits_ratio) if column == "mi" else before * bits_ratio
    rescored = y + (np.log(np.where(after > 0, after / before, np.nan)) if scale == "log" else after - before)
    position = numbers(run, "position")  # An early utterance had little context, and gains by any move.
    alone = np.nan_to_num(study.values("h_alone")[0])
    known = np.column_stack([np.ones(len(y)), y, alone, np.log(position), 1 / position])
    rows = np.isfinite(rescored)
    return rescored, known @ np.linalg.lstsq(known[rows], rescored[rows], rcond=None)[0]


def _beyond_rescored(
    study: _Study, column: str, *, order: Order, effects_of: Callable[[Order, np.ndarray], Effects]
) -> tuple[Effects, np.ndarray, int]:
    """Effects less those of the talk in another `order`, scored again; its ratios of bits; its number of dialogues."""
    real = effects_of(study.real, study.values(column)[0])

    def control_of(bits_ratio: np.ndarray) -> Effects:
        rescored, foretold = _rescored_values(study, column, bits_ratio)
        whole = effects_of(order, rescored)
        part = effects_of(order, np.where(np.isnan(rescored), np.nan, foretold))
        return {key: [a - b for a, b in zip(whole[key], part[key], strict=True)] for key in whole}

    # Evenness alone is not worth the time of more dialogues than the first few.
    main = {key: effects for key, effects in real.items() if key != (EVENNESS.name,)}
    bits_ratio, n_rescored = rescore(study.run, order, real=main, control_of=control_of)
    control = control_of(bits_ratio)
    beyond = {key: list(map(less_control, real[key], control[key])) for key in real if key in control}
    return beyond, bits_ratio, n_rescored


def _against_rescored(study: _Study, column: str) -> tuple[list[Claim], dict[str, int]]:
    """The claims that are set against talk that is scored again, and for each control its number of dialogues.

    A shuffle is no control for a trend. Real talk keeps to a subject, so a little context soon saves most of what any
    can, while shuffled talk goes on gaining. Against that, every dialogue would seem to rise.
    """
    turned = order_begun_elsewhere(study.run, study.real)
    trends, _, n_turned = _beyond_rescored(study, column, order=turned, effects_of=study.over_dialogues)
    (shuffle,) = study.shuffles[:1] or shuffled_orders(study.run, study.real, purpose="rescored", count=1)
    local, bits_ratio, n_shuffled = _beyond_rescored(study, column, order=shuffle, effects_of=study.needing_a_shuffle)
    versions = study.segmented(_rescored_values(study, column, bits_ratio)[1])
    claims = [
        *study.claims(column, trends, control=BEGUN_ELSEWHERE),
        *study.claims(column, local, control=RESCORED, versions=versions),
    ]
    return claims, {BEGUN_ELSEWHERE: n_turned, RESCORED: n_shuffled}


def _in_context(study: _Study, column: str) -> tuple[list[Claim], dict[str, int]]:
    study = replace(study, holds_context=True)
    try:
        claims, n_rescored = _against_rescored(study, column)
    except NotApplicableError as error:
        claims, n_rescored = study.untested(column, str(error)), {}
    held = study.needing_no_shuffle(study.values(column)[0])
    return [*claims, *study.claims(column, held, control=SAME_CONTEXT)], n_rescored


def without_context(run: Run, column: str) -> str:
    """The column that has the same value without context, or the column itself if there is none."""
    return column.replace("_context", "_alone") if is_contextual(run, column) else column


def trend_claims(
    run: Run, column: str, *, real: Order, shuffles: Sequence[Order]
) -> tuple[list[Claim], dict[str, int]]:
    """The claims about a value and about its twin without context, and the numbers of dialogues that were rescored."""
    labels = label_indicators(run.utterances, run.options(TrendOptions).by)
    roles = {role: (run.utterances["role"].astype("str") == role).to_numpy() for role in claimed_roles(run)}
    dialogues = Pool.of(independent_units(run), run.utterances["dialogue"])
    stretches = Pool.of(*units_within_dialogues(run))
    n_words = count_words(run.utterances["text"]) if "text" in run.utterances else np.ones(len(real.rows))
    is_cut = at_a_cut(real.course, n_words)
    study = _Study(run, real, shuffles, dialogues, stretches, labels=labels, roles=roles, is_cut=is_cut)
    alone, claims = without_context(run, column), []
    if not follows_order(run, alone):
        y, _ = study.values(alone)
        study = replace(study, opening=study.slopes(real, y).opening())
        effects = study.over_dialogues(real, y) | study.needing_a_shuffle(real, y) | study.needing_no_shuffle(y)
        claims = list(study.claims(alone, effects, versions=study.segmented(y)))
    if is_contextual(run, column):
        in_context, n_rescored = _in_context(study, column)
        return in_context + claims, n_rescored
    return (study.untested(column, _BUILDS_UP) if follows_order(run, column) else claims), {}
