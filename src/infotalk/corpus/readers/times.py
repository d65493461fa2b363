"""Times and dates as transcripts and chat logs write them, to seconds."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise

from infotalk.corpus.mends import DoubtError, Mend

CLOCK = r"\d{1,4}:\d\d?(?::\d\d?)?(?:[.,]\d{1,9})?"
SPELT = r"(?:\d{1,2} hours? )?\d{1,2} minutes?(?: \d{1,2} seconds?)?"
_MORNING = r"[Aa]\.?\s?[Mm]\.?|vorm\.|morgens|nachts|凌晨|清晨|早上|上午|午前|오전"
_AFTERNOON = r"[Pp]\.?\s?[Mm]\.?|mittags|nachm\.|abends|中午|下午|傍晚|晚上|午後|오후"
_HALF = f"{_MORNING}|{_AFTERNOON}"
_DAY = r"(?P<first>\d{1,4})(?P<mark>[-/.]) ?(?P<second>\d\d?)[-/.] ?(?P<third>\d{1,4})\.?"
_TIME_OF_DAY = (
    rf"(?:(?P<before>{_HALF})\s?)?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<seconds>\d\d))?"
    rf"(?:\s?(?P<after>{_HALF}))?"
)
_DATES = [
    re.compile(rf"{_DAY},?(?:\s{{1,3}}(?:(?:at|à|às|a las|alle|um|om|klo|kl\.) )?|T){_TIME_OF_DAY}"),
    re.compile(rf"{_TIME_OF_DAY}, {_DAY}"),
]
DATE = "(?:" + "|".join(re.sub(r"\?P<\w+>", "?:", date.pattern) for date in _DATES) + ")"  # without the groups
_UNPADDED = re.compile(r"\d+:(?:\d:\d\d?|\d\d:\d)\.\d{1,3}")
_JUDGED_BY = 200  # times
_SPELT_UNITS = {"h": 3600, "m": 60, "s": 1}


def _hour(hour: int, half: str) -> int:
    """The hour of the day. `half` is such as AM or PM, or nothing."""
    return hour % 12 + 12 * bool(re.fullmatch(_AFTERNOON, half)) if half else hour


def _seconds(text: str, whole_milliseconds: bool) -> float:
    if "m" in text:
        return sum(int(count) * _SPELT_UNITS[unit] for count, unit in re.findall(r"(\d+) (\w)", text))
    if text.endswith("M"):  # a time of day
        hour, minute, second = [*map(int, re.findall(r"\d+", text)), 0][:3]
        return 3600 * _hour(hour, text[-2:]) + 60 * minute + second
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


def _moment(date: dict[str, str], day_first: bool) -> float:
    first, second, third, hour, minute, seconds = (
        int(date[part] or 0) for part in ("first", "second", "third", "hour", "minute", "seconds")
    )
    if len(date["first"]) == 4:
        year, month, day = first, second, third
    else:
        year = third if third > 99 else 2000 + third
        day, month = (first, second) if day_first else (second, first)
    hour = _hour(hour, date["before"] or date["after"])
    return datetime(year, month, day, hour, minute, seconds, tzinfo=UTC).timestamp()


def _gaps(times: Sequence[float]) -> list[float]:
    return [later - time for time, later in pairwise(times)]


def date_readings(texts: Sequence[str]) -> list[list[float]]:
    """Seconds since 1970 from dates with times: no reading if some are no such thing, and two if there is no telling.

    Day and month come in either order. It must fit every date, and if only one order keeps the dates in sequence, it is
    that. Within one day both give the same gaps, and so the same results.
    """
    dates = [match.groupdict("") for text in texts if (match := _DATES[0].fullmatch(text) or _DATES[1].fullmatch(text))]
    if not dates or len(dates) < len(texts):
        return []
    readings = []
    for day_first in (False, True) if dates[0]["after"].isupper() and dates[0]["mark"] == "/" else (True, False):
        try:
            readings.append([_moment(date, day_first) for date in dates])
        except ValueError:
            continue
    # Nobody who writes dates with points puts the month first.
    if len(readings) < 2 or dates[0]["mark"] == "." or _gaps(readings[0]) == _gaps(readings[1]):
        return readings[:1]
    return [times for times in readings if sorted(times) in (times, times[::-1])] or readings


def first_doubtful_date(texts: Sequence[str], readings: list[list[float]]) -> str:
    return next((text for text, *times in zip(texts, *readings, strict=True) if len(set(times)) > 1), "")


class DayOrMonthError(DoubtError):
    """Dates with two readings. They are `in_order` if neither would move a row."""

    def __init__(self, where: str, date: str, in_order: bool = True) -> None:
        lead = "Write the dates as 2020-12-31, or leave the times out and keep the file's order"
        super().__init__(
            f'{where}: "{date}" may have the day or the month first',
            [Mend(lead, {"start": "", "end": ""})],
            "Write the dates as 2020-12-31",
        )
        self.in_order = in_order
