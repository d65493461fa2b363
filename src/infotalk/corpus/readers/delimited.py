"""CSV and TSV, as any program and locale saves them, to cells of text."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from infotalk.corpus import limits
from infotalk.corpus.arrays import SAMPLE, as_strings, rows_with
from infotalk.corpus.files import File
from infotalk.corpus.readers.column_contents import lacks_header
from infotalk.corpus.readers.columns import likely_meaning, meaning
from infotalk.errors import InputError
from infotalk.store.writers import unguard_formulas

HEAD_ROWS = 30  # the header is among these
_TINY = 20_000  # bytes; Arrow takes longer to start than Python to read so few
_DELIMITERS = "\t,;|"
_DECIMAL = re.compile(r" *[-+−]?\d[\d.,]{0,30}(?<=\d)([.,])\d+ *")
_THOUSANDS = re.compile(r" *[-+−]?(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?:\.\d{3})+|\d+\.\d+\.\d+) *")
_QUOTED = r'^"((?:[^"]|"")*)"$'


def known_names(row: Sequence[str], given: Collection[str]) -> int:
    """How many of our columns a row would name, as a header."""
    return len({(meaning(cell) or (cell,))[0] for cell in row if meaning(cell) or cell.strip() in given})


def header_row(rows: Sequence[Sequence[str]], given: Collection[str]) -> int:
    """Which row is the header: the one with most names that we know, else the first that is as full as a header."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    full = next(number for number, count in enumerate(filled) if count > max(filled) / 2 or not any(filled))
    is_text_alone = filled[0] == 1 and rows[0][0].strip().lower() == "text"
    if is_text_alone or (filled[0] == max(filled) and known_names(rows[0], given) > 1):
        return 0
    known = [known_names(row, given) for row in rows]
    best = known.index(max(known))
    # One known name below a full row is more likely somebody saying "stop", unless that row has gaps, as groups' do.
    is_under_groups = best == full + 1 and filled[best] > filled[full] and not rows[best][0].isdigit()
    is_likely = filled[best] > 1 and (best < full or is_under_groups)
    return best if known[best] > 1 or (known[best] and is_likely) else full


def header_of(rows: Sequence[Sequence[str]], given: Collection[str]) -> tuple[int, list[str]]:
    """The row after which a table's cells begin, and its names: blank ones, if it has no header."""
    number = header_row(rows, given)
    n_known = sum(bool(likely_meaning(cell)) + 2 * (cell.strip() in given) for cell in rows[number] if cell.strip())
    if n_known < 2 and lacks_header(rows[number:], n_known):
        return number - 1, [""] * max(map(len, rows))
    return number, list(rows[number])


def find_header(text: str, given: Collection[str] = ()) -> tuple[str, int, list[str]]:
    """The delimiter, and the header's line (from 0) and cells."""
    lines = text.split("\n", HEAD_ROWS)[:HEAD_ROWS]
    readings = []
    for delimiter in [mark for mark in _DELIMITERS if any(mark in line for line in lines)] or ["\t"]:
        rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in lines]
        number = header_row(rows, given)
        width = len(rows[number])
        fit = sum(len(row) == width for row in rows) if width > 1 else 0
        if number == 0 and known_names(rows[0], given) > 1:
            return delimiter, number, rows[0]
        readings.append(((known_names(rows[number], given), width > 1 and number == 0, fit), delimiter, number, rows))
    _, delimiter, _, rows = max(readings, key=lambda reading: reading[0])
    return delimiter, *header_of(rows, given)


def _regular(data: bytes, delimiter: str, skip: int, width: int, missing: list[str]) -> list[pa.ChunkedArray] | None:
    """The columns of a file that has a whole row on each line, which nearly all have; else None."""
    names = [str(number) for number in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, skip_rows=skip, block_size=1 << 22, use_threads=False),
            # In a TSV a quotation mark may be speech, so it never joins lines here.
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                quote_char=delimiter != "\t" and '"',
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=missing,
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if delimiter == "\t":
        return [_unquoted(column) if len(rows_with(column, b'"')) else column for column in table.columns]
    has_breaks = b'"' in data and any(len(rows_with(column, b"\r\n")) for column in table.columns)
    return None if has_breaks else table.columns


