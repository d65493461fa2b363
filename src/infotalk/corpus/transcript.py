"""What a reader returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from infotalk.corpus.arrays import as_strings, table_of
from infotalk.corpus.losses import LeftOut
from infotalk.corpus.mends import Mend
from infotalk.errors import InputError

BETWEEN_CODES = "; "  # in the cell of an utterance that has several
UNKNOWN = "unknown"  # the speaker of speech that a file gives to nobody
_NUMBERS = {"start": float, "end": float, "sort_time": float, "position": int, "row": int, "is_cue": bool}


class NotTranscriptError(InputError):
    """An intact file of another kind. It is skipped if it only lay in a folder, and an error if it was named."""


@dataclass
class Transcript:
    """One source's speech.

    `utterances` has a row an utterance under a fresh index, with any of our columns. Without `dialogue` the file
    is the dialogue, and without `speaker` nobody is named. Rows are put in the order of `position` if it is
    there, else of `sort_time` or `start`. Text is cleaned later, unless it has `raw_text` beside it or `is_clean`.

    `words`, if the source says more about words than their spelling, has `row` (of `utterances`), `word`, and any
    of `start`, `end`, `language` and `pos`. They need not agree exactly with the text: they are matched to it later.

    `columns` has, for a table, its own name for each of ours, and `names_speaker` says that one surely means the
    speaker. `stated` has "speaker" and "time_unit" if the source leaves no doubt of them, and "line_pattern" and
    "turn_separator" if those options fit it. `is_guessed` is true of tables and running text, where no standard says
    who speaks. With `has_bare_labels`, nothing in the file tells a speaker named NA from a missing value.
    """

    utterances: pd.DataFrame
    words: pd.DataFrame | None = None
    languages: list[str] = field(default_factory=list)  # as the file declares them
    tiers_used: list[str] = field(default_factory=list)
    tiers_ignored: list[str] = field(default_factory=list)
    is_clean: bool = False
    dialogue: str | None = None  # the name for all rows, where the file is the dialogue
    columns: dict[str, str] = field(default_factory=dict)
    names_speaker: bool = False
    is_guessed: bool = False
    has_bare_labels: bool = False
    left_out: LeftOut = field(default_factory=LeftOut)
    # For running text under review: the options that vouch for this reading, under a lead, or with none another layout.
    text_mends: Callable[[str], list[Mend]] | None = None
    stated: set[str] = field(default_factory=set)
    recogniser: dict[str, Any] | None = None  # the model that wrote its text, if infotalk transcribed it


def frame_of(**columns: Sequence[Any]) -> pd.DataFrame:
    """Lists as a table of our types: text, but for times and counts. Quick, since a corpus may be many small files."""
    arrays: dict[str, Any] = {
        name: np.array(cells, _NUMBERS[name]) if name in _NUMBERS else as_strings(pa.array(cells, pa.large_string()))
        for name, cells in columns.items()
    }
    return table_of(arrays)
