"""Signs, in any language, that an utterance starts a topic. Each is an array with a value per utterance."""

from dataclasses import dataclass

import numpy as np

from infotalk.analyses.topics.stream import Stream
from infotalk.corpus.arrays import opens_run, run_first
from infotalk.stats.lines import centred, z_scores

MEMORY_WORDS, CACHE_SHARE = 100, 0.2
_FLOOR_ROWS, _FLOOR_SPEAKERS = 12, 8
_SHORT_MEMORY_WORDS = 15
_BACKCHANNEL_WORDS, _USUAL_BACKCHANNELS = 2, 0.3  # of utterances, in spoken conversation
_LONGEST_PAUSE, _LARGEST_Z = 5.0, 3.0


class Windows:
    """Sums over each utterance's neighbours, which stop at its dialogue's edges."""

    def __init__(self, talk: Stream) -> None:
        self.rows, self.first = np.arange(len(talk.dialogue)), run_first(talk.opens)
        self.end = self.first + np.bincount(talk.dialogue)[talk.dialogue]

    def mean(self, values: np.ndarray, start: int, stop: int) -> np.ndarray:
        """The mean from `start` to `stop` rows on, both included, with 0 beyond the edges."""
        totals = np.cumulative_sum(values, axis=0, include_initial=True)
        low, high = (np.clip(self.rows + shift, self.first, self.end) for shift in (start, stop + 1))
        return (totals[high] - totals[low]) / (stop - start + 1)

    def before(self, values: np.ndarray) -> np.ndarray:
        """Each utterance's predecessor's value."""
        return np.roll(values, 1) * (self.rows > self.first)

    def above_neighbours(self, values: np.ndarray) -> np.ndarray:
        """How far each value stands above the mean of the two beside it. A dialogue's first value counts as 0."""
        inner = values * (self.rows > self.first)
        return 1.5 * (inner - self.mean(inner, -1, 1)) * (self.rows > self.first)


@dataclass(frozen=True)
class Chains:
    """Each word's chain, which is all uses of its form in its dialogue, and the links between successive uses."""

    chain: np.ndarray
    earlier: np.ndarray
    later: np.ndarray


def chains(talk: Stream) -> Chains:
    # With its place packed into each key, a plain sort is stable, and several times faster than argsort.
    keys, order = np.divmod(
        np.sort(talk.words.astype(np.int64) * len(talk.words) + np.arange(len(talk.words))), len(talk.words)
    )
    starts = opens_run(keys) | opens_run(np.repeat(talk.dialogue, talk.n_words)[order])
    chain = np.empty(len(order), np.int32)
    chain[order] = np.cumsum(starts) - 1
    return Chains(chain, order[:-1][~starts[1:]], order[1:][~starts[1:]])


def remembered(links: Chains, memory: int = MEMORY_WORDS) -> np.ndarray:
    """The chance that a fading memory of recent words gives to the later word of each link."""
    return CACHE_SHARE * np.exp((links.earlier - links.later) / memory) / memory


def z_in_dialogue(values: np.ndarray, talk: Stream) -> np.ndarray:
    """Z-scores within each dialogue, held within 3."""
    return np.clip(z_scores(values.astype(float), talk.dialogue), -_LARGEST_Z, _LARGEST_Z)


def spokenness(talk: Stream) -> np.ndarray:
    """From 0, in a dialogue of whole turns, to 1, in one with as many backchannels as spoken conversation has."""
    short = np.bincount(talk.dialogue, talk.n_words <= _BACKCHANNEL_WORDS) / np.bincount(talk.dialogue)
    return np.minimum(short / _USUAL_BACKCHANNELS, 1)[talk.dialogue]


def _links_cut(talk: Stream, links: Chains, rates: np.ndarray, memory: int) -> tuple[np.ndarray, np.ndarray]:
    """The strength of the links that cross each utterance's start, and what each word adds to that strength."""
    strength = np.log1p(remembered(links, memory) / rates[talk.words[links.later]])
    gain = np.zeros(len(talk.words))
    gain[links.earlier] = strength
    gain[links.later] -= strength
    cut = np.cumulative_sum(np.bincount(talk.owners, gain), include_initial=True)[:-1]
    return np.where(cut > 1e-6, cut, 0), gain


