"""TextTiling (Hearst 1997), for any script and without a list of stop words."""

import numpy as np
from scipy import sparse

from infotalk.analyses.topics.stream import Stream
from infotalk.corpus.arrays import opens_run, ranges, run_first

SEQUENCE_WORDS, BLOCK_SEQUENCES = 20, 10
_APART = 4  # sequences between two boundaries, at least
_STOP_SHARE, _FEWEST_BLOCKS = 0.6, 5


def stop_words(talk: Stream) -> np.ndarray:
    """By word code: whether it is in most of the corpus's blocks, and so tells no topic from another."""
    blocks = np.arange(len(talk.words)) // (SEQUENCE_WORDS * BLOCK_SEQUENCES)
    present = sparse.csr_array((np.ones(len(blocks), bool), (blocks, talk.words)))
    n_blocks, n_forms = present.shape
    return np.bincount(present.indices, minlength=n_forms) > _STOP_SHARE * max(n_blocks, _FEWEST_BLOCKS)


def block_similarity(counts: sparse.csr_array, gaps: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The cosine between the word counts of the `widths` sequences before and after each gap."""
    edges, shape = np.append(0, np.cumsum(widths)), (len(gaps), counts.shape[0])
    before, after = (
        sparse.csr_array((np.ones(edges[-1]), ranges(first, widths), edges), shape) @ counts
        for first in (gaps - widths, gaps)
    )
    norms = np.sqrt(before.power(2).sum(axis=1) * after.power(2).sum(axis=1))
    return before.multiply(after).sum(axis=1) / np.maximum(norms, 1)


def depths(scores: np.ndarray, dialogues: np.ndarray) -> np.ndarray:
    """How far each score lies below the tops reached by climbing from it to the left and to the right."""

    def left_top(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
        return values[run_first(opens_run(owners) | (np.diff(values, prepend=0) > 0))]

    return left_top(scores, dialogues) + left_top(scores[::-1], dialogues[::-1])[::-1] - 2 * scores


def strongest_apart(places: np.ndarray, scores: np.ndarray, apart: int) -> np.ndarray:
    """The places kept when, from the highest score down, each rules out those closer than `apart`."""
    blocked: set[int] = set()
    kept = []
    for place in places[np.argsort(-scores, kind="stable")].tolist():
        if place not in blocked:
            kept.append(place)
            blocked.update(range(place - apart + 1, place + apart))
    return np.sort(np.array(kept, int))


def _smooth(scores: np.ndarray, dialogues: np.ndarray) -> np.ndarray:
    same = dialogues[1:] == dialogues[:-1]
    total = scores + np.append(0, scores[:-1] * same) + np.append(scores[1:] * same, 0)
    return total / (1 + np.append(0, same) + np.append(same, 0))


def _tile(talk: Stream, stop: np.ndarray) -> np.ndarray:
    starts, word_dialogue = talk.opens, np.repeat(talk.dialogue, talk.n_words)
    new_sequence = (np.arange(len(talk.words)) - run_first(opens_run(word_dialogue))) % SEQUENCE_WORDS == 0
    sequence_words = np.flatnonzero(new_sequence)
    counts = sparse.csr_array(
        (1.0 - stop[talk.words], talk.words.copy(), np.append(sequence_words, len(talk.words))),
        (len(sequence_words), len(stop)),
    )
    counts.eliminate_zeros()
    owner = word_dialogue[sequence_words]
    before = np.arange(len(owner)) - run_first(opens_run(owner))
    room = np.minimum(before, np.bincount(owner)[owner] - before)
    gaps = np.flatnonzero(before)
    if not len(gaps):
        return starts
    owner, room = owner[gaps], room[gaps]
    depth = depths(_smooth(block_similarity(counts, gaps, np.minimum(room, BLOCK_SEQUENCES)), owner), owner)
    n_gaps = np.bincount(owner)[owner]
    mean = np.bincount(owner, depth)[owner] / n_gaps
    sd = np.sqrt(np.bincount(owner, (depth - mean) ** 2)[owner] / n_gaps)
    # Blocks cut short by a dialogue's edge look dissimilar whatever they say.
    deep = (depth > np.maximum(mean - sd / 2, 1e-9)) & (room > np.clip(n_gaps // 10, 2, 5))
    cuts = sequence_words[strongest_apart(gaps[deep], depth[deep], _APART)]
    edges = np.append(talk.first_words, len(talk.words))
    following = np.searchsorted(edges, cuts)
    nearest = following - (cuts - edges[following - 1] < edges[following] - cuts)
    starts[nearest[nearest < len(starts)]] = True
    return starts


def texttiling(corpus: Stream) -> np.ndarray:
    """Whether each utterance starts a topic."""
    stop = stop_words(corpus)
    return np.concatenate([_tile(talk, stop) for talk in corpus.parts()])
