"""The corpus in other orders, for the trends' controls."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.information.values import numbers
from infotalk.analyses.topics.episodes import LONG_OPENING, ROLES, in_the_body, places
from infotalk.analyses.topics.segmenter import same_segmenter
from infotalk.analyses.topics.step import dialogue_codes
from infotalk.analyses.topics.stream import encode_stream
from infotalk.analyses.trends.formulas import Course
from infotalk.corpus.arrays import opens_run
from infotalk.engine.run import Run
from infotalk.progress import progress
from infotalk.stats.controls import begun_elsewhere, shuffled_within

# The shuffles' own error is allowed for, so fewer of them cost a little power and no validity.
_MOST_SHUFFLES, _FEWEST_SHUFFLES = 12, 4
_SHUFFLED_ROWS = 400_000  # A large corpus gets fewer shuffles, so that all of them have about this many rows.


class Order(NamedTuple):
    """For each row, the row whose utterance stands there now; and the speakers and topics that result."""

    rows: np.ndarray
    course: Course
    source: str | None  # where the topics come from: `labels`, `automatic`, or None if there are none

    def of(self, values: np.ndarray) -> Course:
        return self.course._replace(value=values[self.rows])


def real_order(run: Run, source: str | None) -> Order:
    """The talk in the order in which it was said."""
    table = run.utterances
    prefix = "topic_auto" if source == "automatic" else "topic"
    unknown = np.full(len(table), np.nan)
    roles = table.get(f"{prefix}_role", pd.Series(None, table.index, "str")).astype("str")
    course = Course(
        value=unknown,
        dialogue=dialogue_codes(run),
        speaker=pd.factorize(table["speaker"])[0],
        topic_position=numbers(run, f"{prefix}_position") if source else unknown,
        initiator=np.where(roles.isna(), np.nan, roles == ROLES[0]),
    )
    return Order(np.arange(len(table)), course, source)


def order_begun_elsewhere(run: Run, real: Order) -> Order:
    """Each dialogue from a random utterance on, and then its opening. It has no trend, and no topics are known."""
    rows = begun_elsewhere(real.course.dialogue, run.rng("begun elsewhere"))
    unknown = np.full(len(rows), np.nan)
    moved = real.course._replace(speaker=real.course.speaker[rows], topic_position=unknown, initiator=unknown)
    return Order(rows, moved, None)


def _parts(dialogues: np.ndarray) -> np.ndarray:
    """A number for each dialogue's opening, the rest of its first third, the rest of its body, and its close."""
    edges = (opens_run(marks) for marks in (dialogues, in_the_body(dialogues), in_the_body(dialogues, LONG_OPENING)))
    return np.cumsum(np.any(list(edges), axis=0))


def shuffled_orders(run: Run, real: Order, *, purpose: str, count: int | None = None) -> Iterator[Order]:
    """Each dialogue's utterances in random orders. Automatic topics are found again, and labelled ones stay put.

    A script must not be strewn over the body, where its cheap lines would begin topics, so each part keeps its own.
    """
    _, spoken = encode_stream(run.utterances)
    rng, parts = run.rng(purpose), _parts(real.course.dialogue)[spoken]
    count = count or int(np.clip(_SHUFFLED_ROWS // len(real.rows), _FEWEST_SHUFFLES, _MOST_SHUFFLES))
    with progress("shuffling", count) as advance:
        for _ in range(count):
            order = shuffled_within(parts, rng)
            rows = real.rows.copy()
            rows[spoken] = spoken[order]
            moved = real.course._replace(speaker=real.course.speaker[rows])
            if real.source == "automatic":
                position, initiator = places(same_segmenter(run).starts_in(order), moved.speaker)
                moved = moved._replace(topic_position=position.astype(float), initiator=initiator.astype(float))
            else:
                opener = pd.Series(moved.speaker).where(moved.topic_position == 1).ffill().to_numpy()
                moved = moved._replace(initiator=np.where(np.isnan(moved.initiator), np.nan, moved.speaker == opener))
            yield Order(rows, moved, real.source)
            advance(1)
