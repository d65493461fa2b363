"""Where the values of pair measures go: `pairs` and `controls`, and their means in `dialogues` and `speakers`."""

import pandas as pd

from infotalk.analyses.pairs.formulas import weighted_means
from infotalk.catalogue.measures import is_amount
from infotalk.engine.run import Run
from infotalk.report.section import Facts
from infotalk.stats.multiple import q_values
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
    run.add_measures("pairs", pairs[KEYS["pairs"]].join(values), family=family)
    run.add_columns("pairs", pairs[KEYS["pairs"]].join(chance))

    stems = [name for name in values if f"{name}_ab" in values]
    has_sides = have_sides(speakers, pairs)
    names = [name for name in values if has_sides or name[:-3] not in stems]
    under_controls = chance.filter([control_column(name, control) for name in names for control in CONTROLS])
    by_dialogue = [pairs["dialogue"]]
    run.add_measures(
        "dialogues", weighted_means(values[names], pairs["talk"], by_dialogue).reset_index(), family=family
    )
    run.add_columns("dialogues", weighted_means(under_controls, pairs["talk"], by_dialogue).reset_index())

    own = pd.concat([values[[f"{name}_{way}" for name in stems]].set_axis(stems, axis=1) for way in ("ab", "ba")])
    who = pd.concat([pairs.assign(speaker=pairs[f"speaker_{side}"]) for side in "ab"], ignore_index=True)
    means = weighted_means(own.set_axis(who.index), who["talk"], [who["dialogue"], who["speaker"]])
    run.add_measures("speakers", means.reset_index(), family=family)


def sum_up(facts: Facts) -> dict[str, pd.DataFrame]:
    """Count each dialogue's pairs that any step could measure, and correct each family's controls for their number."""
    tables, replaced = facts.tables, {}
    if "pairs" in tables:
        pairs, dialogues = tables["pairs"], tables["dialogues"]
        # Every pair has its shares of the talk.
        measures = [name for name, family in facts.record["measures"]["pairs"].items() if not is_amount(name, family)]
        counts = pairs.filter(measures).notna().any(axis=1).groupby(pairs["dialogue"]).sum()
        replaced["dialogues"] = dialogues.assign(
            n_pairs_used=counts.reindex(dialogues["dialogue"], fill_value=0).to_numpy()
        )
    elif isinstance(tables.held.get("dialogues"), pd.DataFrame):
        replaced["dialogues"] = tables["dialogues"].drop(columns="n_pairs_used", errors="ignore")
    if "controls" in tables:
        controls = tables["controls"]
        replaced["controls"] = controls.assign(q=controls.groupby("family")["p"].transform(q_values))
    return replaced
