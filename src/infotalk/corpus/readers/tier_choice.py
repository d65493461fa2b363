"""Which tiers of a TextGrid, ELAN or EXMARaLDA file hold speech, and whose."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

from infotalk.corpus.files import Settle
from infotalk.corpus.readers.tier_names import Kind, may_be_person, read_name
from infotalk.corpus.transcript import UNKNOWN

WHO = ("speaker", "speakers")  # names of a tier that says who speaks when
_SILENCE = re.compile(r"[#+_]?|<?sil>?|sp|<p:?>|gp[df]_\d+")
_IDENTIFIER = re.compile(r"[\W\d_]*|[^\s\d]*\d\S*")
# A listener may say nothing else, and is no tier of codes for that.
_RESPONSE = re.compile(
    r"(?i)\W*(?:[mh]{2,}|[uaoeä]+[hm]+|y(?:eah|es|ep|a)|no[n]?|ok(?:ay)?|right|sure|oui|ouais|ja|nee?|nein|s[ií]|d?a{2,}"
    r"|да|угу|ага|うん|はい|ええ|嗯|对|네|응)\b"
)
_ORDINAL = re.compile(r"(?:\d+|(?<![A-Za-z])[A-Z])$")
_MOST_CODES = 12
_UNSPACED_PHRASE = re.compile(r"[\u3040-\u9fff]{5}")  # longer than a word of Chinese or Japanese


class Interval(NamedTuple):
    """Times may be NaN. `near` is the best that is known of where it starts."""

    start: float
    end: float
    text: str
    near: float


@dataclass(frozen=True, eq=False)
class Tier:
    """`speaker` and `kind` are set where the file says more than the name does."""

    name: str
    intervals: list[Interval]
    speaker: str | None = None
    kind: Kind | None = None
    is_dependent: bool = False
    by_word: bool = False  # an interval is a word; set once the tier is chosen


def are_identifiers(texts: Collection[str]) -> bool:
    """Whether labels are numbers or such as `u001`, or are empty: they cut time into segments, and say nothing."""
    return sum(bool(_IDENTIFIER.fullmatch(text.strip())) for text in texts) >= 0.9 * len(texts)


def _are_codes(tier: Tier, names: Collection[str]) -> bool:
    """Whether a tier's labels come from a small set, as a coder's do and a speaker's do not."""
    labels = [interval.text.strip() for interval in tier.intervals]
    distinct = set(labels)
    if len(distinct) > _MOST_CODES or sum(bool(_RESPONSE.match(label)) for label in labels) > 0.3 * len(labels):
        return False
    uses = len(labels) / len(distinct)
    is_terse = all(len(label) <= 2 and label.isascii() for label in distinct)
    return distinct <= set(names) - {tier.name} or uses >= (2 if is_terse else 3 if _single_words(tier) == 1 else 8)


def _is_peer(tier: Tier, talkers: list[Tier]) -> bool:
    """Whether a tier is one more person's, whatever it holds: it is named as a talker's is, like `B` beside `A`."""
    stem = _ORDINAL.sub("", tier.name)
    return stem != tier.name and any(
        stem == _ORDINAL.sub("", other.name) != other.name and other.speaker != tier.speaker for other in talkers
    )


def described(tiers: list[Tier]) -> list[Tier]:
    """The tiers without their silences, each with a speaker (empty if it names none) and the kind that is known."""
    found, seen = [], Counter[str]()
    names = {tier.name: read_name(tier.name) for tier in tiers}
    people = {speaker for kind, speaker in names.values() if kind != "other"}
    for tier in tiers:
        kind, speaker = names[tier.name]
        if kind == "other" and speaker not in people and may_be_person(tier.name):
            kind, speaker = None, tier.name
        speaker = speaker if tier.speaker is None else tier.speaker
        seen[tier.name] += 1
        if seen[tier.name] > 1:
            speaker = f"{speaker or UNKNOWN} ({seen[tier.name]})"
        filled = [interval for interval in tier.intervals if not _SILENCE.fullmatch(interval.text.strip())]
        found.append(replace(tier, intervals=filled, speaker=speaker, kind=tier.kind or kind))
    return found


def _single_words(*tiers: Tier) -> float:
    """The share of the tiers' labels that are one word, at least on their first line."""
    labels = [interval.text.strip().partition("\n")[0] for tier in tiers for interval in tier.intervals]
    return float(np.mean([len(label.split()) == 1 and not _UNSPACED_PHRASE.search(label) for label in labels]))


def _level(tier: Tier) -> str:
    """What a tier's name says apart from its speaker: `A-utts` and `B-utts` are of one level."""
    return tier.name.replace(read_name(tier.name)[1], "", 1) if tier.kind else ""


