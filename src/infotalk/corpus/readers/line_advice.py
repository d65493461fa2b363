"""The options that would settle a doubt about a text, worked out from its own lines."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from infotalk.corpus.arrays import SAMPLE
from infotalk.corpus.mends import DoubtError, Mend
from infotalk.corpus.readers.between_turns import doubtful_lines
from infotalk.corpus.readers.columns import quoted
from infotalk.corpus.readers.line_layouts import Line
from infotalk.corpus.readers.line_patterns import REST, line_pattern
from infotalk.corpus.readers.speaker_labels import looks_like_name, take_turns
from infotalk.corpus.readers.times import CLOCK, DATE
from infotalk.corpus.readers.turns import Turns

STATE_THE_LAYOUT = 'Say what a line looks like, as in --line-pattern "[{start}] {speaker}: {text}"'
NOBODY_NAMED = Mend("If nobody is named, and each line is an utterance", line_pattern=("{text}",), confirms="speaker")
# A line's opening is made of times, of words, and of the marks between them.
_PART = re.compile(rf"(?P<time>{DATE}|{CLOCK})|\w[\w'’.-]*(?: (?!{CLOCK})\w[\w'’.-]*)*")
_AWKWARD = re.compile(r"""[\d"$`!\\*{}]+""")  # numbers change from line to line, and a shell reads the others
_NUMBERS_DIALOGUES = re.compile(r"(?i)(?!.*page)[^*:]*\*[^*]*")
_BEFORE_OFFICE = re.compile(r" ?-- ?| [-–—|] |, ")
_FEWEST_HEADINGS = 4
_PARTS_JUDGED, _PATTERNS_TRIED, _MOST_PATTERNS = 5, 20, 4
_MOST_SKIPPED, _WORDS_SHOWN = 12, 6


def _openings(line: str) -> Iterator[str]:
    """The patterns that a line could have, with each of its first few parts as the speaker."""
    parts = list(_PART.finditer(line, 0, 200))[:_PARTS_JUDGED]
    time = next((part for part in parts if part["time"]), None)
    for name in (part for part in parts if not part["time"]):
        for text in [*(part for part in parts if part.start() > name.start()), *[None] * (len(parts) < _PARTS_JUDGED)]:
            pattern, end = "", 0
            for part in parts[: parts.index(text)] if text else parts:
                field = "{speaker}" if part is name else "{start}" if part is time else "*"
                pattern, end = pattern + _AWKWARD.sub("*", line[end : part.start()]) + field, part.end()
            marks = _AWKWARD.sub("*", line[end : text.start()] if text else line[end:])
            yield " ".join(f"{pattern}{marks}{'{text}' if text else ''}".split())


def _names_above_speech(lines: list[str]) -> list[Mend]:
    """The patterns for names that stand as headings above paragraphs of speech, some with an office after them."""
    headings = [line for line, below in pairwise(lines) if line[-1].isalnum() and below.endswith((".", "?", "!"))]
    marks = Counter(match[0] for line in headings if (match := _BEFORE_OFFICE.search(line)))
    mark = next((mark for mark, count in marks.items() if 2 * count >= len(headings)), "")
    names = [line.partition(mark)[0] if mark else line for line in headings]
    if len(set(names)) < 2 or len(names) < _FEWEST_HEADINGS or not all(map(looks_like_name, names)):
        return []
    patterns = (f"{{speaker}}{mark}*", "{speaker}") if mark else ("{speaker}",)
    return [Mend(f"If its speakers are {quoted(dict.fromkeys(names), 4)}", line_pattern=patterns, speakers=(*names,))]


def layout_mends(text: str) -> list[Mend]:
    """The pattern under which most lines have a name, and the names take turns, if there is one."""
    lines = [line.strip() for line in text.split("\n", SAMPLE)[:SAMPLE] if line.strip()]
    readings = []
    for pattern, _ in Counter(pattern for line in lines for pattern in _openings(line)).most_common(_PATTERNS_TRIED):
        names = [match["speaker"] for match in map(line_pattern(pattern).fullmatch, lines) if match]
        if take_turns(names) and all(looks_like_name(name) and not re.search(r"[:<>\[\]|]", name) for name in names):
            readings.append(((len(names), "{start}" in pattern, -pattern.count("*"), len(pattern)), pattern, names))
    if not readings:
        return _names_above_speech([line.strip() for line in text.split("\n") if line.strip()])
    _, pattern, names = max(readings)
    return [Mend(f"If its speakers are {quoted(dict.fromkeys(names), 4)}", line_pattern=(pattern,))]


