"""Running text to turns: a name or a time begins one, and other lines go on with it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import Any

from infotalk.corpus.files import Settle
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.markup import F4_STAMP
from infotalk.corpus.readers.boilerplate import own_words, without_boilerplate
from infotalk.corpus.readers.line_layouts import NO_TIMES, Layout, Line, split_times, stated_lines, without_line_numbers
from infotalk.corpus.readers.line_patterns import line_pattern, without_skipped
from infotalk.corpus.readers.scripts import screenplay_speeches, without_directions
from infotalk.corpus.readers.speaker_labels import (
    Labelled,
    carry_names,
    is_field,
    looks_like_name,
    split_labels,
    with_known_names,
    without_counters,
)
from infotalk.corpus.readers.time_units import UNITS
from infotalk.corpus.readers.times import CLOCK, DATE, clock_times, date_readings, first_doubtful_date
from infotalk.options.read import ReadOptions

_ENOUGH_TIMES, _MOST_WORDS_A_SECOND = 6, 8
_END_STAMP = re.compile(rf"{F4_STAMP}$")
_NAME_AS_VALUE = re.compile(r"(?:[A-Z][\w.'-]* ){1,3}[A-Z][\w'-]*(?: \((\w+)\))?")  # Ivo Lind (IL)
_STAMP_ALONE = re.compile(rf"\[{CLOCK}\]")
_COUNTING = re.compile(r"[^\W\d]{2} #?\d+\W*$")
_LONGEST_HEADING, _FEWEST_HEADINGS = 40, 3  # characters, and different numbers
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
    n_lines: int = 0
    doubtful_date: str = ""
    counting_line: str = ""  # a line without a speaker that recurs with other numbers, which `*` stands for
    line_pattern: str = ""  # the layout that was found, as the user would state it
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
    if not any(line.start for line in lines):
        labels = with_known_names(texts, labels)
    cast = _cast(lines, labels, layout)
    for line, (label, text) in zip(lines, labels, strict=True):
        if label and label in cast and not line.speaker:
            line.speaker, line.text = label, text
    if not any(line.speaker for line in lines):
        _find_names_alone(lines)


def _with_turns_apart(lines: list[Line]) -> list[Line]:
    """Where a speaker's name and a colon follow the end of a sentence, a line break was forgotten."""
    names = {line.speaker for line in lines if line.speaker}
    if not names or not any(": " in line.text for line in lines):
        return lines
    label, apart = re.compile(rf"(?<=[.?!…]) +({'|'.join(map(re.escape, names))}): "), []
    for line in lines:
        line.text, *rest = label.split(line.text) if ": " in line.text else [line.text]
        apart += [line, *map(Line, rest[1::2], rest[::2])]
    return apart


def _without_title_page(lines: list[Line], is_paged: bool) -> list[Line]:
    """Beside `Date: 2 May`, above the talk, `Venue: the shed` is no speaker's either. Nor is a court's caption."""
    counts = Counter(line.speaker for line in lines)
    top = list(takewhile(lambda line: not line.speaker or counts[line.speaker] == 1, lines))
    if len(top) == len(lines) or not (is_paged or any(not line.speaker and is_field(line.text) for line in top)):
        return lines
    if not is_paged:
        top = list(takewhile(lambda line: not line.speaker or not line.text.endswith((".", "?", "!")), top))
    return [Line(f"{line.speaker} {line.text}".strip()) for line in top] + lines[len(top) :]


def _without_headings(lines: list[Line], left_out: LeftOut) -> list[Line]:
    """Between turns may stand a heading in capitals, or a field that names a speaker: `Presenter: Ivo Lind (IL)`.

    So may a label that never has more than a time below or beside it, such as `Break: [00:11:43]`.
    """
    suspects = [at for at, line in enumerate(lines) if not line.speaker or line.text.endswith((")", "]"))]
    if not suspects:
        return lines
    speakers = {line.speaker for line in lines}
    talkers = {line.speaker for line in lines if line.text[-1:] != "]" or not _STAMP_ALONE.fullmatch(line.text)}
    are_capitals_rare = 4 * sum(line.text.isupper() for line in lines if line.speaker) < len(lines)
    padded, headings = [*lines, Line("")], set()
    for at in suspects:
        before, line, after = padded[at - 1], padded[at], padded[at + 1]
        if line.speaker:
            named = line.text.endswith(")") and _NAME_AS_VALUE.fullmatch(line.text)
            is_mark = line.speaker not in talkers and (after.speaker or not after.text)
            is_heading = bool(is_mark or (named and named[1] in speakers - {line.speaker}))
        else:
            stands_alone = before.text.endswith((".", "?", "!")) and after.speaker and not line.start
            is_title = line.text.isupper() and " " in line.text and line.text[0].isalpha() and line.text[-1].isalnum()
            is_heading = bool(stands_alone and is_title and are_capitals_rare)
        if is_heading:
            left_out.add(Loss.FURNITURE, [line.speaker, line.text])
            headings.add(at)
    return [line for at, line in enumerate(lines) if at not in headings]


