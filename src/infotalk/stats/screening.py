"""A column of many labels is tested as a whole first, so that its labels flood neither the claims nor the page."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence

import numpy as np
from scipy.special import stdtrit

from infotalk.catalogue.declarations import LabelMeasure
from infotalk.catalogue.measures import label_measure_in
from infotalk.stats.claims import LEVEL, Claim, is_tested

WHOLE_COLUMN = "the whole column"  # the `label` of a claim that stands for all of a column, unless it has its own
_MOST_CLAIMS = 12  # of one column; the analysis's own table has every label


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's (1979) p for each of a set of tests. The least of them tests that none of the set has an effect."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted


def _one_of(claim: Claim, n_tests: int, p: float) -> Claim:
    """A claim with its corrected p, and with an interval that holds together with those of all the other tests."""
    test, effect = claim.test, claim.test.effect
    df = test.n - 1 if np.isnan(test.df) else test.df
    wider = stdtrit(df, 1 - LEVEL / 2 / n_tests) / stdtrit(df, 1 - LEVEL / 2)
    low, high = (effect.difference + wider * (bound - effect.difference) for bound in (effect.low, effect.high))
    return claim._replace(test=test._replace(effect=effect._replace(low=low, high=high, p=p)))


def _for_the_whole(claim: Claim) -> Claim:
    """One label's interval cannot show that every label's effect is negligible, so it gets no scale."""
    return claim._replace(label=claim.label or WHOLE_COLUMN, scale=np.nan)


def screened(claims: Sequence[Claim], most: int = _MOST_CLAIMS) -> list[Claim]:
    """The claims that one column's labels earn: the first few of those that pass Holm's correction.

    Each keeps its corrected p and interval, so that having been picked does not help it in the correction over all
    claims. If none passes, the surest one stands for the whole column.
    """
    if len(claims) < 2:
        return list(claims)
    tested = [claim for claim in claims if is_tested(claim)]
    if not tested:
        return [_for_the_whole(claims[0])]
    p = np.array([claim.test.effect.p for claim in tested], float)
    adjusted = holm(p)
    if adjusted.min() >= LEVEL:
        return [_for_the_whole(_one_of(tested[p.argmin()], len(p), adjusted.min()))]
    passed = [_one_of(tested[number], len(p), adjusted[number]) for number in np.flatnonzero(adjusted < LEVEL)]
    # Holm's later steps are milder than the joint intervals, and a finding must not come with one that holds 0.
    clear = [claim for claim in passed if not claim.test.effect.low < 0 < claim.test.effect.high]
    return (clear or passed)[:most]


def screened_by(claims: Iterable[Claim], column_of: Callable[[Claim], Hashable | None]) -> Iterator[Claim]:
    """Screen each set of claims that `column_of` gives one key. Those that it gives None pass as they are."""
    columns: dict[Hashable, list[Claim]] = {}
    for claim in claims:
        if (key := column_of(claim)) is None:
            yield claim
        else:
            columns.setdefault(key, []).append(claim)
    for of_column in columns.values():
        yield from screened(sorted(of_column, key=lambda claim: np.nan_to_num(claim.test.effect.p, nan=1)))


def screened_labels(claims: Iterable[Claim], made: Mapping[str, LabelMeasure]) -> Iterator[Claim]:
    """Screen the claims that ask one thing of the measures that were `made` for one column's labels."""
    names: dict[str, list[str]] = {}
    for name, measure in made.items():
        names.setdefault(measure["column"], []).append(name)
    mirrors = {of_column[0] for of_column in names.values() if len(of_column) == 2}  # Each is 1 less the other.

    def column_of(claim: Claim) -> Hashable | None:
        if (name := label_measure_in(claim.measure, made)) is None:
            return None
        whose = claim.measure.replace(name, "")  # `own_`, `_by_giver`
        return made[name]["column"], whose, claim.kind, claim.label, *(claim.levels or {}).values()

    return screened_by((claim for claim in claims if label_measure_in(claim.measure, made) not in mirrors), column_of)
