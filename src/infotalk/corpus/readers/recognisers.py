"""The JSON of speech recognisers: segments, or words alone, with speakers and times where there are any.

A new service is a row in `_LAYOUTS`, and its keys in `_FIELDS`.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from infotalk.corpus.arrays import SAMPLE
from infotalk.corpus.files import File
from infotalk.corpus.mends import DoubtError, Mend
from infotalk.corpus.readers.cells import as_label
from infotalk.corpus.readers.columns import meaning
from infotalk.corpus.readers.structured import at_path, parse_json
from infotalk.corpus.readers.time_units import UNITS, parts_of_a_second
from infotalk.corpus.readers.times import CLOCK, clock_times
from infotalk.corpus.transcript import UNKNOWN, Transcript, frame_of
from infotalk.corpus.units import from_words
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions


class _Layout(NamedTuple):
    """Dotted paths: to the `segments`, from one of them to its `words`, and to a `sign` that must be there too.

    Without `segments`, `words` is one list for the whole file. `ticks` is how many of its times make a second.
    """

    segments: str | None
    words: str
    sign: str = ""
    ticks: int = 1


_LAYOUTS = {
    "Amazon, channels": _Layout(None, "results.channel_labels.channels.*.items"),
    "Amazon": _Layout(None, "results.items"),
    "Speechmatics": _Layout(None, "results", sign="results.0.alternatives.0.content"),
    "Deepgram": _Layout("results.utterances", "words"),
    "Deepgram, words": _Layout(None, "results.channels.*.alternatives.0.words"),
    "Google": _Layout("results", "alternatives.0.words", sign="results.*.alternatives"),
    "AssemblyAI": _Layout("utterances", "words", sign="acoustic_model", ticks=1000),
    "AssemblyAI, words": _Layout(None, "words", sign="acoustic_model", ticks=1000),
    "Azure": _Layout("recognizedPhrases", "nBest.0.words", ticks=10_000_000),
    "Azure, fast": _Layout("phrases", "words", sign="phrases.0.offsetMilliseconds", ticks=1000),
    "Rev": _Layout("monologues", "elements", sign="monologues.0.elements"),
    "Rev's editor": _Layout("monologues", "spans"),
    "ElevenLabs": _Layout(None, "words", sign="language_probability"),
    "ElevenLabs, channels": _Layout(None, "transcripts.*.words", sign="transcripts.0.language_probability"),
    "Soniox": _Layout(None, "tokens", sign="tokens.0.start_ms", ticks=1000),
    "whisper.cpp": _Layout("transcription", "", sign="transcription.0.offsets", ticks=1000),
    "Transformers, with speakers": _Layout("speakers", "", sign="speakers.0.timestamp"),
    "Transformers": _Layout("chunks", "", sign="chunks.0.timestamp"),
    "Whisper and its kin": _Layout("segments", "words"),
}
# Where a segment or a word has each of these. The first path that leads to a value counts.
_FIELDS = {
    "text": "punctuated_word text transcript word value alternatives.0.content alternatives.0.transcript "
    "nBest.0.display body",
    "start": "start start_time startTime startOffset ts offsets.from timestamp.0 offsetInTicks offsetMilliseconds "
    "start_ms",
    "end": "end end_time endTime endOffset end_ts endTs offsets.to timestamp.1 end_ms",
    "length": "durationInTicks durationMilliseconds duration",
    "speaker": "speaker_name speaker.name speaker speaker_label speakerLabel speakerTag alternatives.0.speaker "
    "speaker_id",
    "channel": "channel_label channelTag channel_index channel",
}
_LANGUAGES = (
    "language result.language language_code results.language_code metadata.transcription_config.language "
    "results.0.alternatives.0.language transcripts.0.language_code"
)
_WRAPPERS = ("response", "inlineResult.transcript")  # of Google's long-running operations
_TIME = re.compile(rf"({CLOCK}|\d{{1,15}}(?:\.\d*)?)s?")
_ENDINGS, _OPENINGS = ".,;:?!。、，？！،؟।", ("¿", "¡")
_NOBODY = "UU"  # Speechmatics' label for a speaker whom it does not know
_PLAIN = {str, int, float}
_UNSET = {"speakerTag": 0, "channelTag": 0, "speakerLabel": ""}  # Google writes these where it has no value
_NAMES_A_SPEAKER = re.compile(r'"speaker"\s*:\s*(?:\d|"[^"])')
_LONGEST_WORD = 100


@dataclass(slots=True)
class _Said:
    text: str
    start: float | None
    end: float | None
    speaker: str | None
    channel: str | None = None


def _protobuf_seconds(value: Any) -> Any:
    """Google's client libraries write a time as `{"seconds": "1", "nanos": 400000000}`."""
    if not isinstance(value, dict):
        return value
    return f"{value.get('seconds', 0)}.{value.get('nanos', 0)!s:0>9}"


