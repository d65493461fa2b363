"""A diarizer's RTTM: `SPEAKER recording channel start duration <NA> <NA> speaker`. It has times and no words."""

import re

import pandas as pd

from infotalk.corpus.files import File
from infotalk.corpus.readers.cells import as_seconds
from infotalk.corpus.transcript import Transcript
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions

_FIELDS = ["dialogue", "start", "duration", "speaker"]
_NONE = "(?:<NA>|NA|-)"
_SCORES = rf"(?: (?:{_NONE}|[\d.]+)){{2}}| {_NONE}| \d*\.\d+"
# Names of files and people come with spaces in them, so the fields are counted from the empty one after the times.
_TURN = re.compile(rf"SPEAKER (.+?) \S+ (\S+) (\S+) {_NONE} \S+ (?!<NA>)(.+?)(?:{_SCORES})?", re.IGNORECASE)
_OTHER_LINE = re.compile(
    r"$|[;#]|(?:SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P) "
)
_MOST_TWICE = 0.2  # of all the turns' time, that a speaker may be given twice


def _time_given_twice(turns: pd.DataFrame) -> float:
    turns = turns.sort_values("start")
    own = [turns["dialogue"], turns["speaker"]]
    before = turns["end"].groupby(own).cummax().groupby(own).shift()
    return float((before.clip(upper=turns["end"]) - turns["start"]).clip(lower=0).sum())


def read(file: File, options: ReadOptions) -> Transcript:
    rows = {}
    for number, line in enumerate((" ".join(line.split()) for line in file.text.split("\n")), 1):
        if turn := _TURN.fullmatch(line):
            rows[number] = turn.groups()
        elif not _OTHER_LINE.match(line):
            raise InputError(
                f"{file}, line {number}: not RTTM, which has: SPEAKER recording 1 start duration <NA> <NA> speaker"
            )
    table = pd.DataFrame(rows.values(), list(rows), _FIELDS, "str")
    start, duration = (as_seconds(table.pop(name), str(file)) for name in ("start", "duration"))
    if (wrong := ~((start >= 0) & (duration >= 0))).any():
        raise InputError(f"{file}, line {wrong.idxmax()}: a start or duration that is missing or below 0. Mend it")
    turns = table.assign(start=start, end=(start + duration).round(6))[duration > 0].reset_index(drop=True)
    if _time_given_twice(turns) > _MOST_TWICE * duration.sum():
        raise InputError(
            f"{file}: a speaker's own turns overlap. Check that it has each turn once, "
            "and a duration, not an end, after each start"
        )
    return Transcript(turns)
