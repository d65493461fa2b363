"""A table as a transcript: a row an utterance, a row a word, or a row a value with no text at all."""

import re
from collections.abc import Iterator
from itertools import pairwise

import pandas as pd
import pyarrow.compute as pc

from infotalk.corpus.arrays import SAMPLE, first_cells, strings, table_of
from infotalk.corpus.files import File, Log
from infotalk.corpus.mends import DoubtError, Mend
from infotalk.corpus.people import labels_recur
from infotalk.corpus.readers.cells import as_labels, as_numbers, as_seconds, as_text
from infotalk.corpus.readers.column_contents import are_times, speech_columns
from infotalk.corpus.readers.column_guesses import guess_columns, has_header
from infotalk.corpus.readers.columns import (
    LABELS,
    find_column,
    first_column,
    likely_meaning,
    meaning,
    quoted,
    recognise,
    time_unit,
)
from infotalk.corpus.readers.delimited import HEAD_ROWS, find_header, known_names
from infotalk.corpus.readers.row_order import in_order_of_talk
from infotalk.corpus.readers.spreadsheet import TOTALS, Sheet, file_sheet
from infotalk.corpus.readers.table_speakers import plain_names, with_speakers_from_text
from infotalk.corpus.readers.time_units import UNITS, parts_of_a_second
from infotalk.corpus.transcript import NotTranscriptError, Transcript
from infotalk.corpus.units import from_words
from infotalk.errors import InputError, Note
from infotalk.options.read import ReadOptions

_SAMPLE = 1000
_LABEL = re.compile(r": *\t|^[^\t,;|]*: |^[\d/.]+, \d")  # as in plain text; the last begins a line of WhatsApp's
_FOR_MODELS = {"system", "developer", "tool", "function"}
_IN_METADATA = ("participant", "role")
_RESERVED = (*LABELS, "start", "end", "sort_time", "sort_file")
_UTTERANCE_IDS = ("utterance_id", "position", "utt", "utt_id", "sentence_id", "segment", "segment_id", "ipu", "turn")


def recognises(file: File) -> bool:
    """A .txt file is a table if it has a header, as Excel's "Unicode text" does, or else three regular columns."""
    lines = file.head.split("\n", HEAD_ROWS)[:HEAD_ROWS]
    if not any(delimiter in line for line in lines for delimiter in "\t,;|"):
        return False
    delimiter, _, header = find_header(file.head)
    if any(header):
        is_known = known_names(header, ()) > 1 or {"speaker", "text"} <= set(map(likely_meaning, header))
        return is_known and not any(re.search(r":(\s|$)", name) for name in header)
    widths = [line.count(delimiter) for line in lines if line.strip()]
    is_regular = len(set(widths)) == 1 and widths[0] > 1 and (delimiter in "\t|" or len(widths) > 5)
    return is_regular and not any(_LABEL.search(line) for line in lines[:3])


def read(file: File, options: ReadOptions) -> Transcript:
    return read_sheet(file_sheet(file, dict(options.columns).values()), options, file.log)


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
    columns = {name: first_cells(sheet.cells[name]) for name in sheet.cells if name not in ours.values()}
    speech = speech_columns(columns)
    if len(speech) > 1 and "speaker" not in ours:
        lead = f"If {quoted(speech, 3)} are what different speakers say, give each utterance a row. If one is the text"
        yield Mend(lead, {"text": speech[0]})
    elif speech:
        yield Mend("Name it", {"text": speech[0]})
    elif not has_header(sheet):
        names = list(columns)
        after_times = [
            name for before, name in pairwise(names) if are_times(columns[before]) and not are_times(columns[name])
        ]
        yield from (Mend("It has no header. If a row is a word", {"word": name}) for name in after_times[:1])


def _require_series(sheet: Sheet, ours: dict[str, str]) -> None:
    """A table with no text is a series of values, or a transcript whose text has no known name, or no transcript."""
    cells, prose = sheet.cells, _prose_columns(sheet, ours)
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
    if has_values or (is_talk and not prose and any(sheet.values(name).dtype.kind in "iuf" for name in others)):
        return
    raise DoubtError(
        f"{sheet.where}: no text column among {quoted(cells)}",
        _text_mends(sheet, ours),
        "None looks like speech. If one is, name it: --columns text=COLUMN",
        InputError if is_talk and prose else NotTranscriptError,
    )


