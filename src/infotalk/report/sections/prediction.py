"""How well the outcome is predicted, and which measures go with it."""

from collections.abc import Callable, Mapping
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.report.claims import claims_of, difference, pick, told
from infotalk.report.measure_names import measure_label, measure_name
from infotalk.report.section import COLOURS, GREY, Facts, Plot, Section
from infotalk.report.wording import counted, interval, listed
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SHOWN = 3
_SAME = 0.9  # the correlation from which two measures tell one story
_MODELS = {
    "mean": "the mean outcome",
    "length": "the log of the number of words",
    "amounts": "all amounts of talk",
    "covariates": "the covariates alone",
    "chen": "Chen et al.'s measures",
    "pso_rp": "spectrum overlap and phase",
    "xu_reitter": "Xu and Reitter's model",
    "amount_of_talk": "each speaker's amounts of talk",
    "words": "the words alone",
    "words_and_amounts": "words and amounts of talk",
    "features": "your own columns",
    "own": "your own measures",
    "map_keywords": "the Map Task's keywords",
    "turns": "the turn-taking measures",
    **{f"{one}s": f"the {one} measures" for one in ("topic", "peak")},
    "default": "the default model",
    "predictor": "the saved predictor",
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


def _model(name: str) -> str:
    """Any other model has the measures of one family."""
    return _MODELS.get(name, f"the {name} measures")


def _longest(table: pd.DataFrame) -> pd.DataFrame:
    """A table's rows for the longest of the openings, which come last."""
    return table[table["first"] == table["first"].iloc[-1]] if "first" in table else table


def _judged(tables: Tables) -> pd.DataFrame:
    """The predictions that have an outcome beside them."""
    rows = tables["predictions"].reindex(columns=dict.fromkeys([*tables["predictions"], "observed"]))
    rows = rows.dropna(subset=["observed", "predicted"])
    return _longest(rows) if len(rows) and "first" in tables.columns("performance") else rows


def _opening(name: str) -> str:
    """`10u` in words."""
    if name == "all":
        return "the whole talk"
    return f"the first {name[:-1]} {'utterance' if name[-1] == 'u' else 'second'}{'s' * (name[:-1] != '1')}"


def ranked_effects(effects: pd.DataFrame, model: str = "adjusted") -> pd.DataFrame:
    """The measures' own effects, the surest first; alone if that model has none.

    As in the claims, the larger of the two p counts: a few rows can make the robust error far too small.
    """
    rows = effects[(effects["control"] == "none") & effects["p"].notna()]
    chosen = rows[rows["model"] == model]
    rows = chosen if len(chosen) else rows
    return rows.iloc[np.argsort(rows.filter(["p", "p_plain"]).max(axis=1), kind="stable")]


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


def _rivals(performance: pd.DataFrame, n: int) -> list[str]:
    column, score = main_score(performance)

    def scores(rows: pd.DataFrame) -> str:
        known = rows.get("n", pd.Series(n, rows.index))
        some = known.map(" (known for {:,})".format).where(known < n, "")
        return listed([f"{row[column]:z.2f} from {_model(row['model'])}{some[at]}" for at, row in rows.iterrows()])

    lines = [f"The baselines reach {score} = {scores(performance[performance['kind'] == 'baseline'])}."]
    others = performance[performance["kind"].isin(["paper", "family"])].dropna(subset=column)
    if len(others):
        best, tried = scores(others.nlargest(_SHOWN, column)), counted(len(others), "narrower model")
        lines.append(f"Of {tried}, the best reach {score} = {best}. The best of many owe part of that to luck.")
    return lines


def _beside(row: Any) -> str:
    return listed([_RIVALS[name] for name in row.control.split(" and ")])


def _from(first: str) -> str:
    return f" from {_opening(first)}" if first else ""


def _prediction(row: Any, way: int) -> tuple[str, str]:
    people, _, first = row.label.partition(" ")
    whom = "for new groups of people" if people == "named" else "in new dialogues, perhaps of the same people"
    claimed = f"the default model predicts {row.measure}{_from(first)} better than {_beside(row)} alone, {whom}"
    claimed += ", though the gain may be too small to use" * bool(way and not row.low > 0)
    return claimed, difference(row, "share of the best baseline's error explained")


def _measures_add(row: Any, way: int) -> tuple[str, str]:
    claimed = f"the measures add to what the words and the amount of talk predict{_from(row.label.partition(' ')[2])}"
    return claimed, difference(row, "share of their error explained")


def _effect(row: Any, way: int) -> tuple[str, str]:
    how = pick(way, "higher or lower", "higher", "lower")
    beside = "" if row.control == "no slope" else f", allowing for {_beside(row)}"
    outcome = (
        f"{how} values of {row.label}" if pd.isna(row.level_a) else f"a {how} chance that {row.label} is {row.level_a}"
    )
    claimed = f"higher values of {measure_name(row.measure)} go with {outcome}{beside}"
    return claimed, difference(row, "in SDs of both, slope")


_CLAIMS = {"prediction": _prediction, "measures_add": _measures_add, "effect": _effect}


def _claims(tables: Tables) -> list[str]:
    """Those on the longest opening's model come first."""
    rows, scores = claims_of(tables, "prediction").sort_index(), _longest(tables["performance"]).set_index("model")
    models, added, effects = (rows[rows["claim"] == kind] for kind in _CLAIMS)
    lines = told(models.tail(1), _CLAIMS)
    if len(added) and (models.tail(1)["verdict"] == "found").any():
        column, score = main_score(scores)
        alike = "" if added["verdict"].iloc[-1] == "found" else ", and the measures are not shown to add anything"
        claim = told(added.tail(1), _CLAIMS)[0]
        lines += [f"The words alone reach {score} = {scores[column]['words']:z.2f}{alike}. {claim}"]
    effects = effects.sort_values("p")
    first = distinct(effects[effects["verdict"] == "found"], tables["features"], _SHOWN)
    return lines + told(pd.concat([first, effects.drop(first.index)]), _CLAIMS, int(first.empty), len(first))


def _early(tables: Tables) -> list[str]:
    """The default model's score on each opening, and the claim on the shortest that predicts."""
    rows, claims = tables["performance"].query("model == 'default'"), claims_of(tables, "prediction")
    if len(rows) < 2:
        return []
    column, score = main_score(rows)
    scores = "; ".join(f"{_opening(row['first'])} {_size(row, column)}" for _, row in rows.iterrows())
    shorter = claims[claims["claim"] == "prediction"].sort_index().iloc[:-1]
    found = shorter[shorter["verdict"] == "found"]
    return [
        f"How early it predicts, by {score}: {scores}.",
        *told(found.head(1) if len(found) else shorter.tail(1), _CLAIMS),
    ]


def _named_drivers(tables: Tables) -> pd.DataFrame:
    """Under `--no-text` the words are blank, and are left out."""
    return tables["drivers"].query("kind != 'word' or word != ''")


def _driver(row: Any, named: Callable[[str], str] = measure_name) -> str:
    if row.kind != "word":
        return named(str(row.measure))
    return f'"{row.word}"' + ("" if pd.isna(row.role) else f" ({row.role})")


def _drivers(tables: Tables, about: Mapping[str, Any]) -> list[str]:
    """What the predictor leans on. That describes a model, and is no claim about the talk."""
    claims = claims_of(tables, "prediction").query("claim == 'prediction'").sort_index()
    if "drivers" not in tables or not len(claims):
        return []
    if claims["verdict"].iloc[-1] != "found":
        return ["The words and measures in the drivers table may be noise, since the model is not shown to predict."]
    rows = _named_drivers(tables).query("same_direction == 1 and among_first >= 0.5")
    what = (
        f"chance that {about['target']} is {about['labels'][1]}" if len(about["labels"] or ()) == 2 else about["target"]
    )
    return [
        f"{kind.capitalize()}s that most {way} the predicted {what}, in every fold: "
        f"{listed([_driver(row) for row in some.head(_SHOWN).itertuples()])}."
        for kind, own in sorted(rows.groupby("kind"), key=lambda pair: pair[0], reverse=True)
        for way, some in (("raise", own[own["weight"] > 0]), ("lower", own[own["weight"] < 0]))
        if len(some)
    ] + ["These describe the predictor. They are not tested, and need not be causes."] * bool(len(rows))


def _saved(facts: Facts) -> list[str]:
    about, rows = facts.details["prediction"], _longest(facts.tables["performance"]).set_index("model")
    if "predictor" not in rows.index:
        return []
    column, score = main_score(rows)
    line = (
        f"The predictor for new {about['unit']}s, which has the measures that can be kept up during a conversation, "
        if "length" in rows.index
        else f"The predictor for new {about['unit']}s "
    ) + f"reaches {score} = {_size(rows.loc['predictor'], column)}."
    if "files" in about and "words" in rows.index:
        line += " Its folder contains words from the transcripts, so guard it as you do them."
    new = _longest(facts.tables["predictions"]).query("observed.isna()")
    return [line, *_predicted_rows(new, about, " without an outcome")]


def _predicted_rows(rows: pd.DataFrame, about: Mapping[str, Any], which: str) -> list[str]:
    if rows.empty:
        return []
    labels, flags = (
        list(about["labels"] or ()),
        rows["flag"].dropna().astype("str").str.split("; ").explode().value_counts(),
    )
    what = f"the chance that {about['target']} is {labels[1]}" if len(labels) == 2 else about["target"]
    line = f"Predicted {what} for {counted(rows['predicted'].count(), about['unit'])}{which}"
    lines = [line + ("." if len(labels) == 2 else ", each with a 95% interval.")]
    return lines + [f"Flagged: {'; '.join(f'{flag} ({n:,})' for flag, n in flags.items())}."] * (len(flags) > 0)


def _applied(facts: Facts) -> list[str]:
    """A saved predictor's predictions and, with outcomes, their score beside that of its cross-validation."""
    about, predictions = facts.details["prediction"], facts.tables["predictions"]
    lines, promised = [], about["applied"]["cross_validated"]
    tested = (
        facts.tables["performance"].query("model == 'predictor'") if "performance" in facts.tables else pd.DataFrame()
    )
    for _, row in tested.iterrows():
        column, score = main_score(tested)
        used = [row["first"]] if "first" in row else list(_judged(facts.tables)["first"].unique())
        source = _from(used[0]) if len(used) == 1 else " from openings of several lengths"
        line = f"On {counted(row['n'], about['unit'])}, the saved predictor gives {about['target']}{source} with "
        line += f"{score} = {_size(row, column)}."
        if len(used) == 1 and column in promised[used[0]]:
            line += f" Its cross-validation on {about['applied']['n']:,} had {_size(promised[used[0]], column)}."
        lines.append(line + (f" Its intervals cover {row['covered']:.0%} of them." if "covered" in row else ""))
    return lines + _predicted_rows(predictions.tail(about["n"]), about, "")


def findings(facts: Facts) -> list[str]:
    tables, about = facts.tables, facts.details["prediction"]
    codes = ", ".join(f"{one} = {k}" for k, one in enumerate(about["labels"] or ()))
    coding = [f"{about['target']} is coded {codes}."] * bool(codes)
    if "applied" in about:
        return _applied(facts) + coding
    performance, (first, *others) = _longest(tables["performance"]), _claims(tables) or [""]
    lines = [f"{_headline(performance, about)} {first}".strip(), *_rivals(performance, about["n"]), *coding]
    return lines + _early(tables) + others + _saved(facts) + _drivers(tables, about)


def methods(facts: Facts) -> str:
    about = facts.details["prediction"]
    if "applied" in about:
        return (
            f"We predicted {about['target']} for {counted(about['n'], about['unit'])} with a ridge regression that had "
            f"been fitted before, on {counted(about['applied']['n'], about['unit'])}."
        )
    models = _longest(facts.tables["performance"]).set_index("model")
    size, unit = about["first"] or (0, "")
    sources = [counted(about["n_measures"], "measure"), *(["the words"] if "words" in models.index else [])]
    sources += [f"the covariates ({', '.join(about['covariates'])})"] if about["covariates"] else []
    opening = f", using the first {counted(size, unit)} of each dialogue," * bool(size)
    tested = (
        f", and tested against {counted(models.loc['default', 'n_permutations'], 'permutation')} of what "
        "the amounts of talk and any covariates leave of the outcome"
    )
    shorter = [_opening(one) for one in facts.tables["performance"].get("first", pd.Series()).unique()[:-1]]
    again = f" The same was done with {listed(shorter)}." if shorter else ""
    if (claims_of(facts.tables, "prediction").dropna(subset="p")["claim"] == "measures_add").any():
        again += " What the measures add was tested on the held-out errors, against the best model without them."
    return (
        f"We predicted {about['target']} for {counted(about['n'], about['unit'])} from {listed(sources)}"
        f"{opening} by ridge regression, tuned inside the training folds. "
        f"It was judged out of sample in {about['n_folds']} folds, which kept each of "
        f"{counted(about['n_groups'], 'independent group')} together{tested * facts.has('performance', 'p')}.{again}"
        + " Single measures were tested by regression beside the amounts of talk and any covariates, with "
        "jackknife errors over those groups." * facts.has("effects", "p")
    )


def _scatter(axes: "Axes", x: np.ndarray, y: np.ndarray) -> None:
    axes.scatter(x, y, s=14 if len(y) < 1000 else 3, alpha=0.6, linewidths=0, rasterized=len(y) >= 1000)


def _outcome_axis(axes: "Axes", details: Details) -> None:
    about = details["prediction"]
    axes.set_ylabel(about["target"][:40])
    if about["labels"]:
        axes.set_yticks(range(len(about["labels"])), [label[:20] for label in about["labels"]])


def _predicted(figure: "Figure", tables: Tables, details: Details) -> None:
    rows, performance = _judged(tables), _longest(tables["performance"])
    left, right = figure.subplots(1, 2)
    _scatter(left, rows["predicted"], rows["observed"])
    ends = [rows["predicted"].min(), rows["predicted"].max()]
    left.plot(ends, ends, color=GREY, linewidth=1, linestyle="--")
    left.set_xlabel("predicted" + " by the default model, held out" * ("applied" not in details["prediction"]))
    _outcome_axis(left, details)
    (column, score), places = main_score(performance), -np.arange(len(performance))
    colours = performance["kind"].map({"baseline": GREY, "default": COLOURS[1]}).fillna(COLOURS[0]).tolist()
    right.axvline(0.5 if column == "auc" else 0, color=GREY, linewidth=0.8)
    right.hlines(places, performance[f"{column}_low"], performance[f"{column}_high"], colours)
    right.scatter(performance[column], places, s=20, c=colours)
    right.set_yticks(places, performance["model"].map(_model).str.removeprefix("the "))
    right.set_xlabel(f"{score}, held out")
    if right.get_xlim()[0] < -1 < performance[column].iloc[-1]:  # one wild least-squares fit must not hide the rest
        right.set_xlim(-1, 1)


def _against_measures(figure: "Figure", tables: Tables, details: Details) -> None:
    rows = distinct(ranked_effects(tables["effects"], "alone"), tables["features"], _PANELS)
    y = _judged(tables)["observed"].to_numpy()
    found = set(claims_of(tables, "prediction").query("claim == 'effect' and verdict == 'found'")["measure"])
    for number, (_, row) in enumerate(rows.iterrows()):
        axes = figure.add_subplot(1, len(rows), number + 1, sharey=figure.axes[0] if number else None)
        x = tables["features"][row["measure"]].to_numpy(float)
        known = np.isfinite(x)
        _scatter(axes, x[known], y[known])
        style: dict[str, Any] = {"color": COLOURS[1]} if row["measure"] in found else {"color": GREY, "linestyle": ":"}
        axes.plot(*np.polynomial.Polynomial.fit(x[known], y[known], 1).linspace(2), **style)
        axes.set_xlabel(fill(measure_label(row["measure"])[:90], 30))
        axes.locator_params("x", nbins=4)
        axes.tick_params(labelleft=not number)
        axes.set_title(f"slope {row['beta']:+.2f}, in SDs of both", fontsize=9)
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
    axes.set_yticks(-np.arange(len(top)), top["measure"].map(measure_label).str[:70])
    beside = ",\nat equal amounts of talk and covariates" * (model == "adjusted")
    axes.set_xlabel(f"SDs of {details['prediction']['target'][:40]} for one SD of the measure{beside}")
    if len(axes.get_legend_handles_labels()[0]) > 1:
        figure.legend(loc="outside right center")


def _draw_early(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["performance"]
    if "first" not in table or table["first"].nunique() < 2:
        return
    axes, (column, score), firsts = figure.subplots(), main_score(table), list(table["first"].unique())
    axes.axhline(0.5 if column == "auc" else 0, color=GREY, linewidth=0.8)
    for name, colour, shift in (("amounts", GREY, -0.05), ("predictor", COLOURS[0], 0.05), ("default", COLOURS[1], 0)):
        if len(rows := table[table["model"] == name]):
            places = pd.Index(firsts).get_indexer(rows["first"]) + shift
            axes.vlines(places, rows[f"{column}_low"], rows[f"{column}_high"], colour, linewidth=1)
            axes.plot(places, rows[column], marker="o", markersize=4, color=colour, label=_model(name))
    axes.set_xticks(range(len(firsts)), [name.rstrip("us") for name in firsts])
    axes.set_xlabel(f"{'seconds' if firsts[0].endswith('s') else 'utterances'} heard")
    axes.set_ylabel(f"{score} for {details['prediction']['target'][:40]}, held out")
    figure.legend(loc="outside right center")


def _draw_drivers(figure: "Figure", tables: Tables, details: Details) -> None:
    kinds = _named_drivers(tables).groupby("kind")
    for number, (kind, rows) in enumerate(reversed(list(kinds))):
        axes = figure.add_subplot(1, len(kinds), number + 1, sharex=figure.axes[0] if number else None)
        rows = rows.head(_EFFECTS)
        places, colours = -np.arange(len(rows)), np.where(rows["weight"] > 0, COLOURS[0], COLOURS[1])
        axes.barh(places, rows["weight"], color=list(zip(colours, 0.15 + 0.85 * rows["among_first"], strict=True)))
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_yticks(places, [fill(_driver(row, measure_label)[:80], 42) for row in rows.itertuples()], size="small")
        axes.locator_params("x", nbins=3)
        axes.set_title(f"{kind}s", fontsize=9)
    if figure.axes:
        figure.supxlabel("Weight for one SD more: to the right, it raises the prediction", fontsize=9)
        figure.set_figheight(4.6)


SECTION = Section(
    findings,
    methods,
    question="Do the measures predict the outcome of dialogues that the model has not seen?",
    plots=(
        Plot(
            "predicted_observed",
            "The outcome against its prediction by a model that saw nothing of that group; on the dashed line "
            "they agree. "
            "Beside it, every model, with its 95% interval if there are enough rows; the baselines are grey.",
            ("predictions", "performance"),
            _predicted,
        ),
        Plot(
            "how_early",
            "How well the outcome is predicted from each opening, with 95% intervals. The openings are evenly spaced.",
            ("performance",),
            _draw_early,
        ),
        Plot(
            "effects",
            "The effects that are surest, near-duplicates left out, and the same under the measures' "
            "controls. The 95% "
            "intervals are not corrected for that choice.",
            ("effects", "features"),
            _draw_effects,
        ),
        Plot(
            "outcome_measures",
            "The outcome against the measures that are surest, each taken alone, with its least-squares line. They "
            "were picked from many, so the lines are steeper than in new data. A dotted line is no finding.",
            ("effects", "features", "predictions"),
            _against_measures,
        ),
        Plot(
            "drivers",
            "What the predictor leans on most. The paler a bar, the fewer folds have it among their first twenty. "
            "These describe the model: they are not tested, and need not be causes.",
            ("drivers",),
            _draw_drivers,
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
    ours={
        "performance": "model kind baseline first",
        "predictions": "first flag",
        "effects": "measure family model control",
        "drivers": "kind measure direction",
    },
    claims=_CLAIMS,
    diagnostics="narrower models?, the best",
)
