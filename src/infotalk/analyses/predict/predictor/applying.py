"""`--predictor`: predictions for new rows and, if their outcomes are known, a test."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.spec import ModelOptions
from infotalk.analyses.information.variants import variant
from infotalk.analyses.predict.features import (
    added_features,
    column_means,
    corpus_features,
    own_columns,
    row_terms,
    user_features,
)
from infotalk.analyses.predict.openings import Opening, in_opening, opening_run, openings, require_times
from infotalk.analyses.predict.outcomes import (
    UNITS,
    Keyed,
    corpus_rows,
    dependent_rows,
    matched_outcomes,
    named_column,
    read_keyed,
    read_outcomes,
    row_names,
)
from infotalk.analyses.predict.predictor.likeness import SEEN_PEOPLE, SEEN_TALK
from infotalk.analyses.predict.predictor.rows import BITS, ngram_bits, row_extents, talk_measures, with_forms
from infotalk.analyses.predict.predictor.saved import FILES, Predictor, Stage, find_predictor, load_predictor
from infotalk.analyses.predict.regression.additive import Rows
from infotalk.analyses.predict.regression.performance import FEWEST_GROUPS, FEWEST_ROWS, SAVED, resampled_rows, scores
from infotalk.analyses.predict.spec import Prediction, PredictOptions
from infotalk.catalogue.commands import Given
from infotalk.corpus.readers.cells import as_labels
from infotalk.corpus.readers.columns import find_column, quoted
from infotalk.corpus.words import word_pieces
from infotalk.engine.run import Run
from infotalk.errors import InputError, ModelError, Note, OptionError
from infotalk.options.context import ContextOptions
from infotalk.options.running import DeviceOptions
from infotalk.store.opening import file_hash
from infotalk.store.records import at_revision

_FIXED = ("levels", "covariates")


def check_model(predictor: Predictor, identity: Mapping[str, Any]) -> None:
    """Refuse bits from another model than the predictor's."""
    fitted = (predictor.reader.model or {})["identity"]
    if identity["revision"] != fitted["revision"]:
        raise ModelError(
            f"the predictor was fitted on the bits of {at_revision(fitted)}, and this is "
            f"{at_revision(dict(identity))}. Give that model with --model, or fit the predictor anew"
        )


def _model_bits(run: Run, predictor: Predictor, table: pd.DataFrame) -> pd.DataFrame:
    """The bits from the model that the predictor names: the result's own, or made with the settings of then."""
    model = predictor.reader.model or {}
    if run.holds("information") and run.details.get("information", {}).get("model") == model["identity"]:
        run.need("information")
        return table[BITS]
    rows = table.reset_index(drop=True)
    options: Given = {ModelOptions: vars(ModelOptions(model=run.peek(ModelOptions).model or model["options"]["model"]))}
    for group in (ContextOptions, DeviceOptions):
        fitted = {name: value for name, value in model["options"].items() if name in vars(group())}
        options[group] = vars(run.peek(group)) | fitted
    other = variant(run, rows, word_pieces(rows), "for the predictor", scored=False, options=options)
    other.need("information")
    check_model(predictor, other.details["information"]["model"])
    return other.utterances[BITS].set_axis(table.index)


def _heard(run: Run, predictor: Predictor, table: pd.DataFrame) -> pd.DataFrame:
    """Some of the run's utterances, with their forms and the predictor's bits."""
    talk, reader = with_forms(table), predictor.reader
    if reader.ngram:
        return talk.assign(bits_alone=ngram_bits(reader.ngram, talk))
    return talk.join(_model_bits(run, predictor, table)) if reader.model and talk["forms"].any() else talk


