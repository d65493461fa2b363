"""A diarizer's RTTM: `SPEAKER recording channel start duration <NA> <NA> speaker`. It has times and no words."""

import pandas as pd

from infotalk.corpus.files import File
from infotalk.corpus.readers.cells import as_seconds
from infotalk.corpus.transcript import Transcript
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions

_FIELDS = {"dialogue": 1, "speaker": 7, "start": 3, "duration": 4}


def read(file: File, options: ReadOptions) -> Transcript:
    rows = {}
    for number, cells in enumerate(map(str.split, file.text.split("\n")), 1):
        if cells[:1] == ["SPEAKER"]:
            if len(cells) <= max(_FIELDS.values()):
                raise InputError(
                    f"{file}, line {number}: not RTTM, which has: SPEAKER recording 1 start duration <NA> <NA> speaker"
                )
            rows[number] = [cells[at] for at in _FIELDS.values()]
    table = pd.DataFrame(rows.values(), list(rows), list(_FIELDS), "str")
    start, duration = (as_seconds(table.pop(name), str(file)) for name in ("start", "duration"))
    if (wrong := ~((start >= 0) & (duration >= 0))).any():
        raise InputError(f"{file}, line {wrong.idxmax()}: a start or duration that is missing or below 0. Mend it")
    return Transcript(table.assign(start=start, end=(start + duration).round(6))[duration > 0].reset_index(drop=True))
