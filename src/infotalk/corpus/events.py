"""Telling a description of an event, such as `laughs`, from words that were spoken."""

import re
from functools import lru_cache

_EVENTS = re.compile(
    r"(laugh|chuckl|giggl|cough|sigh|breath|inhal|exhal|sniff|sneez|gasp|groan|grunt|yawn|swallow|whistl|whisper"
    r"|mumbl|overlap|interrupt|click|clap|smack|nod|smil|beep|paus|nois|unintelligib|inaudib|indistinct|indiscernib"
    r"|scoff|snort|sniffl|murmur|mutter|stammer|stutter|shrug|applaud)"
    r"(e|s|es|ed|er|ing|ion|y|le|ly|ding|ping|ging)?"
    r"|laughter|applause|music|silence|crosstalk|throat|static|unclear|unin|unk|foreign|incomprehensible|redacted|blank"
    r"|vocalsound|nonvocalsound|disfmarker|gap|(in|out)breath|lipsmack|sil|spn|eps|ns|lg|br|cg|ls|sl|xxx?|phonetic|sic"
    r"|rires?|bruits?|toux|soupirs?|musique|risas?|ruidos?|pausa|música|tos|ininteligible|risos?|risat[ae]|rumore"
    r"|lach(t|en)|gelächter|hustet|musik|geräusch|unverständlich|unv|onverstaanbaar|latter|griner|skratt"
    r"|смех|шум|пауза|笑"
)
_QUALIFIERS = re.compile(
    r"all|both|loud|long|short|deep|soft|softly|light|heavy|nervous|background|vocali[sz]ed|audio|speaking|speech"
    r"|language|clear(s|ing)?|talk|talking|chatter|playing|plays|upbeat|lip|of|and|in|out"
    r"|audience|crowd|everyone|group|students|nervously|quietly|loudly|deeply|heavily"
)
# What stage directions say of anybody, and what they say of a few things: `wedding rings` is speech.
_DOES = re.compile(
    r"(laugh|chuckl|giggl|cough|sigh|inhal|exhal|sniff|sneez|gasp|groan|grunt|yawn|whistl|whisper|mumbl|scoff|nodd?)"
    r"(s|es|ing)"
)
_SOUNDS = re.compile(
    r"(doors?|(cell|tele)?phones?|(door)?bells?|alarms?|horns?|dogs?|bab(y|ies)|papers?|chairs?|t[iy]res) "
    r"(clos|open|slam|ring|buzz|beep|bark|knock|creak|rustl|chim|scream|cri|cry|honk|squeak)m?(s|es|ing)"
)
_TALKERS = re.compile(
    r"i|you|we|he|she|it|they|the|that|this|an?|is|was|are|were|no|yes|yeah|oh|so|but|not|then|just|my|your|his|her|our"
)
_STAMP = re.compile(r"{0}(?: ?(?:-+>?|[–—]) ?{0})?".format(r"\d{1,2}(?::\d\d){1,2}(?:[.,]\d+)?"))
_LONGEST_DIRECTION = 4  # words


def _words(content: str) -> list[str]:
    words = re.findall(r"[^\W\d_]+", re.sub("(?i)cross.?talk", "crosstalk", content))
    return [word for word in words if not _QUALIFIERS.fullmatch(word.lower())]


@lru_cache(maxsize=4096)
def is_event(content: str) -> bool:
    """Whether all that stands between some brackets is known to describe an event, or is a time."""
    words = _words(content.lower())
    return all(map(_EVENTS.fullmatch, words)) if words else bool(_STAMP.fullmatch(content.strip()))


def is_direction(content: str) -> bool:
    """Whether it is a stage direction: `Bo laughs`, `door closes`, `Ana and Bo chuckle`; not `she laughs`."""
    *who, what = _words(content) or [""]
    if not 0 < len(who) < _LONGEST_DIRECTION or any(_TALKERS.fullmatch(word.lower()) for word in who):
        return False
    are_several = who[1:] and all(word[0].isupper() for word in who)
    verbs = [what.lower(), f"{what}s"] if are_several else [what.lower()]
    return any(map(_DOES.fullmatch, verbs)) or bool(_SOUNDS.fullmatch(f"{who[-1]} {what}".lower()))
