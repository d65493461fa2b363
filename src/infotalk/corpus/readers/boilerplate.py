"""What programs add to a transcript or a chat log, and nobody said."""

import re

from infotalk.corpus.readers.speaker_labels import is_field
from infotalk.corpus.readers.times import CLOCK, SPELT

# What goes, under words that it must have. Looking for those first is a hundred times faster.
_AROUND = {
    cues: re.compile(pattern, re.MULTILINE)
    for cues, pattern in {
        ("---",): r"\A\s{0,9}---\n(?=[a-z#]|Title:)(?:.*\n){1,200}?---$",  # Markdown's front matter
        (" ended after ",): r"^(?:Transcription|Meeting) ended after \d+:\d\d:\d\d(?s:.*)",  # Meet, with its disclaimer
        ("ed transcription",): r"^[^:\n]{1,80} (?:started|stopped) transcription *$",  # Teams
        # Teams' pane says each name and time twice.
        (" seconds", " second\n"): rf"^(?:[A-Z]{{1,3}}\n)?(.{{1,80}})\n{SPELT}{CLOCK}\n(?=\1 \d)",
        ("Transcribed ",): r"^\(?Transcribed (?:by|with) (?:https?://|TurboScribe|Cockatoo).*",
        ("transcript was",): r"^This (?:editable )?transcript was (?:computer generated|exported on).*",
        ("End of", "END OF"): r"^[\[(]?(?i:end of (?:transcript|interview|recording|audio|file|tape))[\])]?\.? *$",
        ("---", "===", "___", "***", "```"): r"^(?:[-=_*]{3,}|```\w*) *$",
        ("=== ", "-!- ", "*** "): rf"^(?:\[?{CLOCK}\]? +)?(?:===|-!-|\*\*\*) \S.*",  # IRC's notices
    }.items()
}
_RULE = re.compile(r"^[-=_*]{10,} *$", re.MULTILINE)
_LABEL = re.compile(r"^\w[^:\n]{0,40}:", re.MULTILINE)
_LONGEST_HEADING = 5000  # characters
_QUOTED_STUB = re.compile(r"Replying to [\"“].{0,200}?[\"”](?:\s+|$)")
_NO_MESSAGE = re.compile(
    r"(?:Reacted to [\"“].{0,200}[\"”] with|Reacted) \W{1,12}(?: to your message ?)?"
    r"|Removed an? \W{1,12} (?:reaction )?from [\"“].*|Liked a message"
    r"|(?:Liked|Loved|Disliked|Laughed at|Emphasi[sz]ed|Questioned) “.*”"
    r"|<(?:Medi[ae]|Multimedia|Médias|Mídia|Medien) [^<>]{1,30}>|<attached: [^<>]*>"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
    r"|(?:This message was deleted|You deleted this message)\.?|Missed (?:voice|video) call.{0,30}"
    r"|Messages and calls are end-to-end encrypted\..*"
)
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def _below_heading(text: str) -> str:
    """Without fields such as `Date: ...` above a ruled line. A speaker's label would come again."""
    rules = list(_RULE.finditer(text, 0, _LONGEST_HEADING))
    for rule in reversed(rules[:5]):
        labels, rest = _LABEL.findall(text, 0, rule.start()), text[rule.end() :]
        below = _LABEL.findall(rest, 0, _LONGEST_HEADING)
        are_fields = len(set(labels)) == len(labels) > 1 and not any(f"\n{one}" in rest for one in labels)
        if are_fields and (len(set(below)) < len(below) or (below and any(map(is_field, labels)))):
            return rest
    return text


def without_boilerplate(text: str) -> str:
    """A document without its program's headers and footers."""
    text = _below_heading(text if text.isascii() else _DIRECTION_MARKS.sub("", text))
    for cues, pattern in _AROUND.items():
        if any(cue in text for cue in cues):
            text = pattern.sub("", text)
    return text


def own_words(message: str) -> str | None:
    """A chat message without the stub that it quotes; None for a reaction, or what stands in for a picture."""
    if _NO_MESSAGE.fullmatch(message) or message.endswith((" (file attached)", " sent an attachment.")):
        return None
    stub = _QUOTED_STUB.match(message)
    return message[stub.end() if stub else 0 :].removesuffix(" <This message was edited>")
