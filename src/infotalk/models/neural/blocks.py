"""Faster stand-ins for whole parts of a transformer's layer on a CPU. They pass over memory fewer times."""

from typing import Any

import torch

from infotalk.models.neural.attention import attention
from infotalk.models.neural.kernels import Linear

_GATED_ROWS = 512  # whose inner values stay in the processor's cache


class Gated(torch.nn.Module):
    """A gated feed-forward layer, a block of positions at a time. `gate` has its activation fused in."""

    def __init__(self, gate: Linear, up: Linear, down: Linear) -> None:
        super().__init__()
        self.gate, self.up, self.down = gate, up, down

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        flat = x.reshape(-1, x.shape[-1])
        outs = []
        for block in flat.tensor_split(max(round(len(flat) / _GATED_ROWS), 1)):
            shared = self.gate.centred(block)
            outs.append(self.down(self.gate.product(shared).mul_(self.up.product(shared))))
        return (outs[0] if len(outs) == 1 else torch.cat(outs)).view(x.shape)


class RootMeanSquareNorm(torch.nn.Module):
    """Each position divided by its root mean square, and then weighted."""

    def __init__(self, weight: torch.Tensor, epsilon: float) -> None:
        super().__init__()
        self.weight, self.epsilon = weight, epsilon

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        mean_square = torch.linalg.vector_norm(x, dim=-1, keepdim=True).square_().div_(x.shape[-1])
        return (x * mean_square.add_(self.epsilon).rsqrt_()).mul_(self.weight)


def in_rotary_pairs(outputs: torch.Tensor, head_size: int) -> torch.Tensor:
    """A layer's weights or biases, reordered so that the two outputs that are rotated together stand side by side."""
    return outputs.unflatten(0, (-1, 2, head_size // 2)).transpose(1, 2).flatten(0, 2)


class RotaryAttention(torch.nn.Module):
    """Llama's kind of attention, in place of the module `original`.

    `projection` gives the queries, keys and values in one product. Queries and keys are `in_rotary_pairs`, which
    changes no score, and makes their rotation one multiplication of complex numbers.
    """

    def __init__(self, original: Any, projection: Linear) -> None:
        super().__init__()
        self.projection, self.o_proj = projection, original.o_proj
        self.head_size, self.scale = original.head_dim, original.scaling
        self.heads, self.shared_heads = original.config.num_attention_heads, original.config.num_key_value_heads

    def forward(
        self, hidden_states: torch.Tensor, position_embeddings: tuple[torch.Tensor, torch.Tensor], **options: Any
    ) -> tuple[torch.Tensor, None]:
        heads = self.projection(hidden_states).unflatten(-1, (-1, self.head_size))
        cosines, sines = (table[:, :, None, : self.head_size // 2] for table in position_embeddings)
        pairs = heads[:, :, : -self.shared_heads].unflatten(-1, (-1, 2))
        torch.view_as_complex(pairs).mul_(torch.complex(cosines, sines))
        query, key, value = heads.transpose(1, 2).split([self.heads, self.shared_heads, self.shared_heads], 1)
        attended, _ = attention(self, query, key, value, scaling=self.scale, **options)
        return self.o_proj(attended.flatten(2)), None
