"""Maës et al. (2022), tables 2 to 9 on Paco-Cheese and table 11 on Map Task acts, beside the paper's figures.

python studies/maes.py [--model MODEL] [--finetune] [--corpus FILE]

The default model is an n-gram with a memory of the dialogue, cross-fitted by dialogue. The paper's model is
--model dbddv01/gpt2-french-small --finetune. With any option, the tables are printed and the page is left as it is.
"""

import argparse
import re
from pathlib import Path

import pandas as pd
from maes_peaks import boundary_claims, published_matches
from pages import DATA, Page, claim_cell, kept, lined_up, number, p_value, show, variant_cells

import infotalk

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
SLOPES = dict(
    zip(MODELS, ["over the dialogue", "within a topic", "for its initiator", "for the responder"], strict=True)
)
# The claims that answer the paper's questions.
QUESTIONS = {
    "dialogue_trend": "slope over the dialogue",
    "early_change": "early change",
    "topic_trend": "slope within a topic",
    "initiator_trend": "for its initiator",
    "responder_trend": "for the responder",
    "role_gap": "the initiator's slope less the responder's",
    "convergence": "convergence",
}
# By unit and part of the dialogue.
VARIANTS = {
    ("IPU", "whole"): "whole dialogues, by IPU",
    ("turn", "whole"): "whole dialogues, by turn",
    ("IPU", "free"): "free talk, by IPU",
    ("turn", "free"): "free talk, by turn",
}
FEEDBACK_ACTS = ["acknowledge", "reply_y", "reply_n"]


def as_published(scored):
    """The scores normalised at exact lengths, and MI as the difference of the normalised values."""
    table = scored.utterances
    lengths = (table["bits_alone"] / table["h_alone"]).round()
    alone, context = (table[name] / table[name].groupby(lengths).transform("mean") for name in ("h_alone", "h_context"))
    return table.assign(published_h_alone=alone, published_h_context=context, published_mi=alone - context)


def scored_variant(given, unit, part):
    """One cut of the corpus, scored by our defaults; and its utterances with values as the authors computed them."""
    reading = {"unit": "turn" if unit == "turn" else "as-is"}
    if part == "free":  # Only labels can tell where the opening ends.
        reading |= {"skip_through": OPENING, "exclude": {"has_theme": "False"}}
    model = re.sub(r"\W+", "-", given.model) + ("-finetuned" if given.finetune else "")
    name = f"{Path(given.corpus).stem}-{model}-{unit}-{part}"
    scoring = {"model": given.model, "finetune": given.finetune, "language": "fr", **reading}
    ours = kept(name, infotalk.score, given.corpus, **scoring)
    if given.model == "ngram":  # Its tokens are words, so the authors' settings change nothing.
        return ours, as_published(ours)
    authors = {"per": "token", "min_context": "max", "join": "eos" if given.finetune else None}
    return ours, as_published(kept(f"{name}-as-published", infotalk.score, given.corpus, **scoring, **authors))


def mixed_models(published):
    """Tables 2, 3 and 7: a row for each of the paper's models, with its figures and ours."""
    rows = []
    for (value, unit, part), theirs in TABLE_7.items():
        fits = infotalk.trends(published[unit, part], value=f"published_{value}", quiet=True).trends
        talk = VARIANTS[unit, part] + (", without context" if value == "h_alone" else "")
        for model, figures in zip(MODELS, theirs, strict=True):
            terms = fits[fits["model"] == model]
            rows.append((talk, "paper", model, *figures))
            rows.append((talk, "ours", model, *terms["estimate"].iloc[[0, -1]], terms["p"].iloc[-1]))
    return pd.DataFrame(rows, columns=["talk", "source", "model", "intercept", "slope", "p"])


def slopes_table(fits):
    rows = []
    for (talk, source), models in fits.groupby(["talk", "source"], sort=False):
        cells = {SLOPES[fit.model]: f"{number(fit.slope, 3)} ({p_value(fit.p)})" for fit in models.itertuples()}
        rows.append({"talk": talk, "source": source, **cells})
    return pd.DataFrame(rows)


def across_units(scored):
    """Our claims about the value in context, in each cut of the corpus, as `robustness` lines them up."""
    claims = lined_up({VARIANTS[variant]: infotalk.trends(result, quiet=True) for variant, result in scored.items()})
    show("Every claim", claims[["claim", "measure", "variant", "control", "estimate", "low", "high", "q", "verdict"]])
    return pd.DataFrame(
        {"claim": question, **variant_cells(claims, kind, "h_context_norm", digits=3)}
        for kind, question in QUESTIONS.items()
    )


