import pandas as pd
import pytest

from infotalk.analyses.gain.switches import find_switches, switch_counts, utterance_switches

WORDS = pd.DataFrame(
    {
        "dialogue": list("aaaaaaabb"),
        "position": [1, 1, 1, 2, 2, 3, 3, 1, 1],
        "word_index": [1, 2, 3, 1, 2, 1, 2, 1, 2],
        "language": ["spa", "eng&spa", "spa", "eng", "spa", None, "spa", "eng+spa", "spa"],
    }
)


@pytest.mark.parametrize(
    ("reading", "expected"),
    [("previous", [3, 4]), ("own", [1, 2, 3, 4, 8]), ("first", [1, 2, 3, 4, 8])],
)
def test_switches_under_each_reading(reading, expected):
    assert find_switches(WORDS, reading).nonzero()[0].tolist() == expected


def test_first_differs_from_own_where_the_tag_opens_with_the_running_language():
    words = pd.DataFrame({"dialogue": "a", "language": ["eng", "eng&spa", "eng"]})
    assert find_switches(words, "own").sum() == 2
    assert find_switches(words, "first").sum() == 0


def test_pairs_are_counted_by_where_they_switch():
    table = utterance_switches(WORDS.assign(is_switch=find_switches(WORDS, "previous")))
    counts = dict(switch_counts(table).to_numpy())
    assert counts == {"context": 1, "target": 1, "both": 0, "between": 1, "any": 2, "all pairs": 2}
