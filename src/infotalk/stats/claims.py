"""The `claims` table: every statement that a run tests, with one correction over them all."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from infotalk.catalogue.declarations import ClaimKind
from infotalk.stats.intervals import detectable_effect
from infotalk.stats.multiple import thresholds, weighted_q_values
from infotalk.stats.obstacles import CorpusSize, obstacle
from infotalk.stats.units import NEW_PEOPLE, Tested

LEVEL = 0.05
MOST_COUNTED = 20  # In the correction, a section with more tests than this counts as only so many.
_TEXTS = ["section", "measure", "family", "control"]
_ABOUT = ["claim", "label", "why", "by", "level_a", "level_b", "within_a", "within_b", "role"]
_TYPES = dict.fromkeys(_TEXTS, "str") | dict.fromkeys(["estimate", "low", "high"], "float") | {"n": "int"}
_TYPES |= {"p": "float", "q": "float", "verdict": "str", "sentence": "str", "holds_for": "str"}
_TYPES |= dict.fromkeys(["detectable", "threshold", "threshold_alone", "df"], "float")
_TYPES |= dict.fromkeys(["observed", "expected", "negligible"], "float") | dict.fromkeys(_ABOUT, "str")


class Claim(NamedTuple):
    """A statement of some `kind` about a column. With a `why` it is not tested, and that says what would do.

    `observed` is the real value and `expected` the control's, where those can be stated. `scale` is the unit of the
    kind's negligible size, such as the measure's SD; it is NaN if that is unknown. `control`, `family` and `needs` take
    the place of the kind's own. `label` and `why` quote no input; the user's labels go in `levels`.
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
    needs: str | None = None


def _obstacle(claim: Claim, size: CorpusSize) -> str | None:
    return obstacle(claim.test, needs=claim.needs or claim.kind.needs, size=size)


def is_tested(claim: Claim) -> bool:
    """Whether a claim will have a p in the table."""
    return not (claim.why or _obstacle(claim, CorpusSize()))


def _row(claim: Claim, section: str, size: CorpusSize) -> dict[str, Any]:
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
    if why := _obstacle(claim, size):
        return row | {"estimate": effect.difference, "why": why}
    low, high = np.clip([effect.low, effect.high], *kind.limits)
    effect = effect._replace(low=low, high=high)
    return row | {"estimate": effect.difference, **effect.test, "holds_for": claim.test.holds_for, "df": claim.test.df}


def claims_table(claims: Sequence[Claim], section: str, size: CorpusSize | None = None) -> pd.DataFrame:
    """The corpus's `size` serves only to say why a claim has no test."""
    rows = [_row(claim, section, size or CorpusSize()) for claim in claims]
    return pd.DataFrame(rows).reindex(columns=list(_TYPES)).astype(_TYPES)


def standard_error(estimate: Any, low: Any, high: Any, df: Any) -> Any:
    """The error that an interval's arm towards 0 implies. If it is cut off at 0, the longer arm stands in."""
    towards_zero = np.where(estimate > 0, estimate - low, high - estimate)
    arm = np.where(low * high == 0, np.maximum(high - estimate, estimate - low), towards_zero)[()]
    return arm / stdtrit(df, 0.975)


def _corrected(tested: pd.DataFrame) -> pd.DataFrame:
    """The columns that follow from one correction over all tests.

    Every test has the same share of the false discovery rate, except that a section never has more than
    `MOST_COUNTED` such shares. So one that tests hundreds of claims does not drown the others.
    """
    weights = np.minimum(1, MOST_COUNTED / tested.groupby("section")["p"].transform("size").to_numpy())
    shares = weights / weights.sum()
    p = tested["p"].to_numpy()
    threshold = thresholds(p, shares, LEVEL)
    df = tested["df"].fillna(tested["n"] - 1)
    error = standard_error(tested["estimate"], tested["low"], tested["high"], df)
    columns = {
        "q": weighted_q_values(p, shares),
        "holds_for": tested["holds_for"].fillna(NEW_PEOPLE),
        "detectable": detectable_effect(error, df, level=threshold),
        "threshold": threshold,
        "threshold_alone": LEVEL * shares,
        "df": df,
    }
    return pd.DataFrame(columns, tested.index)


def judged(claims: pd.DataFrame) -> pd.DataFrame:
    """The claims with their q, their verdict and the effect that they could detect. Stored rows may lack columns."""
    claims = claims.reindex(columns=pd.Index(_TYPES).union(claims.columns, sort=False)).astype({"holds_for": "str"})
    claims = claims.assign(**_corrected(claims[claims["p"].notna()]).reindex(claims.index))
    is_small = (claims["low"] > -claims["negligible"]) & (claims["high"] < claims["negligible"])
    verdict = np.select([claims["p"].isna(), claims["q"] < LEVEL, is_small], ["untested", "found", "absent"], "unclear")
    return claims.assign(verdict=pd.array(verdict, "str"))
