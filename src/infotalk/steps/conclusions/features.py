"""What is known of each dialogue, speaker or participant: measures, their controls, and words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from infotalk.corpus.readers.columns import quoted
from infotalk.errors import InputError, Note
from infotalk.measures.pairs import SPEAKER
from infotalk.measures.terms import term_counts
from infotalk.pipeline.run import Run
from infotalk.steps.conclusions.outcomes import UNITS, Keyed, Sample
from infotalk.steps.coupling.pair_tables import CONTROLS, control_column

MAX_ROLES, MAX_FEATURES = 4, 2000


@dataclass(frozen=True)
class Features:
    """A table of keys and measures, each measure's family, and the values that measures have under controls."""

    table: pd.DataFrame
    families: dict[str, str]
    controls: dict[str, dict[str, str]]  # by control, each measure's column of `table`


def _measures(run: Run, table: str) -> dict[str, str]:
    """Our own measures only: the user's columns may hold the outcome."""
    numeric = run.tables[table].select_dtypes(["number", "bool"])
    return {name: family for name, family in run.measures.get(table, {}).items() if name in numeric}


def task_roles(run: Run) -> list[str]:
    """The roles that most dialogues have, if they are few: only those mean the same from one to the next."""
    if "role" not in run.utterances:
        return []
    shares = run.utterances[["dialogue", "role"]].drop_duplicates()["role"].value_counts() / len(
        run.tables["dialogues"]
    )
    roles = sorted(shares.index[shares > 0.5])
    return roles if 1 < len(roles) <= MAX_ROLES else []


def _by_role(run: Run, own: pd.DataFrame, families: dict[str, str]) -> dict[str, tuple[pd.Series, str]]:
    """Each speaker's measure for each role, unless a directed column of `dialogues` already says it."""
    speakers, dialogues = run.tables["speakers"], run.tables["dialogues"]
    found = {}
    for role in task_roles(run) if "role" in speakers else []:
        means = own[speakers["role"] == role].groupby(speakers["dialogue"]).mean().reindex(dialogues["dialogue"])
        for name in (name for name in own if f"{name}_ab" not in dialogues):
            found[f"{name}_by_{role}"] = means[name].reset_index(drop=True), families[name]
    return found


def _own_and_partners(run: Run, own: pd.DataFrame, families: dict[str, str]) -> dict[str, tuple[pd.Series, str]]:
    together = own.groupby(run.tables["speakers"]["dialogue"])
    others = (together.transform("sum") - own.fillna(0)) / (together.transform("count") - own.notna()).replace(
        0, np.nan
    )
    sides = {"own": own, "partner": others}
    return {f"{side}_{name}": (table[name], families[name]) for side, table in sides.items() for name in own}


def corpus_features(run: Run, unit: str) -> Features:
    """Every measure of the run. A speaker has their own, their partners' and the dialogue's; a person, the means."""
    dialogues, speakers = run.tables["dialogues"], run.tables["speakers"]
    families, of_speakers = _measures(run, "dialogues"), _measures(run, "speakers")
    controls = {
        control: {
            name: control_column(name, control) for name in families if control_column(name, control) in dialogues
        }
        for control in CONTROLS
    }
    columns = [*families, *(column for one in controls.values() for column in one.values())]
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
    return Features(given.table[given.keys].join(numbers), dict.fromkeys(numbers, "features"), {})


def talk_amounts(run: Run, sample: Sample) -> pd.DataFrame:
    """How much is said for each row: its words, if there is text, and its utterances. Empty without transcripts."""
    if "utterances" not in run.tables:
        return pd.DataFrame(index=sample.keys.index)
    table = run.tables["dialogues" if sample.unit == "dialogue" else "speakers"]
    names = ["n_words"] * ("text" in run.utterances) + ["n_utterances"]
    means = table.groupby(UNITS[sample.unit])[names].mean().reset_index()
    return sample.keys.merge(means, "left")[names].astype(float)


def sample_terms(run: Run, sample: Sample) -> dict[str, csr_array]:
    """Each row's words; and its terms counted apart by role, or apart for a speaker and their partners."""
    if "text" not in run.tables.columns("utterances"):
        return {}
    table, keys = run.utterances, UNITS[sample.unit]
    groups = table.filter([*SPEAKER, "role", "participant"])
    voice = groups.groupby(list(groups), sort=False, dropna=False).ngroup().to_numpy()
    voices = groups.drop_duplicates().reset_index(drop=True)
    row = pd.MultiIndex.from_frame(sample.keys).get_indexer(pd.MultiIndex.from_frame(voices[keys]))

    def members(rows: np.ndarray, n_rows: int) -> csr_array:
        used = np.flatnonzero(rows >= 0)
        return csr_array((np.ones(len(used), np.float32), (rows[used], used)), shape=(n_rows, len(voices)))

    own = members(row, len(sample.y))
    if sample.unit == "dialogue":
        roles = task_roles(run)
        role = pd.Index(roles).get_indexer(voices["role"]) if roles else np.zeros(len(voices))
        parts = [members(np.where(role == one, row, -1), len(sample.y)) for one in np.unique(role)]
    else:
        present = members(pd.factorize(voices["dialogue"])[0], len(voices))
        parts = [own, ((own @ present.T) > 0) @ present - own]
    counts = term_counts(table["text"], voice, len(voices))
    apart = {f"{name} by speaker": hstack([part @ one for part in parts], "csr") for name, one in counts.items()}
    return {"words": own @ counts["words"], **apart}
