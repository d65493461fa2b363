"""Invented calls whose outcome follows how often the customer says one word."""

import numpy as np
import pandas as pd

QUICK = {"permutations": 0, "draws": 0, "tagger": "none", "language": "en", "quiet": True}
WORDS = "the a to and go left right up down past okay yes no then it is you I there round".split()  # noqa: SIM905


def calls(n, seed=0, turns=14):
    """The utterances and the outcomes. A speaker now and then goes on, overlaps, or says no word."""
    rng, rows = np.random.default_rng(seed), []
    anger, names = rng.random(n), [f"call{seed}-{k:02}" for k in range(n)]
    for name, level in zip(names, anger, strict=True):
        for turn, speaker in enumerate(
            np.repeat(np.resize(["agent", "customer"], turns), rng.choice([1, 1, 2], turns))
        ):
            words = [
                *rng.choice(WORDS, rng.integers(2, 8)),
                *["refund"] * rng.binomial(3 * (speaker != "agent"), level),
            ]
            start = 10 + 2 * turn + rng.random()
            rows.append(
                (name, speaker, " ".join(words) if rng.random() > 0.03 else "?", start, start + 3 * rng.random())
            )
    outcomes = pd.DataFrame({"dialogue": names, "score": 10 - 8 * anger + rng.normal(size=n) / 2})
    return pd.DataFrame(rows, columns=["dialogue", "speaker", "text", "start", "end"]), outcomes


def follow(call, table):
    """The rows that a live call gives for a table's utterances."""
    return pd.DataFrame(map(call.add, *(table[name] for name in ("speaker", "text", "start", "end"))))
