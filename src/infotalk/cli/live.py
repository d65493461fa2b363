"""The `live` command: a JSON line in, a JSON line out."""

import json
import sys
from collections.abc import Mapping
from typing import Any

from infotalk.analyses.live.call import Live
from infotalk.cli.stdout import writing_to_stdout
from infotalk.corpus.readers.columns import likely_meaning
from infotalk.errors import InfotalkError, InputError
from infotalk.progress import progress, showing_progress

_EXAMPLE = '{"speaker": "A", "text": "hello"}'
_SAID = ("speaker", "text", "start", "end", "role", "known", "codes")


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        message = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not JSON in UTF-8 ({error}). Send one object a line: {_EXAMPLE}") from None
    if not isinstance(message, dict):
        raise InputError(f"not a JSON object. Send one a line: {_EXAMPLE}")
    if isinstance(message.get("dialogue"), bool | float | list | dict):
        raise InputError("dialogue takes a name or a whole number")
    return message


def _check(message: dict[str, Any]) -> None:
    """Other keys are passed over, but for those that `read` would take for one that is missing."""
    wanted = ("dialogue", *_SAID) if "text" in message else ("dialogue",)
    for ours in (name for name in wanted if name not in message):
        if others := [key for key in message if likely_meaning(key) == ours]:
            raise InputError(f'"{others[0]}" is not read. Call it "{ours}", or add "{ours}": null if it is not that')
    if not isinstance(message.get("done"), bool | None):
        raise InputError("done takes true or false")
    if not (message.get("done") or {"speaker", "text"} <= set(message)):
        raise InputError(f"a line needs a speaker and a text: {_EXAMPLE}")


def _answer(message: dict[str, Any], calls: dict[str, Live], options: Mapping[str, Any]) -> dict[str, Any]:
    _check(message)
    name, row = "" if message.get("dialogue") is None else str(message["dialogue"]).strip(), {}
    if "text" in message:
        call = calls.get(name) or Live(options)
        given: dict[str, Any] = {key: message.get(key) for key in _SAID}
        if given["codes"] is None:  # A line may have them as a table's row does, under their columns' names.
            given["codes"] = {column: message[column] for column in call.code_columns if column in message}
        row, calls[name] = call.add(**given), call
    if message.get("done"):
        calls.pop(name, None)
        row["done"] = True
    return row


def follow(options: Mapping[str, Any]) -> None:
    """Answer each line of stdin at once. Lines with the same `dialogue` are one call, until one says `done`."""
    # A program that reads the answers has no use for progress, and there is no --quiet to turn it off.
    with showing_progress(quiet=not sys.stderr.isatty()), progress("Getting ready"):
        Live(options)  # a wrong option or model stops the command now, and the first utterance waits for no loading
    calls: dict[str, Live] = {}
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
        with writing_to_stdout():
            print(json.dumps(named | answer))
