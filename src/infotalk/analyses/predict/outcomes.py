"""The outcome, its group and its covariates, joined to the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.predict.regression.encoding import is_categorical
from infotalk.analyses.predict.spec import PredictOptions
from infotalk.corpus.readers.cells import as_labels
from infotalk.corpus.readers.columns import find_column, meaning, quoted
from infotalk.corpus.readers.spreadsheet import read_spreadsheet
from infotalk.engine.run import Run
from infotalk.engine.units import copied_dialogues
from infotalk.errors import InputError, NotApplicableError, Note, OptionError
from infotalk.options.covariates import CovariateOptions
from infotalk.options.read import ReadOptions
from infotalk.stats.folds import linked_groups
from infotalk.store.opening import file_hash
from infotalk.store.tables import SPEAKER

MIN_ROWS = 10  # with fewer outcomes, a fold has too little to learn from
MAX_ROWS = 25_000  # every fold is refitted to every shuffle, which limits the size
MAX_LABELS = 100  # of a covariate, since each label takes a column
_OF_UTTERANCES = ("position", "text", "start", "end")
UNITS = {"speaker": SPEAKER, "dialogue": ["dialogue"], "participant": ["participant"]}


@dataclass(frozen=True)
class Keyed:
    """A user's table with one row for each `unit`, under our names for its keys."""

    table: pd.DataFrame
    unit: str
    where: str

    @property
    def keys(self) -> list[str]:
        return UNITS[self.unit]


@dataclass(frozen=True)
class Sample:
    """The rows that can be analysed. `keys` names each, and `groups` numbers those that depend on each other."""

    unit: str
    target: str
    keys: pd.DataFrame
    y: np.ndarray
    labels: list[str] | None
    covariates: pd.DataFrame
    groups: np.ndarray
    group_labels: pd.Series | None  # of `--group`
    unknown: pd.DataFrame  # the keys and covariates of the rows that have no outcome
    unused: pd.DataFrame  # the user's other columns that may be labels

    def part(self, kept: np.ndarray) -> "Sample":
        """The same for some of the rows."""
        tables = {"keys": self.keys, "covariates": self.covariates, "unused": self.unused}
        rows = {name: table[kept].reset_index(drop=True) for name, table in tables.items()}
        labels = None if self.group_labels is None else self.group_labels[kept].reset_index(drop=True)
        return replace(self, y=self.y[kept], groups=pd.factorize(self.groups[kept])[0], group_labels=labels, **rows)


def read_keyed(run: Run, source: Any, what: str, *, preferred: str | None = None) -> Keyed:
    """Read a spreadsheet by the keys of the `preferred` unit, or else of the first unit that fits it."""
    options = run.options(ReadOptions)
    where = f"the DataFrame of {what}"
    table = read_spreadsheet(source, options.encoding)
    if not isinstance(source, pd.DataFrame):
        where = str(source)
        run.inputs[where] = file_hash(Path(source).expanduser())
    for key in ("dialogue", "speaker", "participant"):
        column = find_column(table, key) or find_column(table, dict(options.columns).get(key, key))
        if not column and key == "dialogue":
            column = next((name for name in table if _names_dialogues(run, table[name])), None)
        if column:
            table = table.rename(columns={column: key}).assign(**{key: as_labels(table[column])})
    units = [unit for unit in [preferred or "speaker", *UNITS] if set(UNITS[unit]) <= set(table)]
    if not units:
        raise InputError(f'{where}: no column "dialogue" or "participant" among {quoted(table)}. Rename the key column')
    if units[0] == "dialogue" and "participant" in table and table["dialogue"].duplicated().any():
        units = ["speaker"]
        table = table.merge(_people(run, where).dropna(), "left").fillna({"speaker": table["participant"]})
    keys = UNITS[units[0]]
    if (blank := table[keys].isna().any(axis=1)).any():
        raise InputError(f"{where}: row {blank.argmax() + 1} under the header has no {' or '.join(keys)}. Fill it in")
    if (twice := table.duplicated(keys)).any():
        raise InputError(
            f"{where}: more than one row for {quoted(row_names(table[twice][keys]))}. Keep one, or average them"
        )
    return Keyed(table, units[0], where)


