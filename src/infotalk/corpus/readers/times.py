"""Times and dates as transcripts and chat logs write them, to seconds."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise

from infotalk.corpus.mends import DoubtError, Mend

CLOCK = r"\d{1,4}:\d\d?(?::\d\d?)?(?:[.,]\d{1,9})?"
SPELT = r"(?:\d{1,2} hours? )?\d{1,2} minutes?(?: \d{1,2} seconds?)?"
_MORNING = r"[Aa]\.?\s?[Mm]\.?|vorm\.|morgens|nachts|凌晨|清晨|早上|上午|午前|오전"
_AFTERNOON = r"[Pp]\.?\s?[Mm]\.?|mittags|nachm\.|abends|中午|下午|傍晚|晚上|午後|오후"
_HALF = f"{_MORNING}|{_AFTERNOON}"
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_WEEKDAY, _MONTH = (
    rf"(?P<{name}>{'|'.join(own)})[a-z]*\.?" for name, own in (("weekday", _WEEKDAYS), ("month", _MONTHS))
)
_DAYS = [
    rf"(?:{_WEEKDAY},? )?{day}"
    for day in (
        r"(?P<first>\d{1,4})(?P<mark>[-/.년年]) ?(?P<second>\d\d?)[-/.월月] ?(?P<third>\d{1,4})[.일日]?",
        rf"{_MONTH} (?P<first>\d\d?),? (?P<third>\d{{4}})",
        rf"(?P<first>\d\d?) {_MONTH},? (?P<third>\d{{4}})",
    )
]
_TIME_OF_DAY = (
    rf"(?:(?P<before>{_HALF})\s?)?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<seconds>\d\d))?"
    rf"(?:\s?(?P<after>{_HALF}))?"
)
_DATES = [
    *(re.compile(rf"{day},?(?:\s{{1,3}}(?:(?:at|à|às|a las|alle|um|om|klo|kl\.) )?|T){_TIME_OF_DAY}") for day in _DAYS),
    re.compile(rf"{_TIME_OF_DAY}, {_DAYS[0]}"),
]
# The same without their groups, to be parts of other patterns.
DATE, DAY, TIME_OF_DAY = (
    "(?:" + re.sub(r"\?P<\w+>", "?:", "|".join(patterns)) + ")"
    for patterns in ([date.pattern for date in _DATES], _DAYS, [_TIME_OF_DAY])
)
_UNPADDED = re.compile(r"\d+:(?:\d:\d\d?|\d\d:\d)\.\d{1,3}")
_JUDGED_BY = 200  # times
_SPELT_UNITS = {"h": 3600, "m": 60, "s": 1}


def _hour(hour: int, half: str) -> int:
    """The hour of the day. `half` is such as AM or PM, or nothing."""
    return hour % 12 + 12 * bool(re.fullmatch(_AFTERNOON, half)) if half else hour


def _seconds(text: str, whole_milliseconds: bool) -> float:
    if not (text[0].isdigit() and text[-1].isdigit()):
        if half := re.search(_HALF, text):  # a time of day
            hour, minute, second = [*map(int, re.findall(r"\d+", text)), 0][:3]
            return 3600 * _hour(hour, half[0]) + 60 * minute + second
        return sum(int(count) * _SPELT_UNITS[unit] for count, unit in re.findall(r"(\d+) (\w)", text))
    if len(text) == len("00:00:00") and text[2] == text[5] == ":":  # by far the commonest, so it has a short way
        return float(3600 * int(text[:2]) + 60 * int(text[3:5]) + int(text[6:]))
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


def _moment(date: dict[str, str], order: str) -> float:
    """Seconds since 1970, if the date's numbers come in an `order` such as "dmy". It raises where that is no date."""
    numbers = [int(date.get(part) or 0) for part in ("first", "second", "third")]
    if date.get("month"):
        numbers[1], order = _MONTHS.index(date["month"]) + 1, "dmy"
    elif len(date["first"]) == 4:
        order = "ymd"
    year, month, day = (numbers[order.index(part)] for part in "ymd")
    hour = _hour(int(date["hour"]), date["before"] or date["after"])
    year = year if year > 99 else 2000 + year
    moment = datetime(year, month, day, hour, int(date["minute"]), int(date["seconds"] or 0), tzinfo=UTC)
    if date["weekday"] and _WEEKDAYS[moment.weekday()] != date["weekday"]:
        raise ValueError(date)
    return moment.timestamp()


def _orders(dates: list[dict[str, str]]) -> tuple[str, ...]:
    """The orders that dates may be in, the likeliest first. Of two-digit numbers, the year is the one that stays."""
    firsts, thirds = ({date[part] for date in dates} for part in ("first", "third"))
    if all(len(number) == 2 for number in firsts | thirds) and len(firsts) < len(thirds):
        return ("ymd",)
    if dates[0].get("mark") == ".":  # nobody who writes dates with points puts the month first
        return ("dmy",)
    return ("mdy", "dmy") if dates[0]["after"].isupper() and dates[0].get("mark") == "/" else ("dmy", "mdy")


def _gaps(times: Sequence[float]) -> list[float]:
    return [later - time for time, later in pairwise(times)]


def date_readings(texts: Sequence[str]) -> dict[str, list[float]]:
    """Seconds since 1970 from dates with times, for each order of day, month and year that they can be in.

    There is no reading if some are no dates, and there are two if there is no telling. An order must fit every date,
    and if only one keeps the dates in sequence, it is that one. Within one day all give the same gaps.
    """
    matches = (next(filter(None, (date.fullmatch(text) for date in _DATES)), None) for text in texts)
    dates = [match.groupdict("") for match in matches if match]
    if not dates or len(dates) < len(texts):
        return {}
    readings = {}
    for order in _orders(dates):
        with suppress(ValueError):
            readings[order] = [_moment(date, order) for date in dates]
    in_sequence = {order: times for order, times in readings.items() if sorted(times) in (times, times[::-1])}
    return in_sequence or readings


def first_doubtful_date(texts: Sequence[str], readings: dict[str, list[float]]) -> str:
    """A date on which the readings differ, if they give different gaps."""
    if len({tuple(_gaps(times)) for times in readings.values()}) < 2:
        return ""
    return next(text for text, *times in zip(texts, *readings.values(), strict=True) if len(set(times)) > 1)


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
