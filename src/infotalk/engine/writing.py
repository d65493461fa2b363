"""A result as files: its tables, and the figures, report and TextGrids that are made from them each time."""

from pathlib import Path
from typing import Any

import pandas as pd

from infotalk.catalogue.commands import steps_of
from infotalk.catalogue.registry import CORPUS, STEPS, with_needs
from infotalk.engine.chunks import drop_stale_chunks
from infotalk.engine.job import Job
from infotalk.engine.result import Result
from infotalk.errors import SKIPPED, Note
from infotalk.options.running import OutputOptions, ReportOptions
from infotalk.progress import progress
from infotalk.report import contents, drawing
from infotalk.report.faults import left_out_on_a_fault
from infotalk.report.paper_table import latex_table, rows_for_paper
from infotalk.report.section import Facts
from infotalk.store import publishing
from infotalk.store.bids import export_events
from infotalk.store.opening import file_hash, open_folder, stored_tables
from infotalk.store.records import hides_names
from infotalk.store.tables import Tables
from infotalk.store.writers import write_table

REPORT = "report.html"
LATEX = "claims.tex"


def check_folder(job: Job, output: Path) -> tuple[Tables, dict[str, Any]] | None:
    """Before any work, see that the results can be written. Returns the result that the folder has."""
    options = job.output
    asked = [name for name in steps_of(job.command) if job.command.steps or job.asks_for(STEPS[name])]
    steps = with_needs([CORPUS, *asked] if job.command.reads_corpus else asked)
    tables = {*job.ledger.tables, *(table for step in steps for table in step.tables)}
    if any(step.claims for step in steps):
        tables.add("claims")
    names = [f"{table}.{options.format}" for table in tables]
    if job.command.takes_every_step:
        names.append(REPORT)
    if (output / "figures").exists() and not options.no_figures:
        plots = [plot for step in steps if step.section for plot in contents.section_of(step.name).plots]
        names += [f"figures/{plot.name}.{suffix}" for plot in plots for suffix in ("png", "pdf")]
        names.append(f"figures/{drawing.CAPTIONS}")
    if options.export == "latex":
        names.append(LATEX)
    if options.export == "textgrid" and "dialogues" in job.ledger.tables:
        names += [f"textgrids/{name}.TextGrid" for name in job.ledger.tables["dialogues"]["dialogue"].str[:60]]
    extra = open_folder(output)
    publishing.check(output, extra and extra[1], names, job.inputs)
    return extra


def _exports(record: dict[str, Any]) -> list[str]:
    """A record that names no kind is from when there were only TextGrids."""
    return record["export"].get("kinds", ["textgrid"]) if "export" in record else []


def extras(job: Job, skipped: dict[str, str] | None, last: dict[str, Any] | None) -> dict[str, Any]:
    """The report and the export: those that this call asks for, or that another command put in the folder."""
    command = job.command.name
    extra: dict[str, Any] = {
        key: last[key] for key in ("report", "export") if last and key in last and last[key]["command"] != command
    }
    has_figures = last and last["command"] != command and any(name.startswith("figures/") for name in last["files"])
    if has_figures and job.output.no_figures:
        job.notes.append(Note("earlier figures", "", "removed. A run without --no-figures draws them all again"))
    if skipped is not None:
        no_text = ReportOptions(**job.given[ReportOptions]).no_text
        extra["report"] = {"command": command, "no_text": no_text, "skipped": skipped}
    if kind := job.output.export:
        extra["export"] = {"command": command, "kinds": sorted({kind, *_exports(extra)})}
    # Figures of a result that was made for sharing stay without names, until `analyze` is run without `--no-text`.
    came_hidden = job.hides_names or (last and last.get("no_text"))
    if came_hidden and skipped is None and job.command.keeps_corpus:
        extra["no_text"] = True
    return extra


