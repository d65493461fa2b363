"""Where the values of pair measures go: `pairs` and `controls`, and their means in `dialogues` and `speakers`."""

import pandas as pd

from infotalk.measures.pairs import weighted_means
from infotalk.pipeline.run import Run
from infotalk.store.tables import KEYS

CONTROLS = ("shuffle", "pseudo", "length")
_NUMBERS = ["observed_mean", "control_mean", "difference", "low", "high", "r", "z", "p", "q", "observed_sd"]
_TYPES = {"measure": "str", "control": "str"} | dict.fromkeys(_NUMBERS, "float")
_TYPES |= {"n_pairs": "int", "n_dialogues": "int", "family": "str", "label": "str"}


def control_column(measure: str, control: str) -> str:
    """The column of `pairs` and `dialogues` that holds a measure's value under a control."""
    return f"{measure}_length" if control == "length" else f"{measure}_{control}_mean"


def control_columns(measure: str, control: str) -> list[str]:
    """That column, and for a control with draws those of its z and p."""
    tests = [] if control == "length" else [f"{measure}_{control}_z", f"{measure}_{control}_p"]
    return [control_column(measure, control), *tests]


def add_controls(run: Run, family: str, rows: pd.DataFrame) -> None:
    """Add rows to `controls`. Their q comes once all of the family's are there."""
    run.add_rows("controls", rows.assign(family=family).reindex(columns=list(_TYPES)).astype(_TYPES))


def have_sides(speakers: pd.DataFrame, pairs: pd.DataFrame) -> bool:
    """Only with the same two roles throughout do a and b mean the same from one dialogue to the next."""
    roles = pd.DataFrame({side: speakers["role"].to_numpy()[pairs[side]] for side in "ab"}).drop_duplicates()
    return len(roles) == 1 and roles.iloc[0].nunique() == 2


def add_values(
    run: Run, family: str, speakers: pd.DataFrame, pairs: pd.DataFrame, values: pd.DataFrame, chance: pd.DataFrame
) -> None:
    """Add the measures' `values` and their controls' columns (`chance`), both of which have a row a pair."""
    run.add_columns("pairs", pairs[KEYS["pairs"]].join(values), family)
    run.add_columns("pairs", pairs[KEYS["pairs"]].join(chance))

    stems = [name for name in values if f"{name}_ab" in values]
    has_sides = have_sides(speakers, pairs)
    names = [name for name in values if has_sides or name[:-3] not in stems]
    under_controls = chance.filter([control_column(name, control) for name in names for control in CONTROLS])
    for columns, kind in ((values[names], family), (under_controls, None)):
        run.add_columns("dialogues", weighted_means(columns, pairs["talk"], [pairs["dialogue"]]).reset_index(), kind)

    own = pd.concat([values[[f"{name}_{way}" for name in stems]].set_axis(stems, axis=1) for way in ("ab", "ba")])
    who = pd.concat([pairs.assign(speaker=pairs[f"speaker_{side}"]) for side in "ab"], ignore_index=True)
    means = weighted_means(own.set_axis(who.index), who["talk"], [who["dialogue"], who["speaker"]])
    run.add_columns("speakers", means.reset_index(), family)
