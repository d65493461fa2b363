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
from infotalk.stats.controls import Cast, RankedUnits, nearest_units, shuffled_within, stranger_speakers
from infotalk.stats.intervals import ROUNDING
from infotalk.stats.units import Tested, Units

_PAIRS_FOR_PARTS = 10  # With fewer, it can happen that hardly any stranger had the real partner's part.
_TESTED_STRANGERS = 40  # for each pair in the corpus test; more would add time and memory, and no power


@dataclass(frozen=True)
class Pairing:
    """The pairs, as `pair_speakers` gives them. `keys`, `rows`, `amounts` and `cast` have an entry for each speaker."""

    pairs: pd.DataFrame
    keys: list[tuple[str, str]]
    rows: list[np.ndarray]
    amounts: np.ndarray
    cast: Cast
    units: Units
    lengths: np.ndarray | None = None  # each unit's class of length, which a shuffle keeps
    turn_by_turn: bool = False  # whether a stranger's units are picked to match those, and not taken in order
    scripted: np.ndarray | None = None  # whether each unit follows a script, which a control cannot move or cut fairly
    wordiness: np.ndarray | None = None  # the log of each speaker's words an utterance

    @cached_property
    def places(self) -> np.ndarray | None:
        """Each unit's class, within which it is shuffled."""
        if self.lengths is None or self.scripted is None:
            return self.lengths
        return np.where(self.scripted, self.lengths.max() + np.cumsum(self.scripted), self.lengths)

    def unscripted(self, speaker: int) -> np.ndarray:
        rows = self.rows[speaker]
        return rows if self.scripted is None or self.scripted[rows].all() else rows[~self.scripted[rows]]

    @cached_property
    def ranked(self) -> list[RankedUnits]:
        assert self.lengths is not None
        return [RankedUnits.of(rows, self.lengths) for rows in self.rows]


class Trial(NamedTuple):
    """A measure with its data, the pairs that have a value, and those values (a row a pair)."""

    measure: PairMeasure
    data: Any
    pairing: Pairing
    observed: np.ndarray

    @property
    def members(self) -> np.ndarray:
        return self.pairing.pairs[["a", "b"]].to_numpy()

    def evaluate(self, talks: Iterable[Talk]) -> np.ndarray:
        return _evaluate(self.measure, ((self.data, talk) for talk in talks))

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
    blocks = [np.column_stack([_column(result, name) for name in measure.columns]) for result in results]
    return np.vstack(blocks, dtype=float) if blocks else np.empty((0, len(measure.columns)))


def observe(measure: PairMeasure, data: Any, pairing: Pairing) -> np.ndarray:
    """The measure of each real pair."""
    members = pairing.pairs[["a", "b"]].to_numpy()
    if measure.profiles:
        return _evaluate(measure, ((data[pairing.keys[a]], data[pairing.keys[b]]) for a, b in members))
    return _evaluate(measure, ((data, Talk.real(pairing.rows[a], pairing.rows[b])) for a, b in members))


def _generator(seed: int, *names: str) -> np.random.Generator:
    """A speaker's own generator, so that their draws are the same in each pair and in any corpus."""
    return np.random.default_rng([seed, zlib.crc32("\n".join(names).encode())])


