"""The `claims` table: every statement that a run tests, with one correction over them all."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.stats.multiple import q_values
from infotalk.stats.units import FEWEST_UNITS, Tested

LEVEL = 0.05
SMALL = 0.2  # of a standard deviation: Cohen's "small"
TOO_FEW = f"it takes {FEWEST_UNITS} or more dialogues of different people, each with enough of what is tested"
_TEXTS = ["section", "measure", "family", "control"]
_ABOUT = ["claim", "label", "why", "by", "level_a", "level_b", "within_a", "within_b", "role"]
_TYPES = dict.fromkeys(_TEXTS, "str") | dict.fromkeys(["estimate", "low", "high"], "float") | {"n": "int"}
_TYPES |= {"p": "float", "q": "float", "verdict": "str", "sentence": "str"}
_TYPES |= dict.fromkeys(["observed", "expected", "negligible"], "float") | dict.fromkeys(_ABOUT, "str")


class Claim(NamedTuple):
    """A statement of the kind `claim`, about a column. With a `why` it is not tested, and that says what would do.

    `observed` is the real value and `expected` the control's, where those can be stated. An effect smaller than
    `negligible` is as good as none. `label` and `why` quote no input; the user's labels go in `levels`.
    """

    claim: str
    section: str
    measure: str
    family: str
    control: str
    test: Tested = Tested()
    negligible: float = np.nan
    observed: float = np.nan
    expected: float = np.nan
    label: str | None = None
    why: str | None = None
    levels: dict[str, Any] | None = None


def _row(claim: Claim) -> dict[str, Any]:
    effect, n = claim.test.effect, claim.test.n
    row = claim._asdict() | (claim.levels or {}) | {"n": n}
    if claim.why or n < FEWEST_UNITS or np.isnan(effect.p):
        return row | {"estimate": np.nan if claim.why else effect.difference, "why": claim.why or TOO_FEW}
    return row | {"estimate": effect.difference, **effect.test}


def claims_table(claims: Sequence[Claim]) -> pd.DataFrame:
    return pd.DataFrame(map(_row, claims)).reindex(columns=list(_TYPES)).astype(_TYPES)


def judged(claims: pd.DataFrame) -> pd.DataFrame:
    """The claims with their q and their verdict."""
    q = q_values(claims["p"])
    is_small = (claims["low"] > -claims["negligible"]) & (claims["high"] < claims["negligible"])
    verdict = np.select([claims["p"].isna(), q < LEVEL, is_small], ["untested", "found", "absent"], "unclear")
    return claims.assign(q=q, verdict=pd.array(verdict, "str"))
