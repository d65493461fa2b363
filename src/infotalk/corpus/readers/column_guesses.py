"""The columns of a transcript that no sure name gives: by a vaguer name and what they hold, or by that alone."""

import re
from itertools import combinations, compress, takewhile
from typing import Any

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import SAMPLE, first_cells, is_text, run_codes
from infotalk.corpus.files import Log
from infotalk.corpus.readers import column_contents as contents
from infotalk.corpus.readers.cells import as_labels, as_seconds, as_text
from infotalk.corpus.readers.columns import COMPOUND, code_columns, hinting_at, may_not_be_time, time_unit
from infotalk.corpus.readers.spreadsheet import Sheet
from infotalk.corpus.readers.time_units import EPOCH, SLOWEST_TYPED, seconds_a_word
from infotalk.corpus.readers.times import DayOrMonthError
from infotalk.errors import InputError

_MOST_TIMES = 10  # columns, among which a start and an end are looked for
_CELLS_JUDGED = 20
_MOST_STEPS_BACK = 0.1  # of a clock's steps; rows are logged late, or a time is mistyped
_LONGEST_NAME = 100  # characters in a dialogue's name


def _seconds(sheet: Sheet, name: str, may_stop: bool = False) -> pd.Series | None:
    try:
        return as_seconds(sheet.cells[name], sheet.where, sheet.decimal_comma)
    except InputError as error:
        if may_stop and isinstance(error, DayOrMonthError) and not error.in_order:
            raise
        return None


def _has_plain_unit(sheet: Sheet, name: str, times: pd.Series, ours: dict[str, str]) -> bool:
    """Whether times can be taken at their word. `10:30` may be the time of day, and `2500` milliseconds."""
    cells = [str(cell) for cell in first_cells(sheet.cells[name]) if cell is not None]
    if any(":" in cell for cell in cells):
        return times.min() < 60 or times.max() >= 24 * 60 or any(re.search(r":\d+:|M$", cell) for cell in cells)
    said = first_cells(as_text(sheet.cells[ours["text"]])) if "text" in ours else []
    return bool(time_unit(name)) or not seconds_a_word(np.diff(times.to_numpy()[:SAMPLE]), said)[0] > SLOWEST_TYPED


def _is_clock(sheet: Sheet, name: str, ours: dict[str, str]) -> bool:
    """Whether a column says when each row began. `time` may as well be how long it took, or count the rows."""
    times = _seconds(sheet, name, may_stop=True)
    if times is None or times.count() < min(2, len(times)):
        return False
    dialogues = run_codes(as_labels(sheet.cells[ours["dialogue"]]).fillna("")) if "dialogue" in ours else 0 * times
    steps = times.dropna().groupby(np.asarray(dialogues)[times.notna()]).diff().dropna()
    if times.min() > EPOCH:
        if "speaker" not in ours or (steps >= 0).all() or (steps <= 0).all():
            return bool(steps.any())
        # A date that each speaker has one of, such as when they joined, must not sort the rows.
        return bool(times.groupby([np.asarray(dialogues), sheet.cells[ours["speaker"]]]).diff().dropna().any())
    # A clock that often stands still counts minutes, and one that always adds 1 counts rows.
    ticks = (steps > 0).mean() > 0.7 or (":" in str(sheet.cells[name].iloc[0]) and (steps > 0).mean() > 0.3)
    runs_on = (steps < 0).sum() <= max(1, _MOST_STEPS_BACK * len(steps)) and ticks and (steps != 1).any()
    return bool(runs_on) and _has_plain_unit(sheet, name, times, ours)


def _fits(our: str, name: str, sheet: Sheet, ours: dict[str, str]) -> bool:
    cells = first_cells(sheet.cells[name])
    if our == "dialogue":
        labels = as_labels(sheet.cells[name])
        return bool(labels.notna().all() and 1 < labels.nunique() <= len(labels) / 2)
    if our == "start":
        return _is_clock(sheet, name, ours)
    if our == "speaker" and name.lower() in ("id", "uid", "name"):  # anything has those, so they must take turns
        runs = contents.n_runs(cells)
        is_brief = 1 < runs <= len(cells) <= 3 and name.lower() == "name"
        return contents.are_names(cells) and (runs > len(set(cells)) or is_brief)
    return contents.are_names(cells) if our == "speaker" else contents.looks_like_speech(cells)


def _speakers_among(names: list[str], columns: dict[str, list[Any]]) -> str | None:
    """The first column whose labels take turns; else the only one of labels, if it does not merely number rows."""
    labels = [name for name in names if not contents.are_times(columns[name]) and contents.are_names(columns[name])]
    only = [name for name in labels if len(labels) == 1 and len(set(columns[name])) < max(4, len(columns[name]))]
    return next(iter([name for name in names if contents.looks_like_speakers(columns[name])] + only), None)


