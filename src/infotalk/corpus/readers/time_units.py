"""The unit of times that are plain numbers."""

from collections.abc import Sequence

import numpy as np

UNITS = {"s": 1.0, "ms": 0.001, "cs": 0.01, "min": 60.0}  # those of --time-unit, in seconds
EPOCH = 1e8  # more seconds than any recording has, so a count since 1970
SLOWEST_TYPED = 80  # seconds a word from one start to the next, with the pause in it
_LATEST = 1e11  # seconds since 1970; a larger count is in a smaller unit
_FASTEST_IN_MS, _SLOWEST_IN_MS = 80, 2500  # how long a spoken word lasts
_CHARACTERS_A_WORD = 12  # at most; this counts words where a script has no spaces


def seconds_a_word(durations: np.ndarray, texts: Sequence[str | None]) -> tuple[float, int]:
    """How long a word lasts in the median utterance, and how many utterances that rests on."""
    said = [text or "" for text in texts[: len(durations)]]
    n_words = np.maximum(list(map(len, map(str.split, said))), np.divide(list(map(len, said)), _CHARACTERS_A_WORD))
    counts = (n_words > 0) & (durations[: len(said)] > 0)
    rates = np.sort(durations[: len(said)][counts] / n_words[counts])
    return (float(rates[len(rates) // 2]), len(rates)) if len(rates) else (np.nan, 0)


def parts_of_a_second(starts: np.ndarray, ends: np.ndarray | None, texts: Sequence[str | None]) -> int | None:
    """By what to divide times that state no unit. It is None if neither seconds nor one other unit clearly fit."""
    latest, parts = np.nanmax(starts, initial=0), 1
    while latest / parts > _LATEST and parts < 10**9:
        parts *= 1000
    if latest >= EPOCH or ends is None:
        return parts
    rate = seconds_a_word(ends - starts, texts)[0]
    if _FASTEST_IN_MS <= rate <= _SLOWEST_IN_MS:
        return 1000
    return 1 if rate < _FASTEST_IN_MS else None
