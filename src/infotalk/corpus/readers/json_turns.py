"""A turn in JSON as a flat row: its text and speaker as plain text, and other nested values under dotted names."""

import html
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.boilerplate import own_words
from infotalk.corpus.readers.columns import likely_meaning, meaning, possible_meaning
from infotalk.corpus.readers.structured import at_path

Record = dict[str, Any]
_TEXT_KEYS = ("text", "value", "content", "parts", "body")
_NAME_KEYS = ("name", "display_name", "displayName", "username", "nickname", "role", "id")
_UNSPOKEN_PARTS = ("tool", "function", "thinking", "reasoning", "image", "file", "code", "execution")
_DEEPEST = 2  # levels of objects in a turn that become columns
_WIDEST = 20  # keys of such an object; one with more is a table of its own
# Rows that a chat program writes itself, by a key and its values.
_NOTICES = {
    "subtype": "channel_join channel_leave channel_topic channel_purpose channel_name channel_archive pinned_item",
    "type": "service RecipientAdd RecipientRemove Call ChannelPinnedMessage ChannelNameChange GuildMemberJoin "
    "ThreadCreated Subscribe Unsubscribe",
}
_OF_NOTICES = {"subtype", "actor", "author", "sender_name"}  # without one, a `type` is the user's own
_SLACK_LINK = re.compile(r"<(?:[^<>|\s]+\||[!#])?([^<>]+)>")
_OF_EXPORTS = {*_NOTICES, "children", "timestamp_ms"}  # keys of rows that need a closer look


def text_of(value: Any) -> str | None:
    """The words in a text, in an object that holds one, or in a list of parts."""
    if isinstance(value, dict):
        if any(word in str(value.get("type") or value.get("content_type")) for word in _UNSPOKEN_PARTS):
            return None
        return next((text for key in _TEXT_KEYS if (text := text_of(value.get(key))) is not None), None)
    if isinstance(value, list):
        parts = list(filter(None, map(text_of, value)))
        # Stretches of one text, some of them styled, have their own spaces. Separate parts have none.
        has_spaces = any(part != part.strip() for part in parts) or len(set(map(type, value))) > 1
        return ("" if has_spaces else " ").join(parts)
    return value if isinstance(value, str) else None


def name_of(person: Record) -> Any:
    if isinstance(person.get("user"), dict):  # as Teams has it
        person = person | person["user"]
    return next((person[key] for key in _NAME_KEYS if isinstance(person.get(key), str | int)), None)


def unwrapped(row: Record) -> Record:
    """The row with the keys of an object in it that is the turn itself, with both speaker and text."""
    for key, value in row.items():
        if isinstance(value, dict) and key in ("message", "msg", "turn", "utterance", "data"):
            meanings = {likely_meaning(name) for name in value if name not in ("id", "name")}
            if {"speaker", "text"} <= meanings:
                return {name: cell for name, cell in row.items() if name != key} | value
    return row


def _leaves(value: Record, prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, inner in value.items() if len(value) <= _WIDEST else ():
        name = f"{prefix}.{key}"
        if isinstance(inner, dict) and depth < _DEEPEST:
            yield from _leaves(inner, name, depth + 1)
        elif not isinstance(inner, dict | list) and not meaning(name):  # `file.id` names no dialogue
            yield name, inner


def _flat(row: Record) -> Record:
    flat = {}
    for key, value in unwrapped(row).items():
        if not isinstance(value, dict | list):
            flat[key] = value
        elif (meant := likely_meaning(key)) == "text":
            flat[key] = text_of(value)
        elif isinstance(value, list) and possible_meaning(key) == "speaker" and set(map(type, value)) == {str}:
            flat[key] = value[0]  # what several say together goes to the first
            if value[1:]:
                flat["said_with"] = ", ".join(value[1:])
        elif isinstance(value, list):
            flat[key] = value
        elif meant == "speaker":
            flat[key] = name_of(value)
        else:
            flat.update(_leaves(value, key, 1))
    return flat


def _from_messenger(row: Record) -> Record | None:
    """Meta writes each byte of UTF-8 as a character, and a reaction as a message."""
    for key in ("sender_name", "content"):
        with suppress(UnicodeError, AttributeError, KeyError):
            row = row | {key: row[key].encode("latin-1").decode()}
    return None if own_words(str(row.get("content", ""))) is None else row


def _from_slack(row: Record) -> Record:
    """Slack writes a link as `<address|what is shown>`, and `&` as in HTML."""
    return row | {"text": html.unescape(_SLACK_LINK.sub(r"\1", row["text"]))}


def _is_notice(row: Record) -> bool:
    if "children" in row and row.get("message", "") is None:  # the root of a tree of messages
        return True
    if _OF_NOTICES.isdisjoint(row):
        return False
    return any(key in row and str(row[key]) in values.split() for key, values in _NOTICES.items())


def flat_turns(rows: list[Record], given: Collection[str], path: str, left_out: LeftOut) -> list[Record]:
    """The rows that somebody wrote. `given` are dotted paths, from a row or through `path`, that must be columns."""
    paths = {name: name.removeprefix(f"{path}.") for name in given if "." in name}
    kinds = set(map(type, chain.from_iterable(map(dict.values, rows))))
    if not paths and kinds.isdisjoint([dict, list]) and _OF_EXPORTS.isdisjoint(chain.from_iterable(rows)):
        return rows
    turns = []
    for row in rows:
        turn: Record | None = _flat(row)
        if "timestamp_ms" in row and "sender_name" in row:
            turn = _from_messenger(turn or {})
        elif "ts" in row and row.get("type") == "message" and isinstance(row.get("text"), str):
            turn = _from_slack(turn or {})
        if turn is not None and not _is_notice(row):
            found = {name: value for name, own in paths.items() if (value := at_path(row, own)) is not None}
            asked = {name: text_of(value) if isinstance(value, dict | list) else value for name, value in found.items()}
            turns.append(turn | asked if asked else turn)
        else:
            left_out.add(Loss.NOTICES, [text_of(row.get("text") or row.get("content"))])
    return turns
