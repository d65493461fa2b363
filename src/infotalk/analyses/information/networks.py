"""Training a neural model in a run: its settings, its progress, and where it resumes from."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.spec import FitOptions
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError, OptionError
from infotalk.models.neural.devices import choose_device
from infotalk.models.neural.gru import new_gru
from infotalk.models.neural.loading import ModelSource, find_model, load_model, load_tokenizer
from infotalk.models.neural.windows import Context, settle_context
from infotalk.models.saved import Source
from infotalk.models.training.fitting import Recipe, State, fit, steps_per_epoch
from infotalk.models.training.learner import Learner
from infotalk.options.context import ContextOptions
from infotalk.options.running import DeviceOptions
from infotalk.progress import progress, tell

_RECIPES = {
    "causal": Recipe(epochs=3, learning_rate=5e-5, batch_size=8, train_window=256),
    "gru": Recipe(epochs=20, learning_rate=5e-3, batch_size=16, train_window=64),
}
CHECKPOINT = "checkpoint.safetensors"


@dataclass(frozen=True)
class Plan:
    """What to train and how. Without a `base`, it is a new GRU."""

    kind: str
    base: ModelSource | None
    recipe: Recipe
    context: Context

    @property
    def facts(self) -> dict[str, Any]:
        base = self.base and {"name": self.base.name, "revision": self.base.revision}
        return {"kind": self.kind, "from": base, "join": self.context.join, **asdict(self.recipe)}


def make_plan(run: Run, source: Source | None, *, options: FitOptions, context: ContextOptions) -> Plan:
    """Settle every default for this kind of model."""
    base, kind = (find_model(source.name), source.kind) if source else (None, "gru")
    default = _RECIPES[kind]
    limit = base.max_positions if base else options.train_window or default.train_window
    if limit and (options.train_window or 0) > limit:
        raise OptionError(f"--train-window is {options.train_window}, but this model takes at most {limit} tokens")
    recipe = Recipe(
        epochs=options.epochs or default.epochs,
        learning_rate=options.learning_rate or default.learning_rate,
        batch_size=options.batch_size or default.batch_size,
        train_window=options.train_window or min(default.train_window, limit or default.train_window),
        precision=run.options(DeviceOptions).precision,
        seed=int(run.rng("training").integers(2**32)),
    )
    join = context.join or (source.join if source else None)
    return Plan(kind=kind, base=base, recipe=recipe, context=settle_context(replace(context, join=join), limit))


def _losses(state: State) -> pd.DataFrame:
    epochs = np.arange(len(state.held_out))
    columns = {"train_bits": [np.nan, *state.trained], "held_out_bits": state.held_out}
    return pd.DataFrame({"epoch": epochs, **columns, "kept": epochs == state.best_epoch})


@contextmanager
def _display(run: Run, label: str, *, steps: int, epochs: int) -> Iterator[Callable[[State], None]]:
    """Yield what shows progress and each epoch's loss. The bar opens late, to count only the steps still to take."""
    advance: Callable[[float], None] | None = None

    def show(state: State) -> None:
        nonlocal advance
        if advance:
            advance(1)
        else:
            advance = stack.enter_context(progress(label, steps * epochs - state.step))
            if state.step:
                tell(f"{label}: resuming after step {state.step:,}")
        if state.step % steps == 0:
            when = f"epoch {state.step // steps} of at most {epochs}" if state.step else "at the start"
            tell(f"{label}: {when}, held-out loss {state.held_out[-1]:.3f} bits a token")

    with ExitStack() as stack:
        yield show


def train_network(
    run: Run, plan: Plan, utterances: pd.DataFrame, *, held: np.ndarray, label: str, work: Path | None
) -> tuple[Learner, pd.DataFrame]:
    """A model trained on the utterances but those `held` out, which stop it early, and its loss by epoch."""
    if not held.any():
        raise NotApplicableError(
            "this is too little talk to train a network and to check it. Give more, or use an n-gram"
        )
    device = choose_device(run.options(DeviceOptions).device)
    if plan.base:
        learner = Learner.of(
            load_model(plan.base, "causal", to_train=True).cpu().requires_grad_(), load_tokenizer(plan.base)
        )
    else:
        learner = Learner.of(*new_gru(utterances["text"][~held], plan.recipe.train_window, plan.recipe.seed))
    windows, held_out = (
        learner.windows(utterances[rows], plan.context, plan.recipe.train_window) for rows in (~held, held)
    )
    with _display(run, label, steps=steps_per_epoch(windows, plan.recipe), epochs=plan.recipe.epochs) as show:
        state = fit(learner.model, windows, held_out, plan.recipe, device, work and work / CHECKPOINT, show)
    return learner, _losses(state)
