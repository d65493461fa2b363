"""Syllable-like units of a speaker's contours, and the shape of each."""

from functools import cache

import numpy as np
import pandas as pd
from numpy.polynomial import legendre

from infotalk.corpus.audio import STEP

ORDER = 6  # Legendre coefficients a contour, and so the fewest frames of a unit
PITCH = [f"pitch_{degree}" for degree in range(ORDER)]
INTENSITY = [f"intensity_{degree}" for degree in range(ORDER)]
FEATURES = [*PITCH, *INTENSITY, "duration"]
N_SYMBOLS = 12
SYMBOLS = np.array([pitch + level + length for pitch in "-+" for level in "-+" for length in "SML"])

_RANGE_DB, _DIP_DB = 25.0, 2.0
_PAUSE_FRAMES = 20
_NO_SOUND_DB = -300.0


def semitones(hertz: np.ndarray) -> np.ndarray:
    """Log pitch: semitones above 100 Hz."""
    return 12 * np.log2(hertz / 100)


def find_units(pitch: np.ndarray, intensity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first frame of each unit, and the frame after its last (after de Jong and Wempe 2009).

    A nucleus is a voiced intensity peak within 25 dB of the 99th percentile and 2 dB above the dips
    beside it. Its unit reaches to the minima between it and its neighbours, or to where the level
    leaves that range. Pitch is NaN where unvoiced, and intensity outside the speaker's own speech.
    """
    from scipy.signal import find_peaks

    if np.isnan(intensity).all():
        return np.empty(0, int), np.empty(0, int)
    threshold = max(np.nanpercentile(intensity, 99) - _RANGE_DB, _NO_SOUND_DB + 1)
    level = np.pad(np.nan_to_num(intensity, nan=_NO_SOUND_DB), 1, constant_values=_NO_SOUND_DB)
    # The slight tilt breaks ties: two peaks of one height would both count, however shallow their dip.
    peaks = find_peaks(level + np.linspace(0, 1e-6, len(level)), height=threshold, prominence=_DIP_DB)[0]
    peaks = peaks[~np.isnan(pitch[peaks - 1])]
    silent = np.flatnonzero(level < threshold)
    after = np.searchsorted(silent, peaks)
    starts, ends = silent[after - 1] + 1, silent[after]
    for left in np.flatnonzero(np.diff(after) == 0):
        ends[left] = starts[left + 1] = peaks[left] + np.argmin(level[peaks[left] : peaks[left + 1]])
    kept = ends - starts >= ORDER
    return starts[kept] - 1, ends[kept] - 1


def fill_unvoiced(pitch: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Pitch with straight lines across the unvoiced frames of each stretch, and level at its edges."""
    filled = np.full(len(pitch), np.nan)
    for start, end in zip(starts, ends, strict=True):
        voiced = np.flatnonzero(~np.isnan(pitch[start:end]))
        filled[start:end] = np.interp(np.arange(end - start), voiced, pitch[start + voiced])
    return filled


@cache
def _projection(n_frames: int) -> np.ndarray:
    return np.linalg.pinv(legendre.legvander(np.linspace(-1, 1, n_frames), ORDER - 1))


def legendre_coefficients(contour: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Each unit's six least-squares Legendre coefficients, its frames mapped to [-1, 1] (Chen et al., eq. 1)."""
    coefficients, lengths = np.empty((len(starts), ORDER)), ends - starts
    for length in np.unique(lengths):
        units = lengths == length
        coefficients[units] = contour[starts[units, None] + np.arange(length)] @ _projection(length).T
    return coefficients.round(9)  # so that a level contour's slope is 0, not rounding error with a sign


def fitted_curve(coefficients: np.ndarray, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
    """The times of a unit's frames, and the curve that its coefficients give there."""
    n_frames = round((end - start) / STEP)
    return start + (np.arange(n_frames) + 0.5) * STEP, legendre.legval(np.linspace(-1, 1, n_frames), coefficients)


def syllable_table(pitch: np.ndarray, intensity: np.ndarray) -> pd.DataFrame:
    """A row a unit, from pitch in Hz and intensity in dB: its times, its IPU (from 1) and its 13 features."""
    starts, ends = find_units(pitch, intensity)
    opens = np.append(True, starts[1:] - ends[:-1] > _PAUSE_FRAMES)[: len(starts)]
    filled = fill_unvoiced(semitones(pitch), starts[opens], ends[np.roll(opens, -1)])
    shapes = np.hstack([legendre_coefficients(contour, starts, ends) for contour in (filled, intensity)])
    seconds = {"start": starts, "end": ends, "duration": ends - starts}
    return pd.DataFrame(
        {name: (frames * STEP).round(2) for name, frames in seconds.items()}
        | {"ipu": np.cumsum(opens)}
        | dict(zip([*PITCH, *INTENSITY], shapes.T, strict=True))
    )


def symbol_codes(units: pd.DataFrame) -> np.ndarray:
    """Each unit's place in `SYMBOLS`: whether pitch and intensity rise, and its duration's tercile among `units`."""
    durations = units["duration"].to_numpy()
    tercile = np.searchsorted(np.quantile(durations, [1 / 3, 2 / 3]), durations) if len(units) else 0
    return 6 * (units["pitch_1"].to_numpy() > 0) + 3 * (units["intensity_1"].to_numpy() > 0) + tercile
