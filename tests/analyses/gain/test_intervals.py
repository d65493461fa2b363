import numpy as np
import pandas as pd
import pytest

from infotalk.analyses.gain.formulas import adjust_gain
from infotalk.analyses.gain.intervals import pseudo_control
from infotalk.stats.intervals import ratio_interval


def test_adjusted_gain_is_a_population_z_score_by_position():
    adjusted = adjust_gain(pd.Series([1.0, 3.0, 5.0, 5.0, 7.0]), pd.Series([1, 1, 2, 2, 3]))
    assert adjusted.tolist() == pytest.approx([-1, 1, np.nan, np.nan, np.nan], nan_ok=True)


def test_the_interval_reflects_dialogues_not_tokens():
    rng = np.random.default_rng(0)
    means = rng.normal(size=40)
    dialogues = pd.Series(np.repeat(np.arange(40), 100))
    low, high = ratio_interval(pd.Series(means[dialogues]), 1, dialogues, rng)
    assert high - low == pytest.approx(2 * 1.96 * means.std() / np.sqrt(40), rel=0.1)
    assert np.isnan(ratio_interval(pd.Series(means[:4]), 1, pd.Series(range(4)), rng)).all()


def test_the_pseudo_control_keeps_its_level_and_finds_a_real_gain():
    rng = np.random.default_rng(0)

    def p(effect):
        dialogue = np.repeat(np.arange(8), 20)
        ig = rng.normal(size=8)[dialogue] + rng.normal(size=160) + effect
        return pseudo_control(pd.DataFrame({"dialogue": dialogue, "ig": ig, "ig_pseudo": rng.normal(size=160)}))["p"][0]

    assert 0.01 < np.mean([p(0) < 0.05 for _ in range(200)]) < 0.1
    assert p(3) < 0.01
