"""`run.json`: all that is needed to say how a result was made, and to make it again."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from infotalk.catalogue.commands import COMMON, keyword_for
from infotalk.catalogue.registry import CORPUS, STEPS
from infotalk.engine.job import Job
from infotalk.options.read import ReadOptions
from infotalk.options.running import OutputOptions
from infotalk.store.opening import FORMAT_VERSION
from infotalk.store.records import plain, releases_word
from infotalk.version import __version__


def setting_word(value: Any) -> str:
    """A setting as the signature has it."""
    if isinstance(value, list):
        return ",".join("=".join(item) if isinstance(item, list) else str(item) for item in value)
    path = Path(str(value))
    return path.name if path.is_absolute() else str(value)  # a paper has no use for the folders of one machine


def _state(stated: dict[str, Any], step: str, key: str, value: Any) -> str:
    """Enter a value, under its step's name too if another step has another. Returns the key that it got."""
    if stated.get(key, value) != value:
        key = f"{step}_{key}"
    stated[key] = value
    return key


def _settings(job: Job) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options of the steps that the result holds, whichever command took them; and those that are not default."""
    settings: dict[str, Any] = {"seed": job.output.seed}
    changed: dict[str, Any] = {}
    for name, done in job.ledger.steps.items():
        for group in (*STEPS[name].options, *(COMMON if name == CORPUS else [OutputOptions])):
            for declared in fields(group):
                if declared.name in done["options"]:
                    value = done["options"][declared.name]
                    keyword = keyword_for(job.command, group, declared)
                    key = _state(settings, name, keyword, value)
                    # A default is worth stating where another step has another value.
                    if value != plain(declared.default) or (key != keyword and value is not None):
                        changed[key] = value
    return settings, changed


def _signature(job: Job, changed: dict[str, Any]) -> str:
    """The release, how the corpus was first read, what is not default, and what the steps say that they rest on."""
    reading = [declared.name for declared in fields(ReadOptions)]
    first_read = {key: value for earlier in job.history for key, value in earlier["changed"].items() if key in reading}
    stated: dict[str, Any] = {}
    for name in job.ledger.steps:
        for key, value in job.ledger.records.get(name, {}).get("signature", {}).items():
            _state(stated, name, key, value)
    parts = first_read | changed | stated | {"seed": job.output.seed}
    words = [f"{key}:{setting_word(value)}" for key, value in parts.items()]
    return "|".join([releases_word(__version__, job.ledger.steps), job.command.name, *words])


def make_record(job: Job) -> dict[str, Any]:
    ledger = job.ledger
    settings, changed = _settings(job)
    models = [ledger.records[name]["model"] for name in STEPS if STEPS[name].names_model and name in ledger.records]
    return {
        "package": "infotalk",
        "version": __version__,
        "format_version": FORMAT_VERSION,
        "command": job.command.name,
        "signature": _signature(job, changed),
        "inputs": job.inputs,
        "model": models[0] if models else None,
        "settings": settings,
        "changed": changed,
        "seed": job.output.seed,
        "details": ledger.records,
        "measures": ledger.measures,
        "steps": ledger.steps,
        "history": job.history,
    }
