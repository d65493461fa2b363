import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from infotalk.analyses.pairs.formulas import Talk
from infotalk.analyses.spectra.formulas import Series, periodogram, spectral_measures

TIME = np.arange(240) - 119.5


def measures(a, b, as_published=False):
    rows_a, rows_b = np.arange(len(a)), len(a) + np.arange(len(b))
    found = spectral_measures(Series(np.append(a, b), as_published), Talk(rows_a[None], rows_b[None], rows_a, rows_b))
    return {name: values[0] for name, values in found.items()}


def tone(cycles, lag=0.0):
    """Without a lag it is even about the middle, so that detrending leaves it alone."""
    return np.cos(2 * np.pi * cycles * TIME / len(TIME) - lag)


@pytest.mark.parametrize(
    ("a", "b", "pso", "shape"),
    [
        (tone(20), tone(20), 1, 1),
        (tone(20), 2 * tone(20), 1 / 4, 1),
        (tone(20), tone(50), 0, 0),
        (tone(20) + tone(50), tone(20) + tone(80), 1 / 3, 1 / 3),
    ],
)
def test_tones_give_their_known_overlap(a, b, pso, shape):
    found = measures(a, b)
    assert (found["pso"], found["pso_shape"]) == pytest.approx((pso, shape), abs=1e-9)


@pytest.mark.parametrize("lag", [0, 0.4, np.pi / 2, 2.5, np.pi, -1])
@pytest.mark.parametrize("as_published", [False, True])
def test_a_lagged_tone_gives_its_phase(lag, as_published):
    found = measures(tone(30), tone(30, lag), as_published)
    assert [found[name] for name in ("rp_mean", "rp_median", "rp_max")] == pytest.approx([abs(lag)] * 3, abs=2e-3)


def test_two_tones_give_both_phases():
    found = measures(tone(30) + tone(70), tone(30, 0.5) + tone(70, 2), as_published=True)
    assert (found["rp_mean"], found["rp_max"]) == pytest.approx((1.25, 2))


@pytest.mark.parametrize(("length", "padded"), [(30, 30), (77, 80), (121, 125)])
def test_the_periodogram_is_scipys(length, padded):
    values = np.random.default_rng(0).normal(size=length)
    frequencies, power = signal.periodogram(values, nfft=padded, detrend="linear", return_onesided=False)
    spectrum = periodogram(values)
    assert spectrum.frequencies == pytest.approx(np.abs(frequencies[1 : padded // 2 + 1]))
    assert spectrum.power == pytest.approx(power[1 : padded // 2 + 1])


@given(st.integers(10, 90), st.integers(10, 90), st.integers(0, 99))
def test_measures_are_symmetric_and_blind_to_units_and_trends(n_a, n_b, seed):
    a, b = np.split(np.random.default_rng(seed).normal(size=n_a + n_b), [n_a])
    found = measures(a, b)
    assert 0 < found["pso"] < 1
    assert measures(b, a) == pytest.approx(found, nan_ok=True)
    assert measures(7 * a + 100, 7 * b - 3) == pytest.approx(found, nan_ok=True)
    assert measures(a + np.arange(n_a), b)["pso"] == pytest.approx(found["pso"])


@pytest.mark.parametrize("flat", [np.zeros(40), np.full(40, 0.1), 0.3 * np.arange(40)])
@pytest.mark.parametrize("as_published", [False, True])
def test_a_series_without_variation_has_no_values(flat, as_published):
    assert np.isnan(list(measures(flat, tone(20), as_published).values())).all()
