"""Where a plain transcript puts its times. A new layout is a row in `_LAYOUTS`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.speaker_labels import is_clause, is_field, looks_like_name
from infotalk.corpus.readers.times import CLOCK, DATE, DAY, SPELT, TIME_OF_DAY


@dataclass(slots=True)
class Line:
    """A line without its times. `speaker` is set only where the layout has a place for one."""

    text: str
    speaker: str = ""
    start: str = ""
    end: str = ""
    fields: dict[str, str] | None = None  # those of the user's own patterns
    written: str = ""  # the whole line, if it was taken apart
    ends_scene: bool = False  # it stands in place of the next scene's heading


class Layout(NamedTuple):
    """A pattern with any of `Line`'s fields, and whose a line is that has a time and no name.

    That is the `program`'s own notice, `nobody`'s that is known, or `unsaid` by the layout. Where a line gives only
    the time of day, `day` is the pattern of the line above that gives the date.
    """

    pattern: re.Pattern[str]
    unnamed: Literal["program", "nobody", "unsaid"] = "unsaid"
    day: re.Pattern[str] | None = None


_SECONDS = r"\d{1,6}\.\d{1,9}"
_TEXT = r"(?P<text>.*)"
_NAME = r"(?P<speaker>[^\s:\[][^:]{0,79}?)"
_START, _END = rf"(?P<start>{CLOCK}(?:\s?[AP]M)?)", rf"(?P<end>{CLOCK})"
_TO = r" ?(?:-->|->|[-–—]) ?"
_SPAN = rf"[\[(]?{_START}(?:(?:{_TO}|\s{{1,9}}){_END})?[\])]?"
_FROM_AND_TO = {"From": "[Tt]o", "De": "[aAàÀ]|[Pp]ara", "Von": "[aA]n", "Da": "[aA]", "Van": "aan|naar", "От": "кому"}

_LAYOUTS = [
    # 09:01, Ana and text with tabs between them, below "Sun, 3/4/2018" or "2018/03/04(日)" (LINE)
    Layout(
        re.compile(rf"(?P<start>{TIME_OF_DAY})\t(?:(?P<speaker>[^\t]*)\t)?{_TEXT}"),
        "program",
        day=re.compile(rf"(?=.*[^\W\d])(?P<day>{DAY})(?: ?[(（]\w{{1,3}}[)）]| \w+)?"),
    ),
    # [Ana] [오후 7:10] text, below "----- 2020년 3월 4일 수요일 -----" (KakaoTalk on a computer)
    Layout(
        re.compile(rf"\[(?P<speaker>[^\]]{{1,80}})\] \[(?P<start>{TIME_OF_DAY})\] ?{_TEXT}"),
        "program",
        day=re.compile(rf"-{{5,}} (?P<day>{DAY})(?: \w+)? -{{5,}}"),
    ),
    # 1/2/20, 09:01 - Ana: text (WhatsApp); 2020년 3월 4일 오후 7:10, Ana : text (KakaoTalk on a phone)
    Layout(re.compile(rf"\[?(?P<start>{DATE})(?:\]|\s{{1,3}}[-–]|[:,])?(?:\s+|$){_TEXT}"), "program"),
    # Ana (1/2/20 09:01): text; Ana — 1/2/20 9:01 AM (Discord)
    Layout(re.compile(rf"{_NAME}(?: [-–—]|,)? [\[(]?(?P<start>{DATE})[\])]?(?::\s*{_TEXT})?")),
    # 09:01:00 From Ana to Everyone: text (Zoom's chat, in the language of whoever saved it)
    *(
        Layout(re.compile(rf"{_START}\s+{sender}\s+{_NAME}(?:\s{{1,2}}(?:{to})\s[^:]{{1,80}})? ?:\s*{_TEXT}"))
        for sender, to in _FROM_AND_TO.items()
    ),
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
NO_TIMES = Layout(re.compile(_TEXT))
_NUMBERED = re.compile(r"(\d{1,5})[.)]?(?:\s+|$)(?:[-=]?[>→]\s*)?")
_FEWEST_PAGES, _SHORTEST_PAGE = 3, 10  # pages, and lines on one
_LABELLED = re.compile(r"[^:\d]{1,60}\d{0,3}:\s")
_HAS_TIME = re.compile(r"\d(?:[:./]\d| minute| utt\d|[년年]|, 20\d\d)")  # or a date
_HAS_DATE = re.compile(r"\b(?:19|20)\d\d\b.{0,5}$|\d,$")


def _parsed_under_days(layout: Layout, days: re.Pattern[str], lines: Sequence[str]) -> dict[int, Line]:
    parsed, day = {}, ""
    for at, line in enumerate(lines):
        if heading := days.fullmatch(line):
            parsed[at], day = Line(""), heading["day"]
        elif day and (match := layout.pattern.fullmatch(line)):
            parsed[at] = Line(match["text"], match["speaker"] or "", f"{day} {match['start']}")
    return parsed if any(line.speaker for line in parsed.values()) else {}


def stated_lines(lines: Sequence[str], patterns: Sequence[re.Pattern[str]], left_out: LeftOut) -> list[Line]:
    """The lines as the first of the user's patterns that fits reads each.

    A pattern with neither a speaker nor text is a heading, whose fields hold for the lines below it.
    """
    matches = [next(filter(None, (pattern.fullmatch(line) for pattern in patterns)), None) for line in lines]
    counts = Counter(match.groupdict().get("speaker") for match in matches if match)
    parsed, above = [], dict[str, str]()
    for line, match in zip(lines, matches, strict=True):
        fields = match.groupdict("") if match else {}
        speaker = fields.get("speaker")
        is_speech = speaker == line and line.endswith((".", "?", "!", ",", ";")) and not line.isupper()
        if not match or is_speech or (speaker and counts[speaker] == 1 and (is_clause(speaker) or is_field(line))):
            parsed.append(Line(line))
        elif fields.keys().isdisjoint(["speaker", "text", "start"]):
            above |= fields
            left_out.add(Loss.FURNITURE, [line])
            parsed.append(Line(""))
        else:
            fields = above | fields
            day = fields.pop("day", "")
            start, end = (
                f"{day} {time}".strip() if (time := fields.pop(name, "")) else "" for name in ("start", "end")
            )
            parsed.append(Line(fields.pop("text", ""), fields.pop("speaker", "").strip(), start, end, fields))
    return parsed


def _parsed(layout: Layout, lines: Sequence[str]) -> dict[int, Line]:
    """The lines that fit a layout. One that merely ends in a time, as a date or a sentence may, does not."""
    if layout.day:
        return _parsed_under_days(layout, layout.day, lines)
    found, set_apart = {}, set()
    for at, match in enumerate(map(layout.pattern.fullmatch, lines)):
        if match:
            line = found[at] = Line(**match.groupdict(""), fields=None, written=match[0], ends_scene=False)
            if line.speaker and (match.start("speaker") > 1 or "  " in match[0][match.end("speaker") :][:3]):
                set_apart.add(line.speaker)
    counts = Counter(line.speaker for line in found.values() if line.speaker)
    wrong = {
        name
        for name, count in counts.items()
        if _HAS_DATE.search(name) or not (count > 1 or name in set_apart or looks_like_name(name))
    }
    return {at: line for at, line in found.items() if line.speaker not in wrong} if wrong else found


def _may_have_digits(text: str) -> bool:
    return not text.isascii() or any(digit in text for digit in "0123456789")


def split_times(lines: Sequence[str]) -> tuple[Layout, list[Line]]:
    """The layout that fits most lines, and the lines as it reads them. It counts only if the file keeps to it."""
    sample = lines[:_JUDGED_BY]
    timed = list(filter(_HAS_TIME.search, sample)) if _may_have_digits("".join(sample)) else []
    if not timed:
        return NO_TIMES, list(map(Line, lines))
    layout, found = NO_TIMES, dict[int, Line]()
    for candidate in _LAYOUTS:
        if len(found) < len(timed) and len(parsed := _parsed(candidate, timed)) > len(found):
            layout, found = candidate, parsed
    labelled = sum(bool(_LABELLED.match(line)) for line in sample)
    are_alone = not any(line.text or line.speaker for line in found.values())
    if not found or not (are_alone or (len(found) > labelled / 2 and len(found) > len(sample) / 50)):
        return NO_TIMES, list(map(Line, lines))
    found = found if len(timed) == len(lines) else _parsed(layout, lines)
    return layout, [found.get(at) or Line(line) for at, line in enumerate(lines)]


def without_line_numbers(lines: list[str], left_out: LeftOut) -> tuple[list[str], bool]:
    """The lines without their numbers, and whether they are numbered page by page, as a court's are.

    On such pages, a line without a number is a header, a footer or part of the index.
    """
    sample = lines[:_JUDGED_BY]
    if sum(map(bool, map(_NUMBERED.match, sample))) <= len(sample) / 2:
        return lines, False
    numbers = list(map(_NUMBERED.match, lines))
    counted = [int(number[1]) for number in numbers if number]
    n_pages = sum(pair == (_SHORTEST_PAGE - 1, _SHORTEST_PAGE) for pair in pairwise(counted))
    is_paged = n_pages >= _FEWEST_PAGES
    if is_paged:
        left_out.add(Loss.FURNITURE, (line for line, number in zip(lines, numbers, strict=True) if not number))
    unnumbered = ("" if is_paged else line for line in lines)
    return [
        line[number.end() :] if number else rest for line, number, rest in zip(lines, numbers, unnumbered, strict=True)
    ], is_paged