@dataclass(frozen=True)
class _Reader:
    """Where one file has each field, how many of its times make a second, and its speakers' names by their ids."""

    paths: dict[str, list[str]]
    ticks: float
    names: dict[str, str]
    where: str

    def _values(self, items: list[dict[str, Any]], keys: Collection[str], field: str) -> list[Any]:
        """A field of each item, from the first path that has it."""
        values: list[Any] = [None] * len(items)
        for path in (path for path in self.paths[field] if path.partition(".")[0] in keys):
            found = [at_path(item, path) for item in items] if "." in path else [item.get(path) for item in items]
            if path in ("startTime", "endTime", "startOffset", "endOffset"):
                found = list(map(_protobuf_seconds, found))
            unset = _UNSET.get(path)
            values = [
                new if old is None and type(new) in _PLAIN and new != unset else old
                for old, new in zip(values, found, strict=True)
            ]
        return values

    def _seconds(self, value: str | float) -> float | None:
        if not isinstance(value, str):
            return value / self.ticks if abs(value) < 1e18 else None
        if not (time := _TIME.fullmatch(value.strip())):
            raise InputError(f'{self.where}: "{value[:40]}" is not clearly a time. Write it as 75.2')
        return clock_times([time[1]])[0] / (1 if ":" in value else self.ticks)

    def said(self, items: list[Any]) -> list[_Said]:
        items = [item if isinstance(item, dict) else {} for item in items]
        keys = dict.fromkeys(chain.from_iterable(items))
        texts, speakers = self._values(items, keys, "text"), self._values(items, keys, "speaker")
        starts, ends, lengths = (
            [None if value is None else self._seconds(value) for value in self._values(items, keys, field)]
            for field in ("start", "end", "length")
        )
        channels = [None if channel is None else as_label(channel) for channel in self._values(items, keys, "channel")]
        for at, length in enumerate(lengths):
            if length is not None and ends[at] is None and (start := starts[at]) is not None:
                ends[at] = round(start + length, 7)
        labels = {speaker: as_label(speaker).strip() for speaker in set(speakers) - {None}}
        names = {speaker: self.names.get(label, label) or None for speaker, label in labels.items()}
        names[_NOBODY] = UNKNOWN
        texts = ["" if text is None else str(text) for text in texts]
        return list(map(_Said, texts, starts, ends, map(names.get, speakers), channels))


def _list_at(data: Any, path: str | None) -> list[Any]:
    """The list at a path, where `*` joins the lists of all items."""
    before, star, after = (path or "").partition(".*.")
    found = at_path(data, before) if before else None
    if not isinstance(found, list):
        return []
    if not star:
        return found
    return [
        {"channel": at_path(item, "channel_label") or number, **entry}
        if found[1:] and isinstance(entry, dict)
        else entry
        for number, item in enumerate(found)
        for entry in _list_at(item, after)
    ]


def _has_sign(data: Any, sign: str) -> bool:
    return not sign or (bool(_list_at(data, sign)) if "*" in sign else at_path(data, sign) is not None)


def _layout(data: Any) -> _Layout | None:
    for layout in _LAYOUTS.values():
        items = _list_at(data, layout.segments or layout.words)
        if items and isinstance(items[0], dict) and _has_sign(data, layout.sign):
            return layout
    return None


def _unwrapped(file: File) -> Any:
    data = parse_json(file)
    return next(
        (inner for path in _WRAPPERS if isinstance(at_path(inner := at_path(data, path), "results"), list)), data
    )


