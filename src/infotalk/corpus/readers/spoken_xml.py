"""What TEI, FOLKER and Transcriber share: speech as the mixed content of XML elements."""

import math
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from infotalk.corpus.files import File
from infotalk.corpus.losses import LeftOut
from infotalk.corpus.readers.structured import parse_xml
from infotalk.corpus.transcript import Transcript, frame_of

_JOIN = "\0"  # stands where a printed line ends inside a word; XML cannot hold this character
_SPACE_BEFORE_MARK = re.compile(r" (?=[.,;:?!…]+(?: |$))")


class Utterance(NamedTuple):
    speaker: str | None
    text: str
    start: float = math.nan
    end: float = math.nan
    topic: str | None = None


def has_root(file: File, *names: str) -> bool:
    root = re.search(r"<(?:\w+:)?(\w[\w.-]*)", re.sub(r"(?s)<!--.*?-->", "", file.head))
    return root is not None and root[1] in names


def root_of(file: File) -> Element:
    """The root element. The file's own declaration gives its encoding, unless `--encoding` does."""
    is_declared = not file.encoding and re.match(rb"<\?xml[^>]*encoding=.(?i:iso-8859|windows-125)", file.data)
    return parse_xml(file.data if is_declared else file.text, file)


def tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def seconds(value: str | None) -> float:
    try:
        time = float(value or "nan")
    except ValueError:
        return math.nan
    return time if math.isfinite(time) else math.nan


def _pieces(element: Element, unspoken: Collection[str], tokens: Collection[str]) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.get("break") == "no":
            yield _JOIN
        elif tag(child) in unspoken:
            yield " "
        elif tag(child) in tokens:
            yield " " + "".join("".join(_pieces(child, unspoken, ())).split()) + " "
        else:
            yield from _pieces(child, unspoken, tokens)
        yield child.tail or ""


def spoken_text(element: Element, unspoken: Collection[str], tokens: Collection[str]) -> str:
    """The words in an element. Each of the `tokens` elements is one word or mark, whatever anchors stand inside it."""
    text = " ".join("".join(_pieces(element, unspoken, tokens)).split())
    if _JOIN in text:
        text = re.sub(rf" ?{_JOIN}[ {_JOIN}]*", "", text)
    has_tokens = any(tag(inner) in tokens for inner in element.iter())
    return _SPACE_BEFORE_MARK.sub("", text) if has_tokens else text


def transcript_of(utterances: list[Utterance], left_out: LeftOut, language: str | None = None) -> Transcript:
    """The utterances in the file's order, under the columns that any of them has."""
    table = frame_of(**{name: [row[at] for row in utterances] for at, name in enumerate(Utterance._fields)})
    table = table.drop(columns=[name for name in ("start", "end", "topic") if table[name].isna().all()])
    languages = [re.split("[-_]", language)[0]] if language else []
    return Transcript(table.assign(position=range(len(table))), languages=languages, left_out=left_out)
