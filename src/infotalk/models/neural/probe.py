"""A few tokens, on which a model shows whether it can be used, and whether a shortcut fits it."""

import numpy as np
import torch

from infotalk.errors import ModelError

_FORESIGHT = 2e-4  # the rows of one batch round alike, so even so small a difference tells

# Invented talk, on which each layer's typical input is measured. Centring on it leaves less to round in 16 bits than
# centring on random tokens does.
TYPICAL_TALK = """did you get to the station in time
No, I missed it by a minute, so we had to wait for the next one.
oh that's a shame
Yeah. Well, um, it wasn't too bad, because they have a little shop there now
okay
And what do you think we should do about"""


def probe_tokens(size: int, longest: int) -> np.ndarray:
    """Three sequences for a vocabulary of `size`. The second shares two tokens with the first, and the third one."""
    probe = np.random.default_rng(0).integers(min(size // 2, 200), min(size, 2000), (3, min(longest, 10)))
    probe[1, :2], probe[2, :1] = probe[0, :2], probe[0, :1]
    return probe


def difference(found: torch.Tensor, expected: torch.Tensor) -> float:
    """Between two sets of log probabilities, as a share of their spread."""
    return float((found - expected).square().mean().sqrt() / expected.std())


def refuse_unsound(answers: torch.Tensor, *, causal: bool) -> None:
    """`answers` has a model's log probabilities after the second token of each of the probe's sequences."""
    if answers.isnan().any():
        raise ModelError("the model gives values that are not numbers: its weights are damaged. Get them again")
    if causal and difference(answers[1], answers[0]) > _FORESIGHT:
        raise ModelError(
            "the model sees the words to come: its prediction of a token changes with what follows. "
            "Use a causal model, such as gpt2"
        )
