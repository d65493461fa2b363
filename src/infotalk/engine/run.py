"""What a step is given: its options, the results so far, and a place for what it makes."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import pandas as pd

from infotalk.catalogue.declarations import Command, Step
from infotalk.catalogue.measures import measure_of
from infotalk.catalogue.registry import CORPUS, STEPS
from infotalk.corpus.files import Log
from infotalk.engine.ledger import Made
from infotalk.errors import NeedsTextError, Note
from infotalk.options.declare import Options
from infotalk.options.running import OutputOptions
from infotalk.stats.claims import Claim, claims_table, is_tested
from infotalk.store import publishing
from infotalk.store.opening import WORK
from infotalk.store.records import Details, Done, plain
from infotalk.store.tables import KEYS, Table, Tables, pieces_of

if TYPE_CHECKING:
    from infotalk.engine.job import Job

OptionsT = TypeVar("OptionsT", bound=Options)
KeptT = TypeVar("KeptT")


class Run:
    """One step's run. It changes no table: what it makes waits in `made`, and is entered when the step returns.

    `defaults` are for the step's options that the call does not name. A step is `told` if it was asked for, and not
    only needed by another: then its claims are wanted.
    """

    def __init__(
        self, job: "Job", step: Step, defaults: Mapping[str, Any] | None = None, *, told: bool = False
    ) -> None:
        self._job, self._defaults = job, defaults or {}
        self._consulted: dict[type[Options], Options] = {}
        self.step, self.told, self.made = step, told, Made()
        self.needs: dict[str, str] = {}  # the steps that it rests on, with their keys
        self.inputs: dict[str, str] = {}  # each file that it read, with its SHA-256

    # The call

    @property
    def command(self) -> Command:
        return self._job.command

    @property
    def sources(self) -> tuple[Any, ...]:
        return self._job.sources

    @property
    def purpose(self) -> str:
        """Why this talk is measured, if it is a variant of the corpus. It is empty for the corpus itself."""
        return self._job.purpose

    def options(self, group: type[OptionsT]) -> OptionsT:
        """A group of options. It goes into the step's record, and the step is stale once it changes."""
        if group not in self._consulted:
            self._consulted[group] = self.peek(group)
        return cast(OptionsT, self._consulted[group])

    def peek(self, group: type[OptionsT]) -> OptionsT:
        """The same, for what changes no number: nothing is recorded."""
        own = [declared.name for declared in fields(group)] if group in self.step.options else []
        return group(**{name: self._defaults[name] for name in own if name in self._defaults} | dict(self.named(group)))

    def named(self, group: type[Options]) -> Mapping[str, Any]:
        """Those of a group's options that the call itself names."""
        return MappingProxyType(self._job.given.get(group, {}))

    def settle(self, options: Options) -> None:
        """Record options as the step has worked them out, so that it takes the same if it is ever taken again."""
        self._consulted[type(options)] = options

    def recorded_options(self) -> dict[str, Any]:
        return {
            declared.name: plain(getattr(chosen, declared.name))
            for chosen in self._consulted.values()
            for declared in fields(chosen)
            if declared.metadata["recorded"]
        }

    def rng(self, purpose: str) -> np.random.Generator:
        """A generator for one purpose, so that a step draws the same whatever ran before it."""
        return np.random.default_rng([self.options(OutputOptions).seed, zlib.crc32(purpose.encode())])

    # Other steps

    def need(self, name: str, *, told: bool = False, **defaults: Any) -> None:
        """Have another step done, and rest on it. If it cannot apply, nor can this one."""
        self._job.take(name, told=told, defaults=defaults)
        self.needs[name] = self.steps[name]["key"]

    def holds(self, name: str) -> bool:
        """Whether a step is done as this call wants it, so that needing it costs nothing."""
        return self._job.holds(name)

    def asks_for(self, name: str) -> bool:
        """False for an optional step that neither the call nor the input asks for."""
        return self._job.asks_for(STEPS[name])

    def adopt(self, name: str, fill: Callable[["Run"], Any], options: Mapping[str, Any], *, release: str) -> None:
        """Enter a step whose values were made elsewhere, with these `options`. `fill` stands in for its function."""
        self._job.adopt(name, fill, options, release)

    @property
    def steps(self) -> Mapping[str, Done]:
        """The steps that are done, with their options and what they made."""
        return MappingProxyType(self._job.ledger.steps)

    def maker(self, column: str) -> str | None:
        """The step that made a column of `utterances`. It is None for the user's own, whatever its name."""
        return next(
            (name for name, done in self.steps.items() if column in done["columns"].get("utterances", ())), None
        )

    def name_now(self, column: str) -> str:
        """The name of a user's column of `utterances`, which changes if a measure of this call has taken it."""
        for name in self._job.taken & set(self.steps):
            column = self.steps[name]["set_aside"].get("utterances", {}).get(column, column)
        return column

    def kept(self, kind: type[KeptT], build: Callable[[], KeptT]) -> KeptT:
        """The object of some class that the call's steps share. It is built when it is first asked for."""
        if kind not in self._job.kept:
            self.keep(build())
        return cast(KeptT, self._job.kept[kind])

    def keep(self, shared: object) -> None:
        """Leave an object for later steps, in the place of any other of its class."""
        self._job.kept[type(shared)] = shared

    # The results so far

    @property
    def tables(self) -> Tables:
        return self._job.ledger.tables

    @property
    def utterances(self) -> pd.DataFrame:
        return self.tables["utterances"]

    @property
    def details(self) -> Details:
        """Each step's record."""
        return MappingProxyType(self._job.ledger.records)

    @property
    def measures(self) -> dict[str, dict[str, str]]:
        """By table and column, the family of each measure."""
        return self._job.ledger.measures

    @property
    def is_from_sound(self) -> bool:
        """Whether the corpus was made from recordings, which its rows then name."""
        return "from_sound" in self.details.get(CORPUS, {})

    def require_text(self, what: str) -> None:
        if "text" in self.utterances:
            return
        if self.is_from_sound:
            mend = "Make it with transcribe, or in analyze add --transcribe"
        else:
            mend = "Name it: --columns text=COLUMN"
        raise NeedsTextError(f"{what} needs text, and the input has none. {mend}")

    # Files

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

    @property
    def log(self) -> Log:
        """For reading a user's file: its hash and any notes on it are entered with the step."""
        return Log(self.made.notes, self.inputs)

    def keep_work(self, paths: Iterable[Path]) -> None:
        """Mark folders under `work` as in use. Once the result is written, the others beside them are removed."""
        self._job.work_in_use.update(paths)

    # What the step makes

    def put(self, name: str, table: Table) -> None:
        """Make one of the tables that the step declares."""
        if name not in (*self.step.tables, *self.step.rare_tables):
            raise KeyError(f"the step {self.step.name} does not declare the table {name}")
        self.made.tables[name] = table

    def add_columns(self, name: str, columns: Table) -> None:
        """Add columns to `words` or a table of `KEYS`. `compare` and `predict` do not take them up unasked."""
        self.made.columns.append((name, columns, dict.fromkeys(_added(name, columns))))

    def add_measures(self, name: str, columns: Table, *, family: str | None = None) -> None:
        """Add columns that hold declared measures. Only those named by the user's input are given a `family`."""
        families = {column: family or _declared_family(column) for column in _added(name, columns)}
        self.made.columns.append((name, columns, families))

    def add_rows(self, name: str, rows: pd.DataFrame) -> None:
        """Add rows to a table that steps share."""
        self.made.rows[name] = pd.concat([self.made.rows.get(name), rows], ignore_index=True)

    def claim(self, claims: Iterable[Claim]) -> None:
        """Add rows to `claims`, of kinds that the step declares. They are worked out only if the step is told."""
        made = list(claims) if self.told else []
        declared = {kind for step in [self.step, *(STEPS[name] for name in self.step.needs)] for kind in step.claims}
        if undeclared := {claim.kind.name for claim in made if claim.kind not in declared}:
            raise KeyError(f"the step {self.step.name} does not declare the claims {undeclared}")
        if made:
            from infotalk.engine.units import corpus_size  # That module is built on this one.

            size = None if all(map(is_tested, made)) else corpus_size(self)
            self.add_rows("claims", claims_table(made, self.step.told_under or self.step.name, size))

    def note(self, notes: Iterable[Note]) -> None:
        self.made.notes.extend(notes)


def _added(name: str, columns: Table) -> list[str]:
    return [column for column in next(pieces_of(columns)) if column not in KEYS.get(name, ())]


def _declared_family(column: str) -> str | None:
    if (measure := measure_of(column)) is None:
        raise KeyError(f"no analysis declares the measure {column}")
    return measure.family
