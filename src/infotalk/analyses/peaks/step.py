"""The `peaks` step."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from infotalk.analyses.information.values import numbers, utterance_lengths
from infotalk.analyses.information.variants import variant
from infotalk.analyses.peaks.formulas import FEWEST_VALUES, costliest_words, find_peaks
from infotalk.analyses.peaks.spec import PEAKS_AT_BOUNDARIES, PeakOptions, Peaks
from infotalk.analyses.tags.spec import TagOptions
from infotalk.analyses.tags.step import corpus_language, word_tags
from infotalk.analyses.topics.boundaries import evaluate, near_boundary
from infotalk.analyses.topics.episodes import in_the_body
from infotalk.analyses.topics.step import dialogue_codes, ensure_automatic, ensure_labelled, starts_of
from infotalk.analyses.topics.stream import encode_stream
from infotalk.analyses.trends.flow import UNSCORED_WORDS, add_summaries, analysed_column, word_bits
from infotalk.corpus.arrays import firsts_of
from infotalk.corpus.words import count_words, split_words, word_pieces
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import NotApplicableError, Note
from infotalk.models.tagging.tagsets import universal_tags
from infotalk.stats.claims import Claim
from infotalk.stats.dialogue_means import repetition_changes
from infotalk.stats.surrogates import length_classes


def mark_peaks(run: Run) -> Peaks:
    """Mark the peaks in `utterances`, and add the share of utterances that are peaks for speakers and dialogues."""
    column, method = analysed_column(run), run.options(PeakOptions).peak_method
    peaks = find_peaks(
        run.utterances[column], numbers(run, "position"), dialogue_codes(run), utterance_lengths(run, column)
    )
    peaks.insert(0, "is_peak", peaks[f"is_peak_{method}"])
    run.add_columns("utterances", peaks)
    add_summaries(run, lambda groups: peaks["is_peak"].astype(float).groupby(groups).mean().to_frame("peak_rate"))
    judged = peaks["is_peak"].groupby(run.utterances["dialogue"], sort=False).count()
    why = f"fewer than {FEWEST_VALUES} values, or none off a straight line"
    run.note(Note("peaks", name, why) for name in judged.index[judged == 0])
    return {"value": column, "method": method, "signature": {"value": column, "peak_method": method}}


def _peak_boundaries(run: Run, positions: dict[str, str]) -> pd.DataFrame | None:
    """Each detector's peaks against each kind of boundary, in the dialogues that have both."""
    table, dialogues, matches = run.utterances, dialogue_codes(run), {}
    judged = np.bincount(dialogues, table["is_peak"].notna())[dialogues] > 0
    for topics, position in positions.items():
        true, known = starts_of(run, position)
        rows = known & judged
        for method in ("high", "lof", "top") if rows.any() else ():
            found = table[f"is_peak_{method}"].to_numpy(bool, na_value=False)
            rng = run.rng(f"peaks {method} {topics}")
            matches[method, topics] = evaluate(found[rows], true[rows], dialogues[rows], rng)
    if not matches:
        return None
    return pd.concat(matches, names=["method", "topics"]).reset_index([0, 1]).reset_index(drop=True)


def _at_boundaries(run: Run, topics: str) -> Iterator[Claim]:
    """The share of peaks near a boundary, beside that of the same speaker's utterances of the same length."""
    claim = Claim(PEAKS_AT_BOUNDARIES, "is_peak")
    if topics != "labels":
        yield claim._replace(
            scale=np.nan, why="automatic topics come from the same words as peaks, so it takes labelled topics"
        )
        return
    table, (starts, known) = run.utterances, starts_of(run, "topic_position")
    dialogues, kept = dialogue_codes(run), known & table["is_peak"].notna().to_numpy()
    rows = table[["dialogue", "speaker"]].assign(
        near=near_boundary(starts, dialogues) * 1.0,
        length=length_classes(count_words(table["text"])) if "text" in table else 0,
        stage=np.log2(numbers(run, "position")).astype(int),  # a value in context varies more early on
    )[kept & in_the_body(dialogues)]
    rows["chance"] = rows.groupby(["dialogue", "speaker", "length", "stage"])["near"].transform("mean")
    peaks, units = (
        rows[table["is_peak"].fillna(False).astype(bool)[rows.index]].groupby("dialogue"),
        independent_units(run),
    )
    real, chance = (units.shares(peaks[name].sum(), peaks.size()) for name in ("near", "chance"))
    yield claim._replace(test=units.mean(real - chance), observed=real.mean(), expected=chance.mean())


def _parts_of_speech(run: Run, rows: pd.DataFrame, chosen: np.ndarray, in_corpus: np.ndarray) -> pd.Categorical:
    """The tags of some words: the transcripts' own, or else from tagging just the `rows` that hold them."""
    automatic = run.options(TagOptions).tagger == "auto"
    if automatic and "pos" in run.tables.columns("words"):
        return universal_tags(word_tags(run)["pos"].array.take(in_corpus))
    peaks = variant(run, rows, word_pieces(rows), "the peaks", scored=False)
    if automatic:  # peaks are a poor sample to tell the language from
        peaks.details["corpus"]["language"] = corpus_language(run)
    return word_tags(peaks)["pos"].array.take(chosen)


def _peak_words(run: Run, bits: np.ndarray) -> pd.DataFrame:
    talk, spoken = encode_stream(run.utterances)
    peaks = np.flatnonzero(run.utterances["is_peak"].to_numpy(bool, na_value=False)[spoken])
    found, rows = costliest_words(talk, bits, peaks), run.utterances.iloc[spoken[peaks]].reset_index(drop=True)
    words, counts = split_words(rows["text"])
    index = found.pop("word_index").to_numpy()
    chosen, pos = firsts_of(counts) + index - 1, None
    try:
        pos = _parts_of_speech(run, rows, chosen, talk.first_words[peaks] + index - 1) if len(rows) else None
    except NotApplicableError as error:
        run.note([Note("peak_words", "pos", str(error))])
    table = rows[["dialogue", "position", "speaker"]].assign(word_index=index, word=words.take(chosen), pos=pos)
    return table.astype({"word": "str", "pos": "str"}).join(found)


def add_peaks(run: Run) -> Peaks:
    """Match the peaks with topic boundaries, and list the words behind them."""
    run.need("peak_marks")
    about = run.details["peak_marks"]
    kinds = {"labels": (ensure_labelled, "topic_position"), "automatic": (ensure_automatic, "topic_auto_position")}
    matches = _peak_boundaries(run, {name: position for name, (ensure, position) in kinds.items() if ensure(run)})
    if matches is None:
        run.note([Note("peak_boundaries", "", "it needs peaks, and text or topic labels")])
    else:
        run.put("peak_boundaries", matches)
        run.claim(_at_boundaries(run, matches["topics"].iloc[0]))
    if (bits := word_bits(run, about["value"])) is None:
        run.note([Note("peak_words", "", UNSCORED_WORDS)])
    else:
        run.put("peak_words", words := _peak_words(run, bits))
        run.put("peak_repetition", repetition_changes(words))
    return about
