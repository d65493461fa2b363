"""How evenly and how fast information comes, for each speaker and dialogue."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from infotalk.analyses.information.spec import Analysed
from infotalk.analyses.information.values import numbers, value_column
from infotalk.analyses.peaks.formulas import FEWEST_VALUES
from infotalk.analyses.trends.formulas import response
from infotalk.analyses.trends.uniformity import information_rate, moments, pool, uniformity, word_moments
from infotalk.corpus.words import count_words
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError, Note
from infotalk.stats.lines import fit_lines
from infotalk.store.tables import KEYS

UNSCORED_WORDS = "the input has no bits for its words; give text to score, or the whole folder that `score` wrote"


def analysed_column(run: Run) -> str:
    """The column that trends and peaks analyse, scoring the corpus if need be."""
    column = value_column(run, ("h_context_norm", "h_alone_norm", "h_context", "h_alone"))
    if np.isnan(numbers(run, column)).all():
        raise NotApplicableError(f"{column} has no finite number. Name another column: --value COL")
    if infinite := run.utterances[column].count() - np.isfinite(numbers(run, column)).sum():
        run.note([Note(column, f"{infinite:,} of the utterances", "an infinite value counts as missing")])
    return column


def bits_column(run: Run, column: str) -> str | None:
    """The bits that go with an analysed column: in context, unless it or the model has none."""
    scored = run.utterances.select_dtypes("number")
    names = ["bits_alone"] if "alone" in column and run.maker(column) else ["bits_context", "bits_alone"]
    return next((name for name in names if name in scored and scored[name].notna().any()), None)


def word_bits(run: Run, column: str) -> np.ndarray | None:
    """Those bits for every word, in order, if the words are scored."""
    name = bits_column(run, column)
    if name not in run.tables.columns("words"):
        return None
    bits = np.concatenate([piece[name].to_numpy(float, na_value=np.nan) for piece in run.tables.pieces("words")])
    return bits if np.isfinite(bits).all() else None


def add_summaries(run: Run, summarise: Callable[[np.ndarray], pd.DataFrame]) -> None:
    """Add to `speakers` and `dialogues` what `summarise` gives, by group, for each utterance's group number."""
    for level in ("speakers", "dialogues"):
        keys = run.utterances[KEYS[level]]
        groups = keys.groupby(KEYS[level], sort=False).ngroup().to_numpy()
        firsts = keys.take(np.unique(groups, return_index=True)[1]).reset_index(drop=True)
        run.add_measures(level, firsts.join(summarise(groups)))


def _add_series_measures(run: Run, column: str) -> None:
    values, log_position = numbers(run, column), np.log(numbers(run, "position"))

    def series(groups: np.ndarray) -> np.ndarray:
        """The rows that have a value, group after group, for the groups that have enough."""
        known = np.isfinite(values)
        rows = np.flatnonzero(known & (np.bincount(groups, known)[groups] >= FEWEST_VALUES))
        return rows[np.argsort(groups[rows], kind="stable")]

    def evenness(groups: np.ndarray) -> pd.DataFrame:
        rows = series(groups)
        return uniformity(moments(values[rows], groups[rows])).add_prefix("value_")

    def slopes(groups: np.ndarray) -> pd.DataFrame:
        rows, y = series(groups), response(values)[0]
        return pd.DataFrame({"position_slope": fit_lines(log_position[rows], y[rows], groups[rows])[0]})

    add_summaries(run, evenness)
    add_summaries(run, slopes)
    counts = pd.Series(values, run.utterances.index).groupby([run.utterances[key] for key in KEYS["speakers"]]).count()
    if short := (counts < FEWEST_VALUES).sum():
        run.note([Note("value_*, position_slope", f"{short:,} of the speakers", f"fewer than {FEWEST_VALUES} values")])


def _add_word_uniformity(run: Run, column: str) -> None:
    bits = word_bits(run, column)
    if bits is None:
        run.note([Note("surprisal_*", "", UNSCORED_WORDS)])
        return
    sums = word_moments(bits, count_words(run.utterances["text"]))
    run.add_columns("utterances", uniformity(sums).add_prefix("surprisal_"))
    add_summaries(run, lambda groups: uniformity(pool(sums, groups[sums.index])).add_prefix("surprisal_"))


def _add_rate(run: Run, column: str) -> None:
    name, timed = bits_column(run, column), {"start", "end"} <= set(run.utterances)
    if not name or not timed or not (numbers(run, "end") > numbers(run, "start")).any():
        run.note([Note("bits_per_second", "", "it needs scores, and start and end times")])
        return
    bits, seconds = numbers(run, name), numbers(run, "end") - numbers(run, "start")
    run.add_columns("utterances", information_rate(bits, seconds, np.arange(len(bits))))
    add_summaries(run, partial(information_rate, bits, seconds))


def add_flow(run: Run) -> Analysed:
    """Add uniformity, information rate and the slope on position, for speakers and dialogues."""
    column = analysed_column(run)
    _add_series_measures(run, column)
    _add_word_uniformity(run, column)
    _add_rate(run, column)
    return {"value": column, "signature": {"value": column}}
