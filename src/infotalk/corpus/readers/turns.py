"""Running text to turns: a name or a time begins one, and other lines go on with it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import compress, pairwise
from typing import Any

from infotalk.corpus.files import Settle
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.markup import F4_STAMP
from infotalk.corpus.readers.between_turns import without_headings, without_title_page
from infotalk.corpus.readers.boilerplate import own_words, without_boilerplate
from infotalk.corpus.readers.line_layouts import NO_TIMES, Layout, Line, split_times, stated_lines, without_line_numbers
from infotalk.corpus.readers.line_patterns import line_pattern, without_skipped
from infotalk.corpus.readers.scripts import screenplay_speeches, without_directions
from infotalk.corpus.readers.speaker_labels import (
    Labelled,
    carry_names,
    looks_like_name,
    short_names,
    split_labels,
    with_known_names,
    with_questions_labelled,
    without_asides,
    without_counters,
)
from infotalk.corpus.readers.time_units import UNITS
from infotalk.corpus.readers.times import DATE, clock_times, date_readings, first_doubtful_date
from infotalk.options.read import ReadOptions

_ENOUGH_TIMES, _MOST_WORDS_A_SECOND = 6, 8
_END_STAMP = re.compile(rf"{F4_STAMP}$")
_STATED = Layout(re.compile(""), "nobody")


def _own_answer(_question: Hashable, answer: Any) -> Any:
    return answer


@dataclass
class Turns:
    """Columns of equal length, and what became of the other words. `columns` has the times and any other fields.

    `doubtful_date` is one whose day and month cannot be told apart, where that matters.
    """

    speaker: list[str | None]
    text: list[str]
    columns: dict[str, list[Any]] = field(default_factory=dict)
    left_out: LeftOut = field(default_factory=LeftOut)
    lines: list[Line] = field(default_factory=list)
    is_log: bool = False  # a chat program wrote it, so a line without a time is part of a message
    doubtful_date: str = ""
    is_stated: bool = False  # the user's patterns fit its lines

    def rows(self) -> Iterator[dict[str, Any]]:
        columns = {"speaker": self.speaker, "text": self.text, **self.columns}
        return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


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
        if all(map(str.isupper, names)):  # then capitals mark even somebody who speaks once
            apart = (at for at in places if not lines[at + 1].text.isupper() and lines[at - 1].text not in names)
            names |= {lines[at].text for at in apart if lines[at].text.isupper()}
        places = [at for at in places if lines[at].text in names]
        is_cast = len(names) > 1 and len(places) >= max(len(lines) / 6, 2 * len(names))
        is_cast = is_cast and all(b - a > 1 for a, b in pairwise(places))
    for line in (lines[at] for at in places if is_cast):
        line.written, line.speaker, line.text = line.written or line.text, line.text, ""


def _cast(lines: list[Line], labels: list[Labelled], layout: Layout) -> set[str | None]:
    """The labels that count. Where a program gives each turn a time, a line with none goes on from the one before."""
    if layout is NO_TIMES:
        return {label for label, _ in labels}
    timed = {line.speaker or label for line, (label, _) in zip(lines, labels, strict=True) if line.start} - {None}
    counts = Counter(label for label, _ in labels if label)
    if layout.unnamed == "program":
        return timed
    names_each = len(timed) > 1 and "speaker" in layout.pattern.groupindex
    return timed | {label for label, count in counts.items() if count > 1 or not names_each}


def _find_speakers(lines: list[Line], opens: list[bool], layout: Layout) -> None:
    timed = [bool(line.start and line.text) for line in lines]
    if is_timed := any(timed):
        opens = timed
    elif 4 * sum(opens) <= len(lines):  # paragraphs are no guide in a file that has few
        opens = [bool(line.text) for line in lines]
    # Wrapped text, and a name on a line of its own, make several lines a turn.
    expected = max(2, sum(timed) or len(lines) // 4)
    texts = [f"{line.speaker}: " if line.speaker else line.text for line in lines]
    labels = split_labels(texts, opens, expected, is_running=not is_timed)
    if layout is NO_TIMES:
        labels = with_known_names(texts, labels)
    if layout.unnamed != "program":  # in a chat program, `Ana (work)` is a contact of its own
        labels = without_asides(labels)
    cast = _cast(lines, labels, layout)
    for line, (label, text) in zip(lines, labels, strict=True):
        if label and label in cast and not line.speaker:
            line.written, line.speaker, line.text = line.written or line.text, label, text
    if not any(line.speaker for line in lines):
        _find_names_alone(lines)


def _with_turns_apart(lines: list[Line]) -> list[Line]:
    """A speaker's name and a colon begin a turn after the end of a sentence, and in brackets: `so (Bo: mhm) we dug`."""
    if not any(": " in line.text for line in lines) or not (names := {line.speaker for line in lines} - {""}):
        return lines
    name = "|".join(map(re.escape, names))
    label, aside = re.compile(rf"(?<=[.?!…)\]]) *({name}): "), re.compile(rf" ?[(\[]({name}): ([^()\[\]]+)[)\]]")
    apart, interjections = [], list[Line]()
    for line in lines:
        if line.speaker or line.start:
            apart += interjections
            interjections = []
        apart.append(line)
        if ": " in line.text and not line.fields:
            interjections += [Line(text, who) for who, text in aside.findall(line.text)]
            text = aside.sub("", line.text)
            line.text, *rest = [text] if line.start else label.split(text)
            apart += map(Line, rest[1::2], rest[::2])
    return apart + interjections


