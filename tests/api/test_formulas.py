"""`infotalk.measures` against the commands' own columns and against SciPy, on whatever holds the numbers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import signal

import infotalk
from infotalk import InfotalkError, measures

TALKS = Path(__file__).parents[2] / "examples" / "talks"
SERIES = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]


@pytest.fixture(scope="module")
def result():
    scored = infotalk.spectra(TALKS, model="ngram", draws=0)
    return infotalk.peaks(
        infotalk.alignment(scored, tagger="none", draws=0), tagger="none", peak_method="lof", value="h_alone"
    )


def test_formulas_give_the_commands_columns(result):
    table = result.utterances
    np.testing.assert_allclose(measures.normalise_by_length(table["h_alone"], table["n_words"]), table["h_alone_norm"])
    for pair in result.pairs.itertuples():
        rows = table[table["dialogue"] == pair.dialogue]
        a, b = (rows[rows["speaker"] == name] for name in (pair.speaker_a, pair.speaker_b))
        found = {
            "pso": measures.spectral_overlap(a["h_alone"], b["h_alone"]),
            "pso_shape": measures.spectral_overlap(a["h_alone"], b["h_alone"], equal_variances=True),
            "rp_median": measures.relative_phase(a["h_alone"], b["h_alone"], summary="median"),
            "expression_repetition": measures.shared_expressions(rows["text"], rows["speaker"])[
                "expression_repetition"
            ],
            **measures.cross_recurrence(a["text"], b["text"]),
        }
        assert found == pytest.approx({name: getattr(pair, name) for name in found}, nan_ok=True)
        assert measures.find_peaks(rows["h_alone"], method="lof").tolist() == np.flatnonzero(rows["is_peak"]).tolist()


def test_the_periodogram_is_scipys():
    series = np.random.default_rng(0).normal(size=45)
    frequencies, power = signal.periodogram(series, detrend="linear")
    np.testing.assert_allclose(measures.periodogram(series), [frequencies[1:], power[1:] / 2])


@pytest.mark.parametrize(
    "form", [tuple, iter, np.array, np.float32, lambda one: pd.Series(one, range(50, 38, -1), "Int64")]
)
def test_any_array_like_gives_the_lists_number(form):
    assert measures.spectral_overlap(form(SERIES), SERIES[::-1] * 2) == measures.spectral_overlap(
        SERIES, SERIES[::-1] * 2
    )


def test_a_keyword_counts_once_however_it_is_written():
    assert measures.keyword_distance("okay go", "okay okay", ["okay", "Okay!"]) == 0.5


def test_boundary_scores_by_hand():
    found = measures.boundary_scores([1, 1, 1, 2, 2, 2, 2, 2], [1, 1, 1, 1, 2, 2, 2, 2], tolerance=1)
    assert found == {"precision": 1, "recall": 1, "f1": 1, "pk": 2 / 6, "window_diff": 2 / 6}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: measures.spectral_overlap(SERIES, SERIES[:5]), "b has 5 values"),
        (lambda: measures.spectral_overlap([*SERIES, None], SERIES), "a has values that are missing"),
        (lambda: measures.periodogram([SERIES, SERIES]), "one list"),
        (lambda: measures.periodogram("314159265358"), "one list"),
        (lambda: measures.normalise_by_length(SERIES, [1, 2]), "equally long"),
        (lambda: measures.boundary_scores([False, True, False], [1, 2, 2]), "cumulative sum"),
        (lambda: measures.boundary_scores([0, 0, 1, 0], [1, 1, 2, 2]), "cumulative sum"),
        (lambda: measures.boundary_scores([1, 2], [1, 2], tolerance=0.5), "whole number"),
        (lambda: measures.normalise_by_length([-1, 1.1], [1, 1]), "both signs"),
        (lambda: measures.bigram_distance([["N"], ["V"]], "NV"), "a must be one list"),
        (lambda: measures.cross_recurrence({"A": "go"}, "go"), "a must be a text"),
        (lambda: measures.cross_recurrence("?", "go"), "a has no words"),
        (lambda: measures.coordination(["go"], ["go"], ["you know"]), "single words"),
        (lambda: measures.shared_expressions(["a", "b", "c"], "ABC"), "3 names"),
        (lambda: measures.mixture_distance(SERIES, SERIES), "50 or more"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InfotalkError, match=message):
        call()
