"""Out-of-fold predictions, their scores and intervals, and the permutation test."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from infotalk.stats.folds import group_sums
from infotalk.stats.intervals import resamples
from infotalk.stats.prediction.encoding import design
from infotalk.stats.prediction.predictors import Fold, Model, Predictors

_RESAMPLES = 1000


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)


def pooled_r2(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """1 − SSE / SST over all rows, for each row of `weights`."""
    mean = weights @ y / weights.sum(axis=1)
    total = (weights * np.square(y - mean[:, None])).sum(axis=1)
    return 1 - _share(weights @ np.square(y - predicted), np.where(total > 1e-12 * y.var(), total, 0))


def within_fold_auc(y: np.ndarray, predicted: np.ndarray, folds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of pairs of a 1 and a 0 from one fold that are put in that order, for each row of `weights`.

    Pairs from two folds would compare two fits, which scores even the mean below a half.
    """
    ordered, pairs = np.zeros((2, len(weights)))
    for fold in np.unique(folds):
        ones, zeros = (folds == fold) & (y == 1), (folds == fold) & (y == 0)
        right = (1 + np.sign((predicted[ones, None] - predicted[zeros]).round(10))) / 2
        ordered += ((weights[:, ones] @ right) * weights[:, zeros]).sum(axis=1)
        pairs += weights[:, ones].sum(axis=1) * weights[:, zeros].sum(axis=1)
    return _share(ordered, pairs)


def null_outcomes(y: np.ndarray, covariates: pd.DataFrame, orders: np.ndarray) -> np.ndarray:
    """The outcome, then a column for each shuffle of what the covariates leave of it (Freedman and Lane 1983)."""
    if not len(covariates.columns):
        return np.column_stack([y, y[orders]])
    x = np.column_stack([np.ones(len(y)), design(covariates)])
    fitted = x @ np.linalg.lstsq(x, y)[0]
    return np.column_stack([y, fitted[:, None] + (y - fitted)[orders]])


def cross_validate(
    data: Predictors,
    models: Sequence[Model],
    y: np.ndarray,
    folds: np.ndarray,
    orders: np.ndarray,
    advance: Callable[[float], None] = lambda _: None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each model's out-of-fold predictions, and the test of its gain in R² over its baseline.

    Every model, with all that it tunes, is refitted to each of the shuffles in `orders`.
    """
    by_name = {model.name: model for model in models}
    kept = {"mean": data.covariates[[]], "covariates": data.covariates}
    nulls = {name: null_outcomes(y, columns, orders) for name, columns in kept.items() if name in by_name}
    jobs = [(name, name) for name in nulls] + [(one.name, one.baseline) for one in models if one.baseline]
    predictions, errors = {name: np.empty(len(y)) for name in by_name}, dict.fromkeys(jobs, np.zeros(1))
    for number in np.unique(folds):
        fold = Fold(data, folds != number)
        for name, baseline in jobs:
            most = by_name[name].most_shuffles
            outcomes = nulls[baseline][:, : None if most is None else 1 + most]
            predicted = by_name[name].predict(fold, outcomes[fold.train])
            predictions[name][~fold.train] = predicted[:, 0]
            errors[name, baseline] = errors[name, baseline] + np.square(outcomes[~fold.train] - predicted).sum(axis=0)
            advance(1 / len(jobs))
    tests = pd.DataFrame({"p": np.nan, "n_permutations": 0}, index=list(by_name))
    for (name, baseline), own in errors.items():
        if name != baseline and len(own) > 1:
            left = _share(own, errors[baseline, baseline][: len(own)])
            tests.loc[name] = np.mean(~(left > left[0] + 1e-9)), len(own) - 1
    return pd.DataFrame(predictions), tests


def performance(
    models: Sequence[Model],
    predictions: pd.DataFrame,
    y: np.ndarray,
    folds: np.ndarray,
    groups: np.ndarray,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Each model's scores, with 95% intervals from resampling groups. A two-valued outcome also gets its AUC."""
    n_groups = groups.max() + 1
    counts = np.vstack([np.ones(n_groups), *resamples(n_groups, _RESAMPLES, rng)])
    weights, values = counts[:, groups], np.unique(y)

    def with_interval(name: str, scores: np.ndarray) -> dict[str, float]:
        low, high = pd.Series(scores[1:]).quantile([0.025, 0.975])
        return {name: scores[0], f"{name}_low": low, f"{name}_high": high}

    rows = []
    for model in models:
        predicted = predictions[model.name].to_numpy()
        row = {"model": model.name, "kind": model.kind} | with_interval("r2", pooled_r2(y, predicted, weights))
        row["r"] = np.corrcoef(y, predicted)[0, 1] if np.ptp(predicted) > 1e-9 * np.ptp(y) else np.nan
        if len(values) == 2:
            row |= with_interval("auc", within_fold_auc(y == values[1], predicted, folds, weights))
        if model.baseline == "covariates":
            own, base = (group_sums(np.square(y - one), groups) for one in (predicted, predictions["covariates"]))
            row |= with_interval("r2_partial", 1 - _share(counts @ own, counts @ base))
        rows.append(row)
    return pd.DataFrame(rows)
