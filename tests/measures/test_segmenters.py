from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from topical import CYRILLIC, FRENCH, HAN, LATIN, topical_talk

from infotalk.measures.dynamics import stream as talk_module
from infotalk.measures.dynamics.cohesion import cohesion, evidence
from infotalk.measures.dynamics.stream import encode_stream
from infotalk.measures.dynamics.texttiling import block_similarity, depths, texttiling

BOTH = pytest.mark.parametrize("segment", [cohesion, texttiling])


@BOTH
@pytest.mark.parametrize("letters", [LATIN, CYRILLIC, FRENCH, HAN])
def test_changes_of_vocabulary_are_found_in_any_script(segment, letters):
    table = topical_talk(dialogues=1, rows=40, letters=letters)
    found = np.flatnonzero(segment(encode_stream(table)[0]))
    assert all(np.abs(found - true).min() <= 2 for true in (40, 80, 120))
    assert len(found) <= (6 if segment is cohesion else 16)


@BOTH
@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from("ABC"), st.text("ab ", max_size=60)), max_size=30))
def test_short_and_odd_talk_is_segmented(segment, rows):
    table = pd.DataFrame(
        sorted([(0, "A", "a"), *rows], key=lambda row: row[0]), columns=["dialogue", "speaker", "text"]
    )
    talk = encode_stream(table)[0]
    starts = segment(talk)
    assert len(starts) == len(talk.dialogue) and starts[talk.opens].all()


@BOTH
def test_working_in_parts_changes_nothing(segment, monkeypatch):
    talk = encode_stream(topical_talk())[0]
    whole = segment(talk)
    monkeypatch.setattr(talk_module, "_PART_WORDS", 500)
    assert len(list(talk.parts())) == 4
    assert (segment(talk) == whole).all()


def test_block_similarity_is_the_cosine_of_word_counts():
    sequences = np.random.default_rng(0).integers(30, size=(12, 20))
    counts = sparse.csr_array(np.array([np.bincount(one, minlength=30) for one in sequences], float))
    before, after = Counter(sequences[2:5].ravel()), Counter(sequences[5:8].ravel())
    lengths = np.linalg.norm(list(before.values())) * np.linalg.norm(list(after.values()))
    expected = sum(before[word] * after[word] for word in before) / lengths
    assert block_similarity(counts, np.array([5]), np.array([3])) == pytest.approx([expected])


def test_depth_is_measured_to_the_nearest_tops_within_the_dialogue():
    assert depths(np.array([3, 5, 4, 1, 2, 2, 6, 9, 0.0]), np.array([0] * 7 + [1] * 2)).tolist() == [
        2,
        0,
        1,
        9,
        4,
        4,
        0,
        0,
        9,
    ]


def test_a_cue_word_is_learned_from_other_dialogues_only():
    table = topical_talk(dialogues=12)
    opens = (table.index % 30 == 0) & (table.index % 120 > 0)
    table.loc[opens, "text"] = "anyway " + table["text"]
    cue = evidence(encode_stream(table)[0])["first_word"]
    assert cue[opens].min() > cue[~opens].max()
    assert evidence(encode_stream(table[:120])[0])["first_word"].abs().max() < 1e-9


def test_long_silences_are_boundaries_where_words_say_nothing():
    starts = np.cumsum(np.where(np.arange(120) % 40, 1.2, 6))
    table = pd.DataFrame({"dialogue": "d", "speaker": ["A", "B"] * 60, "text": "yes yes", "start": starts})
    found = np.flatnonzero(cohesion(encode_stream(table.assign(end=starts + 1))[0]))
    assert all(np.abs(found - true).min() <= 2 for true in (40, 80))


def test_reordering_keeps_utterances_whole():
    table = topical_talk(dialogues=2, topics=1)
    talk = encode_stream(table)[0]
    order = np.argsort(talk.dialogue + np.random.default_rng(0).random(60))
    assert (pd.factorize(talk.take(order).words)[0] == encode_stream(table.iloc[order])[0].words).all()
