"""TextTiling (Hearst 1997), for any script and without a list of stop words."""

import numpy as np
from scipy import sparse

from infotalk.analyses.topics.stream import Stream
from infotalk.corpus.arrays import opens_run, ranges, run_first

SEQUENCE_WORDS, BLOCK_SEQUENCES = 20, 10
_APART = 4  # sequences between two boundaries, at least
_STOP_SHARE = 0.6  # of blocks: a word in more of them is a stop word
_FEWEST_BLOCKS = 5  # a smaller corpus counts as having this many, or all of its words would be stop words


def stop_words(talk: Stream) -> np.ndarray:
    """For each word form, whether it is in most of the corpus's blocks, and so tells no topic from another."""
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
    """The mean of each score and those beside it in its dialogue."""
    same = dialogues[1:] == dialogues[:-1]
    total = scores + np.append(0, scores[:-1] * same) + np.append(scores[1:] * same, 0)
    return total / (1 + np.append(0, same) + np.append(same, 0))


def _deepest_gaps(counts: sparse.csr_array, dialogues: np.ndarray) -> np.ndarray:
    """The sequences that start a topic, from each sequence's word counts and its dialogue."""
    before = np.arange(len(dialogues)) - run_first(opens_run(dialogues))
    gaps = np.flatnonzero(before)
    if not len(gaps):
        return gaps
    room = np.minimum(before, np.bincount(dialogues)[dialogues] - before)[gaps]
    owner = dialogues[gaps]
    similarity = block_similarity(counts, gaps, np.minimum(room, BLOCK_SEQUENCES))
    depth = depths(_smooth(similarity, owner), owner)
    n_gaps = np.bincount(owner)[owner]
    mean = np.bincount(owner, depth)[owner] / n_gaps
    sd = np.sqrt(np.bincount(owner, (depth - mean) ** 2)[owner] / n_gaps)
    is_deep = depth > np.maximum(mean - sd / 2, 1e-9)  # Hearst's cut-off
    # Blocks cut short by a dialogue's edge look dissimilar whatever they say.
    has_room = room > np.clip(n_gaps // 10, 2, 5)
    return strongest_apart(gaps[is_deep & has_room], depth[is_deep & has_room], _APART)


def _tile(talk: Stream, is_stop_word: np.ndarray) -> np.ndarray:
    """Cut the talk into sequences of words, and move each boundary to the nearest start of an utterance."""
    word_dialogue = np.repeat(talk.dialogue, talk.n_words)
    into_dialogue = np.arange(len(talk.words)) - run_first(opens_run(word_dialogue))
    sequence_starts = np.flatnonzero(into_dialogue % SEQUENCE_WORDS == 0)
    counts = sparse.csr_array(
        (1.0 - is_stop_word[talk.words], talk.words.copy(), np.append(sequence_starts, len(talk.words))),
        (len(sequence_starts), len(is_stop_word)),
    )
    counts.eliminate_zeros()
    cuts = sequence_starts[_deepest_gaps(counts, word_dialogue[sequence_starts])]

    edges = np.append(talk.first_words, len(talk.words))
    following = np.searchsorted(edges, cuts)
    nearest = np.where(cuts - edges[following - 1] < edges[following] - cuts, following - 1, following)
    starts = talk.opens
    starts[nearest[nearest < len(starts)]] = True
    return starts


def texttiling(corpus: Stream) -> np.ndarray:
    """Whether each utterance starts a topic."""
    is_stop_word = stop_words(corpus)
    return np.concatenate([_tile(talk, is_stop_word) for talk in corpus.parts()])
