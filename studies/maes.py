"""Maës et al. (2022), tables 2 to 9 on Paco-Cheese and table 11 on Map Task acts, beside the paper's figures.

python studies/maes.py [--model MODEL] [--finetune] [--corpus FILE]

The default model is an n-gram, cross-fitted by dialogue. It is run without context, so H(S) stands in for H(S|C), and
the rows for MI are left out. The paper's model is --model dbddv01/gpt2-french-small --finetune.
"""

import argparse
import os
from pathlib import Path

import pandas as pd
from maes_peaks import match_tables

import infotalk

DATA = Path(os.environ.get("INFOTALK_SHARED", Path(__file__).parents[2] / "shared")) / "data"
JOKES = ["frog joke", "donkey joke"]
OPENING = ["hetero selection", *JOKES]
MODELS = ["dialogue", "topic", "initiator", "responder"]
# By value, unit and part of the dialogue: each model's intercept, slope and the slope's p.
TABLE_7 = {
    ("h_context", "IPU", "whole"): [
        (-0.269, 0.027, 0),
        (-0.023, -0.032, 0),
        (-0.056, -0.021, 0.002),
        (-0.082, -0.015, 0.114),
    ],
    ("h_context", "IPU", "free"): [
        (-0.009, -0.015, 0.111),
        (-0.010, -0.030, 0),
        (-0.010, -0.024, 0.001),
        (-0.087, -0.014, 0.153),
    ],
    ("h_context", "turn", "free"): [
        (-0.004, -0.022, 0.005),
        (-0.016, -0.029, 0),
        (0.003, -0.033, 0.002),
        (-0.082, -0.017, 0.123),
    ],
    ("h_alone", "IPU", "whole"): [
        (-0.112, 0.010, 0.004),
        (-0.011, -0.015, 0),
        (-0.018, -0.012, 0.015),
        (-0.053, -0.004, 0.534),
    ],
}
TABLE_6 = {
    "paper H(S|C)": "1.18 .31 1.04 .76 .40 .95 .76 1.38 .37 1.51 .51 .80 .74 .65 1.41 .80 .78 1.11 .72 1.77",
    "paper H(S)": "1.30 .43 1.01 .77 .62 .91 .74 1.03 .65 1.55 .62 .85 .79 .65 1.12 .88 .75 1.16 .76 1.57",
}
CLAIM = ["estimate", "low", "high", "n", "q", "verdict"]
TABLE_11 = "no feedback 1.084; generic 0.651; specific 0.920 to 1.055"


def show(title, table):
    print(f"\n{title}\n{table.to_string(index=False, na_rep='', float_format='{:.3f}'.format)}")


def as_published(scored):
    """The scores normalised at exact lengths, and MI as the difference of the normalised values."""
    table = scored.utterances
    lengths = (table["bits_alone"] / table["h_alone"]).round()
    alone, context = (table[name] / table[name].groupby(lengths).transform("mean") for name in ("h_alone", "h_context"))
    return table.assign(published_h_alone=alone, published_h_context=context, published_mi=alone - context)


def slope_rows(key, value, fits):
    """One setting's four models: the paper's, as published with our model, and by our defaults."""
    for number, model in enumerate([*MODELS, "interaction"]):
        row = {"paper's value": key[0], "ours": value, "unit": key[1], "part": key[2], "model": model}
        if key in TABLE_7 and model in MODELS:
            row |= dict(zip(("paper intercept", "paper slope", "paper p"), TABLE_7[key][number], strict=True))
        for name, trends in fits.items():
            terms = trends[trends["model"] == model]
            row |= {f"{name} intercept": terms["estimate"].iloc[0] if model in MODELS else None}
            row |= {f"{name} slope": terms["estimate"].iloc[-1], f"{name} p": terms["p"].iloc[-1]}
        yield row


def topic_counts(scored):
    """Table 4. The paper counts distinct labels, and TextTiling's segments."""
    labelled = scored.utterances.dropna(subset="topic")
    distinct = labelled[labelled["topic"] != "transition"].groupby("dialogue")["topic"].nunique()
    counts = {"distinct labels": ("16.4 ± 2.8", distinct)}
    for method, paper in (("texttiling", "34.5 ± 7.0"), ("cohesion", "")):
        dialogues = infotalk.topics(scored, topic_method=method, quiet=True).dialogues.dropna(subset="n_topics")
        counts |= {"labelled episodes": ("", dialogues["n_topics"]), method: (paper, dialogues["n_topics_auto"])}
    return pd.DataFrame(
        {"topics": name, "paper": paper, "ours": f"{n.mean():.1f} ± {n.std():.1f}", "total": n.sum()}
        for name, (paper, n) in counts.items()
    )


