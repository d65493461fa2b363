"""Recordings with no transcript: which files make up a dialogue, and what their names and RTTM files say."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from infotalk.corpus.audio.sound import SUFFIXES
from infotalk.corpus.file_names import legible
from infotalk.corpus.files import File, Log
from infotalk.corpus.naming import fields_of_names
from infotalk.corpus.readers import rttm
from infotalk.corpus.sources import refuse_or_note
from infotalk.errors import InputError, Note
from infotalk.options.read import ReadOptions


class Take(NamedTuple):
    """Files that were recorded together, each with what `--name-pattern` finds in its name.

    `turns` has `speaker`, `start` and `end` from an RTTM file, if there is one. `mend` says how to pair the file
    with others that look like its partners'. If it `is_typed`, a transcript says who speaks, so a track may be shared.
    """

    dialogue: str
    files: dict[Path, dict[str, str]]
    turns: pd.DataFrame | None = None
    mend: str = ""
    is_typed: bool = False
    language: str | None = None  # of that transcript, which shows it more surely than the sound does


def _without_other_formats(files: Sequence[File], log: Log) -> list[File]:
    """`talk.wav` and `talk.mp4` are one recording. A plain sound file is the quicker to read."""
    chosen: dict[Path, File] = {}
    for file in sorted(files, key=lambda one: SUFFIXES.index(one.suffix)):
        if (first := chosen.setdefault(file.path.with_suffix(""), file)) is not file:
            log.notes.append(Note("skipped", str(file), f"it has the name of {first.path.name}, which is used"))
    return [file for file in files if chosen[file.path.with_suffix("")] is file]


def _diarized(file: File, options: ReadOptions, log: Log) -> dict[str, pd.DataFrame]:
    """Who speaks when, by the recordings' names, from all RTTM files in a file's folder."""
    found: dict[str, pd.DataFrame] = {}
    for path in sorted(file.path.parent.glob("[!.]*.[rR][tT][tT][mM]")):
        if other := file.beside(path.name):
            try:
                recordings = dict(iter(rttm.read(other, options).utterances.groupby("dialogue")))
            except InputError as error:
                refuse_or_note({path: error}, True, options, log)
                continue
            # Diarizers write any name inside, such as `waveform`, so a file of one recording goes by its own.
            found = (
                recordings | found | {legible(path.stem): one for one in recordings.values() if len(recordings) == 1}
            )
    return found


def _pairing(path: Path, stems: Sequence[str]) -> str:
    """The pattern that would make a file one speaker's, going by the names beside it."""
    name = re.fullmatch(r"(.+)([-_. ])[^-_. ]+", path.stem)
    has_partner = name and any(stem != path.stem and stem.startswith(name[1] + name[2]) for stem in stems)
    return f"--name-pattern '{{dialogue}}{name[2] if name and has_partner else '_'}{{speaker}}'"


def _together(paths: Sequence[Path], options: ReadOptions, log: Log) -> list[Take]:
    """The files of one dialogue lie in one folder, or in a folder for each speaker."""
    takes: dict[tuple[str, str], Take] = {}
    for path, named in zip(paths, fields_of_names(list(paths), options.name_pattern, log), strict=True):
        folder, dialogue = legible(path.absolute().parent), named.get("dialogue", legible(path.stem))
        if "{speaker}" in (options.name_pattern or "").rpartition("/")[0] and named:
            folder = "".join(folder.rsplit(named["speaker"], 1))
        files = takes.setdefault((folder, dialogue), Take(dialogue, {})).files
        for other, theirs in files.items():
            if theirs.get("speaker") == named.get("speaker"):
                raise InputError(
                    f"{other} and {path.name} are both of dialogue {dialogue}, and no {{speaker}} tells them apart. If "
                    "they were recorded together, give --name-pattern one. If one follows the other, join them first"
                )
        files[path] = named
    return list(takes.values())


def find_takes(files: Sequence[File], options: ReadOptions, log: Log) -> list[Take]:
    """A file is a dialogue, unless `--name-pattern` makes it one speaker's part of one."""
    for file in (file for file in files if not os.path.isfile(file.path)):  # noqa: PTH113 (as for a path in a zip)
        raise InputError(f"{file}: a recording is read only as a file of its own. If it is in a zip, unpack that")
    files = _without_other_formats(files, log)
    folders = defaultdict(list)
    for file in files:
        folders[file.path.parent].append(file)
    diarized = {folder: _diarized(own[0], options, log) for folder, own in folders.items()}
    stems = {folder: [file.path.stem for file in own] for folder, own in folders.items()}
    takes = []
    for take in _together([file.path for file in files], options, log):
        path = next(iter(take.files))
        names = [take.dialogue, legible(path.stem), legible(path.name)] if len(take.files) == 1 else [take.dialogue]
        turns = next((diarized[path.parent][name] for name in names if name in diarized[path.parent]), None)
        takes.append(take._replace(turns=turns, mend=_pairing(path, stems[path.parent])))
    return takes
