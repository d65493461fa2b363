"""The claims about trends: each slope beyond length and the opening, and beyond what shuffled talk gives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from infotalk.analyses.information.formulas import beyond_length
from infotalk.analyses.information.values import follows_order, is_contextual, numbers, utterance_lengths
from infotalk.analyses.information.variants import control_bits
from infotalk.analyses.roles.step import claimed_roles
from infotalk.analyses.topics.episodes import OPENING
from infotalk.analyses.trends.courses import Key, Slopes
from infotalk.analyses.trends.formulas import Course, response
from infotalk.analyses.trends.reordering import Order, real_order, shuffled_orders
from infotalk.analyses.trends.rescoring import words_to_rescore
from infotalk.analyses.trends.spec import TrendOptions
from infotalk.catalogue.registry import CLAIM_KINDS
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import NotApplicableError
from infotalk.stats.claims import Claim
from infotalk.stats.units import Units, weakest

Effects = dict[Key, list[pd.Series]]

_FEWEST_DIALOGUES, _MOST_LABELS = 6, 30
_BUILDS_UP = "this value changes with the order of the talk, and only a language model's is computed again on a shuffle"


@dataclass(frozen=True)
class _Study:
    run: Run
    source: str | None
    real: Order
    units: Units
    labels: Mapping[Key, np.ndarray]
    roles: Mapping[str, np.ndarray]
    opening: float = OPENING

    def slopes(self, course: Course) -> Slopes:
        return Slopes(course, pd.Index(self.run.utterances["dialogue"].unique()), self.units, self.opening)

    def effects(self, order: Order, values: np.ndarray, rows: np.ndarray | slice = slice(None)) -> Effects:
        """The effects of the values in some order. An utterance takes its speaker's role along."""
        part = Course(*(one[rows] for one in vars(order.of(values)).values()))
        labels = {key: has[rows] for key, has in self.labels.items()}
        return self.slopes(part).effects(labels, {role: has[order.rows][rows] for role, has in self.roles.items()})

    def values(self, column: str) -> tuple[np.ndarray, str]:
        y, scale = response(numbers(self.run, column))
        return beyond_length(y, utterance_lengths(self.run, column)), scale

    def claims(
        self, column: str, effects: Effects, controls: Sequence[Effects], name: str, why: str | None = None
    ) -> Iterator[Claim]:
        """Each effect, less its mean in the `controls` that have it, which go by `name`."""
        y, scale = self.values(column)
        for (kind, *label), real in effects.items():
            others = [one[kind, *label] for one in controls if (kind, *label) in one]
            chance = [pd.concat(parts, axis=1) for parts in zip(*others, strict=True)]
            tests = map(self.units.beyond, real, chance) if others else map(self.units.mean, real)
            yield Claim(
                CLAIM_KINDS[kind],
                column,
                weakest(*tests),
                control=name if others or why else None,
                scale=1 if kind == "evenness" else np.nanstd(y),
                label=f"{scale}, {self.source}",
                why=why,
                levels=dict(zip(("by", "level_a"), label, strict=False)),
            )


def _labels(table: pd.DataFrame, by: Sequence[str]) -> dict[Key, np.ndarray]:
    found: dict[Key, np.ndarray] = {}
    for name in by:
        labels = table[name].astype("str")
        common = labels.value_counts().index
        for label in common[: _MOST_LABELS if len(common) > 2 else 1]:  # of two, one says all
            found["label", name, label] = np.where(labels.isna(), np.nan, labels == label)
    return found


def _sample(study: _Study) -> np.ndarray:
    """Which rows are scored again: whole dialogues at random or, if too few of those would fit, their first parts."""
    run, table = study.run, study.run.utterances
    words, asked = table["n_words"].groupby(table["dialogue"], sort=False), words_to_rescore(run)
    sizes = words.sum()[study.units.dialogues].sample(frac=1, random_state=run.rng("rescored sample"))
    budget = sizes.sum() if asked == "all" else int(asked)
    chosen = sizes.index[: max((sizes.cumsum() <= budget).sum(), _FEWEST_DIALOGUES)]
    limit = np.inf if sizes[chosen].sum() <= budget else budget / len(chosen)
    rows = (table["dialogue"].isin(chosen) & (words.cumsum() <= limit)).to_numpy()
    if not table["n_words"][rows].any():
        raise NotApplicableError("--rescore leaves no words to score again as a control")
    return rows


def _against_rescored(study: _Study, column: str) -> tuple[Effects, Effects]:
    """The effects in a sample, and in the same utterances once they are shuffled and scored in that order."""
    run, table, rows = study.run, study.run.utterances, _sample(study)
    if "text" not in table:
        raise NotApplicableError(
            "its control has to be scored too: give the transcripts, or the folder that score wrote"
        )
    (order,) = shuffled_orders(run, study.real, "rescored", segmented=study.source == "automatic", within=rows)
    source = order.rows[rows]
    change = np.ones(len(table))
    change[source] = control_bits(run, table.iloc[source], "a shuffle") / numbers(run, "bits_context")[source]
    (y, scale), before = study.values(column), numbers(run, column)
    after = before + numbers(run, "h_context") * (1 - change) if column == "mi" else before * change
    moved = y + (np.log(change) if scale == "log" and column != "mi" else after - before)
    return study.effects(study.real, y, rows), study.effects(order, moved, rows)


def trend_claims(run: Run, column: str, source: str | None, shuffles: Sequence[Order]) -> Iterator[Claim]:
    """A value in context is tested on a sample that is scored again, and its twin without context on all the talk."""
    labels = _labels(run.utterances, run.options(TrendOptions).by)
    roles = {role: (run.utterances["role"].astype("str") == role).to_numpy() for role in claimed_roles(run)}
    study = _Study(run, source, real_order(run, source), independent_units(run), labels, roles)
    alone = column.replace("_context", "_alone") if is_contextual(run, column) else column
    if not follows_order(run, alone):
        y = study.values(alone)[0]
        study = replace(study, opening=study.slopes(study.real.of(y)).opening())
        # Automatic boundaries fall on particular utterances, which makes a slope out of noise.
        courses = (study.slopes(order.of(y)) for order in shuffles)
        segmented = [slopes.within_topics() for slopes in courses if slopes.body.any()]
        yield from study.claims(alone, study.effects(study.real, y), segmented, "segmented shuffle")
    if follows_order(run, column):
        try:
            if not is_contextual(run, column):
                raise NotApplicableError(_BUILDS_UP)
            real, control = _against_rescored(study, column)
            yield from study.claims(column, real, [control], "rescored shuffle")
        except NotApplicableError as error:
            yield from study.claims(
                column, {("dialogue_trend",): [pd.Series(dtype=float)]}, [], "rescored shuffle", str(error)
            )
