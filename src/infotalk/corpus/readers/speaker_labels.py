"""Finding the speaker's name at the start of a line, and telling it from speech that only looks like one."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, pairwise

from infotalk.corpus.events import is_direction, is_event
from infotalk.corpus.role_words import ROLE

Labelled = tuple[str | None, str]

_WITH_COLON = re.compile(
    r"(?!<\S{1,60}> )(?:>> ?|[-.•*] +)?([^\s:：\"“][^:：]{0,79})(?::(?=\s|$)|：|(?<=[A-Z\]]):(?=[^\W\d]))\s*(.*)"
)
_IN_ANGLES = re.compile(r"<[@+ ]?([^<>\s]{1,60})>\s+(.*)")
_IN_CAPITALS = re.compile(r"((?:(?:MRS?|MS|DR)\. )?[A-Z][A-Z'-]+(?: [A-Z][A-Z'-]+| \d+){0,2})\.? (?=.*[a-z])(.*)")
# Ways to set a name apart, each with the marks of which it needs one. Counting those is far quicker than matching.
# The first way is by far the commonest, and any other must do better to be believed.
_STYLES = {
    _WITH_COLON: (":", "："),
    re.compile(r"\[([^\[\]]{1,60})\]\s*(.*)"): ("\n[",),
    _IN_ANGLES: ("\n<",),
    re.compile(r"\((?i:speaker) (\w{1,20}|\?)\)\s*(.*)"): ("\n(",),
    re.compile(r"(\w[^\t]{0,59}?) ?[-.]? {0,20}\t\s*(.*)"): ("\t",),
    re.compile(r"(\w.{0,59}?):?(?: {2,}| [-–—] )(?:\[\d+\] )?(.*)"): ("  ", " - ", " – ", " — "),
    re.compile(r"((?:(?:Mrs?|Ms|Dr)\.|[A-Z][a-z]+)(?: [A-Z][\w'’-]+){1,2})\. +(.*)"): (". ",),
    re.compile(r"(\w[\w .]{0,30}):(?!//)([^\d:].*)"): (":",),
    _IN_CAPITALS: (" ",),
}
# Ways to begin a sentence. They are names only where they begin many turns, as So and Will may.
_OPENERS = re.compile(
    r"notes?|nb|ps|look|listen|remember|first(ly)?|second(ly)?|third(ly)?|next|then|so|well|okay|ok|yes|no|yeah|sure|oh"
    r"|right|alright|fine|good|great|sorry|thanks|please|now|also|again|and|but|or|however|anyway|instead|plus|like"
    r"|wait|see|here|maybe|one|two|three|of course|for (example|instance)|in (short|fact)|example|warning|quote|edit"
    r"|(actual|basic|honest|serious|final|last|absolute|exact|certain|obvious|frank|specific)(al)?ly"
)
# Said once, these are headings or ways to begin a sentence.
_NOT_NAMES = re.compile(
    rf"{_OPENERS.pattern}"
    r"|date|time|title|subject|topic|location|place|duration|length|file|recording|audio|setting|context|language"
    r"|(\w+ )?(participants|speakers|attendees)|present|transcri\w+( by)?|interview( \w+)?|session|project"
    r"|source|author|members|absent|agenda|appearances"
)
_PARTICLES = {"van", "von", "der", "den", "de", "del", "della", "da", "di", "du", "la", "le", "el", "al", "bin", "ten"}
_WITHIN_TITLES = re.compile(r"(?<=\w) (?:(?:of|for|and|the|to) )+(?=[A-Z])")  # Leader of the House
_WITH_ASIDE = re.compile(r"(.+?) ?[(\[]([^\d()\[\]]{2,})[)\]]")
_OF_SCRIPTS = re.compile(r"(?i)v\.?o\.?|o\.?s\.?|cont.?d\.?|continued|voice.?over")
_QUESTION_OR_ANSWER = re.compile(r"([QA])(?:\.\s+|\s{2,}|\t|(?<=Q) | (?![a-z]))(?![\s:&])")  # but not `A spade`
_INTRODUCED = re.compile(r"[^,(\[]+")  # a name without the office or the place that follows it
_TITLED = re.compile(r"(?i)(?:mrs?|ms|miss)\b")  # Mrs Lind may well be another person than LIND
_INLINE_LABEL = re.compile(r"(?<!\S)([A-Z]\w*(?: \d+)?) ?: ")
_RARE = 2  # times
_OPEN_QUOTE = r"^[^\"“”]*[\"“][^\"“”]*$"
_SENTENCE = re.compile(rf"[?!] |{_OPEN_QUOTE}|\b(?:is|are|was|were|said|says|this|that|you|we|it|I'm|it's)\b|\bI [a-z]")
COUNTER = re.compile(r"\.\d{1,6}$")  # `F001` and `Student_1` are how people are numbered
_LONGEST_NAME = 7  # words, as in a minister's title
_BETTER = 1.5  # times as many names
_NEARLY_ALL = 0.85
_ENOUGH = 6  # places for a name, to see that a file has one at nearly all


def is_field(line: str) -> bool:
    """Whether a line is such as `Date: 2 May`."""
    label, colon, _ = line.partition(":")
    return bool(colon and _NOT_NAMES.fullmatch(label.strip().lower()))


def is_sentence(label: str) -> bool:
    """Whether a label reads as a sentence. In capitals it takes three words to tell, as `IT DESK` is a name."""
    return bool(_SENTENCE.search(label.lower() if label.isupper() and label.count(" ") > 1 else label))


def is_clause(label: str) -> bool:
    """Whether what stands before a colon is speech, however a line is said to be laid out."""
    return is_sentence(label) or (label.count(" ") > 3 and not looks_like_name(label))


def take_turns(names: Sequence[str]) -> bool:
    """Whether labels behave as the speakers of a talk do: they are few, and they alternate."""
    n_changes = sum(name != following for name, following in pairwise(names))
    return (
        len(names) >= _ENOUGH
        and 2 * len(set(names)) <= len(names)
        and n_changes >= max(len(set(names)), len(names) / 4)
    )


def with_lines_restored(text: str) -> str:
    """A text that has lost its line breaks, with one before each name, if some names take turns in it."""
    labels = _INLINE_LABEL.findall(text)
    cast = {label for label, count in Counter(labels).items() if count > _RARE and not _is_speech(label)}
    if not take_turns([label for label in labels if label in cast]):
        return text
    return _INLINE_LABEL.sub(lambda label: f"\n{label[1]}: " if label[1] in cast else label[0], text)


def with_questions_labelled(lines: list[str]) -> list[str]:
    """The lines, with a colon after the `Q` and `A` by which courts and press offices mark questions and answers."""
    if sum(1 for line in lines if line[0] == "Q" and _QUESTION_OR_ANSWER.match(line)) < 2:
        return lines
    return [f"{line[0]}: {line[mark.end() :]}" if (mark := _QUESTION_OR_ANSWER.match(line)) else line for line in lines]


def looks_like_name(label: str) -> bool:
    bare = _WITHIN_TITLES.sub(" ", re.sub(r"[(\[].*[)\]]", "", label))
    words = [word for word in bare.split() if word not in _PARTICLES] or [label]
    if len(words) > _LONGEST_NAME or not re.match(r"[@+(]?\w", label) or is_sentence(label):
        return False
    lower = [word.islower() for word in words]
    numbered = len(words) == 2 and (words[1].isdigit() or len(words[1]) == 1)
    return len(words) == 1 or numbered or not (lower[0] or lower[-1] or 2 * sum(lower) >= len(words))


def _is_name(label: str, count: int, *, expected: int, n_labels: int) -> bool:
    if _OPENERS.fullmatch(label.lower()):
        return count > 1 and (count >= n_labels / 3 or count >= max(3, n_labels / 10))
    if count == 1 and _NOT_NAMES.fullmatch(label.lower()):
        return False
    is_short = len(label.split()) <= 4 and not _SENTENCE.search(label)
    is_unknown = not label.strip("?")  # as a transcriber writes whom they cannot tell
    return looks_like_name(label) or is_unknown or count >= max(2, expected / 10) or (is_short and count > 2)


@lru_cache(maxsize=1024)
def _bare(label: str) -> str:
    return (label[1:-1] if label[0] + label[-1] == "[]" else label).strip()


def _split(style: re.Pattern[str], lines: Sequence[str]) -> list[Labelled]:
    return [
        (_bare(match[1]), match[2]) if match else (None, line)
        for line, match in zip(lines, map(style.fullmatch, lines), strict=True)
    ]


def _split_capitals(lines: Sequence[str]) -> list[Labelled]:
    """Lines such as `WALKER Go on`. Prose may begin with capitals too, as in `NASA said`, but goes on without."""
    labelled = _split(_IN_CAPITALS, lines)
    counts = Counter(label for label, _ in labelled if label)
    if 2 * sum(text[0].islower() for label, text in labelled if label) > counts.total():
        return [(None, line) for line in lines]
    for at, (label, _) in enumerate(labelled):
        name = (label or "").rpartition(" ")[0]
        if label and counts[name] > counts[label] and not label[-1].isdigit():  # WALKER OK then
            labelled[at] = name, lines[at][len(name) :].lstrip()
    return labelled


def _is_speech(label: str) -> bool:
    return bool(_NOT_NAMES.fullmatch(label.lower()) or is_sentence(label))


def _display_names(heads: Counter[str], unlabelled: int, is_running: bool) -> set[str]:
    """Where nearly every turn is labelled, a label need not look like a name: people choose their display names."""
    longest = 3 if is_running else 10
    labels = {label for label in heads if len(label.split()) <= longest and not re.search(_OPEN_QUOTE, label)}
    if is_running:  # a paragraph that goes on from the last may have a colon in it
        return {label for label in labels if not _is_speech(label) and (heads[label] > 1 or not unlabelled)}
    return {label for label in labels if heads[label] > 1 or not unlabelled or not _is_speech(label)}


def _names(found: list[Labelled], opens: Sequence[bool], expected: int, is_running: bool) -> Counter[str]:
    """The labels that are names, with how often each comes."""
    labels = [label or "" for label, _ in found]
    counts = Counter(filter(None, labels))
    n_labels = counts.total()
    names = {label for label, count in counts.items() if _is_name(label, count, expected=expected, n_labels=n_labels)}
    heads = Counter(compress(labels, opens))
    places, unlabelled = heads.total(), heads.pop("", 0)
    recurring = sum(heads[name] for name in names if counts[name] > 1)
    if places >= _ENOUGH and 2 * recurring >= places and unlabelled <= (1 - _NEARLY_ALL) * places:
        names |= _display_names(heads, unlabelled, is_running)
    is_believed = 2 * sum(counts[name] for name in names) >= expected or sum(counts[name] > 1 for name in names) > 1
    return Counter({name: counts[name] for name in names if is_believed})


def _is_cast(labelled: list[Labelled], expected: int) -> bool:
    """Whether labels in an unusual style behave as speakers do: few, frequent, and followed by speech."""
    labels = [label for label, text in labelled if label and text]
    if len(set(labels)) == 1 and _is_speech(labels[0]):  # well - so they begin
        return False
    are_frequent = len(labels) >= max(2, 0.7 * expected) or (take_turns(labels) and not any(map(_is_speech, labels)))
    return are_frequent and len(set(labels)) <= max(2, len(labels) / 2)


def without_asides(labelled: list[Labelled]) -> list[Labelled]:
    """`Ana` for `Ana (at the door)`. A label that comes often, as `Ana (teacher)` may, is another person's."""
    counts = Counter(label for label, _ in labelled)
    asides = (aside for label in counts if label and label[-1] in ")]" and (aside := _WITH_ASIDE.fullmatch(label)))
    bare: dict[str | None, str] = {
        aside[0]: aside[1]
        for aside in asides
        if counts[aside[1]] and (counts[aside[0]] <= _RARE or is_event(aside[2]) or _OF_SCRIPTS.fullmatch(aside[2]))
    }
    return [(bare.get(label, label), text) for label, text in labelled] if bare else labelled


