"""Weights that are held in 16 bits, in a model that still computes in float32."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch.nn.utils import parametrize

from infotalk.models.neural.hub import shards
from infotalk.models.neural.kernels import linear_weights, widened_product


def read_narrowed(folder: Path) -> dict[str, torch.Tensor]:
    """A checkpoint's weights in float16, which keeps more digits than bfloat16. Empty if it has no safetensors."""
    found = [path for name in ("model.safetensors", "model.safetensors.index.json") if (path := folder / name).exists()]
    weights = {}
    for name in shards(found[0]) if found else []:
        with safe_open(folder / name, "pt") as file:
            keys = file.keys()
        for key in keys:
            # An open file keeps in memory all that was read from it, so it is opened for each tensor.
            with safe_open(folder / name, "pt") as file:
                tensor = file.get_tensor(key)
                weights[key] = tensor.to(torch.float16 if tensor.is_floating_point() else tensor.dtype, copy=True)
    return weights


class _Widen(torch.nn.Module):
    def forward(self, weight: torch.Tensor) -> torch.Tensor:
        return weight.float()


def widen_on_use(model: Any) -> None:
    """Widen small tensors now, and each matrix only while it is used."""
    for module in list(model.modules()):
        weights = dict(module.named_parameters(recurse=False))
        for tensor in (*module.buffers(recurse=False), *(one for one in weights.values() if one.ndim < 2)):
            if tensor.is_floating_point():
                tensor.data = tensor.data.float()
        if linear := linear_weights(module):
            module.forward = partial(widened_product, weight=linear[0], bias=linear[1])
        elif isinstance(module, torch.nn.Embedding):
            module.register_forward_hook(lambda _module, _inputs, rows: rows.float())
        else:
            for name in (name for name, one in weights.items() if one.ndim >= 2 and one.is_floating_point()):
                parametrize.register_parametrization(module, name, _Widen(), unsafe=True)
