import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infotalk.analyses.topics.boundaries import count_matches, evaluate, window_errors

places = st.sets(st.integers(0, 40), max_size=15).map(sorted)


def marks(size, *rows):
    return np.isin(np.arange(size), rows)


def walk(found, true, tolerance):
    """On a line, pairing off from the left gives the most pairs."""
    true, count = list(true), 0
    for place in found:
        true = [one for one in true if one >= place - tolerance]
        if true and true[0] <= place + tolerance:
            true, count = true[1:], count + 1
    return count


@given(places, places, st.integers(0, 2))
def test_matches_are_one_to_one_and_as_many_as_can_be(found, true, tolerance):
    rows = np.array([found, found[::-1]], int)
    assert count_matches(rows, np.array(true, int), tolerance).tolist() == [walk(found, true, tolerance)] * 2


def test_a_dialogues_start_is_no_boundary_and_no_match_spans_two_dialogues():
    table = evaluate(marks(20, 0, 3, 9, 10), marks(20, 0, 4, 10, 11), np.arange(20) // 10, np.random.default_rng(0))
    assert table[["n_found", "n_true"]].eq(2).all(axis=None)
    assert table["f1"].tolist() == [0, 0.5, 0.5]


def test_chance_is_the_mean_over_all_turns_round_the_dialogue():
    exact = np.mean([walk(sorted((1 + (3 + k) % 13, 1 + (8 + k) % 13)), [4, 9], 1) / 2 for k in range(13)])
    table = evaluate(marks(14, 4, 9), marks(14, 4, 9), np.zeros(14, int), np.random.default_rng(0))
    assert table["p"][0] == pytest.approx(1 / 13, abs=0.04)
    many = np.tile(marks(14, 4, 9), 40)
    table = evaluate(many, many, np.arange(len(many)) // 14, np.random.default_rng(0))
    assert table["f1_chance"][1] == pytest.approx(exact, abs=0.015)


def test_without_true_boundaries_nothing_is_made_up():
    table = evaluate(marks(9, 4), marks(9), np.zeros(9, int), np.random.default_rng(0))
    assert table[["recall", "f1", "f1_chance", "p"]].isna().all(axis=None)


@given(places, places)
def test_window_errors_agree_with_a_loop(found, true):
    found, true = marks(45, *found) & ~marks(45, 0), marks(45, *true) & ~marks(45, 0)
    width = max(round(45 / (true.sum() + 1) / 2), 1)
    counts = [(found[i + 1 : i + width + 1].sum(), true[i + 1 : i + width + 1].sum()) for i in range(45 - width)]
    expected = np.mean([(bool(a) != bool(b), a != b) for a, b in counts], axis=0)
    assert window_errors(found, true, np.zeros(45, int)) == pytest.approx(expected)
