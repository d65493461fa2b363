"""Screenplays and plays, in which scene headings and stage directions stand between the speeches."""

import re
from collections import Counter
from collections.abc import Collection

from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.line_layouts import Line

_SCENE = re.compile(r"(?:\d+[A-Z]?\.?\s+)?(?:INT|EXT|I/E|INTERIOR|EXTERIOR)[. /-][^a-z?]*")
# A pattern that begins with plain letters is far quicker to look for in a whole text.
_SCENE_WORDS = [re.compile(rf"{word}(?<!\w{word})(?:ERIOR)?[. /-]") for word in ("INT", "EXT")]
_INTERVIEWER = re.compile(r"INT\.? .*[a-z]")
_DIVISION = re.compile(
    r"(?:ACT|SCENE) (?:[IVX]+|\d+|ONE|TWO|THREE|FOUR|FIVE)\b.*|(?:Act|Scene) [IVX]+\b(?:[.:,].*)?|(?:Scene|SCENE): .*"
    r"|(?:[A-Z]+ ){1,3}TO:|FADE (?:IN|OUT|TO BLACK)\W*|THE END\W*|\(?CONTINUED\W*"
)
_ENTRANCE = re.compile(r"(?:Enter|Re-enter|Exit|Exeunt)(?: [A-Za-z].*|\.)?")
_IN_BRACKETS = re.compile(
    r"\[(?=[^\[\]]* [a-z])_?[A-Z][^\[\]]*\]\.?|\((?=[^()]* [a-z])(?:[A-Z]|[a-z]\S* \S+ )[^()]*\)\.?"
)
_OF_TALKERS = re.compile(r"\b(?:I|[Yy]ou|[Ww]e|[Mm]y)\b")  # a direction speaks of people, and not to them
_CHARACTER = re.compile(r"([^\W\d_][^a-z():!?,]{0,30}?)(?<![.-])(?: *\([^()]*\))*")
_MAY_BEGIN_A_TURN = re.compile(r"[^:]{1,60}:|[A-Z]{2}|[\[<]|[^.]{1,40}(?:\t|$)")
_PAGE_NUMBER = re.compile(r"\d+\.?")
_DOES = re.compile(r"(.{1,30}?) (?:\w+ly )?(?!was|has|does|says|thinks)[a-z]+s\b")
_FEWEST_SPEECHES = 4
_INDENT = 3  # characters, from which on a line is set in from another


def has_scenes(lines: list[str]) -> bool:
    """Whether some lines are such as `INT. SHED - DAY`. In interviews, `INT` is the interviewer."""
    lines = [line.strip() for line in lines if "INT" in line or "EXT" in line]
    return any(map(_SCENE.fullmatch, lines)) and not any(map(_INTERVIEWER.match, lines))


def is_narration(text: str, names: Collection[str]) -> bool:
    """Whether a line tells what one of the speakers does, as `Ivo leaves the shed.` does. `names` are in lower case."""
    doer = _DOES.match(text)
    return bool(doer and (doer[1].lower() in names or doer[1] in ("He", "She")) and not _OF_TALKERS.search(text))


