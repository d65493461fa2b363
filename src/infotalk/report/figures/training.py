"""The loss by epoch."""

from typing import TYPE_CHECKING

from infotalk.report.sections import Details, Plot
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


PLOTS = (Plot("training", "The loss by epoch, with a line for each model that was trained.", ("training",), _losses),)
