"""The marks of `turns` against people's dialogue acts, and its uptake against experts' ratings.

python studies/turns.py [SENTENCE_ENCODER]

The rules were made on Switchboard's training split and the Map Task's quads 1 to 4, and uptake on every second
classroom exchange, starting with the first. With an encoder, the cosine of embeddings is scored beside uptake.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import bootstrap, spearmanr
from sklearn.metrics import precision_recall_fscore_support

import infotalk

DATA = Path(os.environ.get("INFOTALK_SHARED", Path(__file__).parents[2] / "shared")) / "data"
SWITCHBOARD = {
    "backchannel": ["b", "bk", "bh"],
    "question": ["qy", "qw", "qy^d", "qw^d", "qo", "qh", "qrr", "^g", "br"],
    "repair": ["br"],
}
MAP_TASK = {"backchannel": ["acknowledge"]}
QUIET = {"quiet": True, "language": "en"}


def read(path):
    return pd.read_csv(DATA / path, dtype="str", keep_default_na=False)


def agreement(table, labels):
    """The detectors never see the labels: the act column counts only under --acts."""
    marked = infotalk.turns(table, **QUIET).utterances
    for kind, acts in labels.items():
        true, found = marked["act"].isin(acts), marked[f"is_{kind}"].to_numpy(bool, na_value=False)
        precision, recall, f1, _ = precision_recall_fscore_support(true, found, average="binary", zero_division=np.nan)
        yield {"mark": kind, "labelled": true.sum(), "precision": precision, "recall": recall, "f1": f1}


def marks_table():
    moves = read("maptask/moves.csv")
    is_design = moves["dialogue"].str[1] <= "4"
    corpora = {
        "Switchboard, test": (read("switchboard/test.csv"), SWITCHBOARD),
        "Switchboard, validation": (read("switchboard/val.csv"), SWITCHBOARD),
        "Map Task, quads 5 to 8": (moves[~is_design], MAP_TASK),
        "Switchboard, training (design)": (read("switchboard/train.csv"), SWITCHBOARD),
        "Map Task, quads 1 to 4 (design)": (moves[is_design], MAP_TASK),
    }
    return pd.DataFrame({"corpus": name, **row} for name, corpus in corpora.items() for row in agreement(*corpus))


def as_dialogues(exchanges):
    sides = {name: exchanges[f"{name}_text"] for name in ("student", "teacher")}
    return pd.DataFrame(sides).stack().rename_axis(["dialogue", "speaker"]).reset_index(name="text")


def of_teachers(result, column):
    return result.utterances.query("speaker == 'teacher'")[column].fillna(0).to_numpy()


def rho(x, y):
    return spearmanr(x, y).statistic


def uptake_table(encoder=None):
    exchanges, rows = read("uptake/exchanges.csv"), []
    for half, part in {"kept out": exchanges[1::2], "design": exchanges[::2], "both": exchanges}.items():
        talk, rating = as_dialogues(part), part["uptake_zscore"].to_numpy(float)
        result = infotalk.turns(talk, **QUIET)
        cosines = infotalk.alignment(talk, tagger="none", draws=0, embedding_model=encoder, **QUIET)
        lengths = part["teacher_text"].str.split().str.len().to_numpy()
        measures = {"uptake": of_teachers(result, "uptake"), "the reply's length": lengths}
        measures |= {name: of_teachers(cosines, name) for name in cosines.utterances.filter(like="_cosine")}
        for name, values in measures.items():
            interval = bootstrap((values, rating), rho, paired=True, n_resamples=499, method="percentile", rng=0)
            low, high = interval.confidence_interval
            rows.append({"half": half, "measure": name, "rho": rho(values, rating), "low": low, "high": high})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    for table in (marks_table(), uptake_table(*sys.argv[1:])):
        print(table.to_string(index=False, float_format="{:.3f}".format), end="\n\n")
