"""How much the dialogue so far has prepared each utterance's words, by counting alone."""

import numpy as np

from infotalk.corpus.arrays import opens_run, run_first
from infotalk.measures.dynamics.stream import Stream
from infotalk.measures.dynamics.topic_evidence import chains, remembered

_PRIOR_WORDS = 100  # how many words of a dialogue weigh as much as the corpus's rates


def _familiarity(talk: Stream, rates: np.ndarray) -> np.ndarray:
    links, rate = chains(talk), rates[talk.words]
    before = np.arange(len(rate)) - run_first(opens_run(np.repeat(talk.dialogue, talk.n_words)))
    order, uses, recent = np.argsort(links.chain, kind="stable"), np.empty(len(rate)), np.zeros(len(rate))
    uses[order] = np.arange(len(order)) - run_first(opens_run(links.chain[order]))
    recent[links.later] = remembered(links)
    # Halved, so that a word that is all there is still costs something.
    plain, counted, fading = (
        np.add.reduceat(-np.log(chance / 2), talk.first_words)
        for chance in (rate, (uses + _PRIOR_WORDS * rate) / (before + _PRIOR_WORDS), rate + recent)
    )
    # A model learns most about the kind of talk from its first few utterances, and short ones gain most by that.
    early = 1 / (1 + np.arange(len(plain)) - run_first(talk.opens))
    shares = np.log([counted / plain, fading / plain, 1 + before[talk.first_words]])
    return np.vstack([shares, early, early / talk.n_words]).T


def familiarity(corpus: Stream) -> np.ndarray:
    """A row for each utterance: the log share of its cost that is left after counting the dialogue's words so far,
    the same after a fading memory of them, and three measures of how early it comes.
    """
    rates = np.bincount(corpus.words) / len(corpus.words)
    return np.vstack([_familiarity(talk, rates) for talk in corpus.parts()], dtype=np.float32)