def _names_dialogues(run: Run, column: pd.Series) -> bool:
    """Whether a column's name may mean the dialogue, as `file` does, and most of its values are ours."""
    if (meaning(str(column.name)) or ("",))[0] != "dialogue" or "dialogues" not in run.tables:
        return False
    return bool(as_labels(column).isin(run.tables["dialogues"]["dialogue"]).mean() > 0.5)


def row_names(keys: pd.DataFrame) -> list[str]:
    return [": ".join(row) for row in keys.to_numpy()]


def _people(run: Run, where: str) -> pd.DataFrame:
    if "participant" not in run.tables.columns("speakers"):
        raise InputError(f"{where} is keyed by participant, and the corpus names none. Add them with --metadata")
    return run.tables["speakers"][[*SPEAKER, "participant"]]


def corpus_rows(run: Run, unit: str, where: str) -> pd.DataFrame:
    """The corpus's dialogues, speakers or participants, with every column that has one value for each."""
    dialogues, speakers = run.tables["dialogues"], run.tables["speakers"]
    if unit == "dialogue":
        return dialogues
    rows = speakers.merge(dialogues[["dialogue", *dialogues.columns.difference(speakers.columns)]], on="dialogue")
    if unit == "speaker":
        return rows
    people = rows.drop(columns="participant", errors="ignore").groupby(_people(run, where)["participant"], sort=False)
    constant = people.nunique().max() <= 1
    return people.first()[constant.index[constant]].reset_index()


def featured_rows(run: Run, rows: pd.DataFrame | None, features: Keyed | None) -> pd.DataFrame:
    """Return the rows that are both in the corpus and in the user's features. Either may be absent."""
    if rows is None or features is None:
        return rows if features is None else features.table
    ours, theirs = (pd.MultiIndex.from_frame(table[features.keys]) for table in (rows, features.table))
    run.note(Note("prediction", ": ".join(key), "it is not in --features") for key in ours.difference(theirs))
    if not ours.isin(theirs).any():
        raise InputError(
            f"{features.where}: none of its rows is a {features.unit} of the input. Make the names the same"
        )
    return rows.merge(features.table[[*features.keys, *features.table.columns.difference(rows.columns)]])


def read_outcomes(run: Run, options: PredictOptions, preferred: str | None = None) -> tuple[Keyed, str]:
    """Find the table that has the outcome, and its column. Without `--outcomes`, it is one of the corpus's."""
    if options.outcomes is not None:
        outcomes = read_keyed(run, options.outcomes, "outcomes", preferred=preferred)
    elif options.target is None or "dialogues" not in run.tables:
        raise NotApplicableError(
            "prediction needs an outcome. Give it with --outcomes FILE --target COL, or give --predictor DIR"
        )
    else:
        unit = "dialogue" if options.target in run.tables["dialogues"] else "speaker"
        if unit == "speaker" and options.target in run.tables["speakers"] and "participant" in run.tables["speakers"]:
            unit = "participant" if options.target in corpus_rows(run, "participant", "") else unit
        outcomes = Keyed(corpus_rows(run, unit, ""), unit, "the corpus")
    named = {*UNITS, options.group, *run.peek(CovariateOptions).covariates}
    others = [name for name in outcomes.table if name not in named]
    only_choice = others[0] if len(others) == 1 else None
    target = find_column(others, options.target) if options.target else only_choice
    if target is None:
        fault = f"--target is {options.target!r}, which is no outcome." if options.target else "which is the outcome?"
        raise OptionError(f"{outcomes.where}: {fault} Name one of {quoted(others)} with --target")
    return outcomes, target


