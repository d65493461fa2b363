"""Out-of-fold predictions, their scores and intervals, and the permutation test."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.special import ndtri
from threadpoolctl import ThreadpoolController

from infotalk.analyses.pairs.formulas import ratio
from infotalk.analyses.predict.regression.encoding import design
from infotalk.analyses.predict.regression.predictors import Fold, Model, Predictors, predict_fold
from infotalk.errors import Note
from infotalk.stats.intervals import Effect, resamples, t_effect

Done = TypeVar("Done")

_RESAMPLES = 1000
_MOST_AT_ONCE = 4  # folds; each holds its own encoding of the text
_ROWS_AT_ONCE, _CELLS_AT_ONCE = 20_000, 10_000_000  # of text and of shuffled outcomes; each takes about a gigabyte
BEYOND = "default, beyond amounts"
SAVED = "predictor"  # the name of the model that is saved
BASELINES = ("mean", "length", "amounts", "covariates")
FEWEST_ROWS, FEWEST_GROUPS = 30, 8  # for an interval; with fewer, none was found that covers
FEWEST_EVENTS = 10  # outcomes other than the commonest; a score rests on those, however many rows there are
TOO_FEW = (
    f"it takes {FEWEST_ROWS} outcomes, and at least {FEWEST_EVENTS} of them, from {FEWEST_GROUPS} independent groups, "
    "must differ from the most common value"
)
NO_INTERVALS = Note("the intervals of performance", "", TOO_FEW)
# Resampling keeps each fold's model as it is, and so misses how much the models themselves vary.
_WIDER = np.sqrt(2)
_TIE = 1e-10  # predictions that differ by less are equal but for rounding


def pooled_r2(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """1 − SSE / SST over all rows, for each row of `weights`."""
    centred = y - y.mean()
    total = weights @ np.square(centred) - np.square(weights @ centred) / weights.sum(axis=1)
    return 1 - ratio(weights @ np.square(y - predicted), np.where(total > 1e-9 * y.var(), total, 0))


def within_fold_auc(y: np.ndarray, predicted: np.ndarray, folds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of pairs of a 1 and a 0 from one fold that are put in that order, for each row of `weights`.

    Pairs from two folds would compare two fits, which scores even the mean below a half.
    """
    ordered, pairs = np.zeros((2, len(weights)))
    for fold in np.unique(folds):
        ones, zeros = (np.flatnonzero((folds == fold) & (y == value)) for value in (1, 0))
        zeros = zeros[np.argsort(predicted[zeros])]
        lowest = np.pad(weights[:, zeros].cumsum(axis=1), ((0, 0), (1, 0)))  # the weight of the k lowest zeros
        below, up_to = (np.searchsorted(predicted[zeros], predicted[ones] + tie) for tie in (-_TIE, _TIE))
        ordered += (weights[:, ones] * (lowest[:, below] + lowest[:, up_to])).sum(axis=1) / 2
        pairs += weights[:, ones].sum(axis=1) * lowest[:, -1]
    return ratio(ordered, pairs)


