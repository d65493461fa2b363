"""The mean spectrum, and its slope, beside those of white noise of the same lengths."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.formulas import batches, ratio
from infotalk.analyses.spectra.formulas import Spectrum, periodogram
from infotalk.stats.intervals import mean_effect

_BANDS = 10
_COPIES = 50  # of noise for each real series, so that the simulation's own error hardly counts


def _shape(spectrum: Spectrum) -> np.ndarray:
    """The slope of relative power on frequency, then the mean relative power in each band."""
    frequencies = spectrum.frequencies
    relative = np.atleast_2d(spectrum.power / spectrum.power.mean(axis=-1, keepdims=True)).mean(axis=0)
    centred = frequencies - frequencies.mean()
    band = np.minimum((frequencies * 2 * _BANDS).astype(int), _BANDS - 1)
    means = ratio(np.bincount(band, relative, _BANDS), np.bincount(band, minlength=_BANDS))
    return np.append(relative @ centred / (centred @ centred), means)


def _noise_shape(length: int, n_series: int, rng: np.random.Generator) -> np.ndarray:
    # Removing a line takes power from the lowest frequencies, so even noise has a slope: it is simulated.
    sizes = [batch.stop - batch.start for batch in batches(_COPIES * n_series, length)]
    return np.average([_shape(periodogram(rng.normal(size=(size, length)))) for size in sizes], 0, sizes)


def _shapes(
    spectra: Sequence[Spectrum], sizes: pd.Series, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    noise = {length: _noise_shape(length, count, rng) for length, count in sizes.value_counts().sort_index().items()}
    return pd.DataFrame([_shape(spectrum) for spectrum in spectra]), pd.DataFrame([noise[length] for length in sizes])


def excess_slopes(series: Sequence[np.ndarray], dialogues: Sequence[str], rng: np.random.Generator) -> pd.Series:
    """By dialogue, how much more its series' power rises with frequency than that of white noise does."""
    real, chance = _shapes(list(map(periodogram, series)), pd.Series(map(len, series)), rng)
    return (real[0] - chance[0]).groupby(np.array(dialogues)).mean()


def compare_with_noise(
    spectra: Sequence[Spectrum], speakers: pd.DataFrame, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables `white_noise` and `mean_spectra`. `speakers` has each spectrum's `dialogue`, `role` and `n`.

    Power is relative to a spectrum's own mean, so that no loud series decides the result. The dialogue is
    the unit of every mean and interval.
    """
    real, chance = _shapes(spectra, speakers["n"], rng)
    slopes = [one[0].groupby(speakers["dialogue"]).mean() for one in (real, chance)]
    test = {"slope": slopes[0].mean(), "noise_slope": slopes[1].mean()}
    test |= mean_effect((slopes[0] - slopes[1]).to_numpy())._asdict() | {"n_dialogues": len(slopes[0])}
    rows = []
    for role, members in speakers.groupby("role"):
        bands, flat = (one.loc[members.index].groupby(members["dialogue"]).mean() for one in (real, chance))
        for band in range(1, _BANDS + 1):
            power = mean_effect(bands[band].dropna().to_numpy())
            rows.append((role, (band - 0.5) / (2 * _BANDS), *power[:3], flat[band].mean(), len(bands)))
    columns = ["role", "frequency", "relative_power", "low", "high", "white_noise", "n_dialogues"]
    return pd.DataFrame([test]).rename(columns={"z": "t"}), pd.DataFrame(rows, columns=columns)
