"""The measures' formulas, for lists and arrays of your own. They come without chance controls: `infotalk.couple`
gives those to any function of two speakers.

>>> from infotalk import measures
>>> series = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]
>>> measures.spectral_overlap(series, series)
1.0
"""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.alignment import coordination as function_words
from infotalk.analyses.alignment import expressions
from infotalk.analyses.alignment import formulas as alignment
from infotalk.analyses.alignment.items import Items, word_items
from infotalk.analyses.information import formulas as information
from infotalk.analyses.pairs.formulas import Talk, ratio
from infotalk.analyses.peaks import formulas as peaks
from infotalk.analyses.similarity import distances, idiolect, mixtures
from infotalk.analyses.spectra import formulas as spectra
from infotalk.analyses.topics import boundaries
from infotalk.corpus import words
from infotalk.errors import InputError, OptionError

__all__ = [
    "bigram_distance",
    "boundary_scores",
    "coordination",
    "cross_recurrence",
    "find_peaks",
    "keyword_distance",
    "mixture_distance",
    "normalise_by_length",
    "periodogram",
    "relative_phase",
    "shared_expressions",
    "spectral_overlap",
    "split_words",
]


def _numbers(values: Any, name: str, *, least: int = 1, gaps: bool = False) -> np.ndarray:
    """One row of at least `least` numbers. With `gaps`, some may be missing, and are NaN."""
    try:
        array = pd.Series(np.asarray(list(values), object)).astype("Float64").to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be one list, array or Series of numbers") from None
    if isinstance(values, str | dict | set | pd.DataFrame):
        raise InputError(f"{name} is a {type(values).__name__}. It must be one list, array or Series of numbers")
    if np.isinf(array).any() or (np.isnan(array).any() and not gaps):
        raise InputError(f"{name} has values that are missing or infinite. Drop them first")
    if len(array) < least:
        raise InputError(f"{name} has {len(array)} values, and this takes {least} or more")
    return array


def _labels(values: Any, name: str) -> pd.Series:
    """One row of names or symbols."""
    if isinstance(values, Iterable) and not isinstance(values, Mapping | set | pd.DataFrame):
        row = pd.Series(list(values), dtype=object)
        if row.map(pd.api.types.is_hashable).all():
            return row
    raise InputError(f"{name} must be one list, array or Series of labels")


def _whole(value: Any, name: str, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} is {value!r}; it takes a whole number from {least}")


def _equally_long(**arrays: Any) -> None:
    if len({len(array) for array in arrays.values()}) > 1:
        sizes = " and ".join(f"{name} has {len(array)}" for name, array in arrays.items())
        raise InputError(f"{' and '.join(arrays)} must be equally long, but {sizes}")


def _texts(values: str | Iterable[str], name: str) -> pd.Series:
    """One text or several. A missing one is empty."""
    is_many = isinstance(values, Iterable) and not isinstance(values, str | Mapping | pd.DataFrame)
    listed = pd.Series(list(values) if is_many else [values], dtype=object).fillna("")
    if not all(isinstance(text, str) for text in listed):
        raise InputError(f"{name} must be a text, or a list or Series of texts")
    return listed.astype("str")


Numbers = Iterable[float | None]


class Periodogram(NamedTuple):
    frequencies: np.ndarray
    power: np.ndarray


def periodogram(series: Numbers) -> Periodogram:
    """The raw periodogram, as R's `spec.pgram` gives it with no taper (Xu and Reitter 2017).

    Parameters
    ----------
    series
        At least ten values. Their linear trend is removed, and they are padded with zeros.

    Returns
    -------
    frequencies, power
        The `frequencies` in cycles per value, and the `power` at each, in the values' unit squared. The power is NaN
        if the series is a straight line.

    Examples
    --------
    >>> from infotalk import measures
    >>> frequencies, power = measures.periodogram([1, 0, -1, 0] * 5)
    >>> float(frequencies[power.argmax()])
    0.25
    """
    spectrum = spectra.periodogram(_numbers(series, "series", least=spectra.MIN_LENGTH))
    return Periodogram(spectrum.frequencies, spectrum.power)


