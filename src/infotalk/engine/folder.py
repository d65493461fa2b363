"""What a run does about the result that its output folder already has."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from infotalk.catalogue.registry import CORPUS
from infotalk.engine.job import Job
from infotalk.engine.ledger import Ledger
from infotalk.errors import OutputError
from infotalk.options.read import ReadOptions
from infotalk.store.tables import KEYS, Tables

_CUTTING = ("columns", "name_pattern", "exclude", "skip_through", "unit", "tiers", "keep_markup")
_TALK = ("dialogue", "position", "speaker", "text", "start", "end")


def _as_read(ledger: Ledger, table: str) -> pd.DataFrame:
    """A table as it was read, with the names that its columns had then."""
    aside = {new: old for done in ledger.steps.values() for old, new in done["set_aside"].get(table, {}).items()}
    names = ledger.records[CORPUS]["columns"][table]
    return pd.concat([piece[names] for piece in ledger.tables.pieces(table)], ignore_index=True).rename(columns=aside)


def differing(one: pd.DataFrame, other: pd.DataFrame) -> Iterator[str]:
    """The columns that only one of two tables has, or whose values differ. A file format may change a type."""
    for name in dict.fromkeys([*one, *other]):
        if name not in one or name not in other or len(one) != len(other):
            yield name
        elif not one[name].equals(other[name]):
            a, b = one[name], other[name]
            if a.dtype.kind in "iuf" and b.dtype.kind in "iuf":  # a workbook holds 16 digits
                same = (a - b).abs().le(1e-12 * a.abs()).fillna(False) | (a.isna() & b.isna()) | a.eq(b).fillna(False)
            else:
                same = a.astype("str").fillna("") == b.astype("str").fillna("")
            yield from [] if same.all() else [name]


def _changed_columns(ours: Ledger, theirs: Ledger) -> set[str] | None:
    """The user's columns that differ between two results; None if the talk itself does."""
    changed = set(differing(_as_read(ours, "utterances"), _as_read(theirs, "utterances")))
    if changed & set(_TALK):
        return None
    has_details = any(len(one.records[CORPUS]["columns"]["words"]) > 4 for one in (ours, theirs))
    if has_details and (
        "words" not in theirs.tables or any(differing(*(_as_read(one, "words") for one in (ours, theirs))))
    ):
        return None
    return changed | ({"language"} if ours.records[CORPUS]["language"] != theirs.records[CORPUS]["language"] else set())


def _is_revised(job: Job, last: Ledger) -> bool:
    """Whether the input is the folder's corpus, read in the same way, after corrections or additions."""
    ours, theirs = (one.steps[CORPUS] for one in (job.ledger, last))
    now, before = ({Path(name).resolve() for name in done["inputs"]} for done in (ours, theirs))
    sheets = {Path(name).resolve() for name in theirs["options"].get("metadata", ())}
    left_out = [path for path in before - now - sheets if path.exists()]
    alike = all(theirs["options"].get(key, one) == one for key, one in ours["options"].items() if key in _CUTTING)
    return alike and bool(now & before - sheets) and not left_out


def _keep_metadata(job: Job, last: Ledger) -> None:
    """The folder's results rest on its `--metadata`, which need not be given again."""
    ledger, given = job.ledger, last.steps[CORPUS]["options"].get("metadata")
    if not given or job.given[ReadOptions].get("metadata"):
        return
    read, theirs = ledger.records[CORPUS]["columns"]["utterances"], _as_read(last, "utterances")
    is_default = "role" in read and ledger.tables["utterances"]["role"].equals(ledger.tables["utterances"]["speaker"])
    names = [name for name in theirs if name not in ledger.tables["utterances"] or (name == "role" and is_default)]
    ledger.set_read_columns(theirs[names])
    ledger.steps[CORPUS]["options"]["metadata"] = given
    job.inputs.update({name: one for name, one in last.steps[CORPUS]["inputs"].items() if name in given})


def go_on_from(job: Job, folder: Path, tables: Tables, record: dict[str, Any]) -> None:
    """Keep what other commands made of this corpus. What the same command made is replaced."""
    command = job.command.name
    others = [name for name, done in record["steps"].items() if done["command"] != command and name != CORPUS]
    has_corpus = CORPUS in record["steps"] and CORPUS in job.ledger.steps and job.command.keeps_corpus
    gone = {name for name, entry in record["tables"].items() if not (folder / entry["file"]).exists()}
    if not others and record["command"] == command:
        return
    if gone & {*KEYS, *(table for done in record["steps"].values() for table in [*done["rows"], "words"])}:
        return job.leave_behind(others, "tables of theirs were removed")
    last = Ledger.of(tables, record) if has_corpus else None
    if last and _changed_columns(job.ledger, last) is not None:
        _keep_metadata(job, last)
        for name in others:
            others += [need for need in last.steps[name]["needs"] if need not in others]
        borrowed = [name for name in last.steps if name in others and name not in job.ledger.steps]
        job.leave_behind(
            cut := [name for name in borrowed if gone & set(last.steps[name]["tables"])],
            "tables of theirs were removed",
        )
        borrowed = [name for name in borrowed if name not in cut]
        changed = _changed_columns(job.ledger, last) or ()
        for name in borrowed:
            job.borrow(last, name)
        job.outdate(borrowed, changed)
        job.anew.update(name for name in borrowed if last.steps[name]["command"] == command)
    elif last and (not others or _is_revised(job, last)):
        job.leave_behind(others, "the transcripts have changed")
    else:
        commands = sorted({record["command"], *(record["steps"][name]["command"] for name in others)} - {command})
        raise OutputError(
            f"{folder} holds what {' and '.join(commands)} "
            f"made{' of other transcripts, or with other reading options' * has_corpus}, "
            "which would be lost. Give another -o, or delete that folder"
        )
