"""Transcripts put together as one table: cleaned, checked and in order."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import SAMPLE, firsts_of, run_codes
from infotalk.corpus.files import Log
from infotalk.corpus.markup import even_spacing, unknown_marks, without_markup
from infotalk.corpus.readers.cells import as_text
from infotalk.corpus.readers.columns import quoted
from infotalk.corpus.spellings import spelt_alike
from infotalk.corpus.transcript import UNKNOWN, Transcript
from infotalk.corpus.words import count_words
from infotalk.errors import InputError, Note

_SORTING = ["sort_file", "position", "sort_time"]
_SHOWN = 8
_INITIALS = re.compile(r"[A-Z](?:\.?[A-Z\d])?\.?|[a-z]\.?[a-z\d]\.?")  # `a` beside `A`, or `Aa` beside `AA`, may be two


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """The frames as one. A column of numbers in one file and of text in another is text."""
    table = pd.concat(frames, ignore_index=True)
    table.columns = table.columns.astype("str")
    for name in (name for name, dtype in table.dtypes.items() if pd.api.types.is_object_dtype(dtype) and frames[1:]):
        column = table[name].convert_dtypes()
        table[name] = column if column.dtype.kind in "iufb" else as_text(table[name])
    return table


def _commonest(counts: Counter[str]) -> str:
    shown = ", ".join(f"{text[:40]} ({count:,})" for text, count in counts.most_common(_SHOWN))
    return shown + (f" and {len(counts) - _SHOWN:,} more" if len(counts) > _SHOWN else "")


def _cleaned(table: pd.DataFrame, is_clean: np.ndarray, keep_markup: bool, log: Log) -> pd.DataFrame:
    """The table with `text` as it will be scored, and `raw_text` if that differs anywhere."""
    text = raw = even_spacing(table["text"].fillna("") if table["text"].hasnans else table["text"])
    if "raw_text" in table:
        raw, is_clean = table["raw_text"].fillna(text), is_clean | table["raw_text"].notna().to_numpy()
    if keep_markup:
        text = even_spacing(raw)
    elif not is_clean.all():
        marked = text.mask(is_clean, "") if is_clean.any() else text
        spoken, removed, kept = without_markup(marked, run_codes(table["dialogue"]))
        text = text.where(is_clean, spoken) if is_clean.any() else spoken
        if removed and not count_words(text.head(SAMPLE)).any() and not count_words(text).any():
            raise InputError(f"no words are left without the markup, {_commonest(removed)}. To score it: --keep-markup")
        if removed:
            log.notes.append(Note("markup", "", f"removed {_commonest(removed)}"))
        if kept:
            log.notes.append(Note("markup", "", f"kept as speech, without the brackets: {_commonest(kept)}"))
        if marks := unknown_marks(text):
            why = f"{quoted(marks)} often stands inside words and stays there, as it is no mark that is known"
            log.notes.append(Note("markup", "", f"{why}. If it is not spelling, remove it, or it will be scored"))
    table = table.assign(text=text, raw_text=raw)
    return table.drop(columns="raw_text") if text is raw or text.equals(raw) else table


def _in_order(table: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Each dialogue's rows together: by the source's own numbering if it has one, else by start."""
    dialogues = run_codes(table["dialogue"])
    keys = table.reindex(columns=[name for name in [*_SORTING, "start"] if name in table]).astype(float)
    within = np.zeros(len(table))
    if times := [name for name in ("start", "sort_time") if name in keys]:
        time = keys[times[-1]].fillna(keys[times[0]])
        within = (time.groupby(dialogues).ffill().fillna(-np.inf) if time.hasnans else time).to_numpy()
    if "position" in keys:
        within = np.where(keys["position"].isna(), within, keys["position"])
    files = keys["sort_file"].fillna(0).to_numpy() if "sort_file" in keys else np.zeros(len(table))
    table = table.drop(columns=_SORTING, errors="ignore")
    steps = np.diff(dialogues)
    if (steps >= 0).all() and not files.any() and (within[1:] >= within[:-1])[steps == 0].all():
        return table
    if "start" in keys:
        # Putting speakers' rows together in time is expected. One speaker's clock going back is not.
        own = keys["start"].where(within == keys["start"]).groupby([dialogues, files, table["speaker"]]).diff() < 0
        if own.any():
            where = f"{table['dialogue'].iloc[own.argmax()]}, of {len(np.unique(dialogues[own])):,} such dialogues"
            why = "rows were put in order of start. To keep the file's order, number them in a column named position"
            log.notes.append(Note("order", where, why))
    return table.iloc[np.lexsort([within, files, dialogues])]


def _checked_times(table: pd.DataFrame, log: Log) -> pd.DataFrame:
    table = table.drop(columns=[name for name in ("start", "end") if name in table and table[name].isna().all()])
    if "start" in table and "end" in table and (backward := table["end"] < table["start"]).any():
        where = f"{backward.sum():,} of the utterances, first in {table['dialogue'][backward.idxmax()]}"
        log.notes.append(Note("end", where, "left empty, since it is before the start"))
        table["end"] = table["end"].mask(backward)
    return table


