"""Which of a table's columns are ours."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

import pandas as pd

from infotalk.corpus.mends import DoubtError, Mend
from infotalk.errors import OptionError

SYNONYMS = {
    "dialogue": "dialog dialogue_id dialog_id conversation conversation_id conv_id convo_id file file_id filename "
    "file_name",
    "speaker": "who speaker_id speaker_name speaker_label speaker_code spk spkr talker",
    "text": "utterance content transcript transcription utterance_text sentence message",
    "start": "onset begin start_time begin_time onset_time time_start tmin xmin",
    "end": "stop offset end_time stop_time offset_time time_end tmax xmax",
    "topic": "theme topic_label topic_id",
    "act": "dialogue_act dialog_act act_tag speech_act",
    "participant": "participant_id",
    "language": "lang",
    "word": "token",
    "pos": "upos part_of_speech",
    "role": "",
    "position": "",
    "raw_text": "",
    "topic_role": "",
    "topic_position": "",
    "value": "",
}
# Names that often mean something else, so they count only where nothing better is there.
_LAST_RESORTS = {
    "dialogue": "session session_id meeting meeting_id recording recording_id dyad dyad_id transcript_id",
    "speaker": "tier author user sender",
    "text": "annotation speech line",
}
# Names that count only in a transcript, in this order, and only if what the column holds fits them.
_VAGUE = {
    "dialogue": "dialogueid dialogid conversationid convid chat_id call_id interview_id room_id game_id gameid "
    "episode_id",
    "speaker": "interlocutor interlocutor_id speakername speakerid sprecher locuteur hablante parlante spreker "
    "sender_name author_name username user_name from nick character character_name actor person interviewee agent "
    "caller sender_id author_id user_id userid player name uid id",
    "text": "utterances texte texto testo tekst transkript äußerung body msg message_text contents caption phrase "
    "speech_text mes parts",
    "start": "timestamp time_stamp ts time datetime date_time created_at create_time sent_at timecode date",
}
# The same for names that are put together of words, such as `playerId` or `cleaned_text`.
_COMPOUNDS = {
    "dialogue": re.compile(
        r"(dialog(ue)?|conv(o|ersation)?|chat(room)?|call|interview|room|game|episode|session|meeting|transcript|dyad"
        r"|thread)_?(id|idx|index|num|number|no|name|code|key)"
    ),
    "speaker": re.compile(
        r"(speaker|player|sender|author|user|worker|talker|character)s?"
        r"(_?(id|idx|name|nickname|code|label|role|type))?|names|nickname|roles"
    ),
    "text": re.compile(
        r"(?!.*(transl|prev|next|english))(\w+_)?(text|utterance|message|transcript|content)s?|words|utt"
    ),
    "start": re.compile(r"(\w+_)?(timestamp|datetime)|(message|msg|sent|send|chat|elapsed)_?(time|at|date)"),
}
# The exports of programs that have a fixed header, which is known before anything is guessed.
_SIGNATURES = [
    {"dialogue": "channel", "speaker": "participant_code", "text": "body", "start": "timestamp"},  # oTree's chat
]
# Words in the names of columns that are each one side of an exchange.
_ASKING = re.compile(r"user|human|question|prompt|input|query|instruction")
_ANSWERING = re.compile(r"^ai$|bot|assistant|system|agent|model|gpt|answer|response|reply|output")
_OF_TIMES = {
    "start": "st_time starttime begintime start_timestamp timestamp_start tstart tbeg beg début debut anfang inicio"
    " begin_offset_millis",
    "end": "en_time endtime end_timestamp timestamp_end tend fin ende end_offset_millis",
}
LABELS = ("dialogue", "speaker", "participant", "role", "text", "raw_text", "topic", "topic_role", "act", "language")
_UNIT = re.compile(r"_(?:in_)?(ms|msec|millis|milliseconds|s|sec|secs|seconds|ss_msec|hh_mm_ss_ms)$")


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`Start Time (ms)` and `startTime_ms` are both `start_time_ms`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))


_MEANINGS = {
    name: (ours, rank)
    for rank, table in enumerate([{ours: ours for ours in SYNONYMS}, SYNONYMS, _LAST_RESORTS, _OF_TIMES], 1)
    for ours, names in table.items()
    for name in names.split()
}


@lru_cache(maxsize=1024)
def meaning(name: str) -> tuple[str, int] | None:
    """Our column that a name may stand for, and how surely: 0 for our very name, more for less sure."""
    if name in SYNONYMS:
        return name, 0
    plain = plain_name(name[:100])
    without_unit, _ = _MEANINGS.get(_UNIT.sub("", plain), ("", 0))
    return _MEANINGS.get(plain) or ((without_unit, 2) if without_unit in ("start", "end") else None)


_VAGUE_MEANINGS = {name: (ours, rank) for ours, names in _VAGUE.items() for rank, name in enumerate(names.split())}
COMPOUND = len(_VAGUE_MEANINGS)  # the rank of a compound name, which comes after all the vague ones


@lru_cache(maxsize=1024)
def hint(name: str) -> tuple[str, int] | None:
    """Our column that a vague or compound name stands for if its contents bear that out, and the name's rank."""
    plain = _UNIT.sub("", plain_name(name[:100]))
    compounds = ((ours, COMPOUND) for ours, pattern in _COMPOUNDS.items() if pattern.fullmatch(plain))
    return _VAGUE_MEANINGS.get(plain) or next(compounds, None)


