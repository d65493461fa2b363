import numpy as np
import pandas as pd
import pytest

from infotalk.analyses.pairs.formulas import Talk
from infotalk.analyses.similarity.entrainment import Turns, entrainment, find_turns, ipu_table


def pitch_measures(opening, closing, swap=False):
    """Turns alternate between a and b, a second apart."""
    turns = Turns(np.tile(opening, (3, 1)), np.tile(closing, (3, 1)), np.arange(len(opening), dtype=float))
    a, b = np.arange(0, len(opening), 2), np.arange(1, len(opening), 2)
    talk = Talk(a[None], b[None], a, b)
    found = entrainment(turns, talk.swapped() if swap else talk)
    return [found[f"pitch_{kind}"][0] for kind in ("proximity", "convergence", "synchrony")]


@pytest.mark.parametrize("swap", [False, True])
def test_against_a_plain_calculation(swap):
    opening, closing = np.random.default_rng(0).normal(size=(2, 31))
    changes = pd.DataFrame({"before": closing[:-1], "after": opening[1:]})
    gaps = (changes["before"] - changes["after"]).abs()
    before, after = (changes - changes.groupby(changes.index % 2).transform("mean")).to_numpy().T
    of_a, of_b = np.r_[before[::2], after[1::2]], np.r_[after[::2], before[1::2]]
    expected = [-gaps.mean(), -np.corrcoef(gaps, range(30))[0, 1], np.corrcoef(of_a, of_b)[0, 1]]
    assert pitch_measures(opening, closing, swap) == pytest.approx(expected)


def test_a_closing_gap_is_convergence():
    values = np.where(np.arange(40) % 2, np.linspace(10, 1, 40), 0)
    assert pitch_measures(values, values)[1] > 0.99


def test_different_registers_and_declination_are_not_synchrony():
    noise = np.random.default_rng(0).normal(size=(2, 2000))
    register = 12 * (np.arange(2000) % 2)
    assert abs(pitch_measures(register + 4 + noise[0], register + noise[1])[2]) < 0.06
    assert pitch_measures(register + 4 + np.roll(noise[1], 1), register + noise[1])[2] == pytest.approx(1)


def test_few_changes_or_constant_values_are_empty():
    assert np.isnan(pitch_measures(np.arange(10.0), np.arange(10.0))).all()
    assert np.isnan(pitch_measures(np.full(30, 0.1), np.full(30, 0.1))[1:]).all()


def test_turns_skip_backchannels_and_keep_first_and_last_ipus():
    units = pd.DataFrame(
        [("A", 1, 0, 1, 0), ("A", 1, 1, 4, 4), ("A", 2, 5, 6, 7), ("B", 1, 2, 3, 20), ("B", 2, 5.5, 7.5, 9)],
        columns=["speaker", "ipu", "start", "end", "pitch_0"],
    ).assign(dialogue="d", intensity_0=60, duration=lambda table: table["end"] - table["start"])
    speakers, turns = find_turns(ipu_table(units))
    assert list(speakers["speaker"]) == ["A", "B"]
    assert turns.opening.tolist() == [[3, 9], [60, 60], [0.5, 0.5]]
    assert turns.closing.tolist() == [[7, 9], [60, 60], [1, 0.5]]
