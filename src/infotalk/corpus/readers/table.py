"""A table as a transcript: a row an utterance, a row a word, or a row a value with no text at all."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from infotalk.corpus.arrays import SAMPLE, first_cells, strings, table_of
from infotalk.corpus.files import File, Log
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.people import labels_recur
from infotalk.corpus.readers.cells import as_labels, as_numbers, as_seconds, as_text
from infotalk.corpus.readers.columns import (
    LABELS,
    duration_column,
    first_column,
    likely_meaning,
    meaning,
    plain_name,
    quoted,
    time_unit,
)
from infotalk.corpus.readers.delimited import HEAD_ROWS, find_header, known_names
from infotalk.corpus.readers.repeated_rows import counted_once
from infotalk.corpus.readers.row_order import in_order_of_talk
from infotalk.corpus.readers.spreadsheet import TOTALS, Sheet, file_sheet, is_json
from infotalk.corpus.readers.table_columns import columns_named, find_columns
from infotalk.corpus.readers.table_speakers import a_row_a_speaker, plain_names, with_speakers_from_text
from infotalk.corpus.readers.time_units import EPOCH, UNITS, parts_of_a_second
from infotalk.corpus.readers.times import CLOCK
from infotalk.corpus.transcript import Transcript
from infotalk.corpus.units import from_words
from infotalk.errors import InputError, Note
from infotalk.options.read import ReadOptions

_NAME_FIRST = re.compile(r"[^\t,;|]*: ")
_LABEL = re.compile(
    rf": *\t|^{_NAME_FIRST.pattern}|^[\d/.]+, \d"
)  # as in plain text; the last begins a line of WhatsApp's
_FOR_MODELS = {"system", "developer", "tool", "function"}
_SIDES_OF_MODEL_LOG = ({"user", "human"}, {"assistant", "gpt", "model"})
_RESERVED = (*LABELS, "start", "end", "sort_time", "sort_file")
_OUR_HEADER = ["dialogue", "position", "speaker"]  # how a table that infotalk wrote begins
_SPANS = ("timespan", "time_span", "time_range")
_DAY = 24 * 3600  # seconds
_UTTERANCE_IDS = ("utterance_id", "position", "utt", "utt_id", "sentence_id", "segment", "segment_id", "ipu", "turn")


def recognises(file: File) -> bool:
    """A .txt file is a table if it has a header, as Excel's "Unicode text" does, or else three regular columns."""
    if is_json(file):
        return True
    lines = file.head.split("\n", HEAD_ROWS)[:HEAD_ROWS]
    if not any(delimiter in line for line in lines for delimiter in "\t,;|"):
        return False
    if all(_NAME_FIRST.match(line) for line in lines if line.strip()):
        return False
    delimiter, _, header = find_header(file.head)
    if any(header):
        is_known = known_names(header, ()) > 1 or {"speaker", "text"} <= set(map(likely_meaning, header))
        return is_known and not any(re.search(r":(\s|$)", name) for name in header)
    widths = [line.count(delimiter) for line in lines if line.strip()]
    is_regular = len(set(widths)) == 1 and widths[0] > 1 and (delimiter in "\t|" or len(widths) > 5)
    return is_regular and not any(_LABEL.search(line) for line in lines[:3])


def read(file: File, options: ReadOptions) -> Transcript:
    return read_sheet(file_sheet(file, [yours for _, yours in options.columns]), options, file.log)


def _with_spans_apart(sheet: Sheet) -> Sheet:
    """NVivo and its kin give both times in one column, as `0:02.5 - 0:04.0`."""
    for name in (name for name in sheet.cells if plain_name(name) in _SPANS):
        times = as_text(sheet.cells[name]).str.extract(rf"^({CLOCK}) ?(?:-+>?|–) ?({CLOCK})$")
        if times[0].notna().any() and not {"start", "end"} & set(map(likely_meaning, sheet.cells)):
            return sheet._replace(cells=sheet.cells.assign(start=times[0], end=times[1]))
    return sheet


def _without_asides(sheet: Sheet, ours: dict[str, str], left_out: LeftOut, log: Log) -> Sheet:
    """Without rows that are no talk: the header again, a total at the foot, or neither a speaker nor anything said."""
    cells, said = sheet.cells, next((ours[name] for name in ("text", "word", "value") if name in ours), None)
    if said is None or "speaker" not in ours:
        return sheet
    speakers = as_text(cells[ours["speaker"]])
    labels = set(pc.unique(strings(speakers)).to_pylist())
    is_model_log = ours["speaker"].lower() != "speaker" and all(labels & side for side in _SIDES_OF_MODEL_LOG)
    if is_model_log and (prompts := labels & _FOR_MODELS):
        why = f"those of {quoted(sorted(prompts))} are left out, as a chat model's instructions and tools"
        log.notes.append(Note("rows", sheet.where, why))
        left_out.add(Loss.MODEL, cells[said][speakers.isin(prompts)])
        return _without_asides(sheet._replace(cells=cells[~speakers.isin(prompts)]), ours, left_out, log)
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


