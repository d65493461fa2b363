"""Running a command from its options to its result."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from infotalk.errors import NotApplicableError, OptionError, OutputError
from infotalk.options.commands import Command
from infotalk.options.running import OutputOptions
from infotalk.options.steps import STEPS
from infotalk.pipeline import writing
from infotalk.pipeline.folder import go_on_from
from infotalk.pipeline.job import Job
from infotalk.pipeline.ledger import notes_table
from infotalk.pipeline.objects import with_named_models
from infotalk.pipeline.record import make_record
from infotalk.pipeline.result import Result
from infotalk.store import publishing


def execute(command: Command, sources: Sequence[Any], keywords: Mapping[str, Any]) -> Result:
    """Read the sources, take the command's steps, and write the results if there is an output folder."""
    flat = [one for source in sources for one in (source if isinstance(source, list | tuple) else [source])]
    keywords, _models = with_named_models(command, keywords)
    job = Job(command, tuple(flat), command.parse(keywords))
    options = OutputOptions(**job.given[OutputOptions])
    if options.output is None:
        if options.export:
            raise OptionError("--export writes files, so it needs a folder: add -o DIR")
        _call(command.reads, job)
        return _compute(job, None)
    output = Path(options.output).expanduser()
    for source in flat:
        if isinstance(source, str | Path) and Path(source).expanduser().resolve() == output.resolve():
            raise OutputError(f"{source} is an input, and inputs are never overwritten. Give another -o")
    try:
        with publishing.claim(output):
            _call(command.reads, job)
            found = writing.check_folder(job, output)
            if found:
                go_on_from(job, output, *found)
            last = found and found[1]
            return writing.write(job, _compute(job, last), output, last)
    except OSError as error:
        raise OutputError(
            f"{error.filename2 or error.filename or output}: {error.strerror or error}. Earlier results are intact; "
            "mend that and run the command again"
        ) from error


def _call(function: str, job: Job) -> Any:
    """The steps lie in a layer above this one, and are imported when they are used."""
    return resolve_name(f"infotalk.steps.{function}")(job)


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


def _compute(job: Job, last: dict[str, Any] | None) -> Result:
    ledger = job.ledger
    skipped = _call("analyze:take_every_step", job) if job.command.name == "analyze" else None
    if job.command.own:
        _take_own_steps(job)
    job.drop_stale()
    if job.command.name == "train":  # people share models, so the corpus's own tables are not written
        ledger.keep_only("training")
    _call("summing_up:sum_up", job)
    record = make_record(job) | writing.extras(job, skipped, last)
    notes = notes_table([*writing.skipped_notes(record), *job.notes])
    ledger.tables.held["notes"] = pd.concat(
        [*(rows["notes"] for rows in ledger.rows.values() if "notes" in rows), notes], ignore_index=True
    )
    return Result(ledger.tables, record)
