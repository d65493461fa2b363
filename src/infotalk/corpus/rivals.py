"""A table's other columns that could play one of our parts: speaker, dialogue, text or start."""

import re
from itertools import zip_longest

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import first_cells
from infotalk.corpus.readers.column_contents import (
    are_clock_times,
    are_turns,
    looks_like_speakers,
    speech_columns,
)
from infotalk.corpus.readers.columns import SYNONYMS, plain_name, possible_meaning
from infotalk.corpus.transcript import Transcript

_HEAD = 3000  # rows, enough to hold several dialogues
_OPENING = 20  # rows, which are likely to be of one dialogue
_SHORTEST_DIALOGUE = 3  # rows on average
_MOST = 0.7  # of the places where a column changes
_WITHIN_A_DIALOGUE = re.compile(
    r"round|trial|block|turn|scene|topic|phase|segment|section|question|item|stim|task|activity|page|part(?!i)"
)
_ABOUT_THE_TEXT = re.compile(r"transl|tradu|gloss|english|note|comment|remark|summary")
_GATHERING = re.compile(
    r"(pair|group|team|game|chat|conv|convo|interview|room|call)(_?(id|idx|num|number|no|name|code))?"
)
_IDENTIFIER = re.compile(r"(id|idx|name|title|key)$")
_OF_PEOPLE = re.compile(r"(?:\w+_)?(?:gender|sex|age|age_group|ethnicity|handedness)")  # rows may be sorted by them
_OF_A_START = re.compile(r"(?:^|_)(?:start|begin|onset|timestamp|created)(?:_|$)")
_MOST_RIVALS = 2
_NO_PERSON = ("id", "uid", "name", "role", "agent", "person")  # anything has the first four, and grammar the others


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
    """The columns of speech that may be replies to the text."""
    names = [name for name in _spare(transcript) if not _ABOUT_THE_TEXT.search(name.lower())]
    return [name for name in names if are_turns(first_cells(transcript.utterances[name]))]


def _restarts(values: pd.Series, changes: np.ndarray) -> bool:
    """Whether some numbers go back where a column changes, and hardly anywhere else."""
    goes_back = (values.astype(float).diff() < 0).to_numpy()
    return bool(goes_back[changes].mean() > _MOST and goes_back.sum() * _MOST <= len(changes))


def _parts_dialogues(rows: pd.DataFrame, name: str) -> bool:
    """Whether a column comes in runs, and the clock, the people or a count of turns start afresh with each."""
    codes = pd.factorize(rows[name])[0]
    changes = np.flatnonzero(np.diff(codes)) + 1
    if (
        _OF_PEOPLE.fullmatch(plain_name(name))
        or codes.min() < 0
        or not 0 < len(changes) < len(rows) / _SHORTEST_DIALOGUE
    ):
        return False
    if "speaker" in rows:
        if rows["speaker"].groupby(codes).nunique().median() < min(2, rows["speaker"].nunique()):
            return False  # a run is one person's turn
        if len(changes) == codes.max() and rows[name].groupby(rows["speaker"]).nunique().max() == 1:
            return True
    if _WITHIN_A_DIALOGUE.search(name.lower()):
        return "start" in rows and _restarts(rows["start"], changes)
    if "start" in rows:
        return _restarts(rows["start"], changes)
    numbers = [other for other in rows.select_dtypes("number") if other != name]
    is_identifier = len(changes) == codes.max() and bool(_IDENTIFIER.search(plain_name(name)))
    return is_identifier or any(_restarts(rows[other], changes) for other in numbers)


def _gathers_people(rows: pd.DataFrame, name: str) -> bool:
    """Whether a column such as `group` has several values, each with an exchange of its own. They may interleave."""
    # By itself, an episode may be a part of one talk.
    is_broadcast = plain_name(name).startswith("episode") and any("season" in other.lower() for other in rows)
    if (
        not (is_broadcast or _GATHERING.fullmatch(plain_name(name)))
        or not 1 < rows[name].nunique() <= len(rows) / _SHORTEST_DIALOGUE
    ):
        return False
    has_words = all(len(label) > 1 and not re.search(r"\d", label) for label in map(str, rows[name].dropna().unique()))
    if has_words and plain_name(name) in ("group", "team"):
        return _parts_dialogues(rows, name)  # patients and staff, or two sides of a debate, talk to each other
    return "speaker" not in rows or bool(rows.groupby(name)["speaker"].nunique().median() > 1)


def _n_runs(columns: pd.DataFrame) -> int:
    return int(np.count_nonzero(np.diff(columns.groupby(list(columns), dropna=False).ngroup()))) + 1


def _with_wider_column(transcript: Transcript, name: str) -> list[str]:
    """A column, after the one within which it counts if its values come again: an episode is of a season."""
    rows = transcript.utterances
    n_runs = _n_runs(rows[[name]])
    for wider in (wider for wider in _spare(transcript) if wider != name and n_runs > rows[name].nunique()):
        if _n_runs(rows[[wider, name]]) == len(rows[[wider, name]].drop_duplicates()) == n_runs:
            return [wider, name]
    return [name]


def dialogue_rivals(transcript: Transcript) -> list[list[str]]:
    """The columns that show what is read as one dialogue to be several. Each list names them together."""
    if not (names := _spare(transcript)):
        return []
    if "dialogue" not in transcript.utterances:
        head = transcript.utterances.head(_HEAD)
        names = [name for name in names if _gathers_people(head, name) or _parts_dialogues(head, name)]
        names.sort(key=lambda name: -_n_runs(head[[name]]))
        return [_with_wider_column(transcript, name) for name in names[:_MOST_RIVALS]]
    # A session may hold several groups. A column that is named for the dialogue is believed.
    names = [name for name in names if _GATHERING.fullmatch(plain_name(name))]
    if not names or "session" not in transcript.columns.get("dialogue", "").lower():
        return []
    talk = _longest_dialogue(transcript.utterances)
    return [["dialogue", name] for name in names if _gathers_people(talk, name)]


def _may_be_start(rows: pd.DataFrame, name: str, following: str | None) -> bool:
    """Whether a column is named or written as a time is, or has rising numbers that the next column's lie between."""
    if possible_meaning(name) == "start" or _OF_A_START.search(plain_name(name)):
        return bool(rows[name].notna().any())
    if following and rows[name].dtype.kind in "iuf" and rows[following].dtype.kind in "iuf":
        starts, ends = (np.array(first_cells(rows[column])[:_OPENING], float) for column in (name, following))
        return len(starts) > _SHORTEST_DIALOGUE and bool(
            (ends > starts).all() and (ends[:-1] <= starts[1:]).mean() > _MOST
        )
    return are_clock_times(first_cells(rows[name]))


def unused_columns(transcript: Transcript) -> dict[str, list[str]]:
    """For the start, the speaker and the text, the columns that look as if they give it, and that were not used."""
    rows, unused = transcript.utterances, {}
    if "text" not in rows or not (spare := _spare(transcript)):
        return {}
    if "start" not in rows and "sort_time" not in rows:
        unused["start"] = [name for name, after in zip_longest(spare, spare[1:]) if _may_be_start(rows, name, after)]
    unused["speaker"] = speaker_rivals(transcript)
    texts = {name: first_cells(rows[name]) for name in spare if possible_meaning(name) == "text"}
    unused["text"] = [name for name in speech_columns(texts) if texts[name] != first_cells(rows["text"])]
    return {part: [own_name(transcript, name) for name in names] for part, names in unused.items() if names}