def without_directions(lines: list[Line], left_out: LeftOut) -> list[Line]:
    """The lines, with a blank one in place of each heading of a scene and each direction on a line of its own."""
    texts = [line.text for line in lines if line.fields is None]
    forms = [_DIVISION, _SCENE] if has_scenes(texts) else [_DIVISION]
    directions = {text for form in forms for text in filter(form.fullmatch, texts)}
    if directions:
        directions.update(filter(_ENTRANCE.fullmatch, texts))
    directions.update(text for text in filter(_IN_BRACKETS.fullmatch, texts) if not _OF_TALKERS.search(text))
    if not directions:
        return lines
    kept, is_setting = [], False  # below a scene's heading, and above its first speech
    for line in lines:
        if line.fields is not None:  # one of the user's patterns fits it
            kept.append(line)
            is_setting = False
            continue
        if line.text in directions:
            is_setting = is_setting or bool(_SCENE.fullmatch(line.text))
        elif is_setting and _MAY_BEGIN_A_TURN.match(line.text):
            is_setting = False
        if is_setting or line.text in directions:
            left_out.add(Loss.DIRECTIONS, [line.text])
            kept.append(Line("", ends_scene=bool(_DIVISION.fullmatch(line.text))))
        else:
            kept.append(line)
    return kept


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _character(line: str) -> str:
    """The name on a line such as `IVO (V.O.)`, or nothing."""
    name = _CHARACTER.fullmatch(line.strip())
    is_heading = _SCENE.fullmatch(line.strip()) or _DIVISION.fullmatch(line.strip())
    return name[1].strip() if name and name[1].isupper() and not is_heading else ""


def _speech_below(lines: list[str], at: int, margin: int | None) -> range:
    """The lines of the paragraph under a name. Where speech is set in, it ends at the `margin` of the action."""
    first = end = at + 1 + (at + 2 < len(lines) and not lines[at + 1].strip())
    while end < len(lines) and lines[end].strip():
        is_action = margin is not None and _indent(lines[end]) < margin + _INDENT
        is_next_name = _character(lines[end]) and _indent(lines[end]) >= _indent(lines[at])
        if is_action or is_next_name or _SCENE.fullmatch(lines[end].strip()):
            break
        end += 1
    return range(first, end)


def _cast_and_margin(lines: list[str]) -> tuple[dict[int, str], int | None]:
    """A screenplay's names by their lines, and the margin of its action if they are set in from that."""
    if not has_scenes(lines):
        return {}, None
    names = {at: name for at, line in enumerate(lines) if (name := _character(line))}
    counts = Counter(names.values())
    indents = Counter(_indent(lines[at]) for at, name in names.items() if counts[name] > 1)
    if indents.total() < _FEWEST_SPEECHES:
        return {}, None
    scene = next(line for line in lines if _SCENE.fullmatch(line.strip()))
    margin = len(scene) - len(scene.lstrip(" .0123456789"))
    return names, margin if indents.most_common(1)[0][0] >= margin + _INDENT else None


def _script_lines(text: str) -> list[str]:
    return text.expandtabs().split("\n") if any(word.search(text) for word in _SCENE_WORDS) else []


def hides_its_action(text: str) -> bool:
    """Whether a text is a screenplay in which neither a blank line nor the margin shows where a speech ends."""
    lines = _script_lines(text)
    names, margin = _cast_and_margin(lines)
    return margin is None and 2 * sum(bool(lines[at - 1].strip()) for at in names) > len(names)


def screenplay_speeches(text: str, left_out: LeftOut) -> list[Line]:
    """The speeches of a screenplay, each a paragraph under a name in capitals. Any other text has none."""
    lines = _script_lines(text)
    names, margin = _cast_and_margin(lines)
    if not names:
        return []
    counts = Counter(names.values())
    speeches, spoken = [], set[int]()
    for at, name in names.items():
        below = _speech_below(lines, at, margin)
        # Capitals also mark a shot or a sound, which stands at the margin or has a blank line under it.
        is_above_speech = below.start == at + 1 and not lines[at - 1].strip()
        is_name = counts[name] > 1 or is_above_speech if margin is None else _indent(lines[at]) >= margin + _INDENT
        if is_name and below and at not in spoken:
            speech = " ".join(lines[row].strip() for row in below if not _PAGE_NUMBER.fullmatch(lines[row].strip()))
            speeches.append(Line(re.sub(r"\([^()]*\)", "", speech).strip(), name))
            left_out.add(Loss.DIRECTIONS, re.findall(r"\([^()]*\)", speech))
            spoken.update([at, *below])
    left_out.add(Loss.DIRECTIONS, (line for at, line in enumerate(lines) if at not in spoken))
    return speeches