def _as_numbers(column: pd.Series, levels: Sequence[str], where: str) -> tuple[np.ndarray, list[str] | None]:
    """Return an outcome's values and its labels, if it has any. Labels are coded 0, 1, 2 ... in that order."""
    if not levels and column.dtype.kind in "iuf" and column.nunique() != 2:
        return column.to_numpy(float, na_value=np.nan), None
    labels = as_labels(column)
    known = as_labels(column.dropna().drop_duplicates().sort_values()).dropna().unique()
    if levels and (len(set(levels)) < len(levels) or set(known) - set(levels)):
        raise OptionError(
            f'{where}: "{column.name}" has the labels {quoted(known)}. Give each of them once in --levels'
        )
    if not levels and len(known) > 2 and not (column.dtype == "category" and column.cat.ordered):
        words = [label for label in known if pd.isna(pd.to_numeric(label, errors="coerce"))] or known
        raise InputError(
            f'{where}: "{column.name}" is not all numbers: it has {quoted(words)}. Empty the cells that are '
            "missing, or give the labels from low to high with --levels"
        )
    order = [label for label in levels if len(known) > 2 or label in known] or list(known)
    codes = pd.Index(order).get_indexer(labels)
    return np.where(codes < 0, np.nan, codes), order


def named_column(name: str, option: str, tables: Sequence[pd.DataFrame]) -> pd.Series:
    for table in tables:
        if header := find_column(table, name):
            if table[header].dtype.kind in "iuf":
                return table[header].astype(float).replace([np.inf, -np.inf], np.nan)
            return as_labels(table[header])
    known = quoted(dict.fromkeys(name for table in tables for name in table), 20)
    raise OptionError(
        f"{option} names {name!r}, which is no column with one value for each outcome. There are: {known}"
    )


def unused_labels(run: Run, outcomes: pd.DataFrame, rows: pd.DataFrame, *, used: Sequence[str]) -> pd.DataFrame:
    """The user's columns beside the outcomes and in the input whose values recur, as those of a site or a team do."""
    if "utterances" in run.tables:
        read = run.details["corpus"]["columns"]["utterances"]
        rows = rows.filter(read)
        if run.peek(PredictOptions).outcomes is None:  # They came from the corpus, with our measures beside them.
            outcomes = rows
    taken = {name.casefold() for name in (*UNITS, *_OF_UTTERANCES, *used)}
    columns: dict[str, pd.Series] = {}
    for name, column in (*outcomes.items(), *rows.items()):
        is_measurement = column.dtype.kind == "f" and (column.dropna() % 1 != 0).any()
        if str(name).casefold() not in taken and not is_measurement and 1 < column.nunique() <= len(column) / 2:
            columns.setdefault(str(name), column)
    return pd.DataFrame(columns, outcomes.index).reset_index(drop=True)


def dependent_rows(run: Run, rows: pd.DataFrame, *, unit: str, group: pd.Series | None) -> np.ndarray:
    """Rows go together if they share `--group`, a dialogue (or a copy of it) or a participant."""
    links = [rows[name] for name in ("dialogue", "participant") if name in rows]
    if group is not None:
        links.append(group)
    if "dialogue" in rows and "utterances" in run.tables:
        links.append(rows["dialogue"].replace(copied_dialogues(run).to_dict()))
    if "participant" not in run.tables.columns("speakers"):
        return linked_groups(links, len(rows))
    key = "participant" if unit == "participant" else "dialogue"
    met = rows[[key]].reset_index().merge(_people(run, ""), on=key).set_index("index")
    return linked_groups([*links, met["dialogue"], met["participant"]], len(rows))


def matched_outcomes(run: Run, outcomes: Keyed, talk: pd.DataFrame) -> np.ndarray:
    """Find each row of `talk` among the outcomes, with -1 for those that are not there."""
    keys = outcomes.keys
    theirs, ours = (pd.MultiIndex.from_frame(table[keys]) for table in (outcomes.table, talk))
    if not ours.isin(theirs).any():
        raise InputError(
            f"{outcomes.where}: none of {quoted(row_names(outcomes.table[keys]), 3)} is a {outcomes.unit} of the "
            f"input, which has {quoted(row_names(talk[keys]), 3)}. Make the names the same"
        )
    lost = row_names(outcomes.table[keys][~theirs.isin(ours)])
    run.note(Note("prediction", name, "it has an outcome, but is not in the input") for name in lost)
    return theirs.get_indexer(ours)


