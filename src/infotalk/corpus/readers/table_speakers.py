"""Speakers that a table does not give plainly: inside its text, or with a colon or a counter after the name."""

import re
from collections import defaultdict

import pandas as pd

from infotalk.corpus.arrays import first_cells
from infotalk.corpus.readers.speaker_labels import carry_names, split_labels
from infotalk.corpus.readers.turns import split_turns

_COUNTED = re.compile(r"(.*[^\W\d_].*)[._-](\d+)")


def _are_counted(labels: list[str]) -> bool:
    """Whether the labels are a few names, each with a number that counts that person's utterances: `Ana.1`."""
    counts = defaultdict(list)
    for label in labels:
        if not (match := _COUNTED.fullmatch(label)):
            return False
        counts[match[1]].append(int(match[2][:9]))
    count_up = all(numbers == sorted(set(numbers)) for numbers in counts.values())
    return count_up and 1 < len(counts) <= len(labels) / 2


def plain_names(speakers: pd.Series) -> pd.Series:
    labels = [label for label in first_cells(speakers) if label]
    if labels and all(label.endswith(":") for label in labels):
        return speakers.str.removesuffix(":").str.strip()
    return speakers.str.replace(r"[._-]\d+$", "", regex=True) if _are_counted(labels) else speakers


def _a_dialogue_a_cell(table: pd.DataFrame) -> pd.DataFrame:
    turns = [split_turns(text) for text in table["text"]]
    # A cell in which no name was found stays whole.
    said = [
        list(zip(one.speaker, one.text, strict=True)) or [(None, text)]
        for one, text in zip(turns, table["text"], strict=True)
    ]
    if "dialogue" not in table and len(table) > 1:
        table = table.assign(dialogue=[str(number) for number in range(1, len(table) + 1)])
    rows = table.drop(columns=["start", "end", "position"], errors="ignore").loc[
        table.index.repeat(list(map(len, said)))
    ]
    speakers, texts = zip(*(turn for own in said for turn in own), strict=True)
    return rows.assign(speaker=pd.array(speakers, "str"), text=pd.array(texts, "str")).reset_index(drop=True)


def with_speakers_from_text(table: pd.DataFrame) -> pd.DataFrame:
    """A table with no speaker column, if its cells are `Name: text`, or whole dialogues of such lines."""
    sample = first_cells(table["text"])
    dialogues = [text for text in sample[:20] if "\n" in text and len(set(split_turns(text).speaker) - {None}) > 1]
    if 2 * len(dialogues) > len(sample[:20]):
        return _a_dialogue_a_cell(table)
    names = [name for name, _ in split_labels(sample, [True] * len(sample), len(sample)) if name]
    if len(names) < 0.7 * len(sample) or not 1 < len(set(names)) < len(names):
        return table
    lines = [" ".join(text.split()) for text in table["text"]]
    speakers, texts = zip(*split_labels(lines, [True] * len(lines), len(lines)), strict=True)
    speakers = speakers if "dialogue" in table else tuple(carry_names(speakers))
    return table.assign(speaker=pd.array(speakers, "str"), text=pd.array(texts, "str"))
