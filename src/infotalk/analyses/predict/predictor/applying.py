"""`--predictor`: predictions for new rows and, if their outcomes are known, a test."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.spec import ModelOptions
from infotalk.analyses.information.variants import variant
from infotalk.analyses.predict.features import added_features, column_means, corpus_features, own_columns, user_features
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
    unused_labels,
)
from infotalk.analyses.predict.predictor.rows import BITS, ngram_bits, row_extents, talk_measures, with_forms
from infotalk.analyses.predict.predictor.saved import FILES, Predictor, Stage, find_predictor, load_predictor
from infotalk.analyses.predict.predictor.testing import NewRows, add_test
from infotalk.analyses.predict.regression.additive import ModelInputs
from infotalk.analyses.predict.spec import PredictionRecord, PredictOptions
from infotalk.catalogue.commands import Given
from infotalk.corpus.readers.cells import as_labels
from infotalk.corpus.readers.columns import find_column, quoted
from infotalk.corpus.words import word_pieces
from infotalk.engine.run import Run
from infotalk.errors import InputError, ModelError, Note, OptionError
from infotalk.options.context import ContextOptions
from infotalk.options.covariates import CovariateOptions
from infotalk.options.running import DeviceOptions
from infotalk.store.opening import file_hash
from infotalk.store.records import at_revision


def check_model(predictor: Predictor, identity: Mapping[str, Any]) -> None:
    """Refuse bits from another model than the predictor's."""
    fitted = (predictor.reader.model or {})["identity"]
    if identity["revision"] != fitted["revision"]:
        raise ModelError(
            f"the predictor was fitted on the bits of {at_revision(fitted)}, and this is "
            f"{at_revision(dict(identity))}. Give that model with --model, or fit the predictor anew"
        )


def _model_bits(run: Run, predictor: Predictor, table: pd.DataFrame) -> pd.DataFrame:
    """Get bits from the predictor's model. They are the result's own, or are made with the fit's settings."""
    model = predictor.reader.model or {}
    if run.holds("information") and run.details.get("information", {}).get("model") == model["identity"]:
        run.need("information")
        return table[BITS]
    rows = table.reset_index(drop=True)
    options: Given = {ModelOptions: vars(ModelOptions(model=run.peek(ModelOptions).model or model["options"]["model"]))}
    for group in (ContextOptions, DeviceOptions):
        fitted = {name: value for name, value in model["options"].items() if name in vars(group())}
        options[group] = vars(run.peek(group)) | fitted
    other = variant(run, rows, word_pieces(rows), purpose="for the predictor", scored=False, options=options)
    other.need("information")
    check_model(predictor, other.details["information"]["model"])
    return other.utterances[BITS].set_axis(table.index)


def _with_bits(run: Run, predictor: Predictor, table: pd.DataFrame) -> pd.DataFrame:
    """Give some of the run's utterances their forms and the predictor's bits."""
    talk = with_forms(table, predictor.reader)
    reader = predictor.reader
    if reader.ngram:
        return talk.assign(bits_alone=ngram_bits(reader.ngram, talk))
    return talk.join(_model_bits(run, predictor, table)) if reader.model and talk["forms"].any() else talk


def _stage_rows(
    predictor: Predictor, stage: Stage, *, talk: pd.DataFrame | None, known: pd.DataFrame, lengths: np.ndarray
) -> pd.DataFrame:
    known = known.reset_index(drop=True)
    keys = known[UNITS[predictor.reader.unit]]
    measures = pd.DataFrame(index=known.index)
    if talk is not None:
        talk = talk[in_opening(talk, *stage.opening)]
        measures = talk_measures(predictor.reader, talk, keys)
    measures = measures.reindex(columns=stage.columns).assign(**known[[*stage.given, *predictor.covariates]])
    columns = {name: values.to_numpy() for name, values in measures.items()}
    rows = ModelInputs(columns, predictor.reader.terms(talk, keys), len(keys))
    return keys.assign(**stage.predict(rows, lengths.tolist(), predictor.covariates), first=stage.opening.name)


