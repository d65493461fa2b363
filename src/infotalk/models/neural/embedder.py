"""Sentence embeddings from a Hugging Face encoder: the mean of its last layer over a text's tokens."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import torch

from infotalk.errors import ModelError
from infotalk.models.neural.devices import choose_device, in_lanes
from infotalk.models.neural.loading import ModelSource, load_model, load_tokenizer

_MOST_TOKENS = 256  # of a text; sentence encoders are trained on no more
_BATCH_TOKENS = 2048


def embed(texts: pd.Series, source: ModelSource, device_name: str, advance: Callable[[float], None]) -> np.ndarray:
    """A row of length 1 for each text. `advance` gets each number of texts done."""
    device, tokenizer, model = choose_device(device_name), load_tokenizer(source), load_model(source, "encoder")
    if getattr(model.config, "is_encoder_decoder", False):
        raise ModelError(f"model {source.name!r} is no sentence encoder. Try sentence-transformers/all-MiniLM-L6-v2")
    model.to(device)
    codes, distinct = pd.factorize(texts)
    limit = min(_MOST_TOKENS, source.max_positions or _MOST_TOKENS)
    tokens = tokenizer(list(distinct), truncation=True, max_length=limit, split_special_tokens=True)["input_ids"]
    lengths, copies = pd.Series([len(one) for one in tokens]), np.bincount(codes)
    # Texts of one length need no padding.
    batches = [
        batch
        for length, rows in lengths.groupby(lengths).indices.items()
        for batch in np.array_split(rows, -(-len(rows) * length // _BATCH_TOKENS))
    ]

    def encode(batch: np.ndarray) -> np.ndarray:
        states = model(input_ids=torch.tensor([tokens[row] for row in batch], device=device)).last_hidden_state
        advance(copies[batch].sum())
        return torch.nn.functional.normalize(states.mean(dim=1)).cpu().numpy()

    return np.concatenate(in_lanes(encode, batches, device))[np.argsort(np.concatenate(batches))[codes]]