def with_known_names(lines: Sequence[str], labelled: list[Labelled]) -> list[Labelled]:
    """The lines of running text, judged again by the names that recur in it.

    After the end of a sentence, `WALKER` begins a turn even where the colon was forgotten. Inside a sentence, a label
    that comes once is speech if it lacks the capital that all the others have.
    """
    counts = Counter(label for label, _ in labelled if label)
    cast = [name for name, count in counts.items() if count > 1]
    in_capitals = sorted((name for name in cast if name.isupper() and len(name) > 1), key=len, reverse=True)
    without_colon = re.compile(rf"({'|'.join(map(re.escape, in_capitals))})[.;]? +(?=.*[a-z])(?![a-z(:])(.*)")
    has_capitals = len(cast) > 1 and all(name[0].isupper() for name in cast)
    strays = {label for label, count in counts.items() if count == 1 and has_capitals and label[0].islower()}
    if counts.total() == len(lines) and not strays:
        return labelled
    judged = list(labelled)
    for at, (label, _) in enumerate(labelled):
        if label is None or label in strays:
            is_wrapped = at > 0 and (lines[at - 1][-1:].isalnum() or lines[at - 1].endswith(","))
            if label and is_wrapped:
                judged[at] = None, lines[at]
            elif in_capitals and not is_wrapped and (turn := without_colon.fullmatch(lines[at])):
                judged[at] = turn[1], turn[2]
    return judged


