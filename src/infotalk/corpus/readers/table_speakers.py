"""Speakers that a table does not give in a column of names: as columns of their own, or inside its text."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import first_cells
from infotalk.corpus.losses import LeftOut
from infotalk.corpus.readers.cells import as_labels
from infotalk.corpus.readers.line_patterns import line_pattern
from infotalk.corpus.readers.separators import cut_at
from infotalk.corpus.readers.speaker_labels import COUNTER, are_counted, carry_names, split_labels
from infotalk.corpus.readers.spreadsheet import Sheet
from infotalk.corpus.readers.turns import Turns, split_turns
from infotalk.corpus.transcript import Transcript, frame_of
from infotalk.options.read import ReadOptions

_WORD_FOR_TEXT = re.compile(r"(?i)(?:[ _.](?:text|utterance|message|transcript|turn))+$")
_LISTED = re.compile(r"""\[["'][^\[\]{}]+["']\]""")
_CELLS_JUDGED = 20
_INLINE_LABEL = re.compile(r"(?:^|(?<=[.?!] ))(\w+(?: \d+)?) ?: ")


def plain_names(speakers: pd.Series) -> pd.Series:
    """Names without a colon or a counter after them, and without the brackets of a list that Python wrote."""
    labels = [label for label in first_cells(speakers) if label]
    if labels and all(map(_LISTED.fullmatch, labels)):
        return speakers.str.replace(r"""^\[["']|["']\]$""", "", regex=True).str.replace(
            r"""["'], ["']""", ", ", regex=True
        )
    if any(label.endswith(":") for label in set(labels)):
        return speakers.str.removesuffix(":").str.strip()
    return speakers.str.replace(COUNTER.pattern, "", regex=True) if are_counted(labels) else speakers


def a_row_a_speaker(sheet: Sheet, names: list[str]) -> Sheet:
    """A table in which each of some columns is what one speaker says, with a row for each filled cell of theirs."""
    said = np.column_stack([as_labels(sheet.cells[name]).to_numpy(object) for name in names])
    rows, columns = np.nonzero(pd.notna(said))
    speakers = np.array([_WORD_FOR_TEXT.sub("", name) for name in names])
    cells = sheet.cells.drop(columns=names).rename(columns={"speaker": "speaker_original", "text": "text_original"})
    cells = cells.iloc[rows].assign(
        speaker=pd.array(speakers[columns], "str"), text=pd.array(said[rows, columns], "str")
    )
    return sheet._replace(cells=cells)


def _turns_in(cell: str, options: ReadOptions, left_out: LeftOut) -> Turns:
    """A cell in which no name is found stays whole. Unnamed turns between separators go to A and B in turn."""
    pieces = cut_at(cell, options.turn_separator, left_out) if options.turn_separator else [cell]
    turns = split_turns("\n".join(pieces), options)
    if any(turns.speaker):
        left_out.update(turns.left_out)
        return turns
    speakers = ["AB"[number % 2] if options.turn_separator else None for number in range(len(pieces))]
    return Turns(speakers, pieces)


def _a_dialogue_a_cell(table: pd.DataFrame, options: ReadOptions, transcript: Transcript) -> pd.DataFrame:
    dialogues = [_turns_in(text, options, transcript.left_out) for text in table["text"]]
    if any(turns.is_stated for turns in dialogues):
        transcript.stated.add("line_pattern")
    if "dialogue" not in table and len(table) > 1:
        table = table.assign(dialogue=[str(number) for number in range(1, len(table) + 1)])
    rows = table.drop(columns=["start", "end", "position"], errors="ignore")
    rows = rows.loc[table.index.repeat([len(turns.text) for turns in dialogues])].reset_index(drop=True)
    said = pd.DataFrame([row for turns in dialogues for row in turns.rows()], index=rows.index)
    said = frame_of(**{name: said[name].replace({np.nan: None}).tolist() for name in said})
    return rows.assign(**said, position=np.arange(len(rows))) if "start" in said else rows.assign(**said)


def _a_turn_a_cell(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """Each cell as the user's patterns read it."""
    cells = [next(split_turns(" ".join(text.split()), options).rows(), {"text": text}) for text in table["text"]]
    names = dict.fromkeys(name for cell in cells for name, value in cell.items() if value is not None)
    fields = frame_of(**{name: [cell.get(name) for cell in cells] for name in names})
    replaced = [name for name in names if name in table and name != "text"]
    filled = {name: fields[name].fillna(table[name]) for name in replaced if fields[name].dtype == table[name].dtype}
    return table.rename(columns={name: f"{name}_original" for name in replaced}).assign(**{**fields, **filled})


def _with_a_line_a_turn(texts: pd.Series) -> pd.Series:
    """Cells in which several turns follow each other on one line, `A: Hello. B: Hi.`, with a line for each."""
    labels = [_INLINE_LABEL.findall(text) for text in first_cells(texts)[:_CELLS_JUDGED] if "\n" not in text]
    names = [name for name, count in Counter(name for own in labels for name in own).items() if count > 1]
    if 2 * sum(len(set(own) & set(names)) > 1 for own in labels) <= min(len(texts), _CELLS_JUDGED):
        return texts
    return texts.str.replace(rf" ((?:{'|'.join(names)}) ?: )", "\n\\1", regex=True)


def _with_labels_apart(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a speaker, if most of its cells are `Name: text`."""
    sample = first_cells(table["text"])
    names = [name for name, _ in split_labels(sample, [True] * len(sample), len(sample)) if name]
    if len(names) < 0.7 * len(sample) or not 1 < len(set(names)) < len(names):
        return table
    lines = [" ".join(text.split()) for text in table["text"]]
    speakers, texts = zip(*split_labels(lines, [True] * len(lines), len(lines)), strict=True)
    speakers = speakers if "dialogue" in table else tuple(carry_names(speakers))
    return table.assign(speaker=pd.array(speakers, "str"), text=pd.array(texts, "str"))


def _without_own_names(table: pd.DataFrame) -> pd.DataFrame:
    """The table with `Hello` for Ana's `Ana: Hello`, if most of its cells repeat their speaker's name so."""
    sample = list(zip(first_cells(table["speaker"]), first_cells(table["text"]), strict=True))
    if 2 * sum(text.startswith(f"{name}:") for name, text in sample) <= len(sample):
        return table
    texts = [text.removeprefix(f"{name}:") for name, text in zip(table["speaker"], table["text"], strict=True)]
    return table.assign(text=pd.array(texts, "str"))


def _share_that_fits(texts: list[str], patterns: tuple[str, ...]) -> float:
    lines = [" ".join(text.split()) for text in texts]
    return sum(any(line_pattern(pattern).fullmatch(line) for pattern in patterns) for line in lines) / len(lines)


def with_speakers_from_text(transcript: Transcript, options: ReadOptions) -> Transcript:
    """A table with no speaker column, if its cells are `Name: text`, or whole dialogues of such lines.

    A table that has one stays as it is, unless the user's patterns fit most of its cells. They may be meant for the
    study's other files, and a colon is common in speech.
    """
    table, separator, patterns = transcript.utterances, options.turn_separator, options.line_pattern
    if "speaker" in table or "speaker" in dict(options.columns):
        if patterns and _share_that_fits(first_cells(table["text"]), patterns) > 0.5:
            transcript.utterances = _a_turn_a_cell(table, options)
            transcript.stated.add("line_pattern")
        elif "speaker" in table:
            transcript.utterances = _without_own_names(table)
        return transcript
    if not separator and not patterns:
        table = table.assign(text=_with_a_line_a_turn(table["text"]))
    judged = first_cells(table["text"])[:_CELLS_JUDGED]
    dialogues = [text for text in judged if "\n" in text and len(set(split_turns(text, options).speaker) - {None}) > 1]
    if separator and table["text"].str.contains(separator, regex=False).any():
        transcript.stated.add("turn_separator")
    if "turn_separator" in transcript.stated or 2 * len(dialogues) > len(judged):
        transcript.utterances = _a_dialogue_a_cell(table, options, transcript)
    elif patterns and _share_that_fits(first_cells(table["text"]), patterns):
        transcript.utterances = _a_turn_a_cell(table, options)
        transcript.stated.add("line_pattern")
    else:
        transcript.utterances = _with_labels_apart(table)
    return transcript
