"""Fitting a predictor: the default model, on the words and on those measures that a dialogue gives by itself."""

from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import compress

import numpy as np
import pandas as pd

from infotalk.analyses.alignment.coordination import built_in_lists
from infotalk.analyses.codes.codebook import Codebook
from infotalk.analyses.codes.step import codebooks
from infotalk.analyses.information.formulas import length_bins
from infotalk.analyses.information.spec import TrainingOptions
from infotalk.analyses.predict.openings import Opening
from infotalk.analyses.predict.outcomes import Sample
from infotalk.analyses.predict.predictor.likeness import Usual
from infotalk.analyses.predict.predictor.rows import BITS, Reader, dialogues_of, ngram_bits, with_forms
from infotalk.analyses.predict.predictor.saved import Baseline, Predictor, Stage
from infotalk.analyses.predict.regression.additive import Additive, fit_additive, fit_baseline, rows_of
from infotalk.analyses.predict.regression.calibration import calibrate
from infotalk.analyses.predict.regression.drivers import Drivers
from infotalk.analyses.predict.regression.predictors import VIEWS, Fold, Predictors
from infotalk.analyses.predict.terms import KINDS, TermIndex
from infotalk.analyses.tags.step import corpus_language
from infotalk.catalogue.measures import label_measures
from infotalk.corpus.files import Log, disk_file, user_path
from infotalk.corpus.keywords import parse_keywords
from infotalk.engine.run import Run
from infotalk.models.ngram.estimate import index_grams, kneser_ney
from infotalk.models.ngram.model import Ngram
from infotalk.models.vocabulary import word_ids
from infotalk.options.context import ContextOptions
from infotalk.stats.amounts import task_roles
from infotalk.stats.folds import dealt_folds


def function_words(language: str) -> dict[str, list[str]]:
    """Return the built-in categories of a language, which are empty if it has no list."""
    lists = built_in_lists()
    return _categories(lists[language]) if language in lists else {}


def _categories(text: str) -> dict[str, list[str]]:
    return {name: [entry[0] for entry in entries] for name, entries in parse_keywords(text).items()}


def _fixed_model(run: Run) -> dict[str, object] | None:
    """The run's language model, if it can score new talk too, and an utterance at a time."""
    identity = run.details["information"]["model"] if "information" in run.details else None
    if identity is None or identity.get("cross_fitted") or identity["kind"] == "own":
        return None
    used = run.steps["information"]["options"]
    names = [field.name for field in fields(ContextOptions) if field.name != "allow_seen"] + ["precision"]
    path = user_path(identity["name"])
    options = {"model": str(path.resolve()) if path.exists() else identity["name"]}
    return {"identity": identity, "options": options | {name: used[name] for name in names if name in used}}


def _own_ngram(run: Run, talk: pd.DataFrame, sample: Sample) -> tuple[Ngram, np.ndarray]:
    """An n-gram for new talk, and the bits of the training talk from n-grams that are as new to it.

    The one that is kept is one of those. A model of all the talk would give new dialogues fewer bits than these got.
    """
    options = run.options(TrainingOptions)
    of_rows = dealt_folds(sample.groups, options.folds, run.rng("the predictor's n-gram"))
    present = dialogues_of(talk, sample.keys).drop_duplicates("dialogue")
    folds = talk["dialogue"].map(pd.Series(of_rows[present["row"]], present["dialogue"])).to_numpy()
    index = index_grams(word_ids(talk["text"]), options.order)
    bits = np.full(len(talk), np.nan)
    for fold in reversed(np.unique(folds)):
        model = kneser_ney(index, folds != fold)
        bits[folds == fold] = ngram_bits(model, talk[folds == fold])
    return model, bits


def _norms(talk: pd.DataFrame) -> np.ndarray:
    """The mean bits a word at each length, in the bins of `h_alone_norm`. A new length joins the next longer one."""
    n_words = talk["forms"].map(len)
    h = talk.reindex(columns=BITS).astype(float).div(n_words, axis=0)[n_words > 0]
    lengths = n_words[n_words > 0].to_numpy()
    means = h.groupby(length_bins(lengths)).transform("mean").groupby(lengths).first()
    return means.reindex(range(lengths.max() + 1), method="bfill").to_numpy()


def _has_rates(run: Run, book: Codebook, sample: Sample) -> bool:
    """Whether a column's rates are measures. The marks of `turns` have none, and the outcome's would give it away."""
    return book.column != sample.target and set(book.rates.values()) <= set(label_measures(run.details))


