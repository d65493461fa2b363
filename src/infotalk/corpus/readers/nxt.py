"""The Map Task's NXT release: a speaker's moves, each a range of the timed units in a file of its own."""

import re
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element

import pandas as pd

from infotalk.corpus.files import File
from infotalk.corpus.readers.structured import parse_xml
from infotalk.corpus.transcript import NotTranscriptError, Transcript
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions

_NAME = re.compile(r"(.+)\.([^.]+)\.moves\.xml")
_RANGE = re.compile(r"#id\(([^()]+)\)(?:\.\.id\(([^()]+)\))?")


def _timed_units(file: File) -> list[Element]:
    name = file.path.name.replace(".moves.", ".timed-units.")
    other = file.beside(str(PurePosixPath("..", "timed-units", name))) or file.beside(name)
    if other is None:
        raise InputError(f"{file}: its words are in {name}, which is neither beside it nor in ../timed-units. Add it")
    return list(parse_xml(other.text, other))


def read(file: File, options: ReadOptions) -> Transcript:
    if not (name := _NAME.fullmatch(file.path.name)):
        raise NotTranscriptError(
            f"{file}: XML, but not TEI, Transcriber, FOLKER or NXT moves (q1ec1.g.moves.xml). "
            "Save captions as SRT or WebVTT, and any other transcript as a table with a speaker and a text"
        )
    units = _timed_units(file)
    places = {unit.get("id"): place for place, unit in enumerate(units)}
    moves: list[tuple[str, float, float, str | None, float]] = []
    words = []
    try:
        for move in parse_xml(file.text, file).iter("move"):
            ranges = (found for child in move for found in _RANGE.findall(child.get("href", "")))
            own = [unit for first, last in ranges for unit in units[places[first] : places[last or first] + 1]]
            said = [unit for unit in own if unit.tag == "tu"]
            words += [
                (len(moves), unit.text or "", float(unit.attrib["start"]), float(unit.attrib["end"])) for unit in said
            ]
            if len(words) > 2 * len(units):
                raise ValueError("moves that share their words")
            start, end = float((said or own)[0].attrib["start"]), float((said or own)[-1].attrib["end"])
            # The corpus orders moves by their first unit, even if that is a breath.
            first = float(own[0].attrib["start"])
            moves.append((" ".join(unit.text or "" for unit in said), start, end, move.get("label"), first))
    except (KeyError, IndexError, ValueError) as error:
        raise InputError(
            f"{file}: move {len(moves) + 1} does not fit the timed units ({error}). Fetch both again"
        ) from None
    types = {"text": "str", "start": float, "end": float, "act": "str", "sort_time": float}
    table = pd.DataFrame(moves, columns=list(types)).astype(types).assign(dialogue=name[1], speaker=name[2])
    word_types = {"row": int, "word": "str", "start": float, "end": float}
    return Transcript(table, pd.DataFrame(words, columns=list(word_types)).astype(word_types), ["en"])
