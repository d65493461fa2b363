"""The figures on prediction."""

from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.predict.report_rows import (
    distinct,
    driver_name,
    judged_rows,
    longest_opening,
    main_score,
    model_words,
    named_drivers,
    ranked_effects,
)
from infotalk.analyses.predict.spec import EFFECT, MEASURES_ADD, PREDICTION
from infotalk.catalogue.measures import measure_label
from infotalk.report.claim_figures import Panel, draw_claims, tested
from infotalk.report.plots import COLOURS, GREY, Plot, cut, explain
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PANELS = 3  # scatter plots that fit side by side
_ROWS = 12  # drivers that fit below each other
_MANY_POINTS = 1000  # from here on, points are drawn small and as pixels, which keeps the PDF light
_NAME_LENGTH = 40  # the characters of the outcome's name that an axis has room for
_CHANCE = {"auc": 0.5, "r2": 0}


def _scatter(axes: "Axes", x: np.ndarray, y: np.ndarray) -> None:
    is_crowded = len(y) >= _MANY_POINTS
    axes.scatter(x, y, s=3 if is_crowded else 14, alpha=0.6, linewidths=0, rasterized=is_crowded)


def _outcome_axis(axes: "Axes", details: Details) -> None:
    about = details["prediction"]
    axes.set_ylabel(about["target"][:_NAME_LENGTH])
    if about["labels"]:
        axes.set_yticks(range(len(about["labels"])), [label[:20] for label in about["labels"]])


def _draw_predicted(figure: "Figure", tables: Tables, details: Details) -> None:
    rows, performance = judged_rows(tables), longest_opening(tables["performance"])
    left, right = figure.subplots(1, 2)
    _scatter(left, rows["predicted"], rows["observed"])
    ends = [rows["predicted"].min(), rows["predicted"].max()]
    left.plot(ends, ends, color=GREY, linewidth=1, linestyle="--")
    left.set_xlabel("predicted" if "applied" in details["prediction"] else "predicted by the default model, held out")
    _outcome_axis(left, details)
    column, score = main_score(performance)
    places = -np.arange(len(performance))
    colours = performance["kind"].map({"baseline": GREY, "default": COLOURS[1]}).fillna("black").tolist()
    if performance[f"{column}_low"].notna().any():
        explain(right, "The lines on the right are 95% intervals.")
    right.axvline(_CHANCE[column], color=GREY, linewidth=0.8)
    right.hlines(places, performance[f"{column}_low"], performance[f"{column}_high"], colors=colours)
    right.scatter(performance[column], places, s=20, c=colours)
    right.set_yticks(places, performance["model"].map(model_words).str.removeprefix("the "))
    right.set_xlabel(f"{score}, held out")
    if right.get_xlim()[0] < -1 < performance[column].iloc[-1]:  # one wild least-squares fit must not hide the rest
        right.set_xlim(-1, 1)


def _draw_measures(figure: "Figure", tables: Tables, details: Details) -> None:
    rows = distinct(ranked_effects(tables["effects"], "alone"), tables["features"], _PANELS)
    y = judged_rows(tables)["observed"].to_numpy()
    for number, (_, row) in enumerate(rows.iterrows()):
        axes = figure.add_subplot(1, len(rows), number + 1, sharey=figure.axes[0] if number else None)
        x = tables["features"][row["measure"]].to_numpy(float)
        known = np.isfinite(x)
        _scatter(axes, x[known], y[known])
        axes.plot(*np.polynomial.Polynomial.fit(x[known], y[known], 1).linspace(2), color=GREY, linestyle=":")
        axes.set_xlabel(fill(measure_label(row["measure"])[:90], 30))
        axes.locator_params("x", nbins=4)
        axes.tick_params(labelleft=not number)
        if not number:
            _outcome_axis(axes, details)


def _model_name(row: Any) -> str:
    if row.claim == PREDICTION.name:
        return "The model, beyond its best baseline"
    return "The measures, beyond the words and the amount of talk"


