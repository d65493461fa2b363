"""Utterances to tokens, and tokens' bits back to words."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from infotalk.corpus.arrays import firsts_of, ranges
from infotalk.corpus.words import word_spans
from infotalk.errors import ModelError


@dataclass(frozen=True)
class Tokens:
    """Some utterances' tokens, end to end. Words are numbered across all of the utterances."""

    ids: np.ndarray
    counts: np.ndarray  # tokens in each utterance
    word_counts: np.ndarray
    first_word: np.ndarray  # the words that each token covers: several only in scripts without spaces
    last_word: np.ndarray

    def split(self) -> list[np.ndarray]:
        return [self.ids[start:end] for start, end in pairwise([0, *np.cumsum(self.counts).tolist()])]

    def word_sums(self, bits: np.ndarray) -> np.ndarray:
        """Tokens' bits summed by word. A token of several words is shared equally among them."""
        spread = self.last_word - self.first_word + 1
        return np.bincount(ranges(self.first_word, spread), np.repeat(bits / spread, spread), self.word_counts.sum())


class Vocabulary:
    """A Hugging Face tokenizer for a model of `size` embeddings, to which all text is only text.

    It takes the tokenizer over: calling that directly afterwards would undo the settings made here.
    """

    def __init__(self, tokenizer: Any, size: int) -> None:
        self.tokenizer, self.size = tokenizer, size
        self.backend = tokenizer.backend_tokenizer  # not a copy: a multilingual one takes hundreds of megabytes
        self.backend.no_truncation()
        self.backend.no_padding()
        self.backend.encode_special_tokens = True
        self.unknown = None if tokenizer.unk_token_id in (tokenizer.eos_token_id, None) else tokenizer.unk_token_id
        self.special = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
        self.end = self._valid(tokenizer.eos_token_id, tokenizer.sep_token_id)
        # Encoded after a letter, since some tokenizers put a space before whatever comes first.
        self.newline = self.encode("a\n")[len(self.encode("a")) :] or self.end
        self.start = (self._valid(tokenizer.bos_token_id, tokenizer.cls_token_id) or self.end or self.newline)[:1]

    def _valid(self, *ids: int | None) -> list[int]:
        return [one for one in ids if one is not None and one < self.size][:1]

    def encode(self, text: str) -> list[int]:
        return list(self.backend.encode(text, add_special_tokens=False).ids)

    @cached_property
    def boundaries(self) -> np.ndarray:
        """Which tokens end the word before them: those that begin with white space, and the end token."""
        anchor = self.encode("a")
        skip = len(self.backend.decode(anchor))
        pairs = [[*anchor, one] for one in range(min(self.size, self.backend.get_vocab_size()))]
        flags = np.zeros(self.size, bool)
        flags[: len(pairs)] = [text[skip : skip + 1].isspace() for text in self.backend.decode_batch(pairs)]
        flags[self.end] = True
        return flags

    def _pieces(self, text: str, encoding: Any) -> tuple[list[int], list[tuple[int, int]]]:
        """A SentencePiece vocabulary holds `<s>` as a piece too, so such text is spelt out."""
        ids, offsets = encoding.ids, encoding.offsets
        if self.special.isdisjoint(ids):
            return ids, offsets
        pieces = [
            (piece, span)
            for one, span in zip(ids, offsets, strict=True)
            for piece in (chain(*map(self.encode, text[slice(*span)])) if one in self.special else [one])
        ]
        return [piece for piece, _ in pieces], [span for _, span in pieces]

    def tokenise(self, texts: pd.Series, *, spaced: bool = False) -> Tokens:
        """Tokenise each text, which must have a word, by itself. `spaced` puts a space before it."""
        lead = " " if spaced and not self.boundaries[self.encode("a")[0]] else ""
        codes, distinct = pd.factorize(lead + texts)
        strings = distinct.tolist()
        encoded = list(map(self._pieces, strings, self.backend.encode_batch(strings, add_special_tokens=False)))
        lengths = np.array([len(ids) for ids, _ in encoded])
        if not lengths.all():
            raise ModelError(
                f"the model's tokenizer drops all of {strings[lengths.argmin()][:40]!r}. Use another model"
            )
        counts = lengths[codes]
        index = ranges(firsts_of(lengths)[codes], counts)
        ids = np.fromiter(chain.from_iterable(ids for ids, _ in encoded), np.int64)[index]
        if ids.max() >= self.size:
            raise ModelError(f"the tokenizer gives token {ids.max()}, but the model has only {self.size}: they differ")
        spans = chain.from_iterable(chain.from_iterable(offsets for _, offsets in encoded))
        offsets = np.fromiter(spans, np.int64).reshape(-1, 2)[index] - len(lead)
        return Tokens(ids, counts, *_covered_words(texts, counts, offsets))


def _covered_words(texts: pd.Series, counts: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, ...]:
    """Words per text, and each token's first and last word. The space before a word belongs to it."""
    spans, word_counts = word_spans(texts)
    padded = pc.utf8_length(spans).to_numpy()
    ends = firsts_of(padded) + pc.utf8_length(pc.utf8_rtrim_whitespace(spans)).to_numpy()
    last = np.repeat(np.cumsum(word_counts) - 1, counts)
    first = last - np.repeat(word_counts, counts) + 1
    base = firsts_of(padded)[first]
    covered = (np.searchsorted(ends, base + at, "right") for at in (offsets[:, 0], (offsets - [0, 1]).max(1)))
    return word_counts, *(np.clip(words, first, last) for words in covered)
