"""What a comparison holds equal: the amount of talk, the user's covariates, and columns such as an unnamed site."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from infotalk.corpus.readers.columns import find_column, quoted
from infotalk.engine.run import Run
from infotalk.errors import Note, OptionError
from infotalk.options.covariates import CovariateOptions
from infotalk.stats.amounts import covariate_columns, dialogue_amounts, speaker_amounts, task_roles
from infotalk.store.tables import KEYS, SPEAKER

SUSPECT = 0.1  # A p below this is reason enough for caution, which costs less than a false finding does.
_MOST_LABELS = 100  # of a column that is held, since each label takes a column of its own
# Numbers are more often scores than labels, so they need a name that says which they are.
_NAMES_A_PLACE = re.compile(
    r"site|cent(re|er)|school|class(room)?|clinic|hospital|lab|city|country|team|group|batch|cohort|wave|transcriber"
    r"|.*[ _.-]id",
    re.IGNORECASE,
)


class Confounder(NamedTuple):
    """A column of labels that goes with the groups, with a code for each dialogue that counts.

    If it `is_nested`, each of its labels lies wholly within one group, as when whole sites were given a condition.
    """

    name: str
    codes: np.ndarray
    is_nested: bool


def at_level(of_speakers: pd.DataFrame, table: pd.DataFrame, level: str) -> pd.DataFrame:
    """Values that are indexed by dialogue and speaker, for each row of a table. A dialogue has its speakers' mean."""
    if level == "dialogues":
        return of_speakers.groupby("dialogue").mean().reindex(table["dialogue"]).set_axis(table.index)
    return of_speakers.reindex(pd.MultiIndex.from_frame(table[SPEAKER])).set_axis(table.index)


def log_amounts(tables: Mapping[str, pd.DataFrame], *, of_whole_dialogues: bool) -> pd.DataFrame:
    """By dialogue and speaker, the amount of talk: the dialogue's, or the speaker's own and the partners'."""
    voices = tables["speakers"].filter([*SPEAKER, "role", "n_words", "n_utterances"])
    if not of_whole_dialogues:
        return np.log1p(speaker_amounts(voices))
    amounts = dialogue_amounts(voices, task_roles(voices)).reindex(voices["dialogue"])
    return np.log1p(amounts.set_axis(pd.MultiIndex.from_frame(voices[SPEAKER])))


def talk_shares(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each row of `dialogues`, each role's share of the words."""
    voices, dialogues = tables["speakers"].filter([*SPEAKER, "role", "n_words"]), tables["dialogues"]
    if "n_words" not in voices:
        return dialogues[[]]
    roles = task_roles(voices)
    amounts = dialogue_amounts(voices, roles).reindex(dialogues["dialogue"]).set_axis(dialogues.index)
    shares = {f"talk_share_by_{role}": amounts[f"n_words_by_{role}"] / amounts["n_words"] for role in roles}
    return pd.DataFrame(shares, dialogues.index).drop(columns=dialogues.columns, errors="ignore")


def with_talk_shares(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    return {name: tables[name] for name in ("speakers", "utterances")} | {
        "dialogues": tables["dialogues"].join(talk_shares(tables))
    }


def _of_speakers(run: Run) -> pd.DataFrame:
    """Every column that has one value for each speaker or dialogue, by dialogue and speaker."""
    speakers, dialogues = run.tables["speakers"], run.tables["dialogues"]
    rows = speakers.merge(dialogues[["dialogue", *dialogues.columns.difference(speakers.columns)]], on="dialogue")
    return rows.set_index(SPEAKER)


def named_covariates(run: Run) -> pd.DataFrame:
    """By dialogue and speaker, the columns that `--covariates` names."""
    rows, names = _of_speakers(run), []
    for name in run.options(CovariateOptions).covariates:
        if column := find_column(rows, name):
            names.append(column)
        elif run.command.takes_every_step:  # Another step may have the column from a table of its own.
            run.note([Note("a covariate", name, "the comparisons do not hold it, since it is no column of the corpus")])
        else:
            known = quoted([column for column in run.details["corpus"]["columns"]["utterances"] if column in rows], 20)
            raise OptionError(
                f"--covariates names {name!r}, which is no column with one value for each dialogue or speaker; "
                f"--metadata adds some. There are: {known or 'none'}"
            )
    covariates = rows[list(dict.fromkeys(names))]
    for name, values in covariates.items():
        if values.dtype.kind not in "iufb" and values.nunique() > min(_MOST_LABELS, len(rows) / 2):
            raise OptionError(
                f"--covariates: {name!r} has {values.nunique():,} labels, too many to hold. If it names people, "
                f"give it as --columns participant={name}"
            )
    is_unknown = (covariate_columns(covariates).groupby("dialogue").count() == 0).any(axis=1)
    run.note(Note("a contrast", name, "a covariate of it is empty") for name in is_unknown.index[is_unknown])
    return covariates


def dialogue_labels(run: Run, name: str, dialogues: pd.Index) -> pd.Series | None:
    """Each dialogue's label in a column. It is None for a column, such as the role, that parts a dialogue's talk."""
    if name not in run.tables["dialogues"] and name not in run.tables["speakers"]:
        return None
    table = run.tables["dialogues" if name in run.tables["dialogues"] else "speakers"]
    labels = table[["dialogue", name]].dropna().drop_duplicates()
    if name in KEYS["dialogues"] or labels["dialogue"].duplicated().any():
        return None
    return labels.set_index("dialogue")[name].reindex(dialogues).dropna()


def confounders(run: Run, groups: pd.Series, dialogues: pd.Index) -> Iterator[Confounder]:
    """The user's columns of labels that are not spread evenly over the `groups`, which label some of the dialogues."""
    table = run.tables["dialogues"].set_index("dialogue").reindex(dialogues)
    for name in table.columns.intersection(run.details["corpus"]["columns"]["utterances"]):
        values = table[name]
        if values.dtype.kind in "iuf" and not _NAMES_A_PLACE.fullmatch(name):
            continue
        codes = pd.Series(pd.factorize(values, use_na_sentinel=False)[0], dialogues)
        counts = pd.crosstab(codes[groups.index], groups).to_numpy()
        n_labels, n_groups = counts.shape
        is_nested = bool(((counts > 0).sum(axis=1) == 1).all())
        only_joins_groups = ((counts > 0).sum(axis=0) == 1).all()
        if n_groups < 2 or only_joins_groups or n_labels > len(groups) / 2:
            continue
        if is_nested or (n_labels <= _MOST_LABELS and chi2_contingency(counts, correction=False).pvalue < SUSPECT):
            yield Confounder(name, codes.to_numpy(), is_nested=is_nested)
