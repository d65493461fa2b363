"""The `predict` step."""

from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from infotalk.analyses.corpus.step import read_input
from infotalk.analyses.pairs.spec import ControlOptions
from infotalk.analyses.predict.claims import effect_claims
from infotalk.analyses.predict.evaluation import Evaluated, MeasuredOpening, evaluate, shuffle_count
from infotalk.analyses.predict.features import (
    Features,
    added_features,
    corpus_features,
    is_table,
    joined,
    user_features,
)
from infotalk.analyses.predict.openings import WHOLE, Opening, ended_within, opening_run, openings
from infotalk.analyses.predict.outcomes import (
    MIN_ROWS,
    Sample,
    check_sample,
    corpus_rows,
    featured_rows,
    join_outcomes,
    read_keyed,
    read_outcomes,
)
from infotalk.analyses.predict.predictor.applying import apply_predictor, predict_rows
from infotalk.analyses.predict.predictor.fitting import learn_reader, without_unused_terms
from infotalk.analyses.predict.predictor.likeness import Memory
from infotalk.analyses.predict.predictor.rows import Reader, takes_part
from infotalk.analyses.predict.predictor.saved import FILES, FOLDER, Predictor, Stage, save_predictor
from infotalk.analyses.predict.regression.effects import MIN_GROUPS, cautious_q, determined_by, effects
from infotalk.analyses.predict.regression.encoding import design, is_categorical
from infotalk.analyses.predict.regression.predictors import ONE_TASK
from infotalk.analyses.predict.spec import PredictionRecord, PredictOptions
from infotalk.catalogue.measures import is_amount, label_measures
from infotalk.corpus.readers.columns import quoted
from infotalk.engine.measuring import ensure_measures
from infotalk.engine.run import Run
from infotalk.engine.start import Start
from infotalk.errors import InputError, NotApplicableError, Note, OptionError, OutputError
from infotalk.stats.screening import screened_labels
from infotalk.store.opening import read_record
from infotalk.store.tables import SPEAKER


def _is_keyed_table(run: Run) -> bool:
    source = run.sources[0] if len(run.sources) == 1 else None
    is_file = isinstance(source, str | PathLike) and Path(source).expanduser().is_file()
    try:
        return (is_file or isinstance(source, pd.DataFrame)) and bool(read_keyed(run, source, "features"))
    except InputError:
        return False


def read_corpus_or_features(start: Start) -> None:
    """Read the input. One table with no text and a row for each dialogue or speaker is a table of features."""
    run = start.run
    try:
        read_input(start)
    except InputError:
        if not _is_keyed_table(run):
            raise
    else:
        rows = run.utterances
        # A column of counts may be named as one of text is: `words`, `utterances`.
        is_talk = rows.duplicated(SPEAKER).any() or ("text" in rows and rows["text"].str.contains(r"\pL\pL").any())
        if is_talk or not _is_keyed_table(run):
            return
    start.discard()


def check_before_work(run: Run) -> None:
    """A wrong file or column of outcomes should not show only after scoring, and no fitted predictor may be lost."""
    options = run.peek(PredictOptions)
    last = read_record(run.output) if run.output and options.predictor else None
    if last and last["details"].get("prediction", {}).get("files"):
        raise OutputError(f"{run.output} holds a fitted predictor, which would be lost. Give another -o")
    if run.command.takes_every_step and options.outcomes is not None:
        read_outcomes(run, options)


def _features(talk: Run, sample: Sample, options: PredictOptions) -> Features:
    """The built-in measures, and those of `--add-features`."""
    unit = sample.unit
    added = None if options.add_features is None else added_features(talk, options.add_features, unit)
    ensure_measures(talk)
    features = corpus_features(talk, unit, sample.target)
    if "keyword_distance" in features.families and not talk.details["similarity"]["own_keywords"]:
        features.families["keyword_distance"] = ONE_TASK
    return joined(features, added, unit) if added else features