def _without_asides(sheet: Sheet, ours: dict[str, str], log: Log) -> Sheet:
    """Without rows that are no talk: the header again, a total at the foot, or neither a speaker nor anything said."""
    cells, said = sheet.cells, next((ours[name] for name in ("text", "word", "value") if name in ours), None)
    if said is None or "speaker" not in ours:
        return sheet
    speakers = as_text(cells[ours["speaker"]])
    labels = set(pc.unique(strings(speakers)).to_pylist())
    if "assistant" in labels and (prompts := labels & _FOR_MODELS):
        why = f"those of {quoted(sorted(prompts))} are left out, as a chat model's instructions and tools"
        log.notes.append(Note("rows", sheet.where, why))
        return _without_asides(sheet._replace(cells=cells[~speakers.isin(prompts)]), ours, log)
    if labels.isdisjoint([None, ours["speaker"]]) and not any(label.lower() in TOTALS for label in labels):
        return sheet
    nobody, again = speakers.isna(), speakers == ours["speaker"]
    if "text" in ours and pd.isna(cells[said].iloc[-1]):
        nobody.iloc[-1] |= str(speakers.iloc[-1]).lower() in TOTALS
    aside = (nobody & cells[said].isna()) | (again & (as_text(cells[said]) == said) if again.any() else False)
    if not aside.any():
        return sheet
    why = f"{aside.sum():,} with no speaker and no text, or the header's, left out; first row {aside.idxmax()}"
    log.notes.append(Note("rows", sheet.where, why))
    return sheet._replace(cells=cells[~aside])


def _times(sheet: Sheet, ours: dict[str, str], unit: str | None, log: Log) -> dict[str, pd.Series]:
    """Start and end in seconds. Plain numbers have the unit in their name, else of `--time-unit`, else what fits."""
    names: dict[str, str] = {our: ours[our] for our in ("start", "end") if our in ours}
    times = {our: as_seconds(sheet.cells[name], sheet.where, sheet.decimal_comma) for our, name in names.items()}
    has_duration = "start" in times and "end" not in times and "duration" in sheet.cells
    if has_duration and (duration := sheet.values("duration")).dtype.kind in "iuf":
        times["end"], names["end"] = times["start"] + duration, names["start"]
    parts: float = 1 / UNITS[unit or "s"]
    if not unit and "start" in times and not any(map(time_unit, names.values())):
        said = next((first_cells(as_text(sheet.cells[ours[our]])) for our in ("word", "text") if our in ours), [])
        starts, ends = (times[our].to_numpy()[:SAMPLE] if our in times else None for our in ("start", "end"))
        if starts is not None and (parts := parts_of_a_second(starts, ends, said)) > 1:
            why = f"read as 1/{parts:,} s, since they are impossible as seconds. To overrule that, give --time-unit"
            log.notes.append(Note("times", sheet.where, why))
    for our, name in names.items():
        own = (1000 if time_unit(name).startswith("m") else 1) if time_unit(name) else parts
        if own != 1 and not any(":" in str(cell) for cell in first_cells(sheet.cells[name])):
            times[our] = times[our] / own
    return times


def _our_columns(sheet: Sheet, ours: dict[str, str], unit: str | None, log: Log) -> pd.DataFrame:
    """The table under our names and types. Its other columns stay, renamed only if they had one of our names."""
    columns, times = {}, _times(sheet, ours, unit, log)
    for our, name in ours.items():
        if our in ("text", "raw_text", "word"):
            text = as_text(sheet.cells[name])
            columns[our] = text.fillna("") if strings(text).null_count else text
        elif our == "speaker":
            columns[our] = plain_names(as_labels(sheet.cells[name]))
        elif our in (*LABELS, "pos"):
            columns[our] = as_labels(sheet.cells[name])
        elif our in times:
            columns[our] = times[our]
        else:
            columns[our] = as_numbers(sheet.cells[name], sheet.decimal_comma) if sheet.untyped else sheet.cells[name]
    others = (name for name in sheet.cells if name not in ours.values())
    columns |= {f"{name}_original" if name in (*ours, *_RESERVED) else name: sheet.values(name) for name in others}
    return table_of({name: column.array for name, column in (columns | times).items()}, sheet.cells.index)


