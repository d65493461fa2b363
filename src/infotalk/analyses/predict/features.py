"""What is known of each dialogue, speaker or participant: measures, their controls, and words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from infotalk.analyses.couple import step as couple
from infotalk.analyses.pairs.tables import CONTROLS, control_column
from infotalk.analyses.predict.outcomes import UNITS, Keyed, read_keyed
from infotalk.analyses.predict.terms import KINDS, TermIndex
from infotalk.catalogue.measures import label_measures
from infotalk.corpus.readers.columns import find_column, quoted
from infotalk.engine.measuring import default_measures
from infotalk.engine.run import Run
from infotalk.errors import InputError, Note, OptionError
from infotalk.stats.amounts import dialogue_amounts, speaker_amounts, task_roles, voice_counts
from infotalk.store.tables import SPEAKER

MAX_FEATURES = 2000  # each of the user's columns is refitted in every fold
USERS = "features"  # the family of the user's own columns
GIVEN = (USERS, couple.FAMILY)  # the families that a predictor cannot work out, and must be given again


@dataclass(frozen=True)
class Features:
    """A table of keys and measures, each measure's family, and the values that measures have under controls."""

    table: pd.DataFrame
    families: dict[str, str]
    controls: dict[str, dict[str, str]]  # by control, each measure's column of `table`


def _measures(run: Run, table: str, target: str | None) -> dict[str, str]:
    """List our own measures only, because the user's columns may hold the outcome. So do the rates of its labels."""
    numeric = run.tables[table].select_dtypes(["number", "bool"])
    of_outcome = {name for name, made in label_measures(run.details).items() if made["column"] == target}
    measures = default_measures(run, table)
    return {name: family for name, family in measures.items() if name in numeric and name not in of_outcome}


def _by_role(run: Run, own: pd.DataFrame, families: dict[str, str]) -> dict[str, tuple[pd.Series, str]]:
    """Each speaker's measure for each role, unless a directed column of `dialogues` already says it."""
    speakers, dialogues = run.tables["speakers"], run.tables["dialogues"]
    columns, labels = {}, label_measures(run.details)
    for role in task_roles(run.utterances) if "role" in speakers else []:
        means = own[speakers["role"] == role].groupby(speakers["dialogue"]).mean().reindex(dialogues["dialogue"])
        for name in (name for name in own if f"{name}_ab" not in dialogues):
            of_role = means[name].reset_index(drop=True)
            if name not in labels or not of_role.equals(dialogues[name]):  # A column of codes may be for one role.
                columns[f"{name}_by_{role}"] = of_role, families[name]
    return columns


def _own_and_partners(run: Run, own: pd.DataFrame, families: dict[str, str]) -> dict[str, tuple[pd.Series, str]]:
    together = own.groupby(run.tables["speakers"]["dialogue"])
    n_partners = (together.transform("count") - own.notna()).replace(0, np.nan)
    sides = {"own": own, "partner": (together.transform("sum") - own.fillna(0)) / n_partners}
    return {f"{side}_{name}": (table[name], families[name]) for side, table in sides.items() for name in own}


def corpus_features(run: Run, unit: str, target: str | None = None) -> Features:
    """Every measure of the run. A speaker has their own, their partners' and the dialogue's; a person, the means."""
    dialogues, speakers = run.tables["dialogues"], run.tables["speakers"]
    families, of_speakers = _measures(run, "dialogues", target), _measures(run, "speakers", target)
    controls = {
        control: {
            name: control_column(name, control) for name in families if control_column(name, control) in dialogues
        }
        for control in CONTROLS
    }
    columns = [*families, *(column for of_control in controls.values() for column in of_control.values())]
    table = dialogues[["dialogue"]].join(dialogues[columns].astype(float))
    own = speakers[list(of_speakers)].astype(float)
    added = (_by_role if unit == "dialogue" else _own_and_partners)(run, own, of_speakers)
    if unit != "dialogue":
        table = speakers[SPEAKER].merge(table, on="dialogue")
    table = table.join(pd.DataFrame({name: column for name, (column, _) in added.items()}, table.index))
    if unit == "participant":
        table = table.drop(columns=SPEAKER).groupby(speakers["participant"], sort=False).mean().reset_index()
    return Features(table, families | {name: family for name, (_, family) in added.items()}, controls)


def user_features(run: Run, given: Keyed, unit: str) -> Features:
    """The columns of numbers in a user's table."""
    if given.unit != unit:
        raise InputError(
            f"{given.where} has a row for each {given.unit}, and the outcomes for each {unit}. Key both alike"
        )
    others = given.table.drop(columns=list(UNITS), errors="ignore")
    numbers = others.select_dtypes(["number", "bool"]).astype(float)
    if not 0 < len(numbers.columns) <= MAX_FEATURES:
        raise InputError(f"{given.where}: {len(numbers.columns):,} columns of numbers; give from 1 to {MAX_FEATURES:,}")
    if len(words := others.columns.difference(numbers.columns)):
        run.note([Note("features", quoted(words), "not all numbers, so not used as a measure")])
    return Features(given.table[given.keys].join(numbers), dict.fromkeys(numbers, USERS), {})


