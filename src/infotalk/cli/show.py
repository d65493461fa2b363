"""A result on the terminal: its table on stdout, its summary on stderr."""

import sys
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console
from rich.text import Text

from infotalk.catalogue.commands import printed_table
from infotalk.catalogue.declarations import Command
from infotalk.catalogue.registry import CORPUS, STEPS
from infotalk.cli.stdout import writing_to_stdout
from infotalk.engine.result import Result
from infotalk.engine.writing import skipped_notes
from infotalk.errors import SKIPPED
from infotalk.report import contents
from infotalk.report.answers import Answer
from infotalk.report.overview import overview
from infotalk.report.section import Line
from infotalk.report.wording import counted
from infotalk.store.writers import write_csv

_ROWS, _NOTES = 30, 8


def show(result: Result, command: Command, output: str | None, quiet: bool) -> None:
    if output is None and (name := printed_table(command, result.tables)):
        with writing_to_stdout():
            if sys.stdout.isatty():
                print(_readable(result.tables[name]))
            else:
                write_csv(result.tables.pieces(name), sys.stdout.buffer)
    if quiet:
        return
    if command.takes_every_step:
        lines = _first_screen(result)
    else:
        lines = [*map(_styled, _added(result, command)), *map(_plain, _note_lines(result.notes))]
    if output is not None:
        lines.append(_plain(_written(result.run, Path(output))))
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    for line in lines:
        console.print(line, soft_wrap=not console.is_terminal)


def _plain(text: str, style: str = "") -> Text:
    """A transcript's control characters must not reach the terminal."""
    return Text("".join(sign if sign.isprintable() else " " for sign in text), style)


def _styled(line: Line) -> Text:
    before, statistics, after = line.parts
    return Text.assemble(_plain(before), _plain(statistics, "dim"), _plain(after))


def _added(result: Result, command: Command) -> list[Line]:
    """The findings of the command's own steps, after what they rest on. Earlier commands have told the rest."""
    lines = []
    for name, section in contents.findings(result.tables, result.run).items():
        if name in command.steps:
            lines += section
        elif name == CORPUS or STEPS[name].always_told:
            lines += [line for line in section if line.leads]
    return lines


def _answered(answer: Answer) -> Text:
    heading = _plain(f"{answer.question} {answer.reply}. ", "bold")
    return Text.assemble(heading, _styled(answer.line), *(_plain(f" {sentence}") for sentence in answer.further))


def _skipped_lines(result: Result, *, already_told: Collection[str]) -> list[str]:
    """Steps that only lack their kind of input share a line, if there is a report to say what each needs."""
    hints = {step.title: step.hint for step in STEPS.values()}
    skipped = [note for note in skipped_notes(result.run) if note.what not in already_told]
    has_report = "report.html" in result.run.get("files", ())
    lacking = [note.what for note in skipped if has_report and note.why == hints.get(note.what)]
    lines = [f"Skipped: {note.what}: {note.why}" for note in skipped if note.what not in lacking]
    if lacking:
        lines.append(f"Skipped for lack of input: {'; '.join(lacking)}. The report says what is needed.")
    return lines


def _first_screen(result: Result) -> list[Text]:
    """What the report opens with, and the steps that were skipped."""
    findings = contents.findings(result.tables, result.run)
    summary = overview(result.tables, result.run, findings, skipped=skipped_notes(result.run))
    # A doubt about the input bears on every finding, so it comes before them.
    on_input = result.notes.head(result.run["steps"][CORPUS]["rows"].get("notes", 0))
    answers = [*summary.asked, *summary.standing]
    closing = [f"Also found: {' '.join(other.text for other in summary.others)}"] if summary.others else []
    closing += filter(None, [" ".join(filter(None, [summary.usual, summary.more]))])
    closing += _skipped_lines(result, already_told=[STEPS[answer.step].title for answer in answers])
    if n_notes := (result.notes["where"] != SKIPPED).sum() - len(on_input):
        closing.append(f"The notes table has {counted(n_notes, 'note')} on the measures.")
    opening = [*summary.lead, *_note_lines(on_input)]
    return [*map(_plain, opening), Text(), *map(_answered, answers), Text(), *map(_plain, closing)]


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