def _times(sheet: Sheet, ours: dict[str, str], said: list[str], unit: str | None, log: Log) -> dict[str, pd.Series]:
    """Start and end in seconds. Plain numbers have the unit in their name, else of `--time-unit`, else what fits."""
    names: dict[str, str] = {our: ours[our] for our in ("start", "end") if our in ours}
    times = {our: as_seconds(sheet.cells[name], sheet.where, sheet.decimal_comma) for our, name in names.items()}
    duration = duration_column(sheet.cells) if "start" in times and "end" not in times else None
    # A duration is in the unit of the start, unless its name says otherwise.
    is_alike = duration and time_unit(duration)[:1] in ("", time_unit(names["start"])[:1])
    if duration and is_alike and (lengths := sheet.values(duration)).dtype.kind in "iuf":
        times["end"], names["end"] = times["start"] + lengths, names["start"]
    parts: float = 1 / UNITS[unit or "s"]
    if not unit and "start" in times and not any(map(time_unit, names.values())):
        starts, ends = (times[our].to_numpy()[:SAMPLE] if our in times else None for our in ("start", "end"))
        own = None if starts is None else parts_of_a_second(starts, ends, said)
        agreed = log.settle(sheet.where, (tuple(sheet.cells), "unit"), own)
        if (parts := own or agreed or 1) > 1:
            why = f"read as 1/{parts:,} s, since they are impossible as seconds. To overrule that, give --time-unit"
            log.notes.append(Note("times", sheet.where, why))
    for our, name in names.items():
        divisor = (1000 if time_unit(name).startswith("m") else 1) if time_unit(name) else parts
        if divisor != 1 and not any(":" in str(cell) for cell in first_cells(sheet.cells[name])):
            times[our] = times[our] / divisor
    return times


def _our_columns(sheet: Sheet, ours: dict[str, str], unit: str | None, log: Log) -> pd.DataFrame:
    """The table under our names and types. Its other columns stay, renamed only if they had one of our names."""
    texts: dict[str, pd.Series] = {
        our: as_text(sheet.cells[ours[our]]) for our in ("word", "text", "raw_text") if our in ours
    }
    said = next(map(first_cells, texts.values()), []) if "start" in ours else []
    columns, times = {}, _times(sheet, ours, said, unit=unit, log=log)
    for our, name in ours.items():
        if (text := texts.get(our)) is not None:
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


def _of_words(table: pd.DataFrame, keep_markup: bool) -> Transcript:
    utterance = first_column(table.columns, _UTTERANCE_IDS)
    counts_words = utterance and table[utterance].nunique() == len(table)
    return from_words(table, keep_markup, None if counts_words else utterance)


def _with_steps_back(table: pd.DataFrame, where: str, log: Log) -> pd.DataFrame:
    """A log's rows keep their order where its clock steps back. A step back of most of a day is midnight."""
    if table["start"].is_monotonic_increasing:
        return table
    dialogues = table["dialogue"] if "dialogue" in table else np.zeros(len(table))
    steps = table["start"].groupby(dialogues).ffill().groupby(dialogues).diff()
    if not (steps < 0).any():
        return table
    is_midnight = steps.between(-_DAY, -_DAY / 2)
    if n_back := ((steps < 0) & ~is_midnight).sum():
        why = f"the time steps back on {n_back:,} of its rows. They keep their times, and the file's order"
        log.notes.append(Note("order", where, why))
    start = table["start"] + _DAY * is_midnight.groupby(dialogues).cumsum()
    return table.assign(start=start, position=np.arange(len(table)))


def _of_utterances(table: pd.DataFrame, options: ReadOptions, left_out: LeftOut) -> Transcript:
    if "text" in table:
        table, repeats = counted_once(table)
        left_out.add(Loss.REPEATS, [] if repeats is None else repeats)
    if "position" in table and not _is_order(table):
        table = table.rename(columns={"position": "position_original"})
    table = in_order_of_talk(table)
    is_scored = "n_tokens" in table and "h_alone" in table  # its scores are of this very text
    transcript = Transcript(table, is_clean=is_scored, left_out=left_out)
    return with_speakers_from_text(transcript, options) if "text" in table and len(table) else transcript


def _all_given(options: ReadOptions, part: str) -> list[str]:
    return list(dict.fromkeys(yours for our, yours in options.columns if our == part))


def _with_joint_names(sheet: Sheet, names: list[str]) -> Sheet:
    """The table with a `dialogue` that is made of several columns, such as a season and an episode."""
    first, *others = (as_labels(sheet.cells[name]) for name in names)
    cells = sheet.cells.rename(columns={"dialogue": "dialogue_original"})
    return sheet._replace(cells=cells.assign(dialogue=first.str.cat(others, sep="/")))


def read_sheet(sheet: Sheet, options: ReadOptions, log: Log) -> Transcript:
    given, left_out = dict(options.columns), LeftOut(sheet.left_out or {})
    if len(speaking := _all_given(options, "text")) > 1:
        sheet = a_row_a_speaker(sheet, columns_named(sheet, speaking))
        given |= {"text": "text", "speaker": "speaker"}
    if len(naming := _all_given(options, "dialogue")) > 1:
        sheet, given = _with_joint_names(sheet, columns_named(sheet, naming)), given | {"dialogue": "dialogue"}
    sheet = _with_spans_apart(sheet)
    ours = find_columns(sheet, given, log)
    table = _our_columns(_without_asides(sheet, ours, left_out, log), ours, options.time_unit, log)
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
    transcript = _of_words(table, options.keep_markup) if "word" in ours else _of_utterances(table, options, left_out)
    transcript.columns, transcript.left_out, transcript.has_bare_labels = ours, left_out, sheet.untyped
    transcript.is_guessed = list(sheet.cells)[: len(_OUR_HEADER)] != _OUR_HEADER
    transcript.names_speaker = meaning(ours.get("speaker", "")) in [("speaker", rank) for rank in range(3)]
    rows, start = transcript.utterances, ours.get("start", "")
    is_log = bool(start) and not meaning(start) and "start" not in given  # its times have a name such as `timestamp`
    if is_log and "start" in rows and "position" not in rows and rows["start"].max() < EPOCH:
        transcript.utterances = _with_steps_back(rows, sheet.where, log)
    if time_unit(start) or (is_log and any(":" in str(cell) for cell in first_cells(sheet.cells[start]))):
        transcript.stated.add("time_unit")
    return transcript
