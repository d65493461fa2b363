"""What a column holds, judged by its first cells."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from infotalk.corpus.readers.speaker_labels import looks_like_name
from infotalk.corpus.readers.times import CLOCK, DATE

_SERIALISED = re.compile(
    r"""\s*(?:\[\s*)?\{\s*["'][^"']{1,80}["']\s*:|\s*\[{1,2}(["']).{0,500}?\1,\s*["'\d]""", re.DOTALL
)
_SEVERAL_WORDS = re.compile(r"[^\W\d_]\W{0,3} \W{0,3}[^\W\d_]|[\u0e00-\u0eff\u3040-\u9fff]{4}")
_TIME = re.compile(rf"{CLOCK}|\d+(?:[.,]\d+)?")
_CLOCK_OR_DATE = re.compile(rf"[\[(]?(?:{CLOCK}|{DATE})")
_MOST_SPEAKERS = 12
_LONGEST_NAME = 40
_MOST_WORDS = 4  # in a name
_FEW_LABELS = 4  # so few may be descriptions of people, however long
_MOSTLY = 0.75


def _filled(cells: Sequence[Any]) -> list[str]:
    return [text for cell in cells if cell is not None and (text := str(cell).strip())]


def n_runs(cells: Sequence[Any]) -> int:
    """How many stretches of equal cells there are."""
    return sum(1 for _ in groupby(cells))


def is_serialised(cells: Sequence[Any]) -> bool:
    """Whether most cells are JSON, or Python's way of writing lists and dictionaries."""
    texts = _filled(cells)
    return 2 * sum(bool(_SERIALISED.match(text, 0, 2000)) for text in texts if text[0] in "[{") > len(texts)


def looks_like_speech(cells: Sequence[Any]) -> bool:
    """Varied, and often of several words; so neither identifiers nor codes, nor a description that rows share."""
    texts = _filled(cells)
    is_varied = len(set(texts)) > min(20, len(texts) / 2)
    fewest = 0.5 if are_clock_times(texts) else 0.3  # a column of times may have remarks in it
    has_words = sum(bool(_SEVERAL_WORDS.search(text)) for text in texts) > fewest * len(texts)
    return is_varied and has_words and not is_serialised(texts)


def are_turns(cells: Sequence[Any]) -> bool:
    """Speech that changes from row to row, as a reply does. A title or a description is shared by many rows."""
    return n_runs(cells) > _MOSTLY * len(cells) and looks_like_speech(cells)


def are_sentences(cells: Sequence[Any]) -> bool:
    """Whether most cells are too long for names, or end as a question does. Unlike a title, they have few capitals."""
    texts = _filled(cells)
    n_long = sum(
        count
        for text, count in Counter(texts).items()
        if text.endswith(("?", "!", "。", "？")) or (len(text.split()) > _MOST_WORDS and not looks_like_name(text))
    )
    return 2 * n_long > len(texts) and (len(set(texts)) > _FEW_LABELS or looks_like_speech(texts))


def speech_columns(columns: Mapping[str, Sequence[Any]]) -> list[str]:
    """The columns that look like speech, the one with most of it first."""
    sizes = {name: sum(map(len, _filled(cells))) for name, cells in columns.items() if looks_like_speech(cells)}
    return sorted(sizes, key=sizes.__getitem__, reverse=True)


def are_names(cells: Sequence[Any]) -> bool:
    """Short labels on most rows."""
    labels = _filled(cells)
    return 2 * len(labels) > len(cells) and max(map(len, labels)) <= 2 * _LONGEST_NAME


def looks_like_speakers(cells: Sequence[Any]) -> bool:
    """A few short labels that take turns. Numbers must nearly alternate, since flags and ratings are numbers too."""
    labels = _filled(cells)
    distinct = set(labels)
    if len(labels) < max(4, 0.9 * len(cells)) or not 1 < len(distinct) <= min(_MOST_SPEAKERS, len(labels) / 2):
        return False
    if max(map(len, distinct)) > _LONGEST_NAME or distinct & {"True", "False"}:
        return False
    changes = n_runs(labels) - 1
    if all(map(_TIME.fullmatch, distinct)):
        return len(distinct) == 2 and changes > 0.7 * (len(labels) - 1)
    return changes >= max(len(distinct), 0.3 * len(labels))


def looks_like_dialogues(cells: Sequence[Any]) -> bool:
    """Labels that each come in one long run."""
    labels = _filled(cells)
    return len(labels) == len(cells) and 1 < n_runs(labels) == len(set(labels)) <= len(labels) / 2


def are_times(cells: Sequence[Any]) -> bool:
    texts = _filled(cells)
    return bool(texts) and all(map(_TIME.fullmatch, texts))


def are_clock_times(cells: Sequence[Any]) -> bool:
    """Whether most filled cells begin with a time such as `1:15`, or with a date and a time."""
    texts = _filled(cells)
    return 2 * sum(bool(_CLOCK_OR_DATE.match(text)) for text in texts) > len(texts)


def lacks_header(rows: Sequence[Sequence[str]], n_known: int) -> bool:
    """Whether the first of a table's rows is like the rest. `n_known` of its cells could be names of ours."""
    first, *rest = [[cell.strip() for cell in row] for row in rows]
    recurs = any(
        cell and any(row[at : at + 1] == [cell] and row != first for row in rest) for at, cell in enumerate(first)
    )
    is_data = any(_TIME.fullmatch(cell) or (cell.count(" ") > 2 and cell.endswith((".", "?", "!"))) for cell in first)
    return len(first) > 1 and n_known < 2 and (recurs or (is_data and not n_known))
