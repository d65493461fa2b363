"""Praat's TextGrid. As for Praat, only its texts and free-standing numbers count, so long and short read alike."""

import math
import re
import unicodedata

from infotalk.corpus.files import File
from infotalk.corpus.readers.tier_choice import Interval, Tier
from infotalk.corpus.readers.tiers import read_tiers
from infotalk.corpus.transcript import Transcript
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions

_VALUE = re.compile(r'"([^"]*+(?:""[^"]*+)*+)"|![^\n]*|(?<![^\s=])([-+]?\.?\d\S*)')
_CHRONOLOGICAL = "Praat chronological TextGrid text file"
# Praat's backslash trigraphs for the letters of European spelling: \e' is é.
_ACCENTS = dict(zip("'`^\"~,<;", "\u0301\u0300\u0302\u0308\u0303\u0327\u030c\u0328", strict=True))
_LETTERS = {"ss": "ß", "ae": "æ", "Ae": "Æ", "ao": "å", "Ao": "Å", "o/": "ø", "O/": "Ø", "l/": "ł", "L/": "Ł"}
_LETTERS |= {"?d": "¿", "!d": "¡"}


def _letter(trigraph: re.Match[str]) -> str:
    base, mark = trigraph[1][0], trigraph[1][1]
    accented = unicodedata.normalize("NFC", base + _ACCENTS.get(mark, mark))
    return _LETTERS.get(trigraph[1]) or (accented if len(accented) == 1 else trigraph[0])


def _tiers(file: File) -> list[Tier]:
    values = (match for match in _VALUE.finditer(file.text) if match.lastindex)

    def fault(match: re.Match[str] | None, expected: str) -> InputError:
        line = file.text.count("\n", 0, match.start() if match else None) + 1
        found = f"has {match[0][:40]!r}" if match else "ends"
        return InputError(
            f"{file}, line {line}: the TextGrid {found} where {expected} should be. Save it again in Praat"
        )

    def text(*allowed: str) -> str:
        match = next(values, None)
        if not match or match[1] is None or (allowed and match[1] not in allowed):
            raise fault(match, f'"{allowed[0]}"' if allowed else "a text in quotation marks")
        written = match[1].replace('""', '"')
        return re.sub(r"\\(..)", _letter, written) if "\\" in written else written

    def number() -> float:
        match = next(values, None)
        try:
            value = float(match[2].replace(",", ".")) if match and match[2] else math.nan
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise fault(match, "a number")
        return value

    def count() -> range:
        _start, _end, size = number(), number(), number()
        return range(int(size))

    def heading() -> Tier:
        is_points = text("IntervalTier", "TextTier") == "TextTier"
        return Tier(text(), [], kind="other" if is_points else None)

    def add_interval(tier: Tier) -> None:
        start = number()
        tier.intervals.append(Interval(start, start if tier.kind else number(), text(), start))

    tiers = []
    if text("ooTextFile", "ooTextFile short", _CHRONOLOGICAL) == _CHRONOLOGICAL:
        for _ in count():
            tiers.append(heading())
            _start, _end = number(), number()
        numbered = {str(place): tier for place, tier in enumerate(tiers, 1)}
        for match in values:
            if match[2] not in numbered:
                raise fault(match, "a tier's number")
            add_interval(numbered[match[2]])
    else:
        text("TextGrid")
        for _ in count():
            tiers.append(heading())
            for _ in count():
                add_interval(tiers[-1])
    if left := next(values, None):
        raise fault(left, "its end")
    return tiers


def read(file: File, options: ReadOptions) -> Transcript:
    if file.data.startswith(b"ooBinaryFile"):
        raise InputError(f"{file}: a binary TextGrid. In Praat, choose Save as text file")
    return read_tiers(file, _tiers(file), options)
