import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import legendre

from infotalk.analyses.similarity import syllables
from infotalk.analyses.similarity.syllables import FEATURES, INTENSITY, PITCH, SYMBOLS, syllable_table


def hills(heights, dip=50.0, length=20):
    """Intensity that rises from `dip` to each height and back."""
    return np.concatenate([dip + (height - dip) * np.sin(np.pi * np.arange(length) / length) for height in heights])


def test_contours_give_back_their_coefficients_and_symbols():
    pitch, intensity, expected = [], [], []
    for symbol in SYMBOLS:
        x = np.linspace(-1, 1, {"S": 12, "M": 20, "L": 31}[symbol[2]])
        shapes = [5, float(symbol[0] + "2"), 0.5, -0.3, 0.2, 0.1], [65, float(symbol[1] + "1"), -6, 0.2, -0.1, 0.05]
        pause = np.full(30, np.nan)
        pitch += [100 * 2 ** (legendre.legval(x, shapes[0]) / 12), pause]
        intensity += [legendre.legval(x, shapes[1]), pause]
        expected.append([*shapes[0], *shapes[1], len(x) / 100])
    units = syllable_table(np.concatenate(pitch), np.concatenate(intensity))
    np.testing.assert_allclose(units[FEATURES], expected, atol=1e-8)
    assert list(SYMBOLS[syllables.symbol_codes(units)]) == list(SYMBOLS)
    assert len(set(SYMBOLS)) == 12
    assert list(units["ipu"]) == list(range(1, 13))


@given(st.lists(st.integers(6, 60), min_size=1, max_size=8), st.integers(0, 99))
def test_coefficients_are_least_squares(lengths, seed):
    ends = np.cumsum(lengths)
    contour = np.random.default_rng(seed).normal(size=ends[-1])
    expected = [legendre.legfit(np.linspace(-1, 1, len(one)), one, 5) for one in np.split(contour, ends[:-1])]
    np.testing.assert_allclose(syllables.legendre_coefficients(contour, ends - lengths, ends), expected, atol=1e-7)


def test_fitted_curve_lies_on_the_frames():
    intensity = hills([70, 72])
    unit = syllable_table(np.full(40, 100.0), intensity).iloc[1]
    times, curve = syllables.fitted_curve(unit[INTENSITY].to_numpy(), unit["start"], unit["end"])
    np.testing.assert_allclose(curve, intensity[(times * 100).astype(int)], atol=0.05)


def test_units_are_cut_at_the_minima():
    starts, ends = syllables.find_units(np.full(60, 100.0), hills([70, 66, 72]))
    assert (list(starts), list(ends)) == ([0, 20, 40], [20, 40, 60])


@pytest.mark.parametrize(
    ("intensity", "unvoiced", "n_units"),
    [
        (hills([70, 70, 70], dip=68.1), [], 1),
        (hills([70, 70, 70], dip=67.9), [], 3),
        (hills([70, 44, 70], dip=30), [], 2),
        (hills([70, 50, 70], dip=30), [], 3),
        (hills([70, 70, 70]), range(25, 35), 2),
    ],
)
def test_a_nucleus_is_loud_voiced_and_above_its_dips(intensity, unvoiced, n_units):
    pitch = np.full(60, 100.0)
    pitch[list(unvoiced)] = np.nan
    assert len(syllable_table(pitch, intensity)) == n_units


def test_pitch_is_interpolated_within_an_ipu_but_not_across_a_pause():
    intensity = np.concatenate([hills([70, 70]), np.full(21, np.nan), hills([70])])
    pitch = np.full(81, np.nan)
    pitch[[10, 30, 71]] = 100, 200, 400
    units = syllable_table(pitch, intensity)
    assert list(units["ipu"]) == [1, 1, 2]
    assert (units["pitch_1"][:2] > 0).all()
    assert list(units.loc[2, PITCH]) == [24, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("pitch", "intensity"),
    [
        ([], []),
        ([100] * 3, [60, 70, 60]),
        ([100] * 50, [-300] * 50),
        ([np.nan] * 40, hills([70, 70])),
        ([np.nan] * 9,) * 2,
    ],
    ids=["empty", "30 ms", "digital silence", "unvoiced", "no own speech"],
)
def test_no_units_is_an_empty_table(pitch, intensity):
    units = syllable_table(np.array(pitch, float), np.array(intensity, float))
    assert units.empty
    assert set(FEATURES) < set(units)
    assert len(syllables.symbol_codes(units)) == 0


@given(st.integers(0, 999))
def test_units_of_any_contour_are_finite_apart_and_within_own_speech(seed):
    rng = np.random.default_rng(seed)
    intensity = 60 + np.convolve(rng.normal(0, 4, 500), np.hanning(15), "same")
    intensity[rng.random(500) < 0.03] = np.nan
    units = syllable_table(np.where(rng.random(500) < 0.6, rng.uniform(80, 300, 500), np.nan), intensity)
    assert np.isfinite(units[FEATURES].to_numpy()).all()
    assert not pd.IntervalIndex.from_arrays(units["start"], units["end"]).is_overlapping
