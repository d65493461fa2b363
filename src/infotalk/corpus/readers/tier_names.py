"""What a tier's name says: whose it is, and whether it holds utterances, words or something else."""

import re
from typing import Literal

from infotalk.store.textgrids import LABEL_TIERS, SCORES_OF_UTTERANCES, SCORES_OF_WORDS

Kind = Literal["utterances", "words", "other"]

_TOKEN = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+")
_KINDS: dict[Kind, re.Pattern[str]] = {
    "other": re.compile(
        r"phon(e|es|s|eme|emes|etic|etics|emic|ology)?|phn|ipa|sampa|syll(able|abe)?s?|tones?|breaks|pitch|stress"
        r"|prosody|vowels?|pos|gloss(es)?|gls|morph(eme|ology)?s?|lemmas?|translations?|tradu\w+|transl|english"
        r"|comments?|commentaires?|notes?|remarks?|information|misc|segnum|ref|classes|structures|labels?|tags?"
        r"|gestures?|gaze|head|hands?|smiles?|laugh(s|ter)?|noises?|events?|silences?|pauses?|activity"
        r"|topics?|themes?|acts?|codes?|coding|tasks?|trials?|language|nonverbal|nv|actions?|context|situation"
    ),
    "words": re.compile(r"words?|wrd|tokens?|tok|mots|palabras|wörter|ort"),
    "utterances": re.compile(
        r"utterances?|utts?|transcripts?|transcriptions?|trans|phrases?|sentences?|ipus?|turns?|speech|spch|text|txt"
        r"|orth(o|ography|ographic)?"
    ),
}
# Field linguists' codes, as in `tx@A` and `ft@A`. By themselves they may be somebody's initials.
_CODES: dict[str, Kind] = {"tx": "utterances", **dict.fromkeys(["ft", "fte", "ge", "mb", "ps", "nt", "kan"], "other")}
# Words for a kind of annotation that also occur in what people are called: "Head teacher", "English speaker".
_ALSO_OF_PEOPLE = re.compile(r"head|hands?|english|language|tasks?|trials?|acts?|activity|events?|codes?|tones?|ref")
# The tiers that `--export textgrid` writes, as `A - text`.
_EXPORTED: dict[str, Kind] = {"text": "utterances", "words": "words"}
_EXPORTED |= dict.fromkeys([*SCORES_OF_UTTERANCES, *SCORES_OF_WORDS, *LABEL_TIERS.values()], "other")
_QUALIFIERS = ("align", "aligned", "std", "faked", "custom", "mau", "tier")


def _kind(token: str, is_alone: bool) -> Kind | None:
    named = next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(token.lower())), None)
    return named or (None if is_alone else _CODES.get(token))


def may_be_person(name: str) -> bool:
    """Whether a name that seems to be an annotation's could as well be a speaker's."""
    tokens = _TOKEN.findall(name)
    telling = [token for token in tokens if _kind(token, len(tokens) == 1)]
    return 0 < len(telling) < len(tokens) and all(_ALSO_OF_PEOPLE.fullmatch(token.lower()) for token in telling)


def read_name(name: str) -> tuple[Kind | None, str]:
    """The kind of tier that a name gives, if any, and the rest of the name, which is the speaker."""
    speaker, dash, last = name.rpartition(" - ")
    if dash and speaker.strip() and last in _EXPORTED:  # the speaker's name stays as it is, whatever is in it
        return _EXPORTED[last], speaker.strip()
    tokens = _TOKEN.findall(name)
    kinds = {_kind(token, len(tokens) == 1) for token in tokens}
    kind = next((kind for kind in _KINDS if kind in kinds), None)
    if kind is None:
        return "other" if name.upper() == "MAU" else None, name.strip()
    rest = _TOKEN.sub(lambda token: "" if _kind(token[0], False) or token[0].lower() in _QUALIFIERS else token[0], name)
    return kind, rest.strip(" -_.:@/\"'()[]")