def _stage_rows(
    predictor: Predictor, stage: Stage, talk: pd.DataFrame | None, known: pd.DataFrame, lengths: np.ndarray
) -> pd.DataFrame:
    reader, known = predictor.reader, known.reset_index(drop=True)
    keys, columns, terms = known[UNITS[reader.unit]], pd.DataFrame(index=known.index), {}
    if talk is not None:
        opening = talk[in_opening(talk, *stage.opening)]
        columns = talk_measures(reader, opening, keys)
        terms = row_terms(opening, keys, reader.roles, reader.vocabulary) if reader.vocabulary else {}
    columns = columns.reindex(columns=stage.columns).assign(**known[[*stage.given, *predictor.covariates]])
    rows = Rows({name: one.to_numpy() for name, one in columns.items()}, terms, len(keys))
    return keys.assign(**stage.predict(rows, lengths.tolist(), predictor.covariates), first=stage.opening.name)


def predict_rows(
    run: Run,
    scored: Run,
    predictor: Predictor,
    known: Mapping[int, pd.DataFrame],
    group: pd.Series | None,
    *,
    each: bool,
) -> pd.DataFrame:
    """Predictions by some stages: by `each` for every row, or by the one that suits the row's length.

    `known` has, by the stage's number, the same rows' keys, covariates and own measures. `scored` is the run, or an
    opening of it that is long enough.
    """
    last, whole = max(known), run.utterances if predictor.stages[0].usual else None
    keys, talk = known[last][UNITS[predictor.reader.unit]], None
    chosen, lengths = np.zeros(len(keys), int), pd.DataFrame({"utterance": np.nan}, keys.index)
    if whole is not None:
        table, key = scored.utterances, keys.columns[0]
        table = table[table["dialogue"].isin(table["dialogue"][table[key].isin(keys[key])])]
        talk = _heard(scored, predictor, table[in_opening(table, *predictor.stages[last].opening)])
        lengths = row_extents(whole, keys)
        chosen = np.array([predictor.stage_for(extent) for extent in lengths.to_dict("records")])
    seen = predictor.memory.flags(whole, keys, known[last][predictor.stages[last].given], group)
    parts = []
    for number, table in known.items():
        stage, rows = predictor.stages[number], np.flatnonzero(each | (chosen == number))
        if len(rows):
            part = _stage_rows(predictor, stage, talk, table.iloc[rows], lengths[stage.opening.unit].to_numpy()[rows])
            flags = ["; ".join(filter(None, both)) for both in zip(seen[rows], part["flag"].fillna(""), strict=True)]
            parts.append(part.assign(flag=pd.array([flag or None for flag in flags], "str")).set_axis(rows))
    return pd.concat(parts) if each else pd.concat(parts).sort_index()


def _stage_for(run: Run, predictor: Predictor, opening: Opening) -> int:
    """The stage that was fitted for this opening, or for one at least half as long."""
    suited = [
        number
        for number, stage in enumerate(predictor.stages)
        if stage.opening.unit == opening.unit and opening.size / 2 <= stage.opening.size <= opening.size
    ]
    if not suited:
        fitted = ",".join(stage.opening.name for stage in predictor.stages)
        raise OptionError(
            f"the predictor was fitted for --first {fitted}, and would mislead on {opening.name}. "
            f"Give one of those, or fit it with --first {opening.name}"
        )
    if (used := predictor.stages[suited[-1]].opening) != opening:
        why = f"the predictor has no model for {opening.name}, so the talk is cut to {used.name}"
        run.note([Note("prediction", "", why)])
    return suited[-1]


def _rows(run: Run, predictor: Predictor) -> pd.DataFrame:
    """The input's dialogues, speakers or participants, if it is of the kind that the predictor was fitted on."""
    unit, stage = predictor.reader.unit, predictor.stages[0]
    if "utterances" not in run.tables:
        if stage.usual:
            raise InputError("the predictor was fitted on transcripts, and the input is a table of features")
        return _keyed_as(read_keyed(run, run.sources[0], "features", unit), unit).table
    if predictor.reader.vocabulary:
        run.require_text("this predictor")
    if stage.opening.unit == "second":
        require_times(run.utterances, "the predictor's opening", "Give times, or fit it on openings such as 40u")
    if predictor.utterance not in (None, cut := run.details["corpus"]["unit"]):
        run.note([Note("prediction", "", f"the predictor was fitted with --unit {predictor.utterance}, not {cut}")])
    return corpus_rows(run, unit, "the predictor")