def topic_counts(scored):
    """Table 4. The paper counts distinct labels, and TextTiling's segments."""
    labelled = scored.utterances.dropna(subset="topic")
    distinct = labelled[labelled["topic"] != "transition"].groupby("dialogue")["topic"].nunique()
    counts = {"distinct labels": ("16.4 ± 2.8", distinct)}
    for method, paper in (("texttiling", "34.5 ± 7.0"), ("cohesion", "")):
        dialogues = infotalk.topics(scored, topic_method=method, quiet=True).dialogues.dropna(subset="n_topics")
        counts |= {"labelled episodes": ("", dialogues["n_topics"]), f"`{method}`": (paper, dialogues["n_topics_auto"])}
    return pd.DataFrame(
        {"topics": name, "paper": paper, "ours": f"{n.mean():.1f} ± {n.std():.1f}", "our total": n.sum()}
        for name, (paper, n) in counts.items()
    )


def joke_cost(scored):
    """Bits a word in the two scripted jokes and in the rest of the labelled dialogues, as ratios of totals."""
    table = scored.utterances
    table = table[table.groupby("dialogue")["topic"].transform("count") > 0]
    is_joke = table["topic"].str.contains("|".join(JOKES), na=False)  # most labels also name the teller
    part = is_joke.map({True: "the two jokes", False: "the rest"}).rename("talk")
    totals = table.groupby(part)[["bits_alone", "bits_context", "n_words"]].sum()
    costs = {"bits a word, alone": totals["bits_alone"], "in context": totals["bits_context"]}
    return pd.DataFrame(costs).div(totals["n_words"], axis=0).iloc[::-1].reset_index()


def excerpt(published):
    """Table 6: twenty utterances, with the paper's values and ours."""
    rows = published[(published["dialogue"] == "Cheese-AA_OR") & published["position"].between(121, 140)]
    table = rows[["speaker", "text", "published_h_context", "published_h_alone"]]
    theirs = {name: list(map(float, values.split())) for name, values in TABLE_6.items()}
    return table.assign(text=table["text"].str[:40], **theirs)


def agreement(table):
    pairs = {"in context": ("published_h_context", "paper H(S|C)"), "alone": ("published_h_alone", "paper H(S)")}
    rows = [(values, table[ours].corr(table[theirs])) for values, (ours, theirs) in pairs.items()]
    return pd.DataFrame(rows, columns=["values", "r with the paper's"])


def feedback_table():
    """Table 11, on the Map Task's acts.

    The paper has 1.084 for no feedback, .651 for generic feedback, and .920 to 1.055 for the specific kinds.
    """
    moves, people = DATA / "maptask" / "moves.csv", DATA / "maptask" / "participants.csv"
    scored = kept("maptask-moves-ngram", infotalk.score, moves, metadata=people, model="ngram", quiet=True)
    acts = infotalk.trends(scored, by="act", rescore=0, quiet=True)
    show("Table 11, on every Map Task act", acts.by_label.drop(columns="by"))
    claims = acts.claims.query("claim == 'label' and measure == 'h_context_norm'")
    return pd.DataFrame(
        {"act": f"`{claim.level_a}`", "difference (95% CI)": claim_cell(claim), "q": p_value(claim.q)}
        for claim in claims[claims["level_a"].isin(FEEDBACK_ACTS)].itertuples()
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="ngram")
    parser.add_argument("--finetune", action="store_true")
    parser.add_argument("--corpus", default=DATA / "paco_cheese" / "paco-cheese.csv")
    given = parser.parse_args()
    page = Page("maes.md", only_print=given != parser.parse_args([]))
    scored, published = {}, {}
    for variant in VARIANTS:
        scored[variant], published[variant] = scored_variant(given, *variant)
    whole, whole_published = scored["IPU", "whole"], published["IPU", "whole"]
    page.write("across-units", across_units(scored))
    show("Tables 2, 3 and 7, with the intercepts", fits := mixed_models(published))
    page.write("slopes", slopes_table(fits))
    page.write("jokes", joke_cost(whole))
    show("Table 6", examples := excerpt(whole_published))
    page.write("agreement", agreement(examples))
    page.write("topic-counts", topic_counts(whole))
    page.write("matches", published_matches(whole, whole_published))
    page.write("boundary-claims", boundary_claims({VARIANTS[variant]: result for variant, result in scored.items()}))
    page.write("feedback", feedback_table())


if __name__ == "__main__":
    main()