def _draw_claims(figure: "Figure", tables: Tables, details: Details) -> None:
    models = Panel(tested(tables, PREDICTION.name, MEASURES_ADD.name), _model_name, "Share of the error explained")
    effects = Panel(
        tested(tables, EFFECT.name).sort_values("p"),
        lambda row: measure_label(row.measure),
        f"Slope of {cut(details['prediction']['target'], 25)}, in SDs of both",
    )
    draw_claims(figure, [models, effects])


def _draw_early(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["performance"]
    if "first" not in table or table["first"].nunique() < 2:
        return
    column, score = main_score(table)
    firsts = list(table["first"].unique())
    axes = figure.subplots()
    axes.axhline(_CHANCE[column], color=GREY, linewidth=0.8)
    for name, colour, shift in (("amounts", GREY, -0.05), ("predictor", COLOURS[0], 0.05), ("default", COLOURS[1], 0)):
        if len(rows := table[table["model"] == name]):
            places = pd.Index(firsts).get_indexer(rows["first"]) + shift
            axes.vlines(places, rows[f"{column}_low"], rows[f"{column}_high"], colors=colour, linewidth=1)
            if rows[f"{column}_low"].notna().any():
                explain(axes, "The upright lines are 95% intervals.")
            axes.plot(places, rows[column], marker="o", markersize=4, color=colour, label=model_words(name))
    axes.set_xticks(range(len(firsts)), [name.rstrip("us") for name in firsts])
    axes.set_xlabel(f"{'seconds' if firsts[0].endswith('s') else 'utterances'} heard")
    axes.set_ylabel(f"{score} for {details['prediction']['target'][:_NAME_LENGTH]}, held out")
    figure.legend(loc="outside right center")


def _draw_drivers(figure: "Figure", tables: Tables, details: Details) -> None:
    kinds = named_drivers(tables).groupby("kind")
    for number, (kind, rows) in enumerate(reversed(list(kinds))):
        axes = figure.add_subplot(1, len(kinds), number + 1, sharex=figure.axes[0] if number else None)
        rows = rows.head(_ROWS)
        places = -np.arange(len(rows))
        colours = np.where(rows["weight"] > 0, COLOURS[0], COLOURS[1])
        axes.barh(places, rows["weight"], color=list(zip(colours, 0.15 + 0.85 * rows["among_first"], strict=True)))
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_yticks(
            places, [fill(driver_name(row, measure_label)[:80], 42) for row in rows.itertuples()], size="small"
        )
        axes.locator_params("x", nbins=3)
        axes.set_title(f"{kind}s", fontsize=9)
    if figure.axes:
        figure.supxlabel("Weight for one SD more: to the right, it raises the prediction", fontsize=9)
        figure.set_figheight(4.6)


PLOTS = (
    Plot(
        "effects",
        "The figure shows the tests of what predicts the outcome, each beyond its controls.",
        ("predictions", "claims"),
        _draw_claims,
    ),
    Plot(
        "how_early",
        "The curves show how well the outcome is predicted when only the opening of a dialogue has been heard. These "
        "are plain scores, not tests, and the openings are evenly spaced whatever their lengths.",
        ("performance",),
        _draw_early,
    ),
    Plot(
        "predicted_observed",
        "On the left, each outcome is set against its prediction by a model that had not seen it, and the two agree "
        "on the dashed line. On the right is every model's plain score, with the baselines in grey.",
        ("predictions", "performance"),
        _draw_predicted,
        is_uncontrolled=True,
    ),
    Plot(
        "outcome_measures",
        "The outcome is set against the measures that go most closely with it, each taken alone. They were picked "
        "from many, so the lines are steeper than they would be in new data.",
        ("effects", "features", "predictions"),
        _draw_measures,
        is_uncontrolled=True,
    ),
    Plot(
        "drivers",
        "The bars show what the predictor leans on most. The paler a bar, the fewer folds have it among their first "
        "twenty. They describe the model: they are not tested, and need not be causes.",
        ("drivers",),
        _draw_drivers,
        is_folded=True,
    ),
)