def predict_rows(
    run: Run,
    predictor: Predictor,
    known: Mapping[int, pd.DataFrame],
    *,
    scored: Run,
    group: pd.Series | None,
    each: bool,
) -> tuple[pd.DataFrame, np.ndarray]:
    """Predict every row with `each` of some stages, or with the stage that suits the row's length.

    `known` has, by the stage's number, the same rows' keys, covariates and own measures. `scored` is the run, or an
    opening of it that is long enough. The predictions are indexed by row. Beside them comes each row's flag
    for talk or people that the predictor was trained on.
    """
    last = max(known)
    keys = known[last][UNITS[predictor.reader.unit]]
    whole = talk = None
    chosen = np.zeros(len(keys), int)
    lengths = pd.DataFrame({"utterance": np.nan}, keys.index)
    if predictor.stages[0].usual:
        whole, table = run.utterances, scored.utterances
        key = keys.columns[0]
        table = table[table["dialogue"].isin(table["dialogue"][table[key].isin(keys[key])])]
        talk = _with_bits(scored, predictor, table[in_opening(table, *predictor.stages[last].opening)])
        lengths = row_extents(whole, keys)
        chosen = np.array([predictor.stage_for(extent) for extent in lengths.to_dict("records")])
    seen = predictor.memory.flags(whole, keys, known[last][predictor.stages[last].given], group=group)
    parts = []
    for number, table in known.items():
        stage = predictor.stages[number]
        rows = np.flatnonzero(each | (chosen == number))
        if len(rows):
            in_unit = lengths[stage.opening.unit].to_numpy()
            part = _stage_rows(predictor, stage, talk=talk, known=table.iloc[rows], lengths=in_unit[rows])
            flags = ["; ".join(filter(None, both)) for both in zip(seen[rows], part["flag"].fillna(""), strict=True)]
            parts.append(part.assign(flag=pd.array([flag or None for flag in flags], "str")).set_axis(rows))
    predictions = pd.concat(parts) if each else pd.concat(parts).sort_index()
    return predictions, seen


def _stage_for(run: Run, predictor: Predictor, opening: Opening) -> int:
    """Find the stage that was fitted for this opening, or for one at least half as long."""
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
    """Return the input's dialogues, speakers or participants, and check that the predictor suits them."""
    unit, stage = predictor.reader.unit, predictor.stages[0]
    if "utterances" not in run.tables:
        if stage.usual:
            raise InputError("the predictor was fitted on transcripts, and the input is a table of features")
        return _keyed_as(read_keyed(run, run.sources[0], "features", preferred=unit), unit).table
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


def _given(run: Run, stage: Stage, rows: pd.DataFrame, *, unit: str) -> pd.DataFrame:
    """Collect the user's own measures, from wherever this call has them."""
    options = run.options(PredictOptions)
    keys = UNITS[unit]
    sources = []
    if stage.given and options.features is not None:
        sources.append(user_features(run, read_keyed(run, options.features, "features", preferred=unit), unit).table)
    if stage.given and "utterances" in run.tables:
        talk = opening_run(run, stage.opening)
        if options.add_features is not None:
            sources.append(added_features(talk, options.add_features, unit).table)
        if run.asks_for("couple"):
            talk.need("couple", draws=0)
        sources += [column_means(talk, own_columns(talk), unit), corpus_features(talk, unit).table]
    given = rows[keys]
    for table in sources or [rows]:
        given = given.merge(
            table.filter([*keys, *(name for name in stage.given if name not in given)]), "left", on=keys
        )
    if missing := [name for name in stage.given if name not in given]:
        raise InputError(
            f"the predictor was fitted with your own {quoted(missing)}, which this input lacks. Give them with "
            "--add-features or as columns of the corpus; in Python, give functions as couple="
        )
    return given.assign(**{name: _numbers(given[name], name) for name in stage.given})


