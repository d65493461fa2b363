"""How far a claim reaches, in words."""

import re
from typing import Any

import pandas as pd

from infotalk.report.section import Facts
from infotalk.stats.units import NEW_PEOPLE, THESE_DIALOGUES, THESE_PEOPLE

# Roles that are nouns with a plain plural, such as doctor, therapist or nurse. Any other is called "person".
_PLAIN_NOUN = re.compile(r"[a-z]{2,}(er|or|ist|ant|ent|ian|ee|se)")
_ACROSS_DIALOGUES = (
    "Unless stated otherwise, each effect was taken beyond its control in each dialogue, and tested across dialogues "
    "by a t test."
)
_METHODS = {
    THESE_PEOPLE: (
        "Some claims hold only for the few people who were in most of the dialogues. In tests across dialogues, those "
        "people were held fixed."
    ),
    THESE_DIALOGUES: (
        "With so few dialogues, effects that have a control within a dialogue were tested by t tests across "
        "consecutive stretches of the talk, allowing for likeness between neighbours. Those claims hold for these "
        "dialogues only."
    ),
}


def _holds_for(row: Any) -> str:
    """A row that was stored without `holds_for` says only whether one person is in every dialogue."""
    return getattr(row, "holds_for", THESE_PEOPLE if row.one_person else NEW_PEOPLE)


def _those_who_recur(facts: Facts) -> str:
    """`this doctor`, `these doctors` or `these people`: those who are in the most dialogues, and their colleagues."""
    speakers = facts.tables.get("speakers", pd.DataFrame()).reindex(columns=["participant", "role"])
    seen = speakers.groupby("participant")["participant"].transform("size")
    roles = speakers["role"][2 * seen > seen.max()].dropna().astype("str").unique()
    if len(roles) == 1 and _PLAIN_NOUN.fullmatch(noun := roles[0].lower()):
        is_one = speakers["participant"][speakers["role"] == roles[0]].nunique() == 1
        return f"this {noun}" if is_one else f"these {noun}s"
    return "these people"


def reach_words(row: Any, facts: Facts) -> str:
    """What limits a claim, such as `in this conversation`. It is empty for a claim about new people."""
    if _holds_for(row) == THESE_DIALOGUES:
        return "in this conversation" if len(facts.tables["dialogues"]) == 1 else "in these conversations"
    if _holds_for(row) == THESE_PEOPLE:
        return f"with {_those_who_recur(facts)}"
    return ""


def sample_size(row: Any, facts: Facts) -> str:
    """`n = 12 dialogues`. The units go unnamed unless they are known to be stretches, or all of the dialogues."""
    if _holds_for(row) == THESE_DIALOGUES:
        return f"n = {row.n:,} stretches of talk"
    is_every_dialogue = "utterances" in facts.tables and row.n == len(facts.tables["dialogues"])
    size = f"n = {row.n:,} dialogues" if is_every_dialogue else f"n = {row.n:,}"
    return f"{size}, all with one person in common" if row.one_person else size


def reach_methods(facts: Facts) -> str:
    """What the tests that ran took as their units."""
    tested = facts.tables["claims"].dropna(subset="p")
    used = {_holds_for(row) for row in tested.itertuples()}
    sentences = []
    if used != {THESE_DIALOGUES} and "utterances" in facts.tables:
        sentences.append(_ACROSS_DIALOGUES)
    if facts.has("speakers", "participant") and facts.tables["speakers"]["participant"].dropna().duplicated().any():
        sentences.append("The tests allowed for people who were in several dialogues.")
    return " ".join([*sentences, *(sentence for reach, sentence in _METHODS.items() if reach in used)])
