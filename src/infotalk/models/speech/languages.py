"""Which language each stretch of speech is in.

Whisper is told one language for a piece, and translates whatever is in another. Asking it about every stretch alone
would take ten times as long as transcribing. So it is first asked about the stretch's part of the encoded piece,
which costs little, and only a stretch that raises a doubt there is encoded alone.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

# Lengths in seconds, with the margins of a clip. An "mm" or an "okay" is in no language that could be told.
_SHORTEST_TOLD, _SHORTEST_NEW = 0.9, 2.0
_SURE, _LIKELY = 0.8, 0.5
_DOUBTFUL = 0.3  # a glance spreads more of its probability over unlikely languages


class Sound(NamedTuple):
    """A piece or a stretch: how long it is, and how to ask Whisper about it.

    `glance` and `listen` give each language's probability, within its piece and alone. `fluency` is the mean log
    probability of the tokens, if it is written down in a language.
    """

    seconds: float
    glance: Callable[[], pd.Series]
    listen: Callable[[], pd.Series]
    fluency: Callable[[str], float]


class Expected(NamedTuple):
    """The languages that some talk is thought to be in, if any. If the list `is_closed`, it has no others."""

    languages: tuple[str, ...] = ()
    is_closed: bool = False


class _Languages:
    """The languages that some talk is known to have."""

    def __init__(self, pieces: Sequence[Sound], expected: Expected) -> None:
        pooled = pd.Series(sum(piece.listen() * piece.seconds for piece in pieces))
        listed = [language for language in expected.languages if language in pooled]
        self.main = str(pooled[listed or slice(None)].idxmax())
        self._known, self._is_closed = listed or [self.main], expected.is_closed

    def _admit(self, sound: Sound) -> None:
        """Whisper may take an accent for a language, but then writes that language less surely than the true one."""
        chances = sound.listen()
        language = str(chances.idxmax())
        is_new = not self._is_closed and language not in self._known and sound.seconds >= _SHORTEST_NEW
        if is_new and chances[language] >= _SURE and sound.fluency(language) > sound.fluency(self.main):
            self._known.append(language)

    def of(self, sound: Sound) -> str | None:
        """The language of a sound, heard alone; None if that is not clear."""
        self._admit(sound)
        chances = sound.listen()[self._known]
        is_heard = chances.max() >= _LIKELY or sound.seconds >= _SHORTEST_NEW
        return str(chances.idxmax()) if is_heard and chances.max() >= _SURE * chances.sum() else None

    def of_stretch(self, stretch: Sound, usual: str) -> str | None:
        """The same for a stretch of a piece that is mostly in the `usual` language."""
        has_choice = len(self._known) > 1
        if stretch.seconds < (_SHORTEST_TOLD if has_choice else _SHORTEST_NEW):
            return None
        chances = stretch.glance()
        if chances[usual] >= _SURE * chances[self._known].sum() and chances[usual] >= _DOUBTFUL:
            return usual
        return self.of(stretch)


def _nearest(languages: list[str | None], times: np.ndarray, usual: str) -> list[str]:
    """A stretch whose language is not clear has that of the nearest one whose language is."""
    told = [number for number, language in enumerate(languages) if language]
    if not told:
        return [usual] * len(languages)
    distances = np.maximum(times[told, 0] - times[:, [1]], times[:, [0]] - times[told, 1])
    return [str(languages[told[number]]) for number in distances.argmin(axis=1)]


def find_languages(
    pieces: Sequence[Sound], stretches: Sequence[Sequence[Sound]], *, times: Sequence[np.ndarray], expected: Expected
) -> list[list[str]]:
    """The language of each stretch of each piece. `times` has their starts and ends in the recording."""
    languages = _Languages(pieces, expected)
    usual = [languages.of(piece) or languages.main for piece in pieces]
    told: list[list[str | None]] = [[None] * len(own) for own in stretches]
    places = [(piece, number) for piece, own in enumerate(stretches) for number in range(len(own))]
    # The longest come first, since only they can show that there is another language.
    for piece, number in sorted(places, key=lambda place: -stretches[place[0]][place[1]].seconds):
        told[piece][number] = languages.of_stretch(stretches[piece][number], usual[piece])
    return [_nearest(*own) for own in zip(told, times, usual, strict=True)]
