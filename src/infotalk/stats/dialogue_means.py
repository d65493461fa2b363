"""Means and contrasts of utterances' values, with dialogues as the units."""

import pandas as pd

from infotalk.stats.intervals import t_effect
from infotalk.stats.multiple import q_values


def over_dialogues(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """By `keys`: the mean over dialogues of each one's mean `value`, with its interval and its p against 0."""
    means = rows.dropna(subset="value").groupby([*keys, "dialogue"])["value"].mean().groupby(keys)
    table = means.agg(mean="mean", n_dialogues="count")
    test = t_effect(table["mean"].to_numpy(), means.sem().to_numpy(), table["n_dialogues"].to_numpy() - 1.0)
    return table.assign(**test.test)


def label_contrasts(rows: pd.DataFrame) -> pd.DataFrame:
    """For each `label`: its utterances' mean `value`, and how that differs from the rest of the same dialogue."""
    rows = rows.dropna(subset=["label", "value"])
    table = rows.groupby("label")["value"].agg(n="count", mean="mean", sd="std")
    table["mean_words"] = rows.groupby("label")["n_words"].mean()
    own = rows.groupby(["label", "dialogue"])["value"].agg(["sum", "count"])
    rest = own.groupby("dialogue").transform("sum") - own
    difference = own["sum"] / own["count"] - rest["sum"] / rest["count"].where(rest["count"] > 0)
    tests = over_dialogues(difference.reset_index(name="value"), ["label"]).rename(columns={"mean": "difference"})
    table = table.join(tests).sort_values("mean").reset_index()
    return table.assign(n_dialogues=table["n_dialogues"].fillna(0).astype(int), q=q_values(table["p"]))


def step_ratios(steps: pd.DataFrame) -> pd.DataFrame:
    """By `level`, over dialogues: the mean squared `step` over that of a shuffled order, tested against 1."""
    steps = steps.assign(
        value=steps["step"] / steps["step_shuffled"].where(steps["step_shuffled"] > 1e-20) - 1
    ).dropna()
    tests = over_dialogues(steps, ["level"]).rename(columns={"mean": "ratio"})
    tests[["ratio", "low", "high"]] += 1
    return steps.groupby("level")[["step", "step_shuffled"]].mean().join(tests).reset_index()