def split_labels(
    lines: Sequence[str], opens: Sequence[bool], expected: int, is_running: bool = False
) -> list[Labelled]:
    """Each line's speaker, or None, and its text.

    `opens` says which lines begin a cue or a paragraph. `expected` is how many could well begin with a name.
    If too few do to believe it, none has a speaker. In text that `is_running`, no cue or time shows where turns begin.
    """
    best: list[Labelled] = [(None, line) for line in lines]
    most, joined = 0, "\n".join(["", *lines])
    for style, marks in _STYLES.items():
        if sum(map(joined.count, marks)) <= _BETTER * most:
            continue
        if style is not _WITH_COLON and sum(map(bool, map(style.fullmatch, lines))) <= _BETTER * most:
            continue
        found = _split_capitals(lines) if style is _IN_CAPITALS else _split(style, lines)
        names = _names(found, opens, expected, is_running)
        if style is not _WITH_COLON:
            names = Counter({name: n for name, n in names.items() if not is_event(name) and not is_direction(name)})
        labelled, count = found, names.total()
        if count < len(lines):
            labelled = [split if split[0] in names else (None, line) for split, line in zip(found, lines, strict=True)]
        if count > _BETTER * most and (style in (_WITH_COLON, _IN_ANGLES) or _is_cast(labelled, expected)):
            best, most = labelled, count
        if _BETTER * most >= len(lines):
            break
    return best