def _gathered(lines: list[Line], layout: Layout, left_out: LeftOut) -> list[Line]:
    """A line for each turn, with all its text."""
    if all(line.speaker for line in lines):
        return lines
    turns: list[Line] = []
    rests: dict[int, list[str]] = defaultdict(list)
    # A time now and then, as Meet gives one, marks no turn's start.
    are_marks = sum(1 for line in lines if line.start) <= sum(1 for line in lines if line.speaker) / 2
    is_waiting = False  # the last line was a time alone
    for line in lines:
        if is_waiting and line.speaker and not line.start:
            turns[-1] = replace(turns[-1], speaker=line.speaker, text=line.text)
        elif line.speaker or (line.start and (line.text or not are_marks)) or line.fields is not None:
            turns.append(line)
        elif line.text:
            rests[len(turns) - 1].append(line.text)
        is_waiting = not (are_marks or line.speaker or line.text) and bool(line.start)
    left_out.add(Loss.HEADING, rests.pop(-1, []))
    for at, rest in rests.items():
        first = turns[at]
        turns[at] = Line(" ".join([first.text, *rest]).strip(), first.speaker, first.start, first.end, first.fields)
    is_wanted = layout.unnamed != "program" or not any(turn.speaker for turn in turns)
    left_out.add(Loss.NOTICES, (turn.text for turn in turns if not turn.speaker and not is_wanted))
    return [turn for turn in turns if turn.speaker or (is_wanted and turn.text)]


def _dated(texts: list[str], settle: Settle) -> tuple[list[float], str]:
    dates = [text for text in texts if text and re.fullmatch(DATE, text)]
    readings = date_readings(dates)
    form = re.sub(r"\d", "", dates[0])[:2]
    order = settle(("order of dates", form), next(iter(readings)) if len(readings) == 1 else None)
    readings = {order: readings[order]} if order in readings else readings
    moments = dict(zip(dates, next(iter(readings.values()), []), strict=False))
    return [moments.get(text, math.nan) for text in texts], first_doubtful_date(dates, readings)


def _are_hours(starts: list[str], seconds: list[float], texts: list[str]) -> bool | None:
    """Whether times such as 12:18 are hours and minutes, as nobody could speak so fast. None if too few to tell."""
    known = [time for time in seconds if not math.isnan(time)]
    if not all(re.fullmatch(r"(?:[01]?\d|2[0-3]):\d\d", start) for start in starts if start):
        return False
    if len(known) < _ENOUGH_TIMES:
        return None
    passed = sum(max(0, later - time) for time, later in pairwise(known))
    return sum(len(text.split()) for text in texts[:-1]) > _MOST_WORDS_A_SECOND * (passed + 1)


