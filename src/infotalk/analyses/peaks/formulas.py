"""Utterances whose information stands out in their dialogue (Maës et al. 2022), and the words behind them."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from infotalk.analyses.information.formulas import beyond_length
from infotalk.analyses.topics.stream import Stream
from infotalk.corpus.arrays import firsts_of, opens_run, ranges, run_first
from infotalk.stats.lines import fit_lines, z_scores

FEWEST_VALUES = 10  # Fewer values give no trend or spread to stand out from.
HIGH = 2.5  # For the method `high`, a peak lies this many standard deviations above the trend.
NEIGHBOURS = 5  # The method `lof` compares each point with this many others.
OUTLIER_FACTOR = 1.5  # For `lof`, a peak's neighbours lie this many times as densely as it does.
TOP_SHARE = 0.02  # The method `top` marks this share of each dialogue.


def local_outlier_factors(points: np.ndarray, neighbours: int = NEIGHBOURS) -> np.ndarray:
    """How much denser each point's neighbours lie than it does (Breunig et al. 2000). It is near 1 in a crowd."""
    distances, nearest = (by_rank[:, 1:] for by_rank in KDTree(points).query(points, neighbours + 1))
    density = 1 / np.maximum(distances, distances[nearest, -1]).mean(axis=1)
    return density[nearest].mean(axis=1) / density


def find_peaks(
    values: pd.Series, positions: np.ndarray, dialogues: np.ndarray, lengths: np.ndarray | None = None
) -> pd.DataFrame:
    """Each method's peaks, with `peak_z`, which is each value detrended and scaled within its dialogue.

    `peak_height` is the same for values that are first scaled among utterances of their length, since short ones vary
    far more. A row is empty if it has no value, or if its dialogue is too short or lies on a straight line.
    """
    y = values.to_numpy(float, na_value=np.nan)
    rows = np.flatnonzero(np.isfinite(y))
    owner = dialogues[rows]
    residuals = fit_lines(positions[rows], y[rows], owner)[1]
    varies = np.bincount(owner, residuals**2) > 1e-20 * np.bincount(owner, y[rows] ** 2)  # by more than rounding
    usable = (varies & (np.bincount(owner) >= FEWEST_VALUES))[owner]
    rows, owner = rows[usable], owner[usable]
    z = z_scores(residuals[usable], owner)
    points = np.column_stack([z_scores(positions[rows], owner), z])
    factors = np.empty(len(rows))
    for part in pd.Series(owner).groupby(owner).indices.values():
        factors[part] = local_outlier_factors(points[part])
    rank = pd.Series(z).groupby(owner).rank(ascending=False, method="first").to_numpy()
    for_length = beyond_length(y, lengths, scaled=True)[rows]
    height = z_scores(fit_lines(positions[rows], for_length, owner)[1], owner)
    columns = {
        "peak_z": z,
        "peak_height": height,
        "is_peak_high": pd.array((height > HIGH) & (z > 0), "boolean"),
        "is_peak_lof": pd.array((factors > OUTLIER_FACTOR) & (z > 0), "boolean"),
        "is_peak_top": pd.array(rank <= np.ceil(TOP_SHARE * np.bincount(owner)[owner] - 1e-9), "boolean"),
    }
    return pd.DataFrame(columns, values.index[rows]).reindex(values.index)


def costliest_words(talk: Stream, bits: np.ndarray, peaks: np.ndarray) -> pd.DataFrame:
    """For each peak utterance, its word with the most bits, and that word's other uses in the dialogue.

    `word_index` counts from 1 in the utterance; `share` is the word's part of the utterance's bits.
    """
    counts, firsts = talk.n_words[peaks], talk.first_words[peaks]
    peak_words = ranges(firsts, counts)
    edges = firsts_of(counts)
    costliest = peak_words[np.lexsort((-bits[peak_words], np.repeat(peaks, counts)))[edges]]
    # Sorting by dialogue and word puts all the uses of a costliest word into one run, in the order they were said.
    keys = np.repeat(talk.dialogue * (int(talk.words.max()) + 1), talk.n_words) + talk.words
    uses = np.flatnonzero(pd.Series(keys, copy=False).isin(keys[costliest]))
    order = np.argsort(keys[uses], kind="stable")
    starts = opens_run(keys[uses][order])
    bits_before = np.append(0, np.cumsum(bits[uses][order]))
    own = np.argsort(order)[np.searchsorted(uses, costliest)]
    first = run_first(starts)[own]
    end = np.append(np.flatnonzero(starts), len(uses))[np.cumsum(starts)[own]]
    n_earlier, n_later = pd.Series(own - first), pd.Series(end - own - 1)
    columns = {
        "word_index": costliest - firsts + 1,
        "bits": bits[costliest],
        "share": pd.Series(bits[costliest]) / np.add.reduceat(bits[peak_words], edges),
        "n_earlier": n_earlier,
        "bits_earlier": (bits_before[own] - bits_before[first]) / n_earlier,
        "n_later": n_later,
        "bits_later": (bits_before[end] - bits_before[own + 1]) / n_later,
    }
    return pd.DataFrame(columns)
