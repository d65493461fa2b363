"""The output folder: one run at a time, one result in it, and nothing of the user's lost."""

import json
import os
import shutil
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from infotalk.errors import OutputError
from infotalk.store.opening import READY, RECORD, WORK, file_hash, listed_files

_STAGING, _REPLACED = Path(WORK, "staging"), Path(WORK, "replaced")
_OUTDATED = "outdated.json"
_COPYING = 5  # seconds by which the files of a copied folder may differ in age


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Hold the folder for one run. The lock ends with the process, however that ends."""
    work, is_new = folder / WORK, not folder.exists()
    work.mkdir(parents=True, exist_ok=True)
    lock = FileLock(work / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise OutputError(f"{folder}: another infotalk run is using it. Wait, or give another -o") from None
    try:
        shutil.rmtree(folder / _STAGING, ignore_errors=True)
        _move_in(folder)
        yield
    finally:
        for scratch in (_STAGING, _REPLACED):
            shutil.rmtree(folder / scratch, ignore_errors=True)
        lock.release()
        if not (folder / RECORD).exists() and set(_files(work)) <= {"lock"}:
            # A run that failed before it did anything leaves no trace.
            shutil.rmtree(folder if is_new and list(folder.iterdir()) == [work] else work, ignore_errors=True)


def staging(folder: Path) -> Path:
    """Where a run's files wait until all of them are written."""
    (folder / _STAGING).mkdir(exist_ok=True)
    return folder / _STAGING


def _files(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _is_edited(folder: Path, name: str, last: dict[str, Any]) -> bool:
    if name in last["hashes"]:
        return bool(file_hash(folder / name) != last["hashes"][name])
    # Format 1 has hashes of tables alone. Its record was written after every other file.
    return name != RECORD and (folder / name).stat().st_mtime > (folder / RECORD).stat().st_mtime + _COPYING


def check(folder: Path, last: dict[str, Any] | None, names: Collection[str], inputs: Iterable[str]) -> None:
    """Refuse unless the `last` result can make way, and files of these `names` be written, with nothing lost."""
    ours = [*last["files"], RECORD, *set(listed_files(last)).intersection(names)] if last else []
    for name in {*names, RECORD}.difference(ours):
        in_the_way = [parent for parent in Path(name).parents if (folder / parent).is_file()]
        if os.path.lexists(path := folder / (in_the_way or [Path(name)])[0]):
            raise OutputError(f"{path} is not a result of infotalk's and would be overwritten. Give another -o")
    read = {Path(name).resolve() for name in inputs}
    for name in (name for name in ours if (folder / name).exists()):
        path = folder / name
        if path.resolve() in read:
            raise OutputError(f"{path} is an input of this run and would be replaced. Give another -o")
        if not path.is_file() or (last and _is_edited(folder, name, last)):
            raise OutputError(
                f"{path} has changed since it was written, and could be lost. Move it, or give another -o"
            )
        if not all(entry.stat().st_mode & stat.S_IWUSR for entry in (path, path.parent)):
            raise OutputError(f"{path} is read-only, and would be replaced. Allow writing, or give another -o")
        path.open("r+b").close()  # Windows refuses this while Excel has the file open


def publish(folder: Path, last: dict[str, Any] | None, record: dict[str, Any]) -> dict[str, Any]:
    """Put the staged files in the place of the `last` result, and return the record as written."""
    staged = staging(folder)
    files = _files(staged)
    check(folder, last, files, record["inputs"])  # again: the work may have taken hours
    known = {entry["file"]: entry["sha256"] for entry in record["tables"].values()}
    record = {**record, "files": files, "hashes": {name: known.get(name) or file_hash(staged / name) for name in files}}
    if last and (left := sorted(set(listed_files(last)) - {*last["files"], *files})):  # as format 1 left them
        record["earlier"] = [{"files": left}]
        record["hashes"] |= {name: digest for name, digest in last["hashes"].items() if name in left}
    text = json.dumps(record, indent=2, ensure_ascii=False)
    (staged / RECORD).write_text(text + "\n", encoding="utf-8", errors="backslashreplace")
    outdated = sorted(set(last["files"] if last else ()) - set(files))
    (staged / _OUTDATED).write_text(json.dumps(outdated), encoding="utf-8")
    staged.replace(folder / READY)  # from here on the result exists, even if the process is killed
    try:
        _move_in(folder)
    except OSError:
        (folder / READY).replace(staged)
        raise
    return record


def keep_copy(path: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(path, copy)
    except OSError:  # memory sticks and some network drives have no links
        shutil.copy2(path, copy)


def _move_in(folder: Path) -> None:
    """Finish a result that is ready. If one file cannot be replaced, all are put back as they were.

    Every old file goes before any new one comes, so that a kill leaves no mix of the two. The record goes first and
    comes last, so a folder that has one is whole.
    """
    ready, replaced = folder / READY, folder / _REPLACED
    outdated = json.loads((ready / _OUTDATED).read_bytes()) if (ready / _OUTDATED).exists() else []
    outdated = [name for name in outdated if (folder / name).resolve().is_relative_to(folder.resolve())]
    coming = sorted(set(_files(ready)) - {_OUTDATED}, key=lambda name: (name == RECORD, name))
    shutil.rmtree(replaced, ignore_errors=True)
    removed, arrived = [], []
    try:
        for name in reversed([*outdated, *coming]):
            if (folder / name).exists():
                keep_copy(folder / name, replaced / name)
                (folder / name).unlink()
                removed.append(name)
        for name in coming:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (ready / name).replace(folder / name)
            arrived.append(name)
    except OSError:
        for name in reversed(arrived):
            (folder / name).replace(ready / name)
        for name in reversed(removed):
            keep_copy(replaced / name, folder / name)
        raise
    shutil.rmtree(ready, ignore_errors=True)
    for emptied in {(folder / name).parent for name in outdated} - {folder}:
        if emptied.is_dir() and not any(emptied.iterdir()):
            emptied.rmdir()
