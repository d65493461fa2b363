"""Kneser-Ney against a plain recursion over dictionaries, and the ARPA format against files written out here."""

import gzip
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infotalk.corpus.words import split_words
from infotalk.errors import ModelError
from infotalk.models.ngram.arpa import open_vocabulary, read_arpa, write_arpa
from infotalk.models.ngram.estimate import discounts, index_grams, kneser_ney
from infotalk.models.ngram.mix import best_weight, mix
from infotalk.models.ngram.model import START, Level
from infotalk.models.ngram.scoring import NgramScorer
from infotalk.models.vocabulary import ngram_forms, word_ids

corpora = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=6).map(" ".join), min_size=1, max_size=20)

ARPA = """A comment.

\\data\\
ngram  1=    5
ngram 2=2

\\1-grams:
-0.60206\tgo\t-0.30103
-99\t<s>\t-0.60206
-1.20412 left
-0.60206\t</s>
-3.0103\t<UNK>

\\2-grams:
-0.30103\tgo left
-0.60206\t<s> go

\\end\\
"""


def train(texts, order=3):
    return kneser_ney(index_grams(word_ids(pd.Series(texts)), order))


def bits(model, *texts):
    return NgramScorer(model, {}).score(pd.DataFrame({"text": texts})).bits_alone


def zipf_texts(seed, n):
    rng = np.random.default_rng(seed)
    return [" ".join(f"w{rank}" for rank in rng.zipf(1.4, rng.integers(1, 9)) % 900) for _ in range(n)]


