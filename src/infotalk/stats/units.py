"""What counts as one independent observation, and the test that every claim about a corpus ends in.

A claim is first brought down to one number for each dialogue: its effect beyond its control. Copies of a dialogue
are left out, and dialogues that share people are allowed to be alike.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.stats.compare import Dependence, Rows, contrast, dependence
from infotalk.stats.intervals import Effect, mean_effect, t_effect

FEWEST_UNITS = 3


class Tested(NamedTuple):
    """An effect, the independent units behind it, and the SD of the values that it is the mean of."""

    effect: Effect = Effect()
    n: int = 0
    sd: float = np.nan


@dataclass(frozen=True)
class Units:
    """The dialogues that count, and which of them depend on each other."""

    dialogues: pd.Index
    links: Dependence

    @classmethod
    def of(cls, dialogues: pd.Index, people: pd.Series | None = None) -> "Units":
        """`people` has participants, under the names of their dialogues."""
        known = pd.Series(dtype=object) if people is None else people[people.index.isin(dialogues)]
        return cls(dialogues, dependence(known.set_axis(dialogues.get_indexer(known.index)), len(dialogues)))

    def count(self, numbers: np.ndarray, df: float) -> int:
        """How many independent units some dialogues are. In a pool of people who all meet, the test's df says."""
        if self.links.n_people:
            return int(min(np.nan_to_num(df) + 1.5, len(np.unique(numbers))))
        return len(np.unique(self.links.members[numbers].indices))

    def mean(self, values: pd.Series, shared: float = 0) -> Tested:
        """The mean of a value that is given by dialogue, tested against 0.

        `shared` is the variance of an error that all dialogues have in common, which their spread cannot show.
        """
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
        if shared > 0 and abs(effect.z) > 0:
            effect = t_effect(effect.difference, np.hypot(effect.difference / effect.z, np.sqrt(shared)), df)
        return Tested(effect, n, known.std(ddof=1) if len(known) > 1 else np.nan)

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
        return self.mean(values - controls.mean(axis=1), shared)

    def shares(self, totals: pd.Series, sizes: pd.Series) -> pd.Series:
        """A ratio of sums as a value for each dialogue, whose mean is that ratio: the jackknife's pseudo-values."""
        used = sizes.index.isin(self.dialogues) & (sizes > 1e-12).to_numpy()
        totals, sizes = totals[used], sizes[used]
        if len(sizes) < 2:
            return totals / sizes
        without = (totals.sum() - totals) / (sizes.sum() - sizes)
        return totals.sum() / sizes.sum() + (len(sizes) - 1) * (without.mean() - without)


def weakest(*tests: Tested) -> Tested:
    """The test of a claim that must pass each of several: the least sure of them, and none if they disagree."""
    worst = max(tests, key=lambda test: np.nan_to_num(test.effect.p, nan=2))
    if len({np.sign(test.effect.difference) for test in tests}) > 1 and worst.effect.p <= 1:
        low, high = worst.effect.low, worst.effect.high
        worst = worst._replace(effect=worst.effect._replace(low=min(low, 0), high=max(high, 0), p=1.0))
    return worst
