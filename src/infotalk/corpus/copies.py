"""One talk saved in several formats is one dialogue."""

import re
from collections import Counter, defaultdict

from infotalk.corpus.files import Log
from infotalk.corpus.naming import Part
from infotalk.errors import Note

_VARIANT = re.compile(r"\.(cc|captions?|[a-z]{2}(-[A-Za-z]{2,4})?)$")  # talk.cc.vtt, talk.en.srt
_SIDE_CHAT = re.compile(r"(.+_Recording)(?:newChat|\.chat)")  # as Zoom names what was typed during a meeting
_SHARED = 0.8  # of the longer file's words


def _words(part: Part) -> Counter[str]:
    return Counter(re.findall(r"\w+", " ".join(part.rows["text"].dropna().tolist()).casefold()))


def _detail(part: Part) -> tuple[object, ...]:
    """How much a file tells: speakers above all, then the times of words, then of utterances, then other columns."""
    rows, words = part.rows, part.transcript.words
    has_speakers = "speaker" in rows and rows["speaker"].notna().any()
    has_times = ("start" in rows and rows["start"].notna().any()) + ("end" in rows and rows["end"].notna().any())
    return has_speakers, words is not None and "start" in words, has_times, len(rows.columns)


def _copies(group: list[Part]) -> dict[int, Part]:
    """For each file that has the words of a fuller one in another format, by its `id`, that one."""
    kept: dict[str, list[tuple[Part, Counter[str]]]] = defaultdict(list)
    copies = {}
    for part in sorted(group, key=_detail, reverse=True):
        words = _words(part)
        others = (earlier for name, own in kept.items() if name != part.path.name for earlier in own)
        for other, theirs in others:
            if (words & theirs).total() >= _SHARED * max(words.total(), theirs.total()):
                copies[id(part)] = other
                break
        else:
            kept[part.path.name].append((part, words))
    return copies


def without_copies(parts: list[Part], log: Log) -> list[Part]:
    """The parts without those that are another's talk again, or the chat beside a meeting."""
    groups = defaultdict(list)
    for part in (part for part in parts if part.format != "result" and "text" in part.rows):
        groups[_VARIANT.sub("", part.stem)].append(part)
    reasons: dict[int, str] = {}
    for name, group in groups.items():
        if len({part.path.name for part in group}) > 1:
            for near in _neighbourhoods(group):
                reasons |= {key: f"the same talk as {kept.path.name}" for key, kept in _copies(near).items()}
        if (chat := _SIDE_CHAT.fullmatch(name)) and chat[1] in groups:
            reasons |= dict.fromkeys(map(id, group), "the chat beside a meeting. To analyse it, give it by itself")
    log.notes += [Note("skipped", str(part.path), reasons[id(part)]) for part in parts if id(part) in reasons]
    return [part for part in parts if id(part) not in reasons]


def _neighbourhoods(group: list[Part]) -> list[list[Part]]:
    """Files of one name that may be one talk: all of them if each is of another kind, else those of each folder."""
    if len({part.path.name for part in group}) == len(group):
        return [group]
    folders = defaultdict(list)
    for part in group:
        folders[part.path.parent].append(part)
    return list(folders.values())
