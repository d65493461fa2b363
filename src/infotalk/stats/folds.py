"""Which rows depend on each other, and the folds and shuffles that respect it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

MAX_LEFT_OUT = 20  # up to this many groups, each is a fold
FOLDS = 10


def group_sums(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The rows' sum for each group, numbered from 0."""
    return csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ values


def linked_groups(links: Sequence[pd.Series], n_rows: int) -> np.ndarray:
    """Each row's group, from 0: rows are together if a chain of shared labels joins them.

    Each link is a series of labels, such as participants, under the numbers of the rows that have them.
    """
    rows, nodes = [np.arange(n_rows)], [np.arange(n_rows)]
    n_nodes = n_rows
    for labels in (link.dropna() for link in links):
        codes, distinct = pd.factorize(labels)
        rows.append(labels.index.to_numpy(int))
        nodes.append(codes + n_nodes)
        n_nodes += len(distinct)
    edges = np.concatenate(rows), np.concatenate(nodes)
    graph = csr_array((np.ones(len(edges[0])), edges), shape=(n_nodes, n_nodes))
    return pd.factorize(connected_components(graph, directed=False)[1][:n_rows])[0]


def group_folds(groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold, from 0: a fold for each group, or with many groups ten folds of similar size."""
    return groups if groups.max() < MAX_LEFT_OUT else dealt_folds(groups, FOLDS, rng)


def dealt_folds(groups: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold, among up to `count` of similar size that keep the groups whole."""
    return _deal(np.bincount(groups)[:, None], count, rng)[groups]


def stratified_folds(groups: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Folds of whole groups in which both classes, 0 and 1, have about their overall share."""
    counts = group_sums(np.column_stack([1 - classes, classes]), groups)
    return _deal(counts, min(FOLDS, (counts > 0).sum(axis=0).min()), rng)[groups]


def _deal(counts: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """Give each group, the largest first, to the fold that has least of what the group brings."""
    shares = counts / counts.sum(axis=0)
    held = np.zeros((n_folds, counts.shape[1]))
    folds = np.zeros(len(counts), int)
    for group in np.lexsort([rng.random(len(counts)), -shares.sum(axis=1)]):
        folds[group] = np.argmin(held @ shares[group] + 1e-12 * held.sum(axis=1))
        held[folds[group]] += shares[group]
    return folds
