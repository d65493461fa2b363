import numpy as np
import pytest

from infotalk.report.controls import control_sentence

ROW = {"label": "X", "control": "shuffle", "observed_mean": 0.5, "observed_sd": 0.1, "r": 0.9}


@pytest.mark.parametrize(
    ("difference", "margin", "q", "told"),
    [
        (0.005, 0.002, 0.001, "X is about the same after shuffling: 0.500 against 0.495"),  # detectable, but tiny
        (0.005, 0.2, 0.9, "cannot be told"),  # tiny, but too uncertain to be called the same
        (0.1, 0.02, 0.001, "X is higher than after shuffling"),
        (-0.1, 0.02, 0.001, "X is lower than after shuffling"),
        (0.1, 0.2, 0.01, "not consistently"),
        (0.1, np.nan, np.nan, "too few dialogues for a test"),
    ],
)
def test_the_wording_follows_size_before_significance(difference, margin, q, told):
    interval = {"low": difference - margin, "high": difference + margin}
    sentence = control_sentence(ROW | interval | {"difference": difference, "control_mean": 0.5 - difference, "q": q})
    assert told in sentence
    assert "nan" not in sentence
