"""The explorer's data: each dialogue's utterances and words, as short lists.

A corpus may have thousands of short dialogues, so each list is made once for the whole table, and then cut.
"""

import math
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from infotalk.catalogue.measures import measure_label, measure_of
from infotalk.corpus.arrays import run_starts
from infotalk.corpus.readers.time_units import EPOCH
from infotalk.corpus.words import count_words, word_spans
from infotalk.report.plots import colours_by_role, role_colours
from infotalk.store.records import Details
from infotalk.store.tables import Tables

# About 12 MB of page, which a browser opens at once.
MOST_WORDS, MOST_UTTERANCES = 500_000, 60_000
# For each kind of topic, the columns of an utterance's position in it and of its speaker's role in it.
_TOPIC_COLUMNS = {"labelled": ("topic_position", "topic_role"), "automatic": ("topic_auto_position", "topic_auto_role")}
_MARKS = {
    "is_question": "question",
    "is_backchannel": "backchannel",
    "is_repair": "asks for repair",
    "is_interruption": "interruption",
}
_VALUES = ("h_context_norm", "h_alone_norm", "h_context", "h_alone", "mi", "ig")
# Which of a word's bits shade it when a value is chosen. For any other value, they are its bits in context.
_SHADINGS = {"h_alone_norm": "alone", "h_alone": "alone", "bits_alone": "alone", "mi": "saved"}

_Dialogue = dict[str, Any]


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


def _unit(column: str, details: Details) -> str:
    """The unit that is written after a value, if it is one in bits."""
    measure = measure_of(column)
    if measure is None or not measure.unit.startswith("bits") or "information" not in details:
        return ""
    return measure.unit.replace("word", details["information"]["per"])


def _values_on_offer(table: pd.DataFrame, details: Details) -> list[dict[str, str]]:
    """The columns that the chart can draw, first the one in which peaks were looked for."""
    names = dict.fromkeys([details["peaks"]["value"], *_VALUES] if "peaks" in details else _VALUES)
    numeric = table.select_dtypes("number")
    return [
        {
            "name": name,
            "label": measure_label(name),
            "unit": _unit(name, details),
            "shading": _SHADINGS.get(name, "context"),
        }
        for name in names
        if name in numeric and numeric[name].notna().any()
    ]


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


def _rows_where(condition: pd.Series) -> np.ndarray:
    return np.flatnonzero(condition.to_numpy(bool, na_value=False))


def _topic_labels(kind: str, openings: pd.DataFrame, numbers: list[int]) -> list[str]:
    """`openings` are the topics' first rows, and `numbers` count the topics within each dialogue."""
    if kind == "automatic":
        facts = openings.reindex(columns=["topic_auto_words", "topic_auto_probability"]).to_numpy()
        return [_automatic_label(number, *own) for number, own in zip(numbers, facts, strict=True)]
    if "topic" not in openings:
        return [f"Labelled topic {number}" for number in numbers]
    return [f"Topic {name}" if name.isdigit() else name for name in openings["topic"].astype("str").fillna("").tolist()]


def _add_topics(dialogues: list[_Dialogue], table: pd.DataFrame, bounds: np.ndarray, kind: str) -> None:
    """Each topic is its first row, the row after its last, its label, and its initiator if it has one."""
    position, role = _TOPIC_COLUMNS[kind]
    if position not in table:
        return
    starts, inside = _rows_where(table[position].eq(1)), _rows_where(table[position].notna())
    owners = np.searchsorted(bounds, starts, side="right") - 1
    limits = np.minimum(np.append(starts[1:], len(table)), bounds[owners + 1])
    ends = inside[np.searchsorted(inside, limits) - 1] + 1
    numbers = np.arange(len(starts)) - np.searchsorted(owners, owners) + 1
    labels = _topic_labels(kind, table.iloc[starts], numbers.tolist())
    initiating = np.append(_rows_where(table[role].eq("initiator")) if role in table else [], len(table)).astype(int)
    initiators = initiating[np.searchsorted(initiating, starts)]
    places = np.column_stack([starts, ends, initiators]) - bounds[owners, np.newaxis]
    for owner, (first, end, initiator), label in zip(owners.tolist(), places.tolist(), labels, strict=True):
        dialogue = dialogues[owner]
        speaker = dialogue["speaker"][initiator] if initiator < end else None
        dialogue["topics"].setdefault(kind, []).append((first, end, label, speaker))


def _add_peaks(dialogues: list[_Dialogue], table: pd.DataFrame, bounds: np.ndarray) -> None:
    rows = _rows_where(table["is_peak"])
    owners = np.searchsorted(bounds, rows, side="right") - 1
    for owner, row in zip(owners.tolist(), (rows - bounds[owners]).tolist(), strict=True):
        dialogues[owner]["peaks"].append(row)


