"""WebVTT and SRT. Speakers come from voice tags (Teams) or from `Name: text` (Zoom)."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from infotalk.corpus.files import File
from infotalk.corpus.losses import LeftOut
from infotalk.corpus.readers.line_layouts import stated_lines
from infotalk.corpus.readers.line_patterns import line_pattern, without_skipped
from infotalk.corpus.readers.speaker_labels import Labelled, carry_names, split_labels, without_asides
from infotalk.corpus.readers.times import CLOCK, clock_times
from infotalk.corpus.transcript import UNKNOWN, Transcript, frame_of
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions

_TIMING = re.compile(rf"({CLOCK})\s*-->\s*({CLOCK})(?:\s.*)?")
_BROKEN_TIMING = re.compile(r"[\d:.,\s]*-->|\d\d:\d\d:\d\d[.,]\d+\s*[-–—>]")
_ASIDE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>|</v>")
_STYLE = re.compile(r"<rt>[^<]*|</?(?:[cibu]|ruby|rt|lang|font)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}|\x1b\[[\d;]*m")
_DASH = re.compile(r"^(?:[-–—]\s|-(?=[^\W\d])|>>)\s*")
_OPENING = re.compile(rf"\s*(?:WEBVTT|\d+ *\n{CLOCK} --> {CLOCK} *\n)")


class _Cue(NamedTuple):
    start: str
    end: str
    lines: list[str]


class _Line(NamedTuple):
    """It `opens` an utterance if it is the first of a cue or a voice. A dash says that the speaker `changes`."""

    cue: int
    voice: str | None
    text: str
    opens: bool
    changes: bool


def recognises(file: File) -> bool:
    """Captions are often saved as .txt."""
    return bool(_OPENING.match(file.head))


def _cues(file: File) -> Iterator[_Cue]:
    lines = [line.strip() for line in file.text.split("\n")]
    timings = {
        number: match for number, line in enumerate(lines) if "-->" in line and (match := _TIMING.fullmatch(line))
    }
    for number, line in enumerate(lines):
        if number not in timings and _BROKEN_TIMING.match(line):
            raise InputError(f"{file}, line {number + 1}: not a cue's times, as in 00:01:15.200 --> 00:01:17.000")
    if not timings and any(lines) and not lines[0].startswith("WEBVTT"):
        raise InputError(f"{file}: no cues, which begin with times such as 00:01:15.200 --> 00:01:17.000")
    for number, following in pairwise([*timings, len(lines)]):
        body = lines[number + 1 : following]
        if following in timings and body and (body[-1].isdigit() or body[-2:-1] == [""]):
            body.pop()  # the next cue's identifier
        blocks = "\n".join(body).split("\n\n")
        blocks[1:] = [block for block in blocks[1:] if not _ASIDE.match(block.strip())]
        yield _Cue(timings[number][1], timings[number][2], [line for line in "\n".join(blocks).split("\n") if line])


def _plain(lines: list[str]) -> list[str]:
    return [_STYLE.sub("", line).strip() for line in lines]


def _without_highlights(cues: list[_Cue]) -> list[_Cue]:
    """Whisper can repeat a cue for each of its words, with that word underlined."""
    merged = cues[:1]
    for before, cue in pairwise(cues):
        if any("<u>" in line for line in before.lines + cue.lines) and _plain(before.lines) == _plain(cue.lines):
            merged[-1] = merged[-1]._replace(end=cue.end)
        else:
            merged.append(cue)
    return merged


def _without_rolling(cues: list[_Cue]) -> list[_Cue]:
    """Live and automatic captions scroll: a cue begins with the lines that the one before ended with."""
    if not any(cue.lines[1:] for cue in cues):
        return cues
    shown = [_plain(cue.lines) for cue in cues]
    repeated = [0] + [
        next((count for count in (3, 2, 1) if count <= len(lines) and before[-count:] == lines[:count]), 0)
        for before, lines in pairwise(shown)
    ]
    # People repeat each other too, but not in most cues, and not with a new line below.
    scrolls = any(0 < count < len(lines) for count, lines in zip(repeated, shown, strict=False))
    if not scrolls or 2 * sum(map(bool, repeated)) < len(cues):
        return cues
    return [cue._replace(lines=cue.lines[count:]) for cue, count in zip(cues, repeated, strict=True)]


def _lines(number: int, cue: _Cue) -> Iterator[_Line]:
    """A cue's lines, cut where a voice begins or ends."""
    pieces = _VOICE.split("\n".join(cue.lines))
    for tag, text in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        voice = html.unescape(tag or "").strip() or None
        plain = [line.strip() for line in html.unescape(_STYLE.sub("", text)).split("\n") if line.strip()]
        for at, line in enumerate(plain):
            said = _DASH.sub("", line)
            yield _Line(number, voice, said, opens=at == 0 or said != line, changes=said != line)


def _stated_labels(lines: list[_Line], patterns: Sequence[str], left_out: LeftOut) -> list[Labelled]:
    """The lines as the user's patterns read them; none if those find no speaker."""
    texts = [line.text for line in lines] if patterns else []
    stated = stated_lines(texts, list(map(line_pattern, patterns)), left_out)
    return [(line.speaker or None, line.text) for line in stated] if any(line.speaker for line in stated) else []


def _labels(lines: list[_Line]) -> list[Labelled]:
    if any(line.voice for line in lines):  # some editors write the name in the text as well
        return [(line.voice, line.text.removeprefix(f"{line.voice}:")) for line in lines]
    opens = [line.opens for line in lines]
    return without_asides(split_labels([line.text for line in lines], opens, sum(opens)))


def read(file: File, options: ReadOptions) -> Transcript:
    cues, left_out = list(_cues(file)), LeftOut()
    if options.skip_lines:
        cues = [cue._replace(lines=without_skipped(cue.lines, options.skip_lines, left_out)) for cue in cues]
    cues = _without_rolling(_without_highlights(cues) if "<u>" in file.text else cues)
    lines = [line for number, cue in enumerate(cues) for line in _lines(number, cue)]
    has_voices = any(line.voice for line in lines)
    stated = [] if has_voices else _stated_labels(lines, options.line_pattern, left_out)
    numbers, speakers, texts = [], [], []
    for line, (speaker, text) in zip(lines, stated or _labels(lines), strict=True):
        if line.opens or (speaker and not has_voices):
            numbers.append(line.cue)
            speakers.append(speaker or (UNKNOWN if line.changes else None))
            texts.append([text])
        else:
            texts[-1].append(text)
    times = clock_times([time for cue in cues for time in (cue.start, cue.end)])
    table = frame_of(
        start=[times[2 * number] for number in numbers],
        end=[times[2 * number + 1] for number in numbers],
        speaker=speakers if has_voices else carry_names(speakers),
        text=[" ".join(own) for own in texts],
        is_cue=[True] * len(numbers),
    )
    fitting = {"line_pattern"} if stated else set()
    return Transcript(table, left_out=left_out, is_guessed=not has_voices and not stated, stated=fitting)
