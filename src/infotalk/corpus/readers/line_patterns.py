"""The user's own description of a file's lines: `--line-pattern` and `--skip-lines`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.times import CLOCK, DATE, DAY, TIME_OF_DAY
from infotalk.errors import OptionError

_TIME = rf"{DATE}|{CLOCK}|{TIME_OF_DAY}|\d+(?:\.\d+)?"
_FIELDS = {"start": _TIME, "end": _TIME, "day": DAY, "speaker": r"\S.{0,79}?", "text": r".*?"}
_RESERVED = {"raw_text", "position", "sort_time", "sort_file", "is_cue", "word"}


def _literal(text: str) -> str:
    """`*` stands for anything, and a space or `\\t` for any run of spaces and tabs."""
    parts = re.split(r"(\*+|(?:\s|\\t)+)", text)
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = [".*?" if part.startswith("*") else r"(?:\s+|$)" for part in parts[1::2]]
    return "".join(parts)


@lru_cache(maxsize=64)
def line_pattern(text: str) -> re.Pattern[str]:
    pieces = re.split(r"\{(\w+)\}", text.strip())
    fields = pieces[1::2]
    if not fields or len(set(fields)) < len(fields) or not all(map(str.isidentifier, fields)) or _RESERVED & {*fields}:
        raise OptionError(f"--line-pattern is {text!r}; it takes distinct fields, as in '{{speaker}}: {{text}}'")
    pieces[::2] = map(_literal, pieces[::2])
    pieces[1::2] = [f"(?P<{name}>{_FIELDS.get(name, '.+?')})" for name in fields]
    return re.compile("".join(pieces))


def without_skipped(lines: list[str], patterns: Sequence[str], left_out: LeftOut) -> list[str]:
    """The lines, with a blank one in place of each that fits a pattern."""
    if not patterns:
        return lines
    skipped = re.compile("|".join(_literal(pattern.strip()) for pattern in patterns))
    fits = [bool(skipped.fullmatch(line.strip())) for line in lines]
    left_out.add(Loss.SKIPPED, (line for line, is_skipped in zip(lines, fits, strict=True) if is_skipped))
    return ["" if is_skipped else line for line, is_skipped in zip(lines, fits, strict=True)]
