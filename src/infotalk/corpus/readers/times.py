"""Times and dates as transcripts and chat logs write them, to seconds."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise

CLOCK = r"\d{1,4}:\d\d?(?::\d\d?)?(?:[.,]\d{1,9})?"
SPELT = r"(?:\d{1,2} hours? )?\d{1,2} minutes?(?: \d{1,2} seconds?)?"
_HALF = r"(?:\s?([AaPp])\.?\s?[Mm]\.?)?"
_DATE = re.compile(
    rf"(\d{{1,4}})[-/.] ?(\d\d?)[-/.] ?(\d{{1,4}})\.?,?(?:\s{{1,3}}|T)(\d\d?)[:.](\d\d)(?:[:.](\d\d))?{_HALF}"
)
DATE = re.sub(r"\((?!\?)", "(?:", _DATE.pattern)  # the same without its groups
_UNPADDED = re.compile(r"\d+:(?:\d:\d\d?|\d\d:\d)\.\d{1,3}")
_JUDGED_BY = 200  # times
_SPELT_UNITS = {"h": 3600, "m": 60, "s": 1}


def _hour(hour: int, half: str) -> int:
    """The hour of the day. `half` is A or P, as in AM and PM, or nothing."""
    return hour % 12 + 12 * (half in "Pp") if half else hour


def _seconds(text: str, whole_milliseconds: bool) -> float:
    if "m" in text:
        return sum(int(count) * _SPELT_UNITS[unit] for count, unit in re.findall(r"(\d+) (\w)", text))
    if text.endswith("M"):  # a time of day
        hour, minute, second = [*map(int, re.findall(r"\d+", text)), 0][:3]
        return 3600 * _hour(hour, text[-2]) + 60 * minute + second
    *larger, last = text.replace(",", ".").split(":")
    if whole_milliseconds:
        whole, _, fraction = last.partition(".")
        last = f"{whole}.{fraction.zfill(3)}"
    minutes = 60 * int(larger[0]) + int(larger[1]) if larger[1:] else int(larger[0]) if larger else 0
    return round(60 * minutes + float(last), 9)


def clock_times(texts: Sequence[str | None]) -> list[float]:
    """Seconds from one file's times, which are `CLOCK`, `SPELT` or plain numbers. NaN stands for none.

    Teams pads none of a time's four numbers, so its `0:0:2.90` is 2 s and 90 ms.
    """
    unpadded = any(text and _UNPADDED.fullmatch(text) for text in texts[:_JUDGED_BY])
    return [_seconds(text, unpadded) if text else math.nan for text in texts]


def _moment(parts: tuple[str, ...], day_first: bool) -> float:
    first, second, third, hour, minute, seconds = (int(part or 0) for part in parts[:6])
    if len(parts[0]) == 4:
        year, month, day = first, second, third
    else:
        year = third if third > 99 else 2000 + third
        day, month = (first, second) if day_first else (second, first)
    return datetime(year, month, day, _hour(hour, parts[6]), minute, seconds, tzinfo=UTC).timestamp()


def date_times(texts: Sequence[str]) -> list[float] | None:
    """Seconds since 1970 from dates with times; None if some are no such thing.

    Day and month come in either order. Of two that fit every date, the one in which less time passes is taken:
    the wrong one turns each night into a month.
    """
    matches = [match for text in texts if (match := _DATE.fullmatch(text))]
    readings = []
    for day_first in (True, False) if len(matches) == len(texts) else ():
        try:
            readings.append([_moment(match.groups(""), day_first) for match in matches])
        except ValueError:
            continue
    return min(readings, key=lambda times: sum(abs(b - a) for a, b in pairwise(times)), default=None)
