"""Topic episodes, and the roles that speakers have in them (Maës et al. 2022; Xu and Reitter 2018)."""

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import opens_run, run_first

ROLES = ("initiator", "responder")
# The shares of a dialogue that may be greetings and instructions.
OPENING, LONG_OPENING = 1 / 10, 1 / 3
_FAREWELL = 6  # utterances; it takes as many in a short dialogue as in a long one


def places(starts: np.ndarray, speakers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's position in its episode, from 1, and whether its speaker opened that episode."""
    first = run_first(starts)
    return np.arange(len(starts)) - first + 1, speakers == speakers[first]


def in_the_body(dialogues: np.ndarray, opening: float = OPENING) -> np.ndarray:
    """Whether each row lies between its dialogue's opening and its close, which are often scripted."""
    opens = opens_run(dialogues)
    codes = np.cumsum(opens) - 1
    before, size = np.arange(len(codes)) - run_first(opens), np.bincount(codes)[codes]
    close = np.maximum(size / 20, np.clip(size / 5, 1, _FAREWELL))
    return (before >= np.maximum(size * opening, 2)) & (size - before > close)


def topic_labels(utterances: pd.DataFrame) -> pd.Series:
    """The labels of the rows that belong to a topic: those not blank and not `transition`."""
    if "topic" not in utterances:
        return pd.Series([], dtype="str")
    labels = utterances["topic"].dropna().astype("str").str.strip()
    return labels[~labels.str.lower().isin(["", "transition"])]


def labelled_stretch(positions: np.ndarray, dialogues: np.ndarray) -> np.ndarray:
    """Whether each row lies between its dialogue's first and last topic position. Of other rows nothing is known."""
    by_dialogue = pd.Series(positions).groupby(dialogues)
    return (by_dialogue.ffill().notna() & by_dialogue.bfill().notna()).to_numpy()


def episodes(utterances: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Each row's `episode` (from 1 in its dialogue), `position` in it and `role`; empty without a label.

    An episode is a run of one label, once the rows without one are set aside.
    """
    rows = utterances.loc[labels.index, ["dialogue", "speaker"]]
    opens_dialogue = opens_run(pd.factorize(rows["dialogue"])[0])
    starts = opens_dialogue | opens_run(pd.factorize(labels)[0])
    position, initiator = places(starts, pd.factorize(rows["speaker"])[0])
    number = np.cumsum(starts)
    columns = {
        "episode": pd.array(number - number[run_first(opens_dialogue)] + 1, "Int64"),
        "position": pd.array(position, "Int64"),
        "role": pd.array(ROLES, "str").take((~initiator).astype(int)),
    }
    return pd.DataFrame(columns, labels.index).reindex(utterances.index)