def learn_reader(run: Run, scored: Run, sample: Sample, *, measured: bool) -> tuple[Reader, pd.DataFrame | None]:
    """What the predictor has to know of the training talk, and that talk with its bits.

    `scored` has the longest of the openings. Unless the talk is `measured`, only its words are wanted.
    """
    if "utterances" not in run.tables:
        return Reader(sample.unit, roles=[]), None
    table = scored.utterances
    table = table[table["dialogue"].isin(dialogues_of(table, sample.keys)["dialogue"])]
    books = (
        [book for book in codebooks(scored) if _has_rates(scored, book, sample)]
        if measured and "codes" in scored.details
        else []
    )
    reader = Reader(sample.unit, roles=task_roles(run.utterances), codebooks=books)
    talk = with_forms(table, reader)
    if not talk["forms"].any():
        return reader, talk
    reader = replace(reader, vocabulary=TermIndex.of(talk["forms"].tolist()))
    if not measured:
        return reader, talk
    if path := scored.steps.get("alignment", {"options": {}})["options"].get("function_words"):
        reader = replace(reader, function_words=_categories(disk_file(path, Log([], run.inputs)).text))
    else:
        reader = replace(reader, function_words=function_words(corpus_language(run)))
    if model := _fixed_model(scored):
        reader = replace(reader, model=model)
        talk = talk.join(table[BITS])
    else:
        ngram, bits = _own_ngram(run, talk, sample)
        reader = replace(reader, ngram=ngram)
        talk = talk.assign(bits_alone=bits)
    return replace(reader, norms=_norms(talk)), talk


class StageFit:
    """One stage, fitted in each fold of the cross-validation and then to all rows."""

    def __init__(self, reader: Reader, data: Predictors, y: np.ndarray, *, with_drivers: bool) -> None:
        self.data, self.y = data, y
        self.held_out = np.empty(len(y))
        self.every_row = Fold(data, np.ones(len(y), bool))
        by_role = reader.unit == "dialogue"
        sides: Sequence[str | None] = [*reader.roles, None] if by_role else ["own", "partner"]
        own = [by_role or side == "own" for side in sides]
        self.drivers = Drivers(reader.vocabulary, sides, own) if with_drivers else None

    def _fit(self, fold: Fold) -> Additive:
        model = fit_additive(fold, self.y[fold.train])
        if self.drivers:
            self.drivers.add(model, rows_of(fold, fold.train))
        return model

    def add_fold(self, like: Fold) -> None:
        fold = Fold(self.data, like.train, like)
        self.held_out[~fold.train] = self._fit(fold).predict(rows_of(fold, ~fold.train))

    def _baseline(self, held_out: pd.DataFrame) -> Baseline | None:
        name = next((name for name in ("amounts", "covariates") if name in held_out), None)
        if name is None:
            return None
        return Baseline(name, fit_baseline(self.data, self.y), calibrate(self.y, held_out[name].to_numpy()))

    def finish(
        self,
        opening: Opening,
        *,
        held_out: pd.DataFrame,
        usual: Usual | None,
        given: list[str],
        score: dict[str, float],
    ) -> Stage:
        """Fit the stage and its baseline to all rows. `held_out` has every model's cross-validated predictions."""
        model, calibration = self._fit(self.every_row), calibrate(self.y, self.held_out)
        baseline = self._baseline(held_out)
        return Stage(opening, model, calibration, baseline=baseline, usual=usual, given=given, score=score)


def without_unused_terms(predictor: Predictor) -> Predictor:
    """Drop the terms that no stage uses, such as those that occur in a single dialogue."""
    vocabulary = predictor.reader.vocabulary
    if vocabulary is None:
        return predictor
    used = {kind: np.arange(vocabulary.width(kind)) == vocabulary.width(kind) - 1 for kind in KINDS}
    widths = {}
    for stage in predictor.stages:
        for name, scales in stage.model.scales.items():
            terms = VIEWS[name].terms
            kind = terms.split()[0]
            used[kind] |= (scales > 0).reshape(-1, vocabulary.width(kind)).any(axis=0)
            widths[terms] = len(scales)
    columns = {terms: np.resize(used[terms.split()[0]], width) for terms, width in widths.items()}
    kept = TermIndex({kind: compress(vocabulary.columns[kind], used[kind]) for kind in KINDS})
    stages = [replace(stage, model=stage.model.keeping(columns)) for stage in predictor.stages]
    return replace(predictor, reader=replace(predictor.reader, vocabulary=kept), stages=stages)
