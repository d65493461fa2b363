"""Predicting task success with `infotalk predict` and an n-gram without context: the Map Task, and the tangram games.

Usage: python studies/xu_reitter_prediction.py [PERMUTATIONS]
"""

import sys

import pandas as pd
from xu_reitter import DATA, map_task_outcomes, show

import infotalk

MODELS = ["mean", "length", "covariates", "chen", "pso_rp", "xu_reitter", "words", "default"]


def main(permutations=999):
    outcomes = map_task_outcomes()
    outcomes["map_set"] = outcomes.groupby("quad")["map"].transform("min")  # four quads share each set of four maps
    options = {"permutations": permutations, "context": "none", "draws": 0, "quiet": True}
    # Measuring once spares each of the runs below the tagging.
    talk = infotalk.similarity(
        infotalk.alignment(DATA / "maptask/transcripts", draws=0, quiet=True), draws=0, quiet=True
    )
    settings = {
        "transcripts alone": {"group": "quad"},
        "with conversation and map": {"group": "quad", "covariates": "conversation,map"},
        "with map": {"group": "quad", "covariates": "map"},
        "on maps never seen": {"group": "map_set"},
        "first 50 moves": {"group": "quad", "first": "50u"},
    }
    results = {
        name: infotalk.predict(talk, outcomes=outcomes, target="pathdev", **setting, **options)
        for name, setting in settings.items()
    }
    games = DATA / "tangrams"
    results["tangrams"] = infotalk.predict(games / "messages.csv", outcomes=games / "outcomes.csv", **options)
    tables = {name: result.performance.set_index("model") for name, result in results.items()}
    show(pd.DataFrame({name: table["r2"].reindex(MODELS) for name, table in tables.items()}).T.round(3))
    rows = pd.DataFrame([table.loc["default"].rename(name) for name, table in tables.items()])
    show(rows.filter(regex="^r2|^p$").round(3))
    claims = pd.concat({name: result.claims for name, result in results.items()}).droplevel(1)
    # The effects of single measures are many, so only those that are found are shown.
    claims = claims.query("section == 'prediction' and (claim != 'effect' or verdict == 'found')")
    show(claims[["claim", "measure", "control", "estimate", "low", "high", "n", "q", "verdict"]].round(3))


if __name__ == "__main__":
    main(*sys.argv[1:])
