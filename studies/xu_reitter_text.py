"""Xu and Reitter's Map Task effect under other models: our Switchboard trigram and GPT-2, for totals and per word.

Usage: python studies/xu_reitter_text.py
"""

import pandas as pd
from pages import DATA, WORK, Page, kept, lined_up, p_value, variant_cells
from perplexity import switchboard
from xu_reitter import authors_moves, map_task_outcomes, published_outcomes

import infotalk

TRANSCRIPTS = DATA / "maptask/transcripts"


def all_series():
    """By name, the Map Task's moves with one measure of their information as `value`."""
    kept("switchboard-trigram", infotalk.train, switchboard(), quiet=True)
    alone = {"context": "none", "quiet": True}
    trigram = kept("maptask-trigram", infotalk.score, TRANSCRIPTS, model=WORK / "switchboard-trigram", **alone)
    gpt2 = kept("maptask-gpt2", infotalk.score, TRANSCRIPTS, model="gpt2", context="none", precision="fast")
    authors = authors_moves()
    series = {"the authors', total": authors, "the authors', per word": authors.eval("value = value / n_words")}
    for model, scored in {"Switchboard trigram": trigram.utterances, "GPT-2": gpt2.utterances}.items():
        series[f"{model}, total"] = scored.assign(value=scored["bits_alone"])
        series[f"{model}, per word"] = scored.assign(value=scored["h_alone"])
    return series


def analysed(moves):
    """One result with the claims about PSO and RP: against their controls, and as predictors of the deviation."""
    spectra = infotalk.spectra(
        moves[["dialogue", "speaker", "text", "value"]],
        value="value",
        metadata=DATA / "maptask/participants.csv",
        as_published=True,
        quiet=True,
    )
    return infotalk.predict(
        spectra,
        features=spectra.pairs[["dialogue", "pso", "rp_max"]],
        outcomes=map_task_outcomes().query("in_published_115 == 1")[["dialogue", "pathdev", "quad"]],
        target="pathdev",
        group="quad",
        permutations=0,
        quiet=True,
    )


def correlations(moves, result):
    """How far the values follow length, and PSO's correlation with the deviation under its controls."""
    pairs = result.pairs.set_index("dialogue")
    r = pairs[["pso", "pso_shuffle_mean", "pso_length"]].corrwith(published_outcomes())
    alone = result.effects.query("measure == 'pso' and model == 'alone' and control == 'none'")
    return {
        "r with length": moves["value"].corr(moves["n_words"]),
        "PSO's r": r["pso"],
        "its p over quads": p_value(alone["p"].item()),
        "r, shuffled": r["pso_shuffle_mean"],
        "r of word counts": r["pso_length"],
    }


def across_series(results):
    """The claims, as `robustness` lines them up."""
    claims = lined_up(results)
    columns = {
        "effect of PSO": variant_cells(claims, "effect", "pso"),
        "effect of maximum RP": variant_cells(claims, "effect", "rp_max"),
        "PSO beyond its controls": variant_cells(claims, "order", "pso", digits=3),
        "slope of the spectrum": variant_cells(claims, "slow_changes"),
    }
    return pd.DataFrame(columns).reset_index(names="information in a move")


def main():
    page, series = Page("xu-reitter.md"), all_series()
    results = {name: analysed(moves) for name, moves in series.items()}
    rows = [{"information in a move": name, **correlations(series[name], results[name])} for name in series]
    page.write("correlations", pd.DataFrame(rows))
    page.write("across-series", across_series(results))


if __name__ == "__main__":
    main()
