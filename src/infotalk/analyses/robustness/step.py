"""The `robustness` step: several results' claims, lined up."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.robustness.differences import corpus_numbers, differing_settings
from infotalk.analyses.robustness.spec import Robustness
from infotalk.catalogue.measures import measure_of
from infotalk.catalogue.registry import CLAIM_KINDS, CORPUS, of_kind
from infotalk.engine.result import Result, open_result
from infotalk.engine.run import Run
from infotalk.errors import InputError
from infotalk.report.claims import asked, statement
from infotalk.report.section import Facts
from infotalk.stats.screening import WHOLE_COLUMN
from infotalk.store.opening import RECORD, file_hash
from infotalk.store.records import hides_names

# What makes two rows the same claim. Its control is no part of that, since another model may need another.
_SUBJECT = ["claim", "measure", "label", "by", "level_a", "level_b", "within_a", "within_b", "role"]
# The units that settings change: bits may be per word or per token, and counts and totals of utterances or of turns.
_SETTINGS_OF_UNIT = {
    "bits a word": ("per",),
    **dict.fromkeys(["utterances", "bits", "tokens"], ("unit",)),
    **dict.fromkeys(["the value's unit", "the value's unit squared"], ("value", "per")),
}
_UNITS_OF_WORDS = ("bits a word", "words")  # in a script without spaces, these count characters


def _opened(run: Run) -> dict[str, Result]:
    """The results by their names: a folder's as it was typed, and a number for one in memory."""
    results = {}
    for number, source in enumerate(run.sources, 1):
        if isinstance(source, Result):
            name, result = f"result {number}", source
        elif isinstance(source, str | os.PathLike):
            name, result = os.path.normpath(source), open_result(source)
            run.inputs[str(Path(name, RECORD))] = file_hash(Path(source).expanduser() / RECORD)
        else:
            raise InputError(f"robustness compares results, and input {number} is not one. Give result folders")
        if "claims" not in result.tables:
            raise InputError(
                f"{name} has no claims. Give the result of a command that tests something, as analyze does"
            )
        if name in results:
            raise InputError(f"{name} is given twice, and would count twice. Leave one out")
        results[name] = result
    if len(results) < 2:
        raise InputError("robustness compares results, so it needs two or more: give each one's folder")
    return results


def _refuse_repeats(results: dict[str, Result], differing: list[dict[str, str]]) -> None:
    """One run that is given twice would pass for a claim that holds twice."""
    seen: dict[Any, str] = {}
    for (name, result), settings in zip(results.items(), differing, strict=True):
        key = (*settings.items(), result.claims[["estimate", "p"]].round(9).to_csv())
        if seen.setdefault(key, name) != name:
            raise InputError(f"{seen[key]} and {name} have the same talk, settings and estimates. Leave one out")


def _subjects(result: Result, value: str | None) -> pd.Series:
    """A text for each claim, which is the same for the same claim in another result.

    `value` is the column that this result analysed, if the choice of one is what is varied.
    """
    claims = result.claims
    subjects = claims.reindex(columns=_SUBJECT).astype("str").fillna("")
    is_named = [kind not in CLAIM_KINDS or CLAIM_KINDS[kind].is_named_by_label for kind in claims["claim"]]
    subjects["label"] = subjects["label"].where(is_named, "").replace(WHOLE_COLUMN, "")
    # A conclusion tests every measure under its own name, whichever was chosen.
    is_of_the_value = (claims["measure"] == value) & ~claims["section"].isin(of_kind("conclusion"))
    subjects["measure"] = subjects["measure"].mask(is_of_the_value, "")
    subjects["nth"] = subjects.groupby(_SUBJECT).cumcount().astype("str")
    return subjects.agg("\n".join, axis=1)


def _units(result: Result, settings: dict[str, str]) -> list[str]:
    """A text for each claim, which is the same for its estimates in several results only if they can share an axis."""
    word = word_noun(result.tables, result.run["details"])
    fits = result.tables.get("trends", pd.DataFrame()).reindex(columns=["value", "scale"])
    unlogged = set(fits["value"][fits["scale"] == "linear"])  # trends are in logs if all values are positive
    texts = []
    for row in result.claims.itertuples():
        unit = measure.unit if (measure := measure_of(row.measure)) else ""
        chosen = [settings.get(name) for name in _SETTINGS_OF_UNIT.get(unit, ())]
        is_unlogged = row.section == "trends" and row.measure in unlogged
        texts.append(str([row.measure, chosen, is_unlogged, word if unit in _UNITS_OF_WORDS else ""]))
    return texts


def _rows(name: str, result: Result, settings: dict[str, str], *, varies_value: bool) -> pd.DataFrame:
    facts = Facts(CORPUS, result.tables, result.run)
    return result.claims.assign(
        result=name,
        differs="; ".join(f"{setting}: {value}" for setting, value in settings.items()) or "the input files",
        question=[asked(row, facts) for row in result.claims.itertuples()],
        finding=[statement(row, facts) if row.verdict == "found" else None for row in result.claims.itertuples()],
        subject=_subjects(result, settings.get("value") if varies_value else None),
        scale=_units(result, settings),
    )


def lined_up(rows: pd.DataFrame) -> pd.DataFrame:
    """Number the claims and, within each, the units of its estimates. Count how each fared over the results."""
    number = pd.Series(pd.factorize(rows["subject"])[0] + 1, rows.index)
    is_tested = rows["verdict"] != "untested"
    signs = np.sign(rows["estimate"].where(is_tested & (rows["estimate"] != 0))).groupby(number)
    table = rows.drop(columns="subject").assign(
        number=number,
        scale=rows["scale"].groupby(number).transform(lambda scales: pd.factorize(scales)[0] + 1).astype(int),
        n_tested=is_tested.groupby(number).transform("sum"),
        n_found=(rows["verdict"] == "found").groupby(number).transform("sum"),
        signs_agree=(signs.transform("nunique") == 1).astype("boolean").where(signs.transform("count") > 1),
    )
    first = ["number", "question", "result", "corpus", "differs", "n_tested", "n_found", "signs_agree"]
    table = table[[*first, *table.columns.drop(first)]].astype({"finding": "str"})
    return table.sort_values("number", kind="stable", ignore_index=True)


def add_robustness(run: Run) -> Robustness:
    results = _opened(run)
    corpora = corpus_numbers(list(results.values()))
    differing = differing_settings(list(results.values()), corpora)
    _refuse_repeats(results, differing)
    varies_value = any("value" in result.run["changed"] for result in results.values())
    parts = [
        _rows(name, result, settings, varies_value=varies_value).assign(corpus=corpus)
        for (name, result), settings, corpus in zip(results.items(), differing, corpora, strict=True)
    ]
    run.put("robustness", lined_up(pd.concat(parts, ignore_index=True)))
    return {
        "n_results": len(results),
        "n_corpora": int(corpora.max()),
        "hides_names": any(hides_names(result.run) for result in results.values()),
    }
