"""A ConvoKit corpus: `utterances.jsonl`, with what `speakers.json` and `conversations.json` beside it say."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from infotalk.corpus.files import File
from infotalk.corpus.people import cast_of, labels_recur
from infotalk.corpus.readers.cells import as_seconds
from infotalk.corpus.readers.columns import meaning
from infotalk.corpus.readers.spreadsheet import frame_sheet
from infotalk.corpus.readers.structured import objects, parse_json, records_frame
from infotalk.corpus.readers.table import read_sheet
from infotalk.corpus.transcript import Transcript
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions

_SHARED_MEANINGS = ("topic", "role", "language")


def recognises(file: File) -> bool:
    return file.path.stem == "utterances" and '"meta"' in file.text and '"reply' in file.text


def _plain_values(meta: Any) -> dict[str, Any]:
    """Parses and vectors are left out."""
    pairs = meta.items() if isinstance(meta, dict) else ()
    return {key: value for key, value in pairs if not isinstance(value, list | dict)}


def _metadata(file: File, name: str) -> dict[str, dict[str, Any]]:
    """By id, what is known of speakers or conversations. A key that would pass for an utterance's gets a suffix."""

    def column(key: str) -> str:
        return key if (meaning(key) or ("topic",))[0] in _SHARED_MEANINGS else f"{key}_of_{name}"

    beside = file.beside(f"{name}s.json")
    entries = objects([parse_json(beside)], beside, "the whole")[0] if beside else {}
    return {
        key: {column(field): value for field, value in _plain_values(entry.get("meta", entry)).items()}
        for key, entry in entries.items()
        if isinstance(entry, dict)
    }


def read(file: File, options: ReadOptions) -> Transcript:
    speakers, conversations = _metadata(file, "speaker"), _metadata(file, "conversation")
    for name in ("index.json", "corpus.json"):
        file.beside(name)
    rows = []
    for record in objects(parse_json(file), file, "the whole"):
        dialogue, speaker = record.get("conversation_id", record.get("root")), record.get("speaker", record.get("user"))
        own = {
            "id": record.get("id"),
            "reply_to": record.get("reply_to", record.get("reply-to")),
            "timestamp": record.get("timestamp"),
        }
        meta = conversations.get(str(dialogue), {}) | speakers.get(str(speaker), {}) | _plain_values(record.get("meta"))
        rows.append(meta | own | {"dialogue": dialogue, "speaker": speaker, "text": record.get("text") or ""})
    sheet = frame_sheet(records_frame(rows).dropna(axis=1, how="all"), str(file))
    if not any((meaning(name) or ("",))[0] == "start" for name in sheet.cells):
        # A timestamp here may be any number that orders the utterances, so it is no start unless the user says so.
        options = replace(options, columns=tuple(({"start": ""} | dict(options.columns)).items()))
    transcript = read_sheet(sheet, options, file.log)
    transcript.stated.add("speaker")  # in a forum's thread, few write twice
    table = transcript.utterances
    if "timestamp" in table and "start" not in table:
        with suppress(InputError):
            table["sort_time"] = as_seconds(table["timestamp"], str(file))
    if {"dialogue", "speaker"} <= set(table) and "participant" not in table and not labels_recur(cast_of(table)):
        table["participant"] = table["speaker"]  # ConvoKit's speaker ids hold across conversations
    return transcript
