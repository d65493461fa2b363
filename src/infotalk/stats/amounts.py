"""The amount of talk: what a comparison holds equal, and what a predictor has to beat.

It is the words and the utterances, in all and of each side, and the number of speakers. The sides are the task's roles.
Without roles they are the speakers who say most and least. For a speaker's own values, the other side is the partners.
The user's covariates stand beside these.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from infotalk.corpus.words import count_words

MOST_ROLES = 4  # Each role adds its own columns to every regression.
_SPEAKER = ["dialogue", "speaker"]
_COUNTS = ["n_words", "n_utterances"]


def task_roles(talk: pd.DataFrame) -> list[str]:
    """The roles that most dialogues have, if they are few. Only those mean the same in each dialogue."""
    if "role" not in talk:
        return []
    n_dialogues = talk[["dialogue", "role"]].drop_duplicates()["role"].dropna().astype("str").value_counts()
    roles = sorted(n_dialogues.index[n_dialogues > talk["dialogue"].nunique() / 2])
    return roles if 1 < len(roles) <= MOST_ROLES else []


def voice_counts(utterances: pd.DataFrame) -> pd.DataFrame:
    """The utterances, and the words if there is text, of each speaker of each dialogue in each of their roles."""
    rows = utterances.filter([*_SPEAKER, "role"])
    keys = list(rows)
    if "text" in utterances:
        rows = rows.assign(n_words=count_words(utterances["text"]))
    return rows.assign(n_utterances=1).groupby(keys, sort=False, dropna=False).sum().reset_index()


def dialogue_amounts(voices: pd.DataFrame, roles: Sequence[str]) -> pd.DataFrame:
    """A row for each dialogue of `voice_counts`. The columns depend only on `roles`, and on whether there are words.

    A speaker who has none of the `roles` is in the one that their own label names, if any. An absent role says nothing.
    """
    counts = [name for name in _COUNTS if name in voices]
    speakers = voices.groupby(_SPEAKER, sort=False, dropna=False)[counts].sum().groupby("dialogue", sort=False)
    amounts = speakers.sum().assign(n_speakers=speakers.size())
    labels = voices.reindex(columns=["speaker", "role"]).astype("str")
    side = labels["role"].where(labels["role"].isin(roles), labels["speaker"])
    for name in counts:
        for role in roles:
            amounts[f"{name}_by_{role}"] = voices[name].where(side == role, 0).groupby(voices["dialogue"]).sum()
        if not roles:
            amounts[f"{name}_most"], amounts[f"{name}_least"] = speakers[name].max(), speakers[name].min()
    return amounts.astype(float)


def speaker_amounts(voices: pd.DataFrame) -> pd.DataFrame:
    """A row for each speaker of each dialogue: their own talk, their partners' together, and the number of speakers."""
    own = voices.groupby(_SPEAKER, sort=False, dropna=False)[[name for name in _COUNTS if name in voices]].sum()
    together = own.groupby("dialogue", sort=False)
    partners = (together.transform("sum") - own).add_prefix("partner_")
    return pd.concat([own, together.transform("size").rename("n_speakers"), partners], axis=1).astype(float)


def with_logs(amounts: pd.DataFrame) -> pd.DataFrame:
    """The amounts and their logarithms, since an outcome may follow either."""
    return amounts.join(np.log1p(amounts).add_prefix("log_"))


def covariate_columns(covariates: pd.DataFrame) -> pd.DataFrame:
    """Covariates as numbers. Each label but the first gets a column of 0 and 1, and an empty cell stays empty."""
    columns = [pd.DataFrame(index=covariates.index)]
    for name, values in covariates.items():
        if values.dtype.kind in "iufb":
            columns.append(values.astype(float).where(np.isfinite).to_frame())
        else:
            levels = pd.get_dummies(values, prefix=name, prefix_sep="=", drop_first=True, dtype=float)
            columns.append(levels.where(values.notna(), axis=0))
    return pd.concat(columns, axis=1)
