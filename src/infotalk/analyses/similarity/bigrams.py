"""Bigram models of a speaker's symbols, and the divergence between two."""

import numpy as np


def bigram_counts(
    symbols: np.ndarray, runs: np.ndarray, owners: np.ndarray, n_symbols: int, n_owners: int
) -> np.ndarray:
    """Owners by first symbol by second: how often one follows the other within a run. -1 is no symbol."""
    inside = (runs[1:] == runs[:-1]) & (owners[1:] == owners[:-1]) & (symbols[1:] >= 0) & (symbols[:-1] >= 0)
    cells = (owners[1:].astype(np.int64) * n_symbols + symbols[:-1]) * n_symbols + symbols[1:]
    return np.bincount(cells[inside], minlength=n_owners * n_symbols**2).reshape(n_owners, n_symbols, n_symbols)


def conditionals(counts: np.ndarray) -> np.ndarray:
    """P(second | first), with a half added to each count."""
    return (counts + 0.5) / (counts + 0.5).sum(axis=-1, keepdims=True)


def kl2(p: np.ndarray, q: np.ndarray) -> float:
    """Symmetric Kullback-Leibler divergence in bits, summed over all probabilities (Chen et al., eq. 2)."""
    return float(((p - q) * (np.log2(p) - np.log2(q))).sum())
