"""A network that keeps the keys and values of the window it last read, and runs only what is new."""

from collections.abc import Sequence
from itertools import count

import numpy as np
import torch

from infotalk.models.neural.attention import in_sequence, masked
from infotalk.models.neural.network import Network
from infotalk.models.neural.packing import Pack, Request

_GROWTH = 512  # positions by which a layer's store grows


class Continuing:
    """Answers as its `network` does. Each conversation has its own, and all can share one network."""

    def __init__(self, network: Network) -> None:
        self.network, self.shortcuts = network, network.shortcuts
        self.tokens = np.zeros(0, np.int64)  # whose keys and values are held
        self.held: dict[tuple[int, str], torch.Tensor] = {}

    def _kept(self, window: Request) -> int:
        """How many of a window's tokens need not be run again."""
        most = min(len(self.tokens), window.places.min())
        return int(np.append(self.tokens[:most] != window.tokens[:most], True).argmax())

    def _hold(self, name: tuple[int, str], new: torch.Tensor, kept: int) -> torch.Tensor:
        """A layer's keys or values: the first `kept` of those held, and then the new ones."""
        length, held = kept + new.shape[2], self.held.get(name, new[:, :, :0])
        if held.shape[2] < length:
            self.held[name] = new.new_empty(1, new.shape[1], length + _GROWTH, new.shape[3])
            self.held[name][:, :, :kept] = held[:, :, :kept]
        self.held[name][:, :, kept:length] = new
        return self.held[name][:, :, :length]

    @torch.inference_mode()
    def surprisals(self, requests: Sequence[Request], targets: np.ndarray, *, shared: int) -> np.ndarray:
        """An utterance alone, and its window, in one pass: with so few tokens, reading the weights is the work."""
        network = self.network
        if not network.takes_trees or (shared, len(requests)) != (1, 2):
            return network.surprisals(requests, targets, shared=shared)
        alone, window = requests
        kept, cut, length, layers = self._kept(window), len(alone.tokens), len(window.tokens), count()
        future = torch.full((1, 1, length - kept, length if kept else 0), -torch.inf, device=network.device)
        future.triu_(kept + 1)

        def attend(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float) -> torch.Tensor:
            layer, new = next(layers), query[:, :, cut:]
            keys = self._hold((layer, "keys"), key[:, :, cut:], kept)
            values = self._hold((layer, "values"), value[:, :, cut:], kept)
            within = masked(new, keys, values, scale, future) if kept else in_sequence(new, keys, values, scale)
            return torch.cat([in_sequence(query[:, :, :cut], key[:, :, :cut], value[:, :, :cut], scale), within], 1)

        rows, slots = np.append(alone.places, window.places - kept + cut), np.arange(len(targets))
        pack = Pack(np.append(alone.tokens, window.tokens[kept:])[None], rows, slots, slots)
        self.tokens = window.tokens[:kept]  # all that stays true if the pass is interrupted
        features = network.run(pack, np.append(np.arange(cut), np.arange(kept, length)), attend)
        self.tokens = window.tokens
        return network.in_order([(slots, network.bits(features, pack, targets))])
