"""The words and measures that a fitted model leans on, and how alike the folds' models are in that."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from infotalk.analyses.predict.regression.additive import Additive, Rows
from infotalk.analyses.predict.regression.encoding import weighed
from infotalk.analyses.predict.regression.predictors import VIEWS
from infotalk.analyses.predict.terms import Vocabulary

LISTED = 20  # of the words, and of the measures
_COLUMNS = ["kind", "measure", "word", "role", "weight", "direction", "same_direction", "among_first"]


class Drivers:
    """A driver's weight is the SD, over the training rows, of what it adds to the prediction, with its sign.

    A word also gets its part of the pairs and the runs of letters that it is in. `sides` names the parts of the
    counts by speaker, and `own` says which of them make up a row's own words.
    """

    def __init__(self, vocabulary: Vocabulary | None, sides: Sequence[str | None], own: Sequence[bool]) -> None:
        self.sides, self.own = list(sides), np.array(own)
        self.words = [*vocabulary.columns["words"], ""] if vocabulary else []
        self.weights: list[dict[str, pd.Series]] = []
        if vocabulary:
            pairs = [pair.split() for pair in vocabulary.columns["pairs"]]
            in_pairs = vocabulary.count(pairs, np.arange(len(pairs)), len(pairs) + 1, "words")
            self.in_pairs = in_pairs / in_pairs.sum(axis=1).clip(1)[:, None]
            singly = [[word] for word in self.words[:-1]]
            self.spellings = vocabulary.count(singly, np.arange(len(singly)), len(self.words), "letters")

    def _by_side(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(len(self.sides), -1)

    def _of_words(self, model: Additive, rows: Rows, both: np.ndarray) -> np.ndarray:
        def entries(name: str) -> csr_array:
            return weighed(rows.terms[VIEWS[name].terms], VIEWS[name].weigh, model.scales[name])

        added = {name: entries(name).mean(axis=0) * (weights @ both) for name, weights in model.weights.items()}
        per_use = {name: added[name] / rows.terms[VIEWS[name].terms].sum(axis=0).clip(1) for name in added}
        uses = self._by_side(rows.terms["words by speaker"].sum(axis=0))
        mean_added = (
            self._by_side(added["words by speaker"] + added["common words"])
            + self._by_side(added["word pairs"]) @ self.in_pairs
            + uses * (np.outer(self.own, per_use["words"]) + self._by_side(per_use["letters"]) @ self.spellings.T)
        )
        # What a word adds to a row is taken to go with its TF-IDF there, which gives the SD from the mean.
        values = entries("words by speaker")
        mean, squares = values.mean(axis=0), values.power(2).mean(axis=0)
        return mean_added.ravel() * np.sqrt((squares - mean**2).clip(0)) / np.where(mean > 0, mean, np.inf)

    def add(self, model: Additive, rows: Rows) -> None:
        """Enter a model and its training rows: those of the folds first, and last that of all rows."""
        both = np.array([1, model.outcomes.std()]) / 2  # the two scales, in the outcome's units
        curves = {name: part @ both for (kind, name), part in model.parts(rows).items() if kind == "curve"}
        rising = {name: np.sign((curve[1:, -1] - curve[1:, 0]) @ both) for name, curve in model.curves.items()}
        self.weights.append(
            {
                "word": pd.Series(self._of_words(model, rows, both) if self.words else [], dtype=float),
                "measure": pd.Series({name: rising[name] * one.std() for name, one in curves.items()}, dtype=float),
            }
        )

    def table(self) -> pd.DataFrame:
        """The heaviest of each kind, with the shares of folds that give each that sign, and that list it too."""
        *folds, final = self.weights
        parts = []
        for kind, weights in final.items():
            first = _heaviest(weights)
            signs = [np.sign(fold[kind].reindex(first)) == np.sign(weights[first]) for fold in folds]
            listed = [first.isin(_heaviest(fold[kind])) for fold in folds]
            part = pd.DataFrame({"kind": kind, "weight": weights[first], "same_direction": np.mean(signs, axis=0)})
            part["among_first"] = np.mean(listed, axis=0)
            if kind == "word":
                places = [divmod(place, len(self.words)) for place in first]
                part["role"], part["word"] = [self.sides[k] for k, _ in places], [self.words[k] for _, k in places]
            else:
                part["measure"] = first
            parts.append(part)
        table = pd.concat(parts, ignore_index=True).sort_values("weight", key=abs, ascending=False, ignore_index=True)
        table["direction"] = np.where(table["weight"] > 0, "raises", "lowers")
        return table.reindex(columns=_COLUMNS).astype(dict.fromkeys([*_COLUMNS[:4], "direction"], "str"))


def _heaviest(weights: pd.Series) -> pd.Index:
    return weights[weights != 0].abs().nlargest(LISTED).index
