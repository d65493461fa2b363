"""The questions of transcripts that do not write question marks."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infotalk.analyses.topics.stream import Stream
from infotalk.analyses.turns.marks import built_in_words

# Their ways of opening a question are no common phrases of each other, so all are tried and talk may mix them.
_LANGUAGES = ("da", "de", "en", "es", "fr")
_STRAY_MARKS = 0.01  # of a dialogue's utterances: so few question marks are not the transcriber's habit


@cache
def _question_pattern() -> str:
    """A question word at the start, or a question's opening anywhere, since nothing shows where a sentence opens."""
    lists = built_in_words(_LANGUAGES)
    word, opening = (
        "|".join(re.escape(" ".join(entry)) for entry in lists[group])
        for group in ("question_word", "question_opening")
    )
    return f"^(?:{word}) |(?:^| )(?:{opening})(?: |$)"


def with_unmarked_questions(talk: Stream) -> Stream:
    """In the dialogues that lack question marks, an utterance also asks if it is worded as a question."""
    is_unmarked = np.bincount(talk.dialogue, talk.asks) < _STRAY_MARKS * np.bincount(talk.dialogue)
    rows = np.flatnonzero(is_unmarked[talk.dialogue])
    if not len(rows):
        return talk
    unmarked = talk.take(rows)
    words = talk.forms.cast(pa.large_string()).take(unmarked.words)
    utterances = pa.LargeListArray.from_arrays(np.append(unmarked.first_words, len(words)), words)
    texts = pc.binary_join(utterances, pa.scalar(" ", pa.large_string()))
    asks = talk.asks.copy()
    asks[rows] |= pc.match_substring_regex(texts, _question_pattern()).to_numpy(zero_copy_only=False)
    return replace(talk, asks=asks)
