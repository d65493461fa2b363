"""Information per utterance, from its words' bits (Maës et al. 2022; Xu and Reitter 2017)."""

from typing import Any

import numpy as np
import pandas as pd

from infotalk.stats.lines import centred, z_scores

BIN_SIZE = 30  # the fewest utterances whose mean stands for a length
COLUMNS = [
    "n_words",
    "n_tokens",
    "context_tokens",
    "bits_alone",
    "bits_context",
    "h_alone",
    "h_context",
    "mi",
    "h_alone_norm",
    "h_context_norm",
]


def length_bins(lengths: np.ndarray, bin_size: int = BIN_SIZE) -> np.ndarray:
    """Each utterance's bin: adjacent lengths pooled upward to `bin_size`, a remainder joining the last."""
    _, index, counts = np.unique(lengths, return_inverse=True, return_counts=True)
    bins, current, filled = np.zeros(len(counts), int), 0, 0
    for number, count in enumerate(counts):
        bins[number] = current
        filled += count
        if filled >= bin_size:
            current, filled = current + 1, 0
    return np.minimum(bins, max(current - 1, 0))[index]


def normalise(values: pd.Series, lengths: pd.Series, *, bin_size: int = BIN_SIZE) -> pd.Series:
    """Values over the corpus mean at their length (Maës et al., eq. 2). `bin_size=1` is exact lengths."""
    return values / values.groupby(length_bins(lengths.to_numpy(), bin_size)).transform("mean")


def beyond_length(values: np.ndarray, lengths: np.ndarray | None, *, scaled: bool = False) -> np.ndarray:
    """Values less the corpus's mean at their length, and if `scaled` in SDs at that length. NaN stays."""
    known, left = np.isfinite(values), np.full(len(values), np.nan)
    bins = np.zeros(known.sum(), int) if lengths is None else length_bins(lengths[known])
    left[known] = z_scores(values[known], bins) if scaled else centred(values[known], bins)
    return left


def unit_counts(utterances: pd.DataFrame, per: str) -> pd.Series:
    """Each utterance's words, tokens or characters."""
    if per == "character":
        return utterances["text"].str.normalize("NFC").str.len()
    return utterances[f"n_{per}s"].astype(int)


def information(totals: pd.DataFrame, lengths: pd.Series) -> pd.DataFrame:
    """Add bits per unit of length, their difference and their normalised forms to utterances' totals."""
    alone, context = totals["bits_alone"] / lengths, totals["bits_context"] / lengths
    return totals.assign(
        h_alone=alone,
        h_context=context,
        mi=alone - context,
        h_alone_norm=normalise(alone, lengths),
        h_context_norm=normalise(context, lengths),
    )


def renormalised(scores: pd.DataFrame) -> pd.DataFrame:
    """Scores of other rows than they were made with: normalised values rest on the corpus's means."""
    scored = scores[scores["h_alone"] > 0]
    lengths = (scored["bits_alone"] / scored["h_alone"]).round().astype(int)
    return scores.assign(**{f"{name}_norm": normalise(scored[name], lengths) for name in ("h_alone", "h_context")})


def summarise_information(utterances: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """For each speaker or dialogue: the mean of each measure over its utterances, and the SD of h."""
    groups = utterances.groupby(keys, sort=False)
    means = groups[["h_alone", "h_context", "mi", "h_alone_norm", "h_context_norm"]].mean()
    return means.join(groups[["h_alone", "h_context"]].std().add_suffix("_sd")).reset_index()


def perplexity(bits: Any, units: Any) -> Any:
    """2 to the mean bits of a unit: the number of equally likely choices that would be as hard to predict."""
    return np.exp2(bits / units)
