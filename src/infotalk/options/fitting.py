"""How a model is trained, by `train` and by a cross-fitted `score`."""

from dataclasses import dataclass

from infotalk.errors import OptionError
from infotalk.options.declare import Options, number, option, whole

_HIGHEST_ORDER = 9


@dataclass(frozen=True)
class FitOptions(Options):
    """Training"""

    order: int = option(3, whole(1), f"The n-gram's order, up to {_HIGHEST_ORDER}.")
    mix_weight: float | None = option(
        None, number(0, 1), "This corpus's weight in a mix with another n-gram. The default is fitted on held-out talk."
    )
    held_out: float = option(0.1, number(0, 1), "The share of the training dialogues that measures held-out loss.")
    epochs: int | None = option(None, whole(1), "The most passes over the corpus: 3 to fine-tune, 20 for a GRU.")
    learning_rate: float | None = option(None, number(0, 1), "The peak rate: 5e-5 to fine-tune, 0.005 for a GRU.")
    batch_size: int | None = option(None, whole(1), "The windows in a training step: 8 to fine-tune, 16 for a GRU.")
    train_window: int | None = option(
        None, whole(4), "The tokens in a training window: 256 to fine-tune, 64 for a GRU."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.order > _HIGHEST_ORDER:
            raise OptionError(f"--order is {self.order}; it takes a whole number from 1 to {_HIGHEST_ORDER}")


@dataclass(frozen=True)
class TrainingOptions(FitOptions):
    """Training"""

    folds: int = option(5, whole(2), "The parts of the corpus, each scored by a model trained on the others.")
