"""Clean-up: the text becomes what a person would have typed without the markup.

Brackets alone say nothing, since `[laughter]` is an event and `[yeah]` is overlapped speech. So bracketed words
go only if they are all known to describe events; otherwise only the brackets go.
"""

import html
import re
from collections import Counter
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infotalk.corpus.arrays import rewritten, rows_with, strings
from infotalk.corpus.events import is_direction, is_event
from infotalk.corpus.notations import PROSODY, Notation, find_notations

_PAUSE = r"\((?:\.{1,3}|(?:\d{1,2}:)?\d{0,3}\.\d{0,3})\)"
PAUSES_AND_COMMENTS = re.compile(rf"{_PAUSE}|\(\((?!\s)[^()]{{0,300}}\)\)")
F4_STAMP = r"#(\d\d:\d\d:\d\d)[-.](\d{1,3})#"
_ASIDES = re.compile(
    rf"{PAUSES_AND_COMMENTS.pattern}|{F4_STAMP}|\(\(\s+\)\)|\(\?+\)|<\d\d?(?::\d\d){{1,2}}(?:\.\d+)?>|\*\[\[[^\[\]]{{0,300}}\]\]"
)
_BRACKETED = re.compile(r"\[[^\[\]]{0,300}\]|\{[^{}]{0,300}\}|\([^()]{1,60}\)|\*[^*\s][^*]{0,30}\*")
_TAG = re.compile(r"<(/?)([^\W\d][\w.-]{0,40})((?:[ =][^<>]{0,200})?/?)>")
# Angle brackets around overlapped words. Around a single word they are more likely a tag, which is left as it is.
_OVERLAP = re.compile(r"<([^\W\d_][^<>=/]{0,200} [^<>=/]{0,200}[^<>=/\s])>(?!\w)")
_FILLER = re.compile(r"\{[A-Z] ([^{}]{1,300})\}")
_FORM_MARKER = re.compile(r"(?<=[^\W\d_])@(?:s(?::[a-z&+]{2,11})?|[bcdfgiklnopqtux]|wp|fp|si)(?!\w|[.@-]\w)")  # CHAT's
_ENTITY = re.compile(r"&(?:#\d{2,7}|#[xX][\da-fA-F]{2,6}|[a-zA-Z]{2,8});")
_TIME_OF_DAY = re.compile(r"\([1-9]\d?:\d\d(?: ?[-–] ?\d\d?:\d\d)?\)")
# Colons lengthen a sound, but two between longer words are a programmer's: `std::vector`.
_LENGTHENING = r"(?<=[^\W\d])(?::{3,}|::(?![^\W\d])|(?<=[aeiouyAEIOUY])::(?=[a-z]{1,3}\b))"
_SPACED_BRACKETS = re.compile(r"\(\(\s|\s\)\)|\{[A-Z] |\s[\]}]")
_MARKS = re.compile(rf"(?<=[⌈⌉⌊⌋])\d(?!\d)|[\[\]{PROSODY}]|{_LENGTHENING}|(?<!\d)°")
_MARKED = re.compile(rf"[\[\]{{}}<(*°#{PROSODY}]|::")
_RARER_MARKS = r"&#?\w+;|[a-zà-ÿ]@[a-z]"  # their first characters are too common to be looked for alone
_IN_A_WORD = r"[^ -@\[-`{-~]([#$%&*+:<=>@\\^_|~{}])[^ -@\[-`{-~]"  # between letters
_ROWS_SEARCHED, _COMMON, _FEWEST = 2000, 0.02, 5  # a mark is common in this share of the rows, and in so many
_MARK_BYTES = bytes({character.encode()[0] for character in "[]{<(*°#=" + PROSODY})
_SPACE_BYTES = b"\t\n\v\f\r\xc2\xe2"  # the last two begin the no-break space and its kin

_GAP = "\uffff"  # stands where markup was, until the spaces and punctuation around it are mended
_CLOSING, _OPENING = ",;:.!?…。、，？！", '(“«¿¡"'
_AFTER_GAP = re.compile(rf"(\s*)((?:[{_CLOSING}]+|[)”»\"]+)(?![\w(]))?(.*)", re.DOTALL)


def _close_gap(before: str, after: str) -> str:
    """The text on two sides of removed markup, as one. Punctuation that only set the markup apart goes with it."""
    space, marks, rest = (part or "" for part in _AFTER_GAP.fullmatch(after).groups())  # type: ignore[union-attr]
    said = before.rstrip()
    opens = said[-1:] in _OPENING and not (said.endswith('"') and said[-2:-1].strip())
    if opens:  # nothing has been said yet, in the text or in its brackets
        return before + (rest if marks[:1] in _CLOSING else marks + rest).lstrip()
    if not marks:
        return f"{said} {rest}"
    if marks[0] in _CLOSING and said[-1] in _CLOSING:
        ends_clause = said[-1] in ",;、，" and marks[0] not in ",;、，"
        return said[:-1] + marks + rest if ends_clause else said + rest
    return said + space + marks + rest


def _without_gaps(text: str) -> str:
    first, *pieces = text.split(_GAP)
    done, last = [], first
    for piece in pieces:
        # Only the end of what came before matters, and leaving the rest aside keeps the time linear.
        settled = max(0, len(last.rstrip()) - 2)
        done.append(last[:settled])
        last = _close_gap(last[settled:], piece)
    return " ".join("".join([*done, last]).split())


