"""The claims about trends: each slope beyond length and the opening, and beyond what shuffled talk gives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from infotalk.analyses.codes.by_label import label_indicators
from infotalk.analyses.information.formulas import beyond_length
from infotalk.analyses.information.values import follows_order, is_contextual, numbers, utterance_lengths
from infotalk.analyses.information.variants import control_bits
from infotalk.analyses.roles.step import claimed_roles
from infotalk.analyses.topics.episodes import OPENING
from infotalk.analyses.trends.courses import Effects, Key, Slopes, no_effects
from infotalk.analyses.trends.formulas import Course, response
from infotalk.analyses.trends.reordering import Order, shuffled_orders
from infotalk.analyses.trends.rescoring import words_to_rescore
from infotalk.analyses.trends.spec import EVENNESS, RESCORED, SEGMENTED, TrendOptions
from infotalk.catalogue.registry import CLAIM_KINDS
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import NotApplicableError
from infotalk.stats.claims import Claim
from infotalk.stats.units import Units, weakest

_FEWEST_RESCORED = 6  # A test across fewer dialogues than this would have almost no power.
_BUILDS_UP = "this value changes with the order of the talk, and only a language model's is computed again on a shuffle"
_NEEDS_TEXT = "its control has to be scored too: give the transcripts, or the folder that score wrote"


@dataclass(frozen=True)
class _Study:
    """What all the claims of a run share."""

    run: Run
    real: Order
    units: Units
    labels: Mapping[Key, np.ndarray]
    roles: Mapping[str, np.ndarray]
    opening: float = OPENING

    def slopes(self, course: Course) -> Slopes:
        names = pd.Index(self.run.utterances["dialogue"].unique())
        return Slopes(course, names, units=self.units, opening=self.opening)

    def effects(self, order: Order, values: np.ndarray, rows: np.ndarray | slice = slice(None)) -> Effects:
        """The effects of the values in some order. An utterance takes its speaker's role along."""
        part = Course(*(column[rows] for column in order.of(values)))
        labels = {key: has_label[rows] for key, has_label in self.labels.items()}
        roles = {role: has_role[order.rows][rows] for role, has_role in self.roles.items()}
        return self.slopes(part).effects(labels, roles)

    def values(self, column: str) -> tuple[np.ndarray, str]:
        """The values as they are tested, less their mean at each length, and the scale that they are on."""
        y, scale = response(numbers(self.run, column))
        return beyond_length(y, utterance_lengths(self.run, column)), scale

    def claims(
        self, column: str, effects: Effects, *, control: str, versions: Sequence[Effects] = (), why: str | None = None
    ) -> Iterator[Claim]:
        """A claim for each effect, less its mean in those shuffled `versions` of the talk that have the effect."""
        y, scale = self.values(column)
        for key, real in effects.items():
            name, *level = key
            shuffled = [version[key] for version in versions if key in version]
            chance = [pd.concat(parts, axis=1) for parts in zip(*shuffled, strict=True)]
            tests = map(self.units.beyond, real, chance) if shuffled else map(self.units.mean, real)
            yield Claim(
                kind=CLAIM_KINDS[name],
                measure=column,
                test=weakest(*tests),
                control=control if shuffled or why else None,
                scale=1 if name == EVENNESS.name else np.nanstd(y),
                label=f"{scale}, {self.real.source}",  # This is only for people who read the table.
                why=why,
                levels=dict(zip(("by", "level_a"), level, strict=False)),
            )


def _rescored_rows(run: Run, units: Units) -> np.ndarray:
    """Which rows are scored again: whole dialogues at random or, if too few of those would fit, their first parts."""
    table = run.utterances
    words = table["n_words"].groupby(table["dialogue"], sort=False)
    sizes = words.sum()[units.dialogues].sample(frac=1, random_state=run.rng("rescored sample"))
    asked = words_to_rescore(run)
    budget = sizes.sum() if asked == "all" else int(asked)
    chosen = sizes.index[: max((sizes.cumsum() <= budget).sum(), _FEWEST_RESCORED)]
    words_each = np.inf if sizes[chosen].sum() <= budget else budget / len(chosen)
    rows = (table["dialogue"].isin(chosen) & (words.cumsum() <= words_each)).to_numpy()
    if not table["n_words"][rows].any():
        raise NotApplicableError("--rescore leaves no words to score again as a control")
    return rows


def _against_rescored(study: _Study, column: str) -> tuple[Effects, Effects]:
    """The effects in a sample, and in the same utterances once they are shuffled and scored in that order."""
    run, table = study.run, study.run.utterances
    if not is_contextual(run, column):
        raise NotApplicableError(_BUILDS_UP)
    rows = _rescored_rows(run, study.units)
    if "text" not in table:
        raise NotApplicableError(_NEEDS_TEXT)
    (order,) = shuffled_orders(run, study.real, purpose="rescored", within=rows)
    moved = order.rows[rows]
    bits_ratio = np.ones(len(table))
    bits_ratio[moved] = control_bits(run, table.iloc[moved], "a shuffle") / numbers(run, "bits_context")[moved]
    y, scale = study.values(column)
    before = numbers(run, column)
    if column == "mi":
        change = before + numbers(run, "h_context") * (1 - bits_ratio) - before
    elif scale == "log":
        change = np.log(bits_ratio)
    else:
        change = before * bits_ratio - before
    return study.effects(study.real, y, rows), study.effects(order, y + change, rows)


def without_context(run: Run, column: str) -> str:
    """The column that has the same value without context, or the column itself if there is none."""
    return column.replace("_context", "_alone") if is_contextual(run, column) else column


def trend_claims(run: Run, column: str, *, real: Order, shuffles: Sequence[Order]) -> Iterator[Claim]:
    """A value in context is tested on a sample that is scored again, and its twin without context on all the talk."""
    labels = label_indicators(run.utterances, run.options(TrendOptions).by)
    roles = {role: (run.utterances["role"].astype("str") == role).to_numpy() for role in claimed_roles(run)}
    study = _Study(run, real, units=independent_units(run), labels=labels, roles=roles)
    alone = without_context(run, column)
    if not follows_order(run, alone):
        y, _ = study.values(alone)
        study = replace(study, opening=study.slopes(real.of(y)).opening())
        # Automatic boundaries fall on particular utterances, which makes a slope out of noise.
        shuffled_slopes = (study.slopes(order.of(y)) for order in shuffles)
        segmented = [slopes.within_topics() for slopes in shuffled_slopes if slopes.body.any()]
        yield from study.claims(alone, study.effects(real, y), control=SEGMENTED, versions=segmented)
    if follows_order(run, column):
        try:
            effects, rescored = _against_rescored(study, column)
            yield from study.claims(column, effects, control=RESCORED, versions=[rescored])
        except NotApplicableError as error:
            yield from study.claims(column, no_effects(), control=RESCORED, why=str(error))
