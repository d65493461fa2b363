import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infotalk.analyses.information.formulas import information, length_bins


def test_lengths_are_pooled_upward_and_a_remainder_joins_the_last():
    lengths = np.repeat([1, 2, 3, 7, 9], [40, 20, 10, 29, 0])
    assert dict(zip(lengths, length_bins(lengths), strict=True)) == {1: 0, 2: 1, 3: 1, 7: 1}


@given(st.lists(st.integers(1, 12), min_size=1, max_size=300))
def test_every_bin_is_full_and_holds_adjacent_lengths(lengths):
    bins = length_bins(np.sort(lengths))
    assert np.bincount(bins).min() >= min(30, len(lengths))
    assert set(np.diff(bins)) <= {0, 1}


def test_information_per_word_and_against_its_length():
    totals = pd.DataFrame({"bits_alone": [4.0, 12.0], "bits_context": [2.0, np.nan]})
    table = information(totals, pd.Series([2, 2]))
    assert table.iloc[0, 2:].to_dict() == {
        "h_alone": 2,
        "h_context": 1,
        "mi": 1,
        "h_alone_norm": 0.5,
        "h_context_norm": 1,
    }
    assert table["mi"].tolist() == pytest.approx([1, np.nan], nan_ok=True)
