"""The claims of `predict`: the model beyond the amount of talk, the measures beyond the words, and each effect."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from infotalk.analyses.predict.outcomes import Sample
from infotalk.analyses.predict.regression.confounds import Confounds
from infotalk.analyses.predict.regression.effects import MOST_EXPLAINED, effects
from infotalk.analyses.predict.regression.performance import BASELINES, SAVED, TOO_FEW, error_left, explained
from infotalk.analyses.predict.regression.predictors import WITHOUT_MEASURES
from infotalk.analyses.predict.spec import EFFECT, MEASURES_ADD, PREDICTION
from infotalk.catalogue.measures import is_amount
from infotalk.stats.claims import LEVEL, Claim
from infotalk.stats.intervals import Effect
from infotalk.stats.units import ENOUGH_UNITS, NEW_PEOPLE, THESE_PEOPLE, Tested

_CONFOUNDED = (
    "the talk and the outcome both differ by that, and the result is not shown to hold apart from it: name it in "
    "--covariates, or in --group"
)
_DETERMINED = (
    f"what the test holds equal (the amount of talk, and any covariates) explains over {MOST_EXPLAINED:.0%} of this "
    "measure's variance, which leaves too little to test; if it is a count, see its share instead"
)
_NO_BASELINE = "the predictor was saved by an older release, without that baseline: fit it anew"


def control_name(*, length: bool, covariates: bool) -> str | None:
    """Return the claim's `control`, or None where the kind's own applies."""
    return " and ".join(name for name, is_held in (("length", length), ("covariates", covariates)) if is_held) or None


def _unless_confounded(
    claim: Claim,
    confounds: Confounds,
    predicted: pd.Series,
    *,
    y: np.ndarray,
    held: np.ndarray,
    groups: np.ndarray,
    holds_refitted: Callable[[Confounds], bool] | None = None,
) -> Claim:
    """Withhold a model's claim if it would be found, and the confounds could be all that the model knows.

    Held-out predictions are biased against the outcome within a column's values, since each has the other rows' mean
    in it. So a model that fails that quick test gets the slower one of being fitted again beside the confounds.
    """
    if claim.why or not confounds.codes or not claim.test.effect.p < LEVEL:
        return claim
    if not confounds.account_for(predicted.to_numpy(), y, held=held, groups=groups):
        return claim._replace(levels={"by": " and ".join(confounds.codes)})
    parts = confounds.one_by_one()
    holds = holds_refitted is not None and all(map(holds_refitted, parts))
    names = " or ".join(" and ".join(part.codes) for part in parts)
    return claim._replace(why=None if holds else _CONFOUNDED, levels={"by": names})


def model_claims(
    sample: Sample,
    predicted: pd.DataFrame,
    *,
    weights: np.ndarray,
    p: float,
    held: np.ndarray,
    confounds: Confounds,
    holds_refitted: Callable[[Confounds], bool],
    label: str,
) -> Iterator[Claim]:
    """Test the default model. Each estimate is the share of its best rival's squared error that it explains.

    `p` is that of the permutation test, and `held` has the amounts and the covariates. The `label` is only for those
    who read the claims table.
    """
    y, groups, default = sample.y, sample.groups, predicted["default"]
    n_groups = groups.max() + 1

    def gain_over_best(rivals: list[str]) -> Effect:
        left = (error_left(y, default, predicted[rival], weights=weights) for rival in rivals)
        return min((explained(share, y, groups) for share in left), key=lambda effect: effect.difference)

    why = "--permutations 0 turns its test off" if np.isnan(p) else None
    baselines = [name for name in BASELINES if name in predicted]
    gain = gain_over_best(baselines)
    # Doing better than on shuffled outcomes is no use unless it is also better than every baseline.
    if gain.difference <= 0:
        p = np.maximum(p, 1)
    elif gain.low <= 0:
        p = np.maximum(p, gain.p)
    control = control_name(length="amounts" in baselines, covariates="covariates" in baselines)
    # The shuffles are of rows, so they cannot show that a few large groups stand for others.
    holds_for = THESE_PEOPLE if n_groups < min(ENOUGH_UNITS, len(y)) else NEW_PEOPLE
    test = Tested(gain._replace(p=p), n_groups, holds_for=holds_for)
    claim = Claim(PREDICTION, sample.target, test, control=control, label=label, why=why)
    yield _unless_confounded(claim, confounds, default, y=y, held=held, groups=groups, holds_refitted=holds_refitted)
    if WITHOUT_MEASURES in predicted:
        added = gain_over_best(["words", WITHOUT_MEASURES, *baselines])
        test = Tested(added if added.difference > 0 else added._replace(p=1), n_groups)
        claim = Claim(MEASURES_ADD, sample.target, test, label=label, why=TOO_FEW if np.isnan(added.low) else None)
        with_words = np.column_stack([held, predicted[WITHOUT_MEASURES]])
        yield _unless_confounded(claim, confounds, default, y=y, held=with_words, groups=groups)


def saved_claim(
    target: str,
    predicted: pd.DataFrame,
    *,
    y: np.ndarray,
    groups: np.ndarray,
    weights: np.ndarray,
    held: np.ndarray,
    confounds: Confounds,
    control: str | None,
) -> Claim:
    """Test a saved predictor on new rows, against the best of the baselines that were saved with it.

    A baseline that was fitted on few rows can lose to a model that knows no more. So the predictor must also go with
    the outcome beside those baselines and `held`, the amounts and the covariates, when all are fitted to the new rows.
    """
    rivals = predicted.drop(columns=SAVED)
    claim = Claim(PREDICTION, target, Tested(n=groups.max() + 1), control=control, label="saved")
    if control and list(rivals) == ["mean"]:
        return claim._replace(why=_NO_BASELINE)
    if len(weights) == 1:
        return claim._replace(why=TOO_FEW)
    left = (error_left(y, predicted[SAVED], rivals[name], weights=weights) for name in rivals)
    gain = min((explained(share, y, groups, wider=1) for share in left), key=lambda effect: effect.difference)
    held = np.column_stack([held, rivals])
    slope = effects(predicted[[SAVED]], y=y, held=held, groups=groups).iloc[0]
    p = max(gain.p, slope["p"], slope["p_plain"]) if gain.difference > 0 and slope["estimate"] > 0 else 1
    if p >= LEVEL:
        gain = gain._replace(low=min(gain.low, 0))
    claim = claim._replace(test=Tested(gain._replace(p=p), claim.test.n))
    return _unless_confounded(claim, confounds, predicted[SAVED], y=y, held=held, groups=groups)


def _cautious(row: Any) -> Effect:
    """Return a slope in SDs, with the larger of its two p and the wider of its two 95% intervals."""
    t_plain, t_limit = -stdtrit(row.n - 2, [row.p_plain / 2, 0.025])
    margin = max(row.beta_high - row.beta, abs(row.beta) * t_limit / t_plain if t_plain > 0 else 0)
    return Effect(row.beta, row.beta - margin, row.beta + margin, p=max(row.p, row.p_plain))


def effect_claims(
    slopes: pd.DataFrame, sample: Sample, *, determined: Collection[str], with_length: bool
) -> Iterator[Claim]:
    """Test each measure. A search of many finds the robust errors that are too small, so the plain ones count too."""
    rows = slopes[slopes["control"] == "none"].drop_duplicates("measure", keep="last")
    rows = rows[rows["p"].notna() | rows["measure"].isin(determined)]
    labels = sample.labels or ()
    for row in rows.itertuples():
        measures_amount = is_amount(row.measure, row.family)
        is_determined = row.measure in determined
        yield Claim(
            EFFECT,
            row.measure,
            Tested(n=sample.groups.max() + 1) if is_determined else Tested(_cautious(row), int(row.df) + 1),
            why=_DETERMINED if is_determined else None,
            family="amount" if measures_amount else row.family,
            control=control_name(length=with_length and not measures_amount, covariates=not sample.covariates.empty),
            label=sample.target,
            levels={"by": sample.target, "level_a": labels[1]} if len(labels) == 2 else None,
        )
