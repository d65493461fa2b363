"""From Whisper's tokens, and the path of its attention through the sound, to timed words."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import firsts_of
from infotalk.corpus.words import word_spans

_STEP = 0.02  # seconds between the encoder's positions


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
    offsets = firsts_of(np.array([len(span) for span in spans]))
    # One character may take several tokens, and reads as U+FFFD until its last.
    so_far = [decode(tokens[: n + 1]) for n in range(len(tokens))]
    begun, whole = [len(one) for one in so_far], [len(one.rstrip("\ufffd")) for one in so_far]
    first = np.searchsorted(begun, offsets + [own[0] for own in letters], "right")
    last = np.searchsorted(whole, offsets + [own[-1] for own in letters], "right")
    token, position = np.array(path).T
    onsets = position[np.searchsorted(token, np.arange(len(tokens) + 1)).clip(max=len(token) - 1)] * _STEP
    words = pd.array([span.strip().replace("\ufffd", "") for span in spans], "str")
    return pd.DataFrame({"word": words, "start": onsets[first], "end": onsets[last + 1]})
