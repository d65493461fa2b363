"""Every model's cross-validation on one opening, and the predictor's stage for it."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.predict.claims import model_claims
from infotalk.analyses.predict.features import GIVEN, Features, row_amounts
from infotalk.analyses.predict.openings import WHOLE, Opening, in_opening
from infotalk.analyses.predict.outcomes import MIN_ROWS, Sample
from infotalk.analyses.predict.predictor.fitting import StageFit
from infotalk.analyses.predict.predictor.likeness import Usual, usual
from infotalk.analyses.predict.predictor.rows import Reader, row_extents, talk_measures
from infotalk.analyses.predict.predictor.saved import Stage
from infotalk.analyses.predict.regression.confounds import Confounds, find_confounds
from infotalk.analyses.predict.regression.encoding import main_components
from infotalk.analyses.predict.regression.performance import (
    BEYOND,
    NO_INTERVALS,
    SAVED,
    cross_validate,
    performance,
    resampled_rows,
)
from infotalk.analyses.predict.regression.predictors import Fold, Predictors, models
from infotalk.analyses.predict.spec import PredictOptions
from infotalk.corpus.readers.columns import quoted
from infotalk.engine.run import Run
from infotalk.errors import Note, OptionError
from infotalk.progress import progress
from infotalk.stats.controls import shuffled_outcomes
from infotalk.stats.folds import group_folds, stratified_folds

_FIRST_COLUMNS = ["model", "r2", "r", "r2_low", "r2_high", "p"]
_THIN = 10  # if under one row in this many has a model's measures, its score says little about them
_USUAL_CELLS, _MOST_CELLS = 2_000_000, 10_000_000  # rows × shuffles, which are held in memory together
_FEW_SHUFFLES, _MANY_SHUFFLES = 99, 999
_REFITTED_LEVEL = 0.01  # The refit is a claim's second try, and both together must stay under 5%.
_WORD_COMPONENTS = 5  # of each view of the text; a site's wording is among the largest differences
_COPY = 1 - 1e-12  # a correlation that is perfect but for rounding


class MeasuredOpening(NamedTuple):
    """An opening, the run that has only that much of each dialogue, and all measures.

    `everyone` has all rows with an outcome, and `sample` those of them whose talk goes on after the opening.
    """

    first: Opening
    talk: Run
    everyone: Sample
    sample: Sample
    features: Features


class Evaluated(NamedTuple):
    """An opening's parts of `performance` and `predictions`, the measures that were used, and its stage."""

    performance: pd.DataFrame
    predictions: pd.DataFrame
    features: Features
    stage: Stage
    drivers: pd.DataFrame | None
    data: Predictors
    confounds: Confounds


def _reserved_names(sample: Sample, options: PredictOptions) -> set[str]:
    """The outcome, its group and the covariates must not come back as measures, in whatever case they are written."""
    names = [sample.target, f"own_{sample.target}", options.group or "", *sample.covariates]
    return {name.casefold() for name in names}


def _usable(features: Features, sample: Sample, options: PredictOptions) -> tuple[Features, list[Note]]:
    """Keep the sample's rows, and the measures that vary over them and do not give the outcome away."""
    table = sample.keys.merge(features.table, "left").replace([np.inf, -np.inf], np.nan)
    taken = _reserved_names(sample, options)
    names = [name for name in features.families if name.casefold() not in taken and table[name].notna().any()]
    outcome = pd.Series(sample.y)
    notes = []
    for why, is_useless in {
        f"the same for every {sample.unit}": lambda column: column.nunique() == 1,
        "a copy of the outcome": lambda column: column.notna().all() and abs(column.corr(outcome)) > _COPY,
    }.items():
        if useless := [name for name in names if is_useless(table[name])]:
            notes.append(Note("prediction", quoted(useless), f"{why}, so not used"))
            names = [name for name in names if name not in useless]
    return replace(features, table=table, families={name: features.families[name] for name in names}), notes