def _span(names: list[str], sheet: Sheet, ours: dict[str, str]) -> dict[str, str]:
    """Among columns of numbers, a start and the end that follows it; or a start alone, if it is written as a time."""
    times = {name: seconds.head(SAMPLE) for name in names if (seconds := _seconds(sheet, name)) is not None}
    steps = {name: seconds.diff().iloc[1:] for name, seconds in times.items()}
    rising = [name for name, own in steps.items() if (own >= 0).mean() > 0.6 and (own != 1).any()]
    for start, end in combinations(rising[:_MOST_TIMES], 2):
        durations = times[end] - times[start]
        if durations.min() >= 0 and durations.median() > 0.01:
            return {"start": start, "end": end}
    clocks = [name for name in rising if ":" in str(sheet.cells[name].iloc[0]) and _is_clock(sheet, name, ours)]
    return {"start": clocks[0]} if clocks else {}


def _by_contents(sheet: Sheet, ours: dict[str, str]) -> dict[str, str]:
    """In a table with no header: the longest speech is the text, and what stands before it says where and who."""
    columns = {name: first_cells(sheet.cells[name]) for name in sheet.cells}
    speech = contents.speech_columns(columns)
    said = ours.get("text") or ours.get("word") or next(iter(speech), None)
    if said is None:
        return {}
    found = {} if "word" in ours else {"text": said}
    before = [name for name in takewhile(lambda name: name != said, columns) if name not in ours.values()]
    # A row on which nothing is said, such as a stage direction, has no speaker either.
    spoken = {name: list(compress(cells, columns[said])) for name, cells in columns.items()}
    if before[1:] and contents.looks_like_dialogues(columns[before[0]]) and _speakers_among(before[1:], spoken):
        found["dialogue"] = before.pop(0)
    if speaker := _speakers_among(before, spoken):
        found["speaker"] = speaker
    numbers = [name for name in columns if name not in found.values() and contents.are_times(columns[name])]
    return found | _span(numbers, sheet, found | ours)


def _is_said(our: str, sheet: Sheet, ours: dict[str, str], given: dict[str, str]) -> bool:
    """Whether a column named `dialogue` or `value` holds what is said, and not a name or a setting."""
    cells = first_cells(sheet.cells[ours[our]]) if our in ours and our not in given else []
    if cells and len(set(cells)) == len(cells) and min(len(str(cell)) for cell in cells) > _LONGEST_NAME:
        return True
    if not contents.are_turns(cells):
        return False
    names = [ours["speaker"]] if "speaker" in ours else list(hinting_at(sheet.cells, "speaker"))
    speakers = first_cells(sheet.cells[names[0]]) if names else []
    return len(set(speakers)) < len(speakers) or len(speakers) in (2, 3) or "\n" in str(cells[0])


def has_header(sheet: Sheet) -> bool:
    return not all(re.fullmatch(r"column_\d+", name) for name in sheet.cells)


def _are_clock_times(column: pd.Series) -> bool:
    return contents.are_clock_times(first_cells(column)[:_CELLS_JUDGED])


def _guess(our: str, sheet: Sheet, ours: dict[str, str]) -> str | None:
    """The first column with a vague name that fits a part, or else the only one with a compound name that does."""
    spare = [name for name in sheet.cells if name not in ours.values()]
    ranks = hinting_at(spare, our)
    if our == "start":  # times that are written as a clock's need no telling name
        clocks = (name for name in spare if is_text(sheet.cells[name]) and _are_clock_times(sheet.cells[name]))
        ranks |= {name: COMPOUND for name in clocks if name not in ranks}
    fitting = (name for name in ranks if _fits(our, name, sheet, ours))
    first = next(fitting, None)
    # Of several speakers or times any will do, since the review weighs the others against it.
    if first is None or ranks[first] < COMPOUND or our in ("speaker", "start"):
        return first
    if our == "text" and len(contents.speech_columns({name: first_cells(sheet.cells[name]) for name in spare})) > 1:
        return None  # such a name says too little to choose between two columns of speech
    return None if next(fitting, None) else first


def guess_columns(sheet: Sheet, ours: dict[str, str], given: dict[str, str], log: Log) -> dict[str, str]:
    """`ours`, with what more can be found. A column that `--columns` speaks of is left as it is."""
    header = tuple(sheet.cells)
    if not has_header(sheet):
        guesses = log.settle(sheet.where, header, tuple(_by_contents(sheet, ours).items()) or None)
        return {our: name for our, name in guesses or () if our not in given} | ours
    ours = {
        our: name
        for our, name in ours.items()
        if our in given or not may_not_be_time(name) or re.search(r"\d", str(first_cells(sheet.cells[name])))
    }
    has_text = "text" in ours or "word" in ours
    if our := not has_text and next((our for our in ("dialogue", "value") if _is_said(our, sheet, ours, given)), None):
        ours["text"], has_text = ours.pop(our), True
    codes = code_columns(header, log.codes)
    for our in ("text", "dialogue", "speaker", "start"):
        is_wanted = not has_text and "value" not in ours if our == "text" else (has_text or codes) and our not in ours
        if is_wanted and our not in given and len(header) > len(set(ours.values())):
            name = log.settle(sheet.where, (header, our), _guess(our, sheet, ours))
            if name and name not in (*ours.values(), *codes):
                ours[our], has_text = name, True
    return ours
