"""Predicted against observed, the models side by side, and the outcome against its measures."""

from typing import TYPE_CHECKING

import numpy as np

from infotalk.report.findings.prediction import distinct, main_score, ranked_effects
from infotalk.report.sections import Details, Plot
from infotalk.report.style import COLOURS, GREY
from infotalk.report.wording import p_value
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PANELS, _EFFECTS = 3, 12
_CONTROLS = {
    "none": ("measure", "o"),
    "shuffle": ("shuffled", "s"),
    "pseudo": ("strangers", "^"),
    "length": ("word counts", "D"),
}


def _scatter(axes: "Axes", x: np.ndarray, y: np.ndarray) -> None:
    axes.scatter(x, y, s=14 if len(y) < 1000 else 3, alpha=0.6, linewidths=0, rasterized=len(y) >= 1000)


def _outcome_axis(axes: "Axes", details: Details) -> None:
    about = details["prediction"]
    axes.set_ylabel(about["target"][:40])
    if about["labels"]:
        axes.set_yticks(range(len(about["labels"])), [label[:20] for label in about["labels"]])


def _predicted(figure: "Figure", tables: Tables, details: Details) -> None:
    rows, performance = tables["predictions"], tables["performance"]
    left, right = figure.subplots(1, 2)
    _scatter(left, rows["predicted"], rows["observed"])
    ends = [rows["predicted"].min(), rows["predicted"].max()]
    left.plot(ends, ends, color=GREY, linewidth=1, linestyle="--")
    left.set_xlabel("predicted by the default model, held out")
    _outcome_axis(left, details)
    (column, score), places = main_score(performance), -np.arange(len(performance))
    colours = performance["kind"].map({"baseline": GREY, "default": COLOURS[1]}).fillna(COLOURS[0]).tolist()
    right.axvline(0.5 if column == "auc" else 0, color=GREY, linewidth=0.8)
    right.hlines(places, performance[f"{column}_low"], performance[f"{column}_high"], colours)
    right.scatter(performance[column], places, s=20, c=colours)
    right.set_yticks(places, performance["model"])
    right.set_xlabel(f"{score}, held out")
    if right.get_xlim()[0] < -1 < performance[column].iloc[-1]:  # one wild least-squares fit must not hide the rest
        right.set_xlim(-1, 1)


def _against_measures(figure: "Figure", tables: Tables, details: Details) -> None:
    rows = distinct(ranked_effects(tables["effects"], "alone"), tables["features"], _PANELS)
    y = tables["predictions"]["observed"].to_numpy()
    for number, (_, row) in enumerate(rows.iterrows()):
        axes = figure.add_subplot(1, len(rows), number + 1, sharey=figure.axes[0] if number else None)
        x = tables["features"][row["measure"]].to_numpy(float)
        known = np.isfinite(x)
        _scatter(axes, x[known], y[known])
        axes.plot(*np.polynomial.Polynomial.fit(x[known], y[known], 1).linspace(2), color=COLOURS[1])
        axes.set_xlabel(row["measure"][:36])
        axes.locator_params("x", nbins=4)
        axes.set_title(f"β = {row['beta']:+.2f}, {p_value(row['q'], 'q')}", fontsize=9)
        if not number:
            _outcome_axis(axes, details)


def _effects(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["effects"]
    top = distinct(ranked_effects(table), tables["features"], _EFFECTS)
    if top.empty:
        return
    axes, model = figure.subplots(), top["model"].iloc[0]
    axes.axvline(0, color=GREY, linewidth=0.8)
    for number, (control, (label, marker)) in enumerate(_CONTROLS.items()):
        rows = table[(table["model"] == model) & (table["control"] == control)].set_index("measure")
        rows, places = rows.reindex(top["measure"]), -np.arange(len(top)) - 0.14 * number
        if rows["beta"].notna().any():
            axes.hlines(places, rows["beta_low"], rows["beta_high"], COLOURS[number], linewidth=1)
            axes.scatter(rows["beta"], places, s=16, color=COLOURS[number], marker=marker, label=label)
    axes.set_yticks(-np.arange(len(top)), top["measure"].str[:36])
    axes.set_xlabel(f"SDs of {details['prediction']['target'][:40]} for one SD of the measure, {model}")
    if len(axes.get_legend_handles_labels()[0]) > 1:
        figure.legend(loc="outside right center")


PLOTS = (
    Plot(
        "predicted_observed",
        "The outcome against its prediction by a model that saw nothing of that group; on the dashed line they agree. "
        "Beside it, every model with its 95% interval; the baselines are grey.",
        ("predictions", "performance"),
        _predicted,
    ),
    Plot(
        "outcome_measures",
        "The outcome against the measures with the smallest q, each taken alone, with its least-squares line. They "
        "were picked from many, which q allows for.",
        ("effects", "features", "predictions"),
        _against_measures,
    ),
    Plot(
        "effects",
        "The effects with the smallest q, near-duplicates left out, and the same under the measures' controls. The 95% "
        "intervals are not corrected for that choice.",
        ("effects", "features"),
        _effects,
    ),
)