def _keyed_as(table: Keyed, unit: str) -> Keyed:
    if table.unit != unit:
        raise InputError(f"{table.where} has a row for each {table.unit}, and the predictor for each {unit}. Key it so")
    return table


def _given(run: Run, stage: Stage, rows: pd.DataFrame, unit: str, options: PredictOptions) -> pd.DataFrame:
    """The user's own measures, from wherever this call has them."""
    keys, sources = UNITS[unit], []
    if stage.given and options.features is not None:
        sources.append(user_features(run, read_keyed(run, options.features, "features", unit), unit).table)
    if stage.given and "utterances" in run.tables:
        talk = opening_run(run, stage.opening)
        if options.add_features is not None:
            sources.append(added_features(talk, options.add_features, unit).table)
        if run.asks_for("couple"):
            talk.need("couple", draws=0)
        sources += [column_means(talk, own_columns(talk), unit), corpus_features(talk, unit).table]
    found = rows[keys]
    for table in sources or [rows]:
        found = found.merge(table.filter([*keys, *(n for n in stage.given if n not in found)]), "left", on=keys)
    if missing := [name for name in stage.given if name not in found]:
        raise InputError(
            f"the predictor was fitted with your own {quoted(missing)}, which this input lacks. Give them with "
            "--add-features or as columns of the corpus; in Python, give functions as couple="
        )
    return found.assign(**{name: _numbers(found[name], name) for name in stage.given})


def _numbers(column: pd.Series, name: str) -> pd.Series:
    values = pd.to_numeric(column, errors="coerce").astype(float)
    if (words := column[values.isna() & column.notna()]).size:
        raise InputError(f'"{name}" was numbers when the predictor was fitted, and now has {quoted(words.unique())}')
    return values.replace([np.inf, -np.inf], np.nan)


def _covariates(predictor: Predictor, tables: Sequence[pd.DataFrame]) -> dict[str, pd.Series]:
    found = {}
    for name in predictor.covariates:
        if not any(find_column(table, name) for table in tables):
            raise InputError(f'the predictor needs the covariate "{name}". Give it with --metadata, or in --outcomes')
        column = named_column(name, "the predictor", tables)
        is_number = any(name in stage.model.curves for stage in predictor.stages)
        found[name] = _numbers(column, name) if is_number else column
    return found


def _observed(predictor: Predictor, column: pd.Series, where: str) -> np.ndarray:
    """The outcomes, coded as they were in training."""
    if predictor.labels is None:
        return _numbers(column, str(column.name)).to_numpy()
    labels = as_labels(column)
    codes = pd.Index(predictor.labels).get_indexer(labels)
    if len(new := labels[(codes < 0) & labels.notna()].unique()):
        raise InputError(
            f'{where}: "{column.name}" has {quoted(new)}, and the predictor knows {quoted(predictor.labels)}. Use those'
        )
    return np.where(codes < 0, np.nan, codes)


def _tested(run: Run, predictor: Predictor, rows: pd.DataFrame, groups: np.ndarray) -> list[dict[str, Any]]:
    """The scores of the training mean and of the predictor."""
    y, groups = rows["observed"].to_numpy(), pd.factorize(groups)[0]
    weights, is_two = resampled_rows(groups, run.rng("intervals")), len(predictor.labels or ()) == 2
    if len(weights) == 1:
        run.note([Note("the intervals of performance", "", f"they need {FEWEST_ROWS} rows, in {FEWEST_GROUPS} groups")])
    models = {("mean", "baseline"): np.full(len(y), predictor.mean), (SAVED, "saved"): rows["predicted"].to_numpy()}
    found = [
        {"model": name, "kind": kind, "n": len(y)} | scores(y, one, groups, np.zeros(len(y)), weights, auc=is_two)
        for (name, kind), one in models.items()
    ]
    if not is_two:
        found[-1]["covered"] = rows["observed"].between(rows["predicted_low"], rows["predicted_high"]).mean()
    return found


