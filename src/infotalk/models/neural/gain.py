"""A model's uncertainty about each token of an utterance, with and without the one before (Noble and Khan)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from operator import eq

import numpy as np

from infotalk.errors import ModelError
from infotalk.models.neural.causal import load_network
from infotalk.models.neural.loading import ModelSource
from infotalk.models.neural.packing import Request
from infotalk.models.neural.tokens import Vocabulary
from infotalk.options.running import DeviceOptions

MOST_TOKENS = 25  # of the context's end, and of the target's start
_LONGEST = 2 * MOST_TOKENS + 4

Pair = tuple[np.ndarray, np.ndarray]


def _template(vocabulary: Vocabulary) -> list[tuple[int | None, list[int], int]]:
    """The model's own way to frame two texts, as runs of (which text, special tokens, segment id)."""
    framed = vocabulary.backend.encode("a", "b")
    tokens = zip(framed.ids, framed.special_tokens_mask, framed.type_ids, strict=True)
    texts = iter((0, 1))
    return [
        (None if special else next(texts, 1), [token[0] for token in run], segment)
        for (special, segment), run in groupby(tokens, lambda token: token[1:])
    ]


def masked_requests(pairs: Sequence[Pair], vocabulary: Vocabulary) -> Iterator[Request]:
    """For each pair: an input for each target token with all of the context masked, then the same with it shown."""
    mask, template = vocabulary.tokenizer.mask_token_id, _template(vocabulary)
    texts = [text for text, _, _ in template]
    if mask is None or 1 not in texts:
        raise ModelError("this model's tokenizer has no mask token, or no separator to put between two utterances")
    has_segments = "token_type_ids" in vocabulary.tokenizer.model_input_names
    for pair in pairs:
        parts = [np.array(ids) if text is None else pair[text] for text, ids, _ in template]
        edges = np.cumsum([0, *map(len, parts)])
        segments = np.repeat([segment for _, _, segment in template], np.diff(edges)) if has_segments else None
        context, target = (np.arange(edges[texts.index(text)], edges[texts.index(text) + 1]) for text in (0, 1))
        shown = np.tile(np.concatenate(parts), (len(target), 1))
        shown[:, target] = np.where(target >= target[:, None], mask, pair[1])
        hidden = shown.copy()
        hidden[:, context] = mask
        for inputs in (hidden, shown):
            yield from (Request(tokens, place, segments) for tokens, place in zip(inputs, target[:, None], strict=True))


def _shared_opening(one: Sequence[int], other: Sequence[int]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _after_context(context: np.ndarray, target: np.ndarray, vocabulary: Vocabulary) -> tuple[list[int], np.ndarray]:
    """The tokens of the context, a newline and the target as one text, and the place in them of each target token.

    The pair's outer ends may be cut within a character, so only the tokens around the newline are replaced.
    """
    apart = [*context, *vocabulary.newline, *target]
    places = np.arange(len(apart) - len(target), len(apart))
    if vocabulary.apart:
        return apart, places
    before, after = (vocabulary.backend.decode(one.tolist(), skip_special_tokens=False) for one in (context, target))
    before, after = before.removeprefix(" "), after.removeprefix(" ")  # a space that the tokenizer had added
    left, right, joined = vocabulary.spell([before, after, f"{before}\n{after}"])
    opener = np.count_nonzero(joined.spans[:, 1] <= len(before) + 1)
    kept_left = _shared_opening(left.ids.tolist(), joined.ids[:opener].tolist())
    kept_right = _shared_opening(right.ids[::-1].tolist(), joined.ids[opener:][::-1].tolist())
    head = context[: max(len(context) - len(left.ids) + kept_left, 0)]
    tail = target[len(right.ids) - kept_right :]
    tokens = [*head, *joined.ids[kept_left : len(joined.ids) - kept_right], *tail]
    first = len(head) + opener - kept_left
    return tokens, np.append(first, np.maximum(places[1:] + len(tokens) - len(apart), first))


def causal_requests(pairs: Sequence[Pair], vocabulary: Vocabulary) -> Iterator[Request]:
    """For each pair: the target after the start token, then after the context and a newline."""
    start = vocabulary.start
    for context, target in pairs:
        for tokens, places in ((target.tolist(), np.arange(len(target))), _after_context(context, target, vocabulary)):
            yield Request(np.array([*start, *tokens[: places[-1]]]), places + len(start) - 1)


@dataclass(frozen=True)
class GainModel:
    """A masked or causal model, which loads once a process."""

    source: ModelSource
    kind: str
    hardware: DeviceOptions

    def __post_init__(self) -> None:
        if self.kind == "other" or (self.source.max_positions or _LONGEST) < _LONGEST:
            raise ModelError(
                f"model {self.source.name!r} cannot measure gain: that takes a masked or causal language model "
                f"that reads {_LONGEST} tokens, such as bert-base-multilingual-cased"
            )

    def gains(self, pairs: Sequence[Pair]) -> np.ndarray:
        """For each target token, in order, its distribution's entropy without the context less that with it."""
        network, vocabulary = load_network(self.source, self.kind, self.hardware, _LONGEST)
        requests = causal_requests if self.kind == "causal" else masked_requests
        entropies = network.entropies(list(requests(pairs, vocabulary)))
        with_context = np.repeat(np.tile([False, True], len(pairs)), np.repeat([len(one) for _, one in pairs], 2))
        return entropies[~with_context] - entropies[with_context]
