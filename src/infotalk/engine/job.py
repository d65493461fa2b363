"""One call of a command: which steps it has to take, and which it finds done."""

import hashlib
import json
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from infotalk.catalogue.commands import Given
from infotalk.catalogue.declarations import Command, Step
from infotalk.catalogue.registry import CORPUS, STEPS
from infotalk.corpus.files import user_path
from infotalk.engine.ledger import Ledger
from infotalk.engine.run import Run
from infotalk.errors import Note
from infotalk.options.running import OutputOptions
from infotalk.progress import progress
from infotalk.store.opening import file_hash
from infotalk.store.records import Done, plain
from infotalk.version import __version__


def _texts(options: dict[str, Any]) -> list[str]:
    """The options' values that could name a column or a file."""
    lists = [value if isinstance(value, list) else [value] for value in options.values()]
    return [value for values in lists for value in values if isinstance(value, str)]


@dataclass
class Job:
    """A step that is `anew` is taken with this call's options alone. Any other keeps those that it was done with."""

    command: Command
    sources: tuple[Any, ...]
    given: Given
    ledger: Ledger = field(default_factory=Ledger)
    anew: set[str] = field(default_factory=set)
    implied: set[str] = field(default_factory=set)  # optional steps that the input itself asks for
    stale: set[str] = field(default_factory=set)  # done on columns that have changed since
    taken: set[str] = field(default_factory=set)
    inherited: dict[str, dict[str, Any]] = field(default_factory=dict)  # by step, the options that it last had
    history: list[dict[str, Any]] = field(default_factory=list)  # records of the runs that made the input
    inputs: dict[str, str] = field(default_factory=dict)  # each file read, with its SHA-256
    hashes_now: dict[str, str | None] = field(default_factory=dict)  # of files that earlier runs read
    notes: list[Note] = field(default_factory=list)  # on this call, and on no step's results
    kept: dict[type, Any] = field(default_factory=dict)  # what one step built and a later one can use again
    work_in_use: set[Path] = field(default_factory=set)
    hides_names: bool = False  # the input is a result that was made with `--no-text`
    skipped_before: dict[str, str] | None = None  # what `analyze` left out, if the input is its unaltered result
    purpose: str = ""  # of a job beside the main one, for its progress and its stored chunks

    @property
    def output(self) -> OutputOptions:
        return OutputOptions(**self.given[OutputOptions])

    def asks_for(self, step: Step) -> bool:
        if not step.optional or step.name in self.implied:
            return True
        is_flagged = any(named.get(step.name) is True for named in self.given.values())
        return is_flagged or bool(self.given.get(step.options[0]))

    def _stands(self, name: str) -> bool:
        """Whether a step is done, on this corpus and on the very results that the other steps now have."""
        steps = self.ledger.steps
        if name not in steps or name in self.stale:
            return False
        return all(self._stands(need) and steps[need]["key"] == key for need, key in steps[name]["needs"].items())

    def holds(self, name: str) -> bool:
        """Whether a step stands, and also is what this call wants."""
        step = STEPS[name]
        if not self._stands(name) or name in self.taken:
            return self._stands(name)
        if step.takes_functions:  # they are not stored, so only a call that has them can take the step again
            return name not in self.anew and not self.asks_for(step)
        if name in self.anew or self._is_outdated(step):
            return False
        done = self.ledger.steps[name]
        return (
            self._has_the_options(step)
            and not self.changed_files(done["inputs"])
            and all(map(self.holds, done["needs"]))
        )

    def _is_outdated(self, step: Step) -> bool:
        """Whether this release might give other numbers for a step that is done."""
        if self.ledger.steps[step.name]["release"] != __version__ and not step.outlasts_release:
            return True
        record = self.ledger.records.get(step.name)
        return bool(record and step.is_outdated and step.is_outdated(record))

    def _has_the_options(self, step: Step) -> bool:
        """Whether a step was done with the options that this call names."""
        given = {key: value for group in step.options for key, value in self.given.get(group, {}).items()}
        named = plain(given)
        # No record holds a table, and a file or a model folder that the call names may have changed under its name.
        if any(isinstance(value, pd.DataFrame) for value in given.values()):
            return False
        if any(os.path.exists(user_path(text)) for text in _texts(named)):  # noqa: PTH110
            return False
        recorded = self.ledger.steps[step.name]["options"]
        return all(recorded.get(key, value) == value for key, value in (named | {"seed": self.output.seed}).items())

    def changed_files(self, hashes: Mapping[str, str]) -> list[str]:
        """Those of some files that are still there, and no longer hold what they held when they were read."""
        for name in hashes.keys() - self.hashes_now.keys():
            self.hashes_now[name] = file_hash(user_path(name)) if user_path(name).is_file() else None
        return [name for name, then in hashes.items() if self.hashes_now[name] not in (None, then)]

    def inherit_seed(self, seed: int) -> None:
        """A call that names no seed goes on with that of the result that it adds to."""
        self.given = self.given | {OutputOptions: {"seed": seed} | self.given[OutputOptions]}

    def take(self, name: str, *, told: bool = False, defaults: Mapping[str, Any] | None = None) -> None:
        """See that a step is done. If it raises an error, nothing of it is entered."""
        step = STEPS[name]
        told |= step.always_told
        if not self.holds(name):
            if before := self.ledger.steps.get(name):
                self.inherited[name] = before["options"]
                told |= before["told"] and step.section is not None
                self.ledger.remove(name)
            inherited = {} if name in self.anew else self.inherited.get(name, {})
            earlier = {key: value for key, value in inherited.items() if value is not None}
            run = Run(self, step, {**(defaults or {}), **earlier}, told=told)
            with progress(step.title):
                self.enter(run, step.function(run))
        self.ledger.steps[name]["told"] |= told

    def enter(self, run: Run, record: Any) -> None:
        """Enter what a step made and recorded."""
        name, options = run.step.name, run.recorded_options()
        basis = [__version__, options, run.needs, sorted(run.inputs.values()), plain(record)]
        done = Done(
            command=self.command.name,
            release=__version__,
            told=False,
            key=hashlib.sha256(json.dumps(basis, sort_keys=True).encode()).hexdigest()[:16],
            options=options,
            needs=run.needs,
            inputs=run.inputs,
            tables=[],
            columns={},
            rows={},
            set_aside={},
        )
        self.ledger.add(name, done, plain(record), run.made)
        self.inputs.update(run.inputs)
        self.taken.add(name)
        self.stale.discard(name)
        for other, other_record in self.ledger.records.items():
            if other_record.get("assumes", {}).get(name, options) != options:
                self.stale.add(other)

    def adopt(self, name: str, fill: Callable[[Run], Any], options: Mapping[str, Any], release: str) -> None:
        """Enter a step that was taken elsewhere. A call that names other options still has it taken again."""
        run = Run(self, STEPS[name])
        self.enter(run, fill(run))
        self.taken.discard(name)
        self.ledger.steps[name].update({"options": dict(options), "told": True, "release": release})

    def borrow(self, other: Ledger, name: str) -> None:
        """Take over a step from another result."""
        self.ledger.add(name, other.steps[name].copy(), other.records.get(name), other.made_by(name))
        self.inputs.update(other.steps[name]["inputs"])

    def outdate(self, names: Iterable[str], columns: Collection[str]) -> None:
        """Some of the user's columns have changed: mark those of these steps that rest on them."""
        self.stale.update(name for name in names if self._rests_on(name, columns))

    def _rests_on(self, name: str, columns: Collection[str]) -> bool:
        """Also through the steps that it needs, since a step's key can stay the same when its columns do not."""
        done = self.ledger.steps[name]
        if any(column in columns for column in [*STEPS[name].reads, *_texts(done["options"])]):
            return True
        return any(self._rests_on(need, columns) for need in done["needs"] if need in self.ledger.steps)

    def drop_stale(self) -> None:
        """Remove the steps that rest on what has changed, and the support that only they needed."""
        steps = self.ledger.steps
        stale = [name for name in steps if not self._stands(name)]
        needed = {need for name, done in steps.items() if name not in stale for need in done["needs"]}
        unused = [
            name
            for name, done in steps.items()
            if STEPS[name].kind == "support" and not done["told"] and name not in {*needed, *stale, CORPUS}
        ]
        self.leave_behind([name for name in stale if steps[name]["told"]], "what they rest on has changed")
        for name in reversed([*stale, *unused]):
            self.ledger.remove(name)

    def leave_behind(self, names: Iterable[str], why: str) -> None:
        """Tell the user which earlier results this one no longer has."""
        if shown := sorted(name for name in names if name != CORPUS and STEPS[name].section):
            self.notes.append(Note("earlier results", ", ".join(shown), f"left behind, since {why}"))
