from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cosine
from scipy.special import logit
from topical import CYRILLIC, FRENCH, HAN, LATIN, topical_talk, word_vectors

import infotalk
from infotalk.analyses.topics import cohesion as module
from infotalk.analyses.topics import stream as talk_module
from infotalk.analyses.topics.cohesion import (
    WEIGHTS,
    WEIGHTS_WITH_MEANING,
    boundary_probabilities,
    evidence,
    questions_answered,
)
from infotalk.analyses.topics.questions import with_unmarked_questions
from infotalk.analyses.topics.signs import goes_in_rounds, meaning_flow
from infotalk.analyses.topics.stream import encode_stream
from infotalk.analyses.topics.telling_words import telling_words
from infotalk.analyses.topics.texttiling import block_similarity, depths, texttiling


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
    cue = evidence(encode_stream(table)[0])["cue_words"]
    assert cue[opens].min() > cue[~opens].max()
    assert evidence(encode_stream(table[:120])[0])["cue_words"].abs().max() < 1e-9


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
def test_the_number_of_topics_follows_the_content_at_one_length(encode):
    counts = [cohesion(encode(topical_talk(4, topics, 120 // topics))[0]).sum() / 4 for topics in (1, 4, 12, 30)]
    assert counts[0] < 6  # its length alone would give it nearly 9
    assert counts[1:3] == pytest.approx([4, 12], abs=2) and counts[3] > counts[2]


@pytest.mark.parametrize("encode", [encode_stream, word_vectors])
def test_every_sign_has_its_weights_and_the_order_of_dialogues_does_not_matter(encode):
    talk = encode(topical_talk(3, 3, 8).assign(speaker=lambda rows: rows["dialogue"] + rows["speaker"]))[0]
    signs = evidence(talk)
    assert list(signs) == list(WEIGHTS if talk.vectors is None else WEIGHTS_WITH_MEANING)
    turned = replace(talk.take(np.roll(np.arange(72), 24)), dialogue=talk.dialogue)
    assert np.roll(evidence(turned), -24, axis=0) == pytest.approx(signs.to_numpy(), abs=1e-4)


def test_meaning_is_compared_between_fading_sums_within_the_dialogue():
    talk = word_vectors(topical_talk(2, 2, 10))[0]
    vectors = talk.vectors * np.minimum(talk.n_words, 12)[:, None]
    fading = np.exp(-4 * 0.7 / np.sqrt(20))
    expected = []
    for row in range(21, 40):
        before = sum(fading ** (row - 1 - other) * vectors[other] for other in range(20, row))
        onward = sum(fading ** (other - row) * vectors[other] for other in range(row, 40))
        expected.append(1 - cosine(before, onward))
    kept = meaning_flow(talk, talk.vectors)["meaning_kept"]
    assert kept[21:] - kept[20] == pytest.approx(expected, abs=0.005)


def test_a_change_spread_over_a_long_topics_end_is_one_boundary():
    talk = encode_stream(pd.DataFrame({"dialogue": "d", "speaker": "A", "text": ["yes"] * 120}))[0]
    chances = np.full(120, 1e-9)
    chances[[5, 6, 7, 20, 30]] = 0.1, 0.15, 0.1, 0.6, 0.7
    found = boundary_probabilities(talk, logit(chances))
    assert np.flatnonzero(found).tolist() == [6, 20, 30]
    assert found[[6, 20, 30]] == pytest.approx([0.35, 0.6, 0.7])


def test_an_answer_is_the_start_of_the_next_speakers_turn():
    rows = ["A why?", "A I wonder", "B um", "B because", "B and so on", "A where?", "B here?", "A yes", "B oh", "A so?"]
    table = pd.DataFrame([("d", *row.split(" ", 1)) for row in rows] + [("e", "B", "hello")])
    talk = encode_stream(table.set_axis(["dialogue", "speaker", "text"], axis=1))[0]
    assert questions_answered(talk).tolist() == [-1, -1, 0, 0, -1, -1, -1, 6, -1, -1, -1]


def consultations(count):
    """Invented interviews, in which the words of each topic come only with the answer to the doctor's question."""
    rng, rows = np.random.default_rng(0), []
    questions = ["What do you work as?", "Where do you live?", "Do you smoke?", "How is your sleep?", "Any pets?"]
    for dialogue in range(count):
        talk = [("doctor", "Hello, how can I help?"), ("patient", "I have had a cough for a week")]
        for question in rng.permutation(questions):
            words = ["".join(rng.choice(list(LATIN), 6)) for _ in range(5)] + ["the", "a", "and", "it", "is", "of"]
            talk.append(("doctor", question))
            if rng.random() < 0.3:
                talk.append(("patient", "um"))
            talk.append(("patient", " ".join(["I am", *rng.choice(words, 9)])))
            for _ in range(rng.integers(1, 4)):
                talk += [("doctor", rng.choice(["okay", "right"])), ("patient", " ".join(rng.choice(words, 7)))]
        rows += [(dialogue, speaker, text) for speaker, text in talk]
    return pd.DataFrame(rows, columns=["dialogue", "speaker", "text"])


@pytest.mark.parametrize("encode", [encode_stream, word_vectors])
@pytest.mark.parametrize("count", [1, 3, 30])
def test_a_topic_starts_with_the_question_that_raises_it(encode, count):
    talk = encode(consultations(count))[0]
    found = cohesion(talk) & ~talk.opens
    assert (found & talk.asks).sum() >= 0.9 * max(found.sum(), 5 * count)


def test_wording_shows_the_questions_only_in_dialogues_without_question_marks():
    rows = [
        ("bare", "Okay so DO YOU smoke", True),
        ("bare", "who lives with you", True),
        ("bare", "my son who is ten", False),
        ("bare", "we do", False),
        ("bare", "you undo yours", False),
        ("full stops", "Fine. Où est-ce que tu habites.", True),
        ("marked", "What a day.", False),
        ("marked", "Any pets?", True),
        ("stray mark", "have you eaten", True),
        ("stray mark", "the (?) one", True),
        *[("stray mark", "yes", False)] * 100,
    ]
    table = pd.DataFrame(rows, columns=["dialogue", "text", "asks"]).assign(speaker="A")
    assert with_unmarked_questions(encode_stream(table)[0]).asks.tolist() == table["asks"].tolist()


@pytest.mark.parametrize("count", [1, 30])
def test_the_asker_opens_the_topics_of_a_transcript_without_question_marks(count):
    table = consultations(count)
    table["text"] = table["text"].str.replace("Any pets", "Have you any pets").str.replace("How is", "How about")
    # The answers' random words would otherwise spell "is it" and "is the", which are taken for questions.
    table["text"] = table["text"].str.replace(" is", "")
    table["text"] = table["text"].str.replace("[?,]", "", regex=True).str.lower()
    later_topics = infotalk.topics(table).topics_auto.query("first_position > 2")
    assert (later_topics["speaker"] == "doctor").sum() >= 0.9 * max(len(later_topics), 5 * count)


def test_a_reply_that_opens_as_dialogues_do_starts_its_own_topic():
    table = topical_talk(dialogues=20, rows=6).assign(speaker=["customer", "agent"] * 240)
    starts, ends = table.index % 6 == 0, table.index % 6 == 5
    table.loc[starts, "text"] = "I am looking for " + table["text"]
    table.loc[ends, "text"] = table["text"] + ". Anything else?"
    assert cohesion(encode_stream(table)[0])[starts].mean() > 0.9


def test_rounds_that_go_through_the_same_things_are_found_by_their_quick_repeats():
    rng = np.random.default_rng(0)
    figures = np.concatenate([rng.permutation(12) for _ in range(20 * 6)])
    rows = np.arange(len(figures))
    texts = [f"the {LATIN[figure]}an with {LATIN[figure]}ats" for figure in figures]
    talk = encode_stream(pd.DataFrame({"dialogue": rows // 72, "speaker": "director", "text": texts}))[0]
    found = cohesion(talk) & ~talk.opens
    # Of all utterances, a quarter are within one of a round's start.
    assert np.isin(rows[found] % 12, [11, 0, 1]).mean() > 0.5


@pytest.mark.parametrize("seed", range(5))
def test_neither_ordinary_nor_shuffled_talk_goes_in_rounds(seed):
    talk = encode_stream(topical_talk(seed=seed))[0]
    shuffled = talk.take(np.argsort(talk.dialogue + np.random.default_rng(seed).random(len(talk.dialogue))))
    rates = np.bincount(talk.words) / len(talk.words)
    assert not goes_in_rounds(talk, rates) and not goes_in_rounds(shuffled, rates)


def test_telling_words_are_a_topics_own():
    texts = ["the oven and the dough"] * 5 + ["the tent and the pegs 42 42"] * 5 + ["and the tent"]
    talk = encode_stream(pd.DataFrame({"dialogue": "d", "speaker": "A", "text": texts}))[0]
    assert telling_words(talk, np.repeat([0, 1], [5, 6])).tolist() == ["oven, dough", "tent, pegs"]
