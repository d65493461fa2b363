import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from infotalk.analyses.spectra.formulas import periodogram
from infotalk.analyses.spectra.stationarity import series_tests
from infotalk.analyses.spectra.white_noise import compare_with_noise


def verdicts(series):
    return [row[-1] for row in series_tests(series)]


def test_noise_is_stationary_and_a_random_walk_is_not():
    noise = np.random.default_rng(0).normal(size=400)
    assert verdicts(noise) == ["stationary"] * 3 + ["white noise not rejected"]
    unit_root = "unit root not rejected"
    assert verdicts(noise.cumsum()) == [unit_root, "not stationary", unit_root, "autocorrelated"]


@pytest.mark.parametrize("series", [np.tile([0.0, 1], 20), np.append(np.zeros(30), 1)])
def test_a_degenerate_regression_gives_no_verdict(series):
    assert verdicts(series)[0] is None


@pytest.mark.parametrize(("memory", "sign"), [(0, 0), (0.3, -1), (-0.3, 1)])
def test_the_slope_tells_slow_and_fast_series_from_white_noise(memory, sign):
    rng = np.random.default_rng(0)
    spectra = [periodogram(lfilter([1], [1, -memory], rng.normal(size=30))) for _ in range(400)]
    speakers = pd.DataFrame({"dialogue": np.arange(400) // 2, "role": "all", "n": 30})
    test = compare_with_noise(spectra, speakers, rng)[0].iloc[0]
    assert np.sign(test["difference"]) * (test["p"] < 0.01) == sign
    assert test["noise_slope"] > 0.2  # detrending alone tilts a short series' spectrum
