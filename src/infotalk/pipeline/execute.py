"""Running a command from its options to its result."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from infotalk.errors import Note, OptionError, OutputError
from infotalk.options.declare import Command
from infotalk.options.running import OutputOptions
from infotalk.pipeline.chunks import drop_stale_chunks
from infotalk.pipeline.record import make_record
from infotalk.pipeline.result import Result
from infotalk.pipeline.run import Run
from infotalk.report import sections
from infotalk.store import publishing as folder
from infotalk.store.opening import file_hash, stored_tables
from infotalk.store.writers import write_table


def execute(command: Command, sources: Sequence[Any], keywords: Mapping[str, Any]) -> Result:
    """Read the sources, take the command's step, and write the results if there is an output folder."""
    flat = [one for source in sources for one in (source if isinstance(source, list | tuple) else [source])]
    run = Run(command, tuple(flat), command.parse(keywords))
    if run.output is None:
        if run.peek(OutputOptions).export:
            raise OptionError("--export writes files, so it needs a folder: add -o DIR")
        return Result(run.tables, _compute(run))
    for source in flat:
        if isinstance(source, str | Path) and Path(source).expanduser().resolve() == run.output.resolve():
            raise OutputError(f"{source} is an input, and inputs are never overwritten. Give another -o")
    try:
        with folder.claim(run.output):
            return _write(run, run.output, _compute(run))
    except OSError as error:
        raise OutputError(
            f"{error.filename or run.output}: {error.strerror or error}. Earlier results are intact; "
            "mend that and run the command again"
        ) from error


def _compute(run: Run) -> dict[str, Any]:
    for step in dict.fromkeys([run.command.reads, run.command.step]):
        resolve_name(step)(run)
    run.put("notes", pd.DataFrame(list(dict.fromkeys(run.notes)), columns=Note._fields, dtype="str"))
    return make_record(run)


def _write(run: Run, output: Path, record: dict[str, Any]) -> Result:
    options, staging = run.peek(OutputOptions), folder.staging(output)
    record["tables"] = {}
    for name in run.tables:
        path = staging / f"{name}.{options.format}"
        columns = write_table(run.tables.pieces(name), path)
        record["tables"][name] = {"file": path.name, "sha256": file_hash(path), "columns": columns}
    if options.export:
        from infotalk.store.textgrids import export_textgrids

        export_textgrids(run.tables, staging / "textgrids")
    if not options.no_figures and not (staging / "figures").exists():  # a report draws its own
        sections.save_figures(run.tables, record["details"], staging / "figures")
    record = folder.publish(output, record, run.inputs)
    drop_stale_chunks(run)
    tables = stored_tables(output, record)
    tables.held.update({name: one for name, one in run.tables.held.items() if isinstance(one, pd.DataFrame)})
    return Result(tables, record)
