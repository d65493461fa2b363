"""Whole dialogues in one cell or line, with a mark such as `__eou__` between their turns."""

import re
from collections import Counter
from collections.abc import Sequence

from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.mends import Mend

_MARK = re.compile(
    r"\|[A-Z]{2,9}\||__[a-z]{2,9}__|</?(?i:eo[a-z]|sep|s|br ?/?|turn)>|\[(?:SEP|EO[A-Z])\]|\|{2,}|\\n|(?<= )>>(?= )"
)
_TAGGED = re.compile(r"<(\w+)>(.*?)</\1>")
_CODED = re.compile(r"\s*\w[\w ]{0,30}: \([a-z ]{2,20}\)\S")  # Teacher: (probing)How did you get that?
_CODED_PATTERNS = ("{speaker}: ({code}){text}", "{speaker}: {text}")
_OFTEN = 0.2  # of the turns


def cut_at(text: str, separator: str, left_out: LeftOut) -> list[str]:
    """A dialogue's turns. Where the text has several fields in tags, the one with the separator is the dialogue."""
    fields = _TAGGED.finditer(text) if "</" in text else ()
    field = next((field for field in fields if separator in field[2]), None)
    if field:
        left_out.add(Loss.FURNITURE, [text[: field.start()], text[field.end() :]])
        text = field[2]
    return [turn.strip() for turn in text.split(separator) if turn.strip()]


def separator_mends(texts: Sequence[str]) -> list[Mend]:
    """The way to cut some texts into turns, if most of them have one such mark inside."""
    joined = "\n".join(texts)
    if not any(opening in joined for opening in "|_<>[\\") or not _MARK.search(joined):  # the first test is quicker
        return []
    marks = Counter(mark for text in texts for mark in set(_MARK.findall(text, 1, len(text) - 1)))
    if not marks or 2 * marks.most_common(1)[0][1] <= len(texts):
        return []
    separator = marks.most_common(1)[0][0]
    turns = [turn for text in texts for turn in text.split(separator)]
    has_codes = sum(bool(_CODED.match(turn)) for turn in turns) > _OFTEN * len(turns)
    are_named = 2 * sum(": " in turn for turn in turns) > len(turns)
    lead = f"If {separator} stands between turns" + ("" if are_named else ", and two speakers alternate")
    return [Mend(lead, turn_separator=separator, line_pattern=_CODED_PATTERNS if has_codes else ())]