def are_counted(labels: Sequence[str | None]) -> bool:
    """Whether labels are a few names, each with a number that counts that person's utterances: `Ana.1`."""
    counts = defaultdict(list)
    for label in filter(None, labels):
        if not (counter := COUNTER.search(label)) or not any(map(str.isalpha, label)):
            return False
        counts[label[: counter.start()]].append(int(counter[0].lstrip(".")))
    count_up = all(numbers == sorted(set(numbers)) and numbers[0] < 2 for numbers in counts.values())
    return count_up and 1 < len(counts) <= len(labels) / 2


def without_counters(labels: list[str | None]) -> list[str | None]:
    return [label and COUNTER.sub("", label) for label in labels] if are_counted(labels) else labels


def short_names(labels: Sequence[str]) -> dict[str, str]:
    """`IL` or `LIND` for `Ivo Lind`, where a person is named in full only the first time."""
    counts, short = Counter(labels), {}
    order = list(counts)
    for at, label in enumerate(order):
        name = _INTRODUCED.match(label) if counts[label] == 1 else None
        if name and len(words := name[0].upper().split()) > 1 and not _TITLED.match(label):
            forms = {words[-1], words[0][0] + words[-1][0], "".join(word[0] for word in words)}
            later = [other for other in order[at + 1 :] if len(other) > 1 and other.upper() in forms]
            if len(later) == 1 and not ROLE.fullmatch(later[0].lower()):  # `Young Man` is not `Man`
                short[label] = later[0]
    claims = Counter(short.values())
    return {label: name for label, name in short.items() if claims[name] == 1}


def carry_names(speakers: Sequence[str | None]) -> list[str | None]:
    """Speakers for the unnamed stretches, in a file that names a speaker only where one begins.

    A file that names each stretch, as Zoom's does, leaves out whom it does not know. That shows in names which
    follow themselves, or in how few stretches have none.
    """
    unnamed = speakers.count(None)
    repeats = sum(speaker == following for speaker, following in pairwise(speakers) if speaker)
    if 2 * repeats >= unnamed or (len(speakers) >= _ENOUGH and unnamed <= (1 - _NEARLY_ALL) * len(speakers)):
        return list(speakers)
    carried = list(speakers)
    for at in range(1, len(carried)):
        carried[at] = carried[at] or carried[at - 1]
    return carried
