"""A quick stand-in for a model with context: word frequencies, mixed with those of the dialogue so far."""

from collections import Counter
from functools import cache
from typing import ClassVar

import numpy as np
import pandas as pd

from battery.talk import corpus
from infotalk.models.scorer import Scores


@cache
def rates():
    return (
        pd.concat(corpus("switchboard").values())["text"].str.split().explode().value_counts(normalize=True).to_dict()
    )


class CacheModel:
    identity: ClassVar = {
        "name": "cache",
        "kind": "causal",
        "revision": "0",
        "context": "all",
        "join": "newline",
        "window": 4096,
    }
    chunk_words = 10**6

    def score(self, utterances):
        alone, after = [], []
        for _, texts in utterances.groupby("dialogue", sort=False)["text"]:
            seen, total = Counter(), 0
            for word in " ".join(texts).split():
                rate = rates().get(word, 1e-6)
                alone.append(rate)
                after.append((seen[word] + 100 * rate) / (total + 101))
                seen[word], total = seen[word] + 1, total + 1
        counts = utterances["text"].str.split().str.len().to_numpy()
        return Scores(-np.log2(alone), counts, -np.log2(after))
