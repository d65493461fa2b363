"""How well one set of topic boundaries matches another, and how well boundaries at random would."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import maximum_bipartite_matching

from infotalk.corpus.arrays import opens_run, run_first
from infotalk.stats.controls import rotated

TOLERANCES = (0, 1, 2)
# A large corpus gets fewer draws, since each of them then says more and costs more.
_MOST_DRAWS, _FEWEST_DRAWS = 199, 19
_DRAWN_ROWS = 6_000_000
_WIDEST_EDGE = 1 / 4  # of a dialogue, so that even a single label has room to move


def matched(found: np.ndarray, true: np.ndarray, tolerance: int) -> np.ndarray:
    """For each row of places `found`, those that get a partner in the largest pairing with the sorted `true` places."""
    if not found.size or not true.size:
        return np.zeros(found.shape, bool)
    low = np.searchsorted(true, found.ravel() - tolerance)
    high = np.searchsorted(true, found.ravel() + tolerance, side="right")
    # Each row gets its own copy of the true places, so that one matching serves all rows.
    copy = np.repeat(np.arange(len(found)) * len(true), found.shape[1])
    edges = np.append(0, np.cumsum(high - low))
    partners = np.arange(edges[-1]) + np.repeat(low + copy - edges[:-1], high - low)
    graph = sparse.csr_array((np.ones(edges[-1], bool), partners, edges), (found.size, len(found) * len(true)))
    return (maximum_bipartite_matching(graph, perm_type="column") >= 0).reshape(found.shape)


def count_matches(found: np.ndarray, true: np.ndarray, tolerance: int) -> np.ndarray:
    """The number of pairs, for each row of places `found`."""
    return matched(found, true, tolerance).sum(axis=1)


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


def _places_apart(opens: np.ndarray) -> np.ndarray:
    """A place on one line for each row, with the dialogues set apart so that no match spans two."""
    return np.arange(len(opens)) + np.cumsum(opens) * max(TOLERANCES)


def _kinds_of_place(true: np.ndarray, opens: np.ndarray, speakers: np.ndarray | None) -> np.ndarray:
    """A number for each row, which rows share if they are alike as places for a boundary.

    Labellers and segmenters both prefer the start of a turn, and both keep away from a dialogue's edges, whatever is
    said. So rows differ by whether they start a turn, and by whether they are nearer an edge than any label is.
    """
    dialogues = np.cumsum(opens) - 1
    size = np.bincount(dialogues)[dialogues]
    from_start = np.arange(len(opens)) - run_first(opens)
    is_at_edge = np.zeros(len(opens), bool)
    for distance in (from_start, size - from_start):
        is_at_edge |= distance < np.minimum(distance[true].min(initial=len(opens)), _WIDEST_EDGE * size)
    starts_turn = np.ones(len(opens), bool) if speakers is None else opens_run(speakers)
    return 2 * is_at_edge + starts_turn


def _rotated(true: np.ndarray, opens: np.ndarray, kinds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The rows of the true boundaries, and then for each draw the same turned round their dialogue."""
    draws = int(np.clip(_DRAWN_ROWS // len(true), _FEWEST_DRAWS, _MOST_DRAWS))
    return rotated(true, opens, kinds=kinds, count=draws, rng=rng)


def evaluate(
    found: np.ndarray,
    true: np.ndarray,
    dialogues: np.ndarray,
    rng: np.random.Generator,
    *,
    speakers: np.ndarray | None = None,
) -> pd.DataFrame:
    """Precision, recall and F1 at each tolerance, beside the F1 with the true boundaries turned round their dialogues.

    `found` and `true` mark the rows that start a topic; a dialogue's first row never counts. `p` is the share of
    placements, the real one included, that do at least as well. With `speakers`, a boundary at the start of a turn
    moves only to the start of another.
    """
    opens = opens_run(dialogues)
    found, true, dialogues = found & ~opens, true & ~opens, np.cumsum(opens) - 1
    place = _places_apart(opens)
    placed = place[_rotated(true, opens, _kinds_of_place(true, opens, speakers), rng=rng)]
    matches = np.array([count_matches(placed, place[found], tolerance) for tolerance in TOLERANCES])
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


def matches_by_dialogue(
    found: np.ndarray, true: np.ndarray, dialogues: np.ndarray, *, speakers: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    """By dialogue, at the widest tolerance: the `real` matches, those of `chance`, and F1's divisor, `size`."""
    opens = opens_run(dialogues)
    found, true = found & ~opens, true & ~opens
    place = _places_apart(opens)
    rows = _rotated(true, opens, _kinds_of_place(true, opens, speakers), rng=rng)
    hits = matched(place[rows], place[found], max(TOLERANCES))
    real, chance = np.zeros((2, len(true)))
    real[rows[0]] = hits[0]
    chance[rows[0]] = hits[1:].mean(axis=0)
    table = pd.DataFrame({"real": real, "chance": chance, "size": (found.astype(float) + true) / 2})
    return table.groupby(dialogues).sum()


def near_boundary(starts: np.ndarray, dialogues: np.ndarray) -> np.ndarray:
    """Whether each row is within the widest tolerance of a change of topic."""
    opens, reach = opens_run(dialogues), max(TOLERANCES)
    place = _places_apart(opens)
    return np.isin(place, place[starts & ~opens, None] + np.arange(-reach, reach + 1))
