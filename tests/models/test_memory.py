"""The n-gram's memory against a plain loop, as a distribution, and in a running dialogue."""

from itertools import chain

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infotalk.models.ngram import memory, scoring
from infotalk.models.ngram.estimate import index_grams, kneser_ney
from infotalk.models.ngram.memory import HALF_LIVES, PRIOR_TOKENS, USUAL_WEIGHTS, Weights, reach_before
from infotalk.models.ngram.scoring import NgramFollower, NgramScorer, fit_memory
from infotalk.models.vocabulary import word_ids

WEIGHTS = Weights(0.4, 0.3, 0.2, 0.1)
KNOWN, UNKNOWN = "abc", "xy"
lines = st.lists(st.sampled_from(KNOWN + UNKNOWN), min_size=1, max_size=5).map(" ".join)
dialogues = st.lists(lines, min_size=1, max_size=9)
contexts = st.sampled_from(["all", 0, 1, 3])
SHORT_SPAN = 14


def train(texts):
    return kneser_ney(index_grams(word_ids(pd.Series(texts)), 3))


MODEL = train(["a b c", "a b", "c c a b", "b", "a c b a"])


@pytest.fixture
def short_span(monkeypatch):
    for module in (memory, scoring):
        monkeypatch.setattr(module, "SPAN", SHORT_SPAN)
    monkeypatch.setattr(memory, "_BLOCK", 20)


def table(*talks):
    return pd.DataFrame(
        [(f"d{n}", text) for n, talk in enumerate(talks) for text in talk], columns=["dialogue", "text"]
    )


def pairs_of(texts):
    tokens = [token for text in texts for token in [*text.split(), "</s>"]]
    return list(zip(["</s>", *tokens], tokens, strict=False))


def plain_bits(text, heard):
    """An utterance's words after some (previous token, token) pairs, from the formula."""
    alone = 2 ** -NgramScorer(MODEL, {}).score(table([text])).bits_alone
    for (previous, word), p in zip(pairs_of([text]), alone, strict=False):
        words = [token for _, token in reversed(heard)]
        base = 0 if word in UNKNOWN and word in words else p
        caches = [[(token, 0.5 ** (age / life)) for age, token in enumerate(words)] for life in HALF_LIVES]
        caches.append([(token, 1) for before, token in heard if before == previous])
        mixed = WEIGHTS.ngram * base
        for weight, prior, cache in zip(WEIGHTS[1:], PRIOR_TOKENS, caches, strict=True):
            count = sum(share for token, share in cache if token == word)
            mixed += weight * (count + prior * base) / (sum(share for _, share in cache) + prior)
        yield -np.log2(mixed)


def heard_before(talk, number, context):
    return pairs_of(talk[0 if context == "all" else max(number - context, 0) : number])[-SHORT_SPAN:]


@pytest.mark.usefixtures("short_span")
@given(st.lists(dialogues, min_size=1, max_size=3), contexts)
def test_bits_in_context_are_those_of_a_plain_loop(talks, context):
    scores = NgramScorer(MODEL, {}, WEIGHTS, context).score(table(*talks))
    readings = [(text, heard_before(talk, at, context)) for talk in talks for at, text in enumerate(talk)]
    assert scores.bits_context == pytest.approx(list(chain(*(plain_bits(*reading) for reading in readings))))
    assert scores.context_tokens.tolist() == [len(heard) for _, heard in readings]
    assert np.array_equal(scores.bits_alone, NgramScorer(MODEL, {}).score(table(*talks)).bits_alone)


@pytest.mark.usefixtures("short_span")
@given(dialogues, dialogues, contexts)
def test_an_utterance_in_anothers_place_has_as_much_of_each_context(first, second, context):
    places = [(talk, at) for talk in (first, second) for at in range(len(talk))]
    others = np.arange(len(places))[::-1]
    _, own, moved = NgramScorer(MODEL, {}, WEIGHTS, context).bits_in_place_of(table(first, second), others)
    for row, (talk, at) in enumerate(places):
        both = [heard_before(*places[place], context) for place in (row, others[row])]
        least = min(map(len, both))
        expected = [sum(plain_bits(talk[at], heard[len(heard) - least :])) for heard in both]
        assert [own[row], moved[row]] == pytest.approx(expected)


@pytest.mark.usefixtures("short_span")
@given(dialogues, st.lists(st.sampled_from(KNOWN + UNKNOWN), max_size=3), contexts)
def test_known_words_remembered_words_any_other_word_and_the_end_sum_to_one(talk, opening, context):
    def last(words, place):
        stream = scoring._Talk(MODEL, pd.Series([*talk, " ".join(words)]))
        reach = reach_before(stream.lengths, opens := np.arange(len(talk) + 1) == 0, context)
        return np.array(WEIGHTS) @ next(stream.components(stream.recall(opens, reach)))[:, place]

    remembered = {word for _, word in heard_before(talk, len(talk), context) if word in UNKNOWN}
    words = [*KNOWN, *remembered, "never-heard"]
    assert sum(last([*opening, word], -2) for word in words) + last(opening, -1) == pytest.approx(1, abs=1e-6)


def test_an_unknown_word_makes_itself_cheap_and_no_other():
    scores = NgramScorer(MODEL, {}, WEIGHTS).score(table(["x x x", "x"], ["x x x", "y"]))
    assert scores.bits_context[3] < scores.bits_alone[3] == scores.bits_alone[7] < scores.bits_context[7]
    assert scores.bits_context[0] == scores.bits_alone[0]


@pytest.mark.usefixtures("short_span")
@given(dialogues, st.sampled_from(["all", "none", 0, 2]))
def test_a_running_dialogue_has_the_numbers_of_the_whole_and_keeps_only_its_span(talk, context):
    scorer = NgramScorer(MODEL, {}, WEIGHTS, context)
    follower, whole = NgramFollower(scorer), scorer.score(table(talk * 3))
    parts = [follower.score(table([text])) for text in talk * 3]
    assert (whole.bits_context is None) == (context == "none")
    for name, expected in vars(whole).items():
        if expected is not None:
            assert np.concatenate([getattr(part, name) for part in parts]) == pytest.approx(expected)
    assert len(follower.tokens) <= SHORT_SPAN + 1


def invented(seed, copied):
    """Dialogues of random words, of which a share are copied from anywhere earlier in the dialogue."""
    rng, talks = np.random.default_rng(seed), []
    for _ in range(12):
        words = [f"w{number}" for number in rng.integers(300, size=480)]
        for at in np.flatnonzero(rng.random(480) < copied):
            words[at] = words[rng.integers(at - at % 8)] if at >= 8 else words[at]
        talks.append([" ".join(words[at : at + 8]) for at in range(0, 480, 8)])
    return table(*talks)


@pytest.mark.parametrize(("copied", "least", "most"), [(0, -0.02, 0.02), (0.6, 0.3, 3)])
def test_fitted_weights_save_bits_on_new_talk_only_where_words_recur(copied, least, most):
    model = kneser_ney(index_grams(word_ids(invented(0, 0)["text"]), 1))
    weights = fit_memory(model, invented(1, copied))
    fitted, usual = (NgramScorer(model, {}, each).score(invented(2, copied)) for each in (weights, USUAL_WEIGHTS))
    assert sum(weights) == pytest.approx(1)
    assert least < (fitted.bits_alone - fitted.bits_context).mean() < most
    assert fitted.bits_context.sum() < usual.bits_context.sum()


def test_with_nothing_held_out_the_weights_are_the_usual_ones():
    assert fit_memory(MODEL, table()) == pytest.approx(USUAL_WEIGHTS)
