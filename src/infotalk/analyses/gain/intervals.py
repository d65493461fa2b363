"""Intervals for information gain. Dialogues are the unit, since a dialogue's tokens are not independent."""

from itertools import product

import numpy as np
import pandas as pd

from infotalk.stats.intervals import mean_effect, ratio_interval


def gain_by_switch(tokens: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Mean adjusted gain by switch in the context and switch at the token (Noble and Khan, tables 2 and 3)."""
    tokens, rows = tokens.dropna(subset="ig_adjusted"), []
    for place, in_context, at_token in product(("first", "later"), (False, True), (False, True)):
        cell = tokens[
            ((tokens["token_index"] == 1) == (place == "first"))
            & (tokens["switch_in_context"] == in_context)
            & (tokens["is_switch"] == at_token)
        ]
        interval = ratio_interval(cell["ig_adjusted"], 1, cell["dialogue"], rng)
        rows.append((place, in_context, at_token, cell["ig_adjusted"].mean(), len(cell), *interval))
    columns = ["tokens", "switch_in_context", "switch_at_token", "ig_adjusted", "n", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def pseudo_control(sample: pd.DataFrame) -> pd.DataFrame:
    """Real against pseudo contexts: a paired t test on dialogues' means of `ig` and `ig_pseudo`."""
    means = sample.groupby("dialogue")[["ig", "ig_pseudo"]].mean()
    real, pseudo = means["ig"], means["ig_pseudo"]
    row = {"observed": real.mean(), "control_mean": pseudo.mean(), "difference": (real - pseudo).mean()}
    row |= mean_effect((real - pseudo).to_numpy()).test | {"r": np.nan}
    if min(sample["ig"].std(), sample["ig_pseudo"].std()) > 0:
        row["r"] = sample["ig"].corr(sample["ig_pseudo"])
    return pd.DataFrame(
        [{"measure": "ig", "control": "pseudo", **row, "n_tokens": len(sample), "n_dialogues": len(means)}]
    )
