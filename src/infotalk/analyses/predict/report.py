"""How well the outcome is predicted, and which measures go with it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from infotalk.analyses.predict.figures import PLOTS
from infotalk.analyses.predict.regression.performance import FEWEST_ROWS, TOO_FEW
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
from infotalk.report.claims import Worded, claim_line, claim_lines, claims_of, either
from infotalk.report.reach import reach_words
from infotalk.report.section import Facts, Line, Lines, Question, Section
from infotalk.report.sizes import difference, in_percent, in_unit
from infotalk.report.wording import as_subject, counted, interval, listed
from infotalk.store.tables import Tables

_SHOWN = 3  # how many models, effects or drivers a summary names
_USUALLY_LISTED = 0.5  # a driver is named only if at least this share of the folds have it among their heaviest
_IN_ERROR = in_percent(ending=" in squared prediction error")
_CONTROLS = {
    "mean": "its mean",
    "length": "the amount of talk",
    "covariates": "the covariates",
    "length and covariates": "the amount of talk and the covariates",
}


def _opening_words(name: str) -> str:
    """Put a value of the column `first`, such as `10u`, into words."""
    if name == "all":
        return "the whole talk"
    size = name[:-1]
    unit = "utterance" if name.endswith("u") else "second"
    return f"the first {size} {unit}" if size == "1" else f"the first {size} {unit}s"


def _with_interval(row: Mapping[str, Any], column: str) -> str:
    low, high = row[f"{column}_low"], row[f"{column}_high"]
    return f"{row[column]:z.2f}" + ("" if pd.isna(low) else f" ({interval(low, high, 'z.2f')})")


def _from_opening(claim: Any, facts: Facts, model: str) -> str:
    """Name the opening that a claim is about, if there are several.

    Each row that `model` has in `performance` gave one claim of this kind, and both tables are in the same order.
    """
    performance, claims = facts.tables["performance"], facts.tables["claims"]
    if "first" not in performance or performance["first"].nunique() == 1:
        return ""
    place = claims.index[claims["claim"] == claim.claim].get_loc(claim.Index)
    return f" from {_opening_words(performance['first'][performance['model'] == model].iloc[place])}"


def _within_confounds(claim: Any) -> str:
    return "" if pd.isna(claim.by) else f", and among those of the same {claim.by}"


def _source(facts: Facts) -> str:
    return "the talk" if "utterances" in facts.tables else "the table of features"


def prediction_wording(row: Any, way: int, facts: Facts) -> Worded:
    is_saved = "applied" in facts.details["prediction"]
    model = "predictor" if is_saved else "default"
    source = model_words(model) if is_saved else _source(facts)
    claimed = f'{source} predicts "{row.measure}"{_from_opening(row, facts, model)} '
    claimed += f"better than {_CONTROLS[row.control]} alone, "
    if is_saved:
        claimed += f"for new {facts.details['prediction']['unit']}s"
    elif reach_words(row, facts):
        claimed += f"when each of the {row.n} groups is held out in turn"
    elif "participant" in facts.tables.columns("utterances") or facts.record["settings"].get("group"):
        claimed += "for new groups of people"
    else:
        claimed += "in new dialogues, perhaps of the same people"
    claimed += _within_confounds(row)
    size = f", with {in_percent()(row.estimate)} less squared error"
    if not row.low > 0:
        size += ", though the gain may be too small to use"
    figures = difference(row, "share of the best baseline's squared error that is explained")
    return Worded(claimed, figures, _IN_ERROR, change="reduction", size=size)


def measures_add_wording(row: Any, way: int, facts: Facts) -> Worded:
    source = _from_opening(row, facts, "words_and_amounts")
    claimed = f"the measures add to what the words and the amount of talk predict{source}"
    if pd.notna(row.by):
        claimed += f", allowing for {row.by}"
    figures = difference(row, "share of their squared error that is explained")
    size = f", with {in_percent()(row.estimate)} less squared error"
    return Worded(claimed, figures, _IN_ERROR, change="reduction", size=size)


def effect_wording(row: Any, way: int, facts: Facts) -> Worded:
    how = either(way, "higher", "lower")
    outcome = f"{how} values of {row.label}"
    if pd.notna(row.level_a):
        outcome = f"a {how} chance that {row.label} is {row.level_a}"
    claimed = f"higher values of {as_subject(measure_name(row.measure))} go with {outcome}"
    held = _CONTROLS[row.control].split(" and ") if row.control in _CONTROLS else []
    figures = difference(row, "slope")
    if held := [*held, *facts.details["prediction"].get("confounds", ())]:
        figures = f"allowing for {listed(held)}: {figures}"
    return Worded(claimed, figures, in_unit("SDs for each SD"), change="effect")


def questions(facts: Facts) -> list[Question]:
    """The answer is about the longest opening. What the measures add follows it, and then the surest single ones."""
    if "prediction" not in facts.details or "claims" not in facts.tables:
        return []
    rows = claims_of(facts.tables, "prediction").sort_index()
    if rows.empty:
        return []
    predicts, adds = (rows[rows["claim"] == kind].tail(1) for kind in ("prediction", "measures_add"))
    further = pd.concat([adds, _effects(facts.tables)[0]])
    text = f'Does {_source(facts)} predict the outcome "{facts.details["prediction"]["target"]}"?'
    missed = ""
    if predicts["low"].isna().all():
        n, unit = facts.details["prediction"]["n"], facts.details["prediction"]["unit"]
        remedy = f"it takes at least {FEWEST_ROWS} outcomes" if n < FEWEST_ROWS else TOO_FEW
        missed = f"With {counted(n, unit)}, even a good prediction could have been missed. To judge that, {remedy}."
    return [Question(text, predicts, way=1, is_asked=True, further=further, missed=missed)]


def _effects(tables: Tables) -> tuple[pd.DataFrame, int]:
    """Return the claims on single measures, and how many come first as the surest findings that differ in kind."""
    effects = _claims_of_kind(tables, "effect").sort_values("p")
    if effects.empty:
        return effects, 0
    surest = distinct(effects[effects["verdict"] == "found"], tables["features"], _SHOWN)
    return pd.concat([surest, effects.drop(surest.index)]), len(surest)


def _ended(about: Mapping[str, Any]) -> Lines:
    """Say how many rows each opening is not judged on."""
    counts = [f"{n:,} had ended within {_opening_words(name)}" for name, n in about.get("ended", {}).items() if n]
    if not counts:
        return []
    return [f"An opening is judged only on talk that goes on after it. Of the {about['unit']}s, {listed(counts)}."]


def _confounds(about: Mapping[str, Any]) -> Lines:
    confounds = about.get("confounds")
    if not confounds:
        return []
    remedies = [
        f"{listed(names)} in {option}"
        for option, treatment in (("--covariates", "covariate"), ("--group", "group"))
        if (names := [name for name, how in confounds.items() if how == treatment])
    ]
    return [
        f"The talk and {about['target']} both differ by {listed(list(confounds))}, which the scores do not allow for. "
        f"For scores that do, name {', and '.join(remedies)}."
    ]


def _claims_of_kind(tables: Tables, kind: str) -> pd.DataFrame:
    """Return the claims of one kind in the order in which they were made, so the longest opening's is last."""
    claims = claims_of(tables, "prediction").sort_index()
    return claims[claims["claim"] == kind]


