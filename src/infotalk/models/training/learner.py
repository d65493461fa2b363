"""A neural model that is being trained: its training windows, its scores, and its files."""

import shutil
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors import SafetensorError
from transformers.activations import ACT2FN, NewGELUActivation

from infotalk.models.neural.causal import score_utterances
from infotalk.models.neural.loading import without_progress_bars
from infotalk.models.neural.network import Network
from infotalk.models.neural.tokens import Vocabulary
from infotalk.models.neural.windows import Context, Stream, join_dialogue
from infotalk.models.scorer import Scores
from infotalk.options.running import DeviceOptions


def cut_windows(stream: Stream, start: list[int], size: int) -> Iterator[np.ndarray]:
    """A dialogue as windows of at most `size` tokens that hold each of its tokens once.

    Each opens with the start token and then an utterance, as in scoring. These openings teach the model
    `bits_alone`, so they must be ordinary utterances: the dialogue is halved, by its count of utterances, until
    the parts fit. Filling each window would mostly leave a long utterance to open the next.
    """
    room, bounds = size - len(start), [*stream.starts, len(stream.tokens)]

    def halves(first: int, last: int) -> Iterator[np.ndarray]:
        tokens, middle = stream.tokens[bounds[first] : bounds[last]], (first + last) // 2
        if len(tokens) > room and middle > first:
            yield from halves(first, middle)
            yield from halves(middle, last)
        else:
            yield from (np.concatenate([start, tokens[at : at + room]]) for at in range(0, len(tokens), room))

    return halves(0, len(stream.starts))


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
        return cls(model, Vocabulary(tokenizer, len(model.get_input_embeddings().weight)))

    def windows(self, utterances: pd.DataFrame, context: Context, size: int) -> list[np.ndarray]:
        """Training windows, in which utterances are tokenised and joined as scoring will."""
        windows: list[np.ndarray] = []
        for _, rows in utterances.groupby("dialogue", sort=False):
            ids = self.vocabulary.tokenise(rows["text"], spaced=context.spaced).split()
            stream = join_dialogue(ids, rows["speaker"].tolist(), context.join, self.vocabulary)
            windows += cut_windows(stream, self.vocabulary.start, size)
        return windows

    def scorer(self, context: Context, hardware: DeviceOptions) -> Callable[[pd.DataFrame], Scores]:
        """A function that scores whole dialogues with the weights as they are now."""
        load, marked = partial(deepcopy, self.model), self.vocabulary.boundaries
        network = Network(load, hardware, causal=True, longest=context.window, marked=marked)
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
