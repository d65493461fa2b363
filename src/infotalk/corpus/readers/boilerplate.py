"""What programs add to a transcript or a chat log, and nobody said."""

import re

from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.times import CLOCK, SPELT

# What goes, under short patterns of which it must have one. Looking for those first is a hundred times faster.
_AROUND = {
    tuple(map(re.compile, cues)): re.compile(pattern, re.MULTILINE)
    for cues, pattern in {
        ("---",): r"\A\s{0,9}---\n(?=[a-z#]|Title:)(?:.*\n){1,200}?---$",  # Markdown's front matter
        ("ended after ",): r"^(?:Transcription|Meeting) ended after \d+:\d\d:\d\d(?s:.*)",  # Meet, with its disclaimer
        ("ed transcription",): r"^[^:\n]{1,80} (?:started|stopped) transcription *$",  # Teams
        # Teams' pane says each name and time twice.
        (r"conds?\d",): rf"^(?:[A-Z]{{1,3}}\n)?(.{{1,80}})\n{SPELT}{CLOCK}\n(?=\1 \d)",
        ("Transcribed ",): r"^\(?Transcribed (?:by|with) (?:https?://|TurboScribe|Cockatoo).*",
        ("transcript was",): r"^This (?:editable )?transcript was (?:computer generated|exported on).*",
        ("End of", "END OF"): r"^[\[(]?(?i:end of (?:transcript|interview|recording|audio|file|tape))[\])]?\.? *$",
        ("---", "===", "___", r"\*\*\*", "```"): r"^(?:[-=_*]{3,}|```\w*) *$",
        ("=== ", "-!- ", r"\*\*\* "): rf"^(?:\[?{CLOCK}\]? +)?(?:===|-!-|\*\*\*) \S.*",  # IRC's notices
        (
            r"\*\s.{1,99} has (?:joined |quit|left #)",
        ): r"^[^<\n]{0,30}\*\s+\S+ (?:\S+ )?(?:has (?:joined|quit|left)|is now) .*",
    }.items()
}
_QUOTED_STUB = re.compile(r"Replying to [\"“].{0,200}?[\"”](?:\s+|$)")
_NO_MESSAGE = re.compile(
    r"(?:Reacted to [\"“].{0,200}[\"”] with|Reacted) \W{1,12}(?: to your message ?)?"
    r"|Removed an? \W{1,12} (?:reaction )?from [\"“].*|Liked a message"
    r"|(?:Liked|Loved|Disliked|Laughed at|Emphasi[sz]ed|Questioned) “.*”"
    r"|<(?:Medi[ae]|Multimedia|Médias|Mídia|Medien) [^<>]{1,30}>|<attached: [^<>]*>"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
    r"|(?:This message was deleted|You deleted this message)\.?|Missed (?:voice|video) call.{0,30}"
    r"|\[(?:Photo|Sticker|Video|File|Voice message|Album|写真|スタンプ|動画|ファイル|照片|貼圖)\]"
    r"|사진(?: \d+장)?|이모티콘|동영상"
    r"|Messages and calls are end-to-end encrypted\..*"
)
# In every language, WhatsApp on an iPhone puts U+200E before its own words: a notice, an attachment, a mark of editing.
_WHATSAPP_NOTICE = re.compile(
    r"^\u200e?\[\d[^\]\n]{8,30}\] [^:\n]{1,80}: \u200e.*| ?\u200e<[^<>\n]*>$| \u200e[^\u200e\n]* omitted$", re.MULTILINE
)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # in what was saved from a terminal
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def without_boilerplate(text: str, left_out: LeftOut) -> str:
    """A document without its program's headers, footers and notices."""

    def drop(notice: re.Match[str]) -> str:
        left_out.add(Loss.NOTICES, [notice[0]])
        return ""

    if "\u200e" in text:
        text = _WHATSAPP_NOTICE.sub(drop, text)
    if not text.isascii():
        text = _DIRECTION_MARKS.sub("", text)
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    for cues, pattern in _AROUND.items():
        if any(cue.search(text) for cue in cues):
            text = pattern.sub(drop, text)
    return text


def own_words(message: str) -> str | None:
    """A chat message without the stub that it quotes; None for a reaction, or what stands in for a picture."""
    if _NO_MESSAGE.fullmatch(message) or message.endswith((" (file attached)", " sent an attachment.")):
        return None
    stub = _QUOTED_STUB.match(message)
    return message[stub.end() if stub else 0 :].removesuffix(" <This message was edited>")
