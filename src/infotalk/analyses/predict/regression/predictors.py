"""The models that predict an outcome: baselines, the papers', one for each family of measures, and the default."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from infotalk.analyses.predict.regression import encoding
from infotalk.analyses.predict.regression.ridge import Mix, ridge_predictions
from infotalk.stats.amounts import with_logs

_CHEN = ("keyword_distance", "pos_kl2", "prosody_kl2", "prosody_llr")
_SPECTRAL = ("pso", "rp_mean", "rp_median", "rp_max")
_REPETITION = ("lexrep_count", "charrep_count", "synrep_count")
# The SVM alone is refitted shuffle by shuffle, in time that grows with the square of the rows.
_SVM_SHUFFLES, _SVM_ROWS = 199, 500

_MEASURES, _LINES, CATEGORIES = "all measures", "covariates as lines", "covariates as categories"
_AMOUNTS = "amounts of talk"
_COVARIATE_WEIGHTS = {_LINES: (1 / 16, 1 / 2), CATEGORIES: (1 / 32, 1 / 4)}  # beside 1 for the talk
VIEWS = {
    "words": encoding.View("words", encoding.inverse_frequencies, encoding.tf_idf),
    "words by speaker": encoding.View("words by speaker", encoding.inverse_frequencies, encoding.tf_idf),
    "word pairs": encoding.View("pairs by speaker", encoding.inverse_frequencies, encoding.tf_idf),
    "letters": encoding.View("letters by speaker", encoding.inverse_frequencies, encoding.tf_idf),
    "common words": encoding.View("words by speaker", encoding.inverse_spreads, encoding.root_rates),
}
_WITH_AMOUNTS: Mix = {"family length": 1 / 8}
WITHOUT_MEASURES = "words_and_amounts"
ONE_TASK = "map_keywords"  # the family of the measure made for the Map Task, which the default model does not get


@dataclass(frozen=True)
class Predictors:
    """All that is known of each row but its outcome. `length` needs transcripts, and `terms` their text."""

    measures: pd.DataFrame
    families: Mapping[str, str]
    length: np.ndarray | None
    covariates: pd.DataFrame
    terms: Mapping[str, csr_array]
    groups: np.ndarray
    amounts: pd.DataFrame | None = None  # those of `stats.amounts`

    def held(self) -> np.ndarray:
        """The amounts of talk, their logs and the covariates, for least squares."""
        return held_columns(self.amounts, self.covariates)


def held_columns(amounts: pd.DataFrame | None, covariates: pd.DataFrame) -> np.ndarray:
    of_talk = [] if amounts is None else [with_logs(amounts).to_numpy(float)]
    return np.hstack([*of_talk, encoding.design(covariates)])


class Block(NamedTuple):
    """Features, and the measure or covariate that each is made from."""

    features: np.ndarray
    sources: list[str]


@dataclass(frozen=True)
class Fold:
    """Predictors encoded by what one fold's training rows say. It may take over the text of a fold `like` it."""

    data: Predictors
    train: np.ndarray
    like: "Fold | None" = None

    @cached_property
    def views(self) -> dict[str, encoding.EncodedView]:
        if self.like:
            return self.like.views
        terms = self.data.terms
        return {
            name: encoding.encode_view(view, terms[view.terms], self.train) for name, view in VIEWS.items() if terms
        }

    def _together(self, parts: Iterable[Block]) -> Block:
        """One block with a total variance of 1, in which each part counts the same."""
        scaled = [Block(encoding.unit_variance(part.features, self.train)[0], part.sources) for part in parts]
        features = np.hstack([np.empty((len(self.train), 0)), *(part.features for part in scaled)])
        sources = [name for part in scaled if part.features.size for name in part.sources]
        return Block(encoding.unit_variance(features, self.train)[0], sources)

    def _ranked(self, columns: pd.DataFrame) -> Block:
        values = columns.to_numpy(float)
        sources = list(columns.columns[encoding.varying(values, self.train)])
        return self._together([Block(encoding.normal_scores(values, self.train), sources)])

    @cached_property
    def columns_in_blocks(self) -> dict[str, Block]:
        """The measures, by family and all together, and the covariates."""
        data, names = self.data, pd.Series(self.data.families, dtype="str")
        blocks = {
            _family_block(family): self._ranked(data.measures[part.index])
            for family, part in names.groupby(names, sort=False)
        }
        blocks[_MEASURES] = self._together(blocks[_family_block(family)] for family in _general_families(data))
        labels = {
            name: encoding.indicators(column)
            for name, column in data.covariates.items()
            if encoding.is_categorical(column)
        }
        blocks[CATEGORIES] = self._together(Block(marks, [name] * marks.shape[1]) for name, marks in labels.items())
        blocks[_LINES] = self._ranked(data.covariates.select_dtypes("number"))
        if data.amounts is not None:
            blocks[_AMOUNTS] = self._ranked(data.amounts)
        return blocks

    @property
    def blocks(self) -> dict[str, np.ndarray]:
        return {name: block.features for part in (self.columns_in_blocks, self.views) for name, block in part.items()}

    def shares(self, mixes: Sequence[Mix]) -> list[Mix]:
        """Mixes with the covariates beside them, at each of their weights, as shares that add up to 1."""
        for name, weights in _COVARIATE_WEIGHTS.items():
            if self.columns_in_blocks[name].features.size:
                mixes = [{**mix, name: weight} for mix in mixes for weight in weights]
        return [{name: weight / sum(mix.values()) for name, weight in mix.items()} or {_LINES: 1} for mix in mixes]

    def columns(self, values: np.ndarray, *, covariates: bool = True) -> np.ndarray:
        """Some columns as z scores, beside those of the covariates."""
        parts = [values, encoding.design(self.data.covariates)] if covariates else [values]
        return encoding.standardised(np.column_stack(parts), self.train)


