"""The figures on gain."""

from typing import TYPE_CHECKING

from infotalk.analyses.gain.spec import GAIN, SWITCH
from infotalk.report.claim_figures import Panel, above_claims, tested
from infotalk.report.plots import COLOURS, GREY, Plot, explain
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST_SAMPLED = 10  # The mean of fewer tokens at a position is too noisy to draw.


def _by_position(figure: "Figure", tables: Tables, details: Details) -> None:
    reply = Panel(tested(tables, GAIN.name), lambda row: "Gain from the utterance before", "Bits a token beyond chance")
    switches = Panel(
        tested(tables, SWITCH.name),
        lambda row: "A switch at an utterance's start" if row.label == "first" else "A switch within an utterance",
        "Adjusted gain at a switch of language, less the usual",
    )
    axes = above_claims(figure, [reply, switches], height=2.8).subplots()
    by_position = tables["tokens"].groupby("token_index")
    means = by_position[["ig", "ig_pseudo"]].mean()
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.plot(means["ig"], "o-", label="real context")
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
            if rows["low"].notna().any():
                explain(axes, "The lines are 95% intervals.")
            axes.plot(x, rows["ig_adjusted"], marker, color=colour, label=label)
        axes.set_xticks([0, 1], ["no switch in context", "switch in context"])
        axes.set(title=f"{place.capitalize()} tokens", xlim=(-0.5, 1.5))
    panels[0].set_ylabel("Adjusted gain (SD)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


PLOTS = (
    Plot(
        "gain_by_position",
        "The curve shows how much the utterance before helps to predict each token of the reply, on average.",
        ("tokens",),
        _by_position,
    ),
    Plot(
        "gain_by_switch",
        "The marks show the mean adjusted gain with and without a switch of language.",
        ("switches",),
        _by_switch,
        is_uncontrolled=True,
    ),
)
