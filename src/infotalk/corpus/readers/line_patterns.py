"""The user's own description of a file's lines: `--line-pattern` and `--skip-lines`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.columns import likely_meaning
from infotalk.corpus.readers.times import CLOCK, DATE, DAY, TIME_OF_DAY
from infotalk.errors import OptionError

_TIME = rf"{DATE}|{CLOCK}|{TIME_OF_DAY}|\d+(?:\.\d+)?"
_FIELDS = {"start": _TIME, "end": _TIME, "day": DAY, "speaker": r"\S.{0,79}?", "text": r".*?"}
REST = "{rest}"  # at the end of a pattern to skip, it stands for the rest of the file
_RESERVED = {"raw_text", "position", "sort_time", "sort_file", "is_cue", "word"}
_TOUCHING = re.compile(r"\{(?!start|end|day)\w+\}\{(?!start|end|day)\w+\}")  # only a time shows where it ends


def _literal(text: str) -> str:
    """`*` stands for anything, and a space or `\\t` for any run of spaces and tabs."""
    parts = re.split(r"(\*+|(?:\s|\\t)+)", text)
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = [".*?" if part.startswith("*") else r"(?:\s+|$)" for part in parts[1::2]]
    return "".join(parts)


def _wildcards(text: str) -> str:
    """`_literal` for a whole line. Each part is taken where it first fits, or a long line would take minutes."""
    first, *others = (_literal(part).replace(r"\s+|", r"\s+?|") for part in re.split(r"\*+", text))
    return first + "".join(f"(?>.*?{part})" for part in others[:-1]) + "".join(f".*{part}" for part in others[-1:])


def _check_fields(text: str, fields: list[str]) -> None:
    if not fields or len(set(fields)) < len(fields) or not all(map(str.isidentifier, fields)) or _RESERVED & {*fields}:
        raise OptionError(f"--line-pattern is {text!r}; it takes distinct fields, as in '{{speaker}}: {{text}}'")
    for name in fields:
        if (meant := likely_meaning(name)) in _FIELDS and meant not in fields:
            raise OptionError(
                f"--line-pattern has {{{name}}} and no {{{meant}}}. Write {{{meant}}} if that is what you mean, "
                "or else give the field another name"
            )
    if touching := _TOUCHING.search(text):
        raise OptionError(f"--line-pattern has {touching[0]}; put between the fields what separates them on a line")


@lru_cache(maxsize=64)
def line_pattern(text: str) -> re.Pattern[str]:
    pieces = re.split(r"\{(\w+)\}", text.strip())
    fields = pieces[1::2]
    _check_fields(text, fields)
    outline = _wildcards("*".join(pieces[::2]))  # which rules out at once most lines that do not fit
    pieces[::2] = map(_literal, pieces[::2])
    pieces[1::2] = [f"(?P<{name}>{_FIELDS.get(name, '.+?')})" for name in fields]
    return re.compile(f"(?={outline}$)" + "".join(pieces))


def without_skipped(lines: list[str], patterns: Sequence[str], left_out: LeftOut) -> list[str]:
    """The lines, with a blank one in place of each that fits a pattern."""
    if not patterns:
        return lines
    fits, end = [False] * len(lines), len(lines)
    for pattern in patterns:
        skipped = re.compile(_wildcards(pattern.removesuffix(REST).strip()))
        for at in (at for at, line in enumerate(lines) if skipped.fullmatch(line.strip())):
            fits[at], end = True, min(at, end) if pattern.endswith(REST) else end
    fits[end:] = [True] * (len(lines) - end)
    left_out.add(Loss.SKIPPED, (line for line, is_skipped in zip(lines, fits, strict=True) if is_skipped))
    return ["" if is_skipped else line for line, is_skipped in zip(lines, fits, strict=True)]
