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
        "Name the columns that are not recognised: dialogue=file,end=stop. With text=user,bot each is a speaker's.",
    )
    line_pattern: tuple[str, ...] = option(
        (), texts("PATTERN"), "What a line of a transcript looks like: '{start} {speaker}: {text}'."
    )
    skip_lines: tuple[str, ...] = option((), texts("PATTERN"), "Drop the lines of text that fit this: 'Page * of *'.")
    turn_separator: str | None = option(
        None, text("PATTERN"), "What stands between turns, where a cell or a line holds a whole dialogue: __eou__."
    )
    time_unit: str | None = option(
        None, one_of("s", "ms", "cs", "min"), "The unit of times that are plain numbers, where it is not detected."
    )
    name_pattern: str | None = option(
        None, text("PATTERN"), "What file names say, to pair a file a speaker: '{dialogue}_{speaker}'."
    )
    metadata: tuple[Any, ...] = option(
        (), TABLES, "A spreadsheet to join, keyed by dialogue, by dialogue and speaker, or by participant."
    )
    exclude: tuple[tuple[str, str], ...] = option(
        (), assignments("COL=VALUE"), "Drop the rows with this value: speaker=INV."
    )
    skip_through: tuple[str, ...] = option(
        (), names("LABELS"), "Drop a scripted opening, up to the last row whose topic contains one of these."
    )
    unit: str = option("as-is", one_of("as-is", "ipu", "turn"), "What counts as an utterance.")
    tiers: tuple[str, ...] = option((), names("TIERS"), "The TextGrid or ELAN tiers that hold speech.")
    language: str | None = option(
        None, text("CODE"), "The corpus's language, such as en or fr. For recordings it may be a list: en,es."
    )
    encoding: str | None = option(None, text("NAME"), "The files' encoding, where it is not detected.")
    keep_markup: bool = option(False, FLAG, "Keep non-speech markup such as [laughter] in the text.")
    skip_bad: bool = option(False, FLAG, "Go on past files that cannot be read, and record them.")
