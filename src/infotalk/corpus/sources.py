"""Each source read by itself, with every bad file named before anything else is done."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from infotalk.corpus.account import account_notes
from infotalk.corpus.advice import read_or_advise
from infotalk.corpus.audio.sound import SUFFIXES
from infotalk.corpus.copies import without_copies
from infotalk.corpus.earlier import Earlier
from infotalk.corpus.files import File, Log, disk_file, files_in, user_path
from infotalk.corpus.losses import Loss
from infotalk.corpus.naming import Part
from infotalk.corpus.readers import find_reader
from infotalk.corpus.readers.line_patterns import line_pattern
from infotalk.corpus.readers.spreadsheet import frame_sheet
from infotalk.corpus.readers.table import read_sheet
from infotalk.corpus.study import agree
from infotalk.corpus.transcript import NotTranscriptError
from infotalk.errors import InputError, Note
from infotalk.options.read import ReadOptions

_REASONS_SHOWN = 5
Outcomes = list[tuple[File | None, Part | InputError]]  # each source in turn, and what came of reading it
RECORDING = "recording"  # the format of a part that was heard, and not read


class Listener(NamedTuple):
    """What makes parts of recordings. If it `transcribes`, they are the corpus even beside transcripts."""

    hear: Callable[[Sequence[File], Log], list[Part]]
    transcribes: bool


def _files_of(source: File, seen: set[str], outcomes: Outcomes) -> Iterator[File]:
    files = files_in(source) if source.suffix != ".zip" else _members(source, outcomes)
    real_folder = cache(os.path.realpath)  # following every step of every file's path takes as long as a small file
    for file in files:
        if not file.named and file.suffix == ".zip" and file.path.is_file():
            yield from _files_of(file, seen, outcomes)
            continue
        folder, name = os.path.split(file.path)
        is_link = os.path.islink(file.path)  # noqa: PTH114 (pathlib raises for a name that is too long)
        place = os.path.realpath(file.path) if is_link else os.path.join(real_folder(folder), name)  # noqa: PTH118
        if place not in seen:
            seen.add(place)
            yield file


def _outcome(file: File, options: ReadOptions) -> Part | InputError:
    try:
        name, reader = find_reader(file, options)
        transcript = read_or_advise(partial(reader.read, file), str(file), options, file.log)
    except InputError as error:
        return error.with_traceback(None)
    file.log.notes += account_notes(transcript, str(file), options)
    return Part(Path(str(file)), name, transcript)


def _in_one_way(outcomes: Outcomes, options: ReadOptions, log: Log) -> None:
    """Read again the files whose reading differs from that of the study's like files."""
    differing = agree(log)
    # A pipe cannot be read twice.
    again = {
        at: file for at, (file, _) in enumerate(outcomes) if file and str(file) in differing and file.exists(file.path)
    }
    places = set(map(str, again.values()))
    log.notes[:] = [note for note in log.notes if note.where not in places]
    for at, file in again.items():
        outcomes[at] = file, _outcome(replace(file), options)


def _members(archive: File, outcomes: Outcomes) -> Iterator[File]:
    try:
        return files_in(archive)
    except InputError as error:
        outcomes.append((archive, error))
        return iter([])


def _reason(file: File | Path, error: InputError) -> str:
    """The message without its place; and without its mend, for a file that needs none."""
    reason = str(error).partition(str(file))[2].lstrip(",: ") or str(error)
    return reason.partition(". ")[0] if isinstance(error, NotTranscriptError) else reason


def _listed(errors: list[InputError]) -> str:
    return "".join(f"\n  {error}" for error in errors)


def refuse_or_note(bad: Mapping[Path, InputError], has_others: bool, options: ReadOptions, log: Log) -> None:
    """Stop at bad files and name them all, unless `--skip-bad` lets the others go on."""
    errors = list(bad.values())
    if errors and not (options.skip_bad and has_others):
        mend = "\nTo go on without what cannot be read, add --skip-bad" if has_others else ""
        faults = f"{len(errors):,} files cannot be read:{_listed(errors)}" if errors[1:] else str(errors[0])
        raise InputError(faults + mend)
    log.notes += [Note("bad file", str(path), _reason(path, error)) for path, error in bad.items()]