def _add_test(run: Run, predictor: Predictor, predictions: pd.DataFrame, groups: np.ndarray, *, each: bool) -> None:
    """Add `performance`, over the rows that have an outcome and a prediction and are new to the predictor."""
    is_seen = predictions["flag"].str.contains(f"{SEEN_TALK}|{SEEN_PEOPLE}").to_numpy(bool)
    left_out = is_seen & predictions["observed"].notna() & (not run.options(ContextOptions).allow_seen)
    why = "left out of the test, since the predictor was trained on it or its people. --allow-seen keeps it"
    run.note(Note("prediction", name, why) for name in row_names(predictions[UNITS[predictor.reader.unit]][left_out]))
    usable = predictions[predictions[["observed", "predicted"]].notna().all(axis=1) & ~left_out]
    table = []
    for first, rows in usable.groupby("first", sort=False) if each else [(None, usable)]:
        if rows["observed"].nunique() > 1:
            table += [
                row | ({"first": first} if each else {}) for row in _tested(run, predictor, rows, groups[rows.index])
            ]
    if table:
        run.put("performance", pd.DataFrame(table))
    else:
        run.note([Note("performance", "", "a test needs new rows, with more than one value of the outcome")])


def apply_predictor(run: Run, options: PredictOptions) -> Prediction:
    """Add `predictions` and, with outcomes, `performance`."""
    if named := [name for name in _FIXED if getattr(options, name)]:
        raise OptionError(f"--{named[0]} was settled when the predictor was fitted. Leave it out beside --predictor")
    predictor = load_predictor(folder := find_predictor(str(options.predictor)))
    run.inputs.update({str(folder / name): file_hash(folder / name) for name in FILES})
    if not predictor.reader.model and (model := run.named(ModelOptions).get("model", "ngram")) != "ngram":
        run.note([Note("prediction", "", f"{model} is not used, since the predictor was not fitted on its bits")])
    unit, rows = predictor.reader.unit, _rows(run, predictor).reset_index(drop=True)
    keys, tables, y = rows[UNITS[unit]], [rows], None
    if options.outcomes is not None or options.target is not None:
        outcomes, target = read_outcomes(run, replace(options, target=options.target or predictor.target), unit)
        if target != predictor.target:
            why = f'it tests a predictor of "{predictor.target}" against the column "{target}"'
            run.note([Note("performance", "", why)])
        places = matched_outcomes(run, _keyed_as(outcomes, unit), rows)
        y = np.append(_observed(predictor, outcomes.table[target], outcomes.where), np.nan)[places]
        tables.insert(0, keys.merge(outcomes.table, "left", on=list(keys)))
    name = options.group or predictor.group
    has_group = options.group or (name and any(find_column(table, name) for table in tables))
    group = named_column(str(name), "--group", tables) if has_group else None
    asked = openings(run.utterances, options.first) if "utterances" in run.tables else []
    numbers = sorted({_stage_for(run, predictor, one) for one in asked} or range(len(predictor.stages)))
    covariates = _covariates(predictor, tables)
    known = {k: _given(run, predictor.stages[k], rows, unit, options).assign(**covariates) for k in numbers}
    same_group = group if name == predictor.group else None
    predictions = predict_rows(run, run, predictor, known, same_group, each=bool(asked))
    if y is not None:
        predictions.insert(len(keys.columns), "observed", y[predictions.index])
        groups = dependent_rows(run, rows.filter(["dialogue", "participant"]), unit, group)
        _add_test(run, predictor, predictions, groups, each=bool(asked))
    run.put("predictions", predictions.reset_index(drop=True))
    stages = [predictor.stages[number] for number in numbers]
    return {
        "target": predictor.target,
        "unit": unit,
        "labels": predictor.labels,
        "n": len(keys),
        "applied": {"n": predictor.n, "cross_validated": {stage.opening.name: stage.score for stage in stages}},
        "signature": {"predictor_revision": run.inputs[str(folder / FILES[0])][:10]},
    }
