"""The claims of `predict`: the model beyond the amount of talk, the measures beyond the words, and each effect."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from infotalk.analyses.predict.outcomes import Sample
from infotalk.analyses.predict.regression.performance import (
    BASELINES,
    FEWEST_GROUPS,
    FEWEST_ROWS,
    error_left,
    explained,
)
from infotalk.analyses.predict.regression.predictors import WITHOUT_MEASURES
from infotalk.analyses.predict.spec import EFFECT, MEASURES_ADD, PREDICTION
from infotalk.catalogue.measures import is_amount
from infotalk.stats.claims import Claim
from infotalk.stats.intervals import Effect
from infotalk.stats.units import Tested

_TOO_FEW = f"it takes {FEWEST_ROWS} outcomes, in {FEWEST_GROUPS} independent groups"


def _control(*, length: bool, covariates: bool) -> str | None:
    """Return the claim's `control`, or None where the kind's own applies."""
    return " and ".join(name for name, is_held in (("length", length), ("covariates", covariates)) if is_held) or None


def model_claims(
    sample: Sample, predicted: pd.DataFrame, *, weights: np.ndarray, p: float, label: str
) -> Iterator[Claim]:
    """Test the default model. Each estimate is the share of its best rival's squared error that it explains.

    `p` is that of the permutation test. The `label` is only for those who read the claims table.
    """
    n_groups = sample.groups.max() + 1

    def gain_over_best(rivals: list[str]) -> Effect:
        left = (error_left(sample.y, predicted["default"], predicted[rival], weights=weights) for rival in rivals)
        return min((explained(share, sample.groups) for share in left), key=lambda effect: effect.difference)

    why = "--permutations 0 turns its test off" if np.isnan(p) else None
    baselines = [name for name in BASELINES if name in predicted]
    gain = gain_over_best(baselines)
    # Doing better than on shuffled outcomes is no use unless it is also better than every baseline.
    if gain.difference <= 0:
        p = np.maximum(p, 1)
    elif gain.low <= 0:
        p = np.maximum(p, gain.p)
    control = _control(length="amounts" in baselines, covariates="covariates" in baselines)
    yield Claim(PREDICTION, sample.target, Tested(gain._replace(p=p), n_groups), control=control, label=label, why=why)
    if WITHOUT_MEASURES in predicted:
        added = gain_over_best(["words", WITHOUT_MEASURES, *baselines])
        test = Tested(added if added.difference > 0 else added._replace(p=1), n_groups)
        yield Claim(MEASURES_ADD, sample.target, test, label=label, why=_TOO_FEW if np.isnan(added.low) else None)


def _cautious(row: Any) -> Effect:
    """Return a slope in SDs, with the larger of its two p and the wider of its two 95% intervals."""
    t_plain, t_limit = -stdtrit(row.n - 2, [row.p_plain / 2, 0.025])
    margin = max(row.beta_high - row.beta, abs(row.beta) * t_limit / t_plain if t_plain > 0 else 0)
    return Effect(row.beta, row.beta - margin, row.beta + margin, p=max(row.p, row.p_plain))


def effect_claims(effects: pd.DataFrame, sample: Sample, *, with_length: bool) -> Iterator[Claim]:
    """Test each measure. A search of many finds the robust errors that are too small, so the plain ones count too."""
    rows = effects[effects["control"] == "none"].drop_duplicates("measure", keep="last").dropna(subset="p")
    labels = sample.labels or ()
    for row in rows.itertuples():
        measures_amount = is_amount(row.measure, row.family)
        yield Claim(
            EFFECT,
            row.measure,
            Tested(_cautious(row), int(row.df) + 1),
            family="amount" if measures_amount else row.family,
            control=_control(length=with_length and not measures_amount, covariates=not sample.covariates.empty),
            label=sample.target,
            levels={"by": sample.target, "level_a": labels[1]} if len(labels) == 2 else None,
        )
