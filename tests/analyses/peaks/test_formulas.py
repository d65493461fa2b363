import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import detrend
from scipy.stats import zscore
from sklearn.neighbors import LocalOutlierFactor
from topical import topical_talk

from infotalk.analyses.peaks.formulas import costliest_words, find_peaks
from infotalk.analyses.topics.stream import encode_stream


@given(st.integers(10, 300), st.integers(0, 1000))
def test_peaks_agree_with_scikit_learn_and_scipy(n, seed):
    positions = np.arange(1.0, n + 1)
    values = np.random.default_rng(seed).lognormal(size=(2, n)) + positions / 20
    found = find_peaks(pd.Series(values.ravel()), np.tile(positions, 2), np.repeat([0, 1], n))[n:]
    z = zscore(detrend(values[1]))
    factors = -LocalOutlierFactor(n_neighbors=5).fit(np.column_stack([zscore(positions), z])).negative_outlier_factor_
    assert found["peak_z"].to_numpy() == pytest.approx(z)
    assert found["is_peak_lof"].tolist() == ((factors > 1.5) & (z > 0)).tolist()
    assert set(np.flatnonzero(found["is_peak_top"])) == set(np.argsort(-z)[: -(-n // 50)])


@pytest.mark.parametrize("values", [[0.1] * 30, np.arange(30) / 7, [1, 5, 2], [np.nan] * 30])
def test_a_constant_straight_short_or_empty_series_has_no_verdict(values):
    found = find_peaks(pd.Series(values), np.arange(1.0, len(values) + 1), np.zeros(len(values), int))
    assert found.isna().all(axis=None)


def test_costliest_words_agree_with_a_loop():
    table = topical_talk(dialogues=2, topics=2, rows=10)
    words = table.assign(word=table["text"].str.split()).explode("word").reset_index(names="row")
    words["bits"] = np.random.default_rng(0).gamma(2, 3, len(words))
    peaks = np.arange(0, 40, 3)
    found = costliest_words(encode_stream(table)[0], words["bits"].to_numpy(), peaks)
    for peak, row in zip(peaks, found.itertuples(index=False), strict=True):
        own = words["bits"][words["row"] == peak]
        top = words.loc[own.idxmax()]
        uses = words["bits"][(words["word"] == top["word"]) & (words["dialogue"] == top["dialogue"])]
        earlier, later = uses[uses.index < top.name], uses[uses.index > top.name]
        expected = (
            own.argmax() + 1,
            own.max(),
            own.max() / own.sum(),
            len(earlier),
            earlier.mean(),
            len(later),
            later.mean(),
        )
        assert tuple(row) == pytest.approx(expected, nan_ok=True)
