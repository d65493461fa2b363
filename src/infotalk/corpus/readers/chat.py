"""CHAT, the format of TalkBank and CHILDES."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from infotalk.corpus.files import File
from infotalk.corpus.readers.chat_line import Word, add_tags, parse_line
from infotalk.corpus.readers.columns import first_column
from infotalk.corpus.transcript import BETWEEN_CODES, Transcript, frame_of
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions

# A colon ends the label; a speaker's name may have a space in it.
_TIER = re.compile(r"([*%@][^:\t]*):?\s*(.*)", re.DOTALL)
_BULLET = re.compile(r"[\x15•](?:[^\x15•\s]{0,200}_)?(\d{1,12})_(\d{1,12})-?[\x15•]")
_BEFORE_A_CODE = re.compile(r" (?=\$)")
_OF_WORDS = ("%mor", "%wor", "%xwor")
_MOST_SKIPPED = 20  # words of a main tier, between two of %wor
_INTERPOSED = re.compile(r"&\*(\w+):(\S+)")


@dataclass
class _Utterance:
    speaker: str
    line: str
    words: list[Word]
    language: str | None
    topic: str | None
    start: float | None = None
    end: float | None = None
    codes: dict[str, str] = field(default_factory=dict)  # by dependent tier


def _tiers(file: File) -> Iterator[tuple[str, str]]:
    """Each tier's label and content, its continuation lines included."""
    line = 1
    for block in re.split(r"\n(?=[^ \t\n])", file.text):
        match = _TIER.match(block)
        if block.strip() and (not match or (block[0] == "*" and block[match.end(1) : match.end(1) + 1] != ":")):
            raise InputError(
                f"{file}, line {line}: not CHAT, in which a line starts with @, %, a speaker as in *CHI: or a tab. "
                "If it goes on from the line before, put a tab in front"
            )
        if match:
            yield match[1].strip(), match[2]
        line += block.count("\n") + 1


def _timed(content: str) -> tuple[str, float | None, float | None]:
    """A main tier without its time bullets, and the seconds that they span."""
    parts = _BULLET.split(content)
    texts = parts[::3]
    times = [(int(start), int(end)) for start, end in zip(parts[1::3], parts[2::3], strict=True)]
    if len(times) > 1:  # a pause on a line of its own has a bullet too
        times = [time for time, text in zip(times, texts, strict=False) if parse_line(text)[0]] or times
    line = " ".join(" ".join(texts).split())
    if not times:
        return line, None, None
    return line, min(start for start, _ in times) / 1000, max(end for _, end in times) / 1000


def _language(word: Word, base: str | None, declared: list[str]) -> str | None:
    if word.language == "":  # a bare @s is the other language
        return next((language for language in declared if language != base), None)
    return word.language or base


def _add_times(words: list[Word], wor: str) -> None:
    """Give the words the times of their `%wor` line, in which a bullet follows each word that has one."""
    parts, timed = _BULLET.split(wor), []
    for text, start, end in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        timed += [(word.form, int(start) / 1000, int(end) / 1000) for word in parse_line(text)[0][-1:]]
    at = 0
    for form, start, end in timed:  # either line may have words that the other lacks
        ahead = (place for place in range(at, min(at + _MOST_SKIPPED, len(words))) if words[place].form == form)
        if (place := next(ahead, None)) is not None:
            words[place].start, words[place].end, at = start, end, place + 1


def _roles(label: str, content: str) -> dict[str, str]:
    if label == "@Participants":  # a code, perhaps a name, and a role
        return {entry[0]: entry[-1] for entry in map(str.split, content.split(",")) if entry[1:]}
    fields = [field.strip() for field in content.split("|")]
    return {fields[2]: fields[7]} if len(fields) > 7 and fields[7] else {}


def _transcript(said: list[_Utterance], declared: list[str], roles: dict[str, str], is_tagged: bool) -> Transcript:
    columns = {
        "speaker": [utterance.speaker for utterance in said],
        "text": [" ".join([word.text for word in utterance.words]) for utterance in said],
        "raw_text": [utterance.line for utterance in said],
        "start": [utterance.start for utterance in said],
        "end": [utterance.end for utterance in said],
        "language": [utterance.language for utterance in said],
        "topic": [utterance.topic for utterance in said],
        "declared_role": [roles.get(utterance.speaker) for utterance in said],
    }
    for tier in dict.fromkeys(tier for utterance in said for tier in utterance.codes):
        columns[tier] = [utterance.codes.get(tier) for utterance in said]
    words = [(row, word, utterance) for row, utterance in enumerate(said) for word in utterance.words]
    details = {
        "row": [row for row, _, _ in words],
        "word": [word.text for _, word, _ in words],
        "language": [_language(word, utterance.language, declared) for _, word, utterance in words],
        "pos": [word.pos for _, word, _ in words] if is_tagged else [],
        "start": [word.start for _, word, _ in words],
        "end": [word.end for _, word, _ in words],
    }

    def filled(table: dict[str, Any]) -> dict[str, Any]:
        return {name: cells for name, cells in table.items() if cells.count(None) < len(cells)}

    utterances = frame_of(**filled(columns), position=range(len(said)))
    return Transcript(utterances, frame_of(**filled(details)) if words else None, languages=declared)


def read(file: File, options: ReadOptions) -> Transcript:
    declared: list[str] = []
    roles: dict[str, str] = {}
    said: list[_Utterance] = []
    words: list[Word] = []
    gems: list[str] = []  # the named stretches that are open, the innermost last
    codes: dict[str, str] = {}  # those of the last main tier
    tagged, misfits, label = 0, 0, ""
    for label, content in _tiers(file):
        if label[0] == "*":
            line, start, end = _timed(content)
            words, precode = parse_line(line)
            language, topic = precode or next(iter(declared), None), gems[-1] or None if gems else None
            said.append(_Utterance(label[1:].strip(), line, words, language, topic, start, end))
            codes = said[-1].codes
            for speaker, interposed in _INTERPOSED.findall(line) if "&*" in line else ():
                said.append(_Utterance(speaker, interposed, parse_line(interposed)[0], language, topic))
        elif label[0] == "%" and label not in _OF_WORDS and first_column([label], file.log.codes):
            codes[label[1:]] = _BEFORE_A_CODE.sub(BETWEEN_CODES, " ".join(content.split()))
        elif label == "%mor":
            tagged += 1
            misfits += not add_tags(words, content)
        elif label in ("%wor", "%xwor"):
            _add_times(words, content)
        elif label == "@Languages":
            declared = re.findall(r"[a-z]{2,3}(?:-[a-z]+)?", content)
        elif label in ("@Participants", "@ID"):
            roles = _roles(label, content) | roles
        elif label.lower() == "@g":
            gems = [" ".join(content.split())]
        elif label.lower() == "@bg":
            gems.append(" ".join(content.split()))
        elif label.lower() == "@eg":
            del gems[-1:]
    if misfits:
        file.note("parts of speech", f"left empty for {misfits:,} of {tagged:,} utterances, whose %mor does not fit")
    if said and label != "@End":
        file.note("no @End", "the file may have been cut short")
    return _transcript(said, declared, roles, tagged > 0)
