"""One call of a command: which steps it has to take, and which it finds done."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from infotalk.corpus.files import user_path
from infotalk.errors import Note
from infotalk.options.commands import Command, Given
from infotalk.options.steps import STEPS, Step
from infotalk.pipeline.ledger import Ledger
from infotalk.pipeline.run import Run
from infotalk.stats.units import Units
from infotalk.store.records import Done, plain
from infotalk.version import __version__


def _texts(options: dict[str, Any]) -> list[str]:
    """The options' values that could name a column or a file."""
    values = [one for value in options.values() for one in (value if isinstance(value, list) else [value])]
    return [one for one in values if isinstance(one, str)]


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
    inherited: dict[str, dict[str, Any]] = field(default_factory=dict)  # options by step, of another job's
    history: list[dict[str, Any]] = field(default_factory=list)  # records of the runs that made the input
    inputs: dict[str, str] = field(default_factory=dict)  # each file read, with its SHA-256
    notes: list[Note] = field(default_factory=list)  # on this call, and on no step's results
    units: Units | None = None  # of its corpus, once a step has asked for them
    kept: dict[str, Any] = field(default_factory=dict)  # what one step built and a later one can use again
    chunks_used: set[Path] = field(default_factory=set)
    balance: pd.Series | None = None  # groups of utterances that a cross-fitted n-gram learns equally much of
    context_only: bool = False  # whether the bits without context are known already
    purpose: str = ""  # of a job beside the main one, for its progress and its stored chunks

    def asks_for(self, step: Step) -> bool:
        flagged = step.name in self.implied or any(named.get(step.name) is True for named in self.given.values())
        return not step.optional or flagged or bool(self.given.get(step.options[0]))

    def _stands(self, name: str) -> bool:
        """Whether a step is done, on this corpus and on the very results that the other steps now have."""
        steps = self.ledger.steps
        return (
            name in steps
            and name not in self.stale
            and all(self._stands(need) and steps[need]["key"] == key for need, key in steps[name]["needs"].items())
        )

    def holds(self, name: str) -> bool:
        """Whether it also is what this call wants."""
        # Functions are not stored, so a step that needs them can be taken again only by a call that has them.
        is_final = STEPS[name].takes_functions and name not in self.anew and not self.asks_for(STEPS[name])
        if not self._stands(name) or name in self.taken or is_final:
            return self._stands(name)
        done = self.ledger.steps[name]
        given = plain({key: one for group in STEPS[name].options for key, one in self.given.get(group, {}).items()})
        is_same = all(done["options"].get(key, value) == value for key, value in given.items())
        # A file, a model folder or a function that the call names may have changed under its name.
        is_same &= not STEPS[name].takes_functions
        is_same &= not any(os.path.exists(user_path(one)) for one in _texts(given))  # noqa: PTH110
        return is_same and name not in self.anew and all(map(self.holds, done["needs"]))

    def take(self, name: str, *, told: bool = False, **defaults: Any) -> None:
        """See that a step is done. If it raises an error, nothing of it is entered."""
        told |= name == "information"  # every number rests on the model, so it is always named
        if not self.holds(name):
            if before := self.ledger.steps.get(name):
                self.inherited[name] = {} if name in self.anew else before["options"]
                told |= before["told"] and STEPS[name].section is not None
                self.ledger.remove(name)
            kept = {key: value for key, value in self.inherited.get(name, {}).items() if value is not None}
            run, function = Run(self, STEPS[name], defaults | kept, told), STEPS[name].function
            self.enter(run, resolve_name("infotalk.steps" * function.startswith(".") + function)(run))
        self.ledger.steps[name]["told"] |= told

    def enter(self, run: Run, record: Any) -> None:
        """Enter what a step made and recorded."""
        options = run.recorded_options()
        basis = json.dumps(
            [__version__, options, run.needs, sorted(run.inputs.values()), plain(record)], sort_keys=True
        )
        key = hashlib.sha256(basis.encode()).hexdigest()[:16]
        done = Done(
            command=self.command.name,
            told=False,
            key=key,
            options=options,
            needs=run.needs,
            inputs=run.inputs,
            tables=[],
            columns={},
            rows={},
            set_aside={},
        )
        self.ledger.add(run.step.name, done, plain(record), run.made)
        self.inputs.update(run.inputs)
        self.taken.add(run.step.name)
        self.stale.discard(run.step.name)
        for name, other in self.ledger.records.items():
            if other.get("assumes", {}).get(run.step.name, options) != options:
                self.stale.add(name)

    def borrow(self, other: Ledger, name: str) -> None:
        """Take over a step from another result."""
        self.ledger.add(name, other.steps[name].copy(), other.records.get(name), other.made_by(name))
        self.inputs.update(other.steps[name]["inputs"])

    def outdate(self, names: Iterable[str], columns: Collection[str]) -> None:
        """Some of the user's columns have changed: mark those of these steps that read them."""
        for name in names:
            if any(column in columns for column in [*STEPS[name].reads, *_texts(self.ledger.steps[name]["options"])]):
                self.stale.add(name)

    def drop_stale(self) -> None:
        """Remove the steps that rest on what has changed, and the support that only they needed."""
        steps = self.ledger.steps
        stale = [name for name in steps if not self._stands(name)]
        needed = {need for name, done in steps.items() if name not in stale for need in done["needs"]}
        stale += [
            name
            for name in steps
            if STEPS[name].kind == "support" and name not in {*needed, *stale, "corpus"} and not steps[name]["told"]
        ]
        self.leave_behind([name for name in stale if steps[name]["told"]], "what they rest on has changed")
        for name in reversed(stale):
            self.ledger.remove(name)

    def leave_behind(self, names: Iterable[str], why: str) -> None:
        if shown := sorted(name for name in names if name != "corpus" and STEPS[name].section):
            self.notes.append(Note("earlier results", ", ".join(shown), f"left behind, since {why}"))

    def beside(self, purpose: str) -> "Job":
        """A job for other talk, whose steps take the options that this one's had. Its results stay apart."""
        options = {name: done["options"] for name, done in self.ledger.steps.items()}
        return Job(self.command, (), dict(self.given), inherited=options, chunks_used=self.chunks_used, purpose=purpose)
