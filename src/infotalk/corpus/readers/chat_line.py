"""A CHAT utterance's words, by the CHAT manual (MacWhinney 2000).

What was said stays, with repeats, false starts, fillers and fragments. Shortened words are written in full.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from infotalk.corpus.markup import PAUSES_AND_COMMENTS
from infotalk.corpus.notations import PROSODY

_TOKEN = re.compile(r"\[[^\[\]]*\]|(?<!\S)\+[^\s\w\[]*|[<>]|[^\s<>\[\]]+")
_MARKER = re.compile(r"@(?:(s)(?::([a-z]+(?:[&+][a-z]+)*))?(?![a-z])|[a-z:]+)?(?:\$[a-z:]+)?")
_UNSPOKEN = re.compile(r"&[={}*]|0(?!\d)|[∙.]h+\b")  # events, omitted words, breaths
_UNHEARD = re.compile(r"(?<![^\W_])(?:x{2,4}|y{2,3}|w{3,4})(?:'s)?(?![^\W_])")
# CHAT borrows Greek letters for a yawn, a laugh and a breath inside a word. Beside other Greek ones, they are letters.
_BORROWED = r"(?<![\u0370-\u03ff\u1f00-\u1fff])[ΫϔἩἠ]+(?![\u0370-\u03ff\u1f00-\u1fff])"
_INSIDE = re.compile(rf"↫[^↫]*↫|^&[-+~]?|[⌈⌉⌊⌋]\d(?!\d)|{_BORROWED}|[():^ˈˌ°∙≠\x00-\x08{PROSODY}]")
# Angle brackets for tempo, in CA files. Those of CHAT itself stand around whole words.
_TEMPO = re.compile(r"(?<=[\w:])[<>](?=\w)")
_RETRACED = ("[/]", "[//]", "[///]", "[/-]", "[/?]", "[e]")
_TERMINATOR = re.compile(r"\+.*([.?])|([.?!,;]|\.\.\.)")
_MOST_REPEATS = 100

# CLAN's MOR categories as Universal Dependencies tags. Newer files have those tags themselves.
_UNIVERSAL = {
    category: tag
    for tag, categories in {
        "NOUN": "noun n",
        "PROPN": "propn n:prop",
        "VERB": "verb v part ger",
        "AUX": "aux cop mod",
        "ADJ": "adj",
        "ADV": "adv post",
        "PRON": "pron pro rel",
        "DET": "det art qn",
        "NUM": "num det:num",
        "ADP": "adp prep",
        "CCONJ": "cconj coord conj:coo",
        "SCONJ": "sconj conj comp",
        "PART": "inf neg poss ptl",
        "INTJ": "intj co int on fil",
    }.items()
    for category in categories.split()
}
_PUNCTUATION = ("cm", "beg", "end", "bq", "eq", "punct")


@dataclass(slots=True)
class Word:
    """`language` is None if unmarked and empty for a bare `@s`. `slots` is how many items of %mor it has."""

    text: str
    language: str | None
    slots: int
    pos: str | None = None
    start: float | None = None
    end: float | None = None

    @property
    def form(self) -> str:
        return self.text.rstrip(".?!,;")


@lru_cache(maxsize=1 << 16)
def _spoken(token: str) -> tuple[str, str | None, int, str | None]:
    token = token.removeprefix("‹") or token  # it opens a phonological group, and may stand before `&-um`
    if _UNSPOKEN.match(token):
        return "", None, 0, None
    marker = _MARKER.search(token)
    language = (marker[2] or "") if marker and marker[1] else None
    text = _UNHEARD.sub("", _INSIDE.sub("", _MARKER.sub("", token)))
    text = " ".join(re.sub(r"[_+]", " ", text).split())
    return text, language, int(token[0] != "&"), "INTJ" if token.startswith("&-") else None


def _apply(code: str, scope: list[Word], words: list[Word]) -> None:
    """What a code in square brackets does to the word, or the words in angle brackets, before it."""
    if code in _RETRACED:
        for word in scope:
            word.slots = 0
    elif code.startswith("[@s"):
        for word in scope:
            word.language = code[4:-1].strip()
    elif code.startswith("[: ") and scope:  # %mor describes the replacement
        for word in scope[1:]:
            word.slots = 0
        scope[0].slots *= len(code.split()) - 1
    elif times := re.fullmatch(r"\[x ?(\d{1,3})\]", code):
        words += [Word(word.text, word.language, 0) for word in scope] * (min(int(times[1]), _MOST_REPEATS) - 1)
        scope.clear()


def parse_line(line: str) -> tuple[list[Word], str | None]:
    """A main tier's words, each with the punctuation after it, and the language of its precode."""
    words: list[Word] = []
    opened: list[int] = []
    scope: list[Word] = []
    precode = None
    line = _TEMPO.sub("", line) if "<" in line or ">" in line else line
    for token in _TOKEN.findall(PAUSES_AND_COMMENTS.sub(" ", line) if "(" in line else line):
        if token == "<":
            opened.append(len(words))
        elif token == ">":
            scope = words[opened.pop() :][:200] if opened else []
        elif token.startswith("[- "):
            precode = token[3:-1].strip()
        elif token[0] == "[":
            _apply(token, scope, words)
        else:
            text, language, slots, pos = ("", None, 0, None) if token[0] == "+" else _spoken(token)
            scope = []
            if any(map(str.isalnum, text)):
                scope = [Word(text, language, slots, pos)]
                words += scope
            elif words and (mark := _TERMINATOR.fullmatch(text.replace("„", ",").replace("‡", ",") or token)):
                last = words[-1]
                ending = "..." if token == "+..." else mark[1] or mark[2]
                words[-1] = Word(last.form + ending, last.language, last.slots, last.pos)
    return words, precode


def _tag(item: str) -> str | None:
    category, _, stem = re.split(r"[~^]", item)[0].rpartition("$")[2].partition("|")
    category = category.rpartition("#")[2].lower()
    if category in _PUNCTUATION or category.startswith("0") or not stem:
        return None
    if category == "part" and not re.search(r"[-&](PRESP|PASTP|PROG|PERF)", stem):
        return "PART"  # a participle to MOR, a particle to Universal Dependencies
    return _UNIVERSAL.get(category) or _UNIVERSAL.get(category.partition(":")[0], "X")


def add_tags(words: list[Word], mor: str) -> bool:
    """Give the words their parts of speech. False, and no tags, if the %mor line does not fit them."""
    tags = [tag for item in mor.split() if (tag := _tag(item))]
    if len(tags) != sum(word.slots for word in words):
        return False
    at, by_text = 0, {}
    for word in (word for word in words if word.slots):
        word.pos = by_text[word.form] = tags[at]
        at += word.slots
    for word in words:  # %mor leaves out repeats
        word.pos = word.pos or by_text.get(word.form)
    return True
