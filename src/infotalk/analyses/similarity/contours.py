"""Pitch and intensity of some samples, from Praat, on frames of 10 ms."""

from typing import Any

import numpy as np

from infotalk.corpus.audio import STEP
from infotalk.errors import import_extra

WIDE_RANGE = (60.0, 600.0)  # Hz: any speaker's
_LOWEST_FLOOR = 50.0
_INTENSITY_FLOOR = 100.0  # Hz; Praat's window is then 32 ms in effect
_SURVEY_STEP = 0.04
_PADDING = 0.1  # seconds of silence on each side, since Praat refuses a sound shorter than its window
_LEAST_VOICED = 10


def _sound(samples: np.ndarray, rate: int) -> Any:
    padding = round(_PADDING * rate)
    return import_extra("parselmouth", "audio").Sound(np.pad(samples, padding), rate, -padding / rate)


def pitch_range(samples: np.ndarray, rate: int, own: np.ndarray) -> tuple[float, float]:
    """A speaker's pitch floor and ceiling in Hz, from a first pass over the frames that are `own`.

    They are 0.75 times the first quartile and 2.5 times the third (Hirst 2011).
    """
    track = _sound(samples, rate).to_pitch_ac(_SURVEY_STEP, WIDE_RANGE[0], pitch_ceiling=WIDE_RANGE[1])
    hertz = track.selected_array["frequency"]
    hertz = hertz[(hertz > 0) & own[np.clip((track.xs() / STEP).astype(int), 0, len(own) - 1)]]
    if len(hertz) < _LEAST_VOICED:
        return WIDE_RANGE
    low, high = np.percentile(hertz, [25, 75])
    return float(max(round(0.75 * low), _LOWEST_FLOOR)), float(round(2.5 * high))


def contours(samples: np.ndarray, rate: int, floor: float, ceiling: float) -> tuple[np.ndarray, np.ndarray]:
    """Pitch in Hz (NaN where unvoiced) and intensity in dB at the middle of each frame.

    Praat puts the two on different grids, so they are aligned by time.
    """
    sound = _sound(samples, rate)
    times = (np.arange(round(len(samples) / rate / STEP)) + 0.5) * STEP
    track = sound.to_pitch_ac(STEP, floor, pitch_ceiling=ceiling)
    hertz = track.selected_array["frequency"]
    # A frame halfway between a voiced and an unvoiced one of Praat's counts as voiced, whatever the rounding.
    share = np.interp(times, track.xs(), hertz > 0)
    pitch = np.where(share > 0.4, np.interp(times, track.xs(), hertz) / np.maximum(share, 0.4), np.nan)
    level = sound.to_intensity(_INTENSITY_FLOOR, STEP)
    return pitch, np.interp(times, level.xs(), level.values[0])
