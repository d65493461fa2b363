"""Models that a call gives as objects, and not by name."""

import os
from collections.abc import Mapping
from typing import Any

from infotalk.catalogue.commands import keywords_of
from infotalk.catalogue.declarations import Command
from infotalk.models.given import Given, name_models
from infotalk.options.declare import Kind


def _is_object(value: Any) -> bool:
    return not (value is None or isinstance(value, str | os.PathLike))


def _models_in(value: Any, kind: Kind) -> list[Any]:
    """A keyword's models, as a list. A model with its tokenizer is one model, though it comes as a tuple."""
    if not kind.repeatable or not isinstance(value, list | tuple):
        return [value]
    has_tokenizer = any(hasattr(item, "special_tokens_map") for item in value)
    return [value] if has_tokenizer else list(value)


def with_named_models(command: Command, keywords: Mapping[str, Any]) -> tuple[dict[str, Any], list[Given]]:
    """The keywords with a name for each model in memory, and those models, which the caller keeps while it works."""
    kinds = {name: keyword.kind for name, keyword in keywords_of(command).items() if keyword.kind.takes_models}
    listed = {name: _models_in(value, kinds[name]) for name, value in keywords.items() if name in kinds}
    objects = [model for models in listed.values() for model in models if _is_object(model)]
    if not objects:
        return dict(keywords), []
    given, named = name_models(objects), dict(keywords)
    given_names = (model.name for model in given)
    for keyword, models in listed.items():
        names = [next(given_names) if _is_object(model) else model for model in models]
        named[keyword] = names if kinds[keyword].repeatable else names[0]
    return named, given
