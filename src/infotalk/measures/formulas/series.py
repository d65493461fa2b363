"""Formulas on series of numbers, such as a speaker's information by utterance."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from infotalk.errors import InputError, OptionError
from infotalk.measures import information, spectra
from infotalk.measures.dynamics import boundaries, peaks
from infotalk.measures.formulas.checks import equally_long, labels, numbers, whole
from infotalk.measures.pairs import Talk

Numbers = Iterable[float | None]


class Periodogram(NamedTuple):
    frequencies: np.ndarray
    power: np.ndarray


def periodogram(series: Numbers) -> Periodogram:
    """The raw periodogram, as R's `spec.pgram` gives it with no taper (Xu and Reitter 2017).

    Parameters
    ----------
    series
        Ten or more values. Their line is taken out, and they are padded with zeros.

    Returns
    -------
    frequencies, power
        `frequencies`, in cycles a value, and the `power` at each, in the values' unit squared; NaN for a straight line.

    Examples
    --------
    >>> from infotalk import measures
    >>> frequencies, power = measures.periodogram([1, 0, -1, 0] * 5)
    >>> float(frequencies[power.argmax()])
    0.25
    """
    found = spectra.periodogram(numbers(series, "series", least=spectra.MIN_LENGTH))
    return Periodogram(found.frequencies, found.power)


def _spectral(a: Numbers, b: Numbers, name: str, *, as_published: bool = False) -> float:
    of_a, of_b = numbers(a, "a", least=spectra.MIN_LENGTH), numbers(b, "b", least=spectra.MIN_LENGTH)
    series = spectra.Series(np.append(of_a, of_b), as_published)
    return float(spectra.spectral_measures(series, Talk.of(np.arange(len(series.values)) >= len(of_a)))[name][0])


def spectral_overlap(a: Numbers, b: Numbers, *, equal_variances: bool = False) -> float:
    """Power spectrum overlap: the area under both periodograms over that under either (Xu and Reitter 2017).

    Parameters
    ----------
    a, b
        Ten or more values each, in order. Their lengths may differ.
    equal_variances
        Compare the spectra's shapes alone, as the column `pso_shape` does.

    Returns
    -------
    float
        A share from 0 to 1, the column `pso`; NaN if a series is a straight line.

    Examples
    --------
    >>> from infotalk import measures
    >>> a = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]
    >>> round(measures.spectral_overlap(a, [2 * one for one in a]), 6)
    0.25
    """
    return _spectral(a, b, "pso_shape" if equal_variances else "pso")


def relative_phase(
    a: Numbers, b: Numbers, *, summary: Literal["mean", "median", "max"] = "mean", as_published: bool = False
) -> float:
    """The difference in phase between two series, at the peaks of either's periodogram (Xu and Reitter 2017).

    Parameters
    ----------
    a, b
        Ten or more values each. The longer is cut to the shorter.
    summary
        What is taken over the peaks.
    as_published
        Leave the series' means and trends in.

    Returns
    -------
    float
        Radians, from 0 (in step) to π (opposed), the column `rp_mean`; NaN without a peak.

    Examples
    --------
    >>> from infotalk import measures
    >>> a = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]
    >>> round(measures.relative_phase(a, [-one for one in a]), 4)
    3.1416
    """
    if summary not in ("mean", "median", "max"):
        raise OptionError(f"summary is {summary!r}; it takes one of mean, median, max")
    return _spectral(a, b, f"rp_{summary}", as_published=as_published)


def normalise_by_length(values: Numbers, lengths: Numbers, *, bin_size: int = information.BIN_SIZE) -> np.ndarray:
    """Each value over the mean of those at its length (Maës et al. 2022, eq. 2).

    Parameters
    ----------
    values, lengths
        One of each an utterance. Missing values stay missing.
    bin_size
        Neighbouring lengths are pooled until they hold this many values; 1 is exact lengths.

    Returns
    -------
    ndarray
        Ratios, 1 for an ordinary value, as in `h_alone_norm`.

    Examples
    --------
    >>> from infotalk import measures
    >>> measures.normalise_by_length([9, 3, 5], lengths=[1, 1, 4], bin_size=1).tolist()
    [1.5, 0.5, 1.0]
    """
    table = {"values": numbers(values, "values", gaps=True), "lengths": numbers(lengths, "lengths", gaps=True)}
    equally_long(**table)
    whole(bin_size, "bin_size", 1)
    known = pd.DataFrame(table).dropna()
    if known["values"].min() < 0 < known["values"].max():
        raise InputError("values has both signs, so a ratio to their mean says nothing. Give them uncentred")
    ratios = information.normalise(known["values"], known["lengths"], bin_size=bin_size)
    return np.asarray(ratios.reindex(range(len(table["values"]))))


def find_peaks(
    values: Numbers, lengths: Numbers | None = None, *, method: Literal["high", "lof", "top"] = "high"
) -> np.ndarray:
    """The values that stand out above their dialogue's trend (Maës et al. 2022).

    Parameters
    ----------
    values
        One dialogue's, ten or more, in order. A missing one is no peak.
    lengths
        The utterances' words. `high` then allows for short ones varying more.
    method
        `high`: over 2.5 standard deviations; `lof`: local outliers, as published; `top`: the highest 2%.

    Returns
    -------
    ndarray
        The peaks' places, from 0.

    Examples
    --------
    >>> from infotalk import measures
    >>> measures.find_peaks([5, 6, 5, 4, 5, 19, 6, 5, 4, 5, 6, 5]).tolist()
    [5]
    """
    if method not in ("high", "lof", "top"):
        raise OptionError(f"method is {method!r}; it takes one of high, lof, top")
    series, words = pd.Series(numbers(values, "values", gaps=True)), None
    numbers(series.dropna(), "values", least=peaks.FEWEST_VALUES)
    if lengths is not None:
        equally_long(values=series, lengths=(words := numbers(lengths, "lengths")))
    found = peaks.find_peaks(series, np.arange(1, len(series) + 1), np.zeros(len(series), int), words)
    return np.flatnonzero(found[f"is_peak_{method}"].fillna(False))


def _starts(given: Iterable[object], name: str) -> np.ndarray:
    topics = labels(given, name).infer_objects()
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
        Each utterance's topic, in one dialogue. A boundary is where it changes.
    tolerance
        By how many utterances a boundary may miss.

    Returns
    -------
    dict
        `precision`, `recall` and `f1`, where 1 is best, and `pk` and `window_diff`, where 0 is.

    Examples
    --------
    >>> from infotalk import measures
    >>> scores = measures.boundary_scores([1, 1, 2, 2, 3, 3], true=list("aabbbb"))
    >>> scores["precision"], scores["recall"]
    (0.5, 1.0)
    """
    ours, theirs = _starts(found, "found"), _starts(true, "true")
    equally_long(found=ours, true=theirs)
    whole(tolerance, "tolerance", 0)
    hits = boundaries.count_matches(np.flatnonzero(ours)[None], np.flatnonzero(theirs), tolerance)[0]
    pk, window_diff = boundaries.window_errors(ours, theirs, np.zeros(len(ours), int))
    scores = {
        "precision": hits / (ours.sum() or np.nan),
        "recall": hits / (theirs.sum() or np.nan),
        "f1": 2 * hits / (ours.sum() + theirs.sum() if theirs.any() else np.nan),
    }
    return {name: float(one) for name, one in (scores | {"pk": pk, "window_diff": window_diff}).items()}