@dataclass(frozen=True)
class Model:
    """A ridge regression on some mixes; or a function of a fold and its training outcomes that predicts the other rows.

    `baseline` names the model that it has to beat, whose predictors it has too. `measures` are those that
    it rests on, if it has nothing else.
    """

    name: str
    kind: str
    method: list[Mix] | Callable[[Fold, np.ndarray], np.ndarray]
    baseline: str | None
    most_shuffles: int | None = None
    measures: tuple[str, ...] = ()


def _family_block(family: str) -> str:
    return f"family {family}"


def _general_families(data: Predictors) -> list[str]:
    return [family for family in dict.fromkeys(data.families.values()) if family != ONE_TASK]


def _least_squares(values: np.ndarray, fold: Fold, y: np.ndarray, *, covariates: bool = True) -> np.ndarray:
    x = fold.columns(values, covariates=covariates)
    return y.mean(axis=0) + x[~fold.train] @ np.linalg.pinv(x[fold.train], rtol=1e-9) @ y


def _svm(values: np.ndarray, fold: Fold, y: np.ndarray) -> np.ndarray:
    """Support vector regression at the defaults of R's e1071: all scaled, an RBF kernel, C = 1, γ = 1 / columns."""
    from sklearn import config_context
    from sklearn.svm import SVR

    x, mean, sd = fold.columns(values), y.mean(axis=0), y.std(axis=0)
    if not x.size:
        return _least_squares(values, fold, y)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        scaled = (y - mean) / np.where(sd > 0, sd, 1)
        fits = [SVR(gamma="auto").fit(x[fold.train], outcome).predict(x[~fold.train]) for outcome in scaled.T]
    return mean + sd * np.column_stack(fits)


def predict_fold(fold: Fold, jobs: Sequence[tuple[Model, slice]], y: np.ndarray) -> list[np.ndarray]:
    """Each model's predictions of the held-out rows, from its columns of the training outcomes."""
    ridges = [(fold.shares(model.method), columns) for model, columns in jobs if not callable(model.method)]
    groups = fold.data.groups[fold.train]
    fitted = iter(ridge_predictions(fold.blocks, ridges, y, fold.train, groups))
    return [model.method(fold, y[:, columns]) if callable(model.method) else next(fitted) for model, columns in jobs]


def _text_mixes(data: Predictors) -> list[Mix]:
    return [*({name: 1} for name in VIEWS), dict.fromkeys(VIEWS, 1 / len(VIEWS))] if data.terms else []


def baseline_mixes(data: Predictors) -> list[Mix]:
    """The amounts of talk, if there is talk. Like all mixes, these get the covariates beside them."""
    return [{} if data.amounts is None else {_AMOUNTS: 1}]


def default_mixes(data: Predictors) -> list[Mix]:
    """Each view of the text, by itself and with measures beside it; the measures alone; and each family alone."""
    families = _general_families(data)
    beside: list[Mix] = [{}, {_MEASURES: 1 / 2}]
    if "length" in families:  # the views of the text divide its length out
        beside.append(_WITH_AMOUNTS)
    mixed: list[Mix] = [{**text, **measures} for text, measures in product(_text_mixes(data), beside)]
    return [*mixed, {_MEASURES: 1}, *({_family_block(family): 1} for family in families if len(families) > 1)]


def models(data: Predictors) -> list[Model]:
    """Every model that the predictors allow, the baselines first."""
    nothing = np.empty((len(data.groups), 0))
    allowed = [Model("mean", "baseline", partial(_least_squares, nothing, covariates=False), None)]
    if data.length is not None:
        allowed.append(
            Model("length", "baseline", partial(_least_squares, np.log1p(data.length), covariates=False), "mean")
        )
    if data.amounts is not None:
        allowed.append(Model("amounts", "baseline", baseline_mixes(data), None))
    if len(data.covariates.columns):
        allowed.append(Model("covariates", "baseline", [{}], "mean"))
    base = "covariates" if len(data.covariates.columns) else "mean"
    chen, spectral, repetition = (
        data.measures.filter(names).to_numpy(float) for names in (_CHEN, _SPECTRAL, _REPETITION)
    )
    if chen.size:
        allowed.append(Model("chen", "paper", partial(_least_squares, chen), base, measures=_CHEN))
    if spectral.size:
        allowed.append(Model("pso_rp", "paper", partial(_least_squares, spectral), base, measures=_SPECTRAL))
        values = np.column_stack([nothing if data.length is None else data.length, repetition, spectral])
        most = _SVM_SHUFFLES if len(values) <= _SVM_ROWS else 0
        allowed.append(Model("xu_reitter", "paper", partial(_svm, values), base, most, _SPECTRAL))
    for family in dict.fromkeys(data.families.values()):
        name = "amount_of_talk" if family == "length" else family
        own = tuple(measure for measure, its_family in data.families.items() if its_family == family)
        allowed.append(Model(name, "family", [{_family_block(family): 1}], base, measures=own))
    if data.terms:
        allowed.append(Model("words", "family", _text_mixes(data), base))
    if data.terms and "length" in data.families.values():  # the default model, but for the measures
        mixes = [{**text, **beside} for text, beside in product(_text_mixes(data), [{}, _WITH_AMOUNTS])]
        allowed.append(Model(WITHOUT_MEASURES, "family", [*mixes, {_family_block("length"): 1}], base, 0))
    return [*allowed, Model("default", "default", default_mixes(data), base)]
