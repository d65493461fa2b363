"""One call of a command: its options, and the tables that its steps have made so far."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from infotalk.errors import NotApplicableError, Note
from infotalk.options.declare import Command, Options
from infotalk.options.running import OutputOptions
from infotalk.store import publishing as folder
from infotalk.store.opening import WORK
from infotalk.store.tables import Table, Tables

OptionsT = TypeVar("OptionsT", bound=Options)

KEYS = {
    "utterances": ["dialogue", "position"],
    "speakers": ["dialogue", "speaker"],
    "dialogues": ["dialogue"],
    "pairs": ["dialogue", "speaker_a", "speaker_b"],
}


@dataclass
class Run:
    """What the steps of a command share.

    `details` has an entry for each section of results, in the order made: what `run.json`, the
    findings and the figures need to know beyond the tables. It holds plain JSON values, and no words or
    names from the transcripts. `measures` gives, by table and column, the family of each measure, which
    sets it apart from the user's own columns.
    """

    command: Command
    sources: tuple[Any, ...]
    given: Mapping[type[Options], Options]
    tables: Tables = field(default_factory=Tables)
    notes: list[Note] = field(default_factory=list)
    details: dict[str, dict[str, Any]] = field(default_factory=dict)
    measures: dict[str, dict[str, str]] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)  # each file read, with its SHA-256
    history: list[dict[str, Any]] = field(default_factory=list)  # records of the runs that made the input
    consulted: dict[type[Options], Options] = field(default_factory=dict)
    chunks_used: set[Path] = field(default_factory=set)

    def options(self, group: type[OptionsT]) -> OptionsT:
        """A group of options, at its defaults if the command has no such group. It goes into `run.json`."""
        return cast(OptionsT, self.consulted.setdefault(group, self.peek(group)))

    def peek(self, group: type[OptionsT]) -> OptionsT:
        """The same, for a step that only decides whether to run: nothing is recorded."""
        return cast(OptionsT, self.given.get(group) or group())

    @property
    def utterances(self) -> pd.DataFrame:
        return self.tables["utterances"]

    @property
    def output(self) -> Path | None:
        name = self.peek(OutputOptions).output
        return None if name is None else Path(name).expanduser()

    @property
    def work(self) -> Path | None:
        """Where unfinished work is kept for the next run. Without `-o` nothing may go to disk."""
        return self.output and self.output / WORK

    @property
    def staging(self) -> Path | None:
        """Where a step writes files of its own. They appear in the output folder with the tables."""
        return self.output and folder.staging(self.output)

    def rng(self, purpose: str) -> np.random.Generator:
        """A generator for one purpose, so that a step draws the same whatever ran before it."""
        return np.random.default_rng([self.options(OutputOptions).seed, zlib.crc32(purpose.encode())])

    def require_text(self, what: str) -> None:
        if "text" not in self.utterances:
            raise NotApplicableError(f"{what} needs text, and the input has none. Name it: --columns text=COLUMN")

    def put(self, name: str, table: Table) -> None:
        self.tables.held[name] = table

    def add_columns(self, name: str, columns: pd.DataFrame, family: str | None = None) -> None:
        """Add columns to a table of `KEYS`, in place of any of the same name.

        Rows are matched by the table's keys if `columns` has them, else by index. With a `family`, the
        columns are measures, which `compare` and `predict` take up.
        """
        keys = KEYS[name]
        added = [column for column in columns if column not in keys]
        if name not in self.tables:
            table = columns.reset_index(drop=True)
        else:
            if family and name == "utterances":
                self._set_aside(added)
            table = self.tables[name].drop(columns=added, errors="ignore")
            keyed = all(key in columns for key in keys)
            table = table.merge(columns, "left", on=keys, validate="1:1") if keyed else table.join(columns[added])
        self.put(name, table)
        if family:
            self.measures.setdefault(name, {}).update(dict.fromkeys(added, family))

    def _set_aside(self, measures: list[str]) -> None:
        """Rename the user's own columns that some measures would replace."""
        own = self.details.get("corpus", {}).get("columns", {}).get("utterances", [])
        for column in (one for one in measures if one in own and one in self.utterances):
            renamed = next(name for n in count(1) if (name := column + "_input" * n) not in self.utterances)
            self.put("utterances", self.utterances.rename(columns={column: renamed}))
            own[own.index(column)] = renamed
            self.note([Note(f"the input's column {column}", "", f"kept as {renamed}, since a measure has its name")])

    def note(self, notes: Iterable[Note]) -> None:
        self.notes.extend(notes)
