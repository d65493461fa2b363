"""ParlAI's two formats of text, in which PersonaChat and bAbI come. A line has a turn and the reply to it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from infotalk.corpus.files import File
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.column_contents import looks_like_speech
from infotalk.corpus.transcript import Transcript, frame_of
from infotalk.options.read import ReadOptions

_NUMBERED = re.compile(r"(\d{1,9}) (.*)")
_KEYED = re.compile(r"(?:\w+:[^\t\n]*\t)*text:[^\t\n]*\t(?:\w+:[^\t\n]*\t)*(?:eval_)?labels:")
_SILENCE = ("__SILENCE__", "<SILENCE>")
_LINES_JUDGED = 200
Exchange = tuple[int, list[str], list[str]]  # the dialogue's number, the two turns, and what else the line has


def recognises(file: File) -> bool:
    """Lines count up from 1 in each dialogue. Before the tab stands speech, where other transcripts have a name."""
    if not file.head.startswith("1 "):
        return bool(_KEYED.match(file.head))
    lines = [_NUMBERED.match(line) for line in file.head.split("\n", _LINES_JUDGED)[:-1] if line.strip()]
    numbered = list(filter(None, lines))
    counts_up = all(int(later[1]) in (1, int(line[1]) + 1) for line, later in pairwise(numbered))
    exchanges = [line[2].split("\t") for line in numbered if "\t" in line[2]]
    openings, replies = ([exchange[side] for exchange in exchanges] for side in (0, 1))
    n_labels = sum(":" in opening or (opening.istitle() and opening[-1].isalnum()) for opening in openings)
    are_speech = looks_like_speech(openings) and looks_like_speech(replies) and 2 * n_labels <= len(openings)
    return len(numbered) == len(lines) and counts_up and are_speech


def _numbered(lines: list[str]) -> Iterator[Exchange]:
    """A line without a tab is a persona or a fact. After the reply come replies to choose among, which nobody gave."""
    dialogue = 0
    for line in lines:
        number, _, rest = line.partition(" ")
        dialogue += number == "1"
        yield (dialogue, rest.split("\t")[:2], []) if "\t" in rest else (dialogue, [], [rest])


def _keyed(lines: list[str]) -> Iterator[Exchange]:
    """The turn is the last line of `text`, below any personas."""
    dialogue = 1
    for line in lines:
        fields = {key: value for key, _, value in (field.partition(":") for field in line.split("\t"))}
        *context, turn = fields.get("text", "").split("\\n")
        yield dialogue, [turn, fields.get("labels", fields.get("eval_labels", "")).partition("|")[0]], context
        dialogue += fields.get("episode_done", "").strip().lower() in ("true", "1")


def read(file: File, options: ReadOptions) -> Transcript:
    lines = [line for line in file.text.split("\n") if line.strip()]
    rows, left_out = [], LeftOut()
    for dialogue, turns, context in _numbered(lines) if lines[0].startswith("1 ") else _keyed(lines):
        left_out.add(Loss.FURNITURE, context)
        spoken = zip("AB", map(str.strip, turns), strict=False)
        rows += [(str(dialogue), speaker, text) for speaker, text in spoken if text and text not in _SILENCE]
    columns = {name: [row[at] for row in rows] for at, name in enumerate(("dialogue", "speaker", "text"))}
    return Transcript(frame_of(**columns), left_out=left_out)
