"""Predicting task success with `infotalk predict` and its default n-gram: the Map Task, and the tangram games.

Usage: python studies/xu_reitter_prediction.py
"""

import pandas as pd
from pages import DATA, Page, interval, kept, show
from xu_reitter import map_task_outcomes

import infotalk

# The table has none of the pair measures' controls, so they are not drawn.
OPTIONS = {"draws": 0, "quiet": True}
SETTINGS = {
    "Map Task transcripts": {"group": "quad"},
    "with the map as a covariate": {"group": "quad", "covariates": "map"},
    "with map and conversation number": {"group": "quad", "covariates": "conversation,map"},
    "on unseen maps (four folds)": {"group": "map_set"},
}


def table_row(data, result):
    models = result.performance.set_index("model")
    claims = result.claims.query("claim in ['prediction', 'measures_add'] or (claim == 'effect' and q < 0.05)")
    show(data, claims[["claim", "measure", "control", "estimate", "low", "high", "n", "q", "verdict", "why"]])
    return {
        "data": data,
        "`default` (95% CI)": interval(*models.loc["default", ["r2", "r2_low", "r2_high"]]),
        **{f"`{model}`": models["r2"].get(model) for model in ("words", "amounts", "xu_reitter", "chen")},
        "verdict": "`{}`".format(claims.query("claim == 'prediction'")["verdict"].item()),
        "single effects found": len(claims.query("claim == 'effect'")),
    }


def main():
    outcomes = map_task_outcomes()
    map_sets = outcomes.groupby("quad")["map"].transform("min")  # four quads share each set of four maps
    talk = kept("maptask-ngram", infotalk.score, DATA / "maptask/transcripts", model="ngram", quiet=True)
    rows = []
    for data, setting in SETTINGS.items():
        given = outcomes.assign(map_set=map_sets) if setting["group"] == "map_set" else outcomes
        # Each run goes on from the last one, so the talk is tagged and measured once.
        talk = infotalk.predict(talk, outcomes=given, target="pathdev", **setting, **OPTIONS)
        rows.append(table_row(data, talk))
    games = kept("tangrams-ngram", infotalk.score, DATA / "tangrams/messages.csv", model="ngram", quiet=True)
    predicted = infotalk.predict(games, outcomes=DATA / "tangrams/outcomes.csv", **OPTIONS)
    rows.append(table_row("83 typed tangram games (ten folds)", predicted))
    Page("xu-reitter.md").write("prediction", pd.DataFrame(rows))


if __name__ == "__main__":
    main()