def _headline(performance: pd.DataFrame, about: Mapping[str, Any]) -> str:
    default = performance.set_index("model").loc["default"]
    column, score = main_score(performance)
    source = "the talk" if "length" in set(performance["model"]) else "the features"
    if about["first"]:
        size, unit = about["first"]
        source = f"each dialogue's first {size:g} {unit}{'' if size == 1 else 's'}"
    line = (
        f"From {source}{' and the covariates' if about['covariates'] else ''}, the default model predicts "
        f"{about['target']} with {score} = {_with_interval(default, column)} "
        f"for {counted(about['n'], about['unit'])}, held out in {about['n_folds']} folds."
    )
    if about["covariates"]:
        share = _with_interval(default, "r2_partial")
        line += f" Of the variance that the covariates leave, it explains a share of {share}."
    return line


def _rivals(performance: pd.DataFrame, n: int) -> Lines:
    column, score = main_score(performance)

    def described(row: pd.Series) -> str:
        coverage = f" (known for {row['n']:,})" if row.get("n", n) < n else ""
        return f"{row[column]:z.2f} from {model_words(row['model'])}{coverage}"

    baselines = performance[performance["kind"] == "baseline"]
    lines: Lines = [f"The baselines reach {score} = {listed([described(row) for _, row in baselines.iterrows()])}."]
    narrower = performance[performance["kind"].isin(["paper", "family"])].dropna(subset=column)
    if len(narrower):
        best = listed([described(row) for _, row in narrower.nlargest(_SHOWN, column).iterrows()])
        aside = f"Of {counted(len(narrower), 'narrower model')}, the best reach {score} = {best}."
        lines.append(Line(f"{aside} The best of many owe part of that to luck.", is_aside=True))
    return lines


