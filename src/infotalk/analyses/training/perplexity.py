"""The `perplexity` step."""

from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.default_model import default_model
from infotalk.analyses.information.formulas import perplexity
from infotalk.analyses.information.scorers import choose_scorer
from infotalk.analyses.information.step import score_spoken, spoken_utterances
from infotalk.analyses.training.spec import Perplexity, PerplexityOptions
from infotalk.engine.run import Run
from infotalk.stats.intervals import ratio_interval
from infotalk.store.records import at_revision

_DRAWS = 1000  # of the bootstrap over dialogues


def _row(run: Run, model: str, totals: pd.DataFrame) -> dict[str, Any]:
    in_context = bool(totals["bits_context"].notna().all())
    bits = totals["bits_context" if in_context else "bits_alone"]
    words, tokens, unknown = totals["n_words"].sum(), totals["n_tokens"].sum(), totals["n_unknown"].sum(min_count=1)
    low, high = np.exp2(ratio_interval(bits, totals["n_words"], totals["dialogue"], run.rng("perplexity"), _DRAWS))
    return {
        "model": model,
        "per_word": perplexity(bits.sum(), words),
        "per_token": perplexity(bits.sum(), tokens),
        "oov_rate": np.nan if pd.isna(unknown) else unknown / tokens,
        "per_word_low": low,
        "per_word_high": high,
        "in_context": in_context,
        "per_word_alone": perplexity(totals["bits_alone"].sum(), words),
        "n_words": words,
        "n_tokens": tokens,
    }


def add_perplexity(run: Run) -> Perplexity:
    """Add `perplexity`: a row for each model, all on the same words."""
    spoken = spoken_utterances(run)
    rows, identities = [], []
    for model in dict.fromkeys(run.options(PerplexityOptions).model or [default_model(run, spoken)]):
        scorer = choose_scorer(run, model, spoken)
        totals, _words = score_spoken(run, scorer, spoken)
        rows.append(_row(run, model, totals.assign(dialogue=spoken["dialogue"])))
        identities.append(scorer.identity)
    run.put("perplexity", pd.DataFrame(rows))
    return {
        "models": identities,
        "n_dialogues": spoken["dialogue"].nunique(),
        "signature": {"model": list(map(at_revision, identities))},
    }
