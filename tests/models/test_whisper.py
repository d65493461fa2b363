"""Words from Whisper's tokens, and what is done when it fails on a piece."""

import numpy as np
import pandas as pd
import pytest

from infotalk.models.speech import whisper
from infotalk.models.speech.languages import Expected, Sound, find_languages
from infotalk.models.speech.word_times import timed_words


def words_of(tokens):
    """Token k starts at k seconds."""
    path = [(token, 50 * token + step) for token in range(len(tokens) + 1) for step in range(50)]
    return timed_words(range(len(tokens)), path, lambda ids: b"".join(tokens[i] for i in ids).decode(errors="replace"))


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ([b" Um", b",", b" Le", b"icester", b"."], [["Um,", 0, 1], ["Leicester.", 2, 4]]),
        ([b" \xc2\xbf", b"S", b"\xc3", b"\xad", b"?"], [["¿Sí?", 1, 4]]),
        ([b"\xe4\xbd", b"\xa0", "好吗".encode()], [["你", 0, 2], ["好", 2, 3], ["吗", 2, 3]]),
        ([b" ..."], []),
        ([], []),
    ],
)
def test_a_word_lasts_as_long_as_its_letters(tokens, expected):
    assert words_of(tokens).to_numpy().tolist() == expected


class Forgetful:
    """A network that gives up on anything over 20 s."""

    def encode(self, pieces):
        return pieces

    def read(self, pieces, *_):
        for piece in pieces:
            yield pd.DataFrame({"word": ["go"], "start": [1.0], "end": [2.0]}), len(piece) < 20 * 16_000


def test_a_piece_that_fails_is_heard_again_in_halves_cut_at_a_pause():
    piece = np.ones(28 * 16_000)
    piece[12 * 16_000 : round(12.1 * 16_000)] = 0
    (words,) = whisper._words(Forgetful(), [piece], [piece], [], "")
    assert list(words["start"]) == pytest.approx([1, 13.05], abs=0.01)


def sound(seconds, language, chance=0.95, fluent_in=None):
    chances = pd.Series((1 - chance) / 2, ["en", "es", "zh"]).mask(lambda own: own.index == language, chance)
    return Sound(
        seconds, lambda: chances, lambda: chances, lambda asked: -0.3 if asked == (fluent_in or language) else -1
    )


@pytest.mark.parametrize(
    ("middle", "expected", "languages"),
    [
        ([sound(4, "es")], Expected(), ["es"]),
        ([sound(0.6, "es")], Expected(), ["en"]),
        ([sound(1.2, "es")], Expected(), ["en"]),
        ([sound(1.2, "es"), sound(4, "es")], Expected(), ["es", "es"]),
        ([sound(4, "es"), sound(0.6, "zh"), sound(4, "es")], Expected(), ["es", "es", "es"]),
        ([sound(4, "zh", fluent_in="en")], Expected(), ["en"]),
        ([sound(1.2, "es")], Expected(("en", "es"), is_closed=True), ["es"]),
        ([sound(4, "zh")], Expected(("en", "es"), is_closed=True), ["en"]),
        ([sound(4, "es")], Expected(("en",)), ["es"]),
    ],
    ids=["long", "mm", "short", "short and known", "mm amid", "accent", "listed", "not listed", "not foreseen"],
)
def test_only_a_clear_stretch_changes_the_language(middle, expected, languages):
    stretches = [sound(5, "en"), *middle, sound(5, "en")]
    times = np.arange(len(stretches))[:, None] * 6 + np.array([[0, stretch.seconds] for stretch in stretches])
    heard = find_languages([sound(25, "en", 0.7)], [stretches], times=[times], expected=expected)
    assert heard == [["en", *languages, "en"]]