def join_outcomes(run: Run, outcomes: Keyed, talk: pd.DataFrame, *, target: str) -> Sample:
    """The rows of `talk` that have an outcome, a group and covariates. Each one left out gets a note."""
    options = run.options(PredictOptions)
    keys = outcomes.keys
    places = matched_outcomes(run, outcomes, talk)
    talk = talk.reset_index(drop=True)
    joined = talk[keys].merge(outcomes.table, "left", on=keys)
    values, labels = _as_numbers(outcomes.table[target], options.levels, outcomes.where)
    y = np.append(values, np.nan)[places]
    group = None if options.group is None else named_column(options.group, "--group", [joined, talk])
    named = {
        name: named_column(name, "--covariates", [joined, talk]) for name in run.options(CovariateOptions).covariates
    }
    covariates = pd.DataFrame(named, talk.index)
    kept = np.ones(len(talk), bool)
    for why, known in (
        ("it has no outcome, so it is only predicted", np.isfinite(y)),
        ("its --group is empty", kept if group is None else group.notna().to_numpy()),
        ("a covariate of it is empty", covariates.notna().all(axis=1).to_numpy()),
    ):
        run.note(Note("prediction", name, why) for name in row_names(talk[keys][kept & ~known]))
        kept = kept & known
    rows = joined.filter(["dialogue", "participant"]).combine_first(talk.filter(["dialogue", "participant"]))
    unknown = talk[keys].join(covariates.drop(columns=keys, errors="ignore"))[~np.isfinite(y)].reset_index(drop=True)
    group = None if group is None else group[kept].reset_index(drop=True)
    sample = Sample(
        unit=outcomes.unit,
        target=target,
        keys=talk[keys][kept].reset_index(drop=True),
        y=y[kept],
        labels=labels,
        covariates=covariates[kept].reset_index(drop=True),
        groups=dependent_rows(run, rows[kept].reset_index(drop=True), unit=outcomes.unit, group=group),
        group_labels=group,
        unknown=unknown,
        unused=unused_labels(run, joined[kept], talk[kept], used=[target, *named]),
    )
    check_sample(sample, outcomes.where)
    return sample


def check_sample(sample: Sample, where: str) -> None:
    n = len(sample.y)
    name = f'{where}: "{sample.target}"'
    if n < MIN_ROWS:
        raise NotApplicableError(
            f"{name} can be used for {n} of the {sample.unit}s, and prediction needs at least {MIN_ROWS}. Each needs "
            "an outcome, talk within --first, and its --group and --covariates"
        )
    if n > MAX_ROWS:
        raise InputError(f"{name} has {n:,} values, above the limit of {MAX_ROWS:,}. Give a sample of them")
    if np.ptp(sample.y) == 0:
        raise NotApplicableError(f"{name} is the same for every {sample.unit}, so there is nothing to predict")
    if sample.groups.max() == 0:
        raise NotApplicableError(
            f"shared participants and --group link all {n:,} {sample.unit}s into one block, so none can be held out "
            "from the rest. If one person is in every dialogue, such as an interviewer, leave their participant empty; "
            "or choose a finer --group. If the speakers' labels name no people, add --columns participant="
        )
    values = np.unique(sample.y)
    if len(values) == 2 and any(np.ptp(sample.groups[sample.y == value]) == 0 for value in values):
        raise NotApplicableError(f"{name} has a value in one group alone, so no fit that learns it can be tested on it")
    for label, column in sample.covariates.items():
        if is_categorical(column) and column.nunique() > min(MAX_LABELS, n / 2):
            raise OptionError(
                f"--covariates: {label!r} has {column.nunique():,} labels for {n:,} rows. Use it as --group"
            )
