"""Chen et al. on the Map Task: does the distance between two speakers predict how far the route strays?

python studies/chen.py [--audio FOLDER] [--route-lengths FILE]

The text measures need spaCy's en_core_web_sm. With the corpus's recordings, the two prosodic measures are run too.
With either option, the tables are printed and the page is left as it is.
"""

import argparse

import numpy as np
import pandas as pd
from pages import DATA, WORK, Page, claim_cell, interval, number, p_value
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import infotalk

MAP_TASK = DATA / "maptask"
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
    return interval(rows[name].corr(rows["outcome"]), low, high)


def correlations(table):
    """Each distance's r with the outcome: in all, within maps, and for the distance to strangers."""
    lines = []
    for name, published in CORRELATIONS.items():
        line = {"distance": f"`{name}`", "paper's r": published, "our r (95% CI)": "not run"}
        if len(rows := measured(table, [name])):
            within = rows[[name, "outcome"]] - rows.groupby("map")[[name, "outcome"]].transform("mean")
            line |= {"our r (95% CI)": correlation(rows, name), "within maps": within.corr().iloc[0, 1]}
            line |= {"with strangers": table[f"{name}_pseudo_mean"].corr(table["outcome"]), "n": number(len(rows), 0)}
        lines.append(line)
    return pd.DataFrame(lines)


def predictions(table):
    """Least squares, leaving one quad out: the paper's r of pooled predictions, and their R²."""
    lines = []
    for columns, published in {**TABLE_I, ("constant",): np.nan}.items():
        if len(rows := measured(table.assign(constant=1), columns)):
            outcome, folds = rows["outcome"], {"groups": rows["quad"], "cv": LeaveOneGroupOut()}
            predicted = cross_val_predict(LinearRegression(), rows[list(columns)], outcome, **folds)
            r2 = 1 - ((outcome - predicted) ** 2).mean() / outcome.var(ddof=0)
            predictors = "a constant" if columns == ("constant",) else " and ".join(f"`{name}`" for name in columns)
            lines.append((predictors, published, np.corrcoef(predicted, outcome)[0, 1], r2))
    return pd.DataFrame(lines, columns=["predictors", "paper's r", "our r", "our R²"])


def claims_table(result, table):
    """The claims that the outcome follows each distance, and that partners are nearer than strangers."""
    features, outcomes = table.filter(["dialogue", *CORRELATIONS]), table[["dialogue", "outcome", "quad"]]
    options = {"target": "outcome", "group": "quad", "permutations": 0, "quiet": True}
    talk = result.utterances[["dialogue", "speaker", "text"]]
    predicted = infotalk.predict(talk, features=features, outcomes=outcomes, **options)
    kinds = {
        "slope of the deviation, in SDs": predicted.claims.query("claim == 'effect'"),
        "partners' distance less strangers'": result.claims.query("claim == 'partner'"),
    }
    cells = {
        title: {
            f"`{claim.measure}`": f"{claim_cell(claim, digits=3)}, {p_value(claim.q)}"
            for claim in claims[claims["measure"].isin(list(CORRELATIONS))].itertuples()
        }
        for title, claims in kinds.items()
    }
    return pd.DataFrame(cells).reset_index(names="distance")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audio", help="the corpus's recordings or frame tables, named as in q1ec1.mix.wav")
    parser.add_argument(
        "--route-lengths", help="a CSV file of map,length, to divide the deviation by as the paper does"
    )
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
        output=WORK / ("chen-audio" if given.audio else "chen"),
        no_figures=True,
    )
    table = result.dialogues.merge(outcomes.assign(outcome=outcomes["pathdev"] / lengths), on="dialogue")
    against = "path deviation" + (" over route length" if given.route_lengths else "; the paper's is over route length")
    print(f"The outcome is {against}. Positive r: the more alike, the better. Participants are inferred.")
    page = Page("chen.md", only_print=bool(given.audio or given.route_lengths))
    page.write("correlations", correlations(table))
    page.write("claims", claims_table(result, table))
    page.write("predictions", predictions(table))
    print("", *result.findings(), *result.notes.query("what == 'pos_kl2'")["why"].unique(), sep="\n")


if __name__ == "__main__":
    main()
