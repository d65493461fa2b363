"""What a step is given: its options, the results so far, and a place for what it makes."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import pandas as pd

from infotalk.errors import NotApplicableError, Note
from infotalk.options.declare import Options
from infotalk.options.running import OutputOptions
from infotalk.options.steps import STEPS, Step
from infotalk.pipeline.ledger import Made
from infotalk.stats.claims import Claim, claims_table
from infotalk.store import publishing
from infotalk.store.opening import WORK
from infotalk.store.records import Details, plain
from infotalk.store.tables import KEYS, Table, Tables, pieces_of

if TYPE_CHECKING:
    from infotalk.pipeline.job import Job

OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass
class Run:
    """One step's run. It changes no table: what it makes waits in `made`, and is entered when the step returns."""

    job: "Job"
    step: Step
    defaults: dict[str, Any] = field(default_factory=dict)  # for the step's options that the call does not name
    told: bool = False  # asked for, and not only needed: then its claims are wanted
    made: Made = field(default_factory=Made)
    consulted: dict[type[Options], Options] = field(default_factory=dict)
    needs: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)  # each file that it read, with its SHA-256

    def options(self, group: type[OptionsT]) -> OptionsT:
        """A group of options. It goes into the step's record, and the step is stale once it changes."""
        if group not in self.consulted:
            self.consulted[group] = self.peek(group)
        return cast(OptionsT, self.consulted[group])

    def peek(self, group: type[OptionsT]) -> OptionsT:
        """The same, for what changes no number: nothing is recorded."""
        names = [one.name for one in fields(group) if one.name in self.defaults and group in self.step.options]
        return group(**{name: self.defaults[name] for name in names} | self.job.given.get(group, {}))

    def settle(self, options: Options) -> None:
        """Record options as the step has worked them out, so that it takes the same if it is ever taken again."""
        self.consulted[type(options)] = options

    def recorded_options(self) -> dict[str, Any]:
        return {
            declared.name: plain(getattr(chosen, declared.name))
            for chosen in self.consulted.values()
            for declared in fields(chosen)
            if declared.metadata["recorded"]
        }

    def need(self, name: str, **defaults: Any) -> None:
        """Have another step done, and rest on it. If it cannot apply, nor can this one."""
        self.job.take(name, **defaults)
        self.needs[name] = self.job.ledger.steps[name]["key"]

    @property
    def tables(self) -> Tables:
        return self.job.ledger.tables

    @property
    def details(self) -> Details:
        return self.job.ledger.details

    @property
    def measures(self) -> dict[str, dict[str, str]]:
        return self.job.ledger.measures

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
        return self.output and publishing.staging(self.output)

    def rng(self, purpose: str) -> np.random.Generator:
        """A generator for one purpose, so that a step draws the same whatever ran before it."""
        return np.random.default_rng([self.options(OutputOptions).seed, zlib.crc32(purpose.encode())])

    @property
    def is_from_sound(self) -> bool:
        """Whether the corpus was made from recordings, which its rows then name."""
        return "from_sound" in self.details["corpus"]

    def require_text(self, what: str) -> None:
        if "text" not in self.utterances:
            mend = "Make it with transcribe, or in analyze add --transcribe" * self.is_from_sound
            mend = mend or "Name it: --columns text=COLUMN"
            raise NotApplicableError(f"{what} needs text, and the input has none. {mend}")

    def put(self, name: str, table: Table) -> None:
        """Make one of the tables that the step declares."""
        if name not in self.step.tables:
            raise KeyError(f"the step {self.step.name} does not declare the table {name}")
        self.made.tables[name] = table

    def add_columns(self, name: str, columns: Table, family: str | None = None) -> None:
        """Add columns to `words` or a table of `KEYS`. With a `family` they are measures."""
        added = [column for column in next(pieces_of(columns)) if column not in KEYS.get(name, ())]
        self.made.columns.append((name, columns, dict.fromkeys(added, family)))

    def add_rows(self, name: str, rows: pd.DataFrame) -> None:
        """Add rows to a table that steps share."""
        self.made.rows[name] = pd.concat([self.made.rows.get(name), rows], ignore_index=True)

    def claim(self, claims: Iterable[Claim]) -> None:
        """Add rows to `claims`, of kinds that the step declares. They are worked out only if the step was asked for."""
        found = list(claims) if self.told else []
        if unknown := {one.claim for one in found} - {
            kind for step in [self.step, *map(STEPS.__getitem__, self.step.needs)] for kind in step.claims
        }:
            raise KeyError(f"the step {self.step.name} does not declare the claims {unknown}")
        if found:
            self.add_rows("claims", claims_table(found))

    def note(self, notes: Iterable[Note]) -> None:
        self.made.notes.extend(notes)
