"""Which model predicts the corpus best."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from infotalk.report.section import Facts, Plot, Section
from infotalk.report.wording import counted, interval
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LONGEST = 36  # characters of a model's name
_CAPTION = "Each model's perplexity per word, with its 95% interval over dialogues where there are five or more."


def _described(row: Any) -> str:
    bounds = f" ({interval(row.per_word_low, row.per_word_high, ',.1f')})" if pd.notna(row.per_word_low) else ""
    return f"{row.model} {row.per_word:,.1f}{bounds}"


def findings(facts: Facts) -> list[str]:
    table = facts.tables["perplexity"].sort_values("per_word")
    words = counted(table["n_words"].iloc[0], "word")
    dialogues = counted(facts.details["perplexity"]["n_dialogues"], "dialogue")
    order = ", best first" if len(table) > 1 else ""
    lines = [f"Perplexity per word on {words} in {dialogues}{order}: {'; '.join(map(_described, table.itertuples()))}."]
    if table["in_context"].nunique() > 1:
        lines.append("The neural models see the dialogue so far, and n-grams only the utterance: see per_word_alone.")
    if unknown := [f"{row.oov_rate:.2%} under {row.model}" for row in table[table["oov_rate"] > 0].itertuples()]:
        lines.append(f"Unknown tokens: {'; '.join(unknown)}. Their spelling is not paid for, which lowers perplexity.")
    if len(table) > 1 and len({model["kind"] == "ngram" for model in facts.details["perplexity"]["models"]}) > 1:
        lines.append(
            "N-grams ignore case and punctuation, which neural models must predict wherever the text has them."
        )
    return lines


def _models(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["perplexity"].sort_values("per_word", ascending=False)
    if len(table) < 2:
        return
    axes, rows = figure.subplots(), range(len(table))
    axes.hlines(rows, table["per_word_low"], table["per_word_high"], color="C0")
    axes.plot(table["per_word"], rows, "o", color="C0")
    for row, value in enumerate(table["per_word"]):
        axes.annotate(f"{value:,.1f}", (value, row), (0, 7), textcoords="offset points", ha="center")
    axes.set_yticks(rows, [name if len(name) <= _LONGEST else "…" + name[1 - _LONGEST :] for name in table["model"]])
    axes.set_xscale("log", base=2)  # so that a step is a bit a word
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlim(table["per_word"].min() / 2, table["per_word"].max() * 2)
    axes.set(xlabel="Perplexity per word (log scale; lower is better)", ylim=(-0.5, len(table) - 0.3))


SECTION = Section(findings, plots=(Plot("perplexity", _CAPTION, ("perplexity",), _models),))
