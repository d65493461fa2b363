from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cosine
from scipy.special import logit
from topical import CYRILLIC, FRENCH, HAN, LATIN, topical_talk, word_vectors

from infotalk.analyses.topics import cohesion as module
from infotalk.analyses.topics import stream as talk_module
from infotalk.analyses.topics.cohesion import boundary_probabilities, built_in_weights, evidence
from infotalk.analyses.topics.stream import encode_stream
from infotalk.analyses.topics.telling_words import telling_words
from infotalk.analyses.topics.texttiling import block_similarity, depths, texttiling
from infotalk.analyses.topics.topic_evidence import Windows
from infotalk.analyses.topics.topic_meaning import meaning_shifts


def cohesion(talk):
    return (module.cohesion(talk) >= 0.2) | talk.opens


BOTH = pytest.mark.parametrize("segment", [cohesion, texttiling])


@BOTH
@pytest.mark.parametrize("letters", [LATIN, CYRILLIC, FRENCH, HAN])
def test_changes_of_vocabulary_are_found_in_any_script(segment, letters):
    table = topical_talk(dialogues=1, rows=40, letters=letters)
    found = np.flatnonzero(segment(encode_stream(table)[0]))
    assert all(np.abs(found - true).min() <= 2 for true in (40, 80, 120))
    assert len(found) <= (10 if segment is cohesion else 16)


@BOTH
@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from("ABC"), st.text("ab ", max_size=60)), max_size=30))
def test_short_and_odd_talk_is_segmented(segment, rows):
    table = pd.DataFrame(
        sorted([(0, "A", "a"), *rows], key=lambda row: row[0]), columns=["dialogue", "speaker", "text"]
    )
    talk = word_vectors(table)[0]
    starts = segment(talk)
    assert len(starts) == len(talk.dialogue) and starts[talk.opens].all()


@BOTH
def test_working_in_parts_changes_nothing(segment, monkeypatch):
    talk = word_vectors(topical_talk())[0]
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


@pytest.mark.parametrize("encode", [encode_stream, word_vectors])
def test_the_number_of_topics_follows_the_content_and_not_the_length(encode):
    counts = [cohesion(encode(topical_talk(4, topics, 120 // topics))[0]).sum() / 4 for topics in (1, 12, 30)]
    assert counts[0] <= 5 and counts[1:] == pytest.approx([12, 30], rel=0.25)


@pytest.mark.parametrize("encode", [encode_stream, word_vectors])
def test_every_sign_has_its_weights_and_the_order_of_dialogues_does_not_matter(encode):
    talk = encode(topical_talk(3, 3, 8).assign(speaker=lambda rows: rows["dialogue"] + rows["speaker"]))[0]
    signs = evidence(talk)
    assert list(signs) == list(built_in_weights(talk.vectors is not None).index)
    turned = replace(talk.take(np.roll(np.arange(72), 24)), dialogue=talk.dialogue)
    assert np.roll(evidence(turned), -24, axis=0) == pytest.approx(signs.to_numpy(), abs=1e-4)


def test_block_cosines_are_those_of_plain_sums_within_the_dialogue():
    talk = word_vectors(topical_talk(2, 2, 10))[0]
    rows, found = (
        talk.vectors * np.minimum(talk.n_words, 12)[:, None],
        meaning_shifts(talk, talk.vectors, Windows(talk)),
    )
    for width, row in product((2, 4, 8, 16), (21, 25, 30, 39)):
        before, after = rows[max(row - width, 20) : row].sum(axis=0), rows[row : row + width].sum(axis=0)
        assert found[f"cosine_{width}"][row] == pytest.approx(1 - cosine(before, after), abs=1e-4)


def test_a_spread_out_change_is_one_boundary_and_two_likely_ones_stay_two():
    talk = encode_stream(pd.DataFrame({"dialogue": "d", "speaker": "A", "text": ["yes"] * 30}))[0]
    chances = np.full(30, 1e-9)
    chances[[5, 6, 7, 20, 22]] = 0.1, 0.15, 0.1, 0.6, 0.7
    found = boundary_probabilities(talk, logit(chances))
    assert np.flatnonzero(found > 0.01).tolist() == [6, 20, 22]
    assert found[[6, 20, 22]] == pytest.approx([0.35, 0.6, 0.7])


def test_telling_words_are_a_topics_own():
    texts = ["the oven and the dough"] * 5 + ["the tent and the pegs 42 42"] * 5 + ["and the tent"]
    talk = encode_stream(pd.DataFrame({"dialogue": "d", "speaker": "A", "text": texts}))[0]
    assert telling_words(talk, np.repeat([0, 1], [5, 6])).tolist() == ["oven, dough", "tent, pegs"]
