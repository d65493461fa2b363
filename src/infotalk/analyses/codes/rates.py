"""How often utterances have a mark: a label of the user's, or one that `turns` detects."""

import numpy as np
import pandas as pd

from infotalk.analyses.codes.codebook import Coding

N_PARTS = 5  # A dialogue's course is told in fifths, so that even a short one has a few utterances in each.


def mark_rates(marks: pd.DataFrame, keys: list[pd.Series]) -> pd.DataFrame:
    """For each group of utterances, the share that have each mark, of those for which the mark is not empty."""
    groups = marks.groupby(keys, sort=False)
    return groups.sum().astype(float) / groups.count().replace(0, np.nan)


def progress_in(dialogues: pd.Series) -> np.ndarray:
    """How far through its dialogue's utterances each one is, between 0 and 1."""
    rows = dialogues.groupby(dialogues, sort=False)
    return ((rows.cumcount() + 0.5) / rows.transform("size")).to_numpy()


def rate_table(coding: Coding, labels: list[str], *, roles: pd.Series | None, progress: np.ndarray) -> pd.DataFrame:
    """Each `level`'s `n` and `share` of the coded utterances, by `role` and by `part` of the dialogue.

    An empty role or part stands for all of them together.
    """
    parts = (progress * N_PARTS).astype(int) + 1
    tables = []
    for role in [None, *([] if roles is None else sorted(roles.dropna().unique()))]:
        has_role = np.full(len(parts), True) if roles is None or role is None else (roles == role).to_numpy()
        for part in [None, *range(1, N_PARTS + 1)]:
            n, n_coded = coding.counts(has_role if part is None else has_role & (parts == part))
            if n_coded:
                tables.append(pd.DataFrame({"role": role, "part": part, "level": labels, "n": n, "share": n / n_coded}))
    return pd.concat(tables, ignore_index=True).astype({"role": "str", "part": "Int64"})