def column_means(run: Run, names: Sequence[str], unit: str) -> pd.DataFrame:
    """The mean of some of the corpus's own columns over the utterances of each dialogue, speaker or participant."""
    values = run.utterances[list(names)].astype(float)
    return values.groupby([run.utterances[key] for key in UNITS[unit]], sort=False).mean().reset_index()


def own_columns(run: Run) -> list[str]:
    """The columns of numbers that came with the corpus."""
    read = run.utterances[run.details["corpus"]["columns"]["utterances"]]
    return list(read.select_dtypes(["number", "bool"]).columns.drop(["position", "start", "end"], errors="ignore"))


def is_table(source: Any) -> bool:
    """Whether `--add-features` gives a table, and not names of columns."""
    return isinstance(source, pd.DataFrame | str)


def added_features(run: Run, source: Any, unit: str) -> Features:
    """Read the measures of `--add-features`, from a table or from columns of the corpus."""
    if is_table(source):
        return user_features(run, read_keyed(run, source, "features", preferred=unit), unit)
    known, names = own_columns(run), []
    for name in source:
        if not (column := find_column(known, name)):
            raise OptionError(
                f"--add-features names {name!r}, which is no file, and no column of numbers in the corpus. "
                + (f"There are: {quoted(known, 20)}" if known else "--metadata adds columns")
            )
        names.append(column)
    return Features(column_means(run, list(dict.fromkeys(names)), unit), dict.fromkeys(names, USERS), {})


def joined(built_in: Features, added: Features, unit: str) -> Features:
    """The built-in measures, and the user's own beside them. A row that the user's table lacks has empty ones."""
    if taken := [name for name in added.families if name in built_in.table]:
        raise InputError(f"--add-features: {quoted(taken)} would take the name of a built-in measure. Rename it")
    table = built_in.table.merge(added.table, "left", on=UNITS[unit])
    if table[list(added.families)].isna().all(axis=None):
        raise InputError(f"--add-features has no value for any {unit} of the input. Make the names the same")
    return Features(table, built_in.families | added.families, built_in.controls)


def row_amounts(utterances: pd.DataFrame, keys: pd.DataFrame, roles: Sequence[str]) -> pd.DataFrame:
    """The amounts of talk of each row of `keys`. A participant has the means over their dialogues."""
    voices = voice_counts(utterances)
    amounts = dialogue_amounts(voices, roles) if list(keys) == UNITS["dialogue"] else speaker_amounts(voices)
    if list(keys) == UNITS["participant"]:
        amounts = amounts.groupby(utterances.groupby(SPEAKER)["participant"].first().reindex(amounts.index)).mean()
    return keys.merge(amounts.reset_index(), "left", on=list(keys))[list(amounts)]


def side_of(roles: Sequence[str], speaker: str, role: Any) -> int:
    """A speaker's place among the roles, or one past them. A single dialogue has no roles but its speakers' labels."""
    return next((roles.index(label) for label in (role, speaker) if label in roles), len(roles))


def sides(utterances: pd.DataFrame, roles: Sequence[str]) -> np.ndarray:
    """Return the side of each utterance's speaker, as `side_of` defines it."""
    labels = utterances.reindex(columns=["speaker", "role"]).astype("str").fillna("")
    codes, distinct = pd.MultiIndex.from_frame(labels).factorize()
    return np.array([side_of(roles, *pair) for pair in distinct], int)[codes]


def row_terms(
    utterances: pd.DataFrame, keys: pd.DataFrame, *, roles: Sequence[str], vocabulary: TermIndex
) -> dict[str, csr_array]:
    """Count each row's words, and also its terms apart by role, or apart for a speaker and their partners.

    `utterances` must have the column `forms`. A voice is one speaker in one dialogue and role.
    """
    groups = utterances.filter([*SPEAKER, "participant"]).assign(side=sides(utterances, roles))
    voice = groups.groupby(list(groups), sort=False, dropna=False).ngroup().to_numpy()
    voices = groups.drop_duplicates().reset_index(drop=True)
    row = pd.MultiIndex.from_frame(keys).get_indexer(pd.MultiIndex.from_frame(voices[list(keys)]))

    def members(rows: np.ndarray, n_rows: int) -> csr_array:
        used = np.flatnonzero(rows >= 0)
        return csr_array((np.ones(len(used), np.float32), (rows[used], used)), shape=(n_rows, len(voices)))

    own = members(row, len(keys))
    if list(keys) == UNITS["dialogue"]:
        parts = [members(np.where(voices["side"] == side, row, -1), len(keys)) for side in range(len(roles) + 1)]
    else:
        present = members(pd.factorize(voices["dialogue"])[0], len(voices))
        parts = [own, ((own @ present.T) > 0) @ present - own]
    counts = {kind: vocabulary.count(utterances["forms"].tolist(), voice, len(voices), kind) for kind in KINDS}
    apart = {
        f"{name} by speaker": hstack([part @ of_voices for part in parts], "csr") for name, of_voices in counts.items()
    }
    return {"words": own @ counts["words"], **apart}
