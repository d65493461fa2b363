"""A dialogue as one stream of tokens, and the windows in which a model reads it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from infotalk.errors import OptionError
from infotalk.models.neural.tokens import Vocabulary
from infotalk.options.score import ContextOptions

DEFAULT_WINDOW = 1024


@dataclass(frozen=True)
class Context:
    """`ContextOptions` with every default settled for one model."""

    context: int | str
    join: str
    window: int
    min_context: int | str

    @property
    def spaced(self) -> bool:
        """Whether an utterance follows a space, which tokenizers make part of its first token."""
        return self.join in ("space", "speaker")


def settle_context(options: ContextOptions, limit: int | None) -> Context:
    """Settle the options for a model that takes at most `limit` tokens."""
    window = options.window or min(DEFAULT_WINDOW, limit or DEFAULT_WINDOW)
    if limit and window > limit:
        raise OptionError(f"--window is {window}, but this model takes at most {limit} tokens")
    least = window * 3 // 4 if options.min_context is None else options.min_context
    if isinstance(least, int) and least >= window:
        raise OptionError(f"--min-context is {least}; it must be below the window of {window} tokens, or max")
    return Context(options.context, options.join or "newline", window, least)


class Stream(NamedTuple):
    """A dialogue's tokens. Utterance i is `tokens[starts[i]:ends[i]]`; its speaker's label begins at `leads[i]`."""

    tokens: np.ndarray
    leads: list[int]
    starts: list[int]
    ends: list[int]


def join_dialogue(
    utterances: Sequence[np.ndarray], speakers: Sequence[str], join: str, vocabulary: Vocabulary
) -> Stream:
    """Join utterances' tokens, each followed by the separator. The start token is not included."""
    separator = {"space": [], "eos": vocabulary.end}.get(join, vocabulary.newline)
    if join != "space" and not separator:
        raise OptionError(f"--join {join} needs a token that this model lacks. Use --join space")
    labels = {name: vocabulary.encode(f"{name}:") if join == "speaker" else [] for name in set(speakers)}
    tokens: list[int] = []
    leads, starts, ends = [], [], []
    for ids, speaker in zip(utterances, speakers, strict=True):
        leads.append(len(tokens))
        tokens += labels[speaker]
        starts.append(len(tokens))
        tokens += ids.tolist()
        ends.append(len(tokens))
        tokens += separator
    return Stream(np.array(tokens, np.int64), leads, starts, ends)


class Piece(NamedTuple):
    """The stream's tokens `start:end`, scored after the start token and the tokens from `origin` on."""

    origin: int
    start: int
    end: int
    is_last: bool  # of its utterance


def plan_pieces(stream: Stream, context: Context) -> Iterator[Piece]:
    """Where each utterance's window begins. That never depends on what follows the utterance."""
    room, origin = context.window - 1, 0
    for number, (start, end) in enumerate(zip(stream.starts, stream.ends, strict=True)):
        earliest = stream.leads[max(number - context.context, 0)] if isinstance(context.context, int) else 0
        if end - start > room:
            pieces = list(long_pieces(earliest, start, end, context.window))
            yield from pieces
            origin = pieces[-1].origin
            continue
        if end - earliest <= room:
            origin = earliest
        elif isinstance(context.min_context, str):
            origin = end - room
        elif end - origin > room or not earliest <= origin <= start - context.min_context:
            latest = max(start - context.min_context, end - room)
            lead = stream.leads[bisect_right(stream.leads, latest) - 1]
            origin = lead if end - lead <= room else latest
        yield Piece(origin, start, end, True)


def long_pieces(earliest: int, start: int, end: int, window: int) -> Iterator[Piece]:
    """An utterance longer than the window, in pieces that each see up to 3/4 of a window before them."""
    overlap = min(window * 3 // 4, window - 2)
    while start < end:
        origin = max(earliest, start - overlap)
        stop = min(origin + window - 1, end)
        yield Piece(origin, start, stop, stop == end)
        start = stop
