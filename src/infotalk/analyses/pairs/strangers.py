"""Who may stand in for a speaker in a pseudo-pair."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

SIMILAR = 2  # lengths within this factor are similar
ENOUGH = 19  # the fewest strangers with which p can reach .05


@dataclass(frozen=True)
class Cast:
    """Integer codes, one for each speaker of each dialogue. Speakers of one `kind` can replace each other."""

    dialogue: np.ndarray
    person: np.ndarray
    kind: np.ndarray


def find_strangers(
    cast: Cast, lengths: np.ndarray, pairs: np.ndarray, limit: int, rng: np.random.Generator, *, cut: bool
) -> Iterator[np.ndarray]:
    """For each pair (a, b), up to `limit` distinct speakers to put in b's place, the best first.

    They are second speakers of other dialogues, of b's kind, neither a nor b in person, and the nearest
    to b in length. If they will be `cut` to b's length, those who are at least as long come first.
    """
    seconds = rng.permutation(np.unique(pairs[:, 1]))  # ties in length fall at random
    pool = seconds[np.lexsort((lengths[seconds], cast.kind[seconds]))]
    place = np.zeros(len(lengths), int)
    place[pool] = np.arange(len(pool))
    kinds = cast.kind[pool]
    by_person = np.bincount(cast.person[pool], minlength=len(lengths))
    by_dialogue = np.bincount(cast.dialogue[pool], minlength=len(lengths))
    for a, b in pairs:
        first, last = np.searchsorted(kinds, [cast.kind[b], cast.kind[b] + 1])
        reach = limit + by_person[cast.person[a]] + by_person[cast.person[b]] + by_dialogue[cast.dialogue[b]]
        near = pool[max(place[b] - reach, first) : min(place[b] + reach + 1, last)]
        people = cast.person[near]
        near = near[(cast.dialogue[near] != cast.dialogue[b]) & (people != cast.person[a]) & (people != cast.person[b])]
        relative = lengths[near] / lengths[b]
        similar = (relative >= (1 if cut else 1 / SIMILAR)) & (relative <= SIMILAR)
        order = np.lexsort((np.abs(place[near] - place[b]), np.abs(np.log(relative)), cut & (relative < 1)))
        if cut:
            order = order[relative[order] >= 1 / SIMILAR]
        yield near[order[: min(max(np.count_nonzero(similar), ENOUGH), limit)]]
