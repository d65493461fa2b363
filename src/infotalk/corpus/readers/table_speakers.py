"""Speakers that a table does not give plainly: inside its text, or with a colon or a counter after the name."""

import pandas as pd

from infotalk.corpus.arrays import first_cells
from infotalk.corpus.readers.speaker_labels import COUNTER, Labelled, are_counted, carry_names, split_labels
from infotalk.corpus.readers.turns import split_turns


def plain_names(speakers: pd.Series) -> pd.Series:
    labels = [label for label in first_cells(speakers) if label]
    if labels and all(label.endswith(":") for label in labels):
        return speakers.str.removesuffix(":").str.strip()
    return speakers.str.replace(COUNTER.pattern, "", regex=True) if are_counted(labels) else speakers


def _turns_in(cell: str) -> list[Labelled]:
    """A cell in which no name is found stays whole."""
    turns = split_turns(cell)
    return list(zip(turns.speaker, turns.text, strict=True)) or [(None, cell)]


def _a_dialogue_a_cell(table: pd.DataFrame) -> pd.DataFrame:
    said = [_turns_in(text) for text in table["text"]]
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
