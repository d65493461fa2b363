"""Any table of a user's, from a file or a DataFrame."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from infotalk.corpus import limits
from infotalk.corpus.arrays import header_index
from infotalk.corpus.files import File, Log, disk_file
from infotalk.corpus.losses import LeftOut
from infotalk.corpus.readers.cells import as_labels, as_text, first_doubtful, plain_digits, typed
from infotalk.corpus.readers.columns import meaning, quoted
from infotalk.corpus.readers.delimited import known_names, read_delimited, without_skipped_rows
from infotalk.corpus.readers.json_rows import json_rows
from infotalk.corpus.readers.structured import records_frame
from infotalk.corpus.spellings import in_one_spelling
from infotalk.errors import InputError

KEYS = ("dialogue", "speaker", "participant")
TOTALS = ("total", "sum")
_JSON_OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')


class Sheet(NamedTuple):
    """A table's cells, under the row numbers that its user sees.

    A file of text has no types, so `untyped` says that its numbers are still to be found. `decimal_comma` is
    None where only the semicolons between the cells speak for it.
    """

    cells: pd.DataFrame
    where: str
    untyped: bool = False
    decimal_comma: bool | None = False
    left_out: LeftOut | None = None

    def values(self, name: str) -> pd.Series:
        """A column, with numbers as numbers."""
        return typed(self.cells[name], self.decimal_comma) if self.untyped else self.cells[name]

    def variable(self, name: str) -> pd.Series:
        """A column of conditions or outcomes, as someone typed it: numbers, or else levels in one spelling each."""
        column = self.values(name)
        if column.dtype != "str":
            return column
        if self.untyped and (numbers := typed(plain_digits(column), self.decimal_comma)).dtype.kind in "iuf":
            return numbers
        if self.untyped and (row := first_doubtful(column)) is not None:
            raise InputError(
                f'{self.where}, row {row}: "{column[row]}" in "{name}" may have decimals or thousands. Save the sheet '
                "with no marks between thousands, or with another number of decimals than three"
            )
        return in_one_spelling(as_labels(column))


def _named(header: list[str], cells: pd.DataFrame, where: str) -> pd.DataFrame:
    """The cells under their names, without blank rows and without blank columns that have no name."""
    names = [" ".join(name.split()) for name in header]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"{where}: two columns are named {quoted(twice)}. Rename one")
    labels = [name or f"column_{number}" for number, name in enumerate(names, 1)]
    cells = cells.set_axis(header_index(tuple(labels)), axis=1)
    blank = cells.index
    for name in labels:
        column = cells[name] if len(blank) == len(cells) else cells.loc[blank, name]
        column = column if column.dtype.kind in "iufb" else as_labels(column)
        if not (is_blank := np.asarray(column.array.isna())).any():
            blank = cells.index[:0]
            break
        blank = blank[is_blank]
    nameless = [label for label, name in zip(labels, names, strict=True) if not name]
    if empty := [name for name in nameless if as_labels(cells[name]).isna().all()]:
        cells = cells.drop(columns=empty)
    return cells.drop(index=blank) if len(blank) else cells


def _meanings(names: Iterable[str]) -> set[str]:
    return {meant[0] for name in names if (meant := meaning(name))}


def _workbook(file: File, given: Collection[str], skip_lines: Sequence[str], left_out: LeftOut) -> Sheet:
    """The sheet whose header is most like ours; or all such, if each is a transcript."""
    from infotalk.corpus.readers.workbook import sheets

    filled = sheets(file, given, skip_lines, left_out)
    found = {name: (known_names(header, given), header, cells) for name, header, cells in filled}
    most = max((known for known, _, _ in found.values()), default=0)
    best = {name: _named(*sheet[1:], f"{file}, sheet {name}") for name, sheet in found.items() if sheet[0] == most}
    if len(best) > 1 and len({tuple(cells) for cells in best.values()}) == 1:
        names = _meanings(next(iter(best.values())))
        if "text" in names and "dialogue" not in names:
            best = {name: cells.assign(dialogue=name) for name, cells in best.items()}
        elif "dialogue" not in names:
            raise InputError(f"{file}: the sheets {quoted(best)} could each be the table. Put them in one sheet")
    else:
        best = dict(list(best.items())[:1])
    if others := [name for name in found if name not in best]:
        file.note("sheets", f"read {quoted(best)}, and not {quoted(others)}")
    return Sheet(pd.concat(best.values()) if best else pd.DataFrame(), str(file), untyped=True, left_out=left_out)


def _parquet(file: File) -> pd.DataFrame:
    import pyarrow.parquet as parquet

    try:
        opened = parquet.ParquetFile(pa.BufferReader(file.data))
        about = opened.metadata
        size = sum(about.row_group(number).total_byte_size for number in range(about.num_row_groups))
        if max(size, 8 * about.num_rows * about.num_columns) > limits.EXPANDED_BYTES:
            raise InputError(f"{file}: expands to more than the limit of {limits.EXPANDED_BYTES:,} bytes. Split it")
        table = opened.read()
        table.validate(full=True)
        return table.to_pandas(ignore_metadata=True).drop(columns="__index_level_0__", errors="ignore")
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{file}: not a Parquet file that can be read ({error}). Save it again") from None


def frame_sheet(frame: pd.DataFrame, where: str) -> Sheet:
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index([name for name in frame.index.names if name is not None and name not in frame])
    cells = _named(list(map(str, frame.columns)), frame.set_axis(range(1, len(frame) + 1)), where)
    for name in (name for name, dtype in cells.dtypes.items() if pd.api.types.is_object_dtype(dtype)):
        values = cells[name].convert_dtypes() if "mixed" not in pd.api.types.infer_dtype(cells[name]) else cells[name]
        cells[name] = values if values.dtype.kind in "iufb" else as_text(cells[name])
    return Sheet(cells, where)


def is_json(file: File) -> bool:
    """Whether a file is JSON, by its ending or, in a file of text, by how it begins."""
    return file.suffix in (".json", ".jsonl", ".ndjson") or bool(_JSON_OPENING.match(file.head))


def file_sheet(file: File, given: Collection[str] = (), skip_lines: Sequence[str] = ()) -> Sheet:
    """A file's table. `given` are names that its header is expected to have."""
    left_out = LeftOut()
    if file.suffix in (".xlsx", ".xls"):
        return _workbook(file, given, skip_lines, left_out)
    if file.suffix == ".parquet":
        return frame_sheet(_parquet(file), str(file))
    if is_json(file):
        return frame_sheet(records_frame(json_rows(file, given, left_out)), str(file))._replace(left_out=left_out)
    file = without_skipped_rows(file, skip_lines, left_out) if skip_lines else file
    header, cells, decimal_comma = read_delimited(file, given, left_out)
    return Sheet(_named(header, cells, str(file)), str(file), True, decimal_comma, left_out)


