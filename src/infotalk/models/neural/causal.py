"""Scoring with a causal neural model: each utterance alone, and in its dialogue."""

import gc
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import firsts_of
from infotalk.errors import ModelError, OptionError
from infotalk.models.kept import kept
from infotalk.models.neural.joining import Joiner
from infotalk.models.neural.loading import ModelSource, find_model, load_model, load_tokenizer
from infotalk.models.neural.packing import Request
from infotalk.models.neural.tokens import Tokens, Vocabulary
from infotalk.models.neural.windows import WINDOW_CAP, Context, Reading, read_dialogue, read_in_pieces, settle_context
from infotalk.models.scorer import Scores
from infotalk.options.context import ContextOptions
from infotalk.options.running import DeviceOptions

if TYPE_CHECKING:
    from infotalk.models.neural.continuing import Continuing
    from infotalk.models.neural.network import Network

_LOADING = Lock()
_FAR_WORSE = 12  # bits a token beyond uniform guessing; random weights stay well below
_APART_CAP = 1024  # the default window when such models were stored, with which they keep their numbers

shared_tokenizer = kept(load_tokenizer)


def _requests(readings: Iterable[Reading], start: list[int], *, ends: bool) -> Iterator[Request]:
    """One request for each run of pieces that go on from each other. With `ends`, also what follows each utterance."""
    tokens = np.zeros(0, np.int64)
    places: list[np.ndarray] = []

    def request() -> Request:
        wanted = np.concatenate(places)
        return Request(np.concatenate([start, tokens[: wanted.max()]]), wanted + len(start) - 1)

    for reading in readings:
        for piece in reading.pieces:
            if not np.array_equal(piece.tokens[: len(tokens)], tokens):
                yield request()
                places = []
            tokens = piece.tokens
            places.append(np.arange(piece.seen, len(tokens) + (ends and piece is reading.pieces[-1])))
    yield request()


def _read_alone(texts: pd.Series, joiner: Joiner, room: int) -> list[Reading]:
    """Each utterance as a dialogue of its own, without its speaker's name."""
    codes, distinct = pd.factorize(texts)
    readings = [read_in_pieces(joiner.stream([joiner.line(text)]), 0, room) for text in distinct]
    return [readings[code] for code in codes]


def _spans_end(texts: pd.Series, readings: Sequence[Reading]) -> np.ndarray:
    """For each utterance, whether its last token holds the separator too."""
    return np.array([one.own.spans[-1, 1] for one in readings]) > texts.str.len().to_numpy()


