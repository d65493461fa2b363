"""Scoring with a causal neural model: each utterance alone, and in its dialogue."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from itertools import groupby
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import firsts_of
from infotalk.models.neural.loading import ModelSource, find_model, load_model, load_tokenizer
from infotalk.models.neural.packing import Request
from infotalk.models.neural.tokens import Tokens, Vocabulary
from infotalk.models.neural.windows import Context, Piece, join_dialogue, long_pieces, plan_pieces, settle_context
from infotalk.models.scorer import Scores
from infotalk.options.running import DeviceOptions
from infotalk.options.score import ContextOptions

if TYPE_CHECKING:
    from infotalk.models.neural.network import Network

_LOADING = Lock()

shared_tokenizer = lru_cache(maxsize=1)(load_tokenizer)


def _windows(tokens: np.ndarray, pieces: Iterable[Piece], start: list[int], *, ends: bool) -> Iterator[Request]:
    """One request for each run of pieces with one origin. With `ends`, also what follows each utterance."""
    for origin, run in groupby(pieces, lambda piece: piece.origin):
        places = np.concatenate([np.arange(one.start, one.end + (ends and one.is_last)) for one in run]) - origin
        yield Request(np.concatenate([start, tokens[origin : origin + places[-1]]]), places)


def _alone(tokens: Tokens, vocabulary: Vocabulary, window: int) -> list[Request]:
    requests, start, places = [], np.array(vocabulary.start), np.arange(window)
    for ids in tokens.split():
        if len(ids) < window:
            requests.append(Request(np.concatenate([start, ids[:-1]]), places[: len(ids)]))
        else:
            requests += _windows(ids, long_pieces(0, 0, len(ids), window), vocabulary.start, ends=False)
    return requests


def _in_context(
    tokens: Tokens, vocabulary: Vocabulary, utterances: pd.DataFrame, context: Context
) -> tuple[list[Request], np.ndarray]:
    """The dialogues' windows, and how many tokens of context each utterance has in them."""
    requests: list[Request] = []
    seen: list[int] = []
    ids, speakers = tokens.split(), utterances["speaker"].tolist()
    for rows in utterances.groupby("dialogue", sort=False).indices.values():
        dialogue = slice(rows[0], rows[-1] + 1)
        stream = join_dialogue(ids[dialogue], speakers[dialogue], context.join, vocabulary)
        pieces, starts = list(plan_pieces(stream, context)), set(stream.starts)
        requests += _windows(stream.tokens, pieces, vocabulary.start, ends=True)
        seen += [piece.start - piece.origin for piece in pieces if piece.start in starts]
    return requests, np.array(seen)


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


def score_utterances(network: "Network", vocabulary: Vocabulary, utterances: pd.DataFrame, context: Context) -> Scores:
    """Both passes over whole dialogues. The network's marked tokens are the vocabulary's boundaries."""
    tokens, unknown = vocabulary.tokenise(utterances["text"], spaced=context.spaced), None
    if vocabulary.unknown is not None:
        unknown = np.add.reduceat(tokens.ids == vocabulary.unknown, firsts_of(tokens.counts), dtype=int)
    alone = _alone(tokens, vocabulary, context.window)
    if context.context == "none":
        bits = network.surprisals(alone, tokens.ids, shared=len(alone))
        return Scores(tokens.word_sums(bits[:, 0]), tokens.counts, n_unknown=unknown)
    windows, seen = _in_context(tokens, vocabulary, utterances, context)
    ends = np.cumsum(tokens.counts)
    targets = np.append(tokens.ids, np.insert(tokens.ids, ends, 0))  # what follows an utterance has no target
    without, bits = np.split(network.surprisals(alone + windows, targets, shared=len(alone)), [len(tokens.ids)])
    after = ends + np.arange(len(ends))
    within = np.delete(bits, after, axis=0)
    in_context = tokens.word_sums(within[:, 0])
    corrected = in_context + _corrections(tokens, vocabulary.boundaries[tokens.ids], within[:, 1:], bits[after, 1])
    return Scores(tokens.word_sums(without[:, 0]), tokens.counts, in_context, corrected, seen, unknown)


def load_network(source: ModelSource, kind: str, options: DeviceOptions, longest: int) -> tuple["Network", Vocabulary]:
    """A causal or masked model's network and vocabulary, loaded once a process, however many threads ask."""
    with _LOADING:
        return _load_network(source, kind, options, longest)


@lru_cache(maxsize=1)
def _load_network(source: ModelSource, kind: str, options: DeviceOptions, longest: int) -> tuple["Network", Vocabulary]:
    from infotalk.models.neural.network import Network

    fresh = [load_model(source, kind)]
    vocabulary = Vocabulary(shared_tokenizer(source), len(fresh[0].get_input_embeddings().weight))
    marked = vocabulary.boundaries if kind == "causal" else np.zeros(0, bool)
    again = partial(load_model, source, kind)
    network = Network(
        lambda: fresh.pop() if fresh else again(), options, causal=kind == "causal", longest=longest, marked=marked
    )
    return network, vocabulary


@dataclass(frozen=True)
class CausalScorer:
    """A `Scorer` for a Hugging Face causal model."""

    source: ModelSource
    context: Context
    hardware: DeviceOptions
    chunk_words: int = 12_000

    @property
    def identity(self) -> dict[str, Any]:
        model = {"name": self.source.name, "kind": "causal", "revision": self.source.revision}
        return {**model, **asdict(self.context), "precision": self.hardware.precision}

    def score(self, utterances: pd.DataFrame) -> Scores:
        network, vocabulary = load_network(self.source, "causal", self.hardware, self.context.window)
        return score_utterances(network, vocabulary, utterances, self.context)


def causal_scorer(model: str, context: ContextOptions, hardware: DeviceOptions) -> CausalScorer:
    source = find_model(model)
    return CausalScorer(source, settle_context(context, source.max_positions), hardware)
