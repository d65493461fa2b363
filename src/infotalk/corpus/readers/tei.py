"""TEI for speech: ISO 24624's `<u>` on a timeline, ParlaMint's `<u who>`, and a play's or a debate's `<sp>`."""

import math
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from infotalk.corpus.files import File
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.spoken_xml import Utterance, has_root, root_of, seconds, spoken_text, tag, transcript_of
from infotalk.corpus.readers.times import clock_times
from infotalk.corpus.transcript import NotTranscriptError, Transcript
from infotalk.options.read import ReadOptions

_XML = "{http://www.w3.org/XML/1998/namespace}"
_COMMENTS = {"note", "desc", "stage"}
# Of the two forms in a `<choice>`, what was said is the `<orig>`, `<sic>` or `<abbr>`.
_UNSPOKEN = _COMMENTS | {"incident", "vocal", "kinesic", "event", "gap", "pause", "speaker", "spanGrp", "linkGrp"}
_UNSPOKEN |= {"reg", "corr", "expan", "fw", "lb", "pb", "cb"}  # `<fw>` is a page's number or running head
_TOKENS = {"w", "pc"}
_SPACED = {"seg", "s", "p", "l"}
_UNITS = {"ms": 0.001, "min": 60, "h": 3600}


def recognises(file: File) -> bool:
    return has_root(file, "TEI", "TEI.2", "teiCorpus")


def _timeline(root: Element) -> dict[str, float]:
    """Each `<when>` in seconds from the start of the recording."""
    points: dict[str, float] = {}
    for timeline in root.iterfind(".//{*}timeline"):
        for number, when in enumerate(timeline):
            absolute = when.get("absolute", "")
            if "interval" in when.attrib:
                unit = _UNITS.get(when.get("unit", timeline.get("unit", "s")), 1)
                time = points.get(when.get("since", "").lstrip("#"), 0) + unit * seconds(when.get("interval"))
            elif absolute.count(":") in (1, 2) and not math.isnan(seconds(absolute.replace(":", ""))):
                time = clock_times([absolute])[0]
            else:
                time = seconds(absolute or ("0" if number == 0 else None))
            points[when.get(f"{_XML}id", "")] = round(time, 6)
    return points


def _speeches(element: Element, around: dict[str, str]) -> Iterator[tuple[Element, dict[str, str]]]:
    """Each utterance with its attributes, and with those of the `<annotationBlock>` that it stands in."""
    for child in element:
        if tag(child) in ("u", "sp"):
            yield child, around | child.attrib
            for direction in child.iterfind(".//{*}stage"):  # somebody may put in a word from inside one
                yield from _speeches(direction, around)
        elif tag(child) != "teiHeader":
            yield from _speeches(child, child.attrib if tag(child) in ("annotationBlock", "annotatedU") else around)


def _utterances(text: Element, names: dict[str, str], points: dict[str, float]) -> Iterator[Utterance]:
    for speech, attributes in _speeches(text, {}):
        for inner in (inner for inner in speech.iter() if tag(inner) in _SPACED):
            inner.tail = f" {inner.tail or ''}"
        people = [names.get(key, key) for key in attributes.get("who", "").replace("#", "").split()]
        speaker = next(iter(people), "") or (speech.findtext("{*}speaker") or "").strip(" .:\n") or None
        anchors = [anchor.get("synch", "") for anchor in speech.iterfind(".//{*}anchor")]
        edges = (anchors[0], anchors[-1]) if len(anchors) > 1 else ("", "")
        start, end = (
            attributes.get(name, edge).lstrip("#") for name, edge in zip(("start", "end"), edges, strict=True)
        )
        said = spoken_text(speech, _UNSPOKEN, _TOKENS)
        yield Utterance(speaker, said, start=points.get(start, seconds(start)), end=points.get(end, seconds(end)))


def read(file: File, options: ReadOptions) -> Transcript:
    root, left_out = root_of(file), LeftOut()
    # ISO 24624 gives each person an abbreviation, which is what a transcript shows.
    names = {person.get(f"{_XML}id", ""): person.get("n", "") for person in root.iterfind(".//{*}person[@n]")}
    names = names if len(set(names.values()) - {""}) == len(names) else {}
    points, utterances, dialogues = _timeline(root), [], []
    documents = root.findall(".//{*}TEI") or [root]
    for number, document in enumerate(documents, 1):
        own = list(_utterances(document, names, points))
        utterances += own
        dialogues += [document.get(f"{_XML}id", str(number))] * len(own)
    if not utterances:
        raise NotTranscriptError(f"{file}: TEI with no speech, which stands in <u> or <sp> elements")
    comments = (inner for text in root.iterfind(".//{*}text") for inner in text.iter() if tag(inner) in _COMMENTS)
    left_out.add(Loss.COMMENTS, (comment.text for comment in comments))
    language = next(
        (part.get(f"{_XML}lang") for part in [*root.iterfind("{*}text"), root] if part.get(f"{_XML}lang")), None
    )
    transcript = transcript_of(utterances, left_out, language)
    if len(documents) > 1:
        transcript.utterances["dialogue"] = dialogues
    return transcript