def _speech_tiers(tiers: list[Tier], settle: Settle) -> list[Tier]:
    """The tiers that may hold speech. One whose name says nothing does, unless it annotates another."""
    names = {tier.name for tier in tiers}
    tiers = [tier for tier in tiers if not are_identifiers([interval.text for interval in tier.intervals])]
    speech = [tier for tier in tiers if tier.kind in ("utterances", "words")]
    unnamed = [tier for tier in tiers if tier.kind is None and not tier.is_dependent]
    # A short file cannot show that a tier's labels come from a small set. The study's other files can.
    are_codes = {tier.name: _are_codes(tier, names) for tier in unnamed}
    for tier in unnamed:
        can_tell = are_codes[tier.name] or len({interval.text for interval in tier.intervals}) > _MOST_CODES
        agreed = settle(("codes", frozenset(names), tier.name), are_codes[tier.name] if can_tell else None)
        are_codes[tier.name] = are_codes[tier.name] if can_tell else bool(agreed)
    varied = [tier for tier in unnamed if not are_codes[tier.name]]
    unknown = [tier for tier in unnamed if tier in varied or _is_peer(tier, varied)]
    if nameless := [tier for tier in speech if not tier.speaker]:
        # The tiers are levels of one speaker's speech, unless only the words tier says so and others hold sentences.
        talkers = [tier for tier in unknown if tier.name.lower() not in WHO and _single_words(tier) < 0.7]
        if not talkers or any(tier.kind == "utterances" for tier in nameless):
            return speech
        shared_words = [replace(tier, speaker=talker.speaker) for talker in talkers for tier in nameless]
        speech, unknown = [tier for tier in speech if tier.speaker] + shared_words, talkers
    if len({tier.speaker for tier in speech}) > 1:  # a person's tier would be named as theirs are, or hold sentences
        people = {tier.speaker for tier in speech}
        unknown = [tier for tier in unknown if tier.speaker in people or _single_words(tier) < 1]
    owners = {interval[:2]: tier.name for tier in speech if tier.kind == "utterances" for interval in tier.intervals}
    for tier in unknown:
        shared = sum(owners.get(interval[:2], tier.name) != tier.name for interval in tier.intervals)
        if shared < max(2, 0.8 * len(tier.intervals)):
            speech.append(tier)
            owners.update({interval[:2]: tier.name for interval in tier.intervals})
    return speech


def _are_words(tiers: list[Tier]) -> bool:
    """Whether the tiers of one level have a word in each interval."""
    if tiers[0].kind == "words":
        return _single_words(*tiers) >= 0.5
    intervals = [interval for tier in tiers for interval in tier.intervals]
    touching = np.mean(np.isin([interval.end for interval in intervals], [interval.start for interval in intervals]))
    return bool(len(intervals) > 5 and _single_words(*tiers) > 0.95 and touching >= 0.5)


def _is_about(tier: Tier, other: Tier) -> bool:
    """Whether a tier annotates another of the same speaker: it is named after it, or lies mostly within it."""
    if tier.is_dependent or other.name in tier.name or read_name(other.name)[1] == read_name(tier.name)[1]:
        return True
    starts, ends = np.array(sorted((interval.near, interval.end) for interval in other.intervals)).T
    middles = np.array([(interval.near + interval.end) / 2 for interval in tier.intervals])
    holders = np.searchsorted(starts, middles) - 1
    return bool(np.mean((holders >= 0) & (middles < ends[holders])) > 0.5)


def _voices(tiers: list[Tier], are_named: bool, ranks: tuple[str, ...]) -> list[list[Tier]]:
    """The tiers that give one speaker, as one voice or several: files often give many tiers one participant."""
    by_word = sorted((tier for tier in tiers if tier.by_word), key=lambda tier: -len(tier.intervals))
    whole = sorted(
        (tier for tier in tiers if tier not in by_word),
        key=lambda tier: (
            tier.kind != "utterances",
            tier.kind is not None,
            tier.is_dependent,
            ranks.index(_level(tier)),
        ),
    )
    main = whole[:1] + by_word[:1]
    others = [tier for tier in whole[1:] + by_word[1:] if are_named or not _is_about(tier, main[0])]
    if not others:
        return [main]
    own_name = read_name(main[0].name)[1] or main[0].name
    return [
        [replace(tier, speaker=own_name) for tier in main],
        *([replace(other, speaker=other.name)] for other in others),
    ]


def choose_tiers(tiers: list[Tier], patterns: Sequence[str], settle: Settle) -> list[list[Tier]]:
    """For each voice a tier of utterances, one of words, or both: of those named, or else those that look like it."""
    if patterns:
        named = [
            tier
            for tier in tiers
            if any(tier.name == pattern or fnmatchcase(tier.name, pattern) for pattern in patterns)
        ]
        speech = [tier if tier.kind != "other" else replace(tier, speaker=tier.speaker or tier.name) for tier in named]
    else:
        speech = _speech_tiers(tiers, settle)
    # All speakers' tiers of one level are judged together, so that each speaker is read from the same kind.
    # So are those of all the files that have the same levels.
    levels, speakers = defaultdict(list), defaultdict(list)
    for tier in speech:
        levels[_level(tier)].append(tier)
    variety = {level: len({label.text for tier in own for label in tier.intervals}) for level, own in levels.items()}
    own_ranks = tuple(sorted(levels, key=lambda level: -variety[level]))
    is_tie = len(set(variety.values())) < len(variety)
    ranks = settle(("levels", frozenset(levels)), None if is_tie else own_ranks) or own_ranks
    by_word = {
        level: settle(("by word", frozenset(levels), level), _are_words(own)) for level, own in levels.items() if level
    }
    for tier in speech:
        is_by_word = by_word[level] if (level := _level(tier)) else _are_words([tier])
        speakers[tier.speaker].append(replace(tier, by_word=is_by_word))
    return [voice for own in speakers.values() for voice in _voices(own, bool(patterns), ranks)]
