"""Telling a description of an event, such as `laughs`, from words that were spoken."""

import re
from functools import lru_cache

# The stems of what people are heard or seen to do.
_NOISES = (
    r"laugh|chuckl|giggl|cough|sigh|inhal|exhal|sniff|sneez|gasp|groan|grunt|yawn|whistl|whisper|mumbl|scoff|snort"
    r"|sniffl|murmur|mutter|stammer|stutter|shrug|applaud|snicker|whimper|shriek|growl|snor|burp|hiccup|gulp|wheez"
)
# These are everyday words too, so they count only in the forms that a direction has: `shouts`, but not `shout`.
_ACTIONS = (
    r"(shout|yell|scream|sob|sobb|weep|moan|sing|gestur|grin|grinn|frown|wink|nod|nodd|smil|paus|hesitat|mimic|imitat"
    r"|clapp)(s|es|ing)|cries|crying|hums|humming|exits|enters|exeunt"
)
_EVENTS = re.compile(
    rf"({_NOISES}|breath|swallow|overlap|interrupt|click|clap|smack|nod|smil|beep|paus|nois|unintelligib|inaudib"
    r"|indistinct|indiscernib|cheer)"
    r"(e|s|es|ed|er|ing|ion|y|le|ly|ding|ping|ging)?"
    rf"|{_ACTIONS}|angrily|sarcastically|sarcastic|offscreen|aside|affirmative|negative"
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
_DOES = re.compile(rf"({_NOISES})(s|es|ing)|{_ACTIONS}")
_SOUNDS = re.compile(
    r"(doors?|(cell|tele)?phones?|(door)?bells?|alarms?|horns?|dogs?|bab(y|ies)|papers?|chairs?|t[iy]res) "
    r"(clos|open|slam|ring|buzz|beep|bark|knock|creak|rustl|chim|scream|cri|cry|honk|squeak)m?(s|es|ing)"
)
_TALKERS = re.compile(
    r"i|you|we|he|she|it|they|the|that|this|an?|is|was|are|were|no|yes|yeah|oh|so|but|not|then|just|my|your|his|her|our"
)
_STAMP = re.compile(r"{0}(?: ?(?:-+>?|[–—]) ?{0})?".format(r"\d{1,2}(?::\d\d){1,2}(?:[.,]\d+)?"))
_LEADING_VERB = re.compile(r"(\w+s),? (?:at|to|and|as|into|while|\w+ly)\b")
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
    """Whether it is a stage direction: `Bo laughs`, `door closes`, `shouts at Bo`; not `she laughs`."""
    if (lead := _LEADING_VERB.match(content)) and _DOES.fullmatch(lead[1].lower()):
        return True
    *who, what = _words(content) or [""]
    if not 0 < len(who) < _LONGEST_DIRECTION or any(_TALKERS.fullmatch(word.lower()) for word in who):
        return False
    are_several = who[1:] and all(word[0].isupper() for word in who)
    verbs = [what.lower(), f"{what}s"] if are_several else [what.lower()]
    return any(map(_DOES.fullmatch, verbs)) or bool(_SOUNDS.fullmatch(f"{who[-1]} {what}".lower()))
