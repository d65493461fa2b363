"""Which model predicts the corpus best."""

from typing import Any

import pandas as pd

from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.training.figures import PERPLEXITY_PLOTS
from infotalk.report.section import Facts, Section
from infotalk.report.wording import counted, interval


def _described(row: Any) -> str:
    bounds = f" ({interval(row.per_word_low, row.per_word_high, ',.1f')})" if pd.notna(row.per_word_low) else ""
    return f"{row.model} {row.per_word:,.1f}{bounds}"


def findings(facts: Facts) -> list[str]:
    table = facts.tables["perplexity"].sort_values("per_word")
    word = word_noun(facts.tables, facts.details)
    words = counted(table["n_words"].iloc[0], word)
    dialogues = counted(facts.details["perplexity"]["n_dialogues"], "dialogue")
    order = ", best first" if len(table) > 1 else ""
    models = "; ".join(map(_described, table.itertuples()))
    lines = [f"Perplexity per {word} on {words} in {dialogues}{order}: {models}."]
    if table["in_context"].nunique() > 1:
        lines.append("Only some of the models saw the dialogue so far: see per_word_alone.")
    if unknown := [f"{row.oov_rate:.2%} under {row.model}" for row in table[table["oov_rate"] > 0].itertuples()]:
        lines.append(f"Unknown tokens: {'; '.join(unknown)}. Their spelling is not paid for, which lowers perplexity.")
    if len(table) > 1 and len({model["kind"] == "ngram" for model in facts.details["perplexity"]["models"]}) > 1:
        lines.append(
            "N-grams ignore case and punctuation, which neural models must predict wherever the text has them."
        )
    return lines


SECTION = Section(findings, plots=PERPLEXITY_PLOTS)
