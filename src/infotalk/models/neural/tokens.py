"""Text to tokens, and tokens' bits back to words."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, takewhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from tokenizers import AddedToken
from tokenizers.models import BPE

from infotalk.corpus.arrays import firsts_of, ranges
from infotalk.corpus.words import word_spans
from infotalk.errors import ModelError

# Stands for the end token in a text. That token's own name may occur in a transcript, where it is only text.
END_MARK = "<end:5f0c9e7a41d3>"
_DOCUMENT_SEPARATORS = ("<|endoftext|>", "<|end_of_text|>")
_CHATML_MARKERS = ("<|im_start|>", "<|im_end|>")  # known without a template, which a hub model may keep in another file


class Encoded(NamedTuple):
    """A text's tokens, and for each the characters that it holds: a row of (start, stop)."""

    ids: np.ndarray
    spans: np.ndarray


@dataclass(frozen=True)
class Tokens:
    """Some utterances' tokens, end to end. Words are numbered across all of the utterances."""

    ids: np.ndarray
    counts: np.ndarray  # tokens in each utterance
    word_counts: np.ndarray
    first_word: np.ndarray  # the words that each token covers: several only in scripts without spaces
    last_word: np.ndarray

    @classmethod
    def of(cls, texts: pd.Series, encoded: Sequence[Encoded]) -> "Tokens":
        counts = np.array([len(one.ids) for one in encoded])
        if not counts.all():
            raise ModelError(
                f"the model's tokenizer drops all of {texts.iloc[counts.argmin()][:40]!r}. Use another model"
            )
        ids, spans = map(np.concatenate, zip(*encoded, strict=True))
        return cls(ids, counts, *_covered_words(texts, counts, spans))

    def word_sums(self, bits: np.ndarray) -> np.ndarray:
        """Tokens' bits summed by word. A token of several words is shared equally among them."""
        spread = self.last_word - self.first_word + 1
        return np.bincount(ranges(self.first_word, spread), np.repeat(bits / spread, spread), self.word_counts.sum())


class Vocabulary:
    """A Hugging Face tokenizer for a model of `size` embeddings, to which all text is only text.

    It takes the tokenizer over: calling that directly afterwards would undo the settings made here.
    `apart` is for a model that was trained on utterances tokenised one by one, after the start token by name.
    `named_start` is for one that was trained after that token even though it marks a chat's turns.
    """

    def __init__(self, tokenizer: Any, size: int, *, apart: bool = False, named_start: bool = False) -> None:
        self.tokenizer, self.size, self.apart = tokenizer, size, apart
        self.backend = tokenizer.backend_tokenizer  # not a copy: a multilingual one takes hundreds of megabytes
        self.backend.no_truncation()
        self.backend.no_padding()
        self.backend.encode_special_tokens = True
        self.unknown = None if tokenizer.unk_token_id in (tokenizer.eos_token_id, None) else tokenizer.unk_token_id
        self._gap = None if apart else self._keep_spans()
        self.special = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
        self.end = self._valid(tokenizer.eos_token_id, tokenizer.sep_token_id)[:1]
        # Encoded after a letter, since some tokenizers put a space before whatever comes first.
        self.newline = self.encode("a\n")[len(self.encode("a")) :] or self.end
        named = (self._valid(tokenizer.bos_token_id, tokenizer.cls_token_id) or self.end or self.newline)[:1]
        if not (apart or named_start):
            named = self._separator_for(named) or named
        self.start = named if apart else self._prepended() or named
        if not self.start:
            raise ModelError("the model's tokenizer has no start token, end token or newline. Use another model")

    def _keep_spans(self) -> int | None:
        """Give a token to each character outside the vocabulary. BPE would drop it, and shift all later tokens' spans.

        That is the unknown token, as in SentencePiece. Without one, the end token is returned, to be left out later.
        """
        model = self.backend.model
        name = self.tokenizer.eos_token if self.unknown is None else self.tokenizer.unk_token
        if not (isinstance(model, BPE) and name and self._valid(model.token_to_id(name))):
            return None
        model.unk_token = model.unk_token or name
        return model.token_to_id(name) if self.unknown is None else None

    def _valid(self, *ids: int | None) -> list[int]:
        return [one for one in ids if one is not None and one < self.size]

    def _separator_for(self, named: list[int]) -> list[int]:
        """The token between documents, if the named start marks a chat's turns: a model expects a role after that."""
        template = str(getattr(self.tokenizer, "chat_template", None) or "")
        names = [self.backend.id_to_token(token) for token in named]
        if not any(name in _CHATML_MARKERS or name in template for name in names if name not in _DOCUMENT_SEPARATORS):
            return []
        return self._valid(*map(self.backend.token_to_id, _DOCUMENT_SEPARATORS))[:1]

    def _prepended(self) -> list[int]:
        """What the tokenizer itself puts before a text. XGLM's is not the token that it names as its start."""
        framed = self.backend.encode("a")
        added = sum(takewhile(bool, framed.special_tokens_mask))
        return self._valid(*framed.ids[:added])

    def encode(self, text: str) -> list[int]:
        return [one for one in self.backend.encode(text, add_special_tokens=False).ids if one != self._gap]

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

    @cached_property
    def adds_space(self) -> bool:
        """Whether the tokenizer puts a space before a text."""
        return bool(self.boundaries[self.encode("a")[:1]].any())

    @cached_property
    def _marking(self) -> Any:
        """A copy of the tokenizer that treats END_MARK, and the text beside it, as it would its end token."""
        backend = deepcopy(self.backend)
        backend.encode_special_tokens = True
        end = backend.get_added_tokens_decoder().get(self.end[0], AddedToken(normalized=False))
        backend.add_tokens([AddedToken(END_MARK, lstrip=end.lstrip, rstrip=end.rstrip, normalized=end.normalized)])
        return backend

    def spell(self, texts: list[str], *, with_ends: bool = False) -> list[Encoded]:
        """Each text's tokens. `with_ends` reads END_MARK as the end token."""
        backend, spelt = self._marking if with_ends else self.backend, []
        mark = backend.token_to_id(END_MARK)
        for text, encoding in zip(texts, backend.encode_batch(texts, add_special_tokens=False), strict=True):
            ids, offsets = self._pieces(text, encoding)
            ids = [self.end[0] if one == mark else one for one in ids] if with_ends else ids
            if (highest := max(ids, default=0)) >= self.size:
                raise ModelError(
                    f"the tokenizer gives token {highest}, but the model has only {self.size}: they differ"
                )
            spelt.append(Encoded(np.array(ids, np.int64), np.array(offsets, np.int64).reshape(-1, 2)))
        return spelt

    def _pieces(self, text: str, encoding: Any) -> tuple[list[int], list[tuple[int, int]]]:
        """A SentencePiece vocabulary holds `<s>` as a piece too, so such text is spelt out."""
        ids, offsets = encoding.ids, encoding.offsets
        if self.special.isdisjoint(ids):
            return ids, offsets
        pieces = [
            (piece, span)
            for one, span in zip(ids, offsets, strict=True)
            if one != self._gap
            for piece in (chain(*map(self.encode, text[slice(*span)])) if one in self.special else [one])
        ]
        return [piece for piece, _ in pieces], [span for _, span in pieces]

    def tokenise(self, texts: pd.Series) -> Tokens:
        """Tokenise each text, which must have a word, by itself."""
        codes, distinct = pd.factorize(texts)
        spelt = self.spell(distinct.tolist())
        return Tokens.of(texts, [spelt[code] for code in codes])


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
