"""Opening a result folder: `run.json`, and the tables that it lists."""

import hashlib
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from infotalk.errors import InputError
from infotalk.store.migration import from_format_1
from infotalk.store.tables import Tables
from infotalk.store.writers import read_table

FORMAT_VERSION = 2
RECORD = "run.json"
WORK = ".infotalk"  # chunks, the lock, and results on their way in
READY = Path(WORK, "ready")  # a whole result that a killed run had not yet moved into place


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _locate(folder: Path, name: str) -> Path:
    waiting = folder / READY / name
    return waiting if waiting.exists() else folder / name


def read_record(folder: Path) -> dict[str, Any] | None:
    """A folder's `run.json`, or None if it has none of ours."""
    try:
        record = json.loads(_locate(folder, RECORD).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    if not isinstance(record, dict) or record.get("package") != "infotalk":
        return None
    if record["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder}: written by infotalk {record['version']}, which is newer. Upgrade to open it")
    return record


def own_files(folder: Path) -> set[Path]:
    """The files that infotalk wrote into a folder. Any others in it are the user's."""
    record = read_record(folder)
    return {folder / name for name in [RECORD, *listed_files(record)]} if record else set()


def listed_files(record: dict[str, Any]) -> list[str]:
    return [name for run in [record, *record.get("earlier", ())] for name in run["files"]]


def open_folder(folder: Path) -> tuple[Tables, dict[str, Any]] | None:
    """A folder's tables, and its record in today's format; None if it has no result."""
    if (record := read_record(folder)) is None:
        return None
    tables = stored_tables(folder, record)
    if record["format_version"] == 1:
        record = from_format_1(record, stored_tables(folder, record).__getitem__)
    for done in record["steps"].values():
        done.setdefault("release", record["version"])
    return tables, record


def _pieces(folder: Path, entry: dict[str, Any]) -> Iterator[pd.DataFrame]:
    path = _locate(folder, Path(entry["file"]).name)
    if not path.exists() or file_hash(path) != entry["sha256"]:
        raise InputError(
            f"{path}: {'changed' if path.exists() else 'removed'} since it was written, so {RECORD} no longer "
            "describes it. Give the table itself as the input, or run the command again"
        )
    yield from read_table(path, entry["columns"])


def stored_tables(folder: Path, record: dict[str, Any]) -> Tables:
    """The tables that a record lists, each read when it is asked for."""
    return Tables({name: partial(_pieces, folder.resolve(), entry) for name, entry in record["tables"].items()})
