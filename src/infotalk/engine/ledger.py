"""A result's tables, with a record of which step made each part, so that any step's work can be taken out again."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import pandas as pd

from infotalk.catalogue.registry import CORPUS, STEPS
from infotalk.corpus.summaries import constant_columns
from infotalk.errors import Note, OptionError
from infotalk.store.records import Done
from infotalk.store.tables import KEYS, Table, Tables, changed, side_by_side

_HOMES = ("utterances", "speakers", "dialogues")  # a user's column that does not vary is in all of them


@dataclass
class Made:
    """What a step made: tables of its own, columns with their families, and rows of the tables that steps share."""

    tables: dict[str, Table] = field(default_factory=dict)
    columns: list[tuple[str, Table, Mapping[str, str | None]]] = field(default_factory=list)
    rows: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


def notes_table(notes: list[Note]) -> pd.DataFrame:
    return pd.DataFrame(list(dict.fromkeys(notes)), columns=Note._fields, dtype="str")


@dataclass
class Ledger:
    """`steps` says what is done, `records` what each step recorded, and `rows` holds each one's shared rows."""

    tables: Tables = field(default_factory=Tables)
    steps: dict[str, Done] = field(default_factory=dict)
    records: dict[str, Any] = field(default_factory=dict)
    rows: dict[str, dict[str, pd.DataFrame]] = field(default_factory=dict)

    @classmethod
    def of(cls, tables: Tables, record: Mapping[str, Any]) -> "Ledger":
        """An earlier result's, which is left as it was. Its large tables stay where they are until they are used."""
        ledger, before = cls(steps=deepcopy(record["steps"]), records=deepcopy(record["details"])), dict[str, int]()
        ledger.tables.held.update({name: table for name, table in tables.held.items() if name != "aliases"})
        for name, done in ledger.steps.items():
            ledger.rows[name] = {}
            for table, size in done["rows"].items():
                before[table] = before.get(table, 0) + size
                ledger.rows[name][table] = ledger.tables[table].iloc[before[table] - size : before[table]]
        return ledger

    @property
    def measures(self) -> dict[str, dict[str, str]]:
        """By table and column, the family of each measure. That sets it apart from the user's own columns."""
        found: dict[str, dict[str, str]] = {}
        for done in self.steps.values():
            for table, columns in done["columns"].items():
                found.setdefault(table, {}).update({name: family for name, family in columns.items() if family})
        return found

    def made_by(self, name: str) -> Made:
        done, held = self.steps[name], self.tables.held
        columns: list[Any] = [
            (table, changed(held[table], partial(pd.DataFrame.filter, items=[*KEYS.get(table, ()), *names])), names)
            for table, names in done["columns"].items()
        ]
        return Made({table: held[table] for table in done["tables"]}, columns, dict(self.rows[name]))

    def add(self, name: str, done: Done, record: Any, made: Made) -> None:
        """Enter a step's work. `done` gets the list of it."""
        self._refuse_a_users_name(name, made)
        done.update({"tables": list(made.tables), "columns": {}, "set_aside": {}})
        self.steps[name], self.rows[name] = done, dict(made.rows)
        self.records.update({} if record is None else {name: record})
        self.tables.held.update(made.tables)
        notes, joined = list(made.notes), dict[str, list[Table]]()
        for table, columns, families in made.columns:
            done["columns"].setdefault(table, {}).update(families)
            if name != CORPUS:
                notes += self._set_aside(done, table, list(families))
                joined.setdefault(table, []).append(columns)
        for table, parts in joined.items():
            self._join(table, parts)
        self.note(name, notes)

    def note(self, name: str, notes: list[Note]) -> None:
        """Add to a step's notes."""
        rows = self.rows[name]
        rows["notes"] = pd.concat([rows.get("notes"), notes_table(notes)]).drop_duplicates()
        self.steps[name]["rows"] = {table: len(part) for table, part in rows.items()}
        self._gather(list(rows))

    def remove(self, name: str) -> None:
        """Take out all that a step made. What rests on it stays until it is removed too."""
        done, held = self.steps.pop(name), self.tables.held
        self.records.pop(name, None)
        self._gather(list(self.rows.pop(name)))
        for table in done["tables"]:
            held.pop(table, None)
        for table, names in done["columns"].items():
            held[table] = changed(held[table], partial(pd.DataFrame.drop, columns=list(names)))
        if not any("pairs" in other["columns"] for other in self.steps.values()):
            held.pop("pairs", None)
        for table, names_now in done["set_aside"].items():
            taken = {column for other in self.steps.values() for one in other["columns"].values() for column in one}
            self._rename(table, {new: old for old, new in names_now.items() if old not in taken})

    def keep_only(self, name: str) -> None:
        """Leave one step's own tables and record, and the notes of all."""
        self.rows[name]["notes"] = self.tables["notes"]
        self.tables = Tables({table: self.tables.held[table] for table in self.steps[name]["tables"]})
        self.steps, self.rows = {name: self.steps[name]}, {name: self.rows[name]}
        self.records = {name: self.records[name]}
        self.note(name, [])

    def set_read_columns(self, columns: pd.DataFrame) -> None:
        """Add to the user's own columns of `utterances`, or replace some. Those that do not vary are summed up too."""
        read, held = self.records[CORPUS]["columns"]["utterances"], self.tables.held
        read += [name for name in columns if name not in read]
        held["utterances"] = table = self.tables["utterances"].assign(**columns)
        for name in _HOMES[1:] if len(columns.columns) else ():
            wanted = [column for column in columns if column not in self.measures.get(name, {})]
            summary = constant_columns(table[[*KEYS[name], *wanted]], KEYS[name])
            held[name] = self.tables[name].drop(columns=wanted, errors="ignore").merge(summary, "left", on=KEYS[name])

    def _refuse_a_users_name(self, name: str, made: Made) -> None:
        """A measure of the user's own may have the name of one that a later step makes."""
        users = [done["columns"] for step, done in self.steps.items() if STEPS[step].takes_functions]
        for table, _, columns in made.columns:
            if shared := sorted(column for theirs in users for column in theirs.get(table, ()) if column in columns):
                raise OptionError(f"your measure {shared[0]!r} has the name of a built-in one ({name}). Rename it")

    def _gather(self, tables: list[str]) -> None:
        for table in tables:
            if parts := [rows[table] for rows in self.rows.values() if table in rows]:
                self.tables.held[table] = pd.concat(parts, ignore_index=True)
            else:
                self.tables.held.pop(table, None)

    def _join(self, name: str, parts: list[Table]) -> None:
        """Rows are matched by the table's keys if a part has them, else by index; words, by their order."""
        if name == "words":
            for part in parts:
                self.tables.held[name] = partial(side_by_side, self.tables.held[name], part)
            return
        keys, frames = KEYS[name], [pd.concat(part(), ignore_index=True) if callable(part) else part for part in parts]
        table = self.tables.get(name, frames[0].filter(keys).reset_index(drop=True))
        rows, added = table[keys], []
        for frame in frames:
            if all(key in frame for key in keys) and not frame[keys].equals(rows):
                frame = rows.merge(frame, "left", on=keys, validate="1:1")
            added.append(frame.drop(columns=keys, errors="ignore").reindex(table.index))
        table = pd.concat([table, *added], axis=1)
        table = table.loc[:, ~table.columns.duplicated(keep="last")]
        self.tables.held[name] = table if name == "utterances" else table.copy()  # in few blocks, as pandas likes it

    def _set_aside(self, done: Done, table: str, names: list[str]) -> list[Note]:
        """Rename the user's own columns that a step's would replace."""
        read, home = self.records[CORPUS]["columns"], table if table == "words" else "utterances"
        notes = []
        for old in [name for name in names if name in read[home]]:
            new = next(name for n in count(1) if (name := old + "_input" * n) not in read[home])
            self._rename(home, {old: new})
            done["set_aside"].setdefault(home, {})[old] = new
            notes.append(Note(f"the input's column {old}", "", f"kept as {new}, since a measure has its name"))
        return notes

    def _rename(self, home: str, names: dict[str, str]) -> None:
        read, held = self.records[CORPUS]["columns"], self.tables.held
        read[home] = [names.get(column, column) for column in read[home]]
        for table in _HOMES if home == "utterances" else [home]:
            amounts = self.steps[CORPUS]["columns"].get(table, {})
            renamed = {old: new for old, new in names.items() if old not in amounts}
            held[table] = changed(held[table], partial(pd.DataFrame.rename, columns=renamed))
