"""A record of format 1, as format 2 has it. Format 1 did not say which step had made what, so that is worked out."""

import re
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import pandas as pd

from infotalk.catalogue.commands import groups_of, keyword_for, steps_of
from infotalk.catalogue.declarations import Step
from infotalk.catalogue.registry import COMMANDS, STEPS
from infotalk.store.records import Done

# The columns that each step added, whatever the table. The first pattern that matches counts.
_COLUMNS = {
    "information": r"n_tokens$|context_tokens$|bits_(alone|context)|h_(alone|context)|mi$",
    "segmentation": r"topic_auto|.*_auto$",
    "episodes": r"topic_(episode|position|role)$",
    "topics": r"n_topics$|topics_opened$",
    "flow": r"value_|surprisal_|position_slope$|bits_per_second$",
    "peak_marks": r"is_peak|peak_",
    "pairs": r"participation_equality$",
    "overlap": r"pso|rp_",
    "tags": r"pos$|dependency_rule$",
    "similarity": r"keyword|pos_kl2",
    "voices": r"prosody_|(pitch|intensity|rate)_(proximity|convergence|synchrony)",
    "languages": r"is_switch$|switch_|undetermined_share$",
    "gain": r"ig(_|$)",
    "alignment": r"(lex|char|syn)rep_|.*_cosine|coordination|expression_|recurrence_|determinism|mean_line|line_entropy"
    r"|talk_share|floor_transfer|overlap|length_cumulative$",
}
_RECORDS = {"flow": "trends", "overlap": "spectra", "peak_marks": "peaks", "voices": "similarity"}


def _owner(table: str, column: str) -> str | None:
    if (table, column) == ("utterances", "n_words"):
        return "information"
    return next((name for name, pattern in _COLUMNS.items() if re.match(pattern, column)), None)


def _options(step: Step, record: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The last command that can have taken a step, and the step's options then."""
    for entry in [record, *reversed(record["history"])]:
        command, settings = COMMANDS[entry["command"]], entry["settings"]
        keywords = [
            {
                declared.name: keyword_for(command, group, declared)
                for declared in fields(group)
                if declared.metadata["recorded"]
            }
            for group in step.options
            if group in groups_of(command)
        ]
        own = keywords and len(keywords) == len(step.options) and set(keywords[0].values()) <= set(settings)
        if own or (not step.options and step.name in steps_of(command)):
            found = {name: settings.get(key) for group in keywords for name, key in group.items() if key in settings}
            return command.name, found
    return record["command"], {}


def _steps(record: dict[str, Any], told: set[str], controls: pd.Series, n_notes: int) -> dict[str, Done]:
    details, tables = record["details"], record["tables"]
    read = details.get("corpus", {}).get("columns", {})
    columns: dict[str | None, dict[str, dict[str, str | None]]] = {}
    for table in {"utterances", "words", "speakers", "dialogues", "pairs"} & set(tables):
        families = record["measures"].get(table, {})
        for column in tables[table]["columns"]:
            is_read = column in read.get(table, read.get("utterances", ())) and column not in families
            owner = None if is_read else _owner(table, column) or ("corpus" if column in families else None)
            columns.setdefault(owner, {}).setdefault(table, {})[column] = families.get(column)
    owners = controls.map(lambda measure: _owner("pairs", measure))
    present = [name for name in STEPS if name in details or name in columns]
    steps: dict[str, Done] = {}
    for name in sorted(present, key=lambda name: [*owners, name].index(name) if name in set(owners) else -1):
        step, (command, options) = STEPS[name], _options(STEPS[name], record)
        needs = (
            [other for other in present if STEPS[other].kind == "measure"] if step.kind == "conclusion" else step.needs
        )
        rows = {"controls": int((owners == name).sum()), "notes": n_notes * (name == "corpus")}
        steps[name] = Done(
            command=command,
            release=record["version"],
            told=name in told,
            key=name,
            options=options,
            needs={need: need for need in needs if need in present},
            inputs=record["inputs"] if name == "corpus" else {},
            tables=[
                table
                for table in (*step.tables, *step.rare_tables)
                if table in tables and table not in {"pairs", *rows}
            ],
            columns=columns.get(name, {}),
            rows={table: count for table, count in rows.items() if table in tables},
            set_aside={},
        )
    return steps


def from_format_1(record: dict[str, Any], read: Callable[[str], pd.DataFrame]) -> dict[str, Any]:
    """`read` gives one of the record's tables."""
    details = record["details"]
    if record["command"] != "train":  # a cross-fitted model's identity says the same
        details.pop("training", None)
    for new, old in _RECORDS.items():
        if old in details and (new != "voices" or "praat" in details[old]):
            details[new] = details[old]
    if "keyword_share" not in details.get("similarity", {}):
        details.pop("similarity", None)
    controls = read("controls")["measure"] if "controls" in record["tables"] else pd.Series(dtype="str")
    record["steps"] = _steps(record, set(details), controls, len(read("notes")))
    if "report.html" in record["files"]:
        record["report"] = {"command": "analyze", "no_text": "aliases" in record["tables"], "skipped": {}}
    # Other commands' tables may lie beside the result, and stay until they are replaced. Their figures are out of date.
    runs = record.pop("earlier")
    before = [name for run in runs for name in run["files"]]
    record["files"] += [name for name in before if name.startswith("figures/") or name == "report.html"]
    record["earlier"] = [{"files": [name for name in before if name not in record["files"]]}]
    record["hashes"] = {entry["file"]: entry["sha256"] for run in [*runs, record] for entry in run["tables"].values()}
    if any(name.startswith("textgrids/") for name in record["files"]):
        record["export"] = {"command": record["command"]}
    return record
