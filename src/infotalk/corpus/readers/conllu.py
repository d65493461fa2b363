"""CoNLL-U, as the spoken treebanks of Universal Dependencies write it: a sentence is an utterance."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from infotalk.corpus.files import File
from infotalk.corpus.readers.spoken_xml import seconds
from infotalk.corpus.transcript import Transcript, frame_of
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions

_N_FIELDS = 10
_SPEAKER_KEYS = ("speaker_id", "speaker", "speaker_name", "who")
_DIALOGUE_KEYS = ("newdoc id", "newdoc_id", "conversation_id", "sound_url")


class _Token(NamedTuple):
    form: str
    pos: str | None
    misc: dict[str, str]

    def time(self, key: str) -> float:
        return seconds(self.misc.get(key)) / 1000


def _sentences(file: File) -> Iterator[tuple[dict[str, str], list[_Token]]]:
    """Each sentence's comments, and its tokens as they are written: `don't` is one, with the tag of `do`."""
    comments: dict[str, str] = {}
    tokens: list[_Token] = []
    covered = 0  # the last word of a token of several
    for number, line in enumerate([*file.text.split("\n"), ""], 1):
        if line.startswith("#"):
            key, _, value = line[1:].partition("=")
            comments[key.strip()] = value.strip()
        elif line.strip():
            fields = line.split("\t")
            if len(fields) != _N_FIELDS or not (index := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9})|(\.\d+))?", fields[0])):
                raise InputError(f"{file}, line {number}: not a token's ten fields with tabs between. Export it again")
            pos = None if fields[3] == "_" else fields[3]
            if int(index[1]) <= covered and tokens:
                tokens[-1] = tokens[-1]._replace(pos=tokens[-1].pos or pos)
            elif not index[3]:  # such a node stands for a word that nobody said
                tokens.append(_Token(fields[1], pos, dict(pair.partition("=")[::2] for pair in fields[9].split("|"))))
                covered = int(index[2] or 0)
        elif tokens:
            yield comments, tokens
            comments, tokens, covered = {}, [], 0


def _text(tokens: list[_Token]) -> str:
    return "".join(token.form if token.misc.get("SpaceAfter") == "No" else f"{token.form} " for token in tokens).strip()


def read(file: File, options: ReadOptions) -> Transcript:
    sentences = list(_sentences(file))
    key = next((key for key in _DIALOGUE_KEYS if any(key in comments for comments, _ in sentences)), None)
    dialogue, dialogues, speakers, starts, ends = file.path.stem, [], [], [], []
    for comments, tokens in sentences:
        dialogue = comments.get(key or "") or dialogue
        dialogues.append(dialogue)
        speakers.append(next(filter(None, map(comments.get, _SPEAKER_KEYS)), tokens[0].misc.get("Speaker")))
        starts.append(min((time for token in tokens if (time := token.time("AlignBegin")) >= 0), default=math.nan))
        ends.append(max((time for token in tokens if (time := token.time("AlignEnd")) >= 0), default=math.nan))
    texts = [comments.get("text") or _text(tokens) for comments, tokens in sentences]
    table = frame_of(dialogue=dialogues, speaker=speakers, text=texts, start=starts, end=ends)
    said = [(row, token) for row, (_, tokens) in enumerate(sentences) for token in tokens]
    words = frame_of(
        row=[row for row, _ in said],
        word=[token.form for _, token in said],
        pos=[token.pos for _, token in said],
        start=[token.time("AlignBegin") for _, token in said],
        end=[token.time("AlignEnd") for _, token in said],
    )
    return Transcript(table if key else table.drop(columns="dialogue"), words)
