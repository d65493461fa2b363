"""Xu and Reitter's Table 4 on their metric, beside that metric's noise level and the pooled R².

Usage: python studies/xu_reitter_table4.py

Their SVM is fitted to cumulative snapshots, 10 s apart, and its predictions are averaged for each dialogue. Their
"R²" is the mean, over ten random folds, of a squared correlation.
"""

import numpy as np
import pandas as pd
from pages import DATA, Page, interval
from sklearn.metrics import r2_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR
from xu_reitter import PHASES, authors_spectra

FOLDS, GAMMA = 10, 5
DRAWS = 3  # of the folds


def crossed(*factors):
    """The terms of an R formula `a * b * (c + d)`, each a set of columns. A factor is a list of its terms' names."""
    terms = {frozenset()}
    for factor in factors:
        terms |= {term | {name} for term in terms for name in factor}
    return terms - {frozenset()}


LENGTH = crossed(["time"])
REPETITION = crossed(["word.reps"], ["letter.reps"], ["rule.reps"], ["word.total"], ["letter.total"], ["time"])
ADDED, INTERACTING = crossed(["time"], ["pso", *PHASES]), crossed(["time"], ["pso"], PHASES)
# Each model's terms, its cost C, and the paper's figure.
MODELS = {
    "R&M": (REPETITION, 1, 0.17),
    "R&M LENGTH only": (LENGTH, 1, 0.09),
    "R&M LENGTH only (C = .5)": (LENGTH, 0.5, 0.1260),
    "R&M (C = .5)": (REPETITION, 0.5, 0.1771),
    "R&M + PSO + RP": (REPETITION | ADDED, 1, 0.2826),
    "R&M + PSO*RP": (REPETITION | INTERACTING, 1, 0.2435),
    "R&M LENGTH only + PSO*RP": (INTERACTING, 1, 0.2494),
}


def held_out(snapshots, terms, cost, folds):
    """Each dialogue's mean prediction. As in R's e1071, the columns and the outcome are scaled on the training rows."""
    x = np.column_stack([snapshots[list(term)].astype(float).prod(axis=1) for term in sorted(map(sorted, terms))])
    y, predicted = snapshots["score"].to_numpy(float), np.empty(len(x))
    for fold in np.unique(folds):
        train = folds != fold
        scaled, mean, sd = x / x[train].std(axis=0, ddof=1), y[train].mean(), y[train].std(ddof=1)
        fit = SVR(kernel="precomputed", C=cost).fit(rbf_kernel(scaled[train], gamma=GAMMA), (y[train] - mean) / sd)
        predicted[~train] = mean + sd * fit.predict(rbf_kernel(scaled[~train], scaled[train], gamma=GAMMA))
    return pd.Series(predicted).groupby(snapshots["dialogue"]).mean().to_numpy()


def authors_metric(y, predicted, folds):
    return np.mean([np.corrcoef(y[folds == fold], predicted[folds == fold])[0, 1] ** 2 for fold in range(FOLDS)])


def main():
    snapshots = pd.read_csv(DATA / "xu_reitter/repetition_snapshots.csv").merge(authors_spectra("maptask").pairs)
    y, rng = snapshots.groupby("dialogue")["score"].first(), np.random.default_rng(0)
    dialogue, y, scores, noise = y.index.get_indexer(snapshots["dialogue"]), y.to_numpy(), [], []
    for _ in range(DRAWS):
        folds = rng.integers(FOLDS, size=len(y))
        noise += [authors_metric(y, rng.normal(size=len(y)), folds) for _ in range(1000)]
        for name, (terms, cost, paper) in MODELS.items():
            predicted = held_out(snapshots, terms, cost, folds[dialogue])
            scores.append((name, paper, authors_metric(y, predicted, folds), r2_score(y, predicted)))
    draws = pd.DataFrame(scores, columns=["model", "paper", "metric", "pooled"]).groupby("model", sort=False)
    rows = [
        (name, runs["paper"].iloc[0], interval(*runs["metric"].agg(["mean", "min", "max"])), runs["pooled"].mean())
        for name, runs in draws
    ]
    rows.append(("pure noise", np.nan, interval(np.mean(noise), *np.percentile(noise, [2.5, 97.5])), np.nan))
    columns = ["model", "paper", "ours, by its metric", "ours, as ordinary R²"]
    Page("xu-reitter.md").write("table-4", pd.DataFrame(rows, columns=columns))


if __name__ == "__main__":
    main()