def _predictors(
    opening: MeasuredOpening, features: Features, *, reader: Reader, talk: pd.DataFrame | None
) -> Predictors:
    sample = opening.sample
    amounts = None if talk is None else row_amounts(talk, sample.keys, reader.roles)
    return Predictors(
        measures=features.table[list(features.families)],
        families=features.families,
        length=None if amounts is None else amounts.iloc[:, 0].to_numpy(),
        covariates=sample.covariates,
        terms=reader.terms(talk, sample.keys),
        groups=sample.groups,
        amounts=amounts,
    )


def _for_the_predictor(
    run: Run, opening: MeasuredOpening, data: Predictors, *, reader: Reader, talk: pd.DataFrame | None
) -> tuple[Predictors, Usual | None]:
    """Give the same rows the measures that a predictor can have of new talk, and find what is usual among them."""
    sample = opening.sample
    given = {name: family for name, family in data.families.items() if family in GIVEN}
    data = replace(data, measures=data.measures[list(given)], families=given)
    if talk is None:
        return data, None
    running = talk_measures(reader, talk, sample.keys)
    if run.options(PredictOptions).features is None:
        taken = {name.casefold() for name in given} | _reserved_names(sample, run.options(PredictOptions))
        names = [name for name in reader.families() if name in running and name.casefold() not in taken]
        families = {name: reader.families()[name] for name in names} | given
        data = replace(data, measures=running[names].join(data.measures), families=families)
    lengths = row_extents(run.utterances, sample.keys)[opening.first.unit].clip(upper=opening.first.size)
    return data, usual(lengths.to_numpy(), running, words=data.terms.get("words"), groups=sample.groups)


