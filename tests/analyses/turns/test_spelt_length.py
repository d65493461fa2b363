import numpy as np
import pandas as pd
import pytest

from infotalk.analyses.turns.spelt_length import spelt_length


def test_runs_of_vowels_are_counted_in_several_scripts():
    syllables = {"good morning": 3, "Écouté!": 3, "хорошо": 3, "καλημέρα": 4, "你好吗": 3, "mm": 1, "...": np.nan}
    counted = np.exp(spelt_length(pd.Series(list(syllables), dtype="str"))["log_syllables"])
    assert counted.tolist() == pytest.approx(list(syllables.values()), nan_ok=True)


def test_an_ending_that_may_be_silent_has_a_column_and_so_has_its_exception():
    words = pd.Series(["make", "time", "baby", "city", "cat", "little", "the"], dtype="str")
    marked = [set(words[column > 0]) for _, column in spelt_length(words).items()]
    assert {"make", "time", "little"} in marked
    assert {"little"} in marked
