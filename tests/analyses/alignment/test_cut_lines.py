"""Lines that are cut at a listener's "uh-huh" make no likeness between turns, and no lack of it."""

import numpy as np
import pytest
from battery.nuisances import cut_lines, plain

import infotalk


@pytest.mark.slow
def test_unrelated_talk_is_as_alike_as_its_shuffles(shared):
    differences = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        result = infotalk.alignment(cut_lines(plain(rng), rng), tagger="none", draws=9, language="en", quiet=True)
        differences.append(result.pairs["lexical_cosine"] - result.pairs["lexical_cosine_shuffle_mean"])
    differences = np.concatenate(differences)
    assert abs(differences.mean()) < 3 * differences.std() / np.sqrt(len(differences))
