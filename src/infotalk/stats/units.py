"""What counts as one independent observation, and the test that every claim about a corpus ends in.

A claim is first brought down to one number for each dialogue: its effect beyond its control. Copies of a dialogue
are left out, and dialogues that share people are allowed to be alike. Where that leaves too few units, the claim
reaches less far: a few people who recur are held fixed, and a few dialogues are cut into stretches.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from infotalk.stats.compare import Dependence, Rows, contrast, dependence, separate_groups
from infotalk.stats.intervals import Effect, allowing_for_skew, mean_effect, skew_of_mean, t_effect

FEWEST_UNITS = 3
FEWEST_STRETCHES = 5  # They are less surely independent than dialogues are.
ENOUGH_UNITS = 5  # With fewer, a t test misses even a large effect, and a claim that reaches less far says more.
_TOO_ALIKE = 4  # times less variance than chance gives; ten normal values are so alike once in a hundred
_STRETCHES = 12  # in a whole corpus; more add a little power, but shorter ones depend more on their neighbours
_SHORTEST_STRETCH = 10  # utterances

# How far a claim reaches, from the widest to the narrowest.
NEW_PEOPLE, THESE_PEOPLE, THESE_DIALOGUES = REACHES = ("new people", "these people", "these dialogues")


class Tested(NamedTuple):
    """An effect, the independent units behind it, the SD of the values that it is the mean of, and its reach.

    Without `df`, the test is taken to have `n` - 1 degrees of freedom.
    """

    effect: Effect = Effect()
    n: int = 0
    sd: float = np.nan
    holds_for: str = NEW_PEOPLE
    df: float = np.nan


def _few_who_recur(people: pd.Series, links: Dependence) -> pd.Index:
    """The people who have most of the dialogues between them, if they are too few to stand for others."""
    n_dialogues = links.members.shape[0]
    seen = people[~pd.MultiIndex.from_arrays([people.index, people]).duplicated()].value_counts()
    has_enough_groups = separate_groups(links).max() + 1 >= FEWEST_UNITS
    # A test that reaches to new people is given up only for one with several times as many units.
    least = ENOUGH_UNITS if has_enough_groups else 2
    few = seen.index[(seen >= least) & (seen * ENOUGH_UNITS > n_dialogues) & (seen < n_dialogues)]
    is_a_pool = links.n_people and len(few) >= ENOUGH_UNITS
    have_most = 2 * people[people.isin(few)].index.nunique() > n_dialogues
    return few if have_most and not is_a_pool else few[:0]


def _shared_by_neighbours(values: np.ndarray) -> float:
    """What the likeness of consecutive values adds to the variance of their mean."""
    if len(values) < FEWEST_STRETCHES:
        return 0.0
    deviations = values - values.mean()
    return max(2 * deviations[1:] @ deviations[:-1], 0) / (len(values) * (len(values) - 1))


@dataclass(frozen=True)
class Units:
    """The dialogues that count, or stretches of them, and which of them depend on each other.

    If the few people in `fixed` have most of the dialogues, `given_them` has the units that are left once those people
    are constants of the study, and `mean` uses these.
    """

    dialogues: pd.Index
    links: Dependence
    holds_for: str = NEW_PEOPLE
    fixed: tuple[str, ...] = ()
    given_them: "Units | None" = None

    @classmethod
    def of(cls, dialogues: pd.Index, people: pd.Series | None = None) -> "Units":
        """`people` has participants, under the names of their dialogues."""
        known = pd.Series(dtype=object) if people is None else people[people.index.isin(dialogues)]
        known = known.set_axis(dialogues.get_indexer(known.index)).dropna()
        units = cls(dialogues, dependence(known, len(dialogues)))
        if known.empty or (few := _few_who_recur(known, units.links)).empty:
            return units
        given_them = cls(dialogues, dependence(known[~known.isin(few)], len(dialogues)), THESE_PEOPLE)
        return replace(units, fixed=tuple(few), given_them=given_them)

    def in_stretches(
        self, dialogue: pd.Series, *, count: int = _STRETCHES, shortest: int = _SHORTEST_STRETCH
    ) -> tuple["Units", pd.Series]:
        """The units for a claim that can be tested within a dialogue, and the name of each row's unit.

        `dialogue` has the dialogue of each row, in the order spoken. With enough dialogues the units are those. A few
        are cut into about `count` stretches, each of `shortest` rows or more, and a copy's rows belong to none.
        """
        if len(self.dialogues) >= ENOUGH_UNITS:
            return self, dialogue
        counted = dialogue[dialogue.isin(self.dialogues)]
        rows = counted.groupby(counted)
        sizes = rows.transform("size")
        n_parts = np.minimum((sizes * count / len(counted)).round(), sizes // shortest).clip(lower=1)
        part = rows.cumcount() * n_parts.astype(int) // sizes
        names = counted.astype("str") + ", stretch " + (part + 1).astype("str")
        stretches = pd.Index(names.unique())
        if len(stretches) < 2 * len(self.dialogues) and len(self.dialogues) >= FEWEST_UNITS:
            return self, dialogue
        return replace(Units.of(stretches), holds_for=THESE_DIALOGUES), names.reindex(dialogue.index)

    def count(self, numbers: np.ndarray, df: float) -> int:
        """How many independent units some dialogues are. In a pool of people who all meet, the test's df says."""
        if self.links.n_people:
            return int(min(np.nan_to_num(df) + 1.5, len(np.unique(numbers))))
        return len(np.unique(self.links.members[numbers].indices))

    def mean(self, values: pd.Series, shared: float = 0) -> Tested:
        """The mean of a value that is given by dialogue, tested against 0.

        `shared` is the variance of an error that all dialogues have in common, which their spread cannot show.
        """
        if self.given_them:
            return self.given_them.mean(values, shared)
        ordered = values.reindex(self.dialogues).to_numpy(float, na_value=np.nan)
        numbers = np.flatnonzero(np.isfinite(ordered))
        known = ordered[numbers]
        if len(known) < 2 or (not self.links.n_people and self.count(numbers, 0) == len(known)):
            effect = mean_effect(known)
            n, df = len(known), len(known) - 1.0
        else:
            rows = Rows(known, cell=np.zeros(len(known), int), dialogue=numbers, person=np.full(len(known), -1))
            effect, df = contrast(rows, np.ones(1), self.links)
            n = self.count(numbers, df)
        if self.holds_for == THESE_DIALOGUES:
            shared = max(shared, 0) + _shared_by_neighbours(known)
        variance = ((effect.high - effect.difference) / stdtrit(df, 0.975)) ** 2 + max(shared, 0)
        n_nonzero = np.count_nonzero(known)
        if 2 * n_nonzero <= len(known):  # The zeros say nothing of how large the other values can be.
            df = min(df, n_nonzero - 1.0) if n_nonzero >= FEWEST_UNITS else np.nan
        effect = t_effect(effect.difference, np.sqrt(variance), df)
        effect = allowing_for_skew(effect, skew_of_mean(known), df)
        return Tested(effect, n, known.std(ddof=1) if len(known) > 1 else np.nan, self.holds_for, df)

    def beyond(self, values: pd.Series, controls: pd.DataFrame) -> Tested:
        """The mean of a value less its `controls`, a column for each version of the whole corpus.

        Whatever is learned from a whole version, such as the segmenter's cues, moves all of its dialogues together.
        The versions show how far: their means differ by more than their dialogues' own noise accounts for.
        """
        whole = controls.reindex(self.dialogues).dropna()
        shared = 0.0
        if min(whole.shape) > 1:
            centred = whole.sub(whole.mean(axis=1), axis=0)
            n_dialogues, n_versions = whole.shape
            noise = centred.var().sum() / (n_versions - 1) / n_dialogues
            shared = (centred.mean().var() - noise) * (1 + 1 / n_versions)
            # Dialogues that all happen to lack a rare event agree far better than chance allows, as the versions show.
            spread = (values - whole.mean(axis=1)).reindex(whole.index).var() / n_dialogues
            if spread * _TOO_ALIKE < noise:
                shared = max(shared, 0) + noise - spread
        return self.mean(values - controls.mean(axis=1), shared)

    def shares(self, totals: pd.Series, sizes: pd.Series) -> pd.Series:
        """A ratio of sums as a value for each dialogue, whose mean is that ratio: the jackknife's pseudo-values."""
        used = (self.dialogues.get_indexer(sizes.index) >= 0) & (sizes.to_numpy() > 1e-12)
        # As arrays, since `sequences` asks this for hundreds of transitions.
        parts, weights = totals.to_numpy(float)[used], sizes.to_numpy(float)[used]
        if len(weights) < 2:
            return pd.Series(parts / weights, sizes.index[used])
        total = np.nansum(parts)
        without = (total - parts) / (weights.sum() - weights)
        return pd.Series(
            total / weights.sum() + (len(weights) - 1) * (np.nanmean(without) - without), sizes.index[used]
        )


def weakest(*tests: Tested) -> Tested:
    """The test of a claim that must pass each of several: the least sure of them, and none if they disagree."""
    worst = max(tests, key=lambda test: np.nan_to_num(test.effect.p, nan=2))
    if len({np.sign(test.effect.difference) for test in tests}) > 1 and worst.effect.p <= 1:
        low, high = worst.effect.low, worst.effect.high
        worst = worst._replace(effect=worst.effect._replace(low=min(low, 0), high=max(high, 0), p=1.0))
    return worst._replace(holds_for=max((test.holds_for for test in tests), key=REACHES.index))
