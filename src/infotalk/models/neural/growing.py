"""A dialogue that is scored as it is said, at a cost that stops growing once the window is full."""

from bisect import bisect_right

import numpy as np
import pandas as pd

from infotalk.models.neural.causal import CausalScorer, load_network, room_for_text, score_readings
from infotalk.models.neural.continuing import Continuing
from infotalk.models.neural.joining import Dialogue, Joiner, Line, Stream
from infotalk.models.neural.windows import read_next
from infotalk.models.scorer import Scores


def _spliced(stream: Stream, tail: Stream, joint: int) -> Stream:
    """`stream` up to its line `joint`, and then `tail` from its second line, which is that same one."""
    cut, skipped, shift = stream.leads[joint], tail.leads[1], stream.places[joint] - tail.places[1]

    def joined(name: str, by: int) -> list[int]:
        return [*getattr(stream, name)[:joint], *(one + by for one in getattr(tail, name)[1:])]

    return Stream(
        tokens=np.append(stream.tokens[:cut], tail.tokens[skipped:]),
        leads=joined("leads", cut - skipped),
        starts=joined("starts", cut - skipped),
        ends=joined("ends", cut - skipped),
        spans=np.vstack([stream.spans[:cut], tail.spans[skipped:] + shift]),
        places=joined("places", shift),
        runs_on=stream.runs_on[:joint] + tail.runs_on[1:],
    )


class _Growing(Dialogue):
    """A dialogue that is read only up to its latest line. What was read a line ago is not tokenised again."""

    def __init__(self, lines: list[Line], joiner: Joiner, before: dict[int, Stream]) -> None:
        super().__init__(lines, joiner)
        self.before, self.streams = before, dict[int, Stream]()  # by their first line

    def read(self, first: int, last: int) -> Stream:
        if first not in self.streams:
            before, joint = self.before.get(first), last - first - 1
            tail = self.joiner.stream(self.lines[last - 2 :]) if before and joint > 0 else None
            if before and tail and not (before.runs_on[joint - 1] or tail.runs_on[0]):
                self.streams[first] = _spliced(before, tail, joint)
            else:
                self.streams[first] = self.joiner.stream(self.lines[first:])
        return self.streams[first]


class Follower:
    """Scores one dialogue an utterance at a time, with the numbers that its `scorer` gives for the whole."""

    def __init__(self, scorer: CausalScorer) -> None:
        self.context = scorer.context
        network, vocabulary = load_network(scorer.source, "causal", scorer.hardware, self.context.window, few_rows=True)
        self.network, self.joiner = Continuing(network), Joiner(vocabulary, self.context.join)
        self.room = room_for_text(self.context, vocabulary)
        self.lines: list[Line] = []
        self.streams: dict[int, Stream] = {}
        self.behind = 0

    def score(self, utterances: pd.DataFrame) -> Scores:
        """Score the next utterance, which has words. If that fails, the dialogue stays as it was."""
        (text,), (speaker,) = utterances["text"], utterances["speaker"]
        if self.context.context == "none":
            return score_readings(self.network, self.joiner, self.room, utterances["text"], [])
        dialogue = _Growing([*self.lines, self.joiner.line(text, speaker)], self.joiner, self.streams)
        reading, behind = read_next(dialogue, len(self.lines), self.behind, self.context, self.room)
        scores = score_readings(self.network, self.joiner, self.room, utterances["text"], [reading])
        self.lines, self.streams, self.behind = dialogue.lines, dialogue.streams, behind
        self._forget()
        return scores

    def _forget(self) -> None:
        """Now and then, drop the lines that no window can reach any more."""
        first = min(self.streams)
        stream = self.streams[first]
        if len(stream.tokens) > 2 * self.room:
            # Two more lines stay, since a text's first line may have other tokens.
            first += max(bisect_right(stream.leads, stream.starts[-1] - self.room) - 3, 0)
        if first:
            self.lines, self.streams = self.lines[first:], {}
