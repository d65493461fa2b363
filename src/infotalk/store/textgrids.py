"""Results as TextGrid tiers, which Praat opens and ELAN imports."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from infotalk.store.tables import Tables

SCORES_OF_UTTERANCES = ("h_alone", "h_context", "mi", "h_alone_norm", "h_context_norm", "ig", "ig_adjusted", "value")
LABEL_TIERS = {"topic": "topic", "topic_auto": "topic_auto", "is_peak": "peak labels"}
SCORES_OF_WORDS = ("bits_alone", "bits_context")
_NO_WORDS = "[unintelligible]"  # markup, so that it is read back as an utterance with no words
_SHORTEST = 0.001  # seconds, ELAN's finest step
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)

Entries = list[tuple[float, float, str]]


def _without_overlap(rows: pd.DataFrame) -> pd.DataFrame:
    """The timed rows as a tier can hold them: each ends before the next starts, and lasts a moment at least."""
    rows = rows.dropna(subset=["start", "end"]).sort_values("start", kind="stable")
    steps = np.arange(len(rows)) * _SHORTEST
    starts = np.round(np.maximum.accumulate(rows["start"].clip(lower=0).to_numpy() - steps) + steps, 6)
    ends = np.minimum(np.maximum(rows["end"].to_numpy(), starts + _SHORTEST), np.append(starts[1:], np.inf))
    return rows.assign(start=starts, end=np.round(ends, 6))


def _entries(rows: pd.DataFrame, column: str) -> Entries:
    values = rows[column]
    if values.dtype.kind == "b":
        values = values.map({True: column.removeprefix("is_")})
    elif values.dtype.kind == "f":
        values = values.map("{:.4g}".format, na_action="ignore")
    spans = zip(rows["start"], rows["end"], values, strict=True)
    return [
        (start, end, str(value)) for start, end, value in spans if not pd.isna(value) and value != "" and start < end
    ]


def _tiers(utterances: pd.DataFrame, words: pd.DataFrame | None) -> Iterator[tuple[str, Entries]]:
    if {"audio_file", "audio_channel"} <= set(utterances):
        # Speech that was heard keeps its interval, to be filled in by hand.
        texts = utterances.reindex(columns=["text"])["text"].astype("str")
        utterances = utterances.assign(text=texts.mask(texts.fillna("") == "", _NO_WORDS))
    for speaker, own in utterances.groupby("speaker", sort=False):
        levels = [(own, {"text": "text", **{name: name for name in SCORES_OF_UTTERANCES}, **LABEL_TIERS})]
        if words is not None:
            said = words[words["position"].isin(own["position"])]
            levels.append((said, {"word": "words", **{name: name for name in SCORES_OF_WORDS}}))
        for rows, names in levels:
            rows = _without_overlap(rows)
            for column in (column for column in names if column in rows):
                if entries := _entries(rows, column):
                    yield f"{speaker} - {names[column]}", entries


def file_name(dialogue: str, ending: str, taken: set[str]) -> str:
    """A name that is safe on every system, and that differs from the others by more than its case."""
    stem = re.sub(r"[^\w .-]|^[. ]|[. ]$", "_", dialogue.encode()[:150].decode(errors="ignore"))
    name = stem = f"_{stem}" if _DEVICES.match(stem) else stem
    while name.casefold() in taken:
        name = f"{stem}_{len(taken) + 1}" if name == stem else f"{name}_"
    taken.add(name.casefold())
    return name + ending


def _timed_words(tables: Tables) -> pd.DataFrame | None:
    if not {"start", "end"} <= set(columns := tables.columns("words")):
        return None
    wanted = [name for name in ("dialogue", "position", "word", "start", "end", *SCORES_OF_WORDS) if name in columns]
    return pd.concat([piece[wanted].dropna(subset="start") for piece in tables.pieces("words")], ignore_index=True)


def export_textgrids(tables: Tables, folder: Path) -> None:
    """Write a TextGrid a dialogue: for each speaker a tier of text, of words, and of each score. Times are needed."""
    from praatio.textgrid import IntervalTier, Textgrid

    if not {"start", "end"} <= set(tables.columns("utterances")):
        return
    words = _timed_words(tables)
    places = {} if words is None else words.groupby("dialogue").indices
    taken: set[str] = set()
    for dialogue, utterances in tables["utterances"].groupby("dialogue", sort=False):
        tiers = dict(_tiers(utterances, None if words is None else words.iloc[places.get(dialogue, [])]))
        if tiers:
            end = max(entries[-1][1] for entries in tiers.values())
            grid = Textgrid(0, end)
            for name, entries in tiers.items():
                grid.addTier(IntervalTier(name, entries, 0, end))
            folder.mkdir(exist_ok=True)
            grid.save(
                str(folder / file_name(str(dialogue), ".TextGrid", taken)), "long_textgrid", includeBlankSpaces=True
            )
