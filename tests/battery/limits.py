"""When the battery fails.

The manual promises that a claim is false in at most 5% of runs. A measured rate wanders, so a case fails when its rate
is further above that than chance allows, and in 200 runs or more when it is above 8%. A few runs can show only a gross
fault, so a case that starts badly gets more runs until it has passed or failed.
"""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd
from scipy.stats import binom

from infotalk.stats.claims import LEVEL, judged

FULL = 200
CHANCE = 0.005  # that a sound case fails, which must be small with a hundred cases
MOST_ADDED = 20  # runs
ONE_CLAIM = ["claim", "measure", "by", "level_a"]


class Limit(NamedTuple):
    """Shares of runs that may go wrong: as promised, in the full runs, and before more runs are added."""

    promised: float
    in_full: float
    doubtful: float

    def allows(self, count, runs):
        if runs >= FULL and count > self.in_full * runs:
            return False
        return not self.is_beyond_chance(count, runs)

    def is_beyond_chance(self, count, runs):
        return binom.sf(int(count) - 1, runs, self.promised) < CHANCE

    def is_in_doubt(self, count, runs):
        return self.allows(count, runs) and count > self.doubtful * runs


FALSE = Limit(promised=LEVEL, in_full=0.08, doubtful=1 / 5)
UNCOVERED = Limit(promised=0.10, in_full=0.10, doubtful=1)  # of a run's intervals, which are not independent
MISSED = Limit(promised=0.20, in_full=0.20, doubtful=1 / 3)
DROWNED = Limit(promised=0.10, in_full=0.10, doubtful=1 / 3)  # found only without the sections that options add


class Tally(NamedTuple):
    """What a case's runs came to. `wrong` counts those with a false finding, or with a plant's worst miss."""

    runs: int
    wrong: int
    passes: bool
    is_in_doubt: bool


def with_false_findings(rows):
    """One run's null claims, with `is_false` on those that would be found without the help of the run's real effects.

    q bounds the share of findings that are false, so beside real effects some false finding is to be expected. Once
    the correction is made over the null claims alone, there should be none in 95% of runs, however many they are.
    """
    rows = rows.reset_index(drop=True)
    is_found = rows["verdict"] == "found"
    return rows.assign(is_false=is_found & (judged(rows)["verdict"] == "found") if is_found.any() else False)


def with_plain_verdicts(claims, added_sections):
    """One run's claims, with the `plain_verdict` that each would have if the run lacked those sections."""
    return claims.assign(plain_verdict=judged(claims[~claims["section"].isin(added_sections)])["verdict"])


def runs_by_claim(rows):
    """For each claim that was ever found, the number of runs in which it was."""
    return rows[rows["verdict"] == "found"].groupby(ONE_CLAIM, dropna=False)["seed"].nunique()


def coverage(rows):
    bounded = rows.dropna(subset="low")
    return ((bounded["low"] <= 0) & (bounded["high"] >= 0)).mean() if len(bounded) else 1.0


def tally_null(rows, runs):
    counts = max(runs_by_claim(rows), default=0), rows.loc[rows["is_false"], "seed"].nunique()
    if not rows["p"].count():
        return Tally(runs, 0, passes=False, is_in_doubt=True)
    passes = all(FALSE.allows(count, runs) for count in counts)
    passes = passes and UNCOVERED.allows((1 - coverage(rows)) * runs, runs)
    return Tally(runs, counts[1], passes, passes and FALSE.is_in_doubt(max(counts), runs))


def runs_by_plant(rows, wanted, verdict="verdict"):
    return rows[rows[verdict] == "found"].groupby("wanted")["seed"].nunique().reindex(wanted, fill_value=0)


def tally_plant(rows, runs, wanted):
    misses = runs - runs_by_plant(rows, wanted).min()
    return Tally(runs, misses, MISSED.allows(misses, runs), MISSED.is_in_doubt(misses, runs))


def tally_against_plain(rows, runs, wanted):
    """A plant's loss is the runs that find it without the added sections, less the runs that find it with them.

    A plant that is never found without them has nothing to lose, so it shows nothing and does not pass.
    """
    found_without = runs_by_plant(rows, wanted, "plain_verdict")
    if not found_without.all():
        return Tally(runs, 0, passes=False, is_in_doubt=True)
    lost = max((found_without - runs_by_plant(rows, wanted)).max(), 0)
    return Tally(runs, lost, DROWNED.allows(lost, runs), DROWNED.is_in_doubt(lost, runs))


def until_settled(run: Callable, tally: Callable, runs: int):
    """The rows and the tally of so many runs, and of more while the case is in doubt. `run` takes a range of seeds."""
    parts = list(run(range(runs)))
    while (so_far := tally(pd.concat(parts), len(parts))).is_in_doubt and len(parts) < runs + MOST_ADDED:
        parts += run(range(len(parts), len(parts) + 1))
    return pd.concat(parts), so_far
