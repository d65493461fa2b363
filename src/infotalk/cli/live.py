"""The `live` command: a JSON line in, a JSON line out."""

import json
import sys
from collections.abc import Mapping
from typing import Any

from infotalk.errors import InfotalkError, InputError
from infotalk.steps.live import Live

_EXAMPLE = '{"speaker": "A", "text": "hello"}'


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        message = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not JSON in UTF-8 ({error}). Send one object a line: {_EXAMPLE}") from None
    if not isinstance(message, dict) or not (message.get("done") is True or {"speaker", "text"} <= set(message)):
        raise InputError(f"a line needs a speaker and a text: {_EXAMPLE}")
    if isinstance(message.get("dialogue"), bool | float | list | dict):
        raise InputError("dialogue takes a name or a whole number")
    return message


def _answer(message: dict[str, Any], calls: dict[Any, Live], options: Mapping[str, Any]) -> dict[str, Any]:
    name, row = message.get("dialogue"), {}
    if "text" in message:
        call = calls.get(name) or Live(options)
        given: dict[str, Any] = {key: message.get(key) for key in ("speaker", "text", "start", "end", "role", "known")}
        row, calls[name] = call.add(**given), call
    if message.get("done") is True:
        calls.pop(name, None)
        row["done"] = True
    return row


def follow(options: Mapping[str, Any]) -> None:
    """Answer each line of stdin at once. Lines with the same `dialogue` are one call, until one says `done`."""
    Live(options)  # a wrong option or model stops the command now, and the first utterance waits for no loading
    calls: dict[Any, Live] = {}
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        named = {}
        try:
            message = _parsed(line)
            named = {key: message[key] for key in ["dialogue"] if key in message}
            answer = _answer(message, calls, options)
        except InfotalkError as error:
            answer = {"error": str(error), "line": number}
        print(json.dumps(named | answer), flush=True)