def _add_tags(
    dialogues: list[_Dialogue], table: pd.DataFrame, bounds: np.ndarray, code_columns: list[str]
) -> list[dict[str, str]]:
    """Give each utterance its marks and codes, as places in the list of tags that is returned."""
    tags: list[dict[str, str]] = []
    of_row: list[list[int]] = [[] for _ in range(len(table))]
    for column, label in _MARKS.items():
        if column in table:
            for row in _rows_where(table[column]).tolist():
                of_row[row].append(len(tags))
            tags.append({"kind": "marked", "label": label})
    for column in code_columns:
        cells = table[column].convert_dtypes().astype("str").str.strip()
        numbers, labels = pd.factorize(cells.where(cells != ""))
        for row, number in enumerate(numbers.tolist()):
            if number >= 0:
                of_row[row].append(len(tags) + number)
        tags += [{"kind": "coded", "label": f"{column}: {label}"} for label in labels]
    for dialogue, (first, end) in zip(dialogues, pairwise(bounds.tolist()), strict=True):
        dialogue["tags"] = of_row[first:end]
    return tags


def _code_columns(table: pd.DataFrame, details: Details) -> list[str]:
    columns = [book["column"] for book in details.get("codes", {}).get("codebooks", [])]
    return [column for column in columns if column in table and column not in _MARKS]


def _add_words(dialogues: list[_Dialogue], table: pd.DataFrame, bounds: np.ndarray, tables: Tables) -> None:
    """Give each dialogue its utterances, as lists of words that add up to their text, and those words' bits."""
    spans, counts = word_spans(table["text"])
    words = spans.to_pylist()
    word_bounds = np.append(0, counts.cumsum()).tolist()
    bits = _word_bits(tables, len(words))
    texts = table["text"].fillna("").tolist()
    # A row without words keeps its text, such as a laugh, as a string in place of a list.
    of_row = [words[first:end] or text for (first, end), text in zip(pairwise(word_bounds), texts, strict=True)]
    for dialogue, (first, end) in zip(dialogues, pairwise(bounds.tolist()), strict=True):
        dialogue["words"] = of_row[first:end]
        dialogue["bits"] = {kind: values[word_bounds[first] : word_bounds[end]] for kind, values in bits.items()}


def _starts(table: pd.DataFrame, bounds: np.ndarray, *, with_text: bool) -> list[float | None]:
    """When each utterance starts. A recording's times stay as they are, so that the reader can find the place in it.

    Dates count from their dialogue's beginning. So do all times without text, since a time of day can identify a talk.
    """
    if "start" not in table or table.empty:
        return []
    starts = table["start"].to_numpy(float, na_value=np.nan)
    beginnings = np.repeat(np.fmin.reduceat(starts, bounds[:-1]), np.diff(bounds))
    return _numbers(np.where((beginnings < EPOCH) & with_text, starts, starts - beginnings), 2)


def _dialogues(
    table: pd.DataFrame,
    bounds: np.ndarray,
    *,
    starts: list[float | None],
    values: dict[str, list[float | None]],
    of_role: dict[str, str],
) -> list[_Dialogue]:
    """Who speaks each utterance, when, and with what `values`. A dialogue's rows lie between two `bounds`."""
    names, speakers = (table[column].astype("str").tolist() for column in ("dialogue", "speaker"))
    roles = table["role"].tolist() if "role" in table else [None] * len(table)
    dialogues = []
    for first, end in pairwise(bounds.tolist()):
        role_of: dict[str, Any] = {}
        for speaker, role in zip(speakers[first:end], roles[first:end], strict=True):
            role_of.setdefault(speaker, role)
        number_of = {speaker: number for number, speaker in enumerate(role_of)}
        colours = colours_by_role(role_of, of_role)
        has_times = len(set(starts[first:end]) - {None}) > 1
        dialogues.append(
            {
                "name": names[first],
                "speakers": list(role_of),
                "colours": [colours[speaker] for speaker in role_of],
                "speaker": [number_of[speaker] for speaker in speakers[first:end]],
                "start": starts[first:end] if has_times else None,
                "values": {name: column[first:end] for name, column in values.items()},
                "peaks": [],
                "topics": {},
            }
        )
    return dialogues


def explorer_data(tables: Tables, details: Details, *, with_text: bool) -> dict[str, Any]:
    """What the page's script draws.

    Without text, the words' bits and counts go too, and values are coarser: anyone who has the model
    could work the words out from them. So do the marks and codes, which tell what each utterance said.
    """
    whole = tables["utterances"]
    with_words = with_text and "text" in whole
    table = whole.head(_rows_shown(whole, with_words))
    bounds = np.append(run_starts(table["dialogue"].astype("str")), len(table))
    on_offer = _values_on_offer(whole, details)
    decimals = 3 if with_text or "text" not in whole else 1
    values = {value["name"]: _numbers(table[value["name"]], decimals) for value in on_offer}
    starts = _starts(table, bounds, with_text=with_text)
    dialogues = _dialogues(table, bounds, starts=starts, values=values, of_role=role_colours(whole))
    for kind in _TOPIC_COLUMNS:
        _add_topics(dialogues, table, bounds, kind)
    if "is_peak" in table:
        _add_peaks(dialogues, table, bounds)
    if with_words:
        _add_words(dialogues, table, bounds, tables)
    tags = _add_tags(dialogues, table, bounds, _code_columns(table, details)) if with_text else []
    return {
        "values": on_offer,
        "peaksOf": details["peaks"]["value"] if "peaks" in details else None,
        "tags": tags,
        "dialogues": dialogues,
        "shown": len(table),
        "total": len(whole),
    }
