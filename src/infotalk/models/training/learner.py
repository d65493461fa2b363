"""A neural model that is being trained: its training windows, its scores, and its files."""

import shutil
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from safetensors import SafetensorError
from transformers.activations import ACT2FN, NewGELUActivation

from infotalk.errors import OptionError
from infotalk.models.neural.causal import score_utterances
from infotalk.models.neural.joining import Dialogue, Joiner
from infotalk.models.neural.loading import without_progress_bars
from infotalk.models.neural.network import Network
from infotalk.models.neural.probe import probe_tokens, refuse_unsound
from infotalk.models.neural.tokens import Vocabulary
from infotalk.models.neural.windows import Context
from infotalk.models.scorer import Scores
from infotalk.options.running import DeviceOptions


def cut_windows(dialogue: Dialogue, start: list[int], size: int) -> Iterator[np.ndarray]:
    """A dialogue as windows of at most `size` tokens that hold its text once, each tokenised as a text of its own.

    Each opens with the start token and then an utterance, as in scoring. These openings teach the model
    `bits_alone`, so they must be ordinary utterances: the dialogue is halved, by its count of utterances, until
    the parts fit. Filling each window would mostly leave a long utterance to open the next.
    """
    room, lines = size - len(start), dialogue.lines
    stream, parts = dialogue.read(0, len(lines) - 1), list(chain.from_iterable(lines))
    bounds = [*stream.starts, len(stream.tokens)]

    def halves(first: int, last: int) -> Iterator[np.ndarray]:
        middle = (first + last) // 2
        if middle == first or bounds[last] - bounds[first] <= room:
            # A line has three parts, and a window runs from one line's text up to another's.
            tokens = dialogue.joiner.encode(parts[3 * first + 1 : 3 * last + 1]).ids
            if middle == first or len(tokens) <= room:
                yield from (np.concatenate([start, tokens[at : at + room]]) for at in range(0, len(tokens), room))
                return
        yield from halves(first, middle)
        yield from halves(middle, last)

    return halves(0, len(lines))


@dataclass(frozen=True)
class Learner:
    """A Hugging Face causal model and its vocabulary."""

    model: Any
    vocabulary: Vocabulary

    @classmethod
    def of(cls, model: Any, tokenizer: Any) -> "Learner":
        for name, module in list(model.named_modules()):
            if isinstance(module, NewGELUActivation):  # GPT-2 spells this function out in eight slow steps
                model.set_submodule(name, ACT2FN["gelu_pytorch_tanh"])
        size = len(model.get_input_embeddings().weight)
        with torch.no_grad():
            logits = model.eval()(input_ids=torch.as_tensor(probe_tokens(size, 4)), use_cache=False).logits
        refuse_unsound(logits[:, 1].log_softmax(1), causal=True)
        return cls(model, Vocabulary(tokenizer, size))

    def windows(self, utterances: pd.DataFrame, context: Context, size: int) -> list[np.ndarray]:
        """Training windows, in which utterances are tokenised and joined as scoring will."""
        start = self.vocabulary.start
        if size <= len(start):
            raise OptionError(f"--train-window is {size}, but this model's start alone takes {len(start)} tokens")
        dialogues = Joiner(self.vocabulary, context.join).dialogues(utterances)
        return [window for dialogue in dialogues for window in cut_windows(dialogue, start, size)]

    def scorer(self, context: Context, hardware: DeviceOptions) -> Callable[[pd.DataFrame], Scores]:
        """A function that scores whole dialogues with the weights as they are now."""
        network = Network(lambda _: deepcopy(self.model), hardware, causal=True, longest=context.window)
        network.mark(self.vocabulary.boundaries)
        return partial(score_utterances, network, self.vocabulary, context=context)

    def save(self, folder: Path) -> None:
        """Write a Hugging Face model folder, with the weights as safetensors."""
        try:
            with without_progress_bars():
                self.model.save_pretrained(folder)
                self.vocabulary.tokenizer.save_pretrained(folder)
        except SafetensorError as error:
            raise OSError(f"the weights cannot be written ({error})") from error
        for weights in folder.glob("*.safetensors"):  # the library leaves them readable to their owner alone
            shutil.copymode(folder / "config.json", weights)