def _paths(layout: _Layout, items: list[Any]) -> dict[str, list[str]]:
    """Where the fields may be. Many programs write `segments` with keys that are named as a table's columns are."""
    paths = {field: own.split() for field, own in _FIELDS.items()}
    if layout.segments == "segments":
        for key in dict.fromkeys(key for item in items[:SAMPLE] if isinstance(item, dict) for key in item):
            paths.get((meaning(key) or ("",))[0], []).append(key)
    return paths


def recognises(file: File) -> bool:
    if not file.head.lstrip().startswith("{") or not (layout := _layout(data := _unwrapped(file))):
        return False
    if layout.segments != "segments":
        return True
    items = data["segments"][:SAMPLE]
    return any(at_path(item, path) is not None for path in [*_paths(layout, items)["text"], "words"] for item in items)


def _whole_words(pieces: list[_Said]) -> list[_Said]:
    """Punctuation joins its word. Whisper starts a word with a space, and gives `-ce` of `est-ce` without one."""
    words: list[_Said] = []
    marks_starts = any(piece.text[:1] == " " and piece.text.strip() for piece in pieces)
    for piece in pieces:
        if not (text := piece.text.strip()):
            continue
        goes_on = marks_starts and piece.text[0] != " "
        if words and words[-1].text in _OPENINGS:
            words[-1] = replace(piece, text=words[-1].text + text)
        elif words and (goes_on or not text.strip(_ENDINGS)) and len(words[-1].text) < _LONGEST_WORD:
            words[-1].text += text
            words[-1].end = piece.end if goes_on and piece.end is not None else words[-1].end
        else:
            words.append(piece)
    return words


def _fill_speakers(words: list[_Said], otherwise: str | None) -> None:
    """A word that could not be aligned, such as a number, has no speaker: it is of the speech around it."""
    speaker = next((word.speaker for word in words if word.speaker), otherwise)
    for word in words:
        speaker = word.speaker = word.speaker or speaker


def _by_speaker(segment: _Said, words: list[_Said]) -> Iterator[tuple[_Said, list[_Said]]]:
    """A segment and its words, cut where their speaker changes."""
    is_whole = segment.text.strip() and segment.start is not None and segment.end is not None
    if is_whole and {word.speaker for word in words} <= {segment.speaker, None}:
        yield segment, words
        return
    _fill_speakers(words, segment.speaker)
    runs = [list(run) for _, run in groupby(words, attrgetter("speaker"))] or [[]]
    for run in runs:
        starts, ends = [word.start for word in run], [word.end for word in run]
        starts, ends = [segment.start] * (run is runs[0]) + starts, [segment.end] * (run is runs[-1]) + ends[::-1]
        start, end = (next((time for time in times if time is not None), None) for times in (starts, ends))
        text = segment.text if segment.text.strip() and not runs[1:] else " ".join(word.text.strip() for word in run)
        yield _Said(text, start, end, run[0].speaker if run else segment.speaker, segment.channel), run


def _name_by_channel(said: list[_Said]) -> None:
    """Where each channel numbers its speakers afresh, or has none, the channel is part of a speaker's name."""
    pairs = {(part.channel, part.speaker) for part in said}
    channels, speakers = {channel for channel, _ in pairs}, {speaker for _, speaker in pairs}
    if None not in speakers and (len(channels) == 1 or len(speakers) == len(pairs)):
        return
    for part in (part for part in said if part.channel is not None):
        is_alone = len(pairs) == len(channels) or part.speaker is None
        part.speaker = part.channel if is_alone else f"{part.channel}-{part.speaker}"


def _without_aggregated(heard: list[tuple[_Said, list[_Said]]]) -> list[tuple[_Said, list[_Said]]]:
    """When Google tells speakers apart, a later result has every word so far again. Only the last one counts."""
    heard = [(segment, words) for segment, words in heard if words or segment.text.strip()]
    if len(heard) < 2 or not heard[0][1] or not any(word.speaker for word in heard[-1][1]):
        return heard
    (last, words), first = heard[-1], heard[0][1][0]
    begins_again = words[0].start == first.start and first.start is not None and last.channel == heard[0][0].channel
    has_all = not last.text.strip() and len(words) >= sum(len(own) for _, own in heard[:-1])
    return [(replace(last, text=""), words)] if begins_again or has_all else heard


