"""The battery must be able to fail, even with the few runs that it has in CI."""

from functools import partial
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from battery import grid, limits
from battery.nuisances import NUISANCES
from infotalk.catalogue.registry import CLAIM_KINDS
from infotalk.engine import units
from infotalk.stats.claims import judged


def settle(tally, is_found, runs):
    """The tally of an invented case, which finds the claim that `is_found` names for a seed, if it names one."""

    def rows(seed):
        measure = is_found(seed)
        verdict = "found" if measure else "unclear"
        row = {"claim": "order", "wanted": "order", "measure": measure, "by": None, "level_a": None, "seed": seed}
        return pd.DataFrame([row | {"verdict": verdict, "is_false": bool(measure), "p": 0.5, "low": -1, "high": 1}])

    return limits.until_settled(partial(map, rows), tally, runs)[1]


@pytest.mark.parametrize("runs", [1, 3])
@pytest.mark.parametrize(
    ("is_found", "passes"),
    [
        (lambda seed: "", True),
        (lambda seed: "x" * (seed == 0), True),
        (lambda seed: "x" * (seed % 3 == 0), False),
        (lambda seed: f"another claim in run {seed}", False),
    ],
    ids=["never", "once", "in a third of the runs", "always a different one"],
)
def test_a_null_fails_if_it_is_often_found(is_found, passes, runs):
    assert settle(limits.tally_null, is_found, runs).passes == passes


@pytest.mark.parametrize("runs", [1, 3])
@pytest.mark.parametrize(
    ("is_found", "passes"),
    [(lambda seed: "x", True), (lambda seed: "x" * (seed > 0), True), (lambda seed: "x" * (seed % 3 == 2), False)],
    ids=["always", "but once", "in a third of the runs"],
)
def test_a_plant_fails_if_it_is_often_missed(is_found, passes, runs):
    tally = partial(limits.tally_plant, wanted=["order"])
    assert settle(tally, is_found, runs).passes == passes
    assert not settle(tally, lambda seed: "", runs).passes


@pytest.mark.parametrize(("first_tested", "passes"), [(2, True), (np.inf, False)])
def test_a_null_gets_more_runs_until_it_is_tested_and_fails_if_it_never_is(first_tested, passes):
    def tally(rows, runs):
        return limits.tally_null(rows.assign(p=rows["p"].where(rows["seed"] >= first_tested)), runs)

    assert settle(tally, lambda seed: "", 1).passes == passes


@pytest.mark.parametrize(
    ("p", "passes"),
    [(0.001, True), (0.5, False), (0.04, False), (np.nan, False)],
    ids=["found either way", "found neither way", "drowned", "never tested"],
)
def test_a_plant_must_be_found_with_and_without_an_added_section(p, passes):
    claims = pd.DataFrame({"section": ["own", "added"], "p": [p, 0.9], "n": 16})
    claims = limits.with_plain_verdicts(judged(claims), ["added"]).head(1).assign(wanted="order")
    tally = partial(limits.tally_against_plain, wanted=["order"])
    _, settled = limits.until_settled(partial(map, lambda seed: claims.assign(seed=seed)), tally, 1)
    assert settled.passes == passes


def test_the_full_runs_allow_eight_percent_and_no_more():
    assert limits.FALSE.allows(16, 200)
    assert not limits.FALSE.allows(17, 200)


def test_the_grid_names_a_kind_that_it_never_tests():
    rows = pd.DataFrame({"claim": list(CLAIM_KINDS), "p": 0.5})
    assert grid.never_tested(rows) == []
    assert grid.never_tested(rows.assign(p=rows["p"].where(rows["claim"] != "order"))) == ["order"]


@pytest.mark.slow
def test_the_grid_fails_when_strangers_need_not_share_the_spelling(shared):
    dialect = next(nuisance for nuisance in NUISANCES if nuisance.name == "dialect")
    with mock.patch.object(units, "convention_sets", lambda talk: pd.Series(0, talk["dialogue"].unique())):
        rows, tally = limits.until_settled(partial(map, partial(grid.claims_under, dialect)), limits.tally_null, 1)
    assert not tally.passes
    assert "partner" in set(rows.loc[rows["is_false"], "claim"])
