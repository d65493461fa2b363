"""What programs add to a transcript or a chat log, and nobody said."""

import re

from infotalk.corpus.readers.times import CLOCK, SPELT

_AROUND = re.compile(
    "|".join(
        [
            r"\A\s{0,9}---\n(?:.*\n){1,200}?---$",  # Markdown's front matter
            r"^(?:Transcription|Meeting) ended after \d(?s:.*)",  # Meet, with the disclaimer below it
            r"^.{1,80} (?:started|stopped) transcription *$",  # Teams
            rf"^(?:[A-Z]{{1,3}}\n)?(.{{1,80}})\n{SPELT}{CLOCK}\n(?=\1 \d)",  # Teams' pane says name and time twice
            r"^\(?Transcribed (?:by|with) (?:https?://|TurboScribe|Cockatoo).*",
            r"^This (?:editable )?transcript was (?:computer generated|exported on).*",
            r"^[\[(]?(?i:end of (?:transcript|interview|recording|audio|file|tape))[\])]?\.? *$",
            r"^(?:[-=_*]{3,}|```\w*) *$",
            rf"^(?:\[?{CLOCK}\]? +)?(?:===|-!-|\*\*\*) \S.*",  # IRC's notices of who came and went
        ]
    ),
    re.MULTILINE,
)
_RULE = re.compile(r"^[-=_*]{10,} *$", re.MULTILINE)
_LABEL = re.compile(r"^\w[^:\n]{0,40}:", re.MULTILINE)
_LONGEST_HEADING = 5000  # characters
_QUOTED_STUB = re.compile(r"^Replying to [\"“].{0,200}?(?:\.\.\.|…)?[\"”](?:\s+|$)|\s?<This message was edited>$")
_NO_MESSAGE = re.compile(
    r"(?:Reacted to [\"“].{0,200}[\"”] with|Reacted) \W{1,12}(?: to your message ?)?"
    r"|Removed an? \W{1,12} (?:reaction )?from [\"“].*|Liked a message"
    r"|(?:Liked|Loved|Disliked|Laughed at|Emphasi[sz]ed|Questioned) “.*”"
    r"|<(?:Medi[ae]|Multimedia|Médias|Mídia|Medien) [^<>]{1,30}>|<attached: [^<>]*>|\S{1,200} \(file attached\)"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
    r"|(?:This message was deleted|You deleted this message)\.?|Missed (?:voice|video) call.{0,30}"
    r"|Messages and calls are end-to-end encrypted\..*|.{1,80} sent an attachment\."
)
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def _below_heading(text: str) -> str:
    """Without fields such as `Date: ...` above a ruled line. A speaker's label would come again."""
    rules = list(_RULE.finditer(text, 0, _LONGEST_HEADING))
    for rule in reversed(rules[:5]):
        labels, rest = _LABEL.findall(text, 0, rule.start()), text[rule.end() :]
        if len(set(labels)) == len(labels) > 1 and ":" in rest and not any(f"\n{one}" in rest for one in labels):
            return rest
    return text


def without_boilerplate(text: str) -> str:
    """A document without its program's headers and footers."""
    return _AROUND.sub("", _below_heading(text if text.isascii() else _DIRECTION_MARKS.sub("", text)))


def own_words(message: str) -> str | None:
    """A chat message without the stub that it quotes; None for a reaction, or what stands in for a picture."""
    return None if _NO_MESSAGE.fullmatch(message) else _QUOTED_STUB.sub("", message)
