"""Scoring with an n-gram: each utterance alone and, with a memory, after its dialogue so far."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import firsts_of, opens_run
from infotalk.models.ngram.memory import (
    SPAN,
    Reach,
    Recalled,
    Weights,
    best_weights,
    components,
    reach_before,
    recall,
    recall_next,
)
from infotalk.models.ngram.model import BITS_PER_LOG10, END, START, UNKNOWN, Ngram, framed
from infotalk.models.scorer import Scores
from infotalk.models.vocabulary import ngram_forms, written_words

_MOST_HELD_OUT = 5000  # utterances; three weights are known well enough long before that


class _Talk:
    """Utterances as one stream of tokens, each utterance's words and then its end, with the n-gram's log10 of each."""

    def __init__(self, model: Ngram, texts: pd.Series) -> None:
        numbers, self.counts = model.encode_openly(texts)
        stream = framed(numbers, self.counts, ends=True)
        is_start, is_unknown = stream == START, stream >= len(model.vocabulary)
        self.log10 = model.log10(np.where(is_unknown, UNKNOWN, stream), is_start)[~is_start]
        self.tokens, self.is_unknown, self.lengths = stream[~is_start], is_unknown[~is_start], self.counts + 1
        self.is_word = self.tokens != END

    @property
    def bits_alone(self) -> np.ndarray:
        return self.log10[self.is_word] * BITS_PER_LOG10

    def components(self, blocks: Iterable[Recalled]) -> Iterator[np.ndarray]:
        start = 0
        for recalled in blocks:
            block = slice(start, start + len(recalled.is_remembered))
            start = block.stop
            yield components(10 ** self.log10[block], self.is_unknown[block], recalled)

    def recall(self, opens: np.ndarray, reach: Reach) -> Iterator[Recalled]:
        return recall(self.tokens, self.lengths, opens, reach)

    def bits_after(self, blocks: Iterable[Recalled], heard: np.ndarray, weights: Weights) -> np.ndarray:
        """Each word's bits. Where no tokens were `heard` they are those of the n-gram alone, to the last digit."""
        shares = np.array(weights)[:, None]
        mixed = np.concatenate([(shares * block).sum(axis=0) for block in self.components(blocks)])
        return np.where(np.repeat(heard > 0, self.counts), -np.log2(mixed[self.is_word]), self.bits_alone)

    def scores(self, in_context: np.ndarray | None = None, heard: np.ndarray | None = None) -> Scores:
        unknown = np.add.reduceat(self.is_unknown, firsts_of(self.lengths), dtype=np.int64)
        return Scores(self.bits_alone, self.counts, bits_context=in_context, context_tokens=heard, n_unknown=unknown)


def fit_memory(model: Ngram, held_out: pd.DataFrame) -> Weights:
    """The weights of a model's memory, from utterances (`dialogue`, `text`) that it was trained without."""
    held_out = held_out.iloc[:_MOST_HELD_OUT]
    if held_out.empty:
        return best_weights(np.zeros((len(Weights._fields), 0)))
    talk, opens = _Talk(model, held_out["text"]), opens_run(held_out["dialogue"])
    blocks = talk.recall(opens, reach_before(talk.lengths, opens, "all"))
    return best_weights(np.hstack(list(talk.components(blocks))))


@dataclass(frozen=True)
class NgramScorer:
    """A `Scorer` for an n-gram. Without `weights` it has no memory, and scores each utterance only by itself."""

    model: Ngram
    identity: dict[str, Any]
    weights: Weights | None = None
    context: int | str = "all"
    chunk_words: int = 1_000_000

    def score(self, utterances: pd.DataFrame) -> Scores:
        talk = _Talk(self.model, utterances["text"])
        if self.weights is None or self.context == "none":
            return talk.scores()
        opens = opens_run(utterances["dialogue"])
        reach = reach_before(talk.lengths, opens, self.context)
        heard = reach.stop - reach.start
        return talk.scores(talk.bits_after(talk.recall(opens, reach), heard, self.weights), heard)

    def bits_in_place_of(self, utterances: pd.DataFrame, others: np.ndarray) -> list[np.ndarray]:
        """Each utterance's bits alone, after its own context, and after that of the row which `others` names for it.

        The longer of the two contexts is cut to the tokens of the shorter.
        """
        talk, opens = _Talk(self.model, utterances["text"]), opens_run(utterances["dialogue"])
        reach = reach_before(talk.lengths, opens, self.context)
        heard = np.minimum(reach.stop - reach.start, (reach.stop - reach.start)[others])

        def bits_until(stop: np.ndarray) -> np.ndarray:
            assert self.weights is not None
            return talk.bits_after(talk.recall(opens, Reach(stop - heard, stop)), heard, self.weights)

        by_word = talk.bits_alone, bits_until(reach.stop), bits_until(reach.stop[others])
        return [np.add.reduceat(bits, firsts_of(talk.counts)) for bits in by_word]


class NgramFollower:
    """Scores one dialogue an utterance at a time, with the numbers that its `scorer` gives for the whole."""

    def __init__(self, scorer: NgramScorer) -> None:
        self.scorer = scorer
        self.tokens = np.array([END], np.int64)  # those in reach, and the one before them
        self.lengths: deque[int] = deque(maxlen=min(scorer.context, SPAN) if isinstance(scorer.context, int) else SPAN)

    def score(self, utterances: pd.DataFrame) -> Scores:
        """Score the next utterance, which has words. If that fails, the dialogue stays as it was."""
        talk, weights = _Talk(self.scorer.model, utterances["text"]), self.scorer.weights
        if weights is None or self.scorer.context == "none":
            return talk.scores()
        tokens, heard = talk.tokens.astype(np.int64), np.array([len(self.tokens) - 1])
        if talk.is_unknown.any():  # such a word's number holds only within one call, so its hash stands for it
            written, places, _ = written_words(utterances["text"])
            forms = ngram_forms(written).take(places[talk.is_unknown[:-1]])
            tokens[talk.is_unknown] = [hash(form) for form in forms.to_pylist()]
        recalled = recall_next(tokens, heard=self.tokens[1:], before_heard=self.tokens[0])
        scores = talk.scores(talk.bits_after([recalled], heard, weights), heard)
        self.lengths.append(len(tokens))
        self.tokens = np.append(self.tokens, tokens)[-1 - min(sum(self.lengths), SPAN) :]
        return scores
