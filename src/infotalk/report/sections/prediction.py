"""How well the outcome is predicted, and which measures go with it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.report.claims import claims_of, difference, pick, told
from infotalk.report.section import COLOURS, GREY, Facts, Plot, Section
from infotalk.report.wording import counted, interval, listed
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SHOWN = 3
_SAME = 0.9  # the correlation from which two measures tell one story
_BASELINES = {
    "mean": "the mean",
    "length": "log words",
    "amounts": "all amounts of talk",
    "covariates": "the covariates alone",
}
_RIVALS = {"length": "the amount of talk", "covariates": "the covariates", "mean": "its mean"}
_PANELS, _EFFECTS = 3, 12
_CONTROLS = {
    "none": ("measure", "o"),
    "shuffle": ("shuffled", "s"),
    "pseudo": ("strangers", "^"),
    "length": ("word counts", "D"),
}


def main_score(performance: pd.DataFrame) -> tuple[str, str]:
    """The column that models are judged by, and its name."""
    return ("auc", "AUC") if "auc" in performance else ("r2", "R²")


def ranked_effects(effects: pd.DataFrame, model: str = "adjusted") -> pd.DataFrame:
    """The measures' own effects, the surest first; alone if that model has none."""
    rows = effects[(effects["control"] == "none") & effects["p"].notna()]
    chosen = rows[rows["model"] == model]
    return (chosen if len(chosen) else rows).sort_values(["q", "p"])


def distinct(rows: pd.DataFrame, features: pd.DataFrame, count: int) -> pd.DataFrame:
    """The first few effects, passing over a measure that nearly repeats an earlier one."""
    kept: list[str] = []
    for name in rows["measure"]:
        if len(kept) < count and not (features[[name, *kept]].corr().iloc[0, 1:].abs() > _SAME).any():
            kept.append(name)
    return rows[rows["measure"].isin(kept)]


def _size(row: Mapping[str, Any], column: str, spec: str = "z.2f") -> str:
    low, high = row[f"{column}_low"], row[f"{column}_high"]
    return f"{row[column]:{spec}}" + ("" if pd.isna(low) else f" ({interval(low, high, spec)})")


def _headline(performance: pd.DataFrame, about: Mapping[str, Any]) -> str:
    row, (column, score) = performance.set_index("model").loc["default"], main_score(performance)
    source = "the talk" if "length" in set(performance["model"]) else "the features"
    if about["first"]:
        size, unit = about["first"]
        source = f"each dialogue's first {size:g} {unit}{'' if size == 1 else 's'}"
    line = (
        f"From {source}{' and the covariates' if about['covariates'] else ''}, the default model predicts "
        f"{about['target']} with {score} = {_size(row, column)} for {counted(about['n'], about['unit'])}, "
        f"held out in {about['n_folds']} folds."
    )
    if about["covariates"]:
        line += f" Of the variance that the covariates leave, it explains a share of {_size(row, 'r2_partial')}."
    return line


def _rivals(performance: pd.DataFrame, n: int) -> str:
    column, score = main_score(performance)
    baselines = performance[performance["kind"] == "baseline"]
    scores = ", ".join(f"{_BASELINES[row['model']]} {row[column]:z.2f}" for _, row in baselines.iterrows())
    others = performance[performance["kind"].isin(["paper", "family"])].dropna(subset=column).nlargest(_SHOWN, column)
    known = others.get("n", pd.Series(n, others.index))
    some = known.map(" (known for {:,})".format).where(known < n, "")
    best = ", ".join(f"{row['model']} {row[column]:z.2f}{some[index]}" for index, row in others.iterrows())
    return f"{score} of the baselines: {scores}." + (f" The best of the other models: {best}." if best else "")


def _beside(row: Any) -> str:
    return listed([_RIVALS[name] for name in row.control.split(" and ")])


def _prediction(row: Any, way: int) -> tuple[str, str]:
    whom = "for new groups of people" if row.label == "named" else "in new dialogues, perhaps of the same people"
    claimed = f"the default model predicts {row.measure} better than {_beside(row)} alone, {whom}"
    claimed += ", though the gain may be too small to use" * bool(way and not row.low > 0)
    return claimed, difference(row, "share of the best baseline's error explained")


def _measures_add(row: Any, way: int) -> tuple[str, str]:
    return "the measures add to what the words and the amount of talk predict", difference(
        row, "share of their error explained"
    )


