"""What `compare` is asked: for each column, or two, whose values are contrasted and by which test."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations, product
from typing import NamedTuple

import pandas as pd

from infotalk.analyses.compare.cells import home_of, labels_of
from infotalk.analyses.compare.spec import CompareOptions
from infotalk.analyses.compare.stand_ins import LEVELS
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import Note, OptionError
from infotalk.stats.units import Units

Pairs = tuple[tuple[str, str], ...]  # for each column, the two labels that are contrasted

MOST_LEVELS, _MOST_PEOPLE, _MOST_INTERACTIONS = 15, 100, 36
_MOST_PAIRED = 4  # levels, where one role's values are contrasted


class Design(NamedTuple):
    """`role` is the one whose own values are taken. With no `contrasts` there is one overall test."""

    by: tuple[str, ...]
    contrasts: list[Pairs]
    role: str | None
    units: Units
    of_people: bool = False


def _speakers(run: Run) -> pd.DataFrame:
    return run.tables["speakers"].reindex(columns=["dialogue", "role", "participant"]).astype({"role": "str"})


def _owner(run: Run, name: str) -> tuple[str | None, bool]:
    """The role that a column is about, and whether its values are that role's people.

    A column is about a role if it has the role's name (`doctor`, `doctor_id`), or one value for each of the role's
    three or more people.
    """
    if name not in run.tables["speakers"] or name in ("role", "speaker"):
        return None, False
    speakers = _speakers(run).assign(label=run.tables["speakers"][name]).dropna(subset=["role", "label"])
    matched = []
    for role, rows in speakers.groupby("role"):
        known = rows.dropna(subset="participant")
        n_people, n_labels = known["participant"].nunique(), known["label"].nunique()
        is_each = n_people == n_labels == len(known.drop_duplicates(["participant", "label"]))
        if re.fullmatch(rf"{re.escape(str(role))}[ _.-]?(id|name|code)?", name, re.IGNORECASE):
            return str(role), is_each or n_people == len(known)  # else it sorts people who recur into groups
        matched += [str(role)] * (is_each and 3 <= n_people < len(known))
    return (matched[0], True) if len(matched) == 1 else (None, False)


def _levels(run: Run, name: str, most: int) -> list[str]:
    if (unit := home_of(run.tables, name)) is None:
        known = [one for one in run.utterances if 1 < run.utterances[one].nunique() <= MOST_LEVELS]
        raise OptionError(
            f"--by names {name!r}, which is no column; --metadata adds some. There are: {', '.join(known)}"
        )
    found = run.tables[LEVELS[unit]][name].dropna().drop_duplicates()
    if not 1 < len(found) <= most:
        raise OptionError(
            f"--by names {name!r}, but a contrast needs from 2 to {most} values and it has {len(found):,}"
            + (". Group them in a column of your own, or use predict" if len(found) > 1 else "")
        )
    return list(labels_of(found.sort_values()))


def _units(run: Run, named: Mapping[str, str | None], compared: str) -> Units:
    """The units for contrasting a column. `named` has the columns that name a role's people, with that role.

    Such people link their dialogues as participants do, so a site is not credited with what its doctors differ in.
    Where they are themselves compared, only the others do.
    """
    if not named:
        return independent_units(run)
    speakers = _speakers(run)
    people = speakers["participant"].astype("str")
    for name, role in named.items():
        people = people.fillna((f"{name} " + labels_of(run.tables["speakers"][name])).where(speakers["role"] == role))
    others = people.mask(speakers["role"] == named[compared]) if compared in named else people
    return Units.of(independent_units(run).dialogues, others.set_axis(speakers["dialogue"]))


def _one_column(run: Run, name: str, owner: str | None, named: Mapping[str, str | None]) -> Design:
    asked, of_people = run.options(CompareOptions).of_role, name in named
    levels, role = _levels(run, name, _MOST_PEOPLE if of_people else MOST_LEVELS), asked or owner
    is_overall = len(levels) > 2 if of_people else bool(role) and len(levels) > _MOST_PAIRED
    contrasts: list[Pairs] = [] if is_overall else [(pair,) for pair in combinations(levels, 2)]
    return Design((name,), contrasts, role, _units(run, named, name), of_people)


def _check_role(run: Run, options: CompareOptions) -> None:
    roles = sorted(_speakers(run)["role"].dropna().unique())
    if options.of_role not in roles:
        known = f"There are: {', '.join(roles)}" if roles else "Give the speakers a role column: --metadata FILE"
        raise OptionError(f"--of-role is {options.of_role!r}, which is no speaker's role. {known}")
    if "role" in options.by:
        raise OptionError("--of-role keeps one role, so --by role has nothing to contrast. Leave one of them out")


def designs_of(run: Run) -> Iterator[Design]:
    """One for each `--by` column but `participant`, and one for each two columns' interaction."""
    options = run.options(CompareOptions)
    if options.of_role is not None:
        _check_role(run, options)
    owners = {name: _owner(run, name) for name in options.by if name != "participant"}
    named = {name: owner for name, (owner, of_people) in owners.items() if of_people}
    single = [_one_column(run, name, owner, named) for name, (owner, _) in owners.items()]
    yield from single
    for first, second in combinations(single, 2):
        by = first.by + second.by
        contrasts = [a + b for a, b in product(first.contrasts, second.contrasts)]
        if not 0 < len(contrasts) <= _MOST_INTERACTIONS:
            why = f"it has more than {_MOST_INTERACTIONS} contrasts" if contrasts else "a column has one overall test"
            run.note([Note("interaction", " and ".join(by), why)])
            continue
        role = first.role or second.role if "role" not in by else None
        yield Design(by, contrasts, role, (first if first.of_people else second).units)
