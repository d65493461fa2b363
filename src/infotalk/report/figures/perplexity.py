"""The models side by side."""

from typing import TYPE_CHECKING

from infotalk.report.sections import Details, Plot
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LONGEST = 36  # characters of a model's name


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


_CAPTION = "Each model's perplexity per word, with its 95% interval over dialogues where there are five or more."
PLOTS = (Plot("perplexity", _CAPTION, ("perplexity",), _models),)