def _numbers(column: pd.Series, name: str) -> pd.Series:
    values = pd.to_numeric(column, errors="coerce").astype(float)
    if (words := column[values.isna() & column.notna()]).size:
        raise InputError(f'"{name}" was numbers when the predictor was fitted, and now has {quoted(words.unique())}')
    return values.replace([np.inf, -np.inf], np.nan)


def _covariates(predictor: Predictor, tables: Sequence[pd.DataFrame]) -> dict[str, pd.Series]:
    columns = {}
    for name in predictor.covariates:
        if not any(find_column(table, name) for table in tables):
            raise InputError(f'the predictor needs the covariate "{name}". Give it with --metadata, or in --outcomes')
        column = named_column(name, "the predictor", tables)
        is_number = any(name in stage.model.curves for stage in predictor.stages)
        columns[name] = _numbers(column, name) if is_number else column
    return columns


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


def apply_predictor(run: Run, options: PredictOptions) -> PredictionRecord:
    """Add `predictions` and, with outcomes, `performance` and the claim."""
    settled = {"levels": options.levels, "covariates": run.options(CovariateOptions).covariates}
    if named := [name for name, value in settled.items() if value]:
        raise OptionError(f"--{named[0]} was settled when the predictor was fitted. Leave it out beside --predictor")
    folder = find_predictor(str(options.predictor))
    predictor = load_predictor(folder)
    run.inputs.update({str(folder / name): file_hash(folder / name) for name in FILES})
    if not predictor.reader.model and (model := run.named(ModelOptions).get("model", "ngram")) != "ngram":
        run.note([Note("prediction", "", f"{model} is not used, since the predictor was not fitted on its bits")])
    unit = predictor.reader.unit
    rows = _rows(run, predictor).reset_index(drop=True)
    keys = rows[UNITS[unit]]
    tables = [rows]  # These are searched for the group and the covariates.
    y = None
    if options.outcomes is not None or options.target is not None:
        outcomes, target = read_outcomes(run, replace(options, target=options.target or predictor.target), unit)
        if target != predictor.target:
            why = f'it tests a predictor of "{predictor.target}" against the column "{target}"'
            run.note([Note("performance", "", why)])
        places = matched_outcomes(run, _keyed_as(outcomes, unit), rows)
        y = np.append(_observed(predictor, outcomes.table[target], outcomes.where), np.nan)[places]
        tables.insert(0, keys.merge(outcomes.table, "left", on=list(keys)))
    group_name = options.group or predictor.group
    has_group = options.group or (group_name and any(find_column(table, group_name) for table in tables))
    group = named_column(str(group_name), "--group", tables) if has_group else None
    asked = openings(run.utterances, options.first) if "utterances" in run.tables else []
    numbers = sorted({_stage_for(run, predictor, opening) for opening in asked} or range(len(predictor.stages)))
    covariates = _covariates(predictor, tables)
    known = {number: _given(run, predictor.stages[number], rows, unit=unit).assign(**covariates) for number in numbers}
    same_group = group if group_name == predictor.group else None
    predictions, seen = predict_rows(run, predictor, known, scored=run, group=same_group, each=bool(asked))
    record: PredictionRecord = {"target": predictor.target, "unit": unit, "labels": predictor.labels, "n": len(keys)}
    record["ended"] = {}
    if y is not None:
        predictions.insert(len(keys.columns), "observed", y[predictions.index])
        new = NewRows(
            keys=keys,
            covariates=pd.DataFrame(covariates, keys.index),
            unused=unused_labels(run, tables[0], rows, used=[target, *covariates, *predictor.stages[-1].given]),
            groups=dependent_rows(run, rows.filter(["dialogue", "participant"]), unit=unit, group=group),
            seen=seen,
        )
        predictions, record["ended"] = add_test(run, predictor, predictions, new=new, each=bool(asked))
    run.put("predictions", predictions.reset_index(drop=True))
    stages = [predictor.stages[number] for number in numbers]
    record["applied"] = {"n": predictor.n, "cross_validated": {stage.opening.name: stage.score for stage in stages}}
    record["signature"] = {"predictor_revision": run.inputs[str(folder / FILES[0])][:10]}
    return record
