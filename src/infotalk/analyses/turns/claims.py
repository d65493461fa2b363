"""The claims of `turns`: whether replies take up what they follow, and whether the roles differ in their rates."""

from collections.abc import Iterator
from itertools import permutations

import pandas as pd

from infotalk.analyses.turns.spec import NEARBY, ROLE_TURNS, STRANGERS, UPTAKE
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.stats.amounts import task_roles
from infotalk.stats.claims import Claim
from infotalk.stats.units import THESE_DIALOGUES, Units, weakest
from infotalk.store.tables import SPEAKER

_CONTROLS = {
    "beyond_chance": UPTAKE.control,
    "beyond_strangers": STRANGERS,
    "beyond_nearby": NEARBY,
}
_STRETCHES = 20  # These claims look no further than a few turns, so short stretches are as good as long ones.
_ALL_SCRIPTED = "every turn that is answered has a phrase that many of the dialogues share, as a script's would"


def turn_units(run: Run) -> tuple[Units, pd.Series]:
    """The dialogues, or stretches of a few, and each utterance's."""
    return independent_units(run).in_stretches(run.utterances["dialogue"], count=_STRETCHES)


def _beyond(replies: pd.DataFrame, units: Units, *, excess_column: str) -> Claim:
    replies = replies.dropna(subset=excess_column)
    weights = replies.get("weight", pd.Series(1, replies.index))
    totals = replies[["uptake", excess_column]].mul(weights, axis=0).groupby(replies["unit"]).sum()
    real, excess = (units.shares(totals[name], weights.groupby(replies["unit"]).sum()) for name in totals)
    observed = real.mean()
    expected = observed - excess.mean()
    control = _CONTROLS[excess_column]
    return Claim(UPTAKE, "uptake", units.mean(excess), observed=observed, expected=expected, control=control)


def _uptake_claim(replies: pd.DataFrame, units: Units) -> Claim:
    """The claim must pass each control, and it reports the weakest result. Replies to a script have no part."""
    if replies["answers_script"].all():
        return Claim(UPTAKE, "uptake", why=_ALL_SCRIPTED)
    replies = replies[~replies["answers_script"]]
    claims = [_beyond(replies, units, excess_column=name) for name in _CONTROLS if name in replies]
    test = weakest(*(claim.test for claim in claims))
    weakest_claim = next((claim for claim in claims if claim.test.effect.z == test.effect.z), claims[-1])
    return weakest_claim._replace(test=test)


def _role_against_others(speakers: pd.DataFrame, units: Units, *, role: str, measure: str) -> Claim:
    has_role = speakers["role"] == role
    own, others = (speakers[rows].groupby("unit")[measure].mean() for rows in (has_role, ~has_role))
    both = pd.DataFrame({"own": own, "others": others}).reindex(units.dialogues).dropna()
    test = units.mean(both["own"] - both["others"])
    observed, expected = both.mean()
    return Claim(ROLE_TURNS, measure, test, observed=observed, expected=expected, scale=both.std().mean())


def turn_claims(run: Run, replies: pd.DataFrame, marks: pd.DataFrame) -> Iterator[Claim]:
    """`marks` has a row for each utterance, and a column for each rate that the roles are compared in."""
    units, unit = turn_units(run)
    replies = replies.assign(unit=unit.reindex(replies.index))
    if len(replies):
        yield _uptake_claim(replies, units)
    if "role" not in run.tables["speakers"] or not (roles := task_roles(run.utterances)):
        return
    role_of = run.tables["speakers"].set_index(SPEAKER)["role"]
    replier, source = (replies.join(role_of, on=["dialogue", side])["role"] for side in ("speaker", "source"))
    # A stretch of a team's talk has only a few replies of one member to another.
    is_too_thin = units.holds_for == THESE_DIALOGUES and len(roles) > 2
    for role, answered in () if is_too_thin else permutations(roles, 2):
        if len(between := replies[(replier == role) & (source == answered)]):
            yield _uptake_claim(between, units)._replace(levels={"by": "role", "level_a": role, "level_b": answered})
    keys = [*(run.utterances[key] for key in SPEAKER), unit.rename("unit")]
    speakers = marks.astype(float).groupby(keys, sort=False).mean().reset_index()
    speakers = speakers.join(role_of, on=SPEAKER).dropna(subset="role")
    is_dyadic = speakers["role"].nunique() == 2  # Then the second role's claim would only mirror the first's.
    for measure in (name for name in marks if speakers[name].nunique() > 1):
        for role in roles[:1] if is_dyadic else roles:
            levels = {"by": "role", "level_a": role, "level_b": roles[1] if is_dyadic else None}
            yield _role_against_others(speakers, units, role=role, measure=measure)._replace(levels=levels)
