"""Results without words or names, for `--no-text`.

Sentences and figures are made from these copies, so they cannot show what is not in them. A column of
text is replaced unless its section lists it as holding only infotalk's own terms.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields
from functools import partial
from typing import Any

import pandas as pd

from infotalk.catalogue.commands import groups_of
from infotalk.catalogue.declarations import LabelMeasure
from infotalk.catalogue.measures import filled, label_measures
from infotalk.catalogue.registry import COMMANDS
from infotalk.report.contents import every_section
from infotalk.store.records import releases_word
from infotalk.store.tables import Tables

_WORDS = ("text", "raw_text", "word", "token", "sentence", "topic_auto_words")
_NAMES = ("dialogue", "speaker", "participant", "role", "topic")
_KINDS = {"speaker_a": "speaker", "speaker_b": "speaker", "source": "speaker"}
# Columns of labels that belong to the column that `by` names, or to the first or last of two: `condition × role`.
_LEVELS = {"label": 0, "level": 0, "level_a": 0, "level_b": 0, "within_a": -1, "within_b": -1, "first": 0, "then": 0}
_OF_THE_REPLY = ("level_b", "then")  # where `by` names a column of codes and the one that follows it: `move -> stance`
_COMMIT_LENGTH = 40  # a hub model's revision; that of a file or folder is a longer hash


class Aliases:
    """`speaker 1`, `speaker 2` ... for each kind of label, in the order met."""

    def __init__(self, utterances: pd.DataFrame, details: Mapping[str, Any] | None = None) -> None:
        self.known: dict[str, dict[str, str]] = {}
        # These come first, so that their aliases follow from the record alone.
        self.label_measures: dict[str, tuple[str, LabelMeasure]] = {}
        for name, made in label_measures(details or {}).items():
            alias = self.of(made["column"], pd.Series([made["label"]])).iloc[0]
            hidden_name = filled(made["measure"], made["column"], alias.split()[-1])
            self.label_measures[name] = hidden_name, made | {"label": alias}
        longest_first = "|".join(map(re.escape, sorted(self.label_measures, key=len, reverse=True)))
        self._of_a_label = re.compile(f"(?<![^_])(?:{longest_first})(?![^_])")
        for kind in _NAMES:
            if kind in utterances:
                self.of(kind, utterances[kind].drop_duplicates())

    def of(self, kind: str, labels: pd.Series) -> pd.Series:
        known = self.known.setdefault(kind, {})
        labels = labels.astype("str")
        for label in labels.dropna().unique():
            known.setdefault(label, f"{kind} {len(known) + 1}")
        return labels.map(known).astype("str")

    def measure(self, name: str) -> str:
        """A measure of one role is named after it: `h_alone_by_giver`. So is one of a label: `act_check_rate`."""
        if self.label_measures:
            name = self._of_a_label.sub(lambda match: self.label_measures[match[0]][0], name)
        roles = sorted(self.known.get("role", {}).items(), key=lambda pair: -len(pair[0]))
        return next((name.removesuffix(role) + alias for role, alias in roles if name.endswith(f"_by_{role}")), name)

    def table(self) -> pd.DataFrame:
        """The key to the names, for the report's owner."""
        rows = [(alias, label) for known in self.known.values() for label, alias in known.items()]
        return pd.DataFrame(rows, columns=["alias", "name"], dtype="str")


def _hidden(name: str, table: pd.DataFrame, aliases: Aliases) -> pd.DataFrame:
    ours = " ".join(section.ours.get(name, "") for section in every_section()).split()
    hidden = table.copy()
    for column in table.columns.difference(ours, sort=False):
        if column in _WORDS:
            hidden[column] = ""
        elif column in _LEVELS and "by" in ours and len(table):
            kinds = table["by"].fillna("").astype("str").str.split(" × ").str[_LEVELS[column]]
            groups = table[column].groupby(kinds.str.split(" -> ").str[-1 if column in _OF_THE_REPLY else 0])
            hidden[column] = pd.concat([pd.Series(dtype="str"), *(aliases.of(kind, labels) for kind, labels in groups)])
        elif column in _NAMES or table[column].dtype.kind not in "biufc":
            hidden[column] = aliases.of(_KINDS.get(column, column), table[column]) if column != "contrast" else ""
    if name == "comparisons" and len(table):
        first, second = (hidden[f"{side}_a"] + " - " + hidden[f"{side}_b"] for side in ("level", "within"))
        hidden["contrast"] = ("(" + first + ") × (" + second + ")").fillna(first)
    if "measure" in ours and "measure" in table:
        hidden["measure"] = table["measure"].map(aliases.measure, na_action="ignore")
    return hidden.rename(columns=aliases.measure) if name in ("features", "speakers", "dialogues") else hidden


def _pieces(tables: Tables, name: str, aliases: Aliases) -> Iterator[pd.DataFrame]:
    return (_hidden(name, piece, aliases) for piece in tables.pieces(name))


def anonymous_tables(tables: Tables, aliases: Aliases) -> Tables:
    """The tables but `notes`, whose sentences quote files and speakers."""
    return Tables({name: partial(_pieces, tables, name, aliases) for name in tables if name != "notes"})


def _without_paths(value: Any) -> Any:
    """Details with no signature, and with no model's name unless that is public."""
    if isinstance(value, list):
        return [_without_paths(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {key: _without_paths(item) for key, item in value.items() if key not in ("signature", "assumes")}
    if "revision" in kept and len(kept["revision"]) != _COMMIT_LENGTH and kept["name"] not in ("ngram", "gru"):
        kept["name"] = "a local model"
    return kept


def _fixed_choices() -> set[str]:
    """The words that options offer by name, such as `newline` and `lof`."""
    groups = {group for command in COMMANDS.values() for group in groups_of(command)}
    return {word for group in groups for field in fields(group) for word in field.metadata["kind"].metavar.split("|")}


def _public(settings: Mapping[str, Any]) -> dict[str, Any]:
    choices = _fixed_choices() | {"ngram", "gru"}
    return {
        key: value if not value or isinstance(value, int | float) or str(value) in choices else "withheld"
        for key, value in settings.items()
    }


def anonymous_record(record: Mapping[str, Any]) -> dict[str, Any]:
    """What the report needs of `run.json`. A setting that is free text may be a path or a name, and is withheld."""
    details = _without_paths(record["details"])
    aliases = Aliases(pd.DataFrame(), details)
    for of_step in details.values():
        if "label_measures" in of_step:
            of_step["label_measures"] = dict(aliases.label_measures[name] for name in of_step["label_measures"])

    def renamed(columns: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        return {table: {aliases.measure(name): of[name] for name in of} for table, of in columns.items()}

    if labels := details.get("prediction", {}).get("labels"):
        details["prediction"]["labels"] = [f"outcome {number}" for number in range(1, len(labels) + 1)]
    changed = [f"{key}:{value}" for key, value in _public(record["changed"]).items()]
    releases = releases_word(record["version"], record["steps"])
    return {
        "version": record["version"],
        "seed": record["seed"],
        "signature": "|".join([releases, record["command"], *changed, f"seed:{record['seed']}"]),
        "settings": _public(record["settings"]),
        "history": [{"settings": _public(earlier["settings"])} for earlier in record["history"]],
        "measures": renamed(record["measures"]),
        "details": details,
        "steps": {
            name: {"told": done["told"], "release": done["release"], "columns": renamed(done["columns"])}
            for name, done in record["steps"].items()
        },
    }
