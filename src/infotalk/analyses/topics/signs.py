"""Signs, in any language, that an utterance starts a topic. Each is an array with a value for every utterance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from infotalk.analyses.topics.stream import Stream
from infotalk.corpus.arrays import opens_run, run_first
from infotalk.stats.lines import centred, z_scores

# In most labelled corpora, from 12 utterances a dialogue to 560, a dialogue of n has about 0.7 √n changes of topic.
# Labels that follow a meeting's agenda, as AMI's do, give a quarter as many or fewer.
_CHANGES_PER_ROOT = 0.7
_SHORTEST_TOPIC = 4  # utterances, on average
NEARBY = 1 / 4  # of a topic's length: how far repetition and meaning are followed, and how far apart boundaries stay
_CACHE_SHARE = 0.2  # of words, taken to come from a memory of recent words
_FEW_LINKS = 0.1  # of the usual strength. It keeps the logarithm finite where no link is cut.
_BACKCHANNEL_WORDS = 2
_USUAL_BACKCHANNELS = 0.3  # of utterances, in spoken conversation
_LONGEST_PAUSE = 5.0  # seconds. A longer one says no more.
_LARGEST_Z = 3.0
_FULL_WORDS = 12  # a shorter utterance says less of the subject, and counts for less
_FADED = 1e-3  # the weight at which an utterance no longer counts
_FLOOR_ROWS = 7  # the utterances over which a speaker may hold the floor
# Both sets of distances have two even ones and an odd one, so that speakers who alternate are compared alike.
_NEAR_LAGS, _FAR_LAGS = (2, 3, 4), (10, 11, 12)
_CLEAR_Z = 3.0


def usual_topic_length(talk: Stream) -> np.ndarray:
    """For each dialogue, the utterances that a topic is expected to last before anything is known of the talk."""
    return np.maximum(np.sqrt(np.bincount(talk.dialogue)) / _CHANGES_PER_ROOT, _SHORTEST_TOPIC)


class Windows:
    """Each utterance's neighbours, which stop at its dialogue's edges."""

    def __init__(self, talk: Stream) -> None:
        self.rows = np.arange(len(talk.dialogue))
        self.first = run_first(talk.opens)
        self.end = self.first + np.bincount(talk.dialogue)[talk.dialogue]

    def mean(self, values: np.ndarray, start: int, stop: int) -> np.ndarray:
        """The mean from `start` to `stop` rows on, both included, with 0 beyond the edges."""
        totals = np.cumulative_sum(values, include_initial=True)
        low = np.clip(self.rows + start, self.first, self.end)
        high = np.clip(self.rows + stop + 1, self.first, self.end)
        return (totals[high] - totals[low]) / (stop - start + 1)

    def before(self, values: np.ndarray) -> np.ndarray:
        """The value of the utterance before, or 0 if there is none."""
        return np.where(self.rows > self.first, np.roll(values, 1), 0)

    def above_neighbours(self, values: np.ndarray) -> np.ndarray:
        """How far each value stands above the mean of the two beside it. A dialogue's first value counts as 0."""
        inner = np.where(self.rows > self.first, values, 0)
        return np.where(self.rows > self.first, 1.5 * (inner - self.mean(inner, -1, 1)), 0)


@dataclass(frozen=True)
class Chains:
    """Each word's chain, which is all uses of its form in its dialogue, and the links between successive uses."""

    chain: np.ndarray
    earlier: np.ndarray  # for each link, the places of its two words
    later: np.ndarray


def chains(talk: Stream) -> Chains:
    size = len(talk.words)
    # With its place packed into each key, a plain sort is stable, and several times faster than argsort.
    forms, places = np.divmod(np.sort(talk.words.astype(np.int64) * size + np.arange(size)), size)
    starts = opens_run(forms) | opens_run(np.repeat(talk.dialogue, talk.n_words)[places])
    chain = np.empty(size, np.int32)
    chain[places] = np.cumsum(starts) - 1
    return Chains(chain, earlier=places[:-1][~starts[1:]], later=places[1:][~starts[1:]])


def _z_in_dialogue(values: np.ndarray, talk: Stream) -> np.ndarray:
    return np.clip(z_scores(values.astype(float), talk.dialogue), -_LARGEST_Z, _LARGEST_Z)


