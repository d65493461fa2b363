"""Who the speakers are across dialogues.

A name that recurs is the same person, unless it is plainly a role or a placeholder. Where that is in doubt it is a
person: taking two people for one costs a little power, but taking one for two gives false findings.
"""

import re

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import run_codes
from infotalk.corpus.role_words import NUMBERED, ROLE
from infotalk.corpus.transcript import UNKNOWN

_NEARLY_ALL = 0.75  # of the dialogues; somebody may be absent or silent in the rest
_COUNTER = r"\d+|(?:^|(?<=[\s_-]))[^\W\d_]$"  # a number, or a letter that stands alone at the end
_TITLE = re.compile(r"(dr|dra|mr|mrs|ms|miss|prof|herr|frau|mme|sra)[.\s_]+[^\W\d_]{2}.*")


def labels_recur(utterances: pd.DataFrame) -> bool:
    """Whether the speakers' labels are roles: most talk is under labels that at least half of the dialogues have."""
    dialogues = run_codes(utterances["dialogue"])
    speakers, labels = pd.factorize(utterances["speaker"], use_na_sentinel=False)
    present = np.bincount(pd.unique(dialogues * len(labels) + speakers) % len(labels))
    recurs = (present >= max(2, (dialogues.max() + 1) / 2)) & (labels != UNKNOWN) & labels.notna()
    return bool(np.bincount(speakers)[recurs].sum() > 0.8 * len(speakers))


def _numbered_afresh(seats: pd.DataFrame) -> pd.Series:
    """Whether each seat's label is one of a series that starts again in every dialogue, as `Speaker 1` and `A` do.

    A dialogue of three then has the series' three commonest labels. People's own numbers do not behave so.
    """
    shape = seats["label"].str.replace(_COUNTER, "#", regex=True)
    series = seats.assign(shape=shape)[shape != seats["label"]]
    labels = series.drop_duplicates("label").set_index("label")
    rank = labels.groupby("shape")["n_seen"].rank(method="first", ascending=False)
    casts = series["label"].map(rank).groupby([series["shape"], series["dialogue"]]).agg(["size", "max"])
    casts["starts_again"] = casts["max"] == casts["size"]
    shapes = casts.groupby("shape").agg(
        n_dialogues=("size", "size"), largest=("size", "max"), n_labels=("max", "max"), share=("starts_again", "mean")
    )
    starts_again = (shapes["share"] >= _NEARLY_ALL) | (shapes["n_labels"] == shapes["largest"])
    # A series that only a few dialogues have may be one team's own: red_1 and red_2.
    is_general = (2 * shapes["n_dialogues"] > seats["dialogue"].nunique()) & (shapes["largest"] > 1)
    is_general |= shapes.index.astype("str").str.fullmatch(NUMBERED.pattern)
    return shape.isin(shapes.index[starts_again & is_general])


def _are_names(seats: pd.DataFrame) -> pd.Series:
    """Whether each seat's label names a person. A seat is one speaker's place in one dialogue."""
    label, n_dialogues = seats["label"], seats["dialogue"].nunique()
    is_standing = (seats["n_seen"] >= _NEARLY_ALL * n_dialogues) | _numbered_afresh(seats)
    is_name = ~(is_standing | label.str.fullmatch(ROLE.pattern) | (label == seats["role"]))
    # Where two roles do most of the talking, a label that joins them now and then is a further role, in whatever
    # language. If nearly every dialogue has a third speaker, under changing labels, those are guests with names.
    has_guests = seats["dialogue"][is_name].nunique() >= _NEARLY_ALL * n_dialogues
    has_two_roles = is_standing.groupby(seats["dialogue"]).sum() >= 2
    talk_most = 2 * seats["n_rows"][is_standing].sum() > seats["n_rows"].sum()
    if has_two_roles.mean() >= _NEARLY_ALL and talk_most and not has_guests:
        is_name[:] = False
    return is_name | (label.str.fullmatch(_TITLE.pattern) & (seats["n_seen"] < n_dialogues))


def recognise_people(utterances: pd.DataFrame) -> pd.Series | None:
    """Each utterance's participant, by the speakers' names. It is None if no name is in several dialogues."""
    speakers, labels = pd.factorize(utterances["speaker"], use_na_sentinel=False)
    dialogues = pd.factorize(utterances["dialogue"])[0]
    seat = pd.factorize(dialogues * len(labels) + speakers)[0]
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(seat), prepend=-1))
    if len(firsts) == len(labels) * (dialogues.max() + 1):
        return None  # every dialogue has every label, so they are roles
    written = utterances.filter(["speaker", "role"]).iloc[firsts].reindex(columns=["speaker", "role"]).astype("str")
    written = written.reset_index(drop=True)
    seats = pd.DataFrame({"dialogue": dialogues[firsts], "n_rows": np.bincount(seat)})
    seats["label"], seats["role"] = written["speaker"].fillna(UNKNOWN).str.lower(), written["role"].str.lower()
    seats["n_seen"] = seats.groupby("label")["dialogue"].transform("nunique")
    if seats["n_seen"].max() < 2:
        return None
    is_name = _are_names(seats)
    if not (seats["n_seen"][is_name] > 1).any():
        return None
    in_one_spelling = written["speaker"].groupby(seats["label"]).transform("first")
    return in_one_spelling.where(is_name).take(seat).set_axis(utterances.index)
