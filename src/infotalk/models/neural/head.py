"""A language model's output layer, taken in slices so that no whole row of logits is ever held."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch

from infotalk.models.neural.kernels import Linear

_LOG2_E = 1 / math.log(2)


class Head:
    """Features to bits. Without `layer`, the features are the model's own logits.

    The tokens of `marked` get slices of their own, so that their share of the mass costs nothing more.
    `sample` has some rows of features.
    """

    def __init__(
        self,
        layer: torch.nn.Linear | None,
        marked: np.ndarray,
        sample: torch.Tensor,
        dtype: torch.dtype,
        *,
        few_rows: bool = False,
    ) -> None:
        self.layer, self.dtype, self.few_rows = layer, dtype, few_rows
        # On a CPU a block of logits should fit the cache; a GPU wants few, large steps.
        self.block, width = (512, 4096 if few_rows else 512) if sample.device.type == "cpu" else (4096, 1 << 15)
        size = sample.shape[1] if layer is None else len(layer.weight)
        is_marked = torch.as_tensor(np.isin(np.arange(size), np.flatnonzero(marked)), device=sample.device)
        groups = [[ids for ids in side.nonzero()[:, 0].split(width) if len(ids)] for side in (is_marked, ~is_marked)]
        self.marked_slices = len(groups[0])
        if layer is not None:
            # Logits sit far from zero (GPT-2's near -100), where rounding is coarse. Taking out the mean token,
            # the typical features and the typical top logit changes no probability, and keeps what matters small.
            self.typical = sample.mean(0)
            self.mean = torch.stack([part.float().sum(0) for part in layer.weight.split(width)]).sum(0) / size
            self.top = (layer(sample).amax(1) - sample @ self.mean).mean() * _LOG2_E
        self.slices = [self._slice(ids) for group in groups for ids in group]

    def _centred(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        assert self.layer is not None
        weight = (self.layer.weight[ids] - self.mean) * _LOG2_E
        bias = (weight * self.typical).sum(1) - self.top
        return weight, bias if self.layer.bias is None else bias + self.layer.bias[ids] * _LOG2_E

    def _slice(self, ids: torch.Tensor) -> Callable[[torch.Tensor], torch.Tensor]:
        if self.layer is None:
            return lambda logits: logits[:, ids] * _LOG2_E
        weight, bias = self._centred(ids)
        if self.layer.weight.dtype != torch.float32:  # the slices take no more memory than the layer
            weight = weight.to(torch.float16 if self.dtype == torch.float32 else self.dtype)
        return Linear(weight, bias, self.dtype, few_rows=self.few_rows).product

    def _blocks(self, features: torch.Tensor) -> Iterator[torch.Tensor]:
        features = features if self.layer is None else (features - self.typical).to(self.dtype)
        return iter(features.tensor_split(-(-len(features) // self.block)))

    def masses(self, features: torch.Tensor) -> torch.Tensor:
        """For each row, log2 of the unnormalised mass of the marked tokens and of the others."""
        out = []
        for block in self._blocks(features):
            tops, sums = [], []
            for logits in (one(block) for one in self.slices):
                tops.append(logits.amax(1, keepdim=True))
                sums.append(logits.sub_(tops[-1]).exp2_().sum(1, keepdim=True))
            nats = (torch.hstack(tops) + torch.hstack(sums).log2()) / _LOG2_E
            sides = nats.tensor_split([self.marked_slices], dim=1)
            out.append(torch.stack([side.logsumexp(1) for side in sides], 1) * _LOG2_E)
        return torch.cat(out)

    def logits(self, features: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        """For each row, log2 of its target's unnormalised mass, on the scale of `masses`."""
        if self.layer is None:
            return features.gather(1, targets[:, None])[:, 0] * _LOG2_E
        weight, bias = self._centred(targets)
        return (weight * (features - self.typical)).sum(1) + bias

    def entropies(self, features: torch.Tensor) -> torch.Tensor:
        """The entropy of each row's whole distribution, in bits."""
        out = []
        for block in self._blocks(features):
            tops, sums, moments = [], [], []
            for logits in (one(block) for one in self.slices):
                tops.append(logits.amax(1, keepdim=True))
                mass = logits.sub_(tops[-1]).exp2()
                sums.append(mass.sum(1, keepdim=True))
                moments.append(mass.mul_(logits).nansum(1, keepdim=True))
            top, total, moment = torch.hstack(tops), torch.hstack(sums), torch.hstack(moments)
            top = top - top.amax(1, keepdim=True)
            whole = (top.exp2() * total).sum(1)
            out.append(whole.log2() - (top.exp2() * (moment + top * total)).sum(1) / whole)
        return torch.cat(out)
