"""A causal model's loss on windows of tokens, in little memory."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from infotalk.models.neural.devices import quick_dtype

Windows = Sequence[np.ndarray]

_CACHED_LOGITS = 1 << 18  # what stays in a processor's cache


class _CrossEntropy(torch.autograd.Function):
    """Summed cross-entropy in nats, taken in float32 a block of rows at a time.

    Torch's own holds three float32 copies of the logits, which on a CPU takes longer than computing them.
    """

    @staticmethod
    def forward(context: Any, logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        size = max(1, _CACHED_LOGITS // logits.shape[1]) if logits.is_cpu else len(logits)
        context.gradient, nats = torch.empty_like(logits), []
        for block, wanted, out in zip(*(one.split(size) for one in (logits, targets, context.gradient)), strict=True):
            rows, log_p = torch.arange(len(block), device=block.device), block.float().log_softmax(1)
            nats.append(-log_p[rows, wanted].sum())
            log_p.exp_()[rows, wanted] -= 1  # the gradient: p, less 1 at the target
            out.copy_(log_p)
        return torch.stack(nats).sum()

    @staticmethod
    def backward(context: Any, *outer: torch.Tensor) -> tuple[torch.Tensor, None]:
        return vars(context).pop("gradient").mul_(outer[0]), None


def _summed_nats(model: Any, windows: Windows) -> torch.Tensor:
    """The loss of each token after a window's first. Padding is dropped before the output layer."""
    tokens = torch.nn.utils.rnn.pad_sequence(list(map(torch.as_tensor, windows)), True, -1).to(model.device)
    real = tokens[:, 1:] >= 0
    hook = model.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: inputs[0][real][None])
    with hook:
        logits = model(input_ids=tokens[:, :-1].clamp(min=0), use_cache=False).logits.squeeze(0)
    return _CrossEntropy.apply(logits, tokens[:, 1:][real])


def loss_parts(model: Any, windows: Windows, precision: str) -> Iterator[torch.Tensor]:
    """Parts that add up to the windows' mean loss, each small enough for the device."""
    on_card = model.device.type == "cuda"
    # bfloat16 has float32's range, so gradients need no scaling.
    narrow = torch.cuda.is_bf16_supported(False) if on_card else quick_dtype(model.device) == torch.bfloat16
    windows = sorted(windows, key=len)  # so that each part has little padding
    size = max(1, (4096 if on_card else 1024) // len(windows[-1]))
    total = sum(len(window) - 1 for window in windows)
    for start in range(0, len(windows), size):
        with torch.autocast(model.device.type, torch.bfloat16, narrow and precision == "fast"):
            nats = _summed_nats(model, windows[start : start + size])
        yield nats / total


def mean_bits(model: Any, windows: Windows, precision: str = "float32") -> float:
    """The windows' mean loss in bits a token, without dropout."""
    with torch.no_grad():
        return float(sum(loss_parts(model.eval(), windows, precision))) / math.log(2)
