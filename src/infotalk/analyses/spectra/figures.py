"""The figures on spectra."""

from typing import TYPE_CHECKING

import numpy as np

from infotalk.analyses.pairs.figures import pair_panel
from infotalk.analyses.spectra.formulas import Spectrum, on_common_grid
from infotalk.analyses.spectra.spec import SLOW_CHANGES
from infotalk.report.claim_figures import Panel, draw_claims, tested
from infotalk.report.plots import (
    COLOURS,
    GREY,
    Plot,
    cut,
    dialogue_colours,
    draw_band,
    role_colours,
    speaker_colours,
)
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
    axes.set(xlabel=_FREQUENCY, ylabel="Power", ylim=(0, None))
    axes.set_title(f"Dialogue {cut(pair['dialogue'], 40)}: the overlap is {pair['pso']:.2f}", size="medium")


def _means(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["mean_spectra"]
    axes = figure.add_subplot()
    roles = speaker_colours(table.groupby("role")["n_dialogues"].max().nlargest(len(COLOURS) - 1).index)
    colours = roles | role_colours(tables["utterances"])
    for role in roles:
        rows = table[table["role"] == role]
        axes.plot(rows["frequency"], rows["relative_power"], color=colours[role], marker=".")
        draw_band(axes, rows["frequency"], rows, colour=colours[role])
    axes.plot(table.groupby("frequency")["white_noise"].mean(), color=GREY, linestyle="--")
    # Speakers without a role share a line. Its name in the table is no role of theirs, and may have an alias.
    known = set(tables["utterances"].get("role", ()))
    pooled = "speakers without a role" if len(roles) > 1 else "all speakers"
    axes.legend(axes.lines, [*(cut(role, 30) if role in known else pooled for role in roles), "white noise"])
    axes.set(xlabel=_FREQUENCY, ylabel="Power relative to the spectrum's mean")


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    pairs = pair_panel(tables, ["pso", "pso_shape", "rp_mean"])
    slopes = Panel(
        tested(tables, SLOW_CHANGES.name), lambda row: "Slope of the mean spectrum", "Real talk less white noise"
    )
    draw_claims(figure, [pairs, slopes])


PLOTS = (
    Plot(
        "spectra_controls",
        "The figure shows how far the speakers' rhythms differ from what chance would give.",
        needs=("claims",),
        draw=_controls,
    ),
    Plot(
        "spectra_overlap",
        "These are the spectra of a typical pair, the one with the median overlap. Slow changes are on the left, and "
        "what the two have in common is shaded. Strangers' spectra overlap too.",
        needs=("spectra",),
        draw=_overlap,
        is_uncontrolled=True,
    ),
    Plot(
        "mean_spectra",
        "The speakers' mean spectra are drawn beside that of white noise, which has no rhythm.",
        needs=("mean_spectra",),
        draw=_means,
        is_uncontrolled=True,
    ),
)
