"""Uptake against the same in plain loops, and the partial slope against statsmodels' regression."""

import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

from infotalk.analyses.alignment.items import word_items
from infotalk.analyses.turns.events import partial_slope
from infotalk.analyses.turns.uptake import uptake
from infotalk.stats.units import Units

WORDS = st.sampled_from(["divide", "dividing", "10000", "10001", *"abcdefghijklm"])


def plain_uptake(turns, prompt, reply):
    def stems(words):
        return {word if word.isdigit() else word[:4] for word in words}

    counts = Counter(stem for turn in turns for stem in stems(turn))
    weights = {stem: math.log((len(turns) + 1) / counts[stem]) for stem in stems(prompt)}
    share = sum(weights.get(stem, 0) for stem in stems(reply)) / sum(weights.values())
    return min(share * max(len(weights) / 8, 1), 1)


@given(st.lists(st.lists(WORDS, min_size=1, max_size=25), min_size=2, max_size=10))
def test_uptake_and_its_chance_are_those_of_plain_loops(turns):
    """With up to five turns a speaker, each of their others is a peer."""
    zeros = np.zeros(len(turns), int)
    items, forms = word_items(pd.Series([" ".join(turn) for turn in turns], dtype="str"))
    found = uptake(items, forms, dialogue=zeros, speaker=np.arange(len(turns)) % 2, stranger_kind=zeros)
    for number in range(1, len(turns)):
        prompt, reply = turns[number - 1 : number + 1]
        peers = [turns[other] for other in range(number % 2, len(turns), 2) if other not in (number, number - 2)]
        excesses = [
            plain_uptake(turns, prompt, reply[: len(peer)]) - plain_uptake(turns, prompt, peer[: len(reply)])
            for peer in peers
        ]
        expected = [plain_uptake(turns, prompt, reply), np.mean(excesses) if peers else np.nan, np.nan]
        assert found.loc[number].tolist() == pytest.approx(expected, abs=1e-9, nan_ok=True)


def test_the_partial_slope_is_that_of_a_regression_with_a_term_for_each_group():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"dialogue": rng.choice(list("abcdefgh"), 400), "kind": rng.integers(3, size=400)})
    rows["z"] = rng.normal(size=400)
    rows["x"] = rows["z"] + rows["kind"] + rng.normal(size=400)
    rows["y"] = 0.5 * rows["x"] + 2 * rows["z"] - rows["kind"] + rng.normal(size=400)
    units = Units.of(pd.Index(list("abcdefgh")))
    test, _ = partial_slope(rows, "x", "y", alike=["kind"], held=["z"], units=units)
    fitted = smf.ols("y ~ x + z + C(dialogue):C(kind)", rows).fit()
    assert test.effect.difference == pytest.approx(fitted.params["x"]) and test.n == 8
    assert test.effect.low < 0.5 < test.effect.high
