"""The battery's quick form: one run of each quick case. `make battery` measures the rates."""

import pytest

from battery.cases import NULLS, PLANTS, rows_of
from infotalk.catalogue.registry import STEPS


def quick(cases):
    return pytest.mark.parametrize("case", [case for case in cases if not case.slow], ids=lambda case: case.name)


@pytest.mark.parametrize("cases", [NULLS, PLANTS], ids=["null", "planted effect"])
def test_every_kind_of_claim_has_a_case(cases):
    tried = {wanted.partition(":")[0] for case in cases for wanted in case.claims.split()}
    assert tried == {kind.name for step in STEPS.values() for kind in step.claims}


@pytest.mark.slow
@quick(NULLS)
def test_a_null_is_tested_and_not_found(case, shared):
    rows = rows_of(case, 0)
    assert rows["p"].count() or (rows["n"] < 3).all()
    assert rows.query("q < 0.01")["sentence"].tolist() == []


@pytest.mark.slow
@quick(PLANTS)
def test_a_planted_effect_is_found(case, shared):
    assert set(rows_of(case, 0).query("verdict == 'found'")["wanted"]) == set(case.claims.split())