def _columns(said: list[_Said], *fields: str) -> dict[str, list[Any]]:
    return {field: list(map(attrgetter(field), said)) for field in fields}


def _from_segments(segments: list[Any], layout: _Layout, reader: _Reader) -> Transcript:
    pieces = [_list_at(segment, layout.words) for segment in segments]
    all_words = iter(reader.said(list(chain.from_iterable(pieces))))
    heard = [
        (segment, _whole_words(list(islice(all_words, len(own)))))
        for segment, own in zip(reader.said(segments), pieces, strict=True)
    ]
    if layout is _LAYOUTS["Google"]:
        heard = _without_aggregated(heard)
    cut = [run for segment, words in heard for run in _by_speaker(segment, words)]
    _name_by_channel([part for part, _ in cut])
    table = frame_of(
        **_columns([segment for segment, _ in cut], "text", "start", "end", "speaker"), is_cue=[True] * len(cut)
    )
    words = [word for _, own in cut for word in own]
    rows = [row for row, (_, own) in enumerate(cut) for _ in own]
    given = frame_of(word=[word.text for word in words], **_columns(words, "start", "end"), row=rows) if words else None
    return Transcript(table, given)


def _from_words(data: Any, layout: _Layout, reader: _Reader, keep_markup: bool) -> Transcript:
    # ElevenLabs lists sounds such as `(footsteps)` among the words.
    pieces = [word for word in _list_at(data, layout.words) if at_path(word, "type") != "audio_event"]
    words = _whole_words(reader.said(pieces))
    # Amazon's older files say in a list apart who speaks at each word's start.
    apart = _list_at(data, "results.speaker_labels.segments.*.items")
    speakers = {word.start: word.speaker for word in reader.said(apart)}
    for word in words:
        word.speaker = word.speaker or speakers.get(word.start)
    _fill_speakers(words, None)
    _name_by_channel(words)
    table = frame_of(word=[word.text for word in words], **_columns(words, "start", "end", "speaker"))
    return from_words(table, keep_markup)


def _ticks_that_fit(items: list[Any], reader: _Reader) -> int:
    """Many programs write Whisper's layout, and some of them in milliseconds."""
    said = reader.said(items)
    starts, ends = (np.array(times, float) for times in _columns(said, "start", "end").values())
    return parts_of_a_second(starts, ends, [segment.text for segment in said]) or 1


def read(file: File, options: ReadOptions) -> Transcript:
    data = _unwrapped(file)
    layout = _layout(data)
    assert layout is not None
    items = _list_at(data, layout.segments or layout.words)
    paths = _paths(layout, items)
    for field, path in options.columns:
        if field in paths and at_path(items[0], own := path.removeprefix(f"{layout.segments}.")) is not None:
            paths[field].insert(0, own)
            file.log.columns_found.add(field)
    people = [person for person in _list_at(data, "speakers") if isinstance(person, dict) and person.get("name")]
    names = {str(person.get("id", person.get("spkid"))): str(person["name"]) for person in people}
    reader = _Reader(paths, layout.ticks, names if len(set(names.values())) == len(names) else {}, str(file))
    if layout.ticks == 1:
        ticks = 1 / UNITS[options.time_unit] if options.time_unit else _ticks_that_fit(items[:SAMPLE], reader)
        reader = replace(reader, ticks=ticks)
    if layout.segments:
        transcript = _from_segments(items, layout, reader)
    else:
        transcript = _from_words(data, layout, reader, options.keep_markup)
    is_nobody = transcript.utterances["speaker"].isna().all() and "speaker" not in dict(options.columns)
    if is_nobody and _NAMES_A_SPEAKER.search(file.text):
        raise DoubtError(
            f"{file}: it names speakers, but not where infotalk looks for them",
            [Mend("To read it without speakers", {"speaker": ""}, confirms="speaker")],
            "Else save it as a table with a speaker and a text",
        )
    languages = [code for path in _LANGUAGES.split() if isinstance(code := at_path(data, path), str) and code != "auto"]
    return replace(transcript, languages=[re.split("[-_]", code)[0] for code in languages[:1]])
