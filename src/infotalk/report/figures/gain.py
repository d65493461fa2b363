"""Gain by token position (Noble and Khan, figure 1), and at switches of language."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from infotalk.report.sections import Details, Plot
from infotalk.report.style import COLOURS, GREY
from infotalk.store.tables import Tables


def _by_position(figure: Figure, tables: Tables, details: Details) -> None:
    by_position, axes = tables["tokens"].groupby("token_index"), figure.subplots()
    means = by_position[["ig", "ig_pseudo"]].mean()
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.errorbar(
        means.index, means["ig"], by_position["ig"].std(ddof=0), fmt="o-", elinewidth=0.8, label="real context"
    )
    pseudo = means["ig_pseudo"].where(by_position["ig_pseudo"].count() >= 10)
    if pseudo.notna().any():
        axes.plot(pseudo, "s--", markersize=4, label="context from another dialogue (sample)")
    axes.set(xlabel="Token position", ylabel="Information gain (bits)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()


def _by_switch(figure: Figure, tables: Tables, details: Details) -> None:
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (place, cells) in zip(panels, tables["switches"].groupby("tokens"), strict=True):
        axes.axhline(0, color=GREY, linewidth=0.8)
        for switch, label in ((False, "same language"), (True, "token is a switch")):
            rows = cells[cells["switch_at_token"] == switch]
            x = rows["switch_in_context"] + 0.2 * switch - 0.1
            axes.vlines(x, rows["low"], rows["high"], color=COLOURS[switch])
            axes.plot(x, rows["ig_adjusted"], "os"[switch], color=COLOURS[switch], label=label)
        axes.set_xticks([0, 1], ["no switch in context", "switch in context"])
        axes.set(title=f"{place.capitalize()} tokens", xlim=(-0.5, 1.5))
    panels[0].set_ylabel("Adjusted gain (SD)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


PLOTS = (
    Plot("gain_by_position", "Mean gain by token position; bars are one SD.", ("tokens",), _by_position),
    Plot("gain_by_switch", "Adjusted gain by switch of language, with 95% intervals.", ("switches",), _by_switch),
)
