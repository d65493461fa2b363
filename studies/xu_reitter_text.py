"""Xu and Reitter's Map Task effect under other models: our Switchboard trigram and GPT-2, for totals and per word.

Usage: python studies/xu_reitter_text.py
"""

import pandas as pd
from pages import DATA, WORK, Page, claim_cell, kept, p_value, show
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
    columns = {"PSO's r": "pso", "shuffled": "pso_shuffle_mean", "of word counts": "pso_length"}
    of_pso = {name: pairs[column].corr(published_outcomes()) for name, column in columns.items()}
    return {"r with length": moves["value"].corr(moves["n_words"]), **of_pso}


def across_series(results):
    """The claims, as `robustness` lines them up."""
    lined_up = infotalk.robustness(*results.values(), quiet=True)
    print(*lined_up.findings(), sep="\n")
    claims = lined_up.robustness
    claims["series"] = claims["result"].map({f"result {n}": name for n, name in enumerate(results, 1)})
    show("Every claim", claims[["claim", "measure", "series", "control", "estimate", "low", "high", "q", "verdict"]])
    columns = {}
    for title, (kind, measure, digits) in {
        "effect of PSO": ("effect", "pso", 2),
        "effect of maximum RP": ("effect", "rp_max", 2),
        "PSO beyond its controls": ("order", "pso", 3),
    }.items():
        rows = claims[(claims["claim"] == kind) & (claims["measure"] == measure)]
        cells = {row.series: f"{claim_cell(row, digits)}, {p_value(row.q)}" for row in rows.itertuples()}
        columns[title] = cells | {"found in": f"{rows['n_found'].iloc[0]} of {rows['n_tested'].iloc[0]}"}
    return pd.DataFrame(columns).reset_index(names="information in a move")


def main():
    page, series = Page("xu-reitter.md"), all_series()
    results = {name: analysed(moves) for name, moves in series.items()}
    rows = [{"information in a move": name, **correlations(series[name], results[name])} for name in series]
    page.write("correlations", pd.DataFrame(rows))
    page.write("across-series", across_series(results))


if __name__ == "__main__":
    main()
