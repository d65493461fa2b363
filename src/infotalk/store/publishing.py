"""The output folder: one run at a time, and results that appear whole or not at all."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from infotalk.errors import OutputError
from infotalk.store.opening import READY, RECORD, WORK, file_hash, read_record

_STAGING = Path(WORK, "staging")
_OUTDATED = "outdated.json"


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
        _move_in(folder)
        shutil.rmtree(folder / _STAGING, ignore_errors=True)
        yield
    finally:
        shutil.rmtree(folder / _STAGING, ignore_errors=True)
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


def publish(folder: Path, record: dict[str, Any], inputs: Iterable[str]) -> dict[str, Any]:
    """Move the staged files into place, and return the record as written.

    What the same command wrote here before is replaced. What other commands wrote and this one does
    not is kept, with its own record under `earlier`. Inputs and files that are not ours are never touched.
    """
    files = _files(staging(folder))
    last = read_record(folder)
    before = [*last.pop("earlier"), last] if last else []
    ours = {name for run in before for name in run["files"]} | ({RECORD} if last else set())
    protected = {Path(name).resolve() for name in inputs}
    for name in [*files, RECORD]:
        if (folder / name).exists() and (name not in ours or (folder / name).resolve() in protected):
            whose = "an input of this run" if name in ours else "not a result of infotalk's"
            raise OutputError(f"{folder / name} is {whose} and would be overwritten. Give another -o")
    for entry in (entry for run in before for entry in run["tables"].values()):
        path = folder / entry["file"]
        if path.exists() and file_hash(path) != entry["sha256"]:
            raise OutputError(
                f"{path} has changed since it was written, and could be lost. Move it, or give another -o"
            )
    earlier, outdated = [], []
    for run in before:
        left = [name for name in run["files"] if name not in files]
        if run["command"] == record["command"]:
            outdated += [name for name in left if (folder / name).resolve() not in protected]
        elif left:
            tables = {name: entry for name, entry in run["tables"].items() if entry["file"] in left}
            earlier.append({**run, "files": left, "tables": tables})
    record = {**record, "files": files, "earlier": earlier}
    text = json.dumps(record, indent=2, ensure_ascii=False)
    (staging(folder) / RECORD).write_text(text + "\n", encoding="utf-8", errors="backslashreplace")
    (staging(folder) / _OUTDATED).write_text(json.dumps(outdated), encoding="utf-8")
    staging(folder).replace(folder / READY)  # from here on the result exists, even if the process is killed
    _move_in(folder)
    return record


def _move_in(folder: Path) -> None:
    ready = folder / READY
    if (ready / _OUTDATED).exists():
        for name in json.loads((ready / _OUTDATED).read_bytes()):
            if (folder / name).resolve().is_relative_to(folder.resolve()):
                (folder / name).unlink(missing_ok=True)
        (ready / _OUTDATED).unlink()
    for name in sorted(_files(ready), key=lambda name: name == RECORD):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (ready / name).replace(folder / name)
    shutil.rmtree(ready, ignore_errors=True)
