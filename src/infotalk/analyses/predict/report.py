"""How well the outcome is predicted, and which measures go with it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from infotalk.analyses.predict.figures import PLOTS
from infotalk.analyses.predict.report_rows import (
    distinct,
    driver_name,
    judged_rows,
    longest_opening,
    main_score,
    model_words,
    named_drivers,
)
from infotalk.catalogue.measures import measure_name
from infotalk.report.claims import claim_line, claim_lines, claims_of, difference, pick
from infotalk.report.section import Facts, Line, Lines, Section
from infotalk.report.wording import counted, interval, listed
from infotalk.store.tables import Tables

_SHOWN = 3
_RIVALS = {"length": "the amount of talk", "covariates": "the covariates", "mean": "its mean"}


def _opening(name: str) -> str:
    """`10u` in words."""
    if name == "all":
        return "the whole talk"
    return f"the first {name[:-1]} {'utterance' if name[-1] == 'u' else 'second'}{'s' * (name[:-1] != '1')}"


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


def _rivals(performance: pd.DataFrame, n: int) -> Lines:
    column, score = main_score(performance)

    def scores(rows: pd.DataFrame) -> str:
        known = rows.get("n", pd.Series(n, rows.index))
        some = known.map(" (known for {:,})".format).where(known < n, "")
        return listed([f"{row[column]:z.2f} from {model_words(row['model'])}{some[at]}" for at, row in rows.iterrows()])

    lines: Lines = [f"The baselines reach {score} = {scores(performance[performance['kind'] == 'baseline'])}."]
    others = performance[performance["kind"].isin(["paper", "family"])].dropna(subset=column)
    if len(others):
        best, tried = scores(others.nlargest(_SHOWN, column)), counted(len(others), "narrower model")
        lines.append(
            Line(
                f"Of {tried}, the best reach {score} = {best}. The best of many owe part of that to luck.",
                is_aside=True,
            )
        )
    return lines


def _beside(row: Any) -> str:
    return listed([_RIVALS[name] for name in row.control.split(" and ")])


def _from(first: str) -> str:
    return f" from {_opening(first)}" if first else ""


def prediction_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    people, _, first = row.label.partition(" ")
    whom = "for new groups of people" if people == "named" else "in new dialogues, perhaps of the same people"
    claimed = f"the default model predicts {row.measure}{_from(first)} better than {_beside(row)} alone, {whom}"
    claimed += ", though the gain may be too small to use" * bool(way and not row.low > 0)
    return claimed, difference(row, "share of the best baseline's error explained")


def measures_add_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    claimed = f"the measures add to what the words and the amount of talk predict{_from(row.label.partition(' ')[2])}"
    return claimed, difference(row, "share of their error explained")


def effect_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = pick(way, "higher or lower", "higher", "lower")
    beside = "" if row.control == "no slope" else f", allowing for {_beside(row)}"
    outcome = (
        f"{how} values of {row.label}" if pd.isna(row.level_a) else f"a {how} chance that {row.label} is {row.level_a}"
    )
    claimed = f"higher values of {measure_name(row.measure)} go with {outcome}{beside}"
    return claimed, difference(row, "in SDs of both, slope")


def _claims(facts: Facts) -> Lines:
    """Those on the longest opening's model come first."""
    tables = facts.tables
    rows, scores = (
        claims_of(tables, "prediction").sort_index(),
        longest_opening(tables["performance"]).set_index("model"),
    )
    models, added, effects = (rows[rows["claim"] == kind] for kind in ("prediction", "measures_add", "effect"))
    lines: Lines = claim_lines(models.tail(1), facts)
    if len(added) and (models.tail(1)["verdict"] == "found").any():
        column, score = main_score(scores)
        alike = "" if added["verdict"].iloc[-1] == "found" else ", and the measures are not shown to add anything"
        claim = claim_line(next(added.tail(1).itertuples()), facts)
        lines += [
            claim._replace(text=f"The words alone reach {score} = {scores[column]['words']:z.2f}{alike}. {claim.text}")
        ]
    effects = effects.sort_values("p")
    first = distinct(effects[effects["verdict"] == "found"], tables["features"], _SHOWN)
    return lines + claim_lines(
        pd.concat([first, effects.drop(first.index)]), facts, n_others=int(first.empty), n_found=len(first)
    )


def _early(facts: Facts) -> Lines:
    """The default model's score on each opening, and the claim on the shortest that predicts."""
    rows, claims = facts.tables["performance"].query("model == 'default'"), claims_of(facts.tables, "prediction")
    if len(rows) < 2:
        return []
    column, score = main_score(rows)
    scores = "; ".join(f"{_opening(row['first'])} {_size(row, column)}" for _, row in rows.iterrows())
    shorter = claims[claims["claim"] == "prediction"].sort_index().iloc[:-1]
    found = shorter[shorter["verdict"] == "found"]
    return [
        f"How early it predicts, by {score}: {scores}.",
        *claim_lines(found.head(1) if len(found) else shorter.tail(1), facts),
    ]


