"""What `compare` is asked: for each column, or each two, whose values are contrasted and by which test."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.compare.held import Confounder, confounders, dialogue_labels, named_covariates
from infotalk.analyses.compare.spec import CompareOptions
from infotalk.analyses.compare.transcription import differing_habits, signs_of
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import Note, OptionError
from infotalk.stats.units import Units

LabelPairs = tuple[tuple[str, str], ...]  # for each column, the two labels that are contrasted

LEVELS = ("dialogues", "speakers", "utterances")  # from coarse to fine
_MOST_LABELS, _MOST_INTERACTIONS = 15, 36  # The number of contrasts grows with the square of the labels.
_MOST_PEOPLE = 100  # A column of people gets one overall test, so it may have more labels.
_MOST_PAIRED = 4  # With more labels than this, one role's values get one overall test.
_FEWEST_PEOPLE = 3  # Two people could each have a label of their own by chance.


class Design(NamedTuple):
    """The `role` is the one whose own values are taken. With no `contrasts` there is one overall test."""

    by: tuple[str, ...]
    contrasts: list[LabelPairs]
    role: str | None
    units: Units
    fixed_people: np.ndarray  # whether each of the units' dialogues has each of the few people in `units.fixed`
    covariates: pd.DataFrame  # by dialogue and speaker, as the user gave them
    confounders: list[Confounder]
    habits: frozenset[str]  # of transcription, in which the groups differ
    of_people: bool = False

    @property
    def name(self) -> str:
        return " × ".join(self.by)


def home_of(tables: Mapping[str, pd.DataFrame], name: str, levels: Sequence[str] = LEVELS) -> str | None:
    """The first of some tables that has a column. By default that is the coarsest."""
    return next((level for level in levels if name in tables[level]), None)


def labels_of(column: pd.Series) -> pd.Series:
    return column.convert_dtypes().astype("str")  # 1, not 1.0


def _speakers(run: Run) -> pd.DataFrame:
    return run.tables["speakers"].reindex(columns=["dialogue", "role", "participant"]).astype({"role": "str"})


def _owner(run: Run, name: str) -> tuple[str | None, bool]:
    """The role that a column is about, and whether its values name that role's people.

    A column is about a role if it has the role's name (`doctor`, `doctor_id`), or one value for each of its people.
    """
    if name not in run.tables["speakers"] or name in ("role", "speaker"):
        return None, False
    speakers = _speakers(run).assign(label=run.tables["speakers"][name]).dropna(subset=["role", "label"])
    owners = []
    for role, rows in speakers.groupby("role"):
        known = rows.dropna(subset="participant")
        n_people = known["participant"].nunique()
        is_one_each = n_people == known["label"].nunique() == len(known.drop_duplicates(["participant", "label"]))
        if re.fullmatch(rf"{re.escape(str(role))}[ _.-]?(id|name|code)?", name, re.IGNORECASE):
            return str(role), is_one_each or n_people == len(known)  # Otherwise it sorts people into groups.
        if is_one_each and _FEWEST_PEOPLE <= n_people < len(known):
            owners.append(str(role))
    return (owners[0], True) if len(owners) == 1 else (None, False)


def _distinct_labels(run: Run, name: str, most: int) -> list[str]:
    if (level := home_of(run.tables, name)) is None:
        usable = [column for column in run.utterances if 1 < run.utterances[column].nunique() <= _MOST_LABELS]
        raise OptionError(
            f"--by names {name!r}, which is no column; --metadata adds some. There are: {', '.join(usable)}"
        )
    values = run.tables[level][name].dropna().drop_duplicates()
    if not 1 < len(values) <= most:
        fault = f"--by names {name!r}, but a contrast needs from 2 to {most} values and it has {len(values):,}"
        if len(values) > most:
            fault += ". Group them in a column of your own, or use predict"
        raise OptionError(fault)
    return list(labels_of(values.sort_values()))


def _people(run: Run, people_columns: Mapping[str, str | None], compared: str) -> pd.Series:
    """Who links dialogues in a column's contrast. `people_columns` has each column that names a role's people.

    Such people link their dialogues as participants do, so a site is not credited with what its doctors differ in.
    Where they are themselves compared, only the other people link dialogues.
    """
    speakers = _speakers(run)
    people = speakers["participant"].astype("str")
    for name, role in people_columns.items():
        people = people.fillna((f"{name} " + labels_of(run.tables["speakers"][name])).where(speakers["role"] == role))
    if compared in people_columns:
        people = people.mask(speakers["role"] == people_columns[compared])
    return people.set_axis(speakers["dialogue"])


def _one_column(
    run: Run,
    name: str,
    *,
    role: str | None,
    people_columns: Mapping[str, str | None],
    covariates: pd.DataFrame,
) -> Design:
    of_people = name in people_columns
    labels = _distinct_labels(run, name, _MOST_PEOPLE if of_people else _MOST_LABELS)
    is_overall = (of_people and len(labels) > 2) or (role and len(labels) > _MOST_PAIRED)
    people, units = _people(run, people_columns, name), independent_units(run)
    if people_columns:
        units = Units.of(units.dialogues, people)
    present = [units.dialogues.isin(people.index[people == str(person)]) for person in units.fixed]
    groups = dialogue_labels(run, name, units.dialogues)
    others = [] if groups is None or is_overall else confounders(run, groups, units.dialogues)
    return Design(
        (name,),
        [] if is_overall else [(pair,) for pair in combinations(labels, 2)],
        role=role,
        units=units,
        fixed_people=np.array(present, float).reshape(-1, len(units.dialogues)).T,
        covariates=covariates.drop(columns=name, errors="ignore"),
        confounders=[other for other in others if other.name not in {*covariates, *people_columns}],
        habits=frozenset(() if groups is None else differing_habits(signs_of(run), groups, of_people=of_people)),
        of_people=of_people,
    )


def _interaction(first: Design, second: Design, contrasts: list[LabelPairs]) -> Design:
    by = first.by + second.by
    others = {other.name: other for other in first.confounders + second.confounders if other.name not in by}
    return (first if first.of_people else second)._replace(
        by=by,
        contrasts=contrasts,
        role=None if "role" in by else (first.role or second.role),
        covariates=first.covariates.drop(columns=list(by), errors="ignore"),
        confounders=list(others.values()),
        habits=first.habits | second.habits,
        of_people=False,
    )


def _check_role(run: Run, options: CompareOptions) -> None:
    roles = sorted(_speakers(run)["role"].dropna().unique())
    if options.of_role not in roles:
        mend = f"There are: {', '.join(roles)}" if roles else "Give the speakers a role column: --metadata FILE"
        raise OptionError(f"--of-role is {options.of_role!r}, which is no speaker's role. {mend}")
    if "role" in options.by:
        raise OptionError("--of-role keeps one role, so --by role has nothing to contrast. Leave one of them out")


def designs_of(run: Run) -> Iterator[Design]:
    """A design for each `--by` column but `participant`, and one for the interaction of each two columns."""
    options = run.options(CompareOptions)
    if options.of_role is not None:
        _check_role(run, options)
    owners = {name: _owner(run, name) for name in options.by if name != "participant"}
    people_columns = {name: owner for name, (owner, of_people) in owners.items() if of_people}
    covariates = named_covariates(run)
    singles = [
        _one_column(run, name, role=options.of_role or owner, people_columns=people_columns, covariates=covariates)
        for name, (owner, _) in owners.items()
    ]
    yield from singles
    for first, second in combinations(singles, 2):
        contrasts = [a + b for a, b in product(first.contrasts, second.contrasts)]
        if 0 < len(contrasts) <= _MOST_INTERACTIONS:
            yield _interaction(first, second, contrasts)
        else:
            why = f"it has more than {_MOST_INTERACTIONS} contrasts" if contrasts else "a column has one overall test"
            run.note([Note("interaction", " and ".join(first.by + second.by), why)])
