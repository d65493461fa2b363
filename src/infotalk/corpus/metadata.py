"""The user's spreadsheets of conditions and people, joined on; and rows left out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from infotalk.corpus.files import Log
from infotalk.corpus.readers.cells import as_labels, as_numbers
from infotalk.corpus.readers.columns import LABELS, find_column, quoted, recognise
from infotalk.corpus.readers.spreadsheet import KEYS, open_sheet
from infotalk.corpus.spellings import in_one_spelling
from infotalk.errors import InputError, Note, OptionError
from infotalk.options.read import ReadOptions

_OF_UTTERANCES = ("position", "text", "raw_text", "start", "end", "is_cue")
_SHOWN = 8


def _read(source: Any, options: ReadOptions, log: Log) -> tuple[pd.DataFrame, str]:
    """A spreadsheet with its keys and labels under our names."""
    given = dict(options.columns)
    sheet = open_sheet(source, log, options.encoding, given.values())
    # Under `--columns role=speaker` one column is both. Here it is needed as the key.
    recognised = recognise(sheet.cells, given, sheet.where, ["role"]) | recognise(sheet.cells, given, sheet.where, KEYS)
    ours = {name: our for our, name in recognised.items()}
    log.columns_found.update(our for our, yours in given.items() if our in ours.values() and find_column(ours, yours))
    columns = {}
    for name in sheet.cells:
        new = ours.get(name, f"{name}_metadata" if name in _OF_UTTERANCES or name in ours.values() else name)
        if new in LABELS:
            labels = as_labels(sheet.cells[name])
            columns[new] = labels if new in KEYS else in_one_spelling(labels)
        else:
            columns[new] = sheet.variable(name)
    return pd.DataFrame(columns), sheet.where


def _keys(metadata: pd.DataFrame, table: pd.DataFrame, where: str) -> dict[str, str]:
    """The metadata's key columns, each with the column of the corpus that it matches."""
    keys = {name: name for name in ("dialogue", "speaker") if name in metadata}
    if "speaker" not in keys and "participant" in metadata:
        keys["participant"] = "participant" if "participant" in table else "speaker"
    if not keys:
        raise InputError(
            f"{where}: no dialogue, speaker or participant column among {quoted(metadata)}. "
            "Give the column that says which row is whose one of those names"
        )
    return keys


def _shown(keys: pd.DataFrame) -> str:
    return quoted(("/".join(map(str, row)) for row in keys.drop_duplicates().itertuples(index=False)), _SHOWN)


def _join(table: pd.DataFrame, metadata: pd.DataFrame, where: str, log: Log) -> pd.DataFrame:
    keys = _keys(metadata, table, where)
    metadata = metadata[~metadata.astype("str").duplicated()]
    theirs = metadata[list(keys)].set_axis(list(keys.values()), axis=1)
    metadata, theirs = metadata[theirs.notna().all(axis=1)], theirs.dropna()
    if (twice := theirs.duplicated()).any():
        raise InputError(
            f"{where}, row {twice.idxmax()}: {_shown(theirs[twice].head(1))} has an earlier row with other values. "
            f"Keep one row for each {' and '.join(keys)}"
        )
    ours = table[list(theirs)]
    rows = pd.MultiIndex.from_frame(theirs).get_indexer(pd.MultiIndex.from_frame(ours))
    if (rows < 0).all():
        raise InputError(
            f"{where}: no {'/'.join(keys)} matches. It has {_shown(theirs.head(3))}, and the transcripts have "
            f"{_shown(ours.drop_duplicates().head(3))}. Spell them the same way"
        )
    if (rows < 0).any():
        log.notes.append(Note("metadata", where, f"no row for {_shown(ours[rows < 0])}"))
    if (unused := np.bincount(rows[rows >= 0], minlength=len(theirs)) == 0).any():
        log.notes.append(Note("metadata", where, f"not in the transcripts: {_shown(theirs[unused])}"))
    added = metadata.drop(columns=[name for name, matched in keys.items() if name == matched]).reset_index(drop=True)
    added = added.astype({name: "boolean" for name in added if added[name].dtype == bool and (rows < 0).any()})
    added = added.reindex(rows).set_axis(table.index)
    for name in (name for name in added if name in table):
        if (as_labels(added[name]) != as_labels(table[name]))[added[name].notna() & table[name].notna()].any():
            log.notes.append(Note("metadata", where, f'its "{name}" replaces the values that were there'))
        added[name] = added[name].astype(object).fillna(table[name]).infer_objects()
    return pd.concat([table.drop(columns=added.columns, errors="ignore"), added], axis=1)


def join_metadata(table: pd.DataFrame, options: ReadOptions, log: Log) -> pd.DataFrame:
    """The utterances with the columns of each `--metadata` table."""
    tables = [_read(source, options, log) for source in options.metadata]
    # One table may say who the participants are, and another what is known of them.
    for metadata, where in sorted(tables, key=lambda keyed: "participant" in keyed[0] and "speaker" not in keyed[0]):
        table = _join(table, metadata, where, log)
    return table


def _equals(column: pd.Series, value: str) -> pd.Series:
    if not value:
        return as_labels(column).isna()
    if column.dtype.kind in "iufb":
        return (column == as_numbers(pd.Series([value], dtype="str")).iloc[0]).fillna(False)
    return as_labels(column) == value


def exclude_rows(table: pd.DataFrame, excluded: Sequence[tuple[str, str]], log: Log) -> pd.DataFrame:
    """The utterances without those that have any of the values. An empty value stands for an empty cell."""
    dropped = np.zeros(len(table), bool)
    for wanted, value in excluded:
        if (name := find_column(table, wanted)) is None:
            raise OptionError(f'--exclude {wanted}={value}: no column "{wanted}" among {quoted(table, 40)}')
        matches = _equals(table[name], value).to_numpy(bool)
        dropped |= matches
        why = f"{matches.sum():,} of {len(table):,} rows left out"
        if not matches.any():
            why = f"no row has that value; there are {quoted(table[name].dropna().unique())}"
        log.notes.append(Note("--exclude", f"{wanted}={value}", why))
    if dropped.all():
        raise OptionError("--exclude leaves no utterances. Exclude less")
    return table[~dropped] if dropped.any() else table
