"""Why a claim has no test, in words that name the true obstacle and what would remove it."""

from typing import NamedTuple

import numpy as np

from infotalk.stats.units import FEWEST_STRETCHES, FEWEST_UNITS, THESE_DIALOGUES, Tested

NO_SPREAD = "the values vary too little to show what chance would give; more talk may help"


class CorpusSize(NamedTuple):
    """The number of dialogues, and the number that are left once those with people or talk in common count as one."""

    n_dialogues: int = FEWEST_UNITS
    n_independent: int = FEWEST_UNITS


def obstacle(test: Tested, *, needs: str, size: CorpusSize) -> str | None:
    """Return None if the test stands. `needs` says what a dialogue must have in order to take part in it."""
    if test.holds_for == THESE_DIALOGUES and test.n < FEWEST_STRETCHES:
        return f"fewer than {FEWEST_STRETCHES} stretches of the talk have {needs}; it takes longer or more dialogues"
    if test.n >= FEWEST_UNITS:
        return NO_SPREAD if np.isnan(test.effect.p) else None
    if size.n_dialogues < FEWEST_UNITS:
        return f"it takes {FEWEST_UNITS} or more dialogues, and this corpus has {size.n_dialogues}"
    if size.n_independent < FEWEST_UNITS:
        return (
            f"dialogues with people or talk in common count as one, which leaves {size.n_independent}; "
            f"it takes {FEWEST_UNITS} or more dialogues of different people"
        )
    return f"fewer than {FEWEST_UNITS} dialogues of different people have {needs}; it takes more such dialogues"
