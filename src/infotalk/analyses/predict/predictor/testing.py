"""A saved predictor's test on new rows: its scores beside its baselines', and its claim."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.predict.claims import control_name, saved_claim
from infotalk.analyses.predict.features import row_amounts
from infotalk.analyses.predict.openings import ended_within, in_opening
from infotalk.analyses.predict.outcomes import row_names
from infotalk.analyses.predict.predictor.likeness import SEEN_PEOPLE, SEEN_TALK
from infotalk.analyses.predict.predictor.rows import takes_part
from infotalk.analyses.predict.predictor.saved import Predictor, Stage
from infotalk.analyses.predict.regression.confounds import find_confounds
from infotalk.analyses.predict.regression.encoding import standardised
from infotalk.analyses.predict.regression.performance import NO_INTERVALS, SAVED, resampled_rows, scores
from infotalk.analyses.predict.regression.predictors import held_columns
from infotalk.engine.run import Run
from infotalk.errors import Note
from infotalk.options.context import ContextOptions
from infotalk.stats.units import THESE_PEOPLE


class NewRows(NamedTuple):
    """What a test knows of the input's rows beside their predictions. `seen` has the flags of `Memory`."""

    keys: pd.DataFrame
    covariates: pd.DataFrame
    unused: pd.DataFrame
    groups: np.ndarray
    seen: np.ndarray


class _Rivals(NamedTuple):
    """For some predictions, in their order: the baselines' predictions, the amounts of talk, and whose talk is over."""

    predicted: pd.DataFrame
    amounts: pd.DataFrame
    has_ended: pd.Series


def _stage_rivals(run: Run, predictor: Predictor, stage: Stage, *, rows: pd.Series, new: NewRows) -> _Rivals:
    """`rows` has the numbers of the input's rows that this stage predicted."""
    keys = new.keys.iloc[rows].reset_index(drop=True)
    amounts, has_ended = pd.DataFrame(index=rows.index), pd.Series(False, rows.index)
    if stage.usual:
        talk = run.utterances
        amounts = row_amounts(talk[in_opening(talk, *stage.opening)], keys, predictor.reader.roles).set_axis(rows.index)
        has_ended[:] = takes_part(talk, keys, ended_within(talk, stage.opening))
    predicted = pd.DataFrame({"mean": stage.model.outcomes.mean()}, rows.index)
    if stage.baseline:
        known = amounts.assign(**new.covariates.iloc[rows].set_axis(rows.index))
        predicted[stage.baseline.name] = stage.baseline.predict(known)
    return _Rivals(predicted, amounts, has_ended)


def _tested(run: Run, predictor: Predictor, judged: pd.DataFrame, *, rivals: _Rivals, new: NewRows) -> pd.DataFrame:
    """Score the baselines and the predictor on some predictions, and make the claim."""
    y, rows = judged["observed"].to_numpy(), judged["row"].to_numpy()
    groups = pd.factorize(new.groups[rows])[0]
    weights = resampled_rows(y, groups, run.rng("intervals"))
    if len(weights) == 1:
        run.note([NO_INTERVALS])
    predicted = rivals.predicted.loc[judged.index].assign(**{SAVED: judged["predicted"]})
    is_two_valued = len(predictor.labels or ()) == 2
    table = [
        {"model": name, "kind": "saved" if name == SAVED else "baseline", "n": len(y)}
        | scores(y, values.to_numpy(), groups=groups, folds=np.zeros(len(y)), weights=weights, auc=is_two_valued)
        for name, values in predicted.items()
    ]
    if not is_two_valued:
        table[-1]["covered"] = judged["observed"].between(judged["predicted_low"], judged["predicted_high"]).mean()
    held = held_columns(rivals.amounts.loc[judged.index], new.covariates.iloc[rows].set_axis(judged.index))
    held = standardised(held, np.ones(len(y), bool))  # An empty covariate counts as the mean.
    confounds = find_confounds(
        new.unused.iloc[rows], y, predicted=predicted[SAVED].to_numpy(), talk=held[:, :0], held=held, groups=groups
    )
    control = control_name(length=bool(predictor.stages[0].usual), covariates=bool(predictor.covariates))
    claim = saved_claim(
        predictor.target,
        predicted,
        y=y,
        groups=groups,
        weights=weights,
        held=held,
        confounds=confounds,
        control=control,
    )
    if SEEN_TALK in new.seen[rows]:
        claim = claim._replace(why="--allow-seen keeps dialogues in the test that it was fitted on")
    elif SEEN_PEOPLE in new.seen[rows]:
        claim = claim._replace(test=claim.test._replace(holds_for=THESE_PEOPLE))
    run.claim([claim])
    return pd.DataFrame(table)


def add_test(
    run: Run, predictor: Predictor, predictions: pd.DataFrame, *, new: NewRows, each: bool
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Add `performance` and the claim, for `each` opening or for all together. `predictions` are indexed by row.

    A row is judged if it has an outcome and a prediction, is new to the predictor, and has talk after its opening.
    Return the predictions with the baselines' beside them, and by opening the number of rows whose talk was over.
    """
    table = predictions.reset_index(names="row")
    stages = {stage.opening.name: stage for stage in predictor.stages}
    by_stage = [
        _stage_rivals(run, predictor, stages[str(name)], rows=rows, new=new)
        for name, rows in table["row"].groupby(table["first"])
    ]
    rivals = _Rivals(*(pd.concat(parts).sort_index() for parts in zip(*by_stage, strict=True)))
    has_outcome = table["observed"].notna()
    is_seen = has_outcome & (new.seen[table["row"]] != "") & (not run.options(ContextOptions).allow_seen)
    why = "left out of the test, since the predictor was trained on it or its people. --allow-seen keeps it"
    run.note(Note("prediction", name, why) for name in row_names(table[list(new.keys)][is_seen]))
    ended = (rivals.has_ended & has_outcome & ~is_seen).groupby(table["first"], sort=False).sum()
    judged = table[has_outcome & table["predicted"].notna() & ~is_seen & ~rivals.has_ended]
    parts = []
    for first, rows in judged.groupby("first", sort=False) if each else [(None, judged)]:
        if rows["observed"].nunique() > 1:
            tested = _tested(run, predictor, rows, rivals=rivals, new=new)
            parts.append(tested.assign(first=first) if each else tested)
    if parts:
        run.put("performance", pd.concat(parts, ignore_index=True))
    else:
        why = "a test needs new rows whose talk goes on after any opening, with more than one value of the outcome"
        run.note([Note("performance", "", why)])
    table = table.join(rivals.predicted.add_prefix("predicted_")).assign(in_test=table.index.isin(judged.index))
    return table.drop(columns="row"), {str(name): int(count) for name, count in ended.items()}
