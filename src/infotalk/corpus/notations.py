"""Transcription systems whose marks are ordinary characters, such as `:`, `=` and `/`.

In other text those are punctuation, so a system's marks go only from a dialogue that is written in it.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

# Conversation analysts' marks of pitch, tempo, voice, latching, overlap and stress, which mean nothing else.
PROSODY = "⌈⌉⌊⌋↑↓⇗↗→↘⇘∞≈≋≡∆∇⁎⁇◉▁▔☺♋∬∮§⤇⤆‹›♪↻⁑∾⤒⤓\u0332"
_LETTER = r"[^\W\d_]"
_THIRD_PERSON = r"[^\Wsiu]s\b"  # the end of a verb, as in `(Ana digs)`
_WHERE_TO = r"(?:the|his|her|s?he|to|at|about|into|up|out|off|over|away|back|down)\b"
_SHARE = 0.05  # of a dialogue's rows, which must have a sign


@dataclass(frozen=True)
class Notation:
    """Two kinds of its `signs` show that it is in use, if one is `sure`: people type the others too.

    `asides` stand between words, and `marks` also inside them.
    """

    sure: re.Pattern[str]
    signs: re.Pattern[str]
    asides: re.Pattern[str]
    marks: re.Pattern[str]


def _notation(sure: list[str], signs: list[str], asides: str, marks: str) -> Notation:
    kinds = "|".join(f"({sign})" for sign in sure + signs)
    return Notation(re.compile("|".join(sure)), re.compile(kinds), re.compile(asides), re.compile(marks))


def _directions_in(opening: str, closing: str) -> Notation:
    """Directions such as `(to Ana)`, `(she digs)` and `(walks off)` show that these brackets never hold speech."""
    sure = [
        rf"(?:to|at) [A-Z][a-z]+{closing}",
        rf"(?:[A-Z][a-z]+|s?he) (?!was|has|does|says|means)[a-z]+{_THIRD_PERSON}",
        rf"(?!was|has|does|this|thanks|depends|according|going)[A-Za-z]{{2,}}(?:{_THIRD_PERSON}|ing) {_WHERE_TO}",
    ]
    asides = rf"{opening}[^{opening}{closing}]{{1,500}}{closing}"
    return _notation([opening + sign for sign in sure], signs=[], asides=asides, marks=r"(?!)")


NOTATIONS = {
    "Jefferson or GAT 2": _notation(
        sure=[
            r"\(\.\)",
            r"\(-{1,3}\)",
            r"[a-z]::+(?![\w:])|[aeiou]::+[a-z]{1,3}\b",
            r"(?<!\S)(?:\.h|[°·∙])h+\b",
            r"^=[\[<°a-z]",
            r"[↑↓][a-zA-Z]|(?<!\S)°[a-z]",
            r"[a-z]\(h+\)[a-z]",
            r"<<[a-z][^<>]{0,40}> |(?<!\S)>[a-z][^<>]{0,80}[a-z]<(?!/)",
        ],
        signs=[
            r"\(\d{0,2}\.\d{1,2}\)",
            r"[aeiouäöüAEIOU]:[a-z:]",
            r"(?<!\S)\.h\b|[a-z]\(h+\)",
            r"[a-zA-Z\];,.?]=$",
            r"[↑↓]|(?<![\d\s])°(?![CF])",
        ],
        asides=r"<<[^<>]{1,60}>|\((?:-{1,3}|\s*)\)|(?<![\w)])(?:[.°·∙]{1,9}[hH]+|h{2,}|h(?=°)|\.(?:pt|tch|mt)h*)(?![\w(])°?",
        marks=rf"\(h+\)|(?<![\d\s]):+|[=<>^~*#ˀʔ`´ˆˇ¯|()]|[£$](?!\d)|(?<!\S)!(?={_LETTER})",
    ),
    "Switchboard": _notation(
        sure=[r"\{[ACDEF] [A-Za-z]", r", \+ [^\[\]]{0,80}\]", r"[.,?] -?/$"],
        signs=[r"(?<!\S)-?/(?!\S)", r"(?<!\S)#(?!\S)"],
        asides=r"<<[^<>]{0,80}>>|<[^<>]{1,40}>|(?<!\S)(?:-?/|--|\+)(?!\S)",
        marks=r"#|\(\(|\)\)",
    ),
    "Du Bois": _notation(
        sure=[r"(?<!\w)\((?:Hx?|TSK)\)", r" [A-Z@]{1,4}>(?![\w=])"],
        signs=[r"[a-z]=+(?:[a-z ,.]|$)", r"\[\d[^\d\s\]]"],
        asides=r"\([A-Z][A-Z_x=]{0,20}\)=*|(?<!\S)(?:\.{2,3}|@+|X+|--|&)(?![^\s,.?\]])|<[A-Z@%]{1,4}\d?\s|\s\d?[A-Z@%]{1,4}\d?>",
        marks=rf"[=%@~]|(?<=\[)\d|\d(?=\])|[!#*](?={_LETTER})",
    ),
    "a script's directions": _directions_in(r"\(", r"\)"),
    "a script's directions in square brackets": _directions_in(r"\[", r"\]"),
}
_RARE = re.compile(
    r"[(\[](?:(?:to|at) [A-Z]|(?:[A-Z][a-z]+|s?he) [a-z]+s\b|[A-Za-z]+(?:s|ing) [a-z])"
    r"|[=°↑↓]|::|\([-.\dhHT]|\{[A-Z] |<[A-Z@]{1,4} |[<a-z]<| [/#]"
)


def _notation_of(texts: list[str]) -> Notation | None:
    """The system that has most signs in these texts, if one has enough."""
    best, most = None, 0
    for notation in NOTATIONS.values():
        if not any(map(notation.sure.search, texts)):
            continue
        signs = [{sign.lastindex for sign in notation.signs.finditer(text)} for text in texts]
        kinds = Counter(kind for own in signs for kind in own)
        if len(kinds) > 1 and sum(map(bool, signs)) >= _SHARE * len(texts) and kinds.total() > most:
            best, most = notation, kinds.total()
    return best


def find_notations(texts: pd.Series, dialogues: np.ndarray, suspects: np.ndarray) -> dict[int, Notation]:
    """The system of each row that is in one. Only dialogues with a rare mark in a `suspect` row are looked at."""
    marked = suspects[texts.iloc[suspects].str.contains(_RARE.pattern).to_numpy(bool)]
    sizes = np.bincount(dialogues)
    likely = np.bincount(dialogues[marked], minlength=len(sizes)) >= _SHARE / 2 * sizes
    rows = np.flatnonzero(likely[dialogues])
    found: dict[int, Notation] = {}
    groups = list(pd.Series(rows).groupby(dialogues[rows]).indices.values())
    samples = [texts.iloc[rows[own[:: len(own) // 200 + 1]]].tolist() for own in groups]
    systems = list(map(_notation_of, samples))
    # Where at least half of a study is in one system, a single sure sign shows that a further dialogue is too.
    usual = next((system for system, n in Counter(filter(None, systems)).items() if 2 * n >= len(sizes)), None)
    for own, sample, system in zip(groups, samples, systems, strict=True):
        if notation := system or (usual if usual and any(map(usual.sure.search, sample)) else None):
            found |= dict.fromkeys(rows[own].tolist(), notation)
    return found
