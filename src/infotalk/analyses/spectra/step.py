"""The `spectra` step."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from infotalk.analyses.information.formulas import beyond_length
from infotalk.analyses.information.values import follows_order, numbers, utterance_lengths, value_column
from infotalk.analyses.pairs.step import add_pair_measures
from infotalk.analyses.spectra.formulas import MIN_LENGTH, SPECTRAL, Series, periodogram
from infotalk.analyses.spectra.spec import SLOW_CHANGES, SpectraOptions, SpectraRecord
from infotalk.analyses.spectra.stationarity import series_tests
from infotalk.analyses.spectra.white_noise import compare_with_noise, excess_slopes
from infotalk.analyses.topics.episodes import in_the_body
from infotalk.corpus.words import count_words
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import Note
from infotalk.stats.claims import Claim
from infotalk.store.tables import SPEAKER


def add_overlap(run: Run) -> SpectraRecord:
    """Add overlap and relative phase, with their controls."""
    name = value_column(run, ["h_alone"])
    as_published = run.options(SpectraOptions).as_published
    units, values = _series(run, name)
    lengths = _word_counts(units)
    if lengths is None:
        run.note([Note("the length control", "", "the input has neither text nor a column n_words")])
    counts = None if lengths is None or name == "n_words" else Series(lengths, as_published)
    controlled = add_pair_measures(
        run,
        SPECTRAL,
        Series(values, as_published),
        units=units,
        n_words=None if counts is None else np.nan_to_num(counts.values),
        word_counts=counts,
        why_untested=_why_untested(run, name),
    )
    return {"value": name, "as_published": as_published, **controlled, "signature": {"value": name}}


def _why_untested(run: Run, column: str) -> str | None:
    why = "this value changes with the order of the talk, so no shuffle of it is fair; use --value h_alone"
    return why if follows_order(run, column) else None


def _slow_changes(run: Run, column: str) -> Iterator[Claim]:
    """The spectrum's slope beside that of white noise, beyond length and the opening."""
    claim = Claim(SLOW_CHANGES, column, scale=np.nan, why=_why_untested(run, column))
    values = beyond_length(numbers(run, column), utterance_lengths(run, column))
    kept = np.isfinite(values) & in_the_body(pd.factorize(run.utterances["dialogue"])[0])
    # A stretch must leave each of two speakers a series, though one may say less than the other.
    units, unit = independent_units(run).in_stretches(run.utterances["dialogue"][kept], shortest=3 * MIN_LENGTH)
    speakers = unit.groupby([unit, run.utterances["speaker"][kept]], sort=False)
    values = values[kept]
    series = {key: values[rows] for key, rows in speakers.indices.items() if len(rows) >= MIN_LENGTH}
    if series and not claim.why:
        slopes = excess_slopes(list(series.values()), [name for name, _ in series], run.rng("slow changes"))
        claim = claim._replace(test=units.mean(slopes), scale=1)
    yield claim


def _word_counts(units: pd.DataFrame) -> np.ndarray | None:
    if "text" in units:
        return count_words(units["text"]).astype(float)
    return units["n_words"].to_numpy(float, na_value=np.nan) if "n_words" in units.select_dtypes("number") else None


def _series(run: Run, name: str) -> tuple[pd.DataFrame, np.ndarray]:
    """The utterances that are part of a series, and their values."""
    table = run.utterances
    values = table[name].to_numpy(float, na_value=np.nan)
    kept = np.isfinite(values)
    if "text" in table:
        kept &= count_words(table["text"]) > 0
    if not kept.all():
        run.note([Note("spectra", f"{np.count_nonzero(~kept):,} of the utterances", "they have no words or no value")])
    return table.filter([*SPEAKER, "role", "text", "n_words"])[kept], values[kept]


def add_spectra(run: Run) -> SpectraRecord:
    """Add each speaker's spectrum and series tests."""
    run.need("overlap")
    units, values = _series(run, run.details["overlap"]["value"])
    roles = units["role"].fillna("all").to_numpy() if "role" in units else np.full(len(units), "all")
    speakers, spectra, tests = [], [], []
    for key, rows in sorted(units.groupby(SPEAKER).indices.items(), key=lambda item: item[1][0]):
        spectrum = periodogram(values[rows]) if len(rows) >= MIN_LENGTH else None
        if spectrum is None or np.isnan(spectrum.power[0]):
            why = "it is constant or a straight line" if spectrum else f"it has fewer than {MIN_LENGTH} values"
            run.note([Note("a series' spectrum and tests", ": ".join(key), why)])
            continue
        speakers.append((*key, roles[rows[0]], len(rows)))
        spectra.append(spectrum)
        for test, *result, verdict in series_tests(values[rows]):
            tests.append((*key, len(rows), test, *result, verdict))
            if verdict is None:
                run.note([Note(test, ": ".join(key), "the series is too regular for its regression")])
    measured = pd.DataFrame(speakers, columns=[*SPEAKER, "role", "n"])
    n_frequencies = [len(spectrum.power) for spectrum in spectra]
    table = measured[SPEAKER].take(np.repeat(measured.index, n_frequencies)).reset_index(drop=True)
    table["frequency"] = np.concatenate([np.empty(0), *(spectrum.frequencies for spectrum in spectra)])
    table["power"] = np.concatenate([np.empty(0), *(spectrum.power for spectrum in spectra)])
    run.put("spectra", table)
    run.put("stationarity", pd.DataFrame(tests, columns=[*SPEAKER, "n", "test", "statistic", "lags", "p", "verdict"]))
    if spectra:
        test, means = compare_with_noise(spectra, measured, run.rng("white noise"))
        run.put("white_noise", test)
        run.put("mean_spectra", means)
        run.claim(_slow_changes(run, run.details["overlap"]["value"]))
    return run.details["overlap"]
