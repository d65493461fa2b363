"""EXMARaLDA's basic transcription: tiers of events on a common timeline."""

import math
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from infotalk.corpus.files import File
from infotalk.corpus.readers.tier_choice import Interval, Tier
from infotalk.corpus.readers.tiers import read_xml_tiers
from infotalk.corpus.transcript import Transcript
from infotalk.options.read import ReadOptions


def _timeline(root: Element) -> dict[str, tuple[float, float]]:
    """Each point's seconds (NaN if it has none), and a number that keeps the points in order."""
    points, near = {}, 0.0
    for point in root.iter("tli"):
        time = float(point.get("time", "nan"))
        near = math.nextafter(near, math.inf) if math.isnan(time) else time
        points[point.attrib["id"]] = time, near
    return points


def _utterances(tier: Element, points: dict[str, tuple[float, float]]) -> Iterator[Interval]:
    """Events are cut wherever someone else starts, even inside a word. Those that touch go on until a full stop."""
    runs: list[list[Element]] = []
    for event in tier.iter("event"):
        last = runs[-1][-1] if runs else None
        touches = last is not None and last.attrib["end"] == event.attrib["start"]
        if last is not None and touches and not (last.text or "").rstrip().endswith(tuple(".?!…")):
            runs[-1].append(event)
        else:
            runs.append([event])
    writes_spaces = any((event.text or "").endswith(" ") for event in tier.iter("event"))
    for run in runs:
        (start, near), (end, _) = points[run[0].attrib["start"]], points[run[-1].attrib["end"]]
        yield Interval(start, end, ("" if writes_spaces else " ").join(event.text or "" for event in run), near)


def _tiers(root: Element) -> Iterator[Tier]:
    points = _timeline(root)
    speakers = {person.get("id"): (person.findtext("abbreviation") or "").strip() for person in root.iter("speaker")}
    for tier in root.iter("tier"):
        speaker = speakers.get(tier.get("speaker")) or tier.get("speaker", "")
        name = tier.get("display-name") or f"{speaker} [{tier.get('category', '')}]"
        yield Tier(name, list(_utterances(tier, points)), speaker, "utterances" if tier.get("type") == "t" else "other")


def read(file: File, options: ReadOptions) -> Transcript:
    return read_xml_tiers(file, _tiers, "EXMARaLDA", options)