def plain_kneser_ney(texts, order):
    """p(word, history), from Chen and Goodman's equations."""
    lines = [("<s>", *text.split(), "</s>") for text in texts]
    raw = Counter(line[at : at + n] for line in lines for n in range(1, order + 1) for at in range(len(line) - n + 1))
    before = Counter(gram[1:] for gram in raw)
    counts = {g: c if len(g) == order or g[0] == "<s>" else before[g] for g, c in raw.items() if g != ("<s>",)}
    taken, following = {}, {}
    for length in range(1, order + 1):
        n = Counter(count for gram, count in counts.items() if len(gram) == length)
        taken[length] = [0, 0.5, 1, 1.5]
        if all(n[k] for k in (1, 2, 3, 4)):
            found = [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
            taken[length] = [0, *found] if min(found) > 0 else taken[length]
    for gram, count in counts.items():
        following.setdefault(gram[:-1], {})[gram[-1]] = count

    def p(word, history):
        lower = p(word, history[1:]) if history else 1 / (len(following[()]) + 1)
        seen, d = following.get(history), taken[len(history) + 1]
        if not seen:
            return lower
        count, freed = seen.get(word, 0), sum(d[min(c, 3)] for c in seen.values())
        return (count - d[min(count, 3)] + freed * lower) / sum(seen.values())

    return p


def plain_bits(texts, order, tests):
    p, lines = plain_kneser_ney(texts, order), [("<s>", *text.split()) for text in tests]
    return [-np.log2(p(one[at], one[max(at - order + 1, 0) : at])) for one in lines for at in range(1, len(one))]


def totals(model, length):
    """The sum of the next word's distribution after every history of this length."""
    size = len(model.vocabulary)
    grams = np.array(list(product(range(size), repeat=length + 1)))
    p = 10 ** model.log10(grams.ravel(), np.arange(grams.size) % (length + 1) == 0)[length :: length + 1]
    return np.where(grams[:, -1] == START, 0, p).reshape(-1, size).sum(1)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_matches_the_equations_with_estimated_discounts(order):
    texts, tests = zipf_texts(0, 1500), zipf_texts(1, 60)
    np.testing.assert_allclose(bits(train(texts, order), *tests), plain_bits(texts, order, tests), atol=1e-5)


@given(corpora, st.integers(1, 5))
def test_matches_the_equations_on_tiny_corpora(texts, order):
    tests = ["a b c d a", "zzz a a", *texts[:2]]
    np.testing.assert_allclose(bits(train(texts, order), *tests), plain_bits(texts, order, tests), atol=1e-5)


def test_discounts_follow_the_counts_of_counts_unless_they_are_unsound():
    assert discounts(np.repeat([1, 2, 3, 4], [8, 4, 2, 1])) == pytest.approx([0, 0.5, 1.25, 2])
    assert discounts(np.repeat([1, 2, 3, 4], [8, 1, 9, 1])).tolist() == [0, 0.5, 1, 1.5]


def test_a_two_line_corpus_gives_distributions_and_finite_bits():
    model = train(["go left", "go right"])
    scores = NgramScorer(model, {}).score(pd.DataFrame({"text": ["go zzz", "okay"]}))
    assert np.isfinite(scores.bits_alone).all() and (scores.bits_alone > 0).all()
    assert scores.n_unknown.tolist() == [1, 1]
    np.testing.assert_allclose(totals(model, 2), 1, atol=1e-6)


@given(corpora, corpora, st.integers(1, 4), st.integers(1, 4))
def test_distributions_sum_to_one_alone_and_mixed(texts, others, order, other_order):
    model, other = train(texts, order), train([one.replace("a", "e") for one in others], other_order)
    np.testing.assert_allclose(totals(model, 3), 1, atol=1e-6)
    np.testing.assert_allclose(totals(mix(model, other, 0.3), 3), 1, atol=1e-5)


def test_a_mix_is_the_weighted_mean_and_its_weight_follows_the_data():
    one, other = train(["a b c"] * 50 + ["c b a"]), train(["c b a"] * 50 + ["a b c"])
    expected = 0.3 * 2 ** -bits(one, "a b c") + 0.7 * 2 ** -bits(other, "a b c")
    np.testing.assert_allclose(2 ** -bits(mix(one, other, 0.3), "a b c"), expected, rtol=1e-5)
    assert best_weight(train(["a"] * 99), train(["b"] * 99), pd.Series(["a"] * 8 + ["b"] * 2)) == pytest.approx(
        0.8, abs=0.02
    )


def test_a_model_of_a_part_is_the_model_trained_on_that_part_alone():
    texts = np.array(zipf_texts(2, 400))
    used = np.arange(400) % 3 > 0
    part, alone = kneser_ney(index_grams(word_ids(pd.Series(texts)), 3), used), train(texts[used])
    assert part.vocabulary == alone.vocabulary
    np.testing.assert_array_equal(bits(part, *texts), bits(alone, *texts))


def test_no_word_is_lost_at_the_seam_of_a_block():
    model, long = train(zipf_texts(3, 300)), " ".join(zipf_texts(4, 20))
    repeated = bits(model, *[long] * 900).reshape(900, -1)
    assert repeated.size > 64_000 and (repeated == bits(model, long)).all()


def test_find_agrees_with_a_binary_search():
    rng = np.random.default_rng(0)
    keys = np.unique(rng.integers(2**40, size=60_000))
    wanted = np.concatenate([keys, rng.integers(-(2**40), 2**40, 60_000)])
    expected = np.where(np.isin(wanted, keys), np.searchsorted(keys, wanted), -1)
    np.testing.assert_array_equal(Level(keys, keys, keys).find(wanted), expected)


@given(st.lists(st.text(" \t\u00a0-,aBé中😀", max_size=12), min_size=1, max_size=5))
def test_numbered_words_are_the_words_of_the_word_table(texts):
    words, (expected, counts) = word_ids(pd.Series(texts, dtype="str")), split_words(pd.Series(texts, dtype="str"))
    assert words.counts.tolist() == counts.tolist()
    assert words.forms.take(words.ids).to_pylist() == ngram_forms(expected).to_pylist()


def test_case_punctuation_and_special_words_are_only_text():
    model = train(["café go left", "s unk"])
    np.testing.assert_array_equal(
        bits(model, "Cafe\u0301, GO - left!", "<s> <unk>"), bits(model, "café go left", "s unk")
    )


@pytest.mark.parametrize("order", [1, 3, 9])
def test_an_arpa_file_restores_the_model_exactly(tmp_path, order):
    texts = [*zipf_texts(5, 200), "été 中文 \\end\\ a\x00b x \u0301", "nan 1e5"]
    model = train(texts, order)
    write_arpa(model, tmp_path / "m.arpa")
    np.testing.assert_array_equal(bits(read_arpa(tmp_path / "m.arpa"), *texts, "zzz"), bits(model, *texts, "zzz"))


@pytest.mark.parametrize("name", ["m.arpa", "m.arpa.gz"])
def test_another_toolkits_file_gives_bits(tmp_path, name):
    data = ARPA.replace("\n", "\r\n").encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    model = read_arpa(tmp_path / name)
    assert not open_vocabulary(model)
    assert bits(model, "Go left", "left go zzz") == pytest.approx([2, 1, 2 + 4, 2, 1 + 10], abs=1e-4)


def test_a_model_in_capitals_without_an_unknown_word(tmp_path):
    (tmp_path / "m.arpa").write_text(ARPA.replace("go", "GO").replace("left", "LEFT").replace("<UNK>", "RARE"))
    model = read_arpa(tmp_path / "m.arpa")
    assert open_vocabulary(model)
    assert bits(model, "go left zzz") == pytest.approx([2, 1, 10], abs=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\", "", "cut short"),
        ("ngram 2=2", "ngram 2=3", "do not match"),
        ("go left", "go right", "line 15: a word here is not among"),
        ("go left", "<s> go", "line 16: this n-gram is listed twice"),
        ("go left", "go", "line 15: expected"),
        ("-1.20412", "1.2", "line 10: this is no log10"),
        ("-1.20412", "nan", "line 10: this is no log10"),
        ("-1.20412", "x", "not a whole ARPA"),
        ("left", "é", "UTF-8"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "m.arpa").write_text(ARPA.replace(old, new), encoding="latin-1")
    with pytest.raises(ModelError, match=message):
        read_arpa(tmp_path / "m.arpa")
