"""The `predict` step."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from infotalk.analyses.corpus.step import read_input
from infotalk.analyses.pairs.spec import ControlOptions
from infotalk.analyses.predict.claims import effect_claims
from infotalk.analyses.predict.evaluation import Evaluated, Heard, evaluate
from infotalk.analyses.predict.features import (
    Features,
    added_features,
    corpus_features,
    is_table,
    joined,
    user_features,
)
from infotalk.analyses.predict.openings import WHOLE, opening_run, openings
from infotalk.analyses.predict.outcomes import (
    Sample,
    corpus_rows,
    featured_rows,
    join_outcomes,
    read_keyed,
    read_outcomes,
)
from infotalk.analyses.predict.predictor.applying import apply_predictor, predict_rows
from infotalk.analyses.predict.predictor.fitting import learn_reader, without_unused_terms
from infotalk.analyses.predict.predictor.likeness import Memory
from infotalk.analyses.predict.predictor.rows import Reader
from infotalk.analyses.predict.predictor.saved import FILES, FOLDER, Predictor, Stage, save_predictor
from infotalk.analyses.predict.regression.effects import MIN_GROUPS, cautious_q, effects
from infotalk.analyses.predict.regression.encoding import design, is_categorical
from infotalk.analyses.predict.regression.predictors import ONE_TASK
from infotalk.analyses.predict.spec import Prediction, PredictOptions
from infotalk.catalogue.measures import is_amount
from infotalk.corpus.readers.columns import quoted
from infotalk.engine.measuring import ensure_measures
from infotalk.engine.run import Run
from infotalk.engine.start import Start
from infotalk.errors import InputError, Note, OptionError, OutputError
from infotalk.store.opening import read_record
from infotalk.store.tables import SPEAKER

MAX_CELLS = 50_000_000  # rows × shuffles, which are held in memory together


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


def _features(talk: Run, unit: str, options: PredictOptions) -> Features:
    """The built-in measures, and those of `--add-features`."""
    added = None if options.add_features is None else added_features(talk, options.add_features, unit)
    ensure_measures(talk)
    features = corpus_features(talk, unit)
    if "keyword_distance" in features.families and not talk.details["similarity"]["own_keywords"]:
        features.families["keyword_distance"] = ONE_TASK
    return joined(features, added, unit) if added else features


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


def _openings(run: Run, options: PredictOptions) -> list[Heard]:
    """Those of `--first`, from the shortest on. Each is cut from the next, whose scores it keeps."""
    outcomes, target = read_outcomes(run, options)
    has_talk, found, longer = "utterances" in run.tables, list[Heard](), run
    source = options.features if has_talk else run.sources[0]
    given = None if source is None else read_keyed(run, source, "features", outcomes.unit)
    own = given and user_features(run, given, outcomes.unit)
    for first in reversed(openings(run.utterances, options.first) if options.first else [WHOLE]):
        # The controls serve the effects, which are those of the longest opening.
        talk = opening_run(longer, first, {ControlOptions: {"draws": 0}} if found else None)
        rows = corpus_rows(talk, outcomes.unit, outcomes.where) if has_talk else None
        sample = join_outcomes(run, outcomes, target, featured_rows(run, rows, given), options)
        if len(sample.y) * options.permutations > MAX_CELLS:
            raise OptionError(f"--permutations is above the limit for so many rows: {MAX_CELLS // len(sample.y):,}")
        found.insert(0, Heard(first, talk, sample, own or _features(talk, sample.unit, options)))
        longer = talk
    if (talk := found[-1].talk) is not run:
        if "couple" in run.steps and "couple" not in talk.steps:
            why = "not used: to measure the openings, give the functions as couple="
            run.note([Note("your own measures", "", why)])
        notes = [*talk.tables["notes"].itertuples(index=False), *talk.made.notes]
        run.note(Note(f"in the opening, {what}", where, why) for what, where, why in notes)
    return found


def _predictor(run: Run, last: Heard, reader: Reader, stages: list[Stage]) -> Predictor:
    sample, options, talk = last.sample, run.options(PredictOptions), run.tables.get("utterances")
    given = sample.keys.merge(last.features.table, "left")[stages[-1].given]
    predictor = Predictor(
        target=sample.target,
        labels=sample.labels,
        n=len(sample.y),
        mean=float(sample.y.mean()),
        covariates=list(sample.covariates),
        group=options.group,
        utterance=None if talk is None else run.details["corpus"]["unit"],
        reader=reader,
        stages=stages,
        memory=Memory.of(talk, sample.keys, given, sample.group_labels),
    )
    return without_unused_terms(predictor)


def _predictions(run: Run, found: list[Heard], evaluated: list[Evaluated], predictor: Predictor) -> pd.DataFrame:
    """The held-out predictions of the rows with an outcome, and then the predictor's of those without."""
    parts = [one.predictions.assign(first=one.stage.opening.name) for one in evaluated]
    if len(unknown := found[-1].sample.unknown):
        keys = list(found[-1].sample.keys)
        known = {
            number: unknown.merge(opening.features.table[[*keys, *stage.given]], "left", on=keys)
            for number, (opening, stage) in enumerate(zip(found, predictor.stages, strict=True))
        }
        parts.append(predict_rows(run, found[-1].talk, predictor, known, None, each=True))
    return pd.concat(parts, ignore_index=True).astype({"group": "Int64", "fold": "Int64"} if len(unknown) else {})


def _details(found: list[Heard], features: Features, n_folds: int) -> Prediction:
    first, talk, sample, _ = found[-1]
    signatures = [one.get("signature", {}) for one in talk.details.values() if first != WHOLE]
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
        "first": None if first == WHOLE else first,
        "signature": {key: value for one in signatures for key, value in one.items()},
    }


def add_prediction(run: Run) -> Prediction:
    """Add `performance`, `predictions`, `effects`, `features` and `drivers`, and save the predictor."""
    options = run.options(PredictOptions)
    _check(run, options)
    if options.predictor:
        return apply_predictor(run, options)
    found = _openings(run, options)
    last, evaluated = found[-1], []
    reader, talk = learn_reader(run, last.talk, last.sample, measured=options.features is None)
    whom = "named" if "participant" in run.tables.columns("utterances") or options.group else "unnamed"
    for opening in found:
        label = whom + f" {opening.first.name}" * (len(found) > 1)
        evaluated.append(evaluate(run, opening, reader, talk, label, last=opening is last))
    features = evaluated[-1].features
    predictor = _predictor(run, last, reader, [one.stage for one in evaluated])
    tables = {
        "performance": pd.concat([one.performance.assign(first=one.stage.opening.name) for one in evaluated]),
        "predictions": _predictions(run, found, evaluated, predictor),
    }
    for name, table in tables.items():
        run.put(name, table.drop(columns=[] if options.first else "first").reset_index(drop=True))
    run.put("effects", slopes := _effects(run, features, last.sample, last.amounts()))
    run.claim(effect_claims(slopes, last.sample, with_length=talk is not None))
    run.put("features", last.sample.keys.join(features.table[list(features.families)]))
    run.put("drivers", evaluated[-1].drivers)
    details = _details(found, features, int(evaluated[-1].predictions["fold"].max()))
    if last.talk is not run and (scoring := last.talk.steps.get("information")):
        details["assumes"] = {"information": scoring["options"]}  # the openings may have been scored apart
    if run.staging:
        save_predictor(predictor, run.staging / FOLDER)
        details["files"] = [f"{FOLDER}/{name}" for name in FILES]
    return details
