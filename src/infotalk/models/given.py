"""Models that the caller has in memory. Each gets a name, under which the steps find it as they find any other."""

import hashlib
import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from infotalk.corpus.words import count_words
from infotalk.errors import ModelError
from infotalk.models.kept import on_unload
from infotalk.models.scorer import Scorer, Scores

_MARK = " (in memory "


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def _name(own: Any, digest: str) -> str:
    return f"{Path(own).name if Path(own).is_absolute() else own}{_MARK}{digest[:8]})"


def _row(values: Any) -> np.ndarray:
    """Empty, unless the values are one row of numbers."""
    try:
        array = np.asarray(values, float)
    except (TypeError, ValueError):
        return np.empty(0)
    return array if array.ndim == 1 else np.empty(0)


@dataclass(frozen=True)
class GivenScorer:
    """The caller's own `Scorer`, whose answers are checked."""

    scorer: Scorer
    name: str
    identity: dict[str, Any]
    chunk_words: int

    @classmethod
    def of(cls, scorer: Any) -> "GivenScorer":
        identity = getattr(scorer, "identity", None)
        if not isinstance(identity, dict) or not {"name", "revision"} <= set(identity):
            raise ModelError(
                f"this {type(scorer).__name__} has a score method, but no `identity`: a dict with its name and its "
                "revision, which must change whenever its numbers would"
            )
        name = _name(identity["name"], _digest(identity))
        identity = {"kind": "own", **json.loads(json.dumps(identity, default=str)), "name": name}
        identity["revision"] = str(identity["revision"])
        return cls(scorer, name, identity, getattr(scorer, "chunk_words", 12_000))

    def score(self, utterances: pd.DataFrame) -> Scores:
        scores = self.scorer.score(utterances.copy())
        if not isinstance(scores, Scores):
            raise ModelError(f"{self.name} returned a {type(scores).__name__}. It must return infotalk.Scores")
        arrays, words = {}, int(count_words(utterances["text"]).sum())
        for name in (one.name for one in fields(scores) if getattr(scores, one.name) is not one.default):
            size, unit = (words, "word") if name.startswith("bits") else (len(utterances), "utterance")
            arrays[name] = values = _row(getattr(scores, name))
            if len(values) != size:
                raise ModelError(
                    f"{self.name} gave {len(values):,} numbers as {name} for {size:,} {unit}s. It must give one for "
                    f"each {unit}, in one flat list; infotalk.measures.split_words(text) lists a text's words"
                )
            if not np.isfinite(values).all() or (name != "bits_context_corrected" and (values < 0).any()):
                raise ModelError(f"{self.name} gave {name} that are negative or not finite. Bits are -log2(p)")
        return Scores(**arrays)


class GivenNetwork:
    """A transformers model and its tokenizer. infotalk works on copies, and never changes them."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        import torch

        if any(weight.is_meta for weight in model.parameters()):
            raise ModelError(
                "some of the model's weights are not in memory (they are offloaded). Give its name instead"
            )
        weights = hashlib.sha256()
        for tensor in (*model.parameters(), *model.buffers()):
            weights.update(tensor.detach().cpu().reshape(-1).contiguous().view(torch.uint8).numpy())
        self.model, self.tokenizer, self.sums = model, tokenizer, self._sums(model)
        self.revision = _digest(weights.hexdigest(), model.config.to_dict(), _tokenizer_state(tokenizer))
        self.name = _name(model.config.name_or_path or model.config.model_type, self.revision)

    @staticmethod
    def _sums(model: Any) -> bytes:
        return np.array([weight.detach().sum().item() for weight in model.parameters()]).tobytes()

    @property
    def has_changed(self) -> bool:
        return self._sums(self.model) != self.sums


def _tokenizer_state(tokenizer: Any) -> Any:
    """All that decides a text's tokens. Calling a tokenizer changes its padding and truncation, which we turn off."""
    state = json.loads(tokenizer.backend_tokenizer.to_str()) if hasattr(tokenizer, "backend_tokenizer") else {}
    return state | {"padding": None, "truncation": None}, tokenizer.special_tokens_map


Given = GivenScorer | GivenNetwork

_BY_NAME = WeakValueDictionary[str, Given]()
_LATEST: list[Given] = []  # so that a later call on a result can score its controls
on_unload(_LATEST.clear)


def _wrapped(value: Any) -> Given:
    if isinstance(value, type):
        raise ModelError(f"{value.__name__} is a class. Give an object of it, as {value.__name__}()")
    if callable(getattr(value, "score", None)) and not hasattr(value, "config"):
        return GivenScorer.of(value)
    parts = (
        value if isinstance(value, tuple | list) else [getattr(value, name, None) for name in ("model", "tokenizer")]
    )
    models = [one for one in parts if hasattr(one, "config") and hasattr(one, "parameters")]
    tokenizers = [one for one in parts if hasattr(one, "special_tokens_map")]
    if len(parts) != 2 or not models or not tokenizers:
        raise ModelError(
            f"a {type(value).__name__} is no model that infotalk can use. Give a name, a folder, a transformers model "
            "with its tokenizer as (model, tokenizer), or an object with the methods of infotalk.Scorer"
        )
    return GivenNetwork(models[0], tokenizers[0])


def name_models(values: list[Any]) -> list[Given]:
    """Enter one call's models. Their names hold for as long as the list is kept, or until another call gives some."""
    models = _LATEST[:] = list(map(_wrapped, values))
    _BY_NAME.update({one.name: one for one in models})
    return models


def find_given(name: str) -> Given | None:
    """The model in memory that a name stands for; None if it is any other name."""
    if _MARK not in name:
        return None
    if (found := _BY_NAME.get(name)) is None:
        raise ModelError(
            f"{name} is not in this process's memory. Give it again as model=, and without workers; "
            "or save it with save_pretrained, and give its folder"
        )
    return found
