"""Running a command from its options to its result."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from infotalk.catalogue.commands import parse
from infotalk.catalogue.declarations import Command
from infotalk.catalogue.registry import STEPS
from infotalk.engine import writing
from infotalk.engine.every_step import take_every_step
from infotalk.engine.folder import go_on_from
from infotalk.engine.job import Job
from infotalk.engine.ledger import notes_table
from infotalk.engine.objects import with_named_models
from infotalk.engine.record import make_record
from infotalk.engine.result import Result
from infotalk.engine.start import check_steps, read_input
from infotalk.engine.summing_up import sum_up
from infotalk.errors import NotApplicableError, Note, OptionError, OutputError
from infotalk.progress import progress, showing_progress
from infotalk.store import publishing
from infotalk.store.records import of_other_releases
from infotalk.version import __version__


def execute(command: Command, sources: Sequence[Any], keywords: Mapping[str, Any]) -> Result:
    """Read the sources, take the command's steps, and write the results if there is an output folder."""
    lists = [source if isinstance(source, list | tuple) else [source] for source in sources]
    keywords, _models = with_named_models(command, keywords)  # their names hold as long as they are referred to
    job = Job(command, tuple(source for listed in lists for source in listed), parse(command, keywords))
    with showing_progress(quiet=job.output.quiet):
        if job.output.output is not None:
            return _execute_into(job, Path(job.output.output).expanduser())
        if job.output.export:
            raise OptionError("--export writes files, so it needs a folder: add -o DIR")
        _read(job)
        return _compute(job, last=None)


def _read(job: Job) -> None:
    with progress("Reading"):
        read_input(job)
        check_steps(job)


def _execute_into(job: Job, output: Path) -> Result:
    for source in job.sources:
        if isinstance(source, str | Path) and Path(source).expanduser().resolve() == output.resolve():
            raise OutputError(f"{source} is an input, and inputs are never overwritten. Give another -o")
    try:
        with publishing.claim(output):
            _read(job)
            last = None
            with progress("Checking the output folder"):
                if earlier := writing.check_folder(job, output):
                    tables, last = earlier
                    go_on_from(job, output, tables, last)
            result = _compute(job, last)
            with progress("Writing"):
                return writing.write(job, result, output, last)
    except OSError as error:
        raise OutputError(
            f"{error.filename2 or error.filename or output}: {error.strerror or error}. Earlier results are intact; "
            "mend that and run the command again"
        ) from error


def _take_own_steps(job: Job) -> None:
    """A command's first step is always taken, unless it cannot apply and the call asks for one beside it."""
    first, *others = job.command.steps
    others = [name for name in others if job.asks_for(STEPS[name])]
    job.anew.update([first, *others])
    try:
        job.take(first, told=True)
    except NotApplicableError:
        if not any(STEPS[name].optional for name in others):
            raise
    for name in others:
        job.take(name, told=True)


def _notes_on_releases(job: Job) -> list[Note]:
    why = "kept as infotalk {} computed them. Run their commands again for this release's numbers"
    earlier = of_other_releases(__version__, job.ledger.steps)
    return [Note("earlier results", ", ".join(names), why.format(release)) for release, names in earlier.items()]


def _compute(job: Job, last: dict[str, Any] | None) -> Result:
    """Take the steps. `last` is the record of the result that the output folder has."""
    command, ledger = job.command, job.ledger
    skipped = take_every_step(job) if command.takes_every_step else None
    if command.steps:
        _take_own_steps(job)
    job.drop_stale()
    if not command.keeps_corpus:
        ledger.keep_only(command.steps[0])
    record = make_record(job) | writing.extras(job, skipped, last)
    with progress("Summing up"):
        sum_up(ledger.tables, record)
    notes = [rows["notes"] for rows in ledger.rows.values() if "notes" in rows]
    notes.append(notes_table([*writing.skipped_notes(record), *job.notes, *_notes_on_releases(job)]))
    ledger.tables.held["notes"] = pd.concat(notes, ignore_index=True)
    return Result(ledger.tables, record)
