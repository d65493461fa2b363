"""A table's other columns that could play one of our parts: speaker, dialogue, text or start."""

import re

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import first_cells
from infotalk.corpus.readers.column_contents import (
    are_clock_times,
    looks_like_speakers,
    speech_columns,
)
from infotalk.corpus.readers.columns import SYNONYMS, plain_name, possible_meaning
from infotalk.corpus.transcript import Transcript

_HEAD = 3000  # rows, enough to hold several dialogues
_SHORTEST_DIALOGUE = 3  # rows on average
_MOST = 0.7  # of the places where a column changes
_WITHIN_A_DIALOGUE = re.compile(r"round|trial|block|turn|scene|topic|phase|segment|question|item|task|page|part(?!i)")
_NAMES_A_TALK = re.compile(r"(id|idx|name|title|key)$|^(pair|group|team|game|chat|conv|convo|interview|room|call)$")
_NO_PERSON = ("id", "uid", "name", "role")  # anything has these


def _spare(transcript: Transcript) -> list[str]:
    """The columns that play no part. Only a table has any."""
    return [name for name in transcript.utterances if name not in SYNONYMS] if transcript.columns else []


def own_name(transcript: Transcript, name: str) -> str:
    """What the file calls one of the transcript's columns."""
    return transcript.columns.get(name, name.removesuffix("_original"))


def _longest_dialogue(rows: pd.DataFrame) -> pd.DataFrame:
    head = rows.head(_HEAD)
    return head[head["dialogue"] == head["dialogue"].mode().iloc[0]] if "dialogue" in head else head


def speaker_candidates(transcript: Transcript) -> list[str]:
    """The columns whose labels take turns. If some of them are named as people are, only those."""
    rows = transcript.utterances
    names = _spare(transcript) + [name for name in ("participant", "role") if name in rows and transcript.columns]
    names = [name for name in names if own_name(transcript, name) != transcript.columns.get("speaker")]
    if not names:
        return []
    talk = _longest_dialogue(rows)
    names = [name for name in names if any(looks_like_speakers(first_cells(part[name])) for part in (talk, rows))]
    people = [name for name in names if possible_meaning(own_name(transcript, name)) == "speaker"]
    return sorted(people or names, key=lambda name: name == "role")


def speaker_rivals(transcript: Transcript) -> list[str]:
    """The columns that are named as people are, and that tell apart rows which the speaker column gives to one."""
    names = [
        name
        for name in _spare(transcript)
        if possible_meaning(own_name(transcript, name)) == "speaker" and plain_name(name) not in _NO_PERSON
    ]
    if not names or "speaker" not in transcript.utterances:
        return []
    talk = _longest_dialogue(transcript.utterances)
    return [
        name
        for name in names
        if looks_like_speakers(first_cells(talk[name]))
        and talk[name].nunique() >= talk["speaker"].nunique()
        and talk.groupby("speaker", dropna=False)[name].nunique().max() > 1
    ]


def text_rivals(transcript: Transcript) -> list[str]:
    """The columns of speech that change from row to row, as a reply does and a description does not."""
    columns = {name: first_cells(transcript.utterances[name]) for name in _spare(transcript)}
    return [name for name in speech_columns(columns) if len(set(columns[name])) > _MOST * len(columns[name])]


def _restarts(values: pd.Series, changes: np.ndarray) -> bool:
    """Whether some numbers go back where a column changes, and hardly anywhere else."""
    goes_back = (values.astype(float).diff() < 0).to_numpy()
    return bool(goes_back[changes].mean() > _MOST and goes_back.sum() * _MOST <= len(changes))


def _parts_dialogues(rows: pd.DataFrame, name: str) -> bool:
    """Whether a column comes in runs, and the clock, the people or a count of turns start afresh with each."""
    codes = pd.factorize(rows[name])[0]
    changes = np.flatnonzero(np.diff(codes)) + 1
    if codes.min() < 0 or not 0 < len(changes) == codes.max() < len(rows) / _SHORTEST_DIALOGUE:
        return False
    if "speaker" in rows:
        if rows["speaker"].groupby(codes).nunique().median() < min(2, rows["speaker"].nunique()):
            return False  # a run is one person's turn
        if rows[name].groupby(rows["speaker"]).nunique().max() == 1:
            return True
    if _WITHIN_A_DIALOGUE.search(name.lower()):
        return "start" in rows and _restarts(rows["start"], changes)
    if "start" in rows:
        return _restarts(rows["start"], changes)
    numbers = [other for other in rows.select_dtypes("number") if other != name]
    return bool(_NAMES_A_TALK.search(plain_name(name))) or any(_restarts(rows[other], changes) for other in numbers)


def dialogue_rivals(transcript: Transcript) -> list[str]:
    """In a table that is read as one dialogue, the columns that show it to be several."""
    if "dialogue" in transcript.utterances or not (names := _spare(transcript)):
        return []
    head = transcript.utterances.head(_HEAD)
    return [name for name in names if _parts_dialogues(head, name)]


def unused_columns(transcript: Transcript) -> dict[str, list[str]]:
    """For the start, the speaker and the text, the columns that look as if they give it, and that were not used."""
    rows, unused = transcript.utterances, {}
    if "text" not in rows or not (spare := _spare(transcript)):
        return {}
    if "start" not in rows and "sort_time" not in rows:
        unused["start"] = [
            name
            for name in spare
            if rows[name].notna().any()
            and (possible_meaning(name) == "start" or are_clock_times(first_cells(rows[name])))
        ]
    unused["speaker"] = speaker_rivals(transcript)
    texts = {name: first_cells(rows[name]) for name in spare if possible_meaning(name) == "text"}
    unused["text"] = [name for name in speech_columns(texts) if texts[name] != first_cells(rows["text"])]
    return {part: [own_name(transcript, name) for name in names] for part, names in unused.items() if names}