def _effects(run: Run, evaluated: Evaluated, sample: Sample) -> tuple[pd.DataFrame, list[str]]:
    """Regress the outcome on each measure and on its controls: alone, and beside amounts, covariates and confounds.

    Also return the measures that get no adjusted slope, because what is held all but fixes them.
    """
    features, confounds = evaluated.features, evaluated.confounds
    of_confounds = design(confounds.covariates(len(sample.y)))
    covariates = np.column_stack([design(sample.covariates), of_confounds])
    held_constant = {"alone": covariates[:, :0]}
    if (everything := np.column_stack([evaluated.data.held(), of_confounds])).size:
        held_constant["adjusted"] = everything
    measures = features.table[list(features.families)]
    amounts = [name for name, family in features.families.items() if is_amount(name, family)]
    determined = determined_by(everything, measures.drop(columns=amounts)) + determined_by(
        covariates, measures[amounts]
    )
    slopes_on = partial(effects, y=sample.y, groups=confounds.linked(sample.groups))
    parts = []
    for model, held in held_constant.items():
        for control, columns in {"none": {name: name for name in features.families}, **features.controls}.items():
            names = [name for name in columns if name in features.families]
            values = features.table[[columns[name] for name in names]].set_axis(names, axis=1)
            # A control is set beside its measure, so it must be judged on no other rows.
            slopes = slopes_on(values.where(features.table[names].notna()), held=held)
            of_amount = [name for name in names if name in amounts]
            if model == "adjusted" and of_amount:  # Length is not held against itself.
                slopes.loc[of_amount] = slopes_on(values[of_amount], held=covariates)
            if model == "adjusted":
                slopes.loc[slopes.index.isin(determined), slopes.columns.drop("n")] = np.nan
            slopes = slopes.assign(q=cautious_q(slopes)).reset_index(drop=True)
            about = {"measure": names, "family": [features.families[name] for name in names]}
            parts.append(pd.DataFrame(about, dtype="str").assign(model=model, control=control).join(slopes))
    table = pd.concat(parts, ignore_index=True)
    is_empty = table["estimate"].isna() & (table["control"] == "none") & ~table["measure"].isin(determined)
    if len(empty := table["measure"][is_empty].unique()):
        why = (
            f"they need {MIN_GROUPS} independent groups, and more rows and variation than the amounts of talk and "
            "the covariates use up"
        )
        run.note([Note("some effects", quoted(empty, 5), why)])
    order = pd.Index(list(features.families)).get_indexer(table["measure"]).argsort(kind="stable")
    return table.take(order).reset_index(drop=True), determined


def _check(run: Run, options: PredictOptions) -> None:
    has_own = options.features is not None or options.add_features is not None
    if "utterances" not in run.tables and (options.first or has_own):
        raise OptionError(
            "the input is a table of features, and --first, --features and --add-features need transcripts. "
            "Leave them out"
        )
    if options.features is not None and options.add_features is not None:
        raise OptionError("--features replaces the built-in measures, and --add-features keeps them. Give one")
    if set(options.first) - {"all"} and (options.features is not None or is_table(options.add_features)):
        raise OptionError(
            "--first cannot cut a table of features. Compute them on the openings, give them as columns of the "
            "corpus to --add-features, or drop one"
        )


def _still_running(run: Run, everyone: Sample, first: Opening) -> Sample:
    """Leave out the rows whose dialogue is over within the opening."""
    if first == WHOLE:
        return everyone
    has_ended = takes_part(run.utterances, everyone.keys, ended_within(run.utterances, first))
    if not has_ended.any():
        return everyone
    count = f"{has_ended.sum():,} of the {len(has_ended):,} {everyone.unit}s"
    if (~has_ended).sum() < MIN_ROWS:
        raise NotApplicableError(
            f"--first {first.name}: the talk of {count} is over by then, and prediction needs {MIN_ROWS} whose talk "
            "goes on. Give a shorter opening, or all"
        )
    run.note([Note("prediction", count, f"left out of --first {first.name}, since their talk is over by then")])
    sample = everyone.part(~has_ended)
    check_sample(sample, f"of the talk that goes on after --first {first.name}")
    return sample


def _openings(run: Run, options: PredictOptions) -> list[MeasuredOpening]:
    """Measure the openings, and list the shortest first. Each is cut from the next, whose scores it keeps."""
    outcomes, target = read_outcomes(run, options)
    has_talk = "utterances" in run.tables
    source = options.features if has_talk else run.sources[0]
    given = None if source is None else read_keyed(run, source, "features", preferred=outcomes.unit)
    own_features = given and user_features(run, given, outcomes.unit)
    measured: list[MeasuredOpening] = []
    longer = run
    for first in reversed(openings(run.utterances, options.first) if options.first else [WHOLE]):
        # The controls serve the effects, which are those of the longest opening.
        talk = opening_run(longer, first, {ControlOptions: {"draws": 0}} if measured else None)
        rows = corpus_rows(talk, outcomes.unit, outcomes.where) if has_talk else None
        everyone = join_outcomes(run, outcomes, featured_rows(run, rows, given), target=target)
        sample = _still_running(run, everyone, first)
        shuffle_count(options, len(everyone.y))  # Too many are refused before the talk is measured.
        features = own_features or _features(talk, sample, options)
        measured.insert(0, MeasuredOpening(first, talk, everyone=everyone, sample=sample, features=features))
        longer = talk
    if (talk := measured[-1].talk) is not run:
        if "couple" in run.steps and "couple" not in talk.steps:
            why = "not used: to measure the openings, give the functions as couple="
            run.note([Note("your own measures", "", why)])
        notes = [*talk.tables["notes"].itertuples(index=False), *talk.made.notes]
        run.note(Note(f"in the opening, {what}", where, why) for what, where, why in notes)
    return measured


