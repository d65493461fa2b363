"""A pair measure on the real pairs, and under each chance control.

`shuffle` permutes each speaker's units among their own places of about the same length: does order matter?
`pseudo` puts strangers in the second speaker's places: does the partner matter? `length` takes the same measure
of word counts: does the model matter?
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.chance import against_draws, correlation, partner_effect
from infotalk.analyses.pairs.formulas import PairMeasure, Talk, batches, weighted_means
from infotalk.analyses.pairs.strangers import Cast, find_strangers
from infotalk.stats.intervals import ROUNDING
from infotalk.stats.units import Tested, Units

_TESTED_STRANGERS = 40  # for each pair in the corpus test; more would add time and memory, and no power


@dataclass(frozen=True)
class Pairing:
    """The pairs, as `pair_speakers` gives them, and by speaker their key, units' rows, amount of talk and codes."""

    pairs: pd.DataFrame
    keys: list[tuple[str, str]]
    rows: list[np.ndarray]
    amounts: np.ndarray
    cast: Cast
    units: Units
    lengths: np.ndarray | None = None  # each unit's class of length, which a shuffle keeps
    turn_by_turn: bool = False  # whether a stranger's units are picked to match those, and not taken in order

    @cached_property
    def likeness(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """By speaker: keys by length first and then by place; the units in their order; and the points between."""
        assert self.lengths is not None
        found = []
        for rows in self.rows:
            order = np.argsort(keys := 3 * self.lengths[rows] + np.linspace(0, 1, len(rows)))
            found.append((keys, rows[order], (keys[order][1:] + keys[order][:-1]) / 2))
        return found


class Trial(NamedTuple):
    """A measure with its data, the pairs that have a value, and those values (a row a pair)."""

    measure: PairMeasure
    data: Any
    pairing: Pairing
    observed: np.ndarray

    @property
    def members(self) -> np.ndarray:
        return self.pairing.pairs[["a", "b"]].to_numpy()

    def weights(self) -> np.ndarray:
        """Each pair's share of its dialogue's mean, by column; 0 in a copy of a dialogue."""
        pairs = self.pairing.pairs
        talk = pd.DataFrame(~np.isnan(self.observed), pairs.index).mul(pairs["talk"], axis=0)
        shares = (talk / talk.groupby(pairs["dialogue"]).transform("sum")).fillna(0).to_numpy()
        return shares * pairs["dialogue"].isin(self.pairing.units.dialogues).to_numpy()[:, None]


class Outcome(NamedTuple):
    """A control's mean, z and p for each pair and column, and its corpus test for each column."""

    by_pair: np.ndarray
    tests: list[Tested]


def _column(result: Mapping[str, Any], name: str) -> Any:
    if name in result:
        return result[name]
    ways = result[f"{name}_ab"], result[f"{name}_ba"]
    return (np.fmin(*ways) + np.fmax(*ways)) / 2  # the one way, if the other is empty


def _evaluate(measure: PairMeasure, calls: Iterable[tuple[Any, Any]]) -> np.ndarray:
    results = (measure.function(*call) for call in calls)
    blocks = [np.column_stack([_column(result, name) for name in measure.labels]) for result in results]
    return np.vstack(blocks, dtype=float) if blocks else np.empty((0, len(measure.labels)))


def observe(measure: PairMeasure, data: Any, pairing: Pairing) -> np.ndarray:
    """The measure of each real pair."""
    members, keys, rows = pairing.pairs[["a", "b"]].to_numpy(), pairing.keys, pairing.rows
    if measure.profiles:
        return _evaluate(measure, ((data[keys[a]], data[keys[b]]) for a, b in members))
    return _evaluate(measure, ((data, Talk(rows[a][None], rows[b][None], rows[a], rows[b])) for a, b in members))


def _generator(seed: int, *names: str) -> np.random.Generator:
    """A speaker's or a dialogue's own, so that their draws are the same in each pair and in any corpus."""
    return np.random.default_rng([seed, zlib.crc32("\n".join(names).encode())])


def _permuted(rows: np.ndarray, lengths: np.ndarray | None, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` orders of a speaker's rows, in which each place keeps its class of length."""
    classes = np.zeros(len(rows)) if lengths is None else lengths[rows]
    orders = np.empty((count, len(rows)), int)
    orders[:, np.argsort(classes, kind="stable")] = rows[np.argsort(classes + rng.random(orders.shape), axis=1)]
    return orders


def _shuffles(pairing: Pairing, members: np.ndarray, draws: int, seed: int) -> Iterator[Talk]:
    a, b = (pairing.rows[one] for one in members)
    rng_a, rng_b = (_generator(seed, *pairing.keys[one]) for one in members)
    for batch in batches(draws, len(a) + len(b)):
        count = batch.stop - batch.start
        yield Talk(_permuted(a, pairing.lengths, count, rng_a), _permuted(b, pairing.lengths, count, rng_b), a, b)


def dialogue_means(trial: Trial, values: np.ndarray) -> pd.DataFrame:
    pairs = trial.pairing.pairs
    means = weighted_means(pd.DataFrame(values, pairs.index), pairs["talk"], [pairs["dialogue"]])
    return means[means.index.isin(trial.pairing.units.dialogues)]


def shuffle(trial: Trial, draws: int, seed: int, advance: Callable[[float], None]) -> Outcome:
    """Each pair against shuffles of itself, and the corpus by its dialogues' differences from them."""
    by_pair = np.empty((3, *trial.observed.shape))
    for number, members in enumerate(trial.members):
        talks = _shuffles(trial.pairing, members, draws, seed)
        values = _evaluate(trial.measure, ((trial.data, talk) for talk in talks))
        by_pair[:, number] = against_draws(trial.observed[number], values)
        advance(1)
    gaps = trial.observed - by_pair[0]
    gaps[np.abs(gaps) <= ROUNDING * np.abs(trial.observed)] = 0
    return Outcome(by_pair, [trial.pairing.units.mean(one) for _, one in dialogue_means(trial, gaps).items()])


def _nearest(pairing: Pairing, own: int, others: np.ndarray) -> np.ndarray:
    """For each other speaker, their unit that is most like each of `own`'s."""
    wanted = pairing.likeness[own][0]
    return np.array(
        [rows[middles.searchsorted(wanted)] for _, rows, middles in map(pairing.likeness.__getitem__, others)]
    )


def _paced(trial: Trial, a: int, b: int, strangers: np.ndarray) -> np.ndarray:
    """How far each stranger's value lies from b's, when both say as many words at the same times."""
    rows, gaps = trial.pairing.rows, []
    for part in batches(len(strangers), 2 * (len(rows[a]) + len(rows[b]))):
        partners = [rows[one] for one in (b, *strangers[part])]
        padded = np.full((len(partners), max(map(len, partners))), -1)
        for line, own in zip(padded, partners, strict=True):
            line[: len(own)] = own
        talk = Talk(np.tile(rows[a], (len(padded), 1)), padded, rows[a], rows[b], paced=True)
        values = _evaluate(trial.measure, [(trial.data, talk)])
        gaps.append(values[1:] - values[0])
    return np.vstack(gaps)


def _with_strangers(trial: Trial, number: int, a: int, b: int, strangers: np.ndarray) -> np.ndarray:
    """A pair's values with each stranger in b's place.

    Most measures depend on how much was said, so a stranger is cut to b's length. If one falls short, the
    real pair is cut there too, and the strangers' values are moved by what that does to the real value.
    """
    measure, data, keys, rows = trial.measure, trial.data, trial.pairing.keys, trial.pairing.rows
    if measure.profiles:
        return _evaluate(measure, ((data[keys[a]], data[keys[one]]) for one in strangers))
    if measure.paced:
        return trial.observed[number] + _paced(trial, a, b, strangers)
    if trial.pairing.turn_by_turn and trial.pairing.lengths is not None:
        matched = _nearest(trial.pairing, b, strangers)
        parts = (matched[part] for part in batches(len(matched), 2 * len(rows[b])))
        return _evaluate(
            measure, ((data, Talk(np.tile(rows[a], (len(one), 1)), one, rows[a], rows[b])) for one in parts)
        )
    length = min(len(rows[one]) for one in [b, *strangers])
    slots_a, slots_b = rows[a], rows[b][:length]
    if length < len(rows[b]):
        slots_a = slots_a[: max(np.searchsorted(slots_a, rows[b][length]), measure.minimum)]
    partners = [b, *strangers]
    others = (np.stack([rows[one][:length] for one in partners[part]]) for part in batches(len(partners), 2 * length))
    talks = (Talk(np.tile(slots_a, (len(other), 1)), other, slots_a, slots_b) for other in others)
    values = _evaluate(measure, ((data, talk) for talk in talks))
    return values[1:] + (trial.observed[number] - values[0])


def _first_with_profile(trial: Trial) -> np.ndarray:
    """For each speaker, the first of their kind with the same profile: a pooled person is one stranger, not many."""
    first: dict[tuple[int, int], int] = {}
    profiles = [trial.data.get(key, key) for key in trial.pairing.keys]
    identities = zip(map(id, profiles), trial.pairing.cast.kind, strict=True)
    return np.array([first.setdefault(identity, number) for number, identity in enumerate(identities)])


def pseudo(trial: Trial, draws: int, seed: int, advance: Callable[[float], None]) -> Outcome:
    """Each pair against its first speaker with strangers; the corpus by `partner_effect`."""
    cast, observed, profiles = trial.pairing.cast, trial.observed, trial.measure.profiles
    members, rng = trial.members, np.random.default_rng(seed)
    if profiles:
        members = _first_with_profile(trial)[members]
    met = {*map(tuple, members), *map(tuple, members[:, ::-1])}
    found = find_strangers(cast, np.maximum(trial.pairing.amounts, 1), members, draws, rng, cut=not profiles)
    by_pair, values, partners = np.full((3, *observed.shape), np.nan), [], []
    for number, ((a, b), near) in enumerate(zip(members, found, strict=True)):
        strangers = near[[(a, one) not in met for one in near]] if profiles else near
        drawn = _with_strangers(trial, number, a, b, strangers) if len(strangers) else observed[:0]
        by_pair[:, number] = against_draws(observed[number], drawn)
        values.append(np.vstack([observed[number], drawn[:_TESTED_STRANGERS]]))
        partners.append(np.append(b, strangers[:_TESTED_STRANGERS]))
        advance(1)
    pair, partner = np.repeat(np.arange(len(members)), [len(one) for one in partners]), np.concatenate(partners)
    real, dialogue = partner == members[pair, 1], trial.pairing.pairs["dialogue"].to_numpy()[pair]
    tests = []
    for column, weights, means in zip(np.vstack(values).T, trial.weights().T, by_pair[0].T, strict=True):
        used = ~np.isnan(column + means[pair]) & (weights[pair] > 0)
        cells = (one[used] for one in (column, pair, partner, real, weights[pair], dialogue))
        tests.append(trial.pairing.units.mean(partner_effect(*cells)) if used.any() else Tested())
    return Outcome(by_pair, tests)


def length(trial: Trial, word_counts: Any) -> Outcome:
    """The measure of word counts, which has a value and no test."""
    by_pair = np.full((3, *trial.observed.shape), np.nan)
    by_pair[0] = np.where(np.isnan(trial.observed), np.nan, observe(trial.measure, word_counts, trial.pairing))
    return Outcome(by_pair, [Tested()] * trial.observed.shape[1])


def summarise(trial: Trial, control: str, outcome: Outcome) -> list[dict[str, Any]]:
    """The rows of the `controls` table: means of dialogue means, over the pairs that have both values."""
    means = outcome.by_pair[0]
    observed = np.where(np.isnan(means), np.nan, trial.observed)
    real, chance = dialogue_means(trial, observed), dialogue_means(trial, means)
    rows = []
    for k, ((name, label), test) in enumerate(zip(trial.measure.labels.items(), outcome.tests, strict=True)):
        used, effect = ~np.isnan(means[:, k]), test.effect
        if not used.any():
            continue
        level = real[k].mean()
        if np.isnan(effect.difference):
            effect = effect._replace(difference=level - chance[k].mean())
        rows.append(
            {"measure": name, "control": control, "label": label, "observed_mean": level}
            | {"control_mean": level - effect.difference, **effect._asdict()}
            | {"r": correlation(observed[used, k], means[used, k]), "observed_sd": real[k].std()}
            | {"n_pairs": used.sum(), "n_dialogues": real[k].count()}
        )
    return rows
