"""The training loop that the GRU and fine-tuning share: AdamW, early stopping, and checkpoints."""

import json
import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from infotalk.errors import ModelError
from infotalk.models.neural.devices import is_out_of_memory
from infotalk.models.training.loss import Windows, loss_parts, mean_bits

_PATIENCE = 2  # epochs without a lower held-out loss
_WARM_UP = 0.05
_CHECKPOINT_SECONDS = 10.0
_CHECKPOINT_SECONDS_A_WEIGHT = 1e-6  # large models take long to write: GPT-2 is saved every two minutes


@dataclass(frozen=True)
class Recipe:
    """Every setting that changes the trained weights."""

    epochs: int
    learning_rate: float
    batch_size: int
    train_window: int
    precision: str = "float32"
    seed: int = 0


@dataclass
class State:
    """How far training has come. Losses are in bits a token; `held_out` begins before the first epoch."""

    step: int = 0
    trained: list[float] = field(default_factory=list)
    held_out: list[float] = field(default_factory=list)

    @property
    def best_epoch(self) -> int:
        return int(np.argmin(self.held_out))

    def is_over(self, epochs: int) -> bool:
        return len(self.held_out) - 1 >= min(epochs, self.best_epoch + _PATIENCE)


class _Trainer:
    """A model in training, with all that a checkpoint must hold."""

    def __init__(self, model: Any, recipe: Recipe) -> None:
        self.model, self.recipe, self.state = model, recipe, State()
        self.weights = list(model.parameters())
        self.best = [weight.detach().to("cpu", copy=True) for weight in self.weights]
        self.optimiser = torch.optim.AdamW(self.weights, fused=True)

    def step(self, batch: Windows, steps: int) -> float:
        """One update. The rate rises over the first steps, then falls in a line to 0."""
        done, warm = self.state.step, math.ceil(_WARM_UP * steps)
        rate = self.recipe.learning_rate * min((done + 1) / warm, (steps - done) / (steps - warm + 1))
        self.optimiser.param_groups[0]["lr"] = rate
        # Dropout depends on the step alone, so a resumed run repeats an unbroken one.
        torch.manual_seed(int(np.random.default_rng([self.recipe.seed, done]).integers(2**62)))
        nats = 0.0
        for loss in loss_parts(self.model.train(), batch, self.recipe.precision):
            loss.backward()
            nats += loss.item()
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0)
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.state.step += 1
        return nats / math.log(2)

    def evaluate(self, windows: Windows) -> None:
        self.state.held_out.append(mean_bits(self.model, windows, self.recipe.precision))
        if not math.isfinite(self.state.held_out[-1]):
            raise ModelError("training diverged: the loss is no longer a number. Lower --learning-rate")
        if self.state.best_epoch == len(self.state.held_out) - 1:
            _copy(self.weights, self.best)

    def save(self, path: Path) -> None:
        tensors = {f"best.{number}": best for number, best in enumerate(self.best)}
        if not self.state.is_over(self.recipe.epochs):
            for number, weight in enumerate(self.weights):
                parts = {"weight": weight.detach(), **self.optimiser.state[weight]}
                tensors |= {f"{name}.{number}": part for name, part in parts.items()}
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        try:
            save_file({name: one.cpu().contiguous() for name, one in tensors.items()}, partial, self._metadata())
        except SafetensorError as error:
            raise OSError(f"the checkpoint cannot be written ({error})") from error
        partial.replace(path)

    def _metadata(self) -> dict[str, str]:
        return {"state": json.dumps(asdict(self.state))}

    def restore(self, path: Path) -> None:
        """Take up a checkpoint. With none, or one that a power cut left unreadable, start afresh."""
        with suppress(FileNotFoundError, SafetensorError), safe_open(path, "pt") as file:
            moments: dict[int, dict[str, torch.Tensor]] = {}
            for key in file.offset_keys():
                name, number = key.split(".")
                if targets := {"best": self.best, "weight": self.weights}.get(name):
                    _copy([file.get_tensor(key)], [targets[int(number)]])
                else:
                    moments.setdefault(int(number), {})[name] = file.get_tensor(key).clone()
            self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
            self.state = State(**json.loads(file.metadata()["state"]))


@torch.no_grad()
def _copy(sources: Sequence[torch.Tensor], targets: Sequence[torch.Tensor]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target.copy_(source)


def steps_per_epoch(windows: Windows, recipe: Recipe) -> int:
    return math.ceil(len(windows) / recipe.batch_size)


def _train(
    trainer: _Trainer, windows: Windows, held_out: Windows, checkpoint: Path | None, show: Callable[[State], None]
) -> None:
    state, recipe = trainer.state, trainer.recipe
    steps, saved = steps_per_epoch(windows, recipe), time.monotonic()
    interval = max(_CHECKPOINT_SECONDS, _CHECKPOINT_SECONDS_A_WEIGHT * trainer.model.num_parameters())
    if not state.held_out:
        trainer.evaluate(held_out)
    show(state)
    while not state.is_over(recipe.epochs):
        epoch, done = divmod(state.step, steps)
        batches = np.array_split(np.random.default_rng([recipe.seed, epoch]).permutation(len(windows)), steps)
        state.trained[epoch:] = state.trained[epoch:] or [0.0]
        for batch in batches[done:]:
            state.trained[epoch] += trainer.step([windows[number] for number in batch], steps * recipe.epochs) / steps
            if state.step % steps == 0:
                trainer.evaluate(held_out)
            if checkpoint and (time.monotonic() - saved > interval or state.is_over(recipe.epochs)):
                trainer.save(checkpoint)
                saved = time.monotonic()
            show(state)


def fit(
    model: Any,
    windows: Windows,
    held_out: Windows,
    recipe: Recipe,
    device: torch.device,
    checkpoint: Path | None = None,
    show: Callable[[State], None] = lambda state: None,
) -> State:
    """Train a model in place, and leave it on the CPU with the weights of its lowest held-out loss.

    Training resumes from `checkpoint`, and keeps it up to date. `show` is called at the start and after each step.
    """
    try:
        with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
            trainer = _Trainer(model.to(device), recipe)
            if checkpoint:
                trainer.restore(checkpoint)
            _train(trainer, windows, held_out, checkpoint, show)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise ModelError(
            f"{device} ran out of memory in training. Lower --batch-size or --train-window, or try --device cpu"
        ) from error
    _copy(trainer.best, list(model.to("cpu").eval().parameters()))
    return trainer.state
