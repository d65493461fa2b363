"""The figures on training."""

from typing import TYPE_CHECKING

from infotalk.analyses.information.word_noun import word_noun
from infotalk.report.plots import Plot, explain
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _losses(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["training"]
    if len(table) < 2:
        return
    axes = figure.subplots()
    for _, fold in table.groupby((table["epoch"] == 0).cumsum()):
        (trained,) = axes.plot(fold["epoch"], fold["train_bits"], ".--", color="C1", linewidth=1)
        (held,) = axes.plot(fold["epoch"], fold["held_out_bits"], ".-", color="C0", linewidth=1)
    best = table[table["kept"].astype(bool)]
    kept = axes.scatter(best["epoch"], best["held_out_bits"], 80, facecolors="none", edgecolors="black")
    axes.legend([held, trained, kept], ["held-out talk", "training talk, during the epoch", "weights kept"])
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="Epoch", ylabel="Loss (bits a token)")


PLOTS = (Plot("training", "The lines show how each model's loss changed during training.", ("training",), _losses),)

_LONGEST = 36  # characters of a model's name
_CAPTION = "Each dot is a model's perplexity."


def _models(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["perplexity"].sort_values("per_word", ascending=False)
    if len(table) < 2:
        return
    axes, rows = figure.subplots(), range(len(table))
    axes.hlines(rows, table["per_word_low"], table["per_word_high"], color="C0")
    if table["per_word_low"].notna().any():
        explain(axes, "The lines are 95% intervals over dialogues.")
    axes.plot(table["per_word"], rows, "o", color="C0")
    for row, value in enumerate(table["per_word"]):
        axes.annotate(f"{value:,.1f}", (value, row), (0, 7), textcoords="offset points", ha="center")
    axes.set_yticks(rows, [name if len(name) <= _LONGEST else "…" + name[1 - _LONGEST :] for name in table["model"]])
    axes.set_xscale("log", base=2)  # so that a step is a bit a word
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlim(table["per_word"].min() / 2, table["per_word"].max() * 2)
    label = f"Perplexity per {word_noun(tables, details)} (log scale; lower is better)"
    axes.set(xlabel=label, ylim=(-0.5, len(table) - 0.3))


PERPLEXITY_PLOTS = (Plot("perplexity", _CAPTION, ("perplexity",), _models),)
