"""Which part each column of a table of talk plays, or why it is no such table."""

import re
from collections.abc import Iterator
from itertools import pairwise

import pandas as pd

from infotalk.corpus.arrays import first_cells
from infotalk.corpus.files import Log
from infotalk.corpus.mends import DoubtError, Mend
from infotalk.corpus.readers.cells import as_text
from infotalk.corpus.readers.column_contents import are_sentences, are_times, speech_columns
from infotalk.corpus.readers.column_guesses import guess_columns, has_header
from infotalk.corpus.readers.columns import (
    by_signature,
    code_columns,
    duration_column,
    find_column,
    plain_name,
    quoted,
    recognise,
    sides_of_exchange,
    speaking_columns,
)
from infotalk.corpus.readers.odd_rows import title_mends
from infotalk.corpus.readers.spreadsheet import Sheet
from infotalk.corpus.transcript import NotTranscriptError
from infotalk.errors import InputError, Note

_SAMPLE = 1000
_MOST_OFFERED = 3  # columns that could be the text
_SECOND_TURN = re.compile(r"\n\w[\w ]{0,30}: ")
_IN_METADATA = ("participant", "role")


def _prose_columns(sheet: Sheet, ours: dict[str, str]) -> list[str]:
    """The unclaimed columns that look like speech: text, and either varied or of several words."""
    head = sheet._replace(cells=sheet.cells.head(_SAMPLE))
    texts = {name: head.values(name).dropna() for name in head.cells if name not in ours.values()}
    return [
        name
        for name, cells in texts.items()
        if pd.api.types.is_string_dtype(cells)
        and (cells.nunique() > len(cells) / 2 or (cells.nunique() > 20 and cells.str.contains(" ").mean() > 0.3))
    ]


def _text_mends(sheet: Sheet, ours: dict[str, str]) -> Iterator[Mend]:
    """Ways to name the text: a column of speech, or in a table with no header, one of words after their times."""
    # Under a name such as `user` may stand what that person says.
    taken = [name for our, name in ours.items() if our != "speaker"]
    columns = {name: first_cells(sheet.cells[name]) for name in sheet.cells if name not in taken}
    varied = speech_columns(columns)
    speech = [
        name for name in columns if name in varied or (name == ours.get("speaker") and are_sentences(columns[name]))
    ]
    are_dialogues = any(_SECOND_TURN.search(str(columns[name][0])) for name in speech)
    if len(speech) > 1 and ours.get("speaker", speech[0]) in speech and not are_dialogues:
        names = speaking_columns(sheet.cells[speech])
        yield Mend("If each column is what one speaker says, in this order", {"text": names})
        if sides_of_exchange(speech):
            return
    for name in speech[:_MOST_OFFERED]:
        yield Mend(f'If "{name}" is what was said', {"text": name})
    if not speech and not has_header(sheet):
        names = list(columns)
        after_times = [
            name for before, name in pairwise(names) if are_times(columns[before]) and not are_times(columns[name])
        ]
        yield from (Mend("It has no header. If a row is a word", {"word": name}) for name in after_times[:1])


def _require_series(sheet: Sheet, ours: dict[str, str], given: dict[str, str], codes: list[str]) -> None:
    """A table with no text holds values or codes, or is a transcript whose text has no known name, or no transcript."""
    cells = sheet.cells
    prose = [] if given.get("text") == "" else [name for name in _prose_columns(sheet, ours) if name not in codes]
    keys = [ours[name] for name in ("dialogue", "speaker") if name in ours]
    is_talk = "speaker" in ours and cells.head(_SAMPLE).duplicated(keys).any()
    others = (name for name in cells if name not in ours.values())
    has_values = "value" in ours and sheet.values(ours["value"]).dtype.kind in "iuf"
    if "value" in ours and not has_values and is_talk:
        values = as_text(cells[ours["value"]]).dropna()
        row = int(pd.to_numeric(values, errors="coerce").isna().argmax())
        raise DoubtError(
            f"{sheet.where}, row {values.index[row]}: the value {quoted([values.iloc[row]])} is not clearly a number",
            [Mend("Mend it, or if that column is the text, say so", {"text": ours["value"]})],
            "Mend it",
        )
    has_numbers = (sheet.values(name).dtype.kind in "iuf" for name in others)
    if has_values or (is_talk and not prose and (codes or any(has_numbers))):
        return
    or_codes = ". If there is none, add --columns text=" if codes and is_talk else ""
    raise DoubtError(
        f"{sheet.where}: no text column among {quoted(cells)}",
        [*title_mends(sheet), *_text_mends(sheet, ours)],
        f"Name it, as in --columns text=COLUMN{or_codes}",
        kind=InputError if is_talk and prose else NotTranscriptError,
        table=cells,
    )


def _is_by_word(sheet: Sheet, ours: dict[str, str], given: dict[str, str]) -> bool:
    """Whether a row is a word. Beside a text column, `word` may as well be the word that a game is about."""
    if "word" not in ours or "text" not in ours or "word" in given or "text" in given:
        return "word" in ours and "text" not in given
    text, word = (as_text(sheet.cells[ours[name]].head(_SAMPLE)) for name in ("text", "word"))
    return bool(((text == text.shift()) & (word != word.shift())).mean() > 0.3)


def columns_named(sheet: Sheet, wanted: list[str]) -> list[str]:
    """The table's own names for columns that the user has asked for."""
    names = [find_column(sheet.cells, name) or "" for name in wanted]
    if not all(names):
        absent = wanted[names.index("")]
        raise InputError(f'{sheet.where}: no column "{absent}" among {quoted(sheet.cells)}. Check its spelling')
    return names


def find_columns(sheet: Sheet, given: dict[str, str], log: Log) -> dict[str, str]:
    """For each of our columns that the table has, its name there."""
    ours = recognise(sheet.cells, by_signature(sheet.cells) | given, sheet.where)
    if sheet.cells.empty:
        raise NotTranscriptError(f"{sheet.where}: the table has no rows. Check that it is the right one")
    if not _is_by_word(sheet, ours, given):
        ours = {our: name for our, name in ours.items() if our not in ("word", "pos")}
    elif "text" in ours:
        ours["utterance_id"] = ours.pop("text")
    if "speaker" not in ours and given.get("speaker") != "":
        ours |= {"speaker": name} if (name := ours.get("participant") or ours.get("role")) else {}
    if "end" not in given and plain_name(ours.get("end", "")).startswith("offset_") and duration_column(sheet.cells):
        del ours["end"]  # beside a duration, an offset is from the start of the recording
    codes = code_columns(sheet.cells, log.codes)
    ours = {our: name for our, name in ours.items() if our != "text" or our in given or name not in codes}
    ours = guess_columns(sheet, ours, given, log)
    if "text" not in ours and "word" not in ours:
        _require_series(sheet, ours, given, codes)
    for our, yours in given.items():
        if find_column(sheet.cells, yours):
            log.columns_found.add(our)
        elif yours and our not in ours and our not in _IN_METADATA:
            raise InputError(
                f'{sheet.where}: no column "{yours}" among {quoted(sheet.cells)}. Check --columns {our}={yours}'
            )
    renamed = [
        f'"{name}" as {our}'
        for our, name in ours.items()
        if name.lower() != our and our not in (*given, "utterance_id")
    ]
    if renamed:
        log.notes.append(Note("columns", sheet.where, f"read {', '.join(renamed)}"))
    return ours