def _permuted(pairing: Pairing, speaker: int, *, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` orders of a speaker's rows, in which each place keeps its class of length."""
    rows = pairing.rows[speaker]
    classes = np.zeros(len(rows)) if pairing.places is None else pairing.places[rows]
    return rows[shuffled_within(classes, rng, count)]


def _shuffles(pairing: Pairing, members: np.ndarray, *, draws: int, seed: int) -> Iterator[Talk]:
    slots_a, slots_b = (pairing.rows[speaker] for speaker in members)
    rngs = {speaker: _generator(seed, *pairing.keys[speaker]) for speaker in members}
    for batch in batches(draws, len(slots_a) + len(slots_b)):
        a, b = (_permuted(pairing, speaker, count=batch.stop - batch.start, rng=rngs[speaker]) for speaker in members)
        yield Talk(a=a, b=b, slots_a=slots_a, slots_b=slots_b)


def dialogue_means(trial: Trial, values: np.ndarray) -> pd.DataFrame:
    pairs = trial.pairing.pairs
    means = weighted_means(pd.DataFrame(values, pairs.index), pairs["talk"], [pairs["dialogue"]])
    return means[means.index.isin(trial.pairing.units.dialogues)]


def shuffle(trial: Trial, draws: int, seed: int, advance: Callable[[float], None]) -> Outcome:
    """Each pair against shuffles of itself, and the corpus by its dialogues' differences from them."""
    by_pair = np.empty((3, *trial.observed.shape))
    for number, members in enumerate(trial.members):
        values = trial.evaluate(_shuffles(trial.pairing, members, draws=draws, seed=seed))
        by_pair[:, number] = against_draws(trial.observed[number], values)
        advance(1)
    gaps = trial.observed - by_pair[0]
    gaps[np.abs(gaps) <= ROUNDING * np.abs(trial.observed)] = 0
    return Outcome(by_pair, [trial.pairing.units.mean(means) for _, means in dialogue_means(trial, gaps).items()])


def _paced(trial: Trial, members: np.ndarray, strangers: np.ndarray) -> np.ndarray:
    """How far each stranger's value lies from the real partner's, when both say as many words at the same times.

    Scripts are left out of everybody's talk. A stranger who is cut short would lose their farewell, and one who had
    the first speaker's part in a greeting would repeat it word for word.
    """
    real = Talk.real(*map(trial.pairing.unscripted, members))
    gaps = []
    for batch in batches(len(strangers), 2 * (len(real.slots_a) + len(real.slots_b))):
        partners = [real.slots_b, *map(trial.pairing.unscripted, strangers[batch])]
        padded = np.full((len(partners), max(map(len, partners))), -1)
        for line, rows in zip(padded, partners, strict=True):
            line[: len(rows)] = rows
        values = trial.evaluate([real.with_partners(padded)._replace(paced=True)])
        gaps.append(values[1:] - values[0])
    return np.vstack(gaps)


def _with_strangers(trial: Trial, members: np.ndarray, strangers: np.ndarray, *, observed: np.ndarray) -> np.ndarray:
    """A pair's values with each stranger in b's place.

    Most measures depend on how much was said, so a stranger is cut to b's length. If one falls short, the
    real pair is cut there too, and the strangers' values are moved by what that does to the real value.
    """
    measure, data, pairing, _ = trial
    a, b = members
    if measure.profiles:
        return _evaluate(measure, ((data[pairing.keys[a]], data[pairing.keys[stranger]]) for stranger in strangers))
    if measure.paced:
        return observed + _paced(trial, members, strangers)
    real = Talk.real(pairing.rows[a], pairing.rows[b])
    if pairing.turn_by_turn and pairing.lengths is not None:
        matched = nearest_units(pairing.ranked[b], (pairing.ranked[stranger] for stranger in strangers))
        return trial.evaluate(real.with_partners(matched[batch]) for batch in batches(len(matched), 2 * real.b.size))
    partners = [pairing.rows[speaker] for speaker in (b, *strangers)]
    length = min(map(len, partners))
    if length < len(real.slots_b):
        length_a = max(np.searchsorted(real.slots_a, real.slots_b[length]), measure.minimum)
        real = Talk.real(real.slots_a[:length_a], real.slots_b[:length])
    cut = (np.stack([rows[:length] for rows in partners[batch]]) for batch in batches(len(partners), 2 * length))
    values = trial.evaluate(map(real.with_partners, cut))
    return values[1:] + (observed - values[0])


def _first_with_profile(trial: Trial) -> np.ndarray:
    """For each speaker, the first of their kind with the same profile: a pooled person is one stranger, not many."""
    first: dict[tuple[int, int], int] = {}
    profiles = [trial.data.get(key, key) for key in trial.pairing.keys]
    identities = zip(map(id, profiles), trial.pairing.cast.kind, strict=True)
    return np.array([first.setdefault(identity, number) for number, identity in enumerate(identities)])


def _ends_taken(pairing: Pairing) -> np.ndarray:
    """For each speaker, whether they have their dialogue's first unit, and whether its last."""
    spans = pd.DataFrame([(-rows[0], rows[-1]) if len(rows) else (np.nan, np.nan) for rows in pairing.rows])
    return (spans == spans.groupby(pairing.cast.dialogue).transform("max")).to_numpy(float)


def _gaps(trial: Trial, speakers: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """How far two speakers lie apart in what strangers who keep their own utterances cannot match, a column each.

    Real partners say things of like length, which alone makes their words and syntax alike. They also have opposite
    parts in any greeting and farewell, which a profile cannot leave out.
    """
    measure, _, pairing, _ = trial
    if pairing.wordiness is None or not (measure.paced or measure.profiles):
        return np.empty((len(speakers), 0))
    traits = pairing.wordiness[:, None]
    if measure.profiles:
        if len(pairing.pairs) >= _PAIRS_FOR_PARTS:
            traits = np.column_stack([traits, _ends_taken(pairing)])
        traits = pd.DataFrame(traits).groupby(_first_with_profile(trial)).transform("mean").to_numpy()
    return (traits[speakers] - traits[partners]) ** 2


def pseudo(trial: Trial, draws: int, seed: int, advance: Callable[[float], None]) -> Outcome:
    """Each pair against its first speaker with strangers, and the corpus by `partner_effect`."""
    measure, _, pairing, observed = trial
    members = _first_with_profile(trial)[trial.members] if measure.profiles else trial.members
    have_met = {*map(tuple, members), *map(tuple, members[:, ::-1])}
    amounts = np.maximum(pairing.amounts, 1)
    rng = np.random.default_rng(seed)
    candidates = stranger_speakers(pairing.cast, amounts, members, limit=draws, rng=rng, cut=not measure.profiles)
    by_pair = np.full((3, *observed.shape), np.nan)
    values, partners = [], []
    for number, ((a, b), near) in enumerate(zip(members, candidates, strict=True)):
        strangers = near[[(a, speaker) not in have_met for speaker in near]] if measure.profiles else near
        drawn = observed[:0]
        if len(strangers):
            drawn = _with_strangers(trial, members[number], strangers, observed=observed[number])
        by_pair[:, number] = against_draws(observed[number], drawn)
        values.append(np.vstack([observed[number], drawn[:_TESTED_STRANGERS]]))
        partners.append(np.append(b, strangers[:_TESTED_STRANGERS]))
        advance(1)
    pair = np.repeat(np.arange(len(members)), list(map(len, partners)))
    partner = np.concatenate(partners)
    pairings = pd.DataFrame({"pair": pair, "partner": partner, "is_real": partner == members[pair, 1]})
    pairings["dialogue"] = pairing.pairs["dialogue"].array[pair]
    gaps = _gaps(trial, members[pair, 0], partner)
    tests = []
    for column, weights, means in zip(np.vstack(values).T, trial.weights().T, by_pair[0].T, strict=True):
        used = ~np.isnan(column + means[pair]) & (weights[pair] > 0)
        if used.any():
            effects = partner_effect(column[used], pairings.assign(weight=weights[pair])[used], gaps[used])
            tests.append(pairing.units.mean(effects))
        else:
            tests.append(Tested())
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
    for k, (name, test) in enumerate(zip(trial.measure.columns, outcome.tests, strict=True)):
        used = ~np.isnan(means[:, k])
        if not used.any():
            continue
        effect = test.effect
        level = real[k].mean()
        if np.isnan(effect.difference):
            effect = effect._replace(difference=level - chance[k].mean())
        rows.append(
            {"measure": name, "control": control, "label": trial.measure.label(name), "observed_mean": level}
            | {"control_mean": level - effect.difference, **effect._asdict()}
            | {"r": correlation(observed[used, k], means[used, k]), "observed_sd": real[k].std()}
            | {"n_pairs": used.sum(), "n_dialogues": real[k].count()}
        )
    return rows
