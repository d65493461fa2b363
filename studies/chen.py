"""Chen et al. on the Map Task: does the distance between two speakers predict how far the route strays?

python studies/chen.py [--audio FOLDER] [--route-lengths FILE] [-o FOLDER]

The text measures need spaCy's en_core_web_sm. With the corpus's recordings, the two prosodic measures are run too.
"""

import argparse
import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import infotalk

MAP_TASK = Path(os.environ.get("INFOTALK_SHARED", Path(__file__).parents[2] / "shared")) / "data" / "maptask"
CORRELATIONS = {"prosody_llr": 0.13, "prosody_kl2": 0.31, "keyword_distance": 0.35, "pos_kl2": 0.27}
TABLE_I = {
    ("prosody_llr",): 0.02,
    ("prosody_kl2",): 0.25,
    ("keyword_distance",): 0.27,
    ("pos_kl2",): 0.14,
    ("keyword_distance", "pos_kl2"): 0.35,  # the pair that the table names
    ("keyword_distance", "prosody_kl2"): 0.35,  # the pair that the text names
}
LEAST_QUADS = 8  # with fewer, resampling them gives no honest interval


def measured(table, columns):
    """The dialogues that have these measures; none if they come from too few quads."""
    rows = table.reindex(columns=[*columns, "outcome", "quad", "map"]).dropna()
    return rows if rows["quad"].nunique() >= LEAST_QUADS else rows[:0]


def correlation(rows, name):
    """Pearson's r with the outcome, and a 95% interval from resampling quads, which share their speakers."""
    quads, rng = [one[[name, "outcome"]].to_numpy() for _, one in rows.groupby("quad")], np.random.default_rng(0)
    draws = [np.vstack([quads[k] for k in rng.integers(len(quads), size=len(quads))]) for _ in range(2000)]
    low, high = np.percentile([np.corrcoef(draw.T)[0, 1] for draw in draws], [2.5, 97.5])
    return f"{rows[name].corr(rows['outcome']):.2f} ({low:.2f} to {high:.2f})"


def correlations(table):
    found = []
    for name, published in CORRELATIONS.items():
        row = {"measure": name, "paper": published}
        if len(rows := measured(table, [name])):
            within = rows[[name, "outcome"]] - rows.groupby("map")[[name, "outcome"]].transform("mean")
            row |= {"ours (95% CI)": correlation(rows, name), "within maps": within.corr().iloc[0, 1]}
            row |= {"with strangers": table[f"{name}_pseudo_mean"].corr(table["outcome"]), "n": str(len(rows))}
        found.append(row)
    return pd.DataFrame(found)


def predictions(table):
    """Least squares, leaving one quad out: the paper's r of pooled predictions, and their R²."""
    found = []
    for columns, published in {**TABLE_I, ("constant",): np.nan}.items():
        row = {"predictors": " + ".join(columns), "paper": published}
        if len(rows := measured(table.assign(constant=1), columns)):
            outcome, folds = rows["outcome"], {"groups": rows["quad"], "cv": LeaveOneGroupOut()}
            predicted = cross_val_predict(LinearRegression(), rows[list(columns)], outcome, **folds)
            row["ours"] = np.corrcoef(predicted, outcome)[0, 1]
            row["R²"] = 1 - ((outcome - predicted) ** 2).mean() / outcome.var(ddof=0)
        found.append(row)
    return pd.DataFrame(found)


def effect_claims(result, table):
    """The claims that the outcome follows each distance, in SDs and beyond the amount of talk."""
    features, outcomes = table.filter(["dialogue", *CORRELATIONS]), table[["dialogue", "outcome", "quad"]]
    options = {"target": "outcome", "group": "quad", "permutations": 0, "quiet": True}
    talk = result.utterances[["dialogue", "speaker", "text"]]
    claims = infotalk.predict(talk, features=features, outcomes=outcomes, **options).claims
    return claims.query("claim == 'effect'")[["measure", "control", "estimate", "low", "high", "n", "q", "verdict"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audio", help="the corpus's recordings or frame tables, named as in q1ec1.mix.wav")
    parser.add_argument(
        "--route-lengths", help="a CSV file of map,length, to divide the deviation by as the paper does"
    )
    parser.add_argument("-o", "--output", help="a folder for the tables; a second run resumes from it")
    given = parser.parse_args()
    outcomes = pd.read_csv(MAP_TASK / "outcomes.csv")
    lengths = (
        outcomes["map"].map(pd.read_csv(given.route_lengths, index_col="map")["length"]) if given.route_lengths else 1
    )
    result = infotalk.similarity(
        MAP_TASK / "nxt",
        metadata=MAP_TASK / "participants.csv",
        role="g",
        audio=given.audio,
        intensity="recorded" if given.audio else None,
        output=given.output,
    )
    table = result.dialogues.merge(outcomes.assign(outcome=outcomes["pathdev"] / lengths), on="dialogue")
    against = "path deviation" + (" over route length" if given.route_lengths else "; the paper's is over route length")
    print(f"The outcome is {against}. Positive r: the more alike, the better. Participants are inferred.")
    tables = {
        "Correlations": correlations(table),
        "Claims": effect_claims(result, table),
        "Table I": predictions(table),
    }
    for title, shown in tables.items():
        print(f"\n{title}\n{shown.to_string(index=False, na_rep='', float_format='{:.2f}'.format)}")
    print("", *result.findings(), *result.notes.query("what == 'pos_kl2'")["why"].unique(), sep="\n")


if __name__ == "__main__":
    main()
