"""Why words of a file did not become speech."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f"  # a character is a word
_WORD = re.compile(rf"[^\W_](?:(?<![{_UNSPACED}])[^\s{_UNSPACED}]*)?")


class Loss(Enum):
    """A reason. Its name goes into `run.json`, and its value into the notes."""

    HEADING = "before the first speaker"
    FURNITURE = "in headings, headers and footers"
    DIRECTIONS = "in scene headings and stage directions"
    NOTICES = "in a program's notices"
    MODEL = "in a chat model's instructions and tools"
    BRANCHES = "in answers that were discarded"
    REPEATS = "in rows that repeat an utterance, whose columns are empty where those rows differ"
    LISTS = "in other lists of turns"
    TIERS = "in tiers that name no speaker who was read"
    COMMENTS = "in the transcriber's comments"
    NOBODY = "that are given to no speaker"
    SKIPPED = "in lines that you skipped"


class LeftOut(Counter[Loss]):
    """How many words were left out for each reason."""

    def add(self, reason: Loss, texts: Iterable[object]) -> None:
        if n_words := sum(len(_WORD.findall(text)) for text in texts if isinstance(text, str)):
            self[reason] += n_words