@lru_cache(maxsize=4096)
def _kind(markup: str) -> str:
    """What to call some markup in the notes."""
    return "pauses" if re.fullmatch(_PAUSE, markup) else "times" if re.match(F4_STAMP, markup) else markup.strip()


def _clean(text: str, notation: Notation | None, removed: Counter[str], kept: Counter[str]) -> str:
    def drop(match: re.Match[str]) -> str:
        removed[_kind(match[0])] += 1
        return _GAP

    def bracketed(match: re.Match[str]) -> str:
        opening, content = match[0][0], match[0][1:-1]
        # Switchboard writes `[laughter-yes]` for a word said laughing.
        if opening == "[" and content.startswith("laughter-"):
            return content.removeprefix("laughter-")
        # A stamp stands between sentences. Inside one, `(10:30)` is a time of day that somebody typed.
        if (
            _TIME_OF_DAY.fullmatch(match[0])
            and text[max(0, match.start() - 2) : match.start()].rstrip()[-1:] not in ".?!"
        ):
            return match[0]
        # Where brackets mark overlap, they hold any words at all.
        if (
            is_event(content)
            or (opening == "{" and re.fullmatch(r"[\w-]+", content))
            or (not notation and is_direction(content))
        ):
            return drop(match)
        if opening == "[":
            kept[match[0].replace(_GAP, "")] += 1
        return match[0]

    def tag(match: re.Match[str]) -> str:
        closes, name, rest = match.groups()
        if name in paired:
            return "" if name.islower() and len(name) < 3 else _GAP  # `<i>` may be inside a word
        return drop(match) if rest.endswith("/") or (not closes and is_event(name + rest)) else match[0]

    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "@" in text:
        text = _FORM_MARKER.sub("", text)
    if notation:
        text = notation.asides.sub(drop, text)
    if "<" in text:
        tags = {(closes, name) for closes, name, _ in _TAG.findall(text)}
        paired = {name for closes, name in tags if closes and ("", name) in tags}
        text = _OVERLAP.sub(r"\1", _TAG.sub(tag, text))
    if "{" in text:
        text = _FILLER.sub(rf"{_GAP}\1{_GAP}", text)
    if "(" in text or "<" in text or "#" in text or "*" in text:
        text = _ASIDES.sub(drop, text)
    text = _BRACKETED.sub(bracketed, text)
    if notation or "))" in text or _MARKED.search(text):
        text = _SPACED_BRACKETS.sub(_GAP, text)
        text = _MARKS.sub("", notation.marks.sub("", text) if notation else text)
    return _without_gaps(text)


def _evenly_spaced(texts: pa.Array) -> pa.Array:
    runs = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(texts))
    return pc.binary_join(runs, pa.scalar(" ", pa.large_string()))


def even_spacing(texts: pd.Series) -> pd.Series:
    """Each text on one line, with single spaces."""
    return rewritten(texts, rows_with(texts, _SPACE_BYTES, doubled=b" ", at_edge=b" "), _evenly_spaced)


def without_markup(
    texts: pd.Series, dialogues: np.ndarray | None = None
) -> tuple[pd.Series, Counter[str], Counter[str]]:
    """The texts as spoken; the markup that went; and what was in square brackets but stayed as speech.

    `dialogues` numbers each text's dialogue from 0. Without it, the texts are of one.
    """
    removed: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    suspects = rows_with(texts, _MARK_BYTES, doubled=b":")
    rarer = rows_with(texts, b"&@")
    if len(rarer):
        rarer = rarer[texts.iloc[rarer].str.contains(_RARER_MARKS).to_numpy(bool)]
        suspects = np.union1d(suspects, rarer)
    if not len(suspects):
        return texts, removed, kept
    notations = find_notations(texts, np.zeros(len(texts), int) if dialogues is None else dialogues, suspects)
    rows = np.union1d(suspects, np.fromiter(notations, int))
    systems = map(notations.get, rows.tolist())

    def clean(marked: pa.Array) -> pa.Array:
        spoken = [
            _clean(text, notation, removed, kept)
            if notation or _MARKED.search(text) or "&" in text or "@" in text
            else text
            for text, notation in zip(marked.to_pylist(), systems, strict=False)
        ]
        return pa.array(spoken, pa.large_string())

    return rewritten(texts, rows, clean), removed, kept


def unknown_marks(texts: pd.Series) -> Counter[str]:
    """The marks that often stand inside words after the clean-up, with the rows of a sample that have each."""
    sample = strings(texts.iloc[:: len(texts) // _ROWS_SEARCHED + 1])
    sample = sample.filter(pc.match_substring_regex(sample, _IN_A_WORD))
    marks: Counter[str] = Counter()
    for text in sample.to_pylist():
        words = " ".join(word for word in text.split() if "/" not in word and "." not in word[:-1])  # no addresses
        marks.update(set(re.findall(_IN_A_WORD, words)))
    fewest = max(_FEWEST, _COMMON * min(len(texts), _ROWS_SEARCHED))
    return Counter({mark: count for mark, count in marks.items() if count >= fewest})
