"""The figures on spectra."""

from typing import TYPE_CHECKING

import numpy as np

from infotalk.analyses.pairs.figures import draw_pairs
from infotalk.analyses.spectra.formulas import Spectrum, on_common_grid
from infotalk.report.plots import COLOURS, GREY, Plot, dialogue_colours, role_colours, speaker_colours
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FREQUENCY = "Frequency (cycles an utterance)"


def _overlap(figure: "Figure", tables: Tables, details: Details) -> None:
    pairs = tables["pairs"].dropna(subset="pso").sort_values("pso")
    if pairs.empty:
        return
    pair = pairs.iloc[len(pairs) // 2]
    rows = tables["spectra"][tables["spectra"]["dialogue"] == pair["dialogue"]]
    utterances = tables["utterances"]
    colours = dialogue_colours(utterances[utterances["dialogue"] == pair["dialogue"]], role_colours(utterances))
    names = [name for name in colours if name in set(pair[["speaker_a", "speaker_b"]])]
    axes = figure.add_subplot()
    spectra = []
    for speaker in names:
        own = rows[rows["speaker"] == speaker]
        spectra.append(Spectrum(own["power"].to_numpy(), round(1 / own["frequency"].min())))
        axes.plot(own["frequency"], own["power"], linewidth=1, color=colours[speaker])
    grid, power_a, power_b = on_common_grid(*spectra)
    shade = axes.fill_between(grid, np.minimum(power_a, power_b), color=GREY, alpha=0.4, linewidth=0)
    axes.legend([*axes.lines, shade], [*names, "overlap"])
    axes.set(xlabel=_FREQUENCY, ylabel="Power", title=f"{pair['dialogue']}: PSO = {pair['pso']:.2f}", ylim=(0, None))


def _means(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["mean_spectra"]
    axes = figure.add_subplot()
    roles = speaker_colours(table.groupby("role")["n_dialogues"].max().nlargest(len(COLOURS) - 1).index)
    colours = roles | role_colours(tables["utterances"])
    for role in roles:
        rows = table[table["role"] == role]
        axes.plot(rows["frequency"], rows["relative_power"], color=colours[role], marker=".")
        axes.fill_between(rows["frequency"], rows["low"], rows["high"], color=colours[role], alpha=0.15, linewidth=0)
    axes.plot(table.groupby("frequency")["white_noise"].mean(), color=GREY, linestyle="--")
    axes.legend(axes.lines, [*roles, "white noise"])
    axes.set(xlabel=_FREQUENCY, ylabel="Power relative to the spectrum's mean")


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_pairs(figure, tables, measure="pso", label="PSO")


PLOTS = (
    Plot(
        "spectra_overlap",
        "The spectra of a typical pair, the one with the median PSO. Slow changes are on the left, and what the "
        "two have in common is shaded.",
        needs=("spectra",),
        draw=_overlap,
    ),
    Plot(
        "mean_spectra",
        "Mean spectra by role, with 95% intervals, beside white noise.",
        needs=("mean_spectra",),
        draw=_means,
    ),
    Plot(
        "spectra_controls",
        "Each pair's PSO against its controls. On the line, the control gives the same value.",
        needs=("controls",),
        draw=_controls,
    ),
)