def _is_order(table: pd.DataFrame) -> bool:
    """Whether `position` numbers the rows of each dialogue, and so means what it does in our tables."""
    position = table["position"]
    keys = [name for name in ("dialogue", "position") if name in table]
    return position.dtype.kind in "iuf" and position.notna().all() and not table.duplicated(keys).any()


def _is_by_word(sheet: Sheet, ours: dict[str, str], given: dict[str, str]) -> bool:
    """Whether a row is a word. Beside a text column, `word` may as well be the word that a game is about."""
    if "word" not in ours or "text" not in ours or "word" in given or "text" in given:
        return "word" in ours and "text" not in given
    text, word = (as_text(sheet.cells[ours[name]].head(_SAMPLE)) for name in ("text", "word"))
    return bool(((text == text.shift()) & (word != word.shift())).mean() > 0.3)


def _find_columns(sheet: Sheet, given: dict[str, str], log: Log) -> dict[str, str]:
    """For each of our columns that the table has, its name there."""
    ours = recognise(sheet.cells, given, sheet.where)
    if sheet.cells.empty:
        raise NotTranscriptError(f"{sheet.where}: the table has no rows. Check that it is the right one")
    if not _is_by_word(sheet, ours, given):
        ours = {our: name for our, name in ours.items() if our not in ("word", "pos")}
    elif "text" in ours:
        ours["utterance_id"] = ours.pop("text")
    if "speaker" not in ours and given.get("speaker") != "":
        ours |= {"speaker": name} if (name := ours.get("participant") or ours.get("role")) else {}
    ours = guess_columns(sheet, ours, given)
    if "text" not in ours and "word" not in ours:
        _require_series(sheet, ours)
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


def _of_words(table: pd.DataFrame, keep_markup: bool) -> Transcript:
    utterance = first_column(table.columns, _UTTERANCE_IDS)
    counts_words = utterance and table[utterance].nunique() == len(table)
    return from_words(table, keep_markup, None if counts_words else utterance)


def _of_utterances(table: pd.DataFrame, may_name_speakers: bool) -> Transcript:
    if "position" in table and not _is_order(table):
        table = table.rename(columns={"position": "position_original"})
    table = in_order_of_talk(table)
    if "text" in table and "speaker" not in table and may_name_speakers and len(table):
        table = with_speakers_from_text(table)
    return Transcript(table, is_clean="n_tokens" in table and "h_alone" in table)  # its scores are of this very text


def read_sheet(sheet: Sheet, options: ReadOptions, log: Log) -> Transcript:
    given = dict(options.columns)
    ours = _find_columns(sheet, given, log)
    table = _our_columns(_without_asides(sheet, ours, log), ours, options.time_unit, log)
    if "dialogue" in table and table["dialogue"].hasnans:
        if (blank := table["dialogue"].isna()).all():
            table = table.drop(columns="dialogue")
        else:
            raise InputError(
                f'{sheet.where}, row {blank.idxmax()}: "{ours["dialogue"]}" is empty. Fill it in on every row'
            )
    if "participant" in ours and ours["participant"] == ours.get("speaker"):
        table["participant"] = table["speaker"]
        if "dialogue" in table and labels_recur(table):
            table = table.drop(columns="participant")  # A and B in every dialogue are not two people
    table.index = pd.RangeIndex(len(table))
    transcript = (
        _of_words(table, options.keep_markup) if "word" in ours else _of_utterances(table, "speaker" not in given)
    )
    transcript.columns = ours
    transcript.names_speaker = meaning(ours.get("speaker", "")) in [("speaker", rank) for rank in range(3)]
    if time_unit(ours.get("start", "")):
        transcript.stated.add("time_unit")
    return transcript
