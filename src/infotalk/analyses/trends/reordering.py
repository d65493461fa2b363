"""The corpus in other orders, for the trends' controls."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from infotalk.analyses.information.values import numbers
from infotalk.analyses.topics.episodes import ROLES, places
from infotalk.analyses.topics.segmenter import same_segmenter
from infotalk.analyses.topics.step import dialogue_codes
from infotalk.analyses.topics.stream import encode_stream
from infotalk.analyses.trends.formulas import Course
from infotalk.corpus.arrays import opens_run
from infotalk.engine.progress import progress
from infotalk.engine.run import Run

# The shuffles' own error is allowed for, so fewer of them cost a little power and no validity.
_SHUFFLES, _FEWEST_SHUFFLES, _SHUFFLED_ROWS = 12, 4, 400_000


@dataclass(frozen=True)
class Order:
    """For each row, the row whose utterance stands there now; and the speakers and topics that result."""

    rows: np.ndarray
    course: Course

    def of(self, values: np.ndarray) -> Course:
        return replace(self.course, value=values[self.rows])


def real_order(run: Run, source: str | None) -> Order:
    """The talk as it was, with its topics from `labels`, `automatic` ones, or none."""
    table, prefix = run.utterances, "topic_auto" if source == "automatic" else "topic"
    nothing = np.full(len(table), np.nan)
    roles = table.get(f"{prefix}_role", pd.Series(None, table.index, "str")).astype("str")
    initiator = np.where(roles.isna(), np.nan, roles == ROLES[0])
    position = numbers(run, f"{prefix}_position") if source else nothing
    course = Course(nothing, dialogue_codes(run), pd.factorize(table["speaker"])[0], position, initiator)
    return Order(np.arange(len(table)), course)


def shuffled_orders(
    run: Run, real: Order, purpose: str, *, segmented: bool, within: np.ndarray | None = None
) -> Iterator[Order]:
    """Each dialogue's utterances in random orders. Topics are found again if `segmented`; else they stay in place.

    With `within`, there is one order, and rows move only among neighbours that have the same value of it.
    """
    (talk, spoken), rng, course = encode_stream(run.utterances), run.rng(purpose), real.course
    count = int(np.clip(_SHUFFLED_ROWS // len(real.rows), _FEWEST_SHUFFLES, _SHUFFLES)) if within is None else 1
    blocks = talk.dialogue if within is None else np.cumsum(talk.opens | opens_run(within[spoken]))
    with progress(run, "shuffling", count) as advance:
        for _ in range(count):
            order, rows = np.argsort(blocks + rng.random(len(blocks))), real.rows.copy()
            rows[spoken] = spoken[order]
            moved = replace(course, speaker=course.speaker[rows])
            if segmented:
                position, initiator = places(same_segmenter(run).starts_in(order), moved.speaker)
                moved = replace(moved, topic_position=position * 1.0, initiator=initiator * 1.0)
            else:
                opener = pd.Series(moved.speaker).where(course.topic_position == 1).ffill().to_numpy()
                moved = replace(moved, initiator=np.where(np.isnan(course.initiator), np.nan, moved.speaker == opener))
            yield Order(rows, moved)
            advance(1)