def _corrections(tokens: Tokens, spaced: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """What to add to each word's bits so that they include its end (Pimentel and Meister 2024).

    `before` has, for each token, the bits of "a boundary comes next" and of "none does"; `after` has the
    first of these at each utterance's end. A word pays for the kind of token that follows it, and is
    refunded for the kind that it begins with, which the word before it has paid for.
    """
    opens = np.flatnonzero(tokens.first_word > np.append(-1, tokens.last_word[:-1]))
    refund = np.zeros(tokens.word_counts.sum())
    refund[tokens.first_word[opens]] = np.where(spaced[opens], before[opens, 0], before[opens, 1])
    paid = np.roll(refund, -1)
    paid[np.cumsum(tokens.word_counts) - 1] = after
    return paid - refund


def _refuse_nonsense(bits: np.ndarray, size: int) -> None:
    """Stop far above the bits of uniform guessing. Two tokens' grace spares a very short text with a rare word."""
    uniform = math.log2(size)
    if bits.sum() > (uniform + _FAR_WORSE) * (len(bits) + 2):
        raise ModelError(
            f"the model gives this talk {bits.mean():.1f} bits a token, where guessing among its {size:,} tokens "
            f"gives {uniform:.1f}. Its weights are damaged, its tokenizer is another model's, or it knows no such "
            "text. Download or save it again, or use another model"
        )


def score_utterances(
    network: "Network", vocabulary: Vocabulary, utterances: pd.DataFrame, context: Context, *, both: bool = True
) -> Scores:
    """`both` passes over whole dialogues, or only that in context. The network marks the vocabulary's boundaries."""
    joiner, room = Joiner(vocabulary, context.join), room_for_text(context, vocabulary)
    dialogues = [] if context.context == "none" else joiner.dialogues(utterances)
    readings = list(chain.from_iterable(read_dialogue(one, context, room) for one in dialogues))
    return score_readings(network, joiner, room, utterances["text"], readings, both=both)


def room_for_text(context: Context, vocabulary: Vocabulary) -> int:
    """The window's tokens, less those that the model starts with."""
    if (room := context.window - (start := len(vocabulary.start))) < 2:
        raise OptionError(f"--window is {context.window}, but this model's start alone takes {start} tokens")
    return room


def score_readings(
    network: "Network | Continuing",
    joiner: Joiner,
    room: int,
    texts: pd.Series,
    readings: Sequence[Reading],
    *,
    both: bool = True,
) -> Scores:
    """Utterances alone and, if there are `readings` of them, in their windows."""
    vocabulary, start, apart = joiner.vocabulary, joiner.vocabulary.start, _read_alone(texts, joiner, room)
    alone = Tokens.of(texts, [one.own for one in apart])
    requests = list(_requests(apart, start, ends=False))

    def totals(tokens: Tokens, bits: np.ndarray) -> dict[str, Any]:
        _refuse_nonsense(bits, vocabulary.size)
        found = {"n_tokens": tokens.counts, "shortcuts": np.full(len(texts), network.shortcuts.value)}
        if vocabulary.unknown is not None:
            found["n_unknown"] = np.add.reduceat(tokens.ids == vocabulary.unknown, firsts_of(tokens.counts), dtype=int)
        return found

    if not readings:
        bits = network.surprisals(requests, alone.ids, shared=len(requests))[:, 0]
        return Scores(alone.word_sums(bits), **totals(alone, bits))
    tokens = Tokens.of(texts, [one.own for one in readings])
    windows, ends = list(_requests(readings, start, ends=True)), np.cumsum(tokens.counts)
    requests, firsts = (requests, alone.ids) if both else ([], alone.ids[:0])
    targets = np.append(firsts, np.insert(tokens.ids, ends, 0))  # what follows an utterance has no target
    without, bits = np.split(network.surprisals(requests + windows, targets, shared=len(requests)), [len(firsts)])
    after = ends + np.arange(len(ends))
    within = np.delete(bits, after, axis=0)
    in_context = tokens.word_sums(within[:, 0])
    ending = np.where(_spans_end(texts, readings), 0, bits[after, 1])  # such a token has paid for the end already
    corrections = _corrections(tokens, vocabulary.boundaries[tokens.ids], within[:, 1:], ending)
    return Scores(
        bits_alone=alone.word_sums(without[:, 0]) if both else in_context * np.nan,
        bits_context=in_context,
        bits_context_corrected=in_context + corrections,
        context_tokens=np.array([one.pieces[0].seen for one in readings]),
        **totals(tokens, within[:, 0]),
    )


@contextmanager
def _without_collection() -> Iterator[None]:
    """Importing torch and transformers makes a million lasting objects, which the collector would search many times."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def load_network(
    source: ModelSource, kind: str, options: DeviceOptions, longest: int, *, few_rows: bool = False
) -> tuple["Network", Vocabulary]:
    """A causal or masked model's network and vocabulary, loaded once a process, however many threads ask."""
    with _LOADING, _without_collection():
        return _load_network(source, kind, options, longest, few_rows)


@kept
def _load_network(
    source: ModelSource, kind: str, options: DeviceOptions, longest: int, few_rows: bool
) -> tuple["Network", Vocabulary]:
    from infotalk.models.neural.network import Network
    from infotalk.models.neural.probe import TYPICAL_TALK

    tokenizer = shared_tokenizer(source)
    load = partial(load_model, source, kind)
    talk = tokenizer.backend_tokenizer.encode(TYPICAL_TALK).ids if kind == "causal" else []
    network = Network(load, options, causal=kind == "causal", longest=longest, few_rows=few_rows, talk=talk)
    vocabulary = Vocabulary(tokenizer, network.size, apart=source.apart, named_start=source.named_start)
    network.mark(vocabulary.boundaries if kind == "causal" else np.zeros(0, bool))
    return network, vocabulary


@dataclass(frozen=True)
class CausalScorer:
    """A `Scorer` for a Hugging Face causal model."""

    source: ModelSource
    context: Context
    hardware: DeviceOptions
    chunk_words: int = 12_000
    both: bool = True

    @property
    def identity(self) -> dict[str, Any]:
        model = {"name": self.source.name, "kind": "causal", "revision": self.source.revision}
        size = {"vocabulary_size": self.source.vocabulary_size} | ({} if self.both else {"context_only": True})
        return {**model, **size, **asdict(self.context), "precision": self.hardware.precision}

    def score(self, utterances: pd.DataFrame) -> Scores:
        network, vocabulary = load_network(self.source, "causal", self.hardware, self.context.window)
        return score_utterances(network, vocabulary, utterances, self.context, both=self.both)


def causal_scorer(model: str, context: ContextOptions, hardware: DeviceOptions) -> CausalScorer:
    source = find_model(model)
    cap = _APART_CAP if source.apart else WINDOW_CAP
    return CausalScorer(source, settle_context(context, source.max_positions, cap), hardware)
