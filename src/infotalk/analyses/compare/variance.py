"""`compare --by participant`: each measure's variance, split into the speaker's, the partner's and the pair's."""

from collections.abc import Container, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.compare.designs import home_of
from infotalk.analyses.compare.formulas import variance_parts
from infotalk.analyses.compare.spec import CompareOptions
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import NotApplicableError
from infotalk.stats.lines import fit_lines, z_scores
from infotalk.stats.units import Tested
from infotalk.store.tables import KEYS

_COLUMNS = ["measure", "role", "part", "share", "low", "high", "n", "unit"]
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


def split(
    run: Run, tables: Mapping[str, pd.DataFrame], measures: Iterable[str], *, at_equal_amounts: Container[str] = ()
) -> Iterator[VarianceShare]:
    """The parts of each measure's variance that the meetings allow to be told, within roles."""
    seats = seats_of(run)
    units = independent_units(run)
    for name in measures:
        level = home_of(tables, name, ("speakers", "utterances")) or "dialogues"
        rows = seats.assign(value=_by_speaker(tables, level, name)).dropna(subset="value")
        if rows.empty:
            continue
        roles = pd.factorize(rows["role"], use_na_sentinel=False)[0]
        values = rows["value"].to_numpy()
        if name in at_equal_amounts:
            talk_level = "dialogues" if level == "dialogues" else "speakers"
            talk = _by_speaker(tables, talk_level, f"talk in {talk_level}")
            values = fit_lines(talk[rows.index].to_numpy(), values, roles)[1]
        by_role = rows.assign(z=z_scores(values, roles)).groupby("split_role", dropna=False)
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
