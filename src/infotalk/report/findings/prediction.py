"""How well the outcome is predicted, and which measures go with it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from infotalk.report.sections import Details
from infotalk.report.wording import counted, interval, p_value
from infotalk.store.tables import Tables

_LEVEL, _SHOWN = 0.05, 3
_SAME = 0.9  # the correlation from which two measures tell one story
_BASELINES = {"mean": "the mean", "length": "length alone", "covariates": "the covariates alone"}
_UNDER = {"shuffle": "after shuffling", "pseudo": "with strangers as partners", "length": "on plain word counts"}
_NOT_ABOUT = {"shuffle": "the order of the talk", "pseudo": "the partner", "length": "the model"}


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
    told = (
        f"From {source}{' and the covariates' if about['covariates'] else ''}, the default model predicts "
        f"{about['target']} with {score} = {_size(row, column)} for {counted(about['n'], about['unit'])}, "
        f"held out in {about['n_folds']} folds."
    )
    gain = "r2_partial" if about["covariates"] else "r2"
    if about["covariates"]:
        told += f" Of the variance that the covariates leave, it explains a share of {_size(row, gain)}."
    if pd.isna(row["p"]):
        return f"{told} It was not tested against chance."
    test = f"{p_value(row['p'])}, {counted(row['n_permutations'], 'shuffle')} of the outcome"
    rival = "the covariates alone" if about["covariates"] else "chance"
    if row["p"] > _LEVEL:
        return f"{told} That cannot be told from {rival} ({test})."
    if row[gain] <= 0 and column == "r2":
        return f"{told} It beats shuffled outcomes ({test}), but predicts too poorly to be of use."
    if row[f"{gain}_low"] <= 0 and column == "r2":
        return f"{told} That is better than {rival} ({test}), but the interval includes no gain at all."
    return f"{told} That is better than {rival} ({test})."


def _rivals(performance: pd.DataFrame) -> str:
    column, score = main_score(performance)
    baselines = performance[performance["kind"] == "baseline"]
    told = ", ".join(f"{_BASELINES[row['model']]} {row[column]:z.2f}" for _, row in baselines.iterrows())
    others = performance[performance["kind"].isin(["paper", "family"])].dropna(subset=column).nlargest(_SHOWN, column)
    best = ", ".join(f"{row['model']} {row[column]:z.2f}" for _, row in others.iterrows())
    return f"{score} of the baselines: {told}." + (f" The best of the other models: {best}." if best else "")


def _effect(row: Mapping[str, Any], effects: pd.DataFrame, about: Mapping[str, Any]) -> str:
    some = "" if row["n"] == about["n"] else f"; it is known for only {counted(row['n'], about['unit'])}"
    told = (
        f"One SD more of {row['measure']} goes with {row['beta']:+.2f} SD of {about['target']} "
        f"({interval(row['beta_low'], row['beta_high'], '+.2f')}; {p_value(row['q'], 'q')}{some})."
    )
    same = effects[(effects["measure"] == row["measure"]) & (effects["model"] == row["model"])]
    for _, control in same[(same["control"] != "none") & same["beta"].notna()].iterrows():
        stays = control["p"] < _LEVEL and control["beta"] / row["beta"] > 0.5
        ending = f", so it need not be about {_NOT_ABOUT[control['control']]}" if stays else ""
        told += f" {_UNDER[control['control']].capitalize()} it is {control['beta']:+.2f}{ending}."
    return told


def _effects(tables: Tables, about: Mapping[str, Any]) -> list[str]:
    effects, has_length = tables["effects"], "length" in set(tables["performance"]["model"])
    rows, target = ranked_effects(effects), about["target"]
    if rows.empty:
        return ["No measure's effect could be estimated; the notes say why."]
    held = " and ".join(
        name for name, known in (("length", has_length), ("the covariates", about["covariates"])) if known
    )
    adjusted = rows["model"].iloc[0] == "adjusted"
    found, among = rows[rows["q"] < _LEVEL], f"{counted(len(rows), 'measure')}"
    alone = ((effects["model"] == "alone") & (effects["control"] == "none") & (effects["q"] < _LEVEL)).sum()
    told = f"Of {among}, {len(found) or 'none'} {'go' if len(found) > 1 else 'goes'} with {target} at q < .05"
    told += f" beside {held} ({alone or 'none'} when taken alone)." if adjusted else "."
    if found.empty:
        return [f"{told} The closest is {rows['measure'].iloc[0]}, at {p_value(rows['q'].iloc[0], 'q')}."]
    return [told, *(_effect(row, effects, about) for _, row in distinct(found, tables["features"], _SHOWN).iterrows())]


def findings(tables: Tables, details: Details) -> list[str]:
    performance, about = tables["performance"], details["prediction"]
    lines = [_headline(performance, about), _rivals(performance)]
    if about["labels"]:
        lines.append(
            f"{about['target']} is coded " + ", ".join(f"{one} = {k}" for k, one in enumerate(about["labels"])) + "."
        )
    return lines + _effects(tables, about)