def hinting_at(names: Iterable[str], ours: str) -> dict[str, int]:
    """The columns whose names hint at one of ours, with their ranks, the likeliest first."""
    ranked = [(name, meant[1]) for name in names if (meant := hint(name)) and meant[0] == ours]
    return dict(sorted(ranked, key=lambda pair: pair[1]))


@lru_cache(maxsize=1024)
def possible_meaning(name: str) -> str | None:
    """What a name could stand for, if what its column holds bears that out."""
    ours = (meaning(name) or hint(name) or (None,))[0]
    return {"role": "speaker", "participant": "speaker", "value": "text"}.get(ours or "", ours)


@lru_cache(maxsize=1024)
def likely_meaning(name: str) -> str | None:
    """What a name would stand for in a transcript that has nothing better. A compound name says too little."""
    return possible_meaning(name) if (meaning(name) or hint(name) or ("", COMPOUND))[1] < COMPOUND else None


def by_signature(names: Collection[str]) -> dict[str, str]:
    """Our columns in a table that a known program wrote; none in any other."""
    header = set(map(plain_name, names))
    return next((ours for ours in _SIGNATURES if header.issuperset(ours.values())), {})


def sides_of_exchange(names: Iterable[str]) -> list[str]:
    """The columns that are named for who asks and who answers, if there are several."""
    sides = [name for name in names if _ASKING.search(name.lower()) or _ANSWERING.search(name.lower())]
    return sides if len(sides) > 1 else []


def speaking_columns(said: pd.DataFrame) -> list[str]:
    """Of several columns of speech, those that may each be a speaker's, in the order of speaking.

    A column that the first row lacks comes first, since there the other side opened. Otherwise the one that asks does.
    """
    is_late = said.iloc[0].isna() | (said.iloc[0] == "")
    names = sides_of_exchange(said) or list(said)
    return sorted(names, key=lambda name: (not is_late[name], not _ASKING.search(name.lower())))


def time_unit(name: str) -> str:
    """The unit that a column's name ends in, if any."""
    return unit[1] if (unit := _UNIT.search(plain_name(name))) else ""


def duration_column(names: Iterable[str]) -> str | None:
    return next((name for name in names if _UNIT.sub("", plain_name(name)) == "duration"), None)


def may_not_be_time(name: str) -> bool:
    """Whether a name for a start or an end is one such as `fin`, which may as well mean something else."""
    return meaning(name) in (("start", 4), ("end", 4))


def quoted(names: Iterable[object], most: int = 12) -> str:
    """Names for a message: `"who", "said"`, and how many more there are."""
    shown = [f'"{str(name)[:60]}"' for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def find_column(names: Iterable[str], wanted: str) -> str | None:
    """The column that a user means: the one so named, else the one that differs only in case and spacing."""
    names = list(names)
    close = [name for name in names if plain_name(name) == plain_name(wanted)]
    return wanted if wanted in names else close[0] if len(close) == 1 and plain_name(wanted) else None


def code_columns(names: Collection[str], codes: Iterable[str]) -> list[str]:
    """A table's columns of the user's own labels: those that `--codes` names, and `act`."""
    named = [find_column(names, name) for name in codes]
    return [name for name in names if name in named or (meaning(name) or (None,))[0] == "act"]


def first_column(names: Collection[str], wanted: Iterable[str]) -> str | None:
    """The first of some columns that a table has."""
    return next(filter(None, (find_column(names, name) for name in wanted)), None)


def recognise(
    names: Iterable[str], given: Mapping[str, str], where: str, wanted: Iterable[str] = tuple(SYNONYMS)
) -> dict[str, str]:
    """For each of our columns that a table has, its name there. `given` is `--columns`, where `start=` means none."""
    if unknown := [ours for ours in given if ours not in SYNONYMS]:
        raise OptionError(f"--columns takes OURS=YOURS, and {quoted(unknown)} is not one of {', '.join(SYNONYMS)}")
    names, wanted = list(names), list(wanted)
    found = {ours: name for ours, yours in given.items() if ours in wanted and (name := find_column(names, yours))}
    meanings = {name: meant for name in names if name not in found.values() and (meant := meaning(name))}
    for ours in (ours for ours in wanted if ours not in found and given.get(ours) != ""):
        ranks = {name: rank for name, (meant, rank) in meanings.items() if meant == ours}
        best = [name for name, rank in ranks.items() if rank == min(ranks.values())]
        if len(best) > 1:
            mends = [Mend(f'For "{name}"', {ours: name}) for name in best[:3]]
            raise DoubtError(f"{where}: {quoted(best)} could each be the {ours}", mends, "Rename all but one")
        if best:
            found[ours] = best[0]
    return found
