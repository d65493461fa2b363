"""Faster stand-ins for a transformer's linear layers and attention. The model's own code calls them."""

import os
import threading
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from infotalk.models.neural.devices import has_onednn

# oneDNN compiles a kernel for each shape, and torch keeps them a second time. At the default of 1,024 each, they
# and the heap that they pin grow by over a gigabyte. Both limits are read at the first product.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")

ATTENTION = "infotalk"
_QUERY_BLOCK = 192  # rows of attention scores that stay in the processor's cache
_ACTIVATIONS = {
    ("gelu", "tanh"): lambda x: functional.gelu(x, approximate="tanh"),
    ("gelu", "none"): functional.gelu,
    ("swish", ""): functional.silu,
    ("relu", ""): functional.relu,
}
Activation = tuple[str, str]


class _Pass(threading.local):
    """What this thread's pass through the network is about; the model's code has no way to hand it on."""

    rows: torch.Tensor | None = None  # the positions whose outputs are wanted
    tree: tuple[torch.Tensor, torch.Tensor] | None = None
    watcher: Callable[[Any], None] | None = None  # told of each module that attends


this_pass = _Pass()


def recognise_activation(module: torch.nn.Module, device: torch.device) -> Activation | None:
    """Which known activation a module computes, judged by its values."""
    x = torch.linspace(-30, 30, 601, device=device)
    return next((name for name, known in _ACTIVATIONS.items() if torch.allclose(module(x), known(x), atol=1e-5)), None)


class Linear(torch.nn.Module):
    """A linear layer, with its weights laid out once and the activation after it fused in.

    The product is taken in `dtype`; what comes out is float32, unless it only `feeds_linear`. In 16 bits,
    large constant parts of the input and output would drown the rest, so a `typical` input is taken out
    first and its image added after. A `late` layer comes after the last attention, where positions no
    longer mix, so it skips those that only serve as context.
    """

    def __init__(
        self,
        weight: torch.Tensor,
        bias: torch.Tensor | None,
        dtype: torch.dtype,
        *,
        activation: Activation | None = None,
        typical: torch.Tensor | None = None,
        late: bool = False,
        feeds_linear: bool = False,
    ) -> None:
        super().__init__()
        self.dtype, self.activation, self.late, self.onednn = dtype, activation, late, has_onednn(weight.device)
        self.typical, self.feeds_linear = None if dtype == torch.float32 else typical, feeds_linear
        self.offset: Any = None if bias is None else bias.clone()
        if self.typical is not None:
            self.offset = functional.linear(self.typical, weight, bias)
        self.matrix = weight.detach().to(dtype).contiguous()
        if self.onednn:
            self.matrix = torch.ops.mkldnn._reorder_linear_weight(self.matrix, 1024)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        flat, rows = x.reshape(-1, x.shape[-1]), this_pass.rows
        if self.late and rows is not None and len(rows) < 0.9 * len(flat):
            out = self._product(flat[rows])
            out = out.new_zeros(len(flat), out.shape[1]).index_copy_(0, rows, out)
        else:
            out = self._product(flat)
        return out.view(*x.shape[:-1], -1)

    def _product(self, x: torch.Tensor) -> torch.Tensor:
        if self.typical is not None:
            x = torch.sub(x, self.typical, out=torch.empty_like(x, dtype=self.dtype))
        x, offset = x.to(self.dtype), self.offset
        if self.onednn and (self.activation or self.typical is None):
            name, algorithm = self.activation or ("none", "")
            out = onednn_product(x, self.matrix, offset, name, [], algorithm)
            return out if self.feeds_linear else out.float()
        if self.onednn:
            return onednn_product(x, self.matrix, None, "none", [], "").float().add_(offset)
        if self.dtype == torch.float32:
            out = functional.linear(x, self.matrix, offset)
        elif offset is None:
            out = torch.mm(x, self.matrix.T, out_dtype=torch.float32)
        else:
            out = torch.addmm(offset, x, self.matrix.T, out_dtype=torch.float32)
        return _ACTIVATIONS[self.activation](out) if self.activation else out


def onednn_product(*arguments: Any) -> torch.Tensor:
    """Input, weight, bias, and the activation's name, numbers and algorithm. Only some builds have it."""
    return torch.ops.mkldnn._linear_pointwise.default(*arguments)


def attention(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, attention_mask: Any = None, **options: Any
) -> tuple[torch.Tensor, None]:
    """Attention for transformers' `AttentionInterface`: (batch, head, position, size) in, position first out."""
    if attention_mask is not None or any(
        options.get(name) is not None for name in ("softcap", "s_aux", "position_bias")
    ):
        raise NotImplementedError("this model's attention has terms of its own")
    if this_pass.watcher:
        this_pass.watcher(module)
    scale = options.get("scaling") or query.shape[-1] ** -0.5
    causal = getattr(module, "is_causal", True) if options.get("is_causal") is None else options["is_causal"]
    if this_pass.tree is None and causal and query.shape[2] > _QUERY_BLOCK and has_onednn(query.device):
        rows = this_pass.rows if getattr(module, "is_last_attention", False) else None
        first = 0 if rows is None else int((rows % query.shape[2]).min())
        return _causal_by_blocks(query, key, value, scale, first), None
    if (groups := query.shape[1] // key.shape[1]) > 1:
        key, value = key.repeat_interleave(groups, 1), value.repeat_interleave(groups, 1)
    if this_pass.tree is None:
        out = functional.scaled_dot_product_attention(query, key, value, is_causal=causal, scale=scale)
        return out.transpose(1, 2).contiguous(), None
    keys, mask = this_pass.tree
    query = query[0].transpose(0, 1).unflatten(0, (len(keys), -1)).transpose(1, 2)
    key, value = (one[0].transpose(0, 1)[keys].transpose(1, 2) for one in (key, value))
    out = functional.scaled_dot_product_attention(query, key, value, attn_mask=mask, scale=scale)
    return out.transpose(1, 2).flatten(0, 1)[None], None


def _causal_by_blocks(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float, first: int
) -> torch.Tensor:
    """Causal attention from position `first` on, in oneDNN's products, which torch's own kernel does not use."""
    batch, heads, length, _ = query.shape
    groups = heads // key.shape[1]
    future = torch.full((_QUERY_BLOCK, _QUERY_BLOCK), -torch.inf).triu(1)
    out = query.new_empty(batch, length, heads, value.shape[-1])
    out[:, :first] = 0
    for row in range(batch):
        for head in range(heads):
            queries = query[row, head] * scale
            if head % groups == 0:
                keys, values = key[row, head // groups].contiguous(), value[row, head // groups].contiguous()
            for start in range(first - first % _QUERY_BLOCK, length, _QUERY_BLOCK):
                end = min(start + _QUERY_BLOCK, length)
                scores = onednn_product(queries[start:end], keys[:end], None, "none", [], "")
                scores[:, start:].add_(future[: end - start, : end - start])
                torch.softmax(scores, 1, out=scores)
                out[row, start:end, head] = onednn_product(scores, values[:end].T, None, "none", [], "")
    return out
