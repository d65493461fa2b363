"""An Excel workbook's sheets as cells of text."""

import io
import re
from collections.abc import Collection, Iterator, Sequence

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from infotalk.corpus import limits
from infotalk.corpus.files import File, open_zip, read_member
from infotalk.corpus.losses import LeftOut
from infotalk.corpus.readers.cells import as_text
from infotalk.corpus.readers.delimited import HEAD_ROWS, header_of
from infotalk.corpus.readers.line_patterns import skipped_rows
from infotalk.errors import InputError

_ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]*)(\d{1,12})""")


def _check_extent(file: File) -> None:
    """One stray cell far from the rest would have the library fill all the cells between."""
    archive = open_zip(file)
    for member in (member for member in archive.infolist() if "sheet" in member.filename.lower()):
        rows, columns = 0, {b""}
        for address in _ADDRESS.finditer(read_member(archive, member, file.path)):
            rows = max(rows, int(address[2]))
            columns.add(address[1])
        last = max(columns, key=lambda letters: (len(letters), letters))[-8:].upper()
        if rows * sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1])) > limits.SHEET_CELLS:
            raise InputError(
                f"{file}: a sheet spans more than the limit of {limits.SHEET_CELLS:,} cells. Save it as CSV"
            )


def sheets(
    file: File, given: Collection[str], skip_lines: Sequence[str], left_out: LeftOut
) -> Iterator[tuple[str, list[str], pd.DataFrame]]:
    """Each sheet that has anything in it: its name, its header, and its cells under their row numbers."""
    if file.data.startswith(b"PK"):
        _check_extent(file)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        opened = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
        found = {name: sheet.to_python(skip_empty_area=False) for name, sheet in opened.items()}
    except (CalamineError, ValueError, OverflowError) as error:
        raise InputError(f"{file}: not a workbook that can be read ({error}). Save it again as xlsx") from None
    for name, rows in found.items():
        if rows:
            cells = pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object)
            cells = pd.DataFrame({column: as_text(cells[column].mask(cells[column] == "")) for column in cells})
            if skip_lines:
                lines = list(map(" ".join, cells.fillna("").to_numpy()))
                cells = cells[[not is_skipped for is_skipped in skipped_rows(lines, skip_lines, left_out)]]
                if cells.empty:
                    continue
            head = cells.head(HEAD_ROWS).fillna("").to_numpy().tolist()
            number, header = header_of(head, given)
            yield name, header, cells.iloc[number + 1 :]
