"""How often utterances have a mark: a label of the user's, or one that `turns` detects."""

import numpy as np
import pandas as pd

N_PARTS = 5  # A dialogue's course is told in fifths, so that even a short one has a few utterances in each.


def mark_rates(marks: pd.DataFrame, keys: list[pd.Series]) -> pd.DataFrame:
    """For each group of utterances, the share that have each mark, of those for which the mark is not empty."""
    groups = marks.groupby(keys, sort=False)
    return groups.sum().astype(float) / groups.count().replace(0, np.nan)


def progress_in(dialogues: pd.Series) -> np.ndarray:
    """How far through its dialogue's utterances each one is, between 0 and 1."""
    rows = dialogues.groupby(dialogues, sort=False)
    return ((rows.cumcount() + 0.5) / rows.transform("size")).to_numpy()


def rate_table(labels: pd.Categorical, *, roles: pd.Series | None, progress: np.ndarray) -> pd.DataFrame:
    """Each `level`'s `n` and `share` of the coded utterances, by `role` and by `part` of the dialogue.

    An empty role or part stands for all of them together.
    """
    parts = pd.Series((progress * N_PARTS).astype(int) + 1)
    tables = []
    for role in [None, *([] if roles is None else sorted(roles.dropna().unique()))]:
        has_role = np.full(len(labels), True) if roles is None or role is None else (roles == role).to_numpy()
        for part in [None, *range(1, N_PARTS + 1)]:
            n = labels[has_role if part is None else has_role & (parts == part).to_numpy()].value_counts()
            if n.sum():
                counts = {"level": n.index.astype("str"), "n": n.to_numpy(), "share": n.to_numpy() / n.sum()}
                tables.append(pd.DataFrame({"role": role, "part": part, **counts}))
    return pd.concat(tables, ignore_index=True).astype({"role": "str", "part": "Int64"})
