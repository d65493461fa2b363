"""Running text to turns: a name or a time begins one, and other lines go on with it."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise, takewhile

from infotalk.corpus.markup import F4_STAMP
from infotalk.corpus.readers.boilerplate import own_words, without_boilerplate
from infotalk.corpus.readers.line_layouts import Layout, Line, split_times, without_line_numbers
from infotalk.corpus.readers.speaker_labels import (
    Labelled,
    carry_names,
    is_field,
    looks_like_name,
    split_labels,
    without_counters,
)
from infotalk.corpus.readers.times import DATE, clock_times, date_readings, first_doubtful_date

_ENOUGH_TIMES, _MOST_WORDS_A_SECOND = 6, 8
_END_STAMP = re.compile(rf"{F4_STAMP}$")


@dataclass
class Turns:
    """Columns of equal length; and how many lines came before the first turn, of how many.

    `doubtful_date` is one whose day and month cannot be told apart, where that matters.
    """

    speaker: list[str | None]
    text: list[str]
    start: list[float]
    end: list[float]
    heading: int
    n_lines: int
    doubtful_date: str = ""


def _find_names_alone(lines: list[Line]) -> None:
    """Give the lines their speakers, if a name stands on a line of its own: with or after a time, or recurring."""

    def may_be_name(at: int) -> bool:
        text = lines[at].text
        is_above_speech = at + 1 < len(lines) and not lines[at + 1].start
        return is_above_speech and 0 < len(text) <= 60 and text[-1] not in ".?!,…"

    timed = [at + (not line.text) for at, line in enumerate(lines) if line.start]
    places = [at for at in timed or range(len(lines)) if at < len(lines) and may_be_name(at)]
    counts = Counter(lines[at].text for at in places)
    if timed:
        is_cast = len(places) >= 0.7 * len(timed) and len(counts) <= max(2, len(places) / 2)
        is_cast = is_cast and (len(counts) < len(places) or all(map(looks_like_name, counts)))
    else:
        names = {name for name, count in counts.items() if count > 1 and looks_like_name(name) and not name.islower()}
        places = [at for at in places if lines[at].text in names]
        is_cast = len(names) > 1 and len(places) >= max(len(lines) / 6, 2 * len(names))
        is_cast = is_cast and all(b - a > 1 for a, b in pairwise(places))
    for line in (lines[at] for at in places if is_cast):
        line.speaker, line.text = line.text, ""


def _cast(lines: list[Line], labels: list[Labelled], layout: Layout) -> set[str | None]:
    """The labels that count. Where a program gives each turn a time, a line with none goes on from the one before."""
    timed = {line.speaker or label for line, (label, _) in zip(lines, labels, strict=True) if line.start} - {None}
    counts = Counter(label for label, _ in labels if label)
    if layout.unnamed == "program":
        return timed
    names_each = len(timed) > 1 and "speaker" in layout.pattern.groupindex
    return timed | {label for label, count in counts.items() if count > 1 or not names_each}


def _find_speakers(lines: list[Line], opens: list[bool], layout: Layout) -> None:
    timed = [bool(line.start and line.text) for line in lines]
    if any(timed):
        opens = timed
    elif 4 * sum(opens) <= len(lines):  # paragraphs are no guide in a file that has few
        opens = [bool(line.text) for line in lines]
    # Wrapped text, and a name on a line of its own, make several lines a turn.
    expected = max(2, sum(timed) or len(lines) // 4)
    texts = [f"{line.speaker}: " if line.speaker else line.text for line in lines]
    labels = split_labels(texts, opens, expected, is_running=not any(timed))
    cast = _cast(lines, labels, layout)
    for line, (label, text) in zip(lines, labels, strict=True):
        if label and label in cast and not line.speaker:
            line.speaker, line.text = label, text
    if not any(line.speaker for line in lines):
        _find_names_alone(lines)


def _without_fields(lines: list[Line]) -> list[Line]:
    """Beside `Date: 2 May`, above the talk, `Venue: the shed` is no speaker's either."""
    counts = Counter(line.speaker for line in lines)
    top = list(takewhile(lambda line: not line.speaker or counts[line.speaker] == 1, lines))
    if len(top) == len(lines) or not any(not line.speaker and is_field(line.text) for line in top):
        return lines
    heading = list(takewhile(lambda line: not line.speaker or not line.text.endswith((".", "?", "!")), top))
    return [Line(line.speaker or line.text) for line in heading] + lines[len(heading) :]