def _z_in_corpus(values: np.ndarray, corpus: Stream) -> np.ndarray:
    """The dialogues' first utterances, which have nothing before them, are scaled apart from the rest."""
    groups = pd.factorize(corpus.opens)[0]
    return np.clip(z_scores(values.astype(float), groups), -_LARGEST_Z, _LARGEST_Z)


def _repetition(talk: Stream, rates: np.ndarray) -> dict[str, np.ndarray]:
    """How much repetition a boundary would cut, and how much of an utterance the talk after it repeats.

    A link's strength is the log of how much likelier a fading memory of recent words makes the repeat than the word's
    rate in the corpus does. So common words count for little, without a list of them.
    """
    n_rows, owners, links = len(talk.dialogue), talk.owners, chains(talk)
    dialogue_words = np.bincount(talk.dialogue, talk.n_words)
    memory = (NEARBY * usual_topic_length(talk) * dialogue_words / np.bincount(talk.dialogue))[talk.dialogue]  # words
    source, target = owners[links.earlier], owners[links.later]
    remembered = _CACHE_SHARE * np.exp((links.earlier - links.later) / memory[target]) / memory[target]
    strength = np.where(source < target, np.log1p(remembered / rates[talk.words[links.later]]), 0)
    leaving, arriving = np.bincount(source, strength, n_rows), np.bincount(target, strength, n_rows)
    cut = np.cumulative_sum(leaving - arriving, include_initial=True)[:-1]
    cut = np.where(cut > 1e-6, cut, 0)

    # Near a dialogue's edge there is room for fewer links.
    words_before = talk.first_words - talk.first_words[run_first(talk.opens)]
    words_after = dialogue_words[talk.dialogue] - words_before
    room = np.expm1(-words_before / memory) * np.expm1(-words_after / memory)
    usual = np.bincount(talk.dialogue, cut) / np.maximum(np.bincount(talk.dialogue, room), 1e-9)
    relative = cut / np.maximum(usual, 1e-9)[talk.dialogue]
    return {"links_cut": np.log((relative + _FEW_LINKS) / (room + _FEW_LINKS)), "words_taken_up": np.sqrt(leaving)}


def _says_much(n_words: np.ndarray) -> np.ndarray:
    return (np.minimum(n_words, _FULL_WORDS) / _FULL_WORDS).astype(np.float32)


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", a, b)


def without_common_part(vectors: np.ndarray, meaning: np.ndarray, n_words: np.ndarray) -> np.ndarray:
    """Embeddings less the corpus's mean, at length 1. Cosines then have one scale, whatever the encoder."""
    uses = np.bincount(meaning, _says_much(n_words), len(vectors))
    apart = vectors - (uses / uses.sum()).astype(np.float32) @ vectors
    apart /= np.maximum(np.sqrt(_dot(apart, apart)), 1e-3)[:, None]
    return apart


def _fading_sums(vectors: np.ndarray, dialogues: np.ndarray, fading: np.ndarray) -> np.ndarray:
    """Each row plus the earlier ones of its dialogue, which count `fading` times as much with every step back."""
    sums, width = vectors.copy(), 1
    while width < len(sums) and fading.max() > _FADED:
        # A sum over twice as many rows is this one and the next one back.
        counts = (dialogues[width:] == dialogues[:-width]) & (fading[width:] > _FADED)
        weights = np.where(counts, fading[width:], 0)
        sums[width:] += sums[:-width] * weights[:, None]
        width, fading = 2 * width, fading**2
    return sums


def meaning_flow(talk: Stream, vectors: np.ndarray) -> dict[str, np.ndarray]:
    """How alike the talk is on the two sides of an utterance's start, and how far the utterance leans to what follows.

    Each side is a sum of embeddings, in which an utterance counts for less the further away it is.
    """
    own = vectors[talk.meaning] * _says_much(talk.n_words)[:, None]
    fading = np.exp(-1 / (NEARBY * usual_topic_length(talk)))[talk.dialogue].astype(np.float32)
    before = np.roll(_fading_sums(own, talk.dialogue, fading), 1, axis=0)
    before[talk.opens] = 0
    onward = _fading_sums(own[::-1], talk.dialogue[::-1], fading[::-1])[::-1]
    after = onward - own
    size_before, size_onward, size_after = (np.sqrt(_dot(side, side)) + 1e-3 for side in (before, onward, after))
    return {
        "meaning_kept": centred(_dot(before, onward) / (size_before * size_onward), talk.dialogue),
        "meaning_leads": _dot(own, after) / size_after - _dot(own, before) / size_before,
    }


