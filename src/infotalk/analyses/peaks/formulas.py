"""Utterances whose information stands out in their dialogue (Maës et al. 2022), and the words behind them."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from infotalk.analyses.information.formulas import beyond_length
from infotalk.analyses.topics.stream import Stream
from infotalk.corpus.arrays import firsts_of, opens_run, ranges, run_first
from infotalk.stats.lines import fit_lines, z_scores

FEWEST_VALUES = 10
NEIGHBOURS, OUTLIER_FACTOR, TOP_SHARE = 5, 1.5, 0.02
HIGH = 2.5  # standard deviations


def local_outlier_factors(points: np.ndarray, neighbours: int = NEIGHBOURS) -> np.ndarray:
    """How much denser each point's neighbours lie than it does (Breunig et al. 2000); about 1 in a crowd."""
    distances, nearest = (found[:, 1:] for found in KDTree(points).query(points, neighbours + 1))
    density = 1 / np.maximum(distances, distances[nearest, -1]).mean(axis=1)
    return density[nearest].mean(axis=1) / density


def find_peaks(
    values: pd.Series, positions: np.ndarray, dialogues: np.ndarray, lengths: np.ndarray | None = None
) -> pd.DataFrame:
    """`peak_z`, each value detrended and scaled within its dialogue, and each detector's verdict.

    `peak_height` is the same for values that are first scaled among utterances of their length, since short ones vary
    far more.

    Empty for a row without a value, and for a dialogue that is too short or lies on a straight line.
    """
    y = values.to_numpy(float, na_value=np.nan)
    rows = np.flatnonzero(np.isfinite(y))
    owner = dialogues[rows]
    residuals = fit_lines(positions[rows], y[rows], owner)[1]
    varies = np.bincount(owner, residuals**2) > 1e-20 * np.bincount(owner, y[rows] ** 2)
    usable = (varies & (np.bincount(owner) >= FEWEST_VALUES))[owner]
    rows, owner = rows[usable], owner[usable]
    z, place = z_scores(residuals[usable], owner), z_scores(positions[rows], owner)
    factors = np.empty(len(rows))
    for part in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(owner)) + 1) if len(rows) else ():
        factors[part] = local_outlier_factors(np.column_stack([place[part], z[part]]))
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
    within, edges = ranges(firsts, counts), firsts_of(counts)
    top = within[np.lexsort((-bits[within], np.repeat(peaks, counts)))[edges]]
    keys = np.repeat(talk.dialogue * (int(talk.words.max()) + 1), talk.n_words) + talk.words
    uses = np.flatnonzero(pd.Series(keys, copy=False).isin(keys[top]))
    order = np.argsort(keys[uses], kind="stable")
    starts, running = opens_run(keys[uses][order]), np.append(0, np.cumsum(bits[uses][order]))
    own = np.argsort(order)[np.searchsorted(uses, top)]
    first, end = run_first(starts)[own], np.append(np.flatnonzero(starts), len(uses))[np.cumsum(starts)[own]]
    n_earlier, n_later = pd.Series(own - first), pd.Series(end - own - 1)
    return pd.DataFrame(
        {
            "word_index": top - firsts + 1,
            "bits": bits[top],
            "share": pd.Series(bits[top]) / np.add.reduceat(bits[within], edges),
            "n_earlier": n_earlier,
            "bits_earlier": (running[own] - running[first]) / n_earlier,
            "n_later": n_later,
            "bits_later": (running[end] - running[own + 1]) / n_later,
        }
    )
