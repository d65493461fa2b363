"""A Hugging Face language model made ready to answer many requests quickly."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from infotalk.errors import ModelError
from infotalk.models.neural import packing, tuning
from infotalk.models.neural.devices import choose_device, in_lanes, is_out_of_memory, quick_dtype
from infotalk.models.neural.head import Head
from infotalk.models.neural.kernels import this_pass
from infotalk.models.neural.packing import Pack, Request
from infotalk.options.running import DeviceOptions

# From the quickest way to run a model to the plainest, in which its own code does everything.
_PLANS: tuple[set[str], ...] = ({"attention", "layers", "head"}, {"layers", "head"}, {"layers"}, set())
# How a model's code fails on a stand-in that it cannot work with.
_MISFITS = (AttributeError, IndexError, KeyError, NotImplementedError, RuntimeError, TypeError, ValueError)
_TOLERANCE = {torch.float32: 2e-3, torch.float16: 0.05, torch.bfloat16: 0.05}


class Network:
    """A model, run in the quickest way that gives its own numbers on a probe.

    `load` returns a fresh model, which is then altered. `longest` bounds the sequences to come, and
    `marked` flags the tokens whose share of each distribution `surprisals` reports.
    """

    def __init__(
        self, load: Callable[[], Any], options: DeviceOptions, *, causal: bool, longest: int, marked: np.ndarray
    ) -> None:
        self.device, self.causal = choose_device(options.device), causal
        self.budget = 1024 if self.device.type == "cpu" else 32_768  # tokens a pass
        self.dtype = quick_dtype(self.device) if options.precision == "fast" else torch.float32
        with torch.no_grad():
            for self.plan in _PLANS:
                self.model = None  # let go of a failed attempt before loading again
                try:
                    self.model = load().requires_grad_(False).to(self.device)
                    if self._tune(longest, marked):
                        return
                except _MISFITS as error:
                    if isinstance(error, RuntimeError) and is_out_of_memory(error):
                        raise ModelError(f"the model does not fit on {self.device}. Try --device cpu") from error
                    if not self.plan:
                        raise ModelError(f"the model does not run on plain text: {error}") from error
        raise ModelError("the model's output for a text changes with what stands beside it, so it cannot be scored")

    def _tune(self, longest: int, marked: np.ndarray) -> bool:
        model: Any = self.model
        size = len(model.get_input_embeddings().weight)
        probe = np.random.default_rng(0).integers(min(size // 2, 200), min(size, 2000), (3, min(longest, 10)))
        probe[1, :2], probe[2, :1] = probe[0, :2], probe[0, :1]
        requests = [Request(tokens, np.arange(1, len(tokens), 2)) for tokens in probe]
        plain = next(packing.batches(requests, probe.size, pad=False))
        expected = self._features(plain).log_softmax(1)
        self.layer = tuning.detach_output_layer(model) if "head" in self.plan else None
        if "attention" in self.plan:
            tuning.use_attention(model, longest)
        if "layers" in self.plan:
            tuning.use_linear_layers(model, lambda: self._features(plain), self.dtype)
        self.takes_trees = self.causal and "attention" in self.plan
        for pack in [plain, *(packing.trees(requests, probe.size) if self.takes_trees else [])]:
            features = self._features(pack)[pack.take[np.argsort(pack.slots)]]
            found = (features if self.layer is None else self.layer(features)).log_softmax(1)
            error = (found - expected).square().mean().sqrt() / expected.std()
            if not error < _TOLERANCE[self.dtype]:
                return False
        if "layers" in self.plan and self.device.type == "cpu":
            # The weights that are left still map the whole checkpoint into memory, until they are copied.
            for weight in {*model.parameters(), *(self.layer.parameters() if self.layer else ())}:
                weight.data = weight.data.clone()
        self.head = Head(self.layer, marked, features, self.dtype)
        return True

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(array, device=self.device)

    def _features(self, pack: Pack) -> torch.Tensor:
        inputs: dict[str, Any] = {"input_ids": self._tensor(pack.tokens)}
        if self.causal:
            inputs["use_cache"] = False
        if pack.segments is not None:
            inputs["token_type_ids"] = self._tensor(pack.segments)
        rows = self._tensor(pack.rows)
        try:
            this_pass.rows = rows
            if pack.tree is not None:
                inputs["position_ids"] = self._tensor(pack.tree.depths)[None]
                mask = torch.where(self._tensor(pack.tree.visible)[:, None], 0.0, -torch.inf)
                this_pass.tree = self._tensor(pack.tree.keys), mask
            return self.model(**inputs).logits.flatten(0, 1)[rows]  # type: ignore[misc]
        finally:
            this_pass.rows = this_pass.tree = None

    def _packs(self, requests: Sequence[Request], shared: int) -> list[Pack]:
        """The largest packs first, and trees at half the size, so that the cores finish together."""
        shared = shared if self.takes_trees else 0
        trees = list(packing.trees(requests[:shared], self.budget // 2))
        before = sum(len(pack.slots) for pack in trees)
        batches = packing.batches(requests[shared:], self.budget, pad=self.causal)
        packs = trees + [replace(pack, slots=pack.slots + before) for pack in batches]
        return sorted(packs, key=lambda pack: -pack.tokens.size)

    def _answer(self, requests: Sequence[Request], shared: int, read: Callable[..., torch.Tensor]) -> np.ndarray:
        while True:
            packs = self._packs(requests, shared)
            try:
                parts = in_lanes(lambda pack: read(self._features(pack), pack), packs, self.device)
                break
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if self.budget <= 64:
                    raise ModelError(f"{self.device} ran out of memory. Lower --window, or try --device cpu") from error
                self.budget //= 2
        answers = torch.cat(parts).cpu().numpy().astype(float)[np.argsort(np.concatenate([one.slots for one in packs]))]
        if np.isnan(answers).any():
            advice = "" if self.dtype == torch.float32 else ". Use --precision float32"
            raise ModelError(f"the model gave values that are not numbers{advice}")
        return answers

    def surprisals(self, requests: Sequence[Request], targets: np.ndarray, *, shared: int) -> np.ndarray:
        """At each wanted place, in order, the bits of its target, of the marked tokens, and of all others.

        The first `shared` requests are short, and many of them begin alike.
        """

        def read(features: torch.Tensor, pack: Pack) -> torch.Tensor:
            take, wanted = self._tensor(pack.take), self._tensor(targets[pack.slots])
            masses = self.head.masses(features)[take]
            blocks = zip(take.split(self.head.block), wanted.split(self.head.block), strict=True)
            logits = torch.cat([self.head.logits(features[rows], ids) for rows, ids in blocks])
            whole = torch.logaddexp2(masses[:, 0], masses[:, 1])
            return (whole[:, None] - torch.hstack([logits[:, None], masses])).clamp_(min=0)

        return self._answer(requests, shared, read)

    def entropies(self, requests: Sequence[Request]) -> np.ndarray:
        """At each wanted place, in order, the entropy of the predicted distribution, in bits."""
        return self._answer(requests, len(requests), lambda features, pack: self.head.entropies(features)[pack.take])
