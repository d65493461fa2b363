"""Xu and Reitter's regressions from raw text: our Switchboard trigram and GPT-2, for totals and per word.

Usage: python studies/xu_reitter_text.py [SCORED]

SCORED is a folder that `infotalk score` wrote for the Map Task with GPT-2. Without it, the corpus is scored here.
"""

import sys
from tempfile import TemporaryDirectory

import pandas as pd
from perplexity import switchboard
from xu_reitter import DATA, map_task_outcomes, ols, published_outcomes, show

import infotalk


def effects(rows, value):
    """The paper's two regressions on one series, with overlap's correlation under its controls; and the claims."""
    series = rows[["dialogue", "speaker", "text"]].assign(value=rows[value])
    people = DATA / "maptask/participants.csv"
    result = infotalk.spectra(series, value="value", metadata=people, as_published=True, quiet=True)
    pairs, y = result.pairs.set_index("dialogue"), published_outcomes()
    outcomes, features = map_task_outcomes().query("in_published_115 == 1"), pairs[["pso", "rp_max"]].reset_index()
    options = {"target": "pathdev", "group": "quad", "permutations": 0, "quiet": True}
    predicted = infotalk.predict(series.drop(columns="value"), features=features, outcomes=outcomes, **options)
    by_quad = predicted.effects.query("model == 'alone'").set_index("measure")
    found = {"r with words": series["value"].corr(rows["n_words"])}
    for name in ("pso", "rp_max"):
        fit = ols(y, pairs[name])
        found |= {name: fit.params[name], f"{name} SE": fit.bse[name], f"{name} p": fit.pvalues[name]}
        found[f"{name} p by quad"] = by_quad.loc[name, "p"]
    controls = {"pso r": "pso", "shuffled r": "pso_shuffle_mean", "word counts r": "pso_length"}
    found |= {label: pairs[column].corr(y) for label, column in controls.items()}
    # With text, a shuffle keeps the order of long and short moves, which a total largely follows.
    bare = infotalk.spectra(series.drop(columns="text"), value="value", as_published=True, quiet=True)
    found["freely shuffled r"] = bare.pairs.set_index("dialogue")["pso_shuffle_mean"].corr(y)
    claims = pd.concat([result.claims, predicted.claims.query("claim == 'effect'")])
    return found, claims.query("measure in ['pso', 'rp_max']").set_index(["claim", "measure", "control"])


def main(scored=None):
    transcripts = DATA / "maptask/transcripts"
    with TemporaryDirectory() as folder:
        infotalk.train(switchboard(), output=folder, quiet=True)
        trigram = infotalk.score(transcripts, model=folder, quiet=True).utterances
    gpt2 = (infotalk.load(scored) if scored else infotalk.score(transcripts, model="gpt2")).utterances
    theirs = pd.read_csv(DATA / "xu_reitter/maptask_series.csv")
    theirs["position"] = theirs.groupby("dialogue").cumcount() + 1
    authors = trigram.merge(theirs).eval("per_word = value / n_words")
    series = {
        ("authors", "total"): (authors, "value"),
        ("authors", "per word"): (authors, "per_word"),
        ("trigram", "total"): (trigram, "bits_alone"),
        ("trigram", "per word"): (trigram, "h_alone"),
        ("GPT-2", "total"): (gpt2, "bits_alone"),
        ("GPT-2", "per word"): (gpt2, "h_alone"),
        ("GPT-2 in context", "total"): (gpt2, "bits_context"),
        ("GPT-2 in context", "per word"): (gpt2, "h_context"),
    }
    print(f"{len(authors):,} of the authors' {len(theirs):,} values match a move in place and speaker.")
    found, claims = {}, {}
    for name, one in series.items():
        found[name], claims[name] = effects(*one)
    show(pd.DataFrame(found).round(4))
    show(pd.concat(claims)[["estimate", "low", "high", "n", "q", "verdict"]].round(4))


if __name__ == "__main__":
    main(*sys.argv[1:])
