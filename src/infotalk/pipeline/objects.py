"""Models that a call gives as objects, and not by name."""

import os
from collections.abc import Mapping
from typing import Any

from infotalk.models.given import Given, name_models
from infotalk.options.commands import Command


def _is_object(value: Any) -> bool:
    return not (value is None or isinstance(value, str | os.PathLike))


def with_named_models(command: Command, keywords: Mapping[str, Any]) -> tuple[dict[str, Any], list[Given]]:
    """The keywords with a name for each model in memory, and those models, which the caller keeps while it works."""
    kinds = {keyword: declared.metadata["kind"] for keyword, (_, declared) in command.keywords().items()}
    listed: dict[str, list[Any]] = {}
    for keyword, value in keywords.items():
        if keyword in kinds and kinds[keyword].metavar == "MODEL":
            is_many = kinds[keyword].repeatable and isinstance(value, list | tuple)
            is_pair = is_many and any(hasattr(one, "special_tokens_map") for one in value)
            listed[keyword] = list(value) if is_many and not is_pair else [value]
    objects = [one for values in listed.values() for one in values if _is_object(one)]
    if not objects:
        return dict(keywords), []
    models, named = name_models(objects), dict(keywords)
    names = (one.name for one in models)
    for keyword, values in listed.items():
        found = [next(names) if _is_object(one) else one for one in values]
        named[keyword] = found if kinds[keyword].repeatable else found[0]
    return named, models