def _drivers(tables: Tables, about: Mapping[str, Any]) -> list[str]:
    """What the predictor leans on. That describes a model, and is no claim about the talk."""
    claims = claims_of(tables, "prediction").query("claim == 'prediction'").sort_index()
    if "drivers" not in tables or not len(claims):
        return []
    if claims["verdict"].iloc[-1] != "found":
        return ["The words and measures in the drivers table may be noise, since the model is not shown to predict."]
    rows = named_drivers(tables).query("same_direction == 1 and among_first >= 0.5")
    what = (
        f"chance that {about['target']} is {about['labels'][1]}" if len(about["labels"] or ()) == 2 else about["target"]
    )
    return [
        f"{kind.capitalize()}s that most {way} the predicted {what}, in every fold: "
        f"{listed([driver_name(row) for row in some.head(_SHOWN).itertuples()])}."
        for kind, own in sorted(rows.groupby("kind"), key=lambda pair: pair[0], reverse=True)
        for way, some in (("raise", own[own["weight"] > 0]), ("lower", own[own["weight"] < 0]))
        if len(some)
    ] + ["These describe the predictor. They are not tested, and need not be causes."] * bool(len(rows))


def _saved(facts: Facts) -> Lines:
    about, rows = facts.details["prediction"], longest_opening(facts.tables["performance"]).set_index("model")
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
    new = longest_opening(facts.tables["predictions"]).query("observed.isna()")
    return [line, *_predicted_rows(new, about, " without an outcome")]


def _predicted_rows(rows: pd.DataFrame, about: Mapping[str, Any], which: str) -> Lines:
    if rows.empty:
        return []
    labels, flags = (
        list(about["labels"] or ()),
        rows["flag"].dropna().astype("str").str.split("; ").explode().value_counts(),
    )
    what = f"the chance that {about['target']} is {labels[1]}" if len(labels) == 2 else about["target"]
    line = f"Predicted {what} for {counted(rows['predicted'].count(), about['unit'])}{which}"
    lines: Lines = [line + ("." if len(labels) == 2 else ", each with a 95% interval.")]
    return lines + [f"Flagged: {'; '.join(f'{flag} ({n:,})' for flag, n in flags.items())}."] * (len(flags) > 0)


def _applied(facts: Facts) -> Lines:
    """A saved predictor's predictions and, with outcomes, their score beside that of its cross-validation."""
    about, predictions = facts.details["prediction"], facts.tables["predictions"]
    lines, promised = [], about["applied"]["cross_validated"]
    tested = (
        facts.tables["performance"].query("model == 'predictor'") if "performance" in facts.tables else pd.DataFrame()
    )
    for _, row in tested.iterrows():
        column, score = main_score(tested)
        used = [row["first"]] if "first" in row else list(judged_rows(facts.tables)["first"].unique())
        source = _from(used[0]) if len(used) == 1 else " from openings of several lengths"
        line = f"On {counted(row['n'], about['unit'])}, the saved predictor gives {about['target']}{source} with "
        line += f"{score} = {_size(row, column)}."
        if len(used) == 1 and column in promised[used[0]]:
            line += f" Its cross-validation on {about['applied']['n']:,} had {_size(promised[used[0]], column)}."
        lines.append(line + (f" Its intervals cover {row['covered']:.0%} of them." if "covered" in row else ""))
    return lines + _predicted_rows(predictions.tail(about["n"]), about, "")


def findings(facts: Facts) -> Lines:
    tables, about = facts.tables, facts.details["prediction"]
    codes = ", ".join(f"{one} = {k}" for k, one in enumerate(about["labels"] or ()))
    coding = [f"{about['target']} is coded {codes}."] * bool(codes)
    if "applied" in about:
        return _applied(facts) + coding
    performance, claims = longest_opening(tables["performance"]), _claims(facts)
    headline, others = _headline(performance, about), claims[1:]
    first = claims[0].after(headline) if claims and isinstance(claims[0], Line) else headline
    lines: Lines = [first, *_rivals(performance, about["n"]), *coding]
    return lines + _early(facts) + others + _saved(facts) + [*_drivers(tables, about)]


def methods(facts: Facts) -> str:
    about = facts.details["prediction"]
    if "applied" in about:
        return (
            f"We predicted {about['target']} for {counted(about['n'], about['unit'])} with a ridge regression that had "
            f"been fitted before, on {counted(about['applied']['n'], about['unit'])}."
        )
    models = longest_opening(facts.tables["performance"]).set_index("model")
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


SECTION = Section(
    findings,
    methods,
    question="Do the measures predict the outcome of dialogues that the model has not seen?",
    plots=PLOTS,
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
)
