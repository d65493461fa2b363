"""Transcriber's TRS: turns that are cut at each `<Sync>`, with a `<Who>` for each of several who talk at once."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from infotalk.corpus.files import File
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.spoken_xml import Utterance, has_root, root_of, seconds, transcript_of
from infotalk.corpus.transcript import Transcript
from infotalk.options.read import ReadOptions


def recognises(file: File) -> bool:
    return has_root(file, "Trans")


def _segments(turn: Element, names: dict[str | None, str | None]) -> Iterator[Utterance]:
    speakers = {str(number): names.get(key) or key for number, key in enumerate(turn.get("speaker", "").split(), 1)}
    times = [seconds(turn.get("startTime"))]
    pieces: dict[tuple[int, str], list[str]] = {(0, "1"): [turn.text or ""]}
    who = "1"
    for child in turn:
        if child.tag == "Sync":
            times.append(seconds(child.get("time")))
        elif child.tag == "Who":
            who = child.get("nb", "1")
        pieces.setdefault((len(times) - 1, who), []).append(child.tail or "")
    times.append(seconds(turn.get("endTime")))
    for (at, who), own in pieces.items():
        if text := " ".join(" ".join(own).split()):
            yield Utterance(speakers.get(who), text, times[at], times[at + 1])


def read(file: File, options: ReadOptions) -> Transcript:
    root, left_out = root_of(file), LeftOut()
    names = {speaker.get("id"): speaker.get("name") for speaker in root.iter("Speaker")}
    names = names if len(set(names.values())) == len(names) else {}
    topics = {topic.get("id"): topic.get("desc") for topic in root.iter("Topic")}
    utterances = [
        segment._replace(topic=topics.get(section.get("topic")))
        for section in root.iter("Section")
        for turn in section.iter("Turn")
        for segment in _segments(turn, names)
    ]
    left_out.add(Loss.COMMENTS, (comment.get("desc") for comment in root.iter("Comment")))
    return transcript_of(utterances, left_out, root.get("{http://www.w3.org/XML/1998/namespace}lang"))
