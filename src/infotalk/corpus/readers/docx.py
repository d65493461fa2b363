"""The text of a Word file."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from infotalk.corpus.files import File, open_zip, read_member
from infotalk.corpus.readers.columns import likely_meaning
from infotalk.corpus.readers.structured import parse_xml
from infotalk.corpus.readers.times import CLOCK
from infotalk.errors import InputError

_BODY = re.compile(r"word/document\d*\.xml")  # Word Online numbers it
_NUMBER = rf"[\[(]?(?:{CLOCK}|\d+\.?)[\])]?"  # a time or a line's number
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _text(element: Element) -> str:
    """What is shown, with tracked changes accepted. Text boxes are no part of the running text."""
    name = _name(element)
    if name in ("pPr", "moveFrom", "del", "drawing", "pict", "AlternateContent"):
        return ""
    own = element.text or "" if name == "t" else _CHARACTERS.get(name, "")
    return own + "".join(map(_text, element)) + "\n" * (name == "p")


def _rows(rows: list[list[str]], file: File) -> Iterator[str]:
    """A table's rows as `[start - end] Name: text`: from the columns that its header names, or else cell by cell."""
    header = {likely_meaning(cell): at for at, cell in enumerate(rows[0])} if rows else {}
    if "speaker" not in header or "text" not in header:
        for row in rows:
            if len(row) > 2 and not any(cell.endswith(":") for cell in row) and not re.fullmatch(_NUMBER, row[0]):
                raise InputError(f"{file}: a table of {len(row)} columns. Give it a header that has Speaker and Text")
            *before, speaker, text = ["", "", *row]
            yield " ".join([*before, f"{speaker.rstrip(':')}:" if speaker else "", text])
        return
    for row in rows[1:]:
        if len(row) != len(rows[0]):
            yield " ".join(row)
            continue
        times = [row[header[name]] for name in ("start", "end") if name in header]
        span = " - ".join(time for time in times if re.fullmatch(CLOCK, time))
        speaker = row[header["speaker"]].rstrip(":")
        yield " ".join([span and f"[{span}]", speaker and f"{speaker}:", row[header["text"]]])


def _blocks(element: Element, file: File) -> Iterator[str]:
    for child in element:
        if _name(child) == "p":
            yield _text(child).removesuffix("\n")
        elif _name(child) == "tbl":
            rows = (row.iterfind("{*}tc") for row in child.iterfind("{*}tr"))
            yield from _rows([[" ".join(_text(cell).split()) for cell in row] for row in rows], file)
        else:
            yield from _blocks(child, file)


def docx_text(file: File) -> str:
    archive = open_zip(file)
    body = next((member for member in archive.infolist() if _BODY.fullmatch(member.filename)), None)
    if body is None:
        raise InputError(f"{file}: not a Word document. Save it again as .docx")
    blocks = [block for block in _blocks(parse_xml(read_member(archive, body, file.path), file), file) if block.strip()]
    cells = [re.split(r"\t+", block.strip()) for block in blocks]
    if cells and {"speaker", "text"} <= set(map(likely_meaning, cells[0])):  # a table laid out with tabs
        blocks = list(_rows(cells, file))
    return "\n\n".join(blocks)
