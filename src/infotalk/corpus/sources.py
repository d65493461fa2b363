"""Each source read by itself, with every bad file named before anything else is done."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from infotalk.corpus.copies import without_copies
from infotalk.corpus.earlier import Earlier
from infotalk.corpus.files import File, Log, disk_file, files_in, user_path
from infotalk.corpus.mends import Reading, read_or_advise
from infotalk.corpus.naming import Part
from infotalk.corpus.readers import find_reader
from infotalk.corpus.readers.spreadsheet import frame_sheet
from infotalk.corpus.readers.table import read_sheet
from infotalk.corpus.review import review
from infotalk.corpus.transcript import NotTranscriptError, Transcript
from infotalk.errors import InputError, Note
from infotalk.options.read import ReadOptions

_REASONS_SHOWN = 5
_RECORDINGS = (".wav", ".flac", ".mp3", ".ogg", ".m4a", ".mp4", ".mov")


def _reviewed(read: Reading, where: str, options: ReadOptions, log: Log) -> Transcript:
    """What a reader makes of a source, after a last look at it."""

    def read_and_review(options: ReadOptions) -> Transcript:
        transcript = read(options)
        if "speaker" in dict(options.columns) or "{speaker}" in (options.name_pattern or ""):
            transcript.stated.add("speaker")
        if options.time_unit:
            transcript.stated.add("time_unit")
        return review(transcript, where)

    return read_or_advise(read_and_review, options, log)


def _parts_of(
    source: File, options: ReadOptions, seen: set[Path], faults: list[tuple[File, InputError]]
) -> Iterator[Part]:
    files = files_in(source) if source.suffix != ".zip" else _members(source, faults)
    for file in files:
        if not file.named and file.suffix == ".zip" and file.path.is_file():
            yield from _parts_of(file, options, seen, faults)
        elif (place := Path(os.path.realpath(file.path))) not in seen:
            seen.add(place)
            try:
                name, reader = find_reader(file)
                yield Part(Path(str(file)), name, _reviewed(partial(reader.read, file), str(file), options, file.log))
            except InputError as error:
                # A copy of the file, since the original holds its contents.
                faults.append((replace(file), error.with_traceback(None)))


def _members(archive: File, faults: list[tuple[File, InputError]]) -> Iterator[File]:
    try:
        return files_in(archive)
    except InputError as error:
        faults.append((archive, error))
        return iter([])


def _is_bad(file: File, error: InputError, alone: bool) -> bool:
    """Recordings are passed over even if they are named, as `talks/*` names them."""
    expected = file.named and (alone or file.suffix not in _RECORDINGS)
    return expected or not isinstance(error, NotTranscriptError)


def _reason(file: File, error: InputError) -> str:
    """The message without its place; and without its mend, for a file that needs none."""
    reason = str(error).partition(str(file))[2].lstrip(",: ") or str(error)
    return reason.partition(". ")[0] if isinstance(error, NotTranscriptError) else reason


def _listed(errors: list[InputError]) -> str:
    return "".join(f"\n  {error}" for error in errors)


def gather(sources: Sequence[Any], options: ReadOptions, log: Log) -> list[Part]:
    """A part for each transcript in the sources: files, folders, zips, DataFrames and earlier results."""
    parts: list[Part] = []
    faults: list[tuple[File, InputError]] = []
    seen = {Path(os.path.realpath(user_path(one))) for one in options.metadata if isinstance(one, str)}
    for number, source in enumerate(sources, 1):
        if isinstance(source, Earlier):
            parts.append(Part(Path(source.name or f"result{number}"), "result", source.transcript(options)))
        elif isinstance(source, pd.DataFrame):
            read = partial(read_sheet, frame_sheet(source, "the DataFrame"), log=log)
            parts.append(Part(Path(f"table{number}"), "table", _reviewed(read, "the DataFrame", options, log)))
        elif isinstance(source, str | os.PathLike) and os.fspath(source):
            file = disk_file(source, log, options.encoding)
            if not os.path.exists(file.path):  # noqa: PTH110 (pathlib raises for a name that is too long)
                raise InputError(f"{str(file)[:200]}: no such file or folder. Check the path")
            parts += _parts_of(file, options, seen, faults)
        else:
            raise InputError(f"an input is a path, a DataFrame or a result, and not {repr(source)[:60]}")
    faults = [(file, error) for file, error in faults if Path(os.path.normpath(file.path)) not in log.companions]
    bad = [error for file, error in faults if _is_bad(file, error, alone=not parts)]
    if bad and not (options.skip_bad and parts):
        mend = "\nTo go on without what cannot be read, add --skip-bad" if parts else ""
        raise InputError((f"{len(bad):,} files cannot be read:{_listed(bad)}" if bad[1:] else str(bad[0])) + mend)
    if not parts:
        where = ", ".join(map(str, sources)) or "the input"
        reasons = _listed([error for _, error in faults[:_REASONS_SHOWN]])
        raise InputError(f"{where}: no transcripts in it. Give transcripts, or a folder or zip of them{reasons}")
    for file, error in faults:
        log.notes.append(
            Note("bad file" if _is_bad(file, error, alone=False) else "skipped", str(file), _reason(file, error))
        )
    if any("text" in part.rows for part in parts):
        for part in (part for part in parts if "text" not in part.rows):
            log.notes.append(Note("skipped", str(part.path), "it has no text, and other inputs have"))
        parts = [part for part in parts if "text" in part.rows]
    return without_copies(parts, log)
