"""Where a plain transcript puts its times. A new layout is a row in `_LAYOUTS`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from infotalk.corpus.readers.speaker_labels import looks_like_name
from infotalk.corpus.readers.times import CLOCK, DATE, SPELT


@dataclass(slots=True)
class Line:
    """A line without its times. `speaker` is set only where the layout has a place for one."""

    text: str
    speaker: str = ""
    start: str = ""
    end: str = ""


class Layout(NamedTuple):
    """A pattern with any of `Line`'s fields, and whose a line is that has a time and no name.

    That is the `program`'s own notice, `nobody`'s that is known, or `unsaid` by the layout.
    """

    pattern: re.Pattern[str]
    unnamed: Literal["program", "nobody", "unsaid"] = "unsaid"


_SECONDS = r"\d{1,6}\.\d{1,9}"
_TEXT = r"(?P<text>.*)"
_NAME = r"(?P<speaker>[^\s:\[][^:]{0,79}?)"
_START, _END = rf"(?P<start>{CLOCK}(?:\s?[AP]M)?)", rf"(?P<end>{CLOCK})"
_TO = r" ?(?:-->|->|[-–—]) ?"
_SPAN = rf"[\[(]?{_START}(?:(?:{_TO}|\s{{1,9}}){_END})?[\])]?"

_LAYOUTS = [
    # 1/2/20, 09:01 - Ana: text (WhatsApp); [2020-01-02 09:01:00] Ana: text
    Layout(re.compile(rf"\[?(?P<start>{DATE})(?:\]|\s{{1,3}}[-–]|:)?\s+{_TEXT}"), "program"),
    # Ana (1/2/20 09:01): text; Ana — 1/2/20 9:01 AM (Discord)
    Layout(re.compile(rf"{_NAME}(?: [-–—])? [\[(]?(?P<start>{DATE})[\])]?(?::\s*{_TEXT})?")),
    # 09:01:00 From Ana to Everyone: text (Zoom's chat)
    Layout(re.compile(rf"{_START}\s+From\s+{_NAME}(?:\s{{1,2}}[Tt]o\s[^:]{{1,80}})? ?:\s*{_TEXT}")),
    # 09:01:00, Ana: and text, with tabs between them (Zoom's chat in a recording)
    Layout(re.compile(rf"{_START}\t{_NAME}:(?:\t{_TEXT})?")),
    # sw2001A-ms98-a-0001 1.00 3.00 text (Switchboard)
    Layout(re.compile(rf"sw\d+(?P<speaker>[AB])-\S+\s+(?P<start>{_SECONDS})\s+(?P<end>{_SECONDS})\s+{_TEXT}")),
    # qy  A.5 utt1: text (Switchboard's dialogue acts)
    Layout(re.compile(rf"\S{{1,40}}\s+@{{0,2}}(?P<speaker>[AB])\.\d+ utt\d+:\s*{_TEXT}")),
    # Ana [1.00-3.00]: text
    Layout(re.compile(rf"{_NAME}:? ?[\[(](?P<start>{_SECONDS})s?{_TO}(?P<end>{_SECONDS})s?[\])]:?\s*{_TEXT}")),
    # 1.00 3.00 Ana: text (Fisher, CallHome, Santa Barbara); [1.00s -> 3.00s] text
    Layout(re.compile(rf"\[?(?P<start>{_SECONDS})s?(?:{_TO}|\s+)(?P<end>{_SECONDS})s?\]?:?(?:\s+|$){_TEXT}")),
    # [00:01] Ana: text; 00:01 Ana (Word); 0:0:1.0 --> 0:0:3.0 (older Teams, Whisper); a time alone (Meet)
    Layout(re.compile(rf"{_SPAN}(?::?\s+(?:[-–|] )?|$){_TEXT}")),
    # Ana (00:01): text (Rev), where a time alone begins the same speaker's next paragraph
    Layout(re.compile(rf"(?:{_NAME}:?\s{{0,9}})?[\[(]{_START}(?:{_TO}{_END})?[\])](?:(?::\s*|\s+){_TEXT})?")),
    # Ana  0:01 (Otter, Teams); [Ana] 09:01:00 (Zoom's saved captions); Ana 0 minutes 1 second (Teams' pane)
    Layout(
        re.compile(
            rf"(?:\[?{_NAME}\]?:?(?: [-–|])?\s{{1,20}})?(?P<start>{CLOCK}(?:\s?[AP]M)?|{SPELT})(?:{_TO}{_END})?"
            rf"(?::(?:\s+{_TEXT})?)?"
        ),
        "nobody",
    ),
]
_JUDGED_BY = 2000  # lines
_NO_TIMES = Layout(re.compile(_TEXT))
_NUMBERED = re.compile(r"\d{1,5}[.)]?\s+(?:[-=]?[>→]\s*)?")
_LABELLED = re.compile(r"[^:\d]{1,60}\d{0,3}:\s")
_HAS_TIME = re.compile(r"\d[:.]\d|\d minute|\d utt\d")
_HAS_DATE = re.compile(r"\b(?:19|20)\d\d\b.{0,5}$|\d,$")


def _parsed(layout: Layout, lines: Sequence[str]) -> dict[int, Line]:
    """The lines that fit a layout. One that merely ends in a time, as a date or a sentence may, does not."""
    found, set_apart = {}, set()
    for at, match in enumerate(map(layout.pattern.fullmatch, lines)):
        if match:
            line = found[at] = Line(**match.groupdict(""))
            if line.speaker and (match.start("speaker") > 1 or "  " in match[0][match.end("speaker") :][:3]):
                set_apart.add(line.speaker)
    counts = Counter(line.speaker for line in found.values() if line.speaker)
    wrong = {
        name
        for name, count in counts.items()
        if _HAS_DATE.search(name) or not (count > 1 or name in set_apart or looks_like_name(name))
    }
    return {at: line for at, line in found.items() if line.speaker not in wrong} if wrong else found


def split_times(lines: Sequence[str]) -> tuple[Layout, list[Line]]:
    """The layout that fits most lines, and the lines as it reads them. It counts only if the file keeps to it."""
    sample = lines[:_JUDGED_BY]
    timed = [line for line in sample if _HAS_TIME.search(line)]
    layout, found = max(((one, _parsed(one, timed)) for one in _LAYOUTS), key=lambda reading: len(reading[1]))
    labelled = sum(bool(_LABELLED.match(line)) for line in sample)
    are_alone = not any(line.text or line.speaker for line in found.values())
    if not found or not (are_alone or (len(found) > labelled / 2 and len(found) > len(sample) / 50)):
        return _NO_TIMES, list(map(Line, lines))
    found = _parsed(layout, lines)
    return layout, [found.get(at) or Line(line) for at, line in enumerate(lines)]


def without_line_numbers(lines: list[str]) -> list[str]:
    sample = lines[:_JUDGED_BY]
    if sum(bool(_NUMBERED.match(line)) for line in sample) <= 0.6 * len(sample):
        return lines
    return [line[number.end() :] if (number := _NUMBERED.match(line)) else line for line in lines]
