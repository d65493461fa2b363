"""A Hugging Face language model made ready to answer many requests quickly."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
import torch
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from infotalk.errors import ModelError
from infotalk.models.neural import packing, tuning
from infotalk.models.neural.attention import in_tree
from infotalk.models.neural.devices import by_size, choose_device, has_onednn, in_lanes, is_out_of_memory, quick_dtype
from infotalk.models.neural.head import Head
from infotalk.models.neural.kernels import this_pass
from infotalk.models.neural.narrow import widen_on_use
from infotalk.models.neural.packing import Pack, Request
from infotalk.models.neural.probe import difference, probe_tokens, refuse_unsound
from infotalk.models.scorer import Shortcuts
from infotalk.options.running import DeviceOptions

# From the quickest way to run a model to the plainest, in which its own code does everything.
_PLANS = (
    Shortcuts.WEIGHTS_16_BIT | Shortcuts.LAYERS | Shortcuts.HEAD | Shortcuts.ATTENTION,
    Shortcuts.WEIGHTS_16_BIT | Shortcuts.LAYERS | Shortcuts.HEAD,
    Shortcuts.WEIGHTS_16_BIT | Shortcuts.LAYERS,
    Shortcuts.WEIGHTS_16_BIT,
    Shortcuts(0),
)
# How a model's code fails on a stand-in that it cannot work with.
_MISFITS = (AttributeError, IndexError, KeyError, NotImplementedError, RuntimeError, TypeError, ValueError)
_TOLERANCE = {torch.float32: 2e-3, torch.float16: 0.05, torch.bfloat16: 0.05}
_SAME_SUMS = 1e-5  # the output layer's tolerance: a soft cap that it left out would show little on random tokens
_SEGMENT = 512  # tokens
_ATTENTION_PARITY = 10  # attention is half of the work where a sequence is about so many times the model's width


class Network:
    """A model, run in the quickest way that gives its own numbers on a probe.

    `load(narrow)` returns a fresh model, which is then altered; if `narrow`, its weights may be in 16 bits.
    `longest` bounds the sequences to come, and with `few_rows` most passes have few tokens.
    `talk` has the tokens of some ordinary text, around whose values the products in 16 bits are centred.
    Call `mark` before asking for anything.
    """

    def __init__(
        self,
        load: Callable[[bool], Any],
        options: DeviceOptions,
        *,
        causal: bool,
        longest: int,
        few_rows: bool = False,
        talk: Sequence[int] = (),
    ) -> None:
        self.few_rows = few_rows
        self.device, self.causal, fast = choose_device(options.device), causal, options.precision == "fast"
        self.budget = 1024 if self.device.type == "cpu" else 32_768  # tokens a pass
        self.dtype = quick_dtype(self.device) if fast else torch.float32
        for self.shortcuts in dict.fromkeys(plan if fast else plan & ~Shortcuts.WEIGHTS_16_BIT for plan in _PLANS):
            self.model: Any = None  # let go of a failed attempt before loading again
            is_last = not self.shortcuts
            try:
                with self._preparing():
                    self.model = load(Shortcuts.WEIGHTS_16_BIT in self.shortcuts).requires_grad_(False).to(self.device)
                    if self._tune(longest, talk):
                        return
            except _MISFITS as error:
                if is_last:
                    raise ModelError(f"the model does not run on plain text: {error}") from error
        raise ModelError("the model's output for a text changes with what stands beside it, so it cannot be scored")

    @contextmanager
    def _preparing(self) -> Iterator[None]:
        try:
            with torch.no_grad():
                yield
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            raise ModelError(
                f"the model does not fit on {self.device}. Try --precision fast, or --device cpu"
            ) from error

    def mark(self, marked: np.ndarray) -> None:
        """Flag the tokens whose share of each distribution `surprisals` reports."""
        with self._preparing():
            self.head = Head(self.layer, marked, self._features(self._typical), self.dtype, few_rows=self.few_rows)

    def _tune(self, longest: int, talk: Sequence[int]) -> bool:
        """Put the planned shortcuts into the model. Returns whether it still gives its own numbers."""
        model = self.model
        if any(weight.dtype in (torch.float16, torch.bfloat16) for weight in model.parameters()):
            widen_on_use(model)
        else:
            self.shortcuts &= ~Shortcuts.WEIGHTS_16_BIT
        self.size, self.width = model.get_input_embeddings().weight.shape
        probe = probe_tokens(self.size, longest)
        requests = [Request(tokens, np.arange(1, len(tokens), 2)) for tokens in probe]
        plain = next(packing.batches(requests, probe.size, pad=False))
        self._typical = self._typical_pack(talk[:longest]) or plain
        expected = self._features(plain).log_softmax(1)
        refuse_unsound(expected.unflatten(0, (len(probe), -1))[:, 0], causal=self.causal)

        def agrees(parts: Iterable[tuple[Pack, torch.Tensor]], tolerance: float = _TOLERANCE[torch.float32]) -> bool:
            packs, features = zip(*((pack, features[pack.take]) for pack, features in parts), strict=True)
            sample = torch.cat(features)[np.argsort(np.concatenate([pack.slots for pack in packs]))]
            logits = sample if self.layer is None else self.layer(sample)
            return difference(logits.log_softmax(1), expected) < tolerance

        # A shortcut is judged before those that round more coarsely go in, since their tolerance would hide its misfit.
        self.layer = tuning.detach_output_layer(model) if Shortcuts.HEAD in self.shortcuts else None
        if self.layer is not None and not agrees(self._whole(plain), _SAME_SUMS):
            return False
        if Shortcuts.ATTENTION in self.shortcuts:
            tuning.use_attention(model, longest)
        ways = [partial(self._whole, pack) for pack in packing.trees(requests, probe.size) if self.takes_trees]
        if not all(agrees(way()) for way in ways):
            return False
        if self.causal and Shortcuts.ATTENTION not in self.shortcuts and longest > _SEGMENT:
            with suppress(*_MISFITS):
                if agrees(self._in_segments(plain, 4)):
                    self.shortcuts |= Shortcuts.SEGMENTS
                    ways.append(partial(self._in_segments, plain, 4))
        if Shortcuts.LAYERS in self.shortcuts:
            self._use_layers()
        return all(agrees(way(), _TOLERANCE[self.dtype]) for way in (*ways, partial(self._whole, plain)))

    def _typical_pack(self, talk: Sequence[int]) -> Pack | None:
        """The tokens around whose values products in 16 bits are centred, if there are such products and tokens."""
        tokens = np.array([token for token in talk if token < self.size])
        if self.dtype == torch.float32 or len(tokens) < 2:
            return None
        return next(packing.batches([Request(tokens, np.arange(1, len(tokens)))], len(tokens), pad=False))

    def _use_layers(self) -> None:
        model = self.model
        tuning.use_layers(model, lambda: self._features(self._typical), self.dtype, few_rows=self.few_rows)
        if has_onednn(self.device, few_rows=self.few_rows):
            self.shortcuts |= Shortcuts.ONEDNN
        if self.dtype != torch.float32:
            self.shortcuts |= Shortcuts.PRODUCTS_16_BIT
        if Shortcuts.ONEDNN in self.shortcuts and Shortcuts.WEIGHTS_16_BIT not in self.shortcuts:
            # The weights that are left still map the whole checkpoint into memory, until they are copied.
            for weight in {*model.parameters(), *(self.layer.parameters() if self.layer else ())}:
                weight.data = weight.data.clone()

    @property
    def takes_trees(self) -> bool:
        return self.causal and Shortcuts.ATTENTION in self.shortcuts

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(array, device=self.device)

    def _features(self, pack: Pack) -> torch.Tensor:
        if pack.tree is None:
            return self.run(pack)
        mask = torch.where(self._tensor(pack.tree.visible)[:, None], 0.0, -torch.inf)
        return self.run(pack, pack.tree.depths, partial(in_tree, keys=self._tensor(pack.tree.keys), mask=mask))

    def run(self, pack: Pack, positions: np.ndarray | None = None, attend: Any = None) -> torch.Tensor:
        """The features at a pack's rows. A network that `takes_trees` may be told the positions, and how to attend."""
        inputs: dict[str, Any] = {"input_ids": self._tensor(pack.tokens)}
        if self.causal:
            inputs["use_cache"] = False
        if pack.segments is not None:
            inputs["token_type_ids"] = self._tensor(pack.segments)
        if positions is not None:
            inputs["position_ids"] = self._tensor(positions)[None]
        rows = self._tensor(pack.rows)
        try:
            this_pass.rows, this_pass.attend = rows, attend
            return self.model(**inputs).logits.flatten(0, 1)[rows]
        finally:
            this_pass.rows = this_pass.attend = None

    def _whole(self, pack: Pack) -> Iterator[tuple[Pack, torch.Tensor]]:
        yield pack, self._features(pack)

    def _in_segments(self, pack: Pack, size: int) -> Iterator[tuple[Pack, torch.Tensor]]:
        """A batch through the model's own cache, so that its scores, masks and logits have only `size` rows."""
        name, cache = "cache" if "cache" in signature(self.model.forward).parameters else "past_key_values", None
        for part in packing.segments(pack, size):
            output = self.model(input_ids=self._tensor(part.tokens), use_cache=True, **{name: cache})
            cache = output[name]
            # A recurrent state that was handed on wrongly would show too little in a short probe.
            if any(type(layer) not in (DynamicLayer, DynamicSlidingWindowLayer) for layer in cache.layers):
                raise NotImplementedError("this model's cache holds more than keys and values")
            if len(part.rows):
                yield part, output.logits.flatten(0, 1)[self._tensor(part.rows)]

    def _packs(self, requests: Sequence[Request], shared: int) -> list[Pack]:
        """The largest packs first, and trees at half the size, so that the cores finish together."""
        shared = shared if self.takes_trees else 0
        trees = list(packing.trees(requests[:shared], self.budget // 2))
        before = sum(len(pack.slots) for pack in trees)
        batches = packing.batches(requests[shared:], self.budget, pad=self.causal)
        packs = trees + [replace(pack, slots=pack.slots + before) for pack in batches]
        return sorted(packs, key=self._cost, reverse=True)

    def _cost(self, pack: Pack) -> float:
        """A pack's work, counted in tokens that have no context."""
        length = 0 if pack.tree else pack.tokens.shape[1]
        return pack.tokens.size * (1 + length / (_ATTENTION_PARITY * self.width))

    def _answer(self, requests: Sequence[Request], shared: int, read: Callable[..., torch.Tensor]) -> np.ndarray:
        def run(pack: Pack) -> list[tuple[np.ndarray, torch.Tensor]]:
            is_cut = Shortcuts.SEGMENTS in self.shortcuts and pack.tokens.shape[1] > _SEGMENT
            parts = self._in_segments(pack, _SEGMENT) if is_cut else self._whole(pack)
            return [(part.slots, read(features, part)) for part, features in parts]

        while True:
            packs = self._packs(requests, shared)
            rounds = by_size(packs, [self._cost(pack) for pack in packs], self.device)
            try:
                done = [part for some in rounds for parts in in_lanes(run, some, self.device) for part in parts]
                break
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if self.budget <= 64:
                    raise ModelError(f"{self.device} ran out of memory. Lower --window, or try --device cpu") from error
                self.budget //= 2
        return self.in_order(done)

    def in_order(self, done: Sequence[tuple[np.ndarray, torch.Tensor]]) -> np.ndarray:
        """Packs' answers, by their slots."""
        slots, values = zip(*done, strict=True)
        answers = torch.cat(values).cpu().numpy().astype(float)[np.argsort(np.concatenate(slots))]
        if np.isnan(answers).any():
            advice = "" if self.dtype == torch.float32 else ". Use --precision float32"
            raise ModelError(f"the model gave values that are not numbers{advice}")
        return answers

    def surprisals(self, requests: Sequence[Request], targets: np.ndarray, *, shared: int) -> np.ndarray:
        """At each wanted place, in order, the bits of its target, of the marked tokens, and of all others.

        The first `shared` requests are short, and many of them begin alike.
        """
        return self._answer(requests, shared, partial(self.bits, targets=targets))

    def bits(self, features: torch.Tensor, pack: Pack, targets: np.ndarray) -> torch.Tensor:
        """One pack's part of `surprisals`."""
        take, wanted = self._tensor(pack.take), self._tensor(targets[pack.slots])
        masses = self.head.masses(features)[take]
        blocks = zip(take.split(self.head.block), wanted.split(self.head.block), strict=True)
        logits = torch.cat([self.head.logits(features[rows], ids) for rows, ids in blocks])
        whole = torch.logaddexp2(masses[:, 0], masses[:, 1])
        return (whole[:, None] - torch.hstack([logits[:, None], masses])).clamp_(min=0)

    def entropies(self, requests: Sequence[Request]) -> np.ndarray:
        """At each wanted place, in order, the entropy of the predicted distribution, in bits."""
        return self._answer(requests, len(requests), lambda features, pack: self.head.entropies(features)[pack.take])
