"""The saved predictor on conversations that it has not seen, and how early the outcome can be told.

Usage: python studies/new_conversations.py [split] [quads] [curves]
"""

import sys
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from xu_reitter import DATA, show

import infotalk

QUICK = {"permutations": 0, "draws": 0, "tagger": "none", "no_figures": True, "quiet": True}
TRAINING = 800


def corpus(name):
    source = {"persuasion": "persuasion/talk.csv", "maptask": "maptask/transcripts"}[name]
    return infotalk.read(DATA / source, quiet=True).utterances, pd.read_csv(DATA / name / "outcomes.csv")


def fit_and_test(talk, outcomes, is_new, **options):
    """The results of both runs, and the largest gap between a prediction in the batch, alone and live."""
    with TemporaryDirectory() as folder:
        fitted = infotalk.predict(talk[~is_new], outcomes=outcomes, output=folder, **QUICK, **options)
        tested = infotalk.predict(talk[is_new], outcomes=outcomes, predictor=folder, quiet=True)
        gaps = []
        for row in tested.predictions.dropna(subset="predicted").head(3).itertuples():
            one, call = talk[talk["dialogue"] == row.dialogue], infotalk.live(predictor=folder)
            alone = infotalk.predict(one.drop(columns="role"), predictor=folder, quiet=True).predictions
            *_, last = map(call.add, one["speaker"], one["text"])
            gaps += [abs(other - row.predicted) for other in (alone["predicted"][0], last["predicted"])]
    return fitted, tested, max(gaps)


def split():
    """Persuasion for Good: fitted on 800 dialogues drawn at random, and tested on the others."""
    talk, outcomes = corpus("persuasion")
    new = np.random.default_rng(0).permutation(outcomes["dialogue"])[TRAINING:]
    fitted, tested, gap = fit_and_test(talk, outcomes, talk["dialogue"].isin(new))
    scores = pd.concat({"cross-validated": fitted.performance, "new": tested.performance})
    show(scores.query("model in ['default', 'predictor']")[["model", "n", "auc", "auc_low", "auc_high"]].round(3))
    rows = tested.predictions
    show(rows.groupby(pd.qcut(rows["predicted"], 4))[["predicted", "observed"]].mean().round(2))
    print(f"flagged: {rows['flag'].value_counts().to_dict()}; alone, in a batch and live differ by {gap:.1g}")


def quads():
    """The Map Task: each quad is predicted by a predictor that was fitted on all the others."""
    talk, outcomes = corpus("maptask")
    quad, parts, gaps = talk["dialogue"].map(outcomes.set_index("dialogue")["quad"]), [], []
    for one in quad.unique():
        _, tested, gap = fit_and_test(talk, outcomes, quad == one, target="pathdev", group="quad")
        parts.append(tested.predictions)
        gaps.append(gap)
    rows = pd.concat(parts)
    covered = rows["observed"].between(rows["predicted_low"], rows["predicted_high"])
    r2 = 1 - np.square(rows["observed"] - rows["predicted"]).mean() / rows["observed"].var(ddof=0)
    width = (rows["predicted_high"] - rows["predicted_low"]).mean()
    print(f"{covered.sum()} of {len(rows)} intervals cover, {width:.0f} wide on average; R² = {r2:.3f}")
    print(f"flagged: {rows['flag'].value_counts().to_dict()}; alone, in a batch and live differ by {max(gaps):.1g}")


def curves():
    settings = {
        "persuasion": {"first": "4u,10u,all"},
        "maptask": {"first": "10u,50u,100u,all", "target": "pathdev", "group": "quad"},
    }
    for name, options in settings.items():
        talk, outcomes = corpus(name)
        table = infotalk.predict(talk, outcomes=outcomes, **QUICK, **options).performance
        score = "auc" if "auc" in table else "r2"
        rows = table[table["model"].isin(["amounts", "predictor", "default"])]
        show(rows.set_index(["model", "first"]).filter(like=score).sort_index(level=0, sort_remaining=False).round(3))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["split", "quads", "curves"]:
        {"split": split, "quads": quads, "curves": curves}[part]()
