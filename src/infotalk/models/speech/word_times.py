"""From Whisper's tokens, and the path of its attention through the sound, to timed words."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import firsts_of
from infotalk.corpus.words import word_spans

_STEP = 0.02  # seconds between the encoder's positions


def _token_ends(tokens: Sequence[int], decode: Callable[[Sequence[int]], str]) -> np.ndarray:
    """How many characters are whole after each token. One character may take several."""
    return np.array([len(decode(tokens[: n + 1]).rstrip("\ufffd")) for n in range(len(tokens))], int)


def timed_words(
    tokens: Sequence[int], path: Sequence[tuple[int, int]], decode: Callable[[Sequence[int]], str]
) -> pd.DataFrame:
    """`word`, `start` and `end`. `path` pairs each token, and the end of the text, with positions in the sound.

    A word lasts from its first letter's token to its last's. The pause after it falls to its punctuation.
    """
    text = decode(tokens)
    spans = word_spans(pd.Series([text], dtype="str"))[0].to_pylist()
    if not spans:
        return pd.DataFrame({"word": pd.array([], "str"), "start": np.empty(0), "end": np.empty(0)})
    letters = [[at for at, character in enumerate(span) if character.isalnum()] for span in spans]
    offsets, ends = firsts_of(np.array([len(span) for span in spans])), _token_ends(tokens, decode)
    first, last = (np.searchsorted(ends, offsets + [own[side] for own in letters], "right") for side in (0, -1))
    token, position = np.array(path).T
    onsets = position[np.searchsorted(token, np.arange(len(tokens) + 1)).clip(max=len(token) - 1)] * _STEP
    words = pd.array([span.strip().replace("\ufffd", "") for span in spans], "str")
    return pd.DataFrame({"word": words, "start": onsets[first], "end": onsets[last + 1]})
