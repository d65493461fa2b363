import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from infotalk.analyses.pairs import controls
from infotalk.analyses.pairs.chance import against_draws, partner_effect
from infotalk.analyses.pairs.formulas import PairMeasure
from infotalk.analyses.spectra.formulas import SPECTRAL, Series
from infotalk.stats.controls import Cast, stranger_speakers
from infotalk.stats.multiple import q_values
from infotalk.stats.units import Units


def trial(measure, lengths, make_data):
    """Dialogues of two alternating speakers, each with this many units."""
    ends, n = np.cumsum(2 * lengths), len(lengths)
    rows = [
        np.arange(end - 2 * length + side, end, 2) for end, length in zip(ends, lengths, strict=True) for side in (0, 1)
    ]
    pairs = pd.DataFrame({"dialogue": np.arange(n), "a": 2 * np.arange(n), "b": 2 * np.arange(n) + 1, "talk": 1})
    cast = Cast(np.arange(2 * n) // 2, np.arange(2 * n), np.arange(2 * n) % 2)
    keys = [(str(number // 2), "AB"[number % 2]) for number in range(2 * n)]
    pairing, data = (
        controls.Pairing(pairs, keys, rows, lengths.repeat(2), cast, Units.of(pd.RangeIndex(n))),
        make_data(rows),
    )
    return controls.Trial(measure, data, pairing, controls.observe(measure, data, pairing))


def noise(rng, coupling=0.0):
    """Each speaker has a level and a variance of their own."""

    def make(rows):
        values = np.zeros(sum(map(len, rows)))
        for a, b in zip(rows[::2], rows[1::2], strict=True):
            one, other = rng.normal(size=(2, len(a)))
            values[a], values[b] = (x * rng.lognormal(0, 0.4) + rng.normal() for x in (one, other + coupling * one))
        return values

    return make


def run(control, one, draws=39):
    return control(one, draws, 0, lambda done: None)


def is_uniform(p):
    # A permutation p is discrete, and never below 1 / (1 + draws).
    return abs(np.mean(p <= 0.1) - 0.1) < 3 * np.sqrt(0.09 / len(p)) + 0.01 and stats.kstest(p, "uniform").statistic < (
        1.7 / np.sqrt(len(p)) + 0.03
    )


@pytest.mark.parametrize("control", [controls.shuffle, controls.pseudo])
def test_a_pairs_p_is_uniform_without_coupling_and_small_with_it(control):
    rng = np.random.default_rng(1)
    null = run(control, trial(SPECTRAL, rng.integers(30, 90, 400), lambda rows: Series(noise(rng)(rows))))
    assert all(is_uniform(p) for p in null.by_pair[2].T)
    planted = run(control, trial(SPECTRAL, rng.integers(60, 90, 60), lambda rows: Series(noise(rng, 2)(rows))))
    for column in (1, 2):  # pso_shape and rp_mean
        assert np.mean(planted.by_pair[2, :, column] <= 0.05) > 0.8
        assert planted.tests[column].effect.p < 0.03
    assert planted.tests[1].effect.low > 0 > planted.tests[2].effect.high


def _product(values, talk):
    # It grows with length, and some partners score high with anybody: either could mislead a corpus test.
    a, b = values[talk.a[:, : talk.b.shape[1]]], values[talk.b]
    return {"product": (a * b).mean(axis=1) + 3 * b.mean(axis=1) + 2 * np.log(b.shape[1])}


@pytest.mark.parametrize("control", [controls.shuffle, controls.pseudo])
def test_the_corpus_p_is_uniform_without_coupling(control):
    rng, measure = np.random.default_rng(2), PairMeasure(_product, ("product",))
    p = [run(control, trial(measure, rng.integers(20, 50, 16), noise(rng))).tests[0].effect.p for _ in range(150)]
    assert is_uniform(np.array(p))


def test_z_and_p_by_hand():
    draws = np.array([[1, 5, np.nan], [2, 5, np.nan], [3, 5, np.nan], [np.nan, 5, np.nan]])
    found = against_draws(np.array([10, 5, 1.0]), draws)
    assert found == pytest.approx(np.array([[2, 5, np.nan], [8, np.nan, np.nan], [0.25, 1, np.nan]]), nan_ok=True)


@given(st.integers(0, 999), st.booleans(), st.integers(1, 30))
def test_strangers_are_distinct_other_people_in_the_same_role(seed, cut, limit):
    rng, pairs = np.random.default_rng(seed), np.arange(80).reshape(-1, 2)
    cast, lengths = Cast(np.arange(80) // 2, rng.integers(0, 9, 80), rng.integers(0, 2, 80)), rng.integers(5, 60, 80)
    for (a, b), found in zip(pairs, stranger_speakers(cast, lengths, pairs, limit, rng, cut=cut), strict=True):
        allowed = [
            one
            for one in pairs[:, 1]
            if cast.kind[one] == cast.kind[b]
            and cast.person[one] not in cast.person[[a, b]]
            and not (cut and 2 * lengths[one] < lengths[b])
        ]
        assert set(found) <= set(allowed)
        assert min(len(allowed), limit, 19) <= len(set(found)) == len(found) <= limit


@given(st.lists(st.floats(0, 1), min_size=1, max_size=20))
def test_q_is_scipys_and_skips_empty_p(p):
    q = q_values([np.nan, *p])
    assert np.isnan(q[0])
    assert q[1:] == pytest.approx(stats.false_discovery_control(p))


def test_the_partner_effect_leaves_out_what_like_lengths_account_for():
    rng = np.random.default_rng(3)
    of_first, of_partner = rng.normal(size=30) + rng.normal(0, 0.3, (2, 30))
    pair, partner = np.divmod(np.arange(900), 30)
    gap = (of_first[pair] - of_partner[partner]) ** 2
    pairings = pd.DataFrame({"pair": pair, "partner": partner, "dialogue": pair, "is_real": pair == partner})
    pairings = pairings.assign(weight=1.0)
    values = rng.normal(0, 0.1, 900) - gap + 0.5 * pairings["is_real"].to_numpy()
    design = np.column_stack([pairings["is_real"], gap, pd.get_dummies(pair), pd.get_dummies(partner)]).astype(float)
    effect = partner_effect(values, pairings, np.column_stack([gap, 2 * gap])).mean()
    assert effect == pytest.approx(np.linalg.lstsq(design, values)[0][0])
    assert effect == pytest.approx(0.5, abs=0.06)
    assert partner_effect(values, pairings, np.empty((900, 0))).mean() > 1.5
