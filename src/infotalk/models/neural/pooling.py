"""How an encoder's states become one vector a text, as the files of a Sentence Transformers model prescribe."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import torch
from safetensors.torch import load_file

from infotalk.errors import ModelError
from infotalk.models.neural.loading import ModelSource, loading
from infotalk.models.neural.windows import WINDOW_CAP

_PLAIN_TOKENS = 256  # of a text, for an encoder without such files; few are trained on more
# Its files prescribe the plain recipe. They are not asked for, so that a cache without them serves offline.
_KNOWN_TO_BE_PLAIN = "sentence-transformers/all-MiniLM-L6-v2"


def _weighted_mean(states: torch.Tensor) -> torch.Tensor:
    weights = torch.arange(1, states.shape[1] + 1, device=states.device)
    return (states * (weights / weights.sum())[:, None]).sum(dim=1)


# Each takes states by text, token and dimension. A batch has no padding.
_POOLINGS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.amax(dim=1),
    "mean": lambda states: states.mean(dim=1),
    "mean_sqrt_len_tokens": lambda states: states.mean(dim=1) * states.shape[1] ** 0.5,
    "weightedmean": _weighted_mean,
    "lasttoken": lambda states: states[:, -1],
}
# Older files have a flag for each, and join the results in this order.
_FLAGS = ("cls_token", "max_tokens", "mean_tokens", "mean_sqrt_len_tokens", "weightedmean_tokens", "lasttoken")
_ACTIVATIONS = ("Identity", "Tanh", "ReLU", "GELU", "Sigmoid", "SiLU")


class _Normalize(torch.nn.Module):
    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.normalize(vectors)


@dataclass(frozen=True)
class Recipe:
    """What is done to a text before the encoder, and to its states afterwards."""

    most_tokens: int
    poolings: tuple[str, ...] = ("mean",)
    layers: torch.nn.Sequential = field(default_factory=torch.nn.Sequential)
    prompt: str = ""
    lower_case: bool = False

    def prepare(self, text: str) -> str:
        return (self.prompt + text).lower() if self.lower_case else self.prompt + text

    def pool(self, states: torch.Tensor) -> torch.Tensor:
        return torch.cat([_POOLINGS[name](states) for name in self.poolings], dim=1)

    def finish(self, pooled: torch.Tensor) -> torch.Tensor:
        """Vectors of length 1."""
        return torch.nn.functional.normalize(self.layers(pooled.float()))


def _unsupported(source: ModelSource, what: str) -> ModelError:
    return ModelError(f"model {source.name!r} has {what}, which infotalk cannot run. Try {_KNOWN_TO_BE_PLAIN}")


def _settings(source: ModelSource, name: str) -> Any:
    path = source.file(name)
    return json.loads(path.read_bytes()) if path else {}


def _module_file(source: ModelSource, module: dict[str, str], name: str) -> Path:
    """A file that a module cannot do without."""
    inside = PurePosixPath(module["path"], name)
    if inside.is_absolute() or ".." in inside.parts or not (path := source.file(str(inside))):
        raise ModelError(
            f"model {source.name!r} lacks {inside}, which its modules.json needs. "
            "Copy the whole folder, or save the model again with Sentence Transformers"
        )
    return path


def _poolings(config: dict[str, Any]) -> tuple[str, ...]:
    flagged = [name for name, flag in zip(_POOLINGS, _FLAGS, strict=True) if config.get(f"pooling_mode_{flag}")]
    names = config.get("pooling_mode") or flagged or "mean"
    return (names,) if isinstance(names, str) else tuple(names)


def _layers(source: ModelSource, module: dict[str, str]) -> list[torch.nn.Module]:
    """A module that follows the pooling."""
    if _kind(module) == "Normalize":
        return [_Normalize()]
    if _kind(module) != "Dense":
        raise _unsupported(source, f"a module of the type {module['type']}")
    config = json.loads(_module_file(source, module, "config.json").read_bytes())
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in _ACTIVATIONS or config.get("use_residual"):
        raise _unsupported(source, f"a dense layer with a residual, or with the activation {activation}")
    weights = load_file(_module_file(source, module, "model.safetensors"))
    linear = torch.nn.Linear(config["in_features"], config["out_features"], config.get("bias", True), device="meta")
    linear.load_state_dict({name.removeprefix("linear."): part.float() for name, part in weights.items()}, assign=True)
    return [linear.requires_grad_(False), getattr(torch.nn, activation)()]


def _kind(module: dict[str, str]) -> str:
    """The class's name, if it is the library's own. Its package has changed between releases."""
    return module["type"].rpartition(".")[2] if module["type"].startswith("sentence_transformers.") else ""


def read_recipe(source: ModelSource, tokenizer_limit: int) -> Recipe:
    """The recipe in a model's modules.json. Without that file, it is the mean over a text's first 256 tokens."""
    with loading(source.name):
        modules = [] if source.location == _KNOWN_TO_BE_PLAIN else _settings(source, "modules.json")
        if not modules:
            return Recipe(min(_PLAIN_TOKENS, source.max_positions or _PLAIN_TOKENS))
        if [_kind(module) for module in modules[:2]] != ["Transformer", "Pooling"]:
            raise _unsupported(source, f"the modules {', '.join(module['type'] for module in modules)}")
        pooling = json.loads(_module_file(source, modules[1], "config.json").read_bytes())
        reading = _settings(source, "sentence_bert_config.json")
        general = _settings(source, "config_sentence_transformers.json")
        prompt = general.get("prompts", {}).get(general.get("default_prompt_name")) or ""
        if not _POOLINGS.keys() >= set(_poolings(pooling)) or (prompt and not pooling.get("include_prompt", True)):
            raise _unsupported(source, f"the pooling {pooling}")
        limit = reading.get("max_seq_length") or tokenizer_limit
        return Recipe(
            most_tokens=min(limit, source.max_positions or limit, WINDOW_CAP),
            poolings=_poolings(pooling),
            layers=torch.nn.Sequential(*(layer for module in modules[2:] for layer in _layers(source, module))),
            prompt=prompt,
            lower_case=bool(reading.get("do_lower_case")),
        )
