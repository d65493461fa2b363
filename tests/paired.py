"""Invented pairs of speakers, with and without coupling."""

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.formulas import Talk

VOCABULARY = ["the", "a", "and", "it", "you", "of", "is", "all", "so", *(f"w{number}" for number in range(60))]


def series(n_dialogues=8, lengths=(30, 60), seed=0, coupling=0.0):
    """Alternating speakers with variances of their own. With `coupling`, B's value echoes A's last."""
    rng, frames = np.random.default_rng(seed), []
    for number in range(n_dialogues):
        a, b = rng.normal(size=(2, rng.integers(*lengths)))
        values = np.column_stack([a, b + coupling * a]) * rng.lognormal(0, 0.4, 2)
        frames.append(
            pd.DataFrame({"dialogue": f"d{number}", "speaker": np.tile(["A", "B"], len(a)), "value": values.ravel()})
        )
    return pd.concat(frames, ignore_index=True)


def chat(n_dialogues=6, lengths=(30, 60), seed=0, echo=0.0, speakers="AB"):
    """Random words from random speakers. With `echo`, each word of the last utterance may be said again."""
    rng, rows = np.random.default_rng(seed), []
    odds = 1 / np.arange(2, len(VOCABULARY) + 2)
    for number in range(n_dialogues):
        words = []
        for _ in range(rng.integers(*lengths)):
            kept = [word for word in words if rng.random() < echo]
            words = kept + list(rng.choice(VOCABULARY, rng.geometric(0.3), p=odds / odds.sum()))
            rows.append((f"d{number}", speakers[rng.integers(len(speakers))], " ".join(words)))
    return pd.DataFrame(rows, columns=["dialogue", "speaker", "text"])


def script(*lines, **columns):
    """One dialogue, from lines such as `A: go left`."""
    speakers, texts = zip(*(line.split(": ", 1) for line in lines), strict=True)
    return pd.DataFrame({"dialogue": "d", "speaker": speakers, "text": texts, **columns})


def real_talk(speakers):
    """The talk of A and B, from each unit's speaker."""
    a, b = (np.flatnonzero(np.asarray(speakers) == name) for name in "AB")
    return Talk(a[None], b[None], a, b)
