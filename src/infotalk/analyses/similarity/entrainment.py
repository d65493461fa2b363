"""Proximity, convergence and synchrony at turn changes (Levitan and Hirschberg 2011).

A turn change sets the last IPU of a turn beside the first IPU of the partner's next.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.formulas import PairMeasure, Talk, ratio
from infotalk.analyses.similarity.spec import FEATURES, KINDS
from infotalk.store.tables import SPEAKER

LEAST_CHANGES = 10


class Turns(NamedTuple):
    """The features of each turn's first and last IPU, as features by turns, and when it starts."""

    opening: np.ndarray
    closing: np.ndarray
    start: np.ndarray


def ipu_table(units: pd.DataFrame) -> pd.DataFrame:
    """IPUs in the order spoken, with mean pitch, mean intensity and syllables a second."""
    weighted = {name: units[f"{name}_0"] * units["duration"] for name in ("pitch", "intensity")}
    groups = units.assign(**weighted).groupby([*SPEAKER, "ipu"], sort=False)
    ipus = groups[list(weighted)].sum().div(groups["duration"].sum(), axis=0)
    ipus = ipus.assign(start=groups["start"].min(), end=groups["end"].max())
    ipus["rate"] = groups.size() / (ipus["end"] - ipus["start"])
    return ipus.reset_index().sort_values(["dialogue", "start", "end"], ascending=[True, True, False])


def find_turns(ipus: pd.DataFrame) -> tuple[pd.DataFrame, Turns]:
    """Runs of one speaker's IPUs. An IPU that lies wholly within another's, a backchannel, takes no turn."""
    held = ipus.groupby("dialogue")["end"].cummax().groupby(ipus["dialogue"]).shift()
    ipus = ipus[~(ipus["end"] <= held)]
    first = (ipus[SPEAKER] != ipus[SPEAKER].shift()).any(axis=1).to_numpy()
    values = ipus[list(FEATURES)].to_numpy().T
    turns = Turns(values[:, first], values[:, np.roll(first, -1)], ipus["start"].to_numpy()[first])
    return ipus.loc[first, SPEAKER].reset_index(drop=True), turns


def _centred(values: np.ndarray) -> np.ndarray:
    return (values - values.sum(axis=-1, keepdims=True) / max(values.shape[-1], 1)).round(9)


def _correlation(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return ratio((x * y).sum(axis=-1), np.sqrt((x * x).sum(axis=-1) * (y * y).sum(axis=-1)))


def entrainment(turns: Turns, talk: Talk) -> dict[str, np.ndarray]:
    """Each feature's three measures, all of which are higher with more entrainment.

    Proximity is minus the mean absolute difference at turn changes, and convergence is minus that
    difference's correlation with time. Synchrony is the correlation of a's values with b's, centred for
    each direction of change: turns open higher than they close, which would otherwise make it negative.
    """
    (b_closes, a_opens), (a_closes, b_opens) = talk.replies(), talk.swapped().replies()
    of_a = [turns.opening[:, a_opens], turns.closing[:, a_closes]]
    of_b = [turns.closing[:, b_closes], turns.opening[:, b_opens]]
    gaps = np.abs(np.concatenate(of_a, axis=-1) - np.concatenate(of_b, axis=-1))
    values = np.full((len(KINDS), *gaps.shape[:2]), np.nan)
    if gaps.shape[-1] >= LEAST_CHANGES:
        real = talk._replace(a=talk.slots_a[None], b=talk.slots_b[None])
        times = turns.start[np.hstack([real.replies()[1], real.swapped().replies()[1]])]
        values[0] = -gaps.mean(axis=-1)
        values[1] = -_correlation(_centred(gaps), _centred(times))
        values[2] = _correlation(*(np.concatenate(list(map(_centred, one)), axis=-1) for one in (of_a, of_b)))
    return {f"{name}_{kind}": values[k, f] for k, kind in enumerate(KINDS) for f, name in enumerate(FEATURES)}


ENTRAINMENT = PairMeasure(
    entrainment,
    {f"{name}_{kind}": f"{kind.capitalize()} of {label}" for name, label in FEATURES.items() for kind in KINDS},
    minimum=LEAST_CHANGES // 2,
    why_empty=f"there are fewer than {LEAST_CHANGES} turn changes between them, or the values do not vary",
)
