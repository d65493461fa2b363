from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infotalk.analyses.similarity.bigrams import bigram_counts, conditionals, kl2


def test_kl2_worked_by_hand():
    # One bigram each, 00 and 01: P(. | 0) is (3/4, 1/4) against (1/4, 3/4), and P(. | 1) is even for both.
    p, q = conditionals(np.array([[1, 0], [0, 0]])), conditionals(np.array([[0, 1], [0, 0]]))
    assert p.tolist() == [[0.75, 0.25], [0.5, 0.5]]
    assert kl2(p, q) == pytest.approx(0.5 * np.log2(3) + 0.5 * np.log2(3))


@given(st.integers(0, 999))
def test_kl2_is_symmetric_and_zero_only_for_equals(seed):
    p, q = conditionals(np.random.default_rng(seed).poisson(2, (2, 12, 12)))
    assert kl2(p, q) == kl2(q, p) > 0
    assert kl2(p, p) == 0


@given(st.lists(st.tuples(st.integers(-1, 2), st.integers(0, 1), st.integers(0, 1)), max_size=60))
def test_counts_match_a_loop(rows):
    expected = Counter(
        (first[2], first[0], second[0])
        for first, second in pairwise(rows)
        if first[1:] == second[1:] and min(first[0], second[0]) >= 0
    )
    counts = bigram_counts(*np.array(rows, int).reshape(-1, 3).T, 3, 2)
    assert {cell: count for cell, count in np.ndenumerate(counts) if count} == expected
