"""What a run does about the result that its output folder already has."""

from pathlib import Path
from typing import Any

import pandas as pd

from infotalk.catalogue.registry import CORPUS
from infotalk.corpus.files import user_path
from infotalk.engine.job import Job
from infotalk.engine.ledger import Ledger
from infotalk.engine.start import read_input
from infotalk.errors import OutputError
from infotalk.options.read import ReadOptions
from infotalk.store.tables import KEYS, Tables, differing

_CUTTING = ("columns", "name_pattern", "exclude", "skip_through", "unit", "tiers", "keep_markup")
_TALK = ("dialogue", "position", "speaker", "text", "start", "end")
_PLAIN_WORD_COLUMNS = 4  # dialogue, position, word_index and word, which all follow from the text


def _as_read(ledger: Ledger, table: str) -> pd.DataFrame:
    """A table as it was read, with the names that its columns had then."""
    aside = {new: old for done in ledger.steps.values() for old, new in done["set_aside"].get(table, {}).items()}
    names = ledger.records[CORPUS]["columns"][table]
    return pd.concat([piece[names] for piece in ledger.tables.pieces(table)], ignore_index=True).rename(columns=aside)


def _changed_columns(ours: Ledger, theirs: Ledger) -> set[str] | None:
    """The user's columns that differ between two results; None if the talk itself does."""
    changed = set(differing(_as_read(ours, "utterances"), _as_read(theirs, "utterances")))
    if changed & set(_TALK):
        return None
    our_corpus, their_corpus = ours.records[CORPUS], theirs.records[CORPUS]
    has_word_details = any(len(about["columns"]["words"]) > _PLAIN_WORD_COLUMNS for about in (our_corpus, their_corpus))
    if has_word_details and (
        "words" not in theirs.tables or differing(_as_read(ours, "words"), _as_read(theirs, "words"))
    ):
        return None
    if our_corpus["language"] != their_corpus["language"]:
        changed.add("language")
    return changed


def _is_revised(job: Job, last: Ledger) -> bool:
    """Whether the input is the folder's corpus, read in the same way, after corrections or additions."""
    ours, theirs = job.ledger.steps[CORPUS], last.steps[CORPUS]
    now, before = ({Path(name).resolve() for name in done["inputs"]} for done in (ours, theirs))
    before -= {Path(name).resolve() for name in theirs["options"].get("metadata", ())}
    is_any_left_out = any(path.exists() for path in before - now)
    cutting = {key: value for key, value in ours["options"].items() if key in _CUTTING}
    is_cut_alike = all(theirs["options"].get(key, value) == value for key, value in cutting.items())
    return is_cut_alike and bool(now & before) and not is_any_left_out


def _keep_metadata(job: Job, last: Ledger) -> None:
    """The folder's results rest on its `--metadata`, which need not be given again.

    The sheets are read again if they were corrected, or if they may have replaced values that the transcripts give.
    """
    ledger, sheets = job.ledger, last.steps[CORPUS]["options"].get("metadata")
    if not sheets or job.given[ReadOptions].get("metadata"):
        return
    hashes = {name: then for name, then in last.steps[CORPUS]["inputs"].items() if name in sheets}
    ours, theirs = ledger.tables["utterances"], _as_read(last, "utterances")
    shared = ours.columns.intersection(theirs.columns)
    are_at_hand = all(user_path(name).is_file() for name in sheets)
    if job.changed_files(hashes) or (are_at_hand and differing(ours[shared], theirs[shared])):
        job.given = job.given | {ReadOptions: job.given[ReadOptions] | {"metadata": tuple(sheets)}}
        job.ledger, job.history, job.notes = Ledger(), [], []
        read_input(job)
        return
    replaced = set(theirs) - set(ours)
    if "role" in ours and ours["role"].equals(ours["speaker"]):  # ours was only assumed
        replaced.add("role")
    if last.records[CORPUS].get("people_recognised"):  # no sheet named them
        replaced.discard("participant")
    elif "participant" in theirs and ledger.records[CORPUS].get("people_recognised"):
        replaced.add("participant")
        ledger.records[CORPUS]["people_recognised"] = False
    ledger.set_read_columns(theirs[[name for name in theirs if name in replaced]])
    ledger.steps[CORPUS]["options"]["metadata"] = sheets
    ledger.steps[CORPUS]["inputs"].update(hashes)
    job.inputs.update(hashes)


def _borrow(job: Job, last: Ledger, others: list[str], removed_tables: set[str]) -> None:
    """Take over the steps of `others` commands from a result of the same talk, with the steps that they rest on."""
    _keep_metadata(job, last)
    for name in others:
        others += [need for need in last.steps[name]["needs"] if need not in others]
    wanted = [name for name in last.steps if name in others and name not in job.ledger.steps]
    damaged = [name for name in wanted if removed_tables & set(last.steps[name]["tables"])]
    job.leave_behind(damaged, "tables of theirs were removed")
    borrowed = [name for name in wanted if name not in damaged]
    changed = _changed_columns(job.ledger, last) or ()
    for name in borrowed:
        job.borrow(last, name)
    job.outdate(borrowed, changed)
    job.anew.update(name for name in borrowed if last.steps[name]["command"] == job.command.name)


def go_on_from(job: Job, folder: Path, tables: Tables, record: dict[str, Any]) -> None:
    """Keep what other commands made of this corpus. What the same command made is replaced."""
    command = job.command.name
    others = [name for name, done in record["steps"].items() if done["command"] != command and name != CORPUS]
    if not others and record["command"] == command:
        return
    removed = {name for name, entry in record["tables"].items() if not (folder / entry["file"]).exists()}
    shared_tables = {"words", *KEYS, *(table for done in record["steps"].values() for table in done["rows"])}
    if removed & shared_tables:
        job.leave_behind(others, "tables of theirs were removed")
        return
    has_corpus = CORPUS in record["steps"] and CORPUS in job.ledger.steps and job.command.keeps_corpus
    last = Ledger.of(tables, record) if has_corpus else None
    if last and _changed_columns(job.ledger, last) is not None:
        job.inherit_seed(record["seed"])
        _borrow(job, last, others, removed)
    elif last and (not others or _is_revised(job, last)):
        job.leave_behind(others, "the transcripts have changed")
    else:
        commands = sorted({record["command"], *(record["steps"][name]["command"] for name in others)} - {command})
        made = "made of other transcripts, or with other reading options" if has_corpus else "made"
        raise OutputError(
            f"{folder} holds what {' and '.join(commands)} {made}, which would be lost. "
            "Give another -o, or delete that folder"
        )
