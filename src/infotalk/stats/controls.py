"""Chance controls: what they must keep, and every way in which shuffles and strangers are drawn.

A claim is credited with everything that its control destroys. So a control keeps all but the thing claimed:

- who spoke, when, and how much: each speaker's places, and the length of what is said in them (`length_classes`);
- where lines were cut (`may_be_interjected`);
- spelling, and a transcriber's other conventions (`corpus/conventions.py`);
- scripts, at either end of a dialogue, and whatever else changes as a dialogue goes on (`stages`);
- who the people are: their roles, and that a person, or a copy of a dialogue, is no stranger to itself.

A shuffle moves talk within a dialogue and asks whether the order matters. It keeps the people and their spelling, but
not a script. Strangers come from other dialogues and ask whether the partner matters. They can keep a script, but not
the people. A claim about what follows what must therefore pass one of each (`units.weakest`). Where there are too
few dialogues for strangers, nearby turns take their place.

| way | what moves | what it keeps |
|---|---|---|
| `shuffled_within` | rows, within groups | whatever the groups are made of |
| `like_for_like` | utterances, anywhere in the corpus | the length and the stage of each place |
| `begun_elsewhere` | all of a dialogue, round to another start | what each utterance follows, and so its subject |
| `rotated` | marks, round their dialogue | their number and spacing, and the kind of place |
| `own_utterances` | one utterance, within its dialogue | its speaker, and nearly its length |
| `shuffled_outcomes` | outcomes, among units | the outcomes' dependence within people and dialogues |
| `stranger_speakers` | all of a speaker's talk | the role, the amount of talk, the conventions, and other people |
| `nearest_units` | a stranger's turns, into a speaker's places | each turn's length, and then its place |
| `peer_turns` | a turn, among those of its kind | its length, and the speaker or the turn's number |
| `nearby_turns` | a turn, among the speaker's next few | the speaker, and the subject as it drifts |
| `stranger_dialogues` | all that came before an utterance | the point, the conventions, and other people |
| `stranger_stretches` | each utterance of a stretch | the point in the dialogue, and the sample's utterances |
| `stranger_utterances` | one utterance | its length and conventions, and then its place from either end |

Where chance can be worked out, nothing is drawn: rows are compared within the same groups that a shuffle would keep.
`stranger_speakers` cannot keep how alike two speakers' utterances are in length, so `partner_effect` holds that.
`surrogates.py` makes whole corpora from these ways, and the battery's grid tries each claim against each nuisance.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import firsts_of, opens_run, run_first

_SIMILAR = 2  # lengths within this factor are similar
_ENOUGH_STRANGERS = 19  # the fewest with which p can reach .05
_PEERS = 4  # turns that count as being of like length
_LONGEST_INTERJECTION = 3  # words, as in "oh I see"
_STAGES = 64  # more than any dialogue has


def length_classes(n_words: np.ndarray) -> np.ndarray:
    """Lengths by quarter octaves: exact up to 7 words, and then within a fifth of each other."""
    return np.floor(4 * np.log2(np.maximum(n_words, 0.5)) + 4).astype(int)


def may_be_interjected(n_words: np.ndarray) -> np.ndarray:
    """Which lines are as brief as a listener's "uh-huh", at which many transcripts cut the speaker's line."""
    return n_words <= min(_LONGEST_INTERJECTION, n_words.mean() / 2)  # In terse talk, three words are a turn.


def stages(positions: np.ndarray) -> np.ndarray:
    """Places in a dialogue by octaves (1, 2-3, 4-7 ...), since talk changes fastest at the start."""
    return np.log2(positions).astype(int)


def shuffled_within(groups: np.ndarray, rng: np.random.Generator, count: int | None = None) -> np.ndarray:
    """Row numbers that shuffle each group's rows among themselves; with `count`, a line for each of so many shuffles.

    `groups` are whole numbers.
    """
    rows = np.empty(len(groups) if count is None else (count, len(groups)), int)
    rows[..., np.argsort(groups, kind="stable")] = np.argsort(groups + rng.random(rows.shape), axis=-1)
    return rows


def like_for_like(n_words: np.ndarray, positions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Row numbers by which utterances change places with any others as long, and as far into their dialogues."""
    return shuffled_within(length_classes(n_words) * _STAGES + stages(positions), rng)


