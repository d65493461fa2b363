"""An earlier command's result, in a folder or in memory, as input."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from infotalk.corpus.files import Log, disk_file, files_in, user_path
from infotalk.corpus.readers import find_reader
from infotalk.corpus.readers.cells import as_labels
from infotalk.corpus.readers.columns import LABELS, find_column, quoted
from infotalk.corpus.transcript import Transcript
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions
from infotalk.store.opening import RECORD, file_hash, open_folder
from infotalk.store.tables import Tables

_WORD_KEYS = ["dialogue", "position", "word_index"]


@dataclass(frozen=True)
class Earlier:
    """A result's tables and its `run.json`. `name` is its folder, if it was given as one."""

    tables: Tables
    record: dict[str, Any]
    name: str | None = None

    @property
    def about(self) -> dict[str, Any]:
        return dict(self.record["details"]["corpus"])

    def changed(self, option: str) -> list[tuple[str, str]]:
        """The assignments that this run, or one before it, was given for an option."""
        runs = [*self.record["history"], self.record]
        return [tuple(pair) for run in runs for pair in run["changed"].get(option, ())]

    def computed(self, table: str = "utterances") -> list[str]:
        """The columns of `utterances` or `words` that commands added."""
        return [name for name in self.tables.columns(table) if name not in self.about["columns"][table]]

    def measured(self) -> set[str]:
        """The columns that commands added to any table."""
        return {
            name for done in self.record["steps"].values() for columns in done["columns"].values() for name in columns
        }

    def new_columns(self, options: ReadOptions) -> dict[str, str]:
        """`--columns`, but for what was applied when the transcripts were first read."""
        return dict(pair for pair in options.columns if pair not in self.changed("columns"))

    def utterances_only(self, options: ReadOptions) -> Transcript:
        rows = self.tables["utterances"].copy(deep=False)
        if self.about.get("people_recognised"):  # They are recognised afresh, among the rows that are now read.
            rows = rows.drop(columns="participant")
        for ours, yours in self.new_columns(options).items():
            if (ours, yours) == ("participant", ""):
                rows = rows.drop(columns=ours, errors="ignore")
                continue
            if (name := find_column(rows, yours)) is None:
                raise InputError(f'{self.name or "the result"}: no column "{yours}" among {quoted(rows, 40)}')
            rows[ours] = as_labels(rows[name]) if ours in LABELS else rows[name]
        languages = [self.about["language"]] if self.about.get("language") else self.about.get("languages", [])
        return Transcript(rows, languages=languages, is_clean=True)

    def transcript(self, options: ReadOptions) -> Transcript:
        transcript = self.utterances_only(options)
        if set(self.tables.columns("words")) - {*_WORD_KEYS, "word"}:
            words, keys = self.tables["words"], self.tables["utterances"][_WORD_KEYS[:2]]
            rows = words[_WORD_KEYS[:2]].merge(keys.assign(row=np.arange(len(keys))), "left")["row"]
            transcript.words = words.drop(columns=_WORD_KEYS).assign(row=rows.to_numpy())
        return transcript


def _transcripts_in(folder: Path, options: ReadOptions, *, with_text: bool) -> Iterator[Path]:
    for file in files_in(disk_file(folder, Log(), options.encoding)):
        with suppress(InputError):
            rows = find_reader(file, options)[1].read(file, options).utterances
            if len(rows) and ("text" in rows or not with_text):
                yield file.path


def as_earlier(source: Any, options: ReadOptions, log: Log) -> Earlier | None:
    """The result that a source is, if it is one. A folder that holds the result's own transcripts stands for those."""
    if isinstance(vars(source).get("tables") if hasattr(source, "__dict__") else None, Tables):
        if "utterances" not in source.tables:
            raise InputError(f"this result of {source.run['command']} holds no utterances. Give the transcripts")
        return Earlier(Tables(source.tables.held), source.run)
    if not isinstance(source, str | os.PathLike) or not os.path.isdir(folder := user_path(source)):  # noqa: PTH112
        return None
    if (found := open_folder(folder)) is None or "utterances" not in found[0]:
        return None
    tables, record = found
    if beside := list(_transcripts_in(folder, options, with_text="text" in record["tables"]["utterances"]["columns"])):
        if {path.name for path in beside} & {Path(name).name for name in record["inputs"]}:
            return None
        raise InputError(
            f"{folder} holds a result, and also transcripts that it was not made from "
            f"({quoted((path.name for path in beside), 3)}). "
            "To read those, give the files by name. To go on from the result, move them out of it"
        )
    if (folder / RECORD).exists():
        log.inputs[str(folder / RECORD)] = file_hash(folder / RECORD)
    log.inputs.update({str(folder / entry["file"]): entry["sha256"] for entry in record["tables"].values()})
    return Earlier(tables, record, str(folder))
