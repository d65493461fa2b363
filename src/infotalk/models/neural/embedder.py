"""Sentence embeddings from a Hugging Face encoder, pooled as its makers' files say."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import torch

from infotalk.errors import ModelError
from infotalk.models.neural.loading import ModelSource, load_model, load_tokenizer
from infotalk.models.neural.network import Network
from infotalk.models.neural.packing import Pack, Request
from infotalk.models.neural.pooling import Recipe, read_recipe
from infotalk.options.running import DeviceOptions

_TEXTS_AT_ONCE = 2048
_FIRST = np.zeros(1, int)


class _Encoder(Network):
    """A network whose output, at any place in a sequence, is pooled over that sequence."""

    def __init__(self, source: ModelSource, options: DeviceOptions, recipe: Recipe) -> None:
        self.recipe = recipe
        super().__init__(partial(load_model, source, "encoder"), options, causal=False, longest=recipe.most_tokens)
        recipe.layers.to(self.device)

    def _features(self, pack: Pack) -> torch.Tensor:
        states = self.model(input_ids=self._tensor(pack.tokens)).last_hidden_state
        return self.recipe.pool(states)[self._tensor(pack.rows // pack.tokens.shape[1])]

    def vectors(self, sequences: list[list[int]]) -> np.ndarray:
        requests = [Request(np.array(tokens), _FIRST) for tokens in sequences]
        return self._answer(requests, 0, lambda pooled, pack: self.recipe.finish(pooled)[pack.take])


def embed(
    texts: pd.Series, source: ModelSource, options: DeviceOptions, advance: Callable[[float], None]
) -> tuple[np.ndarray, np.ndarray]:
    """A row of length 1 for each distinct text, and the row of each text. `advance` gets each number of texts done."""
    if getattr(source.config(), "is_encoder_decoder", False):
        raise ModelError(f"model {source.name!r} is no sentence encoder. Try sentence-transformers/all-MiniLM-L6-v2")
    tokenizer = load_tokenizer(source)
    recipe = read_recipe(source, tokenizer.model_max_length)
    encoder = _Encoder(source, options, recipe)
    codes, distinct = pd.factorize(texts)
    # Texts of like length go together, since a batch holds sequences of one length.
    order, copies, parts = np.argsort(distinct.str.len(), kind="stable"), np.bincount(codes), []
    for rows in np.array_split(order, -(-len(order) // _TEXTS_AT_ONCE)):
        prepared = [recipe.prepare(text) for text in distinct[rows]]
        tokens = tokenizer(prepared, truncation=True, max_length=recipe.most_tokens, split_special_tokens=True)
        parts.append(encoder.vectors(tokens["input_ids"]).astype(np.float32))
        advance(copies[rows].sum())
    return np.concatenate(parts), np.argsort(order)[codes]
