"""Units of talk: inter-pausal units (IPUs) and turns, from words or from utterances.

An IPU is one speaker's speech between pauses of over 200 ms. A turn is one speaker's IPUs, under 1 s apart, with
none of another speaker's starting between them. Without times, a turn is a run of one speaker.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infotalk.corpus.arrays import firsts_of, ranges, strings
from infotalk.corpus.markup import even_spacing, without_markup
from infotalk.corpus.readers.cells import as_labels
from infotalk.corpus.transcript import BETWEEN_CODES, Transcript
from infotalk.corpus.words import count_words, split_words
from infotalk.errors import OptionError

IPU_PAUSE, TURN_PAUSE = 0.2, 1.0  # seconds
_SILENCES = ["sil", "sp", "spn", "SIL", "SP"]  # as forced aligners write them
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー。、，？！]"
_STRETCH = "\0stretch"  # no user's column has this name
_OF_ONE_ROW = ["duration", "position", "topic_position", "topic_role"]


def _codes(table: pd.DataFrame, keys: list[str]) -> np.ndarray:
    keys = [key for key in keys if key in table]
    return (
        table.groupby(keys, sort=False, dropna=False).ngroup().to_numpy(copy=True)
        if keys
        else np.zeros(len(table), int)
    )


def _changes(codes: np.ndarray) -> np.ndarray:
    return np.diff(codes, prepend=-1) != 0


def _pauses(rows: pd.DataFrame, runs: np.ndarray) -> np.ndarray:
    """The silence before each row, since the latest end in its run; NaN where a time is missing."""
    if "start" not in rows or "end" not in rows:
        return np.full(len(rows), np.nan)
    latest = rows["end"].groupby(runs).cummax().shift()
    return np.round((rows["start"] - latest).to_numpy(), 6)  # so that 1.3 - 1.1 is not over 0.2


def time_order(rows: pd.DataFrame, groups: np.ndarray) -> np.ndarray:
    """The order by group, then by start. A row with no time stays after the one before it."""
    if "start" not in rows:
        return np.argsort(groups, kind="stable")
    return np.lexsort([rows["start"].groupby(groups).ffill().fillna(-np.inf), groups])


def _joined(texts: pd.Series, begins: np.ndarray) -> pd.Series:
    """Runs of texts as one text each: with spaces between them, but not within a script that has none."""
    parts = strings(texts)
    glued = pc.match_substring_regex(parts, f"^{_UNSPACED}").to_numpy(zero_copy_only=False)
    glued &= np.roll(pc.match_substring_regex(parts, f"{_UNSPACED}$").to_numpy(zero_copy_only=False), 1)
    nothing = pa.scalar("", pa.large_string())
    spaces = pa.array(["", " "], pa.large_string()).take((~(glued | begins)).astype(np.int8))
    runs = pa.LargeListArray.from_arrays(
        np.append(np.flatnonzero(begins), len(begins)), pc.binary_join_element_wise(spaces, parts, nothing)
    )
    return even_spacing(pc.binary_join(runs, nothing).to_pandas())


def _all_codes(column: pd.Series, runs: np.ndarray) -> pd.Series:
    """For each run of rows, their distinct codes in one cell."""
    codes = pd.DataFrame({"run": runs, "code": as_labels(column).str.split(BETWEEN_CODES)}).explode("code")
    codes = codes.dropna().drop_duplicates()
    cells = (codes["code"] + BETWEEN_CODES).astype(object).groupby(codes["run"]).sum()
    return cells.astype("str").str.removesuffix(BETWEEN_CODES).reindex(range(runs[-1] + 1))


def merge_runs(rows: pd.DataFrame, begins: np.ndarray, codes: Collection[str] = ()) -> tuple[pd.DataFrame, list[str]]:
    """A row for each run of rows, and the columns that varied within a run.

    Texts and `codes` are joined, times spanned, and the first topic kept. Any other column is empty where rows differ.
    """
    rows, runs = rows.reset_index(drop=True), np.cumsum(begins) - 1
    merged, varied = rows[begins].reset_index(drop=True), []
    for name in rows:
        if name in ("text", "raw_text"):
            merged[name] = _joined(rows[name], begins)
        elif name in ("start", "end"):
            merged[name] = rows[name].groupby(runs).agg("min" if name == "start" else "max")
        elif name not in ("topic", _STRETCH):
            differs = _changes(pd.factorize(rows[name])[0] + 1) & ~begins
            if differs.any() and name in codes:
                merged[name] = _all_codes(rows[name], runs)
            elif differs.any():
                column = merged[name].astype("boolean") if merged[name].dtype == bool else merged[name]
                merged[name] = column.mask(np.bincount(runs, differs) > 0)
                varied.append(name)
    return merged, varied


def from_words(words: pd.DataFrame, keep_markup: bool, utterance: str | None = None) -> Transcript:
    """Utterances from a row a word: as the column `utterance` groups them, else IPUs, else runs of one speaker."""
    words = words.assign(word=words["word"].str.strip())
    spoken = words["word"] if keep_markup else without_markup(words["word"])[0]
    wanted = ((count_words(spoken) > 0) & ~spoken.isin(_SILENCES)) | spoken.str.fullmatch(r"[.,;:?!。、，？！]+")
    words = words[wanted]
    timed = "start" in words and "end" in words
    groups = _codes(words, ["dialogue", "speaker"] if timed else ["dialogue"])
    words = words.iloc[time_order(words, groups)].reset_index(drop=True)
    begins = _changes(_codes(words, ["dialogue", "speaker", *([utterance] if utterance else [])]))
    if not utterance:
        begins |= (_pauses(words, np.cumsum(begins)) > IPU_PAUSE) & (count_words(words["word"]) > 0)
    own = [name for name in ("word", "start", "end", "language", "pos") if name in words]
    rows = words.rename(columns={"word": "text"}).drop(columns=["language", "pos", "word_index"], errors="ignore")
    utterances, varied = merge_runs(rows, begins)
    return Transcript(utterances.drop(columns=varied), words[own + varied].assign(row=np.cumsum(begins) - 1))


def _split_at_pauses(rows: pd.DataFrame, details: pd.DataFrame) -> pd.DataFrame:
    """The utterances cut wherever their words' times show a pause, and trimmed to those times."""
    words, counts = split_words(rows["text"])
    owner = np.repeat(np.arange(len(rows)), counts)
    timed = details[["start", "end"]].assign(text=pd.array(words, dtype="str"))
    begins = _changes(owner) | (_pauses(timed, owner) > IPU_PAUSE)
    pieces, owner = merge_runs(timed, begins)[0], owner[begins]
    cut = rows.iloc[owner].reset_index(drop=True)
    is_part = np.bincount(owner, minlength=len(rows))[owner] > 1
    for name in ("text", "raw_text") if "raw_text" in rows else ("text",):
        cut[name] = cut[name].mask(is_part, pieces["text"])
    for name in ("start", "end"):
        cut[name] = pieces[name].fillna(cut[name]) if name in cut else pieces[name]
    return pd.concat([cut.set_axis(owner), rows[counts == 0]]).sort_index(kind="stable").reset_index(drop=True)


