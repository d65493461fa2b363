"""A dialogue as one text, and which of that text's tokens belong to each utterance.

Tokenizers do not respect an utterance's edges: Qwen's has `.\\n` as one token, and Llama 2's marks a word at the
start of a text but not after a newline. So the text is joined first and tokenised after.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import firsts_of
from infotalk.errors import OptionError
from infotalk.models.neural.tokens import END_MARK, Encoded, Vocabulary


class Line(NamedTuple):
    """An utterance as it is written. Its `text` has the space before it, if the join puts one."""

    label: str
    text: str
    separator: str


class Stream(NamedTuple):
    """Some lines' tokens. Line i begins at `leads[i]`, and its utterance is charged `tokens[starts[i]:ends[i]]`.

    Those are the tokens that hold any of its text, even if they hold the separator too.
    """

    tokens: np.ndarray
    leads: list[int]
    starts: list[int]
    ends: list[int]
    spans: np.ndarray  # each token's characters
    places: list[int]  # the character at which each utterance begins
    runs_on: list[bool]  # whether a token reaches from the line into the next

    def own(self, line: int) -> Encoded:
        """An utterance's tokens, with their places in its own text."""
        own = slice(self.starts[line], self.ends[line])
        return Encoded(self.tokens[own], self.spans[own] - self.places[line])


class Joiner:
    """Writes utterances as `--join` says, and tokenises what it wrote."""

    def __init__(self, vocabulary: Vocabulary, join: str) -> None:
        if join == "eos" and not vocabulary.end:
            raise OptionError("--join eos needs an end token, which this model lacks. Use --join newline")
        self.vocabulary, self.join = vocabulary, join
        self.space = " " if join in ("space", "speaker") else ""
        self.separator = {"space": "", "eos": END_MARK}.get(join, "\n")

    def line(self, text: str, speaker: str | None = None) -> Line:
        label = f"{speaker}:" if self.join == "speaker" and speaker is not None else ""
        return Line(label, self.space + text, self.separator)

    def dialogues(self, utterances: pd.DataFrame) -> list["Dialogue"]:
        lines = list(map(self.line, utterances["text"], utterances["speaker"]))
        groups = utterances.groupby("dialogue", sort=False).indices.values()
        return [Dialogue([lines[row] for row in rows], self) for rows in groups]

    def encode(self, parts: Sequence[str]) -> Encoded:
        """The tokens of the text that these labels, utterances and separators make."""
        if not self.vocabulary.apart:
            return self._spell("".join(parts))
        parts = [part for part in parts if part]
        spelt = [self._newline() if part == "\n" else self._spell(part) for part in parts]
        shifts = firsts_of(np.array([len(part) for part in parts]))
        spans = [one.spans + shift for one, shift in zip(spelt, shifts, strict=True)]
        return Encoded(np.concatenate([one.ids for one in spelt]), np.concatenate(spans))

    def _newline(self) -> Encoded:
        ids = np.array(self.vocabulary.newline, np.int64)
        return Encoded(ids, np.tile([0, 1], (len(ids), 1)))

    def _spell(self, text: str) -> Encoded:
        # A tokenizer that puts a space before every text must not get a second one.
        skip = int(text[:1] == self.space and self.vocabulary.adds_space)
        ((ids, spans),) = self.vocabulary.spell([text[skip:]], with_ends=self.join == "eos")
        return Encoded(ids, spans + skip)

    def stream(self, lines: Sequence[Line]) -> Stream:
        parts = list(chain.from_iterable(lines))
        tokens, spans = self.encode(parts)
        # Some tokenizers trim spaces off a span, which leaves a lone space's span empty and out of order.
        opens = np.minimum.accumulate(spans[::-1, 0])[::-1]
        closes = np.maximum.accumulate(np.maximum(spans[:, 1], spans[:, 0] + 1))
        edges = firsts_of(np.array([len(part) for part in parts]))
        labels, texts, separators = edges[::3], edges[1::3], edges[2::3]
        places = texts + len(self.space)
        leads, ends = np.searchsorted(closes, labels, "right"), np.searchsorted(opens, separators)
        # The space before an utterance is its own, unless that is the end of an earlier token.
        starts = np.minimum(np.searchsorted(opens, texts), np.searchsorted(closes, places, "right"))
        runs_on = np.searchsorted(opens, labels[1:]) > leads[1:]
        return Stream(
            tokens, leads.tolist(), starts.tolist(), ends.tolist(), spans, places.tolist(), [*runs_on.tolist(), False]
        )


class Dialogue:
    """A dialogue's lines, of which any run can be read as a text of its own."""

    def __init__(self, lines: list[Line], joiner: Joiner) -> None:
        self.lines, self.joiner = lines, joiner
        self._ahead = lru_cache(maxsize=4)(lambda first, stop: joiner.stream(lines[first:stop]))

    def read(self, first: int, last: int) -> Stream:
        """A stream that, up to the end of utterance `last`, has the tokens of lines `first` to `last` as one text.

        It may go on beyond, so that one pass of the tokenizer serves many utterances. But what follows an
        utterance must not change its tokens: where it would, the text stops at that utterance.
        """
        line = last - first
        stream = self._ahead(first, first + (1 << line.bit_length()) if first else len(self.lines))
        if stream.runs_on[line]:
            near = self.joiner.stream(self.lines[max(first, last - 1) : last + 1])
            if not all(map(np.array_equal, near.own(-1), stream.own(line))):
                return self.joiner.stream(self.lines[first : last + 1])
        return stream
