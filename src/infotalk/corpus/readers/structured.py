"""JSON and XML, parsed safely and with errors that say where."""

import json
import re
from itertools import chain
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import pandas as pd
from defusedxml import DefusedXmlException, ElementTree

from infotalk.corpus import limits
from infotalk.corpus.files import File
from infotalk.errors import InputError

_HOLDERS = {dict, list}
_FILLED = re.compile(r"\S")
_HALF_PAIR = re.compile(r"\\u[dD][89a-fA-F]")


def parse_json(file: File) -> Any:
    """A file's JSON value; a list of them if it has several, as JSON Lines has. It is parsed once for all readers."""
    if "json" not in file.parsed:
        file.parsed["json"] = _parsed_json(file)
    return file.parsed["json"]


def _parsed_json(file: File) -> Any:
    text, values, at = file.text.strip(), [], 0
    decoder = json.JSONDecoder()
    try:
        while at < len(text):
            value, at = decoder.raw_decode(text, at)
            values.append(value)
            at = following.start() if (following := _FILLED.search(text, at)) else len(text)
        if _HALF_PAIR.search(text):
            json.dumps(values, ensure_ascii=False).encode()
        level = [value for value in values if type(value) in _HOLDERS]
        for _ in range(limits.NESTING):
            inner = chain.from_iterable(holder.values() if type(holder) is dict else holder for holder in level)
            if not (level := [value for value in inner if type(value) in _HOLDERS]):
                break
        else:
            raise RecursionError
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: not valid JSON ({error.msg}). Export it again") from None
    except RecursionError:
        raise InputError(f"{file}: JSON nested deeper than the limit of {limits.NESTING} levels") from None
    except ValueError:
        raise InputError(f"{file}: JSON with half a character or an endless number. Export it again") from None
    return values[0] if len(values) == 1 and (file.suffix == ".json" or isinstance(values[0], list)) else values


def at_path(value: Any, path: str) -> Any:
    """What a dotted path such as `alternatives.0.text` leads to, or None."""
    if isinstance(value, dict) and path in value:
        return value[path]
    for key in path.split("."):
        if isinstance(value, list) and key.isdecimal() and len(key) < 10 and int(key) < len(value):
            value = value[int(key)]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def objects(value: Any, where: object, what: str) -> list[dict[str, Any]]:
    """The value, which must be a list of JSON objects."""
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise InputError(f"{where}: {what} does not have the shape that this format has. Export it again")
    return value


def records_frame(records: list[dict[str, Any]]) -> pd.DataFrame:
    """JSON objects as rows. Lists and objects inside them stay as JSON text."""

    def cells(name: str) -> pd.Series:
        values = [record.get(name) for record in records]
        kinds = set(map(type, values))
        if kinds & _HOLDERS:
            values = [json.dumps(value, ensure_ascii=False) if type(value) in _HOLDERS else value for value in values]
        return pd.Series(values, dtype="str" if kinds == {str} else object)

    names = dict.fromkeys(chain.from_iterable(records))
    if len(names) > limits.COLUMNS or len(names) * len(records) > limits.SHEET_CELLS:
        raise InputError(f"{len(records):,} objects with {len(names):,} different keys are too many cells. Use CSV")
    return pd.DataFrame({name: cells(name) for name in names}).infer_objects()


def parse_xml(content: str | bytes, where: object) -> Element:
    """The root element. Entities are never expanded, and nothing outside the file is fetched."""
    try:
        root: Element = ElementTree.fromstring(content)
    except DefusedXmlException:
        raise InputError(f"{where}: declares XML entities, which are not expanded. Save it without them") from None
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{where}: not well-formed XML ({error}). Export it again") from None
    level = [root]
    for _ in range(limits.NESTING):
        level = [child for element in level for child in element]
    if level:
        raise InputError(f"{where}: XML nested deeper than the limit of {limits.NESTING} levels")
    return root
