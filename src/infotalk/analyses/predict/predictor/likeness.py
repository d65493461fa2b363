"""Whether talk is like that which a predictor was fitted on, and whether it is that very talk."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from infotalk.analyses.predict.predictor.rows import dialogues_of, takes_part
from infotalk.analyses.predict.terms import forms_of
from infotalk.models.training.fingerprints import Seen, fingerprint, recognise
from infotalk.models.vocabulary import word_ids

TOO_SHORT = "too short to predict from"
SEEN_TALK = "the predictor was trained on this dialogue"
SEEN_PEOPLE = "the predictor was trained on these people"
_RARE = 0.02  # the share of training rows that may lie outside what counts as usual, at each end
BEGINNING = 500  # the words of a dialogue by which its openings are known again
_TELLING = 16  # fewer words recur by chance, and count only under the same name
_PARTS = 16  # of the training dialogues; a run of words that two of them have is from a script
_FAR = 2  # talk is far from the training talk if its length is beyond theirs by this factor
_FACTS = {
    "n_speakers": "another number of speakers",
    "has ": "other roles",
    "is coded": "coded otherwise than the training talk",
}


@dataclass(frozen=True)
class Usual:
    """The training rows' lengths, in the unit of their opening; the ranges of some facts; their share of new words."""

    shortest: float
    median: float
    longest: float
    ranges: dict[str, tuple[float, float]]
    is_timed: bool
    unknown: float | None

    @property
    def facts(self) -> list[str]:
        return ["n_utterances", "is timed", *self.ranges]

    def flags(self, length: float, row: Mapping[str, float], *, n_words: float, n_unknown: float) -> list[str]:
        """List the ways in which a row is unlike the training rows."""
        if not length >= self.shortest / _FAR or math.isnan(row["n_utterances"]) or (self.unknown and not n_words):
            return [TOO_SHORT]
        unlike = {
            "shorter than the training talk": length < self.shortest,
            "far longer than the training talk": length > _FAR * self.longest,
            **{_fact(name): True for name, (low, high) in self.ranges.items() if not low <= row[name] <= high},
            "no times, which the training talk had": self.is_timed and not row["is timed"],
        }
        if share := self.unknown:  # with room for the sampling error of few words
            allowed = share + 2 * math.sqrt(share * (1 - share) / n_words)
            unlike["many unknown words: another language or subject"] = n_unknown / n_words > allowed
        return [flag for flag, applies in unlike.items() if applies]


def _fact(name: str) -> str:
    return next((flag for start, flag in _FACTS.items() if name.startswith(start)), "")


def _unknown_share(words: csr_array, groups: np.ndarray) -> float:
    """A high share of a training row's words that a predictor would not know, had the row's group been held out."""
    entries = words.tocoo()
    uses = pd.DataFrame({"word": entries.col, "group": groups[entries.row]})
    elsewhere = np.bincount(entries.col)[entries.col] - uses.groupby(["word", "group"]).transform("size").to_numpy()
    unknown = np.bincount(entries.row, np.where(elsewhere < 2, entries.data, 0))
    totals = np.bincount(entries.row, entries.data)
    return float(np.quantile((unknown[totals > 0] + 0.5) / (totals[totals > 0] + 1), 1 - _RARE))


def usual(lengths: np.ndarray, rows: pd.DataFrame, *, words: csr_array | None, groups: np.ndarray) -> Usual:
    ranges = {
        name: (float(column.quantile(_RARE, "lower")), float(column.quantile(1 - _RARE, "higher")))
        for name, column in rows.items()
        if _fact(name)
    }
    shortest, median, longest = np.quantile(lengths, [_RARE, 0.5, 1], method="lower").astype(float).tolist()
    unknown = _unknown_share(words, groups) if words is not None and words.nnz else None
    is_timed = bool(rows["is timed"].mean() > 1 - _RARE)
    return Usual(shortest, median, longest, ranges=ranges, is_timed=is_timed, unknown=unknown)


def _hashes(labels: Iterable[object]) -> np.ndarray:
    digests = (hashlib.blake2b(str(label).encode(), digest_size=8).digest() for label in labels)
    return np.frombuffer(b"".join(digests), "<u8")


def _contents(utterances: pd.DataFrame | None, keys: pd.DataFrame, given: pd.DataFrame) -> np.ndarray:
    """Without text, a row is known again by its name together with its numbers."""
    if utterances is not None:
        sizes = dialogues_of(utterances, keys).join(utterances["dialogue"].value_counts(), on="dialogue")
        given = given.assign(size=sizes.groupby("row")["count"].sum())
    numbers = given.sort_index(axis=1).astype(float).map("{:.9g}".format)
    return _hashes(map("\t".join, np.hstack([keys, numbers])))


