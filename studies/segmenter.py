"""Fit the default segmenter's weights, and test it against TextTiling and chance on every labelled corpus at hand.

python studies/segmenter.py

The weights come from AMI and the Map Task alone. For each of those two, the table also gives the F1 with weights
from the other one.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import infotalk
from infotalk.measures.dynamics.boundaries import evaluate
from infotalk.measures.dynamics.cohesion import WEIGHTS, choose_starts, evidence
from infotalk.measures.dynamics.stream import encode_stream

DATA = Path(os.environ.get("INFOTALK_SHARED", Path(__file__).parents[2] / "shared")) / "data"
TRAINING = ("AMI", "Map Task")


def read(path, **options):
    return infotalk.read(DATA / path, quiet=True, **options).utterances


def timed_map_task():
    """The table of moves, which has the transactions, with the times of the NXT release."""
    timed, moves = read("maptask/nxt"), read("maptask/moves.csv")
    keys = ["dialogue", "speaker", "turn"]
    timed, moves = (one.assign(turn=one.groupby(keys[:2]).cumcount()) for one in (timed, moves))
    return moves.merge(timed[[*keys, "start", "end"]], "left", on=keys)


def spliced(table, shortest, longest, count=40):
    """Invented dialogues of six stretches each, taken from the middle of different real ones."""
    rng, dialogues = (
        np.random.default_rng(0),
        [rows for _, rows in table.groupby("dialogue") if len(rows) > 3 * longest],
    )
    stretches = []
    for number in range(count):
        for topic, source in enumerate(rng.choice(len(dialogues), 6, replace=False)):
            start = rng.integers(longest, len(dialogues[source]) - longest)
            rows = dialogues[source].iloc[start : start + rng.integers(shortest, longest + 1)]
            speakers = pd.factorize(rows["speaker"])[0]
            stretches.append(rows[["text"]].assign(dialogue=number, speaker=speakers, topic=topic))
    return pd.concat(stretches, ignore_index=True)


def corpora():
    paco, switchboard = read("paco_cheese/paco-cheese.csv"), read("switchboard/train.csv")
    return {
        "AMI": read("ami/meetings.csv"),
        "Map Task": timed_map_task(),
        "Map Task, no times": read("maptask/moves.csv"),
        "Paco-Cheese": paco,
        "Paco-Cheese, no times": paco.drop(columns=["start", "end"]),
        "Paco-Cheese, turns": read("paco_cheese/paco-cheese.csv", unit="turn"),
        "Tangrams, rounds": read("tangrams/messages.csv", columns={"topic": "round"}),
        "Switchboard, spliced": spliced(switchboard, 10, 40),
        "Switchboard, short splices": spliced(switchboard, 4, 10),
        "Miami, spliced": spliced(read("miami"), 20, 60),
    }


def examples(result):
    """A corpus's talk, the signs of a new topic at each utterance, and whether a labelled one starts there."""
    talk, spoken = encode_stream(result.utterances)
    return talk, evidence(talk), result.utterances["topic_position"].eq(1).to_numpy(bool, na_value=False)[spoken]


def fit(training):
    """Logistic regression, with an intercept for each corpus and the same total weight on each one's boundaries."""
    x, y, weights = [], [], []
    for number, (talk, signs, true) in enumerate(training):
        rows = ~talk.opens
        x.append(np.hstack([signs[list(WEIGHTS)][rows], 10 * np.eye(len(training))[[number] * rows.sum()]]))
        y.append(true[rows])
        weights.append(np.full(rows.sum(), 200 / true[rows].sum()))
    model = LogisticRegression(C=0.3, solver="newton-cholesky").fit(np.vstack(x), np.hstack(y), np.hstack(weights))
    return dict(zip(WEIGHTS, model.coef_[0].round(2).tolist(), strict=False))


def f1_with(weights, talk, signs, true):
    found = choose_starts(talk, signs, weights)
    return evaluate(found, true, talk.dialogue, np.random.default_rng(0))["f1"].iloc[-1]


def main():
    results = {name: infotalk.topics(table, quiet=True) for name, table in corpora().items()}
    training = {name: examples(results[name]) for name in TRAINING}
    print(pd.DataFrame({"fitted": fit(list(training.values())), "in use": WEIGHTS}), end="\n\n")
    table = pd.concat({name: result.boundaries for name, result in results.items()}, names=["corpus"])
    table = table.query("tolerance == 2").set_index("method", append=True).droplevel(1)
    for name, other in (TRAINING, TRAINING[::-1]):
        table.loc[(name, "cohesion"), "f1_held_out"] = f1_with(fit([training[other]]), *training[name])
    columns = ["n_true", "n_found", "f1", "f1_chance", "f1_held_out", "pk", "window_diff"]
    print(table[columns].to_string(na_rep="", float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