def _claims(facts: Facts) -> Lines:
    """State the claims on the longest opening's model, and then those on single measures."""
    tables = facts.tables
    predicts = _claims_of_kind(tables, "prediction").tail(1)
    lines = claim_lines(predicts, facts)
    if (predicts["verdict"] == "found").any():
        scores = longest_opening(tables["performance"]).set_index("model")
        column, score = main_score(scores)
        for added in _claims_of_kind(tables, "measures_add").tail(1).itertuples():
            caveat = "" if added.verdict == "found" else ", and the measures are not shown to add anything"
            words_alone = f"The words alone reach {score} = {scores[column]['words']:z.2f}{caveat}."
            lines.append(claim_line(added, facts).after(words_alone))
    effects, n_surest = _effects(tables)
    return lines + claim_lines(effects, facts, n_found=n_surest, n_others=0 if n_surest else 1)


def _how_early(facts: Facts) -> Lines:
    """Give the default model's score on each opening, and the claim on the shortest one that predicts."""
    rows = facts.tables["performance"].query("model == 'default'")
    if len(rows) < 2:
        return []
    column, score = main_score(rows)
    scores = "; ".join(f"{_opening_words(row['first'])} {_with_interval(row, column)}" for _, row in rows.iterrows())
    shorter = _claims_of_kind(facts.tables, "prediction").iloc[:-1]
    predicting = shorter[shorter["verdict"] == "found"]
    shown = predicting.head(1) if len(predicting) else shorter.tail(1)
    return [f"How early it predicts, by {score}: {scores}.", *claim_lines(shown, facts)]


def _is_two_valued(about: Mapping[str, Any]) -> bool:
    return len(about["labels"] or ()) == 2


def _drivers(tables: Tables, about: Mapping[str, Any]) -> Lines:
    """Say what the predictor leans on. That describes a model, and is no claim about the talk."""
    claims = _claims_of_kind(tables, "prediction")
    if "drivers" not in tables or claims.empty:
        return []
    if claims["verdict"].iloc[-1] != "found":
        return ["The words and measures in the drivers table may be noise, since the model is not shown to predict."]
    steady = named_drivers(tables).query(f"same_direction == 1 and among_first >= {_USUALLY_LISTED}")
    if steady.empty:
        return []
    outcome = f"chance that {about['target']} is {about['labels'][1]}" if _is_two_valued(about) else about["target"]
    lines: Lines = []
    for kind in ("word", "measure"):
        of_kind = steady[steady["kind"] == kind]
        for verb, rows in (("raise", of_kind[of_kind["weight"] > 0]), ("lower", of_kind[of_kind["weight"] < 0])):
            if len(rows):
                names = listed([driver_name(row) for row in rows.head(_SHOWN).itertuples()])
                lines.append(f"{kind.capitalize()}s that most {verb} the predicted {outcome}, in every fold: {names}.")
    return [*lines, "These describe the predictor. They are not tested, and need not be causes."]


def _predicted_rows(rows: pd.DataFrame, about: Mapping[str, Any], which: str = "") -> Lines:
    if rows.empty:
        return []
    whom = counted(rows["predicted"].count(), about["unit"]) + which
    lines: Lines = [f"Predicted {about['target']} for {whom}, each with a 95% interval."]
    if _is_two_valued(about):
        lines = [f"Predicted the chance that {about['target']} is {about['labels'][1]} for {whom}."]
    flags = rows["flag"].dropna().astype("str").str.split("; ").explode().value_counts()
    if len(flags):
        lines.append(f"Flagged: {'; '.join(f'{flag} ({n:,})' for flag, n in flags.items())}.")
    return lines


def _saved(facts: Facts) -> Lines:
    about = facts.details["prediction"]
    models = longest_opening(facts.tables["performance"]).set_index("model")
    if "predictor" not in models.index:
        return []
    column, score = main_score(models)
    line = f"The predictor for new {about['unit']}s"
    if "length" in models.index:
        line += ", which has the measures that can be kept up during a conversation,"
    line += f" reaches {score} = {_with_interval(models.loc['predictor'], column)}."
    if "files" in about and "words" in models.index:
        line += " Its folder contains words from the transcripts, so guard it as you do them."
    new_rows = longest_opening(facts.tables["predictions"]).query("observed.isna()")
    return [line, *_predicted_rows(new_rows, about, " without an outcome")]


