"""`compare --by participant`: each measure's variance, split into the speaker's, the partner's and the pair's."""

from collections.abc import Container, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.compare.designs import home_of
from infotalk.analyses.compare.formulas import variance_parts
from infotalk.analyses.compare.held import at_level, log_amounts, named_covariates
from infotalk.analyses.compare.spec import CompareOptions
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import NotApplicableError
from infotalk.stats.amounts import covariate_columns
from infotalk.stats.lines import z_scores
from infotalk.stats.units import Tested
from infotalk.store.tables import KEYS

_COLUMNS = ["measure", "role", "part", "share", "low", "high", "n", "unit"]
_MOST_SESSIONS = 12  # Each of a person's first so many dialogues has a mean of its own, and later ones follow a curve.
_NEEDS_PEOPLE = (
    "--by participant needs dialogues of two people, some of whom talk with several partners. Name them in a "
    "participant column: --metadata FILE"
)


class VarianceShare(NamedTuple):
    measure: str
    role: str | None
    part: str
    level: str
    test: Tested


def seats_of(run: Run) -> pd.DataFrame:
    """The rows of `speakers` in dialogues of two known people, with the numbers of the dialogue and of both people.

    `split_role` is the role whose variance a row is part of. It is empty if people change roles.
    """
    speakers = run.tables["speakers"].reindex(columns=["dialogue", "participant", "role"])
    seats = speakers[["role"]].astype("str").assign(speaker=pd.factorize(speakers["participant"])[0])
    seats["dialogue"] = independent_units(run).dialogues.get_indexer(speakers["dialogue"])
    people = seats.groupby("dialogue")["speaker"]
    seats["partner"] = people.transform("sum") - seats["speaker"]
    is_pair = (people.transform("size") == 2) & (people.transform("min") >= 0) & (seats["speaker"] != seats["partner"])
    seats = seats[is_pair & (seats["dialogue"] >= 0)]
    met = seats.groupby("speaker").agg(partners=("partner", "nunique"), roles=("role", "nunique")).query("partners > 1")
    if met.empty:
        raise NotApplicableError(_NEEDS_PEOPLE)
    if (role := run.options(CompareOptions).of_role) is not None:
        return seats[seats["role"] == role].assign(split_role=role)
    most_keep_their_role = (met["roles"] == 1).mean() > 0.5
    return seats.assign(split_role=seats["role"] if most_keep_their_role else None)


def _by_speaker(tables: Mapping[str, pd.DataFrame], level: str, name: str) -> pd.Series:
    """A measure's value for each row of `speakers`."""
    keys = KEYS["dialogues" if level == "dialogues" else "speakers"]
    values = tables[level][name].astype(float).where(np.isfinite).groupby([tables[level][key] for key in keys]).mean()
    return tables["speakers"][keys].join(values.rename("value"), on=keys)["value"]


def _sessions(run: Run, seats: pd.DataFrame) -> pd.DataFrame:
    """For each seat, columns that say how much practice its two people have had.

    They count each person's dialogues in the order of the corpus. They also do so in the order of any of the user's
    columns that has another value in each of a person's dialogues, as a session's number or its date has.
    """
    speakers = run.tables["speakers"].loc[seats.index]
    orders = [seats["dialogue"]]
    for _, values in speakers.filter(run.details["corpus"]["columns"]["utterances"]).drop(columns="dialogue").items():
        is_a_score = values.dtype.kind == "f" and (values % 1 != 0).any()
        if values.notna().all() and not is_a_score and not seats[["speaker"]].assign(value=values).duplicated().any():
            orders.append(pd.Series(pd.factorize(values, sort=True)[0], seats.index))
    columns = []
    for order in orders:
        own = order.groupby(seats["speaker"]).rank()
        for number in (own, own.groupby(seats["dialogue"]).transform("sum") - own):
            columns += [pd.get_dummies(number.clip(upper=_MOST_SESSIONS), dtype=float), number, np.log(number)]
    return pd.concat(columns, axis=1, ignore_index=True)


def _without(values: pd.Series, columns: pd.DataFrame, *, within: pd.Series) -> pd.Series:
    """The values less what the columns account for, by the slopes that they have within some groups."""
    columns = columns.loc[values.index]
    x, y = (table - table.groupby(within).transform("mean") for table in (columns, values))
    return values - columns.to_numpy() @ np.linalg.lstsq(x, y, rcond=1e-9)[0]


def split(
    run: Run, tables: Mapping[str, pd.DataFrame], measures: Iterable[str], *, at_equal_amounts: Container[str] = ()
) -> Iterator[VarianceShare]:
    """The parts of each measure's variance that the meetings allow to be told, within roles and at equal practice."""
    seats, units = seats_of(run), independent_units(run)
    sessions = _sessions(run, seats)
    covariates = at_level(covariate_columns(named_covariates(run)), tables["speakers"], "speakers")
    amounts = {
        is_whole: at_level(log_amounts(tables, of_whole_dialogues=is_whole), tables["speakers"], "speakers")
        for is_whole in (True, False)
    }
    for name in measures:
        level = home_of(tables, name, ("speakers", "utterances")) or "dialogues"
        rows = seats.assign(value=_by_speaker(tables, level, name).where(covariates.notna().all(axis=1)))
        if (rows := rows.dropna(subset="value")).empty:
            continue
        roles = pd.Series(pd.factorize(rows["role"], use_na_sentinel=False)[0], rows.index)
        held = (
            pd.concat([covariates, amounts[level == "dialogues"]], axis=1) if name in at_equal_amounts else covariates
        )
        values = _without(rows["value"], held, within=roles)
        # Within a person, since those who have more dialogues would otherwise lose some of their own part.
        values = _without(values, sessions, within=rows["speaker"] * (roles.max() + 1) + roles)
        by_role = rows.assign(z=z_scores(values.to_numpy(), roles.to_numpy())).groupby("split_role", dropna=False)
        for number, (split_role, role_rows) in enumerate(by_role):
            role = split_role if isinstance(split_role, str) else None
            for part, test in variance_parts(role_rows, units).items():
                # A dialogue's measure is both people's: a partner's part is their own, and the pair has one part.
                if level != "dialogues" or part == "speaker":
                    yield VarianceShare(name, role, part, level=level, test=test)
                elif part == "pair" and number == 0:
                    yield VarianceShare(name, role=None, part=part, level=level, test=test)


def variance_table(shares: Iterable[VarianceShare]) -> pd.DataFrame:
    rows = [(measure, role, part, *test.effect[:3], test.n, level) for measure, role, part, level, test in shares]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"role": "str"})