def joke_cost(scored):
    """Bits a word in the two scripted jokes and in the rest of the labelled dialogues, as ratios of totals."""
    table = scored.utterances
    table = table[table.groupby("dialogue")["topic"].transform("count") > 0]
    part = table["topic"].isin(JOKES).map({True: "jokes", False: "the rest"}).rename("part")
    totals = table.groupby(part)[["bits_alone", "n_words"]].sum()
    return (totals["bits_alone"] / totals["n_words"]).reset_index(name="bits a word")


def excerpt(published):
    """Table 6, and how closely our values follow it."""
    rows = published[(published["dialogue"] == "Cheese-AA_OR") & published["position"].between(121, 140)]
    table = rows[["speaker", "text", "published_h_context", "published_h_alone"]].dropna(axis=1, how="all")
    theirs = {name: list(map(float, values.split())) for name, values in TABLE_6.items()}
    table = table.assign(text=table["text"].str[:40], **theirs)
    return table, table["published_h_alone"].corr(table["paper H(S)"])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="ngram")
    parser.add_argument("--finetune", action="store_true")
    parser.add_argument("--corpus", default=DATA / "paco_cheese" / "paco-cheese.csv")
    given = parser.parse_args()
    scoring = {"model": given.model, "finetune": given.finetune, "language": "fr"}
    if given.model == "ngram":
        scoring["context"] = "none"
    # An n-gram's tokens are words, so for it the authors' settings change nothing.
    authors = (
        {}
        if given.model == "ngram"
        else {"per": "token", "min_context": "max", "join": "eos" if given.finetune else None}
    )
    slopes, claims, scored = [], [], {}
    for unit, part in [("IPU", "whole"), ("IPU", "free"), ("turn", "whole"), ("turn", "free")]:
        reading = {"unit": "turn" if unit == "turn" else "as-is", "skip_through": OPENING if part == "free" else None}
        corpus = infotalk.read(given.corpus, **reading, quiet=True).utterances
        if part == "free":  # only labels can tell where the opening ends
            corpus = corpus[corpus.groupby("dialogue")["topic"].transform("count") > 0]
        ours = infotalk.score(corpus, **scoring)
        published = as_published(infotalk.score(corpus, **scoring, **authors) if authors else ours)
        scored[unit, part] = ours, published
        for theirs in ("h_context", "h_alone") if (unit, part) == ("IPU", "whole") else ("h_context",):
            value = theirs if ours.utterances[theirs].notna().any() else "h_alone"
            default = infotalk.trends(ours, value=f"{value}_norm", quiet=True)
            fits = {
                "as published": infotalk.trends(published, value=f"published_{value}", quiet=True).trends,
                "default": default.trends,
            }
            slopes += slope_rows((theirs, unit, part), value, fits)
            if theirs == "h_context":  # the run on a value in context tests its twin without context too
                claims.append(default.claims.query("section == 'trends'").assign(unit=unit, part=part))
    slopes, (ours, published) = pd.DataFrame(slopes), scored["IPU", "whole"]
    print(ours.signature)
    show("Tables 2, 3 and 7: slopes on log position", slopes.drop(columns=slopes.filter(like="intercept")))
    show("Table 7: intercepts", slopes.filter(regex="value|ours|unit|part|model|intercept").dropna(thresh=6))
    show("The claims about trends", pd.concat(claims)[["unit", "part", "measure", "claim", "control", *CLAIM]])
    show("The scripted jokes", joke_cost(ours))
    show("Table 4: topics a dialogue", topic_counts(ours))
    table, r = excerpt(published)
    show(f"Table 6: an excerpt; our H(S) correlates {r:.2f} with the paper's", table)
    for title, table in match_tables(ours, published).items():
        show(title, table)
    moves, people = DATA / "maptask" / "moves.csv", DATA / "maptask" / "participants.csv"
    acts = infotalk.trends(moves, metadata=people, model="ngram", context="none", by="act", quiet=True)
    title = f"Table 11, on Map Task acts under an n-gram. The paper's feedback types: {TABLE_11}"
    show(title, acts.by_label.drop(columns="by"))
    show("The claims about acts", acts.claims.query("claim == 'label'")[["level_a", *CLAIM]])


if __name__ == "__main__":
    main()
