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
from infotalk.catalogue.declarations import ClaimKind
from infotalk.catalogue.measures import is_amount
from infotalk.stats.claims import Claim
from infotalk.stats.intervals import Effect
from infotalk.stats.units import Tested

_FEW = f"it takes {FEWEST_ROWS} outcomes, in {FEWEST_GROUPS} independent groups"


def model_claims(sample: Sample, predicted: pd.DataFrame, weights: np.ndarray, p: float, label: str) -> Iterator[Claim]:
    """Each estimate is the share of a rival's squared error that the default model explains.

    The `label` says whether the people are `named`, and after that which opening of several this is.
    """
    y, groups = sample.y, sample.groups

    def against(rival: str) -> Effect:
        return explained(error_left(y, predicted["default"], predicted[rival], weights), groups)

    def claim(kind: ClaimKind, control: str | None, effect: Effect, why: str | None) -> Claim:
        test = Tested(effect, groups.max() + 1)
        return Claim(kind, sample.target, test, control=control, label=label, why=why)

    rivals = [name for name in BASELINES if name in predicted]
    gain = min(map(against, rivals), key=lambda effect: effect.difference)
    known = [text for name, text in (("amounts", "length"), ("covariates", "covariates")) if name in rivals]
    # Doing better than on shuffled outcomes is no use unless it is also better than every baseline.
    gain = gain._replace(p=np.maximum(p, 1 if gain.difference <= 0 else gain.p if gain.low <= 0 else 0))
    yield claim(
        PREDICTION,
        " and ".join(known) or None,
        gain,
        "--permutations 0 turns its test off" if np.isnan(p) else None,
    )
    if WITHOUT_MEASURES in predicted:
        added = min(map(against, ["words", WITHOUT_MEASURES, *rivals]), key=lambda effect: effect.difference)
        yield claim(
            MEASURES_ADD,
            None,
            added._replace(p=added.p if added.difference > 0 else 1),
            _FEW if np.isnan(added.low) else None,
        )


def _cautious(row: Any) -> Effect:
    """A slope in SDs, with the larger of its two p and the wider of its two intervals."""
    t_plain, t_limit = -stdtrit(row.n - 2, [row.p_plain / 2, 0.025])
    margin = max(row.beta_high - row.beta, abs(row.beta) * t_limit / t_plain if t_plain > 0 else 0)
    return Effect(row.beta, row.beta - margin, row.beta + margin, p=max(row.p, row.p_plain))


def effect_claims(effects: pd.DataFrame, sample: Sample, *, with_length: bool) -> Iterator[Claim]:
    """A search of many measures finds the robust errors that are too small, so the plain ones count too."""
    rows = effects[effects["control"] == "none"].drop_duplicates("measure", keep="last").dropna(subset="p")
    labels = sample.labels or ()
    for row in rows.itertuples():
        counts = is_amount(row.measure, row.family)
        held = ["length"] * (with_length and not counts) + ["covariates"] * len(sample.covariates.columns[:1])
        test = Tested(_cautious(row), int(row.df) + 1)
        family, control = "amount" if counts else row.family, " and ".join(held) or None
        claim = Claim(EFFECT, row.measure, test, family=family, control=control, label=sample.target)
        yield claim._replace(levels={"by": sample.target, "level_a": labels[1]}) if len(labels) == 2 else claim
