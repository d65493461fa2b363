"""Faster stand-ins for a transformer's linear layers. The model's own code calls them."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional
from transformers.pytorch_utils import Conv1D

from infotalk.models.neural.devices import has_onednn, onednn_layout, onednn_product

_WIDENED = 1 << 21  # weights at a time
_ACTIVATIONS: dict[tuple[str, str], Callable[[torch.Tensor], torch.Tensor]] = {
    ("gelu", "tanh"): partial(functional.gelu, approximate="tanh"),
    ("gelu", "none"): functional.gelu,
    ("swish", ""): partial(functional.silu, inplace=True),
    ("relu", ""): partial(functional.relu, inplace=True),
}
Activation = tuple[str, str]


class _Pass(threading.local):
    """What this thread's pass through the network is about; the model's code has no way to hand it on."""

    rows: torch.Tensor | None = None  # the positions whose outputs are wanted
    attend: Callable[..., torch.Tensor] | None = None  # attention, where the tokens are not plain sequences
    watcher: Callable[[Any], None] | None = None  # told of each module that attends


this_pass = _Pass()


def recognise_activation(module: torch.nn.Module, device: torch.device) -> Activation | None:
    """Which known activation a module computes, judged by its values."""
    x = torch.linspace(-30, 30, 601, device=device)
    found = module(x.clone())
    return next((name for name, known in _ACTIVATIONS.items() if found.allclose(known(x.clone()), atol=1e-5)), None)


def linear_weights(module: torch.nn.Module) -> tuple[torch.Tensor, torch.Tensor | None] | None:
    """A plain linear layer's matrix, with a row for each output, and its bias. None for any other module."""
    if type(module) is Conv1D:
        return module.weight.T, module.bias
    return (module.weight, module.bias) if type(module) is torch.nn.Linear else None


def _parts(weight: torch.Tensor) -> tuple[torch.Tensor, ...]:
    return weight.split(max(_WIDENED // weight.shape[1], 1))


def widened_product(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    """A linear layer in float32, with no whole float32 copy of a 16-bit matrix."""
    out = torch.cat([functional.linear(x.float(), part.float()) for part in _parts(weight)], -1)
    return out if bias is None else out + bias


class Linear(torch.nn.Module):
    """A linear layer, with its weights laid out once and the activation after it fused in.

    The product is taken in `dtype`; what comes out is float32, unless it only `feeds_linear`. In 16 bits,
    large constant parts of the input and output would drown the rest, so a `typical` input is taken out
    first and its image added after. A `late` layer comes after the last attention, where positions no
    longer mix, so it skips those that only serve as context.

    A 16-bit `weight` is not copied, except on CUDA. If `dtype` is another, it is converted in parts, at each use.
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
        few_rows: bool = False,
    ) -> None:
        super().__init__()
        self.dtype, self.activation, self.late = dtype, activation, late
        self.onednn = has_onednn(weight.device, few_rows=few_rows)
        self.typical, self.feeds_linear = None if dtype == torch.float32 else typical, feeds_linear
        offset = None if bias is None else bias.clone()
        if self.typical is not None:
            offset = widened_product(self.typical, weight, bias)
        if weight.dtype == torch.float32 or weight.is_cuda:
            matrix = weight.detach().to(dtype)
            matrices: tuple[torch.Tensor, ...] = (onednn_layout(matrix) if self.onednn else matrix,)
        else:
            matrices = (weight,) if weight.dtype == dtype else _parts(weight)
        offsets = [None] * len(matrices) if offset is None else offset.split([len(one) for one in matrices])
        self.parts = list(zip(matrices, offsets, strict=True))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        flat, rows = x.reshape(-1, x.shape[-1]), this_pass.rows
        if self.late and rows is not None and len(rows) < 0.9 * len(flat):
            out = self.product(self.centred(flat[rows]))
            out = out.new_zeros(len(flat), out.shape[1]).index_copy_(0, rows, out)
        else:
            out = self.product(self.centred(flat))
        return out.view(*x.shape[:-1], -1)

    def centred(self, x: torch.Tensor) -> torch.Tensor:
        """The input as `product` takes it. Layers with the same typical input can share this."""
        if self.typical is None:
            return x.to(self.dtype)
        return torch.sub(x, self.typical, out=torch.empty_like(x, dtype=self.dtype))

    def product(self, x: torch.Tensor) -> torch.Tensor:
        outs = [self._part(x, matrix.to(self.dtype), offset) for matrix, offset in self.parts]
        return outs[0] if len(outs) == 1 else torch.hstack(outs)

    def _part(self, x: torch.Tensor, matrix: torch.Tensor, offset: Any) -> torch.Tensor:
        if self.onednn and (self.activation or self.feeds_linear or self.typical is None):
            out = onednn_product(x, matrix, offset, self.activation)
            return out if self.feeds_linear else out.float()
        if self.onednn:
            return onednn_product(x, matrix).float().add_(offset)
        if self.dtype == torch.float32:
            out = functional.linear(x, matrix, offset)
        elif offset is None:
            out = torch.mm(x, matrix.T, out_dtype=torch.float32)
        else:
            out = torch.addmm(offset, x, matrix.T, out_dtype=torch.float32)
        return _ACTIVATIONS[self.activation](out) if self.activation else out