def _gathered(lines: list[Line], layout: Layout) -> tuple[list[Line], int]:
    """A line for each turn, with all its text, and how many lines come before them."""
    turns: list[Line] = []
    rests: dict[int, list[str]] = defaultdict(list)
    # A time now and then, as Meet gives one, marks no turn's start.
    are_marks = sum(1 for line in lines if line.start) <= sum(1 for line in lines if line.speaker) / 2
    is_waiting = False  # the last line was a time alone
    for line in lines:
        if is_waiting and line.speaker and not line.start:
            turns[-1].speaker, turns[-1].text = line.speaker, line.text
        elif line.speaker or (line.start and (line.text or not are_marks)):
            turns.append(line)
        elif line.text:
            rests[len(turns) - 1].append(line.text)
        is_waiting = not (are_marks or line.speaker or line.text) and bool(line.start)
    heading = len(rests.pop(-1, []))
    for at, rest in rests.items():
        turns[at].text = " ".join([turns[at].text, *rest]).strip()
    is_wanted = layout.unnamed != "program" or not any(turn.speaker for turn in turns)
    return [turn for turn in turns if turn.speaker or (is_wanted and turn.text)], heading


def _times(texts: list[str]) -> tuple[list[float], str]:
    written = [text for text in texts if text]
    if not written or not re.fullmatch(DATE, written[0]):
        return clock_times(texts), ""
    dates = [text for text in written if re.fullmatch(DATE, text)]
    readings = date_readings(dates)
    moments = dict(zip(dates, next(iter(readings), []), strict=False))
    return [moments.get(text, math.nan) for text in texts], first_doubtful_date(dates, readings)


def _are_hours(starts: list[str], seconds: list[float], texts: list[str]) -> bool:
    """Whether times such as 12:18 are hours and minutes, as in a chat log: nobody could speak so fast."""
    known = [time for time in seconds if not math.isnan(time)]
    if len(known) < _ENOUGH_TIMES or not all(re.fullmatch(r"(?:[01]?\d|2[0-3]):\d\d", one) for one in starts if one):
        return False
    passed = sum(max(0, later - time) for time, later in pairwise(known))
    return sum(len(text.split()) for text in texts[:-1]) > _MOST_WORDS_A_SECOND * (passed + 1)


def split_turns(text: str) -> Turns:
    written = [line.strip() for line in without_boilerplate(text.replace("\xa0", " ")).split("\n")]
    opens = [not before for before, line in pairwise(["", *written]) if line]
    layout, lines = split_times(without_line_numbers([line for line in written if line]))
    _find_speakers(lines, opens, layout)
    turns, heading = _gathered(_without_fields(lines), layout)
    said, texts = [], []
    for turn in turns:
        # Chat programs give times. Without one, `Loved “Dune”` is what somebody said.
        if (words := own_words(turn.text) if turn.start else turn.text) is not None:
            said.append(turn)
            texts.append(words)
            if words.endswith("#") and (stamp := _END_STAMP.search(words[-20:])):
                turn.end = f"{stamp[1]}.{stamp[2]}"
    speakers = without_counters([turn.speaker or None for turn in said])
    starts, ends = [turn.start for turn in said], [turn.end for turn in said]
    times, doubtful = _times(starts + ends)
    if _are_hours(starts, times[: len(said)], texts):
        times = [60 * time for time in times]
    speakers = speakers if layout.unnamed == "nobody" else carry_names(speakers)
    return Turns(speakers, texts, times[: len(said)], times[len(said) :], heading, len(lines), doubtful)
