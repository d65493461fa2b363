"""The lines of a text that are no talk: those that plainly are none, and those that leave a doubt."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, takewhile

from infotalk.corpus.arrays import SAMPLE
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.line_layouts import Line
from infotalk.corpus.readers.scripts import is_narration
from infotalk.corpus.readers.speaker_labels import is_field
from infotalk.corpus.role_words import ROLE

_ENDED = re.compile(r"""(?:[.?!…。？！؟।–—-]["”’»')\]]*|^)(?:\s*[(\[][^()\[\]]*[)\]]\.?|\s*#[\d:.-]+#)*$""")
_OTHER_ENDINGS = "…。？！؟।–—-\"”’»')]#"  # the last characters for which that pattern is worth trying
_MOSTLY = 0.8  # of the turns, which end as sentences do in a text that is punctuated
_LONGEST_HEADING = 12  # words
_RECURRING = 3  # times
_SHORTEST_TALK, _LONG_TALK = 5, 10  # turns; among the latter, one that is longer than all the others stands out
_JUDGED_BY = 50  # lines


def _is_ended(text: str) -> bool:
    """Whether a text ends as a sentence does, apart from remarks in brackets."""
    last = text[-1:]
    return last in ".?!" or (last in _OTHER_ENDINGS and bool(_ENDED.search(text[-200:])))


def _is_title(text: str) -> bool:
    """Whether a text is a name, a date or a title: it is no sentence, and most of its longer words have capitals."""
    words = [word for word in text.split() if len(word) > 3 or not word.islower()]
    return len(words) > 1 and not _is_ended(text) and 3 * sum(word.islower() for word in words) <= len(words)


def _is_punctuated(ended: Sequence[bool]) -> bool:
    return bool(ended) and sum(ended) >= _MOSTLY * len(ended)


def without_title_page(lines: list[Line], is_paged: bool) -> list[Line]:
    """The lines, with no speaker for those above the talk, such as `Venue: the shed` or a court's caption."""
    counts = Counter(line.speaker for line in lines)

    def may_be_above(line: Line) -> bool:
        return not line.speaker or (not line.start and (counts[line.speaker] == 1 or _is_title(line.text)))

    top = list(takewhile(may_be_above, lines))
    if not top or len(top) == len(lines):
        return lines
    # Above a talk of whole sentences, several labels with only a few words after them are a form.
    values = [line for line in top if (line.speaker or ": " in line.text) and line.text and not _is_ended(line.text)]
    is_form = len(values) > 1 and _is_punctuated([_is_ended(line.text) for line in lines[len(top) :][:_JUDGED_BY]])
    fields = [at for at, line in enumerate(top, 1) if not line.speaker and is_field(line.text)]
    fields += [
        at
        for at, line in enumerate(top, 1)
        if line.speaker
        and counts[line.speaker] == 1
        and (is_paged or _is_title(line.text) or (is_form and line in values))
    ]
    if not (end := max(fields, default=0)):
        return lines
    end += len(list(takewhile(lambda line: line.text and not _is_ended(line.text), top[end:])))
    return [Line(f"{line.speaker} {line.text}".strip()) for line in top[:end]] + lines[end:]


def _introduces(line: Line, speakers: set[str]) -> bool:
    """Whether a line gives the full name of another speaker, as `Presenter: Ivo Lind (IL)` does."""
    name, _, label = line.text.removesuffix(")").rpartition(" (")
    return bool(line.speaker and label) and label != line.speaker and label in speakers and _is_title(name)


def without_headings(lines: list[Line], left_out: LeftOut) -> list[Line]:
    """The lines without page numbers, headings in capitals, and labels such as `BY MR. LIND:` that never have words."""
    if all(line.speaker and line.text[-1:] not in "])" for line in lines):
        return lines
    padded, talkers, speaker = [*lines, Line("")], {""}, ""
    for line in lines:
        speaker = line.speaker or speaker
        if line.start or any(map(str.isalpha, line.text)) or line.text[:1] not in ("", "["):
            talkers.add(speaker)
    below_speech = [at for at, line in enumerate(lines) if padded[at - 1].text and not (line.speaker or line.start)]
    pages = [at for at in below_speech if len(lines[at].text) < 5 and lines[at].text.isdecimal()]
    n_steps = sum(int(lines[later].text) == int(lines[at].text) + 1 for at, later in pairwise(pages))
    headings = set(pages if n_steps >= max(_RECURRING - 1, len(pages) / 2) else ())
    headings.update(at for at, line in enumerate(lines) if line.speaker not in talkers)
    headings.update(at for at, line in enumerate(lines) if line.text[-1:] == ")" and _introduces(line, talkers))
    if 4 * sum(line.text.isupper() for line in lines if line.speaker) < len(lines):
        headings.update(
            at
            for at in below_speech
            if lines[at].text.isupper() and _is_title(lines[at].text)
            if _is_ended(lines[at - 1].text) and padded[at + 1].speaker
        )
    left_out.add(Loss.FURNITURE, (f"{lines[at].speaker} {lines[at].text}" for at in headings))
    return [line for at, line in enumerate(lines) if at not in headings]


def _turns(lines: Sequence[Line]) -> list[range]:
    """The places of each turn's lines."""
    firsts = [at for at, line in enumerate(lines) if line.speaker or (line.start and line.text)]
    return list(map(range, firsts, [*firsts[1:], len(lines)]))


def _ends_sentence(lines: Sequence[Line], turn: range) -> bool:
    first = lines[turn[0]].text
    return _is_ended(lines[turn[-1]].text) or (len(turn) > 1 and bool(first) and _is_ended(first))


def _outsiders(labels: list[str]) -> set[str]:
    """Labels that come once, above or below an exchange between the others, and are no word for a role."""
    counts = Counter(labels)
    n_once = sum(count == 1 for count in counts.values())
    outside = [label for side in (labels, labels[::-1]) for label in takewhile(lambda own: counts[own] == 1, side)]
    # Where many speak only once, the first and the last may too.
    if len(counts) - n_once < 2 or n_once - len(outside) >= _RECURRING:
        return set()
    return {label for label in outside if not ROLE.fullmatch(label.lower())}


def _without_sentences(lines: Sequence[Line], turns: list[range], labels: list[str], is_punctuated: bool) -> set[str]:
    """Labels that only ever have what could be a heading, while the other speakers write whole sentences."""
    unended = set(labels)
    for label, turn in zip(labels, turns, strict=True):
        if label in unended and _ends_sentence(lines, turn):
            unended.remove(label)
            if not unended:
                return unended
    others = (_ends_sentence(lines, turn) for label, turn in zip(labels, turns, strict=True) if label not in unended)
    if not _is_punctuated(list(islice(others, SAMPLE))):
        return set()
    # Somebody who writes at length, or who has much of the talk, may simply type no full stops.
    for label, turn in zip(labels, turns, strict=True):
        text = lines[turn[0]].text
        may_be_typed = not is_punctuated and (text.isupper() or not _is_title(text))
        if may_be_typed or text.count(" ") >= _LONGEST_HEADING:
            unended.discard(label)
    return unended


def _odd_continuations(lines: Sequence[Line], turns: list[range], is_punctuated: bool) -> Iterator[int]:
    """Lines without a name that do not go on as speech does: they recur, they are headings, or they tell a story."""
    names = {lines[turn[0]].speaker.lower() for turn in turns}
    forms, narration = defaultdict(list), []
    for turn in turns:
        for at in turn[1:]:
            before, text = lines[at - 1].text, lines[at].text
            if text and lines[at - 1].ends_scene:
                yield at
            if not (before and text) or (text[0].islower() and not _is_ended(before)):
                continue  # the speech below a name, or a sentence that was wrapped
            if not text.endswith((".", "?", "!", ",", ":", ";")):
                forms[re.sub(r"\d+", "*", text)].append(at)
            if not _is_ended(text) and not text.endswith((",", ":", ";")):
                stands_alone = _is_ended(before) and (at == turn[-1] or _is_title(text))
                if is_punctuated and stands_alone and len(text.split()) <= _LONGEST_HEADING:
                    yield at
            elif _is_ended(before) and is_narration(text, names):
                narration.append(at)
    above = {re.sub(r"\d+", "*", line.text) for line in lines[: turns[0][0]]}
    for form, places in forms.items():
        # People repeat a short word, but not a phrase.
        count = len(places) + (form in above)
        if count >= _RECURRING and " " in form and any(map(str.isalpha, form)):
            yield from places
    yield from narration if narration[1:] else ()


def doubtful_lines(lines: Sequence[Line]) -> list[int]:
    """The places of the lines that would become speech, although they are unlike the talk around them."""
    if len(turns := _turns(lines)) < _SHORTEST_TALK:
        return []
    labels = [lines[turn[0]].speaker for turn in turns]
    is_punctuated = _is_punctuated([_ends_sentence(lines, turn) for turn in turns[:: len(turns) // SAMPLE + 1]])
    places = set[int]()
    if odd := _outsiders(labels) | _without_sentences(lines, turns, labels, is_punctuated):
        odd -= {lines[turn[0]].speaker for turn in turns if lines[turn[0]].start or lines[turn[0] - 1].start}
        places = {turn[0] for label, turn in zip(labels, turns, strict=True) if label and label in odd}
    if len(turns) < len(lines) - turns[0][0]:
        places.update(_odd_continuations(lines, turns, is_punctuated))
        *others, last = ([at for at in turn if lines[at].text] for turn in turns)
        if len(turns) >= _LONG_TALK and max(map(len, others)) == 1 and last[1:] and _is_ended(lines[last[0]].text):
            places.update(last[1:])  # only the last turn would have several paragraphs
    return sorted(at for at in places if lines[at].speaker or not _is_remark(lines[at].text))


def _is_remark(text: str) -> bool:
    """Whether a line is in brackets, which the clean-up of markup deals with."""
    return text[0] in "([" and text[-1] in ")]"