def _bunching(talk: Stream, links: Chains, rates: np.ndarray) -> np.ndarray:
    """How much closer a dialogue's repeats of rarer words come than at random. Talk on one subject has little of it."""
    earlier, later = talk.owners[links.earlier], talk.owners[links.later]
    apart = earlier < later
    chain, dialogue, sizes = links.chain[links.later][apart], talk.dialogue[later][apart], np.bincount(talk.dialogue)
    uses, gaps = np.bincount(chain)[chain] + 1, (later - earlier)[apart] - 0.5
    # The chance of a wider gap, were the word's uses strewn evenly. It would then be 1/2 on average.
    wider = (1 - gaps / sizes[dialogue]) ** uses
    rarity = np.log1p(CACHE_SHARE / MEMORY_WORDS / rates[talk.words[links.later][apart]])
    excess, total = (np.bincount(dialogue, one, len(sizes)) for one in (rarity * (wider - 0.5), rarity))
    return 5 * (excess / (total + 2))[talk.dialogue]


def lexical(talk: Stream, links: Chains, rates: np.ndarray, windows: Windows) -> dict[str, np.ndarray]:
    """How much repetition a boundary would cut, and where words that go on to be repeated come in.

    A link's strength is the log of how much likelier a fading memory of recent words makes the repeat
    than the word's rate in the corpus does. So common words count for little, without a list of them.
    """
    cut, gain = _links_cut(talk, links, rates, MEMORY_WORDS)
    near_cut = _links_cut(talk, links, rates, _SHORT_MEMORY_WORDS)[0]
    # Near a dialogue's edge there is room for fewer links.
    before = talk.first_words - talk.first_words[windows.first]
    after = np.bincount(talk.dialogue, talk.n_words)[talk.dialogue] - before
    room = np.expm1(-before / MEMORY_WORDS) * np.expm1(-after / MEMORY_WORDS)
    usual = np.bincount(talk.dialogue, cut) / np.maximum(np.bincount(talk.dialogue, room), 1e-9)
    fresh = z_in_dialogue(np.sqrt(np.bincount(talk.owners, np.maximum(gain, 0))), talk)
    relative = np.log((cut / np.maximum(usual, 1e-9)[talk.dialogue] + 0.1) / (room + 0.1))
    return {
        "links_cut": relative,
        "links_cut_dip": relative - windows.mean(relative, -2, 2),
        "near_links_cut": z_in_dialogue(np.log1p(near_cut), talk),
        "near_edge": 1 - room,
        "bunching": _bunching(talk, links, rates),
        "new_words_here": fresh,
        "new_words": windows.mean(fresh, 0, 2),
        "new_words_before": windows.mean(fresh, -10, -1),
    }


def _floor_change(talk: Stream, windows: Windows) -> np.ndarray:
    """How much the speakers' shares of the words differ before and after."""
    pair = np.unique(talk.dialogue * (talk.speaker.max() + 2) + talk.speaker, return_inverse=True)[1]
    seat = (pair - np.minimum.reduceat(pair, np.flatnonzero(talk.opens))[talk.dialogue]) % _FLOOR_SPEAKERS
    said = (seat[:, None] == np.arange(seat.max() + 1)) * talk.n_words[:, None]
    before, after = windows.mean(said, -_FLOOR_ROWS, -1), windows.mean(said, 0, _FLOOR_ROWS - 1)
    totals = before.sum(axis=1, keepdims=True)
    return np.abs(before / np.maximum(totals, 1e-9) - after / after.sum(axis=1, keepdims=True)).sum(axis=1)


def turn_shape(talk: Stream, windows: Windows) -> dict[str, np.ndarray]:
    """A topic tends to end in short, alternating turns and silence, and the next to open with a long turn."""
    length, changes = z_in_dialogue(np.log(talk.n_words), talk), z_in_dialogue(opens_run(talk.speaker), talk)
    pause = z_in_dialogue(np.nan_to_num(np.log1p(np.clip(talk.pause, 0, _LONGEST_PAUSE))), talk)
    return {
        "length": length,
        "length_after": windows.mean(length, 0, 8),
        "length_before": windows.mean(length, -10, -1),
        "first_speaker": centred(1.0 * (talk.speaker == talk.speaker[windows.first]), talk.dialogue),
        "question": (asks := centred(1.0 * talk.asks, talk.dialogue)),
        "question_before": windows.before(asks),
        "alternation": windows.mean(changes, -2, 0) - windows.mean(changes, 1, 8),
        "floor_change": z_in_dialogue(_floor_change(talk, windows), talk),
        "pause": pause,
        "pause_before": windows.mean(pause, -6, -1),
    }
