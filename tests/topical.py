"""Invented talk whose topics are known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from infotalk.analyses.topics.stream import encode_stream
from infotalk.analyses.topics.topic_meaning import without_common_part

LATIN, CYRILLIC, FRENCH = "bdfgklmnprst", "бвгдклмнпрст", "éèêàùçôîœâëï"
HAN = "".join(map(chr, range(0x4E00, 0x5200)))


def topical_talk(dialogues=4, topics=4, rows=30, letters=LATIN, seed=0):
    """Each topic has 25 words of its own, and half of what is said is one of 12 words that all topics share."""
    rng, table = np.random.default_rng(seed), []
    size = 1 if letters == HAN else 6
    for dialogue in range(dialogues):
        for topic in range(topics):
            own = ["".join(rng.choice(list(letters), size)) for _ in range(25)]
            for _ in range(rows):
                words = [
                    rng.choice(own if rng.random() < 0.5 else list(letters[:12])) for _ in range(rng.integers(3, 14))
                ]
                table.append((f"d{dialogue}", "AB"[rng.integers(2)], " ".join(words), f"t{topic}"))
    return pd.DataFrame(table, columns=["dialogue", "speaker", "text", "topic"])


def word_vectors(utterances):
    """`encode_stream`, with each utterance's sum of random word vectors for its embedding."""
    talk, spoken = encode_stream(utterances)
    of_words = np.random.default_rng(0).normal(size=(len(talk.forms), 48)).astype(np.float32)
    sums, rows = np.add.reduceat(of_words[talk.words], talk.first_words), np.arange(len(spoken))
    vectors = without_common_part(sums / np.linalg.norm(sums, axis=1, keepdims=True), rows, talk.n_words)
    return replace(talk, meaning=rows, vectors=vectors), spoken