def _as_pattern(turn: Line) -> str:
    """The line that begins a turn, with a field in place of each of its parts."""
    before, name, after = turn.written.partition(turn.speaker)
    if turn.text:
        after = after[: max(0, after.find(turn.text.split()[0]))] + "{text}"
    pattern = before + "{speaker}" + after if name else ""
    for field, time in {"{start}": turn.start, "{end}": turn.end}.items():
        pattern = pattern.replace(time, field, 1) if time else pattern
    return " ".join(re.sub(r'[\d"$`!]+', "*", pattern).split())


def _patterns(turns: Turns) -> tuple[str, ...]:
    """The layout that was found, as the user would state it. The longer of two patterns comes first."""
    found = Counter(_as_pattern(line) for line in turns.lines if line.speaker)
    usable = [pattern for pattern, _ in found.most_common() if pattern and "}{" not in pattern]
    return tuple(sorted(usable[:_MOST_PATTERNS], key=len, reverse=True))


def as_it_was_read(turns: Turns, lead: str) -> list[Mend]:
    """The way to vouch for a reading, which is to state its layout."""
    patterns = _patterns(turns)
    return [Mend(lead, line_pattern=patterns, speakers=tuple(filter(None, turns.speaker)))] if patterns else []


def _form(line: Line) -> str:
    """A pattern for `--skip-lines` that fits a line and its like."""
    words = line.text.split()
    if line.speaker:
        return _AWKWARD.sub("*", f"{line.speaker}:*")
    return _AWKWARD.sub("*", " ".join(words[:_WORDS_SHOWN]) + "*" * (len(words) > _WORDS_SHOWN))


def _skipping_mends(turns: Turns, places: list[int]) -> Iterator[Mend]:
    lines, doubtful = turns.lines, set(places)
    end = max((at for at, line in enumerate(lines) if line.speaker and at not in doubtful), default=0)
    forms = list(dict.fromkeys(_form(lines[at]) for at in places if at < end))
    if below := [at for at in places if at > end]:
        form = _form(lines[below[0]])
        forms += [form] * (form not in forms) if below[0] == len(lines) - 1 or form in forms else [form + REST]
    if len(forms) == 1 and len({lines[at].text for at in places}) > 1 and _NUMBERS_DIALOGUES.fullmatch(forms[0]):
        heading = forms[0].replace("*", "{dialogue}", 1)
        yield Mend("If each begins a dialogue", line_pattern=(heading, *_patterns(turns)))
    if len(forms) <= _MOST_SKIPPED:
        yield Mend("If those lines are no talk", skip_lines=tuple(forms))
    others = [line.text for at, line in enumerate(lines) if at > places[0] and not (line.speaker or at in doubtful)]
    is_wrapped = any(text[:1].islower() for text in others)
    are_whole = all(line.text for line in lines if line.speaker)  # else the speech itself has no name on its line
    if (any(others) or len(forms) > _MOST_SKIPPED) and are_whole and not is_wrapped:
        skipped = tuple(dict.fromkeys(_form(lines[at]) for at in places if lines[at].speaker))
        patterns = (*_patterns(turns), "{heading}")
        yield Mend("If no line without a name is talk", line_pattern=patterns, skip_lines=skipped)


def check_lines(turns: Turns, where: str) -> None:
    """Stop at a text in which some lines may be no talk, or all the talk would be one speaker's."""
    names = set(turns.speaker)
    n_unnamed = sum(1 for line in turns.lines if line.text and not line.speaker) if len(names) == 1 else 0
    if n_unnamed > max(2, len(turns.speaker) - 1) and "start" not in turns.columns:
        mends = [Mend("If they are somebody else's", line_pattern=(*_patterns(turns), "{text}"))]
        cause = f"{where}: only {quoted(names)} is named, and {n_unnamed:,} lines have no name"
        raise DoubtError(cause, mends + as_it_was_read(turns, "If there is one speaker"), STATE_THE_LAYOUT)
    if places := doubtful_lines(turns.lines):
        doubtful = (turns.lines[at] for at in places)
        shown = dict.fromkeys(f"{line.speaker}: {line.text}" if line.speaker else line.text for line in doubtful)
        raise DoubtError(
            f"{where}: {quoted(shown, 3)} would be read as speech, but may be no part of the talk",
            [*_skipping_mends(turns, places), *as_it_was_read(turns, "If all that was said")],
            "Remove the lines that are no talk, or name them with --skip-lines",
        )
