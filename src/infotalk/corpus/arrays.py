"""Quick passes over whole columns: runs of rows, and the few rows that need slower work."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_BLOCK = 16_384  # rows at a time, so that their bytes stay in the processor's cache
SAMPLE = 200  # cells from which a column is judged
_STR = pd.StringDtype("pyarrow", np.nan)


def is_text(column: pd.Series) -> bool:
    """Whether a column's type is `str`. Asking so by name takes pandas far longer."""
    return isinstance(column.dtype, pd.StringDtype) and column.dtype.na_value is np.nan


def _chunks(column: pd.Series) -> pa.ChunkedArray:
    if isinstance(column.array, pd.arrays.ArrowStringArray):
        return column.array.__arrow_array__()
    return pa.chunked_array(pa.array(column, pa.large_string(), from_pandas=True))


def strings(column: pd.Series) -> pa.Array:
    array = _chunks(column)
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def as_strings(array: pa.Array | pa.ChunkedArray) -> pd.api.extensions.ExtensionArray:
    """Arrow's text as pandas' `str`, without a copy."""
    return pd.arrays.ArrowStringArray(array, dtype=_STR)


@lru_cache(maxsize=64)
def _header(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names, dtype=object)


def header_index(names: tuple[str, ...]) -> pd.Index:
    """A table's column names. Many small files have the same, and making them anew takes longer than reading one.

    They are plain objects, which are far quicker to go through than pandas' text. The corpus's table gets that type.
    """
    return _header(names).view()


def table_of(columns: dict[str, Any], index: pd.Index | None = None) -> pd.DataFrame:
    """Arrays as a table, without a copy."""
    if index is None:
        index = pd.RangeIndex(max(map(len, columns.values()), default=0))
    table = pd.DataFrame(dict(enumerate(columns.values())), index, copy=False)
    table.columns = header_index(tuple(columns))
    return table


def first_cells(column: pd.Series) -> list[Any]:
    """The start of a column as a list, with None for what is missing."""
    if is_text(column):
        return _chunks(column)[:SAMPLE].to_pylist()
    return [None if pd.isna(cell) else cell for cell in column.iloc[:SAMPLE].tolist()]


def longest(column: pd.Series) -> int:
    """The bytes in a column's longest text."""
    return pc.max(pc.binary_length(_chunks(column))).as_py() or 0


def _blocks(texts: pd.Series | pa.ChunkedArray) -> Iterator[tuple[int, np.ndarray, bytes]]:
    """Runs of texts: the first one's row, where each begins in their bytes, and those bytes."""
    row = 0
    for chunk in (_chunks(texts) if isinstance(texts, pd.Series) else texts).chunks:
        for start in range(0, len(chunk), _BLOCK):
            size = min(_BLOCK, len(chunk) - start)
            offsets = np.frombuffer(chunk.buffers()[1], np.int64, size + 1, 8 * (chunk.offset + start))
            if offsets[-1] > offsets[0]:
                yield row + start, offsets - offsets[0], chunk.buffers()[2][offsets[0] : offsets[-1]].to_pybytes()
        row += len(chunk)


def rows_with(
    texts: pd.Series | pa.ChunkedArray, anywhere: bytes = b"", doubled: bytes = b"", at_edge: bytes = b""
) -> np.ndarray:
    """The rows whose UTF-8 may have one of some bytes anywhere, twice running, or first or last. None is missed."""
    is_edge, found = np.zeros(256, bool), [np.zeros(0, int)]
    is_edge[list(at_edge)] = True
    for row, offsets, data in _blocks(texts):
        codes = np.frombuffer(data, np.uint8)
        places = [np.flatnonzero(codes == byte) for byte in anywhere if byte in data]
        for byte in (byte for byte in doubled if byte in data):
            same = codes == byte
            places.append(np.flatnonzero(same[1:] & same[:-1]))
        rows = [np.searchsorted(offsets, marks, side="right") - 1 for marks in places]
        if any(byte in data for byte in at_edge):
            ends = is_edge.take(codes.take(offsets[:-1], mode="clip")) | is_edge.take(codes.take(offsets[1:] - 1))
            rows.append(np.flatnonzero(ends))
        found += [row + in_chunk for in_chunk in rows]
    return np.unique(np.concatenate(found))


def rewritten(texts: pd.Series, rows: np.ndarray, rewrite: Callable[[pa.Array], pa.Array]) -> pd.Series:
    """The texts with some rows rewritten; the very same Series if nothing changes."""
    if not len(rows):
        return texts
    chunks = pa.chunked_array(pa.array(texts, pa.large_string(), from_pandas=True)).chunks
    start, changed = 0, False
    for number, chunk in enumerate(chunks):
        own = rows[slice(*np.searchsorted(rows, [start, start + len(chunk)]))] - start
        start += len(chunk)
        if not (new := rewrite(old := chunk.take(own))).equals(old):
            source = np.arange(len(chunk))
            source[own] = len(chunk) + np.arange(len(own))
            chunks[number], changed = pa.concat_arrays([chunk, new]).take(source), True
    return (
        pd.Series(pd.array(pa.chunked_array(chunks), dtype="str"), texts.index, name=texts.name) if changed else texts
    )


def opens_run(labels: pd.Series | np.ndarray) -> np.ndarray:
    """Whether each row's label differs from that of the row before. The first row's does."""
    if isinstance(labels, np.ndarray):
        differs = labels[1:] != labels[:-1]
    else:
        values = pa.chunked_array(pa.array(labels, pa.large_string(), from_pandas=True))
        differs = pc.not_equal(values[1:], values[:-1]).fill_null(True).to_numpy()
    return np.append(True, differs)[: len(labels)]


def run_starts(labels: pd.Series | np.ndarray) -> np.ndarray:
    """The numbers of those rows."""
    return np.flatnonzero(opens_run(labels))


def run_first(opens: np.ndarray) -> np.ndarray:
    """For each row, the row that opens its run."""
    return np.flatnonzero(opens)[np.cumsum(opens) - 1]


def run_codes(labels: pd.Series) -> np.ndarray:
    """Labels as numbers, in order of appearance. Quick if equal labels come in runs, as a dialogue's name does."""
    starts = run_starts(labels)
    return np.repeat(pd.factorize(labels.iloc[starts])[0], np.diff(starts, append=len(labels)))


def firsts_of(counts: np.ndarray) -> np.ndarray:
    """Where each run begins, if runs of these lengths are laid end to end."""
    return np.cumsum(counts) - counts


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`arange(start, start + count)` for each run, joined."""
    return np.arange(counts.sum()) + np.repeat(starts - firsts_of(counts), counts)