def _without_wordless(parts: list[Part], log: Log) -> list[Part]:
    if not any("text" in part.rows for part in parts):
        return parts
    wordless = (part for part in parts if "text" not in part.rows)
    log.notes += [Note("skipped", str(part.path), "it has no text, and other inputs have") for part in wordless]
    return [part for part in parts if "text" in part.rows]


def gather(sources: Sequence[Any], options: ReadOptions, log: Log, listener: Listener | None = None) -> list[Part]:
    """A part for each transcript in the sources: files, folders, zips, DataFrames and earlier results.

    Where they have none, or a `listener` transcribes, their recordings are the corpus.
    """
    for pattern in options.line_pattern:
        line_pattern(pattern)  # a faulty one is refused whatever the files are
    outcomes: Outcomes = []
    recordings: list[File] = []
    seen = {os.path.realpath(user_path(sheet)) for sheet in options.metadata if isinstance(sheet, str)}
    transcribes = bool(listener and listener.transcribes)
    for number, source in enumerate(sources, 1):
        if isinstance(source, str | os.PathLike) and os.fspath(source):
            given = disk_file(source, log, options.encoding)
            if not os.path.exists(given.path):  # noqa: PTH110 (pathlib raises for a name that is too long)
                raise InputError(f"{str(given)[:200]}: no such file or folder. Check the path")
            for file in _files_of(given, seen, outcomes):
                if file.suffix in SUFFIXES:
                    recordings.append(file)
                elif not transcribes:
                    # A copy of the file is kept, since the original holds its contents.
                    outcomes.append((replace(file), _outcome(file, options)))
                elif file.suffix != ".rttm":
                    log.notes.append(Note("skipped", str(file), "it is no recording, and only those are transcribed"))
        elif transcribes:
            raise InputError("only recordings can be transcribed, and not a result or a table. Give their folder")
        elif isinstance(source, Earlier):
            outcomes.append((None, Part(Path(source.name or f"result{number}"), "result", source.transcript(options))))
        elif isinstance(source, pd.DataFrame):
            read = partial(read_sheet, frame_sheet(source, "the DataFrame"), log=log)
            transcript = read_or_advise(read, "the DataFrame", options, log)
            log.notes += account_notes(transcript, "the DataFrame", options)
            outcomes.append((None, Part(Path(f"table{number}"), "table", transcript)))
        else:
            raise InputError(f"an input is a path, a DataFrame or a result, and not {repr(source)[:60]}")
    _in_one_way(outcomes, options, log)
    parts = [outcome for _, outcome in outcomes if isinstance(outcome, Part)]
    if options.skip_lines and not any(part.transcript.left_out[Loss.SKIPPED] for part in parts):
        why = "it fits no line or row. A pattern must fit the whole of one, and only * stands for anything"
        log.notes.append(Note("--skip-lines", "", why))
    faults = [(file, outcome) for file, outcome in outcomes if file and isinstance(outcome, InputError)]
    faults = [(file, error) for file, error in faults if Path(os.path.normpath(file.path)) not in log.companions]
    bad = {Path(str(file)): error for file, error in faults if file.named or not isinstance(error, NotTranscriptError)}
    refuse_or_note(bad, bool(parts or (recordings and options.skip_bad)), options, log)
    others = [(file, error) for file, error in faults if Path(str(file)) not in bad]
    log.notes += [Note("skipped", str(file), _reason(file, error)) for file, error in others]
    if listener and recordings and all(part.format == "RTTM" for part in parts):
        return listener.hear(recordings, log)
    if not parts:
        where, reasons = ", ".join(map(str, sources)) or "the input", _listed([e for _, e in faults[:_REASONS_SHOWN]])
        if transcribes:
            raise InputError(f"{where}: no recordings in it. Give sound or video files, or a folder of them")
        wanted = "transcripts or recordings" if listener else "transcripts"
        raise InputError(f"{where}: no transcripts in it. Give {wanted}, or a folder of them{reasons}")
    why = "a recording, and the transcripts are the corpus"
    if not all({"start", "end"} <= set(part.rows) for part in parts):
        why += ". To give them times from it, use sync"
    log.notes += [Note("skipped", str(file), why) for file in recordings]
    return without_copies(_without_wordless(parts, log), log)