def _unify_speakers(table: pd.DataFrame, log: Log) -> None:
    """`Ana` and `ANA` in one dialogue are one speaker, and so are `jk`, `JK` and `J.K.`."""
    labels = table["speaker"].unique().tolist()
    initials = {label: ".".join(label.replace(".", "").upper()) + "." for label in labels if _INITIALS.fullmatch(label)}
    keys = {label: initials.get(label, label) for label in labels}
    groups = {key: group[0] for group in spelt_alike(dict.fromkeys(keys.values())) for key in group}
    keys = {label: groups.get(key, key) for label, key in keys.items()}
    n_spellings = Counter(keys.values())
    if not (alike := [label for label, key in keys.items() if n_spellings[key] > 1]):
        return
    rows = table.loc[table["speaker"].isin(alike), ["dialogue", "speaker"]]
    people = rows.groupby(["dialogue", rows["speaker"].map(keys)])["speaker"]
    unified = people.transform(lambda spellings: Counter(spellings).most_common(1)[0][0])
    if len(changed := rows["speaker"][unified != rows["speaker"]].unique()):
        log.notes.append(Note("speaker", quoted(changed), "read as the same name spelt in another way"))
        table.loc[rows.index, "speaker"] = unified


def _with_roles(table: pd.DataFrame) -> pd.DataFrame:
    """Roles that the files declare count if they tell speakers apart in most dialogues. Often all are "Adult"."""
    declared = table.pop("declared_role")
    kinds = declared.groupby(table["dialogue"]).nunique()
    if (kinds[kinds > 0] > 1).mean() > 0.5:
        table["role"] = table["role"].fillna(declared) if "role" in table else declared
    return table


def _note_copies(table: pd.DataFrame, log: Log) -> None:
    """Two speakers who say the same things at the same moments are one channel read twice."""
    if "start" not in table or "text" not in table:
        return
    starts = table["start"].to_numpy()
    rows = np.flatnonzero(starts[1:] == starts[:-1])
    first, second = (table[["dialogue", "speaker", "text"]].iloc[at].reset_index(drop=True) for at in (rows, rows + 1))
    same = first == second
    copies = first["dialogue"][same["dialogue"] & same["text"] & ~same["speaker"]].value_counts()
    if len(copies := copies[copies > 2]):
        sizes = table["dialogue"].value_counts()
        why = "over a third of its rows are another speaker's too, with the same text and start. Check the source"
        log.notes += [Note("copied speech", name, why) for name, count in copies.items() if 6 * count > sizes[name]]


def _given_words(transcripts: list[Transcript], sizes: np.ndarray) -> pd.DataFrame | None:
    given = [transcript.words for transcript in transcripts if transcript.words is not None]
    if not given:
        return None
    words = _stacked(given)
    befores = firsts_of(sizes)[[transcript.words is not None for transcript in transcripts]]
    return words.assign(row=words["row"] + np.repeat(befores, list(map(len, given))))


def assemble(transcripts: list[Transcript], keep_markup: bool, log: Log) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """All utterances, and the words that the sources give, whose `row` refers to the utterances' index."""
    table = _stacked([transcript.utterances for transcript in transcripts])
    sizes = np.array([len(transcript.utterances) for transcript in transcripts])
    if any(transcript.dialogue for transcript in transcripts):
        names = (
            pd.Series([transcript.dialogue for transcript in transcripts], dtype="str")
            .repeat(sizes)
            .set_axis(table.index)
        )
        table["dialogue"] = table["dialogue"].fillna(names) if "dialogue" in table else names
    if table["speaker"].hasnans:
        table["speaker"] = table["speaker"].fillna(UNKNOWN)
    _unify_speakers(table, log)
    if (nobody := table["speaker"] == UNKNOWN).any():
        where = f"{nobody.sum():,} of the utterances, first in {table['dialogue'][nobody.idxmax()]}"
        log.notes.append(Note("speaker", where, f'none is named, so they count as one speaker, "{UNKNOWN}"'))
    if "declared_role" in table:
        table = _with_roles(table)
    if "is_cue" in table:
        table["is_cue"] = table["is_cue"].isin([True])
    if "language" in table and table["language"].isna().all():
        table = table.drop(columns="language")
    is_clean = np.repeat([transcript.is_clean for transcript in transcripts], sizes)
    if "text" in table:
        table = _cleaned(table, is_clean, keep_markup, log)
    words = _given_words(transcripts, sizes)
    if words is not None and not keep_markup:
        words["word"] = words["word"].where(is_clean[words["row"]], without_markup(words["word"])[0])
    table = _in_order(_checked_times(table, log), log)
    _note_copies(table, log)
    return table, words