def _people(utterances: pd.DataFrame | None, keys: pd.DataFrame, group: pd.Series | None, *, is_new: bool) -> pd.Series:
    """Under each row's number, the hashes of its `--group` and of all who take part in its dialogues.

    In a few new dialogues no name recurs, so there any speaker's label may be one that named a person in training.
    """
    parts = [pd.Series(dtype="str"), *("participant " + keys[name] for name in keys if name == "participant")]
    if utterances is not None and "participant" in utterances:
        present = dialogues_of(utterances, keys).merge(utterances[["dialogue", "participant"]].drop_duplicates())
        parts.append("participant " + present.set_index("row")["participant"].dropna().astype("str"))
    if utterances is not None:
        seats = utterances.reindex(columns=["dialogue", "speaker", "participant"]).drop_duplicates().astype("str")
        present = dialogues_of(utterances, keys).merge(seats).set_index("row")
        name, participant = present["speaker"].str.lower(), present["participant"].str.lower()
        parts.append("name " + name[(name == participant) | (participant.isna() & is_new)].dropna())
    if group is not None:
        parts.append("group " + group.dropna().astype("str").str.removesuffix(".0"))
    labels = pd.concat(parts)
    return pd.Series(_hashes(labels), labels.index)


def _spoken(utterances: pd.DataFrame | None, keys: pd.DataFrame) -> pd.DataFrame | None:
    if utterances is None or "text" not in utterances:
        return None
    return utterances[utterances["dialogue"].isin(dialogues_of(utterances, keys)["dialogue"])]


def _beginning(name: str, words: Sequence[str]) -> str:
    return " ".join([name if len(words) < _TELLING else "", *words[:BEGINNING]])


def _openings(talk: pd.DataFrame) -> Iterator[np.ndarray]:
    """For each dialogue, a hash of its words up to the end of each early utterance."""
    for name, utterances in groupby(zip(talk["dialogue"], forms_of(talk["text"]), strict=True), lambda pair: pair[0]):
        words: list[str] = []
        beginnings = []
        for _, forms in utterances:
            if len(words) < BEGINNING:
                words += forms
                beginnings.append(_beginning(name, words))
        yield _hashes(dict.fromkeys(beginnings))


def _unshared(parts: Iterable[np.ndarray]) -> np.ndarray:
    hashes, counts = np.unique(np.concatenate(list(parts)), return_counts=True)
    return hashes[counts == 1]


def _fingerprint(talk: pd.DataFrame) -> Seen:
    """The dialogues, their openings and their runs of words, but for those that several have in common."""
    dealt = talk.groupby(pd.factorize(talk["dialogue"])[0] % _PARTS)
    parts = [fingerprint(part, word_ids(part["text"])) for _, part in dealt]
    dialogues = np.concatenate([_unshared(_openings(talk)), *(part.dialogues for part in parts)])
    return Seen(np.unique(dialogues), _unshared(part.runs for part in parts))


@dataclass(frozen=True)
class Memory:
    """Sorted hashes of the training rows: of their talk, and of their people."""

    dialogues: np.ndarray
    runs: np.ndarray
    people: np.ndarray

    @classmethod
    def of(
        cls, utterances: pd.DataFrame | None, keys: pd.DataFrame, given: pd.DataFrame, group: pd.Series | None
    ) -> "Memory":
        people = np.unique(_people(utterances, keys, group, is_new=False))
        if (talk := _spoken(utterances, keys)) is None:
            return cls(np.unique(_contents(utterances, keys, given)), people[:0], people)
        return cls(**vars(_fingerprint(talk)), people=people)

    def has_opening(self, words: Sequence[str]) -> bool:
        """Whether one training dialogue began with these very words."""
        (wanted,) = _hashes([_beginning("", words)])
        return bool(self.dialogues.take(self.dialogues.searchsorted(wanted), mode="clip") == wanted)

    def flags(
        self, utterances: pd.DataFrame | None, keys: pd.DataFrame, given: pd.DataFrame, group: pd.Series | None
    ) -> np.ndarray:
        """Say for each row whether its talk or its people were trained on. The flag is empty if neither was."""
        people = _people(utterances, keys, group, is_new=True)
        rows = np.arange(len(keys))
        if (talk := _spoken(utterances, keys)) is None:
            is_seen = np.isin(_contents(utterances, keys, given), self.dialogues)
        else:
            is_opening = np.isin([hashes[-1] for hashes in _openings(talk)], self.dialogues)
            is_alike = recognise(Seen(self.dialogues, self.runs), talk, word_ids(talk["text"]))
            seen = talk["dialogue"].unique()[is_opening | is_alike]
            is_seen = takes_part(talk, keys, pd.Index(seen))
        return np.select([is_seen, np.isin(rows, people.index[people.isin(self.people)])], [SEEN_TALK, SEEN_PEOPLE], "")
