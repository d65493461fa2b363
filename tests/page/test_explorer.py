"""The data that the explorer is given. What it does with them is tested in a browser."""

import numpy as np
import pandas as pd
import pytest

from infotalk.page.explorer import explorer_data
from infotalk.store.tables import Tables

NOON, DATE = 43_200, 1_700_000_000


def dialogues(table, with_text=True):
    return explorer_data(Tables({"utterances": table}), {}, with_text=with_text)["dialogues"]


@pytest.mark.parametrize(
    ("with_text", "expected"),
    [(True, [[NOON, NOON + 5], [None, 0, 90], None]), (False, [[0, 5], [None, 0, 90], None])],
)
def test_dates_are_never_given_and_times_of_day_only_with_the_text(with_text, expected):
    starts = [NOON, NOON + 5, np.nan, DATE, DATE + 90, np.nan]
    table = pd.DataFrame({"dialogue": list("aabbbc"), "speaker": "x", "text": "yes", "start": starts})
    assert [dialogue["start"] for dialogue in dialogues(table, with_text)] == expected


def test_topics_peaks_and_marks_are_counted_within_their_own_dialogue():
    """The second dialogue has no topics, and the last one begins outside any and has a topic that nobody initiates."""
    table = pd.DataFrame(
        [
            ("a", "x", "bread", 1, "responder", False),
            ("a", "y", "bread", 2, "initiator", True),
            ("a", "x", None, None, None, False),
            ("b", "y", None, None, None, True),
            ("c", "y", None, None, None, False),
            ("c", "x", "7", 1, None, False),
            ("c", "y", "tents", 1, "initiator", True),
        ],
        columns=["dialogue", "speaker", "topic", "topic_position", "topic_role", "is_peak"],
    )
    shown = dialogues(table.assign(is_question=table["is_peak"]))
    assert [dialogue["topics"].get("labelled") for dialogue in shown] == [
        [(0, 2, "bread", 1)],
        None,
        [(1, 2, "Topic 7", None), (2, 3, "tents", 0)],
    ]
    assert [dialogue["peaks"] for dialogue in shown] == [[1], [0], [2]]
    assert [dialogue["tags"] for dialogue in shown] == [[[], [0], []], [[0]], [[], [], [0]]]
