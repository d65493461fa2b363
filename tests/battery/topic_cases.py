"""Trends on automatic topics that come from sentence embeddings, or from labels."""

from unittest import mock

import numpy as np
from topical import word_vectors

import infotalk
from battery import talk
from infotalk.analyses.topics import segmenter

TOPIC_TRENDS = "topic_trend initiator_trend responder_trend role_gap convergence"
QUIET = {"quiet": True, "language": "en"}


def automatic_trends(table, encoder=None, value=None):
    """Without an `encoder`, a sum of random word vectors stands in for one: it is quick, and follows the words."""
    table = table if value else infotalk.score(table, model="ngram", **QUIET)
    if encoder:
        return infotalk.trends(table, auto_topics=True, value=value, embedding_model=encoder, **QUIET)
    with mock.patch.object(segmenter, "encode_stream", word_vectors):
        return infotalk.trends(table, auto_topics=True, value=value, **QUIET)


def unordered(rng, **sizes):
    table = talk.any_real(rng, **sizes).drop(columns="topic", errors="ignore")
    return infotalk.surrogate(table, "order", rng.integers(1000))


def by_meaning(rng):
    return automatic_trends(unordered(rng))


def by_real_encoder(rng):
    return automatic_trends(unordered(rng, count=12, most=60), segmenter.ENGLISH_ENCODER)


def taught_to_cut_at_long_utterances(rng):
    """The labels teach the segmenter the very thing that makes a slope out of noise."""
    table = unordered(rng)
    lengths = table["text"].str.split().str.len()
    return automatic_trends(table.assign(topic=np.cumsum(lengths > lengths.quantile(0.9)).astype(str)))


def _contentless(rng, most):
    """Real turns, each with the words of some other utterance."""
    table = talk.real("maptask", rng, 60, most)[["dialogue", "speaker", "text"]]
    return table.assign(text=rng.permutation(table["text"].to_numpy(object)))


def labelled_at_turn_starts(rng):
    table = _contentless(rng, most=100)
    starts = (table["speaker"] != table["speaker"].shift()) & (rng.random(len(table)) < 0.1)
    return infotalk.topics(table.assign(topic=starts.cumsum().astype(str)), **QUIET)


def labelled_away_from_the_edges(rng):
    table = _contentless(rng, most=40)
    dialogues = table.groupby("dialogue")
    change = dialogues["text"].transform(lambda texts: rng.integers(8, len(texts) - 8)).astype(int)
    return infotalk.topics(table.assign(topic=(dialogues.cumcount() >= change).astype(str)), **QUIET)


def falling_in_spliced_talk(rng):
    """Eight stretches of different calls in each dialogue, and a value that falls within each."""
    table = talk.real("switchboard", rng, 256, 55).groupby("dialogue").tail(30).reset_index(drop=True)
    stretch, into = table["dialogue"].factorize()[0], table.groupby("dialogue").cumcount() + 1
    value = np.exp(rng.normal(0, 0.3, len(table)) - 0.3 * np.log(into))
    return automatic_trends(table[["speaker", "text"]].assign(dialogue=stretch // 8, value=value), value="value")
