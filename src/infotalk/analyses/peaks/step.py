"""The `peaks` step."""

import numpy as np
import pandas as pd

from infotalk.analyses.information.values import numbers, utterance_lengths
from infotalk.analyses.information.variants import variant
from infotalk.analyses.peaks.formulas import FEWEST_VALUES, costliest_words, find_peaks
from infotalk.analyses.peaks.spec import METHODS, PEAKS_AT_BOUNDARIES, PeakOptions, PeaksRecord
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
from infotalk.engine.units import units_within_dialogues
from infotalk.errors import NotApplicableError, Note
from infotalk.models.tagging.tagsets import universal_tags
from infotalk.stats.claims import Claim
from infotalk.stats.controls import length_classes, stages
from infotalk.stats.units import FEWEST_STRETCHES


def mark_peaks(run: Run) -> PeaksRecord:
    """Mark the peaks in `utterances`, and add the share of utterances that are peaks for speakers and dialogues."""
    column = analysed_column(run)
    method = run.options(PeakOptions).peak_method
    lengths = utterance_lengths(run, column)
    peaks = find_peaks(run.utterances[column], numbers(run, "position"), dialogue_codes(run), lengths=lengths)
    peaks.insert(0, "is_peak", peaks[f"is_peak_{method}"])
    run.add_columns("utterances", peaks)
    add_summaries(run, lambda groups: peaks["is_peak"].astype(float).groupby(groups).mean().to_frame("peak_rate"))
    judged = peaks["is_peak"].groupby(run.utterances["dialogue"], sort=False).count()
    why = f"fewer than {FEWEST_VALUES} values, or none off a straight line"
    run.note(Note("peaks", name, why) for name in judged.index[judged == 0])
    return {"value": column, "method": method, "signature": {"value": column, "peak_method": method}}


def _peak_boundaries(run: Run) -> pd.DataFrame | None:
    """Each method's peaks against each kind of boundary, in the dialogues that have both."""
    positions = {}
    if ensure_labelled(run):
        positions["labels"] = "topic_position"
    if ensure_automatic(run):
        positions["automatic"] = "topic_auto_position"
    dialogues, speakers = dialogue_codes(run), pd.factorize(run.utterances["speaker"])[0]
    judged = np.bincount(dialogues, run.utterances["is_peak"].notna())[dialogues] > 0
    matches = {}
    for topics, position in positions.items():
        starts, known = starts_of(run, position)
        rows = known & judged
        if not rows.any():
            continue
        for method in METHODS:
            is_peak = run.utterances[f"is_peak_{method}"].to_numpy(bool, na_value=False)
            rng = run.rng(f"peaks {method} {topics}")
            matches[method, topics] = evaluate(
                is_peak[rows], starts[rows], dialogues[rows], rng=rng, speakers=speakers[rows]
            )
    if not matches:
        return None
    return pd.concat(matches, names=["method", "topics"]).reset_index([0, 1]).reset_index(drop=True)


def _at_boundaries(run: Run, topics: str) -> Claim:
    """The share of peaks near a boundary, beside that of the same speaker's utterances of the same length."""
    if topics != "labels":
        why = "automatic topics come from the same text as peaks, so it takes labelled topics: --columns topic=COL"
        return Claim(PEAKS_AT_BOUNDARIES, "is_peak", scale=np.nan, why=why)
    table = run.utterances
    dialogues = dialogue_codes(run)
    starts, known = starts_of(run, "topic_position")
    units, unit = units_within_dialogues(run)
    rows = table[["speaker", "is_peak"]].assign(
        unit=unit,
        near=near_boundary(starts, dialogues).astype(float),
        length=length_classes(count_words(table["text"])) if "text" in table else 0,
        stage=stages(numbers(run, "position")),  # A value in context varies more early on.
    )
    rows = rows[known & table["is_peak"].notna().to_numpy() & in_the_body(dialogues)]
    rows = rows.assign(chance=rows.groupby(["unit", "speaker", "length", "stage"])["near"].transform("mean"))
    peaks = rows[rows["is_peak"].astype(bool)].groupby("unit")
    real, chance = (units.shares(peaks[name].sum(), peaks.size()) for name in ("near", "chance"))
    test = units.mean(real - chance)
    claim = Claim(PEAKS_AT_BOUNDARIES, "is_peak", test=test, observed=real.mean(), expected=chance.mean())
    claim = claim._replace(needs="both a peak and a labelled change of topic")
    if test.n >= FEWEST_STRETCHES and np.isnan(test.effect.p):
        return claim._replace(why="too few peaks, or utterances like them, lie near a change of topic")
    return claim


def _parts_of_speech(run: Run, rows: pd.DataFrame, *, in_rows: np.ndarray, in_corpus: np.ndarray) -> pd.Categorical:
    """The tags of the words at some places: the transcripts' own, or else from tagging just the `rows` with them."""
    automatic = run.options(TagOptions).tagger == "auto"
    if automatic and "pos" in run.tables.columns("words"):
        return universal_tags(word_tags(run)["pos"].array.take(in_corpus))
    peaks = variant(run, rows, word_pieces(rows), "the peaks", scored=False)
    if automatic:  # Peaks are a poor sample to tell the language from.
        peaks.details["corpus"]["language"] = corpus_language(run)
    return word_tags(peaks)["pos"].array.take(in_rows)


def _peak_words(run: Run, bits: np.ndarray) -> pd.DataFrame:
    talk, spoken = encode_stream(run.utterances)
    peaks = np.flatnonzero(run.utterances["is_peak"].to_numpy(bool, na_value=False)[spoken])
    rows = run.utterances.iloc[spoken[peaks]].reset_index(drop=True)
    words, counts = split_words(rows["text"])
    costliest = costliest_words(talk, bits, peaks)
    index = costliest.pop("word_index").to_numpy()
    in_rows, in_corpus = firsts_of(counts) + index - 1, talk.first_words[peaks] + index - 1
    try:
        pos = _parts_of_speech(run, rows, in_rows=in_rows, in_corpus=in_corpus) if len(rows) else None
    except NotApplicableError as error:
        pos = None
        run.note([Note("peak_words", "pos", str(error))])
    table = rows[["dialogue", "position", "speaker"]].assign(word_index=index, word=words.take(in_rows), pos=pos)
    return table.astype({"word": "str", "pos": "str"}).join(costliest)


def add_peaks(run: Run) -> PeaksRecord:
    """Match the peaks with topic boundaries, and list the words behind them."""
    run.need("peak_marks")
    record = run.details["peak_marks"]
    if (matches := _peak_boundaries(run)) is None:
        run.note([Note("peak_boundaries", "", "it needs peaks, and text or topic labels")])
    else:
        run.put("peak_boundaries", matches)
        run.claim([_at_boundaries(run, matches["topics"].iloc[0])])
    if (bits := word_bits(run, record["value"])) is None:
        run.note([Note("peak_words", "", UNSCORED_WORDS)])
    else:
        run.put("peak_words", _peak_words(run, bits))
    return record
