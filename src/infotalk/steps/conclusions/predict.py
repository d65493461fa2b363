"""The `predict` step."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from infotalk.corpus.readers.columns import quoted
from infotalk.errors import InputError, Note, OptionError
from infotalk.measures.pairs import SPEAKER
from infotalk.measures.summaries import is_amount
from infotalk.options.predict import PredictOptions
from infotalk.options.steps import STEPS
from infotalk.pipeline.job import Job
from infotalk.pipeline.ledger import Ledger
from infotalk.pipeline.progress import progress
from infotalk.pipeline.run import Run
from infotalk.stats.folds import group_folds, shuffles, stratified_folds
from infotalk.stats.prediction.effects import MIN_GROUPS, cautious_q, effects
from infotalk.stats.prediction.encoding import design, is_categorical
from infotalk.stats.prediction.performance import (
    BEYOND,
    FEWEST_GROUPS,
    FEWEST_ROWS,
    cross_validate,
    performance,
    resampled_rows,
)
from infotalk.stats.prediction.predictors import ONE_TASK, Predictors, models
from infotalk.steps.conclusions.features import Features, corpus_features, sample_terms, talk_amounts, user_features
from infotalk.steps.conclusions.first import opening_run, opening_size
from infotalk.steps.conclusions.measuring import ensure_measures
from infotalk.steps.conclusions.outcomes import (
    MIN_ROWS,
    Sample,
    corpus_rows,
    featured_rows,
    join_outcomes,
    read_keyed,
    read_outcomes,
)
from infotalk.steps.conclusions.prediction_claims import effect_claims, model_claims
from infotalk.steps.reading import read_input
from infotalk.store.records import Prediction

_SCORES = ["model", "r2", "r", "r2_low", "r2_high", "p"]
MAX_CELLS = 50_000_000  # rows × shuffles, which are held in memory together


def _is_keyed_table(run: Run) -> bool:
    source = run.job.sources[0] if len(run.job.sources) == 1 else None
    is_file = isinstance(source, str | PathLike) and Path(source).expanduser().is_file()
    try:
        return (is_file or isinstance(source, pd.DataFrame)) and bool(read_keyed(run, source, "features"))
    except InputError:
        return False


def read_corpus_or_features(job: Job) -> None:
    """Read the input. One table with no text and a row for each dialogue or speaker is a table of features."""
    run = Run(job, STEPS["prediction"])
    try:
        read_input(job)
    except InputError:
        if not _is_keyed_table(run):
            raise
    else:
        rows = run.utterances
        # A column of counts may be named as one of text is: `words`, `utterances`.
        is_talk = rows.duplicated(SPEAKER).any() or ("text" in rows and rows["text"].str.contains(r"\pL\pL").any())
        if is_talk or not _is_keyed_table(run):
            return
    job.ledger = Ledger()


def _measured(talk: Run, sample: Sample) -> Features:
    """The built-in measures."""
    ensure_measures(talk)
    features = corpus_features(talk, sample.unit)
    if "keyword_distance" in features.families and not talk.details["similarity"]["own_keywords"]:
        features.families["keyword_distance"] = ONE_TASK
    return features


def _usable(run: Run, features: Features, sample: Sample, options: PredictOptions) -> Features:
    """The sample's rows, and the measures that vary over them and are not the outcome, its group or a covariate."""
    table = sample.keys.merge(features.table, "left").replace([np.inf, -np.inf], np.nan)
    taken = {name.casefold() for name in (sample.target, options.group or "", *options.covariates)}
    taken |= {f"own_{sample.target}".casefold()}
    names = [name for name in features.families if name.casefold() not in taken and table[name].notna().any()]
    copy = pd.Series(sample.y)
    for why, is_useless in {
        f"the same for every {sample.unit}": lambda column: column.nunique() == 1,
        "a copy of the outcome": lambda column: column.notna().all() and abs(column.corr(copy)) > 1 - 1e-12,
    }.items():
        if useless := [name for name in names if is_useless(table[name])]:
            run.note([Note("prediction", quoted(useless), f"{why}, so not used")])
            names = [name for name in names if name not in useless]
    return replace(features, table=table, families={name: features.families[name] for name in names})


def _effects(run: Run, features: Features, sample: Sample, amounts: np.ndarray) -> pd.DataFrame:
    covariates, parts = design(sample.covariates), []
    beside = np.column_stack([covariates, amounts])
    for model, held in {"alone": covariates[:, :0], **({"adjusted": beside} if beside.size else {})}.items():
        for control, columns in {"none": {name: name for name in features.families}, **features.controls}.items():
            names = [name for name in columns if name in features.families]
            values = features.table[[columns[name] for name in names]].set_axis(names, axis=1)
            # A control is set beside its measure, so it must be judged on no other rows.
            found = effects(values.where(features.table[names].notna()), sample.y, held, sample.groups)
            counts = [name for name in names if is_amount(name, features.families[name])]
            if model == "adjusted" and counts:  # length is not held against itself
                found.loc[counts] = effects(values[counts], sample.y, covariates, sample.groups)
            found = found.assign(q=cautious_q(found)).reset_index(drop=True)
            about = {"measure": names, "family": [features.families[name] for name in names]}
            parts.append(pd.DataFrame(about, dtype="str").assign(model=model, control=control).join(found))
    table = pd.concat(parts, ignore_index=True)
    if len(empty := table["measure"][table["estimate"].isna() & (table["control"] == "none")].unique()):
        why = f"they need {MIN_GROUPS} independent groups, with variation in two that length and the covariates leave"
        run.note([Note("some effects", quoted(empty, 5), why)])
    order = pd.Index(list(features.families)).get_indexer(table["measure"]).argsort(kind="stable")
    return table.take(order).reset_index(drop=True)


