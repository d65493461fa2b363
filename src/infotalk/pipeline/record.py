"""`run.json`: all that is needed to say how a result was made, and to make it again."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from infotalk.options.commands import COMMON
from infotalk.options.running import OutputOptions
from infotalk.options.steps import STEPS
from infotalk.pipeline.job import Job
from infotalk.store.opening import FORMAT_VERSION
from infotalk.store.records import plain
from infotalk.version import __version__


def _word(value: Any) -> str:
    if isinstance(value, list):
        return ",".join("=".join(one) if isinstance(one, list) else str(one) for one in value)
    path = Path(str(value))
    return path.name if path.is_absolute() else str(value)  # a paper has no use for the folders of one machine


def _state(stated: dict[str, Any], step: str, key: str, value: Any) -> str:
    """Enter a value, under its step's name too if another step has another."""
    key = key if stated.get(key, value) == value else f"{step}_{key}"
    stated[key] = value
    return key


def make_record(job: Job) -> dict[str, Any]:
    """The record. Its settings are those of the steps that the result holds, whichever command took them."""
    ledger, seed = job.ledger, OutputOptions(**job.given[OutputOptions]).seed
    settings: dict[str, Any] = {"seed": seed}
    changed: dict[str, Any] = {}
    stated: dict[str, Any] = {}
    for name, done in ledger.steps.items():
        for group in (*STEPS[name].options, *(COMMON if name == "corpus" else [OutputOptions])):
            for declared in (one for one in fields(group) if one.name in done["options"]):
                value = done["options"][declared.name]
                key = _state(settings, name, job.command.keyword(group, declared.name), value)
                changed |= {key: value} if value != plain(declared.default) else {}
        for key, value in ledger.records.get(name, {}).get("signature", {}).items():
            _state(stated, name, key, value)
    reading = [declared.name for declared in fields(COMMON[0])]
    parts = {key: value for earlier in job.history for key, value in earlier["changed"].items() if key in reading}
    parts |= changed | stated | {"seed": seed}
    signature = [f"infotalk:{__version__}", job.command.name, *(f"{key}:{_word(one)}" for key, one in parts.items())]
    return {
        "package": "infotalk",
        "version": __version__,
        "format_version": FORMAT_VERSION,
        "command": job.command.name,
        "signature": "|".join(signature),
        "inputs": job.inputs,
        "model": ledger.records.get("information", ledger.records.get("gain", {})).get("model"),
        "settings": settings,
        "changed": changed,
        "seed": seed,
        "details": ledger.records,
        "measures": ledger.measures,
        "steps": ledger.steps,
        "history": job.history,
    }