def _add_times(turns: Turns, lines: list[Line], layout: Layout, *, settle: Settle, unit: str | None) -> None:
    starts, ends = [line.start for line in lines], [line.end for line in lines]
    if not (first := next(filter(None, starts + ends), None)):
        return
    if re.fullmatch(DATE, first):
        times, turns.doubtful_date = _dated(starts + ends, settle)
    else:
        times = clock_times(starts + ends)
        are_hours = _are_hours(starts, times[: len(lines)], turns.text)
        agreed = settle(("hours and minutes", layout.pattern.pattern), are_hours)
        if are_hours or (are_hours is None and agreed):
            times = [60 * time for time in times]
        elif unit and re.fullmatch(r"[\d.]+", first):
            times = [UNITS[unit] * time for time in times]
    for name, own in (("start", times[: len(lines)]), ("end", times[len(lines) :])):
        if not all(map(math.isnan, own)):
            turns.columns[name] = own


def _of_talk(lines: list[Line], is_paged: bool, left_out: LeftOut) -> list[Line]:
    """The lines of a transcript that a person typed, with a line for each turn and one name for each speaker."""
    lines = without_headings(without_title_page(_with_turns_apart(lines), is_paged), left_out)
    if short := short_names([line.speaker for line in lines]):
        for line in lines:
            line.speaker = short.get(line.speaker, line.speaker)
    return lines


def _lines(text: str, options: ReadOptions, left_out: LeftOut) -> tuple[Layout, list[Line]]:
    """The text's lines, each with its speaker and times: by the user's patterns, or as they seem to be."""
    indented = without_boilerplate(text.replace("\xa0", " "), left_out).split("\n")
    indented = without_skipped(indented, options.skip_lines, left_out)
    stripped = [line.strip() for line in indented]
    filled, furniture = list(filter(None, stripped)), LeftOut()
    unnumbered, is_paged = without_line_numbers(filled, furniture)
    written = with_questions_labelled(list(filter(None, unnumbered)))
    # A pattern that does not begin with the speaker may have a place for the line's number.
    forms = [written, filled] if any(form.startswith("{speaker}") for form in options.line_pattern) else [filled]
    patterns = list(map(line_pattern, options.line_pattern))
    if patterns:
        stated = max(forms, key=lambda lines: sum(any(own.fullmatch(line) for own in patterns) for line in lines))
        lines = stated_lines(stated, patterns, headings := LeftOut())
        if any(line.fields is not None for line in lines):  # other files of the study may be the ones that it fits
            left_out.update(headings + furniture if stated is written else headings)
            return _STATED, _of_talk(without_directions(lines, left_out), is_paged, left_out)
    if speeches := screenplay_speeches("\n".join(indented), left_out):
        return NO_TIMES, speeches
    left_out.update(furniture)
    opens = [not before and not is_paged for before, line in pairwise(["", *stripped]) if line]
    layout, lines = split_times(written)
    if layout is NO_TIMES:
        lines = without_directions(lines, left_out)
    _find_speakers(lines, list(compress(opens, unnumbered)), layout)
    return layout, lines if layout.unnamed == "program" else _of_talk(lines, is_paged, left_out)


def split_turns(text: str, options: ReadOptions, settle: Settle = _own_answer) -> Turns:
    left_out = LeftOut()
    layout, lines = _lines(text, options, left_out)
    said, texts = [], []
    for turn in _gathered(lines, layout, left_out):
        # Chat programs give times. Without one, `Loved “Dune”` is what somebody said.
        if (words := own_words(turn.text) if turn.start else turn.text) is None:
            left_out.add(Loss.NOTICES, [turn.text])
            continue
        said.append(turn)
        texts.append(words)
        if words.endswith("#") and (stamp := _END_STAMP.search(words[-20:])):
            turn.end = f"{stamp[1]}.{stamp[2]}"
    speakers = without_counters([turn.speaker or None for turn in said])
    speakers = speakers if layout.unnamed == "nobody" else carry_names(speakers)
    turns = Turns(speakers, texts, left_out=left_out, lines=lines)
    turns.is_stated, turns.is_log = layout is _STATED, layout.unnamed == "program"
    for name in dict.fromkeys(name for turn in said if turn.fields for name in turn.fields):
        turns.columns[name] = [(turn.fields or {}).get(name) for turn in said]
    _add_times(turns, said, layout, settle=settle, unit=options.time_unit)
    return turns