def _spectral(a: Numbers, b: Numbers, name: str, *, as_published: bool = False) -> float:
    of_a, of_b = _numbers(a, "a", least=spectra.MIN_LENGTH), _numbers(b, "b", least=spectra.MIN_LENGTH)
    series = spectra.Series(np.append(of_a, of_b), as_published)
    return float(spectra.spectral_measures(series, Talk.of(np.arange(len(series.values)) >= len(of_a)))[name][0])


def spectral_overlap(a: Numbers, b: Numbers, *, equal_variances: bool = False) -> float:
    """The area that two periodograms share, divided by the area under either (Xu and Reitter 2017).

    Parameters
    ----------
    a, b
        Two series of at least ten values each. Their lengths may differ.
    equal_variances
        Scale the series to equal variances, so that only the spectra's shapes count, as in the column `pso_shape`.

    Returns
    -------
    float
        The power spectrum overlap, from 0 to 1, as in the column `pso`. It is NaN if a series is a straight line.

    Examples
    --------
    >>> from infotalk import measures
    >>> a = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]
    >>> round(measures.spectral_overlap(a, [2 * value for value in a]), 6)
    0.25
    """
    return _spectral(a, b, "pso_shape" if equal_variances else "pso")


def relative_phase(
    a: Numbers, b: Numbers, *, summary: Literal["mean", "median", "max"] = "mean", as_published: bool = False
) -> float:
    """The difference in phase between two series, at the peaks of their periodograms (Xu and Reitter 2017).

    Parameters
    ----------
    a, b
        Two series of at least ten values each. The longer one is cut to the length of the shorter.
    summary
        Whether to return the `mean`, the `median` or the `max` of the differences at the peaks.
    as_published
        Do not remove each series' mean and trend first. The paper did not.

    Returns
    -------
    float
        An angle in radians, from 0 (in step) to π (opposed), as in the column `rp_mean`. It is NaN if there is no peak.

    Examples
    --------
    >>> from infotalk import measures
    >>> a = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]
    >>> round(measures.relative_phase(a, [-value for value in a]), 4)
    3.1416
    """
    if summary not in ("mean", "median", "max"):
        raise OptionError(f"summary is {summary!r}; it takes one of mean, median, max")
    return _spectral(a, b, f"rp_{summary}", as_published=as_published)


def normalise_by_length(values: Numbers, lengths: Numbers, *, bin_size: int = information.BIN_SIZE) -> np.ndarray:
    """Divide each utterance's value by the mean for utterances of its length (Maës et al. 2022, eq. 2).

    Parameters
    ----------
    values, lengths
        Each utterance's value and its length. Missing values stay missing.
    bin_size
        Neighbouring lengths are pooled until they have this many values. With 1, no lengths are pooled.

    Returns
    -------
    ndarray
        A ratio for each utterance, as in the column `h_alone_norm`. A typical value becomes 1.

    Examples
    --------
    >>> from infotalk import measures
    >>> measures.normalise_by_length([9, 3, 5], lengths=[1, 1, 4], bin_size=1).tolist()
    [1.5, 0.5, 1.0]
    """
    table = {"values": _numbers(values, "values", gaps=True), "lengths": _numbers(lengths, "lengths", gaps=True)}
    _equally_long(**table)
    _whole(bin_size, "bin_size", 1)
    known = pd.DataFrame(table).dropna()
    if known["values"].min() < 0 < known["values"].max():
        raise InputError("values has both signs, so a ratio to their mean says nothing. Give them uncentred")
    ratios = information.normalise(known["values"], known["lengths"], bin_size=bin_size)
    return np.asarray(ratios.reindex(range(len(table["values"]))))