def _predictor(run: Run, last: MeasuredOpening, *, reader: Reader, stages: list[Stage]) -> Predictor:
    sample = last.everyone
    talk = run.tables.get("utterances")
    given = sample.keys.merge(last.features.table, "left")[stages[-1].given]
    predictor = Predictor(
        target=sample.target,
        labels=sample.labels,
        n=len(sample.y),
        mean=float(sample.y.mean()),
        covariates=list(sample.covariates),
        group=run.options(PredictOptions).group,
        utterance=None if talk is None else run.details["corpus"]["unit"],
        reader=reader,
        stages=stages,
        memory=Memory.of(talk, sample.keys, given, group=sample.group_labels),
    )
    return without_unused_terms(predictor)


def _with_new_rows(
    run: Run, held_out: pd.DataFrame, *, measured: list[MeasuredOpening], predictor: Predictor
) -> pd.DataFrame:
    """Append the predictor's predictions for the rows that have no outcome."""
    longest = measured[-1]
    if longest.sample.unknown.empty:
        return held_out
    keys = list(longest.sample.keys)
    known = {
        number: longest.sample.unknown.merge(opening.features.table[[*keys, *stage.given]], "left", on=keys)
        for number, (opening, stage) in enumerate(zip(measured, predictor.stages, strict=True))
    }
    new_rows, _ = predict_rows(run, predictor, known, scored=longest.talk, group=None, each=True)
    return pd.concat([held_out, new_rows]).astype({"group": "Int64", "fold": "Int64"})


def _record(measured: list[MeasuredOpening], evaluated: Evaluated) -> PredictionRecord:
    first, talk, sample = measured[-1].first, measured[-1].talk, measured[-1].sample
    signatures = [details.get("signature", {}) for details in talk.details.values() if first != WHOLE]
    return {
        "target": sample.target,
        "unit": sample.unit,
        "labels": sample.labels,
        "n": len(sample.y),
        "n_groups": sample.groups.max() + 1,
        "n_measures": len(evaluated.features.families),
        "covariates": {
            name: "categories" if is_categorical(column) else "line" for name, column in sample.covariates.items()
        },
        "model": talk.details["information"]["model"] if "information" in talk.details else None,
        "n_folds": int(evaluated.predictions["fold"].max()),
        "ended": {opening.first.name: len(opening.everyone.y) - len(opening.sample.y) for opening in measured},
        "label_measures": label_measures(talk.details),
        "confounds": evaluated.confounds.treatments,
        "first": None if first == WHOLE else first,
        "signature": {key: value for signature in signatures for key, value in signature.items()},
    }


def add_prediction(run: Run) -> PredictionRecord:
    """Add `performance`, `predictions`, `effects`, `features` and `drivers`, and save the predictor."""
    options = run.options(PredictOptions)
    _check(run, options)
    if options.predictor:
        return apply_predictor(run, options)
    measured = _openings(run, options)
    longest = measured[-1]
    reader, talk = learn_reader(run, longest.talk, longest.everyone, measured=options.features is None)
    people = "named" if "participant" in run.tables.columns("utterances") or options.group else "unnamed"
    evaluated = []
    for opening in measured:
        label = f"{people} {opening.first.name}" if len(measured) > 1 else people
        evaluated.append(evaluate(run, opening, reader, talk=talk, label=label, last=opening is longest))
    predictor = _predictor(run, longest, reader=reader, stages=[part.stage for part in evaluated])
    held_out = pd.concat([part.predictions for part in evaluated])
    tables = {
        "performance": pd.concat([part.performance for part in evaluated]),
        "predictions": _with_new_rows(run, held_out, measured=measured, predictor=predictor),
    }
    for name, table in tables.items():
        run.put(name, table.drop(columns=[] if options.first else "first").reset_index(drop=True))
    features = evaluated[-1].features
    slopes, determined = _effects(run, evaluated[-1], longest.sample)
    run.put("effects", slopes)
    of_effects = effect_claims(slopes, longest.sample, determined=determined, with_length=talk is not None)
    run.claim(screened_labels(of_effects, label_measures(longest.talk.details)))
    run.put("features", longest.sample.keys.join(features.table[list(features.families)]))
    run.put("drivers", evaluated[-1].drivers)
    record = _record(measured, evaluated[-1])
    if longest.talk is not run and (scoring := longest.talk.steps.get("information")):
        record["assumes"] = {"information": scoring["options"]}  # The openings may have been scored apart.
    if run.staging:
        save_predictor(predictor, run.staging / FOLDER)
        record["files"] = [f"{FOLDER}/{name}" for name in FILES]
    return record
