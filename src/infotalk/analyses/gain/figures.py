"""The figures on gain."""

from typing import TYPE_CHECKING

from infotalk.report.plots import COLOURS, GREY, Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST_SAMPLED = 10  # The mean of fewer tokens at a position is too noisy to draw.


def _by_position(figure: "Figure", tables: Tables, details: Details) -> None:
    axes = figure.subplots()
    by_position = tables["tokens"].groupby("token_index")
    means = by_position[["ig", "ig_pseudo"]].mean()
    axes.axhline(0, color=GREY, linewidth=0.8)
    spread = by_position["ig"].std(ddof=0)
    axes.errorbar(means.index, means["ig"], spread, fmt="o-", elinewidth=0.8, label="real context")
    pseudo = means["ig_pseudo"].where(by_position["ig_pseudo"].count() >= _FEWEST_SAMPLED)
    if pseudo.notna().any():
        axes.plot(pseudo, "s--", markersize=4, label="context from another dialogue (sample)")
    axes.set(xlabel="Token position", ylabel="Information gain (bits)")
    axes.locator_params("x", integer=True)
    axes.legend()


def _by_switch(figure: "Figure", tables: Tables, details: Details) -> None:
    series = [(False, "same language", -0.1, "o", COLOURS[0]), (True, "token is a switch", 0.1, "s", COLOURS[1])]
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (place, cells) in zip(panels, tables["switches"].groupby("tokens"), strict=True):
        axes.axhline(0, color=GREY, linewidth=0.8)
        for is_switch, label, shift, marker, colour in series:
            rows = cells[cells["switch_at_token"] == is_switch]
            x = rows["switch_in_context"] + shift
            axes.vlines(x, rows["low"], rows["high"], color=colour)
            axes.plot(x, rows["ig_adjusted"], marker, color=colour, label=label)
        axes.set_xticks([0, 1], ["no switch in context", "switch in context"])
        axes.set(title=f"{place.capitalize()} tokens", xlim=(-0.5, 1.5))
    panels[0].set_ylabel("Adjusted gain (SD)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


PLOTS = (
    Plot("gain_by_position", "Mean gain by token position; bars are one SD.", ("tokens",), _by_position),
    Plot("gain_by_switch", "Adjusted gain by switch of language, with 95% intervals.", ("switches",), _by_switch),
)