def find_peaks(
    values: Numbers, lengths: Numbers | None = None, *, method: Literal["high", "lof", "top"] = "high"
) -> np.ndarray:
    """Find the values that stand out above their dialogue's trend (Maës et al. 2022).

    Parameters
    ----------
    values
        At least ten values from one dialogue, in order. A missing value is never a peak.
    lengths
        The number of words in each utterance. With these, the method `high` allows for the fact that the values of
        short utterances vary more.
    method
        `high` finds values more than 2.5 standard deviations above the trend, `lof` finds local outliers as the paper
        does, and `top` takes the highest 2%.

    Returns
    -------
    ndarray
        The positions of the peaks, counted from 0.

    Examples
    --------
    >>> from infotalk import measures
    >>> measures.find_peaks([5, 6, 5, 4, 5, 19, 6, 5, 4, 5, 6, 5]).tolist()
    [5]
    """
    if method not in ("high", "lof", "top"):
        raise OptionError(f"method is {method!r}; it takes one of high, lof, top")
    series = pd.Series(_numbers(values, "values", gaps=True))
    _numbers(series.dropna(), "values", least=peaks.FEWEST_VALUES)
    n_words = None if lengths is None else _numbers(lengths, "lengths")
    if n_words is not None:
        _equally_long(values=series, lengths=n_words)
    marks = peaks.find_peaks(series, np.arange(1, len(series) + 1), np.zeros(len(series), int), lengths=n_words)
    return np.flatnonzero(marks[f"is_peak_{method}"].fillna(False))


def _starts(given: Iterable[object], name: str) -> np.ndarray:
    topics = _labels(given, name).infer_objects()
    changes = np.diff(pd.factorize(topics)[0]) != 0
    are_marks = pd.api.types.is_bool_dtype(topics) or (topics.isin([0, 1]).all() and changes.sum() > 1)
    if topics.isna().any() or len(topics) < 2 or are_marks:
        raise InputError(
            f"{name} must give each utterance its topic, as in [1, 1, 2, 2, 2]. "
            "If it marks where topics start, by True or 1, take its cumulative sum"
        )
    return np.append(False, changes)


def boundary_scores(found: Iterable[object], true: Iterable[object], *, tolerance: int = 0) -> dict[str, float]:
    """How well one division into topics matches another: F1, Pk (Beeferman et al. 1999) and WindowDiff (Pevzner and
    Hearst 2002).

    Parameters
    ----------
    found, true
        The topic of each utterance in one dialogue, in each division. A boundary lies wherever the topic changes.
    tolerance
        How many utterances apart two boundaries may be and still match.

    Returns
    -------
    dict
        A dict with `precision`, `recall` and `f1`, for which 1 is best, and `pk` and `window_diff`, for which 0 is.

    Examples
    --------
    >>> from infotalk import measures
    >>> scores = measures.boundary_scores([1, 1, 2, 2, 3, 3], true=list("aabbbb"))
    >>> scores["precision"], scores["recall"]
    (0.5, 1.0)
    """
    ours, theirs = _starts(found, "found"), _starts(true, "true")
    _equally_long(found=ours, true=theirs)
    _whole(tolerance, "tolerance", 0)
    hits = boundaries.count_matches(np.flatnonzero(ours)[None], np.flatnonzero(theirs), tolerance)[0]
    pk, window_diff = boundaries.window_errors(ours, theirs, np.zeros(len(ours), int))
    scores = {
        "precision": hits / (ours.sum() or np.nan),
        "recall": hits / (theirs.sum() or np.nan),
        "f1": 2 * hits / (ours.sum() + theirs.sum() if theirs.any() else np.nan),
    }
    return {name: float(score) for name, score in (scores | {"pk": pk, "window_diff": window_diff}).items()}


Texts = str | Iterable[str]

_MOST_SYMBOLS = 2000  # a model has a cell for each two


def split_words(text: str) -> list[str]:
    """Split a text into words, as all of infotalk's measures and models do.

    Parameters
    ----------
    text
        Any text. Punctuation that stands alone joins the word before it. In scripts without spaces, such as Chinese,
        each character is a word.

    Returns
    -------
    list
        The words, with their case and punctuation.

    Examples
    --------
    >>> from infotalk import measures
    >>> measures.split_words("Left , then up?")
    ['Left ,', 'then', 'up?']
    """
    return list(words.split_words(_texts(text, "text"))[0].to_pylist())