def begun_elsewhere(dialogues: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Row numbers by which each dialogue begins at a random row, and goes on from its end to its real opening."""
    opens = opens_run(dialogues)
    codes, first = np.cumsum(opens) - 1, run_first(opens)
    sizes = np.bincount(codes)
    return first + (np.arange(len(codes)) - first + rng.integers(sizes)[codes]) % sizes[codes]


def rotated(
    marked: np.ndarray, opens: np.ndarray, *, kinds: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The marked rows, and then for each of `count` draws the same turned round their dialogue.

    Each moves among the places of its own kind, and all by the same share of the way round, which keeps their spacing.
    A row that `opens` a dialogue is no place for a mark.
    """
    dialogues = np.cumsum(opens) - 1
    groups = dialogues * (kinds.max() + 1) + kinds
    places = np.flatnonzero(~opens)
    places = places[np.argsort(groups[places], kind="stable")]
    moving = np.flatnonzero(marked[places])
    first = run_first(opens_run(groups[places]))[moving]
    size = np.bincount(groups[places])[groups[places[moving]]]

    shares = rng.random((1 + count, dialogues[-1] + 1))
    shares[0] = 0
    steps = (shares[:, dialogues[places[moving]]] * size).astype(int)
    return places[first + (moving - first + steps) % size]


def own_utterances(speakers: np.ndarray, lengths: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each utterance, the one that it changes places with: its speaker's next in length, or itself if none is.

    Every utterance stands in once. If each took its nearest, the longest would be replaced and never stand in, and
    the control would be shorter than the talk. `speakers` are numbers that no two dialogues share.
    """
    ranked = np.lexsort((rng.random(len(lengths)), lengths, speakers))
    place = np.arange(len(ranked)) - run_first(opens_run(speakers[ranked]))
    size = np.bincount(speakers)[speakers[ranked]]
    step = np.where(place % 2, -1, 1)
    # With an odd number, the last three go round in a ring.
    from_end = np.where(size % 2, size - place, 0)
    step = np.select([size == 1, from_end == 1, from_end == 2], [0, -2, 1], step)
    others = np.empty_like(ranked)
    others[ranked] = ranked[np.arange(len(ranked)) + step]
    return others


def shuffled_outcomes(y: np.ndarray, levels: Sequence[np.ndarray], count: int, rng: np.random.Generator) -> np.ndarray:
    """Row numbers, a column for each shuffle, that part outcomes from talk and keep their dependence on each other.

    `levels` are nested labels from 0, the outermost first. Rows change places within a group, and whole groups
    of one size with each other. An outcome that belongs to the group goes to any other group.
    """
    groups = levels[0]
    if not count:
        return np.empty((len(y), 0), int)
    first = np.unique(groups, return_index=True)[1]
    if (y == y[first][groups]).all():
        return np.column_stack([rng.permutation(first)[groups] for _ in range(count)])
    inner_first = [(labels, np.bincount(labels)[labels]) for labels in [np.arange(len(y)), *reversed(levels)]]

    def order() -> np.ndarray:
        return np.lexsort([key for labels, sizes in inner_first for key in (rng.permutation(len(y))[labels], sizes)])

    places = np.argsort(order())
    return np.column_stack([order()[places] for _ in range(count)])


@dataclass(frozen=True)
class Cast:
    """Integer codes, one for each speaker of each dialogue. Speakers of one `kind` can replace each other."""

    dialogue: np.ndarray
    person: np.ndarray
    kind: np.ndarray


def stranger_speakers(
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
        similar = (relative >= (1 if cut else 1 / _SIMILAR)) & (relative <= _SIMILAR)
        order = np.lexsort((np.abs(place[near] - place[b]), np.abs(np.log(relative)), cut & (relative < 1)))
        if cut:
            order = order[relative[order] >= 1 / _SIMILAR]
        yield near[order[: min(max(np.count_nonzero(similar), _ENOUGH_STRANGERS), limit)]]


class RankedUnits(NamedTuple):
    """A speaker's units by class of length and then by place: their keys, the rows in order, and the keys between."""

    keys: np.ndarray
    rows: np.ndarray
    midpoints: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, lengths: np.ndarray) -> "RankedUnits":
        # The place runs from 0 to 1, so with this factor a unit of the same length is always the nearer.
        keys = 3 * lengths[rows] + np.linspace(0, 1, len(rows))
        order = np.argsort(keys)
        return cls(keys, rows[order], (keys[order][1:] + keys[order][:-1]) / 2)


def nearest_units(speaker: RankedUnits, strangers: Iterable[RankedUnits]) -> np.ndarray:
    """For each stranger, their unit that is most like each of the speaker's, in length and then in place."""
    return np.array([stranger.rows[stranger.midpoints.searchsorted(speaker.keys)] for stranger in strangers])


def peer_turns(n_words: np.ndarray, kind: np.ndarray) -> Iterator[np.ndarray]:
    """Yield several peers for each turn: others of its `kind` and of like length, or itself once they run out.

    The turns of a kind are ranked by length and cut into groups. Turns of one length stay together, so a group can be
    large, and then the peers are spread evenly over it.
    """
    lengths = pd.Series(n_words).groupby(kind)
    last_group = np.maximum(lengths.transform("size") // _PEERS - 1, 0)
    rank = np.minimum((lengths.rank(method="min") - 1) // _PEERS, last_group)
    grouped = rank.groupby([kind, rank])
    group, place = grouped.ngroup().to_numpy(), grouped.cumcount().to_numpy()
    members = np.argsort(group, kind="stable")
    sizes = np.bincount(group)
    first, size = firsts_of(sizes)[group], sizes[group]
    for step in range(1, _PEERS + 1):
        shift = np.where(step < size, step * size // np.minimum(size, _PEERS + 1), 0)
        yield members[first + (place + shift) % size]


def stranger_dialogues(talk: pd.DataFrame) -> np.ndarray:
    """For each row, the row with the same number in a stranger's dialogue, or −1 if there is none by then.

    The stranger is the next longer dialogue with the same `convention`, so that both are about as far along, and has
    other people if any does.
    """
    others = np.full(len(talk), -1)
    by_convention = defaultdict(list)
    for own in sorted(talk.groupby("dialogue", sort=False).indices.values(), key=len):
        by_convention[talk["convention"].iloc[own[0]] if "convention" in talk else 0].append(own)
    for rows in (rows for rows in by_convention.values() if len(rows) > 1):
        people = [set(talk["participant"].iloc[own].dropna()) if "participant" in talk else set() for own in rows]
        for number, own in enumerate(rows):
            candidates = chain(range(number + 1, len(rows)), reversed(range(number)))
            nearest = number + 1 if number + 1 < len(rows) else number - 1
            stranger = rows[next((other for other in candidates if people[number].isdisjoint(people[other])), nearest)]
            shared = min(len(own), len(stranger))
            others[own[:shared]] = stranger[:shared]
    return others


def stranger_stretches(block: np.ndarray) -> np.ndarray:
    """Stretches in which all that comes before an utterance is strangers'.

    Each line of `block` has the rows of another dialogue, from the same point. Each place takes its utterance from
    one line further on.
    """
    return np.column_stack([np.roll(rows, -place) for place, rows in enumerate(block.T)])


def stranger_utterances(
    rows: np.ndarray, rng: np.random.Generator, *, dialogues: np.ndarray, lengths: np.ndarray, conventions: np.ndarray
) -> np.ndarray:
    """For each of `rows`, an utterance from another dialogue with the same conventions.

    It is as near in length as there is, and then as near in place, counted from either end: a line of a script gets
    the same line. Each dialogue's rows are together, and each set of conventions has several dialogues.
    """
    from_start = np.arange(len(dialogues)) - run_first(opens_run(dialogues))
    from_end = np.bincount(dialogues)[dialogues] - from_start
    drawn = []
    for row in rows:
        is_stranger = (dialogues != dialogues[row]) & (conventions == conventions[row])
        distance = np.where(is_stranger, abs(lengths - lengths[row]), np.inf)
        near = np.flatnonzero(distance == distance.min())
        apart = np.minimum(abs(from_start[near] - from_start[row]), abs(from_end[near] - from_end[row]))
        drawn.append(rng.choice(near[apart == apart.min()]))
    return np.array(drawn, int)


def nearby_turns(speakers: np.ndarray, *, far: bool) -> Iterator[np.ndarray]:
    """Yield for each turn some of the same speaker's, from before and after it, or itself where there is none.

    With two speakers, the near ones are 3 and 5 turns from the turn that it answers, and the `far` ones 7 to 13.
    """
    rows = pd.Series(np.arange(len(speakers)))
    # The speaker's last turn is left out: the partner answered it, and so may have echoed it.
    for step in (3, 4, 5, 6, -4, -5, -6, -7) if far else (1, 2, -2, -3):
        yield rows.groupby(speakers).shift(-step).fillna(rows).to_numpy(int)


def beyond_drift(over_near: Any, over_far: Any) -> Any:
    """What is left of a reply's excess over `nearby_turns`, once the talk's drift is carried on to the reply's place.

    Turns are more alike the nearer they are. If that is all, the excess grows in step with the distance from the
    reply's place, which is on average 3 turns for the near ones and 9 for the far.
    """
    return (3 * over_near - over_far) / 2
