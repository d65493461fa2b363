"""A column of cells as labels, as numbers, or as times."""

import re
from collections.abc import Hashable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infotalk.corpus.arrays import SAMPLE, first_cells, is_text, rows_with, strings
from infotalk.corpus.readers.times import DATE, DayOrMonthError, clock_times, date_readings, first_doubtful_date
from infotalk.errors import InputError

_MISSING = pa.array(["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "-", "."])
_NUMBER = r"^[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$|^-?[iI]nf$"  # `01` is a label
_WHOLE = r"^-?\d+$"
_GROUPED = r"^[-+]?[1-9]\d{0,2},\d{3}$"
_DOUBTFUL = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_OUTLINE = re.compile(r"\d+\.([1-9]\d?)")
# A cell that leaves no doubt, and the mark between thousands that it shows the column to have.
_THOUSANDS = {r",\d{3}[.,]\d": ",", r"\.\d{3}[.,]\d": r"\.", r"\d[\pZ'’]\d{3}": r"[\pZ'’]"}
# After a time in brackets may come a remark.
_CLOCK = r"^[\[(]?(?:(?:(?P<h>\d+):)?(?P<m>\d+):)?(?P<s>\d+(?:[.,]\d*)?)(?: ?s)?(?:[\])].*)?$"
_TRUE, _FALSE = pa.array(["True", "true", "TRUE"]), pa.array(["False", "false", "FALSE"])
_SPACE_BYTES = b" \t\n\r\xa0\xc2\xe2\xe3"  # with bytes that begin or end the wider spaces
_SAMPLE = 100  # cells that are looked at first, since most columns of text give themselves away at once


def _series(values: pa.Array, like: pd.Series) -> pd.Series:
    return values.to_pandas().set_axis(like.index).rename(like.name)


def as_label(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def as_text(column: pd.Series) -> pd.Series:
    """Cells as text. A whole number has no `.0`, whatever type held it."""
    if is_text(column):
        return column
    if column.dtype.kind in "iufb":
        codes, values = pd.factorize(column)
        labels = pd.array([as_label(value) for value in values.tolist()], dtype="str")
        return pd.Series(labels.take(codes, allow_fill=True), column.index, name=column.name)
    return column.astype(object).map(as_label, na_action="ignore").astype("str")


def as_labels(column: pd.Series) -> pd.Series:
    """Cells as text without space around it; a blank one is missing."""
    labels = as_text(column)
    if len(labels) <= SAMPLE and all(label and label == label.strip() for label in first_cells(labels)):
        return labels
    if len(rows_with(labels, at_edge=_SPACE_BYTES)):
        labels = labels.str.strip()
    return labels.mask(labels == "") if pc.min(pc.binary_length(strings(labels))).as_py() == 0 else labels


def _all(cells: pa.Array, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(cells, pattern)).as_py() is not False


def _any(cells: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _filled(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.is_in(cells, _MISSING), None, cells)


def _mark_is_decimal(cells: pa.Array, mark: str, decimal_comma: bool | None) -> bool | None:
    """Whether a comma or a point sets off decimals, and not thousands. None if there is no telling."""
    marked = cells.filter(pc.match_substring(cells, mark))
    if not _all(marked, _DOUBTFUL):
        return True
    if decimal_comma or (decimal_comma is not None and mark == "."):
        return decimal_comma == (mark == ",")
    if decimal_comma is None and mark == ",":  # semicolons part the cells because commas set off decimals
        return True
    # A program that writes 950 with no decimals would have written the decimals of 1.200 as 1.2.
    # Beside a small number such as 2, somebody may have typed them.
    has_whole = _any(cells, _WHOLE)
    if _any(cells, _WHOLE if mark == "," else r"^-?\d{3}$") and _any(marked, "0$"):
        return False
    return True if decimal_comma is None and not has_whole else None


def _delocalised(cells: pa.Array, decimal_comma: bool | None) -> pa.Array | None:
    """Numbers with a decimal point and no marks between thousands; None if they have two readings."""
    cells = pc.replace_substring(cells, "−", "-")
    for pattern, mark in _THOUSANDS.items():
        if _any(cells, pattern):
            grouped = pc.match_substring_regex(cells, rf"^-?[1-9]\d{{0,2}}({mark}\d{{3}})+([.,]\d+)?$")
            cells = pc.if_else(grouped, pc.replace_substring_regex(cells, mark, ""), cells)
    marks = {mark: _mark_is_decimal(cells, mark, decimal_comma) for mark in ",." if _any(cells, f"[{mark}]")}
    if len(marks) == 2:  # the one that surely sets off decimals leaves thousands to the other
        marks = {mark: not _all(cells.filter(pc.match_substring(cells, mark)), _DOUBTFUL) for mark in marks}
    if None in marks.values() or (len(marks) == 2 and marks[","] == marks["."]):
        return None
    for mark in sorted(marks, key=lambda mark: bool(marks[mark])):
        cells = pc.replace_substring(cells, mark, "." if marks[mark] else "")
    return cells


def plain_digits(column: pd.Series) -> pd.Series:
    """Full-width digits as ordinary ones, and an accountant's `(2.5)` and `2.5-` as `-2.5`."""
    cells = strings(column)
    has_powers = pc.match_substring_regex(cells, r"\p{No}")  # 10² must not become 102, nor 1½ become 11⁄2
    cells = pc.if_else(has_powers, cells, pc.utf8_normalize(cells, "NFKC"))
    return _series(pc.replace_substring_regex(cells, r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2"), column)


def first_doubtful(column: pd.Series) -> Hashable | None:
    """In a column that stayed text only because its numbers have two readings, the row of the first such."""
    cells = _filled(strings(column))
    is_doubtful = pc.match_substring_regex(cells, _DOUBTFUL).fill_null(False).to_numpy(zero_copy_only=False)
    is_all = is_doubtful.any() and _all(cells, f"{_DOUBTFUL}|{_WHOLE}")
    return column.index[is_doubtful.argmax()] if is_all else None


def _numbers(cells: pa.Array, decimal_comma: bool | None) -> pa.Array | None:
    """The cells as numbers, if all of them are."""
    if decimal_comma is not False or not _all(cells, _NUMBER):
        cells = _delocalised(cells, decimal_comma)
        if cells is None or not _all(cells, _NUMBER):
            return None
    if cells.null_count < len(cells) and _all(cells[:_SAMPLE], _WHOLE) and _all(cells, _WHOLE):
        # A longer run of digits is an identifier, which a float would round.
        return cells.cast(pa.int64()) if _all(cells, r"^-?\d{1,18}$") else None
    return cells.cast(pa.float64())


def _plain_numbers(cells: pa.Array) -> pa.Array | None:
    """The same, many times faster, for a column that needs no trimming and has no marks for missing values."""
    head = cells[:_SAMPLE].drop_null()
    if not len(head) or not _all(head, _NUMBER) or len(rows_with(pa.chunked_array([cells]), b"xXnN")):
        return None
    from_zero = cells.filter(pc.starts_with(cells, "0"))
    if _any(from_zero.filter(pc.greater(pc.binary_length(from_zero), 1)).unique(), r"^0\d"):
        return None
    try:
        return cells.cast(pa.int64() if _all(head, _WHOLE) else pa.float64())
    except pa.ArrowInvalid:
        return None


def _truth(cells: pa.Array) -> pa.Array | None:
    true = pc.is_in(cells, _TRUE)
    is_all = pc.sum(pc.or_(true, pc.is_in(cells, _FALSE))).as_py() == len(cells) - cells.null_count > 0
    return pc.if_else(cells.is_valid(), true, None) if is_all else None


def as_numbers(column: pd.Series, decimal_comma: bool | None = False) -> pd.Series:
    """A column of text as numbers or truth values, if all its filled cells are such; otherwise as it is."""
    if not is_text(column):
        return column
    head = _filled(strings(column.iloc[:_SAMPLE]))
    if not _all(head, r"(?i)^([-+−]?([\d.,]|inf)|true$|false$)"):
        return column
    cells = strings(column)
    if not _any(head, r"\d") and (truth := _truth(cells) or _truth(_filled(cells))):
        return _series(truth, column).astype("boolean" if truth.null_count else bool)
    numbers = _plain_numbers(cells)
    if not numbers or (decimal_comma is not False and numbers.type == pa.float64()):
        numbers = _numbers(_filled(cells), decimal_comma)
    return _series(numbers, column) if numbers else column


def _is_outline(column: pd.Series) -> bool:
    """Whether a column numbers things, as `1.1` and `1.10` do, which as numbers would be one."""
    labels = {label.strip() for label in column.dropna().unique()}
    parts = [_OUTLINE.fullmatch(label) for label in labels if "." in label]
    are_few = all(part and int(part[1]) <= max(20, len(labels)) for part in parts)
    return are_few and any(f"{label}0" in labels for label in labels if "." in label)


def typed(column: pd.Series, decimal_comma: bool | None = False) -> pd.Series:
    """The same, unless that would make one value of two labels."""
    values = as_numbers(column, decimal_comma)
    may_be_outline = (
        values is not column
        and values.dtype.kind == "f"
        and _all(_filled(strings(column.iloc[:_SAMPLE])), r"^\d+(\.[1-9]\d?)?$")
    )
    return column if may_be_outline and _is_outline(column) else values


def clock_seconds(cells: pa.Array) -> np.ndarray:
    """Seconds from `75.2`, `1:15.2` or `00:01:15,200`; NaN for anything else."""
    parts = pc.extract_regex(cells, _CLOCK).flatten()
    hours, minutes, rest = (
        pc.replace_substring(pc.utf8_lpad(part, 1, "0"), ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
        for part in parts
    )
    return np.round(hours * 3600 + minutes * 60 + rest, 9)


def as_seconds(column: pd.Series, where: str, decimal_comma: bool | None = False) -> pd.Series:
    """Times as seconds; dates with times as seconds since 1970. The index gives each cell's row for messages."""
    if is_text(column) and decimal_comma is False:
        with suppress(pa.ArrowInvalid):  # nearly always, the times are plain numbers
            plain = strings(column).cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
            plain[np.isinf(plain)] = np.nan
            return pd.Series(plain, column.index, copy=False)
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    if column.dtype.kind not in "iuf":
        # Times often have a point and three decimals, even in a sheet whose other numbers have commas.
        column = as_text(column)
        has_commas = decimal_comma is not False and _any(strings(column), ",")
        column = as_numbers(column, decimal_comma if has_commas else False)
    if column.dtype.kind in "iuf":
        column = column.astype(float)
        return column.mask(endless) if (endless := np.isinf(column)).any() else column
    cells = _filled(strings(as_text(column)))
    seconds = pd.Series(clock_seconds(cells), column.index)
    if _all(cells, r"^\d{4}-\d\d-\d\d[ T]\d"):
        with suppress(ValueError, OverflowError):
            moments = pd.to_datetime(_series(cells, column), format="ISO8601", utc=True)
            seconds = (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    elif any(re.fullmatch(DATE, cell) for cell in cells[:_SAMPLE].drop_null()[:1].to_pylist()):
        readings = date_readings(dates := cells.drop_null().to_pylist())
        if doubtful := first_doubtful_date(dates, readings):
            raise DayOrMonthError(where, doubtful, all(times == sorted(times) for times in readings.values()))
        seconds[cells.is_valid().to_numpy(zero_copy_only=False)] = next(iter(readings.values()), np.nan)
    elif _all(cells, r"^\d\d?:\d\d(:\d\d)? ?[AP]M$"):
        seconds[:] = clock_times(cells.to_pylist())
    two_readings = pc.match_substring_regex(cells, _GROUPED).fill_null(False).to_numpy(zero_copy_only=False)
    bad = seconds.isna().to_numpy() & cells.is_valid().to_numpy(zero_copy_only=False)
    if (bad := bad if bad.any() else two_readings & (decimal_comma is False)).any():
        row = int(bad.argmax())
        raise InputError(
            f'{where}, row {column.index[row]}: "{str(column.iloc[row])[:40]}" in "{column.name}" is not clearly a '
            "time. Write it as 75.2, 1:15.2 or 00:01:15,200"
        )
    return seconds
