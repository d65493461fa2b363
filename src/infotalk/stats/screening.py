"""A column of many labels is tested as a whole first, so that its labels flood neither the claims nor the page."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from infotalk.catalogue.declarations import LabelMeasure
from infotalk.stats.claims import LEVEL, Claim

WHOLE_COLUMN = "the whole column"  # the `label` of a claim that stands for all of a column, unless it has its own
MOST_CLAIMS = 12  # of one column; the analysis's own table has every label


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's (1979) p for each of a set of tests. The least of them tests that none of the set has an effect."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted


def _for_the_whole(claim: Claim) -> Claim:
    return claim._replace(label=claim.label or WHOLE_COLUMN, scale=np.nan)


def screened(claims: Sequence[Claim], importance: Sequence[float] | None = None) -> list[Claim]:
    """The claims that one column's labels earn: those that pass Holm's correction, the most important first.

    Each keeps its corrected p, so that having been picked does not help it in the correction over all claims. If none
    passes, the surest one stands for the whole column. It cannot show that every label's effect is negligible.
    """
    p = np.array([np.nan if claim.why else claim.test.effect.p for claim in claims], float)
    tested = np.flatnonzero(np.isfinite(p))
    if len(claims) < 2:
        return list(claims)
    if not len(tested):
        return [_for_the_whole(claims[0])]
    adjusted = dict(zip(tested, holm(p[tested]), strict=True))

    def corrected(number: int) -> Claim:
        test = claims[number].test
        return claims[number]._replace(test=test._replace(effect=test.effect._replace(p=adjusted[number])))

    passing = [number for number in tested if adjusted[number] < LEVEL]
    if not passing:
        return [_for_the_whole(corrected(int(np.nanargmin(p))))]
    passing.sort(key=lambda number: p[number] if importance is None else -importance[number])
    return [corrected(number) for number in passing[:MOST_CLAIMS]]


def screened_by(claims: Iterable[Claim], column_of: Callable[[Claim], Hashable | None]) -> Iterator[Claim]:
    """Screen each set of claims that `column_of` gives one key. Those that it gives None pass as they are."""
    columns: dict[Hashable, list[Claim]] = {}
    for claim in claims:
        if (key := column_of(claim)) is None:
            yield claim
        else:
            columns.setdefault(key, []).append(claim)
    for of_column in columns.values():
        yield from screened(of_column)


def screened_labels(claims: Iterable[Claim], made: Mapping[str, LabelMeasure]) -> Iterator[Claim]:
    """Screen the claims that ask one thing of the measures that are `made` for one column's labels."""

    def column_of(claim: Claim) -> Hashable | None:
        if claim.measure not in made:
            return None
        return made[claim.measure]["column"], claim.kind, claim.label, *(claim.levels or {}).values()

    return screened_by(claims, column_of)