def _counting_line(lines: list[Line]) -> str:
    """Such as `Page * of *` or `Conversation *`. It would join the turn before it, although nobody said it."""
    forms = defaultdict(set)
    for before, line in pairwise([Line(""), *lines]):
        if line.speaker or line.start or (line.text[:1].islower() and before.text[-1:].isalpha()):
            continue  # the last is a sentence that was wrapped
        is_short = len(line.text) <= _LONGEST_HEADING and not line.text.endswith((".", "?", "!", ","))
        if is_short and _COUNTING.search(line.text):
            forms[re.sub(r"\d+", "*", line.text)].add(line.text)
    return next((form for form, own in forms.items() if len(own) >= _FEWEST_HEADINGS and '"' not in form), "")


def _gathered(lines: list[Line], layout: Layout, left_out: LeftOut) -> list[Line]:
    """A line for each turn, with all its text."""
    turns: list[Line] = []
    rests: dict[int, list[str]] = defaultdict(list)
    # A time now and then, as Meet gives one, marks no turn's start.
    are_marks = sum(1 for line in lines if line.start) <= sum(1 for line in lines if line.speaker) / 2
    is_waiting = False  # the last line was a time alone
    for line in lines:
        if is_waiting and line.speaker and not line.start:
            turns[-1].speaker, turns[-1].text = line.speaker, line.text
        elif line.speaker or (line.start and (line.text or not are_marks)) or line.fields is not None:
            turns.append(line)
        elif line.text:
            rests[len(turns) - 1].append(line.text)
        is_waiting = not (are_marks or line.speaker or line.text) and bool(line.start)
    left_out.add(Loss.HEADING, rests.pop(-1, []))
    for at, rest in rests.items():
        turns[at].text = " ".join([turns[at].text, *rest]).strip()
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


def _lines(text: str, options: ReadOptions, left_out: LeftOut) -> tuple[Layout, list[Line]]:
    """The text's lines, each with its speaker and times: by the user's patterns, or else as they seem to be."""
    indented = without_boilerplate(text.replace("\xa0", " "), left_out).split("\n")
    indented = without_skipped(indented, options.skip_lines, left_out)
    written = [line.strip() for line in indented]
    opens = [not before for before, line in pairwise(["", *written]) if line]
    filled = [line for line in written if line]
    if options.line_pattern:
        lines = stated_lines(filled, list(map(line_pattern, options.line_pattern)))
        if any(line.fields is not None for line in lines):  # other files of the study may be the ones that it fits
            is_timed = any(line.start for line in lines)  # a field of a title page has no time
            return _STATED, lines if is_timed else _without_title_page(lines, is_paged=False)
    if speeches := screenplay_speeches("\n".join(indented), left_out):
        return NO_TIMES, speeches
    unnumbered, is_paged = without_line_numbers(filled, left_out)
    opens = [opening and not is_paged for opening, line in zip(opens, unnumbered, strict=True) if line]
    layout, lines = split_times([line for line in unnumbered if line])
    if layout is NO_TIMES:
        lines = without_directions(lines, left_out)
    _find_speakers(lines, opens, layout)
    if layout is NO_TIMES:
        lines = _with_turns_apart(lines)
    return layout, _without_headings(_without_title_page(lines, is_paged), left_out)


def _as_pattern(turn: Line, text: str) -> str:
    """The line that begins a turn, with a field in place of each of its parts."""
    parts = {"speaker": turn.speaker, "start": turn.start, "end": turn.end}
    holds_turn = (line.strip() for line in text.split("\n") if turn.text in line and turn.speaker in line)
    pattern = next((line for line in holds_turn if turn.start in line), "")
    if turn.text:
        pattern = pattern.rpartition(turn.text)[0] + "{text}"
    for name, part in parts.items():
        pattern = pattern.replace(part, f"{{{name}}}", 1) if part else pattern
    return " ".join(re.sub(r"\d+", "*", pattern).split())


def split_turns(text: str, options: ReadOptions, settle: Settle = _own_answer) -> Turns:
    left_out = LeftOut()
    layout, lines = _lines(text, options, left_out)
    has_whole_turns = any(line.speaker and line.text for line in lines)  # else every turn is a line without a speaker
    counting_line = _counting_line(lines) if layout.unnamed == "unsaid" and has_whole_turns else ""
    first = next((line for line in lines if line.speaker and layout.unnamed != "program"), None)
    pattern = _as_pattern(first, text) if first else ""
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
    turns = Turns(speakers, texts, left_out=left_out, n_lines=len(lines), is_stated=layout is _STATED)
    turns.counting_line, turns.line_pattern = counting_line, pattern
    for name in dict.fromkeys(name for turn in said for name in turn.fields or ()):
        turns.columns[name] = [(turn.fields or {}).get(name) for turn in said]
    _add_times(turns, said, layout, settle=settle, unit=options.time_unit)
    return turns