def _test_of_saved(facts: Facts) -> Lines:
    """Give a saved predictor's score on new outcomes, beside that of its cross-validation, and its claim."""
    if "performance" not in facts.tables:
        return []
    about, performance = facts.details["prediction"], facts.tables["performance"]
    column, score = main_score(performance)
    lines: Lines = []
    claims = list(_claims_of_kind(facts.tables, "prediction").itertuples())
    for number, (_, row) in enumerate(performance.query("model == 'predictor'").iterrows()):
        used = [row["first"]] if "first" in row else list(judged_rows(facts.tables)["first"].unique())
        source = _opening_words(used[0]) if len(used) == 1 else "openings of several lengths"
        line = f"On {counted(row['n'], about['unit'])}, the saved predictor gives {about['target']} from {source} "
        line += f"with {score} = {_with_interval(row, column)}."
        if len(used) == 1 and column in (promised := about["applied"]["cross_validated"][used[0]]):
            line += f" Its cross-validation on {about['applied']['n']:,} had {_with_interval(promised, column)}."
        if "covered" in row:
            line += f" Its intervals cover {row['covered']:.0%} of them."
        lines.append(claim_line(claims[number], facts).after(line) if claims else line)
        lines += _rivals(performance[performance["first"] == row["first"]] if "first" in row else performance, row["n"])
    return lines


def findings(facts: Facts) -> Lines:
    tables, about = facts.tables, facts.details["prediction"]
    codes = ", ".join(f"{label} = {code}" for code, label in enumerate(about["labels"] or ()))
    coding = [f"{about['target']} is coded {codes}."] if codes else []
    if "applied" in about:
        predicted = _predicted_rows(tables["predictions"].tail(about["n"]), about)
        return [*_test_of_saved(facts), *_ended(about), *predicted, *coding]
    performance = longest_opening(tables["performance"])
    headline = _headline(performance, about)
    claims = _claims(facts)
    return [
        claims[0].after(headline) if claims and isinstance(claims[0], Line) else headline,
        *_confounds(about),
        *_ended(about),
        *_rivals(performance, about["n"]),
        *coding,
        *_how_early(facts),
        *claims[1:],
        *_saved(facts),
        *_drivers(tables, about),
    ]


def methods(facts: Facts) -> str:
    about = facts.details["prediction"]
    text = f"We predicted {about['target']} for {counted(about['n'], about['unit'])}"
    if "applied" in about:
        trained_on = counted(about["applied"]["n"], about["unit"])
        text += f" with a ridge regression that had been fitted before, on {trained_on}."
        if _claims_of_kind(facts.tables, "prediction")["p"].notna().any():
            text += " Its errors were tested against those of the best baseline from the same training rows, and its"
            text += " predictions by regression beside the amounts of talk and any covariates."
        return text
    performance = facts.tables["performance"]
    models = longest_opening(performance).set_index("model")
    sources = [counted(about["n_measures"], "measure")]
    if "words" in models.index:
        sources.append("the words")
    if about["covariates"]:
        sources.append(f"the covariates ({', '.join(about['covariates'])})")
    text += f" from {listed(sources)}"
    if about["first"]:
        went_on = " that went on after them" if "ended" in about else ""
        text += f", using the first {counted(*about['first'])} of each dialogue{went_on},"
    text += (
        f" by ridge regression, tuned inside the training folds. It was judged out of sample in {about['n_folds']} "
        f"folds, which kept each of {counted(about['n_groups'], 'independent group')} together"
    )
    if facts.has("performance", "p") and _claims_of_kind(facts.tables, "prediction")["p"].notna().any():
        text += f", and tested against {counted(models.loc['default', 'n_permutations'], 'permutation')} of what "
        text += "the amounts of talk and any covariates leave of the outcome"
    text += "."
    if shorter := [_opening_words(name) for name in performance.get("first", pd.Series()).unique()[:-1]]:
        text += f" The same was done with {listed(shorter)}."
    if _claims_of_kind(facts.tables, "measures_add")["p"].notna().any():
        text += " What the measures add was tested on the held-out errors, against the best model without them."
    if facts.has("effects", "p"):
        text += " Single measures were tested by regression beside the amounts of talk and any covariates, with "
        text += "jackknife errors over those groups."
    if confounds := about.get("confounds"):
        text += (
            f" The tests also allowed for {listed(list(confounds))}, by which both the talk and the outcome differed."
        )
    return text


SECTION = Section(
    findings,
    methods,
    question="Do the measures predict the outcome of dialogues that the model has not seen?",
    questions=questions,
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
