"""The windows in which a model reads a dialogue."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from infotalk.errors import OptionError
from infotalk.models.neural.joining import Dialogue, Stream
from infotalk.models.neural.tokens import Encoded
from infotalk.options.context import ContextOptions

WINDOW_CAP = 8192  # of the default: attention's cost grows with the square of the window
_WINDOW_WITHOUT_LIMIT = 2048  # a model that states no limit, such as BLOOM or Mamba, was seldom trained on more


@dataclass(frozen=True)
class Context:
    """`ContextOptions` with every default settled for one model."""

    context: int | str
    join: str
    window: int
    min_context: int | str


def settle_context(options: ContextOptions, limit: int | None, cap: int = WINDOW_CAP) -> Context:
    """Settle the options for a model that takes at most `limit` tokens."""
    window = options.window or min(cap, limit or _WINDOW_WITHOUT_LIMIT)
    if limit and window > limit:
        raise OptionError(f"--window is {window}, but this model takes at most {limit} tokens")
    least = window * 3 // 4 if options.min_context is None else options.min_context
    if isinstance(least, int) and least >= window:
        raise OptionError(f"--min-context is {least}; it must be below the window of {window} tokens, or max")
    return Context(options.context, options.join or "newline", window, least)


class Piece(NamedTuple):
    """What the model reads after its start token. The first `seen` tokens are context, and the rest are scored."""

    tokens: np.ndarray
    seen: int


class Reading(NamedTuple):
    """An utterance's tokens, and the pieces in which they are scored: one, unless they outgrow the window."""

    own: Encoded
    pieces: list[Piece]


def read_from(stream: Stream, line: int, origin: int) -> Reading:
    """An utterance that fits a window which begins at token `origin`."""
    return Reading(stream.own(line), [Piece(stream.tokens[origin : stream.ends[line]], stream.starts[line] - origin)])


def read_in_pieces(stream: Stream, line: int, room: int) -> Reading:
    """An utterance that may outgrow `room` tokens, in pieces that each see up to 3/4 of a window before them."""
    start, end, pieces = stream.starts[line], stream.ends[line], []
    overlap = min((room + 1) * 3 // 4, room - 1)
    while start < end:
        origin = max(start - overlap, 0)
        stop = min(origin + room, end)
        pieces.append(Piece(stream.tokens[origin:stop], start - origin))
        start = stop
    return Reading(stream.own(line), pieces)


def read_dialogue(dialogue: Dialogue, context: Context, room: int) -> Iterator[Reading]:
    """Each utterance in a window of `room` tokens, which never depends on what follows the utterance."""
    behind = 0
    for number in range(len(dialogue.lines)):
        reading, behind = read_next(dialogue, number, behind, context, room)
        yield reading


def read_next(dialogue: Dialogue, number: int, behind: int, context: Context, room: int) -> tuple[Reading, int]:
    """An utterance's reading, and how far before it its window begins. `behind` is that of the utterance before."""
    first = max(number - context.context, 0) if isinstance(context.context, int) else 0
    stream, line = dialogue.read(first, number), number - first
    start, end = stream.starts[line], stream.ends[line]
    if end - start > room:
        reading = read_in_pieces(stream, line, room)
        return reading, start - (end - len(reading.pieces[-1].tokens))
    origin = stream.starts[line - 1] - behind if line else -1
    if end <= room:
        origin = 0
    elif isinstance(context.min_context, str):
        origin = end - room
    elif end - origin > room or not 0 <= origin <= start - context.min_context:
        origin = _step(dialogue, first, number, context.min_context, room)
    # A window that begins at an utterance is a text of its own, whose first word may have other tokens.
    opener = _line_at(stream, origin, line)
    if opener and stream.leads[opener] == origin:
        opened = dialogue.read(first + opener, number)
        if opened.ends[line - opener] <= room:
            return read_from(opened, line - opener, 0), start - origin
    return read_from(stream, line, origin), start - origin


def _line_at(stream: Stream, token: int, last: int) -> int:
    return bisect_right(stream.leads, token, hi=last + 1) - 1


def _step(dialogue: Dialogue, first: int, number: int, least: int, room: int) -> int:
    """A moved window's first token: that of the latest utterance that leaves `least` context, if all of that fits."""
    stream, line = dialogue.read(first, number), number - first
    start, end = stream.starts[line], stream.ends[line]
    latest = max(start - least, end - room)
    for opener in range(_line_at(stream, latest, line), 0, -1):
        if end - stream.leads[opener] > room:
            break
        if dialogue.read(first + opener, number).starts[line - opener] >= start - latest:
            return stream.leads[opener]
    return latest
