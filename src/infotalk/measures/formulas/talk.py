"""Formulas on what two speakers say, and on how they sound."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from infotalk.corpus import words
from infotalk.errors import InputError, OptionError
from infotalk.measures.formulas.checks import equally_long, labels, texts
from infotalk.measures.likeness import bigrams, distances, idiolect, mixtures
from infotalk.measures.pairs import Talk, ratio
from infotalk.measures.reuse import coordination as function_words
from infotalk.measures.reuse import expressions, recurrence
from infotalk.measures.reuse.items import Items, word_items

Texts = str | Iterable[str]

_MOST_SYMBOLS = 2000  # a model has a cell for each two


def split_words(text: str) -> list[str]:
    """A text's words, as every measure and model here counts them.

    Parameters
    ----------
    text
        Stray punctuation joins the word before it. In scripts without spaces, each character is a word.

    Returns
    -------
    list
        The words as they are written.

    Examples
    --------
    >>> from infotalk import measures
    >>> measures.split_words("Left , then up?")
    ['Left ,', 'then', 'up?']
    """
    return list(words.split_words(texts(text, "text"))[0].to_pylist())


def _both(a: Texts, b: Texts) -> tuple[pd.Series, np.ndarray]:
    """Both speakers' texts, and which of them are b's."""
    sides = {"a": texts(a, "a"), "b": texts(b, "b")}
    for name, side in sides.items():
        if not words.count_words(side).any():
            raise InputError(f"{name} has no words")
    return pd.concat(sides.values(), ignore_index=True), np.repeat([False, True], list(map(len, sides.values())))


def _first(values: Mapping[str, np.ndarray]) -> dict[str, float]:
    return {name: float(one[0]) for name, one in values.items()}


def _forms(text: str) -> tuple[str, ...]:
    return tuple(words.word_forms(words.split_words(texts(text, "a word"))[0]).to_pylist())


def coordination(prompts: Iterable[str], replies: Iterable[str], category: Iterable[str]) -> float:
    """How much likelier a reply is to have a kind of word if its prompt has one (Danescu-Niculescu-Mizil et al. 2012).

    Parameters
    ----------
    prompts, replies
        One speaker's turns, and the other's answer to each.
    category
        Single words, such as the articles.

    Returns
    -------
    float
        A difference of probabilities, from -1 to 1; NaN if fewer than three prompts have such a word.

    Examples
    --------
    >>> from infotalk import measures
    >>> prompts = ["the mill", "a bridge", "the lake", "go up", "stop", "left"]
    >>> measures.coordination(prompts, ["the what", "a what", "the lake", "yes", "yes", "no"], ["a", "the"])
    0.5
    """
    asked, answered = texts(prompts, "prompts"), texts(replies, "replies")
    equally_long(prompts=asked, replies=answered)
    members = [_forms(one) for one in texts(category, "category")]
    if not members or any(len(one) != 1 for one in members):
        raise OptionError("category must be a list of single words, such as ['a', 'an', 'the']")
    items, forms = word_items(pd.concat([asked, answered]))
    marked, spoken = np.zeros(len(items.counts), bool), items.counts > 0
    if spoken.any():
        turns = Items(items.codes, items.counts[spoken])
        marked[spoken] = function_words.markers(turns, forms, {"": [word for (word,) in members]})[:, 0]
    prompted, replied = np.split(marked, 2)
    return float(function_words.coordination((prompted & replied).sum(), prompted.sum(), replied.sum(), len(replied)))


def cross_recurrence(a: Texts, b: Texts) -> dict[str, float]:
    """How often, and in how long runs, one speaker's words are the other's (Dale and Spivey 2006).

    Parameters
    ----------
    a, b
        Each speaker's text or utterances. Case and punctuation do not count.

    Returns
    -------
    dict
        `recurrence_rate` and `determinism` (shares), `mean_line` (words) and `line_entropy` (bits).

    Examples
    --------
    >>> from infotalk import measures
    >>> found = measures.cross_recurrence("past the old mill", "The old what?")
    >>> round(found["recurrence_rate"], 3), found["mean_line"]
    (0.167, 2.0)
    """
    said, from_b = _both(a, b)
    return _first(recurrence.cross_recurrence(word_items(said)[0], Talk.of(from_b)))


def shared_expressions(utterances: Iterable[str], speakers: Iterable[Hashable]) -> dict[str, float]:
    """The runs of words that both speakers use (Dubuisson Duplessis et al. 2017).

    Parameters
    ----------
    utterances, speakers
        A dialogue in order, and which of its two speakers says each. `a` is the one who begins.

    Returns
    -------
    dict
        `expression_variety` (expressions a word), and the share of words that repeat one: `expression_repetition`,
        and for each speaker `expression_reuse_ab` and `expression_reuse_ba`.

    Examples
    --------
    >>> from infotalk import measures
    >>> measures.shared_expressions(["the old mill", "old mill okay"], ["A", "B"])["expression_repetition"] * 6
    2.0
    """
    said, (codes, names) = texts(utterances, "utterances"), pd.factorize(labels(speakers, "speakers"))
    equally_long(utterances=said, speakers=codes)
    if len(names) != 2 or (codes < 0).any():
        raise InputError(f"speakers must name one of two for each utterance, but it has {len(names)} names")
    _both(said[codes == 0], said[codes == 1])
    items, forms = word_items(said)
    return _first(expressions.shared_expressions(expressions.Wording.of(items, forms), Talk.of(codes == 1)))


def keyword_distance(a: Texts, b: Texts, keywords: Iterable[str] | Mapping[str, Texts]) -> float:
    """The Euclidean distance between two speakers' rates of some keywords (Chen et al. 2015).

    Parameters
    ----------
    a, b
        Each speaker's text or utterances.
    keywords
        Words or phrases; or, by name, groups of them that count as one.

    Returns
    -------
    float
        In uses a word, 0 for equal rates; NaN if neither uses any.

    Examples
    --------
    >>> from infotalk import measures
    >>> measures.keyword_distance("okay go left now", "okay okay", ["okay"])
    0.75
    """
    named = keywords
    if not isinstance(named, Mapping):
        named = {" ".join(_forms(one)): one for one in texts(named, "keywords")}
    groups = {name: [_forms(one) for one in texts(members, "keywords")] for name, members in named.items()}
    if not groups or not all(members and all(members) for members in groups.values()):
        raise OptionError("keywords must be words or phrases, such as ['okay', 'you know']")
    said, from_b = _both(a, b)
    counts = idiolect.keyword_counts(said, from_b.astype(int), 2, groups)
    return idiolect.keyword_distance(*ratio(counts, np.bincount(from_b, words.count_words(said))[:, None]))


def bigram_distance(a: Iterable[Hashable], b: Iterable[Hashable]) -> float:
    """The symmetric Kullback-Leibler divergence between two speakers' bigram models (Chen et al. 2015, eq. 2).

    Parameters
    ----------
    a, b
        Sequences of a few kinds of symbol, such as parts of speech; None breaks one. Each count gets a half added.

    Returns
    -------
    float
        Bits, summed over the first symbols; 0 for equal models. It falls as the sequences grow.

    Examples
    --------
    >>> from infotalk import measures
    >>> round(measures.bigram_distance(list("ABA"), list("AAA")), 3)
    2.675
    """
    sides = [labels(a, "a"), labels(b, "b")]
    symbols, kinds = pd.factorize(pd.Series([*sides[0], *sides[1]], dtype=object))
    if min(map(len, sides)) < 2 or not 0 < len(kinds) <= _MOST_SYMBOLS:
        raise InputError(f"a and b must each have two or more symbols, of at most {_MOST_SYMBOLS:,} kinds")
    owners = np.repeat([0, 1], list(map(len, sides)))
    return bigrams.kl2(*bigrams.conditionals(bigrams.bigram_counts(symbols, owners, owners, len(kinds), 2)))


def _voice(units: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(units, float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim not in (1, 2) or len(array) < distances.LEAST or not np.isfinite(array).all():
        raise InputError(f"{name} must have {distances.LEAST} or more rows of numbers, with none missing")
    return array.reshape(len(array), -1)


def mixture_distance(a: Any, b: Any) -> float:
    """How much better each speaker's Gaussian mixture fits their own units than the other's does (Chen et al. 2015).

    Parameters
    ----------
    a, b
        Fifty or more units each, such as syllables: a row a unit, in order, and a column a feature.

    Returns
    -------
    float
        Bits a held-out unit, as in `prosody_llr`; about 0 for like speakers.

    Examples
    --------
    >>> import numpy as np
    >>> from infotalk import measures
    >>> a, b = np.random.default_rng(0).normal(size=(2, 2000, 2))
    >>> abs(measures.mixture_distance(a, b)) < 0.1 < measures.mixture_distance(a, b + 1)
    True
    """
    units_a, units_b = _voice(a, "a"), _voice(b, "b")
    if units_a.shape[1] != units_b.shape[1]:
        raise InputError(f"a has {units_a.shape[1]} features and b has {units_b.shape[1]}. They must be the same ones")
    scale = np.vstack([units_a, units_b]).std(axis=0)  # the mixtures' least variance is not in the features' own units
    scale[scale == 0] = 1
    return mixtures.prosody_llr(mixtures.Voice(units_a / scale), mixtures.Voice(units_b / scale))