def null_outcomes(y: np.ndarray, held: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """The outcome, then a column for each shuffle of what `held` leaves of it (Freedman and Lane 1983)."""
    if not held.size:
        return np.column_stack([y, y[orders]])
    x = np.column_stack([np.ones(len(y)), held])
    fitted = x @ np.linalg.lstsq(x, y)[0]
    return np.column_stack([y, fitted[:, None] + (y - fitted)[orders]])


def _tail_p(gains: np.ndarray) -> float:
    """The p of the first gain among the others. Past them all, their top tenth is carried on as an exponential tail.

    Without that, p could not fall below 1 / (1 + shuffles), which a correction for many claims would never pass
    (Knijnenburg et al. 2009).
    """
    p, others = float(np.mean(~(gains < gains[0] - 1e-9))), np.sort(gains[1:])
    top = len(others) // 10
    if p > 1 / len(gains) or top < 5 or not (scale := others[-top:].mean() - others[-top - 1]) > 0:
        return p
    # The tail's scale is itself an estimate from `top` values, which makes the tail heavier: Lomax's.
    return min(p, top / len(others) * (1 + (gains[0] - others[-top - 1]) / (top * scale)) ** -top)


def _side_by_side(function: Callable[[Any], Done], items: Iterable[Any], most: int) -> Iterator[Done]:
    """A function's results in order, a few at a time. These products are too small to gain by sharing the cores."""
    blas = ThreadpoolController().select(user_api="blas")
    cores = max((library["num_threads"] for library in blas.info()), default=1)
    count, waiting = min(cores, most), deque[Future[Done]]()
    with blas.limit(limits=cores // count), ThreadPoolExecutor(count) as pool:
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) == count:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def cross_validate(
    data: Predictors,
    models: Sequence[Model],
    y: np.ndarray,
    folds: np.ndarray,
    orders: np.ndarray,
    after: Callable[[Fold], None] = lambda _: None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each model's out-of-fold predictions, and the test of its gain in R² over its baseline.

    Every model, with all that it tunes, is refitted to each of the shuffles in `orders`. The row `BEYOND` tests the
    default model against the best baseline, on shuffles that keep what the amounts and the covariates explain.
    `after` is given each fold when it is done.
    """
    by_name = {model.name: model for model in models}
    covariates = design(data.covariates)
    kept = {"mean": covariates[:, :0], "covariates": covariates}
    kept |= {} if data.amounts is None else {"amounts": data.held()}
    nulls = {name: null_outcomes(y, columns, orders) for name, columns in kept.items() if name in by_name}
    jobs = [(name, name) for name in nulls] + [(model.name, model.baseline) for model in models if model.baseline]
    held, rivals = list(nulls)[-1], [name for name in BASELINES if name in by_name]
    jobs = list(dict.fromkeys(jobs + [(name, held) for name in ("default", *rivals) if "default" in by_name]))
    predictions, errors = {name: np.empty(len(y)) for name in by_name}, dict.fromkeys(jobs, np.zeros(1))
    outcomes, width = np.hstack(list(nulls.values())), 1 + orders.shape[1]

    def columns(model: Model, baseline: str) -> slice:
        start = width * list(nulls).index(baseline)
        return slice(start, start + (width if model.most_shuffles is None else min(width, 1 + model.most_shuffles)))

    asked = [(by_name[name], columns(by_name[name], baseline)) for name, baseline in jobs]

    def predict(number: int) -> tuple[Fold, list[np.ndarray]]:
        fold = Fold(data, folds != number)
        return fold, predict_fold(fold, asked, outcomes[fold.train])

    fit_in_memory = min(_MOST_AT_ONCE, _ROWS_AT_ONCE // len(y), _CELLS_AT_ONCE // outcomes.size)
    for fold, by_job in _side_by_side(predict, np.unique(folds), max(fit_in_memory, 1)):
        held_out = outcomes[~fold.train]
        for job, (model, used), predicted in zip(jobs, asked, by_job, strict=True):
            predictions[model.name][~fold.train] = predicted[:, 0]
            errors[job] = errors[job] + np.square(held_out[:, used] - predicted).sum(axis=0)
        after(fold)
    tests = pd.DataFrame({"p": np.nan, "n_permutations": 0}, index=list(by_name))
    for (name, baseline), own in errors.items():
        if baseline == by_name[name].baseline and len(own) > 1:
            left = ratio(own, errors[baseline, baseline][: len(own)])
            tests.loc[name] = np.mean(~(left > left[0] + 1e-9)), len(own) - 1
    if len(own := errors.get(("default", held), np.zeros(1))) > 1:
        left = ratio(own, np.min([errors[name, held][: len(own)] for name in rivals], axis=0))
        tests.loc[BEYOND] = _tail_p(-np.log(left)), len(own) - 1
    return pd.DataFrame(predictions), tests


def _groups_with_events(y: np.ndarray, groups: np.ndarray) -> int:
    """Count the groups that have another outcome than the commonest, or those that have either of two values."""
    values, counts = np.unique(y, return_counts=True)
    is_event = y != values[counts.argmax()]
    if len(values) == 2:
        return min(len(np.unique(groups[rows])) for rows in (is_event, ~is_event))
    return len(np.unique(groups[is_event] if counts.max() > len(y) / 2 else groups))


def resampled_rows(y: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's weight: first in the sample itself, then in each resample of whole groups, if there are enough."""
    n_groups, n_events = groups.max() + 1, len(y) - np.unique(y, return_counts=True)[1].max()
    has_enough = len(y) >= FEWEST_ROWS and n_events >= FEWEST_EVENTS and _groups_with_events(y, groups) >= FEWEST_GROUPS
    return np.vstack([np.ones(n_groups), *resamples(n_groups, _RESAMPLES if has_enough else 0, rng)])[:, groups]


def _widened(scores: np.ndarray, y: np.ndarray, groups: np.ndarray, wider: float) -> Effect:
    """A t interval from the resamples' spread. The error of the training mean, of order 1 / rows, is added."""
    error = np.hypot(wider * pd.Series(scores[1:]).std(), 2 / len(groups))
    return t_effect(scores[0], error, _groups_with_events(y, groups) - 1)


def explained(left: np.ndarray, y: np.ndarray, groups: np.ndarray, wider: float = _WIDER) -> Effect:
    """The share of squared error explained, with its interval, from the share that is `left` in each resample."""
    log = _widened(np.log(np.maximum(left, 1e-12)), y, groups, wider)
    return Effect(1 - left[0], -np.expm1(log.high), -np.expm1(log.low), -log.z, log.p)


def _auc_interval(aucs: np.ndarray, y: np.ndarray, groups: np.ndarray, wider: float) -> Effect:
    """The resamples' interval, joined with a score interval (Newcombe 2006).

    A few events that happen to rank alike make the resamples agree too well. The score interval has every AUC from
    which the observed one could have come by chance, given only the numbers of ones and zeros.
    """
    resampled = _widened(aucs, y, groups, wider)
    tried, ones, zeros = np.linspace(0, 1, 2001), y.sum(), len(y) - y.sum()
    dependence = 1 + (len(y) / 2 - 1) * ((1 - tried) / (2 - tried) + tried / (1 + tried))
    possible = tried[np.abs(tried - aucs[0]) <= ndtri(0.975) * np.sqrt(tried * (1 - tried) * dependence / ones / zeros)]
    low, high = np.minimum(resampled.low, possible.min(initial=1)), np.maximum(resampled.high, possible.max(initial=0))
    return Effect(*np.clip([aucs[0], low, high], 0, 1))


def error_left(y: np.ndarray, predicted: pd.Series, rival: pd.Series, weights: np.ndarray) -> np.ndarray:
    """A model's squared error over its rival's, for each row of `weights`."""
    return ratio(*(weights @ np.square(y - guess.to_numpy()) for guess in (predicted, rival)))


def _with_interval(name: str, effect: Effect) -> dict[str, float]:
    return {name: effect.difference, f"{name}_low": effect.low, f"{name}_high": effect.high}


def scores(
    y: np.ndarray, predicted: np.ndarray, groups: np.ndarray, folds: np.ndarray, weights: np.ndarray, *, auc: bool
) -> dict[str, float]:
    """R², r and, for outcomes of 0 and 1, the AUC. With one fold the model was fixed, and intervals are not widened."""
    wider = _WIDER if np.ptp(folds) else 1
    row = _with_interval("r2", explained(1 - pooled_r2(y, predicted, weights), y, groups, wider))
    row["r"] = np.corrcoef(y, predicted)[0, 1] if np.ptp(predicted) > 1e-9 * np.ptp(y) > 0 else np.nan
    if auc:
        row |= _with_interval("auc", _auc_interval(within_fold_auc(y, predicted, folds, weights), y, groups, wider))
    return row


def performance(
    data: Predictors,
    models: Sequence[Model],
    predictions: pd.DataFrame,
    y: np.ndarray,
    folds: np.ndarray,
    weights: np.ndarray,
) -> pd.DataFrame:
    """Each model's scores with their 95% intervals, and the rows that it has data for. Two values also get an AUC."""
    rows, two_valued = [], set(y) == {0, 1}
    for model in models:
        n = data.measures.filter(model.measures).notna().any(axis=1).sum() if model.measures else len(y)
        row = {"model": model.name, "kind": model.kind, "n": n}
        row |= scores(y, predictions[model.name].to_numpy(), data.groups, folds, weights, auc=two_valued)
        if model.baseline == "covariates":
            left = error_left(y, predictions[model.name], predictions["covariates"], weights)
            row |= _with_interval("r2_partial", explained(left, y, data.groups))
        rows.append(row)
    return pd.DataFrame(rows)
