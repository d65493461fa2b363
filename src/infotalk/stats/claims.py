"""The `claims` table: every statement that a run tests, with one correction over them all."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.catalogue.declarations import ClaimKind
from infotalk.stats.multiple import q_values
from infotalk.stats.units import FEWEST_UNITS, Tested

LEVEL = 0.05
TOO_FEW = f"it takes {FEWEST_UNITS} or more dialogues of different people, each with enough of what is tested"
_TEXTS = ["section", "measure", "family", "control"]
_ABOUT = ["claim", "label", "why", "by", "level_a", "level_b", "within_a", "within_b", "role"]
_TYPES = dict.fromkeys(_TEXTS, "str") | dict.fromkeys(["estimate", "low", "high"], "float") | {"n": "int"}
_TYPES |= {"p": "float", "q": "float", "verdict": "str", "sentence": "str"}
_TYPES |= dict.fromkeys(["observed", "expected", "negligible"], "float") | dict.fromkeys(_ABOUT, "str")


class Claim(NamedTuple):
    """A statement of some `kind` about a column. With a `why` it is not tested, and that says what would do.

    `observed` is the real value and `expected` the control's, where those can be stated. `scale` is the unit of the
    kind's negligible size, such as the measure's SD; it is NaN if that is unknown. `control` and `family` take the
    place of the kind's own. `label` and `why` quote no input; the user's labels go in `levels`.
    """

    kind: ClaimKind
    measure: str
    test: Tested = Tested()
    observed: float = np.nan
    expected: float = np.nan
    scale: float = 1.0
    control: str | None = None
    family: str | None = None
    label: str | None = None
    why: str | None = None
    levels: dict[str, Any] | None = None


def _row(claim: Claim, section: str) -> dict[str, Any]:
    kind, effect = claim.kind, claim.test.effect
    row = claim._asdict() | (claim.levels or {})
    row |= {
        "claim": kind.name,
        "section": section,
        "control": claim.control or kind.control,
        "family": claim.family or kind.family,
        "negligible": kind.negligible * claim.scale,
        "n": claim.test.n,
    }
    if claim.why:
        return row
    if claim.test.n < FEWEST_UNITS or np.isnan(effect.p):
        return row | {"estimate": effect.difference, "why": TOO_FEW}
    return row | {"estimate": effect.difference, **effect.test}


def claims_table(claims: Sequence[Claim], section: str) -> pd.DataFrame:
    return pd.DataFrame([_row(claim, section) for claim in claims]).reindex(columns=list(_TYPES)).astype(_TYPES)


def judged(claims: pd.DataFrame) -> pd.DataFrame:
    """The claims with their q and their verdict."""
    q = q_values(claims["p"])
    is_small = (claims["low"] > -claims["negligible"]) & (claims["high"] < claims["negligible"])
    verdict = np.select([claims["p"].isna(), q < LEVEL, is_small], ["untested", "found", "absent"], "unclear")
    return claims.assign(q=q, verdict=pd.array(verdict, "str"))
