"""The test of a measure of replies in a few dialogues, which have no strangers: stretch by stretch.

Replies must beat shuffles, which keep each turn's length, and the speaker's nearby turns, which keep the subject as it
drifts.
"""

from itertools import product

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.controls import Trial
from infotalk.analyses.pairs.formulas import Talk
from infotalk.stats.controls import beyond_drift, nearby_turns, shuffled_within
from infotalk.stats.units import Tested, Units, weakest

_SHUFFLES = 40  # Their mean is then far surer than the real value.


def _stand_ins(trial: Trial, n_turns: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """For the real talk and each control, lines that have the turn which stands in each turn's place."""
    speaker = np.empty(n_turns, int)
    for number, rows in enumerate(trial.pairing.rows):
        speaker[rows] = number
    places = trial.pairing.places
    assert places is not None
    return {
        "real": np.arange(n_turns)[None],
        "shuffled": shuffled_within(speaker * (places.max() + 1) + places, rng, _SHUFFLES),
        "near": np.array(list(nearby_turns(speaker, far=False))),
        "far": np.array(list(nearby_turns(speaker, far=True))),
    }


def _replies_in(trial: Trial, stretch: np.ndarray, lines: np.ndarray) -> dict[tuple[str, int, int], np.ndarray]:
    """By stretch, replier and partner: the measure's direction for those replies, with each line's turns as replies."""
    rows, directed = trial.pairing.rows, [column.endswith("_ab") for column in trial.measure.columns]
    values = {}
    for pair, way in product(trial.members, (1, -1)):
        replier, partner = pair[::way]
        for name in pd.Series(stretch[rows[replier]]).dropna().unique():
            slots, prompts = (rows[speaker][stretch[rows[speaker]] == name] for speaker in (replier, partner))
            if min(len(slots), len(prompts)) >= trial.measure.minimum:
                talk = Talk(a=lines[:, slots], b=np.tile(prompts, (len(lines), 1)), slots_a=slots, slots_b=prompts)
                values[name, replier, partner] = trial.evaluate([talk])[:, directed.index(True)]
    return values


def in_stretches(trial: Trial, units: Units, stretch: np.ndarray, rng: np.random.Generator) -> Tested:
    """The test of the mean of a measure's two directions. `stretch` names each turn's stretch."""
    stand_ins = _stand_ins(trial, len(stretch), rng)
    values = _replies_in(trial, stretch, np.vstack(list(stand_ins.values())))
    if not values:
        return Tested(holds_for=units.holds_for)
    versions = np.repeat(list(stand_ins), [len(lines) for lines in stand_ins.values()])
    means = pd.DataFrame(values).groupby(versions).mean()
    excess = (means.loc["real"] - means).T.groupby(level=0).mean()
    return weakest(units.mean(excess["shuffled"]), units.mean(beyond_drift(excess["near"], excess["far"])))
