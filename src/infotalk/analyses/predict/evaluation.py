"""Every model's cross-validation on one opening, and the predictor's stage for it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.predict.claims import model_claims
from infotalk.analyses.predict.features import GIVEN, Features, row_terms, talk_amounts
from infotalk.analyses.predict.openings import WHOLE, Opening, in_opening
from infotalk.analyses.predict.outcomes import MIN_ROWS, Sample
from infotalk.analyses.predict.predictor.fitting import StageFit
from infotalk.analyses.predict.predictor.likeness import Usual, usual
from infotalk.analyses.predict.predictor.rows import Reader, row_extents, talk_measures
from infotalk.analyses.predict.predictor.saved import Stage
from infotalk.analyses.predict.regression.performance import (
    BEYOND,
    FEWEST_GROUPS,
    FEWEST_ROWS,
    SAVED,
    cross_validate,
    performance,
    resampled_rows,
)
from infotalk.analyses.predict.regression.predictors import Fold, Predictors, models
from infotalk.analyses.predict.spec import PredictOptions
from infotalk.corpus.readers.columns import quoted
from infotalk.engine.progress import progress
from infotalk.engine.run import Run
from infotalk.errors import Note
from infotalk.stats.folds import group_folds, shuffles, stratified_folds

_SCORES = ["model", "r2", "r", "r2_low", "r2_high", "p"]


class Heard(NamedTuple):
    """The run that has only so much of each dialogue, its rows with an outcome, and the measures of all rows."""

    first: Opening
    talk: Run
    sample: Sample
    features: Features

    def amounts(self) -> np.ndarray:
        """The words and utterances of each row with an outcome, and their logs."""
        said = talk_amounts(self.talk, self.sample).to_numpy()
        return np.hstack([said, np.log1p(said)])


class Evaluated(NamedTuple):
    """An opening's parts of `performance` and `predictions`, the measures that were used, and its stage."""

    performance: pd.DataFrame
    predictions: pd.DataFrame
    features: Features
    stage: Stage
    drivers: pd.DataFrame | None


def _not_measures(sample: Sample, options: PredictOptions) -> list[str]:
    return [sample.target, f"own_{sample.target}", options.group or "", *options.covariates]


def _usable(features: Features, sample: Sample, options: PredictOptions) -> tuple[Features, list[Note]]:
    """The sample's rows, and the measures that vary over them and are not the outcome, its group or a covariate."""
    table = sample.keys.merge(features.table, "left").replace([np.inf, -np.inf], np.nan)
    taken = {name.casefold() for name in _not_measures(sample, options)}
    names = [name for name in features.families if name.casefold() not in taken and table[name].notna().any()]
    copy, notes = pd.Series(sample.y), []
    for why, is_useless in {
        f"the same for every {sample.unit}": lambda column: column.nunique() == 1,
        "a copy of the outcome": lambda column: column.notna().all() and abs(column.corr(copy)) > 1 - 1e-12,
    }.items():
        if useless := [name for name in names if is_useless(table[name])]:
            notes.append(Note("prediction", quoted(useless), f"{why}, so not used"))
            names = [name for name in names if name not in useless]
    return replace(features, table=table, families={name: features.families[name] for name in names}), notes


def _predictors(heard: Heard, features: Features, reader: Reader, talk: pd.DataFrame | None) -> Predictors:
    sample, amounts, measures = heard.sample, heard.amounts(), features.table[list(features.families)]
    terms = row_terms(talk, sample.keys, reader.roles, reader.vocabulary) if reader.vocabulary else {}
    data = Predictors(measures, features.families, None, sample.covariates, terms, sample.groups)
    return replace(data, length=amounts[:, 0], amounts=amounts) if amounts.size else data


