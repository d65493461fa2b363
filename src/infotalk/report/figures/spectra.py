"""Figures of spectra."""

from typing import TYPE_CHECKING

import numpy as np

from infotalk.measures.spectra import Spectrum, on_common_grid
from infotalk.report.figures.controls import draw_pairs
from infotalk.report.sections import Details, Plot
from infotalk.report.style import COLOURS, GREY
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FREQUENCY = "Frequency (cycles an utterance)"


def _overlap(figure: "Figure", tables: Tables, details: Details) -> None:
    pairs = tables["pairs"].dropna(subset="pso").sort_values("pso")
    if pairs.empty:
        return
    pair, axes, spectra = pairs.iloc[len(pairs) // 2], figure.add_subplot(), []
    rows = tables["spectra"][tables["spectra"]["dialogue"] == pair["dialogue"]]
    for speaker in pair[["speaker_a", "speaker_b"]]:
        own = rows[rows["speaker"] == speaker]
        spectra.append(Spectrum(own["power"].to_numpy(), round(1 / own["frequency"].min())))
        axes.plot(own["frequency"], own["power"], linewidth=1)
    grid, power_a, power_b = on_common_grid(*spectra)
    shade = axes.fill_between(grid, np.minimum(power_a, power_b), color=GREY, alpha=0.4, linewidth=0)
    axes.legend([*axes.lines, shade], [pair["speaker_a"], pair["speaker_b"], "overlap"])
    axes.set(xlabel=_FREQUENCY, ylabel="Power", title=f"{pair['dialogue']}: PSO = {pair['pso']:.2f}", ylim=(0, None))


def _means(figure: "Figure", tables: Tables, details: Details) -> None:
    table, axes = tables["mean_spectra"], figure.add_subplot()
    roles = table.groupby("role")["n_dialogues"].max().nlargest(len(COLOURS) - 1).index
    for role, colour in zip(roles, COLOURS, strict=False):
        rows = table[table["role"] == role]
        axes.plot(rows["frequency"], rows["relative_power"], color=colour, marker=".")
        axes.fill_between(rows["frequency"], rows["low"], rows["high"], color=colour, alpha=0.15, linewidth=0)
    axes.plot(table.groupby("frequency")["white_noise"].mean(), color=GREY, linestyle="--")
    axes.legend(axes.lines, [*roles, "white noise"])
    axes.set(xlabel=_FREQUENCY, ylabel="Power relative to the spectrum's mean")


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_pairs(figure, tables, "pso", "PSO")


PLOTS = (
    Plot(
        "spectra_overlap", "The spectra of the pair with the median PSO, their overlap shaded.", ("spectra",), _overlap
    ),
    Plot("mean_spectra", "Mean spectra by role, with 95% intervals, beside white noise.", ("mean_spectra",), _means),
    Plot(
        "spectra_controls",
        "Each pair's PSO against its controls. On the line, the control gives the same value.",
        ("controls",),
        _controls,
    ),
)
