"""The rows and names that the sentences and the figures on prediction share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from infotalk.catalogue.measures import measure_name
from infotalk.store.tables import Tables

_NEAR_DUPLICATE = 0.9  # the correlation from which two measures tell one story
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
    "topics": "the topic measures",
    "peaks": "the peak measures",
    "default": "the default model",
    "predictor": "the saved predictor",
}


def main_score(performance: pd.DataFrame) -> tuple[str, str]:
    """Return the column that models are judged by, and its name."""
    return ("auc", "AUC") if "auc" in performance else ("r2", "R²")


def model_words(name: str) -> str:
    """Name a model. Those that are not listed have the measures of one family."""
    return _MODELS.get(name, f"the {name} measures")


def longest_opening(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table's rows for the longest of the openings, which come last."""
    return table[table["first"] == table["first"].iloc[-1]] if "first" in table else table


def judged_rows(tables: Tables) -> pd.DataFrame:
    """Return the predictions that were judged against an outcome."""
    rows = tables["predictions"].reindex(columns=dict.fromkeys([*tables["predictions"], "observed"]))
    rows = rows[rows["in_test"]] if "in_test" in rows else rows.dropna(subset=["observed", "predicted"])
    return longest_opening(rows) if len(rows) and "first" in tables.columns("performance") else rows


def ranked_effects(effects: pd.DataFrame, model: str = "adjusted") -> pd.DataFrame:
    """Return the measures' effects with the surest first. If `model` has none, those of the other model are used.

    As in the claims, the larger of the two p counts: a few rows can make the robust error far too small.
    """
    rows = effects[(effects["control"] == "none") & effects["p"].notna()]
    chosen = rows[rows["model"] == model]
    rows = chosen if len(chosen) else rows
    return rows.iloc[np.argsort(rows.filter(["p", "p_plain"]).max(axis=1), kind="stable")]


def distinct(rows: pd.DataFrame, features: pd.DataFrame, count: int) -> pd.DataFrame:
    """Return the first few effects, passing over any measure that nearly repeats an earlier one."""
    kept: list[str] = []
    for name in rows["measure"]:
        if len(kept) < count and not (features[[name, *kept]].corr().iloc[0, 1:].abs() > _NEAR_DUPLICATE).any():
            kept.append(name)
    return rows[rows["measure"].isin(kept)]


def named_drivers(tables: Tables) -> pd.DataFrame:
    """Return the drivers that can be named. Under `--no-text` the words are blank, and are left out."""
    return tables["drivers"].query("kind != 'word' or word != ''")


def driver_name(row: Any, named: Callable[[str], str] = measure_name) -> str:
    if row.kind != "word":
        return named(str(row.measure))
    return f'"{row.word}"' + ("" if pd.isna(row.role) else f" ({row.role})")
