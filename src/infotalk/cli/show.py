"""A result on the terminal: its table on stdout, its summary on stderr."""

import sys
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console

from infotalk.catalogue.commands import printed_table
from infotalk.catalogue.declarations import Command
from infotalk.catalogue.registry import CORPUS, STEPS
from infotalk.engine.result import Result
from infotalk.errors import SKIPPED
from infotalk.report import contents
from infotalk.report.claims import VERDICTS
from infotalk.report.overview import overview
from infotalk.report.wording import counted
from infotalk.store.writers import write_csv

_ROWS, _NOTES = 30, 8


def show(result: Result, command: Command, output: str | None, quiet: bool) -> None:
    if output is None and (name := printed_table(command, result.tables)):
        if sys.stdout.isatty():
            print(_readable(result.tables[name]))
        else:
            write_csv(result.tables.pieces(name), sys.stdout.buffer)
            sys.stdout.buffer.flush()
    if quiet:
        return
    lines = _overview(result) if command.takes_every_step else [*_added(result, command), *_note_lines(result.notes)]
    if output is not None:
        lines.append(_written(result.run, Path(output)))
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    for line in lines:
        # A transcript's control characters must not reach the terminal.
        console.print("".join(c if c.isprintable() else " " for c in line), soft_wrap=not console.is_terminal)


def _added(result: Result, command: Command) -> list[str]:
    """The findings of the command's own steps, after what they rest on. Earlier commands have told the rest."""
    lines = []
    for name, section in contents.findings(result.tables, result.run).items():
        if name in command.steps:
            lines += section
        elif name == CORPUS or STEPS[name].always_told:
            lines += section[: contents.section_of(name).lead]
    return [line.text for line in lines]


def _overview(result: Result) -> list[str]:
    """The report's first screen, and the steps that were skipped."""
    skipped, summary = (
        result.notes["where"] == SKIPPED,
        overview(result.tables, result.run, contents.findings(result.tables, result.run)),
    )
    lines = [f"{STEPS[name].title}: {line}" for name, lead in summary.lead.items() for line in lead]
    # A doubt about the input bears on every finding, so it comes before them.
    on_input = result.notes.head(result.run["steps"][CORPUS]["rows"].get("notes", 0))
    lines += _note_lines(on_input)
    lines += [f"Found: {one.sentence}" for one in summary.found]
    if more := summary.n_found - len(summary.found):
        lines.append(f"The claims table has {counted(more, 'more finding')}.")
    lines += [f"{VERDICTS[one.verdict].capitalize()}: {one.question}" for one in summary.not_found]
    lines += [f"Skipped: {note.what}: {note.why}" for note in result.notes[skipped].itertuples()]
    n_others = (~skipped).sum() - len(on_input)
    return lines + [f"The notes table has {counted(n_others, 'note')} on the measures."] * bool(n_others)


def _written(record: dict[str, Any], output: Path) -> str:
    if "report.html" in record["files"]:
        return f"Wrote {counted(len(record['tables']), 'table')} to {output}. Open {output / 'report.html'}"
    return f"Wrote {', '.join(sorted({name.split('/')[0] for name in record['files']}))} and run.json to {output}"


def _readable(table: pd.DataFrame) -> str:
    text = table.drop(columns="raw_text", errors="ignore").to_string(
        index=False,
        max_rows=_ROWS,
        max_colwidth=40,
        na_rep="",
        float_format="{:.4g}".format,
        line_width=Console().width,
    )
    text = "".join(c if c.isprintable() or c == "\n" else " " for c in text)
    return text + (f"\n{len(table):,} rows in all; -o DIR writes them" if len(table) > _ROWS else "")


def _note_lines(notes: pd.DataFrame) -> list[str]:
    groups = notes.fillna("").groupby(["what", "why"], sort=False)["where"]
    lines = []
    for (what, why), places in islice(groups, _NOTES):
        where = places.iloc[0] + (f" and {len(places) - 1:,} more" if len(places) > 1 else "")
        lines.append(f"Note: {what}{f' ({where})' if where else ''}: {why}")
    return lines + ([f"{len(groups) - _NOTES} more notes are in the notes table."] if len(groups) > _NOTES else [])
