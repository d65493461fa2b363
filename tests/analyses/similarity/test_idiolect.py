from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infotalk.analyses.similarity import idiolect
from infotalk.analyses.similarity.idiolect import PAUSE, keyword_counts, keyword_distance, pauses_after, pos_counts
from infotalk.corpus.keywords import MAP_TASK, parse_keywords
from infotalk.errors import InputError


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(idiolect, "_BLOCK", 3)


def test_the_papers_keywords():
    texts = ["Go UP, then turn left; north-east.", "an inch, upwards, and turn", "left two centimetres", None]
    counts = keyword_counts(pd.Series(texts, dtype="str"), np.array([0, 1, 1, 0]), 2, parse_keywords(MAP_TASK))
    assert counts.tolist() == [[1, 1, 1, 0, 0], [0, 0, 0, 1, 1]]


@given(st.lists(st.tuples(st.integers(0, 1), st.lists(st.sampled_from("abc"), max_size=5)), max_size=8))
def test_keyword_counts_match_a_loop(rows):
    groups = parse_keywords("x: a, b c, a\ny: a, a a b")
    expected = np.zeros((2, 2), int)
    for owner, words in rows:
        for number, keywords in enumerate(groups.values()):
            starts = range(len(words))
            expected[owner, number] += sum(
                tuple(words[k : k + len(one)]) == one for one in set(keywords) for k in starts
            )
    texts = pd.Series([" ".join(words) for _, words in rows], dtype="str")
    assert (keyword_counts(texts, np.array([owner for owner, _ in rows], int), 2, groups) == expected).all()


def test_keyword_distance_is_euclidean_and_empty_without_keywords():
    assert keyword_distance(np.array([0.03, 0]), np.array([0, 0.04])) == pytest.approx(0.05)
    assert keyword_distance(np.array([0.03, 0]), np.zeros(2)) == pytest.approx(0.03)
    assert np.isnan(keyword_distance(np.zeros(2), np.zeros(2)))


def test_keyword_files():
    assert parse_keywords("# a comment\n\nOui: Ouais, D’accord,\nnon, pas du tout\n") == {
        "Oui": [("ouais",), ("d'accord",)],
        "non": [("non",), ("pas", "du", "tout")],
    }


@pytest.mark.parametrize(("text", "message"), [("", "0 groups"), ("a: b\nc:", "line 2"), (": b", "line 1")])
def test_bad_keyword_files(text, message):
    with pytest.raises(InputError, match=message):
        parse_keywords(text)


def test_pauses_come_from_times_and_else_from_punctuation():
    words = pd.DataFrame({"word": ["well,", "go", "on", "now.", "3.5"], "start": [0, 1.2, 2.3, None, None]})
    assert list(pauses_after(words.assign(end=[1, 2, 3, None, None]))) == [False, True, False, True, False]
    assert list(pauses_after(words)) == [True, False, False, True, False]


@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.lists(st.tuples(st.integers(-1, 2), st.booleans()), max_size=4)), max_size=8
    )
)
def test_pos_counts_match_a_loop(rows):
    expected = Counter()
    for owner, words in rows:
        tags = [PAUSE]
        for number, (tag, pause) in enumerate(words, 1):
            tags += [tag, PAUSE] if pause or number == len(words) else [tag]
        expected.update((owner, *bigram) for bigram in pairwise(tags) if -1 not in bigram)
    classes, pauses = np.array([word for _, words in rows for word in words], int).reshape(-1, 2).T
    lengths, owners = np.array([(len(words), owner) for owner, words in rows], int).reshape(-1, 2).T
    counts = pos_counts(classes, pauses > 0, lengths, owners, 2)
    assert counts.shape == (2, 11, 11)
    assert {cell: count for cell, count in np.ndenumerate(counts) if count} == expected