def _without_margins(cells: pd.DataFrame) -> pd.DataFrame:
    """Without a row of units under the header, which has neither a key nor a number, and a total at the foot."""
    keys = [name for name in cells if (meaning(name) or ("",))[0] in KEYS]
    if not keys or len(cells) < 2:
        return cells
    first, last = (as_labels(cells.iloc[at]) for at in (0, -1))
    has_units = first[keys].isna().all() and not first.str.contains(r"\d").any()
    has_total = last[keys].dropna().str.lower().isin(TOTALS).any()
    return cells.iloc[int(has_units) : len(cells) - int(has_total)]


def open_sheet(source: Any, log: Log, encoding: str | None = None, given: Collection[str] = ()) -> Sheet:
    """The table of a path or a DataFrame, which must have rows."""
    is_frame = isinstance(source, pd.DataFrame)
    sheet = frame_sheet(source, "the DataFrame") if is_frame else file_sheet(disk_file(source, log, encoding), given)
    if sheet.cells.empty:
        raise InputError(f"{sheet.where}: the table has no rows. Check that it is the right one")
    return sheet if is_frame else sheet._replace(cells=_without_margins(sheet.cells))


def read_spreadsheet(source: Any, encoding: str | None = None) -> pd.DataFrame:
    """A user's table (CSV, TSV, xlsx, Parquet, JSON or a DataFrame), with text as text and numbers as numbers.

    Columns named `dialogue`, `speaker` and `participant` are always text, as they are in our tables.
    """
    sheet = open_sheet(source, Log(), encoding)
    columns = {
        name: as_labels(sheet.cells[name]) if name.lower() in KEYS else sheet.variable(name) for name in sheet.cells
    }
    return pd.DataFrame(columns).reset_index(drop=True)
