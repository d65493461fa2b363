"""Plain transcripts and chat logs, in text, Markdown or Word files."""

import re
from collections import Counter
from functools import partial
from itertools import pairwise

from infotalk.corpus.arrays import SAMPLE
from infotalk.corpus.files import File
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.mends import DoubtError, Mend
from infotalk.corpus.readers.columns import quoted
from infotalk.corpus.readers.docx import docx_text
from infotalk.corpus.readers.line_advice import (
    NOBODY_NAMED,
    STATE_THE_LAYOUT,
    as_it_was_read,
    check_lines,
    layout_mends,
)
from infotalk.corpus.readers.line_patterns import without_skipped
from infotalk.corpus.readers.scripts import hides_its_action
from infotalk.corpus.readers.separators import separator_mends
from infotalk.corpus.readers.speaker_labels import with_lines_restored
from infotalk.corpus.readers.table_speakers import with_speakers_from_text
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
_LONGEST_TITLE = 60  # words
_DOCUMENTS = re.compile(r"readme|licen[cs]e|copying|changelog", re.IGNORECASE)
_HEADING = re.compile(r"^#{1,6} (.*)((?:\n+[*-] [^:\n]*$)*)", re.MULTILINE)
_LABEL = re.compile(r"^(?:[-.*] )?[*_]{0,2}\w[^:\n]{0,40}:", re.MULTILINE)
_BOLD_LABEL = re.compile(r"^\*\*([^*\n]{1,80})\*\*", re.MULTILINE)
_LINK_ALONE = re.compile(r"^(?:[*-] )?!?\[[^\]\n]*\]\([^()\s]*\) *$", re.MULTILINE)
_MARKDOWN = re.compile(r"^(?:[>*-] )+|\*\*|\b__|__\b|(?<=\])\([^()\s]{1,500}\)|\\(?=[\[\]*_.-])", re.MULTILINE)


def _without_markdown(text: str, left_out: LeftOut) -> str:
    """A heading goes, with the list of points below it. Where few lines have a label, one that recurs is a name."""
    counts = Counter(heading for heading, _ in _HEADING.findall(text))
    has_labels = 2 * len(_LABEL.findall(text)) >= counts.total()

    def replaced(heading: re.Match[str]) -> str:
        if counts[heading[1]] > 1 and not has_labels:
            return heading[1] + heading[2]
        left_out.add(Loss.FURNITURE, [heading[0] if has_labels else heading[1]])
        return "" if has_labels else heading[2]

    return _MARKDOWN.sub("", _HEADING.sub(replaced, _LINK_ALONE.sub("", text)))


def _is_talk(turns: Turns, file: File) -> bool:
    if not turns.text or turns.is_stated:
        return bool(turns.text)
    counts = Counter(filter(None, turns.speaker))
    if max(counts.values(), default=0) < 2 and turns.left_out[Loss.HEADING] > _LONGEST_TITLE:
        return False  # prose, with a colon or a time somewhere
    if len(counts) > _MOST_FIELDS and max(counts.values()) == 1:
        n_unnamed = sum(1 for before, line in pairwise(turns.lines) if before.text and not line.speaker)
        if 2 * n_unnamed > len(counts):
            return False  # the fields of a form, and below them lines of a kind that is not known
    if file.suffix == ".md" and not file.named:  # most Markdown in a folder is notes, which have colons too
        return sum(count for count in counts.values() if count > 1) > len(turns.text) / 2
    if counts:
        return not set(counts) <= _LOG_LEVELS
    # With no names, it takes words after times in a recording. Programs' logs have dates, and measurements no words.
    has_words = sum(any(map(str.isalpha, text)) for text in turns.text) > max(1, len(turns.lines) / 4)
    return has_words and not any(start > EPOCH for start in turns.columns.get("start", ()))


def _a_dialogue_a_line(text: str, options: ReadOptions, left_out: LeftOut) -> Transcript:
    lines = [line for line in without_skipped(text.split("\n"), options.skip_lines, left_out) if line.strip()]
    transcript = with_speakers_from_text(Transcript(frame_of(text=lines), left_out=left_out), options)
    transcript.is_guessed = True
    return transcript


def _of_turns(turns: Turns, options: ReadOptions) -> Transcript:
    columns = turns.columns
    if dict(options.columns).get("start") == "":
        columns = {name: cells for name, cells in columns.items() if name not in ("start", "end")}
    times = [name for name in ("start", "end") if name in columns]
    if len(times) == 2 and len(turns.text) > _FEW_WORDS and not any(" " in text for text in turns.text):
        return from_words(frame_of(speaker=turns.speaker, word=turns.text, **columns), options.keep_markup)
    order = {"position": range(len(turns.text))} if times else {}  # the file's order holds, whatever its times say
    return Transcript(frame_of(speaker=turns.speaker, text=turns.text, **columns, **order))


def read(file: File, options: ReadOptions) -> Transcript:
    if not file.named and _DOCUMENTS.match(file.path.name):
        raise NotTranscriptError(f"{file}: not a transcript")
    text, left_out = docx_text(file) if file.suffix == ".docx" else file.text, LeftOut()
    if file.suffix == ".md":
        text = _without_markdown(text, left_out)
    elif "**" in text:
        text = _BOLD_LABEL.sub(r"\1", text)
    if options.turn_separator and options.turn_separator in text:
        return _a_dialogue_a_line(text, options, left_out)
    if not options.skip_lines and not options.line_pattern and hides_its_action(text):
        raise DoubtError(
            f"{file}: a screenplay in which the action cannot be told from the speech above it",
            [Mend("If all but the scene headings is speech", skip_lines=("*INT. *", "*EXT. *"), confirms="speaker")],
            "Else put a blank line after each speech",
        )
    settle = partial(file.log.settle, str(file))
    turns = split_turns(text, options, settle)
    if sum(map(bool, turns.speaker)) < 2 and (restored := with_lines_restored(text)) != text:
        turns = split_turns(restored, options, settle)
    if not _is_talk(turns, file):
        lines = [line for line in text.split("\n", SAMPLE)[:SAMPLE] if line.strip()]
        raise DoubtError(
            f"{file}: no names or times show where its turns begin",
            separator_mends(lines) or layout_mends(text) or [NOBODY_NAMED],
            STATE_THE_LAYOUT,
            kind=NotTranscriptError,
        )
    if not (turns.is_stated or turns.is_log or "{speaker}" in (options.name_pattern or "")):
        check_lines(turns, str(file))
    if turns.doubtful_date and dict(options.columns).get("start") != "":
        raise DayOrMonthError(str(file), turns.doubtful_date)
    if "dialogue" in turns.columns and None in turns.columns["dialogue"]:
        raise InputError(f"{file}: some turns have no dialogue. Give each --line-pattern a {{dialogue}}, or none")
    counts = Counter(filter(None, turns.speaker))
    if len(once := [name for name, count in counts.items() if count == 1]) > 0 and max(counts.values()) > 2:
        file.note("speakers", f"{quoted(once)} spoke only once; check that they are speakers")
    transcript = _of_turns(turns, options)
    left_out.update(turns.left_out)
    transcript.left_out, transcript.is_guessed = left_out, True
    transcript.text_mends = lambda lead: as_it_was_read(turns, lead) if lead else layout_mends(text)
    if turns.is_stated:
        transcript.stated |= {"line_pattern", "speaker"}
    return transcript
