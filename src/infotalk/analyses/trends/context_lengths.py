"""How much of the full context's effect a few earlier utterances give (Maës et al. 2022, figure 5)."""

import pandas as pd

from infotalk.analyses.information.variants import scored_again
from infotalk.engine.run import Run
from infotalk.errors import Note


def _rescored(run: Run, context: int | str) -> pd.DataFrame:
    """The utterances as the same model scores them with another `--context`. The run's own tables stay."""
    model = run.details["information"]["model"] if "information" in run.details else {}
    if model.get("context") == context or model.get("kind") == "ngram":
        return run.utterances
    return scored_again(run, run.utterances, "with less context", context=context).utterances


def add_context_lengths(run: Run, lengths: tuple[int, ...]) -> None:
    """Add `context_lengths`: for each length, mean information and its correlation with the full context's."""
    full = _rescored(run, "all")
    if full["h_context"].count() < 3 or full["h_context"].nunique() < 2:
        run.note([Note("context_lengths", "", "it needs a model that uses context, and three utterances")])
        return
    rows = []
    for length in lengths:
        table, name = (_rescored(run, length), "h_context") if length else (full, "h_alone")
        rows.append(
            {
                "context": length,
                "h": table[name].mean(),
                "h_full": full["h_context"].mean(),
                "r": table[name].corr(full["h_context"]),
                "r_norm": table[f"{name}_norm"].corr(full["h_context_norm"]),
                "n": table[name].count(),
            }
        )
    run.put("context_lengths", pd.DataFrame(rows))
