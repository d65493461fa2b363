"""Reading: the options that every command has."""

from dataclasses import dataclass
from typing import Any

from infotalk.options.declare import FLAG, TABLES, Options, assignments, names, one_of, option, text, texts


@dataclass(frozen=True)
class ReadOptions(Options):
    """Reading"""

    columns: tuple[tuple[str, str], ...] = option(
        (),
        assignments("OURS=YOURS"),
        "Say which of your columns is which, if their names are not recognised, as in dialogue=file,end=stop. If each "
        "speaker has a column of text, list those columns, as in text=user,bot.",
    )
    line_pattern: tuple[str, ...] = option(
        (), texts("PATTERN"), "The layout of a line of the transcript, such as '{start} {speaker}: {text}'."
    )
    skip_lines: tuple[str, ...] = option(
        (),
        texts("PATTERN"),
        "Leave out the lines of a text, or the rows of a table, that match this pattern, such as 'Page * of *'.",
    )
    turn_separator: str | None = option(
        None, text("PATTERN"), "The mark between turns, such as __eou__, if one cell or line holds a whole dialogue."
    )
    time_unit: str | None = option(
        None,
        one_of("s", "ms", "cs", "min"),
        "The unit of times that are written as plain numbers. By default, it is detected.",
    )
    name_pattern: str | None = option(
        None,
        text("PATTERN"),
        "What the parts of a file's name mean, such as '{dialogue}_{speaker}'. Files that name the same dialogue are "
        "read as one.",
    )
    metadata: tuple[Any, ...] = option(
        (),
        TABLES,
        "A spreadsheet whose columns are added to the transcripts. It has a row for each dialogue, for each speaker "
        "in each dialogue, or for each participant.",
    )
    exclude: tuple[tuple[str, str], ...] = option(
        (), assignments("COL=VALUE"), "Leave out the utterances that have this value in this column, as in speaker=INV."
    )
    skip_through: tuple[str, ...] = option(
        (),
        names("LABELS"),
        "Leave out a scripted opening. It ends with the last utterance whose topic label contains one of these texts.",
    )
    unit: str = option(
        "as-is",
        one_of("as-is", "ipu", "turn"),
        "What counts as an utterance: whatever the transcript has (as-is), a stretch of speech between pauses (ipu, "
        "for inter-pausal unit), or a whole turn.",
    )
    tiers: tuple[str, ...] = option(
        (), names("TIERS"), "The TextGrid or ELAN tiers that hold speech. By default, they are detected."
    )
    language: str | None = option(
        None,
        text("CODE"),
        "The language of the talk, such as en or fr. For recordings you can list several, as in en,es.",
    )
    encoding: str | None = option(
        None, text("NAME"), "The text encoding of the files, such as cp1253. By default, it is detected."
    )
    keep_markup: bool = option(False, FLAG, "Keep transcription markup, such as [laughter], in the text.")
    skip_bad: bool = option(
        False, FLAG, "Skip any file that cannot be read, and list it in the notes, instead of stopping."
    )
