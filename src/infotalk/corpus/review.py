"""A last look at what a reader made of a source. A result that cannot be right stops the run."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from infotalk.corpus import limits
from infotalk.corpus.arrays import SAMPLE, first_cells, longest
from infotalk.corpus.mends import DoubtError, Mend
from infotalk.corpus.readers.column_contents import is_serialised, looks_like_speakers
from infotalk.corpus.readers.columns import SYNONYMS, quoted
from infotalk.corpus.readers.time_units import EPOCH, SLOWEST_TYPED, UNITS, seconds_a_word
from infotalk.corpus.transcript import NotTranscriptError, Transcript
from infotalk.errors import InputError

_CROWD = 12  # rows, from which on it is odd that hardly anybody speaks twice
_FASTEST, _SLOWEST = 0.02, 20  # seconds a word, for the median utterance
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


def _check_text(column: pd.Series, texts: list[str], where: str) -> None:
    is_small = len(texts) == len(column) and 4 * max(map(len, texts)) <= limits.UTTERANCE_BYTES
    if not is_small and (size := longest(column)) > limits.UTTERANCE_BYTES:
        raise InputError(
            f"{where}: an utterance of {size:,} bytes, and the limit is {limits.UTTERANCE_BYTES:,}. "
            "Give each utterance a row or line of its own"
        )
    if not any(map(_LETTER_OR_DIGIT.search, texts)) and not column.str.contains(r"[\pL\pN]").any():
        raise NotTranscriptError(f"{where}: no utterance has a word in it. Check that it has been transcribed")
    if is_serialised(texts):
        raise InputError(
            f"{where}: its text is data, not speech: {texts[0][:40]!r}. Give the JSON file that it was made from, "
            "or a row for each utterance"
        )


def _speaker_mends(transcript: Transcript) -> Iterator[Mend]:
    rows = transcript.utterances
    spare = [name for name in rows if name not in SYNONYMS] if transcript.columns else []
    for name in spare + [name for name in ("participant", "role") if name in rows and transcript.columns]:
        if looks_like_speakers(first_cells(rows[name])):
            own = transcript.columns.get(name, name.removesuffix("_original"))
            yield Mend(f'If "{own}" says who speaks', {"speaker": own})


def _check_speakers(transcript: Transcript, where: str) -> None:
    rows, column = transcript.utterances, transcript.columns.get("speaker", "")
    speakers = [one for one in first_cells(rows["speaker"]) if one] if "speaker" in rows else []
    is_crowd = len(speakers) >= _CROWD and len(set(speakers)) > 0.9 * len(speakers)
    if is_crowd and ("dialogue" not in rows or rows["dialogue"].head(SAMPLE).value_counts().max() >= _CROWD):
        as_it_is = [Mend("If they are all different people", {"speaker": column})] * bool(column)
        raise DoubtError(
            f"{where}: nearly every utterance has a speaker of its own: {quoted(speakers[:3])} and so on",
            [*_speaker_mends(transcript), *as_it_is][-3:],
            "Give each person the same name throughout",
        )
    # A column named for the speaker may well hold one, in a corpus of a file a speaker.
    if len(set(speakers)) > 1 or transcript.names_speaker or not (mends := list(_speaker_mends(transcript))[:2]):
        return
    if not speakers or rows["speaker"].nunique() == 1:
        raise DoubtError(
            f"{where}: all its talk would be one speaker's, but another column looks like speakers",
            [*mends, Mend("If there is one speaker", {"speaker": column})],
            "Name the column: --columns speaker=COLUMN",
        )


def _check_rate(transcript: Transcript, texts: list[str], where: str) -> None:
    rows = transcript.utterances
    starts = rows["start"].to_numpy()[:SAMPLE]
    if "end" in rows:
        rate, count = seconds_a_word(rows["end"].to_numpy()[:SAMPLE] - starts, texts)
        is_impossible = count > 2 and not _FASTEST <= rate <= _SLOWEST
    else:
        rate, count = seconds_a_word(np.diff(starts), texts)
        is_counted = bool(transcript.columns) and not (starts % 1 > 0).any() and np.nanmax(starts, initial=0) < EPOCH
        is_impossible = count > 2 and is_counted and rate > SLOWEST_TYPED
    if is_impossible:
        has_unit = bool(transcript.columns) and np.nanmax(starts, initial=0) < EPOCH
        units = [unit for unit, size in UNITS.items() if 0.08 < rate * size < 5 and has_unit]
        no_times: dict[str, str] = dict.fromkeys([name for name in ("start", "end") if name in transcript.columns], "")
        raise DoubtError(
            f"{where}: by its times, a word would last {rate:,.{0 if rate > 1 else 4}f} s",
            [
                *(Mend(f"If they are in {unit}", time_unit=unit) for unit in units),
                *[Mend("To leave them out", no_times)] * (bool(no_times) and not units),
                Mend("If they are right", time_unit="s"),
            ],
            "Check its times",
        )


def review(transcript: Transcript, where: str) -> Transcript:
    """The transcript, unless it is empty, too large, or plainly misread. What the user has stated is not doubted."""
    rows = transcript.utterances
    if not len(rows):
        raise NotTranscriptError(f"{where}: no utterances in it")
    if "text" not in rows:
        return transcript
    column = rows["text"]
    texts = [text or "" for text in first_cells(column)]
    _check_text(column, texts, where)
    if "speaker" not in transcript.stated:
        _check_speakers(transcript, where)
    if "start" in rows and "time_unit" not in transcript.stated:
        _check_rate(transcript, texts, where)
    return transcript