def _for_the_predictor(
    run: Run, heard: Heard, data: Predictors, reader: Reader, talk: pd.DataFrame | None
) -> tuple[Predictors, Usual | None]:
    """The same rows with the measures that a predictor can have of new talk, and what is usual among them."""
    options, sample = run.options(PredictOptions), heard.sample
    given = {name: family for name, family in data.families.items() if family in GIVEN}
    data = replace(data, measures=data.measures[list(given)], families=given)
    if talk is None:
        return data, None
    running = talk_measures(reader, talk, sample.keys)
    if options.features is None:
        taken = {name.casefold() for name in (*given, *_not_measures(sample, options))}
        names = [name for name in reader.families() if name in running and name.casefold() not in taken]
        families = {name: reader.families()[name] for name in names} | given
        data = replace(data, measures=running[names].join(data.measures), families=families)
    lengths = row_extents(run.utterances, sample.keys)[heard.first.unit].clip(upper=heard.first.size)
    return data, usual(lengths.to_numpy(), running, data.terms.get("words"), sample.groups)


def _held_out(run: Run, heard: Heard, data: Predictors, fit: StageFit) -> tuple[np.ndarray, pd.DataFrame, pd.DataFrame]:
    """The folds, each model's predictions, and their tests. The predictor is fitted along the way."""
    sample, rng, count = heard.sample, run.rng("folds"), run.options(PredictOptions).permutations
    two_valued = sample.labels is not None and len(sample.labels) == 2
    folds = stratified_folds(sample.groups, sample.y, rng) if two_valued else group_folds(sample.groups, rng)
    levels = [sample.groups, *([pd.factorize(sample.keys["dialogue"])[0]] if sample.unit == "speaker" else [])]
    orders = shuffles(sample.y, levels, count, run.rng("permutations"))
    doing = "predicting" if heard.first == WHOLE else f"predicting from {heard.first.name}"
    with progress(run, doing, folds.max() + 1) as advance:

        def after(fold: Fold) -> None:
            fit.add_fold(fold)
            advance(1)

        predicted, tests = cross_validate(data, models(data), sample.y, folds, orders, after)
    for model in models(data):
        if count and model.kind == "paper" and model.most_shuffles == 0:
            run.note([Note("p", model.name, "refitting an SVM to every shuffle of so many rows would take hours")])
    tests.loc[SAVED] = np.nan, 0
    return folds, predicted.assign(**{SAVED: fit.held_out}), tests.astype({"n_permutations": int})


def evaluate(run: Run, heard: Heard, reader: Reader, talk: pd.DataFrame | None, label: str, *, last: bool) -> Evaluated:
    """Cross-validate, make the claims under `label`, and fit the stage. Notes and drivers are of the `last` opening."""
    sample, y = heard.sample, heard.sample.y
    features, notes = _usable(heard.features, sample, run.options(PredictOptions))
    talk = None if talk is None else talk[in_opening(talk, *heard.first)]
    data = _predictors(heard, features, reader, talk)
    kept, like = _for_the_predictor(run, heard, data, reader, talk)
    fit = StageFit(reader, kept, y, with_drivers=last)
    folds, predicted, tests = _held_out(run, heard, data, fit)

    (*others, default), weights = models(data), resampled_rows(sample.groups, run.rng("intervals"))
    scored = [*others, replace(default, name=SAVED, kind="saved"), default]
    table = performance(data, scored, predicted, y, folds, weights).join(tests, on="model")
    thin = table["n"] < max(MIN_ROWS, len(y) / 10)
    table.loc[thin, table.select_dtypes("float").columns] = np.nan
    notes += [Note("a model's scores", name, "too few rows have its measures") for name in table["model"][thin]]
    if len(weights) == 1:
        why = f"they need {FEWEST_ROWS} rows, in {FEWEST_GROUPS} groups"
        notes.append(Note("the intervals of performance", "", why))
    run.note(notes if last else [])
    run.claim(model_claims(sample, predicted, weights, tests["p"].get(BEYOND, np.nan), label))

    rows = sample.keys.assign(group=sample.groups + 1, fold=folds + 1, observed=y, predicted=predicted["default"])
    given = [name for name, family in kept.families.items() if family in GIVEN]
    score = table.set_index("model").filter(regex="^(r2|auc)(_low|_high)?$").loc[SAVED].to_dict()
    stage = fit.finish(heard.first, like, given, score)
    return Evaluated(
        table[[*_SCORES, *(name for name in table if name not in _SCORES)]],
        rows.join(predicted.drop(columns="default").add_prefix("predicted_")),
        features,
        stage,
        fit.drivers and fit.drivers.table(),
    )