def _merge(rows: pd.DataFrame, unit: str, codes: Collection[str]) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    """Rows in order of time as IPUs or turns, still in that order; their words' new order; the columns that varied."""
    counts = count_words(rows["text"])
    runs = _codes(rows, ["dialogue", "speaker", *([_STRETCH] if unit == "turn" else [])])
    if unit == "turn":
        runs[counts > 0] = np.cumsum(_changes(runs[counts > 0]))
    runs[counts == 0] = runs.max() + 1 + np.arange(np.count_nonzero(counts == 0))
    order = np.argsort(runs, kind="stable")
    pauses = _pauses(rows.iloc[order], runs[order])
    begins = _changes(runs[order]) | (~(pauses <= IPU_PAUSE) if unit == "ipu" else pauses >= TURN_PAUSE)
    # Each unit takes the place of its first row.
    places = order[begins][np.cumsum(begins) - 1]
    order = order[np.argsort(places, kind="stable")]
    merged, varied = merge_runs(rows.iloc[order], _changes(np.sort(places)), codes)
    return merged, _word_order(counts, order), varied


def _word_order(counts: np.ndarray, order: np.ndarray) -> np.ndarray:
    return ranges(firsts_of(counts)[order], counts[order])


def regroup(
    utterances: pd.DataFrame, details: pd.DataFrame | None, unit: str, stretches: pd.Series, *, codes: Collection[str]
) -> tuple[pd.DataFrame, pd.DataFrame | None, list[str]]:
    """The corpus in IPUs or turns, its words' details in their new order, and the columns that lost values.

    An utterance with no words keeps its row, and neither joins nor ends a unit. `stretches` numbers the stretches
    between rows that were left out, which no turn spans.
    """
    if "text" not in utterances:
        raise OptionError(f"--unit {unit} joins text, and the input has none. Leave it out")
    rows = utterances.drop(columns=_OF_ONE_ROW, errors="ignore").assign(**{_STRETCH: stretches}).reset_index(drop=True)
    if details is not None and "start" in details and "end" in details:
        rows = _split_at_pauses(rows, details)
    timed = "start" in rows and "end" in rows
    if unit == "ipu" and not timed:
        raise OptionError("--unit ipu needs start and end times, and the input has none. --unit turn needs none")
    order = time_order(rows, _codes(rows, ["dialogue"]))
    rows, words = rows.iloc[order], _word_order(count_words(rows["text"]), order)
    lost: list[str] = []
    for step in dict.fromkeys(["ipu", unit] if timed else [unit]):
        rows, moved, varied = _merge(rows, step, codes)
        words, lost = words[moved], lost + varied
    rows = rows.drop(columns=_STRETCH)
    return rows, None if details is None else details.iloc[words].reset_index(drop=True), list(dict.fromkeys(lost))
