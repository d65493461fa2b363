"""How well one set of topic boundaries matches another, and how well boundaries at random would."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import maximum_bipartite_matching

from infotalk.corpus.arrays import opens_run

TOLERANCES = (0, 1, 2)
_DRAWS, _FEWEST_DRAWS, _DRAWN_ROWS = 199, 19, 6_000_000


def count_matches(found: np.ndarray, true: np.ndarray, tolerance: int) -> np.ndarray:
    """For each row of places `found`, the most that pair off one to one with sorted `true` places."""
    if not found.size or not true.size:
        return np.zeros(len(found), int)
    low, high = (np.searchsorted(true, found.ravel() + shift) for shift in (-tolerance, tolerance + 1))
    # Each row gets its own copy of the true places, so that one matching serves all rows.
    copy = np.repeat(np.arange(len(found)) * len(true), found.shape[1])
    edges = np.append(0, np.cumsum(high - low))
    partners = np.arange(edges[-1]) + np.repeat(low + copy - edges[:-1], high - low)
    graph = sparse.csr_array((np.ones(edges[-1], bool), partners, edges), (found.size, len(found) * len(true)))
    return (maximum_bipartite_matching(graph, perm_type="column") >= 0).reshape(found.shape).sum(axis=1)


def window_errors(found: np.ndarray, true: np.ndarray, dialogues: np.ndarray) -> tuple[float, float]:
    """Pk (Beeferman et al. 1999) and WindowDiff (Pevzner and Hearst 2002), as means over dialogues.

    A window is half as long as the dialogue's mean true segment. Lower is better.
    """
    sizes = np.bincount(dialogues)
    widths = np.maximum(np.round(sizes / (np.bincount(dialogues, true) + 1) / 2), 1).astype(int)
    left = np.arange(len(dialogues))
    left = left[left + widths[dialogues] < np.cumsum(sizes)[dialogues]]
    if not len(left):
        return np.nan, np.nan
    owner = dialogues[left]
    in_found, in_true = (total[left + widths[owner]] - total[left] for total in (found.cumsum(), true.cumsum()))
    errors = pd.DataFrame({"pk": (in_found > 0) != (in_true > 0), "window_diff": in_found != in_true})
    pk, window_diff = errors.groupby(owner).mean().mean()
    return pk, window_diff


def _random_rows(found: np.ndarray, firsts: np.ndarray, draws: int, rng: np.random.Generator) -> np.ndarray:
    """For each draw, as many rows in each dialogue as it has boundaries found, never its first."""
    drawn = [np.empty((draws, 0), int)]
    for first, end, count in zip(firsts, [*firsts[1:], len(found)], np.add.reduceat(found, firsts), strict=True):
        if count:
            drawn.append(first + 1 + rng.random((draws, end - first - 1)).argpartition(count - 1)[:, :count])
    return np.hstack(drawn)


def evaluate(found: np.ndarray, true: np.ndarray, dialogues: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Precision, recall and F1 at each tolerance, beside the F1 of as many boundaries placed at random.

    `found` and `true` mark the rows that start a topic; a dialogue's first row never counts. `p` is the
    share of placements, the real one included, that do at least as well.
    """
    opens = opens_run(dialogues)
    found, true, dialogues = found & ~opens, true & ~opens, np.cumsum(opens) - 1
    # Dialogues are set apart, so that no match spans two.
    place = np.arange(len(found)) + dialogues * max(TOLERANCES)
    draws = int(np.clip(_DRAWN_ROWS // len(found), _FEWEST_DRAWS, _DRAWS))
    placed = place[np.vstack([np.flatnonzero(found), _random_rows(found, np.flatnonzero(opens), draws, rng)])]
    matches = np.array([count_matches(placed, place[true], tolerance) for tolerance in TOLERANCES])
    n_found, n_true = int(found.sum()), int(true.sum())
    f1 = 2 * matches / (n_found + n_true if n_true else np.nan)
    pk, window_diff = window_errors(found, true, dialogues)
    return pd.DataFrame(
        {
            "tolerance": TOLERANCES,
            "precision": matches[:, 0] / (n_found or np.nan),
            "recall": matches[:, 0] / (n_true or np.nan),
            "f1": f1[:, 0],
            "f1_chance": f1[:, 1:].mean(axis=1),
            "p": (matches >= matches[:, :1]).mean(axis=1) if n_found and n_true else np.nan,
            "n_found": n_found,
            "n_true": n_true,
            "n_matched": matches[:, 0],
            "pk": pk,
            "window_diff": window_diff,
        }
    )