def _both(a: Texts, b: Texts) -> tuple[pd.Series, np.ndarray]:
    """Both speakers' texts, and which of them are b's."""
    sides = {"a": _texts(a, "a"), "b": _texts(b, "b")}
    for name, side in sides.items():
        if not words.count_words(side).any():
            raise InputError(f"{name} has no words")
    return pd.concat(sides.values(), ignore_index=True), np.repeat([False, True], list(map(len, sides.values())))


def _first(values: Mapping[str, np.ndarray]) -> dict[str, float]:
    return {name: float(column[0]) for name, column in values.items()}


def _forms(text: str) -> tuple[str, ...]:
    return tuple(words.word_forms(words.split_words(_texts(text, "a word"))[0]).to_pylist())


def coordination(prompts: Iterable[str], replies: Iterable[str], category: Iterable[str]) -> float:
    """How much more likely a reply is to contain a kind of word when the turn that it answers contains one
    (Danescu-Niculescu-Mizil et al. 2012).

    Parameters
    ----------
    prompts, replies
        One speaker's turns, and the other speaker's reply to each.
    category
        The words of that kind, such as the articles. Each must be a single word.

    Returns
    -------
    float
        A difference of probabilities, from -1 to 1. It is NaN if fewer than three prompts contain such a word.

    Examples
    --------
    >>> from infotalk import measures
    >>> prompts = ["the mill", "a bridge", "the lake", "go up", "stop", "left"]
    >>> measures.coordination(prompts, ["the what", "a what", "the lake", "yes", "yes", "no"], ["a", "the"])
    0.5
    """
    asked, answered = _texts(prompts, "prompts"), _texts(replies, "replies")
    _equally_long(prompts=asked, replies=answered)
    members = [_forms(word) for word in _texts(category, "category")]
    if not members or any(len(member) != 1 for member in members):
        raise OptionError("category must be a list of single words, such as ['a', 'an', 'the']")
    items, forms = word_items(pd.concat([asked, answered]))
    marked = np.zeros(len(items.counts), bool)
    spoken = items.counts > 0
    if spoken.any():
        turns = Items(items.codes, items.counts[spoken])
        marked[spoken] = function_words.markers(turns, forms, {"": [word for (word,) in members]})[:, 0]
    prompted, replied = np.split(marked, 2)
    return float(function_words.coordination((prompted & replied).sum(), prompted.sum(), replied.sum(), len(replied)))


def cross_recurrence(a: Texts, b: Texts) -> dict[str, float]:
    """How often two speakers use the same words, and how long the runs of shared words are (Dale and Spivey 2006).

    Parameters
    ----------
    a, b
        Each speaker's text or utterances. Case and punctuation do not count.

    Returns
    -------
    dict
        A dict of four measures. `recurrence_rate` is the share of all pairs of words, one from each speaker, that
        match, and `determinism` is the share of those matches that come in runs. `mean_line` is the mean length of
        the runs in words, and `line_entropy` is the entropy of their lengths in bits.

    Examples
    --------
    >>> from infotalk import measures
    >>> scores = measures.cross_recurrence("past the old mill", "The old what?")
    >>> round(scores["recurrence_rate"], 3), scores["mean_line"]
    (0.167, 2.0)
    """
    texts, from_b = _both(a, b)
    return _first(alignment.cross_recurrence(word_items(texts)[0], Talk.of(from_b)))


def shared_expressions(utterances: Iterable[str], speakers: Iterable[Hashable]) -> dict[str, float]:
    """Measure the expressions, or runs of words, that both speakers use (Dubuisson Duplessis et al. 2017).

    Parameters
    ----------
    utterances, speakers
        The utterances of a dialogue between two people, in order, and the speaker of each.

    Returns
    -------
    dict
        A dict of four measures. `expression_variety` is the number of shared expressions per word, and
        `expression_repetition` is the share of the words that repeat a shared expression. `expression_reuse_ab` is
        that share for the person who speaks first, and `expression_reuse_ba` is the share for the other person.

    Examples
    --------
    >>> from infotalk import measures
    >>> measures.shared_expressions(["the old mill", "old mill okay"], ["A", "B"])["expression_repetition"] * 6
    2.0
    """
    texts = _texts(utterances, "utterances")
    codes, names = pd.factorize(_labels(speakers, "speakers"))
    _equally_long(utterances=texts, speakers=codes)
    if len(names) != 2 or (codes < 0).any():
        raise InputError(f"speakers must name one of two for each utterance, but it has {len(names)} names")
    _both(texts[codes == 0], texts[codes == 1])
    items, forms = word_items(texts)
    return _first(expressions.shared_expressions(expressions.Wording.of(items, forms), Talk.of(codes == 1)))


