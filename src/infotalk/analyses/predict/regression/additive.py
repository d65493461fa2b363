"""A fitted ridge model without its training rows: a weight for each term, and a curve for each measure.

The ridge is linear in its features, and each feature comes from one view of the text, one measure or one covariate.
So a prediction is a sum of parts that need nothing but the row itself. There are two such sums, one for each of the
ridge's two scales, which lie along the last axis throughout.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from infotalk.analyses.predict.regression.encoding import row_numbers
from infotalk.analyses.predict.regression.predictors import (
    CATEGORIES,
    VIEWS,
    Fold,
    Predictors,
    baseline_mixes,
    default_mixes,
)
from infotalk.analyses.predict.regression.ridge import CONSTANT, Mix, from_two_scales, on_two_scales, ridge_weights


class ModelInputs(NamedTuple):
    """What is predicted from: by name, each measure's and covariate's values; and the counts of terms."""

    columns: Mapping[str, Any]
    terms: Mapping[str, csr_array]
    n: int


def category(value: Any) -> str:
    """A covariate's value as a label, the same whether it came as 2, 2.0 or "2"."""
    return str(value).removesuffix(".0")


@dataclass(frozen=True)
class Additive:
    """Between its points a curve is straight, and beyond them level. A missing or unknown value adds nothing."""

    constant: np.ndarray
    scales: dict[str, np.ndarray]  # by view, for each term
    weights: dict[str, np.ndarray]
    curves: dict[str, np.ndarray]  # by measure or covariate, three rows: its values, and what they add on each scale
    categories: dict[str, dict[str, list[float]]]  # by covariate and label
    error: float  # on the scale of normal scores
    outcomes: np.ndarray  # those of training, sorted

    def parts(self, rows: ModelInputs) -> dict[tuple[str, str], np.ndarray]:
        """What each view, curve and category adds to each row."""
        parts = {}
        for name, weights in self.weights.items():
            counts = rows.terms[VIEWS[name].terms]
            values, owners = VIEWS[name].weigh(counts, self.scales[name]), row_numbers(counts)
            sums = [np.bincount(owners, values * scale, rows.n) for scale in weights[counts.indices].T]
            parts["view", name] = np.column_stack(sums)
        for name, (levels, plain, ranked) in self.curves.items():
            # The two scales go through as one complex number, which halves the time of a single row.
            added = np.interp(rows.columns[name], levels, plain + 1j * ranked)
            added[np.isnan(rows.columns[name])] = 0
            parts["curve", name] = added.view(float).reshape(-1, 2)
        for name, labels in self.categories.items():
            parts["category", name] = np.array([labels.get(category(value), [0, 0]) for value in rows.columns[name]])
        return parts

    def predict(self, rows: ModelInputs) -> np.ndarray:
        plain, ranked = np.hsplit(sum(self.parts(rows).values(), np.tile(self.constant, (rows.n, 1))), 2)
        return from_two_scales(plain, ranked, np.array(self.error), self.outcomes[:, None])[:, 0]

    def keeping(self, columns: Mapping[str, np.ndarray]) -> "Additive":
        """The same model for counts that have only some of the columns."""
        scales, weights = (
            {name: values[columns[VIEWS[name].terms]] for name, values in by_view.items()}
            for by_view in (self.scales, self.weights)
        )
        return replace(self, scales=scales, weights=weights)


def rows_of(fold: Fold, which: np.ndarray) -> ModelInputs:
    data = fold.data
    columns = {
        name: column.to_numpy()[which] for table in (data.measures, data.covariates) for name, column in table.items()
    }
    return ModelInputs(columns, {name: counts[which] for name, counts in data.terms.items()}, int(which.sum()))


def fit_additive(fold: Fold, y: np.ndarray) -> Additive:
    """The default model, fitted to a fold's training rows, whose outcomes are `y`."""
    return _fit(fold, y, default_mixes(fold.data))


def fit_baseline(data: Predictors, y: np.ndarray) -> Additive:
    """The baseline of the amounts of talk and the covariates, fitted to all rows."""
    amounts = data.measures[[]] if data.amounts is None else data.amounts
    alone = replace(data, measures=amounts, families={}, terms={})
    return _fit(Fold(alone, np.ones(len(y), bool)), y, baseline_mixes(data))


def _fit(fold: Fold, y: np.ndarray, mixes: Sequence[Mix]) -> Additive:
    train, rows = fold.train, rows_of(fold, fold.train)
    mixes = fold.shares(mixes)
    weights, errors = ridge_weights(fold.blocks, mixes, on_two_scales(y[:, None]), train, fold.data.groups[train])
    added: dict[tuple[bool, str], Any] = {}
    for name, block in fold.columns_in_blocks.items():
        for source, feature, weight in zip(block.sources, block.features.T, weights.get(name, ()), strict=False):
            key = (name == CATEGORIES, source)
            added[key] = added.get(key, 0) + np.outer(feature[train], weight)
    curves, categories = {}, {}
    for (is_category, name), values in added.items():
        known = pd.notna(rows.columns[name])
        levels, first = np.unique(rows.columns[name][known], return_index=True)
        if is_category:
            categories[name] = dict(zip(map(category, levels), values[known][first].tolist(), strict=True))
        else:
            curves[name] = np.vstack([levels, values[known][first].T])
    scales = {name: view.scales for name, view in fold.views.items()}
    terms = {name: view.term_weights(weights[name]) for name, view in fold.views.items()}
    model = Additive(np.zeros(2), scales, terms, curves, categories, float(errors[1]), np.sort(y))
    # The features were centred on the training rows, and the terms are not.
    uncentred = sum(part.mean(axis=0) for (kind, _), part in model.parts(rows).items() if kind == "view")
    return replace(model, constant=weights[CONSTANT] - uncentred)