def skipped_notes(record: dict[str, Any], *, quoting: bool = True) -> list[Note]:
    """The steps that `analyze` left out and no command has taken since. Its reasons may be `quoting` the input."""
    skipped = record.get("report", {}).get("skipped", {})
    hints = {} if quoting else {step.title: step.hint for step in STEPS.values()}
    done = [STEPS[name].title for name in record["steps"]]
    return [Note(title, SKIPPED, hints.get(title) or why) for title, why in skipped.items() if title not in done]


def _write_exports(result: Result, folder: Path) -> None:
    if "bids" in _exports(result.run) and "events" in result.tables:
        export_events(result.tables["events"], folder / "bids")
    if "textgrid" in _exports(result.run):
        from infotalk.store.textgrids import export_textgrids

        export_textgrids(result.tables, folder / "textgrids")


def _write_report(
    result: Result,
    tables: Tables,
    record: dict[str, Any],
    *,
    figures: dict[str, list[drawing.SavedFigure]],
    folder: Path,
) -> None:
    """`tables` and `record` are what the page may show of the result."""
    from infotalk.page.render import Page, render

    with_text = not hides_names(result.run)
    notes = [Note(*row) for row in result.tables["notes"].fillna("").itertuples(index=False) if row.where != SKIPPED]
    page = Page(
        tables=tables,
        record=record,
        skipped=skipped_notes(result.run, quoting=with_text),
        notes=notes,
        on_input=notes[: result.run["steps"][CORPUS]["rows"]["notes"]],
        figures=figures,
        with_text=with_text,
    )
    (folder / REPORT).write_text(render(page), encoding="utf-8", errors="replace", newline="\n")


def _write_views(result: Result, folder: Path, options: OutputOptions) -> None:
    """With `--no-text`, figures, report and LaTeX are made from copies without names, whose key is `aliases`."""
    tables, record, aliases = result.tables, result.run, None
    if hides_names(record):
        from infotalk.page.anonymous import Aliases, anonymous_record, anonymous_tables

        aliases = Aliases(tables["utterances"], record["details"])
        tables, record = anonymous_tables(tables, aliases), anonymous_record(record)
    with progress("figures"):
        figures = {} if options.no_figures else drawing.save_figures(tables, record, folder / "figures")
    if "report" in result.run:
        with left_out_on_a_fault(REPORT), progress(REPORT):
            _write_report(result, tables, record, figures=figures, folder=folder)
    if "latex" in _exports(result.run):
        rows = rows_for_paper(Facts(CORPUS, tables, record))
        (folder / LATEX).write_text(latex_table(rows), encoding="utf-8", newline="\n")
    if aliases:
        result.tables.held["aliases"] = aliases.table()


def _keep_files(job: Job, output: Path, last: dict[str, Any]) -> None:
    """The files of a step's own stay in the folder as long as the step does."""
    for name, done in last["steps"].items():
        if name in job.ledger.steps.keys() - job.taken and job.ledger.steps[name]["key"] == done["key"]:
            for file in job.ledger.records.get(name, {}).get("files", ()):
                if file in last["files"] and (output / file).is_file():
                    publishing.keep_copy(output / file, publishing.staging(output) / file)


def write(job: Job, result: Result, output: Path, last: dict[str, Any] | None) -> Result:
    """Put a result in the place of the folder's `last` one."""
    options, staging = job.output, publishing.staging(output)
    _write_exports(result, staging)
    _write_views(result, staging, options)
    if last:
        _keep_files(job, output, last)
    entries = {}
    for name in result.tables:
        path = staging / f"{name}.{options.format}"
        with progress(path.name):
            columns = write_table(result.tables.pieces(name), path)
        entries[name] = {"file": path.name, "sha256": file_hash(path), "columns": columns}
    record = publishing.publish(output, last, result.run | {"tables": entries})
    drop_stale_chunks(job.work_in_use)
    tables = stored_tables(output, record)
    tables.held.update({name: table for name, table in result.tables.held.items() if isinstance(table, pd.DataFrame)})
    return Result(tables, record)
