from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infotalk.analyses.trends import uniformity as module
from infotalk.analyses.trends.uniformity import information_rate, moments, pool, uniformity, word_moments


@given(st.lists(st.floats(0, 30), min_size=2, max_size=5))
def test_the_shuffled_step_is_the_mean_over_every_order(values):
    found = uniformity(moments(np.array(values), np.zeros(len(values), int))).iloc[0]
    steps = [np.mean(np.diff(order) ** 2) for order in permutations(values)]
    assert found.tolist() == pytest.approx([np.var(values), steps[0], np.mean(steps), max(values)], abs=1e-9)


def test_steps_stay_within_utterances_and_one_word_has_no_spread(monkeypatch):
    monkeypatch.setattr(module, "_BLOCK", 1)
    bits = np.array([1, 3, 9, 2, 2, 5.0])
    sums = word_moments(bits, np.array([2, 0, 1, 3]))
    assert sums.index.tolist() == [0, 2, 3]
    assert uniformity(sums).loc[2].tolist() == pytest.approx([np.nan, np.nan, np.nan, 9], nan_ok=True)
    pooled = uniformity(pool(sums, np.zeros(3, int))).iloc[0]
    assert pooled[["variance", "step", "max"]].tolist() == pytest.approx([bits.var(), (4 + 0 + 9) / 3, 9])


def test_the_rate_is_over_utterances_with_both_bits_and_time():
    rate = information_rate(np.array([10, 20, np.nan, 7, 7]), np.array([1, 4, 9, 0, np.nan]), np.zeros(5, int))
    assert rate["bits_per_second"].tolist() == [6]
