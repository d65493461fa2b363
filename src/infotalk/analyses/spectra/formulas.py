"""Power spectrum overlap and relative phase of two speakers' series (Xu and Reitter 2017).

Series lie along the last axis, so that many shuffles go through at once. Time is counted in a
speaker's own utterances, and frequency in cycles an utterance.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import fft

from infotalk.analyses.pairs.formulas import PairMeasure, Talk, ratio

MIN_LENGTH = 10


class Spectrum(NamedTuple):
    """Power at the frequencies k / `padded`, for k from 1 to half of `padded`."""

    power: np.ndarray
    padded: int

    @property
    def frequencies(self) -> np.ndarray:
        return _frequencies(self.padded)


def _frequencies(padded: int) -> np.ndarray:
    return np.arange(1, padded // 2 + 1) / padded


def detrend(series: np.ndarray) -> np.ndarray:
    """A series without its least-squares line; NaN if nothing but rounding error is left."""
    time = np.arange(series.shape[-1]) - (series.shape[-1] - 1) / 2
    left = series - series.mean(axis=-1, keepdims=True)
    left -= (left @ time / (time @ time))[..., None] * time
    left[np.vecdot(left, left) <= 1e-24 * np.vecdot(series, series)] = np.nan
    return left


def _transform(series: np.ndarray) -> tuple[np.ndarray, int]:
    padded = fft.next_fast_len(series.shape[-1], real=True)  # the next product of 2, 3 and 5
    return fft.rfft(series, padded)[..., 1:], padded


def _squared(transform: np.ndarray) -> np.ndarray:
    return transform.real**2 + transform.imag**2


def periodogram(series: np.ndarray) -> Spectrum:
    """The raw periodogram, as R's `spec.pgram` has it with no taper: detrended and padded with zeros."""
    transform, padded = _transform(detrend(series))
    return Spectrum(_squared(transform) / series.shape[-1], padded)


@lru_cache(maxsize=16)
def _common_grid(padded_a: int, padded_b: int) -> tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
    own = [_frequencies(padded_a), _frequencies(padded_b)]
    grid = np.union1d(*own)
    grid = grid[(grid >= max(own[0][0], own[1][0])) & (grid <= min(own[0][-1], own[1][-1]))]
    places = [np.interp(grid, one, np.arange(len(one))) for one in own]
    below = [np.minimum(place.astype(int), len(one) - 2) for place, one in zip(places, own, strict=True)]
    return grid, [(index, place - index) for index, place in zip(below, places, strict=True)]


def on_common_grid(a: Spectrum, b: Spectrum) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The frequencies of either spectrum within the range of both, and each one's power there, interpolated."""
    grid, steps = _common_grid(a.padded, b.padded)
    power_a, power_b = (
        one.power.take(below, axis=-1) + np.diff(one.power).take(below, axis=-1) * part
        for one, (below, part) in zip((a, b), steps, strict=True)
    )
    return grid, power_a, power_b


def overlap(grid: np.ndarray, power_a: np.ndarray, power_b: np.ndarray) -> np.ndarray:
    """The area under both spectra over the area under either, from 0 to 1, by the trapezoid rule."""
    widths = np.convolve(np.diff(grid), [0.5, 0.5])
    return ratio(np.minimum(power_a, power_b) @ widths, np.maximum(power_a, power_b) @ widths)


def _peaks(power: np.ndarray) -> np.ndarray:
    inner = power[..., 1:-1]
    # Without a floor, the rounding error beside a pure tone would count as peaks.
    return (inner > power[..., :-2]) & (inner > power[..., 2:]) & (inner > 1e-20 * power.max(axis=-1, keepdims=True))


def relative_phase(a: np.ndarray, b: np.ndarray, *, detrended: bool = True) -> np.ndarray:
    """The phase difference, from 0 to π, at the peaks of either periodogram, and NaN between them.

    Both series are cut to the shorter one's length.
    """
    length = min(a.shape[-1], b.shape[-1])
    cut = [one[..., :length] for one in (a, b)]
    wave_a, wave_b = (_transform(detrend(one) if detrended else one)[0] for one in cut)
    cross = (wave_a * wave_b.conj())[..., 1:-1]
    peaks = _peaks(_squared(wave_a)) | _peaks(_squared(wave_b))
    phase = np.full(cross.shape, np.nan)
    phase[peaks] = np.abs(np.angle(cross[peaks]))
    return phase


class Series(NamedTuple):
    """A value for each utterance, and whether relative phase keeps their mean and trend, as published."""

    values: np.ndarray
    as_published: bool = False


def spectral_measures(series: Series, talk: Talk) -> dict[str, np.ndarray]:
    """Overlap, overlap at unit variance, and the mean, median and maximum of relative phase."""
    a, b = series.values[talk.a], series.values[talk.b]
    grid, power_a, power_b = on_common_grid(periodogram(a), periodogram(b))
    pso = overlap(grid, power_a, power_b)
    scale = ratio(a.var(axis=1, ddof=1), b.var(axis=1, ddof=1))[:, None]
    phase = np.sort(relative_phase(a, b, detrended=not series.as_published))  # NaN sorts last
    phase[np.isnan(pso)] = np.nan
    count, version = np.count_nonzero(~np.isnan(phase), axis=1), np.arange(len(phase))
    return {
        "pso": pso,
        "pso_shape": overlap(grid, power_a, power_b * scale),
        "rp_mean": ratio(np.nansum(phase, axis=1), count),
        "rp_median": (phase[version, (count - 1) // 2] + phase[version, count // 2]) / 2,
        "rp_max": phase[version, count - 1],
    }


MEASURES = (
    PairMeasure(
        spectral_measures,
        {
            "pso": "Power spectrum overlap (PSO)",
            "pso_shape": "PSO at equal variances",
            "rp_mean": "Mean relative phase",
            "rp_median": "Median relative phase",
            "rp_max": "Maximum relative phase",
        },
        controls=("shuffle", "pseudo", "length"),
        claimed=("pso", "pso_shape", "rp_mean"),
        minimum=MIN_LENGTH,
        why_empty="a speaker's series is constant or a straight line, or neither spectrum has a peak",
    ),
)