def _holds_floor(corpus: Stream, windows: Windows) -> np.ndarray:
    """The speaker's share of the words from here on. It says little where every row is a whole turn."""
    own_words, all_words = np.zeros((2, len(corpus.n_words)))
    for ahead in range(_FLOOR_ROWS):
        words = np.where(windows.rows + ahead < windows.end, np.roll(corpus.n_words, -ahead), 0)
        all_words += words
        own_words += np.where(np.roll(corpus.speaker, -ahead) == corpus.speaker, words, 0)
    backchannels = np.bincount(corpus.dialogue, corpus.n_words <= _BACKCHANNEL_WORDS) / np.bincount(corpus.dialogue)
    spokenness = np.minimum(backchannels / _USUAL_BACKCHANNELS, 1)
    return _z_in_corpus(own_words / all_words, corpus) * spokenness[corpus.dialogue]


def _turn_shape(corpus: Stream) -> dict[str, np.ndarray]:
    """A topic tends to end in quick changes of speaker and a silence, and whoever opens the next keeps the floor."""
    windows = Windows(corpus)
    changes = _z_in_dialogue(opens_run(corpus.speaker) | corpus.opens, corpus)
    return {
        "pause": _z_in_dialogue(np.nan_to_num(np.log1p(np.clip(corpus.pause, 0, _LONGEST_PAUSE))), corpus),
        "alternation": windows.mean(changes, -2, 0) - windows.mean(changes, 1, 8),
        "holds_floor": _holds_floor(corpus, windows),
    }


def _likeness_later(talk: Stream, rates: np.ndarray) -> np.ndarray:
    """For each utterance that has enough after it, how much more it shares with later talk than with the next."""
    edges = np.append(talk.first_words, len(talk.words))
    rarity = -np.log(rates[talk.words]).astype(np.float32)
    rarity /= np.repeat(np.sqrt(np.add.reduceat(rarity**2, talk.first_words)) + 1e-6, talk.n_words)
    bags = sparse.csr_array((rarity, talk.words.copy(), edges), (len(talk.n_words), len(rates)))
    bags.sum_duplicates()
    count = max(len(talk.n_words) - max(_FAR_LAGS), 0)
    rows = bags[:count]
    likeness = {lag: rows.multiply(bags[lag : lag + count]).sum(axis=1) for lag in _NEAR_LAGS + _FAR_LAGS}
    excess = np.sum([likeness[far] - likeness[near] for near, far in zip(_NEAR_LAGS, _FAR_LAGS, strict=True)], axis=0)
    return excess[talk.dialogue[:count] == talk.dialogue[max(_FAR_LAGS) :]]


def goes_in_rounds(corpus: Stream, rates: np.ndarray) -> bool:
    """Whether utterances clearly share more words with talk a dozen rows on than with the next few.

    That is so where the same things are gone through again and again, as the figures of a reference game are. Each
    comes up once in a round, so that a quick repeat marks the start of the next round.
    """
    parts = [talk for talk in corpus.parts() if len(talk.n_words) > max(_FAR_LAGS)]
    excess = np.concatenate([np.zeros(0), *(_likeness_later(talk, rates) for talk in parts)])
    return bool(excess.sum() > _CLEAR_Z * np.sqrt(excess @ excess))


def direct_signs(corpus: Stream) -> pd.DataFrame:
    """The signs that mean the same in any talk: repetition, meaning if there are embeddings, and the shape of turns."""
    rates, parts = np.bincount(corpus.words) / len(corpus.words), []
    for talk in corpus.parts():
        columns = _repetition(talk, rates)
        if corpus.vectors is not None:
            columns |= meaning_flow(talk, corpus.vectors)
        parts.append(pd.DataFrame(columns))
    signs = pd.concat(parts, ignore_index=True)
    for name in signs.columns.drop("links_cut"):  # which is a ratio, and needs no scale
        signs[name] = _z_in_corpus(signs[name].to_numpy(), corpus)
    if goes_in_rounds(corpus, rates):
        signs = -signs
    return signs.assign(**_turn_shape(corpus))
