"""`run.json`: all that is needed to say how a result was made, and to make it again."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from infotalk.options.running import OutputOptions
from infotalk.pipeline.run import Run
from infotalk.store.opening import FORMAT_VERSION
from infotalk.version import __version__


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(one) for key, one in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(one) for one in value]
    if hasattr(value, "columns"):
        return "DataFrame"
    value = value.item() if hasattr(value, "item") else value
    return None if value != value else value


def _word(value: Any) -> str:
    if isinstance(value, list):
        return ",".join("=".join(one) if isinstance(one, list) else str(one) for one in value)
    path = Path(str(value))
    return path.name if path.is_absolute() else str(value)  # a paper has no use for the folders of one machine


def make_record(run: Run) -> dict[str, Any]:
    """The run's record. A section's `signature` detail is what its numbers rest on, such as the model."""
    seed = run.options(OutputOptions).seed
    settings, changed = {}, {}
    for group, options in run.consulted.items():
        for declared in fields(group):
            if declared.metadata["recorded"]:
                keyword, value = (
                    run.command.keyword(group, declared.name),
                    _plain(getattr(options, declared.name)),
                )
                settings[keyword] = value
                if value != _plain(declared.default):
                    changed[keyword] = value
    details = _plain(run.details)
    parts = {key: value for earlier in run.history for key, value in earlier["changed"].items()} | changed
    stated: dict[str, Any] = {}
    for name, section in details.items():
        for key, value in section.get("signature", {}).items():
            stated[key if stated.get(key, value) == value else f"{name}_{key}"] = value
    parts |= stated
    parts["seed"] = seed
    signature = [
        f"infotalk:{__version__}",
        run.command.name,
        *(f"{key}:{_word(one)}" for key, one in parts.items()),
    ]
    return {
        "package": "infotalk",
        "version": __version__,
        "format_version": FORMAT_VERSION,
        "command": run.command.name,
        "signature": "|".join(signature),
        "inputs": run.inputs,
        "model": details.get("information", details.get("gain", {})).get("model"),
        "settings": settings,
        "changed": changed,
        "seed": seed,
        "details": details,
        "measures": run.measures,
        "history": run.history,
    }
