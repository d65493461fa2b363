"""Plain transcripts and chat logs, in text, Markdown or Word files."""

import math
import re
from collections import Counter

from infotalk.corpus.files import File
from infotalk.corpus.readers.columns import quoted
from infotalk.corpus.readers.docx import docx_text
from infotalk.corpus.readers.time_units import EPOCH
from infotalk.corpus.readers.times import DayOrMonthError
from infotalk.corpus.readers.turns import Turns, split_turns
from infotalk.corpus.transcript import NotTranscriptError, Transcript, frame_of
from infotalk.corpus.units import from_words
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions

_LOG_LEVELS = {"DEBUG", "INFO", "WARN", "WARNING", "ERROR", "CRITICAL"}
_FEW_WORDS = 10  # more lines of one word each are a list of timed words
_MOST_FIELDS = 3
_DOCUMENTS = re.compile(r"readme|licen[cs]e|copying|changelog", re.IGNORECASE)
_DATE_IN_NAME = re.compile(r"\d[-/.]\d\d?[-/.]\d{2,4}\b.{0,30}[-–\]] ")
_HEADING = re.compile(r"^#{1,6} (.*)", re.MULTILINE)
_MARKDOWN = re.compile(r"^(?:[>*-] )+|\*\*|\b__|__\b|(?<=\])\([^()\s]{1,500}\)|\\(?=[\[\]*_.-])", re.MULTILINE)


def _without_markdown(text: str) -> str:
    """A heading goes, unless it recurs: then it is a speaker's name."""
    counts = Counter(_HEADING.findall(text))
    return _MARKDOWN.sub("", _HEADING.sub(lambda heading: heading[1] if counts[heading[1]] > 1 else "", text))


def _is_talk(turns: Turns, file: File) -> bool:
    if not turns.text or turns.heading > max(10, turns.n_lines / 2):
        return False
    counts = Counter(filter(None, turns.speaker))
    if len(counts) > _MOST_FIELDS and max(counts.values()) == 1 and turns.n_lines > 1.5 * len(counts):
        return False  # the fields of a form, and below them lines of a kind that is not known
    if file.suffix == ".md" and not file.named:  # most Markdown in a folder is notes, which have colons too
        return sum(count for count in counts.values() if count > 1) > len(turns.text) / 2
    if counts:
        return not set(counts) <= _LOG_LEVELS
    # With no names, it takes words after times in a recording. Programs' logs have dates, and measurements no words.
    has_words = sum(any(map(str.isalpha, text)) for text in turns.text) > max(1, turns.n_lines / 4)
    return has_words and not any(start > EPOCH for start in turns.start)


def read(file: File, options: ReadOptions) -> Transcript:
    if not file.named and _DOCUMENTS.match(file.path.name):
        raise NotTranscriptError(f"{file}: not a transcript")
    text = docx_text(file) if file.suffix == ".docx" else file.text
    turns = split_turns(_without_markdown(text) if file.suffix == ".md" else text)
    if not _is_talk(turns, file):
        raise NotTranscriptError(
            f"{file}: no names or times show where its turns begin. Start each with 'Name: ', "
            "or save it as a table with the columns speaker and text"
        )
    counts = Counter(filter(None, turns.speaker))
    if 2 * len(dated := [name for name in counts if _DATE_IN_NAME.search(name)]) > len(counts):
        raise InputError(
            f"{file}: its dates are in a form that is not known, and would be part of names: {quoted(dated[:1])}. "
            "Write them as 2020-12-31 09:01"
        )
    has_times = dict(options.columns).get("start") != ""
    if turns.doubtful_date and has_times:
        raise DayOrMonthError(str(file), turns.doubtful_date)
    if turns.heading:
        file.note("heading", "what stands before the first speaker is left out")
    if len(once := [name for name, count in counts.items() if count == 1]) > 0 and max(counts.values()) > 2:
        file.note("speakers", f"{quoted(once)} spoke only once; check that they are speakers")
    times = {"start": turns.start, "end": turns.end}
    times = {name: own for name, own in times.items() if has_times and not all(map(math.isnan, own))}
    if len(times) == 2 and len(turns.text) > _FEW_WORDS and not any(" " in text for text in turns.text):
        return from_words(frame_of(speaker=turns.speaker, word=turns.text, **times), options.keep_markup)
    order = {"position": range(len(turns.text))} if times else {}  # the file's order holds, whatever its times say
    return Transcript(frame_of(speaker=turns.speaker, text=turns.text, **times, **order))
