"""Result tables to files and back, with every value and type intact."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import pyarrow.parquet as parquet

from infotalk.errors import OutputError

# A spreadsheet would run these as formulas. Apostrophes before them count too, so that guarding undoes exactly.
_FORMULA = r"'*[=+\-@\t\r]"
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_576, 32_767
_PIECE_ROWS = 200_000


def _replace_start(texts: pa.Array, pattern: str, replacement: str) -> pa.Array:
    first = pc.utf8_slice_codeunits(texts, 0, 1)
    if not pc.any(pc.is_in(first, pa.array(list("'=+-@\t\r")))).as_py():
        return texts
    return pc.replace_substring_regex(texts, pattern, replacement)


def guard_formulas(texts: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return _replace_start(texts, f"^({_FORMULA})", r"'\1")


def unguard_formulas(texts: pa.Array) -> pa.Array:
    """Take that apostrophe off again."""
    return _replace_start(texts, f"^'({_FORMULA})", r"\1")


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with only types that every format holds: numbers, truth values and text."""
    frame = frame.rename(columns=str)
    for name, dtype in frame.dtypes.items():
        if dtype.kind not in "iufb" and dtype != "str":
            inferred = frame[name].astype(object).convert_dtypes()
            frame[name] = inferred if inferred.dtype.kind in "iufb" else frame[name].astype("str")
    return frame


def _arrow(frame: pd.DataFrame) -> pa.Table:
    return pa.Table.from_pandas(frame, preserve_index=False)


def write_csv(frames: Iterable[pd.DataFrame], sink: BinaryIO) -> None:
    """Write frames as one UTF-8 CSV table, in which text stays text in a spreadsheet."""
    for number, frame in enumerate(frames):
        table = _arrow(_plain(frame))
        columns = [
            guard_formulas(column) if pa.types.is_large_string(column.type) else column for column in table.columns
        ]
        names = guard_formulas(pa.array(table.column_names, pa.string())).to_pylist()
        options = arrow_csv.WriteOptions(include_header=number == 0)
        arrow_csv.write_csv(pa.table(columns, names=names), sink, options)


def _write_xlsx(frames: Iterable[pd.DataFrame], names: list[str], path: Path) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    as_text = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    # The library's scratch files hold transcript text, so they stay inside the output folder.
    book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": str(path.parent), **as_text})
    sheet = book.add_worksheet(path.stem[:31])
    # Without this, text in braces is written as an array formula whatever the options say.
    sheet.add_write_handler(str, lambda sheet, row, column, text, *_: sheet.write_string(row, column, text))
    sheet.freeze_panes(1, 0)
    rows = (zip(*(column.to_pylist() for column in _arrow(frame).columns), strict=True) for frame in frames)
    try:
        with book:
            for number, row in enumerate(chain([names], chain.from_iterable(rows))):
                if sheet.write_row(number, 0, row):
                    raise OutputError(
                        f"{path.name}: row {number + 1:,} does not fit a spreadsheet, which holds {_SHEET_ROWS:,} "
                        f"rows and {_CELL_CHARACTERS:,} characters a cell. Use --format csv or parquet"
                    )
    except FileCreateError as error:
        raise error.args[0] from None


def write_table(pieces: Iterator[pd.DataFrame], path: Path) -> dict[str, str]:
    """Write a table in the format of the path's suffix. Returns the column types, for `read_table`."""
    first = _plain(next(pieces))
    frames = chain([first], map(_plain, pieces))
    if path.suffix == ".csv":
        with path.open("wb") as sink:
            write_csv(frames, sink)
    elif path.suffix == ".xlsx":
        _write_xlsx(frames, list(first.columns), path)
    else:
        with parquet.ParquetWriter(path, _arrow(first).schema) as writer:
            for frame in frames:
                writer.write_table(_arrow(frame))
    return {name: str(dtype) for name, dtype in first.dtypes.items()}


def _read_csv(path: Path, types: Mapping[str, str]) -> Iterator[pa.Table]:
    schema = _arrow(pd.DataFrame({name: pd.array([], dtype) for name, dtype in types.items()})).schema
    with arrow_csv.open_csv(
        path,
        arrow_csv.ReadOptions(column_names=list(types), skip_rows_after_names=1, block_size=1 << 24),
        arrow_csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(
            column_types=schema, null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False
        ),
    ) as reader:
        for batch in reader:
            columns = [
                unguard_formulas(column) if pa.types.is_large_string(column.type) else column for column in batch
            ]
            yield pa.table(columns, names=list(types))


def _read_xlsx(path: Path, names: list[str]) -> pd.DataFrame:
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(path) as book:
        rows = list(book.get_sheet_by_index(0, load_merged_cells=False).iter_rows())
    frame = pd.DataFrame(rows[1:], columns=names, dtype=object)
    # A workbook has no empty text, only empty cells. An utterance always has a text.
    return frame.mask(frame == "", None).fillna({"text": "", "raw_text": ""})


def read_table(path: Path, types: Mapping[str, str]) -> Iterator[pd.DataFrame]:
    """The pieces of a table that `write_table` wrote."""
    frames: Iterator[pd.DataFrame]
    if path.suffix == ".csv":
        frames = (table.to_pandas() for table in _read_csv(path, types))
    elif path.suffix == ".xlsx":
        frames = iter([_read_xlsx(path, list(types))])
    else:
        frames = (batch.to_pandas() for batch in parquet.ParquetFile(path).iter_batches(_PIECE_ROWS))
    for frame in chain([next(frames, pd.DataFrame(columns=list(types)))], frames):
        yield frame.astype(types)
