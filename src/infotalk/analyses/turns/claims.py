"""The claims of the `turns` step: that replies take up what they follow, and that roles take turns differently."""

from collections.abc import Iterator
from itertools import permutations

import pandas as pd

from infotalk.analyses.predict.features import task_roles
from infotalk.analyses.turns.spec import ROLE_TURNS, UPTAKE
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.stats.claims import Claim
from infotalk.stats.units import Units, weakest
from infotalk.store.tables import SPEAKER

_CONTROLS = {"like turns": "beyond_chance", "strangers": "beyond_strangers"}
_BY_ROLE = ("overlap_rate", "interruption_rate", "question_rate", "backchannel_rate")


def _beyond(control: str, replies: pd.DataFrame, units: Units) -> Claim:
    dialogues = replies.dropna(subset=_CONTROLS[control]).groupby("dialogue")
    real, excess = (units.shares(dialogues[name].sum(), dialogues.size()) for name in ("uptake", _CONTROLS[control]))
    claim = Claim(UPTAKE, "uptake", units.mean(excess), control=control)
    return claim._replace(observed=real.mean(), expected=real.mean() - excess.mean())


def _uptake(replies: pd.DataFrame, units: Units) -> Claim:
    """The claim must pass both controls, and has the weaker result."""
    own, strangers = (_beyond(control, replies, units) for control in _CONTROLS)
    test = weakest(own.test, strangers.test)
    return (own if test.effect.difference == own.test.effect.difference else strangers)._replace(test=test)


def _role_against_others(speakers: pd.DataFrame, role: str, measure: str, units: Units) -> Claim:
    is_own = speakers["role"] == role
    means = {
        name: speakers[rows].groupby("dialogue")[measure].mean()
        for name, rows in (("own", is_own), ("others", ~is_own))
    }
    both = pd.DataFrame(means).reindex(units.dialogues).dropna()
    test = units.mean(both["own"] - both["others"])
    observed, expected = both.mean()
    return Claim(ROLE_TURNS, measure, test, observed=observed, expected=expected, scale=both.std().mean())


def turn_claims(run: Run, replies: pd.DataFrame, speakers: pd.DataFrame) -> Iterator[Claim]:
    """`replies` has each reply's uptake and its excesses, and `speakers` each speaker's rates."""
    units, roles = independent_units(run), task_roles(run) if "role" in run.tables["speakers"] else []
    if len(replies):
        yield _uptake(replies, units)
    if not roles:
        return
    role_of = run.tables["speakers"].set_index(SPEAKER)["role"]
    replier, source = (replies.join(role_of, on=["dialogue", side])["role"] for side in ("speaker", "source"))
    for one, other in permutations(roles, 2):
        if len(own := replies[(replier == one) & (source == other)]):
            yield _uptake(own, units)._replace(levels={"by": "role", "level_a": one, "level_b": other})
    speakers = speakers.join(role_of, on=SPEAKER).dropna(subset="role")
    is_dyadic = speakers["role"].nunique() == 2  # then the second role's claim would only mirror the first's
    for measure in (name for name in _BY_ROLE if speakers[name].nunique() > 1):
        for role in roles[:1] if is_dyadic else roles:
            levels = {"by": "role", "level_a": role, "level_b": roles[1] if is_dyadic else None}
            yield _role_against_others(speakers, role, measure, units)._replace(levels=levels)