def keyword_distance(a: Texts, b: Texts, keywords: Iterable[str] | Mapping[str, Texts]) -> float:
    """The Euclidean distance between two speakers' rates of some keywords (Chen et al. 2015).

    Parameters
    ----------
    a, b
        Each speaker's text or utterances.
    keywords
        A list of words or phrases. To count several as one keyword, give a dict from names to lists.

    Returns
    -------
    float
        The distance in uses per word, which is 0 for equal rates. It is NaN if neither speaker uses any keyword.

    Examples
    --------
    >>> from infotalk import measures
    >>> measures.keyword_distance("okay go left now", "okay okay", ["okay"])
    0.75
    """
    named = keywords
    if not isinstance(named, Mapping):
        named = {" ".join(_forms(keyword)): keyword for keyword in _texts(named, "keywords")}
    groups = {name: [_forms(member) for member in _texts(members, "keywords")] for name, members in named.items()}
    if not groups or not all(members and all(members) for members in groups.values()):
        raise OptionError("keywords must be words or phrases, such as ['okay', 'you know']")
    texts, from_b = _both(a, b)
    counts = idiolect.keyword_counts(texts, from_b.astype(int), 2, groups)
    return idiolect.keyword_distance(*ratio(counts, np.bincount(from_b, words.count_words(texts))[:, None]))


def bigram_distance(a: Iterable[Hashable], b: Iterable[Hashable]) -> float:
    """The symmetric Kullback-Leibler divergence between two speakers' bigram models (Chen et al. 2015, eq. 2).

    Parameters
    ----------
    a, b
        Each speaker's sequence of symbols from a small set, such as parts of speech. Put None wherever no bigram
        should be counted, as between utterances. The models are smoothed by adding 0.5 to every count.

    Returns
    -------
    float
        The divergence in bits, summed over the symbols that can begin a bigram. It is 0 for equal models, and it
        tends to be smaller for longer sequences.

    Examples
    --------
    >>> from infotalk import measures
    >>> round(measures.bigram_distance(list("ABA"), list("AAA")), 3)
    2.675
    """
    sides = [_labels(a, "a"), _labels(b, "b")]
    symbols, kinds = pd.factorize(pd.Series([*sides[0], *sides[1]], dtype=object))
    if min(map(len, sides)) < 2 or not 0 < len(kinds) <= _MOST_SYMBOLS:
        raise InputError(f"a and b must each have two or more symbols, of at most {_MOST_SYMBOLS:,} kinds")
    owners = np.repeat([0, 1], list(map(len, sides)))
    return idiolect.kl2(*idiolect.conditionals(idiolect.bigram_counts(symbols, owners, owners, len(kinds), 2)))


def _voice(units: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(units, float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim not in (1, 2) or len(array) < distances.LEAST or not np.isfinite(array).all():
        raise InputError(f"{name} must have {distances.LEAST} or more rows of numbers, with none missing")
    return array.reshape(len(array), -1)


def mixture_distance(a: Any, b: Any) -> float:
    """How much better each speaker's data fit their own Gaussian mixture than their partner's (Chen et al. 2015).

    Parameters
    ----------
    a, b
        A table for each speaker, with a row for each unit, such as a syllable, and a column for each feature. Each
        table needs at least 50 rows, in the order of speaking.

    Returns
    -------
    float
        The distance in bits per held-out unit, as in the column `prosody_llr`. It is about 0 for similar speakers.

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
