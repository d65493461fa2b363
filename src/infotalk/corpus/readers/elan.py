"""ELAN's annotation format, EAF."""

import math
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from infotalk.corpus.files import File
from infotalk.corpus.readers.tier_choice import Interval, Tier, are_identifiers
from infotalk.corpus.readers.tier_names import Kind, read_name
from infotalk.corpus.readers.tiers import read_xml_tiers
from infotalk.corpus.transcript import Transcript
from infotalk.options.read import ReadOptions

_DEEPEST = 20  # tiers under tiers
_NOBODY = ("", "unknown", "unspecified", "none", "n/a")


def _slots(root: Element) -> dict[str, tuple[float, float]]:
    """Each time slot's seconds (NaN if it is unaligned), and those of the last aligned slot up to it."""
    slots, last = {}, 0.0
    for slot in root.iter("TIME_SLOT"):
        time = int(slot.attrib["TIME_VALUE"][:15]) / 1000 if slot.get("TIME_VALUE") else math.nan
        last = last if math.isnan(time) else time
        slots[slot.attrib["TIME_SLOT_ID"]] = time, last
    return slots


def _lineage(element: Element, link: str, by_id: dict[str, Element]) -> list[Element]:
    """An element, its parent, and so on."""
    line = [element]
    while link in line[-1].attrib and len(line) < _DEEPEST:
        line.append(by_id[line[-1].attrib[link]])
    return line


def _kind(tier: Element, kind_of_type: Element) -> Kind | None:
    kind = read_name(tier.attrib["TIER_ID"])[0]
    by_type = read_name(kind_of_type.attrib["LINGUISTIC_TYPE_ID"])[0]
    # A closed vocabulary is a coding scheme, and a symbolic subdivision has no times of its own.
    if kind_of_type.get("CONTROLLED_VOCABULARY_REF") or kind_of_type.get("CONSTRAINTS") == "Symbolic_Subdivision":
        return "other"
    if kind == "other" and "PARENT_REF" not in tier.attrib and by_type != "other":
        return None  # the name is weighed later, beside the other tiers' names
    # Translations are often given a type such as "text", so only a name makes a tier speech.
    return "other" if by_type == "other" and (kind is None or "PARENT_REF" in tier.attrib) else kind


def _speaker(lineage: list[Element]) -> str | None:
    """The participant of a tier's topmost ancestor that has one, else what their names say; None for its own name."""
    participants = [tier.get("PARTICIPANT", "").strip() for tier in reversed(lineage)]
    known = [name for name in participants if name.lower() not in _NOBODY]
    named = [read_name(tier.attrib["TIER_ID"])[1] for tier in reversed(lineage)] if lineage[1:] else []
    return next(filter(None, known + named), None)


def _tiers(root: Element) -> Iterator[Tier]:
    slots = _slots(root)
    annotations = {annotation.attrib["ANNOTATION_ID"]: annotation for annotation in root.iterfind("TIER/ANNOTATION/*")}
    types = {kind.attrib["LINGUISTIC_TYPE_ID"]: kind for kind in root.iter("LINGUISTIC_TYPE")}
    tiers = {tier.attrib["TIER_ID"]: tier for tier in root.iter("TIER")}
    segmenting = {
        name
        for name, tier in tiers.items()
        if are_identifiers([value.text or "" for value in tier.iter("ANNOTATION_VALUE")])
    }
    for tier in root.iter("TIER"):
        intervals = []
        for annotation in tier.iterfind("ANNOTATION/*"):
            aligned = _lineage(annotation, "ANNOTATION_REF", annotations)[-1].attrib
            (start, near), (end, _) = slots[aligned["TIME_SLOT_REF1"]], slots[aligned["TIME_SLOT_REF2"]]
            intervals.append(Interval(start, end, annotation.findtext("ANNOTATION_VALUE") or "", near))
        lineage = _lineage(tier, "PARENT_REF", tiers)
        top = lineage[-1].attrib["TIER_ID"]
        type_name = tier.get("LINGUISTIC_TYPE_REF", "")
        kind = _kind(tier, types.get(type_name, Element("", LINGUISTIC_TYPE_ID=type_name)))
        is_dependent = bool(lineage[1:]) and (top not in segmenting or lineage[1] is not lineage[-1])
        if is_dependent and kind == "utterances" and top not in segmenting and read_name(top)[0] != "other":
            kind = "other"  # under a tier of speech, more text is about that speech
        yield Tier(tier.attrib["TIER_ID"], intervals, _speaker(lineage), kind, is_dependent)


def read(file: File, options: ReadOptions) -> Transcript:
    return read_xml_tiers(file, _tiers, "ELAN", options)
