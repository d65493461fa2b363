"""Recordings with no transcript: which files make up a dialogue, and what their names and RTTM files say."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from infotalk.corpus.audio import media
from infotalk.corpus.files import File, Log
from infotalk.corpus.naming import fields_of_names
from infotalk.corpus.readers import rttm
from infotalk.errors import InputError, Note
from infotalk.options.read import ReadOptions


class Take(NamedTuple):
    """Files that were recorded together, each with what `--name-pattern` finds in its name.

    `turns` has `speaker`, `start` and `end` from an RTTM file, if there is one. `mend` says how to pair the file
    with others that look like its partners'.
    """

    dialogue: str
    files: dict[Path, dict[str, str]]
    turns: pd.DataFrame | None = None
    mend: str = "--name-pattern '{dialogue}_{speaker}'"


def _without_other_formats(files: Sequence[File], log: Log) -> list[File]:
    """`talk.wav` and `talk.mp4` are one recording. A plain sound file is the quicker to read."""
    chosen: dict[Path, File] = {}
    for file in sorted(files, key=lambda one: one.suffix in media.SUFFIXES):
        if (first := chosen.setdefault(file.path.with_suffix(""), file)) is not file:
            log.notes.append(Note("skipped", str(file), f"it has the name of {first.path.name}, which is used"))
    return [file for file in files if chosen[file.path.with_suffix("")] is file]


def _diarized(file: File, options: ReadOptions) -> dict[str, pd.DataFrame]:
    """Who speaks when, by the recordings' names, from all RTTM files in a file's folder."""
    found: dict[str, pd.DataFrame] = {}
    for path in sorted(file.path.parent.glob("[!.]*.[rR][tT][tT][mM]")):
        if other := file.beside(path.name):
            recordings = dict(iter(rttm.read(other, options).utterances.groupby("dialogue")))
            # Diarizers write any name inside, such as `waveform`, so a file of one recording goes by its own.
            found = (
                recordings | found | {Path(path.stem).name: one for one in recordings.values() if len(recordings) == 1}
            )
    return found


def _pairing(path: Path, stems: Sequence[str]) -> str:
    """The pattern that would make a file one speaker's, going by the names beside it."""
    name = re.fullmatch(r"(.+)([-_. ])[^-_. ]+", path.stem)
    if name and sum(stem.startswith(name[1] + name[2]) for stem in stems) > 1:
        return f"--name-pattern '{{dialogue}}{name[2]}{{speaker}}'"
    return "--name-pattern '{dialogue}/{speaker}'" if len(stems) > 1 else Take._field_defaults["mend"]


def find_takes(files: Sequence[File], options: ReadOptions, log: Log) -> list[Take]:
    """A file is a dialogue, unless `--name-pattern` gives several files of a folder the same one."""
    for file in (file for file in files if not os.path.isfile(file.path)):  # noqa: PTH113 (as for a path in a zip)
        raise InputError(f"{file}: a recording is read only as a file of its own. If it is in a zip, unpack that")
    files = _without_other_formats(files, log)
    fields = fields_of_names([file.path for file in files], options.name_pattern, log)
    # A folder a speaker is one way to keep tracks, so only the part of a path before the pattern sets takes apart.
    depth = (options.name_pattern or "").replace("\\", "/").count("/")
    together: dict[tuple[tuple[str, ...], str], dict[Path, dict[str, str]]] = defaultdict(dict)
    stems, diarized = defaultdict(list), {}
    for file, named in zip(files, fields, strict=True):
        place = file.path.absolute().parts[: -1 - (depth if named else 0)]
        others = [value for key, value in named.items() if key != "speaker" and "dialogue" in named and depth]
        together[(*place, *others), named.get("dialogue", file.path.stem)][file.path] = named
        stems[file.path.parent].append(file.path.stem)
        if file.path.parent not in diarized:
            diarized[file.path.parent] = _diarized(file, options)
    takes = []
    for (_, dialogue), own in together.items():
        path = next(iter(own))
        names = [dialogue, path.stem, path.name] if len(own) == 1 else [dialogue]
        turns = next((diarized[path.parent][name] for name in names if name in diarized[path.parent]), None)
        takes.append(Take(dialogue, own, turns, _pairing(path, stems[path.parent])))
    return takes