def _add_models(run: Run, data: Predictors, sample: Sample, count: int) -> int:
    """Add `performance` and `predictions`, and return the number of folds."""
    y, groups, rng = sample.y, sample.groups, run.rng("folds")
    two_valued = sample.labels is not None and len(sample.labels) == 2
    folds = stratified_folds(groups, y, rng) if two_valued else group_folds(groups, rng)
    levels = [groups, *([pd.factorize(sample.keys["dialogue"])[0]] if sample.unit == "speaker" else [])]
    offered, orders = models(data), shuffles(y, levels, count, run.rng("permutations"))
    with progress(run, "predicting", folds.max() + 1) as advance:
        predicted, tests = cross_validate(data, offered, y, folds, orders, advance)
    weights = resampled_rows(groups, run.rng("intervals"))
    table = performance(data, offered, predicted, y, folds, weights).join(tests, on="model")
    thin = table["n"] < max(MIN_ROWS, len(y) / 10)
    table.loc[thin, table.select_dtypes("float").columns] = np.nan
    run.note(Note("a model's scores", name, "too few rows have its measures") for name in table["model"][thin])
    whom = (
        "named" if "participant" in run.tables.columns("utterances") or run.options(PredictOptions).group else "unnamed"
    )
    run.claim(model_claims(sample, predicted, weights, tests["p"].get(BEYOND, np.nan), whom))
    run.put("performance", table[[*_SCORES, *(name for name in table if name not in _SCORES)]])
    rows = sample.keys.assign(group=groups + 1, fold=folds + 1, observed=y, predicted=predicted["default"])
    run.put("predictions", rows.join(predicted.drop(columns="default").add_prefix("predicted_")))
    if len(weights) == 1:
        run.note([Note("the intervals of performance", "", f"they need {FEWEST_ROWS} rows, in {FEWEST_GROUPS} groups")])
    for model in offered:
        if count and model.kind == "paper" and model.most_shuffles == 0:
            run.note([Note("p", model.name, "refitting an SVM to every shuffle of so many rows would take hours")])
    return int(folds.max() + 1)


def _details(
    sample: Sample, features: Features, talk: Run, n_folds: int, first: tuple[float, str] | None
) -> Prediction:
    signatures = [one.get("signature", {}) for one in talk.job.ledger.records.values() if first]
    return {
        "target": sample.target,
        "unit": sample.unit,
        "labels": sample.labels,
        "n": len(sample.y),
        "n_groups": sample.groups.max() + 1,
        "n_measures": len(features.families),
        "covariates": {
            name: "categories" if is_categorical(one) else "line" for name, one in sample.covariates.items()
        },
        "model": talk.details["information"]["model"] if "information" in talk.details else None,
        "n_folds": n_folds,
        "first": first,
        "signature": {key: value for one in signatures for key, value in one.items()},
    }


def add_prediction(run: Run) -> Prediction:
    """Add `performance`, `predictions`, `effects` and `features`."""
    options, has_talk = run.options(PredictOptions), "utterances" in run.tables
    outcomes, target = read_outcomes(run, options)
    if not has_talk and (options.first or options.features is not None):
        raise OptionError(
            "the input is a table of features, and --first and --features need transcripts. Leave them out"
        )
    source = options.features if has_talk else run.job.sources[0]
    if options.first and source is not None:
        raise OptionError("--first cannot cut the measures of --features. Compute them on the openings, or drop one")
    first = opening_size(run.utterances, options.first) if options.first else None
    talk = opening_run(run, *first) if first else run
    given = None if source is None else read_keyed(run, source, "features", outcomes.unit)
    features = given and user_features(run, given, outcomes.unit)
    rows = corpus_rows(talk, outcomes.unit, outcomes.where) if has_talk else None
    sample = join_outcomes(run, outcomes, target, featured_rows(run, rows, given), options)
    if len(sample.y) * options.permutations > MAX_CELLS:
        raise OptionError(f"--permutations is above the limit for so many rows: {MAX_CELLS // len(sample.y):,}")
    features = _usable(run, features or _measured(talk, sample), sample, options)
    if first:
        notes = [*talk.tables["notes"].itertuples(index=False), *talk.made.notes]
        run.note(Note(f"in the opening, {what}", where, why) for what, where, why in notes)
    said, measures = talk_amounts(talk, sample).to_numpy(), features.table[list(features.families)]
    amounts, terms = np.hstack([said, np.log1p(said)]), sample_terms(talk, sample)
    data = Predictors(measures, features.families, None, sample.covariates, terms, sample.groups)
    data = replace(data, length=said[:, 0], amounts=amounts) if has_talk else data
    n_folds = _add_models(run, data, sample, options.permutations)
    run.put("effects", slopes := _effects(run, features, sample, amounts))
    run.claim(effect_claims(slopes, sample, with_length=has_talk))
    run.put("features", sample.keys.join(measures))
    return _details(sample, features, talk, n_folds, first)
