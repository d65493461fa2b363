"""`compare --by participant`: each measure's variance, split into the speaker's, the partner's and the pair's."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.compare.people import variance_parts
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


class Part(NamedTuple):
    measure: str
    role: str | None
    part: str
    unit: str
    test: Tested


def seats_of(run: Run) -> pd.DataFrame:
    """For the rows of `speakers` in dialogues of two known people: the numbers of the dialogue and of both.

    `of` is the role whose variance a row is part of. It is empty if people change roles: then there is one split.
    """
    speakers, dialogues = run.tables["speakers"], independent_units(run).dialogues
    known = speakers.reindex(columns=["participant", "role"])
    seats = pd.DataFrame({"dialogue": dialogues.get_indexer(speakers["dialogue"]), "role": known["role"].astype("str")})
    seats = seats.assign(speaker=pd.factorize(known["participant"])[0])
    people = seats.groupby("dialogue")["speaker"]
    seats = seats.assign(partner=people.transform("sum") - seats["speaker"])
    is_pair = (people.transform("size") == 2) & (people.transform("min") >= 0) & (seats["speaker"] != seats["partner"])
    seats = seats[is_pair & (seats["dialogue"] >= 0)]
    met = seats.groupby("speaker").agg(partners=("partner", "nunique"), roles=("role", "nunique")).query("partners > 1")
    if met.empty:
        raise NotApplicableError(_NEEDS_PEOPLE)
    if (asked := run.options(CompareOptions).of_role) is not None:
        return seats[seats["role"] == asked].assign(of=asked)
    return seats.assign(of=seats["role"] if (met["roles"] == 1).mean() > 0.5 else None)


def _values(tables: Mapping[str, pd.DataFrame], name: str) -> tuple[str, pd.Series]:
    """The table that a measure comes from, and its value for each row of `speakers`."""
    unit = next(level for level in ("speakers", "utterances", "dialogues") if name in tables[level])
    keys = KEYS["dialogues" if unit == "dialogues" else "speakers"]
    values = tables[unit][name].astype(float).where(np.isfinite).groupby([tables[unit][key] for key in keys]).mean()
    return unit, tables["speakers"][keys].join(values.rename("value"), on=keys)["value"]


def split(
    run: Run, tables: Mapping[str, pd.DataFrame], measures: Iterable[str], at_equal_amounts: Iterable[str] = ()
) -> Iterator[Part]:
    """The parts of each measure that the meetings allow, within roles, and for some beside the amount of talk."""
    seats, units, held = seats_of(run), independent_units(run), set(at_equal_amounts)
    for name in measures:
        unit, values = _values(tables, name)
        rows = seats.assign(value=values).dropna(subset="value")
        if rows.empty:
            continue
        roles, left = pd.factorize(rows["role"], use_na_sentinel=False)[0], rows["value"].to_numpy()
        if name in held:
            talk = _values(tables, "talk in dialogues" if unit == "dialogues" else "talk in speakers")[1]
            left = fit_lines(talk[rows.index].to_numpy(), left, roles)[1]
        by_role = rows.assign(z=z_scores(left, roles)).groupby("of", dropna=False)
        for number, (of, own) in enumerate(by_role):
            role = of if isinstance(of, str) else None
            for part, test in variance_parts(own, units).items():
                # A dialogue's measure is both people's: a partner's part is their own, and the pair has one part.
                if unit != "dialogues" or part == "speaker":
                    yield Part(name, role, part, unit, test)
                elif part == "pair" and not number:
                    yield Part(name, None, part, unit, test)


def variance_table(parts: Iterable[Part]) -> pd.DataFrame:
    rows = [(one.measure, one.role, one.part, *one.test.effect[:3], one.test.n, one.unit) for one in parts]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"role": "str"})
