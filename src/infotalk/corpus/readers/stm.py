"""NIST's segment time marks: `recording channel speaker start end [<labels>] text`, with `;;` for comments."""

import re

import pandas as pd

from infotalk.corpus.files import File
from infotalk.corpus.readers.cells import as_seconds
from infotalk.corpus.transcript import Transcript
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions

_LINE = re.compile(r"(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s*(?:<(?:[^<>\s,]*(?:,[^<>\s,]*)+|\w?\d*)>)?\s*(.*)")
_GAPS = ("inter_segment_gap", "ignore_time_segment_in_scoring")
_ALTERNATIVES = re.compile(r"\{([^{}/]*)/[^{}]*\}")
_FOR_SCORING = re.compile(r"(?<!\S)(?:\(?%(?:HESITATION|hesitation|BCACK|BCNACK)\)?|@)(?!\S)|(?<=\w)\(\d\)")
_OPTIONAL = re.compile(r"(?<!\S)\((-[^\s()]+|[^\s()]+-)\)(?!\S)")


def _as_spoken(text: str) -> str:
    """Without what is there for a recogniser's scorer: `{ um / uh }` is `um`, `(ye-)` is `ye-`, `the(2)` is `the`."""
    return _OPTIONAL.sub(r"\1", _FOR_SCORING.sub("", _ALTERNATIVES.sub(r"\1", text)))


def read(file: File, options: ReadOptions) -> Transcript:
    rows = {}
    for number, line in enumerate(map(str.strip, file.text.split("\n")), 1):
        if not line or line.startswith(";;"):
            continue
        if not (match := _LINE.fullmatch(line)):
            raise InputError(f"{file}, line {number}: not STM, which has: recording channel speaker start end text")
        if match[3].lower() not in _GAPS and match[6].lower() not in _GAPS:
            rows[number] = (*match.groups()[:5], match[6] if options.keep_markup else _as_spoken(match[6]))
    table = pd.DataFrame(rows.values(), list(rows), ["dialogue", "channel", "speaker", "start", "end", "text"], "str")
    times = {name: as_seconds(table[name], str(file)) for name in ("start", "end")}
    return Transcript(table.assign(**times).reset_index(drop=True))
