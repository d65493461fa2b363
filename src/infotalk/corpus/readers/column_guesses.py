"""The columns of a transcript that no sure name gives: by a vaguer name and what they hold, or by that alone."""

import re
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import SAMPLE, first_cells, run_codes
from infotalk.corpus.readers import column_contents as contents
from infotalk.corpus.readers.cells import as_labels, as_seconds
from infotalk.corpus.readers.columns import vaguely_named
from infotalk.corpus.readers.spreadsheet import Sheet
from infotalk.corpus.readers.time_units import EPOCH
from infotalk.errors import InputError


def _seconds(sheet: Sheet, name: str) -> pd.Series | None:
    with suppress(InputError):
        return as_seconds(sheet.cells[name], sheet.where, sheet.decimal_comma)
    return None


def _is_clock(sheet: Sheet, name: str, ours: dict[str, str]) -> bool:
    """Whether a column says when each row began. `time` may as well be how long it took, or count the rows."""
    times = _seconds(sheet, name)
    if times is None or times.notna().mean() < 0.5:
        return False
    dialogues = run_codes(as_labels(sheet.cells[ours["dialogue"]]).fillna("")) if "dialogue" in ours else 0 * times
    steps = times.groupby(np.asarray(dialogues)).diff().dropna()
    steps = steps[steps != 0]
    if len(steps) < 0.1 * len(times) or (steps.abs() == 1).all():
        return False
    return bool(times.min() > EPOCH or (steps > 0).mean() >= 0.9)


def _fits(our: str, name: str, sheet: Sheet, ours: dict[str, str]) -> bool:
    cells = first_cells(sheet.cells[name])
    if our == "dialogue":
        labels = as_labels(sheet.cells[name])
        return bool(labels.notna().all() and 1 < labels.nunique() <= len(labels) / 2)
    if our == "start":
        return _is_clock(sheet, name, ours)
    if our == "speaker":
        return contents.are_names(cells) and not (len(set(cells)) == len(cells) > 3 and name.lower() in ("id", "name"))
    return contents.looks_like_speech(cells)


def _by_contents(sheet: Sheet, ours: dict[str, str]) -> dict[str, str]:
    """In a table with no header: the longest speech is the text, and what stands before it says who and when."""
    columns = {name: first_cells(sheet.cells[name]) for name in sheet.cells}
    speech = [name for name in columns if contents.looks_like_speech(columns[name])]
    said = (
        ours.get("text")
        or ours.get("word")
        or max(speech, key=lambda name: contents.mean_length(columns[name]), default=None)
    )
    if said is None:
        return {}
    found = {} if "word" in ours else {"text": said}
    before = [name for name in list(columns)[: list(columns).index(said)] if name not in ours.values()]
    labels = [name for name in before if not contents.are_times(columns[name]) and name not in speech]
    if blocks := [name for name in before[:1] if contents.looks_like_dialogues(columns[name])]:
        found["dialogue"] = blocks[0]
    people = [name for name in before if name not in blocks and contents.looks_like_speakers(columns[name])]
    if people := people or [
        name for name in labels if name not in blocks and len(labels) == 1 and len(columns[name]) < 4
    ]:
        found["speaker"] = people[0]
    elif len(labels) == 1 and not blocks and len(set(columns[labels[0]])) < len(columns[said]):
        found["speaker"] = labels[0]
    return found | _span(
        sheet,
        [name for name in columns if name not in found.values() and contents.are_times(columns[name])],
        found | ours,
    )


def _span(sheet: Sheet, names: list[str], ours: dict[str, str]) -> dict[str, str]:
    """Among columns of numbers, a start and the end that follows it; or a start alone, if it is written as a time."""
    times = {name: one.head(SAMPLE) for name in names if (one := _seconds(sheet, name)) is not None}
    starts = [
        name for name, one in times.items() if (one.diff() != 1).iloc[1:].any() and (one.diff() >= 0).mean() >= 0.5
    ]
    for start in starts:
        for end in starts[starts.index(start) + 1 :]:
            if (times[end] >= times[start]).all() and (times[end] - times[start]).median() > 0.01:
                return {"start": start, "end": end}
    clocks = [name for name in starts if ":" in str(sheet.cells[name].iloc[0]) and _is_clock(sheet, name, ours)]
    return {"start": clocks[0]} if clocks else {}


def _is_said(our: str, sheet: Sheet, ours: dict[str, str], given: dict[str, str]) -> bool:
    """Whether a column named `dialogue` or `value` holds what is said. A dialogue's name would repeat."""
    cells = first_cells(sheet.cells[ours[our]]) if our in ours and our not in given else []
    return contents.looks_like_speech(cells) and sum(one == other for one, other in pairwise(cells)) < len(cells) / 4


def has_header(sheet: Sheet) -> bool:
    return not all(re.fullmatch(r"column_\d+", name) for name in sheet.cells)


def guess_columns(sheet: Sheet, ours: dict[str, str], given: dict[str, str]) -> dict[str, str]:
    """`ours`, with what more can be found. A column that `--columns` speaks of is left as it is."""
    if not has_header(sheet):
        return {our: name for our, name in _by_contents(sheet, ours).items() if our not in given} | ours
    ours = dict(ours)
    has_text = "text" in ours or "word" in ours
    if our := not has_text and next((our for our in ("dialogue", "value") if _is_said(our, sheet, ours, given)), None):
        ours["text"], has_text = ours.pop(our), True
    for our in ("text", "dialogue", "speaker", "start"):
        is_wanted = not has_text and "value" not in ours if our == "text" else has_text and our not in ours
        names = [name for name in vaguely_named(sheet.cells, our) if name not in ours.values()] if is_wanted else []
        if our not in given and (name := next((name for name in names if _fits(our, name, sheet, ours)), None)):
            ours[our], has_text = name, True
    return ours