def shuffle_count(options: PredictOptions, n_rows: int) -> int:
    """By default many rows get fewer shuffles, which bounds the memory. A p past all of them comes from their tail."""
    if options.permutations is None:
        return int(np.clip(_USUAL_CELLS // n_rows - 1, _FEW_SHUFFLES, _MANY_SHUFFLES))
    if n_rows * options.permutations > _MOST_CELLS:
        raise OptionError(f"--permutations is above the limit for so many rows: {_MOST_CELLS // n_rows:,}")
    return options.permutations


def _confounds(sample: Sample, data: Predictors, *, fit: StageFit, predicted: pd.Series) -> Confounds:
    """Look for confounds in the measures, and in the main ways in which the rows' words differ."""
    unused = sample.unused.drop(columns=list(data.families), errors="ignore")
    if unused.empty:
        return Confounds()
    of_words = [main_components(view.features, _WORD_COMPONENTS) for view in fit.every_row.views.values()]
    talk = np.hstack([data.measures.to_numpy(float), *of_words])
    return find_confounds(
        unused, sample.y, predicted=predicted.to_numpy(), talk=talk, held=data.held(), groups=sample.groups
    )


def _folds_and_shuffles(run: Run, sample: Sample, n_shuffles: int) -> tuple[np.ndarray, np.ndarray]:
    rng = run.rng("folds")
    two_valued = sample.labels is not None and len(sample.labels) == 2
    folds = stratified_folds(sample.groups, sample.y, rng) if two_valued else group_folds(sample.groups, rng)
    levels = [sample.groups]
    if sample.unit == "speaker":
        levels.append(pd.factorize(sample.keys["dialogue"])[0])
    return folds, shuffled_outcomes(sample.y, levels, n_shuffles, rng=run.rng("permutations"))


def _holds_refitted(run: Run, sample: Sample, data: Predictors, confounds: Confounds) -> bool:
    """Whether the default model would beat the baselines if some confounds had been named as covariates or groups."""
    sample = replace(sample, groups=confounds.linked(sample.groups))
    data = replace(data, groups=sample.groups, covariates=data.covariates.join(confounds.covariates(len(sample.y))))
    folds, orders = _folds_and_shuffles(run, sample, _FEW_SHUFFLES)
    if folds.max() == 0:
        return False
    rivals = [model for model in models(data) if model.kind in ("baseline", "default")]
    with progress("predicting beside the confounds", folds.max() + 1) as advance:
        predicted, tests = cross_validate(
            data, rivals, sample.y, folds=folds, orders=orders, after=lambda _: advance(1)
        )
    is_best = predicted.sub(sample.y, axis=0).pow(2).sum().idxmin() == "default"
    return bool(is_best and tests["p"][BEYOND] < _REFITTED_LEVEL)


def _held_out(
    run: Run, opening: MeasuredOpening, data: Predictors, *, fit: StageFit
) -> tuple[np.ndarray, pd.DataFrame, pd.DataFrame]:
    """Return the folds, each model's predictions, and their tests. The predictor is fitted along the way."""
    sample = opening.sample
    n_shuffles = shuffle_count(run.options(PredictOptions), len(sample.y))
    folds, orders = _folds_and_shuffles(run, sample, n_shuffles)
    doing = "predicting" if opening.first == WHOLE else f"predicting from {opening.first.name}"
    with progress(doing, folds.max() + 1) as advance:

        def after(fold: Fold) -> None:
            fit.add_fold(fold)
            advance(1)

        predicted, tests = cross_validate(data, models(data), sample.y, folds=folds, orders=orders, after=after)
    for model in models(data):
        if n_shuffles and model.kind == "paper" and model.most_shuffles == 0:
            run.note([Note("p", model.name, "refitting an SVM to every shuffle of so many rows would take hours")])
    tests.loc[SAVED] = np.nan, 0
    return folds, predicted.assign(**{SAVED: fit.held_out}), tests.astype({"n_permutations": int})


def evaluate(
    run: Run, opening: MeasuredOpening, reader: Reader, *, talk: pd.DataFrame | None, label: str, last: bool
) -> Evaluated:
    """Cross-validate, make the claims under `label`, and fit the stage. Notes and drivers are of the `last` opening."""
    sample = opening.sample
    features, notes = _usable(opening.features, sample, run.options(PredictOptions))
    talk = None if talk is None else talk[in_opening(talk, *opening.first)]
    data = _predictors(opening, features, reader=reader, talk=talk)
    stage_data, usual_talk = _for_the_predictor(run, opening, data, reader=reader, talk=talk)
    fit = StageFit(reader, stage_data, sample.y, with_drivers=last)
    folds, predicted, tests = _held_out(run, opening, data, fit=fit)

    *others, default = models(data)
    scored = [*others, replace(default, name=SAVED, kind="saved"), default]
    weights = resampled_rows(sample.y, sample.groups, run.rng("intervals"))
    table = performance(data, scored, predicted, y=sample.y, folds=folds, weights=weights).join(tests, on="model")
    is_thin = table["n"] < max(MIN_ROWS, len(sample.y) / _THIN)
    table.loc[is_thin, table.select_dtypes("float").columns] = np.nan
    notes += [Note("a model's scores", name, "too few rows have its measures") for name in table["model"][is_thin]]
    if len(weights) == 1:
        notes.append(NO_INTERVALS)
    if last:
        run.note(notes)
    confounds = _confounds(sample, data, fit=fit, predicted=predicted["default"])
    p = tests["p"].get(BEYOND, np.nan)
    run.claim(
        model_claims(
            sample,
            predicted,
            weights=weights,
            p=p,
            held=data.held(),
            confounds=confounds,
            holds_refitted=partial(_holds_refitted, run, sample, data),
            label=label,
        )
    )

    rows = sample.keys.assign(
        group=sample.groups + 1, fold=folds + 1, observed=sample.y, predicted=predicted["default"]
    )
    rows = rows.join(predicted.drop(columns="default").add_prefix("predicted_"))
    given = [name for name, family in stage_data.families.items() if family in GIVEN]
    score = table.set_index("model").filter(regex="^(r2|auc)(_low|_high)?$").loc[SAVED].to_dict()
    return Evaluated(
        performance=table[list(dict.fromkeys([*_FIRST_COLUMNS, *table]))].assign(first=opening.first.name),
        predictions=rows.assign(first=opening.first.name),
        features=features,
        stage=fit.finish(opening.first, held_out=predicted, usual=usual_talk, given=given, score=score),
        drivers=fit.drivers and fit.drivers.table(),
        data=replace(data, terms={}),
        confounds=confounds,
    )