def _unquoted(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, _QUOTED), inner, cells)


def _unguarded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    suspects = cells.filter(pc.starts_with(cells, "'"))
    return cells if unguard_formulas(suspects).equals(suspects) else unguard_formulas(cells)


def _rows(file: File, delimiter: str, skip: int, width: int) -> Iterator[tuple[int, list[str]]]:
    """Each row and its line, for files with line breaks in cells or rows of unequal length."""
    lines = islice(io.StringIO(file.text), skip, None)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    line, before = skip + 1, csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.UTTERANCE_BYTES))
    try:
        for row in reader:
            if any(cell.strip() for cell in row[width:]):
                raise InputError(
                    f"{file}, line {line}: {len(row)} cells under a header of {width}. "
                    f"Put text that has {delimiter!r} in it between quotation marks"
                )
            if delimiter == "\t" and any("\n" in cell and "\t" in cell for cell in row):
                raise csv.Error
            if any(row[1:]) or not "".join(row).startswith("```"):  # a table copied from a chat has such a fence
                yield line, row
            line = skip + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{file}, line {line}: a quotation mark opens a cell and does not close it. "
            'Put the whole cell between quotation marks, and write "" for one inside it'
        ) from None
    finally:
        csv.field_size_limit(before)


def _writes_decimal_commas(columns: list[pa.ChunkedArray], delimiter: str) -> bool | None:
    """What the numbers that have one reading show. Failing those, None if semicolons hint at it."""
    marks = {
        number[1]
        for column in columns
        for cell in column[:SAMPLE].to_pylist()
        if cell and (number := _DECIMAL.fullmatch(cell)) and not _THOUSANDS.fullmatch(cell)
    }
    return marks == {","} if len(marks) == 1 else None if delimiter == ";" else False


def read_delimited(file: File, given: Collection[str] = ()) -> tuple[list[str], pd.DataFrame, bool | None]:
    """The header, the cells under their line numbers, and whether the locale writes decimal commas."""
    delimiter, number, header = find_header(file.head, given)
    if not header or not file.head.strip(f"{delimiter} \n"):
        return [], pd.DataFrame(), False
    if len(header) > limits.COLUMNS:
        raise InputError(f"{file}: {len(header):,} columns, and the limit is {limits.COLUMNS:,}. Check its delimiter")
    first_line = file.head.split("\n", number + 2)[max(number, 0)]
    # R puts all text between quotation marks, so a bare NA is its mark for a missing value.
    missing = ["", "NA"] if re.fullmatch(r'("[^"]*".?)+', first_line) else [""]
    spaced = f"{delimiter} " in first_line and delimiter != "\t"
    is_tiny = len(file.data) < _TINY and '"' not in file.head and f"{delimiter} " not in file.head
    columns = None if spaced or is_tiny else _regular(file.utf8, delimiter, number + 1, len(header), missing)
    if columns is not None:
        lines = pd.RangeIndex(number + 2, number + 2 + len(columns[0]))
    else:
        rows = {line: row for line, row in _rows(file, delimiter, number + 1, len(header)) if any(row)}
        if short := [line for line, row in rows.items() if len(row) < len(header)]:
            file.note("short rows", f"fewer cells than the header, first on line {short[0]}; the rest count as empty")
        lines = pd.Index(np.fromiter(rows, int))
        cells = ([(row[at] or None) if at < len(row) else None for row in rows.values()] for at in range(len(header)))
        columns = [pa.chunked_array([column], pa.large_string()) for column in cells]
    if len(file.data) >= _TINY or re.search(rf"(?m)(?:^|[{delimiter}\"]) ?'", file.head):
        columns, header = list(map(_unguarded, columns)), unguard_formulas(pa.array(header)).to_pylist()
    frame = pd.DataFrame(dict(enumerate(map(as_strings, columns))), lines, copy=False)
    return header, frame, _writes_decimal_commas(columns, delimiter) if delimiter != "," or '"' in file.head else False