def _effect(row: Any, way: int) -> tuple[str, str]:
    how = pick(way, "more or less", "more", "less")
    beside = "" if row.control == "no slope" else f", beside {_beside(row)}"
    return f"more of {row.measure} goes with {how} of {row.label}{beside}", difference(row, "in SDs of both, slope")


_CLAIMS = {"prediction": _prediction, "measures_add": _measures_add, "effect": _effect}


def _claims(tables: Tables) -> list[str]:
    rows, scores = claims_of(tables, "prediction"), tables["performance"].set_index("model")
    model, added, effects = (rows[rows["claim"] == kind] for kind in _CLAIMS)
    lines = told(model, _CLAIMS)
    if len(added) and (model["verdict"] == "found").any():
        column, score = main_score(scores)
        alike = "" if (added["verdict"] == "found").any() else ", and the measures are not shown to add anything"
        lines += [f"The words alone reach {score} = {scores[column]['words']:z.2f}{alike}. {told(added, _CLAIMS)[0]}"]
    effects = effects.sort_values("p")
    first = distinct(effects[effects["verdict"] == "found"], tables["features"], _SHOWN)
    return lines + told(pd.concat([first, effects.drop(first.index)]), _CLAIMS, int(first.empty), len(first))


def findings(facts: Facts) -> list[str]:
    performance, about = facts.tables["performance"], facts.details["prediction"]
    first, *others = _claims(facts.tables) or [""]
    lines = [f"{_headline(performance, about)} {first}".strip(), _rivals(performance, about["n"])]
    if about["labels"]:
        codes = ", ".join(f"{one} = {k}" for k, one in enumerate(about["labels"]))
        lines.append(f"{about['target']} is coded {codes}.")
    return lines + others


def methods(facts: Facts) -> str:
    about = facts.details["prediction"]
    models = facts.tables["performance"].set_index("model")
    size, unit = about["first"] or (0, "")
    sources = [counted(about["n_measures"], "measure"), *(["the words"] if "words" in models.index else [])]
    sources += [f"the covariates ({', '.join(about['covariates'])})"] if about["covariates"] else []
    opening = f", using the first {counted(size, unit)} of each dialogue," * bool(size)
    tested = (
        f", and tested against {counted(models.loc['default', 'n_permutations'], 'permutation')} of what "
        "the amounts of talk and any covariates leave of the outcome"
    )
    return (
        f"We predicted {about['target']} for {counted(about['n'], about['unit'])} from {listed(sources)}"
        f"{opening} by ridge regression, tuned inside the training folds. "
        f"It was judged out of sample in {about['n_folds']} folds, which kept each of "
        f"{counted(about['n_groups'], 'independent group')} together{tested * facts.has('performance', 'p')}."
    )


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
        axes.set_title(f"β = {row['beta']:+.2f}", fontsize=9)
        if not number:
            _outcome_axis(axes, details)


def _draw_effects(figure: "Figure", tables: Tables, details: Details) -> None:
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


SECTION = Section(
    findings,
    methods,
    question="Do the measures predict the outcome of dialogues that the model has not seen?",
    plots=(
        Plot(
            "predicted_observed",
            "The outcome against its prediction by a model that saw nothing of that group; on the dashed line "
            "they agree. "
            "Beside it, every model with its 95% interval; the baselines are grey.",
            ("predictions", "performance"),
            _predicted,
        ),
        Plot(
            "outcome_measures",
            "The outcome against the measures that are surest, each taken alone, with its least-squares line. They "
            "were picked from many, so the lines are steeper than in new data.",
            ("effects", "features", "predictions"),
            _against_measures,
        ),
        Plot(
            "effects",
            "The effects that are surest, near-duplicates left out, and the same under the measures' "
            "controls. The 95% "
            "intervals are not corrected for that choice.",
            ("effects", "features"),
            _draw_effects,
        ),
    ),
    terms=(
        (
            "R²",
            r"R²",
            "The share of the outcome's variance that is predicted out of sample. Below 0 is worse than its mean.",
        ),
        (
            "AUC",
            r"\bAUC\b",
            "How often two dialogues of different outcomes are put in the right order. Chance gives 0.5.",
        ),
    ),
    ours={"performance": "model kind baseline", "effects": "measure family model control"},
    claims=_CLAIMS,
)
