"""The explorer's data: each dialogue's utterances and words, as short lists."""

import math
from typing import Any

import numpy as np
import pandas as pd

from infotalk.corpus.words import count_words, word_spans
from infotalk.report.plots import dialogue_colours, role_colours
from infotalk.store.records import Details
from infotalk.store.tables import Tables

_TOPIC_POSITIONS = {"labelled": "topic_position", "automatic": "topic_auto_position"}
# About 12 MB of page, which a browser opens at once.
MOST_WORDS, MOST_UTTERANCES = 500_000, 60_000
_VALUES = {
    "h_context_norm": "In context, for its length",
    "h_alone_norm": "Alone, for its length",
    "h_context": "In context, in bits a {per}",
    "h_alone": "Alone, in bits a {per}",
    "mi": "Saved by the context, in bits a {per}",
    "ig": "Information gain, in bits a token",
}


def _numbers(values: Any, decimals: int) -> list[float | None]:
    rounded = pd.Series(values).to_numpy(float, na_value=np.nan).round(decimals)
    return [value if math.isfinite(value) else None for value in rounded.tolist()]


def _rows_shown(table: pd.DataFrame, with_text: bool) -> int:
    """As many whole dialogues as fit, or else the opening of the first."""
    head = table.head(MOST_UTTERANCES)
    fitting = int((count_words(head["text"]).cumsum() <= MOST_WORDS).sum()) if with_text else len(head)
    if fitting == len(table):
        return fitting
    return int((table["dialogue"].head(fitting) != table["dialogue"].iloc[fitting]).sum()) or fitting


def _value_labels(table: pd.DataFrame, details: Details) -> dict[str, str]:
    """The columns on offer, first the one in which peaks were looked for."""
    per = details["information"]["per"] if "information" in details else "word"
    numeric = table.select_dtypes("number")
    names = [details["peaks"]["value"] if "peaks" in details else "", *_VALUES]
    return {
        name: _VALUES[name].format(per=per) if name in _VALUES else name
        for name in names
        if name in numeric and numeric[name].notna().any()
    }


def _word_bits(tables: Tables, count: int) -> dict[str, list[float | None]]:
    """The bits of the corpus's first words, under `alone` and `context` where the model gave them."""
    names = [name for name in ("bits_alone", "bits_context") if name in tables.columns("words")]
    pieces = []
    for piece in tables.pieces("words") if names else ():
        pieces.append(piece[names])
        if sum(map(len, pieces)) >= count:
            break
    bits = pd.concat(pieces).head(count).dropna(axis=1, how="all") if pieces else pd.DataFrame()
    return {name.removeprefix("bits_"): _numbers(column, 1) for name, column in bits.items()}


def _automatic_label(number: int, words: Any, probability: Any) -> str:
    """`Automatic topic 2: oven, dough (boundary strength 0.64)`. Older results have neither words nor probabilities."""
    telling = f": {words}" if pd.notna(words) and words else ""
    likely = f" (boundary strength {probability:.2f})" if pd.notna(probability) else ""
    return f"Automatic topic {number}{telling}{likely}"


def _topics(rows: pd.DataFrame) -> dict[str, list[tuple[int, str, int]]]:
    """For each kind of topic that the dialogue has: each topic's first row, its label, and the row after its last."""
    topics = {}
    for kind, column in _TOPIC_POSITIONS.items():
        if column not in rows or not len(starts := np.flatnonzero(rows[column].eq(1).fillna(False))):
            continue
        inside = np.flatnonzero(rows[column].notna())
        ends = inside[np.searchsorted(inside, [*starts[1:], len(rows)]) - 1] + 1
        if kind == "labelled" and "topic" in rows:
            names = rows["topic"].iloc[starts].astype("str").fillna("")
            labels = [f"Topic {name}" if name.isdigit() else name for name in names]
        elif kind == "automatic":
            firsts = rows.reindex(columns=["topic_auto_words", "topic_auto_probability"]).iloc[starts]
            labels = [_automatic_label(number, *first) for number, first in enumerate(firsts.to_numpy(), 1)]
        else:
            labels = [f"Labelled topic {number + 1}" for number in range(len(starts))]
        topics[kind] = list(zip(starts.tolist(), labels, ends.tolist(), strict=True))
    return topics


def _dialogue(
    name: str, rows: pd.DataFrame, *, values: list[str], decimals: int, of_role: dict[str, str]
) -> dict[str, Any]:
    codes, speakers = pd.factorize(rows["speaker"])
    timed = "start" in rows and rows["start"].notna().all() and rows["start"].nunique() > 1
    return {
        "name": name,
        "speakers": list(speakers),
        "colours": list(speakers.map(dialogue_colours(rows, of_role))),
        "speaker": codes.tolist(),
        "start": _numbers(rows["start"], 2) if timed else None,
        "values": {value: _numbers(rows[value], decimals) for value in values},
        "peaks": np.flatnonzero(rows["is_peak"].fillna(False)).tolist() if "is_peak" in rows else [],
        "topics": _topics(rows),
    }


def _add_words(dialogues: list[dict[str, Any]], table: pd.DataFrame, tables: Tables) -> None:
    """Give each dialogue its utterances, as lists of words that add up to their text, and those words' bits."""
    spans, counts = word_spans(table["text"])
    words = spans.to_pylist()
    ends = np.append(0, counts.cumsum()).tolist()
    bits = _word_bits(tables, len(words))
    texts = table["text"].fillna("").tolist()
    rows = range(0)
    for dialogue in dialogues:
        rows = range(rows.stop, rows.stop + len(dialogue["speaker"]))
        # A row without words keeps its text, such as a laugh, as a string in place of a list.
        dialogue["words"] = [words[ends[n] : ends[n + 1]] or texts[n] for n in rows]
        dialogue["bits"] = {kind: values[ends[rows.start] : ends[rows.stop]] for kind, values in bits.items()}


def explorer_data(tables: Tables, details: Details, *, with_text: bool) -> dict[str, Any]:
    """What the page's script draws.

    Without text, the words' bits and counts go too, and values are coarser: anyone who has the model
    could work the words out from them.
    """
    whole = tables["utterances"]
    with_text = with_text and "text" in whole
    table = whole.head(_rows_shown(whole, with_text))
    labels = _value_labels(whole, details)
    of_role = role_colours(whole)
    decimals = 3 if with_text or "text" not in whole else 1
    dialogues = [
        _dialogue(str(name), rows, values=list(labels), decimals=decimals, of_role=of_role)
        for name, rows in table.groupby("dialogue", sort=False)
    ]
    if with_text:
        _add_words(dialogues, table, tables)
    return {
        "values": list(labels.items()),
        "peaksOf": details["peaks"]["value"] if "peaks" in details else None,
        "dialogues": dialogues,
        "shown": len(table),
        "total": len(whole),
    }
